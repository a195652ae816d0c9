/* Replays every process of a run, on all cores, and puts the results together. */
#include "analysis/report.h"

#include <string.h>

#include "analysis/estimate/estimate.h"
#include "analysis/hot/hot.h"
#include "analysis/losses/findings.h"
#include "analysis/losses/notes.h"
#include "analysis/ranks/delays.h"
#include "analysis/replay/tracer_waits.h"
#include "analysis/replay/unseen_time.h"
#include "analysis/summary/summary.h"
#include "base/order.h"
#include "trace/parallel.h"

/* Its ledger exists from the end of its first process to that of its last, so few do at once. */
struct rank {
    struct rank_profile *profile;
    const struct process *first;
    struct ledger ledger;
    size_t processes;
    size_t processes_done;
};

struct process_job {
    struct replay_job replay;
    struct rank *rank;
};

struct process_result {
    struct ledger ledger;
    struct samples *samples;
    bool is_answered;
};

struct analysis {
    const struct report_options *options;
    struct coverage coverage;
    struct process_job *jobs;
    struct report *report;
    struct rank *ranks;
    struct ledger sum;
    bool is_out_of_reach; /* the totals of some process do not say enough */
    GMutex mutex;         /* for the rest */
    double done_ns;
    double total_ns;
};

static bool is_cancelled(const struct report_options *options)
{
    return options->cancel && g_atomic_int_get(options->cancel);
}

static bool advance(int64_t done_ns, void *context)
{
    struct analysis *analysis = context;
    const struct report_options *options = analysis->options;

    if (options->progress) {
        g_mutex_lock(&analysis->mutex);
        analysis->done_ns += (double)done_ns;
        options->progress(MIN(analysis->done_ns / analysis->total_ns, 1), options->context);
        g_mutex_unlock(&analysis->mutex);
    }
    return !is_cancelled(options);
}

static void take_surplus(int64_t *time_ns, int64_t *surplus_ns)
{
    const int64_t taken_ns = MIN(MAX(*surplus_ns, 0), *time_ns);

    *time_ns -= taken_ns;
    *surplus_ns -= taken_ns;
}

/*
 * Each process has accounted for its own threads over its own life. Outside that they are idle.
 * Processes that peak at different times have counted some idle threads twice. Those may have been
 * charged to what they waited for, or estimated as busy, so any class may have to give: work last.
 */
static void partition_rank(struct report *report, const struct rank *rank)
{
    static const enum time_class idle_first[] = {CLASS_SERIAL, CLASS_LIMITED, CLASS_RUNTIME,
                                                 CLASS_PREEMPTED};
    int64_t *time_ns =
        memcpy(rank->profile->time_ns, rank->ledger.time_ns, sizeof rank->ledger.time_ns);
    int64_t surplus_ns = rank->ledger.accounted_ns - rank->profile->threads * report->covered_ns;

    report->absent_ns += MAX(-surplus_ns, 0);
    time_ns[CLASS_SERIAL] += MAX(-surplus_ns, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(idle_first); i++)
        take_surplus(&time_ns[idle_first[i]], &surplus_ns);
    for (int which = CLASS_COUNT - 1; which >= CLASS_WORK; which--)
        take_surplus(&time_ns[which], &surplus_ns);
    for (int i = 0; i < CLASS_COUNT; i++)
        report->time_ns[i] += time_ns[i];
}

static void add_process(struct analysis *analysis, struct rank *rank, const struct ledger *process)
{
    struct report *report = analysis->report;

    if (rank->processes_done++ == 0)
        ledger_init(&rank->ledger, process->trace);
    ledger_add(&rank->ledger, process, 1);
    if (rank->processes_done < rank->processes)
        return;
    partition_rank(report, rank);
    if (!report->calls && rank->first->rank >= 0)
        region_totals_add(&report->region_totals, &rank->ledger, rank->first);
    /* Ranks run side by side, so each one's gain counts by its share of the threads. */
    ledger_add(&analysis->sum, &rank->ledger,
               (double)rank->profile->threads / MAX(report->threads, 1));
    ledger_clear(&rank->ledger);
}

static void *analyse_process(size_t index, void *context)
{
    struct analysis *analysis = context;
    struct replay_job *job = &analysis->jobs[index].replay;
    struct process_result *result = g_new(struct process_result, 1);

    job->samples = result->samples = process_read_samples(job->process);
    job->sample_states = g_new0(struct sample_state, job->samples->count);
    ledger_init(&result->ledger, job->process->run->trace);
    result->is_answered = estimate_process(job, &result->ledger);
    unseen_time_move(job, &result->ledger);
    tracer_waits_move(&result->ledger);
    return result;
}

static void take_process(size_t index, void *data, void *context)
{
    struct analysis *analysis = context;
    struct process_job *job = &analysis->jobs[index];
    g_autofree struct process_result *result = data;

    analysis->is_out_of_reach |= !result->is_answered;
    add_process(analysis, job->rank, &result->ledger);
    hot_add_process(analysis->report->hot, result->samples, job->replay.sample_states,
                    (struct interval){analysis->options->from_ns, analysis->options->to_ns});
    g_free(job->replay.sample_states);
    samples_free(result->samples);
    ledger_clear(&result->ledger);
}

