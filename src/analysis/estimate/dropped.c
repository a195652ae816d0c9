/* Lets the stretches that `--keep spread` has kept stand for those that it has dropped. */
#include "analysis/estimate/coarse_delays.h"
#include "analysis/estimate/counts.h"
#include "analysis/estimate/estimator.h"
#include "analysis/estimate/neighbours.h"
#include "trace/parallel.h"

/* The kernel counts system time in ticks, so it takes about this long to tell. */
enum { TELLING_NS = 100000000 };
enum { MOST_MISSED = 5 };

/* Kept stretches that are too short to tell by themselves, and the sums over them. */
struct group {
    size_t first;
    size_t last;
    double kernel_ns;
    double page_faults;
    double work_ns;
};

struct thinning {
    struct estimator *estimator;
    const struct process *process;
    size_t gaps;
    struct coarse_totals *lanes; /* by lane, over all stretches */
    struct coarse_totals *team;  /* by stretch, over all lanes */
    GArray *groups;
    double *wanted; /* by dropped stretch: the part of it that is covered */
};

static GArray *list_excerpts(const struct process *process)
{
    GArray *excerpts = g_array_new(FALSE, FALSE, sizeof(struct excerpt));

    for (size_t i = 0; i < process_kept_count(process); i++)
        g_array_append_val(excerpts, ((struct excerpt){process_kept(process, i), i > 0,
                                                       i < process->dropped->len}));
    return excerpts;
}

static double wanted_gain(const struct thinning *thinning, enum meter meter)
{
    double sum = 0;

    for (size_t gap = 0; gap < thinning->gaps; gap++)
        sum += thinning->wanted[gap] * thinning->team[2 * gap + 1].gain[meter];
    return sum;
}

static void calibrate(const struct thinning *thinning, bool is_whole)
{
    const struct estimator *estimator = thinning->estimator;
    const struct survey *survey = &estimator->survey;
    g_autofree double *amounts = g_new(double, survey->count);
    struct calibration calibration;

    calibration_init(&calibration, survey->count);
    for (enum meter meter = METER_TIME; meter < METER_COUNT; meter++) {
        for (size_t i = 0; i < survey->count; i++)
            amounts[i] = thinning->team[2 * i].gain[meter];
        calibration_add(&calibration, amounts, wanted_gain(thinning, meter));
    }
    const double preempted_ns = 1000 * wanted_gain(thinning, METER_PREEMPTED_US);
    double seen_ns = 0;

    for (size_t i = 0; i < survey->count; i++)
        seen_ns += estimator->weights[i] * survey->preempted_ns[i];
    /* If the stretches missed it, the few with a trace of it would come to stand for everything. */
    if (preempted_ns < MOST_MISSED * seen_ns)
        calibration_add(&calibration, survey->preempted_ns, preempted_ns);
    if (is_whole)
        estimator_calibrate_by_site(estimator, &calibration);
    calibration_finish(&calibration, estimator->weights);
}

static void fill_dropped_time(const struct thinning *thinning)
{
    const struct estimator *estimator = thinning->estimator;
    const struct coverage *coverage = estimator->job->coverage;
    const double wanted_ns =
        (double)(coverage->length_ns - coverage_timeline_ns(coverage, thinning->process));
    double filled_ns = 0;

    for (size_t i = 0; i <= thinning->gaps; i++)
        filled_ns +=
            estimator->weights[i] *
            (double)coverage_length_ns(&estimator->whole, process_kept(thinning->process, i));
    for (size_t i = 0; filled_ns > 0 && i <= thinning->gaps; i++)
        estimator->weights[i] *= wanted_ns / filled_ns;
}

static bool is_telling(const struct process *process, size_t kept)
{
    return interval_ns(process_kept(process, kept)) >= TELLING_NS;
}

/* Short stretches go in groups that last long enough, with the dropped time between them. */
static GArray *list_groups(const struct process *process)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    const size_t gaps = process->dropped->len;

    for (size_t first = 0, last = 0; first <= gaps; first = ++last) {
        if (is_telling(process, first))
            continue;
        while (last < gaps && !is_telling(process, last + 1) &&
               process_dropped(process, last).end_ns - process_kept(process, first).start_ns <
                   TELLING_NS)
            last++;
        g_array_append_val(groups, ((struct group){first, last}));
    }
    return groups;
}

static void add_gains(struct coarse_totals *sum, const struct coarse_totals *first, size_t count)
{
    for (const struct coarse_totals *part = first; part < first + count; part++)
        for (int meter = 0; meter < METER_COUNT; meter++)
            sum->gain[meter] += part->gain[meter];
}

