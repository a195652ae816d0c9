#include "export/details.h"

const struct detail_info DETAILS[DETAIL_COUNT] = {
#define X(constant, name, meaning) {name, meaning},
    FOR_EACH_DETAIL(X)
#undef X
};

static void set(struct details *details, enum detail detail, uint64_t value)
{
    details->known[detail] = true;
    details->value[detail] = (int64_t)value;
}

static void set_unless_zero(struct details *details, enum detail detail, uint64_t value)
{
    if (value != 0)
        set(details, detail, value);
}

struct details span_details(const struct span *span, const struct process *process)
{
    struct details details = {0};

    /* A classic log has none of these figures. */
    if (process->classic)
        return details;
    switch (span->kind) {
    case KIND_PARALLEL:
        set_unless_zero(&details, DETAIL_REGION, span->region.id);
        set(&details, DETAIL_TEAM_INDEX, span->region.index);
        set_unless_zero(&details, DETAIL_TEAM_SIZE, span->region.size);
        break;
    case KIND_FORK:
        set_unless_zero(&details, DETAIL_REGION, span->region.id);
        break;
    case KIND_LOOP:
        set_unless_zero(&details, DETAIL_ITERATIONS, span->loop.iterations);
        break;
    case KIND_CHUNK:
        set(&details, DETAIL_FIRST_ITERATION, (uint64_t)span->chunk.first);
        set(&details, DETAIL_ITERATIONS, span->chunk.iterations);
        break;
    case KIND_TASK:
    case KIND_TASK_CREATE:
        set(&details, DETAIL_TASK, span->task.id);
        break;
    case KIND_USER:
        if (span->user.has_data)
            set(&details, DETAIL_DATA, (uint64_t)span->user.data);
        break;
    default:
        if (kind_has(span->kind, TRAIT_MUTEX))
            set(&details, DETAIL_MUTEX, span->mutex.id);
    }
    return details;
}

const char *span_type(const struct span *span)
{
    static const char *const barriers[] = {[BARRIER_EXPLICIT] = "explicit",
                                           [BARRIER_WORKSHARE] = "workshare",
                                           [BARRIER_CLOSING] = "closing"};
    static const char *const schedules[] = {
        [SCHEDULE_STATIC] = "static", [SCHEDULE_DYNAMIC] = "dynamic", [SCHEDULE_GUIDED] = "guided"};

    if (span->kind == KIND_BARRIER && span->barrier.type < G_N_ELEMENTS(barriers))
        return barriers[span->barrier.type];
    if (span->kind == KIND_LOOP && span->loop.schedule < G_N_ELEMENTS(schedules))
        return schedules[span->loop.schedule];
    return NULL;
}

bool span_has_wait(const struct span *span, const struct process *process)
{
    return kind_has(span->kind, TRAIT_MUTEX) && !process->classic;
}

bool span_is_implicit_barrier(const struct span *span)
{
    return span->kind == KIND_BARRIER &&
           (span->barrier.type == BARRIER_WORKSHARE || span->barrier.type == BARRIER_CLOSING);
}

const char *span_cut(const struct span *span)
{
    if (span->flags & SPAN_UNFINISHED)
        return "unfinished";
    return span->flags & (SPAN_BEGAN_EARLIER | SPAN_GOES_ON) ? "clipped" : NULL;
}

bool kind_is_exported(enum kind kind)
{
    return kind_has(kind, TRAIT_SITE | TRAIT_INHERITS) || kind == KIND_FLUSH;
}

char *export_text(const char *text)
{
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

char *export_process_name(const struct process *process)
{
    g_autofree char *name = export_text(process->name);

    if (process->rank < 0)
        return g_strdup_printf("%s (pid %d)", name, process->pid);
    return g_strdup_printf("rank %d: %s (pid %d)", process->rank, name, process->pid);
}
