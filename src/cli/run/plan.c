#include "cli/run/plan.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/run/swap.h"

#define RECORDER "libomptlog.so"

enum { EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

/* By its place relative to ours, so that an installation can be moved. */
static char *find_recorder(void)
{
    static const char *const directories[] = {LIBDIR_FROM_BINDIR, "../../ompt"};
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *own_directory = g_path_get_dirname(self ? self : program_invocation_name);
    g_autofree char *here = g_canonicalize_filename(own_directory, NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *directory = g_canonicalize_filename(directories[i], here);
        g_autofree char *path = g_build_filename(directory, RECORDER, NULL);

        if (access(path, R_OK) != 0)
            continue;
        if (!strchr(path, ':'))
            return g_steal_pointer(&path);
        cli_say("OpenMP cannot load %s, because its path has a colon. Move it elsewhere.", path);
        return NULL;
    }
    cli_say("cannot find " RECORDER " in %s/" LIBDIR_FROM_BINDIR ". Install omptlog again, and "
            "move its prefix only as a whole.",
            here);
    return NULL;
}

int plan_refuse_program(const char *program, int cause)
{
    bool exists = g_file_test(program, G_FILE_TEST_EXISTS);
    g_autofree char *found = g_find_program_in_path(program);

    if (cause == ENOENT && found)
        cli_say("cannot run %s: its interpreter is missing. If it is a script, check its #! line, "
                "and that its lines do not end in CR LF.",
                program);
    else if (!found && g_file_test(program, G_FILE_TEST_IS_DIR))
        cli_say("cannot run %s: it is a directory. To put the trace there, use -o.", program);
    else if (exists && !found && access(program, X_OK) != 0)
        cli_say("cannot run %s: it is not executable. Name the built program, or use chmod +x.",
                program);
    else if (exists && !strchr(program, '/') && !found)
        cli_say("cannot run %s: it is not on the PATH. Did you mean ./%s?", program, program);
    else if (cause == ENOENT && strchr(program, '='))
        cli_say("cannot run %s: set variables in front of the command: %s omptlog run ...", program,
                program);
    else if (cause == ENOENT)
        cli_say("cannot run %s: program not found. %s", program,
                strchr(program, ' ')
                    ? "Give it and its arguments as separate words, without quotes."
                    : "Check the name, or give its path.");
    else
        cli_say("cannot run %s: %s", program, g_strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

static bool changes_identity(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                                        (status.st_mode & S_ISGID && status.st_gid != getgid()));
}

/* `loaded` is the linkage in the environment that the program will have. */
static char *find_obstacle(const struct plan *plan, const char *path, const struct linkage *loaded)
{
    if (loaded->missing)
        return g_strdup_printf(
            "%s needs %s, which the loader cannot find. Add its directory to LD_LIBRARY_PATH.",
            plan->program, loaded->missing);
    if (loaded->private_gomp && strcmp(loaded->private_gomp, path) == 0)
        return g_strdup_printf("%s has GCC's libgomp linked statically, so libomp cannot take its "
                               "place. Link it again without -static or libgomp.a.",
                               plan->program);
    if (loaded->private_gomp)
        return g_strdup_printf(
            "%s is a bundled copy of GCC's libgomp, which libomp cannot replace. "
            "Use a build that links the system's " LIBGOMP ".",
            loaded->private_gomp);
    if (loaded->libgomp && !plan->swap_in_force)
        return g_strdup_printf("%s runs on GCC's libgomp, which has no tool interface. Leave out "
                               "--no-swap, or build it with clang.",
                               plan->program);
    if (loaded->libgomp)
        return g_strdup_printf("an RPATH or LD_PRELOAD binds %s to %s, so libomp cannot take its "
                               "place. Link with -Wl,--enable-new-dtags, or take it out (patchelf "
                               "--remove-rpath).",
                               plan->program, loaded->libgomp);
    if (plan->linkage->libgomp && changes_identity(path))
        return g_strdup_printf(
            "%s is set-user-ID or set-group-ID, so the loader will not put libomp "
            "in place of libgomp. Trace a plain copy.",
            plan->program);
    return NULL;
}

static int arrange_swap(struct plan *plan)
{
    g_autoptr(GError) error = NULL;

    plan->swap_in_force = swap_arrange(&plan->environment, plan->linkage, &error);
    if (plan->swap_in_force)
        return EXIT_OK;
    if (error->domain != G_OPTION_ERROR && !plan->linkage->libgomp) {
        plan->swap_failure = g_strdup(error->message);
        return EXIT_OK;
    }
    cli_say("%s.", error->message);
    return error->domain == G_OPTION_ERROR ? EXIT_USAGE : EXIT_UNUSABLE;
}

int plan_init(struct plan *plan, const char *program, char **environment, bool may_swap)
{
    g_autofree char *found = g_find_program_in_path(program);
    char path[PATH_MAX];

    *plan = (struct plan){program, environment};
    if (!found || !realpath(found, path))
        return plan_refuse_program(
            program, strchr(program, '/') && access(program, F_OK) == 0 ? EACCES : ENOENT);
    g_autofree char *recorder = find_recorder();
    if (!recorder)
        return EXIT_UNUSABLE;
    plan->environment = g_environ_setenv(plan->environment, "OMP_TOOL_LIBRARIES", recorder, TRUE);
    plan->environment = g_environ_unsetenv(plan->environment, "OMP_TOOL");
    plan->linkage = linkage_inspect(path, plan->environment);

    int status = may_swap ? arrange_swap(plan) : EXIT_OK;
    if (status != EXIT_OK)
        return status;
    bool tries_swap = plan->swap_in_force && (plan->linkage->libgomp || plan->linkage->missing);
    struct linkage *swapped = tries_swap ? linkage_inspect(path, plan->environment) : NULL;

    plan->obstacle = find_obstacle(plan, path, swapped ? swapped : plan->linkage);
    plan->swap_applies = tries_swap && !plan->obstacle;
    /* libgomp would not remark on stderr that omp_set_nested is deprecated. */
    if (plan->swap_applies)
        plan->environment = g_environ_setenv(plan->environment, "KMP_WARNINGS", "off", FALSE);
    linkage_free(swapped);
    return EXIT_OK;
}

void plan_clear(struct plan *plan)
{
    g_strfreev(plan->environment);
    linkage_free(plan->linkage);
    g_free(plan->obstacle);
    g_free(plan->swap_failure);
}

void plan_explain_silence(const struct plan *plan, bool failed)
{
    const struct linkage *linkage = plan->linkage;

    if (plan->obstacle)
        cli_say("no trace was written: %s", plan->obstacle);
    /* No obstacle beforehand, since many tools decline unless they are asked for. */
    else if (linkage->other_tool)
        cli_say("no trace was written: %s brings an OMPT tool of its own, and OpenMP starts only "
                "one. Switch that tool off, or link without it.",
                linkage->other_tool);
    else if (linkage->libomp || linkage->libgomp)
        cli_say("no trace was written: %s made no OpenMP call%s", plan->program,
                failed ? " before it failed."
                       : ". Was it compiled, not only linked, with -fopenmp?");
    else if (plan->swap_failure)
        cli_say("no trace was written: no OpenMP call was seen, and %s.", plan->swap_failure);
    else
        cli_say("no trace was written: no OpenMP call was seen in %s or its children. Is -fopenmp "
                "missing?",
                plan->program);
}
