#include "analysis/estimate/scaling.h"

#include <math.h>

/* For the region beside serial code, where that lies beyond the excerpt. */
#define UNSEEN_REGION (NO_REGION - 1)

static void scale_ns(int64_t *ns, double weight)
{
    *ns = llround((double)*ns * weight);
}

/* `sum` is where the count is going. */
static uint64_t scale_count(struct scaling *scaling, const void *sum, uint64_t count, double weight)
{
    if (count == 0)
        return 0;
    double *remainder = id_table_find(&scaling->remainders, (uintptr_t)sum);
    if (!remainder) {
        remainder = g_new0(double, 1);
        id_table_insert(&scaling->remainders, (uintptr_t)sum, remainder);
    }
    const double exact = MIN((double)count * weight + *remainder, (double)MAX_TIME);
    const uint64_t whole = (uint64_t)MAX(llround(exact), 0);

    *remainder = exact - (double)whole;
    return whole;
}

void measures_scale(struct measures *measures, double factor)
{
    *measures = (struct measures){measures->count * factor, measures->sum_ns * factor,
                                  measures->squares * factor};
}

void histogram_set_count(struct histogram *histogram, uint64_t count)
{
    const double factor = (double)count / (double)histogram->count;
    uint64_t below = 0;
    uint64_t scaled_below = 0;

    for (int i = 0; i < HISTOGRAM_BUCKETS; i++) {
        below += histogram->buckets[i];
        const uint64_t scaled =
            below == histogram->count ? count : (uint64_t)llround((double)below * factor);

        histogram->buckets[i] = scaled - scaled_below;
        scaled_below = scaled;
    }
    histogram->sum *= factor;
    histogram->count = count;
}

static void scale_histogram(struct scaling *scaling, const void *sum, struct histogram *histogram,
                            double weight)
{
    if (histogram->count > 0)
        histogram_set_count(histogram, scale_count(scaling, sum, histogram->count, weight));
}

static void scale_loss(struct loss *loss, double weight)
{
    scale_ns(&loss->lost_ns, weight);
    loss->gain_ns *= weight;
}

static void scale_profile(struct scaling *scaling, const struct site_profile *sum,
                          struct site_profile *profile, double weight)
{
    for (int i = 0; i < CLASS_COUNT; i++)
        scale_ns(&profile->time_ns[i], weight);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        struct construct_profile *construct = profile->constructs[kind];

        if (!construct)
            continue;
        scale_histogram(scaling, &sum->constructs[kind], &construct->durations_ns, weight);
        measures_scale(&construct->measures, weight);
    }
    if (profile->chunk_iterations)
        scale_histogram(scaling, &sum->chunk_iterations, profile->chunk_iterations, weight);
    for (struct member_profile *member = profile->members;
         member && member < profile->members + profile->member_count; member++) {
        scale_ns(&member->work_ns, weight);
        scale_ns(&member->phase_work_ns, weight);
        member->heaviest = scale_count(scaling, &sum->members, member->heaviest, weight);
    }
}

static void scale_site(struct scaling *scaling, const struct site_ledger *sum,
                       struct site_ledger *site, double weight)
{
    scale_profile(scaling, &sum->profile, &site->profile, weight);
    for (int i = 0; i < CAUSE_COUNT; i++)
        scale_loss(&site->losses[i], weight);
    for (int i = 0; i < KIND_COUNT; i++)
        site->runs[i] = scale_count(scaling, &sum->runs[i], site->runs[i], weight);
#define X(name) site->name *= weight;
    FOR_EACH_SITE_SUM(X)
#undef X
}

static void scale_stretches(struct scaling *scaling, struct ledger *part,
                            const struct excerpt *excerpt, double weight)
{
    size_t position = 0;

    for (struct stretch *stretch; (stretch = id_table_next(&part->stretches, &position));) {
        if (stretch->after == NO_REGION && excerpt->resumes)
            stretch->after = UNSEEN_REGION;
        if (stretch->before == NO_REGION && excerpt->breaks_off) {
            stretch->before = UNSEEN_REGION;
            stretch->count = 0;
        }
        stretch->count =
            scale_count(scaling, ledger_stretch(scaling->sum, stretch->after, stretch->before),
                        stretch->count, weight);
        stretch->duration_ns *= weight;
        for (int i = 0; i < CLASS_COUNT; i++)
            stretch->delay_ns[i] *= weight;
        scale_loss(&stretch->loss, weight);
    }
}

