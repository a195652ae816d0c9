/* In place of the floor's store, each event begins or ends a zone of Tracy's, with no payload. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <tracy/TracyC.h>
#include <unistd.h>

static _Thread_local TracyCZoneCtx open_zone __attribute__((tls_model("initial-exec")));

static inline void tracy_record(void)
{
    static const struct ___tracy_source_location_data place = {NULL, "function", "file", 1, 0};

    if (open_zone.active) {
        ___tracy_emit_zone_end(open_zone);
        open_zone.active = 0;
    } else {
        open_zone = ___tracy_emit_zone_begin(&place, 1);
    }
}

/* The client would wait for the collector's farewell, and ours does not read when that is due. */
static void leave_at_once(void)
{
    fflush(NULL);
    _exit(0);
}

__attribute__((constructor)) static void leave_before_the_client(void)
{
    atexit(leave_at_once);
}
