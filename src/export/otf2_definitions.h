/* The global definitions of an OTF2 archive, each written when it is first needed. */
#pragma once

#include <otf2/otf2.h>

#include "export/slices.h"
#include "export/survey.h"

struct definitions;

/* Defines the clock, and one attribute for each `enum detail`, with its number. */
struct definitions *definitions_new(OTF2_GlobalDefWriter *writer, const struct run *run);
/* Defines the teams and communicators, which must follow all the locations, and frees the
 * definitions. */
void definitions_finish(struct definitions *definitions);

OTF2_RegionRef definitions_region(struct definitions *definitions, const struct slice *slice);
/* Processes are numbered from 0 as they are added. */
void definitions_add_process(struct definitions *definitions, const struct process *process);
/* The teams of the last process, before any of its locations. */
void definitions_add_teams(struct definitions *definitions, const GPtrArray *teams);
OTF2_CommRef definitions_team(const struct definitions *definitions, const struct team *team);
/* These two are for lanes of the last process. */
OTF2_LocationRef definitions_location(const struct definitions *definitions,
                                      const struct lane *lane);
void definitions_add_location(struct definitions *definitions, const struct lane *lane,
                              uint64_t events);

/*
 * The communicator of an envelope, and its peer's place in it or OTF2_UNDEFINED_UINT32. Ranks that
 * have no trace are left out of it. False if its members are unknown.
 */
bool definitions_communicator(struct definitions *definitions, const struct process *process,
                              const struct span *envelope, OTF2_CommRef *communicator,
                              uint32_t *peer);
