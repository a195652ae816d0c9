/* What the recorder keeps for each thread. Only that thread touches it, until the process exits. */
#pragma once

#include "core/life_cycle.h"
#include "core/sched_stats.h"
#include "guest/table.h"
#include "storage/segments.h"
#include "storage/shelf.h"

enum { TASKLOOP_NESTING = 8 };

/* Ids that a thread hands out without asking the others. */
struct id_batch {
    uint64_t next;
    uint64_t end;
};

/* A loop whose first chunk has yet to show whether it is one of gcc's `sections`. */
struct held_loop {
    bool is_held;
    const void *address;
    uint64_t iterations;
    enum schedule schedule;
};

struct taskloop {
    int depth;
    uint32_t site;
};

/* What the constructs remember between events. */
struct construct_state {
    uint32_t context; /* with --stacks, the site of the innermost region */
    uint32_t last_workshare_site;
    uint32_t passed_single; /* its site, until the thread's next construct */
    uint32_t named_path;
    uint32_t held_locks;
    int64_t passed_single_at;
    struct id_batch task_ids;
    struct id_batch region_ids;
};

/* And what the source for libomp does. */
struct libomp_state {
    bool follows_sections; /* of gcc's, whose barrier has no line of its own */
    bool unset_was_inner;
    const void *hooked_caller;
    struct held_loop held_loop;
    unsigned taskloop_count;
    struct taskloop taskloops[TASKLOOP_NESTING];
};

/* See sources/gomp/held.h. */
struct held_wait {
    enum kind kind; /* KIND_NONE if there is none */
    uint32_t site;
    int64_t time;
    uint64_t handle;
    void *const *depend;
};

/* And that for libgomp. */
struct libgomp_state {
    struct held_wait held;
    struct team *split_teams;
    unsigned split_depth;
};

/* And that for MPI. */
struct mpi_state {
    uintptr_t frame; /* on the stack, of the call that the thread is in; or 0 */
    uintptr_t *scratch;
    size_t scratch_bytes;
    uint64_t last_probed;
    struct poll_run { /* see sources/mpi/polls.h */
        int64_t start;
        int64_t end; /* 0 if there is no run */
        int64_t written_until;
        int64_t interrupted;
        uint32_t site; /* 0 while it is too short to write */
        uint32_t peer_plus_one;
        uint64_t communicator;
    } polls;
};

/* A record to be made, and what goes with it. A union here would keep it out of registers. */
struct event {
    struct record record;
    int64_t note;               /* for a begin: the span's `end` */
    _Atomic int64_t *published; /* for an end: where else its time goes */
    int depth;                  /* for an end: which span */
    uint8_t flags;              /* for a begin: the span's */
    bool was_timed_now;         /* the record's time is fresh from the clock */
};

struct region_ring {
    struct live_region *next; /* free up to `end` */
    struct live_region *end;
    unsigned last_team_size;
    bool is_kept[LIVE_REGIONS]; /* open, or a worker's last, at the start of this lap */
};

struct recent_site {
    const void *address;
    uint32_t site;
};

enum thread_stage { THREAD_FREE, THREAD_RUNNING, THREAD_PARKED };

struct thread {
    struct record_writer writer;
    size_t quick_count; /* the fast path is open while the block has fewer records than this */
    struct live_slot *buffer; /* `slot`, until the recorder is closed */
    uint64_t block_position;
    int64_t next_beat;
    const volatile int *present_cpu;
    int cpu; /* as last recorded */

    /* The last `unrecorded` spans began during a pause, or too deep, and are not in the trace. */
    struct span_stack open;
    int unrecorded;
    int room; /* for spans; at least MAX_NESTING */

    struct event event; /* on its way to the slow path */
    size_t capacity;    /* the most records for this block */
    struct live_slot *slot;

    struct table sites;
    uint64_t sites_epoch;
    struct construct_state constructs;
    struct libomp_state libomp;
    struct libgomp_state libgomp;
    const struct live_region *worker_in;
    bool has_left_region; /* that one, though its span is still open */
    struct region_ring region_ring;

    struct sched_stats sched_stats;

    uint64_t recorded; /* in earlier blocks */
    struct segment_share segment_share;
    struct shelf shelf;
    struct workspace *workspace;
    pthread_mutex_t block_lock; /* held to end a block: only the exiting thread ever contends */

    enum thread_stage stage;
    int64_t ended_at;
    uint32_t slot_number;
    struct thread_chunk description;
    char name[MAX_NAME_BYTES + 1];
    struct thread *next;
    struct thread *next_spare;
    struct mpi_state mpi;
    /* In front of `sites`, and quicker: by type, and the address's lowest byte. */
    struct recent_site recent_sites[SITE_TEAMS - SITE_CALL + 1][UINT8_MAX + 1];
};

/* Where the next record goes, as in `struct live_slot`. */
ALWAYS_INLINE uint64_t thread_position(const struct thread *thread)
{
    return thread->block_position + thread->writer.count;
}

/* Stands in for a thread whose events are to be dropped. */
#define THREAD_IGNORED ((struct thread *)1)

/* The reserve for this fastest model is shared by the whole process, so we take one pointer. */
extern _Thread_local struct thread *own_thread
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* NULL if the calling thread has recorded nothing yet, or cannot. */
ALWAYS_INLINE struct thread *thread_if_known(void)
{
    struct thread *thread = own_thread;

    return LIKELY((uintptr_t)thread > (uintptr_t)THREAD_IGNORED) ? thread : NULL;
}

/* `order` places the lane among the others; 0 puts it last. NULL if nothing can be recorded. */
COLD struct thread *thread_attach(enum thread_role role, uint64_t order);

/* For a thread that is about to end: tells of its serial code since its last event. */
void thread_sample_at_end(void);

/* The runtime does not announce every thread, so each is taken on at its first event. */
ALWAYS_INLINE struct thread *thread_self(enum thread_role role)
{
    struct thread *thread = thread_if_known();

    return LIKELY(thread) ? thread : thread_attach(role, 0);
}

/* The order for member `index` of a team that was forked when there were `threads` lanes. */
static inline uint64_t thread_order(uint64_t threads, unsigned index)
{
    return threads << 32 | index;
}

ALWAYS_INLINE uint32_t threads_started(void)
{
    return atomic_load_explicit(&recorder.lanes, memory_order_relaxed);
}

/* All that ever were, linked by `next`. Safe to walk without a lock. */
struct thread *threads_first(void);

/* Room for open spans, above one of no kind, which spares looking whether any is open. */
struct span *thread_map_spans(int room);

/* Writes `description` and `name` again, after a change. */
void thread_redescribe(struct thread *thread);
void thread_set_role(struct thread *thread, enum thread_role role);

struct closing {
    unsigned threads;
    int64_t end;
    bool in_region;
};

bool threads_init(void);
/*
 * Around a fork: the calling thread's events are dropped. In the child, all threads are
 * forgotten.
 */
void thread_suspend(void);
void thread_resume(void);
void threads_forget(void);
/* Writes out every thread, running or not. False if something could not be written. */
bool threads_close(struct closing *closing);
