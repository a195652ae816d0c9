/* Everything that `omptlog run` finds out and decides about a program before it starts it. */
#pragma once

#include "cli/run/linkage.h"

struct plan {
    const char *program; /* as typed */
    char **environment;
    struct linkage *linkage;
    bool swap_in_force; /* for the program and its children */
    bool swap_applies;  /* to the program itself, as far as its links tell */
    char *obstacle;     /* why the program will not be traced, and what to do; or NULL */
    char *swap_failure; /* why a swap that the program seems not to need is not in force */
};

/* Takes over `environment`. Returns EXIT_OK, or says why not to start and returns a status. */
int plan_init(struct plan *plan, const char *program, char **environment, bool may_swap);
void plan_clear(struct plan *plan);

/* Says why `exec` failed, and returns the status that a shell would. */
int plan_refuse_program(const char *program, int cause);
/* Says why a program that ran left no trace. */
void plan_explain_silence(const struct plan *plan, bool failed);
