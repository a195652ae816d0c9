/*
 * Whether the replay would have taken a sample inside the runtime for work, had there been a
 * timeline. Samples that have one tell for those with the same stack; else the call's name must.
 */
#pragma once

#include "analysis/hot/call_path.h"
#include "analysis/hot/sample_state.h"

struct runtime_call {
    bool is_work;
    bool creates_task;
    bool begins_loop;
    const struct sample_state *like; /* one with a timeline and the same stack, or NULL */
};

struct runtime_calls *runtime_calls_new(const struct samples *samples,
                                        const struct sample_state *states);
void runtime_calls_free(struct runtime_calls *calls);
/* Where samples with one stack differ, successive answers differ in the same proportions. */
struct runtime_call runtime_calls_judge(struct runtime_calls *calls,
                                        const struct stack_frame *frame);
