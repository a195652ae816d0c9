/* The ranks of an MPI group, as runs with a constant step: a row or column of any grid is one. */
#pragma once

#include "format/codec.h"

/* Fails `out` if they do not fit. */
void members_write(struct codec *out, const int *ranks, size_t count);
/* False unless the bytes hold exactly `count` ranks. */
bool members_read(struct bytes members, int *ranks, size_t count);
