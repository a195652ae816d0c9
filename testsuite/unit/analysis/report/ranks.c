/* Waiting in MPI: matching, blame and clocks. */
#include "../../construct_mpi.h"
#include "../../scratch.h"
#include "../../thinning.h"
#include "scenes.h"

enum { MOST_RANKS = 3, UNEVEN_LINE = 10, EVEN_LINE = 20, CALL_LINE = 30 };

#define EPOCH_NS MS(1000000)

struct job {
    struct scene ranks[MOST_RANKS];
    int count;
    char *directory;
    struct scene whole;
};

/* The wall clock of each rank's host is ahead by its `skews`, if they are given. */
static struct job job_on_hosts(int count, unsigned threads, const double *skews)
{
    static const char *const hosts[] = {"node0", "node1", "node2"};
    struct job job = {.count = count, .directory = scratch_new()};

    for (int i = 0; i < count; i++) {
        job.ranks[i] =
            scene_of((struct process_chunk){PROCESS_SCHEDULER, 100 + i, i + 1, count,
                                            .epoch_ns = EPOCH_NS + (skews ? AT(skews[i]) : 0),
                                            .host = hosts[skews ? i : 0]},
                     threads);
        construct_world(job.ranks[i].c, i, count);
    }
    return job;
}

static struct job job_new(int count, unsigned threads)
{
    return job_on_hosts(count, threads, NULL);
}

/* Ranks that have been saved already, or dropped, have no construction. */
static const struct report *job_report(struct job *job, double end)
{
    for (int i = 0; i < job->count; i++)
        if (job->ranks[i].c)
            scratch_save(job->directory, i, job->ranks[i].c, AT(end));
    job->whole.trace = scratch_open(job->directory);
    return scene_range(&job->whole, 0, 1e6);
}

static void job_clear(struct job *job)
{
    scene_clear(&job->whole);
    scratch_free(job->directory);
}

static void compute(struct scene *rank, unsigned line, double from, double to)
{
    fork_team(rank, from, scene_line(rank, line));
    for (unsigned i = 0; i < rank->threads; i++)
        arrive(rank, i, to, scene_line(rank, line), BARRIER_CLOSING);
    join_team(rank, to);
}

static void call(struct scene *rank, const char *name, double from, double to, int peer,
                 unsigned flags, uint64_t number)
{
    construct_call(rank->c, construct_call_site(rank->c, CALL_LINE, name),
                   (struct interval){AT(from), AT(to)}, peer, flags, number);
}

static void allreduce(struct scene *rank, double from, double to, uint64_t number)
{
    construct_meeting(rank->c, construct_call_site(rank->c, CALL_LINE, "MPI_Allreduce"),
                      (struct interval){AT(from), AT(to)}, number);
}

static void assert_late(const struct finding *finding, unsigned place, int rank, double share)
{
    g_assert_cmpint(finding->ranks.late[place].process->rank, ==, rank);
    g_assert_cmpfloat_with_epsilon(finding->ranks.late[place].share, share, 1e-6);
}

/* The uneven region comes first, so that what the late rank does during the wait is the other. */
static void play_steps(struct job *job, bool alternates, uint64_t first_number)
{
    for (int step = 0; step < 2; step++) {
        for (int i = 0; i < 2; i++) {
            const double at = 100 * step;
            const double uneven = i == (alternates ? step : 1) ? 59 : 19;

            compute(&job->ranks[i], UNEVEN_LINE, at, at + uneven);
            compute(&job->ranks[i], EVEN_LINE, at + uneven, at + uneven + 40);
            allreduce(&job->ranks[i], at + uneven + 40, at + 100, first_number + step);
        }
    }
}

static void test_late_rank_at_a_collective(void)
{
    struct job job = job_new(2, 2);

    play_steps(&job, false, 1);
    const struct report *report = job_report(&job, 200);
    const struct efficiency pop = report_efficiency(report);

    ASSERT_CLASSES(report, .work = 632, .mpi_wait = 160, .mpi = 8);
    g_assert_cmpuint(report->findings->len, ==, 1);
    assert_late(assert_finding(report, 0, CAUSE_RANK_IMBALANCE, UNEVEN_LINE, 160, 40), 0, 1, 1);
    g_assert_cmpfloat_with_epsilon(pop.rank_balance, 0.8, 1e-9);
    g_assert_cmpfloat_with_epsilon(pop.communication, 632.0 / 640, 1e-9);
    g_assert_cmpfloat_with_epsilon(pop.serial, 1, 1e-9);
    ASSERT_CLASSES(scene_range(&job.whole, 70, 100), .work = 58, .mpi_wait = 58, .mpi = 4);
    job_clear(&job);
}

