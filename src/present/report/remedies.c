#include "present/report/remedies.h"

#include <math.h>

#include "present/words.h"

/* One switch, however long, so that a remedy without words does not compile. */
/* NOLINTNEXTLINE(readability-function-size) */
char *finding_advice(const struct finding *finding)
{
    const struct host_evidence *around = &finding->around;

    switch (finding->remedy) {
    case REMEDY_FIT_QUOTA:
        return g_strdup_printf("Raise the quota, or set OMP_NUM_THREADS=%.0f.",
                               MAX(floor(around->host->quota), 1));
    case REMEDY_SHARE_AMONG_TEAMS:
        return g_strdup_printf("Set OMP_NUM_THREADS=%u, or start regions from one thread.",
                               MAX(around->host->cpus / around->teams, 1));
    case REMEDY_MORE_CPUS:
        return g_strdup_printf("Ask for more CPUs. OMP_NUM_THREADS=%u would gain at most %s.",
                               around->host->cpus, DURATION(around->spare_ns));
    case REMEDY_CHECK_BINDING:
        return g_strdup_printf(
            "Stop other busy processes, and check the binding: several threads shared CPU %d.",
            around->shared_cpu);
    case REMEDY_BALANCE_RANKS:
        return g_strdup("Give that rank less of this work; if its share is equal, check its host.");
    case REMEDY_BALANCE_STEPS:
        return g_strdup("Balance this work among the ranks in every step, or let them wait less "
                        "often, with nonblocking calls.");
    case REMEDY_SHARE_RANK_SERIAL:
        return g_strdup(
            "Share that code's work evenly among the ranks, or let the others go on meanwhile.");
    case REMEDY_DOUBT_RANK_SPEED:
        return g_strdup("Unequal CPU speeds can do that much: rebalance only if the work differs.");
    case REMEDY_BALANCE_RANKS_IF_WAITING:
        return g_strdup("If the other ranks wait for it, divide the work more evenly.");
    case REMEDY_COMBINE_MESSAGES:
        return g_strdup(
            "Make fewer, larger calls: combine messages, or reduce several values at once.");
    case REMEDY_OVERLAP_COMMUNICATION:
        return g_strdup("Send less, or compute meanwhile with nonblocking calls.");
    case REMEDY_LESS_FILE_ACCESS:
        return g_strdup("Access the file less often, in large pieces, and collectively.");
    case REMEDY_LOOK_FOR_LATE_RANK:
        return g_strdup(
            "The trace cannot tell whether that is waiting: look for a late rank first.");
    case REMEDY_AVOID_HIDDEN_LOCK:
        return g_strdup("Look for a call that locks, such as rand, malloc or printf, or a mutex; "
                        "give each thread its own state, as with rand_r.");
    case REMEDY_SHORTEN_OWN_LOCK:
    case REMEDY_SHORTEN_SAMPLED_LOCK:
        return g_strdup("Do less while holding the mutex, or call the library that has it less.");
    case REMEDY_AVOID_ATOMIC:
        return g_strdup("Try a reduction, or a copy of the data per thread.");
    case REMEDY_BATCH_WAITS:
        return g_strdup(
            "Look for I/O, a sleep or a lock outside OpenMP; batch it, or move it out.");
    case REMEDY_OVERLAP_WAIT:
        return g_strdup(
            "Look for I/O, a sleep or a wait for others; cut it, or compute meanwhile.");
    case REMEDY_OVERLAP_UNLESS_MPI:
        return g_strdup("Unless that is MPI starting or waiting, look for I/O or a sleep.");
    case REMEDY_KEEP_MEMORY:
        return g_strdup("Allocate large buffers once and reuse them, or have malloc keep them: "
                        "MALLOC_TRIM_THRESHOLD_=4000000000 MALLOC_MMAP_MAX_=0");
    case REMEDY_REUSE_MEMORY:
        return g_strdup("Allocate large buffers once and reuse them.");
    case REMEDY_FEWER_CALLS:
        return g_strdup("Make fewer, larger calls: buffer what is read and written.");
    case REMEDY_PARALLELISE:
        return g_strdup("Parallelise that code.");
    case REMEDY_PARALLELISE_UNLESS_IO:
        return g_strdup("Parallelise that code, unless it is waiting for I/O.");
    case REMEDY_PARALLELISE_UNLESS_MPI:
        return g_strdup("Parallelise that code, unless it is waiting for MPI.");
    case REMEDY_PARALLELISE_UNLESS_THREADED:
        return g_strdup(
            "Parallelise that code, unless it is what kept threads outside OpenMP busy.");
    case REMEDY_CREATE_TASKS_FIRST:
        return g_strdup("Create the tasks first, or move its other work into them.");
    case REMEDY_SHARE_SOLO_WORK:
        return g_strdup("Share its work among the team, or let the others go on without it.");
    case REMEDY_MORE_SECTIONS:
        return g_strdup("Split the sections further, or create tasks inside them.");
    case REMEDY_CHECK_TEAM_SIZE:
        return g_strdup(
            "Check its num_threads and if clauses, and earlier calls of omp_set_num_threads.");
    case REMEDY_CHECK_CLAUSES:
        return g_strdup("Check its num_threads or if clause.");
    case REMEDY_RESTORE_SETTING:
        return g_strdup(
            "It has no clause for that: undo an earlier omp_set_num_threads, or OMP_DYNAMIC.");
    case REMEDY_CHECK_OUTER_TEAM:
        return g_strdup(
            "It is nested: give the region around it all the threads, or remove that one.");
    case REMEDY_DISTRIBUTE:
        return g_strdup("Try dist_schedule(static, N) with a small N, or fewer, larger teams.");
    case REMEDY_SPLIT_SECTION:
        return g_strdup("Split the longest section, or use tasks.");
    case REMEDY_DYNAMIC_IF_LOOP:
        return g_strdup("If this is a loop with unequal iterations, try schedule(dynamic).");
    case REMEDY_DIVIDE_EVENLY:
        return g_strdup("Divide the work more evenly, or use a loop with schedule(dynamic).");
    case REMEDY_MORE_ITERATIONS:
        return g_strdup("It has few iterations: split them, or try collapse.");
    case REMEDY_DYNAMIC:
        return g_strdup("Try schedule(dynamic).");
    case REMEDY_SMALLER_CHUNKS:
        return g_strdup("Try a smaller chunk size.");
    case REMEDY_ENOUGH_CHUNKS:
        return g_strdup("Make the chunk size small enough for several chunks a thread.");
    case REMEDY_MERGE_PHASES:
        return g_strdup(
            "In so short a time that is jitter: merge loops, or drop barriers with nowait.");
    case REMEDY_DOUBT_SLIGHT:
        return g_strdup(
            "Unequal CPU speeds can do that much: change the schedule only if iterations differ.");
    case REMEDY_DYNAMIC_FOR_GUIDED:
        return g_strdup("The first chunks of a guided loop are large: try schedule(dynamic).");
    case REMEDY_DROP_NESTED:
        return g_strdup("It is nested, and always has a team of one: remove its directive.");
    case REMEDY_MERGE_REGIONS:
        return g_strdup("That is too short to parallelise: merge the regions on either side.");
    case REMEDY_ADD_PARALLEL:
        return g_strdup(
            "This construct is outside any region, so one thread runs it: add parallel.");
    case REMEDY_ADD_PARALLEL_IF_LOOP:
        return g_strdup(
            "This barrier is outside any region: if it ends an omp for, add parallel to that.");
    case REMEDY_COMPILE_WITH_OPENMP:
        return g_strdup("This directive made no region: compile its file with -fopenmp, or look "
                        "for an #if around it.");
    case REMEDY_LOAD_LESS:
        return g_strdup("Threads cannot share loading and unloading: import less, or do more "
                        "in one run.");
    case REMEDY_CHEAPER_IO:
        return g_strdup(
            "That is reading or writing: do less of it, or in binary, or compute meanwhile.");
    case REMEDY_INTERPRET_LESS:
        return g_strdup(
            "That is interpreted code: move its loops into array operations or compiled code.");
    case REMEDY_THREAD_LIBRARY:
        return g_strdup("That is a library's serial code: look for a threaded version, or call it "
                        "from several threads.");
    case REMEDY_FLUSH_DENORMALS:
        return g_strdup("It is likely slowed by denormal numbers, which other threads flush to "
                        "zero: set that mode on every thread, inside a region.");
    case REMEDY_AVOID_ARRAY_REDUCTION:
        return g_strdup("That is the reduction, clearing and merging each thread's copy of an "
                        "array: reduce less of it, or update it atomically.");
    case REMEDY_LONGEST_ITERATIONS_FIRST:
        return g_strdup("Start the longest iterations first, or split them.");
    case REMEDY_SHORTEN_ORDERED:
        return g_strdup("Shorten the ordered part, and use chunks of one iteration.");
    case REMEDY_REDUCTION:
        return g_strdup("Try a reduction, an atomic, or a copy of the data per thread.");
    case REMEDY_SHORTEN_HOLD:
        return g_strdup("Do less while holding it, or use more locks.");
    case REMEDY_SHORTEN_CRITICAL:
        return g_strdup("Move work out of it, or try a reduction.");
    case REMEDY_DROP_DEPENDENCES:
        return g_strdup("Drop dependences that are not needed, or split these tasks.");
    case REMEDY_SPLIT_TASKS:
        return g_strdup("Split these tasks, or create the longest first.");
    case REMEDY_OUTER_LOOP:
        return g_strdup("Parallelise an outer loop, or skip small cases with an if clause.");
    case REMEDY_FEWER_BARRIERS:
        return g_strdup("Give the threads more work between barriers.");
    case REMEDY_LARGER_CHUNKS:
        return g_strdup("Try a larger chunk size, or schedule(guided).");
    case REMEDY_CUT_OFF:
        return g_strdup("Make fewer, larger tasks: below a cut-off, call the code directly.");
    case REMEDY_ADD_FOR:
        return g_strdup("Put omp for on its loop, or omp single around what should run once.");
    case REMEDY_CHECK_DIVISION:
        return g_strdup("Check for a missing omp for, and that each thread takes only its part.");
    case REMEDY_DROP_OUTER_REGION:
        return g_strdup("Inside another region write omp for, not omp parallel for.");
    case REMEDY_DIVIDE_AMONG_RANKS:
        return g_strdup("Divide that work among the ranks.");
    case REMEDY_SEPARATE_WRITES:
    case REMEDY_SEPARATE_CACHED_WRITES:
        return g_strdup("Give each thread a private copy, or keep their data 128 bytes apart.");
    case REMEDY_MOVE_LESS_MEMORY:
        return g_strdup("Do more with the data while it is cached: fuse loops, or work in blocks. "
                        "On several sockets, let each thread touch its part first.");
    case REMEDY_CHECK_MEMORY_USE:
        return g_strdup(
            "Keep what threads write 128 bytes apart, and reuse data while it is cached.");
    case REMEDY_OWN_CORES:
        return g_strdup("Try OMP_PLACES=cores, with no more threads than cores.");
    case REMEDY_RAISE_QUOTA:
        return g_strdup("Raise the quota, or run less else in that cgroup.");
    case REMEDY_CHANGE_PLACES:
        return g_strdup(
            "Give each thread a CPU of its own, as with OMP_PLACES=threads OMP_PROC_BIND=spread.");
    case REMEDY_CHECK_OWN_BINDING:
        return g_strdup("Check the program's proc_bind clauses and calls of sched_setaffinity.");
    case REMEDY_UNBIND_RANK:
        return g_strdup("Give each rank more: mpirun --bind-to none or --map-by slot:PE=N, or srun "
                        "--cpus-per-task=N.");
    case REMEDY_UNBIND:
        return g_strdup("Check what bound the process: taskset, numactl or a launcher.");
    case REMEDY_ONE_RUNTIME:
        return g_strdup("Build everything for one runtime, or set OMP_WAIT_POLICY=passive.");
    case REMEDY_ONE_LEVEL:
        return g_strdup(
            "Switch nesting off: OMP_MAX_ACTIVE_LEVELS=1, or omp_set_max_active_levels(1).");
    case REMEDY_SHARE_AMONG_PROCESSES:
        return g_strdup("Lower OMP_NUM_THREADS, or start fewer processes on a host.");
    case REMEDY_QUIET_OTHER_THREADS:
        return g_strdup(
            "Let them sleep when idle, or start fewer: for a BLAS, OPENBLAS_NUM_THREADS=1.");
    case REMEDY_LET_WORKERS_SLEEP:
        return g_strdup("Let them sleep: OMP_WAIT_POLICY=passive.");
    case REMEDY_LET_WORKERS_SPIN:
        return g_strdup("Replace that with OMP_WAIT_POLICY=active.");
    case REMEDY_STOP_RIVALS:
        return g_strdup("Stop other busy processes, or use fewer threads.");
    case REMEDY_BIND:
        return g_strdup("Keep the threads off each other's CPUs: OMP_PROC_BIND=spread.");
    case REMEDY_QUIETER_HOST:
        return g_strdup("Use a machine whose CPUs are not shared.");
    }
    g_assert_not_reached();
}
