#include "trace/cursor.h"

#include "trace/dropped.h"
#include "trace/feed.h"
#include "trace/merge.h"

/* What the next event comes from. `prepare` keeps this one step ahead of the caller. */
enum phase {
    PHASE_RECORD,
    PHASE_ANNOUNCE, /* the spans already open where a stretch, or the range, starts */
    PHASE_CLOSE,    /* those still open where it stops */
    PHASE_DONE,
};

/* A hold that was ended early. The lane's records still count it among the open spans. */
struct ghost {
    int depth;
    struct span span;
};

enum { SPAN_GHOST = 1 << 7, FIRST_ROOM = 8 };

struct lane_cursor {
    int64_t next_ns;
    enum phase phase;
    const struct record *record; /* in hand */
    int target;                  /* its `affected_span`, while `is_plain` */
    bool is_plain;               /* it gives the next event, with no ghosts or late releases */
    int64_t plain_until_ns;      /* and so does any that makes sense and comes before this */
    int64_t phase_ns;
    struct span_stack stack;
    int room;
    struct span given; /* an event's span, when that is not on the stack */
    int64_t to_ns;     /* the end of the range, or of the kept stretch in hand */
    int64_t range_to_ns;
    size_t next_kept;
    int cpu;

    int announced_depth;  /* the depth once all are announced */
    bool acquisition_due; /* of the span just announced */
    enum phase resumed;   /* the phase after the announcements, and its time */
    int64_t resumed_ns;
    unsigned closing_flag;

    GArray *ghosts; /* outermost first */
    const struct late_release *late;
    const struct late_release *late_end;
    bool late_is_next;
    struct feed feed;
};

static void make_room(struct lane_cursor *cursor, int depth)
{
    if (LIKELY(depth <= cursor->room))
        return;
    cursor->room = MAX(2 * depth, FIRST_ROOM);
    cursor->stack.spans = g_renew(struct span, cursor->stack.spans, cursor->room);
}

static void show_ghosts(struct lane_cursor *cursor)
{
    struct span_stack *stack = &cursor->stack;

    make_room(cursor, stack->depth + (int)cursor->ghosts->len);
    for (unsigned i = 0; i < cursor->ghosts->len; i++) {
        const struct ghost *ghost = &g_array_index(cursor->ghosts, struct ghost, i);
        struct span *place = &stack->spans[ghost->depth];

        memmove(place + 1, place, (stack->depth++ - ghost->depth) * sizeof *place);
        *place = ghost->span;
    }
    g_array_set_size(cursor->ghosts, 0);
}

/* Returns where the span at `depth` stands afterwards. */
static int hide_ghosts(struct lane_cursor *cursor, int depth)
{
    struct span_stack *stack = &cursor->stack;
    int visible_depth = depth;

    for (int i = stack->depth - 1; i >= 0; i--) {
        if (stack->spans[i].flags & SPAN_GHOST) {
            g_array_prepend_val(cursor->ghosts, ((struct ghost){i, stack->spans[i]}));
            pairing_remove(stack, i);
            visible_depth -= i < depth;
        }
    }
    return visible_depth;
}

static int find_hold(const struct span_stack *stack, uint64_t mutex)
{
    for (int i = stack->depth - 1; i >= 0; i--) {
        const struct span *span = &stack->spans[i];

        if (kind_has(span->kind, TRAIT_MUTEX) && span->mutex.id == mutex &&
            span->mutex.acquired != NOT_ACQUIRED &&
            (span_floats(span) || i == pairing_innermost(stack)))
            return i;
    }
    return NO_SPAN;
}

static void make_ghost(struct lane_cursor *cursor, int depth)
{
    for (unsigned i = 0; i < cursor->ghosts->len; i++)
        depth += g_array_index(cursor->ghosts, struct ghost, i).depth <= depth;
    show_ghosts(cursor);
    cursor->stack.spans[depth].flags |= SPAN_GHOST;
    hide_ghosts(cursor, 0);
}

/* The open hold that really ended before `time_ns`, by the late release then in hand. */
static int hold_released_before(struct lane_cursor *cursor, int64_t time_ns)
{
    for (; cursor->late != cursor->late_end && cursor->late->time_ns < time_ns; cursor->late++) {
        int held = find_hold(&cursor->stack, cursor->late->mutex);

        if (held != NO_SPAN && cursor->stack.spans[held].mutex.acquired <= cursor->late->time_ns)
            return held;
    }
    return NO_SPAN;
}

