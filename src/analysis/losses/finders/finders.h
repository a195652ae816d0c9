/* For each cause, a function that adds its findings to a report: their figures, and a remedy. */
#pragma once

#include "analysis/losses/figures.h"
#include "analysis/losses/ledger.h"

#define X(constant, key, label) void find_##key(struct report *report, struct ledger *sum);
FOR_EACH_CAUSE(X)
#undef X
/* Part of `find_contention`. */
void find_atomic_updates(struct report *report);
/* Part of `find_too_fine`. */
void find_array_reductions(struct report *report);

/* A loss that is not significant may yet be so together with others of its kind. */
static inline bool is_worth_adding(const struct report *report, const struct loss *loss)
{
    return loss->gain_ns >= 2.5e6 && loss->gain_ns * 500 >= (double)report->covered_ns;
}

/* Of the site's main construct; the whole time analysed if it has none, or is NULL. */
struct instance longest_instance(const struct report *report, const struct site_ledger *site);

/* Valid until the next is added; NULL if the loss is too small to count. `site` may be NULL. */
struct finding *finding_add(struct report *report, enum cause cause, const struct site_ledger *site,
                            const struct loss *loss);

typedef void finding_explainer(struct finding *finding, const struct report *report,
                               const struct site_ledger *site);

/* Adds a finding for each site that lost enough to the cause, and has it explained. */
void find_at_each_site(struct report *report, enum cause cause, finding_explainer *explain);

static inline struct site_ledger *report_site_ledger(const struct report *report, size_t index)
{
    return g_ptr_array_index(report->sites, index);
}

static inline double site_mean_team_size(const struct site_ledger *site)
{
    return site->team_runs > 0 ? site->team_threads / site->team_runs : 0;
}

/* It gives a piece of work to one thread alone. */
static inline bool site_runs_solo(const struct site_ledger *site)
{
    return site->runs[KIND_SINGLE] + site->runs[KIND_MASKED] + site->runs[KIND_SECTIONS] > 0;
}

/* Of a loop, or its sections. */
static inline double site_mean_iterations(const struct site_ledger *site)
{
    return site->iterations / (double)MAX(site->runs[KIND_LOOP] + site->runs[KIND_SECTIONS], 1);
}

static inline bool process_may_hide_mpi(const struct process *process)
{
    return process->rank >= 0 && !process_can_see(process, CAPABILITY_MPI_CALLS);
}

/* Moves a part, from 0 to 1, of one loss into another. */
void loss_take(struct loss *sum, struct loss *from, double part);

/* Names a finding in serial code after the region next to the stretch. */
void finding_place_beside(struct finding *finding, const struct report *report,
                          const struct stretch *stretch);

/* The time in a site's own code. */
static inline double site_code_ns(const struct site_ledger *site)
{
    return (double)site->profile.time_ns[CLASS_WORK] + site->asleep_ns + site->system_ns;
}

static inline struct delay_evidence site_delays(const struct site_ledger *site)
{
    return (struct delay_evidence){site->asleep_ns, site->system_ns, site_code_ns(site),
                                   site->sleeps, site->page_faults};
}

static inline bool site_has_page_faults(const struct site_ledger *site)
{
    return site->page_faults > 0 && site->system_ns <= site->page_faults * SLOW_PAGE_FAULT_NS;
}

/*
 * Threads that idle while one alone is asleep, in the kernel or preempted would gain nothing from a
 * share in that. These move that part of their loss into `loss`. The latter returns the stretch
 * that has most of the delay, if there is one.
 */
void take_idle_beside(struct loss *loss, struct site_ledger *site, double delay_ns);
const struct stretch *take_idle_in_serial_code(struct loss *loss, struct ledger *sum,
                                               enum time_class delay);

/* Ledgers are of all ranks. This is the part that the report's host is taken to have. */
static inline double host_part(const struct report *report)
{
    return (double)report->host.ranks / report->per_rank->len;
}

/* Losses that have one cure wherever they struck. */
struct pooled_loss {
    struct loss loss;
    const struct site_ledger *hardest_hit; /* NULL for serial code */
    int64_t most_ns;
    struct instance worst; /* of the hardest hit */
};

/* Takes all of a site's loss to a cause. */
void pool_loss(struct pooled_loss *pool, const struct ledger *sum, struct site_ledger *site,
               enum cause cause);
struct pooled_loss pool_preemption(const struct report *report, struct ledger *sum);
/* Adds it as a finding about the host. */
struct finding *finding_add_pooled(struct report *report, enum cause cause,
                                   const struct pooled_loss *pool, enum remedy remedy);

/* NULL if the source is not there, or has changed. */
const struct listing *report_listing(const struct report *report, const char *path);

enum clause { CLAUSE_UNKNOWN, CLAUSE_ABSENT, CLAUSE_PRESENT };

/* Looks for one of the words in the site's directive, if the source is there and has not changed.
 */
enum clause site_clause(const struct report *report, const struct site_ledger *site,
                        const char *words);
