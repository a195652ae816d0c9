/* Lets the stretches that `--keep spread` has kept stand for those that it has dropped. */
#include "analysis/estimate/coarse_delays.h"
#include "analysis/estimate/counts.h"
#include "analysis/estimate/estimator.h"
#include "analysis/estimate/neighbours.h"

/* The kernel counts system time in ticks, so it takes about this long to tell. */
enum { TELLING_NS = 100000000 };
enum { MOST_MISSED = 5 };

struct thinning {
    struct estimator *estimator;
    const struct process *process;
    size_t gaps;
    struct coarse_totals **coarse; /* by lane */
    double *wanted;                /* by dropped stretch: the part of it that is covered */
};

static GArray *list_excerpts(const struct process *process)
{
    GArray *excerpts = g_array_new(FALSE, FALSE, sizeof(struct excerpt));

    for (size_t i = 0; i < process_kept_count(process); i++)
        g_array_append_val(excerpts, ((struct excerpt){process_kept(process, i), i > 0,
                                                       i < process->dropped->len}));
    return excerpts;
}

static double gain_of_team(const struct thinning *thinning, size_t stretch, enum meter meter)
{
    double sum = 0;

    for (unsigned i = 0; i < thinning->process->lanes->len; i++)
        sum += thinning->coarse[i][stretch].gain[meter];
    return sum;
}

static double wanted_gain(const struct thinning *thinning, enum meter meter)
{
    double sum = 0;

    for (size_t gap = 0; gap < thinning->gaps; gap++)
        sum += thinning->wanted[gap] * gain_of_team(thinning, 2 * gap + 1, meter);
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
            amounts[i] = gain_of_team(thinning, 2 * i, meter);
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

/* By the replay's rule, over the stretches from `first` to `last`. */
static struct kernel_rates kernel_rates_over(const struct thinning *thinning, size_t first,
                                             size_t last, double *balances_ns)
{
    double all_work_ns = 0;
    struct kernel_rates rates = {true};

    for (unsigned i = 0; i < thinning->process->lanes->len; i++) {
        struct coarse_totals sum = {0};

        for (size_t stretch = first; stretch <= last; stretch++)
            for (int meter = 0; meter < METER_COUNT; meter++)
                sum.gain[meter] += thinning->coarse[i][stretch].gain[meter];
        rates.share += coarse_kernel_ns_after(&sum, &balances_ns[i]);
        rates.faults_per_ns += sum.gain[METER_PAGE_FAULTS];
        all_work_ns += coarse_work_on_cpu_ns(&sum);
    }
    rates.share /= MAX(all_work_ns, 1);
    rates.faults_per_ns /= MAX(all_work_ns, 1);
    return rates;
}

static bool is_telling(const struct process *process, size_t kept)
{
    return interval_ns(process_kept(process, kept)) >= TELLING_NS;
}

/* Short stretches go in groups that last long enough, with the dropped time between them. */
static void find_kernel_rates(const struct thinning *thinning)
{
    const struct process *process = thinning->process;
    g_autofree double *balances_ns = g_new0(double, process->lanes->len);

    for (size_t first = 0, last = 0; first <= thinning->gaps; first = ++last) {
        if (is_telling(process, first))
            continue;
        while (last < thinning->gaps && !is_telling(process, last + 1) &&
               process_dropped(process, last).end_ns - process_kept(process, first).start_ns <
                   TELLING_NS)
            last++;
        const struct kernel_rates rates =
            kernel_rates_over(thinning, 2 * first, 2 * last + (last < thinning->gaps), balances_ns);

        for (size_t i = first; i <= last; i++)
            thinning->estimator->kernel[i] = rates;
    }
}

/* The meters have these exactly. */
static void take_readings(const struct thinning *thinning, struct interval range)
{
    for (unsigned i = 0; i < thinning->process->lanes->len; i++) {
        struct thread_profile *profile = &thinning->estimator->job->profiles[i];
        double sum[METER_TIME] = {0};

        for (size_t stretch = 0; stretch <= 2 * thinning->gaps; stretch++)
            for (int meter = 0; meter < METER_TIME; meter++)
                sum[meter] += thinning->coarse[i][stretch].gain[meter];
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
    struct thinning thinning = {estimator, process, process->dropped->len,
                                g_new(struct coarse_totals *, process->lanes->len),
                                g_new(double, process->dropped->len)};

    survey_init(&estimator->survey, process, list_excerpts(process));
    estimator->weights = neighbours_weights_new(process, job->coverage);
    estimator->kernel = g_new0(struct kernel_rates, estimator->survey.count);
    for (unsigned i = 0; i < process->lanes->len; i++)
        thinning.coarse[i] = lane_coarse_totals(process_lane(process, i));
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
    for (unsigned i = 0; i < process->lanes->len; i++)
        g_free(thinning.coarse[i]);
    g_free(thinning.coarse);
    g_free(thinning.wanted);
}
