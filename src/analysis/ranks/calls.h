/* A run's MPI calls, lane by lane, and what each lane did between them. */
#pragma once

#include "analysis/losses/profiles.h"

enum call_flag {
    CALL_POLLS = 1 << 0,        /* a test or a nonblocking probe */
    CALL_AWAITS = 1 << 1,       /* it is there to complete requests */
    CALL_HAS_TRANSFER = 1 << 2, /* it ends a message or a collective */
    CALL_MEETS = 1 << 3,        /* every rank that it can wait for is level with it at its end */
    CALL_MEETS_ALL = 1 << 4,    /* every rank is */
    CALL_UNMATCHED = 1 << 5,    /* it may have waited for a rank whose side is not in the trace */
    CALL_UNFINISHED = 1 << 6,
    CALL_GOES_ON = 1 << 7,
};

struct mpi_call {
    int64_t start_ns;
    int64_t end_ns;
    int64_t ready_ns;      /* it waited until then, if that is after its start */
    struct mpi_call *late; /* the call of another rank that it waited for; may be NULL */
    const struct lane_calls *owner;
    uint32_t site;
    uint32_t communicator; /* a hash, of a collective's */
    float inherited_ns;    /* the waiting of others that its own wait caused */
    uint8_t flags;
};

/* A call's part in a message or a collective. */
struct call_transfer {
    uint64_t key;
    uint32_t call;
    uint32_t members : 25; /* of a collective; 0 if unknown */
    uint32_t flags : 7;    /* enum transfer_flag */
};

enum stint_type {
    STINT_REGION, /* or a loop in one, with its barrier */
    STINT_BEFORE_REGION,
    STINT_BEFORE_CALL,
    STINT_CALL,
};

/* It starts where the one before it ends. */
struct stint {
    int64_t end_ns;
    uint32_t type : 2;
    uint32_t subject : 30; /* a site; but for STINT_CALL, a call */
    uint32_t preempted_us;
};

struct lane_calls {
    const struct lane *lane;
    GArray *calls;     /* struct mpi_call, in order; this and the rest are NULL without any */
    GArray *transfers; /* struct call_transfer; freed once they are matched */
    GArray *stints;    /* struct stint; freed once the waits are blamed */
};

struct run_calls {
    const struct run *run;
    struct lane_calls *lanes; /* process by process */
    size_t lane_count;
    GHashTable *first_lanes; /* process -> its first of those */
};

/* Reads and matches them, on all cores. NULL if no process has transfers. `cancel` may be NULL. */
struct run_calls *run_calls_new(const struct run *run, const gint *cancel);
void run_calls_free(struct run_calls *calls);

/* Reads only the time of one call. Its `lane` is NULL unless that waited for another rank's. */
struct late_call {
    const struct lane *lane;
    int64_t start_ns;
    uint32_t site;
};
struct late_call late_call_of(const struct lane *lane, struct interval call, const gint *cancel);

/* One for each of its lanes; NULL if `calls` is. */
const struct lane_calls *run_calls_of(const struct run_calls *calls, const struct process *process);
/* The first that ends after a time; NULL if none does. */
const struct mpi_call *lane_call_after(const struct lane_calls *lane, int64_t time_ns);

/* Of the MPI function that a site calls. */
bool site_polls(const struct site *site);
bool site_starts_or_ends_mpi(const struct site *site);

static inline struct mpi_call *lane_call(const struct lane_calls *lane, size_t index)
{
    return &g_array_index(lane->calls, struct mpi_call, index);
}

static inline size_t lane_call_count(const struct lane_calls *lane)
{
    return lane->calls ? lane->calls->len : 0;
}

static inline int64_t call_wait_end_ns(const struct mpi_call *call)
{
    return CLAMP(call->ready_ns, call->start_ns, call->end_ns);
}

static inline int64_t call_wait_ns(const struct mpi_call *call)
{
    return call_wait_end_ns(call) - call->start_ns;
}
