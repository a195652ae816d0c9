#include "index/index.h"

#include "base/order.h"
#include "trace/dropped.h"
#include "trace/merge.h"

enum { PART_RECORDS = 1 << 18 };

/* A lane with few records is still cut finely in time, as far as a budget for all lanes allows. */
enum { FINEST_CUTS = 8192, CUTS_FOR_ALL_LANES = 1 << 20 };

static void divide_lane(struct lane_index *indexed, uint64_t least_cuts)
{
    const struct lane *lane = indexed->lane;
    const struct interval window = lane->process->window;
    struct interval range = {MAX(lane->start_ns, window.start_ns),
                             MIN(lane->end_ns, window.end_ns) + 1};
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(struct part));
    struct part part = {indexed, range};
    uint64_t records = 0;

    for (guint i = 0; i < lane->blocks->len; i++) {
        const struct block_entry *block = &g_array_index(lane->blocks, struct block_entry, i);

        if (block->end_ns < range.start_ns || block->start_ns >= range.end_ns)
            continue;
        if (part.records >= PART_RECORDS && block->start_ns > part.range.start_ns) {
            part.range.end_ns = block->start_ns;
            g_array_append_val(parts, part);
            part = (struct part){indexed, {block->start_ns, range.end_ns}};
        }
        part.records += block->records;
        records += block->records;
    }
    if (range.start_ns < range.end_ns)
        g_array_append_val(parts, part);

    indexed->range = range;
    indexed->usual_summary_ns =
        (range.end_ns - range.start_ns) / (int64_t)MAX(records / SUMMARY_RECORDS + 1, least_cuts);
    indexed->part_count = parts->len;
    indexed->parts = (struct part *)g_array_free(parts, FALSE);
}

static int compare_parts(const void *a, const void *b)
{
    int64_t first = (*(struct part *const *)a)->range.start_ns;
    int64_t second = (*(struct part *const *)b)->range.start_ns;

    return COMPARE(first, second);
}

static void list_lanes(struct index *index)
{
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(struct lane_index));

    for (guint r = 0; r < index->trace->runs->len; r++) {
        const struct run *run = trace_run(index->trace, r);

        for (guint p = 0; p < run->processes->len; p++) {
            const struct process *process = run_process(run, p);

            for (guint l = 0; l < process->lanes->len; l++) {
                struct lane_index lane = {process_lane(process, l), lanes->len, r};

                g_array_append_val(lanes, lane);
            }
        }
    }
    index->lane_count = lanes->len;
    index->lanes = (struct lane_index *)g_array_free(lanes, FALSE);
}

struct index *index_new(const struct trace *trace)
{
    struct index *index = g_new0(struct index, 1);

    index->trace = trace;
    index->parts = g_ptr_array_new();
    index->places = places_new(trace);
    index->by_lane = g_hash_table_new(NULL, NULL);
    index->retired = g_async_queue_new_full((GDestroyNotify)piece_free);
    list_lanes(index);
    for (size_t i = 0; i < index->lane_count; i++) {
        struct lane_index *lane = &index->lanes[i];

        divide_lane(lane, MIN(CUTS_FOR_ALL_LANES / index->lane_count, FINEST_CUTS));
        g_hash_table_insert(index->by_lane, (void *)lane->lane, lane);
        for (size_t p = 0; p < lane->part_count; p++) {
            g_ptr_array_add(index->parts, &lane->parts[p]);
            index->records += lane->parts[p].records;
        }
    }
    g_ptr_array_sort(index->parts, compare_parts);
    return index;
}

void index_free(struct index *index)
{
    for (size_t i = 0; i < index->lane_count; i++) {
        for (size_t p = 0; p < index->lanes[i].part_count; p++)
            piece_free(index->lanes[i].parts[p].piece);
        g_free(index->lanes[i].parts);
        g_free(index->lanes[i].coarse);
    }
    g_free(index->lanes);
    g_ptr_array_unref(index->parts);
    places_free(index->places);
    g_hash_table_unref(index->by_lane);
    g_async_queue_unref(index->retired);
    g_free(index);
}

void index_build_part(struct index *index, struct part *part)
{
    struct lane_index *lane = part->owner;
    struct piece *piece = piece_build(lane->lane, part->range, lane->usual_summary_ns,
                                      part->range.end_ns == lane->range.end_ns);

    if (part == lane->parts && !lane->coarse && lane->lane->process->dropped->len > 0)
        g_atomic_pointer_set(&lane->coarse, lane_coarse_totals(lane->lane));
    if (part->piece)
        g_async_queue_push(index->retired, part->piece);
    g_atomic_pointer_set(&part->piece, piece);
    g_atomic_int_inc(&lane->version);
}

struct part *lane_part_at(const struct lane_index *lane, int64_t time_ns)
{
    size_t p = 0;

    while (p + 1 < lane->part_count && lane->parts[p].range.end_ns <= time_ns)
        p++;
    return &lane->parts[p];
}

void index_settle_holds(struct index *index, struct process *process, const gint *cancel)
{
    g_autoptr(GArray) changed = g_array_new(FALSE, FALSE, sizeof(struct late_release));
    g_autoptr(GHashTable) rebuilt = g_hash_table_new(NULL, NULL);

    process_settle_holds(process, changed, cancel);
    for (guint i = 0; i < changed->len && !g_atomic_int_get(cancel); i++) {
        const struct late_release *release = &g_array_index(changed, struct late_release, i);
        const struct lane_index *lane = index_lane(index, release->lane);

        if (lane->part_count == 0)
            continue;
        struct part *part = lane_part_at(lane, release->time_ns);
        if (g_hash_table_add(rebuilt, part))
            index_build_part(index, part);
    }
}

struct lane_index *index_lane(const struct index *index, const struct lane *lane)
{
    return g_hash_table_lookup(index->by_lane, lane);
}

uint64_t index_records_in(const struct index *index, struct interval range)
{
    uint64_t records = 0;

    for (size_t i = 0; i < index->lane_count; i++) {
        for (size_t p = 0; p < index->lanes[i].part_count; p++) {
            const struct part *part = &index->lanes[i].parts[p];

            if (interval_overlaps(part->range, range))
                records += piece_records_in(part_piece(part), range);
        }
    }
    return records;
}
