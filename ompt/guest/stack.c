#include "guest/stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "format/compiler.h"
#include "guest/guest.h"
#include "guest/imports.h"

#define LIBUNWIND "libunwind.so.8"

/*
 * libunwind learns whether an address is readable by writing from it into a pipe, and goes on using
 * those descriptors after the program has closed and reused them. So it gets this number instead,
 * which no file can have, and we answer its question without a pipe.
 */
enum { NO_PIPE = -2 };

static int (*backtrace_function)(void **frames, int most);

static int pretend_pipe(int ends[2], int flags)
{
    (void)flags;
    ends[0] = ends[1] = NO_PIPE;
    return 0;
}

static bool is_readable(const void *address)
{
    enum { UNLIKELY_VALUE = 0x5bd1e995 };

    return syscall(SYS_futex, (uintptr_t)address & ~(uintptr_t)3, FUTEX_WAIT_PRIVATE,
                   UNLIKELY_VALUE, &(struct timespec){0}) == 0 ||
           errno != EFAULT;
}

static ssize_t filter_write(int fd, const void *data, size_t size)
{
    if (fd != NO_PIPE)
        return write(fd, data, size);
    return is_readable(data) ? 1 : -1;
}

/* Which of the two it calls depends on its version and the processor. */
static long filter_syscall(long number, ...)
{
    long argument[6];
    va_list list;

    va_start(list, number);
    for (int i = 0; i < 6; i++)
        argument[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_write)
        return filter_write((int)argument[0], (const void *)argument[1], (size_t)argument[2]);
    return syscall(number, argument[0], argument[1], argument[2], argument[3], argument[4],
                   argument[5]);
}

/* Locally, or its _Unwind_* functions could capture the program's exceptions. */
static void *open_libunwind(void)
{
#ifdef BUNDLED_LIBUNWIND
    /* The copy has a name of its own. Beside the program's, its calls would be bound to that. */
    void *programs = dlopen(LIBUNWIND, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);

    return programs ? programs : dlopen("libomptlog-unwind.so", RTLD_LAZY | RTLD_LOCAL);
#else
    return dlopen(LIBUNWIND, RTLD_LAZY | RTLD_LOCAL);
#endif
}

void unwind_load(void)
{
    void *library = backtrace_function ? NULL : open_libunwind();
    const void *inside = library ? dlsym(library, "unw_backtrace") : NULL;

    if (!inside) {
        dlerror();
        return;
    }
    const struct redirect redirects[] = {
        {"pipe2", (any_function)pretend_pipe, imports_look_up(RTLD_DEFAULT, "pipe2")},
        {"write", (any_function)filter_write, imports_look_up(RTLD_DEFAULT, "write")},
        {"syscall", (any_function)filter_syscall, imports_look_up(RTLD_DEFAULT, "syscall")},
    };
    imports_redirect(redirects, sizeof redirects / sizeof *redirects, inside);
    backtrace_function = (int (*)(void **, int))imports_look_up(library, "unw_backtrace");
}

NEVER_INLINE int unwind_stack(void **frames, int most)
{
    if (!backtrace_function) {
        SAY_ONCE("%s is not installed: there are no call stacks, some sites are only as exact as "
                 "their region, and gcc's sections show as loops",
                 LIBUNWIND);
        return 0;
    }
    const int saved_errno = errno;
    const int count = backtrace_function(frames, most);
    errno = saved_errno;

    /* Some builds, such as those for AArch64, give each return address less one. */
    if (count > 1 && (char *)frames[1] + 1 == __builtin_return_address(0))
        for (int i = 0; i < count; i++)
            frames[i] = (char *)frames[i] + 1;
    return count;
}
