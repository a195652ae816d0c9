#include "sources/sampling/capture.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "format/bounds.h"
#include "guest/modules.h"

/* The loader's: where the frames end and the arguments and environment begin. */
extern void *__libc_stack_end;

/* Memory that only the first stack can occupy. */
static struct code_range first_stack;

void capture_init(void)
{
    static const uint64_t MOST_ASSUMED_BYTES = UINT64_C(1) << 32;
    const uintptr_t top = getauxval(AT_EXECFN);
    struct rlimit limit = {0};

    getrlimit(RLIMIT_STACK, &limit);
    const uintptr_t bottom = top - smaller(limit.rlim_cur, MOST_ASSUMED_BYTES) + 2 * PATH_MAX;

    if (top > 0 && bottom < (uintptr_t)__libc_stack_end)
        first_stack = (struct code_range){bottom, (uintptr_t)__libc_stack_end};
}

static void copy_registers(struct raw_stack *stack, const mcontext_t *machine)
{
#if defined(__x86_64__)
    static const int BY_NUMBER[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

    for (int i = 0; i < REGISTER_COUNT; i++)
        stack->registers[i] = (uint64_t)machine->gregs[BY_NUMBER[i]];
    stack->pc = (uint64_t)machine->gregs[REG_RIP];
#else
    for (int i = 0; i < REGISTER_SP; i++)
        stack->registers[i] = machine->regs[i];
    stack->registers[REGISTER_SP] = machine->sp;
    stack->pc = machine->pc;
#endif
}

/* Not memcpy, which a sanitizer would stand before and report. */
__attribute__((no_sanitize("address"))) static size_t copy_directly(struct raw_stack *stack,
                                                                    uintptr_t from, size_t size)
{
    const volatile uint64_t *words = (const volatile uint64_t *)from;

    for (size_t i = 0; i < size / sizeof *words; i++)
        stack->words[i] = words[i];
    return size;
}

/* Stops at the first page that cannot be read. */
static size_t copy_through_kernel(struct raw_stack *stack, uintptr_t from, size_t size)
{
    const long copied =
        syscall(SYS_process_vm_readv, syscall(SYS_gettid), &(struct iovec){stack->words, size}, 1,
                &(struct iovec){(void *)from, size}, 1, 0);

    return copied > 0 ? (size_t)copied : 0;
}

void capture_stack(struct raw_stack *stack, const ucontext_t *context, bool may_call_kernel)
{
    size_t size = 0;

    copy_registers(stack, &context->uc_mcontext);
    const uintptr_t sp = stack->registers[REGISTER_SP];

    /* glibc keeps a thread's descriptor just above its stack. */
    if (range_has(first_stack, (void *)sp))
        size = copy_directly(stack, sp, smaller(first_stack.end - sp, sizeof stack->words));
    else if (may_call_kernel)
        size = copy_through_kernel(stack, sp, smaller(pthread_self() - sp, sizeof stack->words));
    stack->word_count = size / sizeof *stack->words;
}

#if defined(__x86_64__)
/* `syscall` copies the address and the flags into two registers. A fault sets the resume flag. */
static bool was_in_kernel(const greg_t *registers)
{
    enum { RESUME_FLAG = 1 << 16 };

    return registers[REG_EFL] & RESUME_FLAG ||
           (registers[REG_RCX] == registers[REG_RIP] && registers[REG_R11] == registers[REG_EFL]);
}

unsigned capture_flags(const ucontext_t *context)
{
    /* The first stays set once an operand was denormal. */
    enum { DENORMAL_OPERAND = 1 << 1, DENORMALS_ARE_ZERO = 1 << 6, FLUSH_TO_ZERO = 1 << 15 };
    const uint32_t mxcsr = context->uc_mcontext.fpregs ? context->uc_mcontext.fpregs->mxcsr : 0;
    const unsigned kernel = was_in_kernel(context->uc_mcontext.gregs) ? SAMPLE_IN_KERNEL : 0;

    if (mxcsr & (DENORMALS_ARE_ZERO | FLUSH_TO_ZERO))
        return kernel | SAMPLE_FLUSHES_DENORMALS;
    return kernel | (mxcsr & DENORMAL_OPERAND ? SAMPLE_MET_DENORMALS : 0);
}
#else
unsigned capture_flags(const ucontext_t *context)
{
    (void)context;
    return 0;
}
#endif