static void plan_ranks(struct analysis *analysis, struct report *report)
{
    const struct run *run = report->run;
    const size_t count = run->processes->len;
    struct rank *rank = analysis->ranks;

    for (size_t first = 0, end = 0; first < count; first = end, rank++) {
        const int number = run_process(run, first)->rank;

        for (; end < count && run_process(run, end)->rank == number; end++)
            analysis->jobs[end].rank = rank;
        rank->processes = end - first;
        rank->first = run_process(run, first);

        struct rank_profile profile = {number,
                                       peak_threads(run, first, rank->processes, WITH_HELPERS)};

        g_array_append_val(report->per_rank, profile);
        report->threads += profile.threads;
    }
    for (unsigned i = 0; i < report->per_rank->len; i++)
        analysis->ranks[i].profile = &g_array_index(report->per_rank, struct rank_profile, i);
}

static GArray *new_thread_profiles(const struct run *run)
{
    GArray *profiles = g_array_new(FALSE, FALSE, sizeof(struct thread_profile));

    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        for (size_t l = 0; l < process->lanes->len; l++) {
            struct thread_profile profile = {.lane = process_lane(process, l), .cpu = -1};

            g_array_append_val(profiles, profile);
        }
    }
    return profiles;
}

static void keep_openmp_threads(GArray *profiles)
{
    struct thread_profile *all = (void *)profiles->data;
    unsigned kept = 0;

    for (unsigned i = 0; i < profiles->len; i++)
        if (lane_is_openmp(all[i].lane) || all[i].work_ns > 0)
            all[kept++] = all[i];
    g_array_set_size(profiles, kept);
}

static void plan(struct analysis *analysis, struct report *report)
{
    const struct run *run = report->run;
    struct thread_profile *profiles = (void *)report->per_thread->data;

    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);
        struct interval range = replay_range(process, &analysis->coverage);

        analysis->jobs[i].replay =
            (struct replay_job){.process = process,
                                .coverage = &analysis->coverage,
                                .peak = peak_threads(run, i, 1, WITH_HELPERS),
                                .peak_without_helpers = peak_threads(run, i, 1, WITHOUT_HELPERS),
                                .profiles = profiles,
                                .delays = analysis->options->delays,
                                .calls = run_calls_of(report->calls, process),
                                .advance = advance,
                                .context = analysis};
        analysis->total_ns += (double)(range.end_ns - range.start_ns);
        if (process->lanes->len > 0) /* an empty array has no address to add 0 to */
            profiles += process->lanes->len;
    }
    plan_ranks(analysis, report);
}

static void note_what_was_measured(struct report *report)
{
    const struct run *run = report->run;
    const bool is_outside_mpi = run_process(run, run->processes->len - 1)->rank < 0;

    for (int which = 0; which < CLASS_COUNT; which++) {
        report->measured[which] =
            report->time_ns[which] > 0 || (class_is_mpi(which) && is_outside_mpi);
        for (size_t i = 0; i < run->processes->len; i++)
            report->measured[which] |=
                (CLASSES[which].needs & ~run_process(run, i)->capabilities) == 0;
    }
}

/* Ranks that were given a CPU set each, or all the same one, cannot be told apart. */
static unsigned known_cpus(const struct run *run)
{
    unsigned cpus = 0;

    for (size_t i = 0; i < run->processes->len; i++) {
        if (run_process(run, i)->rank != run_process(run, 0)->rank)
            return 0;
        cpus = MAX(cpus, run_process(run, i)->cpus);
    }
    return cpus;
}

static int by_thread_time(const void *a, const void *b)
{
    int64_t first = site_thread_time_ns(*(struct site_profile *const *)a);
    int64_t second = site_thread_time_ns(*(struct site_profile *const *)b);

    return COMPARE(second, first);
}

static void take_sites(struct report *report, struct ledger *sum)
{
    for (size_t i = 0; i < sum->trace->sites->len; i++) {
        if (!sum->sites[i])
            continue;
        report->tasks += sum->sites[i]->runs[KIND_TASK];
        if (sum->sites[i]->profile.kind != KIND_NONE)
            g_ptr_array_add(report->sites, g_steal_pointer(&sum->sites[i]));
    }
    g_ptr_array_sort(report->sites, by_thread_time);
}

static int by_total_time(const void *a, const void *b)
{
    const struct summary_row *first = a;
    const struct summary_row *second = b;

    return COMPARE(second->total_ns, first->total_ns);
}

static void find_top_sites(struct report *report)
{
    enum { TOP_SITES = 5 };
    struct summary *summary = summary_new(report->run, RECURSION_ONCE);

    g_array_sort(summary->rows, by_total_time);
    for (unsigned i = 0; i < summary->rows->len && report->top_sites->len < TOP_SITES; i++) {
        const struct summary_row *row = summary_row(summary, i);
        struct top_site top = {row->site, row->kind, row->calls, row->total_ns};

        /* Chunks and sections would repeat the construct around them. */
        if (!kind_has(row->kind, TRAIT_STEP))
            g_array_append_val(report->top_sites, top);
    }
    summary_free(summary);
}

