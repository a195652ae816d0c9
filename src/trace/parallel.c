#include "trace/parallel.h"

#include <glib.h>
#include <stdatomic.h>

struct job {
    void (*work)(size_t index, void *context);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void *take_pieces(void *data)
{
    struct job *job = data;

    for (size_t index; (index = job->next++) < job->count;)
        job->work(index, job->context);
    return NULL;
}

/* Not a GThreadPool, whose threads linger with their buffers after it is freed. */
void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context)
{
    struct job job = {work, context, count};
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();

    for (size_t i = 1; i < MIN(count, g_get_num_processors()); i++) {
        GThread *helper = g_thread_try_new("omptlog", take_pieces, &job, NULL);

        if (helper)
            g_ptr_array_add(helpers, helper);
    }
    take_pieces(&job);
    for (unsigned i = 0; i < helpers->len; i++)
        g_thread_join(helpers->pdata[i]);
}
