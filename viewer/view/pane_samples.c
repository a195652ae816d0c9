/* The tabs that the stack samples fill: hot lines, the flame graph and the source. */
#include <math.h>

#include "base/source_file.h"
#include "present/report/hot_lines.h"
#include "present/source_lines.h"
#include "present/words.h"
#include "trace/text.h"
#include "view/scene.h"

enum { MOST_LINE_BYTES = 2000, FEW_SAMPLES = 10 };

static bool has_samples(const struct study *study)
{
    return study->flame && study->flame->line.time_ns > 0;
}

/* Puts their number in the caption, and returns whether there are any. */
static bool note_samples(const struct study *study, struct pane_contents *contents)
{
    g_autofree char *range = contents->caption;
    const uint64_t count = has_samples(study) ? study->flame->line.samples : 0;

    contents->caption =
        g_strdup_printf("%s sample%s in %s", COUNT(count), plural((double)count), range);
    return count > 0;
}

static char *no_samples_text(void)
{
    return g_strdup("No stack sample found an OpenMP thread at work in this range.");
}

static void add_share(struct pane_table *table, int64_t ns, int64_t all_ns)
{
    const double share = (double)ns / (double)MAX(all_ns, 1);
    g_autofree char *text = g_strdup_printf("%.1f%%", 100 * share);

    pane_table_add_number(table, share, ns > 0 ? text : NULL);
}

void pane_list_hot_lines(const struct scene *scene, struct pane_contents *contents)
{
    static const char *const numbers[] = {"share", "time", "samples", "asleep", "kernel"};
    const struct study *study = scene->pane.study;

    if (!note_samples(study, contents)) {
        contents->note = no_samples_text();
        return;
    }
    const bool is_of_site = scene->focus != FOCUS_OFF && scene->chosen_site != NO_SITE &&
                            !trace_site(scene->document->trace, scene->chosen_site)->name;
    g_autoptr(GArray) lines =
        is_of_site ? hot_of_site(study->report->hot,
                                 trace_site(scene->document->trace, scene->chosen_site))
                   : hot_of_run(study->report->hot);
    const int64_t all_ns = hot_lines_time_ns(lines);

    if (is_of_site)
        contents->note = g_strdup_printf("Only those of %s, which is highlighted.",
                                         document_site_label(scene->document, scene->chosen_site));
    else if (study->flame->line.samples < FEW_SAMPLES)
        contents->note =
            g_strdup("So few samples say little. For all of a site's, highlight it and zoom out.");
    struct pane_table *table = contents->table = pane_table_new(true);

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        pane_table_add_column(table, numbers[i], COLUMN_NUMBER);
    pane_table_add_column(table, "line", COLUMN_TEXT);
    for (guint i = 0; i < lines->len; i++) {
        const struct hot_line *line = hot_line_at(lines, i);
        g_autofree char *place = hot_line_place(line);
        struct pane_table_row *row = pane_table_add_row(table);

        row->share = (double)line->time_ns / (double)hot_line_at(lines, 0)->time_ns;
        if (line->site->file)
            row->target = (struct pane_target){TARGET_LINE, .file = line->site->file,
                                               .line = line->site->line};
        add_share(table, line->time_ns, all_ns);
        pane_table_add_duration(table, (double)line->time_ns);
        pane_table_add_number(table, (double)line->samples, COUNT(line->samples));
        pane_table_add_duration(table, line->asleep_ns > 0 ? (double)line->asleep_ns : (double)NAN);
        pane_table_add_duration(table, line->kernel_ns > 0 ? (double)line->kernel_ns : (double)NAN);
        pane_table_add_text(table, place);
    }
}

void pane_show_flame(const struct scene *scene, struct pane_contents *contents)
{
    if (note_samples(scene->pane.study, contents))
        contents->flame = scene->pane.zoomed ? scene->pane.zoomed : scene->pane.study->flame;
    else
        contents->note = no_samples_text();
}

/* The chosen line; else the hottest; else that of the first site. Without a file if none has one.
 */
