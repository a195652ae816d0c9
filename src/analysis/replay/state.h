/*
 * What the parts of the replay share: its clock, and each thread's open spans.
 *
 * `now` and all durations are on the coverage's clock. Instances are in the run's own time.
 */
#pragma once

#include "analysis/losses/ledger.h"
#include "analysis/replay/coverage.h"
#include "analysis/replay/excerpt.h"
#include "analysis/replay/sample_join.h"
#include "base/pool.h"
#include "format/pairing.h"

/* What a thread that waits in a team is waiting for: the first of these that holds. */
enum team_state {
    TEAM_TASK_READY,
    TEAM_STARVED,
    TEAM_SOLO, /* single or masked */
    TEAM_SOLO_IN_MPI,
    TEAM_SOLO_IN_MPI_WAIT,
    TEAM_FEW_SECTIONS,
    TEAM_UNEXPLAINED,
    TEAM_STATE_COUNT,
};

/* An open span that does not float, with the context that it gives the thread. */
struct frame {
    uint8_t kind;
    uint8_t activity;
    bool counted_in_team;
    bool is_rigid;            /* see floors.h */
    struct site_ledger *site; /* where the time is charged */
    struct member *member;
    struct task *task;
    int64_t start_ns;
    union {
        int64_t work_before_ns;
        double fork_share; /* FORK */
    };
    union {
        struct team *team;              /* FORK */
        struct task_latch *outer_group; /* TASKGROUP */
        uint64_t iterations;            /* LOOP: 0 once its floor is noted */
        bool has_dependences;           /* TASKWAIT */
    };
};

/* What a thread has charged to one site lately. The kernel may yet say that it was something else.
 */
struct recent_charge {
    struct site_ledger *site;
    unsigned index; /* the thread's, in its team */
    double share;   /* of that team */
    int64_t work_ns;
    int64_t runtime_ns;
    int64_t asleep_ns; /* found in what was its work */
    double page_faults;
};

/* Some 20 ms of a thread, or more: system time is counted in ticks, and so is no finer. */
struct usage_period {
    int64_t start;
    double seen_part; /* of the last reading: what lay in the time analysed */
    bool is_over;     /* as of the last reading */
    GArray *charges;  /* struct recent_charge, reading by reading */
    unsigned first_without_faults;
    int64_t running_ns;
    int64_t asleep_ns; /* while waiting too */
    int64_t system_ns;
    double sleeps;
};

/* A thread's latest hold of a mutex that others waited for. */
struct costly_hold {
    struct site_ledger *site;
    double share;
    int64_t end;
    int64_t duration_ns;
    int64_t cost_ns;
    int64_t excused_ns; /* of that, as preemption */
    int64_t preempted_before_ns;
};

struct thread {
    struct frame *top;
    struct frame *frames;     /* the first stands for the thread's whole life */
    struct frame *frames_end; /* of the room for them */
    bool counted;             /* a living OpenMP thread */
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
    int64_t nested_end_ns; /* when a task, or a wait for tasks, last ended */
    struct costly_hold hold;
    const struct site_ledger *called_site; /* of its latest fork, new task or request for a mutex */
    int64_t called_at;
    struct site_ledger *mpi_site;
    struct team *mpi_holds_up; /* by a call inside single or masked */
    bool is_unmatched;         /* its latest call is */

    int64_t last_record;
    int64_t last_reading;
    const struct partial_reading *first_reading; /* stands in for the next, unless NULL */
    bool has_readings;
    int64_t unplaced_ns;   /* preemption that a reading reported */
    int64_t woken_late_ns; /* the part of it that fell in idle time */
    int64_t slept_idle_ns; /* likewise, of its sleep */
    int64_t spent_ns[CLASS_COUNT];
    GArray *recent; /* struct recent_charge, since the last reading */
    int64_t last_usage;
    struct usage_period period;
    int64_t system_balance_ns; /* see `system_time_in_work` */
    struct thread_profile *profile;
};

enum {
    TEAM_POOL,
    MEMBER_POOL,
    MUTEX_POOL,
    TASK_POOL,
    LATCH_POOL,
    LINK_POOL,
    ADDRESS_POOL,
    POOL_COUNT
};

struct replay {
    const struct process *process;
    const struct coverage *coverage;
    struct ledger *ledger;
    int64_t now;
    int64_t now_ns;
    int64_t start_ns;
    bool is_covered;
    struct excerpt excerpt;          /* all 0 without one */
    bool has_broken_off;             /* the excerpt is over, and what is open goes on beyond it */
    struct thread **threads;         /* by lane: see threads.h */
    struct thread_profile *profiles; /* likewise */
    unsigned peak;
    double share;                /* 1 / peak */
    struct site_ledger *outside; /* takes the work outside any construct */

    struct id_table teams;
    GQueue active; /* the same, oldest first */
    int64_t busy;
    int64_t spare_helpers; /* the part of `peak` that is for hidden helpers, less the busy ones */
    int64_t awaited;
    int64_t idle_since;
    struct serial {
        uint32_t after;
        int64_t start;
        int64_t start_ns;
        int64_t lost_ns;
        int64_t asleep_ns;
        int64_t system_ns;
        int64_t preempted_before_ns; /* outside all constructs */
        uint32_t name;
        int64_t name_ns;
        struct orphans {
            uint32_t site; /* of the longest */
            int64_t longest_ns;
            int64_t total_ns;
            int64_t end_ns; /* of the latest */
        } orphans;          /* worksharing outside any region */
    } serial;

    struct {
        int64_t threads;                /* that are in a call */
        struct thread *last;            /* to enter one; NULL if that has left */
        const struct lane_calls *calls; /* by lane; may be NULL */
    } mpi;

    struct id_table mutexes;
    int64_t excused_lock_wait_ns; /* for a holder that was preempted */

    struct id_table tasks;
    size_t addresses;
    size_t strangers; /* tasks that ran although their creation was not seen */
    struct delay_observer delays;
    struct classic *classic;
    struct sample_join sample_join;
    struct pool pools[POOL_COUNT];
};

static inline struct instance instance_until_now(const struct replay *replay,
                                                 const struct thread *thread, int64_t start_ns)
{
    return (struct instance){thread->profile->lane, start_ns, replay->now_ns};
}

static inline void thread_note_call(const struct replay *replay, struct thread *thread,
                                    const struct site_ledger *site)
{
    thread->called_site = site;
    thread->called_at = replay->now;
}