/* As if all the earlier calls had been dropped from the timeline. */
static void test_heavy_rank_alternates(void)
{
    struct job job = job_new(2, 2);

    play_steps(&job, true, 5000);
    const struct finding *finding =
        assert_finding(job_report(&job, 200), 0, CAUSE_RANK_IMBALANCE, UNEVEN_LINE, 160, 40);

    assert_late(finding, 0, 0, 0.5);
    assert_late(finding, 1, 1, 0.5);
    g_assert_cmpint(finding->remedy, ==, REMEDY_BALANCE_STEPS);
    job_clear(&job);
}

/* Rank 1 is late by 200 ms in dense steps, mostly dropped; then rank 0 by 100 ms in sparse ones. */
static void test_waits_in_a_thinned_job(void)
{
    enum { DENSE = 10000, SPARSE = 5 };
    struct job job = job_new(2, 1);

    for (int i = 0; i < 2; i++) {
        struct scene *rank = &job.ranks[i];
        const uint32_t regions[] = {scene_line(rank, UNEVEN_LINE), scene_line(rank, EVEN_LINE)};
        const uint32_t site = construct_call_site(rank->c, CALL_LINE, "MPI_Allreduce");
        double at = 0;

        for (int step = 0; step < DENSE + SPARSE; step++) {
            const bool is_sparse = step >= DENSE;
            const double length = is_sparse ? 30 : 0.03;
            const double done = at + (i == !is_sparse ? length : length / 3);

            fork_team(rank, at, regions[is_sparse]);
            arrive(rank, 0, done, regions[is_sparse], BARRIER_CLOSING);
            join_team(rank, done);
            at += length;
            construct_call(rank->c, site, (struct interval){AT(done), AT(at)}, -1, WHOLE_MEETING,
                           step + 1);
        }
        g_autoptr(GBytes) whole = construct_bytes(g_steal_pointer(&rank->c), AT(450));
        g_autoptr(GBytes) thinned = thinned_bytes(whole, 64, 8e6);

        scratch_save_bytes(job.directory, i, thinned);
    }
    const struct report *report = job_report(&job, 450);

    g_assert_cmpint(report->timeline_ns, <, AT(250));
    g_assert_cmpfloat_with_epsilon((double)report->time_ns[CLASS_MPI_WAIT], AT(300), AT(3));
    for (unsigned i = 0; i < 2; i++) {
        const struct finding *finding = report_finding(report, i);

        g_assert_cmpint(finding->cause, ==, CAUSE_RANK_IMBALANCE);
        g_assert_cmpuint(finding->site->line, ==, i == 0 ? UNEVEN_LINE : EVEN_LINE);
        g_assert_cmpfloat_with_epsilon((double)finding->lost_ns, AT(i == 0 ? 200 : 100), AT(7));
        assert_late(finding, 0, i == 0, 1);
    }
    job_clear(&job);
}

/* Rank 0 waits for 1, which is late only because it waited for 2. */
static void test_blame_is_passed_on(void)
{
    struct job job = job_new(3, 1);

    for (int i = 0; i < 3; i++)
        compute(&job.ranks[i], UNEVEN_LINE, 0, i == 2 ? 100 : 10);
    call(&job.ranks[2], "MPI_Send", 100, 100, 1, WHOLE_SEND, 1);
    call(&job.ranks[1], "MPI_Recv", 10, 100, 2, WHOLE_RECEIVE, 1);
    call(&job.ranks[1], "MPI_Send", 100, 100, 0, WHOLE_SEND, 1);
    call(&job.ranks[0], "MPI_Recv", 10, 100, 1, WHOLE_RECEIVE, 1);
    const struct report *report = job_report(&job, 100);

    ASSERT_CLASSES(report, .work = 120, .mpi_wait = 180);
    assert_late(assert_finding(report, 0, CAUSE_RANK_IMBALANCE, UNEVEN_LINE, 180, 60), 0, 2, 1);
    job_clear(&job);
}