void scaling_add(struct scaling *scaling, struct ledger *part, const struct excerpt *excerpt,
                 double weight)
{
    struct ledger *sum = scaling->sum;

    for (uint32_t i = 0; i < part->trace->sites->len; i++) {
        struct site_ledger *site = part->sites[i];

        if (!site)
            continue;
        struct site_ledger *into = ledger_site(sum, i);

        /* Not every excerpt can tell, so the two are joined later. */
        if (site->combined_with)
            into->combined_with = ledger_site(sum, site->combined_with->profile.site->index);
        site->combined_with = NULL;
        into->profile.critical_ns += llround((double)site->profile.critical_ns * weight);
        scale_site(scaling, into, site, weight);
    }
    scale_site(scaling, sum->outside, part->outside, weight);
    scale_stretches(scaling, part, excerpt, weight);
    for (int i = 0; i < CLASS_COUNT; i++)
        scale_ns(&part->time_ns[i], weight);
    /* Excerpts follow each other, so their paths add up. */
    sum->critical_path_ns += llround((double)part->critical_path_ns * weight);
    part->critical_path_ns = 0;
    ledger_add(sum, part, 1);
}

void scaling_add_thread(struct scaling *scaling, struct thread_profile *sum,
                        const struct thread_profile *part, double weight)
{
#define ADD_TIME(field) sum->field += llround((double)part->field * weight)
#define ADD_COUNT(field) sum->field += scale_count(scaling, &sum->field, part->field, weight)
    if (sum->starts == 0)
        sum->first_delay_ns = part->first_delay_ns;
    if (part->cpu >= 0)
        sum->cpu = part->cpu;
    sum->sleeps += part->sleeps * weight;
    ADD_TIME(work_ns);
    ADD_TIME(running_ns);
    ADD_TIME(preempted_ns);
    ADD_TIME(system_ns);
    ADD_TIME(spun_ns);
    ADD_TIME(total_delay_ns);
    ADD_COUNT(page_faults);
    ADD_COUNT(preemptions);
    ADD_COUNT(migrations);
    ADD_COUNT(starts);
    ADD_COUNT(last_starts);
#undef ADD_TIME
#undef ADD_COUNT
}

static bool is_cut(const struct stretch *stretch)
{
    return stretch->after == UNSEEN_REGION || stretch->before == UNSEEN_REGION;
}

/* The most frequent whole stretch that it may be a part of; failing that, one beside site 0. */
static struct stretch *likeliest_whole(struct ledger *sum, const struct stretch *cut)
{
    struct stretch *best = NULL;
    size_t position = 0;

    for (struct stretch *other; (other = id_table_next(&sum->stretches, &position));)
        if (!is_cut(other) && (!best || other->count > best->count) &&
            (cut->after == UNSEEN_REGION ? other->after != NO_REGION
                                         : other->after == cut->after) &&
            (cut->before == UNSEEN_REGION ? other->before != NO_REGION
                                          : other->before == cut->before))
            best = other;
    return best ? best
                : ledger_stretch(sum, cut->after == UNSEEN_REGION ? 0 : cut->after,
                                 cut->before == UNSEEN_REGION ? 0 : cut->before);
}

void scaling_finish(struct scaling *scaling)
{
    struct ledger *sum = scaling->sum;
    g_autoptr(GPtrArray) cut = g_ptr_array_new_with_free_func(g_free);
    size_t position = 0;

    for (struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));)
        if (is_cut(stretch))
            g_ptr_array_add(cut, stretch);
    for (unsigned i = 0; i < cut->len; i++) {
        const struct stretch *part = cut->pdata[i];

        id_table_remove(&sum->stretches, (uint64_t)part->after << 32 | part->before);
        stretch_add(likeliest_whole(sum, part), part, 1);
    }
    position = 0;
    for (struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));)
        stretch->count = MAX(stretch->count, 1);
    id_table_clear(&scaling->remainders, g_free);
}
