#include "export/export.h"

#include "trace/text.h"

const struct export_format EXPORT_FORMATS[] = {
    {"perfetto", .stream = true, .write = export_perfetto},
#ifdef HAVE_OTF2
    {"otf2", .write = export_otf2},
#else
    {"otf2"},
#endif
    {"sqlite", .every_run = true, .write = export_sqlite},
    {"csv", .stream = true, .write = export_csv},
    {NULL},
};

bool export_fail(const struct export_job *job, const char *cause, GError **error)
{
    g_autofree char *message =
        g_strdup_printf("cannot write %s: %s", job->path, *job->stop ? "interrupted" : cause);
    g_autofree char *shown = text_printable(message);

    g_set_error_literal(error, EXPORT_ERROR, 0, shown);
    return false;
}
