#include "export/perfetto_size.h"

#include <math.h>

/* The UI has some 2 GB in a browser. docs/exports.md says how the rest was measured. */
static const double MEMORY_BYTES = 2e9;
static const double MEMORY_PER_BYTE = 3;
/* A suggestion must not end at the very limit. */
static const double PART_SUGGESTED = 0.5;

struct size_forecast *size_forecast_new(const struct export_job *job)
{
    struct size_forecast *forecast = g_new0(struct size_forecast, 1);

    forecast->job = job;
    forecast->step_ns =
        (double)MAX(MIN(job->to_ns, job->run->duration_ns) - job->from_ns, 1) / SIZE_STEPS;
    return forecast;
}

void size_forecast_add_event(struct size_forecast *forecast, int64_t time_ns, size_t bytes)
{
    const double step = (double)(time_ns - forecast->job->from_ns) / forecast->step_ns;

    forecast->bytes[(size_t)CLAMP(step, 0, SIZE_STEPS - 1)] += (double)bytes;
}

/* How long from the start it takes to write so much, which must be less than all. */
static double time_of_bytes_ns(const struct size_forecast *forecast, double bytes)
{
    size_t step = 0;

    for (; step + 1 < SIZE_STEPS && forecast->bytes[step] < bytes; step++)
        bytes -= forecast->bytes[step];
    return ((double)step + bytes / forecast->bytes[step]) * forecast->step_ns;
}

void size_forecast_warn(const struct size_forecast *forecast)
{
    const double most_bytes = MEMORY_BYTES / MEMORY_PER_BYTE;
    double bytes = 0;

    for (size_t step = 0; step < SIZE_STEPS; step++)
        bytes += forecast->bytes[step];
    if (bytes <= most_bytes)
        return;
    const double from_ns = (double)forecast->job->from_ns;
    const double ns = time_of_bytes_ns(forecast, PART_SUGGESTED * most_bytes);
    const double unit_ns = fmax(pow(10, floor(log10(forecast->step_ns))), 1);
    g_autofree char *warning = g_strdup_printf(
        "this makes about %.1f GB of JSON, and Perfetto's UI opens about %.1f GB, compressed or "
        "not. For a part that it opens, add --from %.10g --to %.10g. For all of it, use "
        "Perfetto's trace_processor --httpd",
        bytes / 1e9, most_bytes / 1e9, from_ns / 1e9,
        unit_ns * ceil((from_ns + ns) / unit_ns) / 1e9);

    forecast->job->warn(warning);
}
