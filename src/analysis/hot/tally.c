#include "analysis/hot/tally.h"

#include "base/order.h"

#include <stdlib.h>

struct hot_tally {
    GHashTable *sums; /* a set of struct hot_line */
    struct hot_line total;
    struct hot_line by_chore[CHORE_COUNT];
};

static unsigned hash_sum(const void *key)
{
    const struct hot_line *sum = key;

    return g_direct_hash(sum->site) * 31 + g_direct_hash(sum->callee);
}

static gboolean same_sum(const void *a, const void *b)
{
    const struct hot_line *left = a;
    const struct hot_line *right = b;

    return left->site == right->site && left->callee == right->callee &&
           left->library == right->library && left->chore == right->chore;
}

struct hot_tally *hot_tally_new(void)
{
    struct hot_tally *tally = g_new0(struct hot_tally, 1);

    tally->sums = g_hash_table_new_full(hash_sum, same_sum, g_free, NULL);
    return tally;
}

void hot_tally_free(struct hot_tally *tally)
{
    g_hash_table_unref(tally->sums);
    g_free(tally);
}

void hot_tally_add(struct hot_tally *tally, const struct hot_line *sample)
{
    struct hot_line *sum = g_hash_table_lookup(tally->sums, sample);

    if (!sum) {
        sum = g_new(struct hot_line, 1);
        *sum = (struct hot_line){sample->site, sample->callee, sample->library, sample->chore};
        g_hash_table_add(tally->sums, sum);
    }
    hot_line_add_figures(sum, sample);
    hot_line_add_figures(&tally->total, sample);
    hot_line_add_figures(&tally->by_chore[sample->chore], sample);
}

struct hot_line hot_tally_total(const struct hot_tally *tally)
{
    return tally ? tally->total : (struct hot_line){0};
}

struct hot_line hot_tally_chore(const struct hot_tally *tally, enum chore chore)
{
    return tally ? tally->by_chore[chore] : (struct hot_line){0};
}

static int compare_places(const struct site *a, const struct site *b)
{
    const int order = g_strcmp0(a->file, b->file);

    if (order || a->file)
        return order ? order : COMPARE(a->line, b->line);
    return g_strcmp0(a->function, b->function);
}

static int compare_callees(const struct hot_line *a, const struct hot_line *b)
{
    const int order = g_strcmp0(a->callee, b->callee);

    if (order || g_strcmp0(a->library, b->library))
        return order ? order : g_strcmp0(a->library, b->library);
    /* An interpreter's imports are a line apart from its other work. */
    return a->callee ? 0 : (a->chore == CHORE_LOADING) - (b->chore == CHORE_LOADING);
}

/* Without a place of the user's, each call into a library is a line of its own. */
static int compare_lines(const struct hot_line *a, const struct hot_line *b)
{
    const int order = compare_places(a->site, b->site);

    return order || a->site->file || a->site->function ? order : compare_callees(a, b);
}

static int compare_paths(const struct site *a, const struct site *b)
{
    for (; a && b; a = a->parent, b = b->parent) {
        const int order = compare_places(a, b);

        if (order || g_strcmp0(a->function, b->function))
            return order ? order : g_strcmp0(a->function, b->function);
    }
    return (a != NULL) - (b != NULL);
}

static int by_line_and_callee(const void *a, const void *b)
{
    const int order = compare_lines(a, b);

    return order ? order : compare_callees(a, b);
}

static int by_time(const void *a, const void *b)
{
    const struct hot_line *left = a;
    const struct hot_line *right = b;

    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? 1 : -1;
    return compare_lines(left, right);
}

static const struct site *most_usual_path(const struct hot_line *sums, size_t count)
{
    const struct hot_line *most = sums;

    for (const struct hot_line *sum = sums; sum < sums + count; sum++)
        if (sum->time_ns > most->time_ns ||
            (sum->time_ns == most->time_ns && compare_paths(sum->site, most->site) < 0))
            most = sum;
    return most->site;
}

/* `sums` are those of one line, in the order of their callees. */
static struct hot_line merge(const struct hot_line *sums, size_t count)
{
    struct hot_line line = {most_usual_path(sums, count)};
    int64_t callee_ns = 0;

    for (size_t i = 0; i < count; i++)
        hot_line_add_figures(&line, &sums[i]);
    for (size_t i = 0; i < count; i++) {
        callee_ns =
            sums[i].time_ns + (i > 0 && !compare_callees(&sums[i - 1], &sums[i]) ? callee_ns : 0);
        if (2 * callee_ns > line.time_ns) {
            line.callee = sums[i].callee;
            line.library = sums[i].library;
            line.chore = sums[i].chore;
        }
    }
    return line;
}

GArray *hot_tally_paths(const struct hot_tally *tally)
{
    GArray *sums = g_array_new(FALSE, FALSE, sizeof(struct hot_line));
    GHashTableIter each;

    if (!tally)
        return sums;
    g_hash_table_iter_init(&each, tally->sums);
    for (void *sum; g_hash_table_iter_next(&each, &sum, NULL);)
        g_array_append_vals(sums, sum, 1);
    return sums;
}

GArray *hot_tally_lines(const struct hot_tally *tally)
{
    g_autoptr(GArray) sums = hot_tally_paths(tally);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct hot_line));

    g_array_sort(sums, by_line_and_callee);
    for (size_t first = 0, end = 0; first < sums->len; first = end) {
        while (end < sums->len && !compare_lines(hot_line_at(sums, first), hot_line_at(sums, end)))
            end++;
        const struct hot_line line = merge(hot_line_at(sums, first), end - first);

        if (line.time_ns > 0)
            g_array_append_val(lines, line);
    }
    g_array_sort(lines, by_time);
    return lines;
}
