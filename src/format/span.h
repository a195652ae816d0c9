/*
 * What one thread did for a while, or at an instant. docs/format.md says what each kind means.
 *
 * A region is a FORK on the thread that meets it, and a PARALLEL on every member of its team,
 * inside the FORK on the first. The closing BARRIER ends with the PARALLEL, at the join. CHUNKs
 * lie in a LOOP and SECTIONs in a SECTIONS, each lasting until the next. A TASK is one stretch of
 * a task's execution, usually all of it; tasks run inside barriers, waits and other tasks.
 */
#pragma once

#include <stdint.h>

#include "format/kinds.h"

/* What a record does to a span. The numbers are part of the file format, as are those below. */
enum edge { EDGE_BEGIN, EDGE_END, EDGE_INSTANT, EDGE_ACQUIRED };

enum barrier_type {
    BARRIER_UNSPECIFIED, /* gcc does not say; also those inside reductions and copyprivate */
    BARRIER_EXPLICIT,
    BARRIER_WORKSHARE,
    BARRIER_CLOSING,
};

enum schedule { SCHEDULE_UNKNOWN, SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED };

enum task_status {
    TASK_SUSPENDED, /* an untied task that may resume anywhere, or the trace ended */
    TASK_COMPLETE,
    TASK_DETACHED, /* its body has returned; a TASK_DONE completes it */
};

enum task_flag {
    TASK_UNDEFERRED = 1 << 0, /* also set on every task of a team of one */
    TASK_UNTIED = 1 << 1,
    TASK_DEPENDENT = 1 << 2, /* DEPENDENCE instants follow */
    TASK_OF_LOOP = 1 << 3,   /* a taskloop's */
};

enum dependence_type {
    DEPENDENCE_IN,
    DEPENDENCE_INOUT, /* `out` too */
    DEPENDENCE_MUTEXINOUTSET,
    DEPENDENCE_INOUTSET,
    DEPENDENCE_ALL_MEMORY,
};

/* What an MPI call does for a message or a collective. */
enum transfer_flag {
    TRANSFER_SEND = 1 << 0,
    TRANSFER_RECEIVE = 1 << 1,
    TRANSFER_COLLECTIVE = 1 << 2,
    TRANSFER_BEGINS = 1 << 3,
    TRANSFER_ENDS = 1 << 4,    /* the call does not return before it is complete */
    TRANSFER_PROBE = 1 << 5,   /* the message is only looked at */
    TRANSFER_MEETING = 1 << 6, /* a collective that no member can end before all have begun it */
};

/* Of a communicator's id, the low half names its members. See `struct group_chunk`. */
enum { WORLD_GROUP = 1, WORLD_COMMUNICATOR = WORLD_GROUP };

/* Set by readers, never stored. */
enum span_flag {
    SPAN_BEGAN_EARLIER = 1 << 0, /* already open where the reading began */
    SPAN_GOES_ON = 1 << 1,       /* still open where the reading, or the timeline, stopped */
    SPAN_UNFINISHED = 1 << 2,    /* the thread or its process ended inside it */
};

#define NOT_ACQUIRED INT64_MAX

/* Times are clock units in a file, and nanoseconds from the start of the run in src/trace/. */
struct span {
    int64_t start;
    int64_t end; /* valid once the span has ended */
    union {
        uint64_t argument[SPAN_ARGUMENTS];
        struct {
            uint64_t id; /* unique in the process; 0 in classic logs */
            uint64_t index;
            uint64_t size;
        } region; /* PARALLEL; FORK has the id only */
        struct {
            uint64_t type;
        } barrier;
        struct {
            uint64_t id;
            int64_t acquired; /* where the wait became the hold, or NOT_ACQUIRED */
        } mutex;              /* CRITICAL, LOCK, ORDERED */
        struct {
            uint64_t iterations;
            uint64_t schedule;
        } loop;
        struct {
            int64_t first; /* clang: index from 0; gcc: the lowest value of the loop variable */
            uint64_t iterations;
        } chunk;
        struct {
            uint64_t count;
        } sections;
        struct {
            uint64_t number; /* from 1; 0 under clang, which hands a thread all its own at once */
        } section;
        struct {
            uint64_t id;     /* unique in the process; a thread's own creations count upward */
            uint64_t status; /* TASK, once ended */
        } task;              /* TASK, TASK_DONE */
        struct {
            uint64_t id;
            uint64_t flags;
        } task_create;
        struct {
            uint64_t address;
            uint64_t type;
        } dependence; /* of the TASK_CREATE or TASKWAIT just before it on the thread */
        struct {
            int64_t data;
            uint64_t has_data;
        } user;
        struct {
            uint64_t number;
        } cpu; /* where the thread runs from here on */
        struct {
            uint64_t preempted_us; /* runnable but off the CPU */
            uint64_t running_us;
        } sched_stats; /* since the thread's previous one */
        struct {
            uint64_t system_us;
            uint64_t page_faults;
            uint64_t preemptions;
        } usage; /* since the thread's previous USAGE */
        struct {
            uint64_t count;
        } sleeps; /* in the time of the USAGE that follows */
        struct {
            uint64_t communicator;  /* the same on every rank; 0 for none */
            uint64_t peer_plus_one; /* or the root: a rank in MPI_COMM_WORLD */
            uint64_t collective;    /* its number on the communicator, from 1 */
        } mpi;                      /* its site says which function it is */
        struct {
            uint64_t communicator;
            uint64_t peer_plus_one;
            uint64_t tag;
        } envelope; /* of the TRANSFER that follows */
        struct {
            uint64_t number; /* the same at the other end; 0 if unknown */
            uint64_t flags;
            uint64_t bytes;
        } transfer;
    };
    uint32_t site; /* 0 when unknown */
    uint8_t kind;
    uint8_t flags;
};

static inline bool span_awaits_mutex(const struct span *span)
{
    return kind_has(span->kind, TRAIT_MUTEX) && span->mutex.acquired == NOT_ACQUIRED;
}

static inline bool span_holds_mutex(const struct span *span)
{
    return kind_has(span->kind, TRAIT_MUTEX) && span->mutex.acquired != NOT_ACQUIRED;
}
