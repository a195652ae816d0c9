#include "analysis/estimate/kernel_time.h"

#include <math.h>

/* One excerpt may hold only a part of a time step. So many are taken to hold all parts. */
enum { EXCERPTS_A_BATCH = 16 };
/* A site that no reading has covered for longer than this faults at the mean rate. */
static const double TELLING_WORK_NS = 10000;

/* One site's work in one excerpt, times its weight. */
struct part {
    unsigned batch;
    size_t slot;
    double ns;
    struct kernel_rates rates;
};

/* In the excerpts that saw any faults. */
struct seen {
    double ns;
    double faults;
};

struct kernel_time {
    unsigned threads;
    size_t slots;      /* one for each site, and a last for the code outside all */
    struct seen *seen; /* by slot */
    struct seen all;
    GArray *parts; /* of the excerpts whose kernel time is that of page faults */
    unsigned excerpts;
};

struct kernel_time *kernel_time_new(const struct trace *trace, unsigned threads)
{
    struct kernel_time *kernel = g_new(struct kernel_time, 1);
    const size_t slots = trace->sites->len + 1;

    *kernel = (struct kernel_time){threads, slots, g_new0(struct seen, slots),
                                   .parts = g_array_new(FALSE, FALSE, sizeof(struct part))};
    return kernel;
}

static void book(const struct kernel_time *kernel, struct ledger *ledger, struct site_ledger *site,
                 double wanted_ns, double faults)
{
    const int64_t ns = MIN(llround(wanted_ns), MAX(site->profile.time_ns[CLASS_WORK], 0));

    site_blame(site, CLASS_WORK, -ns, 0);
    site_blame(site, CLASS_KERNEL, ns,
               site == ledger->outside  ? 1
               : site->team_threads > 0 ? site->team_runs / site->team_threads
                                        : 1.0 / MAX(kernel->threads, 1));
    ledger->time_ns[CLASS_WORK] -= ns;
    ledger->time_ns[CLASS_KERNEL] += ns;
    site->system_ns += (double)ns;
    site->page_faults += faults;
}

void kernel_time_take(struct kernel_time *kernel, struct ledger *excerpt,
                      const struct kernel_rates *rates, double weight)
{
    const bool is_from_faults = rates->share <= rates->faults_per_ns * SLOW_PAGE_FAULT_NS;
    bool saw_faults = false;

    for (size_t slot = 0; slot < kernel->slots; slot++)
        saw_faults |= ledger_slot(excerpt, slot) && ledger_slot(excerpt, slot)->page_faults > 0;
    for (size_t slot = 0; slot < kernel->slots; slot++) {
        struct site_ledger *site = ledger_slot(excerpt, slot);

        if (!site)
            continue;
        const double faults = site->page_faults;

        book(kernel, excerpt, site, -site->system_ns, -faults);
        const double ns = (double)MAX(site->profile.time_ns[CLASS_WORK], 0);

        if (saw_faults) {
            kernel->seen[slot] =
                (struct seen){kernel->seen[slot].ns + ns, kernel->seen[slot].faults + faults};
            kernel->all = (struct seen){kernel->all.ns + ns, kernel->all.faults + faults};
        }
        if (is_from_faults)
            g_array_append_val(kernel->parts, ((struct part){kernel->excerpts / EXCERPTS_A_BATCH,
                                                             slot, weight * ns, *rates}));
        else
            book(kernel, excerpt, site, rates->share * ns, rates->faults_per_ns * ns);
    }
    kernel->excerpts++;
}

/* In proportion to the faults that it can be expected to have. */
static double proneness(const struct kernel_time *kernel, const struct part *part)
{
    const struct seen *seen = &kernel->seen[part->slot];
    const double mean = kernel->all.faults > 0 ? kernel->all.faults / MAX(kernel->all.ns, 1) : 1;

    return part->ns * part->rates.faults_per_ns * (seen->faults + mean * TELLING_WORK_NS) /
           (seen->ns + TELLING_WORK_NS);
}

static void book_batch(const struct kernel_time *kernel, struct ledger *sum,
                       const struct part *first, const struct part *end)
{
    double kernel_ns = 0;
    double faults = 0;
    double all = 0;

    for (const struct part *part = first; part < end; part++) {
        kernel_ns += part->ns * part->rates.share;
        faults += part->ns * part->rates.faults_per_ns;
        all += proneness(kernel, part);
    }
    for (const struct part *part = first; all > 0 && part < end; part++) {
        const double share = proneness(kernel, part) / all;

        book(kernel, sum, ledger_slot(sum, part->slot), share * kernel_ns, share * faults);
    }
}

void kernel_time_finish(struct kernel_time *kernel, struct ledger *sum)
{
    const struct part *parts = (const struct part *)kernel->parts->data;

    for (size_t first = 0, end = 0; first < kernel->parts->len; first = end) {
        while (end < kernel->parts->len && parts[end].batch == parts[first].batch)
            end++;
        book_batch(kernel, sum, parts + first, parts + end);
    }
    g_array_unref(kernel->parts);
    g_free(kernel->seen);
    g_free(kernel);
}
