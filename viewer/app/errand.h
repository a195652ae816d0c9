/* One slow job on a thread of its own, whose result the window's thread picks up. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct errand {
    GThread *thread; /* NULL when there is none */
    void *(*work)(struct errand *errand);
    GDestroyNotify free_result; /* may be NULL */
    void *request;
    void (*wake)(void);
    gint cancelled; /* these three are atomic */
    gint done;
    gint percent;
};

/* Cancels the one before. Takes over `request`, which must be for g_free. */
void errand_start(struct errand *errand, void *(*work)(struct errand *errand), void *request,
                  GDestroyNotify free_result, void (*wake)(void));
/* Waits for it to stop, and drops its result. */
void errand_cancel(struct errand *errand);
/* True once, when it has finished. */
bool errand_take(struct errand *errand, void **result);

/* The report's progress callback; `data` is the errand. */
void errand_report_progress(double fraction, void *data);
