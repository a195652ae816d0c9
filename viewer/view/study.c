#include "view/study.h"

struct study *study_new(const struct index *index, struct scope scope,
                        struct report_options options)
{
    const struct run *run = trace_run(index->trace, scope.run);
    struct study *study = g_new(struct study, 1);

    options.from_ns = scope.range.start_ns;
    options.to_ns = scope.range.end_ns < run->duration_ns ? scope.range.end_ns : INT64_MAX;
    *study = (struct study){scope, site_times_new(index, scope.run,
                                                  (struct interval){options.from_ns, options.to_ns},
                                                  options.cancel)};
    if (!g_atomic_int_get(options.cancel))
        study->report = report_new(run, &options, NULL);
    if (study->report)
        study->flame = flame_new(study->report->hot);
    return study;
}

void study_free(struct study *study)
{
    flame_free(study->flame);
    report_free(study->report);
    g_ptr_array_unref(study->times);
    g_free(study);
}

struct contrast *contrast_of_paths(const char *old, const char *new)
{
    struct contrast *contrast = g_new(struct contrast, 1);
    struct trace **traces = contrast->traces;

    *contrast = (struct contrast){.names = {g_strdup(old), g_strdup(new)}};
    traces[0] = trace_open(&old, 1, &contrast->error);
    traces[1] = traces[0] ? trace_open(&new, 1, &contrast->error) : NULL;
    if (traces[1])
        contrast->comparison = comparison_new(traces[0], traces[1], &contrast->error);
    return contrast;
}

struct contrast *contrast_of_runs(struct run *old, struct run *new)
{
    struct contrast *contrast = g_new(struct contrast, 1);

    *contrast = (struct contrast){.names = {g_strdup(old->name), g_strdup(new->name)}};
    contrast->comparison = comparison_of_runs(old, new, &contrast->error);
    return contrast;
}

void contrast_free(struct contrast *contrast)
{
    g_clear_pointer(&contrast->comparison, comparison_free);
    g_clear_error(&contrast->error);
    for (int side = 0; side < 2; side++) {
        trace_free(contrast->traces[side]);
        g_free(contrast->names[side]);
    }
    g_free(contrast);
}
