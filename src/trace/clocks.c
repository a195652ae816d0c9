#include "trace/clocks.h"

#include <math.h>

#include "base/id_table.h"
#include "base/order.h"
#include "trace/communication.h"
#include "trace/store.h"

enum {
    /* How far readings of one clock by two processes can disagree. */
    SLACK_NS = 20000,
    /* Each ties in the ranks that share a communicator with one that is tied already. */
    MOST_PASSES = 16,
};

/* Quartz keeps well within this; more is noise. */
static const double MOST_DRIFT = 1e-3;

/* To be added to a time on a host's own clock. */
struct correction {
    double offset_ns;
    double drift;
};

/* What one meeting says of the correction at one time. */
struct point {
    double at_ns;
    double likely_ns;
    double least_ns;
    double most_ns;
};

struct weighted {
    double value;
    double weight;
};

struct aligner {
    struct id_table meetings; /* key -> struct interval, as the first aligned member saw it */
    GHashTable *hosts;        /* name -> struct correction */
};

static double correction_at(struct correction correction, double at_ns)
{
    return correction.offset_ns + correction.drift * at_ns;
}

static const struct meeting_chunk *meeting_at(const struct process *process, size_t index)
{
    return &g_array_index(process->communication->meetings, struct meeting_chunk, index);
}

static uint64_t key_of(const struct process *process, const struct meeting_chunk *meeting)
{
    return collective_key(process, meeting->communicator, meeting->number);
}

static struct interval time_of(const struct process *process, const struct meeting_chunk *meeting)
{
    return (struct interval){process->start_ns + store_time_ns(process->store, meeting->start),
                             process->start_ns + store_time_ns(process->store, meeting->end)};
}

static GArray *compare_with_aligned(const struct aligner *aligner, const struct process *process)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(struct point));

    for (size_t i = 0; i < process->communication->meetings->len; i++) {
        const struct interval own = time_of(process, meeting_at(process, i));
        const struct interval *other =
            id_table_find(&aligner->meetings, key_of(process, meeting_at(process, i)));

        if (other)
            g_array_append_val(
                points, ((struct point){(double)own.end_ns, (double)(other->end_ns - own.end_ns),
                                        (double)(other->start_ns - own.end_ns),
                                        (double)(other->end_ns - own.start_ns)}));
    }
    return points;
}

static int by_value(const void *a, const void *b)
{
    const struct weighted *left = a;
    const struct weighted *right = b;

    return COMPARE(left->value, right->value);
}

/* 0 of none. */
static double weighted_median(struct weighted *all, size_t count)
{
    double left = 0;

    qsort(all, count, sizeof *all, by_value);
    for (size_t i = 0; i < count; i++)
        left += all[i].weight / 2;
    for (size_t i = 0; i < count; i++)
        if ((left -= all[i].weight) <= 0)
            return all[i].value;
    return 0;
}

/* The median slope between points half the list apart; the further in time, the more it counts. */
static double fit_drift(const struct point *points, size_t count, struct weighted *scratch)
{
    enum { FEWEST_POINTS = 6 };
    const size_t half = (count + 1) / 2;
    size_t slopes = 0;

    for (size_t i = 0; count >= FEWEST_POINTS && i + half < count; i++) {
        const double apart_ns = points[i + half].at_ns - points[i].at_ns;

        if (apart_ns > 0)
            scratch[slopes++] = (struct weighted){
                (points[i + half].likely_ns - points[i].likely_ns) / apart_ns, apart_ns};
    }
    const double drift = weighted_median(scratch, slopes);

    return fabs(drift) <= MOST_DRIFT ? drift : 0;
}

/* How far the correction must rise, and how far it may, to be within every bound. */
static struct point leeway(const GArray *points, struct correction correction)
{
    struct point all = {.least_ns = -HUGE_VAL, .most_ns = HUGE_VAL};

    for (size_t i = 0; i < points->len; i++) {
        const struct point *point = &g_array_index(points, struct point, i);

        all.least_ns = MAX(all.least_ns, point->least_ns - correction_at(correction, point->at_ns));
        all.most_ns = MIN(all.most_ns, point->most_ns - correction_at(correction, point->at_ns));
    }
    return all;
}

