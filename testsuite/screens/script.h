/*
 * The constructed runs whose screens expected/ holds, and the steps that they are written in.
 * A step starts at `now` and moves it to its own end. Times are milliseconds.
 */
#pragma once

#include "../unit/analysis/report/scenes.h"
#include "trace/samples/samples.h"

struct stage {
    struct scene scene;
    double now;
    unsigned process; /* which of the run's */
    uint64_t tasks;
    uint64_t epoch_ns;
    unsigned repeat; /* from 0 */
};

struct script {
    const char *name;
    void (*play)(struct stage *stage); /* once for each process */
    unsigned threads;
    struct process_chunk process;
    size_t ranks;           /* 0 for one process outside MPI */
    const char *attributes; /* KEY=VALUE, between spaces; may be NULL */
    const char *host;       /* of all ranks; NULL for one each */
    size_t repeats;         /* 0 for one. Scripts of one name are further runs in its directory */
};

#define MEASURED .flags = PROCESS_SCHEDULER
#define SCRIPT_EPOCH_NS (UINT64_C(1700000000) * 1000000000)

/* Each ends with an entry that has no name. */
extern const struct script CAUSE_SCRIPTS[];
extern const struct script DELAY_SCRIPTS[];
extern const struct script SURROUNDING_SCRIPTS[];
extern const struct script SERIES_SCRIPTS[];
extern const struct script RANK_SCRIPTS[];
extern const struct script SLIP_SCRIPTS[];
extern const struct script CIRCUMSTANCE_SCRIPTS[];

uint32_t at_line(struct stage *stage, unsigned line);

/* A region of two threads that is nothing but their work. */
void play_region(struct stage *stage, uint32_t site, double first, double second);

struct loop {
    double work[2]; /* of each thread */
    uint64_t iterations;
    enum schedule schedule;
    unsigned chunks;    /* for each thread; 0 for one */
    double dispatch_ms; /* before the first */
};

/* A `parallel for` on two threads. */
void play_loop(struct stage *stage, uint32_t site, struct loop loop);

/* Each of two threads has `work` to do, and is off its CPU for so long besides. */
void play_preempted(struct stage *stage, unsigned line, double work, double first, double second);

/* Thread 0 holds the mutex `count` times; thread 1 waits for each hold, and for the hand-over. */
void play_holds(struct stage *stage, enum kind kind, uint32_t site, int count, double hold,
                double hand_over);

/* On thread 0. */
uint64_t create_task(struct stage *stage, double at, uint32_t site, bool in_chain);

/* Every thread arrives at the closing barrier. */
void arrive_all(struct stage *stage, uint32_t site, double at);
/* Ends the region, which all have arrived at the end of, and moves `now` there. */
void join_at(struct stage *stage, double at);

struct stretch_of_samples {
    double until;
    const struct code_line *line;
    uint64_t flags;
};

/* One sample a millisecond from the run's start, of each thread in turn. Call once. */
void play_samples(struct stage *stage, const struct stretch_of_samples *stretches, size_t count);
