#include "index/links.h"

#include "analysis/ranks/calls.h"
#include "index/dependences.h"

enum { HOLDER_EVENTS = 1 << 18 }; /* read per lane */

struct inquiry {
    const struct index *index;
    const struct pick *pick;
    const struct process *process;
    const gint *cancel;
    GArray *links;
};

static const struct lane_index *lane_number(const struct inquiry *inquiry, guint number)
{
    return index_lane(inquiry->index, process_lane(inquiry->process, number));
}

static bool holds_id(struct id_range range, uint64_t id)
{
    return range.lowest <= id && id <= range.highest;
}

static bool find_creation_in(const struct part *part, uint64_t id, struct link *link)
{
    struct lane_cursor *cursor =
        lane_cursor_new(part->owner->lane, part->range.start_ns, part->range.end_ns);
    bool found = false;

    for (struct event event; !found && lane_cursor_next(cursor, &event);) {
        found = event.span->kind == KIND_TASK_CREATE && event.span->task_create.id == id;
        if (found) {
            link->other =
                (struct whereabouts){part->owner, event.time_ns, KIND_TASK_CREATE, NO_SITE};
            link->other_ns = event.time_ns;
        }
    }
    lane_cursor_free(cursor);
    return found;
}

static bool find_creator(const struct inquiry *inquiry, struct link *link)
{
    const struct span *task = &inquiry->pick->span;

    *link = (struct link){LINK_CREATOR, .own_ns = task->start};
    for (guint l = 0; l < inquiry->process->lanes->len; l++) {
        const struct lane_index *lane = lane_number(inquiry, l);

        for (size_t p = 0; p < lane->part_count && !g_atomic_int_get(inquiry->cancel); p++) {
            const struct piece *piece = part_piece(&lane->parts[p]);

            if (piece && holds_id(piece->tasks_created, task->task.id) &&
                find_creation_in(&lane->parts[p], task->task.id, link))
                return true;
        }
    }
    return false;
}

/* An untied task runs in several stretches: arrows go to its first, and from its last. */
static void note_stretch(const struct inquiry *inquiry, const struct lane_index *lane,
                         const struct event *end, const struct neighbour *neighbour,
                         struct link *link)
{
    const struct span *own = &inquiry->pick->span;
    struct link stretch = {
        .role = neighbour->follows ? LINK_SUCCESSOR : LINK_PREDECESSOR,
        .other = {lane, end->span->start, KIND_TASK, end->span->site},
        .other_ns = (end->span->start + end->time_ns) / 2,
        .own_ns = neighbour->follows ? own->end : own->start,
    };

    if (!link->other.lane || (stretch.other_ns < link->other_ns) == neighbour->follows)
        *link = stretch;
}

static void find_runs_in(const struct inquiry *inquiry, const struct part *part,
                         const GArray *neighbours, struct link *links)
{
    const struct piece *piece = part_piece(part);
    const struct neighbour *all = (const struct neighbour *)neighbours->data;
    bool worth_reading = false;

    for (guint i = 0; piece && i < neighbours->len; i++)
        worth_reading |= holds_id(piece->tasks_run, all[i].task);
    if (!worth_reading)
        return;
    struct lane_cursor *cursor =
        lane_cursor_new(part->owner->lane, part->range.start_ns, part->range.end_ns);

    for (struct event event; lane_cursor_next(cursor, &event);)
        for (guint i = 0; event.edge == EDGE_END && i < neighbours->len; i++)
            if (event.span->kind == KIND_TASK && event.span->task.id == all[i].task)
                note_stretch(inquiry, part->owner, &event, &all[i], &links[i]);
    lane_cursor_free(cursor);
}

static void link_task(const struct inquiry *inquiry)
{
    struct link creator;

    if (!find_creator(inquiry, &creator))
        return;
    g_array_append_val(inquiry->links, creator);

    g_autoptr(GArray) neighbours = dependences_find(creator.other.lane, creator.other_ns,
                                                    inquiry->pick->span.task.id, inquiry->cancel);
    g_autofree struct link *links = g_new0(struct link, neighbours->len);

    for (guint l = 0; l < inquiry->process->lanes->len; l++) {
        const struct lane_index *lane = lane_number(inquiry, l);

        for (size_t p = 0; p < lane->part_count && !g_atomic_int_get(inquiry->cancel); p++)
            find_runs_in(inquiry, &lane->parts[p], neighbours, links);
    }
    for (guint i = 0; i < neighbours->len; i++)
        if (links[i].other.lane)
            g_array_append_val(inquiry->links, links[i]);
}

/* Of several holders during one wait, the one that held longest is to blame. */
static void link_holder(const struct inquiry *inquiry)
{
    const struct span *own = &inquiry->pick->span;
    const struct interval wait = {own->start, MIN(own->mutex.acquired, own->end)};
    struct link link = {LINK_HOLDER};
    int64_t longest_ns = 0;

    for (guint l = 0; l < inquiry->process->lanes->len && !g_atomic_int_get(inquiry->cancel); l++) {
        const struct lane_index *lane = lane_number(inquiry, l);
        struct lane_cursor *cursor = lane_cursor_new(lane->lane, wait.start_ns, wait.end_ns);
        struct event event;

        for (int n = 0; n < HOLDER_EVENTS && lane_cursor_next(cursor, &event); n++) {
            const struct span *hold = event.span;

            if (event.edge != EDGE_END || hold->kind != own->kind ||
                hold->mutex.id != own->mutex.id)
                continue;
            int64_t from_ns = MAX(hold->mutex.acquired, wait.start_ns);
            if (event.time_ns - from_ns <= longest_ns)
                continue;
            longest_ns = event.time_ns - from_ns;
            link.other = (struct whereabouts){lane, hold->start, hold->kind, hold->site};
            link.other_ns = link.own_ns = from_ns + longest_ns / 2;
        }
        lane_cursor_free(cursor);
    }
    if (link.other.lane)
        g_array_append_val(inquiry->links, link);
}

static void link_late_rank(const struct inquiry *inquiry)
{
    const struct span *own = &inquiry->pick->span;
    const struct late_call late = late_call_of(
        inquiry->pick->lane->lane, (struct interval){own->start, own->end}, inquiry->cancel);

    if (late.lane)
        g_array_append_val(inquiry->links, ((struct link){LINK_LATE_RANK,
                                                          {index_lane(inquiry->index, late.lane),
                                                           late.start_ns, KIND_MPI, late.site},
                                                          late.start_ns,
                                                          own->start}));
}

GArray *links_find(const struct index *index, const struct pick *pick, const gint *cancel)
{
    struct inquiry inquiry = {index, pick, pick->lane->lane->process, cancel,
                              g_array_new(FALSE, FALSE, sizeof(struct link))};

    if (pick->span.kind == KIND_TASK)
        link_task(&inquiry);
    else if (kind_has(pick->span.kind, TRAIT_MUTEX))
        link_holder(&inquiry);
    else if (pick->span.kind == KIND_MPI)
        link_late_rank(&inquiry);
    return inquiry.links;
}