static void stop_stretch(struct lane_cursor *cursor)
{
    const struct feed *feed = &cursor->feed;
    const int64_t reached_ns = cursor->record ? cursor->record->time : feed->time_ns;
    const int64_t last_ns = MIN(cursor->to_ns, feed->lane->process->window.end_ns);

    cursor->phase = PHASE_CLOSE;
    cursor->phase_ns = MIN(reached_ns, last_ns);
    cursor->closing_flag =
        reached_ns <= last_ns && reached_ns < cursor->to_ns && feed_reached_thread_end(feed)
            ? SPAN_UNFINISHED
            : SPAN_GOES_ON;
}

static void fetch(struct lane_cursor *cursor)
{
    const struct record *record = feed_next(&cursor->feed);

    cursor->record = record;
    if (record && record->time < cursor->to_ns)
        cursor->phase_ns = record->time;
    else
        stop_stretch(cursor);
}

static void announce(struct lane_cursor *cursor, int64_t time_ns)
{
    if (cursor->stack.depth == 0)
        return;
    cursor->resumed = cursor->phase;
    cursor->resumed_ns = cursor->phase_ns;
    cursor->phase = PHASE_ANNOUNCE;
    cursor->phase_ns = time_ns;
    cursor->announced_depth = cursor->stack.depth;
    cursor->stack.depth = 0;
}

static void start_stretch(struct lane_cursor *cursor)
{
    struct feed *feed = &cursor->feed;
    const int64_t start_ns = feed_next_start(feed);

    g_array_set_size(cursor->ghosts, 0);
    if (start_ns >= cursor->to_ns) {
        cursor->phase = PHASE_DONE;
        cursor->phase_ns = INT64_MAX;
        feed_clear(feed);
    } else if (feed_start(feed, &cursor->stack, &cursor->room)) {
        if (feed->block.cpu_plus_one > 0)
            cursor->cpu = (int)feed->block.cpu_plus_one - 1;
        for (int held; (held = hold_released_before(cursor, start_ns)) != NO_SPAN; cursor->late++)
            make_ghost(cursor, held);
        cursor->phase = PHASE_RECORD;
        fetch(cursor);
        announce(cursor, start_ns);
    }
}

/* The span that the record in hand closes or acquires next. A begin may have none. */
ALWAYS_INLINE int affected_span(const struct lane_cursor *cursor)
{
    const struct record *record = cursor->record;
    const struct span_stack *stack = &cursor->stack;

    if (record->edge == EDGE_BEGIN)
        return pairing_superseded(stack, record->kind);
    if (record->edge == EDGE_INSTANT)
        return NO_SPAN;
    return pairing_target(stack, record->edge, record->kind, record_skip(record));
}

ALWAYS_INLINE bool record_makes_sense(const struct lane_cursor *cursor, int target)
{
    return target != NO_SPAN || cursor->record->edge == EDGE_INSTANT ||
           (cursor->record->edge == EDGE_BEGIN && LIKELY(cursor->stack.depth < MAX_NESTING));
}

/* Closes ghosts that the record in hand would close next. True if that used the record up. */
static bool lay_ghosts(struct lane_cursor *cursor)
{
    const int target = affected_span(cursor);

    while (target != NO_SPAN && cursor->record->edge == EDGE_END) {
        int closing = pairing_next_to_close(&cursor->stack, target);

        if (!(cursor->stack.spans[closing].flags & SPAN_GHOST))
            return false;
        pairing_remove(&cursor->stack, closing);
        if (closing == target)
            return true;
    }
    return false;
}

/* True once the record in hand is sure to give an event. */
static bool check_record(struct lane_cursor *cursor)
{
    show_ghosts(cursor);
    const bool sensible = record_makes_sense(cursor, affected_span(cursor));
    const bool used_up = sensible && lay_ghosts(cursor);
    hide_ghosts(cursor, 0);

    if (!sensible) {
        feed_reject(&cursor->feed);
        stop_stretch(cursor);
    } else if (used_up) {
        fetch(cursor);
    }
    return sensible && !used_up;
}

/* Moves on until there is an event to give, or none is left. */
static void prepare(struct lane_cursor *cursor)
{
    for (;;) {
        if (cursor->phase == PHASE_CLOSE && cursor->stack.depth == 0)
            start_stretch(cursor);
        else if (cursor->phase != PHASE_RECORD || check_record(cursor))
            break;
    }
    /* Between stretches, the releases of those to come must not be passed over. */
    cursor->late_is_next = (cursor->phase == PHASE_RECORD || cursor->phase == PHASE_CLOSE) &&
                           hold_released_before(cursor, cursor->phase_ns) != NO_SPAN;
    cursor->next_ns = cursor->late_is_next ? cursor->late->time_ns : cursor->phase_ns;
    cursor->is_plain =
        cursor->phase == PHASE_RECORD && !cursor->late_is_next && cursor->ghosts->len == 0;
    if (cursor->is_plain) {
        cursor->target = affected_span(cursor);
        cursor->plain_until_ns = cursor->late == cursor->late_end
                                     ? cursor->to_ns
                                     : MIN(cursor->to_ns, cursor->late->time_ns + 1);
    }
}

