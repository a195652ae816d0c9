#include "analysis/estimate/counts.h"

#include <math.h>

#include "analysis/estimate/scaling.h"

static bool counts_once_a_team(enum kind kind)
{
    return kind == KIND_PARALLEL || kind == KIND_BARRIER || kind == KIND_LOOP ||
           kind == KIND_SECTIONS;
}

static void set_runs(struct site_ledger *site, enum kind kind, uint64_t runs)
{
    if ((kind == KIND_LOOP || kind == KIND_SECTIONS) && site->runs[kind] > 0) {
        const double factor = (double)runs / (double)site->runs[kind];

        site->iterations *= factor;
        site->dynamic_runs *= factor;
        site->guided_runs *= factor;
    }
    site->runs[kind] = runs;
}

static void set_spans(struct site_ledger *site, const struct site_total *whole)
{
    struct construct_profile **construct = &site->profile.constructs[whole->kind];

    if (!*construct)
        *construct = construct_profile_new();
    struct histogram *durations = &(*construct)->durations_ns;

    if (durations->count == 0)
        histogram_add(durations, (uint64_t)whole->total_ns / whole->count);
    measures_scale(&(*construct)->measures, (double)whole->count / (double)durations->count);
    histogram_set_count(durations, whole->count);
    /* Totals time a task by its stretches, and a recursion once. */
    if (whole->kind != KIND_TASK && whole->longest_ns > 0) {
        durations->least = MIN(durations->least, (uint64_t)whole->shortest_ns);
        durations->most = MAX(durations->most, (uint64_t)whole->longest_ns);
    }
    if (whole->kind == KIND_CHUNK && site->profile.chunk_iterations &&
        site->profile.chunk_iterations->count > 0)
        histogram_set_count(site->profile.chunk_iterations, whole->count);
}

/* The kind whose spans end with the phases that are named after the site. */
static enum kind closing_kind(const struct survey *survey, uint32_t site)
{
    return survey_find(survey, KIND_LOOP, site)       ? KIND_LOOP
           : survey_find(survey, KIND_SECTIONS, site) ? KIND_SECTIONS
           : survey_find(survey, KIND_PARALLEL, site) ? KIND_PARALLEL
                                                      : KIND_BARRIER;
}

/* The part of its spans that the excerpts' ends can have cut off from their phases. */
static double blur_of(const struct survey *survey, const struct column *column, double team)
{
    const double most = 0.25;
    double cut = 0;

    for (size_t i = 0; i < survey->count; i++)
        cut += column->excerpt_ns[i] > 0 ? team : 0;
    return MIN(cut / (double)MAX(column->surveyed_count, 1), most);
}

/* Most constructs have the same number of phases in every run. */
static double sharpened(double phases, uint64_t runs, double blur)
{
    const double regular = round(phases / (double)MAX(runs, 1)) * (double)runs;

    return fabs(phases - regular) <= blur * regular ? regular : round(phases);
}

static void scale_phases(struct site_ledger *site, const struct survey *survey,
                         const struct column *column, double factor)
{
    if (site->phases <= 0 || site->team_runs <= 0)
        return;
    const double team = site->team_threads / site->team_runs;
    const uint64_t runs = site->runs[column->whole.kind];
    const double blur = blur_of(survey, column, team);
    const double phases = sharpened(site->phases * factor, runs, blur);

    site->grains = team * sharpened(site->grains / team + phases - site->phases, runs, blur);
    for (unsigned i = 0; i < site->profile.member_count; i++)
        site->profile.members[i].heaviest =
            (uint64_t)llround((double)site->profile.members[i].heaviest * phases / site->phases);
    site->phases = phases;
}

/* Only in nested teams is member 0 another thread than one that begins regions. */
static uint64_t runs_of(const struct site_ledger *site, const struct column *column, bool nests)
{
    const enum kind kind = column->whole.kind;
    const uint64_t spans = site_spans(site, kind);

    if (!counts_once_a_team(kind) && kind != KIND_SINGLE)
        return column->whole.count;
    if (!nests || spans == 0)
        return MAX(column->primary_count, 1);
    if (kind == KIND_SINGLE)
        return site->runs[kind];
    return (uint64_t)llround((double)column->whole.count *
                             MIN((double)site->runs[kind] / (double)spans, 1));
}

static bool has_nested_teams(const struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->trace->sites->len; i++)
        if (ledger->sites[i] && ledger->sites[i]->nested_runs > 0)
            return true;
    return false;
}

static uint64_t region_runs(const struct ledger *ledger, uint32_t index)
{
    const struct site_ledger *site = index == NO_REGION || index == 0 ? NULL : ledger->sites[index];

    return site && site->runs[KIND_PARALLEL] > 0 ? site->runs[KIND_PARALLEL] : UINT64_MAX;
}

/* Serial code runs no more often than the regions around it. */
static void bound_stretches(const struct ledger *ledger)
{
    size_t position = 0;

    for (struct stretch *stretch; (stretch = id_table_next(&ledger->stretches, &position));)
        stretch->count = MIN(stretch->count, MIN(region_runs(ledger, stretch->after),
                                                 region_runs(ledger, stretch->before)));
}

void counts_take_from_totals(struct ledger *ledger, const struct survey *survey)
{
    const bool nests = has_nested_teams(ledger);

    for (size_t i = 0; i < survey->columns->len; i++) {
        const struct column *column = survey_column(survey, i);
        const enum kind kind = column->whole.kind;

        if (column->whole.count == 0 || kind == KIND_USER || kind == KIND_MARK ||
            !(kind_has(kind, TRAIT_LISTED) || kind == KIND_SECTIONS))
            continue;
        struct site_ledger *site = ledger_site(ledger, column->whole.site);
        const uint64_t spans = site_spans(site, kind);

        if (!kind_has(kind, TRAIT_STEP))
            set_runs(site, kind, runs_of(site, column, nests));
        if (spans > 0 && kind == closing_kind(survey, column->whole.site))
            scale_phases(site, survey, column, (double)column->whole.count / (double)spans);
        /* Totals count every thread that passes a `single`, and only one has a span. */
        if (kind != KIND_SINGLE)
            set_spans(site, &column->whole);
    }
    bound_stretches(ledger);
}

void counts_take_from_ends(struct ledger *ledger, unsigned threads)
{
    for (size_t i = 0; i < ledger->trace->sites->len; i++) {
        struct site_ledger *site = ledger->sites[i];

        for (enum kind kind = 0; site && kind < KIND_COUNT; kind++) {
            const double team_size = !counts_once_a_team(kind) ? 1
                                     : site->team_runs > 0 ? site->team_threads / site->team_runs
                                                           : threads;
            const double ends = (double)site_spans(site, kind) / MAX(team_size, 1);

            set_runs(site, kind, MIN(site->runs[kind], (uint64_t)MAX(llround(ends), 1)));
        }
    }
}
