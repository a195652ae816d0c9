/* A fact that is no finding, because a trace cannot say what changing it would gain. */
#pragma once

#include "analysis/losses/profiles.h"

enum note_type {
    NOTE_UNSEEN_START,
    NOTE_MPI,
    NOTE_TOO_MANY_THREADS,
    NOTE_ONE_THREAD,
    NOTE_ONE_THREAD_BY_CODE,
    NOTE_NO_REGION,
    NOTE_CONFINED,
    NOTE_AWAITING_THREADS,
    NOTE_FIRST_TOUCH,
    NOTE_UNFAIR,
    NOTE_MIGRATIONS,
    NOTE_LATE_START,
    NOTE_OUTLIERS,
    NOTE_ABSENT,
    NOTE_TRACER,
    NOTE_FOREIGN_RUNTIME,
    NOTE_RUNTIME,
    NOTE_MISSING_LINES,
};

enum mpi_note {
    MPI_NOTE_UNSEEN,
    MPI_NOTE_TIMED_ONLY,
    MPI_NOTE_UNMATCHED,
    MPI_NOTE_WALL_CLOCK,
    MPI_NOTE_START_UP,
};

struct outliers {
    const struct site_profile *site;
    enum kind kind;
    unsigned count;
    bool may_be_more;
    double siblings; /* themselves included */
    struct instance longest;
};

/* The types without a member here take their figures, if any, from the report. */
struct note {
    enum note_type type;
    union {
        struct {
            const struct thread_profile *worst;
            const struct thread_profile *best;
        } unfair;
        double migrations;
        enum mpi_note mpi;
        const struct thread_profile *late_starter;
        struct outliers outliers;
        const struct site *without_line;
    };
};