static struct correction fit(const GArray *points)
{
    const struct point *all = (const void *)points->data;
    g_autofree struct weighted *scratch = g_new(struct weighted, points->len);
    struct correction correction = {.drift = fit_drift(all, points->len, scratch)};

    for (size_t i = 0; i < points->len; i++)
        scratch[i] = (struct weighted){all[i].likely_ns - correction.drift * all[i].at_ns, 1};
    correction.offset_ns = weighted_median(scratch, points->len);

    const struct point room = leeway(points, correction);

    if (room.least_ns <= room.most_ns)
        correction.offset_ns += CLAMP(0, room.least_ns, room.most_ns);
    return correction;
}

static void apply(struct process *process, struct correction correction)
{
    struct process_store *store = process->store;
    const double shift_ns = correction_at(correction, (double)process->start_ns);

    process->start_ns += llround(CLAMP(shift_ns, (double)-MAX_TIME, (double)MAX_TIME));
    store->scale =
        (uint64_t)((int64_t)store->scale + llround((double)store->scale * correction.drift));
    process->end_ns = MAX(process->end_ns + llround((double)process->end_ns * correction.drift),
                          store_time_ns(store, store->status.end));
}

static void adopt(struct aligner *aligner, struct process *process, struct correction correction)
{
    apply(process, correction);
    if (!g_hash_table_contains(aligner->hosts, process->host)) {
        struct correction *kept = g_new(struct correction, 1);

        *kept = correction;
        g_hash_table_insert(aligner->hosts, (void *)process->host, kept);
    }
    for (size_t i = 0; i < process->communication->meetings->len; i++) {
        const uint64_t key = key_of(process, meeting_at(process, i));

        if (!id_table_find(&aligner->meetings, key)) {
            struct interval *time = g_new(struct interval, 1);

            *time = time_of(process, meeting_at(process, i));
            id_table_insert(&aligner->meetings, key, time);
        }
    }
}

/* False if it shares no meeting with the processes that have been aligned. */
static bool tie_in(struct aligner *aligner, struct process *process)
{
    g_autoptr(GArray) points = compare_with_aligned(aligner, process);
    const struct correction *of_host = g_hash_table_lookup(aligner->hosts, process->host);

    if (points->len == 0)
        return false;
    const struct point room = of_host ? leeway(points, *of_host) : (struct point){0};

    adopt(aligner, process,
          of_host && room.least_ns <= SLACK_NS && room.most_ns >= -SLACK_NS ? *of_host
                                                                            : fit(points));
    return true;
}

static void number_generations(const struct run *run)
{
    const struct process *previous = NULL;

    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        if (!process->communication)
            continue;
        if (previous && previous->rank == process->rank)
            process->communication->generation = previous->communication->generation + 1;
        previous = process;
    }
}

void clocks_align(struct run *run)
{
    struct aligner aligner = {.hosts =
                                  g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    g_autofree bool *is_done = g_new0(bool, run->processes->len);
    const struct process *reference = NULL;
    bool goes_on = true;

    number_generations(run);
    for (int pass = 0; goes_on && pass < MOST_PASSES; pass++) {
        goes_on = false;
        for (size_t i = 0; i < run->processes->len; i++) {
            struct process *process = run_process(run, i);

            if (is_done[i] || !process->communication)
                continue;
            reference = reference ? reference : process;
            if (process->rank == reference->rank)
                adopt(&aligner, process, (struct correction){0});
            goes_on |= is_done[i] = process->rank == reference->rank || tie_in(&aligner, process);
        }
    }
    for (size_t i = 0; i < run->processes->len; i++) {
        struct process *process = run_process(run, i);
        const struct correction *of_host = g_hash_table_lookup(aligner.hosts, process->host);

        run->unaligned += !is_done[i] && process->communication;
        if (!is_done[i] && of_host)
            apply(process, *of_host);
    }
    id_table_clear(&aligner.meetings, g_free);
    g_hash_table_unref(aligner.hosts);
}
