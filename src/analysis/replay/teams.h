/* Forks and joins: who belongs to which team, and which threads a team is still waiting for. */
#pragma once

#include "analysis/replay/floors.h"
#include "analysis/replay/path.h"
#include "analysis/replay/state.h"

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
    unsigned awaited;         /* workers being woken or put to rest */
    int64_t outside_ns;       /* idle time of threads that it left out */
    int64_t primary_start_ns; /* of its part; INT64_MAX until then */
    int64_t alone_tracer_ns;  /* of the primary, outside the phases; complete at the join */
    int64_t work_ns;
    uint64_t phases;

    struct launch_state {
        int64_t runtime_before_ns; /* this and the next are the primary's, at the fork */
        int64_t preempted_before_ns;
        int64_t first_worker; /* when it began */
        int64_t longest_wait_for_cpu_ns;
    } launch;

    int64_t clocks[TEAM_STATE_COUNT];
    int64_t clocks_read;
    int waiting;
    int ready;
    int unfinished;
    int solos;
    struct thread *solo_in_mpi; /* may be NULL */
    int few_sections;
    struct site_ledger *solo_site; /* of the latest of either */
    const struct lane *solo_lane;
    struct site_ledger *solo_mpi_site; /* of the latest call in either */
    uint64_t task_epoch;               /* tasks of earlier phases no longer count */
    struct site_ledger *task_site;     /* of the latest task */
    int64_t unblamed_starved_ns;
    struct path path;

    struct phase {
        int64_t start;
        int64_t start_ns;
        int64_t start_length_ns; /* of the path */
        bool began_earlier;      /* than the time analysed */
        bool hides_tasks;        /* whose creation was not seen */
        bool lacks_tasks;        /* for which there was no room */
        int backlog;             /* of the former, how many are known to wait for their start */
        int freed;               /* of those, how many are presumed to have become ready */
        int64_t freed_until;
        bool closing;
        unsigned arrived;
        struct member *last;
        struct site_ledger *barrier_site;
        int64_t unexplained_ns;
        int64_t limited_ns;
        int64_t helpers_work_ns; /* in its tasks, by threads that are not members */
        struct phase_floor floor;
    } phase;
    struct site_ledger *shared_site;   /* of the previous phase, if it was a loop's or sections' */
    struct site_ledger *released_site; /* that the previous phase was named after */
    struct sample_state *phase_samples;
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
    int64_t blocked_before_ns;
    int64_t spent_ns[CLASS_COUNT]; /* in this phase, as is the rest */
    struct member_phase {
        struct site_ledger *construct; /* the loop or sections in which it worked most */
        int64_t construct_work_ns;
        bool in_construct;
        bool had_section;
        struct site_ledger *holder; /* for which it waited longest */
        int64_t holder_ns;
        struct site_ledger *stalled_in; /* where it last slept, or was in the kernel */
        struct site_ledger *mpi_site;   /* of its latest call */
    } phase;
    struct task *task; /* its implicit task */
};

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
        if (UNLIKELY(team->phase.freed > 0)) {
            const int64_t ready_ns = CLAMP(team->phase.freed_until - (now - elapsed), 0, elapsed);

            team->clocks[TEAM_TASK_READY] += ready_ns;
            elapsed -= ready_ns;
        }
        team->clocks[TEAM_STARVED] += elapsed;
        team->unblamed_starved_ns += elapsed * team->waiting;
    } else if (UNLIKELY(team->solo_in_mpi)) {
        team->clocks[team->solo_in_mpi->activity == ACTIVITY_MPI ? TEAM_SOLO_IN_MPI
                                                                 : TEAM_SOLO_IN_MPI_WAIT] +=
            elapsed;
    } else {
        team->clocks[team->solos          ? TEAM_SOLO
                     : team->few_sections ? TEAM_FEW_SECTIONS
                                          : TEAM_UNEXPLAINED] += elapsed;
    }
}
