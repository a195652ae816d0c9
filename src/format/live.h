/*
 * The live state of a recording, X.tlog.live: a header, then one slot per thread, all of it mapped
 * into the process. Whenever the process dies, what it holds completes the trace.
 *
 * Every change is committed by a single store. A thread appends a record and then advances its
 * `position`. To start a new block it prepares the checkpoint that is not in use, totals included,
 * and then moves `position` on to the next sequence number, so no death counts a block twice.
 */
#pragma once

#include <stdatomic.h>

#include "format/slices.h"

#define LIVE_SUFFIX ".live"
#define LIVE_MAGIC "TLOGLIV1"
/* Bare sequences of chunks: all blocks with `--keep last`, and else those of a large team. */
#define LIVE_SEGMENT_FORMAT "%s" LIVE_SUFFIX ".%u"

enum {
    LIVE_HEADER_BYTES = 1 << 16, /* this and a slot are multiples of any page size */
    LIVE_SLOT_BYTES = 1 << 20,
    LIVE_BLOCK_RECORDS = 1 << 15, /* twice as many save 2%, and double each pause to write */
    LIVE_LONG_STEP_BYTES = 1 << 16,
    LIVE_ARG_BYTES = 1 << 17,
    LIVE_TOTALS = 4096,
    LIVE_REGIONS = 256,
    LIVE_SEGMENTS = 64,
    POSITION_RECORD_BITS = 16,
    CACHE_LINE_BYTES = 64,
};

struct live_header {
    char magic[8];
    uint64_t epoch_ns; /* as in the process chunk, which ties the two files together */
    _Atomic uint64_t flags;
    _Atomic int64_t window_start;
    _Atomic int64_t window_end;
    struct clock_reading clock; /* at the exit, if `flags` has STATUS_EXITED */
    _Atomic uint32_t slots;
    _Atomic uint32_t first_segment;
    _Atomic uint32_t segment_end;
    _Atomic uint32_t journal_bytes;
    uint8_t journal[LIVE_HEADER_BYTES - 72]; /* chunks that may not be in the trace yet */
};

/* The state at the start of a block. */
struct live_checkpoint {
    int64_t start;
    uint32_t cpu_plus_one;
    uint32_t open_bytes;
    uint32_t total_count;
    uint32_t is_being_stored; /* the block may be in the file, whatever the window has become */
};

/*
 * A region, as its first thread describes it to the others. The runtime tells a worker that a
 * region has ended only when it next needs the worker, so the true end is taken from here.
 */
struct live_region {
    _Atomic uint64_t id;
    _Atomic int64_t join; /* MAX_TIME until then */
    uint32_t site;
    uint32_t number; /* slot * LIVE_REGIONS + its index */
    uint64_t traits; /* the recorder's own */
};

/* A request for a lock is no record yet, since a failed test looks the same at first. */
struct live_request {
    _Atomic uint64_t position_plus_one; /* the thread waits while its position stays this one */
    int64_t time;
    uint64_t mutex;
    uint64_t site;
};

/* A stored block that is being sliced. From `position` on it is in the totals, and may be in the
 * file.
 */
struct live_retiree {
    _Atomic uint64_t position; /* 0 if there is none */
    uint64_t sequence;
    int64_t start;
};

/* With a checkpoint: how its block is to be sliced. All 0 while blocks are kept whole. */
struct live_slicing {
    struct slice_rule rule;
    struct slicer slicer;
};

struct live_slot {
    _Atomic uint64_t position; /* sequence << POSITION_RECORD_BITS | records in the block */
    _Atomic uint64_t thread_plus_one;
    _Atomic uint64_t worker_in;     /* the id of the region it last joined as a worker, or 0 */
    _Atomic uint64_t region_number; /* of that region */
    struct live_request request;
    struct clock_reading clock;
    struct live_checkpoint checkpoints[2]; /* by the sequence number's lowest bit */
    struct live_region regions[LIVE_REGIONS];
    uint8_t ops[LIVE_BLOCK_RECORDS];
    uint8_t steps[LIVE_BLOCK_RECORDS];
    uint8_t long_steps[LIVE_LONG_STEP_BYTES];
    uint8_t args[LIVE_ARG_BYTES];
    uint8_t open[2][MAX_OPEN_BYTES];
    struct total totals[2][LIVE_TOTALS];
    struct live_retiree retiree;
    struct live_slicing slicing[2];
};

_Static_assert(sizeof(struct live_header) == LIVE_HEADER_BYTES, "the layout is part of the format");
_Static_assert(sizeof(struct live_slot) == 991992, "the layout is part of the format");

static inline uint64_t position_sequence(uint64_t position)
{
    return position >> POSITION_RECORD_BITS;
}

static inline size_t position_records(uint64_t position)
{
    return position & ((1 << POSITION_RECORD_BITS) - 1);
}

static inline uint64_t live_slot_offset(uint32_t slot)
{
    return LIVE_HEADER_BYTES + (uint64_t)slot * LIVE_SLOT_BYTES;
}

/* When region `id` joined; MAX_TIME if it has not, or if its description has been reused. */
static inline int64_t live_region_join(const struct live_region *region, uint64_t id)
{
    int64_t join = atomic_load_explicit(&region->join, memory_order_acquire);

    return atomic_load_explicit(&region->id, memory_order_relaxed) == id ? join : MAX_TIME;
}

/* The block at a position. Its end is left unset, and two columns have their greatest size. */
struct block live_block(const struct live_slot *slot, uint64_t position);

/* Room to work in. Most of it is never touched. */
struct live_scratch {
    uint32_t index[2 * LIVE_TOTALS];
    uint8_t chunks[sizeof(struct live_slot) + 4096];
    struct span spans[MAX_NESTING];
    struct total totals[LIVE_TOTALS];
    uint8_t open[MAX_OPEN_BYTES];
    struct slices slices;
};

struct seal {
    int64_t join;       /* of the region in `worker_in`, or MAX_TIME */
    int64_t thread_end; /* MAX_TIME if the thread lasted as long as its process */
    int64_t window_end; /* a block that starts no earlier goes into the totals only */
    bool keep_last;     /* every block goes into the totals */

    struct bytes chunks; /* results: in the scratch space */
    int64_t block_start;
    int64_t last_time;
    bool in_region;
};

/*
 * Turns a slot into the chunks that finish its thread: the block, a final block with the spans
 * still open, and the totals. The thread may go on appending meanwhile, but must not start a new
 * block. The slot may be untrusted: false if it is malformed.
 */
bool live_seal(const struct live_slot *slot, struct seal *seal, struct live_scratch *scratch,
               ZSTD_CCtx *compressor);
