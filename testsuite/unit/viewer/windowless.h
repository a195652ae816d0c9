/* Drives the whole viewer without a window. */
#pragma once

#include "app/app.h"

static inline void wake(void)
{
}

static inline void settle(struct app *app)
{
    do {
        g_thread_yield();
        app_update(app, G_USEC_PER_SEC);
        g_assert_no_error(app->failure);
    } while (!app->scene.document || !app_is_settled(app));
}
