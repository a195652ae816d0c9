/* Finds the preemption and the sleep that lie hidden in what a thread was charged. */
#pragma once

#include "analysis/replay/state.h"

void off_cpu_read(struct replay *replay, struct thread *thread, const struct span *stats);
/* The kernel's first word on a thread. If that is no reading, none covers the time before it. */
void off_cpu_begin(struct replay *replay, struct thread *thread);
/* For a worker that has just begun its part, so long after the fork. */
void off_cpu_explain_start(struct replay *replay, struct thread *thread, int64_t delay_ns);
/* At the ends of an excerpt or a range, whose readings reach beyond them. */
void off_cpu_resume(const struct replay *replay, struct thread *thread);
void off_cpu_break_off(struct replay *replay);
