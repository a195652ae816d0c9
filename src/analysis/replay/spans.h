/* What each event does to its thread. */
#pragma once

#include "analysis/replay/state.h"

/* By kind and edge. */
typedef void replay_stepper(struct replay *replay, struct thread *thread, const struct span *span);
extern replay_stepper *const REPLAY_STEPS[KIND_COUNT][EDGE_ACQUIRED + 1];

ALWAYS_INLINE void replay_step(struct replay *replay, struct thread *thread, enum edge edge,
                               const struct span *span)
{
    REPLAY_STEPS[span->kind][edge](replay, thread, span);
}
