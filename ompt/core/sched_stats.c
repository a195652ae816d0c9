#include "core/sched_stats.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/guest.h"

enum { WORTH_EXPLAINING_NS = 50000, NEW_THREAD_NS = 200000, USAGE_EVERY_NS = 20000000 };
/* At this rate page faults matter, and usage is read with every sample to show where they are. */
enum { FREQUENT_FAULT_EVERY_NS = 100000 };

static bool has_run_delay;
/* Hundreds of threads, each preempted while reading, must not use up the program's descriptors. */
static atomic_int descriptors_to_spare;

/* The fields are time on the CPU, time waiting for it, and turns; all 0 if not accounted. */
static bool read_run_delay(int64_t *delay_ns)
{
    char text[96];
    char *rest = NULL;
    const bool was_read = atomic_fetch_sub(&descriptors_to_spare, 1) > 0 &&
                          guest_read_text("/proc/thread-self/schedstat", text, sizeof text);

    descriptors_to_spare++;
    if (!was_read)
        return false;
    *delay_ns = strtoll(text + strcspn(text, " "), &rest, 10);
    return strtoll(rest, NULL, 10) > 0;
}

bool sched_stats_prepare(unsigned cpus)
{
    descriptors_to_spare = (int)cpus + 2;
    has_run_delay = read_run_delay(&(int64_t){0});
    return has_run_delay;
}

void sched_stats_start(struct sched_stats *stats)
{
    *stats = (struct sched_stats){clock_ns(CLOCK_MONOTONIC), clock_ns(CLOCK_THREAD_CPUTIME_ID)};
    /* A new thread has next to none, and the reading would cost a brief one more than its life. */
    if (has_run_delay && stats->running_ns >= NEW_THREAD_NS)
        read_run_delay(&stats->run_delay_ns);
    stats->usage_wall_ns = stats->wall_ns - USAGE_EVERY_NS;
    sched_stats_usage(stats, (uint64_t[SPAN_ARGUMENTS]){0}, &(uint64_t){0});
    stats->explained_sleeps = stats->sleeps;
    stats->faults_often = false;
    pthread_getcpuclockid(pthread_self(), &stats->cpu_clock);
}

bool sched_stats_start_with_process(struct sched_stats *stats, int64_t start_ns)
{
    /* The kernel's counts go on through an exec, so they may be mostly another program's. */
    enum { LOADING_NS = 10000000 };

    *stats = (struct sched_stats){.wall_ns = start_ns, .usage_wall_ns = start_ns - USAGE_EVERY_NS};
    return syscall(SYS_gettid) == getpid() &&
           clock_ns(CLOCK_THREAD_CPUTIME_ID) < clock_ns(CLOCK_MONOTONIC) - start_ns + LOADING_NS;
}

/* True unless the kernel says that the thread has not slept since the last call. */
static bool may_have_slept(struct sched_stats *stats)
{
    const uint64_t before = stats->explained_sleeps;
    struct rusage usage;

    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return true;
    stats->explained_sleeps = usage.ru_nvcsw;
    return stats->explained_sleeps != before;
}

/* Time off the CPU may be sleep. Only the run delay tells, and that is the dear part to read. */
static int64_t preempted_ns(struct sched_stats *stats)
{
    const int64_t missing_ns = stats->missing_ns;
    int64_t delay_ns = 0;

    if (!has_run_delay || missing_ns < WORTH_EXPLAINING_NS)
        return 0;
    const bool was_read = read_run_delay(&delay_ns);
    const bool slept = may_have_slept(stats);

    if (!was_read && slept)
        return 0;
    delay_ns = was_read ? delay_ns - stats->run_delay_ns : missing_ns;
    /* A delay since the clocks were read is left for the next sample, which will miss that time. */
    delay_ns = delay_ns < missing_ns ? delay_ns : missing_ns;
    stats->run_delay_ns += delay_ns;
    stats->missing_ns = 0;
    /* What a hypervisor takes is neither time on the CPU nor run delay. */
    return !slept ? missing_ns : delay_ns > 0 ? delay_ns : 0;
}

void sched_stats_sample(struct sched_stats *stats, uint64_t argument[SPAN_ARGUMENTS])
{
    const int64_t wall_ns = clock_ns(CLOCK_MONOTONIC);
    const int64_t running_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

    stats->missing_ns += wall_ns - stats->wall_ns - (running_ns - stats->running_ns);
    argument[0] = (uint64_t)preempted_ns(stats) / 1000;
    argument[1] = (uint64_t)(running_ns / 1000 - stats->running_ns / 1000);
    stats->wall_ns = wall_ns;
    stats->running_ns = running_ns;
}

bool sched_stats_usage(struct sched_stats *stats, uint64_t argument[SPAN_ARGUMENTS],
                       uint64_t *sleeps)
{
    const int64_t elapsed_ns = stats->wall_ns - stats->usage_wall_ns;
    const bool is_due = elapsed_ns >= USAGE_EVERY_NS;
    struct rusage usage;

    if (!(is_due || stats->faults_often) || getrusage(RUSAGE_THREAD, &usage) != 0)
        return false;
    const uint64_t now[SPAN_ARGUMENTS] = {usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec,
                                          usage.ru_minflt + usage.ru_majflt, usage.ru_nivcsw};
    for (int i = 0; i < SPAN_ARGUMENTS; i++) {
        argument[i] = now[i] - stats->usage[i];
        stats->usage[i] = now[i];
    }
    *sleeps = usage.ru_nvcsw - stats->sleeps;
    stats->sleeps = usage.ru_nvcsw;
    stats->recent_faults += argument[1];
    if (is_due) {
        stats->faults_often =
            stats->recent_faults >= (uint64_t)elapsed_ns / FREQUENT_FAULT_EVERY_NS;
        stats->recent_faults = 0;
        stats->usage_wall_ns = stats->wall_ns;
        sched_getaffinity(0, sizeof stats->affinity, &stats->affinity);
    }
    /* A short one of nothing still says where the faults were not. */
    return argument[0] || argument[1] || argument[2] || *sleeps || !is_due;
}
