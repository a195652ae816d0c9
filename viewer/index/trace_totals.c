#include "index/trace_totals.h"

#include "index/dropped.h"

static void *key_of(const struct trace_totals *totals, struct siblings siblings)
{
    return GSIZE_TO_POINTER((siblings.run * totals->site_count + siblings.site) * KIND_COUNT +
                            siblings.kind);
}

static void add_instances(struct trace_totals *totals, struct siblings siblings,
                          const struct situation_total *total)
{
    void *key = key_of(totals, siblings);
    struct measures *all = g_hash_table_lookup(totals->measures, key);

    if (!all) {
        all = g_new0(struct measures, 1);
        g_hash_table_insert(totals->measures, key, all);
    }
    measures_merge(all, &total->instances);
    if (kind_has(siblings.kind, TRAIT_MUTEX))
        totals->longest_hold_ns = MAX(totals->longest_hold_ns, total->greatest_measure_ns);
}

static void add_member(struct trace_totals *totals, uint32_t site, enum kind kind, unsigned lane,
                       double ns)
{
    if (site == NO_SITE)
        return;
    struct site_sums *group = &totals->sites[site];

    if (!group->lanes) {
        group->lanes = g_array_new(FALSE, FALSE, sizeof lane);
        group->site = site;
        group->heads = kind;
    }
    if (group->lanes->len == 0 ||
        g_array_index(group->lanes, unsigned, group->lanes->len - 1) != lane)
        g_array_append_val(group->lanes, lane);
    if (group->heads == kind)
        group->inclusive_ns += ns;
}

static void add_named(struct trace_totals *totals, const struct site *innermost, unsigned lane,
                      double ns)
{
    unsigned depth = 0;

    for (const struct site *site = innermost; site; site = site->parent, depth++)
        add_member(totals, site->index, KIND_USER, lane, ns);
    totals->lanes[lane].named_depth = MAX(totals->lanes[lane].named_depth, depth);
}

static void add_situation(struct trace_totals *totals, const struct lane_index *indexed,
                          const struct situation *situation, const struct situation_total *total)
{
    struct lane_sums *lane = &totals->lanes[indexed->id];

    if (total->ns > 0)
        totals->states |= 1U << situation->state;
    if (total->begun)
        totals->kinds |= KIND_BIT(situation->kind);
    if (situation_is_work(situation))
        lane->work_ns += total->ns;
    lane->has_bar |= state_is_drawn(situation->state);
    lane->has_mutex |= kind_has(situation->kind, TRAIT_MUTEX);

    add_member(totals, situation->region, KIND_PARALLEL, indexed->id, total->ns);
    add_member(totals, situation->task, KIND_TASK, indexed->id, total->ns);
    if (situation->named != NO_SITE)
        add_named(totals, trace_site(indexed->lane->process->run->trace, situation->named),
                  indexed->id, total->ns);
    if (total->instances.count > 0)
        add_instances(
            totals, (struct siblings){indexed->run, situation->kind, situation_own_site(situation)},
            total);
}

static double sum_of_delays(const GArray *delays)
{
    double sum_ns = 0;

    for (guint i = 0; i < delays->len; i++) {
        const struct delay *delay = &g_array_index(delays, struct delay, i);

        sum_ns +=
            (double)(delay->end_ns - delay->start_ns) * (double)(delay->share * delay->work_share);
    }
    return sum_ns;
}

static double delayed_work_ns(const struct piece *piece)
{
    double sum_ns = sum_of_delays(piece->delays.asleep) + sum_of_delays(piece->delays.in_kernel);

    for (guint i = 0; i < piece->preemptions->len; i++) {
        const struct preemption *gap = &g_array_index(piece->preemptions, struct preemption, i);

        sum_ns += gap->at_work ? (double)(gap->end_ns - gap->start_ns) * (double)gap->share : 0;
    }
    return sum_ns;
}

