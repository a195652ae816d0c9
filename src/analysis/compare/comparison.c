#include "analysis/compare/comparison.h"

#include <math.h>

#include "analysis/places.h"

static double change_ns(const struct comparison *comparison, struct pair pair, int which)
{
    return run_set_moments(comparison->new, pair.new, which).mean -
           run_set_moments(comparison->old, pair.old, which).mean;
}

struct difference pair_difference(const struct comparison *comparison, struct pair pair, int which)
{
    struct moments old = run_set_moments(comparison->old, pair.old, which);
    struct moments new = run_set_moments(comparison->new, pair.new, which);

    return (struct difference){old.mean, new.mean, new.mean - old.mean,
                               comparison->change.has_interval ? welch_margin(&old, &new)
                                                               : (double)NAN};
}

enum time_class pair_main_class(const struct comparison *comparison, struct pair pair)
{
    double direction = change_ns(comparison, pair, ALL_CLASSES) < 0 ? -1 : 1;
    int largest = CLASS_WORK;

    for (int i = 0; i < CLASS_COUNT; i++)
        if (direction * (change_ns(comparison, pair, i) - change_ns(comparison, pair, largest)) > 0)
            largest = i;
    return largest;
}

static struct scaling scale(const struct comparison *comparison, struct pair pair, double speedup)
{
    return (struct scaling){speedup, speedup * comparison->old->threads / comparison->new->threads,
                            pair.new->candidate.work_ns / pair.old->candidate.work_ns};
}

struct scaling comparison_scaling(const struct comparison *comparison)
{
    return scale(comparison, comparison_program(comparison),
                 run_set_duration_ns(comparison->old) / run_set_duration_ns(comparison->new));
}

struct scaling pair_scaling(const struct comparison *comparison, struct pair pair)
{
    if (!pair.old || !pair.new)
        return (struct scaling){(double)NAN, (double)NAN, (double)NAN};
    const struct difference time = pair_difference(comparison, pair, ALL_CLASSES);
    return scale(comparison, pair, time.old_ns / time.new_ns);
}

static int by_size_of_change(const void *left, const void *right, void *comparison)
{
    const struct pair *a = left;
    const struct pair *b = right;
    double larger =
        fabs(change_ns(comparison, *b, ALL_CLASSES)) - fabs(change_ns(comparison, *a, ALL_CLASSES));

    if (larger != 0)
        return larger > 0 ? 1 : -1;
    return places_compare(pair_subject(*a)->site, pair_subject(*b)->site);
}

static GArray *pair_up(const GPtrArray *old, const GPtrArray *new)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(struct pair));

    for (unsigned i = 0; i < old->len; i++) {
        const struct measured *measured = old->pdata[i];
        struct pair pair = {measured, (const struct measured *)measured->candidate.partner};

        g_array_append_val(pairs, pair);
    }
    for (unsigned i = 0; i < new->len; i++) {
        struct pair pair = {NULL, new->pdata[i]};

        if (!pair.new->candidate.partner)
            g_array_append_val(pairs, pair);
    }
    return pairs;
}

/* Else a static loop that is given a schedule would seem to take the work that its region loses. */
static bool level_loops(const struct run_set *set, const struct run_set *other)
{
    bool has_levelled = false;

    for (unsigned i = 0; !other->sees_static_loops && i < set->sites->len; i++) {
        struct measured *loop = set->sites->pdata[i];
        const struct candidate *partner = loop->candidate.partner;

        if (loop->region && loop->region->candidate.partner &&
            (!partner || partner->kind == KIND_BARRIER)) {
            run_set_give_work_to_region(set, loop);
            has_levelled = true;
        }
    }
    return has_levelled;
}

static void compare_parts(struct comparison *comparison)
{
    const struct run_set *old = comparison->old;
    const struct run_set *new = comparison->new;

    match_sites(old->sites, new->sites);
    match_sites(old->regions, new->regions);
    comparison->hides_loop_work = level_loops(old, new);
    comparison->hides_loop_work |= level_loops(new, old);
    comparison->sites = pair_up(old->sites, new->sites);
    comparison->regions = pair_up(old->regions, new->regions);
    if (comparison_has_class(comparison, CLASS_WORK))
        g_array_append_val(comparison->sites, ((struct pair){old->outside, new->outside}));
    g_array_sort_with_data(comparison->sites, by_size_of_change, comparison);
    g_array_sort_with_data(comparison->regions, by_size_of_change, comparison);
}

static struct comparison *compare_trials(GPtrArray *old, GPtrArray *new, GError **error)
{
    struct comparison *comparison = g_new0(struct comparison, 1);

    comparison->old_trials = old;
    comparison->new_trials = new;
    comparison->usual = outcome_usual(comparison->old_trials, comparison->new_trials);
    comparison->old = run_set_new(comparison->old_trials, comparison->usual, error);
    comparison->new =
        comparison->old ? run_set_new(comparison->new_trials, comparison->usual, error) : NULL;
    if (!comparison->new) {
        comparison_free(comparison);
        return NULL;
    }
    comparison->change =
        change_between(&comparison->old->log_durations, &comparison->new->log_durations);
    if (!comparison->old->selection.whole || !comparison->new->selection.whole)
        comparison->change = (struct change){VERDICT_UNDECIDED, comparison->change.percent, false,
                                             (double)NAN, (double)NAN};
    compare_parts(comparison);
    return comparison;
}

struct comparison *comparison_new(const struct trace *old, const struct trace *new, GError **error)
{
    return compare_trials(trials_find(old), trials_find(new), error);
}

struct comparison *comparison_of_runs(struct run *old, struct run *new, GError **error)
{
    return compare_trials(trials_of_run(old), trials_of_run(new), error);
}

void comparison_free(struct comparison *comparison)
{
    g_clear_pointer(&comparison->sites, g_array_unref);
    g_clear_pointer(&comparison->regions, g_array_unref);
    g_clear_pointer(&comparison->old, run_set_free);
    g_clear_pointer(&comparison->new, run_set_free);
    g_ptr_array_unref(comparison->old_trials);
    g_ptr_array_unref(comparison->new_trials);
    g_free(comparison);
}
