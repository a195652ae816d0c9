/* Receives, and the calls that start, cancel and complete requests. */
#pragma once

#include "sources/mpi/call.h"

/* Fills in a receive's size from its status; and its envelope, unless `group` is NULL. */
void completion_read_status(struct transfer *receive, const void *status,
                            const struct group *group);
/* Numbers the request's message, unless it has a wildcard, and records that it begins. */
void completion_begin(struct mpi_call *call, struct request *request);

/* Saves the handles, which MPI will overwrite, and supplies missing statuses. */
void completion_prepare(struct mpi_call *call);
void completion_after(struct mpi_call *call, bool succeeded);
