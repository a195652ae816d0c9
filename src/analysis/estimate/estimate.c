#include "analysis/estimate/estimate.h"

#include <math.h>

#include "analysis/estimate/estimator.h"
#include "analysis/estimate/sample_sites.h"
#include "base/order.h"
#include "trace/parallel.h"

void estimator_calibrate_by_site(const struct estimator *estimator, struct calibration *calibration)
{
    const double least_share = 0.0005;
    const struct survey *survey = &estimator->survey;
    const struct process *process = survey->process;

    for (size_t i = 0; i < survey->columns->len; i++) {
        const struct column *column = survey_column(survey, i);

        if ((double)column->whole.total_ns >=
            least_share * (double)(process->end_ns - process->start_ns))
            calibration_add(calibration, column->excerpt_ns, column_rest_ns(survey, column));
    }
}

/*
 * The paths through an excerpt are unknown if it cuts through a graph of dependences. But while a
 * thread starves, what runs is on the longest path, and no larger team would shorten that time.
 */
static void floor_by_starvation(struct ledger *ledger, const struct excerpt *excerpt,
                                unsigned threads)
{
    const bool inherits_graph = excerpt->backlog > 0 && excerpt->backlog_may_be_blocked;

    for (size_t i = 0; threads > 1 && i < ledger->trace->sites->len; i++) {
        struct site_ledger *site = ledger->sites[i];

        if (!site || (site->dependent_tasks <= 0 && !inherits_graph))
            continue;
        const double work_ns = (double)program_time_ns(site->profile.time_ns);
        const double floor_ns =
            MIN((double)site->profile.time_ns[CLASS_STARVED] / (threads - 1), work_ns);

        if (floor_ns > site->floor_ns) {
            site->floor_ns = floor_ns;
            site->floored_work_ns = MAX(site->floored_work_ns, work_ns);
        }
    }
}

static size_t first_sample_from(const struct samples *samples, int64_t time_ns)
{
    return FIRST_WHERE(i, samples->count, samples->all[i].time_ns >= time_ns);
}

static const struct site_ledger *same_site_in(struct ledger *sum, const struct ledger *part,
                                              const struct site_ledger *site)
{
    if (!site || site == part->outside)
        return site ? sum->outside : NULL;
    return ledger_site(sum, site->profile.site->index);
}

/* For an excerpt that reaches beyond the range asked for. */
static void forget_instances(struct ledger *ledger)
{
    size_t position = 0;

    for (size_t i = 0; i <= ledger->trace->sites->len; i++) {
        struct site_ledger *site = ledger_slot(ledger, i);

        for (int cause = 0; site && cause < CAUSE_COUNT; cause++)
            site->losses[cause].worst_ns = 0;
        for (int kind = 0; site && kind < KIND_COUNT; kind++) {
            struct construct_profile *construct = site->profile.constructs[kind];

            if (construct)
                *construct = (struct construct_profile){construct->durations_ns,
                                                        .measures = construct->measures};
        }
    }
    for (struct stretch *stretch; (stretch = id_table_next(&ledger->stretches, &position));)
        stretch->loss.worst_ns = 0;
}

static bool goes_on(int64_t done_ns, void *context)
{
    const struct replay_job *job = context;

    (void)done_ns;
    return job->advance(0, job->context);
}

/* What the replay of one excerpt has found. */
struct replayed {
    struct ledger ledger;
    struct thread_profile *profiles;
    struct sample_state *states;
    size_t samples;
};

/* Such a one is replayed only for its weight. */
static bool reaches_outside(const struct replay_job *whole, const struct excerpt *excerpt)
{
    return interval_overlap_ns(excerpt->time, whole->coverage->range) < interval_ns(excerpt->time);
}

