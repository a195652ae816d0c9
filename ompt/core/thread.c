#include "core/thread.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/append.h"
#include "core/blocks.h"
#include "core/seal.h"
#include "core/source.h"
#include "core/surroundings.h"
#include "core/workspace.h"
#include "guest/cpu.h"

_Thread_local struct thread *own_thread;

static pthread_key_t exit_key;
static _Atomic(struct thread *) all_threads;
static struct thread *spare_threads;

struct thread *threads_first(void)
{
    return all_threads;
}

void thread_redescribe(struct thread *thread)
{
    recorder_describe(&(struct metadata){CHUNK_THREAD, .thread = thread->description});
}

void thread_set_role(struct thread *thread, enum thread_role role)
{
    thread->description.role = role;
    thread_redescribe(thread);
}

struct span *thread_map_spans(int room)
{
    struct span *spans = guest_map((1 + (size_t)room) * sizeof *spans);

    return spans ? spans + 1 : NULL;
}

static struct thread *create(void)
{
    struct thread *thread = guest_map(sizeof *thread);

    if (!thread)
        return NULL;
    thread->open.spans = thread_map_spans(MAX_NESTING);
    thread->room = MAX_NESTING;
    thread->slot_number = storage.live->slots;
    thread->workspace = workspace_new();
    if (!thread->open.spans || !thread->workspace || !table_init(&thread->sites) ||
        !(thread->slot = storage_add_slot()))
        return NULL;
    pthread_mutex_init(&thread->block_lock, NULL);
    thread->next = all_threads;
    all_threads = thread;
    return thread;
}

/* How well a spare suits a new thread: best is the parked lane of the same role and team index. */
static int suitability(const struct thread *spare, enum thread_role role, uint64_t order)
{
    if (spare->stage == THREAD_FREE)
        return 1;
    if (spare->description.role != role)
        return 0;
    return (uint32_t)spare->description.order == (uint32_t)order ? 3 : 2;
}

static struct thread *take_spare(enum thread_role role, uint64_t order)
{
    struct thread **best = NULL;
    int best_suitability = 0;

    for (struct thread **link = &spare_threads; *link; link = &(*link)->next_spare) {
        if (suitability(*link, role, order) > best_suitability) {
            best_suitability = suitability(*link, role, order);
            best = link;
        }
    }
    struct thread *thread = best ? *best : NULL;
    if (thread)
        *best = thread->next_spare;
    return thread;
}

static void start_lane(struct thread *thread, enum thread_role role, uint64_t order)
{
    const uint32_t number = recorder.lanes++;

    thread->name[0] = '\0';
    thread->description = (struct thread_chunk){
        .thread = number,
        .role = role,
        .tid = (uint64_t)syscall(SYS_gettid),
        .start = clock_now(),
        .name = thread->name,
        .order = order ? order : thread_order(number, 0),
    };
    thread->open.depth = thread->unrecorded = 0;
    thread->constructs = (struct construct_state){0};
    thread->libomp = (struct libomp_state){0};
    thread->cpu = sched_getcpu();
    storage_describe(&(struct metadata){CHUNK_THREAD, .thread = thread->description});
    blocks_start(thread);
}

/* The first lane begins with the process, so its first sample tells of the serial code so far. */
static void start_sched_stats(struct thread *thread)
{
    const int64_t start_ns = recorder_process_start_ns();
    const int saved_errno = errno;

    if (thread->description.thread == 0 && start_ns > 0 &&
        sched_stats_start_with_process(&thread->sched_stats, start_ns))
        append_sample(thread, thread->writer.time);
    sched_stats_start(&thread->sched_stats);
    errno = saved_errno;
    if (thread->cpu >= 0)
        append_bookkeeping(thread, KIND_CPU, thread->writer.time, ARGUMENTS((uint64_t)thread->cpu));
}

struct thread *thread_attach(enum thread_role role, uint64_t order)
{
    struct visit visit;

