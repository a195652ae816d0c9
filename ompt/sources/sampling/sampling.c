/*
 * Stack samples: which threads have a timer, and when. The first thread has one from the start of
 * the process, since OpenMP may come late. Any other has one from its own start if the process has
 * a runtime by then, and else from its first event. The samples go to `omptlog run`, which keeps
 * them only if the process leaves a trace.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "core/hooks.h"
#include "core/preload.h"
#include "core/source.h"
#include "core/thread.h"
#include "sources/sampling/capture.h"
#include "sources/sampling/channel.h"
#include "sources/sampling/sampler.h"
#include "sources/sampling/signal_stack.h"
#include "sources/sampling/stand_ins.h"
#include "storage/files.h"

#define NOT_SAMPLED "stacks are not sampled, so there will be no hot lines: "

/* From then on a timer expires only as its thread returns to user mode, and so causes no EINTR. */
#if defined(__x86_64__)
enum { SAFE_MAJOR = 5, SAFE_MINOR = 10 };
#else
enum { SAFE_MAJOR = 5, SAFE_MINOR = 16 };
#endif

enum { MOST_OUTSIDERS = 1024 };

/* Threads inherit these from one another, with their signal stacks. */
struct seat {
    atomic_bool is_taken;
    struct sampler sampler;
    void *(*start)(void *); /* of a thread that is being created */
    void *argument;
};

static struct sampling {
    const char *run_id;
    uint64_t room_bytes;
    pid_t pid; /* whose the rest is: a forked child inherits neither the channel nor a timer */
    struct sample_channel *channel;
    pthread_key_t exit_key;
    struct seat first;
    struct seat others[MOST_OUTSIDERS + CHANNEL_THREADS];
} sampling;

static _Thread_local struct seat *own_seat __attribute__((tls_model("initial-exec")));

static bool kernel_is_safe(void)
{
    struct utsname system = {0};
    char *rest = NULL;

    uname(&system);
    const long major = strtol(system.release, &rest, 10);
    const long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

    return major > SAFE_MAJOR || (major == SAFE_MAJOR && minor >= SAFE_MINOR);
}

static void open_channel(void)
{
    sampling.pid = getpid();
    sampling.channel = channel_open(sampling.run_id, sampling.room_bytes);
    if (!sampling.channel)
        guest_say_later(NOT_SAMPLED "%s", errno == ECONNREFUSED
                                              ? "`omptlog run` has ended, or is on another host"
                                              : strerror(errno));
}

/* Says nothing in a process that may never use OpenMP; its first event tries again. */
static void start_if_safe(struct sampler *sampler)
{
    if (!signal_stack_provide(sampler->signal_stack)) {
        if (sampler->thread_plus_one)
            SAY_ONCE("a thread's own signal stack is under 32 KiB, so that thread is not sampled");
    } else if (!sampler_start(sampler) && sampler->thread_plus_one) {
        SAY_ONCE("a thread is not sampled, for want of a timer: %s", strerror(errno));
    }
}

/* One of the first `count`; NULL if all are taken, or there is no memory for its stack. */
static struct seat *take_seat(struct seat *seats, size_t count)
{
    for (struct seat *seat = seats; seat < seats + count; seat++) {
        if (seat->is_taken || atomic_exchange(&seat->is_taken, true))
            continue;
        void *stack = seat->sampler.signal_stack ? seat->sampler.signal_stack : signal_stack_new();

        seat->sampler = (struct sampler){sampling.channel, stack};
        seat->is_taken = stack != NULL;
        return stack ? seat : NULL;
    }
    return NULL;
}

static void leave_seat(void)
{
    struct seat *seat = own_seat;

    sampler_stop(&seat->sampler);
    signal_stack_withdraw(seat->sampler.signal_stack);
    sampler_set_role(&seat->sampler, false, false);
    own_seat = NULL;
    seat->is_taken = false;
}

static void announce(const struct thread *thread)
{
    struct sample_channel *channel = sampling.channel;
    struct channel_thread *entry = &channel->threads[thread->slot_number];

    if (!channel->has_trace) {
        snprintf(channel->trace_path, sizeof channel->trace_path, "%s", files_path(FILE_TRACE));
        channel->has_trace = true;
    }
    entry->thread_plus_one = (uint32_t)thread->description.thread + 1;
    entry->tid = (int32_t)syscall(SYS_gettid);
    if (channel->thread_count <= thread->slot_number)
        channel->thread_count = thread->slot_number + 1;
}