/* The first is sent eagerly, long before its receive; the second needs the receiver to wait too. */
static void test_late_receiver(void)
{
    struct job job = job_new(2, 1);

    call(&job.ranks[0], "MPI_Send", 0, 1, 1, WHOLE_SEND, 1);
    call(&job.ranks[0], "MPI_Send", 1, 82, 1, WHOLE_SEND, 2);
    call(&job.ranks[1], "MPI_Recv", 20, 20, 0, WHOLE_RECEIVE, 1);
    call(&job.ranks[1], "MPI_Irecv", 20, 20, 0, TRANSFER_RECEIVE | TRANSFER_BEGINS, 2);
    call(&job.ranks[1], "MPI_Wait", 81, 82, 0, TRANSFER_RECEIVE | TRANSFER_ENDS, 2);
    ASSERT_CLASSES(job_report(&job, 82), .work = 81, .mpi_wait = 80, .mpi = 3);
    job_clear(&job);
}

static void test_polls_wait_for_what_the_last_one_finds(void)
{
    struct job job = job_new(2, 1);

    call(&job.ranks[0], "MPI_Test", 0, 30, -1, 0, 0);
    call(&job.ranks[0], "MPI_Test", 30, 61, -1, 0, 0);
    call(&job.ranks[0], "MPI_Test", 61, 62, 1, TRANSFER_RECEIVE | TRANSFER_ENDS, 1);
    compute(&job.ranks[1], UNEVEN_LINE, 0, 60);
    call(&job.ranks[1], "MPI_Send", 60, 62, 0, WHOLE_SEND, 1);
    const struct report *report = job_report(&job, 62);

    ASSERT_CLASSES(report, .work = 60, .mpi_wait = 60, .mpi = 4);
    assert_finding(report, 0, CAUSE_RANK_IMBALANCE, UNEVEN_LINE, 60, 30);
    job_clear(&job);
}

/* Rank 2 comes after the others have left, so they waited for the root alone. */
static void test_broadcast(void)
{
    struct job job = job_new(3, 1);

    call(&job.ranks[0], "MPI_Bcast", 50, 51, 0, WHOLE_COLLECTIVE, 1);
    call(&job.ranks[1], "MPI_Bcast", 0, 51, 0, WHOLE_COLLECTIVE, 1);
    call(&job.ranks[2], "MPI_Bcast", 99, 100, 0, WHOLE_COLLECTIVE, 1);
    const struct report *report = job_report(&job, 100);
    const struct finding *finding = report_finding(report, 0);

    ASSERT_CLASSES(report, .work = 247, .mpi_wait = 50, .mpi = 3);
    assert_late(finding, 0, 0, 1);
    g_assert_cmpstr(where_of(finding), ==, "before app.c:30");
    job_clear(&job);
}

static void test_team_waits_behind_masked(void)
{
    struct job job = job_new(2, 2);

    for (int i = 0; i < 2; i++) {
        struct scene *rank = &job.ranks[i];
        const uint32_t site = scene_line(rank, UNEVEN_LINE);
        const double ready = i ? 90 : 10;

        fork_team(rank, 0, site);
        arrive(rank, 1, ready, site, BARRIER_CLOSING);
        BEGIN(rank->c, 0, AT(ready), KIND_MASKED, scene_line(rank, EVEN_LINE));
        allreduce(rank, ready, 91, 1);
        END(rank->c, 0, MS(95), KIND_MASKED);
        arrive(rank, 0, 95, site, BARRIER_CLOSING);
        join_team(rank, 95);
    }
    const struct report *report = job_report(&job, 95);

    ASSERT_CLASSES(report, .work = 208, .limited = 8, .mpi_wait = 160, .mpi = 4);
    assert_finding(report, 0, CAUSE_RANK_IMBALANCE, UNEVEN_LINE, 160, 40);
    job_clear(&job);
}

