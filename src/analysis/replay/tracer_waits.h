/* Threads that wait while another alone is in the recorder lose that time to the tracer as well. */
#pragma once

#include "analysis/losses/ledger.h"

/* For the ledger of one process, once samples have corrected the recorder's own time. */
void tracer_waits_move(struct ledger *ledger);