static void begin_thread(const struct thread *thread)
{
    if (sampling.pid != getpid())
        open_channel();
    guest_say_postponed();
    if (!sampling.channel || thread->slot_number >= CHANNEL_THREADS)
        return;
    if (!own_seat)
        own_seat = take_seat(sampling.others, MOST_OUTSIDERS + CHANNEL_THREADS);
    if (!own_seat)
        return;
    struct sampler *sampler = &own_seat->sampler;

    announce(thread);
    samplers_listen();
    sampler->thread_plus_one = (uint32_t)thread->description.thread + 1;
    sampler_set_role(sampler, own_seat != &sampling.first && thread->description.thread > 0, false);
    if (!sampler->is_running)
        start_if_safe(sampler);
}

static void end_thread(void)
{
    const struct thread *thread = thread_if_known();

    if (!own_seat || !thread)
        return;
    if (own_seat->sampler.thread_plus_one)
        sampling.channel->threads[thread->slot_number].tid = 0;
    leave_seat();
}

static void end_outsider(void *seat)
{
    if (own_seat == seat && own_seat->sampler.is_outside)
        leave_seat();
}

static void *begin_outsider(void *data)
{
    struct seat *seat = data;
    void *(*const start)(void *) = seat->start;
    void *const argument = seat->argument;
    const int saved_errno = errno;

    if (!own_seat && pthread_setspecific(sampling.exit_key, seat) == 0) {
        own_seat = seat;
        sampler_set_role(&seat->sampler, false, true);
        start_if_safe(&seat->sampler);
    } else {
        seat->is_taken = false;
    }
    errno = saved_errno;
    return start(argument);
}

/* No signal of ours may come while the thread has no alternate stack, or too small a one. */
int omptlog_wrap_sigaltstack(const stack_t *wanted, stack_t *previous)
{
    struct sampler *sampler = own_seat ? &own_seat->sampler : NULL;
    const bool restarts = wanted && sampler && (sampler->is_running || sampler->thread_plus_one) &&
                          sampling.pid == getpid();

    if (restarts)
        sampler_stop(sampler);
    const int result =
        signal_stack_exchange(sampler ? sampler->signal_stack : NULL, wanted, previous);
    const int saved_errno = errno;

    if (restarts)
        start_if_safe(sampler);
    errno = saved_errno;
    return result;
}

int omptlog_wrap_pthread_create(thread_creator *create, pthread_t *thread,
                                const pthread_attr_t *attributes, void *(*start)(void *),
                                void *argument)
{
    /* Any other process may sandbox itself, and then die of our system calls. */
    const bool has_runtime =
        sampling.channel && (preload_saw_runtime() || sampling.channel->has_trace);
    const int saved_errno = errno;
    struct seat *seat =
        has_runtime && sampling.pid == getpid() ? take_seat(sampling.others, MOST_OUTSIDERS) : NULL;

    errno = saved_errno;
    if (seat) {
        seat->start = start;
        seat->argument = argument;
    }
    const int failure =
        create(thread, attributes, seat ? begin_outsider : start, seat ? seat : argument);

    if (failure && seat)
        seat->is_taken = false;
    if (sampling.channel)
        samplers_listen();
    return failure;
}

/* Most children exec at once, so one is sampled only from its first event. */
static void forget_in_child(void)
{
    if (own_seat)
        signal_stack_withdraw(own_seat->sampler.signal_stack);
    own_seat = NULL;
    samplers_forget_roles();
}

static void start_process(void)
{
    open_channel();
    if (!sampling.channel)
        return;
    capture_init();
    if (!preload_is_present())
        hooks_install(&(struct redirect){"sigaltstack", (any_function)omptlog_wrap_sigaltstack,
                                         imports_look_up(RTLD_DEFAULT, "sigaltstack")},
                      1);
    samplers_listen();
    if (syscall(SYS_gettid) == sampling.pid)
        own_seat = take_seat(&sampling.first, 1);
    if (own_seat)
        start_if_safe(&own_seat->sampler);
}

void sampling_load(const char *run_id, uint64_t room_bytes)
{
    static struct source source = {"sampling", .begin_thread = begin_thread,
                                   .end_thread = end_thread};
    struct visit visit;

    if (!*run_id) {
        guest_say_later(NOT_SAMPLED "only `omptlog run` can unwind them");
        return;
    }
    if (!kernel_is_safe()) {
        guest_say_later(NOT_SAMPLED "before Linux %d.%d that could interrupt system calls",
                        SAFE_MAJOR, SAFE_MINOR);
        return;
    }
    sampling.run_id = run_id;
    sampling.room_bytes = room_bytes;
    guest_enter(&visit);
    if (pthread_atfork(NULL, NULL, forget_in_child) == 0 &&
        pthread_key_create(&sampling.exit_key, end_outsider) == 0)
        start_process();
    guest_leave(&visit);
    if (sampling.channel)
        source_enlist(&source);
}
