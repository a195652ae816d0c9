#include "trace/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct writing {
    const char *path;
    file_writer *write;
    const void *context;
};

/* Takes the descriptor, which may be the -1 of a failed call. Returns an errno value, or 0. */
static int fill(const struct writing *job, int fd, bool sync)
{
    char buffer[1 << 16];
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

    if (!out)
        return errno;
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    bool ok = job->write(job->context, out) && fflush(out) == 0 && !ferror(out) &&
              (!sync || fsync(fd) == 0);
    int failure = ok ? 0 : errno ? errno : EIO;

    return fclose(out) != 0 && ok ? errno : failure;
}

/* Unlike realpath, follows a link to a file that does not exist yet. */
static char *follow_links(const char *path)
{
    g_autofree char *link = g_file_read_link(path, NULL);
    g_autofree char *directory = g_path_get_dirname(path);

    if (!link)
        return g_strdup(path);
    g_autofree char *next =
        g_build_filename(g_path_is_absolute(link) ? "/" : directory, link, NULL);
    return follow_links(next);
}

static int replace(const struct writing *job, const struct stat *existing)
{
    g_autofree char *target = follow_links(job->path);

    if (existing && access(target, W_OK) != 0)
        return errno;
    g_autofree char *directory = g_path_get_dirname(target);
    g_autofree char *draft = g_build_filename(directory, ".omptlog-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);

    if (fd < 0)
        return errno;
    if (existing)
        fchmod(fd, existing->st_mode & ACCESSPERMS);
    int failure = fill(job, fd, true);

    if (!failure && rename(draft, target) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

int whole_file_write(const char *path, file_writer *write, const void *context)
{
    const struct writing job = {path, write, context};
    struct stat existing;

    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return fill(&job, dup(STDOUT_FILENO), false);
    if (stat(path, &existing) != 0)
        return errno == ENOENT ? replace(&job, NULL) : errno;
    if (S_ISREG(existing.st_mode))
        return replace(&job, &existing);
    return fill(&job, open(path, O_WRONLY | O_CLOEXEC), false);
}
