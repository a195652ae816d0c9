#include "present/run_paths.h"

#include "format/settings.h"
#include "present/words.h"
#include "trace/files.h"

enum { MOST_FILES_LISTED = 4 };

static bool opens_exactly(const char *path, const struct run *run)
{
    g_autoptr(GArray) files = files_find(&path, 1, NULL);
    g_autoptr(GHashTable) missing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (unsigned i = 0; i < run->processes->len; i++)
        g_hash_table_add(missing, g_canonicalize_filename(run_process(run, i)->path, "/"));
    for (unsigned i = 0; files && i < files->len; i++) {
        const struct wanted_file *file = &g_array_index(files, struct wanted_file, i);
        g_autofree char *name = g_canonicalize_filename(file->path, "/");

        if (!g_hash_table_remove(missing, name) && !file->optional)
            return false;
    }
    return g_hash_table_size(missing) == 0;
}

/* app.tlog for app.0.4711.tlog: a name that opens the newest run among such files. */
static char *without_numbers(const char *path)
{
    g_autoptr(GRegex) numbers =
        g_regex_new("(\\.[0-9]+)+(?=\\" TRACE_SUFFIX "$)", G_REGEX_RAW, 0, NULL);

    return g_regex_replace_literal(numbers, path, -1, 0, "", 0, NULL);
}

char *run_path(const struct run *run)
{
    const char *first = run_process(run, 0)->path;

    if (run->processes->len == 1)
        return g_strdup(first);
    g_autofree char *directory = g_path_get_dirname(first);
    g_autofree char *family = without_numbers(first);
    const char *const candidates[] = {first, directory, family};

    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (opens_exactly(candidates[i], run))
            return g_strdup(candidates[i]);
    return NULL;
}

char *run_shell_words(const struct run *run)
{
    g_autofree char *path = run_path(run);

    if (!path && run->processes->len > MOST_FILES_LISTED)
        path = g_path_get_dirname(run_process(run, 0)->path);
    if (path)
        return shell_word(path);
    GString *words = g_string_new(NULL);
    for (unsigned i = 0; i < run->processes->len; i++) {
        g_autofree char *word = shell_word(run_process(run, i)->path);

        g_string_append_printf(words, "%s%s", i > 0 ? " " : "", word);
    }
    return g_string_free(words, FALSE);
}
