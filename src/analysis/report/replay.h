/*
 * Replays one process's events in time order, keeping just enough of the runtime's state to say
 * what each thread was waiting for.
 *
 * An event costs the same however many threads there are. A team or mutex keeps running clocks of
 * how long it has been in each state; a waiting thread reads them at its own events and charges
 * the differences. The sum is exact by construction: at every moment each of the process's P
 * threads is either busy, and charges its own time (charge.c), or idle, and charged in bulk
 * (idle.c). Only barrier wait is held back, until its phase ends and can be judged (phases.c).
 *
 * `now` and all durations are on the window's clock. Instances are in the run's own time.
 */
#pragma once

#include "analysis/report/ledger.h"
#include "analysis/report/path.h"
#include "analysis/report/pool.h"
#include "analysis/report/window.h"
#include "format/pairing.h"

enum activity {
    ACTIVITY_IDLE,
    ACTIVITY_WORK,
    ACTIVITY_RUNTIME,
    ACTIVITY_FLUSH,
    ACTIVITY_MUTEX,
    ACTIVITY_BARRIER, /* until the phase ends; the release is ACTIVITY_RUNTIME */
    ACTIVITY_TASKWAIT,
};

/* What a thread that waits in a team is waiting for: the first of these that holds. */
enum team_state {
    TEAM_TASK_READY,
    TEAM_STARVED,
    TEAM_SOLO, /* single or masked */
    TEAM_FEW_SECTIONS,
    TEAM_UNEXPLAINED,
    TEAM_STATE_COUNT,
};

struct team {
    uint64_t id;
    unsigned references;
    unsigned size; /* 0 until a member has said */
    double share;  /* 1 / size */
    bool outermost;
    unsigned forks; /* open FORK spans: one, or none if that was lost */
    struct site_ledger *site;
    struct instance instance;
    int64_t start;
    GList link; /* in `replay->active` */
    struct member *members;
    unsigned present;
    unsigned workers_started;
    unsigned awaited;   /* workers being woken or put to rest */
    int64_t outside_ns; /* idle time of threads that it left out */
    int64_t work_ns;
    uint64_t phases;

    int64_t clocks[TEAM_STATE_COUNT];
    int64_t clocks_read;
    int waiting;
    int ready;
    int unfinished;
    int solos;
    int few_sections;
    struct site_ledger *solo_site; /* of the latest of either */
    const struct lane *solo_lane;
    uint64_t task_epoch;           /* tasks of earlier phases no longer count */
    struct site_ledger *task_site; /* of the latest task */
    int64_t unblamed_starved_ns;
    struct path path;

    struct phase {
        int64_t start;
        int64_t start_ns;
        int64_t start_length_ns; /* of the path */
        bool began_earlier;      /* than the window */
        bool hides_tasks;        /* whose creation was not seen */
        bool closing;
        unsigned arrived;
        struct member *last;
        struct site_ledger *barrier_site;
        int64_t unexplained_ns;
        int64_t limited_ns;
    } phase;
    struct site_ledger *shared_site;   /* of the previous phase, if it was a loop's or sections' */
    struct site_ledger *released_site; /* that the previous phase was named after */
};

/* One thread's part in a team. Outside any region a thread is the only member of its own. */
struct member {
    struct team *team;
    struct thread *thread;
    struct member *next;
    struct member **previous_next;
    unsigned index;
    int barrier_frame;     /* 0 unless it has arrived */
    bool joined;           /* the closing barrier is behind it */
    int64_t excused_until; /* its phase ended without it: an arrival up to here is for that one */
    int64_t start;
    int64_t preempted_before_ns;
    int64_t spent_ns[CLASS_COUNT]; /* in this phase, as is the rest */
    struct member_phase {
        struct site_ledger *construct; /* the loop or sections in which it worked most */
        int64_t construct_work_ns;
        bool in_construct;
        bool had_section;
        struct site_ledger *holder; /* for which it waited longest */
        int64_t holder_ns;
    } phase;
    struct task *task; /* its implicit task */
};

/* An open span that does not float, with the context that it gives the thread. */
struct frame {
    uint8_t kind;
    uint8_t activity;
    bool counted_in_team;
    struct site_ledger *site; /* where the time is charged */
    struct member *member;
    struct task *task;
    int64_t start_ns;
    int64_t work_before_ns;
    union {
        struct team *team;        /* FORK */
        struct gate *outer_group; /* TASKGROUP */
        bool has_dependences;     /* TASKWAIT */
    };
};

/* What a thread has charged to one site since its last sample: preemption may be hidden in it. */
struct recent_charge {
    struct site_ledger *site;
    unsigned index; /* the thread's, in its team */
    double share;   /* of that team */
    int64_t work_ns;
    int64_t runtime_ns;
};

struct thread {
    struct frame *top;
    struct frame *frames; /* the first stands for the thread's whole life */
    size_t capacity;
    bool counted; /* a living OpenMP thread */
    enum activity activity;
    int64_t since;
    int64_t debt_ps; /* the cost of records, not yet charged */
    struct team *waits_in;
    int64_t clocks_seen[TEAM_STATE_COUNT];
    struct mutex *awaited;
    struct site_ledger *awaited_site;
    int64_t held_seen;
    bool just_created;
    uint64_t created_id;

