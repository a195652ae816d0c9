/* Copies the registers and the top of the stack, in a signal handler. It never faults or locks. */
#pragma once

#include <ucontext.h>

#include "format/sample_channel.h"
#include "format/samples.h"

/* Notes where the process's first stack lies. */
void capture_init(void);

/*
 * Any other stack takes a system call, which a process that sandboxes itself may die of. Without
 * `may_call_kernel` such a sample has only its registers.
 */
void capture_stack(struct raw_stack *stack, const ucontext_t *context, bool may_call_kernel);

/* Those of a stored sample that the registers show, which they do only on x86-64. */
unsigned capture_flags(const ucontext_t *context);
