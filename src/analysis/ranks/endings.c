#include "analysis/ranks/endings.h"

#include "analysis/ranks/calls.h"
#include "base/id_table.h"
#include "trace/communication.h"
#include "trace/cursor.h"

/* A polling loop is written in pieces of half this at most. */
enum { POLLED_LATELY_NS = 100000000 };

struct progress {
    GHashTable *by_rank;       /* world rank -> its latest process */
    struct id_table begun;     /* `progress_key` -> the highest number begun */
    struct id_table absentees; /* `collective_key` -> GArray */
};

static bool is_cut_short(const struct process *process)
{
    return process->abrupt || process->running;
}

static bool find_open_call(const struct lane_totals *totals, struct span *call)
{
    for (unsigned i = 0; i < totals->open_at_end->len; i++) {
        *call = g_array_index(totals->open_at_end, struct span, i);
        if (call->kind == KIND_MPI)
            return true;
    }
    return false;
}

static bool find_last_poll(const struct lane *lane, struct span *call)
{
    struct lane_cursor *cursor =
        lane_cursor_new(lane, lane->process->end_ns - POLLED_LATELY_NS, INT64_MAX);
    bool has_found_something = false;
    bool polls = false;

    for (struct event event; lane_cursor_next(cursor, &event);) {
        const struct span *span = event.span;

        if (kind_has(span->kind, TRAIT_KERNEL) || span->kind == KIND_FLUSH)
            continue;
        polls = span->kind == KIND_MPI && !has_found_something &&
                site_polls(trace_site(lane->process->run->trace, span->site));
        has_found_something = span->kind == KIND_TRANSFER;
        *call = *span;
    }
    lane_cursor_free(cursor);
    return polls;
}

static void add_process(GArray *endings, const struct process *process,
                        struct lane_totals *const *totals)
{
    const unsigned before = endings->len;

    for (size_t i = 0; is_cut_short(process) && i < process->lanes->len; i++) {
        struct rank_ending ending = {process, process_lane(process, i)};

        if (find_open_call(totals[i], &ending.call) ||
            (ending.polls = find_last_poll(ending.lane, &ending.call)))
            g_array_append_val(endings, ending);
    }
    if (endings->len == before)
        g_array_append_val(endings, ((struct rank_ending){process}));
}

static uint64_t progress_key(const struct process *process, uint64_t communicator)
{
    return key_mix((uintptr_t)process, communicator);
}

static void note_call(struct progress *progress, const struct process *process,
                      const struct span *call)
{
    if (call->kind != KIND_MPI || call->mpi.collective == 0)
        return;
    const uint64_t key = progress_key(process, call->mpi.communicator);
    const uint64_t highest = (uintptr_t)id_table_find(&progress->begun, key);

    if (highest)
        id_table_remove(&progress->begun, key);
    id_table_insert(&progress->begun, key, GSIZE_TO_POINTER(MAX(highest, call->mpi.collective)));
}

/* A rank may have left a collective, such as a broadcast, that others are still in. */
static void note_timeline(struct progress *progress, const struct process *process)
{
    g_hash_table_insert(progress->by_rank, GINT_TO_POINTER(process->communication->rank),
                        (void *)process);
    for (size_t i = 0; i < process->lanes->len; i++) {
        struct lane_cursor *cursor = lane_cursor_new(process_lane(process, i), 0, INT64_MAX);

        for (struct event event; lane_cursor_next(cursor, &event);)
            if (event.edge == EDGE_BEGIN)
                note_call(progress, process, event.span);
        lane_cursor_free(cursor);
    }
}

static int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static GArray *list_absent(const struct progress *progress, const struct rank_ending *ending)
{
    const uint64_t communicator = ending->call.mpi.communicator;
    g_autoptr(GArray) members = communicator_members(ending->process, communicator);
    GArray *absent = g_array_new(FALSE, FALSE, sizeof(int));

    for (unsigned i = 0; members && i < members->len; i++) {
        const int rank = g_array_index(members, int, i);
        const struct process *member =
            g_hash_table_lookup(progress->by_rank, GINT_TO_POINTER(rank));

        if (member &&
            (uintptr_t)id_table_find(&progress->begun, progress_key(member, communicator)) <
                ending->call.mpi.collective)
            g_array_append_val(absent, rank);
    }
    g_array_sort(absent, by_value);
    return absent;
}

static void find_absent(const struct run *run, GArray *endings)
{
    struct progress progress = {g_hash_table_new(NULL, NULL)};
    struct rank_ending *all = (void *)endings->data;

    for (size_t i = 0; i < run->processes->len; i++)
        if (run_process(run, i)->communication)
            note_timeline(&progress, run_process(run, i));
    for (unsigned i = 0; i < endings->len; i++)
        note_call(&progress, all[i].process, &all[i].call);
    for (unsigned i = 0; i < endings->len; i++) {
        const struct span *call = &all[i].call;

        if (call->kind != KIND_MPI || call->mpi.collective == 0 || !all[i].process->communication)
            continue;
        const uint64_t key =
            collective_key(all[i].process, call->mpi.communicator, call->mpi.collective);

        if (!id_table_find(&progress.absentees, key))
            id_table_insert(&progress.absentees, key, list_absent(&progress, &all[i]));
        all[i].absent = g_array_ref(id_table_find(&progress.absentees, key));
    }
    id_table_clear(&progress.absentees, (GDestroyNotify)g_array_unref);
    id_table_clear(&progress.begun, NULL);
    g_hash_table_unref(progress.by_rank);
}

static void clear_ending(void *ending)
{
    g_clear_pointer(&((struct rank_ending *)ending)->absent, g_array_unref);
}

GArray *rank_endings(const struct run *run, const GPtrArray *totals)
{
    GArray *endings = g_array_new(FALSE, FALSE, sizeof(struct rank_ending));
    bool is_wanted = false;
    size_t first_lane = 0;

    g_array_set_clear_func(endings, clear_ending);
    for (size_t i = 0; i < run->processes->len; i++)
        is_wanted |= process_can_see(run_process(run, i), CAPABILITY_MPI_CALLS) &&
                     is_cut_short(run_process(run, i));
    for (size_t i = 0; is_wanted && i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        if (process_can_see(process, CAPABILITY_MPI_CALLS) && process->lanes->len > 0)
            add_process(endings, process, (struct lane_totals **)totals->pdata + first_lane);
        first_lane += process->lanes->len;
    }
    if (is_wanted)
        find_absent(run, endings);
    return endings;
}