static void add_piece(struct trace_totals *totals, const struct lane_index *lane,
                      const struct piece *piece, GHashTable *cpus)
{
    for (guint i = 0; i < piece->situations->len; i++) {
        const struct situation *situation = piece_situation(piece, i);

        add_situation(totals, lane, situation,
                      &g_array_index(piece->totals, struct situation_total, i));
        if (situation->cpu >= 0 && g_hash_table_add(cpus, GINT_TO_POINTER(situation->cpu)))
            g_array_append_val(totals->cpus, situation->cpu);
    }
    totals->lanes[lane->id].running_ns += (double)piece->delays.running_ns;
    totals->lanes[lane->id].preempted_ns += (double)piece->delays.preempted_ns;
    totals->lanes[lane->id].work_ns =
        MAX(totals->lanes[lane->id].work_ns - delayed_work_ns(piece), 0);
    totals->has_sleep |= piece->delays.asleep->len > 0;
    totals->has_kernel_time |= piece->delays.in_kernel->len > 0;
    for (int hue = 0; hue < HUES; hue++) {
        if (piece->data[hue].any)
            data_ids_add(&totals->data[hue], piece->data[hue].first);
        totals->data[hue].several |= piece->data[hue].several;
    }
    for (guint i = 0; i < piece->preemptions->len; i++) {
        const struct preemption *gap = &g_array_index(piece->preemptions, struct preemption, i);

        totals->preempted_work |= gap->is_shown && gap->at_work;
        totals->preempted_wait |= gap->is_shown && !gap->at_work;
    }
}

static int compare_cpus(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static int compare_devices(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Equal texts of a trace are one pointer. */
static GPtrArray *list_devices(const struct trace *trace)
{
    GPtrArray *devices = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (uint32_t i = 0; i < trace->sites->len; i++) {
        void *device = (void *)trace_site(trace, i)->device;

        if (device && g_hash_table_add(seen, device))
            g_ptr_array_add(devices, device);
    }
    g_ptr_array_sort(devices, compare_devices);
    return devices;
}

unsigned trace_totals_device_hue(const struct trace_totals *totals, const struct site *site)
{
    guint number = 0;

    while (site && !site->device)
        site = site->parent;
    return site && g_ptr_array_find(totals->devices, site->device, &number) ? number % HUES
                                                                            : NO_HUE;
}

struct trace_totals *trace_totals_new(const struct index *index)
{
    struct trace_totals *totals = g_new0(struct trace_totals, 1);
    g_autoptr(GHashTable) cpus = g_hash_table_new(NULL, NULL);

    totals->lanes = g_new0(struct lane_sums, index->lane_count);
    totals->site_count = index->trace->sites->len;
    totals->sites = g_new0(struct site_sums, totals->site_count);
    totals->hues = site_hues_new(index);
    totals->devices = list_devices(index->trace);
    totals->cpus = g_array_new(FALSE, FALSE, sizeof(int));
    totals->measures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < index->lane_count; i++) {
        const struct lane_index *lane = &index->lanes[i];

        for (size_t p = 0; p < lane->part_count; p++)
            add_piece(totals, lane, part_piece(&lane->parts[p]), cpus);
        totals->lanes[i].work_ns = MAX(totals->lanes[i].work_ns + lane_dropped_work_ns(lane), 0);
    }
    g_array_sort(totals->cpus, compare_cpus);
    return totals;
}

void trace_totals_free(struct trace_totals *totals)
{
    if (!totals)
        return;
    for (size_t i = 0; i < totals->site_count; i++)
        if (totals->sites[i].lanes)
            g_array_unref(totals->sites[i].lanes);
    g_free(totals->sites);
    g_free(totals->lanes);
    site_hues_free(totals->hues);
    g_ptr_array_unref(totals->devices);
    g_array_unref(totals->cpus);
    g_hash_table_unref(totals->measures);
    g_free(totals);
}

double trace_totals_outlier(const struct trace_totals *totals, struct siblings siblings,
                            double measure_ns)
{
    const struct measures *all = g_hash_table_lookup(totals->measures, key_of(totals, siblings));

    return all ? outlier_usual_ns(all, measure_ns) : 0;
}

double trace_totals_family_ns(const struct trace_totals *totals, unsigned run,
                              const struct site_family *family)
{
    for (enum kind kind = KIND_PARALLEL; kind < KIND_COUNT; kind++) {
        double sum_ns = 0;

        for (uint32_t other = 0; other < totals->site_count; other++) {
            const struct measures *all =
                site_family(totals->hues, run, other) == family
                    ? g_hash_table_lookup(totals->measures,
                                          key_of(totals, (struct siblings){run, kind, other}))
                    : NULL;

            sum_ns += all ? all->sum_ns : 0;
        }
        if (sum_ns > 0)
            return sum_ns;
    }
    return 0;
}