/* Safe beside the replay of other excerpts. */
static struct replayed *replay_excerpt(const struct estimator *estimator,
                                       const struct excerpt *excerpt)
{
    const struct replay_job *whole = estimator->job;
    const unsigned lanes = whole->process->lanes->len;
    const size_t first = first_sample_from(whole->samples, excerpt->time.start_ns);
    struct samples samples = {.count =
                                  first_sample_from(whole->samples, excerpt->time.end_ns) - first};
    struct replay_job job = *whole;
    struct excerpt bounded = *excerpt;
    struct replayed *part = g_new(struct replayed, 1);

    job.profiles = part->profiles = g_new(struct thread_profile, lanes);
    for (unsigned i = 0; i < lanes; i++)
        job.profiles[i] = (struct thread_profile){process_lane(whole->process, i), .cpu = -1};
    if (samples.count > 0) {
        samples.all = whole->samples->all + first;
        job.sample_states += first;
    }
    part->states = job.sample_states;
    part->samples = samples.count;
    job.coverage = &estimator->whole;
    bounded.earliest_ns = MIN(whole->coverage->range.start_ns, excerpt->time.start_ns);
    job.excerpt = &bounded;
    job.samples = &samples;
    job.advance = goes_on;
    job.context = (void *)whole;
    if (reaches_outside(whole, excerpt))
        job.delays = (struct delay_observer){0};
    ledger_init(&part->ledger, whole->process->run->trace);
    replay_process(&job, &part->ledger);
    if (part->ledger.critical_path_lost)
        floor_by_starvation(&part->ledger, excerpt, job.peak);
    return part;
}

/* The part is spent. */
static void add_excerpt(struct estimator *estimator, size_t index, const struct excerpt *excerpt,
                        struct replayed *part, double weight)
{
    const struct replay_job *whole = estimator->job;
    struct ledger *sum = estimator->scaling.sum;

    for (size_t i = 0; i < part->samples; i++) {
        part->states[i].stands_for_more = weight - 1;
        part->states[i].site = same_site_in(sum, &part->ledger, part->states[i].site);
        part->states[i].phase = same_site_in(sum, &part->ledger, part->states[i].phase);
    }
    if (estimator->kernel[index].are_known)
        kernel_time_take(estimator->kernel_time, &part->ledger, &estimator->kernel[index], weight);
    if (reaches_outside(whole, excerpt))
        forget_instances(&part->ledger);
    if (excerpt == &estimator->survey.excerpts[index]) {
        site_mix_add(&estimator->mix, index, &part->ledger, estimator->weights[index]);
        flushes_add(&estimator->flushes, &part->ledger, estimator->survey.has_flush[index],
                    estimator->weights[index]);
    }
    scaling_add(&estimator->scaling, &part->ledger, excerpt, weight);
    for (unsigned i = 0; i < whole->process->lanes->len; i++)
        scaling_add_thread(&estimator->scaling, &whole->profiles[i], &part->profiles[i], weight);
    ledger_clear(&part->ledger);
    g_free(part->profiles);
    g_free(part);
}

/* What is known of an end holds only while that end stays. */
static void add_part_of(struct estimator *estimator, size_t index, struct interval range)
{
    const unsigned lanes = estimator->job->process->lanes->len;
    struct excerpt part = estimator->survey.excerpts[index];
    g_autofree struct lane_edges *edges = g_new0(struct lane_edges, lanes);

    if (range.start_ns > part.time.start_ns)
        part = (struct excerpt){{range.start_ns, part.time.end_ns}, false, part.breaks_off};
    part.breaks_off &= range.end_ns >= part.time.end_ns;
    part.time.end_ns = MIN(part.time.end_ns, range.end_ns);
    part.edges = edges;
    add_excerpt(estimator, index, &part, replay_excerpt(estimator, &part), 1);
}

struct adding {
    struct estimator *estimator;
    struct interval range;
    int64_t done_ns;
};

static bool lies_inside(const struct excerpt *excerpt, struct interval range)
{
    const int64_t inside_ns = interval_overlap_ns(excerpt->time, range);

    return inside_ns > 0 && inside_ns == interval_ns(excerpt->time);
}

static void *replay_if_it_counts(size_t index, void *context)
{
    const struct adding *adding = context;
    const struct estimator *estimator = adding->estimator;
    const struct excerpt *excerpt = &estimator->survey.excerpts[index];

    return lies_inside(excerpt, adding->range) || estimator->weights[index] > 0
               ? replay_excerpt(estimator, excerpt)
               : NULL;
}

