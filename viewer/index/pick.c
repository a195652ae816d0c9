#include "index/pick.h"

/* An end that is not this near is in the index, unless that is still being built. */
enum { NEAR_EVENTS = 4 * SUMMARY_RECORDS, FAR_EVENTS = 1 << 19 };

static bool summary_may_hold(const struct piece *piece, size_t index, const struct hunt *hunt)
{
    const struct summary *summary = piece_summary(piece, index);

    for (uint32_t i = summary[0].first_share; i < summary[1].first_share; i++) {
        struct share share = g_array_index(piece->shares, struct share, i);

        if ((share.begins || !hunt->beginnings) &&
            hunt->wants(piece_situation(piece, share.situation), hunt->context))
            return true;
    }
    return false;
}

static bool hunt_records(const struct lane_index *lane, struct interval range,
                         const struct hunt *hunt, struct sighting *found)
{
    struct walk *walk = walk_new(lane->lane, range.start_ns, range.end_ns);
    bool seen = false;

    for (struct step step; (!seen || hunt->backward) && walk_next(walk, &step);) {
        bool counts = hunt->beginnings ? step.begins : step.event.time_ns > step.from_ns;
        const struct situation *situation =
            walk_situation(walk, hunt->beginnings ? step.subject : step.during);

        if (counts && hunt->wants(situation, hunt->context)) {
            int64_t time_ns = hunt->beginnings ? step.event.time_ns : step.from_ns;

            *found = (struct sighting){lane, time_ns, *situation};
            seen = true;
        }
    }
    /* Outside all spans, no event ends the last stretch. */
    if ((!seen || hunt->backward) && !hunt->beginnings && walk->time_ns < range.end_ns &&
        hunt->wants(walk_situation(walk, walk->current), hunt->context)) {
        *found = (struct sighting){lane, walk->time_ns, *walk_situation(walk, walk->current)};
        seen = true;
    }
    walk_free(walk);
    return seen;
}

static bool hunt_part(const struct part *part, struct interval range, const struct hunt *hunt,
                      struct sighting *found)
{
    const struct piece *piece = part_piece(part);

    if (!piece || !interval_overlaps(part->range, range))
        return false;
    size_t first = piece_find_summary(piece, range.start_ns);
    size_t last = piece_find_summary(piece, range.end_ns - 1);

    for (size_t n = 0; n <= last - first; n++) {
        size_t index = hunt->backward ? last - n : first + n;
        const struct summary *summary = piece_summary(piece, index);
        struct interval shared = {MAX(summary[0].start_ns, range.start_ns),
                                  MIN(summary[1].start_ns, range.end_ns)};

        if (summary_may_hold(piece, index, hunt) && hunt_records(part->owner, shared, hunt, found))
            return true;
    }
    return false;
}

bool hunt_lane(const struct lane_index *lane, struct interval range, const struct hunt *hunt,
               struct sighting *found)
{
    for (size_t n = 0; n < lane->part_count && range.start_ns < range.end_ns; n++)
        if (hunt_part(&lane->parts[hunt->backward ? lane->part_count - 1 - n : n], range, hunt,
                      found))
            return true;
    return false;
}

static bool fits(const struct span *span, const struct whereabouts *where)
{
    if (where->site != NO_SITE && span->site != where->site)
        return false;
    if (where->kind == KIND_NONE)
        return span->kind != KIND_FORK && span->kind != KIND_USER;
    return span->kind == where->kind;
}

static void take(struct pick *pick, const struct lane_cursor *cursor, const struct span *span,
                 int depth)
{
    const struct span_stack *stack = lane_cursor_stack(cursor);

    pick->span = *span;
    pick->cpu = lane_cursor_cpu(cursor);
    for (int i = depth - 1; i >= 0 && pick->parent_count < PICK_PARENTS; i--)
        if (stack->spans[i].kind != KIND_FORK)
            pick->parents[pick->parent_count++] = stack->spans[i];
}

/* Leaves the cursor just after the span's beginning, or at the time asked for. */
static bool find_start(struct lane_cursor *cursor, const struct whereabouts *where,
                       struct pick *pick)
{
    const struct span_stack *stack = lane_cursor_stack(cursor);
    struct event event;

    while (lane_cursor_peek(cursor) <= where->time_ns && lane_cursor_next(cursor, &event)) {
        bool instant = event.edge == EDGE_INSTANT;
        bool begins = event.edge == EDGE_BEGIN && !(event.span->flags & SPAN_BEGAN_EARLIER);

        if ((instant || begins) && where->kind != KIND_NONE && fits(event.span, where)) {
            take(pick, cursor, event.span, instant ? stack->depth : event.depth);
            pick->instant = instant;
            return true;
        }
    }
    for (int i = stack->depth - 1; i >= 0; i--) {
        if (fits(&stack->spans[i], where)) {
            take(pick, cursor, &stack->spans[i], i);
            return true;
        }
    }
    return false;
}

static bool read_to_end(struct lane_cursor *cursor, int most_events, struct pick *pick)
{
    struct event event;

    for (int n = 0; n < most_events && lane_cursor_next(cursor, &event); n++) {
        const struct span *span = event.span;

        pick->span.end = event.time_ns;
        if (event.edge == EDGE_END && span->kind == pick->span.kind &&
            span->start == pick->span.start && span->site == pick->span.site) {
            pick->span = *span;
            pick->span.end = event.time_ns;
            return true;
        }
    }
    return false;
}

