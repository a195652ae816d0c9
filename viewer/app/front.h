/* The two ways to show a trace. Each returns false with an error if it could not. */
#pragma once

#include "app/app.h"

enum { MOST_SCALE = 4 };

struct launch {
    char **paths;
    struct preferences preferences;
    struct start start;
    double scale;    /* 0 to go by the display */
    bool size_given; /* on the command line, in device pixels */
    char *warning;   /* to show in the window; may be NULL */
};

bool window_run(const struct launch *launch, GError **error);

/* Waits for the exact picture. Needs no display. */
bool snapshot_write(const struct launch *launch, enum picture_format format, const char *path,
                    GError **error);
