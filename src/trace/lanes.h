/* Gathers a process's lanes from its chunks, which may come in any order, twice, or not at all. */
#pragma once

#include "trace/store.h"

struct lane_table;

struct lane_table *lane_table_new(void);
void lane_table_describe(struct lane_table *table, const struct thread_chunk *thread);
void lane_table_add_block(struct lane_table *table, uint64_t thread,
                          const struct block_entry *entry);
/* False if the payload is malformed. */
bool lane_table_add_totals(struct lane_table *table, struct bytes payload);
/* Sets `process->lanes`, warns of missing blocks, and frees the table. */
void lane_table_finish(struct lane_table *table, struct process *process);
