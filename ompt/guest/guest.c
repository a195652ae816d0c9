#include "guest/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ARENA_BYTES = 1 << 16, OPEN_ATTEMPTS = 200, MOST_POSTPONED = 8 };

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};

static struct stat original_stderr;
static struct {
    char *next;
    size_t left;
} arena;
static struct {
    unsigned count;
    char lines[MOST_POSTPONED][256];
} postponed;

void guest_enter(struct visit *visit)
{
    sigset_t blocked;

    visit->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit->cancel_state);
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++)
        sigdelset(&blocked, FAULTS[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &visit->mask);
}

void guest_leave(const struct visit *visit)
{
    pthread_sigmask(SIG_SETMASK, &visit->mask, NULL);
    pthread_setcancelstate(visit->cancel_state, NULL);
    errno = visit->saved_errno;
}

void guest_swallow_signal(int failure)
{
    sigset_t provoked;

    if (failure != EPIPE && failure != EFBIG)
        return;
    sigemptyset(&provoked);
    sigaddset(&provoked, failure == EPIPE ? SIGPIPE : SIGXFSZ);
    sigtimedwait(&provoked, NULL, &(struct timespec){0});
}

void guest_init(void)
{
    fstat(STDERR_FILENO, &original_stderr);
}

static bool stderr_is_original(void)
{
    struct stat now;

    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == original_stderr.st_dev &&
           now.st_ino == original_stderr.st_ino;
}

void guest_say(const char *format, ...)
{
    char line[PATH_MAX + 512] = "omptlog: ";
    const size_t prefix = strlen(line);
    struct visit visit;
    va_list arguments;

    guest_enter(&visit);
    va_start(arguments, format);
    vsnprintf(line + prefix, sizeof line - prefix - 1, format, arguments);
    va_end(arguments);

    size_t length = strlen(line);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)line[i] < ' ' || line[i] == 0x7f)
            line[i] = '?';
    line[length++] = '\n';
    if (stderr_is_original() && write(STDERR_FILENO, line, length) < 0)
        guest_swallow_signal(errno);
    guest_leave(&visit);
}

void guest_say_later(const char *format, ...)
{
    va_list arguments;

    if (postponed.count == MOST_POSTPONED)
        return;
    va_start(arguments, format);
    vsnprintf(postponed.lines[postponed.count++], sizeof *postponed.lines, format, arguments);
    va_end(arguments);
}

void guest_say_postponed(void)
{
    for (unsigned i = 0; i < postponed.count; i++)
        guest_say("%s", postponed.lines[i]);
    postponed.count = 0;
}

void *guest_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (pages == MAP_FAILED)
        return NULL;
    /* Most of what we map stays untouched, which a huge page would undo. */
    madvise(pages, size, MADV_NOHUGEPAGE);
    return pages;
}

bool guest_reserve(void **pages, size_t *mapped_bytes, size_t size)
{
    if (size <= *mapped_bytes)
        return true;
    void *larger =
        *pages ? mremap(*pages, *mapped_bytes, 2 * size, MREMAP_MAYMOVE) : guest_map(2 * size);

    if (!larger || larger == MAP_FAILED)
        return false;
    *pages = larger;
    *mapped_bytes = 2 * size;
    return true;
}

void *guest_allocate(size_t size)
{
    size = (size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    if (size > arena.left) {
        arena.next = guest_map(ARENA_BYTES);
        arena.left = arena.next ? ARENA_BYTES : 0;
    }
    if (size > arena.left)
        return NULL;
    arena.left -= size;
    arena.next += size;
    return arena.next - size;
}

const char *guest_copy(const char *text, size_t most)
{
    const size_t length = strnlen(text, most);
    char *copy = guest_allocate(length + 1);

    return copy ? memcpy(copy, text, length) : NULL;
}

void guest_forget_arena(void)
{
    arena.left = 0;
}

int guest_open(const char *path, int flags, int *fd)
{
    /* Under a low limit, the descriptors may be with other threads of ours for a moment. */
    for (int attempt = 0; attempt < OPEN_ATTEMPTS; attempt++) {
        *fd = open(path, flags | O_CLOEXEC | O_NOCTTY, 0666);
        if (*fd >= 0)
            return 0;
        if (errno != EMFILE)
            return errno;
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    }
    return EMFILE;
}

int guest_write(int fd, uint64_t offset, const void *data, size_t size)
{
    int failure = 0;

    for (size_t done = 0; !failure && done < size;) {
        ssize_t written =
            pwrite(fd, (const char *)data + done, size - done, (off_t)(offset + done));

        if (written > 0)
            done += (size_t)written;
        else
            failure = written < 0 ? errno : EIO;
    }
    guest_swallow_signal(failure);
    return failure;
}

int guest_write_and_close(int fd, uint64_t offset, const void *data, size_t size)
{
    int failure = guest_write(fd, offset, data, size);

    /* Network file systems report a full disk only here. */
    if (close(fd) != 0 && !failure)
        failure = errno;
    return failure;
}

bool guest_read_text(const char *path, char *text, size_t size)
{
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;
    long length = syscall(SYS_read, fd, text, size - 1);
    syscall(SYS_close, fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}
