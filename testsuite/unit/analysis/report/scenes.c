#include "scenes.h"

#include <string.h>

#include "present/report/advice.h"
#include "present/report/notes.h"
#include "present/report/remedies.h"
#include "present/words.h"

struct scene scene_of(struct process_chunk process, unsigned threads)
{
    struct scene scene = {.c = construct_in_blocks(&process, 64), .threads = threads};

    for (unsigned i = 0; i < threads; i++)
        construct_thread(scene.c, i, i == 0 ? ROLE_INITIAL : ROLE_WORKER, 0, NULL);
    return scene;
}

struct scene scene_new(unsigned threads)
{
    return scene_of((struct process_chunk){.flags = PROCESS_SCHEDULER}, threads);
}

uint32_t scene_line(struct scene *scene, unsigned line)
{
    return construct_site(scene->c, "/src/solve.c", line, "solve");
}

void fork_team(struct scene *scene, double at, uint32_t site)
{
    BEGIN(scene->c, 0, AT(at), KIND_FORK, site, ++scene->region);
    for (unsigned i = 0; i < scene->threads; i++)
        RECORD(scene->c, i, AT(at), EDGE_BEGIN, KIND_PARALLEL, site, scene->region, i,
               scene->threads);
}

void arrive(struct scene *scene, unsigned thread, double at, uint32_t site, enum barrier_type type)
{
    BEGIN(scene->c, thread, AT(at), KIND_BARRIER, site, type);
}

void release_team(struct scene *scene, double at)
{
    for (unsigned i = 0; i < scene->threads; i++)
        END(scene->c, i, AT(at), KIND_BARRIER);
}

void join_team(struct scene *scene, double at)
{
    release_team(scene, at);
    for (unsigned i = 0; i < scene->threads; i++)
        END(scene->c, i, AT(at), KIND_PARALLEL);
    END(scene->c, 0, AT(at), KIND_FORK);
}

double parallel_loop(struct scene *scene, double at, uint32_t site, double first, double second)
{
    fork_team(scene, at, site);
    for (unsigned i = 0; i < 2; i++) {
        double done = at + (i == 0 ? first : second);

        BEGIN(scene->c, i, AT(at), KIND_LOOP, site, 100, SCHEDULE_STATIC);
        BEGIN(scene->c, i, AT(at), KIND_CHUNK, 0, 50 * i, 50);
        END(scene->c, i, AT(done), KIND_LOOP);
        arrive(scene, i, done, site, BARRIER_CLOSING);
    }
    join_team(scene, at + MAX(first, second));
    return at + MAX(first, second);
}

void run_task(struct scene *scene, unsigned thread, double from, double to, uint32_t site,
              uint64_t id)
{
    BEGIN(scene->c, thread, AT(from), KIND_TASK, site, id);
    END_TASK(scene->c, thread, AT(to), TASK_COMPLETE);
}

void read_stats(struct scene *scene, unsigned thread, double at, double preempted, double running)
{
    INSTANT(scene->c, thread, AT(at), KIND_SCHED_STATS, 0, AT(preempted) / 1000,
            AT(running) / 1000);
}

void read_usage(struct scene *scene, unsigned thread, double at, struct usage usage)
{
    if (usage.sleeps > 0)
        INSTANT(scene->c, thread, AT(at), KIND_SLEEPS, 0, usage.sleeps);
    RECORD(scene->c, thread, AT(at), EDGE_INSTANT, KIND_USAGE, 0, AT(usage.system) / 1000,
           usage.page_faults, 0);
}

const struct report *scene_range(struct scene *scene, double from, double to)
{
    struct report_options options = {.from_ns = AT(from), .to_ns = AT(to)};

    report_free(scene->report);
    scene->report = report_new(trace_newest_run(scene->trace), &options, NULL);
    g_assert_nonnull(scene->report);
    assert_exact_sum(scene->report);
    return scene->report;
}

const struct report *scene_report(struct scene *scene, double end)
{
    scene->trace = construct_open(scene->c, AT(end));
    return scene_range(scene, 0, end);
}

void scene_clear(struct scene *scene)
{
    report_free(scene->report);
    trace_free(scene->trace);
}

void assert_exact_sum(const struct report *report)
{
    int64_t sum_ns = 0;

    for (int i = 0; i < CLASS_COUNT; i++) {
        g_assert_cmpint(report->time_ns[i], >=, 0);
        g_assert_true(report->measured[i] || report->time_ns[i] == 0);
        sum_ns += report->time_ns[i];
    }
    g_assert_cmpint(sum_ns, ==, report->threads * report->covered_ns);
}

void assert_shares(const struct report *report, struct shares expected)
{
    const int64_t *time_ns = report->time_ns;

    g_assert_cmpint(time_ns[CLASS_WORK], ==, AT(expected.work));
    g_assert_cmpint(time_ns[CLASS_SERIAL], ==, AT(expected.serial));
    g_assert_cmpint(time_ns[CLASS_LIMITED], ==, AT(expected.limited));
    g_assert_cmpint(time_ns[CLASS_IMBALANCE], ==, AT(expected.imbalance));
    g_assert_cmpint(time_ns[CLASS_LOCK], ==, AT(expected.lock));
    g_assert_cmpint(time_ns[CLASS_STARVED], ==, AT(expected.starved));
    g_assert_cmpint(time_ns[CLASS_RUNTIME], ==, AT(expected.runtime));
    g_assert_cmpint(time_ns[CLASS_PREEMPTED], ==, AT(expected.preempted));
    g_assert_cmpint(time_ns[CLASS_BLOCKED], ==, AT(expected.blocked));
    g_assert_cmpint(time_ns[CLASS_KERNEL], ==, AT(expected.kernel));
    g_assert_cmpint(time_ns[CLASS_TRACER], ==, AT(expected.tracer));
    g_assert_cmpint(time_ns[CLASS_MPI], ==, AT(expected.mpi));
    g_assert_cmpint(time_ns[CLASS_MPI_WAIT], ==, AT(expected.mpi_wait));
}

const struct finding *assert_finding(const struct report *report, size_t index, enum cause cause,
                                     unsigned line, double lost, double gain)
{
    g_assert_cmpuint(index, <, report->findings->len);
    const struct finding *finding = report_finding(report, index);

    g_assert_cmpstr(cause_name(finding->cause), ==, cause_name(cause));
    g_assert_cmpuint(finding->site->line, ==, line);
    g_assert_cmpint(finding->lost_ns, ==, AT(lost));
    g_assert_cmpint(finding->gain_ns, ==, AT(gain));
    return finding;
}

const struct site_profile *site_at_line(const struct report *report, unsigned line)
{
    for (size_t i = 0; i < report->sites->len; i++)
        if (report_site(report, i)->site->line == line)
            return report_site(report, i);
    g_assert_not_reached();
}

static const char *kept(char *text)
{
    g_autofree char *owned = text;

    return g_intern_string(owned);
}

const char *where_of(const struct finding *finding)
{
    return kept(finding_where(finding));
}

const char *evidence_of(const struct finding *finding)
{
    return kept(finding_evidence(finding));
}

const char *advice_of(const struct finding *finding)
{
    return kept(finding_advice(finding));
}

bool has_note(const struct report *report, const char *text)
{
    for (size_t i = 0; i < report->notes->len; i++)
        if (strstr(kept(note_text(report_note(report, i), report)), text))
            return true;
    return false;
}
