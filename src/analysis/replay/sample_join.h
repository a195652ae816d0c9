/* Notes, for each stack sample, the state that its thread was in. It costs other events nothing. */
#pragma once

#include "analysis/hot/sample_state.h"

struct replay;
struct team;

struct sample_join {
    const struct samples *samples;
    struct sample_state *states;
    size_t next;
    size_t serial_from; /* the first since the last serial stretch ended */
    size_t call_from;   /* and since the last MPI call began */
};

/* Call before the state changes at `time_ns`. Returns the time by which to call again. */
int64_t sample_join_until(struct replay *replay, int64_t time_ns);
void sample_join_end_phase(struct team *team, const struct site_ledger *named_after);
void sample_join_end_serial(struct replay *replay, uint32_t before);
void sample_join_begin_call(struct replay *replay, const struct site_ledger *call);
