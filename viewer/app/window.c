/* The SDL window: its events go to the application, and frames to its surface. */
#include <SDL.h>

#include "app/damage.h"
#include "app/events.h"
#include "app/front.h"

enum {
    PATIENCE_US = 3000, /* for exact images, which spares small traces a flicker */
    NEWS_INTERVAL_MS = 30,
    PROGRESS_INTERVAL_MS = 100,
    PLAIN_DPI = 96,
};

struct window {
    SDL_Window *handle;
    SDL_Surface *spare; /* to paint on when the window's own pixels are of another format */
    struct app *app;
    struct damage damage;
    struct fonts fonts;
    double font_scale;
    double scale;   /* as the user or the desktop asks */
    double density; /* pixels per unit of SDL's coordinates */
    bool prints_state;
    bool may_stay_empty;
};

static gint wake_is_pending;

static void wake(void)
{
    if (g_atomic_int_compare_and_exchange(&wake_is_pending, false, true))
        SDL_PushEvent(&(SDL_Event){.type = SDL_USEREVENT});
}

static bool fail(GError **error, const char *what)
{
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", what, SDL_GetError());
    return false;
}

static bool on_x11(void)
{
    return strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0;
}

static bool connect_to_display(GError **error)
{
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    bool named = g_getenv("DISPLAY") || g_getenv("WAYLAND_DISPLAY") || g_getenv("SDL_VIDEODRIVER");

    if (!named || SDL_Init(SDL_INIT_VIDEO) != 0) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED,
                            "no display to open a window on: write a picture with --png FILE, "
                            "or log in with ssh -X");
        return false;
    }
    /* OpenGL over ssh, or emulated, is far slower than plain images. */
    if (on_x11())
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return true;
}

/* X11 leaves scaling to each program; Wayland gives it a denser surface. */
static double desktop_scale(void)
{
    const char *asked = g_getenv("GDK_SCALE");
    float dpi = PLAIN_DPI;

    if (!on_x11())
        return 1;
    if (asked)
        return CLAMP(g_ascii_strtod(asked, NULL), 1, MOST_SCALE);
    SDL_GetDisplayDPI(0, NULL, &dpi, NULL);
    return CLAMP(floor((double)dpi / PLAIN_DPI * 2) / 2, 1, MOST_SCALE);
}

