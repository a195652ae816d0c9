#include "export/stream.h"

bool stream_write(const struct export_job *job, file_writer *write, GError **error)
{
    const int failure = whole_file_write(job->path, write, job);

    return !failure || export_fail(job, g_strerror(failure), error);
}

void stream_put_fixed(FILE *out, int64_t value, int decimals)
{
    char digits[32];
    char *const end = digits + sizeof digits;
    char *at = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    for (int place = 0; rest > 0 || place <= decimals; place++, rest /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    fwrite_unlocked(at, 1, (size_t)(end - at), out);
}

void stream_put_integer(FILE *out, int64_t value)
{
    stream_put_fixed(out, value, 0);
}
