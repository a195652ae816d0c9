/* Reads from a call's arguments which messages and collectives it begins and ends. */
#pragma once

#include "sources/mpi/call.h"

/* Before its span begins: sets `communicator` and `transfer`, and supplies missing statuses. */
void transfers_prepare(struct mpi_call *call);
void transfers_before(struct mpi_call *call);
void transfers_after(struct mpi_call *call, bool succeeded);
/* After its span, which began at `start`. */
void transfers_note_meeting(const struct mpi_call *call, int64_t start);
