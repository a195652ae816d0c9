/*
 * Events do not mark all the time that a thread spends in the recorder, the runtime or the kernel,
 * so the replay takes some of it for work. Stack samples show how much.
 */
#pragma once

#include "analysis/replay/replay.h"

/* Moves that time to its class, in the ledger of a process that has been replayed. */
void unseen_time_move(const struct replay_job *job, struct ledger *ledger);
