#include "trace/merge.h"

#include "base/order.h"
#include "trace/store.h"

enum { HOLDER_BITS = 14 };

/* It has a cursor from its first block to its last event: threads may come and go by thousands. */
struct merged_lane {
    const struct lane *lane;
    struct lane_cursor *cursor;
};

struct waiting_lane {
    int64_t next_ns;
    struct merged_lane *lane;
};

/* The lane that last acquired a mutex, which may have released it since. */
struct holder {
    uint64_t mutex;
    int64_t since_ns;
    const struct process *process;
    struct merged_lane *lane;
};

struct merge {
    struct interval range;
    struct merged_lane *lanes;
    size_t count;
    /* Earliest first, with a spare at the end. A time may be too early, but never too late. */
    struct waiting_lane *heap;
    const struct merged_lane *current;
    /* A cache: losing an entry leaves at worst one overlap as the runtime reported it. */
    struct holder *holders;
    struct event postponed; /* an acquisition that waits behind the release it implies */
    struct merged_lane *postponed_lane;
    /* A hold announced after its successor, and when. It ends once its lane has announced all. */
    struct holder outdated;
    int64_t outdated_ns;
    GArray *late_releases; /* collects them, if not NULL */
};

ALWAYS_INLINE void sift_down(struct merge *merge, size_t at, struct waiting_lane moving)
{
    struct waiting_lane *heap = merge->heap;

    for (size_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += heap[child + 1].next_ns < heap[child].next_ns;
        if (moving.next_ns <= heap[child].next_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

ALWAYS_INLINE int64_t peek(const struct merge *merge, struct merged_lane *lane)
{
    if (UNLIKELY(!lane->cursor))
        lane->cursor = lane_cursor_new(lane->lane, merge->range.start_ns, merge->range.end_ns);
    const int64_t next_ns = lane_cursor_peek(lane->cursor);

    if (UNLIKELY(next_ns == INT64_MAX))
        g_clear_pointer(&lane->cursor, lane_cursor_free);
    return next_ns;
}

static int64_t first_time_ns(const struct merge *merge, struct merged_lane *lane)
{
    const unsigned blocks = lane->lane->blocks->len;

    if (blocks == 0 || lane_block(lane->lane, blocks - 1)->end_ns < merge->range.start_ns)
        return INT64_MAX;
    const int64_t start_ns = lane_block(lane->lane, 0)->start_ns;

    return start_ns > merge->range.start_ns ? start_ns : peek(merge, lane);
}

static struct merge *merge_new(const struct process *const *processes, size_t count,
                               int64_t from_ns, int64_t to_ns)
{
    struct merge *merge = g_new0(struct merge, 1);

    merge->range = (struct interval){from_ns, to_ns};
    for (size_t p = 0; p < count; p++)
        merge->count += processes[p]->lanes->len;
    merge->lanes = g_new0(struct merged_lane, merge->count);
    for (size_t p = 0, i = 0; p < count; p++)
        for (unsigned l = 0; l < processes[p]->lanes->len; l++)
            merge->lanes[i++].lane = process_lane(processes[p], l);
    merge->heap = g_new(struct waiting_lane, merge->count + 1);
    merge->heap[merge->count] = (struct waiting_lane){INT64_MAX};
    for (size_t i = merge->count; i-- > 0;) {
        struct merged_lane *lane = &merge->lanes[i];

        sift_down(merge, i, (struct waiting_lane){first_time_ns(merge, lane), lane});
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
    for (size_t i = 0; i < merge->count; i++)
        g_clear_pointer(&merge->lanes[i].cursor, lane_cursor_free);
    g_free(merge->lanes);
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
static NEVER_INLINE void change_holder(struct merge *merge, struct merged_lane *lane,
                                       struct event *event)
{
    const struct holder next = {event->span->mutex.id, event->span->mutex.acquired,
                                event->lane->process, lane};
    struct event release;

    if (!merge->holders)
        merge->holders = g_new0(struct holder, 1 << HOLDER_BITS);
    struct holder *entry = &merge->holders[(next.mutex ^ (uint64_t)next.process->pid << 40) *
                                               UINT64_C(0x9e3779b97f4a7c15) >>
                                           (64 - HOLDER_BITS)];
    const struct holder last = *entry;
    const bool same = last.process == next.process && last.mutex == next.mutex;

    if (same && last.since_ns > next.since_ns) {
        if (last.lane != lane) {
            merge->outdated = next;
            merge->outdated_ns = event->time_ns;
        }
        return;
    }
    *entry = next;
    if (same && last.lane != lane && last.lane->cursor &&
        lane_cursor_release(last.lane->cursor, next.mutex, event->time_ns, &release)) {
        merge->postponed = *event;
        *event = release;
        merge->postponed_lane = lane;
        merge->current = last.lane;
        note_late_release(merge, event, event->time_ns);
    }
}

static NEVER_INLINE bool end_outdated_hold(struct merge *merge, struct event *event)
{
    const struct merged_lane *lane = merge->outdated.lane;
    const bool ended = lane->cursor && lane_cursor_release(lane->cursor, merge->outdated.mutex,
                                                           merge->outdated_ns, event);

    if (ended || !lane->cursor || lane_cursor_peek(lane->cursor) > merge->outdated_ns)
        merge->outdated.lane = NULL;
    if (ended) {
        merge->current = lane;
        /* It was over before the announcement, which can leave it out from now on. */
        note_late_release(merge, event, merge->outdated_ns - 1);
    }
    return ended;
}

/* NULL at the end. */
ALWAYS_INLINE struct merged_lane *earliest_lane(struct merge *merge)
{
    for (const struct waiting_lane *top = merge->heap; top->next_ns != INT64_MAX;) {
        const int64_t next_ns = peek(merge, top->lane);

        if (next_ns == top->next_ns)
            return top->lane;
        sift_down(merge, 0, (struct waiting_lane){next_ns, top->lane});
    }
    return NULL;
}

bool merge_next(struct merge *merge, struct event *event)
{
    if (UNLIKELY(merge->postponed_lane)) {
        *event = merge->postponed;
        merge->current = g_steal_pointer(&merge->postponed_lane);
        return true;
    }
    if (UNLIKELY(merge->outdated.lane) && end_outdated_hold(merge, event))
        return true;
    struct merged_lane *lane = earliest_lane(merge);

    if (!lane)
        return false;
    lane_cursor_next(lane->cursor, event);
    merge->current = lane;
    if (event->edge == EDGE_ACQUIRED &&
        process_can_see(event->lane->process, CAPABILITY_MUTEX_WAITS))
        change_holder(merge, lane, event);
    return true;
}

const struct lane_cursor *merge_cursor(const struct merge *merge)
{
    return merge->current->cursor;
}

static int by_time(const void *a, const void *b)
{
    const struct late_release *left = a;
    const struct late_release *right = b;

    return COMPARE(left->time_ns, right->time_ns);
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
