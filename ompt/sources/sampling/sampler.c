#include "sources/sampling/sampler.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/clock.h"
#include "sources/sampling/capture.h"
#include "sources/sampling/timer_signal.h"

enum { NS_PER_SECOND = 1000000000 };

static atomic_int workers;
static atomic_int outsiders;

void sampler_set_role(struct sampler *sampler, bool is_worker, bool is_outside)
{
    workers += is_worker - sampler->is_worker;
    outsiders += is_outside - sampler->is_outside;
    sampler->is_worker = is_worker;
    sampler->is_outside = is_outside;
}

void samplers_forget_roles(void)
{
    workers = outsiders = 0;
}

/* A thread that has not used OpenMP may be any program's, unless its process has a runtime. */
static bool may_call_kernel(const struct sampler *sampler)
{
    return sampler->thread_plus_one > 0 || sampler->is_outside;
}

static int64_t wanted_period_ns(const struct sampler *sampler)
{
    const int sharers = sampler->is_outside ? outsiders : sampler->is_worker ? workers : 1;
    const int64_t at_once = (int64_t)smaller((uint64_t)sharers, (uint64_t)sampler->channel->cpus);

    return sampler->channel->period_ns * (at_once > 1 ? at_once : 1);
}

static struct timespec timespec_of(int64_t ns)
{
    return (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
}

/* It first expires at a random point, or a thread that ends within a period would never count. */
static void set_timer(struct sampler *sampler, int64_t interval_ns)
{
    const uint64_t random = clock_ticks() * UINT64_C(0x9e3779b97f4a7c15) >> 16;
    const struct itimerspec setting = {timespec_of(interval_ns),
                                       timespec_of(1 + (int64_t)(random % (uint64_t)interval_ns))};

    sampler->interval_ns = interval_ns;
    syscall(SYS_timer_settime, sampler->timer, 0, &setting, NULL);
}

/* The first free slot, so that few pages are ever touched. -1 if the reader has fallen behind. */
static int claim_slot(struct sample_channel *channel)
{
    for (int slot = 0; slot < CHANNEL_SLOTS; slot++)
        if (channel->states[slot] == SLOT_FREE &&
            atomic_compare_exchange_strong(&channel->states[slot], &(uint8_t){SLOT_FREE},
                                           SLOT_FILLING))
            return slot;
    return -1;
}

static void take_sample(struct sampler *sampler, const ucontext_t *context)
{
    const int slot = claim_slot(sampler->channel);

    if (slot < 0)
        return;
    struct raw_sample *sample = &sampler->channel->slots[slot];

    sample->time = clock_now();
    sample->weight_ns = sampler->owed_ns;
    sample->thread_plus_one = sampler->thread_plus_one;
    sample->flags = capture_flags(context) | (sampler->is_outside ? SAMPLE_OUTSIDE : 0);
    capture_stack(&sample->stack, context, may_call_kernel(sampler));
    sampler->channel->states[slot] = SLOT_READY;
    sampler->owed_ns = 0;
}

static void on_expiry(const siginfo_t *info, const ucontext_t *context)
{
    struct sampler *sampler = info->si_value.sival_ptr;
    const int64_t period_ns = wanted_period_ns(sampler);
    const bool can_set_timer = may_call_kernel(sampler);
    const int saved_errno = errno;

    sampler->owed_ns += sampler->interval_ns * (1 + (int64_t)info->si_overrun);
    if (can_set_timer || sampler->owed_ns >= period_ns)
        take_sample(sampler, context);
    if (can_set_timer && period_ns != sampler->interval_ns)
        set_timer(sampler, period_ns);
    errno = saved_errno;
}

void samplers_listen(void)
{
    timer_signal_take(on_expiry);
}

/* Not through libc, whose timers allocate memory in some versions. */
bool sampler_start(struct sampler *sampler)
{
    struct sigevent event = {.sigev_value.sival_ptr = sampler,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID,
                             ._sigev_un._tid = (pid_t)syscall(SYS_gettid)};

    sampler->is_running =
        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer) == 0;
    sampler->owed_ns = 0;
    if (sampler->is_running)
        set_timer(sampler, wanted_period_ns(sampler));
    return sampler->is_running;
}

void sampler_stop(struct sampler *sampler)
{
    if (sampler->is_running)
        syscall(SYS_timer_delete, sampler->timer);
    sampler->is_running = false;
}
