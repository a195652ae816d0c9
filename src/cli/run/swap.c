#include "cli/run/swap.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/settings.h"
#include "trace/trace.h"

enum { IMPORTS_NAMED = 5 };

/* Loading libomp starts nothing: it sets itself up at the first OpenMP call. */
static void *load_libomp(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);

    if (library && !dlsym(library, "__kmpc_fork_call"))
        g_clear_pointer(&library, dlclose);
    return library;
}

static void *search_libomp(void)
{
    static const char *const names[] = {"libomp.so.5", "libomp.so", "libiomp5.so"};
    void *library = NULL;
    glob_t found = {0};

    for (size_t i = 0; !library && i < G_N_ELEMENTS(names); i++)
        library = load_libomp(names[i]);
    if (!library &&
        glob("/usr/lib{,64}/llvm*/{,*/}lib{,64}/libomp.so*", GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = found.gl_pathc; !library && i > 0; i--)
            library = load_libomp(found.gl_pathv[i - 1]);
    globfree(&found);
    return library;
}

/* A process must not end up with two, so a libomp that the program loads anyway comes first. */
static void *choose_libomp(const struct linkage *linkage, GError **error)
{
    const char *chosen = settings_variable(VARIABLE_LIBOMP);
    void *library = linkage->libomp ? load_libomp(linkage->libomp) : NULL;

    if (!library)
        library = chosen ? load_libomp(chosen) : search_libomp();
    if (!library && chosen) {
        const char *cause = dlerror();

        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    VARIABLE_LIBOMP ": expected the path of LLVM's libomp.so, not '%s' (%s)",
                    chosen, cause ? cause : "it is another library");
    } else if (!library) {
        g_set_error(error, TRACE_ERROR, 0,
                    "programs built by gcc are traced on LLVM's libomp, which was not found. "
                    "Install it (on Debian, libomp-dev) or set " VARIABLE_LIBOMP " to its path");
    }
    return library;
}

static bool check_imports(void *libomp, const char *path, const GArray *imports, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    const char *module = NULL;
    unsigned missing = 0;

    for (guint i = 0; i < imports->len; i++) {
        const struct import *import = &g_array_index(imports, struct import, i);

        if (dlvsym(libomp, import->symbol, import->version) ||
            (module && strcmp(module, import->module) != 0))
            continue;
        module = import->module;
        if (missing++ < IMPORTS_NAMED)
            g_string_append_printf(names, "%s%s@%s", missing > 1 ? ", " : "", import->symbol,
                                   import->version);
    }
    if (missing > IMPORTS_NAMED)
        g_string_append_printf(names, " and %u more", missing - IMPORTS_NAMED);
    if (missing > 0)
        g_set_error(error, TRACE_ERROR, 0,
                    "%s needs %s from GCC's libgomp, which %s lacks, so the program was not "
                    "started. Build it with clang or flang, or pass --no-swap to run it on libgomp "
                    "and record named regions only",
                    module, names->str, path);
    return missing == 0;
}

/* Whoever can write to the directory chooses code for the program to run. */
static bool make_private_directory(const char *path)
{
    struct stat status;

    return g_mkdir_with_parents(path, S_IRWXU) == 0 && lstat(path, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* One directory for each libomp, never changed or removed: ranks and stray children share it. */
static char *link_under(const char *base, const char *libomp)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, libomp, -1);
    g_autofree char *directory = g_strdup_printf("%s/libomp-%.12s", base, digest);
    g_autofree char *link = g_build_filename(directory, LIBGOMP, NULL);

    /* The loader splits its path at the first two, and expands the third. */
    if (strpbrk(base, ":;$") || !g_path_is_absolute(base) || !make_private_directory(base) ||
        !make_private_directory(directory) || (symlink(libomp, link) != 0 && errno != EEXIST))
        return NULL;
    g_autofree char *target = g_file_read_link(link, NULL);
    return g_strcmp0(target, libomp) == 0 ? g_steal_pointer(&directory) : NULL;
}

static char *link_directory(const char *libomp, GError **error)
{
    g_autofree char *cache = g_build_filename(g_get_user_cache_dir(), "omptlog", NULL);
    g_autofree char *temporary = g_strdup_printf("%s/omptlog-%u", g_get_tmp_dir(), geteuid());
    char *directory = link_under(cache, libomp);

    if (!directory)
        directory = link_under(temporary, libomp);
    if (!directory)
        g_set_error(error, TRACE_ERROR, 0,
                    "cannot make a private link to libomp in %s or %s. Set XDG_CACHE_HOME to a "
                    "directory that only you can write to",
                    cache, temporary);
    return directory;
}

static char *path_of(void *library)
{
    struct link_map *map = NULL;

    dlinfo(library, RTLD_DI_LINKMAP, &map);
    char *real = realpath(map->l_name, NULL);
    char *path = g_strdup(real ? real : map->l_name);

    free(real);
    return path;
}

bool swap_arrange(char ***environment, const struct linkage *linkage, GError **error)
{
    void *libomp = choose_libomp(linkage, error);

    if (!libomp)
        return false;
    g_autofree char *path = path_of(libomp);
    bool complete = check_imports(libomp, path, linkage->gomp_imports, error);
    g_autofree char *directory = complete ? link_directory(path, error) : NULL;

    dlclose(libomp);
    if (!directory)
        return false;
    /* An empty entry would mean the current directory. */
    const char *before = g_environ_getenv(*environment, "LD_LIBRARY_PATH");
    g_autofree char *search = g_strjoin(":", directory, before && *before ? before : NULL, NULL);

    *environment = g_environ_setenv(*environment, "LD_LIBRARY_PATH", search, TRUE);
    return true;
}
