/* Facts that are no finding, because a trace cannot say what changing them would gain. */
#pragma once

#include "analysis/report/report.h"

/* Needs everything else in the report. */
void notes_make(struct report *report);

/* Of the time that it wanted a CPU, the part that it had one; 1 if it never did. */
double thread_cpu_share(const struct thread_profile *thread);
/* The thread that was preempted longest; NULL if none was. */
const struct thread_profile *least_served_thread(const struct report *report);
/* The threads' times and counts added up. It has no lane. */
struct thread_profile all_threads(const struct report *report);
