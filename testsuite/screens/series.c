/* Runs of one program on several numbers of threads. */
#include "script.h"

static const struct code_line LINES[] = {{"/src/solve.c", "solve", 12, true},
                                         {"/src/solve.c", "solve", 13, true},
                                         {"/src/solve.c", "solve", 14, true, .is_atomic = true}};

/* Every thread works for so long; in a loop, if that has iterations. */
static void play_even(struct stage *stage, uint32_t site, double each, uint64_t iterations)
{
    fork_team(&stage->scene, stage->now, site);
    for (unsigned t = 0; iterations > 0 && t < stage->scene.threads; t++) {
        BEGIN(stage->scene.c, t, AT(stage->now), KIND_LOOP, site, iterations, SCHEDULE_STATIC);
        END(stage->scene.c, t, AT(stage->now + each), KIND_LOOP);
    }
    arrive_all(stage, site, stage->now + each);
    join_at(stage, stage->now + each);
}

static double shared_out(const struct stage *stage, double work)
{
    return work / stage->scene.threads;
}

/* Repeats differ by 1%. */
static void amdahl(struct stage *stage)
{
    const double speed = 1 + (stage->repeat - 1.0) / 100;

    stage->now += 200 * speed;
    play_even(stage, at_line(stage, 10), shared_out(stage, 800 * speed), 1000);
}

static void healthy(struct stage *stage)
{
    stage->now += 1;
    play_even(stage, at_line(stage, 10), shared_out(stage, 1000), 1000);
}

/* The sleep is shared out like the work, and so is no loss of a team's. */
static void evenly_blocked(struct stage *stage)
{
    const uint32_t site = at_line(stage, 10);
    const double end = shared_out(stage, 800);

    fork_team(&stage->scene, 0, site);
    for (unsigned t = 0; t < stage->scene.threads; t++)
        read_stats(&stage->scene, t, end, 0, end / 2);
    arrive_all(stage, site, end);
    join_at(stage, end + 0.001);
}

