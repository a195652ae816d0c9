#include "present/report/notes.h"

#include "present/report/mpi_evidence.h"
#include "present/words.h"

static char *unfair_text(const struct thread_profile *worst, const struct thread_profile *best)
{
    g_autofree char *worst_name = lane_title(worst->lane);
    g_autofree char *best_name = lane_title(best->lane);

    return g_strdup_printf(
        "The CPUs were shared unfairly: %s got %s of what it asked for, %s got %s.", worst_name,
        PERCENT(thread_cpu_share(worst)), best_name, PERCENT(thread_cpu_share(best)));
}

static char *late_start_text(const struct thread_profile *thread)
{
    g_autofree char *name = lane_title(thread->lane);

    return g_strdup_printf("The last thread to start, %s, joined its first region %s late.", name,
                           DURATION(thread->first_delay_ns));
}

static const char *instance_noun(enum kind kind)
{
    if (kind_has(kind, TRAIT_MUTEX))
        return "hold";
    return kind == KIND_CHUNK || kind == KIND_TASK ? kind_name(kind) : "per-thread run";
}

static char *outliers_text(const struct outliers *outliers)
{
    g_autofree char *where = site_title(outliers->site);
    g_autofree char *name = lane_title(outliers->longest.lane);

    return g_strdup_printf(
        "At %s, %s%u of %s %ss took far longer than the rest: up to %s, on %s at %s.", where,
        outliers->may_be_more ? "at least " : "", outliers->count, COUNT(outliers->siblings),
        instance_noun(outliers->kind), DURATION(instance_ns(outliers->longest)), name,
        DURATION(outliers->longest.start_ns));
}

char *note_text(const struct note *note, const struct report *report)
{
    switch (note->type) {
    case NOTE_UNSEEN_START:
        return g_strdup("Recording began at the first OpenMP call, so serial code before it is "
                        "missing. To see that too, use omptlog run.");
    case NOTE_MPI:
        return mpi_note_text(note, report);
    case NOTE_TOO_MANY_THREADS:
        return g_strdup_printf("There are more threads (%u) than CPUs (%u).", report->threads,
                               report->cpus);
    case NOTE_ONE_THREAD:
        return g_strdup_printf("Only one thread ran, on %u CPUs. Check OMP_NUM_THREADS.",
                               report->cpus);
    case NOTE_ONE_THREAD_BY_CODE:
        return g_strdup_printf("Only one thread ran, on %u CPUs, and no variable asked for that. "
                               "Check omp_set_num_threads, and num_threads and if clauses.",
                               report->cpus);
    case NOTE_NO_REGION:
        return g_strdup(
            "No parallel region ran, so one thread did all of each omp for. Add parallel.");
    case NOTE_CONFINED:
        return g_strdup_printf("The threads were bound to %u of %u CPUs. To use more, check the "
                               "launcher's binding.",
                               report->host.cpus, report->host.available);
    case NOTE_AWAITING_THREADS:
        return g_strdup_printf("Serial code slept for %s while threads outside OpenMP ran for %s: "
                               "it seems to wait for them.",
                               DURATION(report->awaiting_threads_ns),
                               DURATION(report->host.other_threads_ns));
    case NOTE_FIRST_TOUCH:
        return g_strdup_printf("%s of the kernel time is memory being touched for the first time.",
                               DURATION(report->first_touch_ns));
    case NOTE_UNFAIR:
        return unfair_text(note->unfair.worst, note->unfair.best);
    case NOTE_MIGRATIONS:
        return g_strdup_printf(
            "Threads moved between CPUs %s. OMP_PROC_BIND=true keeps them in place.",
            TIMES(note->migrations));
    case NOTE_LATE_START:
        return late_start_text(note->late_starter);
    case NOTE_OUTLIERS:
        return outliers_text(&note->outliers);
    case NOTE_ABSENT:
        return g_strdup_printf(
            "%s of the idle time lies before a process started or after it ended.",
            DURATION(report->absent_ns));
    case NOTE_TRACER:
        return g_strdup_printf("Recording took %s of the time, so the program is faster untraced.",
                               PERCENT(report_share(report, CLASS_TRACER)));
    case NOTE_FOREIGN_RUNTIME:
        return g_strdup("These overheads are libomp's. Under libgomp they may be far smaller.");
    case NOTE_RUNTIME:
        return g_strdup(
            "Runtime time is threads waking up, or waiting beside tasks that they may not "
            "run");
    case NOTE_MISSING_LINES:
        return missing_line_text(note->without_line);
    }
    g_assert_not_reached();
}
