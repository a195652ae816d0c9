#include "analysis/compare/run_set.h"

#include <math.h>
#include <string.h>

#include "analysis/compare/verdict.h"
#include "analysis/compare/width.h"
#include "analysis/places.h"
#include "analysis/summary/summary.h"

/* Runs are taken newest first, since the newest says how many threads the others must have. */
struct gathering {
    struct run_set *set;
    struct places *places;
    GHashTable *sites; /* place -> struct measured */
    GHashTable *regions;
    unsigned runs_taken;
    struct width newest;
};

static struct measured *measured_new(const struct run_set *set, struct candidate candidate)
{
    struct measured *measured =
        g_malloc0(sizeof *measured + run_set_size(set) * sizeof *measured->run_ns);

    measured->candidate = candidate;
    return measured;
}

static struct measured *find(const struct gathering *gathering, GHashTable *table, GPtrArray *list,
                             const struct site *site, enum kind kind)
{
    const struct site *place = places_of(gathering->places, site->index);
    struct measured *measured = g_hash_table_lookup(table, place);

    if (measured)
        return measured;
    measured = measured_new(gathering->set, (struct candidate){place, kind});
    g_hash_table_insert(table, (void *)place, measured);
    g_ptr_array_add(list, measured);
    return measured;
}

static void add_times(const struct gathering *gathering, struct measured *measured,
                      const int64_t time_ns[CLASS_COUNT], unsigned threads)
{
    double *run_ns = measured->run_ns[gathering->runs_taken];

    for (int i = 0; i < CLASS_COUNT; i++) {
        double ns = (double)time_ns[i] / MAX(threads, 1);

        run_ns[i] += ns;
        run_ns[ALL_CLASSES] += ns;
    }
    measured->candidate.work_ns += (double)program_time_ns(time_ns);
}

static void link_loops_to_regions(const struct gathering *gathering, const struct report *report)
{
    for (unsigned i = 0; i < report->sites->len; i++) {
        const struct site_profile *profile = report_site(report, i);

        if (!profile->region)
            continue;
        struct measured *loop = g_hash_table_lookup(
            gathering->sites, places_of(gathering->places, profile->site->index));
        struct measured *region = g_hash_table_lookup(
            gathering->sites, places_of(gathering->places, profile->region->index));

        loop->region = region != loop ? region : NULL;
        loop->candidate.is_part_of_region = loop->region;
    }
}

/*
 * The report blames idling in serial code on the region next to it. Here that would spoil the
 * region's speed-up, so it joins the serial work, outside all sites.
 */
static void add_sites(const struct gathering *gathering, const struct report *report)
{
    struct run_set *set = gathering->set;
    int64_t rest_ns[CLASS_COUNT];

    memcpy(rest_ns, report->time_ns, sizeof rest_ns);
    for (unsigned i = 0; i < report->sites->len; i++) {
        struct site_profile profile = *report_site(report, i);
        struct measured *site =
            find(gathering, gathering->sites, set->sites, profile.site, profile.kind);

        profile.time_ns[CLASS_SERIAL] = 0;
        for (int which = 0; which < CLASS_COUNT; which++)
            rest_ns[which] = MAX(rest_ns[which] - profile.time_ns[which], 0);
        site->candidate.count += (double)profile.count;
        add_times(gathering, site, profile.time_ns, report->threads);
    }
    add_times(gathering, set->outside, rest_ns, report->threads);
    link_loops_to_regions(gathering, report);
}

static bool has_named_sites(const struct trace *trace)
{
    for (unsigned i = 0; i < trace->sites->len; i++)
        if (trace_site(trace, i)->name)
            return true;
    return false;
}

static void add_regions(const struct gathering *gathering, const struct run *run)
{
    struct summary *summary = summary_new(run, RECURSION_AS_STORED);

    for (unsigned i = 0; i < summary->rows->len && summary_row(summary, i)->kind == KIND_USER;
         i++) {
        const struct summary_row *row = summary_row(summary, i);
        struct measured *region =
            find(gathering, gathering->regions, gathering->set->regions, row->site, KIND_USER);

        region->candidate.count += (double)row->calls;
        region->run_ns[gathering->runs_taken][ALL_CLASSES] += row->mean_ns;
    }
    summary_free(summary);
}

static void add_run(const struct gathering *gathering, const struct report *report)
{
    struct run_set *set = gathering->set;
    const struct run *run = report->run;

    set->threads = MAX(set->threads, report->threads);
    set->partial |= report->threads > 0 && report->covered_ns < report->wall_ns;
    set->estimated |= report->timeline_ns < report->covered_ns;
    for (unsigned i = 0; i < run->processes->len; i++)
        set->sees_static_loops &= process_can_see(run_process(run, i), CAPABILITY_STATIC_LOOPS);
    for (int i = 0; i < CLASS_COUNT; i++)
        set->measured[i] &= report->measured[i] && report->threads > 0;
    add_times(gathering, set->program, report->time_ns, report->threads);
    add_sites(gathering, report);
    if (has_named_sites(run->trace))
        add_regions(gathering, run);
}

