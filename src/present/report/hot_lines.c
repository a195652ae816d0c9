#include "present/report/hot_lines.h"

#include <string.h>

#include "analysis/hot/blame.h"
#include "present/page_json.h"
#include "present/source_lines.h"
#include "present/words.h"
#include "trace/text.h"

enum { LINES_SHOWN = 3, MANY_LINES = 15, LINES_IN_JSON = 50 };
enum { MOST_SOURCE_LINES = 60 };
/* In a large team one sample stands for a long time, and would pass for a hot line by chance. */
enum { LEAST_SAMPLES = 3 };

static const double LEAST_SHARE = 0.01;
static const double SHARE_THAT_STANDS_OUT = 0.2;

/* "libopenblas", "_k_means_lloyd", "python3.12". */
static char *library_name(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    if (strstr(name, ".so") && strcspn(name, ".-") > 0)
        name[strcspn(name, ".-")] = '\0';
    return text_printable(name);
}

static void append_place(GString *text, const struct hot_line *line)
{
    const struct site *site = line->site;
    g_autofree char *label = site->file ? site_label(site) : NULL;
    g_autofree char *function = site->function ? function_short_name(site->function) : NULL;
    g_autofree char *callee = line->callee ? function_short_name(line->callee) : NULL;
    g_autofree char *library = line->library ? library_name(line->library) : NULL;

    if (label || function) {
        g_string_append_printf(text, "%s%s%s", label ? label : "", label && function ? " in " : "",
                               function ? function : "");
        if (callee || library)
            g_string_append_printf(text, ", calling %s", callee ? callee : library);
    } else if (callee && library) {
        g_string_append_printf(text, "%s of %s", callee, library);
    } else if (library) {
        g_string_append_printf(text, "%s itself%s", library,
                               line->chore == CHORE_LOADING ? ", loading code" : "");
    } else {
        g_string_append(text, "code that is in no file");
    }
}

char *hot_line_place(const struct hot_line *line)
{
    GString *text = g_string_new(NULL);

    append_place(text, line);
    return g_string_free(text, FALSE);
}

static void append_state(GString *text, const struct hot_line *line, int64_t ns, const char *state)
{
    if (2 * ns > line->time_ns)
        g_string_append_printf(text, ", %s%s",
                               (double)ns > 0.9 * (double)line->time_ns ? "" : "mostly ", state);
}

static char *line_text(const struct hot_line *line, bool tells_threads)
{
    GString *text = g_string_new(NULL);

    append_place(text, line);
    append_state(text, line, line->asleep_ns, "asleep");
    append_state(text, line, line->kernel_ns, "in the kernel");
    append_state(text, line, tells_threads ? line->outside_ns : 0, "outside OpenMP");
    return g_string_free(text, FALSE);
}

/* `scope` completes "that threads spent". */
static void add_list(struct page *page, const GArray *lines, size_t limit, const char *scope)
{
    const double all_ns = (double)hot_lines_time_ns(lines);
    size_t shown = 0;

    for (size_t i = 0; i < lines->len && shown < limit; i++) {
        const struct hot_line *line = hot_line_at(lines, i);

        if (line->samples < LEAST_SAMPLES ||
            (shown > 0 && (double)line->time_ns < LEAST_SHARE * all_ns))
            continue;
        g_autofree char *text = line_text(line, true);

        if (shown++ == 0)
            page_add(page, ITEM_LINE,
                     "Hot lines, of the %s that threads spent %s:", DURATION(all_ns), scope);
        page_add_row(page, ITEM_HOT, PERCENT((double)line->time_ns / all_ns),
                     DURATION(line->time_ns), text)
            ->site = line->site;
    }
    if (shown > 0)
        page_add_break(page);
}

void page_add_hot_lines(struct page *page, const struct report *report, bool wants_many)
{
    g_autoptr(GArray) lines = hot_of_run(report->hot);

    add_list(page, lines, wants_many ? MANY_LINES : LINES_SHOWN, "in the program");
}

void page_add_site_hot_lines(struct page *page, const struct report *report,
                             const struct site *site)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, site);

    add_list(page, lines, MANY_LINES, "here");
}

static bool has_enough_samples(const GArray *lines)
{
    for (size_t i = 0; i < lines->len; i++)
        if (hot_line_at(lines, i)->samples >= LEAST_SAMPLES)
            return true;
    return false;
}

void page_add_hot_source(struct page *page, const struct report *report, const struct site *site)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, site);
    const int64_t all_ns = hot_lines_time_ns(lines);
    int64_t time_ns[MOST_SOURCE_LINES] = {0};
    double shares[MOST_SOURCE_LINES] = {0};
    unsigned count = 0;

    if (has_enough_samples(lines))
        hot_spread_over_source(report->hot, site, time_ns, MOST_SOURCE_LINES);
    for (unsigned i = 0; i < MOST_SOURCE_LINES; i++) {
        if (time_ns[i] > 0 && (double)time_ns[i] >= LEAST_SHARE * (double)all_ns) {
            shares[i] = (double)time_ns[i] / (double)all_ns;
            count = i + 1;
        }
    }
    page_add_source_with_shares(page, site, report->run, shares, count);
}

/* A function's time is often spread over its lines, none of which would stand out. */
static const struct hot_line *hottest_of_hottest_function(const GArray *lines, int64_t *function_ns)
{
    const struct hot_line *best = NULL;

    for (size_t i = 0; i < MIN(lines->len, MANY_LINES); i++) {
        const struct hot_line *line = hot_line_at(lines, i);
        const int64_t ns = hot_function_time_ns(lines, line);

        if (line->samples >= LEAST_SAMPLES && ns > *function_ns) {
            best = line;
            *function_ns = ns;
        }
    }
    return best;
}

