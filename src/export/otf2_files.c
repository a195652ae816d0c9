#include "export/otf2_files.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANCHOR_SUFFIX ".otf2"

/* The anchor arrives last, so that nobody opens half an archive. */
static const char *const PARTS[] = {"", ".def", ANCHOR_SUFFIX};
enum { PART_COUNT = G_N_ELEMENTS(PARTS) };

static char *part_path(const char *directory, const char *name, const char *part)
{
    return g_strconcat(directory, "/", name, part, NULL);
}

static bool exists(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0;
}

static bool holds_only_locations(const char *path)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    const char *entry = NULL;

    while (directory && (entry = g_dir_read_name(directory)))
        if (!g_regex_match_simple("^[0-9]+\\.(evt|def|snap)$", entry, G_REGEX_RAW, 0))
            return false;
    return directory != NULL;
}

/* The path of something in the archive's way that is not part of an earlier one; else NULL. */
static char *find_obstacle(const char *directory, const char *name)
{
    g_autofree char *locations = part_path(directory, name, "");
    g_autofree char *definitions = part_path(directory, name, ".def");
    g_autofree char *anchor = part_path(directory, name, ANCHOR_SUFFIX);
    bool earlier = g_file_test(anchor, G_FILE_TEST_IS_REGULAR);

    if (exists(anchor) && !earlier)
        return g_steal_pointer(&anchor);
    if (exists(locations) && !(earlier && holds_only_locations(locations)))
        return g_steal_pointer(&locations);
    if (exists(definitions) &&
        !(exists(locations) && !g_file_test(definitions, G_FILE_TEST_IS_DIR)))
        return g_steal_pointer(&definitions);
    return NULL;
}

/* Moves all the parts that exist, or none. Returns an errno value, or 0. */
static int move_parts(const char *from, const char *to, const char *name, size_t first)
{
    if (first == PART_COUNT)
        return 0;
    g_autofree char *source = part_path(from, name, PARTS[first]);
    g_autofree char *target = part_path(to, name, PARTS[first]);

    if (rename(source, target) != 0 && errno != ENOENT)
        return errno;
    int failure = move_parts(from, to, name, first + 1);
    if (failure)
        rename(target, source);
    return failure;
}

static int install(const char *draft, const char *directory, const char *name)
{
    g_autofree char *earlier = g_build_filename(draft, "earlier-XXXXXX", NULL);
    int failure = g_mkdtemp(earlier) ? move_parts(directory, earlier, name, 0) : errno;

    if (failure)
        return failure;
    failure = move_parts(draft, directory, name, 0);
    if (failure)
        move_parts(earlier, directory, name, 0);
    return failure;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

bool otf2_files_write(const struct export_job *job,
                      bool (*write)(const struct export_job *job, const char *directory,
                                    const char *name, GError **error),
                      GError **error)
{
    g_autofree char *base = g_path_get_basename(job->path);
    bool names_anchor = g_str_has_suffix(job->path, ANCHOR_SUFFIX) && *base != '.';
    g_autofree char *directory = names_anchor ? g_path_get_dirname(job->path) : g_strdup(job->path);
    g_autofree char *name =
        names_anchor ? g_strndup(base, strlen(base) - strlen(ANCHOR_SUFFIX)) : g_strdup("traces");
    g_autofree char *obstacle = find_obstacle(directory, name);

    if (obstacle) {
        g_autofree char *cause = g_strdup_printf(
            "the archive also needs the name %s, which is taken. Give -o a new directory",
            obstacle);
        return export_fail(job, cause, error);
    }
    bool created = !names_anchor && mkdir(directory, 0777) == 0;
    if (!names_anchor && !created && errno != EEXIST)
        return export_fail(job, g_strerror(errno), error);

    g_autofree char *draft = g_build_filename(directory, ".omptlog-XXXXXX", NULL);
    bool drafted = g_mkdtemp(draft) || export_fail(job, g_strerror(errno), error);
    bool ok = drafted && write(job, draft, name, error);
    int failure = ok ? install(draft, directory, name) : 0;

    if (failure)
        ok = export_fail(job, g_strerror(failure), error);
    if (drafted)
        nftw(draft, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    if (created && !ok)
        rmdir(directory);
    if (ok && !names_anchor) {
        g_autofree char *anchor = g_build_filename(directory, "traces" ANCHOR_SUFFIX, NULL);
        g_ptr_array_add(job->notes, g_strdup_printf("the file to open is %s", anchor));
    }
    return ok;
}
