#include "analysis/losses/notes.h"

static const double NOTABLE_SHARE = 0.05;
static const double UNFAIR_DIFFERENCE = 0.2;
static const double RESTLESS_MIGRATIONS_PER_S = 10;
enum { RESTLESS_MIGRATIONS = 20 };

static void add(struct report *report, struct note note)
{
    g_array_append_val(report->notes, note);
}

static bool has_finding(const struct report *report, enum cause cause)
{
    for (size_t i = 0; i < report->findings->len; i++)
        if (report_finding(report, i)->cause == cause)
            return true;
    return false;
}

static bool is_notable(const struct report *report, double thread_ns)
{
    return is_significant(report, thread_ns / report->threads) &&
           thread_ns >= NOTABLE_SHARE * report->threads * (double)report->covered_ns;
}

static void note_fairness(struct report *report)
{
    const struct thread_profile *worst = most_preempted_thread(report);
    const struct thread_profile *best = worst;

    if (!worst || !is_significant(report, (double)worst->preempted_ns))
        return;
    for (size_t i = 0; i < report->per_thread->len; i++) {
        const struct thread_profile *thread = report_thread(report, i);

        if (is_significant(report, (double)thread->running_ns) &&
            thread_cpu_share(thread) > thread_cpu_share(best))
            best = thread;
    }
    if (thread_cpu_share(best) - thread_cpu_share(worst) >= UNFAIR_DIFFERENCE)
        add(report, (struct note){NOTE_UNFAIR, .unfair = {worst, best}});
}

static void note_late_start(struct report *report)
{
    const struct thread_profile *latest = report_thread(report, 0);

    for (size_t i = 1; i < report->per_thread->len; i++)
        if (report_thread(report, i)->first_delay_ns > latest->first_delay_ns)
            latest = report_thread(report, i);
    if (is_significant(report, (double)latest->first_delay_ns))
        add(report, (struct note){NOTE_LATE_START, .late_starter = latest});
}

static void note_migrations(struct report *report)
{
    double thread_s = report->threads * (double)report->covered_ns / 1e9;
    double migrations = 0;

    for (size_t i = 0; i < report->per_thread->len; i++)
        migrations += (double)report_thread(report, i)->migrations;
    if (migrations >= RESTLESS_MIGRATIONS && migrations >= RESTLESS_MIGRATIONS_PER_S * thread_s)
        add(report, (struct note){NOTE_MIGRATIONS, .migrations = migrations});
}

static enum note_type why_one_thread(const struct report *report)
{
    const struct surroundings *around = &report->host.process->surroundings;
    const char *asked = surroundings_variable(around, "OMP_NUM_THREADS");
    bool has_worksharing = false;
    bool has_region = false;

    for (size_t i = 0; i < report->sites->len; i++) {
        const struct site_profile *site = report_site(report, i);

        has_worksharing |= site->constructs[KIND_LOOP] || site->constructs[KIND_BARRIER];
        has_region |= site->constructs[KIND_PARALLEL] != NULL;
    }
    if (has_worksharing && !has_region && report->covered_ns == report->wall_ns)
        return NOTE_NO_REGION;
    /* A trace without its CPUs has no variables either. */
    if (has_region && CPU_COUNT(&around->available) > 0 &&
        !surroundings_variable(around, "OMP_THREAD_LIMIT") &&
        (!asked || g_ascii_strtoull(asked, NULL, 10) > 1))
        return NOTE_ONE_THREAD_BY_CODE;
    return NOTE_ONE_THREAD;
}

static void note_surroundings(struct report *report)
{
    const struct host *host = &report->host;
    const bool is_explained = has_finding(report, CAUSE_OVERSUBSCRIBED) ||
                              has_finding(report, CAUSE_BINDING) ||
                              has_finding(report, CAUSE_QUOTA);

    if (report->cpus > 0 && report->threads > report->cpus && !is_explained)
        add(report, (struct note){NOTE_TOO_MANY_THREADS});
    if (report->threads == 1 && report->cpus > 1)
        add(report, (struct note){why_one_thread(report)});
    if (host->cpus < host->available && host->process->cpus <= host->rank_threads && !is_explained)
        add(report, (struct note){NOTE_CONFINED});
    if (is_significant(report, report->awaiting_threads_ns))
        add(report, (struct note){NOTE_AWAITING_THREADS});
    if (is_notable(report, report->first_touch_ns))
        add(report, (struct note){NOTE_FIRST_TOUCH});
}

static void note_scheduler(struct report *report)
{
    note_fairness(report);
    note_migrations(report);
    note_late_start(report);
}

