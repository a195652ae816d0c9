/*
 * Which slices of a process a flow joins: a task's creation and its first stretch, if the export
 * has both. Ids count upward, so a task takes two bits; one that was suspended takes an entry too.
 */
#pragma once

#include "export/slices.h"

struct flows;

struct flows *flows_new(void);
void flows_free(struct flows *flows);

/* Every slice of the process must be noted before the two questions are asked. */
void flows_note(struct flows *flows, enum edge edge, const struct slice *slice);
bool flow_starts_at(const struct flows *flows, const struct slice *instant);
bool flow_ends_at(const struct flows *flows, const struct slice *begun);
