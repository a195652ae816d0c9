/*
 * Reaches the trace and its live file. They are opened by name for each use, since the program may
 * close or count descriptors, and so must be found again if the names stop leading to them.
 */
#pragma once

#include <limits.h>

#include "format/live.h"

/* The segments follow, for those that are never deleted. */
enum own_file { FILE_TRACE, FILE_LIVE, FILE_FIRST_SEGMENT };
enum { OWN_PATH_BYTES = PATH_MAX + 32 };

void files_name(const char *trace_path);
/* Of the trace or the live file. */
const char *files_path(enum own_file which);
const char *files_segment_path(uint32_t segment, char path[OWN_PATH_BYTES]);
/* The kernel keeps the name of a mapped file up to date, which lets us follow a move. */
void files_follow_mapping(const void *live_header);

/* For reading and writing. Gives 0 or an errno. Another file may have taken the name. */
int files_open(enum own_file which, int *fd);
/* Before the process changes its user or root: from then on it keeps a descriptor for each. */
void files_hold(uint32_t segments);
bool files_are_held(void);
/* In a forked child, which gets files of its own. */
void files_release(void);
