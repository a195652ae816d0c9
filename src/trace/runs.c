#include "trace/runs.h"

#include <inttypes.h>

#include "base/order.h"
#include "trace/clocks.h"
#include "trace/dropped.h"
#include "trace/load.h"

enum { SLOWEST_UNIT_NS = 1024, MOST_RANGES_NAMED = 8, STRAGGLER_NS = 1000000000 };

static int64_t epoch_of(const struct process *process)
{
    return (int64_t)process->store->chunk.epoch_ns - process->store->chunk.lead_ns;
}

/* Sets the clock's scale, and the process's life counted from its own start. */
static void measure(struct process *process)
{
    struct process_store *store = process->store;
    const struct clock_reading *clock = &store->status.clock;
    unsigned __int128 scale = (uint64_t)1 << 32;

    if (clock->units > 0 && clock->ns > 0)
        scale = ((unsigned __int128)clock->ns << 32) / (uint64_t)clock->units;
    store->scale = CLAMP(scale, 1, (uint64_t)SLOWEST_UNIT_NS << 32);
    store->zero_ns = store->chunk.lead_ns;
    process->end_ns = store_time_ns(store, store->status.end);
    if (process->running && !process->out_of_sight)
        process->end_ns = CLAMP(g_get_real_time() * 1000 - epoch_of(process), process->end_ns,
                                MAX(process->end_ns, MAX_TIME));
}

static void place_lane(struct lane *lane)
{
    const struct process *process = lane->process;
    const struct process_store *store = process->store;

    lane->start_ns = lane->number == 0 ? process->start_ns : store_time_ns(store, lane->start_ns);
    lane->end_ns = process->end_ns;
    for (unsigned i = 0; i < lane->blocks->len; i++) {
        struct block_entry *entry = lane_block(lane, i);

        entry->start_ns = store_time_ns(store, entry->start_ns);
        entry->end_ns = store_time_ns(store, entry->end_ns);
        lane->start_ns = MIN(lane->start_ns, entry->start_ns);
        if (entry->flags & BLOCK_THREAD_ENDED)
            lane->end_ns = entry->end_ns;
        else if (entry->flags & BLOCK_FINAL)
            entry->end_ns = process->end_ns;
    }
    lane->start_ns = MIN(lane->start_ns, lane->end_ns);
}

/* A pause is written when it begins and again when it ends; the shorter of the two is right. */
static void place_pauses(struct process *process)
{
    struct interval *pauses = (struct interval *)process->pauses->data;
    int64_t previous_start = -1;
    unsigned kept = 0;

    g_array_sort(process->pauses, intervals_by_start);
    for (unsigned i = 0; i < process->pauses->len; i++) {
        const struct interval stored = pauses[i];
        struct interval pause = {
            store_time_ns(process->store, stored.start_ns),
            MIN(store_time_ns(process->store, stored.end_ns), process->end_ns)};

        if (kept > 0)
            pause.start_ns = MAX(pause.start_ns, pauses[kept - 1].end_ns);
        if (stored.start_ns != previous_start && pause.start_ns < pause.end_ns)
            pauses[kept++] = pause;
        previous_start = stored.start_ns;
    }
    g_array_set_size(process->pauses, kept);
}

static void place(struct process *process, int64_t start_ns)
{
    struct process_store *store = process->store;
    const struct status_chunk *status = &store->status;

    store->zero_ns += start_ns;
    process->start_ns = start_ns;
    process->end_ns += start_ns;
    process->window.end_ns = status->window_end < MAX_TIME
                                 ? MIN(store_time_ns(store, status->window_end), process->end_ns)
                                 : process->end_ns;
    process->window.start_ns =
        MIN(status->window_start > 0 ? store_time_ns(store, status->window_start) : start_ns,
            process->window.end_ns);
    for (unsigned i = 0; i < process->lanes->len; i++)
        place_lane(process_lane(process, i));
    place_pauses(process);
    process_find_dropped(process);
}

