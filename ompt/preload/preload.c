/*
 * libomptlog-preload.so: stands in front of libgomp, and jumps to the recorder's wrappers with the
 * arguments and the return address untouched. It is a library of its own so that a program linked
 * with the API has nothing in front of its runtime.
 *
 * Each name is exported under libgomp's version of it, but never as the default version. So dlsym
 * does not find it, and a program that probes for libgomp gets the true answer; code that was built
 * for libomp, or for another version of a function, passes us by.
 */
#include "core/preload.h"

#include <dlfcn.h>

#include "guest/guest.h"
#include "sources/gomp/entries.h"
#include "sources/mpi/stand_ins.h"
#include "sources/sampling/stand_ins.h"

#if defined(__x86_64__)
#define JUMP(target) "endbr64\n jmp *" target "@GOTPCREL(%rip)\n"
#else
#define JUMP(target)                                                                               \
    "hint 34\n adrp x16, :got:" target "\n ldr x16, [x16, :got_lo12:" target "]\n br x16\n"
#endif

#define STUB(label, name, version)                                                                 \
    __asm__(".pushsection .text\n .p2align 4\n .globl " label "\n .type " label                    \
            ", %function\n" label                                                                  \
            ":\n .cfi_startproc\n" JUMP("omptlog_wrap_" name) ".cfi_endproc\n"                     \
                                                              ".size " label ", . - " label        \
                                                              "\n .symver " label ", " name        \
                                                              "@" version "\n"                     \
                                                              ".popsection");

#define X(name, version, ...) STUB("stub_" #name, #name, version)
FOR_EACH_ENTRY(X)
#undef X

/*
 * A library that was compiled, but not linked, with -fopenmp imports no version, and the loader
 * gives such imports our first. Programs test weak references to the omp_ functions, so not those.
 */
#define X(name, ...) STUB("stub_unversioned_" #name, #name, "UNVERSIONED")
FOR_EACH_COMPILER_ENTRY(X)
/* Likewise for MPI, whose other functions the recorder covers once it has started. */
FOR_EACH_MPI_STAND_IN(X)
#undef X

__attribute__((weak)) void omp_get_wtick(void);
__attribute__((weak)) void GOMP_atomic_start(void);

const struct preload omptlog_preload = {{omp_get_wtick, GOMP_atomic_start}};

/* These two are for stack samples. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved */
EXPORTED int sigaltstack(const stack_t *wanted, stack_t *previous)
{
    return omptlog_wrap_sigaltstack(wanted, previous);
}

static thread_creator *_Atomic next_pthread_create;

/* Another library's constructor may start a thread before this has run. */
__attribute__((constructor)) static void find_pthread_create(void)
{
    next_pthread_create = (thread_creator *)dlsym(RTLD_NEXT, "pthread_create");
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*start)(void *), void *argument)
{
    if (!next_pthread_create)
        find_pthread_create();
    return omptlog_wrap_pthread_create(next_pthread_create, thread, attributes, start, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORTED const char *__asan_default_options(void);

/* gcc's AddressSanitizer would abort on finding any library in front of its own. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
