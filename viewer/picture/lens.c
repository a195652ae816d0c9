#include "picture/lens.h"

static const struct site *named_site(const struct lens *lens, const struct activity *activity)
{
    return activity->named == NO_SITE ? NULL : trace_site(lens->trace, activity->named);
}

static bool is_within(const struct site *inner, uint32_t outer)
{
    while (inner && inner->index != outer)
        inner = inner->parent;
    return inner != NULL;
}

static bool in_row(const struct lens *lens, const struct row_content *row,
                   const struct activity *activity)
{
    return row->site == NO_SITE || activity->region == row->site || activity->task == row->site ||
           is_within(named_site(lens, activity), row->site);
}

static bool is_focused(const struct lens *lens, uint32_t site)
{
    return site != NO_SITE && ((const uint8_t *)g_bytes_get_data(lens->focused, NULL))[site];
}

static bool named_in_focus(const struct lens *lens, const struct site *site)
{
    while (site && !is_focused(lens, site->index))
        site = site->parent;
    return site != NULL;
}

static bool in_focus(const struct lens *lens, const struct activity *activity)
{
    return lens->focus == FOCUS_OFF || is_focused(lens, activity->site) ||
           is_focused(lens, activity->region) || is_focused(lens, activity->task) ||
           named_in_focus(lens, named_site(lens, activity));
}

static unsigned unfocused_ink(const struct lens *lens)
{
    return lens->focus == FOCUS_ONLY ? INK_BLANK : INK_DIMMED;
}

unsigned lens_site_ink(const struct lens *lens, uint32_t site)
{
    if (site == NO_SITE)
        return INK_PLAIN;
    return INK_HUE + (lens->census ? lens->census->sites[site].hue : site % HUES);
}

static unsigned core_ink(const struct activity *activity)
{
    return activity->cpu < 0 ? INK_PLAIN : INK_HUE + hue_of_number(activity->cpu);
}

static unsigned data_ink(const struct activity *activity)
{
    return activity->data_hue == NO_HUE ? INK_PLAIN : INK_HUE + activity->data_hue;
}

static unsigned bar_ink(const struct lens *lens, const struct activity *activity)
{
    if (!state_is_drawn(activity->state))
        return INK_BLANK;
    if (!in_focus(lens, activity))
        return unfocused_ink(lens);
    if (lens->coloring == COLOR_BY_STATE)
        return activity->state;
    if (!activity_is_work(activity))
        return INK_WAITING;
    if (lens->coloring == COLOR_BY_SITE)
        return lens_site_ink(lens, activity->site);
    return lens->coloring == COLOR_BY_CORE ? core_ink(activity) : data_ink(activity);
}

const struct site *lens_band_site(const struct lens *lens, const struct row_content *row,
                                  const struct activity *activity, int band)
{
    const struct site *site = named_site(lens, activity);
    int depth = 0;

    if (row->site != NO_SITE)
        return is_within(site, row->site) ? trace_site(lens->trace, row->site) : NULL;
    for (const struct site *outer = site; outer; outer = outer->parent)
        depth++;
    if (band >= depth)
        return NULL;
    /* The lowest band has the innermost region, however deep that is. */
    for (; band < row->bands - 1 && depth - 1 > band; depth--)
        site = site->parent;
    return site;
}

/* An activity knows only its innermost data id, which says nothing of the regions further out. */
static bool shares_data_id(const struct lens *lens, const struct activity *activity,
                           const struct site *site)
{
    const struct site *inner = named_site(lens, activity);

    for (int distance = 0; inner && inner != site && distance < activity->data_distance; distance++)
        inner = inner->parent;
    return inner == site;
}

static unsigned band_ink(const struct lens *lens, const struct activity *activity,
                         const struct site *site)
{
    if (!site)
        return INK_BLANK;
    if (lens->focus != FOCUS_OFF && !named_in_focus(lens, site))
        return unfocused_ink(lens);
    if (lens->coloring == COLOR_BY_CORE)
        return core_ink(activity);
    if (lens->coloring == COLOR_BY_DATA)
        return shares_data_id(lens, activity, site) ? data_ink(activity) : INK_PLAIN;
    return lens_site_ink(lens, site->index);
}

unsigned line_ink(enum kind kind)
{
    static const uint8_t inks[KIND_COUNT] = {
        [KIND_LOOP] = INK_LOOP,     [KIND_CHUNK] = INK_CHUNK, [KIND_SECTION] = INK_SECTION,
        [KIND_SINGLE] = INK_SINGLE, [KIND_MARK] = INK_MARK,
    };

    return inks[kind];
}

struct inks lens_inks(const struct lens *lens, const struct row_content *row,
                      const struct activity *activity)
{
    struct inks inks = {0};

    if (!in_row(lens, row, activity))
        return inks;
    inks.track[BAR_TRACK] = bar_ink(lens, activity);
    for (int band = 0; band < row->bands; band++)
        inks.track[1 + band] = band_ink(lens, activity, lens_band_site(lens, row, activity, band));
    if (in_focus(lens, activity))
        inks.line = line_ink(activity->kind);
    return inks;
}

bool lens_equal(const struct lens *a, const struct lens *b)
{
    return a->census == b->census && a->coloring == b->coloring && a->palette == b->palette &&
           a->focus == b->focus && (a->focus == FOCUS_OFF || a->focused == b->focused);
}