static bool create(struct window *window, const struct launch *launch, GError **error)
{
    SDL_Rect size = {.w = launch->preferences.width_px, .h = launch->preferences.height_px};
    SDL_Rect screen;

    window->scale = launch->scale > 0 ? launch->scale : desktop_scale();
    if (!launch->size_given && SDL_GetDisplayUsableBounds(0, &screen) == 0) {
        size.w = MIN((int)(size.w * window->scale), screen.w);
        size.h = MIN((int)(size.h * window->scale), screen.h);
    }
    window->handle =
        SDL_CreateWindow("tlogview", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, size.w,
                         size.h, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (!window->handle)
        return fail(error, "cannot open a window");
    SDL_SetWindowMinimumSize(window->handle, LEAST_WIDTH_PX, LEAST_HEIGHT_PX);
    return true;
}

static SDL_Surface *surface_to_paint_on(struct window *window, SDL_Surface *own)
{
    if (own->format->format == SDL_PIXELFORMAT_RGB888)
        return own;
    if (!window->spare || window->spare->w != own->w || window->spare->h != own->h) {
        SDL_FreeSurface(window->spare);
        window->spare =
            SDL_CreateRGBSurfaceWithFormat(0, own->w, own->h, 32, SDL_PIXELFORMAT_RGB888);
    }
    return window->spare;
}

static bool follow_size(struct window *window, const SDL_Surface *surface, GError **error)
{
    int width = 0;

    SDL_GetWindowSize(window->handle, &width, NULL);
    window->density = (double)surface->w / MAX(width, 1);
    app_resize(window->app, surface->w, surface->h, window->scale * window->density);
    if (window->font_scale == window->app->scale)
        return true;
    window->font_scale = window->app->scale;
    fonts_close(&window->fonts);
    return fonts_open(&window->fonts, window->font_scale, error);
}

/* Returns how many pixels. */
static int64_t send_changes(struct window *window, const struct canvas *canvas)
{
    g_autoptr(GArray) changes = damage_find(&window->damage, canvas);
    g_autofree SDL_Rect *rects = g_new(SDL_Rect, changes->len);
    int64_t pixels = 0;

    for (guint i = 0; i < changes->len; i++) {
        const struct rect rect = g_array_index(changes, struct rect, i);

        rects[i] = (SDL_Rect){rect.x, rect.y, rect.width, rect.height};
        pixels += (int64_t)rect.width * rect.height;
    }
    if (pixels > 0)
        SDL_UpdateWindowSurfaceRects(window->handle, rects, (int)changes->len);
    return pixels;
}

static void hand_out(struct window *window)
{
    struct app *app = window->app;
    g_autofree char *copied = g_steal_pointer(&app->copied);

    if (copied && SDL_SetClipboardText(copied) != 0)
        scene_say(&app->scene, "Cannot copy: %s", SDL_GetError());
    app_save_picture(app, &window->fonts);
}

static void update_title(const struct window *window)
{
    const struct document *document = window->app->scene.document;
    g_autofree char *title =
        document ? g_strdup_printf("%s - tlogview", document->title) : g_strdup("tlogview");

    if (strcmp(title, SDL_GetWindowTitle(window->handle)) != 0)
        SDL_SetWindowTitle(window->handle, title);
}

static bool show_frame(struct window *window, GError **error)
{
    const int64_t start_us = g_get_monotonic_time();
    struct app *app = window->app;
    SDL_Surface *own = SDL_GetWindowSurface(window->handle);
    SDL_Surface *surface = own ? surface_to_paint_on(window, own) : NULL;

    if (!surface)
        return fail(error, "cannot draw in the window");
    if (!follow_size(window, surface, error))
        return false;
    g_atomic_int_set(&wake_is_pending, false);
    app_update(app, app->scene.delivery.exact ? PATIENCE_US : 0);
    if (app->finding_is_new && app->scene.sheet)
        panel_scroll_to_marked(&app->scene, &window->fonts);
    app->finding_is_new = false;
    hand_out(window);

    const struct canvas canvas = {surface->pixels, surface->pitch / 4, app->scene.layout.window};
    paint_scene(&app->scene, &window->fonts, &canvas, &app->painted);
    if (surface != own)
        SDL_BlitSurface(surface, NULL, own, NULL);
    const int64_t sent_pixels = send_changes(window, &canvas);

    update_title(window);
    if (window->prints_state)
        app_print_state(app, (double)(g_get_monotonic_time() - start_us) / 1000, sent_pixels);
    return true;
}

static bool may_have_lost_pixels(const SDL_WindowEvent *event)
{
    return event->event == SDL_WINDOWEVENT_EXPOSED || event->event == SDL_WINDOWEVENT_SHOWN ||
           event->event == SDL_WINDOWEVENT_RESTORED || event->event == SDL_WINDOWEVENT_SIZE_CHANGED;
}

/* Sleeps until there is a reason to paint: input at once, background news at a measured pace. */
static void await_events(struct window *window)
{
    const struct scene *scene = &window->app->scene;
    const uint64_t due_ms =
        SDL_GetTicks64() +
        (scene->document && scene->busy_with ? PROGRESS_INTERVAL_MS : NEWS_INTERVAL_MS);
    bool news = false;
    bool input = false;

    for (SDL_Event event;;) {
        const uint64_t now_ms = SDL_GetTicks64();
        const int wait_ms = input || (news && now_ms >= due_ms) ? 0
                            : news                              ? (int)(due_ms - now_ms)
                                                                : -1;

        if (!SDL_WaitEventTimeout(&event, wait_ms)) {
            if (input || news)
                return;
        } else if (event.type == SDL_USEREVENT) {
            news = true;
        } else {
            if (event.type == SDL_WINDOWEVENT && may_have_lost_pixels(&event.window))
                damage_forget(&window->damage);
            input |= events_deliver(window->app, &event, window->density);
        }
    }
}

static bool run(struct window *window, GError **error)
{
    struct app *app = window->app;

    while (!app->exiting) {
        if (!show_frame(window, error))
            return false;
        /* Started with nothing to open, as from a desktop's menu, it waits for a dropped file. */
        if (app->failure && window->may_stay_empty) {
            scene_say(&app->scene, "%s", app->failure->message);
            g_clear_error(&app->failure);
            continue;
        }
        if (app->failure) {
            g_propagate_error(error, g_steal_pointer(&app->failure));
            return false;
        }
        await_events(window);
    }
    return true;
}

bool window_run(const struct launch *launch, GError **error)
{
    struct window window = {
        .prints_state = g_getenv("TLOGVIEW_PRINT_STATE") != NULL,
        .may_stay_empty = launch->paths[0] == NULL,
    };

    if (!connect_to_display(error))
        return false;
    window.app = app_new(launch->preferences, launch->start, true, wake);
    app_open(window.app, launch->paths);
    if (launch->warning)
        scene_say(&window.app->scene, "%s", launch->warning);
    bool shown = create(&window, launch, error) && run(&window, error);

    /*
     * The window goes with the process. SDL wakes itself through a second X connection, and dies
     * of a BadWindow error if such a message arrives after the window is destroyed.
     */
    if (window.handle)
        SDL_HideWindow(window.handle);
    app_free(window.app);
    fonts_close(&window.fonts);
    damage_forget(&window.damage);
    SDL_FreeSurface(window.spare);
    return shown;
}