static char *delay_text(const GArray *lines, enum blame blame)
{
    const struct hot_line *line = hot_line_at(lines, 0);
    g_autoptr(GString) place = g_string_new(line->site->file ? "at " : "in ");
    int64_t all_ns = 0;

    if (line->samples < LEAST_SAMPLES)
        return NULL;
    for (size_t i = 0; i < lines->len; i++)
        all_ns += blamed_ns(hot_line_at(lines, i), blame);
    append_place(place, line);

    const double share = (double)blamed_ns(line, blame) / (double)all_ns;
    return g_strdup_printf(share > 0.5 ? "%s of that is %s." : "The largest part, %s, is %s.",
                           PERCENT(share), place->str);
}

/* `scope` completes "of the time". */
static char *work_text(const GArray *lines, const char *scope)
{
    const double all_ns = (double)hot_lines_time_ns(lines);
    int64_t function_ns = 0;
    const struct hot_line *line = hottest_of_hottest_function(lines, &function_ns);

    if (!line || (double)function_ns < SHARE_THAT_STANDS_OUT * all_ns)
        return NULL;
    if (2 * line->time_ns >= function_ns) {
        g_autofree char *text = line_text(line, false);

        return g_strdup_printf("%s of the time %s is %s %s.",
                               PERCENT((double)line->time_ns / all_ns), scope,
                               line->site->file ? "at" : "in", text);
    }
    g_autofree char *function = function_short_name(line->site->function);
    g_autofree char *label = site_label(line->site);

    return g_strdup_printf("%s of the time %s is in %s, most at %s.",
                           PERCENT((double)function_ns / all_ns), scope, function, label);
}

/* For the other causes, the cure is not in the lines that happened to run. */
static bool is_cured_in_its_lines(enum cause cause)
{
    return cause != CAUSE_QUOTA && cause != CAUSE_BINDING && cause != CAUSE_OVERSUBSCRIBED &&
           cause != CAUSE_WAIT_POLICY && cause != CAUSE_PREEMPTED && cause != CAUSE_TOO_FINE &&
           cause != CAUSE_INFLATION && cause != CAUSE_REPLICATED;
}

char *finding_hot_text(const struct report *report, const struct finding *finding)
{
    const struct hot_tally *tally = hot_tally_of_finding(report->hot, finding);
    const bool is_outside = tally == hot_tally_outside(report->hot);
    const bool is_awaited = tally && tally == hot_tally_awaited(report->hot, finding->site);
    const char *scope = is_outside ? "of the other threads" : is_awaited ? "waited for" : "there";

    if (!is_outside && !is_cured_in_its_lines(finding->cause))
        return NULL;
    const struct blamed_lines blamed = lines_to_blame(report->hot, finding);
    g_autoptr(GArray) lines = blamed.lines;

    return blamed.blame == BLAME_ALL ? work_text(lines, scope) : delay_text(lines, blamed.blame);
}

void page_add_finding_hot_lines(struct page *page, const struct report *report,
                                const struct finding *finding)
{
    enum { LINES_OF_A_FINDING = 5 };

    if (!is_cured_in_its_lines(finding->cause))
        return;
    const struct blamed_lines blamed = lines_to_blame(report->hot, finding);
    g_autoptr(GArray) lines = blamed.lines;

    for (size_t i = 0; i < lines->len; i++) {
        struct hot_line *line = &g_array_index(lines, struct hot_line, i);

        line->time_ns = blamed_ns(line, blamed.blame);
    }
    add_list(page, lines, LINES_OF_A_FINDING,
             blamed.blame == BLAME_ALL ? "there" : "delayed, going by the samples");
}

char *flame_label(const struct flame *flame)
{
    const struct hot_line *line = &flame->line;

    if (flame->kind == FLAME_ROOT)
        return g_strdup("all");
    if (flame->kind == FLAME_LINE)
        return site_label(line->site);
    if (flame->kind == FLAME_FUNCTION && line->site->function)
        return function_short_name(line->site->function);
    if (flame->kind == FLAME_FUNCTION) {
        g_autofree char *file =
            g_path_get_basename(line->site->file ? line->site->file : "unknown");

        return text_printable(file);
    }
    if (line->callee)
        return function_short_name(line->callee);
    return line->library ? library_name(line->library) : g_strdup("code that is in no file");
}

json_object *json_of_hot_lines(GArray *lines)
{
    json_object *list = json_object_new_array();

    for (size_t i = 0; i < MIN(lines->len, LINES_IN_JSON); i++) {
        const struct hot_line *line = hot_line_at(lines, i);
        json_object *object = json_object_new_object();

        json_add_site(object, line->site);
        json_put(object, "callee", json_of_text(line->callee));
        json_put(object, "library", json_of_text(line->library));
        json_put(object, "time_s", json_of_seconds(line->time_ns));
        json_put(object, "asleep_s", json_of_seconds(line->asleep_ns));
        json_put(object, "kernel_s", json_of_seconds(line->kernel_ns));
        json_put(object, "outside_s", json_of_seconds(line->outside_ns));
        json_put(object, "samples", json_of_count(line->samples));
        json_object_array_add(list, object);
    }
    g_array_unref(lines);
    return list;
}

void json_add_hot_to_findings(json_object *root, const struct report *report,
                              const GArray *findings)
{
    json_object *list = json_object_object_get(root, "findings");

    for (size_t i = 0; i < json_object_array_length(list); i++) {
        const struct finding *finding = &g_array_index(findings, struct finding, i);

        json_put(json_object_array_get_idx(list, i), "hot",
                 json_of_hot_lines(lines_to_blame(report->hot, finding).lines));
    }
}
