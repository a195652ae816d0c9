/*
 * Lets the window of `--keep first` or `last` stand for the rest of the run, as far as the totals
 * bear that out. Those also give the time in regions that the window never saw, the time outside
 * all regions, and the wait at each barrier. They do not say what tasks or mutexes waited for.
 */
#include <math.h>

#include "analysis/estimate/counts.h"
#include "analysis/estimate/estimator.h"

enum { PARTS_OF_WINDOW = 32 };

/* Of the thread time, so much may be left unexplained. */
static const double TOLERANCE = 0.03;
/* A shorter wait at each run of a barrier may be the barrier's own cost. */
static const double LEAST_IMBALANCE_NS = 20000;

static GArray *list_excerpts(const struct process *process)
{
    GArray *excerpts = g_array_new(FALSE, FALSE, sizeof(struct excerpt));
    const struct interval window = process->window;

    for (int i = 0; i < PARTS_OF_WINDOW; i++) {
        const struct interval part = {window.start_ns + interval_ns(window) * i / PARTS_OF_WINDOW,
                                      window.start_ns +
                                          interval_ns(window) * (i + 1) / PARTS_OF_WINDOW};

        g_array_append_val(excerpts, ((struct excerpt){part, part.start_ns > process->start_ns,
                                                       part.end_ns < process->end_ns}));
    }
    return excerpts;
}

static double fitted_ns(const struct estimator *estimator, const struct column *column)
{
    double ns = 0;

    for (size_t i = 0; i < estimator->survey.count; i++)
        ns += estimator->weights[i] * column->excerpt_ns[i];
    return ns;
}

static double unfitted_ns(const struct estimator *estimator, const struct column *column)
{
    return column_rest_ns(&estimator->survey, column) - fitted_ns(estimator, column);
}

/* The serial code that opens or closes a process does not come again, so no such part repeats. */
static void start_weights(const struct estimator *estimator)
{
    const struct survey *survey = &estimator->survey;
    size_t first = survey->count;
    size_t last = 0;

    for (size_t c = 0; c < survey->columns->len; c++) {
        const struct column *column = survey_column(survey, c);

        for (size_t i = 0; column->whole.kind == KIND_FORK && i < survey->count; i++) {
            if (column->excerpt_ns[i] > 0) {
                estimator->weights[i] = 1;
                first = MIN(first, i);
                last = MAX(last, i);
            }
        }
    }
    if (first < survey->count && !survey->excerpts[0].resumes)
        estimator->weights[first] = 0;
    if (first < survey->count && !survey->excerpts[survey->count - 1].breaks_off)
        estimator->weights[last] = 0;
}

/* Returns the wall time that the weights stand for. */
static double find_weights(struct estimator *estimator, double rest_ns)
{
    const struct survey *survey = &estimator->survey;
    struct calibration calibration;
    double filled_ns = 0;

    start_weights(estimator);
    calibration_init(&calibration, survey->count);
    estimator_calibrate_by_site(estimator, &calibration);
    calibration_finish(&calibration, estimator->weights);
    for (size_t i = 0; i < survey->count; i++)
        filled_ns += estimator->weights[i] * (double)interval_ns(survey->excerpts[i].time);
    for (size_t i = 0; filled_ns > rest_ns && i < survey->count; i++)
        estimator->weights[i] *= rest_ns / filled_ns;
    return MIN(filled_ns, rest_ns);
}

static bool is_explained(const struct estimator *estimator, double thread_ns)
{
    const struct survey *survey = &estimator->survey;
    double doubtful_ns[KIND_COUNT] = {0};
    bool has_tasks = false;

    for (size_t i = 0; i < survey->columns->len; i++) {
        const struct column *column = survey_column(survey, i);

        doubtful_ns[column->whole.kind] += fabs(unfitted_ns(estimator, column));
        has_tasks |= column->whole.kind == KIND_TASK && column_rest_ns(survey, column) > 0;
    }
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        const enum activity activity = KINDS[kind].activity;
        const bool is_plain = kind == KIND_BARRIER ? !has_tasks
                              : kind_has(kind, TRAIT_MUTEX) || kind == KIND_TASK ||
                                      kind == KIND_SINGLE || kind == KIND_MASKED
                                  ? false
                                  : activity == ACTIVITY_WORK || activity == ACTIVITY_SAME ||
                                        kind == KIND_FORK || kind == KIND_FLUSH;

        if (!is_plain && doubtful_ns[kind] > TOLERANCE * thread_ns)
            return false;
    }
    return true;
}

static void book(struct ledger *ledger, struct site_ledger *site, enum time_class which, double ns,
                 unsigned threads)
{
    ledger->time_ns[which] += llround(ns);
    site_blame(site, which, llround(ns), 1.0 / threads);
}

/* Returns how much of the wall time is left. Until their barriers are judged, all is work. */
static double add_unseen_regions(const struct estimator *estimator, double left_ns)
{
    const struct survey *survey = &estimator->survey;
    const unsigned threads = estimator->job->peak;

    for (size_t i = 0; i < survey->columns->len; i++) {
        const struct column *fork = survey_column(survey, i);
        const struct column *parts = survey_find(survey, KIND_PARALLEL, fork->whole.site);

        if (fork->whole.kind != KIND_FORK || fork->primary_count == 0 || !parts)
            continue;
        const double wall_ns = CLAMP(unfitted_ns(estimator, fork), 0, left_ns);
        const double team_size =
            CLAMP((double)parts->whole.count / (double)fork->whole.count, 1, threads);
        const double inside_ns = CLAMP(unfitted_ns(estimator, parts), 0, wall_ns * team_size);
        struct site_ledger *site = ledger_site(estimator->scaling.sum, fork->whole.site);

        book(estimator->scaling.sum, site, CLASS_WORK, inside_ns, threads);
        book(estimator->scaling.sum, site, CLASS_RUNTIME, wall_ns * team_size - inside_ns, threads);
        book(estimator->scaling.sum, site, CLASS_LIMITED, wall_ns * (threads - team_size), threads);
        if (site->team_runs == 0) {
            site->team_runs = 1;
            site->team_threads = team_size;
        }
        left_ns -= wall_ns;
    }
    return left_ns;
}

