/*
 * medley SEED STEPS [racy]: constructs, locks, named regions and pauses, nested at random.
 *
 * A seed always gives the same events, and with teams of one the same order. A `racy` run also
 * pauses while other threads are at work, so that what it records is left to chance.
 */
#include <omp.h>
#include <omptlog.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { DEPTH = 4, LOCKS = 3 };

static bool is_racy;
static _Atomic long work_done;

/* Passed by value, so that every member of a team makes the same choices. */
typedef uint64_t dice;

static unsigned roll(dice *state, unsigned sides)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (unsigned)(*state >> 33) % sides;
}

static dice split(dice *state)
{
    return (dice)roll(state, UINT32_MAX) << 31 ^ roll(state, UINT32_MAX);
}

/* Now and then long enough for a step in time that takes more than a byte. */
static void work(dice state)
{
    for (int i = roll(&state, 8) == 0 ? 500 : 1; i > 0; i--)
        work_done++;
}

static void maybe_switch_recording(dice state)
{
    if (!is_racy && omp_get_active_level() > 0)
        return;
    if (roll(&state, 4) == 0)
        omptlog_pause();
    else
        omptlog_resume();
}

static void team(dice state, int depth);
static void alone(dice state, int depth);

/* Holds and named regions that overlap rather than nest. */
static void overlap(dice state, int depth)
{
    omp_lock_t locks[LOCKS];
    const unsigned first = roll(&state, LOCKS);

    for (int i = 0; i < LOCKS; i++) {
        omp_init_lock(&locks[i]);
        omp_set_lock(&locks[i]);
    }
    omptlog_begin("overlap");
    for (unsigned i = 0; i < LOCKS; i++) {
        omp_unset_lock(&locks[(first + i) % LOCKS]);
        omp_destroy_lock(&locks[(first + i) % LOCKS]);
        if (i == 1)
            alone(state, depth);
    }
    omptlog_end("overlap");
}

static void tasks(dice state, int depth)
{
    const dice first = split(&state), second = split(&state);
    int token = 0;

    switch (roll(&state, 5)) {
    case 0:
#pragma omp task
        alone(first, depth);
#pragma omp task if (0)
        alone(second, depth);
        break;
    case 1:
#pragma omp taskgroup
        for (int i = 0; i < 3; i++) {
#pragma omp task
            alone(first + i, depth);
        }
        break;
    case 2:
#pragma omp task depend(out : token)
        work(first);
#pragma omp task depend(in : token)
        work(second);
#pragma omp taskwait
        break;
    case 3:
#pragma omp taskloop num_tasks(3)
        for (int i = 0; i < 6; i++)
            work(first + i);
        break;
    default: {
#pragma omp taskyield
#pragma omp taskwait
    }
    }
    work(token);
}

/* What a thread can do without the rest of its team. */
static void alone(dice state, int depth)
{
    for (unsigned steps = depth > 0 ? 1 + roll(&state, 3) : 0; steps > 0; steps--) {
        const dice inner = split(&state);

        switch (roll(&state, 9)) {
        case 0:
#pragma omp critical
            maybe_switch_recording(inner);
            break;
        case 1:
            omptlog_begin("named");
            alone(inner, depth - 1);
            omptlog_end("named");
            break;
        case 2:
            omptlog_mark("mark");
            break;
        case 3:
            overlap(inner, depth - 1);
            break;
        case 4:
        case 5:
            tasks(inner, depth - 1);
            break;
        case 6:
#pragma omp parallel num_threads(1 + inner % omp_get_max_threads())
            team(inner, depth - 1);
            break;
        case 7:
            maybe_switch_recording(inner);
            break;
        default:
            work(inner);
        }
    }
}

static void loops(dice state, int depth)
{
    switch (roll(&state, 4)) {
    case 0:
#pragma omp for schedule(static)
        for (int i = 0; i < 4; i++)
            alone(state + i, depth);
        break;
    case 1:
#pragma omp for schedule(monotonic : dynamic) nowait
        for (int i = 0; i < 4; i++)
            alone(state + i, depth);
        work(state);
        break;
    case 2:
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 4; i++) {
#pragma omp ordered
            work(state + i);
        }
        break;
    default:
        omptlog_begin("across chunks");
#pragma omp for schedule(monotonic : dynamic)
        for (int i = 0; i < 4; i++) {
            omptlog_end("across chunks");
            omptlog_begin("across chunks");
        }
        omptlog_end("across chunks");
    }
}

static void team(dice state, int depth)
{
    for (unsigned steps = 1 + roll(&state, 4); steps > 0; steps--) {
        const dice inner = split(&state);

        switch (roll(&state, 7)) {
        case 0: {
#pragma omp barrier
            break;
        }
        case 1:
#pragma omp single
            alone(inner, depth);
            break;
        case 2:
#pragma omp master
            alone(inner, depth);
            break;
        case 3:
#pragma omp sections
        {
            alone(inner, depth);
#pragma omp section
            work(inner);
        } break;
        case 4:
        case 5:
            loops(inner, depth);
            break;
        default:
            alone(inner + omp_get_thread_num(), depth);
        }
    }
    work(state);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    dice state = strtoull(argv[1], NULL, 10);

    is_racy = argc > 3;
    for (long steps = strtol(argv[2], NULL, 10); steps > 0; steps--)
        alone(split(&state), DEPTH);
    return 0;
}
