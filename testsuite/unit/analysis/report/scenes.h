/* Whole constructs for the report's tests, and checks of the result. Times are milliseconds. */
#pragma once

#include <math.h>

#include "../../construct.h"
#include "analysis/report.h"

#define AT(ms) ((int64_t)llround((ms)*1e6))

struct scene {
    struct construction *c;
    unsigned threads;
    uint64_t region;
    struct trace *trace;
    struct report *report;
};

/* Thread 0 is the initial one. Preemption counts as measured. */
struct scene scene_new(unsigned threads);
struct scene scene_of(struct process_chunk process, unsigned threads);
uint32_t scene_line(struct scene *scene, unsigned line);

/* All threads start their part of a region at once. */
void fork_team(struct scene *scene, double at, uint32_t site);
void arrive(struct scene *scene, unsigned thread, double at, uint32_t site, enum barrier_type type);
/* Ends every thread's barrier; `join_team` also ends the region. */
void release_team(struct scene *scene, double at);
void join_team(struct scene *scene, double at);
/* A `parallel for` on two threads, with so much work for each. Returns when it ends. */
double parallel_loop(struct scene *scene, double at, uint32_t site, double first, double second);
void run_task(struct scene *scene, unsigned thread, double from, double to, uint32_t site,
              uint64_t id);

struct usage {
    double system;
    uint64_t page_faults;
    uint64_t sleeps;
};

/* What the kernel says of the thread's time since it was last asked. */
void read_stats(struct scene *scene, unsigned thread, double at, double preempted, double running);
void read_usage(struct scene *scene, unsigned thread, double at, struct usage usage);

const struct report *scene_report(struct scene *scene, double end);
/* Replaces the report. */
const struct report *scene_range(struct scene *scene, double from, double to);
void scene_clear(struct scene *scene);

struct shares {
    double work, serial, limited, imbalance, lock, starved, runtime, preempted, blocked, kernel,
        tracer, mpi, mpi_wait;
};

void assert_exact_sum(const struct report *report);
void assert_shares(const struct report *report, struct shares expected);
#define ASSERT_CLASSES(report, ...) assert_shares(report, (struct shares){__VA_ARGS__})
const struct finding *assert_finding(const struct report *report, size_t index, enum cause cause,
                                     unsigned line, double lost, double gain);
const struct site_profile *site_at_line(const struct report *report, unsigned line);
/* These last as long as the program. */
const char *where_of(const struct finding *finding);
const char *evidence_of(const struct finding *finding);
const char *advice_of(const struct finding *finding);
/* Whether one of the notes contains the text. */
bool has_note(const struct report *report, const char *text);

void add_phase_tests(void);
void add_lock_tests(void);
void add_task_tests(void);
void add_scheduler_tests(void);
void add_delay_tests(void);
void add_window_tests(void);
void add_estimate_tests(void);
void add_estimated_sample_tests(void);
void add_hot_tests(void);
void add_grid_tests(void);
void add_sampled_advice_tests(void);
void add_ceiling_tests(void);
void add_gain_tests(void);
void add_rank_tests(void);
void add_random_tests(void);
