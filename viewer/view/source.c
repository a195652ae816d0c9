#include "view/source.h"

#include <string.h>
#include <sys/stat.h>

enum { LINES_BEFORE = 3, LINES_AFTER = 6, MOST_SOURCE_BYTES = 16 << 20, MOST_LINE_BYTES = 400 };

/* The path comes from the trace, and could as well name a pipe or a device. */
static char **read_lines(const char *path)
{
    struct stat status;
    g_autofree char *contents = NULL;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MOST_SOURCE_BYTES || !g_file_get_contents(path, &contents, NULL, NULL))
        return NULL;
    return g_strsplit(g_strchomp(contents), "\n", -1);
}

static char *without_tabs(const char *line)
{
    g_autofree char *start = g_strchomp(g_strndup(line, MOST_LINE_BYTES));
    g_auto(GStrv) pieces = g_strsplit(start, "\t", -1);

    return g_strjoinv("    ", pieces);
}

/* The panel is narrow, so the indentation that all code shares is left out. */
static size_t shared_indent(const GPtrArray *lines)
{
    size_t least = SIZE_MAX;

    for (guint i = 0; i < lines->len; i++) {
        const char *line = g_ptr_array_index(lines, i);
        size_t indent = strspn(line, " ");

        if (line[indent] && line[indent] != '#')
            least = MIN(least, indent);
    }
    return least;
}

void source_add_lines(GArray *sheet, const struct site *site)
{
    if (!site->file || site->line == 0)
        return;
    g_auto(GStrv) all = read_lines(site->file);
    const unsigned count = all ? g_strv_length(all) : 0;

    sheet_add(sheet, ENTRY_SECTION, NULL, "Source");
    if (site->line > count) {
        sheet_add(sheet, ENTRY_REMARK, NULL, "Cannot read line %u of %s.", site->line, site->file);
        return;
    }
    const unsigned first = site->line - MIN(site->line - 1, LINES_BEFORE);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);

    for (unsigned number = first; number <= MIN(site->line + LINES_AFTER, count); number++)
        g_ptr_array_add(lines, without_tabs(all[number - 1]));
    const size_t indent = shared_indent(lines);
    for (guint i = 0; i < lines->len; i++) {
        const char *line = g_ptr_array_index(lines, i);
        g_autofree char *number = g_strdup_printf("%u", first + i);

        sheet_add(sheet, ENTRY_SOURCE, number, "%s", line + MIN(indent, strspn(line, " ")))
            ->marked = first + i == site->line;
    }
}