/* It begins with whichever process is first once their clocks agree. */
static void place_run(struct run *run)
{
    int64_t first_ns = INT64_MAX;

    for (unsigned i = 0; i < run->processes->len; i++)
        first_ns = MIN(first_ns, run_process(run, i)->start_ns);
    run->epoch_ns += first_ns;
    run->duration_ns = 0;
    for (unsigned i = 0; i < run->processes->len; i++) {
        struct process *process = run_process(run, i);

        place(process, MIN(process->start_ns - first_ns, MAX_TIME));
        run->duration_ns = MAX(run->duration_ns, process->end_ns);
    }
}

static int by_epoch(const void *a, const void *b)
{
    const struct process *left = *(struct process *const *)a;
    const struct process *right = *(struct process *const *)b;

    return COMPARE(epoch_of(left), epoch_of(right));
}

static int by_rank(const void *a, const void *b)
{
    return (*(struct process *const *)a)->rank - (*(struct process *const *)b)->rank;
}

static void run_free(struct run *run)
{
    g_ptr_array_unref(run->processes);
    g_free(run);
}

static struct run *run_new(struct trace *trace, const struct process *first)
{
    struct run *run = g_new0(struct run, 1);
    const char *id = first->store->chunk.run;
    g_autofree char *made_up =
        g_strdup_printf("%" PRIx64 "-%d", first->store->chunk.epoch_ns, first->pid);

    run->trace = trace;
    run->id = g_string_chunk_insert(trace->store->texts, *id ? id : made_up);
    run->epoch_ns = epoch_of(first);
    run->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    g_ptr_array_add(trace->runs, run);
    return run;
}

/* A run that processes are still joining. */
struct forming_run {
    struct run *run;
    GHashTable *ranks; /* rank -> its first process */
};

static void forming_run_clear(void *forming)
{
    g_hash_table_unref(((struct forming_run *)forming)->ranks);
}

enum claim { CLAIM_NONE, CLAIM_MISSING_RANK, CLAIM_MISSING_RANK_MEANWHILE, CLAIM_CERTAIN };

/*
 * Of a process on a run with the same id. A job id may be used again, and some launchers give none.
 * Then a run takes the ranks that it lacks, and further processes of the ranks that it has.
 */
static enum claim claim_on(const struct forming_run *forming, const struct process *process)
{
    const struct run *run = forming->run;
    const struct process_chunk *chunk = &process->store->chunk;
    const struct process *first =
        g_hash_table_lookup(forming->ranks, GINT_TO_POINTER(process->rank));
    const int64_t after_ns = epoch_of(process) - run->epoch_ns - run->duration_ns;

    if (*chunk->run && !(chunk->flags & PROCESS_JOB_ID))
        return CLAIM_CERTAIN;
    if (!chunk->rank_origin && after_ns <= 0)
        return CLAIM_CERTAIN;
    if (first)
        return chunk->rank_origin && chunk->rank_origin == first->store->chunk.rank_origin &&
                       g_str_equal(process->host, first->host)
                   ? CLAIM_CERTAIN
                   : CLAIM_NONE;
    if (chunk->ranks != run_process(run, 0)->store->chunk.ranks ||
        (!*chunk->run && after_ns > STRAGGLER_NS))
        return CLAIM_NONE;
    return after_ns <= 0 ? CLAIM_MISSING_RANK_MEANWHILE : CLAIM_MISSING_RANK;
}

/* Launches that overlap get their ranks in turn. Of those that have ended, only the latest can. */
static struct forming_run *choose_run(GArray *alike, const struct process *process)
{
    struct forming_run *chosen = NULL;
    enum claim best = CLAIM_NONE;

    for (unsigned i = alike->len; i-- > 0 && best != CLAIM_CERTAIN;) {
        struct forming_run *forming = &g_array_index(alike, struct forming_run, i);
        const enum claim claim = claim_on(forming, process);

        if (claim >= CLAIM_MISSING_RANK_MEANWHILE || (claim && i + 1 == alike->len)) {
            best = claim;
            chosen = forming;
        }
    }
    return chosen;
}

/* `by_id` leads to arrays of struct forming_run. */
static struct run *enter_run(struct trace *trace, GHashTable *by_id, struct process *process)
{
    const char *id = process->store->chunk.run;
    GArray *alike = g_hash_table_lookup(by_id, id);

