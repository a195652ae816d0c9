/*
 * The least that a tracer can do: per callback, one counter read and one 16-byte store, and nothing
 * is ever written out. It prints how many callbacks it had.
 */
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

enum { RING = 4096, MOST_THREADS = 64 };

struct buffer {
    _Alignas(64) uint64_t count;
    struct {
        uint64_t ticks;
        uint64_t what;
    } events[RING];
};

static struct buffer buffers[MOST_THREADS];
static atomic_int threads;
static _Thread_local struct buffer *own __attribute__((tls_model("initial-exec")));

static inline uint64_t read_counter(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

/* Every callback has at least one argument, and the calling convention lets us ignore the rest. */
static void on_event(uint64_t first_argument)
{
    struct buffer *buffer = own;
    const uint64_t at = buffer->count++ % RING;

    buffer->events[at].ticks = read_counter();
    buffer->events[at].what = first_argument;
}

static void on_thread(uint64_t type)
{
    own = &buffers[threads++ % MOST_THREADS];
    on_event(type);
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    static const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin, ompt_callback_parallel_end,     ompt_callback_implicit_task,
        ompt_callback_sync_region,    ompt_callback_sync_region_wait, ompt_callback_work,
        ompt_callback_dispatch,       ompt_callback_mutex_acquire,    ompt_callback_mutex_acquired,
        ompt_callback_mutex_released, ompt_callback_task_create,      ompt_callback_task_schedule,
    };
    const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");

    (void)device;
    (void)data;
    set(ompt_callback_thread_begin, (ompt_callback_t)on_thread);
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        set(events[i], (ompt_callback_t)on_event);
    return 1;
}

static void finalize(ompt_data_t *data)
{
    uint64_t count = 0;

    (void)data;
    for (int i = 0; i < threads && i < MOST_THREADS; i++)
        count += buffers[i].count;
    printf("events=%llu\n", (unsigned long long)count);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned int version, const char *name);

ompt_start_tool_result_t *ompt_start_tool(unsigned int version, const char *name)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};

    (void)version;
    (void)name;
    return &tool;
}
