#include "guest/cpu.h"

#include <stddef.h>

extern const ptrdiff_t rseq_offset __asm__("__rseq_offset") __attribute__((weak));

static const char *thread_pointer(void)
{
    const char *pointer = NULL;

#if defined(__x86_64__)
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
#elif defined(__aarch64__)
    __asm__("mrs %0, tpidr_el0" : "=r"(pointer));
#endif
    return pointer;
}

const volatile int *cpu_number_place(void)
{
    enum { CPU_ID_OFFSET = 4 }; /* in the kernel's struct rseq */
    static const int unknown = -1;
    const char *thread = thread_pointer();

    return thread && &rseq_offset ? (const int *)(thread + rseq_offset + CPU_ID_OFFSET) : &unknown;
}
