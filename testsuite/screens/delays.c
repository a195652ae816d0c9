/* The causes that lie in the program's own code: sleep, the kernel and locks outside OpenMP. */
#include "script.h"

#include "format/samples.h"

static void read_all(struct stage *stage, unsigned thread, double at, double running,
                     struct usage usage)
{
    read_stats(&stage->scene, thread, at, 0, running);
    read_usage(&stage->scene, thread, at, usage);
}

/* A region in which both threads do the same. */
static void play_delayed(struct stage *stage, unsigned line, double running, double asleep,
                         struct usage usage)
{
    const uint32_t site = at_line(stage, line);
    const double end = stage->now + running + asleep;

    fork_team(&stage->scene, stage->now, site);
    for (unsigned t = 0; t < 2; t++)
        read_all(stage, t, end, running, usage);
    arrive_all(stage, site, end);
    join_at(stage, end + 0.001);
}

static void play_serial(struct stage *stage, double running, double asleep, struct usage usage)
{
    stage->now += running + asleep;
    read_all(stage, 0, stage->now, running, usage);
}

static void blocked(struct stage *stage)
{
    const uint32_t region = at_line(stage, 29);

    play_serial(stage, 1, 150, (struct usage){.sleeps = 3});
    play_delayed(stage, 10, 50, 200, (struct usage){.sleeps = 100});
    /* With its sleeps not counted, one thread's worth of work is no sign of a lock. */
    play_delayed(stage, 20, 120, 120, (struct usage){0});

    fork_team(&stage->scene, stage->now, region);
    BEGIN(stage->scene.c, 0, AT(stage->now), KIND_SINGLE, at_line(stage, 30));
    arrive(&stage->scene, 1, stage->now, region, BARRIER_CLOSING);
    play_serial(stage, 5, 95, (struct usage){.sleeps = 1});
    END(stage->scene.c, 0, AT(stage->now), KIND_SINGLE);
    arrive(&stage->scene, 0, stage->now, region, BARRIER_CLOSING);
    join_at(stage, stage->now);
}

static void blocked_ranks(struct stage *stage)
{
    play_serial(stage, 1, 200 + stage->process, (struct usage){.sleeps = 40});
    play_region(stage, at_line(stage, 10), 100, 100);
}

static void contention(struct stage *stage)
{
    play_delayed(stage, 10, 290, 10, (struct usage){160, .sleeps = 1000});
    play_delayed(stage, 20, 150, 150, (struct usage){.sleeps = 200});
    /* More than one runs at a time, and neither is the sleep brief. */
    play_delayed(stage, 30, 180, 120, (struct usage){20, .sleeps = 1000});
    /* More than one runs at a time, but only to sleep and wake. */
    play_delayed(stage, 40, 165, 135, (struct usage){15, .sleeps = 500});
}

/* The counters are the same at both lines, and only the samples tell a mutex from a device. */
static void mutex(struct stage *stage)
{
    static const struct code_line LINES[] = {{"/src/solve.c", "solve", 12, true},
                                             {NULL, "pthread_mutex_lock"},
                                             {"/src/solve.c", "solve", 22, true},
                                             {NULL, "read"}};
    const struct stretch_of_samples stretches[] = {{200, &LINES[0]},
                                                   {300, &LINES[1], SAMPLE_ASLEEP},
                                                   {500, &LINES[2]},
                                                   {600, &LINES[3], SAMPLE_ASLEEP}};

    play_delayed(stage, 10, 200, 100, (struct usage){.sleeps = 200});
    play_delayed(stage, 20, 200, 100, (struct usage){.sleeps = 200});
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

/* Waiters enter the kernel and hardly ever sleep. At line 20 that time is a system call's. */
static void brief_lock(struct stage *stage)
{
    static const struct code_line LINES[] = {{"/src/solve.c", "solve", 12, true},
                                             {NULL, "__lll_lock_wait_private"},
                                             {"/src/solve.c", "solve", 22, true},
                                             {NULL, "write"}};
    const struct stretch_of_samples stretches[] = {{200, &LINES[0]},
                                                   {300, &LINES[1], SAMPLE_IN_KERNEL},
                                                   {500, &LINES[2]},
                                                   {600, &LINES[3], SAMPLE_IN_KERNEL}};

    play_delayed(stage, 10, 299.9, 0.1, (struct usage){100, .sleeps = 5});
    play_delayed(stage, 20, 299.9, 0.1, (struct usage){100, .sleeps = 5});
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

/* Of the samples at line 10, 60% are in an atomic update; of those at line 20, 20%. */
static void atomic(struct stage *stage)
{
    static const struct code_line LINES[] = {{"/src/solve.c", "solve", 12, true, .is_atomic = true},
                                             {"/src/solve.c", "solve", 13, true},
                                             {"/src/solve.c", "solve", 22, true, .is_atomic = true},
                                             {"/src/solve.c", "solve", 23, true}};
    const struct stretch_of_samples stretches[] = {
        {120, &LINES[0]}, {200, &LINES[1]}, {240, &LINES[2]}, {400, &LINES[3]}};

    play_region(stage, at_line(stage, 10), 200, 200);
    play_region(stage, at_line(stage, 20), 200, 200);
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

static void kernel(struct stage *stage)
{
    play_serial(stage, 100, 0, (struct usage){.system = 98});
    play_delayed(stage, 10, 100, 0, (struct usage){50, .page_faults = 20000});
    play_delayed(stage, 20, 100, 15, (struct usage){70, .page_faults = 30000});
    play_delayed(stage, 30, 100, 0, (struct usage){90, .page_faults = 2});
    play_delayed(stage, 40, 100, 0, (struct usage){80, .page_faults = 400});
}

const struct script DELAY_SCRIPTS[] = {
    {"blocked", blocked, 2, {MEASURED}},
    {"blocked-ranks", blocked_ranks, 2, {MEASURED}, .ranks = 2},
    {"contention", contention, 2, {MEASURED}},
    {"mutex", mutex, 2, {MEASURED}},
    {"brief-lock", brief_lock, 2, {MEASURED}},
    {"atomic", atomic, 2, {MEASURED}},
    {"kernel", kernel, 2, {MEASURED}},
    {NULL},
};