ALWAYS_INLINE void give_end(struct lane_cursor *cursor, int depth, struct event *event)
{
    cursor->given = cursor->stack.spans[depth];
    cursor->given.end = event->time_ns;
    pairing_remove(&cursor->stack, depth);
    event->edge = EDGE_END;
    event->span = &cursor->given;
    event->depth = depth;
}

ALWAYS_INLINE void give_instant(struct lane_cursor *cursor, struct event *event)
{
    const struct record *record = cursor->record;

    cursor->given = (struct span){
        .start = record->time,
        .end = record->time,
        .argument = {record->argument[0], record->argument[1], record->argument[2]},
        .site = pairing_site(&cursor->stack, record->kind, record->site),
        .kind = record->kind,
    };
    if (kind_has(record->kind, TRAIT_MUTEX))
        cursor->given.mutex.acquired = record->time;
    if (record->kind == KIND_CPU)
        cursor->cpu = (int)(record->argument[0] & INT32_MAX);
    event->span = &cursor->given;
    event->depth = cursor->stack.depth;
}

/* A record can end several spans. True once its own event has been given, which uses it up. */
ALWAYS_INLINE bool give_record(struct lane_cursor *cursor, int target, struct event *event)
{
    const struct record *record = cursor->record;
    struct span_stack *stack = &cursor->stack;

    event->edge = record->edge;
    if (record->edge == EDGE_INSTANT) {
        give_instant(cursor, event);
    } else if (record->edge == EDGE_ACQUIRED) {
        stack->spans[target].mutex.acquired = record->time;
        event->depth = target;
        event->span = &stack->spans[target];
    } else if (target == NO_SPAN) {
        make_room(cursor, stack->depth + 1);
        event->depth = stack->depth;
        event->span =
            pairing_open(stack, record->kind, record->time, record->site, record->argument);
    } else {
        give_end(cursor, pairing_next_to_close(stack, target), event);
        if (event->depth != target || record->edge == EDGE_BEGIN)
            return false;
        if (record->kind == KIND_TASK)
            cursor->given.task.status = record->argument[0];
    }
    return true;
}

static void give_announcement(struct lane_cursor *cursor, struct event *event)
{
    struct span_stack *stack = &cursor->stack;

    event->edge = cursor->acquisition_due ? EDGE_ACQUIRED : EDGE_BEGIN;
    stack->depth += !cursor->acquisition_due;
    event->depth = stack->depth - 1;

    struct span *span = &stack->spans[event->depth];
    span->flags |= SPAN_BEGAN_EARLIER;
    cursor->acquisition_due = !cursor->acquisition_due && kind_has(span->kind, TRAIT_MUTEX) &&
                              span->mutex.acquired != NOT_ACQUIRED;
    if (stack->depth == cursor->announced_depth && !cursor->acquisition_due) {
        cursor->phase = cursor->resumed;
        cursor->phase_ns = cursor->resumed_ns;
    }
}

static void give_early_end(struct lane_cursor *cursor, uint64_t mutex, struct event *event)
{
    const int held = find_hold(&cursor->stack, mutex);

    cursor->given = cursor->stack.spans[held];
    cursor->given.end = event->time_ns;
    *event = (struct event){event->time_ns, EDGE_END, cursor->feed.lane, &cursor->given, held};
    make_ghost(cursor, held);
}

static void give_unusual(struct lane_cursor *cursor, struct event *event)
{
    if (cursor->late_is_next) {
        give_early_end(cursor, cursor->late++->mutex, event);
    } else if (cursor->phase == PHASE_ANNOUNCE) {
        give_announcement(cursor, event);
    } else if (cursor->phase == PHASE_CLOSE) {
        give_end(cursor, cursor->stack.depth - 1, event);
        cursor->given.flags |= cursor->closing_flag;
    } else {
        show_ghosts(cursor);
        if (give_record(cursor, affected_span(cursor), event))
            fetch(cursor);
        event->depth = hide_ghosts(cursor, event->depth);
    }
}

static void move_on(struct lane_cursor *cursor);

/* Moving on may move the stack. */
static NEVER_INLINE bool move_on_from(struct lane_cursor *cursor, struct event *event)
{
    move_on(cursor);
    if (event->edge == EDGE_BEGIN || event->edge == EDGE_ACQUIRED)
        event->span = &cursor->stack.spans[event->depth];
    return true;
}

static NEVER_INLINE bool fetch_and_move_on(struct lane_cursor *cursor, struct event *event)
{
    fetch(cursor);
    return move_on_from(cursor, event);
}

static NEVER_INLINE bool next_unusual(struct lane_cursor *cursor, struct event *event)
{
    if (cursor->phase == PHASE_DONE)
        return false;
    give_unusual(cursor, event);
    return move_on_from(cursor, event);
}

