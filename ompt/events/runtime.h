/* The OpenMP runtime that started us, and the groups of callbacks that it is given. */
#pragma once

#include <omp-tools.h>

#include "guest/imports.h"
#include "guest/modules.h"

struct runtime {
    void *library;
    struct code_range code;
    ompt_set_callback_t set_callback;
};

extern struct runtime runtime __attribute__((visibility("hidden")));

/* True if the runtime may ever make the call. Passing it as `type` checks the signature. */
#define LISTEN(event, type, callback)                                                              \
    (runtime.set_callback(event, (ompt_callback_t)(type){callback}) > ompt_set_impossible)

/* Fills in the originals. Only while the runtime starts: it takes the loader's lock. */
void runtime_find(struct redirect *wanted, size_t count);
/* Puts hooks before functions of the runtime, in every module that uses them, now or later. */
void runtime_hook(const struct redirect *wanted, size_t count);

void regions_listen(void);
void waits_listen(void);
void worksharing_listen(void);
void mutexes_listen(void);
void tasks_listen(void);

/* On a thread that the runtime has done with. */
void regions_note_thread_end(void);
void mutex_hooks_note_thread_end(void);
