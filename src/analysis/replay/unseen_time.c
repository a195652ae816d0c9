#include "analysis/replay/unseen_time.h"

#include <math.h>

#include "analysis/hot/call_path.h"

enum { LEAST_SAMPLES = 3 };

/* Beyond these factors, samples have met something else: the recorder's start, or a long memcpy. */
static const double MOST_TRACER_FACTOR = 4;
static const double MOST_KERNEL_FACTOR = 2;

enum owner { OWNER_PROGRAM, OWNER_RUNTIME, OWNER_RECORDER, OWNER_NONE };

struct sampled {
    double count;
    double ns;
};

struct correction {
    const struct replay_job *job;
    struct ledger *ledger;
    enum owner *owners;      /* by sample */
    size_t slots;            /* one for each site, and a last for the code outside all */
    struct sampled *program; /* this and the next are by slot, of the samples that met work */
    struct sampled *runtime;
    struct sampled recorder;
    struct sampled kernel; /* for the program, in a construct */
    bool has_guesses;      /* some that met work have no timeline */
};

static enum owner owner_of(const struct stack_sample *sample)
{
    const struct stack_frame *frame = sample->frame;
    struct call_path path;

    call_path_read(&path, frame, (struct region_entry){0});
    if (!path.is_in_runtime)
        return OWNER_PROGRAM;
    while (frame->caller && frame->code->role == MODULE_C_LIBRARY)
        frame = frame->caller;
    if (frame->code->role == MODULE_RECORDER)
        return OWNER_RECORDER;
    return path.is_users_call ? OWNER_PROGRAM : OWNER_RUNTIME;
}

static size_t slot_of(const struct correction *correction, uint32_t site)
{
    return site == NO_REGION ? correction->slots - 1 : site;
}

/* NULL if nothing happened there. */
static void count(struct sampled *sampled, double ns)
{
    sampled->count++;
    sampled->ns += ns;
}

static void count_sample(struct correction *correction, size_t index)
{
    const struct stack_sample *sample = &correction->job->samples->all[index];
    const struct sample_state *state = &correction->job->sample_states[index];
    const struct coverage_piece *piece =
        coverage_piece_at(correction->job->coverage, sample->time_ns);
    const bool counts = piece && piece->start_ns <= sample->time_ns && !sample->is_asleep &&
                        sample->weight_ns > 0 && lane_is_openmp(sample->lane);
    const enum owner owner = correction->owners[index] = counts ? owner_of(sample) : OWNER_NONE;
    const size_t slot = slot_of(correction, state->code_site);

    if (owner == OWNER_RECORDER)
        count(&correction->recorder, (double)sample->weight_ns);
    if (!state->is_work)
        return;
    correction->has_guesses |= owner != OWNER_NONE && !state->is_known;
    if (owner == OWNER_RUNTIME)
        count(&correction->runtime[slot], (double)sample->weight_ns);
    if (owner == OWNER_PROGRAM)
        count(&correction->program[slot], (double)sample->weight_ns);
    if (owner == OWNER_PROGRAM && sample->is_in_kernel && state->code_site != NO_REGION)
        count(&correction->kernel, (double)sample->weight_ns);
}

/* The share of its team that one thread is, as far as the site's losses or its teams tell. */
static double share_at(const struct correction *correction, const struct site_ledger *site)
{
    if (site->team_threads > 0 && site->nested_runs == 0)
        return site->team_runs / site->team_threads;
    return 1.0 / MAX(correction->job->peak, 1);
}

/* Returns how much there was to take. */
static int64_t take_work(struct ledger *ledger, struct site_ledger *site, double wanted_ns)
{
    const int64_t work_ns = site->profile.time_ns[CLASS_WORK];
    const int64_t ns =
        llround(CLAMP(wanted_ns, 0, (double)MIN(work_ns, ledger->time_ns[CLASS_WORK])));

    if (ns <= 0)
        return 0;
    const double kept = 1 - (double)ns / (double)work_ns;

    for (unsigned i = 0; i < site->profile.member_count; i++)
        site->profile.members[i].work_ns = llround(kept * (double)site->profile.members[i].work_ns);
    site->unseen_ns += (double)ns;
    site->profile.time_ns[CLASS_WORK] -= ns;
    ledger->time_ns[CLASS_WORK] -= ns;
    return ns;
}

