/*
 * Which serial stretch a stack lies in, without a timeline. Code mostly runs from the top of a
 * function down, so the stacks that began regions say which regions come before and after it.
 */
#pragma once

#include "analysis/replay/replay.h"

/* The job's samples inside regions have their sites by now. */
struct serial_places *serial_places_new(const struct replay_job *job, const struct ledger *ledger);
void serial_places_free(struct serial_places *places);
/* NULL if nothing tells. */
const struct stretch *serial_places_find(struct serial_places *places,
                                         const struct stack_frame *frame);
