#include "trace/parallel.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "format/surroundings.h"

static atomic_int cores_taken = 1;

/*
 * GLib sets up a locale at its first number. A thread that waits meanwhile gets an errno from the
 * wait, and so refuses a good number.
 */
__attribute__((constructor)) static void read_first_number(void)
{
    g_ascii_string_to_signed("0", 10, 0, 0, NULL, NULL);
}

/* GLib counts the machine's, of which a batch job may have only a few. */
static int usable_cores(void)
{
    return MAX((int)cpus_allowed(), 1);
}

struct start {
    void (*function)(void *context);
    void *context;
};

static void *run_on_core(void *data)
{
    g_autofree struct start *start = data;

    start->function(start->context);
    cores_taken--;
    return NULL;
}

/* Not a GThreadPool, whose threads linger with their buffers after it is freed. */
GThread *parallel_start(void (*function)(void *context), void *context)
{
    struct start *start = g_new(struct start, 1);
    const int cores = usable_cores();

    *start = (struct start){function, context};
    GThread *thread =
        ++cores_taken <= cores ? g_thread_try_new("omptlog", run_on_core, start, NULL) : NULL;

    if (!thread) {
        cores_taken--;
        g_free(start);
    }
    return thread;
}

struct job {
    void (*work)(size_t index, void *context);
    void *context;
    size_t count;
    atomic_size_t next;
};

static bool do_piece(struct job *job)
{
    const size_t index = job->next++;

    if (index < job->count)
        job->work(index, job->context);
    return index < job->count;
}

static void do_pieces(void *job)
{
    while (do_piece(job))
        ;
}

static void spread(struct job *job, size_t most_threads)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();

    /* A core may have come free since the last piece. */
    do {
        for (GThread *helper; helpers->len + 1 < most_threads && job->next + 1 < job->count &&
                              (helper = parallel_start(do_pieces, job));)
            g_ptr_array_add(helpers, helper);
    } while (do_piece(job));
    if (helpers->len == 0)
        return;
    cores_taken--;
    for (unsigned i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
    cores_taken++;
}

void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context)
{
    spread(&(struct job){work, context, count}, MIN(count, (size_t)usable_cores()));
}

struct result_ring {
    const struct ordered_work *ordered;
    size_t size;
    GCond has_room;
    GMutex mutex; /* for the rest */
    size_t taken;
    struct result {
        bool is_ready;
        void *value;
    } * results;
};

/* Whoever finishes the oldest piece takes it, and those that were waiting behind it. */
static void work_and_take(size_t index, void *context)
{
    struct result_ring *ring = context;
    const struct ordered_work *ordered = ring->ordered;

    g_mutex_lock(&ring->mutex);
    while (index >= ring->taken + ring->size)
        g_cond_wait(&ring->has_room, &ring->mutex);
    g_mutex_unlock(&ring->mutex);
    void *value = ordered->work(index, ordered->context);

    g_mutex_lock(&ring->mutex);
    ring->results[index % ring->size] = (struct result){true, value};
    for (; index == ring->taken && ring->results[index % ring->size].is_ready; index++) {
        struct result *result = &ring->results[index % ring->size];

        g_mutex_unlock(&ring->mutex);
        ordered->take(index, result->value, ordered->context);
        g_mutex_lock(&ring->mutex);
        result->is_ready = false;
        ring->taken++;
        g_cond_broadcast(&ring->has_room);
    }
    g_mutex_unlock(&ring->mutex);
}

void parallel_in_order(const struct ordered_work *ordered)
{
    enum { RESULTS_PER_CORE = 4 };
    const size_t cores = (size_t)usable_cores();
    struct result_ring ring = {ordered, RESULTS_PER_CORE * cores};

    if (ordered->most_at_once > 0)
        ring.size = MIN(ring.size, ordered->most_at_once);
    ring.results = g_new0(struct result, ring.size);
    g_mutex_init(&ring.mutex);
    g_cond_init(&ring.has_room);
    spread(&(struct job){work_and_take, &ring, ordered->count},
           MIN(ordered->count, MIN(cores, ring.size)));
    g_cond_clear(&ring.has_room);
    g_mutex_clear(&ring.mutex);
    g_free(ring.results);
}