static void book(const struct correction *correction, struct site_ledger *site,
                 enum time_class which, int64_t ns)
{
    correction->ledger->time_ns[which] += ns;
    site_blame(site, which, ns, share_at(correction, site));
}

/* It lay in the site's work, its runtime time and its MPI calls alike. */
static void add_tracer_time(const struct correction *correction, struct site_ledger *site,
                            double more)
{
    struct ledger *ledger = correction->ledger;
    const int64_t *time_ns = site->profile.time_ns;
    const double known_ns = (double)time_ns[CLASS_TRACER];
    const double work_ns = (double)time_ns[CLASS_WORK];
    const double runtime_ns = (double)MAX(time_ns[CLASS_RUNTIME], 0);
    const double part = MIN(more * known_ns / fmax(work_ns + runtime_ns + site->mpi_own_ns, 1), 1);

    ledger_move_to_tracer(ledger, site, CLASS_RUNTIME, part * runtime_ns);
    ledger_move_to_tracer(ledger, site, CLASS_MPI, part * site->mpi_own_ns);
    book(correction, site, CLASS_TRACER, take_work(ledger, site, part * work_ns));
    site->mpi_own_ns *= 1 - part;
    site->mpi_unmatched_ns *= 1 - part;
    site->held_by_records_ns *= (double)time_ns[CLASS_TRACER] / known_ns;
}

/* The calibrated cost of a record is that of a tight loop, with nothing else in the caches. */
static void move_tracer_time(const struct correction *correction)
{
    const double known_ns = (double)correction->ledger->time_ns[CLASS_TRACER];

    if (correction->recorder.count < LEAST_SAMPLES || known_ns <= 0 ||
        correction->recorder.ns <= known_ns)
        return;
    const double more = MIN(correction->recorder.ns / known_ns, MOST_TRACER_FACTOR) - 1;

    for (size_t slot = 0; slot < correction->slots; slot++) {
        struct site_ledger *site = ledger_slot(correction->ledger, slot);

        if (site && site->profile.time_ns[CLASS_TRACER] > 0)
            add_tracer_time(correction, site, more);
    }
}

/* Work for each nanosecond of the samples that met work, over all sites. */
static double common_scale(const struct correction *correction)
{
    double sampled_ns = 0;

    for (size_t slot = 0; slot < correction->slots; slot++)
        sampled_ns += correction->program[slot].ns + correction->runtime[slot].ns;
    return (double)correction->ledger->time_ns[CLASS_WORK] / MAX(sampled_ns, 1);
}

/*
 * Without a timeline a sample may have been put at the wrong site. That shows where a site has more
 * or fewer than chance explains.
 */
static double checked_scale(double own, double common, double samples)
{
    return fabs(log(own / common)) <= 3 / sqrt(samples) ? own : common;
}

/* It goes to the construct that the runtime was busy with, which may have a site of its own. */
static void move_runtime_time(const struct correction *correction)
{
    const struct samples *samples = correction->job->samples;
    const double common = common_scale(correction);
    g_autofree double *scales = g_new0(double, correction->slots);

    for (size_t slot = 0; slot < correction->slots; slot++) {
        struct site_ledger *site = ledger_slot(correction->ledger, slot);
        const struct sampled program = correction->program[slot];
        const struct sampled runtime = correction->runtime[slot];

        if (!site)
            continue;
        site->work_samples += program.count + runtime.count;
        if (runtime.count < LEAST_SAMPLES || runtime.ns <= 0)
            continue;
        scales[slot] = (double)site->profile.time_ns[CLASS_WORK] / (program.ns + runtime.ns);
        if (correction->has_guesses && scales[slot] > 0)
            scales[slot] = checked_scale(scales[slot], common, program.count + runtime.count);
    }
    for (size_t i = 0; i < samples->count; i++) {
        const struct sample_state *state = &correction->job->sample_states[i];
        const size_t slot = slot_of(correction, state->code_site);
        struct site_ledger *served =
            ledger_slot(correction->ledger, slot_of(correction, state->served_site));

        if (correction->owners[i] != OWNER_RUNTIME || !state->is_work || scales[slot] <= 0 ||
            !served)
            continue;
        const int64_t ns = take_work(correction->ledger, ledger_slot(correction->ledger, slot),
                                     scales[slot] * (double)samples->all[i].weight_ns);
        /* As if two more samples had met each side: a few that all agree still prove little. */
        const double program_share =
            (correction->program[slot].count + 2) /
            (correction->program[slot].count + correction->runtime[slot].count + 4);

        book(correction, served, CLASS_RUNTIME, ns);
        served->sampled_runtime_ns += (double)ns;
        served->sampled_variance += (double)ns * (double)ns * program_share;
    }
}

