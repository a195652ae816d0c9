#include "trace/parallel.h"

#include <glib.h>

struct job {
    void (*work)(size_t index, void *context);
    void *context;
};

static void run_piece(void *index_plus_one, void *data)
{
    const struct job *job = data;

    job->work(GPOINTER_TO_SIZE(index_plus_one) - 1, job->context);
}

void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context)
{
    struct job job = {work, context};

    if (count == 1) {
        work(0, context);
        return;
    }
    GThreadPool *pool =
        g_thread_pool_new(run_piece, &job, (int)g_get_num_processors(), FALSE, NULL);
    for (size_t i = 0; i < count; i++)
        g_thread_pool_push(pool, GSIZE_TO_POINTER(i + 1), NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}
