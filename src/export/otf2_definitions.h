/* The global definitions of an OTF2 archive, each written when it is first needed. */
#pragma once

#include <otf2/otf2.h>

#include "export/slices.h"
#include "export/survey.h"

struct definitions;

/* Defines the clock, and one attribute for each `enum detail`, with its number. */
struct definitions *definitions_new(OTF2_GlobalDefWriter *writer, const struct run *run);
/* Defines the teams, which must follow all the locations, and frees the definitions. */
void definitions_finish(struct definitions *definitions, uint64_t locations);

OTF2_RegionRef definitions_region(struct definitions *definitions, const struct slice *slice);
/* Processes, and lanes through the whole run, are numbered from 0 as they are added. */
void definitions_add_process(struct definitions *definitions, const struct process *process);
/* The teams of the last process, whose first lane has the given location. */
void definitions_add_teams(struct definitions *definitions, const GPtrArray *teams,
                           OTF2_LocationRef first_location);
OTF2_CommRef definitions_team(const struct definitions *definitions, const struct team *team);
/* A location of the last process. */
void definitions_add_location(struct definitions *definitions, OTF2_LocationRef location,
                              const char *name, uint64_t events);
