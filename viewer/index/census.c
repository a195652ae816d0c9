#include "index/census.h"

#include <math.h>

enum { LEAST_SIBLINGS = 8, OUTLIER_FACTOR = 4, OUTLIER_DEVIATIONS = 2, LEAST_OUTLIER_NS = 20000 };

static void *key_of(const struct census *census, struct siblings siblings)
{
    return GSIZE_TO_POINTER((siblings.run * census->site_count + siblings.site) * KIND_COUNT +
                            siblings.kind);
}

static void add_instances(struct census *census, struct siblings siblings,
                          const struct moments *instances)
{
    void *key = key_of(census, siblings);
    struct moments *all = g_hash_table_lookup(census->moments, key);

    if (!all) {
        all = g_new0(struct moments, 1);
        g_hash_table_insert(census->moments, key, all);
    }
    all->count += instances->count;
    all->sum_ns += instances->sum_ns;
    all->squares += instances->squares;
    if (kind_has(siblings.kind, TRAIT_MUTEX))
        census->longest_hold_ns = MAX(census->longest_hold_ns, instances->longest_ns);
}

static void add_member(struct census *census, uint32_t site, enum kind kind, unsigned lane,
                       double ns)
{
    if (site == NO_SITE)
        return;
    struct site_census *group = &census->sites[site];

    if (!group->lanes) {
        group->lanes = g_array_new(FALSE, FALSE, sizeof lane);
        group->heads = kind;
    }
    if (group->lanes->len == 0 ||
        g_array_index(group->lanes, unsigned, group->lanes->len - 1) != lane)
        g_array_append_val(group->lanes, lane);
    if (group->heads == kind)
        group->inclusive_ns += ns;
}

static void add_named(struct census *census, const struct site *innermost, unsigned lane, double ns)
{
    unsigned depth = 0;

    census->sites[innermost->index].own_ns += ns;
    for (const struct site *site = innermost; site; site = site->parent, depth++)
        add_member(census, site->index, KIND_USER, lane, ns);
    census->lanes[lane].named_depth = MAX(census->lanes[lane].named_depth, depth);
}

static void add_activity(struct census *census, const struct lane_index *indexed,
                         const struct activity *activity, const struct activity_total *total)
{
    struct lane_census *lane = &census->lanes[indexed->id];

    if (total->ns > 0)
        census->states |= 1U << activity->state;
    if (total->begun)
        census->kinds |= 1U << activity->kind;
    if (activity_is_work(activity))
        lane->work_ns += total->ns;
    if (activity_is_work(activity) && state_is_drawn(activity->state) && activity->site != NO_SITE)
        census->sites[activity->site].own_ns += total->ns;
    lane->has_bar |= state_is_drawn(activity->state);
    lane->has_mutex |= kind_has(activity->kind, TRAIT_MUTEX);

    add_member(census, activity->region, KIND_PARALLEL, indexed->id, total->ns);
    add_member(census, activity->task, KIND_TASK, indexed->id, total->ns);
    if (activity->named != NO_SITE)
        add_named(census, trace_site(indexed->lane->process->run->trace, activity->named),
                  indexed->id, total->ns);
    if (total->instances.count > 0)
        add_instances(census,
                      (struct siblings){indexed->run, activity->kind, activity_own_site(activity)},
                      &total->instances);
}

static void add_piece(struct census *census, const struct lane_index *lane,
                      const struct piece *piece, GHashTable *cpus)
{
    for (guint i = 0; i < piece->activities->len; i++) {
        const struct activity *activity = piece_activity(piece, i);

        add_activity(census, lane, activity,
                     &g_array_index(piece->totals, struct activity_total, i));
        if (activity->cpu >= 0 && g_hash_table_add(cpus, GINT_TO_POINTER(activity->cpu)))
            g_array_append_val(census->cpus, activity->cpu);
    }
    for (int hue = 0; hue < HUES; hue++) {
        if (piece->data[hue].any)
            data_ids_add(&census->data[hue], piece->data[hue].first);
        census->data[hue].several |= piece->data[hue].several;
    }
    for (guint i = 0; i < piece->preemptions->len; i++) {
        const struct preemption *gap = &g_array_index(piece->preemptions, struct preemption, i);

        census->preempted_work |= gap->in_bar && gap->at_work;
        census->preempted_wait |= gap->in_bar && !gap->at_work;
    }
}

static int compare_own_time(const void *a, const void *b)
{
    double first = (*(struct site_census *const *)a)->own_ns;
    double second = (*(struct site_census *const *)b)->own_ns;

    return (first < second) - (first > second);
}

static int compare_cpus(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Hues go round in order of time, so that the sites that matter most never share one. */
static void rank_sites(struct census *census)
{
    for (size_t i = 0; i < census->site_count; i++) {
        struct site_census *site = &census->sites[i];

        site->site = (uint32_t)i;
        if (site->own_ns > 0 || site->lanes)
            g_ptr_array_add(census->ranked, site);
    }
    g_ptr_array_sort(census->ranked, compare_own_time);
    for (guint i = 0; i < census->ranked->len; i++)
        ((struct site_census *)g_ptr_array_index(census->ranked, i))->hue = i % HUES;
}

struct census *census_new(const struct index *index)
{
    struct census *census = g_new0(struct census, 1);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);

    census->lanes = g_new0(struct lane_census, index->lane_count);
    census->site_count = index->trace->sites->len;
    census->sites = g_new0(struct site_census, census->site_count);
    census->ranked = g_ptr_array_new();
    census->cpus = g_array_new(FALSE, FALSE, sizeof(int));
    census->moments = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < index->lane_count; i++) {
        const struct lane_index *lane = &index->lanes[i];

        for (size_t p = 0; p < lane->part_count; p++)
            add_piece(census, lane, part_piece(&lane->parts[p]), cpus);
    }
    g_array_sort(census->cpus, compare_cpus);
    rank_sites(census);
    return census;
}

void census_free(struct census *census)
{
    if (!census)
        return;
    for (size_t i = 0; i < census->site_count; i++)
        if (census->sites[i].lanes)
            g_array_unref(census->sites[i].lanes);
    g_free(census->sites);
    g_free(census->lanes);
    g_ptr_array_unref(census->ranked);
    g_array_unref(census->cpus);
    g_hash_table_unref(census->moments);
    g_free(census);
}

double census_outlier(const struct census *census, struct siblings siblings, double measure_ns)
{
    const struct moments *all = g_hash_table_lookup(census->moments, key_of(census, siblings));

    if (!all || all->count < LEAST_SIBLINGS || measure_ns < LEAST_OUTLIER_NS)
        return 0;
    double mean_ns = all->sum_ns / all->count;
    double deviation_ns = sqrt(fmax(all->squares / all->count - mean_ns * mean_ns, 0));
    double others_ns = fmax((all->sum_ns - measure_ns) / (all->count - 1), 1);
    bool stands_out = measure_ns > OUTLIER_FACTOR * others_ns &&
                      measure_ns > mean_ns + OUTLIER_DEVIATIONS * deviation_ns;

    return stands_out ? others_ns : 0;
}