    if (!alike) {
        alike = g_array_new(FALSE, FALSE, sizeof(struct forming_run));
        g_array_set_clear_func(alike, forming_run_clear);
        g_hash_table_insert(by_id, (void *)id, alike);
    }
    struct forming_run *forming = choose_run(alike, process);
    if (!forming) {
        g_array_append_val(
            alike, ((struct forming_run){run_new(trace, process), g_hash_table_new(NULL, NULL)}));
        forming = &g_array_index(alike, struct forming_run, alike->len - 1);
    }
    if (!g_hash_table_contains(forming->ranks, GINT_TO_POINTER(process->rank)))
        g_hash_table_insert(forming->ranks, GINT_TO_POINTER(process->rank), process);
    return forming->run;
}

static int by_clock_zero(const void *a, const void *b)
{
    const uint64_t left = (*(struct process *const *)a)->store->chunk.epoch_ns;
    const uint64_t right = (*(struct process *const *)b)->store->chunk.epoch_ns;

    return COMPARE(left, right);
}

/* After an exec, the first image looks killed, and the second claims its start. */
static void separate_images(GPtrArray *processes)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_ptr_array_sort(processes, by_clock_zero);
    for (unsigned i = 0; i < processes->len; i++) {
        struct process *process = g_ptr_array_index(processes, i);
        struct process_chunk *chunk = &process->store->chunk;
        char *key = g_strdup_printf("%d %s %s", process->pid, chunk->host, chunk->run);
        struct process *before = g_hash_table_lookup(latest, key);

        if (before && chunk->lead_ns > 0 && !(before->store->status.flags & STATUS_EXITED)) {
            before->abrupt = before->end_is_unknown = false;
            before->store->status.end = process_last_block_end(before);
            chunk->lead_ns = 0;
        }
        g_hash_table_insert(latest, key, process);
    }
}

void runs_assemble(struct trace *trace, GPtrArray *processes, bool as_one)
{
    g_autoptr(GHashTable) by_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

    trace->runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    separate_images(processes);
    g_ptr_array_sort(processes, by_epoch);
    for (unsigned i = 0; i < processes->len; i++) {
        struct process *process = g_ptr_array_index(processes, i);
        struct run *run = as_one && i > 0 ? trace_run(trace, 0) : enter_run(trace, by_id, process);

        measure(process);
        process->start_ns = MIN(epoch_of(process) - run->epoch_ns, MAX_TIME);
        process->run = run;
        run->duration_ns = MAX(run->duration_ns, process->start_ns + process->end_ns);
        g_ptr_array_add(run->processes, process);
    }
    for (unsigned i = 0; i < trace->runs->len; i++) {
        struct run *run = trace_run(trace, i);

        g_ptr_array_sort(run->processes, by_rank);
        run->name = run_process(run, 0)->name;
        clocks_align(run);
        place_run(run);
    }
}

struct missing {
    GString *text;
    unsigned ranges;
    int count;
};

static void add_missing(struct missing *missing, int first, int end)
{
    if (first >= end)
        return;
    missing->count += end - first;
    if (missing->ranges++ == MOST_RANGES_NAMED)
        g_string_append(missing->text, ", ...");
    if (missing->ranges > MOST_RANGES_NAMED)
        return;
    g_string_append_printf(missing->text, "%s%d", missing->ranges > 1 ? ", " : "", first);
    if (end - first > 1)
        g_string_append_printf(missing->text, "-%d", end - 1);
}

void run_warn_of_missing_ranks(const struct run *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct missing missing = {text};
    int ranks = 0;
    int expected = 0;

    for (unsigned i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        if (process->store->named_alone)
            return;
        add_missing(&missing, expected, process->rank);
        expected = MAX(expected, process->rank + 1);
        ranks = MAX(ranks, MAX(expected, (int)process->store->chunk.ranks));
    }
    add_missing(&missing, expected, ranks);
    if (missing.count > 0)
        trace_warn(run->trace, "%s %s of %d %s missing from the run of %s; the rest is read",
                   missing.count == 1 ? "rank" : "ranks", text->str, ranks,
                   missing.count == 1 ? "is" : "are", run->name);
}
