#include "export/otf2_events.h"

#include "export/otf2_mpi.h"

/* As OTF2 names a task. A thread's own part in a region is its task of generation 0. */
struct task_name {
    const struct team *team; /* NULL when it has no name */
    uint32_t creator;        /* an index in the team */
    uint32_t generation;
};

struct location {
    const struct export_job *job;
    const struct lane *lane;
    struct survey *survey;
    struct definitions *definitions;
    OTF2_EvtWriter *writer;
    OTF2_AttributeList *attributes;
    OTF2_TimeStamp now;
    GArray *tasks;        /* struct task_name, for each open slice of a region or task */
    GHashTable *holds;    /* mutex to its struct turn */
    GArray *pauses;       /* and the dropped stretches */
    unsigned pause_edges; /* starts and ends already passed */
    struct otf2_mpi mpi;
};

static GArray *unrecorded_times(const struct process *process)
{
    GArray *times = g_array_copy(process->pauses);

    g_array_append_vals(times, process->dropped->data, process->dropped->len);
    intervals_unite(times);
    return times;
}

static void write_pauses_until(struct location *location, int64_t time_ns)
{
    const struct export_job *job = location->job;
    const GArray *pauses = location->pauses;

    for (; location->pause_edges < 2 * pauses->len; location->pause_edges++) {
        struct interval pause = g_array_index(pauses, struct interval, location->pause_edges / 2);
        bool resumes = location->pause_edges % 2;
        int64_t edge_ns = CLAMP(resumes ? pause.end_ns : pause.start_ns, job->from_ns, job->to_ns);

        /* What a dropped stretch cuts off ends where that begins, and so comes first. */
        if (edge_ns > time_ns || (edge_ns == time_ns && !resumes))
            return;
        if (pause.end_ns > job->from_ns && pause.start_ns < job->to_ns)
            OTF2_EvtWriter_MeasurementOnOff(location->writer, NULL, (uint64_t)edge_ns,
                                            resumes ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
    }
}

static void enter(struct location *location, const struct slice *slice)
{
    for (unsigned i = 0; i < DETAIL_COUNT; i++)
        if (slice->details.known[i])
            OTF2_AttributeList_AddInt64(location->attributes, i, slice->details.value[i]);
    OTF2_EvtWriter_Enter(location->writer, location->attributes, location->now,
                         definitions_region(location->definitions, slice));
}

static void leave(struct location *location, const struct slice *slice)
{
    OTF2_EvtWriter_Leave(location->writer, NULL, location->now,
                         definitions_region(location->definitions, slice));
}

static struct task_name current_task(const struct location *location)
{
    const GArray *tasks = location->tasks;

    return tasks->len ? g_array_index(tasks, struct task_name, tasks->len - 1)
                      : (struct task_name){0};
}

static struct task_name pop_task(struct location *location)
{
    struct task_name task = current_task(location);

    g_array_set_size(location->tasks, location->tasks->len - 1);
    return task;
}

static struct task_name name_in_team(const struct team *team, const struct lane *creator,
                                     uint32_t generation)
{
    for (uint32_t i = 0; team && creator && i < team->size; i++)
        if (team->lanes[i] == creator->number)
            return (struct task_name){team, i, generation};
    return (struct task_name){0};
}

static struct task_name implicit_task(const struct location *location, uint64_t region)
{
    return name_in_team(survey_team(location->survey, region), location->lane, 0);
}

static struct task_name explicit_task(const struct location *location, uint64_t id)
{
    return name_in_team(current_task(location).team, survey_creator(location->survey, id),
                        (uint32_t)((id - 1) % UINT32_MAX + 1));
}

typedef OTF2_ErrorCode task_event(OTF2_EvtWriter *writer, OTF2_AttributeList *attributes,
                                  OTF2_TimeStamp time, OTF2_CommRef team, uint32_t creator,
                                  uint32_t generation);

static void write_task_event(struct location *location, task_event *write, struct task_name task)
{
    if (task.team)
        write(location->writer, NULL, location->now,
              definitions_team(location->definitions, task.team), task.creator, task.generation);
}

static void begin_fork(struct location *location, const struct slice *slice)
{
    const struct team *team = survey_team(location->survey, slice->span.region.id);

    enter(location, slice);
    if (team && !slice->continued)
        OTF2_EvtWriter_ThreadFork(location->writer, NULL, location->now, OTF2_PARADIGM_OPENMP,
                                  team->size);
}

static void end_fork(struct location *location, const struct slice *slice)
{
    if (slice->complete && survey_team(location->survey, slice->span.region.id))
        OTF2_EvtWriter_ThreadJoin(location->writer, NULL, location->now, OTF2_PARADIGM_OPENMP);
    leave(location, slice);
}

static void begin_part(struct location *location, const struct slice *slice)
{
    struct task_name part = implicit_task(location, slice->span.region.id);

    g_array_append_val(location->tasks, part);
    if (part.team && !slice->continued)
        OTF2_EvtWriter_ThreadTeamBegin(location->writer, NULL, location->now,
                                       definitions_team(location->definitions, part.team));
    enter(location, slice);
}

static void end_part(struct location *location, const struct slice *slice)
{
    struct task_name part = pop_task(location);

    leave(location, slice);
    if (part.team && slice->complete)
        OTF2_EvtWriter_ThreadTeamEnd(location->writer, NULL, location->now,
                                     definitions_team(location->definitions, part.team));
}

/*
 * Readers keep a call stack for each task, so every piece of a split one is switched to. A task
 * without a name passes for part of the one that it interrupts.
 */
static void begin_task(struct location *location, const struct slice *slice)
{
    struct task_name task = explicit_task(location, slice->span.task.id);
    struct task_name running = task.team ? task : current_task(location);

    g_array_append_val(location->tasks, running);
    write_task_event(location, OTF2_EvtWriter_ThreadTaskSwitch, task);
    enter(location, slice);
}

static void end_task(struct location *location, const struct slice *slice)
{
    pop_task(location);
    struct task_name task = explicit_task(location, slice->span.task.id);

    leave(location, slice);
    if (slice->complete && slice->span.task.status != TASK_SUSPENDED)
        write_task_event(location, OTF2_EvtWriter_ThreadTaskComplete, task);
    if (task.team)
        write_task_event(location, OTF2_EvtWriter_ThreadTaskSwitch, current_task(location));
}

/* The turns of an ordered loop are no lock's, but the survey has counted them. */
static void acquire(struct location *location, const struct span *span)
{
    struct turn turn = survey_next_turn(location->survey, location->lane, span->mutex.id);

    if (span->kind == KIND_ORDERED)
        return;
    struct turn *hold = g_new(struct turn, 1);
    *hold = turn;
    g_hash_table_insert(location->holds, GSIZE_TO_POINTER(span->mutex.id), hold);
    OTF2_EvtWriter_ThreadAcquireLock(location->writer, NULL, location->now, OTF2_PARADIGM_OPENMP,
                                     turn.mutex, turn.order);
}

static void release(struct location *location, const struct span *span)
{
    const struct turn *turn =
        g_hash_table_lookup(location->holds, GSIZE_TO_POINTER(span->mutex.id));

    if (!turn)
        return;
    OTF2_EvtWriter_ThreadReleaseLock(location->writer, NULL, location->now, OTF2_PARADIGM_OPENMP,
                                     turn->mutex, turn->order);
    g_hash_table_remove(location->holds, GSIZE_TO_POINTER(span->mutex.id));
}

/* The acquisition ends the wait from inside, which is how a reader learns when that began. */
static void end_mutex(struct location *location, const struct slice *slice)
{
    if (slice->complete && !slice->waiting)
        release(location, &slice->span);
    else if (slice->complete && slice->span.mutex.acquired != NOT_ACQUIRED)
        acquire(location, &slice->span);
    leave(location, slice);
}

static void write_instant(struct location *location, const struct slice *slice)
{
    enter(location, slice);
    if (slice->span.kind == KIND_TASK_CREATE)
        write_task_event(location, OTF2_EvtWriter_ThreadTaskCreate,
                         explicit_task(location, slice->span.task_create.id));
    leave(location, slice);
}

static bool write_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct location *location = context;
    bool begins = edge == EDGE_BEGIN;

    write_pauses_until(location, time_ns);
    location->now = (OTF2_TimeStamp)time_ns;
    if (slice->span.kind == KIND_MPI || !kind_is_exported(slice->span.kind))
        otf2_mpi_follow(&location->mpi, edge, &slice->span, location->now);
    if (!kind_is_exported(slice->span.kind))
        return true;
    if (edge == EDGE_INSTANT)
        write_instant(location, slice);
    else if (slice->span.kind == KIND_FORK)
        (begins ? begin_fork : end_fork)(location, slice);
    else if (slice->span.kind == KIND_PARALLEL)
        (begins ? begin_part : end_part)(location, slice);
    else if (slice->span.kind == KIND_TASK)
        (begins ? begin_task : end_task)(location, slice);
    else if (span_has_wait(&slice->span, location->lane->process))
        (begins ? enter : end_mutex)(location, slice);
    else
        (begins ? enter : leave)(location, slice);
    return true;
}

bool otf2_events_write(const struct export_job *job, const struct lane *lane, struct survey *survey,
                       struct definitions *definitions, OTF2_EvtWriter *writer)
{
    struct location location = {
        .job = job,
        .lane = lane,
        .survey = survey,
        .definitions = definitions,
        .writer = writer,
        .attributes = OTF2_AttributeList_New(),
        .tasks = g_array_new(FALSE, FALSE, sizeof(struct task_name)),
        .holds = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .pauses = unrecorded_times(lane->process),
        .mpi = {lane->process, definitions, writer},
    };
    bool ok = slices_read_with_transfers(job, lane, write_slice, &location);

    write_pauses_until(&location, INT64_MAX);
    g_array_unref(location.pauses);
    otf2_mpi_clear(&location.mpi);
    g_hash_table_unref(location.holds);
    g_array_unref(location.tasks);
    OTF2_AttributeList_Delete(location.attributes);
    return ok;
}
