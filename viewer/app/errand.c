#include "app/errand.h"

static void *run(void *data)
{
    struct errand *errand = data;
    void *result = errand->work(errand);

    g_atomic_int_set(&errand->done, true);
    errand->wake();
    return result;
}

void errand_start(struct errand *errand, void *(*work)(struct errand *errand), void *request,
                  GDestroyNotify free_result, void (*wake)(void))
{
    errand_cancel(errand);
    *errand = (struct errand){NULL, work, free_result, request, wake};
    errand->thread = g_thread_new("errand", run, errand);
}

static void *join(struct errand *errand)
{
    void *result = g_thread_join(g_steal_pointer(&errand->thread));

    g_clear_pointer(&errand->request, g_free);
    return result;
}

void errand_cancel(struct errand *errand)
{
    if (!errand->thread)
        return;
    g_atomic_int_set(&errand->cancelled, true);
    void *result = join(errand);
    if (result && errand->free_result)
        errand->free_result(result);
}

bool errand_take(struct errand *errand, void **result)
{
    if (!errand->thread || !g_atomic_int_get(&errand->done))
        return false;
    *result = join(errand);
    return true;
}

void errand_report_progress(double fraction, void *data)
{
    struct errand *errand = data;
    const int percent = (int)(100 * fraction);

    if (percent != g_atomic_int_get(&errand->percent)) {
        g_atomic_int_set(&errand->percent, percent);
        errand->wake();
    }
}
