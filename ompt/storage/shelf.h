/*
 * `--keep spread`: what one lane has in the trace. Up to a limit that is whole blocks. From then on
 * it gains only slices, and makes room for them: first by having those blocks sliced, oldest first,
 * and then by dropping its lowest ranks.
 */
#pragma once

#include "format/slices.h"
#include "storage/storage.h"

struct shelved {
    uint64_t place;
    uint32_t size;
    uint32_t records;
    unsigned rank;
};

struct shelf_row {
    struct shelved *all;
    size_t count;
    size_t mapped_bytes;
};

/* A series of blocks that is being sliced. */
struct shelf_series {
    struct slicer slicer;
    struct shelved last; /* its last piece, whose rank is open; of size 0 if there is none */
};

struct shelf {
    uint32_t slot;
    bool is_slicing;
    unsigned threshold;
    uint64_t records;
    uint64_t bytes;
    double densest_ns; /* the least time a record, of any whole block */
    double latest_ns;  /* the time a record in the latest block */
    struct shelf_row blocks;
    size_t blocks_taken;
    struct shelf_row slices;
    struct shelf_series early; /* the blocks that were stored whole */
    struct shelf_series late;
};

void shelves_init(void);
/* For a new lane. What the last one had stays in the file. */
void shelf_reset(struct shelf *shelf, uint32_t slot);
/* For the next block. */
struct slice_rule shelf_rule(const struct shelf *shelf);
/* How long a block may last before its slices might exceed what the rule allows. */
double shelf_longest_block_ns(const struct slice_rule *rule);

void shelf_note_pace(struct shelf *shelf, const struct block *block);
enum outcome shelf_add_block(struct shelf *shelf, struct bytes chunk, const struct block *block);
void shelf_start_slicing(struct shelf *shelf, enum status_flag reason);
/* Slices that find no room are left out, which is no failure. */
enum outcome shelf_add_slices(struct shelf *shelf, struct shelf_series *series,
                              const struct slices *slices);

/* Whether something must go to make room for the next block's slices. */
bool shelf_is_overfull(const struct shelf *shelf);
/* NULL if none is left whole. */
const struct shelved *shelf_oldest_block(const struct shelf *shelf);
enum outcome shelf_drop_oldest_block(struct shelf *shelf);
/* OUTCOME_NO_ROOM if no slice ranks below `rank`. */
enum outcome shelf_drop_lowest(struct shelf *shelf, unsigned rank);
