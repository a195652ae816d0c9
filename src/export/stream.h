/* Output for the formats that are one stream of text. */
#pragma once

#include "export/job.h"
#include "trace/whole_file.h"

#define GZIP_SUFFIX ".gz"

enum { FIXED_BYTES = 32 };

/* `whole_file_write` to the job's path, with the job as the context; through gzip if it is so
 * named. */
bool stream_write(const struct export_job *job, file_writer *write, GError **error);

/* Writes value / 10^decimals exactly. With printf, that would be most of an export's time. */
void stream_put_fixed(FILE *out, int64_t value, int decimals);
void stream_append_fixed(GString *text, int64_t value, int decimals);
/* Returns where in `digits` it starts. */
const char *stream_format_fixed(char digits[FIXED_BYTES], int64_t value, int decimals);
