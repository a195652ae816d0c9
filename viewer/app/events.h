/* Turns SDL's events into calls on the application. */
#pragma once

#include <SDL.h>

#include "app/app.h"

/* `density` is pixels per unit of SDL's coordinates. False if the event changes nothing. */
bool events_deliver(struct app *app, const SDL_Event *event, double density);
