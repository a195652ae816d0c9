#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"
#include "trace/symbols/directives.h"

enum { ENOUGH_SAMPLES = 3 };

static const struct site *region_at(const struct report *report, uint32_t index)
{
    return index == NO_REGION ? NULL : trace_site(report->run->trace, index);
}

static const struct site_ledger *find_orphan(const struct report *report, uint32_t index)
{
    for (size_t i = 0; index != 0 && i < report->sites->len; i++)
        if (report_site(report, i)->site->index == index)
            return report_site_ledger(report, i);
    return NULL;
}

/* The one that fills most of the time that is work, as far as samples tell. */
static enum chore main_chore(const struct hot_tally *tally)
{
    enum chore most = CHORE_NONE;
    int64_t most_ns = 0;

    for (enum chore chore = 0; chore < CHORE_COUNT; chore++) {
        const struct hot_line sum = hot_tally_chore(tally, chore);
        const int64_t work_ns = sum.time_ns - sum.asleep_ns - sum.kernel_ns;

        if (sum.samples >= ENOUGH_SAMPLES && work_ns > most_ns) {
            most = chore;
            most_ns = work_ns;
        }
    }
    return most;
}

/* The outermost directive that a call path lies under, though it ran as serial code. */
static struct site directive_over(const struct report *report, const struct site *path)
{
    struct site found = {0};

    for (; path; path = path->parent) {
        const struct listing *source = path->file ? report_listing(report, path->file) : NULL;
        const unsigned line = source ? directive_around(source, path->line) : 0;

        if (line > 0)
            found = (struct site){.file = path->file, .line = line, .function = path->function};
    }
    return found;
}

/* No event shows a directive that the compiler ignored, or gcc's static loop outside a region. */
static bool name_idle_directive(struct finding *finding, const struct report *report)
{
    const struct hot_tally *tally = hot_tally_of_finding(report->hot, finding);
    g_autoptr(GArray) sums = hot_tally_paths(tally);
    g_autoptr(GArray) lines = hot_tally_lines(tally);
    const struct site directive =
        lines->len > 0 ? directive_over(report, hot_line_at(lines, 0)->site) : (struct site){0};
    struct hot_line under = {0};

    for (size_t i = 0; directive.file && i < sums->len; i++) {
        const struct site over = directive_over(report, hot_line_at(sums, i)->site);

        if (over.line == directive.line && g_strcmp0(over.file, directive.file) == 0)
            hot_line_add_figures(&under, hot_line_at(sums, i));
    }
    if (under.samples < ENOUGH_SAMPLES || 2 * under.time_ns <= hot_tally_total(tally).time_ns)
        return false;
    finding->place.site = hot_intern(report->hot, directive);
    finding->remedy =
        directive_is(report_listing(report, directive.file), directive.line, "parallel")
            ? REMEDY_COMPILE_WITH_OPENMP
            : REMEDY_ADD_PARALLEL;
    return true;
}

static bool is_beside_other_threads(const struct report *report, const struct stretch *stretch)
{
    return report->host.other_threads_ns >= stretch->duration_ns / stretch->presence.processes / 2;
}

static enum remedy choose_remedy(const struct finding *finding, const struct report *report,
                                 const struct stretch *stretch)
{
    /* A region of its own would cost a good part of this. */
    const double too_short_ns = 20000;
    const enum chore chore = main_chore(hot_tally_of_finding(report->hot, finding));

    if (stretch->duration_ns < too_short_ns * (double)stretch->count)
        return REMEDY_MERGE_REGIONS;
    if (chore == CHORE_LOADING)
        return REMEDY_LOAD_LESS;
    if (chore == CHORE_MEMORY)
        return REMEDY_REUSE_MEMORY;
    if (chore == CHORE_IO)
        return REMEDY_CHEAPER_IO;
    if (chore == CHORE_INTERPRETING)
        return REMEDY_INTERPRET_LESS;
    if (is_beside_other_threads(report, stretch))
        return REMEDY_PARALLELISE_UNLESS_THREADED;
    if (process_may_hide_mpi(finding->worst.lane->process))
        return REMEDY_PARALLELISE_UNLESS_MPI;
    if (chore == CHORE_LIBRARY)
        return REMEDY_THREAD_LIBRARY;
    return report->measured[CLASS_BLOCKED] ? REMEDY_PARALLELISE : REMEDY_PARALLELISE_UNLESS_IO;
}

static void explain(struct finding *finding, const struct report *report,
                    const struct stretch *stretch)
{
    const struct process *process = finding->worst.lane->process;
    const struct site_ledger *orphan = find_orphan(report, stretch->orphan);
    const struct serial_evidence evidence = {
        .after = region_at(report, stretch->after),
        .before = region_at(report, stretch->before),
        .name = stretch->name ? trace_site(report->run->trace, stretch->name) : NULL,
        .count = stretch->count,
        .processes = stretch->presence.processes,
        .mean_ns = (stretch->duration_ns - stretch->explained_ns) / (double)stretch->count,
        .opens_process = finding->worst.start_ns == process->start_ns,
        .closes_process = finding->worst.end_ns == process->end_ns,
    };

    finding_place_beside(finding, report, stretch);
    finding->serial = evidence;
    if ((!orphan || orphan->profile.kind == KIND_BARRIER) &&
        !is_beside_other_threads(report, stretch) && name_idle_directive(finding, report))
        return;
    if (orphan) {
        finding->profile = &orphan->profile;
        finding->site = orphan->profile.site;
        finding->remedy = orphan->profile.kind == KIND_BARRIER ? REMEDY_ADD_PARALLEL_IF_LOOP
                                                               : REMEDY_ADD_PARALLEL;
    } else {
        finding->remedy = choose_remedy(finding, report, stretch);
    }
}

void find_serial(struct report *report, struct ledger *sum)
{
    size_t position = 0;

    for (const struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));) {
        struct finding *finding = finding_add(report, CAUSE_SERIAL, NULL, &stretch->loss);

        if (finding)
            explain(finding, report, stretch);
    }
}
