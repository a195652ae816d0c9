#include "core/life_cycle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/identity.h"
#include "core/parameters.h"
#include "core/preload.h"
#include "core/privileges.h"
#include "core/silence.h"
#include "core/sites.h"
#include "core/source.h"
#include "core/surroundings.h"
#include "core/thread.h"
#include "guest/clock.h"
#include "guest/fingerprint.h"
#include "guest/modules.h"
#include "storage/annexes.h"
#include "storage/files.h"
#include "storage/segments.h"

enum stage { STAGE_WAITING, STAGE_RECORDING, STAGE_OVER };

struct recorder recorder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum stage stage;
static struct settings settings;
static struct destination destination;
static struct identity identity;
static int64_t paused_at;
static bool is_pause_written;
static bool has_ended;
static bool is_forked;

static void describe_pause(int64_t end)
{
    const struct metadata pause = {CHUNK_PAUSE, .pause = {paused_at, end}};

    if (end < MAX_TIME) {
        if (is_pause_written)
            storage_describe(&pause);
        return;
    }
    is_pause_written = paused_at < storage.live->window_end && storage_describe_if_room(&pause);
    if (!is_pause_written && settings.keep != KEEP_FIRST)
        SAY_ONCE("too many pauses for the size limit: further ones do not show as gaps");
    else if (!is_pause_written)
        storage_cut(paused_at, STATUS_SIZE_LIMIT);
}

static void describe_build(const char *key)
{
    char digits[2 * sizeof(uint64_t) + 1];

    snprintf(digits, sizeof digits, "%" PRIx64, fingerprint_of_build());
    storage_describe_attribute(key, digits);
}

/* Not at load: a shell that inherits the variables, or a child that only execs, leaves no file. */
static bool start(void)
{
    const struct process_chunk process = identity_describe(&identity, &settings);

    guest_say_postponed();
    if (!sites_init() || !storage_create(&destination, &settings, &process))
        return false;
    privileges_watch();
    annexes_init();
    segments_init();
    shelves_init();
    parameters_init();
    if (*identity.name)
        storage_describe_attribute(ATTRIBUTE_NAME, identity.name);
    describe_build(ATTRIBUTE_BUILD);
    sources_describe();
    surroundings_start((unsigned)process.cpus);
    if (recorder.is_paused)
        describe_pause(MAX_TIME);
    return true;
}

/* A child whose fork handler has not run, yet or at all, has our memory but not our files. */
static bool is_own_process(void)
{
    return identity.pid == getpid();
}

/*
 * A team meets a new site all at once. An unlock wakes one waiter, so among more threads than CPUs
 * each would sleep until all before it have had a CPU.
 */
static void lock_without_convoy(void)
{
    enum { PATIENCE_NS = 1000000 };
    struct timespec until;

    do {
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + PATIENCE_NS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % 1000000000;
    } while (pthread_mutex_timedlock(&lock, &until) == ETIMEDOUT);
}

