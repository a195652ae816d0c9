#include "export/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Takes the descriptor, which may be the -1 of a failed call. Returns an errno value, or 0. */
static int fill(const struct export_job *job, stream_writer *write, int fd, bool sync)
{
    char buffer[1 << 16];
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

    if (!out)
        return errno;
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    bool ok = write(job, out) && fflush(out) == 0 && !ferror(out) && (!sync || fsync(fd) == 0);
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

static int replace(const struct export_job *job, stream_writer *write, const struct stat *existing)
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
    int failure = fill(job, write, fd, true);

    if (!failure && rename(draft, target) != 0)
        failure = errno;
    if (failure)
        unlink(draft);
    return failure;
}

bool stream_write(const struct export_job *job, stream_writer *write, GError **error)
{
    struct stat existing;
    int failure = 0;

    if (strcmp(job->path, "-") == 0 || strcmp(job->path, "/dev/stdout") == 0)
        failure = fill(job, write, dup(STDOUT_FILENO), false);
    else if (stat(job->path, &existing) != 0)
        failure = errno == ENOENT ? replace(job, write, NULL) : errno;
    else if (S_ISREG(existing.st_mode))
        failure = replace(job, write, &existing);
    else
        failure = fill(job, write, open(job->path, O_WRONLY | O_CLOEXEC), false);
    return !failure || export_fail(job, g_strerror(failure), error);
}

void stream_put_fixed(FILE *out, int64_t value, int decimals)
{
    char digits[32];
    char *const end = digits + sizeof digits;
    char *at = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    for (int place = 0; rest > 0 || place <= decimals; place++, rest /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    fwrite_unlocked(at, 1, (size_t)(end - at), out);
}

void stream_put_integer(FILE *out, int64_t value)
{
    stream_put_fixed(out, value, 0);
}
