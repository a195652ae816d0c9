#include "export/stream.h"

#include <unistd.h>
#include <zlib.h>

struct compression {
    const struct export_job *job;
    file_writer *write;
};

static ssize_t write_compressed(void *file, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, file);
}

/* Level 3 is several times as fast as the default, and on such text nearly as good. */
static bool compress_into(const void *context, FILE *out)
{
    const struct compression *compression = context;
    gzFile file = gzdopen(dup(fileno(out)), "wb3");
    FILE *plain =
        file ? fopencookie(file, "w", (cookie_io_functions_t){.write = write_compressed}) : NULL;
    bool ok = plain && compression->write(compression->job, plain) && !ferror(plain);

    ok &= plain && fclose(plain) == 0;
    return gzclose(file) == Z_OK && ok;
}

bool stream_write(const struct export_job *job, file_writer *write, GError **error)
{
    const int failure =
        g_str_has_suffix(job->path, GZIP_SUFFIX)
            ? whole_file_write(job->path, compress_into, &(struct compression){job, write})
            : whole_file_write(job->path, write, job);

    return !failure || export_fail(job, g_strerror(failure), error);
}

const char *stream_format_fixed(char digits[FIXED_BYTES], int64_t value, int decimals)
{
    char *at = digits + FIXED_BYTES - 1;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    *at = '\0';
    for (int place = 0; rest > 0 || place <= decimals; place++, rest /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0)
        *--at = '-';
    return at;
}

void stream_put_fixed(FILE *out, int64_t value, int decimals)
{
    char digits[FIXED_BYTES];

    fputs_unlocked(stream_format_fixed(digits, value, decimals), out);
}

void stream_append_fixed(GString *text, int64_t value, int decimals)
{
    char digits[FIXED_BYTES];

    g_string_append(text, stream_format_fixed(digits, value, decimals));
}