/* As under gcc, where `masked` is not seen. */
static void test_team_waits_at_a_barrier(void)
{
    struct job job = job_new(2, 2);

    for (int i = 0; i < 2; i++) {
        struct scene *rank = &job.ranks[i];
        const uint32_t site = scene_line(rank, UNEVEN_LINE);

        fork_team(rank, 0, site);
        arrive(rank, 1, i ? 90 : 10, site, BARRIER_CLOSING);
        allreduce(rank, i ? 90 : 10, 91, 1);
        arrive(rank, 0, 91, site, BARRIER_CLOSING);
        join_team(rank, 91);
    }
    ASSERT_CLASSES(job_report(&job, 91), .work = 200, .mpi_wait = 160, .mpi = 4);
    job_clear(&job);
}

static void test_preempted_rank_is_not_heavy(void)
{
    struct job job = job_new(2, 1);

    read_stats(&job.ranks[1], 0, 100, 60, 40);
    allreduce(&job.ranks[0], 40, 100, 1);
    allreduce(&job.ranks[1], 100, 100, 1);
    const struct report *report = job_report(&job, 100);

    g_assert_cmpuint(report->findings->len, ==, 1);
    g_assert_cmpint(report_finding(report, 0)->cause, ==, CAUSE_PREEMPTED);
    g_assert_cmpint(report_finding(report, 0)->gain_ns, ==, MS(60));
    job_clear(&job);
}

/* Rank 2 may have been later still. */
static void test_missing_rank(void)
{
    struct job job = job_new(3, 1);

    allreduce(&job.ranks[0], 10, 100, 1);
    allreduce(&job.ranks[1], 40, 100, 1);
    g_bytes_unref(construct_bytes(g_steal_pointer(&job.ranks[2].c), 0));
    const struct report *report = job_report(&job, 100);

    ASSERT_CLASSES(report, .work = 50, .mpi_wait = 30, .mpi = 120);
    g_assert_cmpint(report_finding(report, 0)->remedy, ==, REMEDY_LOOK_FOR_LATE_RANK);
    g_assert_true(has_note(report, "120 ms in MPI calls has no other end"));
    job_clear(&job);
}

/* Rank 1 has dropped its second step, in which rank 0 waited as it did in the first. */
static void test_truncated_rank(void)
{
    struct job job = job_new(2, 1);

    job.ranks[1].c->status.flags = STATUS_RECORD_LIMIT;
    for (int step = 0; step < 2; step++)
        allreduce(&job.ranks[0], 100 * step + 10, 100 * step + 100, step + 1);
    allreduce(&job.ranks[1], 98, 100, 1);
    const struct report *report = job_report(&job, 200);

    g_assert_cmpint(report->time_ns[CLASS_MPI_WAIT], ==, MS(2 * 88));
    assert_late(assert_finding(report, 0, CAUSE_RANK_IMBALANCE, CALL_LINE, 2 * 88, 88), 0, 1, 1);
    job_clear(&job);
}

static void test_killed_rank(void)
{
    struct job job = job_new(2, 1);

    job.ranks[0].c->status.flags = job.ranks[1].c->status.flags = STATUS_ABRUPT;
    BEGIN(job.ranks[0].c, 0, MS(10), KIND_MPI,
          construct_call_site(job.ranks[0].c, CALL_LINE, "MPI_Recv"));
    scratch_save(job.directory, 1, g_steal_pointer(&job.ranks[1].c), MS(20));
    const struct report *report = job_report(&job, 100);

    g_assert_cmpint(report->time_ns[CLASS_MPI], ==, MS(90));
    g_assert_cmpint(report_finding(report, 0)->remedy, ==, REMEDY_LOOK_FOR_LATE_RANK);
    job_clear(&job);
}

