/*
 * Redirects the functions that loaded modules import, by rewriting their global offset tables.
 * Unlike LD_PRELOAD this works from a library loaded late, and reaches the runtime's own calls.
 */
#pragma once

#include "guest/dynamic.h"

struct redirect {
    const char *name;
    any_function replacement;
    any_function original; /* an import bound to anything else is left alone */
};

/* dlsym, for functions. Takes the loader's lock, so never call it from a worker. */
any_function imports_look_up(void *library, const char *name);

/* In the module that holds `address`, or in all if that is NULL. */
void imports_redirect(const struct redirect *redirects, size_t count, const void *address);

/* For many names, in one module. `find` gives NULL for the others; lazy imports are all taken. */
void imports_redirect_found(const struct redirect *(*find)(const char *name), const void *address);