static struct site line_to_show(const struct scene *scene)
{
    const struct study *study = scene->pane.study;
    g_autoptr(GArray) lines = has_samples(study) ? hot_of_run(study->report->hot) : NULL;
    struct site shown = {.file = scene->pane.file, .line = scene->pane.line};

    for (guint i = 0; !shown.file && lines && i < lines->len; i++)
        shown = *hot_line_at(lines, i)->site;
    for (guint i = 0; !shown.file && i < study->times->len; i++)
        shown = *trace_site(scene->document->trace,
                            ((struct site_time *)study->times->pdata[i])->place);
    return shown;
}

struct line_time {
    int64_t own_ns;
    int64_t inclusive_ns;
    guint last_path; /* from 1; a recursion passes a line more than once */
};

/* By line number, up to `count`. For g_free. */
static struct line_time *time_by_line(const struct study *study, const char *file, guint count)
{
    struct line_time *times = g_new0(struct line_time, count + 1);
    g_autoptr(GArray) paths = has_samples(study) ? hot_paths_of_run(study->report->hot) : NULL;

    for (guint i = 0; paths && i < paths->len; i++) {
        const struct hot_line *path = hot_line_at(paths, i);

        for (const struct site *at = path->site; at; at = at->parent) {
            if (at->line > count || g_strcmp0(at->file, file) != 0 || times[at->line].last_path > i)
                continue;
            times[at->line].own_ns += at == path->site ? path->time_ns : 0;
            times[at->line].inclusive_ns += path->time_ns;
            times[at->line].last_path = i + 1;
        }
    }
    return times;
}

/* "src/solve.c". */
static const char *with_its_directory(const char *path)
{
    const char *slash = strrchr(path, '/');

    slash = slash ? memrchr(path, '/', (size_t)(slash - path)) : NULL;
    return slash ? slash + 1 : path;
}

static void list_lines(struct pane_table *table, const struct study *study,
                       const struct site *shown, char **lines)
{
    const guint count = g_strv_length(lines);
    g_autofree struct line_time *times = time_by_line(study, shown->file, count);
    const int64_t all_ns = has_samples(study) ? study->flame->line.time_ns : 0;
    int64_t most_ns = 1;

    for (guint line = 1; line <= count; line++)
        most_ns = MAX(most_ns, times[line].own_ns);
    pane_table_add_column(table, "own", COLUMN_NUMBER);
    pane_table_add_column(table, "with calls", COLUMN_NUMBER);
    pane_table_add_column(table, "line", COLUMN_NUMBER);
    pane_table_add_column(table, with_its_directory(shown->file), COLUMN_CODE);
    for (guint line = 1; line <= count && (line < count || *lines[line - 1]); line++) {
        g_autofree char *code = source_line_text(lines[line - 1], MOST_LINE_BYTES);
        g_autofree char *number = g_strdup_printf("%u", line);
        struct pane_table_row *row = pane_table_add_row(table);

        row->share = (double)times[line].own_ns / (double)most_ns;
        row->is_marked = line == shown->line;
        add_share(table, times[line].own_ns, all_ns);
        add_share(table, times[line].inclusive_ns, all_ns);
        pane_table_add_number(table, line, number);
        pane_table_add_text(table, code);
    }
}

void pane_list_source(const struct scene *scene, struct pane_contents *contents)
{
    const struct study *study = scene->pane.study;
    const struct site shown = line_to_show(scene);
    int64_t modified_ns = 0;
    g_auto(GStrv) lines = shown.file ? source_file_read(shown.file, &modified_ns) : NULL;
    g_autofree char *path = shown.file ? text_printable(shown.file) : NULL;

    note_samples(study, contents);
    if (!lines) {
        contents->note = path ? g_strdup_printf("%s cannot be read here.", path)
                              : g_strdup("Nothing in this range has a source line.");
        return;
    }
    if (source_is_newer(modified_ns, trace_run(scene->document->trace, study->scope.run)))
        contents->note =
            g_strdup("The file has changed since the run, so these may be other lines.");
    contents->table = pane_table_new(false);
    list_lines(contents->table, study, &shown, lines);
}