    if (own_thread == THREAD_IGNORED)
        return NULL;
    own_thread = THREAD_IGNORED;
    if (!recorder_lock(&visit))
        return NULL;
    struct thread *thread = take_spare(role, order);
    if (!thread)
        thread = create();
    if (thread && thread->stage == THREAD_FREE)
        start_lane(thread, role, order);
    if (thread) {
        thread->stage = THREAD_RUNNING;
        thread->constructs.context = thread->constructs.named_path = thread->constructs.held_locks =
            0;
        thread->libgomp = (struct libgomp_state){.split_teams = thread->libgomp.split_teams};
        thread->has_left_region = false;
        thread->mpi.frame = thread->mpi.polls.end = 0;
        thread->ended_at = MAX_TIME;
        thread->present_cpu = cpu_number_place();
        thread->next_beat = flush_schedule_next_beat(sched_stats_period(), clock_now());
        append_set_limits(thread);
        pthread_setspecific(exit_key, thread);
        own_thread = thread;
        sources_begin_thread(thread);
    } else {
        storage.live->flags |= STATUS_TOTALS_LOST;
        SAY_ONCE("out of memory: some threads are not recorded");
    }
    recorder_unlock(&visit);
    if (thread)
        start_sched_stats(thread);
    return thread;
}

void thread_sample_at_end(void)
{
    struct thread *thread = thread_if_known();

    /* A signal handler may have called exit in the middle of a record. */
    if (thread && thread->description.role == ROLE_INITIAL && thread->open.depth == 0 &&
        thread->buffer->position == thread_position(thread) && !recorder_is_paused())
        append_now(thread);
}

/*
 * Lanes must not outgrow the limits that the timeline has met. From then on a thread that ends is
 * only parked, and the next thread carries on its lane and totals.
 */
static bool lanes_are_scarce(void)
{
    return storage.live->flags & STATUS_TRUNCATED || recorder.lanes > MAX_THREADS / 2 ||
           storage.size >
               storage_size_limit(MARK_TIMELINE) / (storage.settings.keep == KEEP_FIRST ? 1 : 4);
}

static void detach(void *data)
{
    struct thread *thread = data;
    struct visit visit;

    sources_end_thread();
    guest_enter(&visit);
    thread_sample_at_end();
    surroundings_end_thread(thread);
    /* libgomp ends the workers that a team leaves out, and those of each nested team. */
    const bool parks = thread->description.role == ROLE_WORKER || lanes_are_scarce();
    while (parks && thread->open.depth > 0)
        append_end_at_depth(thread, thread->open.depth - 1);
    pthread_mutex_lock(&thread->block_lock);
    thread->ended_at = clock_now();
    if (!recorder.is_closed && !parks && seal_ended_thread(thread) == OUTCOME_WRITTEN)
        seal_release(thread);
    pthread_mutex_unlock(&thread->block_lock);
    own_thread = NULL;

    if (!recorder_lock_in_visit()) {
        guest_leave(&visit);
        return;
    }
    thread->stage = thread->slot->thread_plus_one ? THREAD_PARKED : THREAD_FREE;
    thread->next_spare = spare_threads;
    spare_threads = thread;
    recorder_unlock(&visit);
}

bool threads_init(void)
{
    return pthread_key_create(&exit_key, detach) == 0;
}

void thread_suspend(void)
{
    own_thread = THREAD_IGNORED;
}

void thread_resume(void)
{
    own_thread = pthread_getspecific(exit_key);
}

void threads_forget(void)
{
    own_thread = NULL;
    pthread_setspecific(exit_key, NULL);
    all_threads = spare_threads = NULL;
    recorder.lanes = 0;
}

bool threads_close(struct closing *closing)
{
    struct thread *self = thread_if_known();

    *closing = (struct closing){.threads = recorder.lanes};
    if (self)
        self->slot->request.position_plus_one = 0;
    /* Past this, no thread is writing a block, and each will see that the recorder is closed. */
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        pthread_mutex_lock(&thread->block_lock);
        pthread_mutex_unlock(&thread->block_lock);
    }
    closing->end = clock_now();
    bool all_written = storage_flush_journal() != OUTCOME_FAILED;
    if (all_threads)
        all_written &= seal_storage(all_threads) != OUTCOME_FAILED;
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread->slot->thread_plus_one)
            all_written &= seal_at_exit(thread, closing) != OUTCOME_FAILED;
    return all_written;
}