    int64_t last_record;
    int64_t last_sample;
    int64_t unplaced_ns;   /* preemption that a sample reported */
    int64_t woken_late_ns; /* the part of it that fell in idle time */
    int64_t spent_ns[CLASS_COUNT];
    GArray *recent; /* struct recent_charge */
    int64_t last_usage;
    struct thread_profile *profile;
};

enum {
    TEAM_POOL,
    MEMBER_POOL,
    MUTEX_POOL,
    TASK_POOL,
    GATE_POOL,
    LINK_POOL,
    ADDRESS_POOL,
    POOL_COUNT
};

struct replay {
    const struct process *process;
    const struct window *window;
    struct ledger *ledger;
    int64_t now;
    int64_t now_ns;
    int64_t start_ns;
    bool in_window;
    struct thread *threads;
    unsigned peak;
    double share;                /* 1 / peak */
    struct site_ledger *outside; /* takes the work outside any construct */

    struct id_table teams;
    GQueue active; /* the same, oldest first */
    int64_t busy;
    int64_t awaited;
    int64_t idle_since;
    struct serial {
        uint32_t after;
        int64_t start;
        int64_t start_ns;
        int64_t lost_ns;
        uint32_t name;
        int64_t name_ns;
    } serial;

    struct id_table mutexes;

    struct id_table tasks;
    size_t addresses;
    size_t strangers; /* tasks that ran although their creation was not seen */
    struct classic *classic;
    struct pool pools[POOL_COUNT];
};

/* replay.c */

struct replay_job {
    const struct process *process;
    const struct window *window;
    unsigned peak;
    struct thread_profile *profiles; /* one per lane */
    /* Told how much more of the process's timeline is done. Returns false to cancel. */
    bool (*advance)(int64_t done_ns, void *context);
    void *context;
};

void replay_process(const struct replay_job *job, struct ledger *ledger);
/* The part of the window's range in which the process lived. */
struct interval replay_range(const struct process *process, const struct window *window);

/* spans.c */

void replay_step(struct replay *replay, struct thread *thread, enum edge edge,
                 const struct span *span);
void thread_init(struct replay *replay, struct thread *thread, struct thread_profile *profile);
void thread_finish(struct replay *replay, struct thread *thread);

static inline struct instance instance_until_now(const struct replay *replay,
                                                 const struct thread *thread, int64_t start_ns)
{
    return (struct instance){thread->profile->lane, start_ns, replay->now_ns};
}

/* idle.c */

/* Call before any change to `busy`, `awaited` or `active`. */
void idle_settle(struct replay *replay);
void serial_begin(struct replay *replay, uint32_t after);
void serial_end(struct replay *replay, uint32_t before);
void serial_note_name(struct replay *replay, const struct span *named);

/* teams.c */

void team_fork(struct replay *replay, struct thread *thread, struct frame *frame, uint64_t id);
void team_join(struct replay *replay, struct frame *frame);
void team_enter(struct replay *replay, struct thread *thread, struct frame *frame,
                const struct span *span);
void team_leave(struct replay *replay, struct frame *frame, const struct span *span);
void team_enter_own(struct replay *replay, struct thread *thread, struct frame *frame);
void team_leave_own(struct replay *replay, struct frame *frame);
void team_unref(struct replay *replay, struct team *team);

/* Call before any change to the team's state or to who waits in it. */
ALWAYS_INLINE void team_advance(struct team *team, int64_t now)
{
    int64_t elapsed = now - team->clocks_read;

    team->clocks_read = now;
    if (team->ready > 0) {
        team->clocks[TEAM_TASK_READY] += elapsed;
    } else if (team->unfinished > 0) {
        team->clocks[TEAM_STARVED] += elapsed;
        team->unblamed_starved_ns += elapsed * team->waiting;
    } else {
        team->clocks[team->solos          ? TEAM_SOLO
                     : team->few_sections ? TEAM_FEW_SECTIONS
                                          : TEAM_UNEXPLAINED] += elapsed;
    }
}

/* phases.c */

void phase_arrive(struct replay *replay, struct thread *thread, const struct span *barrier);
void phase_depart(struct replay *replay, struct thread *thread, const struct span *barrier);
void phase_end(struct replay *replay, struct team *team);

static inline void phase_end_if_complete(struct replay *replay, struct team *team)
{
    if (team->unfinished == 0 && team->phase.arrived >= MAX(team->size, team->present) &&
        !team->phase.hides_tasks)
        phase_end(replay, team);
}

/* mutexes.c */

void mutex_request(struct replay *replay, struct thread *thread, const struct span *span);
void mutex_acquire(struct replay *replay, struct thread *thread, const struct span *span);
void mutex_release(struct replay *replay, struct thread *thread, const struct span *span);
void mutex_stop_waiting(struct replay *replay, struct thread *thread);
/* How long others have held the awaited mutex since the last call, and the latest holder. */
int64_t mutex_take_wait(struct replay *replay, struct thread *thread, struct site_ledger **holder);

/* classic.c */

void classic_step(struct replay *replay, struct thread *thread, enum edge edge,
                  const struct span *span);
void classic_finish(struct replay *replay);
