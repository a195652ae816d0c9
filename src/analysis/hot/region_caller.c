#include "analysis/hot/region_caller.h"

#include <string.h>

enum { ENOUGH_SAMPLES = 3 };

static bool is_same_line(const struct site *a, const struct site *b)
{
    return a->line == b->line && g_strcmp0(a->file, b->file) == 0;
}

static bool is_functor(const struct site *site)
{
    return site->function && strstr(site->function, "operator()");
}

/* The call of a function of the user's whose region runs a lambda or functor that it was given. */
static struct named_place wrapper_call(const struct site *path, const struct site *region)
{
    const struct site *body = NULL; /* the outermost line so far that is not the wrapper's own */

    for (; path && !is_same_line(path, region); path = path->parent)
        if (!body || !is_functor(body) || is_functor(path))
            body = path;
    if (!path || !body || !is_functor(body))
        return (struct named_place){0};
    while (path->parent && g_strcmp0(path->parent->function, path->function) == 0)
        path = path->parent;
    return (struct named_place){path->parent, path->function};
}

static bool passes_through(const struct site *path, const char *file)
{
    while (path && g_strcmp0(path->file, file) != 0)
        path = path->parent;
    return path != NULL;
}

static struct named_place call_of(const struct hot_line *sum, const struct site *region)
{
    if (region->file && passes_through(sum->site, region->file))
        return wrapper_call(sum->site, region);
    return sum->chore == CHORE_LIBRARY && sum->site->file && sum->callee
               ? (struct named_place){sum->site, sum->callee}
               : (struct named_place){0};
}

struct named_place region_caller_find(const struct hot *hot, const struct finding *finding)
{
    g_autoptr(GArray) sums = hot_tally_paths(hot_tally_of_finding(hot, finding));
    g_autofree struct named_place *calls = g_new(struct named_place, sums->len);
    struct named_place leader = {0};
    struct hot_line under = {0};
    int64_t lead_ns = 0;

    /* Boyer and Moore's vote: only the call that is left can have a majority. */
    for (size_t i = 0; i < sums->len; i++) {
        calls[i] = call_of(hot_line_at(sums, i), finding->site);
        const bool agrees =
            calls[i].site && leader.site && is_same_line(calls[i].site, leader.site);

        lead_ns += agrees ? hot_line_at(sums, i)->time_ns : -hot_line_at(sums, i)->time_ns;
        if (lead_ns < 0) {
            leader = calls[i];
            lead_ns = -lead_ns;
        }
    }
    for (size_t i = 0; leader.site && i < sums->len; i++)
        if (calls[i].site && is_same_line(calls[i].site, leader.site))
            hot_line_add_figures(&under, hot_line_at(sums, i));
    return 2 * under.time_ns > hot_lines_time_ns(sums) && under.samples >= ENOUGH_SAMPLES
               ? leader
               : (struct named_place){0};
}
