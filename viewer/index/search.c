#include "index/search.h"

#include <string.h>

#include "present/words.h"
#include "trace/text.h"

static char *folded(const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_autofree char *normal = g_utf8_normalize(printable, -1, G_NORMALIZE_ALL);

    return g_utf8_casefold(normal, -1);
}

static bool holds(const char *text, const char *wanted)
{
    g_autofree char *plain = text ? folded(text) : NULL;

    return plain && strstr(plain, wanted);
}

static bool site_matches(const struct site *site, const char *wanted)
{
    const char *colon = strrchr(wanted, ':');
    g_autofree char *label = site_label(site);

    if (site->file && colon && g_ascii_isdigit(colon[1])) {
        g_autofree char *place = g_strdup_printf("%s:%u", site->file, site->line);
        g_autofree char *plain = folded(place);

        return g_str_has_suffix(plain, wanted);
    }
    return holds(label, wanted) || holds(site->function, wanted) || holds(site->device, wanted) ||
           (strchr(wanted, '/') && holds(site->file, wanted));
}

static uint64_t kinds_called(const char *wanted)
{
    uint64_t kinds = 0;

    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        if (kind_has(kind, TRAIT_LISTED) || kind == KIND_FORK)
            if (g_ascii_strcasecmp(wanted, kind_label(kind)) == 0 ||
                g_ascii_strcasecmp(wanted, kind_name(kind)) == 0 ||
                g_ascii_strcasecmp(wanted, construct_word(kind)) == 0)
                kinds |= KIND_BIT(kind);
    return kinds;
}

/* A kind's name is no text to look for in code: "for" would find every CalcForce. */
struct matches search_matches(const struct trace *trace, const char *text)
{
    g_autofree char *wanted = g_strstrip(folded(text));
    g_autofree uint8_t *sites = g_new0(uint8_t, trace->sites->len);
    struct matches matches = {.kinds = kinds_called(wanted)};
    bool any = matches.kinds != 0;

    for (guint i = 0; *wanted && i < trace->sites->len; i++) {
        const struct site *site = trace_site(trace, i);

        sites[i] = (!matches.kinds || site->name) && site_matches(site, wanted);
        any |= sites[i];
    }
    if (any)
        matches.sites = g_bytes_new_take(g_steal_pointer(&sites), trace->sites->len);
    return matches;
}

void matches_set(struct matches *matches, const struct matches *from)
{
    g_bytes_unref(matches->sites);
    *matches = from ? (struct matches){g_bytes_ref(from->sites), from->kinds} : (struct matches){0};
}

/* Chunks only repeat their loop's site, and a barrier in a region that of the region. */
static bool is_hit(const struct situation *situation, const void *context)
{
    const struct matches *matches = context;
    const enum kind kind = situation->kind;
    const uint32_t site = situation_own_site(situation);

    if (matches->kinds & KIND_BIT(kind))
        return true;
    if (!kind_has(kind, TRAIT_LISTED) || kind == KIND_CHUNK ||
        (kind == KIND_BARRIER && site == situation->region))
        return false;
    return site != NO_SITE && ((const uint8_t *)g_bytes_get_data(matches->sites, NULL))[site];
}

uint64_t search_count(const struct index *index, const struct matches *matches, const bool *shown)
{
    uint64_t count = 0;

    for (guint p = 0; p < index->parts->len; p++) {
        const struct part *part = g_ptr_array_index(index->parts, p);
        const struct piece *piece = shown[part->owner->run] ? part_piece(part) : NULL;

        for (guint i = 0; piece && i < piece->situations->len; i++)
            if (is_hit(piece_situation(piece, i), matches))
                count += g_array_index(piece->totals, struct situation_total, i).begun;
    }
    return count;
}

static bool step_once(const struct index *index, const struct hunt *hunt, const bool *shown,
                      struct search_position from, struct sighting *best)
{
    bool seen = false;

    for (size_t n = 0; n < index->lane_count; n++) {
        const struct lane_index *lane =
            &index->lanes[hunt->backward ? index->lane_count - 1 - n : n];
        struct interval range = {from.time_ns + (lane->id <= from.lane),
                                 seen ? best->time_ns : INT64_MAX};

        if (hunt->backward)
            range = (struct interval){seen ? best->time_ns + 1 : 0,
                                      from.time_ns + (lane->id < from.lane)};
        if (shown[lane->run])
            seen |= hunt_lane(lane, range, hunt, best);
    }
    return seen;
}

bool search_step(const struct index *index, const struct matches *matches, const bool *shown,
                 struct search_position from, bool backward, struct whereabouts *found)
{
    struct hunt hunt = {is_hit, matches, true, backward};
    struct search_position far_end = {backward ? 4 * MAX_TIME : 0, -1};
    struct sighting best;

    if (!step_once(index, &hunt, shown, from, &best) &&
        !step_once(index, &hunt, shown, far_end, &best))
        return false;
    *found = (struct whereabouts){best.lane, best.time_ns, best.situation.kind,
                                  situation_own_site(&best.situation)};
    return true;
}