/* Between which regions, the totals do not say. */
static void add_serial_code(const struct estimator *estimator, double wall_ns)
{
    struct ledger *ledger = estimator->scaling.sum;
    const unsigned threads = estimator->job->peak;
    const int64_t idle_ns = llround(wall_ns * (threads - 1));

    book(ledger, ledger->outside, CLASS_WORK, wall_ns, 1);
    if (idle_ns == 0)
        return;
    ledger->time_ns[CLASS_SERIAL] += idle_ns;
    stretch_add(ledger_stretch(ledger, 0, 0),
                &(struct stretch){.count = 1,
                                  .duration_ns = wall_ns,
                                  .loss = {idle_ns, (double)idle_ns / threads}},
                1);
}

/* The barrier's own site if that has enough; else the one with most. */
static struct site_ledger *site_with(struct ledger *ledger, struct site_ledger *barrier,
                                     enum time_class which, double ns)
{
    struct site_ledger *best = barrier;

    for (size_t i = 0;
         (double)barrier->profile.time_ns[which] < ns && i < ledger->trace->sites->len; i++)
        if (ledger->sites[i] &&
            ledger->sites[i]->profile.time_ns[which] > best->profile.time_ns[which])
            best = ledger->sites[i];
    return best;
}

/* Returns how much could be taken. */
static double take(struct ledger *ledger, struct site_ledger *barrier, enum time_class which,
                   double ns, unsigned threads)
{
    struct site_ledger *site =
        which == CLASS_WORK ? site_with(ledger, barrier, which, ns) : barrier;

    ns = CLAMP((double)MIN(site->profile.time_ns[which], ledger->time_ns[which]), 0, ns);
    book(ledger, site, which, -ns, threads);
    return ns;
}

/* The thread that waited least had the most work, and if it hardly waited, always. */
static void describe_imbalance(const struct estimator *estimator, const struct column *barrier,
                               struct site_ledger *site, double wait_ns, double work_ns)
{
    const unsigned lanes = estimator->survey.process->lanes->len;
    const unsigned threads = estimator->job->peak;
    unsigned heaviest = 0;

    site->heaviest_work_ns += wait_ns / threads;
    if (site->phases > 0)
        return;
    site->phases = (double)MAX(barrier->primary_count, 1);
    site->mean_work_ns += work_ns / threads;
    site->heaviest_work_ns += work_ns / threads;
    for (unsigned i = 1; i < lanes; i++)
        if (barrier->whole_ns[i] < barrier->whole_ns[heaviest])
            heaviest = i;
    if (lanes == threads && barrier->whole_ns[heaviest] < 0.1 * wait_ns / threads)
        site_member(site, heaviest)->heaviest = (uint64_t)site->phases;
}

static void judge_barrier(const struct estimator *estimator, const struct column *barrier)
{
    struct ledger *ledger = estimator->scaling.sum;
    struct site_ledger *site = ledger_site(ledger, barrier->whole.site);
    const unsigned threads = estimator->job->peak;
    const double more_ns = unfitted_ns(estimator, barrier);
    const double arrivals = MAX((double)barrier->whole.count - (double)barrier->surveyed_count, 1);

    if (more_ns < 0) {
        const double ns = take(ledger, site, CLASS_IMBALANCE, -more_ns, threads);

        book(ledger, site, CLASS_WORK,
             ns + take(ledger, site, CLASS_RUNTIME, -more_ns - ns, threads), threads);
        return;
    }
    const double ns = take(ledger, site, CLASS_WORK, more_ns, threads);
    const bool is_imbalance =
        ns > LEAST_IMBALANCE_NS * arrivals ||
        site->profile.time_ns[CLASS_IMBALANCE] > site->profile.time_ns[CLASS_RUNTIME];

    book(ledger, site, is_imbalance ? CLASS_IMBALANCE : CLASS_RUNTIME, ns, threads);
    if (is_imbalance)
        describe_imbalance(
            estimator, barrier, site, ns,
            (double)site_with(ledger, site, CLASS_WORK, 1)->profile.time_ns[CLASS_WORK]);
}

bool estimate_beyond_window(struct estimator *estimator)
{
    const struct process *process = estimator->job->process;
    const struct survey *survey = &estimator->survey;
    const double life_ns = (double)(process->end_ns - process->start_ns);
    const double rest_ns = life_ns - (double)interval_ns(process->window);

    survey_init(&estimator->survey, process, list_excerpts(process));
    estimator->weights = g_new0(double, survey->count);
    estimator->kernel = g_new0(struct kernel_rates, survey->count);
    const double left_ns = rest_ns - find_weights(estimator, rest_ns);

    if (estimator->job->peak == 0 || !is_explained(estimator, estimator->job->peak * life_ns))
        return false;
    estimator_add_excerpts(estimator);
    counts_take_from_totals(estimator->scaling.sum, survey);
    add_serial_code(estimator, add_unseen_regions(estimator, left_ns));
    for (size_t i = 0; i < survey->columns->len; i++)
        if (survey_column(survey, i)->whole.kind == KIND_BARRIER)
            judge_barrier(estimator, survey_column(survey, i));
    return true;
}
