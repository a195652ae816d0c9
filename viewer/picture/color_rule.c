#include "picture/color_rule.h"

static const struct site *named_site(const struct color_rule *rule,
                                     const struct situation *situation)
{
    return situation->named == NO_SITE ? NULL : trace_site(rule->trace, situation->named);
}

static bool is_within(const struct site *inner, uint32_t outer)
{
    while (inner && inner->index != outer)
        inner = inner->parent;
    return inner != NULL;
}

static bool in_row(const struct color_rule *rule, const struct row_content *row,
                   const struct situation *situation)
{
    return row->site == NO_SITE || situation->region == row->site || situation->task == row->site ||
           is_within(named_site(rule, situation), row->site);
}

static bool is_focused(const struct color_rule *rule, uint32_t site)
{
    return site != NO_SITE && ((const uint8_t *)g_bytes_get_data(rule->focused, NULL))[site];
}

static bool named_in_focus(const struct color_rule *rule, const struct site *site)
{
    while (site && !is_focused(rule, site->index))
        site = site->parent;
    return site != NULL;
}

static bool in_focus(const struct color_rule *rule, const struct situation *situation)
{
    return rule->focus == FOCUS_OFF || (rule->focused_kinds & situation_kinds(situation)) ||
           is_focused(rule, situation->site) || is_focused(rule, situation->region) ||
           is_focused(rule, situation->task) || named_in_focus(rule, named_site(rule, situation));
}

static unsigned unfocused_ink(const struct color_rule *rule)
{
    return rule->focus == FOCUS_ONLY ? INK_BLANK : INK_DIMMED;
}

unsigned color_rule_site_ink(const struct color_rule *rule, unsigned run, uint32_t site)
{
    if (site == NO_SITE)
        return INK_PLAIN;
    return INK_HUE + (rule->totals ? site_hue(rule->totals->hues, run, site) : site % HUES);
}

static unsigned core_ink(const struct situation *situation)
{
    return situation->cpu < 0 ? INK_PLAIN : INK_HUE + hue_of_number(situation->cpu);
}

static unsigned data_ink(const struct situation *situation)
{
    return situation->data_hue == NO_HUE ? INK_PLAIN : INK_HUE + situation->data_hue;
}

static unsigned device_ink(const struct color_rule *rule, const struct site *site)
{
    const unsigned hue = rule->totals ? trace_totals_device_hue(rule->totals, site) : NO_HUE;

    return hue == NO_HUE ? INK_PLAIN : INK_HUE + hue;
}

static unsigned bar_ink(const struct color_rule *rule, unsigned run,
                        const struct situation *situation)
{
    if (!state_is_drawn(situation->state) && situation->kind != KIND_FORK)
        return situation_is_work(situation) && in_focus(rule, situation) ? STATE_SERIAL : INK_BLANK;
    if (!in_focus(rule, situation))
        return unfocused_ink(rule);
    if (rule->coloring == COLOR_BY_STATE)
        return situation->state;
    if (!situation_is_work(situation))
        return INK_WAITING;
    if (rule->coloring == COLOR_BY_SITE)
        return color_rule_site_ink(rule, run, situation->site);
    if (rule->coloring == COLOR_BY_DEVICE)
        return device_ink(rule, named_site(rule, situation));
    return rule->coloring == COLOR_BY_CORE ? core_ink(situation) : data_ink(situation);
}

const struct site *color_rule_band_site(const struct color_rule *rule,
                                        const struct row_content *row,
                                        const struct situation *situation, int band)
{
    const struct site *site = named_site(rule, situation);
    int depth = 0;

    if (row->site != NO_SITE)
        return is_within(site, row->site) ? trace_site(rule->trace, row->site) : NULL;
    for (const struct site *outer = site; outer; outer = outer->parent)
        depth++;
    if (band >= depth)
        return NULL;
    /* The lowest band has the innermost region, however deep that is. */
    for (; band < row->bands - 1 && depth - 1 > band; depth--)
        site = site->parent;
    return site;
}

/* A situation knows only its innermost data id, which says nothing of the regions further out. */
static bool shares_data_id(const struct color_rule *rule, const struct situation *situation,
                           const struct site *site)
{
    const struct site *inner = named_site(rule, situation);

    for (int distance = 0; inner && inner != site && distance < situation->data_distance;
         distance++)
        inner = inner->parent;
    return inner == site;
}

static unsigned band_ink(const struct color_rule *rule, unsigned run,
                         const struct situation *situation, const struct site *site)
{
    if (!site)
        return INK_BLANK;
    if (rule->focus != FOCUS_OFF && !(rule->focused_kinds & KIND_BIT(KIND_USER)) &&
        !named_in_focus(rule, site))
        return unfocused_ink(rule);
    if (rule->coloring == COLOR_BY_CORE)
        return core_ink(situation);
    if (rule->coloring == COLOR_BY_DEVICE)
        return device_ink(rule, site);
    if (rule->coloring == COLOR_BY_DATA)
        return shares_data_id(rule, situation, site) ? data_ink(situation) : INK_PLAIN;
    return color_rule_site_ink(rule, run, site->index);
}

unsigned line_ink(enum kind kind)
{
    return KIND_LOOKS[kind].line == LINE_NONE ? INK_BLANK
                                              : INK_LOOP + KIND_LOOKS[kind].line - LINE_LOOP;
}

struct inks color_rule_inks(const struct color_rule *rule, const struct row_content *row,
                            const struct situation *situation)
{
    struct inks inks = {0};

    if (!in_row(rule, row, situation))
        return inks;
    inks.track[BAR_TRACK] = bar_ink(rule, row->lane->run, situation);
    /* A summary has no bands, so a named region fills the bar where no construct does. */
    if (row->members > 0 && inks.track[BAR_TRACK] < FIRST_VISIBLE_INK &&
        situation->named != NO_SITE)
        inks.track[BAR_TRACK] =
            band_ink(rule, row->lane->run, situation, named_site(rule, situation));
    for (int band = 0; band < row->bands; band++)
        inks.track[1 + band] = band_ink(rule, row->lane->run, situation,
                                        color_rule_band_site(rule, row, situation, band));
    if (in_focus(rule, situation) && row->members == 0)
        inks.line = line_ink(situation->kind);
    return inks;
}

bool color_rule_equal(const struct color_rule *a, const struct color_rule *b)
{
    return a->totals == b->totals && a->coloring == b->coloring && a->palette == b->palette &&
           a->theme == b->theme && a->focus == b->focus &&
           (a->focus == FOCUS_OFF ||
            (a->focused == b->focused && a->focused_kinds == b->focused_kinds));
}
