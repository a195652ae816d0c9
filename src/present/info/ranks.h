/* What `omptlog info` says of a hung or dead MPI job. `endings` is from `rank_endings`. */
#pragma once

#include "analysis/ranks/endings.h"
#include "present/json_values.h"

void rank_endings_print(const GArray *endings);
/* Those of one process, which begin at `*next`. Moves that past them. */
json_object *rank_endings_json(const GArray *endings, const struct process *process,
                               unsigned *next);
