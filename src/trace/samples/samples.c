#include "trace/samples/samples.h"

#include "base/order.h"
#include "trace/samples/stored.h"

/* By the number that a sample has for its thread. */
static GHashTable *index_lanes(const struct process *process)
{
    GHashTable *lanes = g_hash_table_new(NULL, NULL);

    for (unsigned i = 0; i < process->lanes->len; i++) {
        struct lane *lane = process_lane(process, i);

        g_hash_table_insert(lanes, GUINT_TO_POINTER(lane->stored_number + 1), lane);
        if (lane->tid == process->pid)
            g_hash_table_insert(lanes, NULL, lane);
    }
    return lanes;
}

static int by_time(const void *a, const void *b)
{
    const struct stack_sample *left = a;
    const struct stack_sample *right = b;

    return COMPARE(left->time_ns, right->time_ns);
}

/* Sorts them, and frees the array. */
static struct stack_sample *take_unpaused(GArray *samples, const GArray *pauses, size_t *count)
{
    const struct interval *pause = (const struct interval *)pauses->data;
    struct stack_sample *all = (struct stack_sample *)samples->data;

    g_array_sort(samples, by_time);
    *count = 0;
    for (size_t i = 0, next = 0; i < samples->len; i++) {
        while (next < pauses->len && pause[next].end_ns <= all[i].time_ns)
            next++;
        if (next == pauses->len || all[i].time_ns < pause[next].start_ns)
            all[(*count)++] = all[i];
    }
    return (struct stack_sample *)g_array_free(samples, FALSE);
}

/* If nobody saw it die, a process only seems to end with its last event. */
static bool is_in_lane(const struct stack_sample *sample)
{
    return sample->lane && sample->time_ns >= sample->lane->start_ns &&
           (sample->time_ns <= sample->lane->end_ns || sample->lane->process->end_is_unknown);
}

struct samples *process_read_samples(const struct process *process)
{
    struct stored_samples *stored = stored_samples_read(process);
    g_autoptr(GHashTable) lanes = index_lanes(process);
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct stack_sample));
    GArray *outside = g_array_new(FALSE, FALSE, sizeof(struct stack_sample));
    /* So that the weights of a crafted file too can be added up. */
    int64_t spare_ns = MAX_TIME;

    for (unsigned i = 0; i < stored->samples->len; i++) {
        const struct stored_sample *from = &g_array_index(stored->samples, struct stored_sample, i);
        const bool is_outside = from->flags & SAMPLE_OUTSIDE;
        const struct stack_sample sample = {
            .time_ns = store_time_ns(process->store, from->time),
            .weight_ns = MIN((int64_t)from->weight_us * 1000, spare_ns),
            .lane = is_outside
                        ? NULL
                        : g_hash_table_lookup(lanes, GSIZE_TO_POINTER(from->thread_plus_one)),
            .frame = g_hash_table_lookup(stored->frames, GSIZE_TO_POINTER(from->frame)),
            .is_asleep = from->flags & SAMPLE_ASLEEP,
            .is_in_kernel = (from->flags & (SAMPLE_ASLEEP | SAMPLE_IN_KERNEL)) == SAMPLE_IN_KERNEL,
            .flushes_denormals = from->flags & SAMPLE_FLUSHES_DENORMALS,
            .has_met_denormals = from->flags & SAMPLE_MET_DENORMALS,
        };

        if (!sample.frame || !(is_outside || is_in_lane(&sample)))
            continue;
        spare_ns -= sample.weight_ns;
        g_array_append_val(is_outside ? outside : all, sample);
    }
    struct samples *samples = g_new(struct samples, 1);

    samples->stored = stored;
    samples->all = take_unpaused(all, process->pauses, &samples->count);
    samples->outside = take_unpaused(outside, process->pauses, &samples->outside_count);
    return samples;
}

void samples_free(struct samples *samples)
{
    stored_samples_free(samples->stored);
    g_free(samples->outside);
    g_free(samples->all);
    g_free(samples);
}
