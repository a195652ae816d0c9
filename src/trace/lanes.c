#include "trace/lanes.h"

#include "format/tally.h"

struct lane_table {
    GHashTable *by_thread;
    GPtrArray *lanes;
};

static void lane_free(struct lane *lane)
{
    g_array_unref(lane->blocks);
    g_array_unref(lane->folded);
    g_clear_pointer(&lane->late_releases, g_array_unref);
    g_free(lane);
}

struct lane_table *lane_table_new(void)
{
    struct lane_table *table = g_new(struct lane_table, 1);

    table->by_thread = g_hash_table_new(NULL, NULL);
    table->lanes = g_ptr_array_new_with_free_func((GDestroyNotify)lane_free);
    return table;
}

static struct lane *lane_for(struct lane_table *table, uint64_t thread)
{
    struct lane *lane = g_hash_table_lookup(table->by_thread, GSIZE_TO_POINTER(thread));

    if (lane)
        return lane;
    lane = g_new0(struct lane, 1);
    lane->number = lane->stored_number = thread;
    lane->role = ROLE_WORKER;
    lane->blocks = g_array_new(FALSE, FALSE, sizeof(struct block_entry));
    lane->folded = g_array_new(FALSE, FALSE, sizeof(struct total));
    g_hash_table_insert(table->by_thread, GSIZE_TO_POINTER(thread), lane);
    g_ptr_array_add(table->lanes, lane);
    return lane;
}

void lane_table_describe(struct lane_table *table, const struct thread_chunk *thread)
{
    struct lane *lane = lane_for(table, thread->thread);

    lane->role = thread->role <= ROLE_HELPER ? thread->role : ROLE_OTHER;
    lane->order = thread->order;
    lane->tid = (int)thread->tid;
    lane->name = *thread->name ? thread->name : NULL;
    lane->start_ns = thread->start;
}

void lane_table_add_block(struct lane_table *table, uint64_t thread,
                          const struct block_entry *entry)
{
    g_array_append_vals(lane_for(table, thread)->blocks, entry, 1);
}

bool lane_table_add_totals(struct lane_table *table, struct bytes payload)
{
    struct codec in = codec_reader(payload);
    uint64_t thread = 0;

    codec_number(&in, &thread, MAX_THREADS - 1);
    if (in.failed)
        return false;
    GArray *folded = lane_for(table, thread)->folded;
    g_array_set_size(folded, 0);
    while (!in.failed && in.used < in.size) {
        struct total total = {0};

        total_code(&in, &total);
        if (!in.failed)
            g_array_append_val(folded, total);
    }
    return !in.failed;
}

static int by_sequence(const void *a, const void *b)
{
    const struct block_entry *left = a;
    const struct block_entry *right = b;

    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? -1 : 1;
    if (left->is_slice != right->is_slice)
        return left->is_slice - right->is_slice;
    return (int)left->first - (int)right->first;
}

static int by_order(const void *a, const void *b)
{
    const struct lane *left = *(struct lane *const *)a;
    const struct lane *right = *(struct lane *const *)b;

    if (left->order != right->order)
        return left->order < right->order ? -1 : 1;
    return (int)left->number - (int)right->number;
}

/* A thread that slices also ends empty blocks, so there its numbers do not tell. */
static bool follows(const struct block_entry *entry, const struct block_entry *previous,
                    bool is_thinned)
{
    if (!previous)
        return entry->sequence == 0 && entry->first == 0;
    if (entry->sequence == previous->sequence)
        return entry->first == previous->first + previous->records;
    return is_thinned ? entry->first == 0 && entry->start_ns == previous->end_ns
                      : entry->sequence == previous->sequence + 1;
}

/*
 * Live state is read last and describes an earlier moment than a trace that is still growing, so
 * of two blocks with one number the later read wins, and nothing counts after a final block.
 * A whole block takes the place of its slices.
 */
static void order_blocks(struct lane *lane)
{
    const unsigned count = lane->blocks->len;
    const struct block_entry *previous = NULL;
    unsigned kept = 0;

    g_array_sort(lane->blocks, by_sequence);
    for (unsigned i = 0; i < count && !(previous && previous->flags & BLOCK_FINAL); i++) {
        const struct block_entry *entry = lane_block(lane, i);

        if ((i + 1 < count && by_sequence(entry, entry + 1) == 0) ||
            (previous && !previous->is_slice && previous->sequence == entry->sequence) ||
            (previous && entry->start_ns < previous->end_ns))
            continue;
        *lane_block(lane, kept) = *entry;
        lane_block(lane, kept)->follows = follows(entry, previous, lane->process->is_thinned);
        previous = lane_block(lane, kept++);
    }
    g_array_set_size(lane->blocks, kept);
}

/* Outside the window, blocks are left out on purpose. */
static bool misses_blocks(const struct lane *lane, const struct status_chunk *status)
{
    uint64_t expected = 0;
    int64_t covered = lane->start_ns;

    for (unsigned i = 0; i < lane->blocks->len; i++) {
        const struct block_entry *entry = lane_block(lane, i);

        if (entry->sequence != expected && covered < status->window_end &&
            entry->start_ns > status->window_start)
            return true;
        expected = entry->sequence + 1;
        covered = entry->end_ns;
    }
    return false;
}

static void warn_of_gap(struct process *process, const struct lane *lane)
{
    const bool had_no_room = process->truncation & (STATUS_SIZE_LIMIT | STATUS_WRITE_FAILED);

    process->damaged = !had_no_room;
    trace_warn(process->store->trace, "%s: blocks of %s %s; the rest is read", process->path,
               lane->name, had_no_room ? "found no room in the file" : "are missing or damaged");
}

void lane_table_finish(struct lane_table *table, struct process *process)
{
    struct process_store *store = process->store;

    process->lanes = table->lanes;
    g_hash_table_unref(table->by_thread);
    g_free(table);

    g_ptr_array_sort(process->lanes, by_order);
    for (unsigned i = 0; i < process->lanes->len; i++) {
        struct lane *lane = process_lane(process, i);
        g_autofree char *plain_name = g_strdup_printf("thread %u", i);

        lane->process = process;
        lane->number = i;
        if (!lane->name)
            lane->name = g_string_chunk_insert(store->texts, plain_name);
        order_blocks(lane);
        if (!process->damaged && !process->running && !process->is_thinned &&
            misses_blocks(lane, &store->status))
            warn_of_gap(process, lane);
    }
}
