#include "index/site_hues.h"

#include "analysis/compare/matching.h"
#include "base/order.h"

enum { ALL_HUES = (1U << HUES) - 1 };

/* One place in one run. */
struct member {
    struct candidate candidate; /* first, so that a partner leads back to its member */
    struct site_family *family;
};

/* A line's barriers and chunks come with the construct that it is known by. */
static int precedence(enum kind kind)
{
    if (!kind_has(kind, TRAIT_LISTED))
        return 0;
    return kind == KIND_BARRIER || kind_has(kind, TRAIT_STEP) ? 1 : 2 + KIND_COUNT - (int)kind;
}

static struct candidate *candidate_of(const struct index *index, GHashTable *members, uint32_t site)
{
    const struct site *place = places_of(index->places, site);
    struct member *member = g_hash_table_lookup(members, place);

    if (!member) {
        member = g_new0(struct member, 1);
        member->candidate.site = place;
        g_hash_table_insert(members, (void *)place, member);
    }
    return &member->candidate;
}

static void add_situation(const struct index *index, GHashTable *members,
                          const struct situation *situation, const struct situation_total *total)
{
    const uint32_t own = situation_own_site(situation);

    for (const struct site *named =
             situation->named == NO_SITE ? NULL : trace_site(index->trace, situation->named);
         named; named = named->parent)
        candidate_of(index, members, named->index)->work_ns += total->ns;
    if (situation->site != NO_SITE && situation_is_work(situation) &&
        state_is_drawn(situation->state))
        candidate_of(index, members, situation->site)->work_ns += total->ns;
    if (own == NO_SITE)
        return;
    struct candidate *candidate = candidate_of(index, members, own);

    if (precedence(situation->kind) > precedence(candidate->kind)) {
        candidate->kind = situation->kind;
        candidate->is_part_of_region = situation->kind == KIND_LOOP;
        candidate->count = 0;
    }
    if (situation->kind == candidate->kind)
        candidate->count += (double)total->begun;
}

/* By place. */
static GHashTable *members_of_run(const struct index *index, unsigned run)
{
    GHashTable *members = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    for (guint p = 0; p < index->parts->len; p++) {
        const struct part *part = g_ptr_array_index(index->parts, p);
        const struct piece *piece = part_piece(part);

        for (guint i = 0; part->owner->run == run && i < piece->situations->len; i++)
            add_situation(index, members, piece_situation(piece, i),
                          &g_array_index(piece->totals, struct situation_total, i));
    }
    return members;
}

static struct member *member_at(const struct index *index, GHashTable *members, uint32_t site)
{
    return g_hash_table_lookup(members, trace_site(index->trace, site));
}

static GPtrArray *code_candidates(const struct index *index, GHashTable *members)
{
    GPtrArray *candidates = g_ptr_array_new();

    for (uint32_t site = 0; site < index->trace->sites->len; site++) {
        struct member *member = member_at(index, members, site);

        if (member && !member->candidate.site->name) {
            member->candidate.partner = NULL;
            g_ptr_array_add(candidates, member);
        }
    }
    return candidates;
}

static void match_runs(const struct index *index, GHashTable *old, GHashTable *new)
{
    g_autoptr(GPtrArray) old_candidates = code_candidates(index, old);
    g_autoptr(GPtrArray) new_candidates = code_candidates(index, new);

    match_sites(old_candidates, new_candidates);
}

/* `by_name` has the families of the named regions so far. */
static void join_families(const struct index *index, GHashTable *members, GHashTable *by_name,
                          GPtrArray *families)
{
    for (uint32_t site = 0; site < index->trace->sites->len; site++) {
        struct member *member = member_at(index, members, site);

        if (!member)
            continue;
        const struct site *place = member->candidate.site;
        const struct member *partner = (const struct member *)member->candidate.partner;

        member->family = partner ? partner->family : g_hash_table_lookup(by_name, place);
        if (!member->family)
            g_ptr_array_add(families, member->family = g_new0(struct site_family, 1));
        if (place->name)
            g_hash_table_insert(by_name, (void *)place, member->family);
        member->family->site = site;
        member->family->time_ns += member->candidate.work_ns;
    }
}

static const struct site_family *family_in(const void *element)
{
    return *(struct site_family *const *)element;
}

static int by_place(const void *a, const void *b, void *trace)
{
    return places_compare(trace_site(trace, family_in(a)->site),
                          trace_site(trace, family_in(b)->site));
}

static int by_time(const void *a, const void *b)
{
    return COMPARE(family_in(b)->time_ns, family_in(a)->time_ns);
}

/* The first from `wanted` on that is free. Once none is, all are again. */
static uint8_t take_hue(unsigned *taken, unsigned wanted)
{
    if (*taken == ALL_HUES)
        *taken = 0;
    while (*taken >> wanted & 1)
        wanted = (wanted + 1) % HUES;
    *taken |= 1U << wanted;
    return (uint8_t)wanted;
}

/* Code goes round in order of time, so that the sites that matter most never share a hue. */
static void give_hues(const struct trace *trace, GPtrArray *families)
{
    unsigned taken = 0;

    g_ptr_array_sort_with_data(families, by_place, (void *)trace);
    for (guint i = 0; i < families->len; i++) {
        struct site_family *family = g_ptr_array_index(families, i);
        const char *name = trace_site(trace, family->site)->name;

        if (name && family->time_ns > 0)
            family->hue = take_hue(&taken, g_str_hash(name) % HUES);
    }
    g_ptr_array_sort(families, by_time);
    for (guint i = 0; i < families->len; i++) {
        struct site_family *family = g_ptr_array_index(families, i);

        if (!trace_site(trace, family->site)->name)
            family->hue = take_hue(&taken, 0);
    }
}

struct site_hues *site_hues_new(const struct index *index)
{
    const struct trace *trace = index->trace;
    struct site_hues *hues = g_new(struct site_hues, 1);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);

    *hues = (struct site_hues){
        g_ptr_array_new_with_free_func(g_free),
        g_new0(const struct site_family *, (size_t)trace->runs->len * trace->sites->len),
        trace->sites->len};
    for (unsigned run = 0; run < trace->runs->len; run++) {
        g_ptr_array_add(runs, members_of_run(index, run));
        if (run > 0)
            match_runs(index, runs->pdata[run - 1], runs->pdata[run]);
        join_families(index, runs->pdata[run], by_name, hues->ranked);
    }
    give_hues(trace, hues->ranked);
    for (unsigned run = 0; run < trace->runs->len; run++) {
        for (uint32_t site = 0; site < trace->sites->len; site++) {
            const struct member *member =
                member_at(index, runs->pdata[run], index_place(index, site));

            if (member)
                hues->families[run * hues->site_count + site] = member->family;
        }
    }
    return hues;
}

void site_hues_free(struct site_hues *hues)
{
    g_ptr_array_unref(hues->ranked);
    g_free(hues->families);
    g_free(hues);
}