/* Rank 1's clock is 3 s behind and gains 100 us a second; rank 2 meets only that one. */
static void test_clocks_with_drift(void)
{
    enum { STEPS = 40, PAIR = 3 };
    const double rate = 1.0001;
    struct job job = job_on_hosts(3, 1, (const double[]){0, -3000, 500});

    for (int i = 1; i < 3; i++)
        construct_group(job.ranks[i].c, PAIR, i, 1, 1, 2);
    for (int step = 1; step <= STEPS; step++) {
        const double end = 1000 * step;

        allreduce(&job.ranks[0], end - 100, end, step);
        allreduce(&job.ranks[1], rate * (end - 1), rate * end, step);
        for (int i = 1; i < 3; i++)
            trace_writer_describe(
                job.ranks[i].c->writer,
                &(struct metadata){CHUNK_MEETING,
                                   .meeting = {PAIR, step, AT((i == 1 ? rate : 1) * (end - 500)),
                                               AT((i == 1 ? rate : 1) * (end - 499))}});
    }
    scratch_save(job.directory, 1, g_steal_pointer(&job.ranks[1].c), AT(rate * 1000 * STEPS));
    const struct report *report = job_report(&job, 1000 * STEPS);

    g_assert_cmpfloat_with_epsilon((double)report->time_ns[CLASS_MPI_WAIT], MS(99 * STEPS), US(10));
    g_assert_cmpfloat_with_epsilon((double)report->wall_ns, MS(1000 * STEPS), US(1));
    g_assert_cmpuint(report->run->unaligned, ==, 0);
    job_clear(&job);
}

/* They leave 3 ms apart, which is no reason to doubt the clock that they share. */
static void test_one_host_keeps_its_clock(void)
{
    struct job job = job_new(2, 1);

    allreduce(&job.ranks[0], 10, 53, 1);
    allreduce(&job.ranks[1], 49, 50, 1);
    g_assert_cmpint(job_report(&job, 60)->time_ns[CLASS_MPI_WAIT], ==, MS(39));
    job_clear(&job);
}

static void test_wall_clock_without_meetings(void)
{
    struct job job = job_on_hosts(2, 1, (const double[]){0, 5});

    call(&job.ranks[0], "MPI_Recv", 0, 60, 1, WHOLE_RECEIVE, 1);
    call(&job.ranks[1], "MPI_Send", 50, 51, 0, WHOLE_SEND, 1);
    const struct report *report = job_report(&job, 60);

    g_assert_cmpint(report->time_ns[CLASS_MPI_WAIT], ==, MS(55));
    g_assert_true(has_note(report, "aligned by the wall clock"));
    job_clear(&job);
}

/* The record of its start takes 1 ms of the call's 100, and the idle worker waits for both. */
static void test_records_are_no_communication(void)
{
    struct scene s =
        scene_of((struct process_chunk){.rank_plus_one = 1, .record_cost_ps = 1000 * MS(1)}, 2);

    construct_world(s.c, 0, 1);
    allreduce(&s, 0, 100, 1);
    assert_finding(scene_report(&s, 100), 0, CAUSE_MPI, CALL_LINE, 198, 99);
    ASSERT_CLASSES(s.report, .mpi = 198, .tracer = 2);
    scene_clear(&s);
}

void add_rank_tests(void)
{
    g_test_add_func("/ranks/records-are-no-communication", test_records_are_no_communication);
    g_test_add_func("/ranks/late-at-a-collective", test_late_rank_at_a_collective);
    g_test_add_func("/ranks/alternating", test_heavy_rank_alternates);
    g_test_add_func("/ranks/blame-is-passed-on", test_blame_is_passed_on);
    g_test_add_func("/ranks/late-receiver", test_late_receiver);
    g_test_add_func("/ranks/polls", test_polls_wait_for_what_the_last_one_finds);
    g_test_add_func("/ranks/broadcast", test_broadcast);
    g_test_add_func("/ranks/behind-masked", test_team_waits_behind_masked);
    g_test_add_func("/ranks/at-a-barrier", test_team_waits_at_a_barrier);
    g_test_add_func("/ranks/preempted", test_preempted_rank_is_not_heavy);
    g_test_add_func("/ranks/missing", test_missing_rank);
    g_test_add_func("/ranks/truncated", test_truncated_rank);
    g_test_add_func("/ranks/killed", test_killed_rank);
    g_test_add_func("/ranks/drift", test_clocks_with_drift);
    g_test_add_func("/ranks/one-host", test_one_host_keeps_its_clock);
    g_test_add_func("/ranks/wall-clock", test_wall_clock_without_meetings);
    g_test_add_func("/ranks/waits-in-a-thinned-job", test_waits_in_a_thinned_job);
}
