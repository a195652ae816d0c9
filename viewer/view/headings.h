/* The words on the heading of a run, a process or a site. */
#pragma once

#include "view/scene.h"

/* Returns the title, for g_free, and puts the rest in `about`. */
char *describe_heading(const struct scene *scene, const struct row *row, GString *about);
