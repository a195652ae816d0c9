/* Output for the formats that are one stream of text. */
#pragma once

#include <stdio.h>

#include "export/export.h"

typedef bool stream_writer(const struct export_job *job, FILE *out);

/*
 * Has `write` fill a file that takes the place of the job's path only once it is complete. Pipes
 * and devices are written directly. `write` should give up, with false, once `ferror` is set.
 */
bool stream_write(const struct export_job *job, stream_writer *write, GError **error);

/* Several times as fast as printf, which would be most of an export's time. */
void stream_put_integer(FILE *out, int64_t value);
/* Writes value / 10^decimals exactly. */
void stream_put_fixed(FILE *out, int64_t value, int decimals);
