/* The words for findings and notes about MPI. */
#pragma once

#include "analysis/losses/figures.h"
#include "present/json_values.h"

void explain_ranks(GString *text, const struct finding *finding);
void explain_communication(GString *text, const struct finding *finding);
/* For g_free. */
char *mpi_note_text(const struct note *note, const struct report *report);

/* Of a finding about imbalance between ranks. */
json_object *json_of_late_ranks(const struct finding *finding);
