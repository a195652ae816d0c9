/* What each event does to its thread. */
#pragma once

#include "analysis/replay/state.h"

void replay_step(struct replay *replay, struct thread *thread, enum edge edge,
                 const struct span *span);