bool lane_cursor_next(struct lane_cursor *cursor, struct event *event)
{
    struct feed *feed = &cursor->feed;

    event->time_ns = cursor->next_ns;
    event->lane = feed->lane;
    if (UNLIKELY(!cursor->is_plain))
        return next_unusual(cursor, event);
    if (give_record(cursor, cursor->target, event)) {
        if (UNLIKELY(feed->next == feed->end || feed->next->time >= cursor->plain_until_ns))
            return fetch_and_move_on(cursor, event);
        cursor->record = feed->next++;
        cursor->next_ns = cursor->phase_ns = cursor->record->time;
    }
    cursor->target = affected_span(cursor);
    return LIKELY(record_makes_sense(cursor, cursor->target)) || move_on_from(cursor, event);
}

bool lane_cursor_release(struct lane_cursor *cursor, uint64_t mutex, int64_t time_ns,
                         struct event *event)
{
    if (cursor->phase == PHASE_ANNOUNCE || find_hold(&cursor->stack, mutex) == NO_SPAN)
        return false;
    event->time_ns = time_ns;
    give_early_end(cursor, mutex, event);
    move_on(cursor);
    return true;
}

/* Nothing may be open. */
static void seek(struct lane_cursor *cursor, int64_t from_ns, int64_t to_ns)
{
    const int64_t range_to_ns = cursor->range_to_ns;
    const struct span given = cursor->given;
    struct event skipped;

    cursor->to_ns = from_ns < to_ns ? to_ns : INT64_MIN;
    cursor->range_to_ns = INT64_MIN;
    cursor->phase = PHASE_CLOSE;
    feed_init(&cursor->feed, cursor->feed.lane, from_ns);
    prepare(cursor);
    while (cursor->next_ns < from_ns)
        lane_cursor_next(cursor, &skipped);
    announce(cursor, from_ns);
    prepare(cursor);
    cursor->range_to_ns = range_to_ns;
    cursor->given = given;
}

static void enter_kept(struct lane_cursor *cursor, int64_t from_ns)
{
    const struct process *process = cursor->feed.lane->process;
    const struct interval kept = process_kept(process, cursor->next_kept++);

    seek(cursor, MAX(from_ns, kept.start_ns),
         cursor->next_kept < process_kept_count(process) ? MIN(kept.end_ns, cursor->range_to_ns)
                                                         : cursor->range_to_ns);
}

static void move_on(struct lane_cursor *cursor)
{
    const struct process *process = cursor->feed.lane->process;

    prepare(cursor);
    while (cursor->phase == PHASE_DONE && cursor->next_kept < process_kept_count(process) &&
           process_kept(process, cursor->next_kept).start_ns < cursor->range_to_ns)
        enter_kept(cursor, 0);
}

static struct lane_cursor *cursor_new(const struct lane *lane, int64_t to_ns, size_t first_kept)
{
    struct lane_cursor *cursor = g_new0(struct lane_cursor, 1);
    const GArray *late = __atomic_load_n(&lane->late_releases, __ATOMIC_ACQUIRE);

    cursor->feed.lane = lane;
    cursor->range_to_ns = MIN(to_ns, lane->process->window.end_ns + 1);
    cursor->next_kept = first_kept;
    cursor->cpu = -1;
    cursor->ghosts = g_array_new(FALSE, FALSE, sizeof(struct ghost));
    if (late) {
        cursor->late = (const struct late_release *)late->data;
        cursor->late_end = cursor->late + late->len;
    }
    return cursor;
}

struct lane_cursor *lane_cursor_new(const struct lane *lane, int64_t from_ns, int64_t to_ns)
{
    struct lane_cursor *cursor = cursor_new(lane, to_ns, process_kept_at(lane->process, from_ns));

    enter_kept(cursor, from_ns);
    move_on(cursor);
    return cursor;
}

struct lane_cursor *lane_cursor_of_all_records(const struct lane *lane)
{
    struct lane_cursor *cursor = cursor_new(lane, INT64_MAX, process_kept_count(lane->process));

    seek(cursor, lane->process->window.start_ns, cursor->range_to_ns);
    return cursor;
}

void lane_cursor_free(struct lane_cursor *cursor)
{
    feed_clear(&cursor->feed);
    g_array_unref(cursor->ghosts);
    g_free(cursor->stack.spans);
    g_free(cursor);
}

int64_t lane_cursor_peek(const struct lane_cursor *cursor)
{
    return cursor->next_ns;
}

const struct span_stack *lane_cursor_stack(const struct lane_cursor *cursor)
{
    return &cursor->stack;
}

int lane_cursor_cpu(const struct lane_cursor *cursor)
{
    return cursor->cpu;
}
