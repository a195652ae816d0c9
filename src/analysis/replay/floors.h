/*
 * A phase's floor is the time that it would take on any number of threads: the longest of its
 * rigid path, one mutex's holds, and a loop's mean iteration. The ceiling is made from these.
 *
 * Work is rigid if no larger team could share it: that of a single, masked, section or task.
 */
#pragma once

#include "analysis/replay/state.h"

enum { FLOOR_MUTEXES = 4 };

/* Whatever cannot be kept is dropped, which only lowers the floor. */
struct phase_floor {
    struct site_ledger *solo; /* with the longest rigid path of any single, masked or section */
    int64_t solo_ns;
    const struct site *endless_single; /* in a team of one; the trace has only its start */
    int64_t work_before_single_ns;
    struct site_ledger *loop; /* in which a thread worked longest */
    int64_t longest_loop_ns;
    int64_t loops_ns; /* this and the next are over all its threads */
    double iterations;
    bool hides_work; /* in tasks or nested regions, which iterations may have begun */
    struct held_mutex {
        uint64_t id;
        struct site_ledger *site;
        int64_t held_ns;
    } mutexes[FLOOR_MUTEXES];
};

void floor_begin_solo(struct frame *frame);
void floor_end_solo(const struct frame *frame);
void floor_note_endless_single(const struct thread *thread, const struct site *site);
/* For a loop or sections. */
void floor_end_loop(struct replay *replay, const struct thread *thread, struct frame *frame);
void floor_note_hold(struct team *team, uint64_t mutex, struct site_ledger *site, int64_t held_ns);
/* Call once the team's path is complete, and before its sites are credited. */
void floor_end_phase(struct replay *replay, struct team *team, int64_t work_ns);
