#include "cli/run/output.h"

#include <errno.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "format/settings.h"

bool output_init(struct output *output, const char *path, const struct launch *launch,
                 GError **error)
{
    bool names_file = path && settings_names_file(path);

    *output = (struct output){.launch = launch};
    output->directory = names_file ? g_path_get_dirname(path) : g_strdup(path ? path : ".");
    if (names_file) {
        output->stem = g_path_get_basename(path);
        output->stem[strlen(output->stem) - strlen(TRACE_SUFFIX)] = '\0';
    }
    if (names_file && g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, TRACE_ERROR, 0, "%s is a directory. To write into it, give -o %s/", path,
                    path);
        return false;
    }
    if (g_mkdir_with_parents(output->directory, 0777) != 0 ||
        access(output->directory, R_OK | W_OK | X_OK) != 0) {
        g_set_error(
            error, TRACE_ERROR, 0,
            "cannot write a trace in %s: %s. Name another place with -o FILE.tlog or -o DIR",
            path ? output->directory : "the current directory", g_strerror(errno));
        return false;
    }
    return true;
}

void output_clear(struct output *output)
{
    g_free(output->directory);
    g_free(output->stem);
    g_clear_pointer(&output->earlier, g_hash_table_unref);
}

bool output_is_full(const struct output *output)
{
    struct statvfs disk;

    return statvfs(output->directory, &disk) == 0 && disk.f_blocks > 0 && disk.f_bavail == 0;
}

char *output_setting(const struct output *output)
{
    char *real = realpath(output->directory, NULL);
    const char *directory = real ? real : output->directory;
    char *setting = output->stem
                        ? g_strconcat(directory, "/", output->stem, TRACE_SUFFIX, NULL)
                        : g_strconcat(directory, settings_names_file(directory) ? "/" : "", NULL);

    free(real);
    return setting;
}

char *output_path(const struct output *output, const char *name)
{
    return strcmp(output->directory, ".") == 0 ? g_strdup(name)
                                               : g_build_filename(output->directory, name, NULL);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *output_list(const struct output *output)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(output->directory, 0, NULL);
    g_autofree char *prefix = output->stem ? g_strconcat(output->stem, ".", NULL) : g_strdup("");

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, prefix) && strstr(name, TRACE_SUFFIX))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, by_text);
    return names;
}

struct heading output_peek(const struct output *output, const char *name, GStringChunk *texts)
{
    g_autofree char *path = output_path(output, name);

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return (struct heading){0};
    return heading_read(&(struct source){path, NULL, FILE_HEADER_BYTES}, texts);
}

void output_note_earlier(struct output *output)
{
    g_autoptr(GPtrArray) names = output_list(output);

    g_clear_pointer(&output->earlier, g_hash_table_unref);
    output->earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_add(output->earlier, g_strdup(names->pdata[i]));
}

/* Under a launcher that the program starts, the ranks take the job's id instead of ours. */
static bool is_own(const struct output *output, const struct process_chunk *process,
                   const char *run_id)
{
    const struct launch *launch = output->launch;

    if (!launch)
        return strcmp(process->run, run_id) == 0 || process->rank_plus_one > 0;
    return process->rank_plus_one == (uint64_t)launch->rank + 1 &&
           (!*launch->job || strstr(process->run, launch->job));
}

GPtrArray *output_find_own(const struct output *output, const char *run_id)
{
    g_autoptr(GPtrArray) names = output_list(output);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(MAX_NAME_BYTES);
    /* A thousand ranks must not each open a thousand files. */
    g_autofree char *mark = output->launch ? g_strdup_printf(".%d.", output->launch->rank) : NULL;
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];

        if (!settings_names_file(name) || g_hash_table_contains(output->earlier, name) ||
            (mark && !strstr(name, mark)))
            continue;
        struct heading heading = output_peek(output, name, texts);
        if (heading.has_process && is_own(output, &heading.process, run_id))
            g_ptr_array_add(paths, output_path(output, name));
    }
    return paths;
}