/*
 * A team cannot take chunks faster than their counter moves between its CPUs. As far as it would
 * without the records, a thread would only wait longer for the counter.
 */
static void excuse_tracer_in_saturated_loops(const struct correction *correction)
{
    const double hand_over_ns = 100;

    for (size_t slot = 0; slot + 1 < correction->slots; slot++) {
        struct site_ledger *site = ledger_slot(correction->ledger, slot);

        if (!site || site->sampled_runtime_ns <= 0)
            continue;
        const int64_t *time_ns = site->profile.time_ns;
        const double share = share_at(correction, site);
        const double least_ns = hand_over_ns * (double)site_spans(site, KIND_CHUNK) / share;
        const int64_t tracer_ns =
            llround(MIN(least_ns - (double)(time_ns[CLASS_WORK] + time_ns[CLASS_RUNTIME]),
                        (double)time_ns[CLASS_TRACER]));

        if (share == 1 || tracer_ns <= 0)
            continue;
        book(correction, site, CLASS_TRACER, -tracer_ns);
        book(correction, site, CLASS_RUNTIME, tracer_ns);
        site->sampled_runtime_ns += (double)tracer_ns;
        /* It is in the gain and in the run's time alike, so a doubt about it mostly cancels. */
        site->sampled_variance += pow((double)tracer_ns / 4 * (double)time_ns[CLASS_WORK] /
                                          (double)(time_ns[CLASS_WORK] + time_ns[CLASS_RUNTIME]),
                                      2);
    }
}

/*
 * Only such system time counts as kernel time as the waits cannot hold, which is too little. Page
 * faults vouch for any amount that they can have taken.
 */
static void move_kernel_time(const struct correction *correction)
{
    const struct replay_job *job = correction->job;
    double known_ns = 0;
    double faults = 0;
    double system_ns = -correction->ledger->outside->system_ns;

    for (size_t slot = 0; slot + 1 < correction->slots; slot++) {
        const struct site_ledger *site = ledger_slot(correction->ledger, slot);

        known_ns += site ? site->system_ns : 0;
        faults += site ? site->page_faults : 0;
    }
    for (size_t i = 0; i < job->process->lanes->len; i++)
        system_ns += (double)job->profiles[i].system_ns;
    if (correction->kernel.count < LEAST_SAMPLES || known_ns <= 0)
        return;
    const double credible_ns = MAX(MOST_KERNEL_FACTOR * known_ns, faults * SLOW_PAGE_FAULT_NS);
    const double more = MIN(MIN(correction->kernel.ns, system_ns), credible_ns) / known_ns - 1;

    for (size_t slot = 0; more > 0 && slot + 1 < correction->slots; slot++) {
        struct site_ledger *site = ledger_slot(correction->ledger, slot);
        const int64_t ns = site ? take_work(correction->ledger, site, more * site->system_ns) : 0;

        if (ns > 0) {
            site->system_ns += (double)ns;
            book(correction, site, CLASS_KERNEL, ns);
        }
    }
}

void unseen_time_move(const struct replay_job *job, struct ledger *ledger)
{
    const int64_t work_ns = ledger->time_ns[CLASS_WORK];

    if (job->samples->count == 0 || work_ns <= 0)
        return;
    const size_t slots = ledger->trace->sites->len + 1;
    g_autofree enum owner *owners = g_new(enum owner, job->samples->count);
    g_autofree struct sampled *by_slot = g_new0(struct sampled, 2 * slots);
    struct correction correction = {job, ledger, owners, slots, by_slot, by_slot + slots};

    for (size_t i = 0; i < job->samples->count; i++)
        count_sample(&correction, i);
    move_tracer_time(&correction);
    move_runtime_time(&correction);
    excuse_tracer_in_saturated_loops(&correction);
    move_kernel_time(&correction);

    const double kept = (double)ledger->time_ns[CLASS_WORK] / (double)work_ns;

    for (size_t i = 0; i < job->process->lanes->len; i++)
        job->profiles[i].work_ns = llround(kept * (double)job->profiles[i].work_ns);
}