static void conclude(struct report *report, struct ledger *sum)
{
    note_what_was_measured(report);
    report->critical_path_ns = sum->critical_path_lost || report_is_empty(report)
                                   ? NOT_MEASURED
                                   : MIN(sum->critical_path_ns, report->covered_ns);
    report->serial_code_ns =
        (double)program_time_ns(sum->outside->profile.time_ns) + sum->outside->floor_ns;
    report->cpus = known_cpus(report->run);
    keep_openmp_threads(report->per_thread);
    ledger_finish(sum);
    take_sites(report, sum);
    findings_make(report, sum);
    notes_make(report);
}

static struct report *start_report(const struct run *run, const struct coverage *coverage)
{
    struct report *report = g_new0(struct report, 1);

    report->run = run;
    report->wall_ns = run->duration_ns;
    report->range = coverage->range;
    report->covered_ns = report->timeline_ns = coverage->length_ns;
    for (size_t i = 0; i < run->processes->len; i++)
        report->timeline_ns =
            MIN(report->timeline_ns, coverage_timeline_ns(coverage, run_process(run, i)));
    report->findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
    report->sites = g_ptr_array_new_with_free_func(site_ledger_free);
    report->per_thread = new_thread_profiles(run);
    report->per_rank = g_array_new(FALSE, FALSE, sizeof(struct rank_profile));
    report->notes = g_array_new(FALSE, FALSE, sizeof(struct note));
    report->top_sites = g_array_new(FALSE, FALSE, sizeof(struct top_site));
    report->hot = hot_new();
    return report;
}

static bool analyse(struct analysis *analysis, struct report *report, GError **error)
{
    /* Several classes at one site can add up to a few times the whole. */
    static const double MOST_THREAD_NS = 0x1p61;

    if ((double)report->per_thread->len * (double)report->covered_ns > MOST_THREAD_NS) {
        g_set_error(error, TRACE_ERROR, 0,
                    "%u threads over %.0f s are more thread time than can be counted: "
                    "choose a shorter range",
                    report->per_thread->len, (double)report->covered_ns / 1e9);
        return false;
    }
    report->calls = run_calls_new(report->run, analysis->options->cancel);
    report->delays = report->calls ? rank_delays_new(report->calls, &analysis->coverage) : NULL;
    plan(analysis, report);
    parallel_in_order(&(struct ordered_work){report->run->processes->len, analyse_process,
                                             take_process, analysis});
    if (is_cancelled(analysis->options)) {
        g_set_error_literal(error, TRACE_ERROR, 0, "the analysis was cancelled");
        return false;
    }
    if (analysis->is_out_of_reach)
        return false;
    conclude(report, &analysis->sum);
    if (analysis->options->top_sites && !report_is_empty(report) &&
        run_first_truncated(report->run))
        find_top_sites(report);
    return true;
}

static struct report *report_within(enum reach reach, const struct run *run,
                                    const struct report_options *options, GError **error)
{
    struct analysis analysis = {.options = options,
                                .jobs = g_new0(struct process_job, run->processes->len),
                                .ranks = g_new0(struct rank, run->processes->len)};

    coverage_init(&analysis.coverage, run, options->from_ns, options->to_ns, reach);
    ledger_init(&analysis.sum, run->trace);
    g_mutex_init(&analysis.mutex);

    struct report *report = analysis.report = start_report(run, &analysis.coverage);
    report->ranged = analysis.options->from_ns > 0 || analysis.options->to_ns < run->duration_ns;
    if (!analyse(&analysis, report, error))
        g_clear_pointer(&report, report_free);

    g_mutex_clear(&analysis.mutex);
    ledger_clear(&analysis.sum);
    coverage_clear(&analysis.coverage);
    g_free(analysis.ranks);
    g_free(analysis.jobs);
    return report;
}

struct report *report_new(const struct run *run, const struct report_options *options,
                          GError **error)
{
    static const struct report_options whole_run = {.to_ns = INT64_MAX};
    struct report *report = NULL;

    options = options ? options : &whole_run;
    if (coverage_reach(run, options->from_ns, options->to_ns) == REACH_TOTALS)
        report = report_within(REACH_TOTALS, run, options, NULL);
    if (!report && options->delays.forget)
        options->delays.forget(options->delays.context);
    return report ? report : report_within(REACH_WINDOWS, run, options, error);
}

void report_free(struct report *report)
{
    if (!report)
        return;
    g_array_unref(report->findings);
    g_ptr_array_unref(report->sites);
    g_array_unref(report->per_thread);
    g_array_unref(report->per_rank);
    g_array_unref(report->notes);
    g_array_unref(report->top_sites);
    region_totals_clear(&report->region_totals);
    rank_delays_free(report->delays);
    run_calls_free(report->calls);
    hot_free(report->hot);
    g_free(report);
}
