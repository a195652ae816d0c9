/*
 * The events of one OTF2 location: an Enter and a Leave for each slice, and around them those of
 * its team, task or lock, where the survey has the facts.
 */
#pragma once

#include "export/otf2_definitions.h"

/* The survey and the definitions' last process are the lane's. False if the job is stopped. */
bool otf2_events_write(const struct export_job *job, const struct lane *lane, struct survey *survey,
                       struct definitions *definitions, OTF2_EvtWriter *writer);