static struct outliers outliers_of(const struct site_profile *site, enum kind kind)
{
    const struct construct_profile *construct = site->constructs[kind];
    struct outliers found = {site, kind};

    for (; construct && found.count < SUSPECTS_KEPT; found.count++) {
        const struct suspect *suspect = &construct->suspects[found.count];

        if (outlier_usual_ns(&construct->measures, suspect->measure_ns) == 0)
            break;
        if (instance_ns(suspect->instance) > instance_ns(found.longest))
            found.longest = suspect->instance;
        found.siblings = construct->measures.count;
    }
    found.may_be_more = found.count == SUSPECTS_KEPT;
    return found;
}

static void note_outliers(struct report *report)
{
    static const enum kind innermost_first[] = {KIND_CRITICAL, KIND_LOCK, KIND_ORDERED, KIND_CHUNK,
                                                KIND_TASK,     KIND_LOOP, KIND_PARALLEL};
    struct outliers worst = {0};

    for (size_t k = 0; k < G_N_ELEMENTS(innermost_first); k++) {
        struct outliers longest = {0};

        for (size_t i = 0; i < report->sites->len; i++) {
            const struct outliers found = outliers_of(report_site(report, i), innermost_first[k]);

            if (instance_ns(found.longest) > instance_ns(longest.longest))
                longest = found;
        }
        /* A long chunk makes its loop and its region just as long, and says more. */
        if ((double)instance_ns(longest.longest) > 1.25 * (double)instance_ns(worst.longest))
            worst = longest;
    }
    if (is_significant(report, (double)instance_ns(worst.longest)))
        add(report, (struct note){NOTE_OUTLIERS, .outliers = worst});
}

static void note_overheads(struct report *report)
{
    if (is_notable(report, (double)report->absent_ns))
        add(report, (struct note){NOTE_ABSENT});
    if (is_notable(report, (double)report->time_ns[CLASS_TRACER]))
        add(report, (struct note){NOTE_TRACER});
    if (!process_can_see(run_process(report->run, 0), CAPABILITY_OWN_RUNTIME) &&
        has_finding(report, CAUSE_TOO_FINE))
        add(report, (struct note){NOTE_FOREIGN_RUNTIME});
    if (is_notable(report, (double)report->time_ns[CLASS_RUNTIME]) &&
        !has_finding(report, CAUSE_TOO_FINE) && !has_finding(report, CAUSE_LOCK) &&
        !has_finding(report, CAUSE_WAIT_POLICY) && !has_finding(report, CAUSE_OVERSUBSCRIBED))
        add(report, (struct note){NOTE_RUNTIME});
}

static void note_missing_lines(struct report *report)
{
    for (size_t i = 0; i < report->findings->len; i++) {
        const struct site *site = report_finding(report, i)->site;

        if (!site->file && site->module) {
            add(report, (struct note){NOTE_MISSING_LINES, .without_line = site});
            return;
        }
    }
}

static void note_unseen_start(struct report *report)
{
    for (size_t i = 0; i < report->run->processes->len; i++) {
        const struct process *process = run_process(report->run, i);

        if (process->began_late && process->start_ns >= report->range.start_ns &&
            process->start_ns < report->range.end_ns) {
            add(report, (struct note){NOTE_UNSEEN_START});
            return;
        }
    }
}

static void note_mpi(struct report *report)
{
    const bool has_calls = report_shows_class(report, CLASS_MPI);

    if (report->per_rank->len > 1 && !report->measured[CLASS_MPI])
        add(report, (struct note){NOTE_MPI, .mpi = MPI_NOTE_UNSEEN});
    if (has_calls && !report->calls)
        add(report, (struct note){NOTE_MPI, .mpi = MPI_NOTE_TIMED_ONLY});
    else if (is_significant(report, report->mpi_unmatched_ns / report->per_rank->len))
        add(report, (struct note){NOTE_MPI, .mpi = MPI_NOTE_UNMATCHED});
    if (report->run->unaligned > 0)
        add(report, (struct note){NOTE_MPI, .mpi = MPI_NOTE_WALL_CLOCK});
    if (is_notable(report, report->mpi_start_up_ns * report->threads))
        add(report, (struct note){NOTE_MPI, .mpi = MPI_NOTE_START_UP});
}

void notes_make(struct report *report)
{
    if (report_is_empty(report))
        return;
    note_unseen_start(report);
    note_mpi(report);
    note_surroundings(report);
    note_scheduler(report);
    note_outliers(report);
    note_overheads(report);
    note_missing_lines(report);
}
