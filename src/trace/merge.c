#include "trace/merge.h"

enum { HOLDER_BITS = 14 };

struct waiting_lane {
    int64_t next_ns;
    struct lane_cursor *cursor;
};

/* The lane that last acquired a mutex, which may have released it since. */
struct holder {
    uint64_t mutex;
    int64_t since_ns;
    const struct process *process;
    struct lane_cursor *cursor;
};

struct merge {
    GPtrArray *cursors;
    struct waiting_lane *heap; /* earliest first; a time may be too early, but never too late */
    size_t lanes;
    const struct lane_cursor *current;
    /* A cache: losing an entry leaves at worst one overlap as the runtime reported it. */
    struct holder *holders;
    struct event postponed; /* an acquisition that waits behind the release it implies */
    struct lane_cursor *postponed_cursor;
    /* A hold announced after its successor, and when. It ends once its lane has announced all. */
    struct holder outdated;
    int64_t outdated_ns;
    GArray *late_releases; /* collects them, if not NULL */
};

static void sift_down(struct merge *merge, size_t at)
{
    struct waiting_lane *heap = merge->heap;
    const struct waiting_lane moving = heap[at];

    for (size_t child; (child = 2 * at + 1) < merge->lanes; at = child) {
        child += child + 1 < merge->lanes && heap[child + 1].next_ns < heap[child].next_ns;
        if (moving.next_ns <= heap[child].next_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static struct merge *merge_new(const struct process *const *processes, size_t count,
                               int64_t from_ns, int64_t to_ns)
{
    struct merge *merge = g_new0(struct merge, 1);

    merge->cursors = g_ptr_array_new_with_free_func((GDestroyNotify)lane_cursor_free);
    for (size_t p = 0; p < count; p++)
        for (unsigned l = 0; l < processes[p]->lanes->len; l++)
            g_ptr_array_add(merge->cursors,
                            lane_cursor_new(process_lane(processes[p], l), from_ns, to_ns));
    merge->lanes = merge->cursors->len;
    merge->heap = g_new(struct waiting_lane, merge->lanes);
    for (size_t i = merge->lanes; i-- > 0;) {
        struct lane_cursor *cursor = merge->cursors->pdata[i];

        merge->heap[i] = (struct waiting_lane){lane_cursor_peek(cursor), cursor};
        sift_down(merge, i);
    }
    return merge;
}

struct merge *merge_process(const struct process *process, int64_t from_ns, int64_t to_ns)
{
    return merge_new(&process, 1, from_ns, to_ns);
}

struct merge *merge_run(const struct run *run, int64_t from_ns, int64_t to_ns)
{
    return merge_new((const struct process *const *)run->processes->pdata, run->processes->len,
                     from_ns, to_ns);
}

void merge_free(struct merge *merge)
{
    g_ptr_array_unref(merge->cursors);
    g_free(merge->holders);
    g_free(merge->heap);
    g_free(merge);
}

static void note_late_release(struct merge *merge, const struct event *end, int64_t time_ns)
{
    if (merge->late_releases)
        g_array_append_val(merge->late_releases,
                           ((struct late_release){end->lane, end->span->mutex.id, time_ns}));
}

/* If another lane still seems to hold the mutex, gives its release in place of `event`. */
static void change_holder(struct merge *merge, struct lane_cursor *cursor, struct event *event)
{
    const struct holder next = {event->span->mutex.id, event->span->mutex.acquired,
                                event->lane->process, cursor};
    const struct event acquisition = *event;

    if (!merge->holders)
        merge->holders = g_new0(struct holder, 1 << HOLDER_BITS);
    struct holder *entry = &merge->holders[(next.mutex ^ (uint64_t)next.process->pid << 40) *
                                               UINT64_C(0x9e3779b97f4a7c15) >>
                                           (64 - HOLDER_BITS)];
    const struct holder last = *entry;
    const bool same = last.process == next.process && last.mutex == next.mutex;

    if (same && last.since_ns > next.since_ns) {
        if (last.cursor != cursor) {
            merge->outdated = next;
            merge->outdated_ns = event->time_ns;
        }
        return;
    }
    *entry = next;
    if (same && last.cursor != cursor &&
        lane_cursor_release(last.cursor, next.mutex, event->time_ns, event)) {
        merge->postponed = acquisition;
        merge->postponed_cursor = cursor;
        merge->current = last.cursor;
        note_late_release(merge, event, event->time_ns);
    }
}

static bool end_outdated_hold(struct merge *merge, struct event *event)
{
    struct lane_cursor *cursor = merge->outdated.cursor;
    const bool ended =
        lane_cursor_release(cursor, merge->outdated.mutex, merge->outdated_ns, event);

    if (ended || lane_cursor_peek(cursor) > merge->outdated_ns)
        merge->outdated.cursor = NULL;
    if (ended) {
        merge->current = cursor;
        /* It was over before the announcement, which can leave it out from now on. */
        note_late_release(merge, event, merge->outdated_ns - 1);
    }
    return ended;
}

bool merge_next(struct merge *merge, struct event *event)
{
    if (UNLIKELY(merge->postponed_cursor)) {
        *event = merge->postponed;
        merge->current = g_steal_pointer(&merge->postponed_cursor);
        return true;
    }
    if (UNLIKELY(merge->outdated.cursor) && end_outdated_hold(merge, event))
        return true;
    if (merge->lanes == 0)
        return false;
    for (int64_t next_ns;
         (next_ns = lane_cursor_peek(merge->heap->cursor)) != merge->heap->next_ns;) {
        merge->heap->next_ns = next_ns;
        sift_down(merge, 0);
    }
    struct lane_cursor *cursor = merge->heap->cursor;
    if (!lane_cursor_next(cursor, event))
        return false;
    merge->current = cursor;
    if (event->edge == EDGE_ACQUIRED &&
        process_can_see(event->lane->process, CAPABILITY_MUTEX_WAITS))
        change_holder(merge, cursor, event);
    return true;
}

const struct lane_cursor *merge_cursor(const struct merge *merge)
{
    return merge->current;
}

static int by_time(const void *a, const void *b)
{
    const struct late_release *left = a;
    const struct late_release *right = b;

    return (left->time_ns > right->time_ns) - (left->time_ns < right->time_ns);
}

static void publish_late_releases(struct process *process, const GArray *found)
{
    g_autofree GArray **by_lane = g_new0(GArray *, process->lanes->len);

    for (unsigned i = 0; i < found->len; i++) {
        const struct late_release *release = &g_array_index(found, struct late_release, i);
        GArray **own = &by_lane[release->lane->number];

        if (!*own)
            *own = g_array_new(FALSE, FALSE, sizeof *release);
        g_array_append_vals(*own, release, 1);
    }
    for (unsigned i = 0; i < process->lanes->len; i++)
        if (by_lane[i] && !g_atomic_pointer_compare_and_exchange(
                              &process_lane(process, i)->late_releases, NULL, by_lane[i]))
            g_array_unref(by_lane[i]);
}

void process_settle_holds(struct process *process, GArray *changed, const gint *cancel)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct late_release));
    struct merge *merge = merge_process(process, 0, INT64_MAX);
    struct event event;
    bool cancelled = false;

    merge->late_releases = found;
    while (!cancelled && merge_next(merge, &event))
        cancelled = cancel && g_atomic_int_get(cancel);
    merge_free(merge);
    if (cancelled)
        return;
    g_array_sort(found, by_time);
    publish_late_releases(process, found);
    if (changed)
        g_array_append_vals(changed, found->data, found->len);
}
