/* Tells beforehand whether Perfetto's UI will open an export, and if not, what part of it. */
#pragma once

#include "export/job.h"

enum { SIZE_STEPS = 4096 };

struct size_forecast {
    const struct export_job *job;
    double step_ns;
    double bytes[SIZE_STEPS];
};

/* For g_free. */
struct size_forecast *size_forecast_new(const struct export_job *job);
void size_forecast_add_event(struct size_forecast *forecast, int64_t time_ns, size_t bytes);
/* Calls the job's `warn` if need be. */
void size_forecast_warn(const struct size_forecast *forecast);
