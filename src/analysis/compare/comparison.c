#include "analysis/compare/comparison.h"

#include <math.h>

#include "analysis/places.h"

#define add_note(comparison, ...) g_ptr_array_add((comparison)->notes, g_strdup_printf(__VA_ARGS__))

static bool all_end_abruptly(const struct trace *trace)
{
    for (unsigned i = 0; i < trace->runs->len; i++)
        if (!run_is_cut_short(trace_run(trace, i), false))
            return false;
    return true;
}

static struct sample *take_sample(struct comparison *comparison, const struct trace *trace,
                                  bool abrupt_is_usual, const char *side)
{
    struct sample *sample = sample_new(trace, abrupt_is_usual);

    if (!sample->whole)
        add_note(comparison, "No run of %s reached its end, so there can be no verdict.", side);
    for (unsigned i = 0; sample->whole && i < trace->runs->len; i++) {
        const struct run *run = trace_run(trace, i);

        if (run_is_cut_short(run, abrupt_is_usual))
            add_note(comparison, "The run of %s %s, and is left out.", run_process(run, 0)->path,
                     run_is_cut_short(run, true) ? "is still going" : "ended abruptly");
    }
    return sample;
}

struct comparison *comparison_new(const struct trace *old, const struct trace *new)
{
    struct comparison *comparison = g_new0(struct comparison, 1);
    bool abrupt_is_usual = all_end_abruptly(old) && all_end_abruptly(new);

    comparison->notes = g_ptr_array_new_with_free_func(g_free);
    comparison->old = take_sample(comparison, old, abrupt_is_usual, "OLD");
    comparison->new = take_sample(comparison, new, abrupt_is_usual, "NEW");
    comparison->change =
        change_between(&comparison->old->log_durations, &comparison->new->log_durations);
    if (!comparison->old->whole || !comparison->new->whole)
        comparison->change = (struct change){VERDICT_UNDECIDED, comparison->change.percent, false,
                                             (double)NAN, (double)NAN};
    else if (abrupt_is_usual)
        add_note(comparison, "Every run ended abruptly; that is taken as how the program ends.");
    return comparison;
}

static struct moments moments_of(const struct measured *measured, const struct sample *sample,
                                 int which)
{
    if (!measured)
        return (struct moments){.count = sample->runs->len};
    return which == ALL_CLASSES ? measured->time_ns : measured->class_ns[which];
}

static double change_ns(const struct comparison *comparison, struct pair pair, int which)
{
    return moments_of(pair.new, comparison->new, which).mean -
           moments_of(pair.old, comparison->old, which).mean;
}

struct difference pair_difference(const struct comparison *comparison, struct pair pair, int which)
{
    struct moments old = moments_of(pair.old, comparison->old, which);
    struct moments new = moments_of(pair.new, comparison->new, which);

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
                 sample_duration_ns(comparison->old) / sample_duration_ns(comparison->new));
}

struct scaling pair_scaling(const struct comparison *comparison, struct pair pair)
{
    if (!pair.old || !pair.new)
        return (struct scaling){(double)NAN, (double)NAN, (double)NAN};
    return scale(comparison, pair, pair.old->time_ns.mean / pair.new->time_ns.mean);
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

    match_sites(old, new);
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

static void note_limits(struct comparison *comparison, const struct sample *sample,
                        const char *side)
{
    if (sample->mixed)
        add_note(comparison,
                 "The runs of %s differ in name or thread count, yet count as one "
                 "experiment. Give each experiment its own directory.",
                 side);
    if (sample->partial)
        add_note(comparison,
                 "%s was truncated or paused: its classes and sites cover only its "
                 "timeline. The verdict covers whole runs.",
                 side);
}

bool comparison_measure(struct comparison *comparison, GError **error)
{
    if (!sample_measure(comparison->old, error) || !sample_measure(comparison->new, error))
        return false;
    comparison->sites = pair_up(comparison->old->sites, comparison->new->sites);
    comparison->regions = pair_up(comparison->old->regions, comparison->new->regions);
    if (comparison_has_class(comparison, CLASS_WORK)) {
        struct pair outside = {&comparison->old->outside, &comparison->new->outside};

        g_array_append_val(comparison->sites, outside);
    }
    g_array_sort_with_data(comparison->sites, by_size_of_change, comparison);
    g_array_sort_with_data(comparison->regions, by_size_of_change, comparison);
    note_limits(comparison, comparison->old, "OLD");
    note_limits(comparison, comparison->new, "NEW");
    return true;
}

void comparison_free(struct comparison *comparison)
{
    g_clear_pointer(&comparison->sites, g_array_unref);
    g_clear_pointer(&comparison->regions, g_array_unref);
    g_ptr_array_unref(comparison->notes);
    sample_free(comparison->old);
    sample_free(comparison->new);
    g_free(comparison);
}
