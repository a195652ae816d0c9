#include "view/deadlock.h"

static const GArray *ending_of(const struct document *document, const struct lane_index *lane)
{
    return g_ptr_array_index(document->endings, lane->id);
}

static const struct span *innermost(const GArray *spans, enum kind kind)
{
    for (guint i = 0; spans && i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        if (kind == KIND_NONE || span->kind == kind)
            return span;
    }
    return NULL;
}

static const struct span *hold_of(const GArray *spans, const struct span *wait)
{
    for (guint i = 0; spans && i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        if (span_holds_mutex(span) && span->kind == wait->kind && span->mutex.id == wait->mutex.id)
            return span;
    }
    return NULL;
}

static bool is_stuck_in_team(const GArray *spans, const struct span *region)
{
    const struct span *own = innermost(spans, KIND_PARALLEL);

    return region && own && own->region.id == region->region.id &&
           span_awaits_mutex(innermost(spans, KIND_NONE));
}

/* Fills in the step, and returns the thread that it waits for; NULL if there is none. */
static const struct lane_index *follow(const struct document *document, struct deadlock_step *step)
{
    const struct process *process = step->lane->lane->process;
    const GArray *spans = ending_of(document, step->lane);

    step->wait = innermost(spans, KIND_NONE);
    for (guint i = 0; step->wait && i < process->lanes->len; i++) {
        const struct lane_index *other = index_lane(document->index, process_lane(process, i));

        if (span_awaits_mutex(step->wait))
            step->hold = hold_of(ending_of(document, other), step->wait);
        if (step->hold ||
            (step->wait->kind == KIND_BARRIER &&
             is_stuck_in_team(ending_of(document, other), innermost(spans, KIND_PARALLEL))))
            return other;
    }
    return NULL;
}

GArray *deadlock_find(const struct document *document)
{
    const struct index *index = document->index;
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct deadlock_step));
    g_autofree bool *is_visited = g_new0(bool, index->lane_count);

    for (size_t first = 0; document->endings && first < index->lane_count && steps->len == 0;
         first++) {
        const struct lane_index *lane = &index->lanes[first];
        guint lead_in = 0;

        while (lane && !is_visited[lane->id]) {
            struct deadlock_step step = {lane};

            is_visited[lane->id] = true;
            lane = follow(document, &step);
            g_array_append_val(steps, step);
        }
        while (lead_in < steps->len &&
               g_array_index(steps, struct deadlock_step, lead_in).lane != lane)
            lead_in++;
        g_array_remove_range(steps, 0, lead_in);
    }
    return steps;
}