static bool look_up_end(const struct lane_index *lane, struct pick *pick)
{
    for (size_t p = 0; p < lane->part_count; p++) {
        const struct piece *piece = part_piece(&lane->parts[p]);

        if (!piece || lane->parts[p].range.end_ns <= pick->span.start)
            continue;
        for (guint i = 0; i < piece->boxes->len; i++) {
            const struct box *box = &g_array_index(piece->boxes, struct box, i);
            const struct situation *situation = piece_situation(piece, box->situation);

            if (box->start_ns != pick->span.start || situation->kind != pick->span.kind ||
                situation_own_site(situation) != pick->span.site)
                continue;
            pick->span.end = box->end_ns;
            pick->span.flags = box->flags;
            if (kind_has(pick->span.kind, TRAIT_MUTEX))
                pick->span.mutex.acquired = box->detail;
            return true;
        }
    }
    return false;
}

/* Reads the task from its start, which may lie long before the time asked about. */
static bool is_leaf(const struct lane *lane, const struct span *task)
{
    struct lane_cursor *cursor = lane_cursor_new(lane, task->start, task->end + 1);
    struct event event;
    bool inside = false;
    bool leaf = true;

    for (int n = 0; leaf && n < FAR_EVENTS && lane_cursor_next(cursor, &event); n++) {
        if (inside && event.edge == EDGE_END && event.span->kind == KIND_TASK) {
            leaf = span_is_leaf(event.span, task->start);
            break;
        }
        if (event.edge != EDGE_BEGIN || !kind_runs_or_awaits_tasks(event.span->kind))
            continue;
        leaf = !inside;
        inside = event.span->start == task->start && event.span->task.id == task->task.id;
    }
    lane_cursor_free(cursor);
    return leaf;
}

bool pick_at(struct whereabouts where, struct pick *pick)
{
    struct lane_cursor *cursor = lane_cursor_new(where.lane->lane, where.time_ns, INT64_MAX);

    *pick = (struct pick){0};
    if (find_start(cursor, &where, pick)) {
        pick->lane = where.lane;
        pick->span.end = where.time_ns;
        if (!pick->instant && !read_to_end(cursor, NEAR_EVENTS, pick) &&
            !look_up_end(where.lane, pick) && !read_to_end(cursor, FAR_EVENTS, pick))
            pick->span.flags |= SPAN_GOES_ON;
        pick->leaf = pick->span.kind == KIND_TASK && is_leaf(where.lane->lane, &pick->span);
    }
    lane_cursor_free(cursor);
    return pick->lane != NULL;
}

static bool is_construct(const struct situation *situation, G_GNUC_UNUSED const void *context)
{
    return state_is_drawn(situation->state) || situation->kind == KIND_FORK;
}

static bool is_serial(const struct situation *situation, const void *context)
{
    return !is_construct(situation, context);
}

struct sighting lane_next_construct(const struct lane_index *lane, int64_t time_ns)
{
    struct sighting next = {lane, lane->range.end_ns - 1, {.site = NO_SITE}};

    hunt_lane(lane, (struct interval){time_ns, lane->range.end_ns}, &(struct hunt){is_construct},
              &next);
    return next;
}

bool pick_serial(const struct lane_index *lane, int64_t time_ns, struct pick *pick)
{
    const struct sighting next = lane_next_construct(lane, time_ns);
    struct sighting last = {lane, lane->range.start_ns, {.site = NO_SITE}};
    struct sighting first = last;

    if (lane->lane->role != ROLE_INITIAL || next.time_ns <= time_ns)
        return false;
    if (hunt_lane(lane, (struct interval){lane->range.start_ns, time_ns},
                  &(struct hunt){is_construct, .backward = true}, &last))
        hunt_lane(lane, (struct interval){last.time_ns, time_ns + 1}, &(struct hunt){is_serial},
                  &first);
    *pick = (struct pick){lane,
                          {first.time_ns, next.time_ns},
                          .is_serial = true,
                          .after = last.situation.site,
                          .before = next.situation.site,
                          .cpu = -1};
    return true;
}

bool pick_involves(const struct pick *pick, uint32_t site)
{
    for (int i = 0; i < pick->parent_count; i++)
        if (pick->parents[i].site == site)
            return true;
    return pick->span.site == site;
}

int64_t lane_preempted_ns(const struct lane_index *lane, struct interval range)
{
    double total_ns = 0;

    for (size_t p = 0; p < lane->part_count; p++) {
        const struct piece *piece = part_piece(&lane->parts[p]);

        for (guint i = 0; piece && i < piece->preemptions->len; i++) {
            const struct preemption *gap = &g_array_index(piece->preemptions, struct preemption, i);
            int64_t shared_ns = MIN(gap->end_ns, range.end_ns) - MAX(gap->start_ns, range.start_ns);

            total_ns += (double)MAX(shared_ns, 0) * (double)gap->share;
        }
    }
    return (int64_t)total_ns;
}

static double delayed_ns(const GArray *delays, struct interval range)
{
    double sum_ns = 0;

    for (guint i = delays_find(delays, range.start_ns); i < delays->len; i++) {
        const struct delay *delay = &g_array_index(delays, struct delay, i);

        if (delay->start_ns >= range.end_ns)
            break;
        sum_ns +=
            (double)(MIN(delay->end_ns, range.end_ns) - MAX(delay->start_ns, range.start_ns)) *
            (double)delay->share * (double)delay->work_share;
    }
    return sum_ns;
}

struct delay_sums lane_delays(const struct lane_index *lane, struct interval range)
{
    struct delay_sums sums = {0};

    for (size_t p = 0; p < lane->part_count; p++) {
        const struct piece *piece = part_piece(&lane->parts[p]);

        if (piece) {
            sums.asleep_ns += delayed_ns(piece->delays.asleep, range);
            sums.in_kernel_ns += delayed_ns(piece->delays.in_kernel, range);
        }
    }
    return sums;
}
