/* The life of the recording in one process: load, first event, fork and exit. */
#pragma once

#include <pthread.h>

#include "format/live.h"
#include "guest/guest.h"

/* Read on every event and hardly ever written, so it has a cache line to itself. */
struct recorder {
    _Alignas(CACHE_LINE_BYTES) bool is_on; /* fixed at load */
    bool wants_stacks;
    bool has_fixed_name; /* the user's name for the experiment wins over the program's */
    atomic_bool is_paused;
    atomic_bool is_closed;
    _Atomic uint32_t lanes;
    _Atomic int64_t resumed_at;
};

extern struct recorder recorder __attribute__((visibility("hidden")));

/* Reads the settings, once. The runtime, or another constructor, may call before ours has run. */
void recorder_load(void);

/*
 * Guards the threads, sites and names, none of which an ordinary event touches. Creates the trace
 * if this is its first use; false, and not locked, if there is none or no longer.
 */
bool recorder_lock(struct visit *visit);
/* For a caller that has done the `guest_enter`. */
bool recorder_lock_in_visit(void);
void recorder_unlock(const struct visit *visit);

/* On CLOCK_MONOTONIC. 0 if the recording began later, at the first OpenMP call. */
int64_t recorder_process_start_ns(void);

/* Writes a chunk that the program can ask for any number of times, while there is room. */
void recorder_describe(const struct metadata *metadata);

enum recording { RECORDING_ON, RECORDING_PAUSED, RECORDING_ENDED };

/* False once it has been ended. */
bool recorder_switch(enum recording wanted);

/* See `files_hold`. */
void recorder_hold_files(void);