/* One thread takes 100 ms at line 12. A team takes as long there, and `extra` at another line. */
static void play_inflated(struct stage *stage, double extra, unsigned line)
{
    const double usual = shared_out(stage, 100);
    const double more = stage->scene.threads > 1 ? shared_out(stage, extra) : 0;
    const struct stretch_of_samples stretches[] = {{usual, &LINES[0]},
                                                   {usual + more, &LINES[line]}};

    play_even(stage, at_line(stage, 10), usual + more, 1000);
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

static void thrashing(struct stage *stage)
{
    play_inflated(stage, 900, 1);
}

static void slowed(struct stage *stage)
{
    play_inflated(stage, 80, 1);
}

static void slowed_by_atomic(struct stage *stage)
{
    const double usual = shared_out(stage, 100);
    const double slow = stage->scene.threads > 1 ? 1.4 * usual : usual;
    const struct stretch_of_samples stretches[] = {{usual, &LINES[0]}, {slow, &LINES[2]}};

    play_even(stage, at_line(stage, 10), slow, 1000);
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

/* The line in regions.c only reads. */
static void slowed_without_stores(struct stage *stage)
{
    static const struct code_line line = {"regions.c", "fill", 2, true};
    const double each = shared_out(stage, stage->scene.threads > 1 ? 170 : 100);

    play_even(stage, at_line(stage, 10), each, 1000);
    play_samples(stage, &(struct stretch_of_samples){each, &line}, 1);
}

/* Most samples of the store in regions.c land on the line of its loop. */
static void sampled_late(struct stage *stage)
{
    static const struct code_line store = {"regions.c", "fill", 3, true};
    static const struct code_line loop = {"regions.c", "fill", 2, true};
    const double each = stage->scene.threads > 1 ? 500 : 100;
    const struct stretch_of_samples stretches[] = {{0.2 * each, &store}, {each, &loop}};

    play_even(stage, at_line(stage, 10), each, 1000);
    play_samples(stage, stretches, G_N_ELEMENTS(stretches));
}

/* Each thread runs a whole `parallel for` in a team of one. */
static void nested(struct stage *stage)
{
    struct construction *c = stage->scene.c;
    const uint32_t outer = at_line(stage, 10);
    const uint32_t inner = at_line(stage, 12);

    fork_team(&stage->scene, 0, outer);
    for (unsigned t = 0; t < stage->scene.threads; t++) {
        BEGIN(c, t, 0, KIND_FORK, inner, 100 + t);
        RECORD(c, t, 0, EDGE_BEGIN, KIND_PARALLEL, inner, 100 + t, 0, 1);
        BEGIN(c, t, 0, KIND_LOOP, inner, 1000, SCHEDULE_STATIC);
        END(c, t, AT(300), KIND_LOOP);
        END(c, t, AT(300), KIND_PARALLEL);
        END(c, t, AT(300), KIND_FORK);
    }
    arrive_all(stage, outer, 301);
    join_at(stage, 301);
}

static void repeated(struct stage *stage)
{
    play_even(stage, at_line(stage, 10), 300, 0);
    /* A loop that is shared out is not replicated, although its work grows just as much. */
    play_even(stage, at_line(stage, 20), 200, 1000);
}

static void repeated_by_source(struct stage *stage)
{
    play_even(stage, construct_site(stage->scene.c, "regions.c", 1, "fill"), 300, 0);
    play_even(stage, construct_site(stage->scene.c, "regions.c", 4, "fill"), 200, 0);
}

/* A team takes another path than one thread does, and no more work in all. */
static void moved(struct stage *stage)
{
    const double first = stage->scene.threads > 1 ? 700 : 300;

    play_even(stage, at_line(stage, 10), shared_out(stage, first), 1000);
    play_even(stage, at_line(stage, 20), shared_out(stage, 1000 - first), 1000);
}

static void ranks(struct stage *stage)
{
    stage->now += 100;
    play_even(stage, at_line(stage, 10), 300, 1000);
}

#define ON_LIBGOMP ATTRIBUTE_CAPABILITIES "="
#define SMALL "peak-pages=1000"
#define LARGE "peak-pages=250000"

const struct script SERIES_SCRIPTS[] = {
    {"series-amdahl", amdahl, 1, .repeats = 3},
    {"series-amdahl", amdahl, 2, .repeats = 3},
    {"series-amdahl", amdahl, 8, .repeats = 3},
    {"series-healthy", healthy, 1},
    {"series-healthy", healthy, 4},
    {"series-blocked", evenly_blocked, 1, {MEASURED}},
    {"series-blocked", evenly_blocked, 2, {MEASURED}},
    {"series-false-sharing", thrashing, 1, .attributes = LARGE},
    {"series-false-sharing", thrashing, 2, .attributes = LARGE},
    {"series-sampled-late", sampled_late, 1, .attributes = SMALL},
    {"series-sampled-late", sampled_late, 2, .attributes = SMALL},
    {"series-small-memory", slowed, 1, .attributes = SMALL},
    {"series-small-memory", slowed, 4, .attributes = SMALL},
    {"series-large-memory", slowed, 1, .attributes = LARGE},
    {"series-large-memory", slowed, 4, .attributes = LARGE},
    {"series-unknown-memory", slowed, 1},
    {"series-unknown-memory", slowed, 4},
    {"series-atomic", slowed_by_atomic, 1, .repeats = 3},
    {"series-atomic", slowed_by_atomic, 2, .repeats = 3},
    {"series-replicated", repeated, 2},
    {"series-replicated", repeated, 8},
    {"series-replicated-by-source", repeated_by_source, 1, .attributes = ON_LIBGOMP},
    {"series-replicated-by-source", repeated_by_source, 2, .attributes = ON_LIBGOMP},
    {"series-shared-cores", slowed_without_stores, 1, .attributes = SMALL},
    {"series-shared-cores", slowed_without_stores, 2, .attributes = SMALL},
    {"series-nested", nested, 1},
    {"series-nested", nested, 4},
    {"series-moved", moved, 1},
    {"series-moved", moved, 2},
    {"series-ranks", ranks, 2, .ranks = 1},
    {"series-ranks", ranks, 2, .ranks = 4},
    {"series-ignored", healthy, 2, .attributes = "$OMP_NUM_THREADS=1"},
    {"series-ignored", healthy, 2, .attributes = "$OMP_NUM_THREADS=4"},
    {NULL},
};
