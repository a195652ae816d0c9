#include "analysis/compare/trial.h"

static void trial_free(struct trial *trial)
{
    g_ptr_array_unref(trial->whole.processes);
    g_ptr_array_unref(trial->runs);
    g_free(trial);
}

static struct trial *trial_new(const struct run *first)
{
    struct trial *trial = g_new(struct trial, 1);

    *trial = (struct trial){*first, g_ptr_array_new()};
    trial->whole.processes = g_ptr_array_new();
    return trial;
}

static void trial_add(struct trial *trial, struct run *run)
{
    struct run *whole = &trial->whole;

    g_ptr_array_add(trial->runs, run);
    for (unsigned i = 0; i < run->processes->len; i++)
        g_ptr_array_add(whole->processes, run_process(run, i));
    whole->duration_ns =
        MAX(whole->duration_ns, MIN(run->epoch_ns - whole->epoch_ns, MAX_TIME) + run->duration_ns);
}

GPtrArray *trials_find(const struct trace *trace)
{
    GPtrArray *trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
    g_autoptr(GHashTable) by_starter = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < trace->runs->len; i++) {
        struct run *run = trace_run(trace, i);
        const char *starter = run_process(run, 0)->started_by;
        struct trial *trial = *starter ? g_hash_table_lookup(by_starter, starter) : NULL;

        if (!trial) {
            trial = trial_new(run);
            g_ptr_array_add(trials, trial);
            g_hash_table_insert(by_starter, (void *)starter, trial);
        }
        trial_add(trial, run);
    }
    return trials;
}

GPtrArray *trials_of_run(struct run *run)
{
    GPtrArray *trials = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);

    g_ptr_array_add(trials, trial_new(run));
    trial_add(trials->pdata[0], run);
    return trials;
}