static void take_excerpt(size_t index, void *part, void *context)
{
    struct adding *adding = context;
    struct estimator *estimator = adding->estimator;
    const struct excerpt *excerpt = &estimator->survey.excerpts[index];
    const bool is_inside = lies_inside(excerpt, adding->range);
    const int64_t now_ns = CLAMP(excerpt->time.end_ns, adding->done_ns, adding->range.end_ns);

    if (part)
        add_excerpt(estimator, index, excerpt, part, is_inside + estimator->weights[index]);
    if (interval_overlap_ns(excerpt->time, adding->range) > 0 && !is_inside)
        add_part_of(estimator, index, adding->range);
    estimator->job->advance(now_ns - adding->done_ns, estimator->job->context);
    adding->done_ns = now_ns;
}

void estimator_add_excerpts(struct estimator *estimator)
{
    /* Each replay holds a block of every living lane. */
    enum { MOST_BLOCKS = 4096 };
    const struct replay_job *job = estimator->job;
    const struct interval range = replay_range(job->process, job->coverage);
    struct adding adding = {estimator, range, range.start_ns};
    /* An observer hears of each lane's delays in order. */
    const size_t at_once = job->delays.note ? 1 : MAX(MOST_BLOCKS / MAX(job->peak, 1), 1);

    flushes_init(&estimator->flushes, job->process->run->trace);
    estimator->kernel_time = kernel_time_new(job->process->run->trace, job->peak);
    parallel_in_order(&(struct ordered_work){estimator->survey.count, replay_if_it_counts,
                                             take_excerpt, &adding, at_once});
    job->advance(range.end_ns - adding.done_ns, job->context);
    kernel_time_finish(estimator->kernel_time, estimator->scaling.sum);
    flushes_finish(&estimator->flushes, estimator->scaling.sum);
    scaling_finish(&estimator->scaling);
}

static void fit_sites_into_class(const struct ledger *ledger, enum time_class which)
{
    double sum_ns = 0;

    for (size_t i = 0; i <= ledger->trace->sites->len; i++)
        if (ledger_slot(ledger, i))
            sum_ns += (double)MAX(ledger_slot(ledger, i)->profile.time_ns[which], 0);
    const double part = sum_ns > 0 ? MIN((double)ledger->time_ns[which] / sum_ns, 1) : 1;

    for (size_t i = 0; i <= ledger->trace->sites->len; i++) {
        int64_t *time_ns = ledger_slot(ledger, i) ? ledger_slot(ledger, i)->profile.time_ns : NULL;

        if (time_ns)
            time_ns[which] = (int64_t)(part * (double)MAX(time_ns[which], 0));
    }
}

/* Rounding leaves a little over, or too much; the totals of a damaged trace, any amount. */
static void close_ledger(struct ledger *ledger, const struct replay_job *job, struct interval range)
{
    int64_t *time_ns = ledger->time_ns;
    int64_t left_ns = ledger->accounted_ns = job->peak * coverage_length_ns(job->coverage, range);

    for (enum time_class which = 0; which < CLASS_COUNT; which++)
        left_ns -= time_ns[which] = MAX(time_ns[which], 0);
    while (left_ns != 0) {
        enum time_class largest = CLASS_SERIAL;

        for (enum time_class which = 0; which < CLASS_COUNT; which++)
            largest = time_ns[which] > time_ns[largest] ? which : largest;
        const int64_t ns = MAX(left_ns, -time_ns[largest]);

        time_ns[largest] += ns;
        left_ns -= ns;
    }
    for (enum time_class which = 0; which < CLASS_COUNT; which++)
        fit_sites_into_class(ledger, which);
    ledger_close(ledger, range);
}

bool estimate_process(const struct replay_job *job, struct ledger *ledger)
{
    const struct process *process = job->process;
    const struct interval range = replay_range(process, job->coverage);
    struct estimator estimator = {job, .scaling = {ledger}};
    bool is_answered = true;

    if (coverage_timeline_ns(job->coverage, process) == job->coverage->length_ns) {
        replay_process(job, ledger);
        return true;
    }
    coverage_init(&estimator.whole, process->run, 0, INT64_MAX, job->coverage->reach);
    site_mix_init(&estimator.mix);
    if (process->dropped->len > 0)
        estimate_dropped(&estimator);
    else
        is_answered = estimate_beyond_window(&estimator);
    close_ledger(ledger, job, range);
    sample_sites_guess(job, ledger, &estimator.mix);
    site_mix_clear(&estimator.mix);
    g_free(estimator.weights);
    g_free(estimator.kernel);
    survey_clear(&estimator.survey);
    coverage_clear(&estimator.whole);
    return is_answered;
}