bool recorder_lock_in_visit(void)
{
    if (!is_own_process())
        return false;
    lock_without_convoy();
    if (stage == STAGE_WAITING)
        stage = start() ? STAGE_RECORDING : STAGE_OVER;
    storage_watch_space();
    if (stage == STAGE_RECORDING)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

bool recorder_lock(struct visit *visit)
{
    guest_enter(visit);
    if (recorder_lock_in_visit())
        return true;
    guest_leave(visit);
    return false;
}

void recorder_unlock(const struct visit *visit)
{
    pthread_mutex_unlock(&lock);
    guest_leave(visit);
}

void recorder_hold_files(void)
{
    struct visit visit;

    /* A forked child that has recorded nothing is most likely about to exec. */
    if ((stage != STAGE_RECORDING && is_forked) || !recorder_lock(&visit))
        return;
    files_hold(annexes_count());
    recorder_unlock(&visit);
}

int64_t recorder_process_start_ns(void)
{
    return identity.began_late ? 0 : clock_state.zero_ns - identity.lead_ns;
}

void recorder_describe(const struct metadata *metadata)
{
    struct visit visit;

    if (!recorder_lock(&visit))
        return;
    storage_describe_if_room(metadata);
    recorder_unlock(&visit);
}

bool recorder_switch(enum recording wanted)
{
    const bool paused = wanted != RECORDING_ON;
    struct visit visit;

    if (!recorder_lock(&visit))
        return false;
    const bool is_obeyed = !has_ended;
    has_ended |= wanted == RECORDING_ENDED;
    if (is_obeyed && paused != recorder.is_paused) {
        if (paused)
            paused_at = clock_now();
        else
            recorder.resumed_at = clock_now();
        recorder.is_paused = paused;
        describe_pause(paused ? MAX_TIME : recorder.resumed_at);
    }
    recorder_unlock(&visit);
    return is_obeyed;
}

static void say_farewell(const struct closing *closing, bool finished)
{
    const uint64_t flags = storage.live->flags;
    char cause[96] = "";

    if (flags & STATUS_WRITE_FAILED)
        snprintf(cause, sizeof cause, "where it could not be written");
    else if (flags & STATUS_RECORD_LIMIT)
        snprintf(cause, sizeof cause, "at %" PRIu64 "%s records per thread (%s)",
                 settings.max_records / (settings.max_records % 1000 ? 1 : 1000),
                 settings.max_records % 1000 ? "" : "K", VARIABLE_MAX_RECORDS);
    else if (flags & STATUS_SIZE_LIMIT)
        snprintf(cause, sizeof cause, "at the size limit (%s)", VARIABLE_MAX_SIZE);
    guest_say("wrote %s%s (%u thread%s, %" PRIu64 " kB)%s%s%s", storage_shown_path(),
              finished ? "" : " and its " LIVE_SUFFIX " file", closing->threads,
              closing->threads == 1 ? "" : "s", (storage.size + 999) / 1000,
              *cause ? "; timeline truncated " : "", cause,
              !*cause || flags & STATUS_TOTALS_LOST ? "" : ", totals cover the whole run");
}

/* Whatever cannot be written stays in the live state, if that is on disk, where readers find it. */
static bool close_trace(int exit_status)
{
    char how[sizeof EXIT_BY_STATUS "255"];
    struct closing closing;

    storage_watch_space();
    snprintf(how, sizeof how, EXIT_BY_STATUS "%d", (uint8_t)exit_status);
    storage_describe_attribute(ATTRIBUTE_EXIT, how);
    /* For libraries that were opened later, which a run that failed may not have reached. */
    if (exit_status == 0)
        describe_build(ATTRIBUTE_FINAL_BUILD);
    recorder.is_closed = true;
    parameters_finish();
    surroundings_finish();
    const bool all_written = threads_close(&closing);
    const bool finished = all_written || (!storage.live_is_whole && annexes_count() == 0);

    if (!storage_close(STATUS_EXITED | (finished ? STATUS_FINISHED : 0) |
                           (closing.in_region ? STATUS_ABRUPT : 0),
                       closing.end))
        return false;
    if (finished)
        segments_remove();
    if (!settings.quiet)
        say_farewell(&closing, finished);
    return true;
}

static void finish(int exit_status, void *unused)
{
    struct visit visit;

    (void)unused;
    if (!is_own_process())
        return;
    guest_enter(&visit);
    thread_sample_at_end();
    pthread_mutex_lock(&lock);
    const bool has_trace = stage == STAGE_RECORDING && close_trace(exit_status);
    if (!has_trace && *identity.launch_id)
        silence_tell(identity.launch_id, stage != STAGE_WAITING);
    stage = STAGE_OVER;
    recorder_unlock(&visit);
}

/*
 * Other destructors may still run regions. A handler added now runs after the last of them, unless
 * by atexit, which would tie it to this library's own.
 */
__attribute__((destructor)) static void finish_last(void)
{
    if (recorder.is_on && on_exit(finish, NULL) != 0)
        finish(0, NULL);
}

/*
 * The program's own fork handlers may run between ours, and may wait for other threads or use
 * OpenMP locks. So no lock is held across a fork, and the forking thread records nothing.
 */
static void before_fork(void)
{
    struct visit visit;

    guest_enter(&visit);
    thread_suspend();
    modules_before_fork();
    guest_leave(&visit);
}

static void after_fork_in_parent(void)
{
    modules_after_fork(false);
    thread_resume();
}

/* The child has neither the other threads nor the live mappings, and starts a trace of its own. */
static void after_fork_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    modules_after_fork(true);
    guest_forget_arena();
    files_release();
    storage.watches_space = false;
    threads_forget();
    clock_set_zero();
    identity_fork(&identity);
    is_forked = true;
    destination.is_child = stage != STAGE_WAITING || destination.is_child;
    stage = STAGE_WAITING;
    paused_at = 0;
    recorder.resumed_at = 0;
    recorder.is_closed = false;
}

static void read_settings(void)
{
    settings = DEFAULT_SETTINGS;
    for (const struct setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++) {
        const char *text = settings_variable(setting->variable);

        if (text && !setting->parse(text, &settings))
            guest_say_later("ignoring %s=%.100s: expected %s", setting->variable, text,
                            setting->expected);
    }
}

static void load_once(void)
{
    const char *tools = secure_getenv("OMP_TOOL_LIBRARIES");
    const int saved_errno = errno;

    if (!preload_is_present() && !secure_getenv("OMPC_LOG") &&
        !(tools && strstr(tools, "libomptlog")))
        return;
    guest_init();
    clock_init();
    read_settings();
    privileges_prepare();
    identity_init(&identity);
    destination_init(&destination, identity.rank);
    recorder.wants_stacks = settings.stacks;
    recorder.has_fixed_name = identity.name[0] != '\0';
    recorder.is_on = threads_init() &&
                     pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
    if (!recorder.is_on)
        guest_say("the process has no thread keys or memory to spare; it runs untraced");
    else if (settings.sampling)
        sampling_load(identity.launch_id, settings_sample_room(&settings));
    if (recorder.is_on)
        mpi_load();
    errno = saved_errno;
}

__attribute__((constructor)) void recorder_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_once);
}
