#include "storage/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest/guest.h"

enum { HIGH_DESCRIPTOR = 512, OWN_FILE_COUNT = FILE_FIRST_SEGMENT + LIVE_SEGMENTS };

struct paths {
    char of[FILE_FIRST_SEGMENT][PATH_MAX + sizeof LIVE_SUFFIX];
};

struct held_file {
    _Atomic int fd; /* 0 if there is none */
    dev_t device;
    ino_t inode;
};

static struct paths first_paths;
/* Replaced, never changed, since other threads may be reading it. */
static _Atomic(const struct paths *) paths = &first_paths;
static const char *mapping;
static struct held_file held[OWN_FILE_COUNT];

void files_name(const char *trace_path)
{
    snprintf(first_paths.of[FILE_TRACE], PATH_MAX, "%s", trace_path);
    snprintf(first_paths.of[FILE_LIVE], sizeof *first_paths.of, "%s" LIVE_SUFFIX, trace_path);
    paths = &first_paths;
    mapping = NULL;
}

const char *files_path(enum own_file which)
{
    return paths->of[which];
}

const char *files_segment_path(uint32_t segment, char path[OWN_PATH_BYTES])
{
    snprintf(path, OWN_PATH_BYTES, LIVE_SEGMENT_FORMAT, files_path(FILE_TRACE), segment);
    return path;
}

void files_follow_mapping(const void *live_header)
{
    mapping = live_header;
}

static bool ask_kernel(struct paths *found)
{
    const ssize_t suffix = strlen(LIVE_SUFFIX);
    char *live = found->of[FILE_LIVE];
    char link[64];

    snprintf(link, sizeof link, "/proc/self/map_files/%tx-%tx", (ptrdiff_t)mapping,
             (ptrdiff_t)mapping + LIVE_HEADER_BYTES);
    const ssize_t length = readlink(link, live, PATH_MAX);
    if (length <= suffix || strcmp(live + length - suffix, LIVE_SUFFIX) != 0)
        return false;
    memcpy(found->of[FILE_TRACE], live, length - suffix);
    return true;
}

/* False unless the files have other names now than `known`. */
static bool follow_move(const struct paths *known)
{
    struct paths *found = mapping ? guest_map(sizeof *found) : NULL;

    if (!found)
        return false;
    if (!ask_kernel(found) || strcmp(found->of[FILE_LIVE], known->of[FILE_LIVE]) == 0 ||
        !atomic_compare_exchange_strong(&paths, &(const struct paths *){known}, found))
        munmap(found, sizeof *found);
    return paths != known;
}

/* The program may have closed it, and given its number to a file of its own. */
static bool is_still_held(const struct held_file *file)
{
    struct stat now;

    return file->fd && fstat(file->fd, &now) == 0 && now.st_dev == file->device &&
           now.st_ino == file->inode;
}

/* Apart, so that only the threads that use a segment need stack for its path. */
static NEVER_INLINE int open_segment(uint32_t segment, int *fd)
{
    char path[OWN_PATH_BYTES];

    return guest_open(files_segment_path(segment, path), O_RDWR, fd);
}

static int open_by_name(enum own_file which, int *fd)
{
    return which < FILE_FIRST_SEGMENT ? guest_open(files_path(which), O_RDWR, fd)
                                      : open_segment(which - FILE_FIRST_SEGMENT, fd);
}

int files_open(enum own_file which, int *fd)
{
    const struct paths *known = paths;

    if (is_still_held(&held[which])) {
        *fd = fcntl(held[which].fd, F_DUPFD_CLOEXEC, 0);
        return *fd < 0 ? errno : 0;
    }
    const int failure = open_by_name(which, fd);
    return failure == ENOENT && follow_move(known) ? open_by_name(which, fd) : failure;
}

bool files_are_held(void)
{
    return held[FILE_TRACE].fd != 0;
}

void files_hold(uint32_t segments)
{
    struct rlimit limit = {0};

    /* Out of the way of the low numbers, which a program may expect to get. */
    getrlimit(RLIMIT_NOFILE, &limit);
    const int lowest = (int)smaller(limit.rlim_cur / 2, HIGH_DESCRIPTOR);
    for (enum own_file which = 0; which < FILE_FIRST_SEGMENT + segments; which++) {
        struct stat file;
        int fd = -1;

        if (is_still_held(&held[which]) || files_open(which, &fd) != 0)
            continue;
        const int high = fstat(fd, &file) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, lowest) : -1;
        close(fd);
        if (high <= 0)
            continue;
        held[which].device = file.st_dev;
        held[which].inode = file.st_ino;
        held[which].fd = high;
    }
}

void files_release(void)
{
    for (struct held_file *file = held; file < held + OWN_FILE_COUNT; file++) {
        if (is_still_held(file))
            close(file->fd);
        file->fd = 0;
    }
}
