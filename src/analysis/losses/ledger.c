#include "analysis/losses/ledger.h"

#include <math.h>
#include <string.h>

void ledger_init(struct ledger *ledger, const struct trace *trace)
{
    *ledger =
        (struct ledger){.trace = trace, .sites = g_new0(struct site_ledger *, trace->sites->len)};
    ledger->outside = g_new0(struct site_ledger, 1);
    ledger->outside->profile.site = trace_site(trace, 0);
}

void site_ledger_free(void *site)
{
    struct site_profile *profile = site;

    if (!profile)
        return;
    for (int kind = 0; kind < KIND_COUNT; kind++)
        g_free(profile->constructs[kind]);
    g_free(profile->chunk_iterations);
    g_free(profile->members);
    g_free(site);
}

void ledger_clear(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->trace->sites->len; i++)
        site_ledger_free(ledger->sites[i]);
    g_free(ledger->sites);
    site_ledger_free(ledger->outside);
    id_table_clear(&ledger->stretches, g_free);
}

struct site_ledger *ledger_create_site(struct ledger *ledger, uint32_t index)
{
    struct site_ledger *site = g_new0(struct site_ledger, 1);

    site->profile.site = trace_site(ledger->trace, index);
    ledger->sites[index] = site;
    return site;
}

struct stretch *ledger_stretch(struct ledger *ledger, uint32_t after, uint32_t before)
{
    uint64_t id = (uint64_t)after << 32 | before;
    struct stretch *stretch = id_table_find(&ledger->stretches, id);

    if (!stretch) {
        stretch = g_new0(struct stretch, 1);
        stretch->after = after;
        stretch->before = before;
        id_table_insert(&ledger->stretches, id, stretch);
    }
    return stretch;
}

void site_ledger_grow_members(struct site_ledger *site, unsigned count)
{
    struct site_profile *profile = &site->profile;

    profile->members = g_renew(struct member_profile, profile->members, count);
    memset(&profile->members[profile->member_count], 0,
           (count - profile->member_count) * sizeof *profile->members);
    profile->member_count = count;
}

struct histogram *histogram_new(void)
{
    struct histogram *histogram = g_new(struct histogram, 1);

    *histogram = (struct histogram){.least = UINT64_MAX};
    return histogram;
}

struct construct_profile *construct_profile_new(void)
{
    struct construct_profile *construct = g_new(struct construct_profile, 1);

    *construct = (struct construct_profile){.durations_ns.least = UINT64_MAX};
    return construct;
}

void construct_keep_if_long(struct construct_profile *construct, struct instance instance)
{
    for (int i = 0; i < LONGEST_KEPT; i++) {
        if (instance_ns(instance) > instance_ns(construct->longest[i])) {
            struct instance shorter = construct->longest[i];

            construct->longest[i] = instance;
            instance = shorter;
        }
    }
}

void construct_keep_suspect(struct construct_profile *construct, struct suspect suspect)
{
    int at = SUSPECTS_KEPT;

    for (; at > 0 && suspect.measure_ns > construct->suspects[at - 1].measure_ns; at--)
        if (at < SUSPECTS_KEPT)
            construct->suspects[at] = construct->suspects[at - 1];
    if (at < SUSPECTS_KEPT)
        construct->suspects[at] = suspect;
}

void ledger_close(struct ledger *process, struct interval life)
{
    const struct presence presence = {1, life, (double)(life.end_ns - life.start_ns)};
    size_t position = 0;

    for (size_t i = 0; i < process->trace->sites->len; i++)
        if (process->sites[i] && !process->sites[i]->combined_with)
            process->sites[i]->presence = presence;
    process->outside->presence = presence;
    for (struct stretch *stretch; (stretch = id_table_next(&process->stretches, &position));)
        stretch->presence = presence;
}

static void add_histogram(struct histogram *sum, const struct histogram *part)
{
    sum->least = MIN(sum->least, part->least);
    sum->most = MAX(sum->most, part->most);
    sum->count += part->count;
    sum->sum += part->sum;
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        sum->buckets[i] += part->buckets[i];
}

static void add_presence(struct presence *sum, const struct presence *part, double weight)
{
    if (part->processes == 0)
        return;
    if (sum->processes == 0 || part->range.start_ns < sum->range.start_ns)
        sum->range.start_ns = part->range.start_ns;
    sum->range.end_ns = MAX(sum->range.end_ns, part->range.end_ns);
    sum->processes += part->processes;
    sum->weighted_ns += weight * part->weighted_ns;
}

static void add_constructs(struct site_profile *sum, const struct site_profile *part)
{
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        const struct construct_profile *construct = part->constructs[kind];

        if (!construct)
            continue;
        if (!sum->constructs[kind])
            sum->constructs[kind] = construct_profile_new();
        add_histogram(&sum->constructs[kind]->durations_ns, &construct->durations_ns);
        for (int i = 0; i < LONGEST_KEPT; i++)
            construct_keep_if_long(sum->constructs[kind], construct->longest[i]);
        measures_merge(&sum->constructs[kind]->measures, &construct->measures);
        for (int i = 0; i < SUSPECTS_KEPT; i++)
            construct_keep_suspect(sum->constructs[kind], construct->suspects[i]);
    }
    if (part->chunk_iterations) {
        if (!sum->chunk_iterations)
            sum->chunk_iterations = histogram_new();
        add_histogram(sum->chunk_iterations, part->chunk_iterations);
    }
}