/* Kernel time is found by the replay's rule. */
static void add_to_groups(const struct thinning *thinning, const struct coarse_totals *coarse)
{
    double balance_ns = 0;

    for (unsigned i = 0; i < thinning->groups->len; i++) {
        struct group *group = &g_array_index(thinning->groups, struct group, i);
        struct coarse_totals sum = {0};

        add_gains(&sum, &coarse[2 * group->first],
                  2 * (group->last - group->first) + 1 + (group->last < thinning->gaps));
        group->kernel_ns += coarse_kernel_ns_after(&sum, &balance_ns);
        group->page_faults += sum.gain[METER_PAGE_FAULTS];
        group->work_ns += coarse_work_on_cpu_ns(&sum);
    }
}

static void find_kernel_rates(const struct thinning *thinning)
{
    for (unsigned g = 0; g < thinning->groups->len; g++) {
        const struct group *group = &g_array_index(thinning->groups, struct group, g);
        const double work_ns = MAX(group->work_ns, 1);

        for (size_t i = group->first; i <= group->last; i++)
            thinning->estimator->kernel[i] = (struct kernel_rates){true, group->kernel_ns / work_ns,
                                                                   group->page_faults / work_ns};
    }
}

static void *read_lane(size_t lane, void *context)
{
    const struct thinning *thinning = context;

    return lane_coarse_totals(process_lane(thinning->process, lane));
}

static void add_lane(size_t lane, void *result, void *context)
{
    const struct thinning *thinning = context;
    g_autofree struct coarse_totals *coarse = result;

    for (size_t stretch = 0; stretch <= 2 * thinning->gaps; stretch++)
        add_gains(&thinning->team[stretch], &coarse[stretch], 1);
    add_gains(&thinning->lanes[lane], coarse, 2 * thinning->gaps + 1);
    add_to_groups(thinning, coarse);
}

/* The meters have these exactly. */
static void take_readings(const struct thinning *thinning, struct interval range)
{
    for (unsigned i = 0; i < thinning->process->lanes->len; i++) {
        struct thread_profile *profile = &thinning->estimator->job->profiles[i];
        const double *sum = thinning->lanes[i].gain;

        profile->running_ns =
            (int64_t)MIN(1000 * sum[METER_RUNNING_US], (double)interval_ns(range));
        profile->preempted_ns =
            (int64_t)MIN(1000 * sum[METER_PREEMPTED_US], (double)interval_ns(range));
        profile->system_ns = (int64_t)MIN(1000 * sum[METER_SYSTEM_US], (double)interval_ns(range));
        profile->page_faults = (uint64_t)CLAMP(sum[METER_PAGE_FAULTS], 0, (double)MAX_TIME);
    }
}

void estimate_dropped(struct estimator *estimator)
{
    const struct replay_job *job = estimator->job;
    const struct process *process = job->process;
    const struct interval life = {process->start_ns, process->end_ns};
    const bool has_totals = !process->totals_lost && !process->damaged;
    const bool is_whole = has_totals && coverage_length_ns(job->coverage, life) ==
                                            interval_ns(life) - process_paused_ns(process);
    struct thinning thinning = {estimator,
                                process,
                                process->dropped->len,
                                g_new0(struct coarse_totals, process->lanes->len),
                                g_new0(struct coarse_totals, 2 * process->dropped->len + 1),
                                list_groups(process),
                                g_new(double, process->dropped->len)};

    survey_init(&estimator->survey, process, list_excerpts(process));
    estimator->weights = neighbours_weights_new(process, job->coverage);
    estimator->kernel = g_new0(struct kernel_rates, estimator->survey.count);
    parallel_in_order(&(struct ordered_work){process->lanes->len, read_lane, add_lane, &thinning});
    for (size_t i = 0; i < thinning.gaps; i++) {
        const struct interval gap = process_dropped(process, i);

        thinning.wanted[i] =
            is_whole ? 1
                     : (double)coverage_length_ns(job->coverage, gap) / (double)interval_ns(gap);
    }
    calibrate(&thinning, is_whole);
    fill_dropped_time(&thinning);
    find_kernel_rates(&thinning);
    estimator_add_excerpts(estimator);
    if (is_whole)
        counts_take_from_totals(estimator->scaling.sum, &estimator->survey);
    else
        counts_take_from_ends(estimator->scaling.sum, job->peak);
    if (is_whole && process->pauses->len == 0)
        take_readings(&thinning, life);
    g_free(thinning.lanes);
    g_free(thinning.team);
    g_array_unref(thinning.groups);
    g_free(thinning.wanted);
}