static void add_trial(struct gathering *gathering, const struct trial *trial,
                      const GPtrArray *reports)
{
    struct run_set *set = gathering->set;
    const int64_t duration_ns = trial->whole.duration_ns;

    durations_add(&set->log_durations, duration_ns);
    set->shortest_ns = MIN(set->shortest_ns, duration_ns);
    set->longest_ns = MAX(set->longest_ns, duration_ns);
    for (unsigned i = 0; i < reports->len; i++)
        add_run(gathering, reports->pdata[i]);
    gathering->runs_taken++;
}

static struct width width_of_all(const GPtrArray *reports)
{
    struct width sum = {0};

    for (unsigned i = 0; i < reports->len; i++) {
        const struct width width = width_of(reports->pdata[i]);

        sum = (struct width){sum.threads + width.threads, sum.ranks + width.ranks,
                             MAX(sum.widest_team, width.widest_team)};
    }
    return sum;
}

static GPtrArray *report_on(const struct trial *trial, GError **error)
{
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);

    for (unsigned i = 0; i < trial->runs->len; i++) {
        struct report *report = report_new(trial->runs->pdata[i], NULL, error);

        if (!report)
            return NULL;
        g_ptr_array_add(reports, report);
    }
    return g_steal_pointer(&reports);
}

static bool gather(struct gathering *gathering, GError **error)
{
    struct selection *selection = &gathering->set->selection;

    for (unsigned i = selection->runs->len; i-- > 0;) {
        g_autoptr(GPtrArray) reports = report_on(selection->runs->pdata[i], error);

        if (!reports)
            return false;
        if (gathering->runs_taken == 0)
            gathering->newest = width_of_all(reports);
        if (selection->whole && widths_differ(width_of_all(reports), gathering->newest))
            selection_leave_out(selection, i, UNLIKE_THREADS);
        else
            add_trial(gathering, selection->runs->pdata[i], reports);
    }
    return true;
}

static void take_mean(void *measured, void *set)
{
    struct candidate *candidate = measured;

    candidate->count /= run_set_size(set);
    candidate->work_ns /= run_set_size(set);
}

struct run_set *run_set_new(const GPtrArray *trials, struct outcome usual, GError **error)
{
    const struct trace *trace = ((const struct trial *)trials->pdata[0])->whole.trace;
    struct run_set *set = g_new(struct run_set, 1);
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    struct gathering gathering = {set, places_new(trace), sites, regions};

    *set = (struct run_set){.shortest_ns = INT64_MAX,
                            .sees_static_loops = true,
                            .sites = g_ptr_array_new_with_free_func(g_free),
                            .regions = g_ptr_array_new_with_free_func(g_free)};
    for (int i = 0; i < CLASS_COUNT; i++)
        set->measured[i] = true;
    selection_init(&set->selection, trials, usual);
    set->program = measured_new(set, (struct candidate){0});
    set->outside = measured_new(set, (struct candidate){trace_site(trace, 0)});

    const bool is_read = gather(&gathering, error);
    places_free(gathering.places);
    if (!is_read) {
        run_set_free(set);
        return NULL;
    }
    take_mean(set->program, set);
    take_mean(set->outside, set);
    g_ptr_array_foreach(set->sites, take_mean, set);
    g_ptr_array_foreach(set->regions, take_mean, set);
    return set;
}

void run_set_free(struct run_set *set)
{
    selection_clear(&set->selection);
    g_free(set->program);
    g_free(set->outside);
    g_ptr_array_unref(set->sites);
    g_ptr_array_unref(set->regions);
    g_free(set);
}

double run_set_duration_ns(const struct run_set *set)
{
    return exp(set->log_durations.mean);
}

struct moments run_set_moments(const struct run_set *set, const struct measured *measured,
                               int which)
{
    struct moments moments = {0};

    for (unsigned i = 0; i < run_set_size(set); i++)
        moments_add(&moments, measured ? measured->run_ns[i][which] : 0);
    return moments;
}

/* Handing the chunks out, and waiting for the last of them, stay with the loop. */
static bool comes_with_work(enum time_class which)
{
    return CLASSES[which].group != POP_BALANCE && which != CLASS_RUNTIME && which != CLASS_TRACER;
}

void run_set_give_work_to_region(const struct run_set *set, struct measured *loop)
{
    for (unsigned i = 0; i < run_set_size(set); i++) {
        double *from = loop->run_ns[i];
        double *to = loop->region->run_ns[i];

        for (int which = 0; which < CLASS_COUNT; which++) {
            const double ns = comes_with_work(which) ? from[which] : 0;

            to[which] += ns;
            to[ALL_CLASSES] += ns;
            from[which] -= ns;
            from[ALL_CLASSES] -= ns;
        }
    }
    loop->region->candidate.work_ns += loop->candidate.work_ns;
    loop->candidate.work_ns = 0;
}