static void add_site(struct site_ledger *sum, const struct site_ledger *part, double weight)
{
    for (int i = 0; i < CLASS_COUNT; i++)
        sum->profile.time_ns[i] += part->profile.time_ns[i];
    for (int i = 0; i < CAUSE_COUNT; i++)
        loss_merge(&sum->losses[i], &part->losses[i], weight);
    for (int i = 0; i < KIND_COUNT; i++)
        sum->runs[i] += part->runs[i];
    for (unsigned i = part->profile.member_count; i-- > 0;) {
        struct member_profile *member = site_member(sum, i);

        member->work_ns += part->profile.members[i].work_ns;
        member->phase_work_ns += part->profile.members[i].phase_work_ns;
        member->heaviest += part->profile.members[i].heaviest;
    }
    if (part->profile.region)
        sum->profile.region = part->profile.region;
    if (part->outer_region)
        sum->outer_region = part->outer_region;
    add_constructs(&sum->profile, &part->profile);
    add_presence(&sum->presence, &part->presence, weight);
    site_note_dispatch(sum, part->quickest_dispatch_ns);
#define X(name) sum->name += part->name;
    FOR_EACH_SITE_SUM(X)
#undef X
}

void stretch_add(struct stretch *sum, const struct stretch *part, double weight)
{
    sum->count += part->count;
    sum->duration_ns += part->duration_ns;
    for (int i = 0; i < CLASS_COUNT; i++)
        sum->delay_ns[i] += part->delay_ns[i];
    add_presence(&sum->presence, &part->presence, weight);
    if (loss_merge(&sum->loss, &part->loss, weight)) {
        sum->name = part->name;
        sum->orphan = part->orphan;
    }
}

static void add_stretches(struct ledger *sum, const struct id_table *stretches, double weight)
{
    size_t position = 0;

    for (const struct stretch *part; (part = id_table_next(stretches, &position));)
        stretch_add(ledger_stretch(sum, part->after, part->before), part, weight);
}

void ledger_add(struct ledger *sum, const struct ledger *part, double weight)
{
    /* Nothing shows how processes wait for each other, so the longest path of any one stands. */
    bool longest = part->critical_path_ns > sum->critical_path_ns;

    for (uint32_t i = 0; i < sum->trace->sites->len; i++) {
        const struct site_ledger *site = part->sites[i];

        if (site) {
            const struct site_ledger *named = site->combined_with ? site->combined_with : site;

            add_site(ledger_site(sum, named->profile.site->index), site, weight);
        }
        if (longest && sum->sites[i])
            sum->sites[i]->profile.critical_ns = site ? site->profile.critical_ns : 0;
    }
    for (int i = 0; i < CLASS_COUNT; i++)
        sum->time_ns[i] += part->time_ns[i];
    add_site(sum->outside, part->outside, weight);
    add_stretches(sum, &part->stretches, weight);
    sum->critical_path_ns = MAX(sum->critical_path_ns, part->critical_path_ns);
    sum->critical_path_lost |= part->critical_path_lost;
    sum->accounted_ns += part->accounted_ns;
}

/* The gains of processes that follow each other add up; those of ones side by side do not. */
static void settle_gain(struct loss *loss, const struct presence *presence)
{
    double range_ns = (double)(presence->range.end_ns - presence->range.start_ns);

    if (presence->weighted_ns > range_ns)
        loss->gain_ns *= range_ns / presence->weighted_ns;
}

static void name_after_if_run(struct site_ledger *site, enum kind kind)
{
    if (!site->profile.kind && (site->runs[kind] || site_spans(site, kind))) {
        site->profile.kind = kind;
        site->profile.count = MAX(site->runs[kind], 1);
    }
}

static void finish_site(struct site_ledger *site)
{
    /* One line can be several constructs: a `parallel for` is a region, a loop and a barrier. */
    static const enum kind most_telling_first[] = {
        KIND_LOOP,    KIND_SECTIONS, KIND_TASK,   KIND_CRITICAL, KIND_LOCK,
        KIND_ORDERED, KIND_PARALLEL, KIND_SINGLE, KIND_MASKED,
    };

    for (size_t i = 0; i < G_N_ELEMENTS(most_telling_first); i++)
        name_after_if_run(site, most_telling_first[i]);
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        if (kind_has(kind, TRAIT_SITE))
            name_after_if_run(site, kind);
    for (int i = 0; i < CAUSE_COUNT; i++)
        settle_gain(&site->losses[i], &site->presence);
    site->profile.processes = site->presence.processes;
}

void ledger_finish(struct ledger *sum)
{
    size_t position = 0;

    for (size_t i = 0; i < sum->trace->sites->len; i++)
        if (sum->sites[i])
            finish_site(sum->sites[i]);
    finish_site(sum->outside);
    for (struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));)
        settle_gain(&stretch->loss, &stretch->presence);
}

int64_t ledger_move_to_tracer(struct ledger *ledger, struct site_ledger *site, enum time_class from,
                              double wanted_ns)
{
    const struct loss *loss = &site->losses[CLASSES[from].cause];
    const int64_t ns =
        llround(MIN(wanted_ns, (double)MIN(site->profile.time_ns[from], ledger->time_ns[from])));

    if (ns <= 0)
        return 0;
    move_time(ledger->time_ns, from, CLASS_TRACER, ns);
    site_blame(site, from, -ns, loss->lost_ns > 0 ? loss->gain_ns / (double)loss->lost_ns : 0);
    site->profile.time_ns[CLASS_TRACER] += ns;
    return ns;
}
