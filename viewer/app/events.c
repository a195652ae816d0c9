#include "app/events.h"

/* As of the event in hand: SDL's own state may be that of a later one in the queue. */
static bool shift_is_down;

static void deliver_text(struct app *app, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        g_autofree char *character = g_utf8_substring(at, 0, 1);

        app_key(app, character, true);
    }
}

static void paste(struct app *app)
{
    char *text = SDL_GetClipboardText();

    text[strcspn(text, "\r\n")] = '\0';
    deliver_text(app, text);
    SDL_free(text);
}

/* Characters come as text, whatever the keyboard's layout; only the other keys go by name. */
static bool deliver_key(struct app *app, const SDL_Keysym *key)
{
    const char *name = SDL_GetKeyName(key->sym == SDLK_KP_ENTER ? SDLK_RETURN : key->sym);
    const bool is_character = g_utf8_strlen(name, -1) <= 1;
    g_autofree char *chord = g_strconcat("Ctrl-", name, NULL);

    if (!is_character)
        app_key(app, name, false);
    else if (!(key->mod & KMOD_CTRL))
        return false;
    else if (key->sym == SDLK_q || key->sym == SDLK_w)
        app_command(app, COMMAND_EXIT);
    else if (key->sym == SDLK_v && (app->scene.search || app->scene.chooser))
        paste(app);
    else
        app_key(app, chord, false);
    return true;
}

static void deliver_button(struct app *app, const SDL_MouseButtonEvent *event, double density)
{
    app_move(app, (int)(event->x * density), (int)(event->y * density));
    if (event->type == SDL_MOUSEBUTTONUP)
        app_release(app);
    else if (event->button <= SDL_BUTTON_RIGHT)
        app_press(app, event->button == SDL_BUTTON_LEFT ? BUTTON_MAIN : BUTTON_OTHER, shift_is_down,
                  event->clicks);
}

/* Files that are dropped together open together. */
static void deliver_drop(struct app *app, const SDL_DropEvent *event)
{
    static GPtrArray *dropped;

    if (event->type == SDL_DROPFILE) {
        if (!dropped)
            dropped = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(dropped, g_strdup(event->file));
    } else if (event->type == SDL_DROPCOMPLETE && dropped) {
        g_ptr_array_add(dropped, NULL);
        app_open(app, (char **)dropped->pdata);
        g_clear_pointer(&dropped, g_ptr_array_unref);
    }
    SDL_free(event->file);
}

bool events_deliver(struct app *app, const SDL_Event *event, double density)
{
    switch (event->type) {
    case SDL_QUIT:
        app->exiting = true;
        break;
    case SDL_WINDOWEVENT:
        if (event->window.event == SDL_WINDOWEVENT_LEAVE && app->drag.kind == DRAG_NONE)
            app_move(app, -1, -1);
        break;
    case SDL_KEYUP:
    case SDL_KEYDOWN:
        shift_is_down = (event->key.keysym.mod & KMOD_SHIFT) != 0;
        if (event->type == SDL_KEYUP || !deliver_key(app, &event->key.keysym))
            return false;
        break;
    case SDL_TEXTINPUT:
        deliver_text(app, event->text.text);
        break;
    case SDL_MOUSEMOTION:
        app_move(app, (int)(event->motion.x * density), (int)(event->motion.y * density));
        return true;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        deliver_button(app, &event->button, density);
        break;
    case SDL_MOUSEWHEEL:
        app_wheel(app, (double)event->wheel.preciseY, (double)event->wheel.preciseX, shift_is_down);
        break;
    case SDL_DROPFILE:
    case SDL_DROPTEXT:
    case SDL_DROPCOMPLETE:
        deliver_drop(app, &event->drop);
        break;
    default:
        return false;
    }
    /* The next event may come before the next frame, and must find the layout up to date. */
    app_arrange(app);
    return true;
}
