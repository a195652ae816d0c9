#include "core/blocks.h"

#include "core/workspace.h"
#include "format/crc32.h"
#include "guest/clock.h"
#include "storage/annexes.h"

enum {
    FEWEST_RECORDS = 8,
    /* Of a limit, a block takes so small a part that what others have buffered still fits. */
    BLOCKS_PER_SIZE_LIMIT = 8,
    BLOCKS_PER_RECORD_LIMIT = 16,
    BYTES_PER_RECORD = 4,
    LARGE_TEAM = 256,
};

/* However small the limit, a long run comes to have full blocks, which cost least. */
static size_t sliced_capacity(const struct shelf *shelf)
{
    const struct slice_rule rule = shelf_rule(shelf);
    const double records = shelf_longest_block_ns(&rule) / shelf->latest_ns;

    if (records >= LIVE_BLOCK_RECORDS)
        return LIVE_BLOCK_RECORDS;
    return records > (double)rule.most_records  ? (size_t)records
           : rule.most_records > FEWEST_RECORDS ? rule.most_records
                                                : FEWEST_RECORDS;
}

static size_t next_capacity(const struct thread *thread, int64_t start)
{
    const struct settings *settings = &storage.settings;
    uint64_t records = LIVE_BLOCK_RECORDS;
    /* A thread's first block begins before its team has gathered. */
    const uint64_t threads = storage.live->slots + (thread->recorded == 0 ? LARGE_TEAM : 1);

    if (start >= storage.live->window_end)
        return records;
    if (thread->shelf.is_slicing)
        return sliced_capacity(&thread->shelf);
    if (settings->max_size)
        records = smaller(records,
                          settings->max_size / BLOCKS_PER_SIZE_LIMIT / BYTES_PER_RECORD / threads);
    if (settings->max_records && settings->keep != KEEP_FIRST)
        records = smaller(records, settings->max_records / BLOCKS_PER_RECORD_LIMIT);
    if (records < FEWEST_RECORDS)
        records = FEWEST_RECORDS;
    if (settings->max_records > thread->recorded && settings->keep != KEEP_LAST)
        records = smaller(records, settings->max_records - thread->recorded);
    return records;
}

static void point_at(struct thread *thread, struct live_slot *slot, int64_t start, size_t capacity)
{
    thread->writer =
        (struct record_writer){slot->ops, slot->steps, slot->long_steps, slot->args, .time = start};
    thread->buffer = slot;
    thread->capacity = capacity;
    thread->quick_count = 0;
}

size_t blocks_room(const struct thread *thread)
{
    const struct record_writer *writer = &thread->writer;
    const struct live_slot *slot = thread->buffer;
    const size_t args = (size_t)(slot->args + sizeof slot->args - writer->args) / MAX_RECORD_BYTES;
    const size_t long_steps =
        (size_t)(slot->long_steps + sizeof slot->long_steps - writer->long_steps) /
        MAX_VARINT_BYTES;

    return smaller(thread->capacity - writer->count, smaller(args, long_steps));
}

/* Where the records have grown sparse, so that more of them are worth keeping. */
static bool has_lasted_too_long(const struct slice_rule *rule, struct block_progress progress,
                                int64_t now)
{
    return rule->piece_records > 0 && progress.records >= rule->most_records / 2 &&
           progress.capacity > rule->most_records &&
           (double)(now - progress.start) * 1e6 >
               shelf_longest_block_ns(rule) * (double)clock_state.units_per_ms;
}

void blocks_keep_schedule(struct thread *thread, int64_t due, int64_t now)
{
    const size_t side = position_sequence(thread->block_position) & 1;
    const struct block_progress progress = {thread->slot->checkpoints[side].start,
                                            thread->writer.count, thread->capacity};

    /* Blocks that a limit keeps small must not be smaller yet, or headers would fill the file. */
    if ((thread->capacity == LIVE_BLOCK_RECORDS && threads_started() > 1 &&
         flush_schedule_is_due(sched_stats_period(), due, now, progress)) ||
        has_lasted_too_long(&thread->slot->slicing[side].rule, progress, now)) {
        thread->capacity = thread->writer.count + 1;
        thread->quick_count = 0;
    }
}

/* The other checkpoint's totals must be in place. The one store at the end commits everything. */
static void begin_block(struct thread *thread, uint64_t sequence, int64_t start)
{
    struct live_slot *slot = thread->slot;
    struct live_checkpoint *checkpoint = &slot->checkpoints[sequence & 1];

    checkpoint->start = start;
    checkpoint->is_being_stored = false;
    checkpoint->cpu_plus_one = (uint32_t)(thread->cpu + 1);
    checkpoint->open_bytes = block_encode_open(slot->open[sequence & 1], thread->open.spans,
                                               thread->open.depth - thread->unrecorded);
    if (thread->shelf.is_slicing)
        slot->slicing[sequence & 1] =
            (struct live_slicing){shelf_rule(&thread->shelf), thread->shelf.late.slicer};
    point_at(thread, slot, start, next_capacity(thread, start));
    thread->block_position = sequence << POSITION_RECORD_BITS;
    slot->position = thread->block_position;
}

void blocks_start(struct thread *thread)
{
    struct live_slot *slot = thread->slot;

    thread->recorded = 0;
    memset(&thread->segment_share, 0, sizeof thread->segment_share);
    shelf_reset(&thread->shelf, thread->slot_number);
    slot->retiree.position = 0;
    memset(slot->slicing, 0, sizeof slot->slicing);
    slot->checkpoints[0].total_count = 0;
    slot->request.position_plus_one = 0;
    slot->clock = clock_read();
    begin_block(thread, 0, thread->description.start);
    slot->thread_plus_one = thread->description.thread + 1;
}

static enum outcome store(struct thread *thread, const struct block *block)
{
    struct live_scratch *scratch = &thread->workspace->scratch;
    struct codec out = codec_writer(scratch->chunks, sizeof scratch->chunks);
    const enum outcome outcome = storage_flush_journal();

    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    block_write(&out, block, workspace_compressor(thread->workspace));
    const struct bytes chunk = {out.out, out.used};
    if (storage.settings.keep == KEEP_SPREAD)
        return shelf_add_block(&thread->shelf, chunk, block);
    if (storage.settings.keep == KEEP_LAST)
        return segments_append(&thread->segment_share, chunk, block,
                               next_capacity(thread, block->end));
    return storage_append_to(annexes_volume_for(thread->slot_number), chunk,
                             storage_size_limit(MARK_BLOCKS), &(uint64_t){0});
}

static void cut_at_limits(const struct thread *thread, int64_t time)
{
    const struct settings *settings = &storage.settings;

    if (settings->keep != KEEP_FIRST)
        return;
    if (settings->max_records && thread->recorded >= settings->max_records)
        storage_cut(time, STATUS_RECORD_LIMIT);
    else if (storage.size >= storage_size_limit(MARK_TIMELINE))
        storage_cut(time, STATUS_SIZE_LIMIT);
}

/* The next checkpoint's totals, which begin as those so far. */
static struct tally open_totals(const struct thread *thread)
{
    struct live_slot *slot = thread->slot;
    const size_t side = position_sequence(thread->block_position) & 1;
    struct tally tally = {slot->totals[!side], thread->workspace->scratch.index, 0, LIVE_TOTALS};

    tally_clear(&tally);
    tally_add_totals(&tally, slot->totals[side], slot->checkpoints[side].total_count);
    return tally;
}

/* Ends the block, with these many totals in the next checkpoint. */
static void commit(struct thread *thread, uint32_t total_count)
{
    const uint64_t sequence = position_sequence(thread->block_position) + 1;

    if (total_count >= LIVE_TOTALS - TALLY_RESERVE)
        SAY_ONCE("a thread has over %d kinds and sites: totals beyond the timeline count further "
                 "ones under an unknown site",
                 LIVE_TOTALS - TALLY_RESERVE);
    thread->slot->checkpoints[sequence & 1].total_count = total_count;
    begin_block(thread, sequence, thread->writer.time);
}

/* Adds the block to the next checkpoint's totals, and returns their number. */
static uint32_t slice(struct thread *thread, struct shelf_series *series, const struct block *block)
{
    struct live_scratch *scratch = &thread->workspace->scratch;
    struct codec out = codec_writer(scratch->chunks, sizeof scratch->chunks);
    struct tally tally = open_totals(thread);
    const struct slicing how = {shelf_rule(&thread->shelf),
                                false,
                                &tally,
                                scratch->spans,
                                scratch->open,
                                workspace_compressor(thread->workspace)};

    slices_cut(&series->slicer, block, &how, &out, &thread->workspace->scratch.slices);
    return tally.count;
}

static bool read_back(struct workspace *workspace, const struct shelved *stored,
                      struct block *block)
{
    const uint8_t *chunk = workspace->scratch.chunks;
    const struct bytes payload = {chunk + CHUNK_HEADER_BYTES, stored->size - CHUNK_HEADER_BYTES};
    struct chunk_header header;
    struct codec in = codec_reader(payload);
    ZSTD_DCtx *decompressor = workspace_decompressor(workspace);

    return storage_read(stored->place, workspace->scratch.chunks, stored->size) && decompressor &&
           chunk_header_read(chunk, &header) &&
           header.checksum == crc32_of(payload.data, payload.size) &&
           block_read_header(&in, block) && block_records(block) == stored->records &&
           block_buffer_bytes(block) <= sizeof workspace->columns &&
           block_read_columns(&in, block, workspace->columns, decompressor);
}

/* An empty block of the thread's commits the stored one's totals. */
static enum outcome slice_oldest_block(struct thread *thread)
{
    struct shelf *shelf = &thread->shelf;
    struct live_retiree *retiree = &thread->slot->retiree;
    struct block block;

    if (!read_back(thread->workspace, shelf_oldest_block(shelf), &block))
        return OUTCOME_FAILED;
    const uint32_t total_count = slice(thread, &shelf->early, &block);

    retiree->sequence = block.sequence;
    retiree->start = block.start;
    retiree->position = thread->block_position + (1 << POSITION_RECORD_BITS);
    commit(thread, total_count);
    if (shelf_drop_oldest_block(shelf) != OUTCOME_WRITTEN)
        return OUTCOME_FAILED;
    retiree->position = 0;
    return shelf_add_slices(shelf, &shelf->early, &thread->workspace->scratch.slices);
}

/* Makes room for the block that has just begun. */
static void thin(struct thread *thread)
{
    struct shelf *shelf = &thread->shelf;
    enum outcome outcome = OUTCOME_WRITTEN;

    while (outcome == OUTCOME_WRITTEN && shelf_is_overfull(shelf))
        outcome = shelf_oldest_block(shelf) ? slice_oldest_block(thread)
                                            : shelf_drop_lowest(shelf, RANK_OF_ENDS + 1);
    if (outcome == OUTCOME_FAILED)
        storage_cut(thread->writer.time, STATUS_WRITE_FAILED);
}

/* Until the commit, the live state has the whole block, which readers prefer to its slices. */
static void end_sliced(struct thread *thread, const struct block *block)
{
    struct shelf *shelf = &thread->shelf;
    const uint32_t total_count = slice(thread, &shelf->late, block);
    enum outcome outcome = storage_flush_journal();

    if (outcome == OUTCOME_WRITTEN)
        outcome = shelf_add_slices(shelf, &shelf->late, &thread->workspace->scratch.slices);
    storage_cut_after(outcome, block->start, block->end);
    commit(thread, total_count);
}

static void end_whole(struct thread *thread, const struct block *block, bool is_counted)
{
    struct tally tally = {0};
    struct record_reader reader;

    if (is_counted || thread->slot->checkpoints[block->sequence & 1].total_count > 0)
        tally = open_totals(thread);
    if (is_counted)
        tally_add_block(&tally, block, &(struct span_stack){thread->workspace->scratch.spans, 0},
                        &reader);
    commit(thread, tally.count);
}

static void end_block(struct thread *thread)
{
    const struct settings *settings = &storage.settings;
    struct live_slot *slot = thread->slot;
    struct shelf *shelf = &thread->shelf;
    struct block block = live_block(slot, slot->position);
    struct live_checkpoint *checkpoint = &slot->checkpoints[block.sequence & 1];
    const bool is_in_window = block.start < storage.live->window_end;
    const bool spreads = settings->keep == KEEP_SPREAD && is_in_window;
    enum outcome outcome = OUTCOME_NO_ROOM;

    block_take_records(&block, &thread->writer, slot->long_steps, slot->args);
    block.end = thread->writer.time;
    block.clock = clock_read();
    block.flags = settings->keep == KEEP_LAST ? BLOCK_COUNTED : 0;
    thread->recorded += block_records(&block);
    shelf_note_pace(shelf, &block);
    if (is_in_window && !shelf->is_slicing) {
        checkpoint->is_being_stored = true;
        outcome = store(thread, &block);
        checkpoint->is_being_stored = outcome == OUTCOME_WRITTEN;
        if (spreads && outcome == OUTCOME_NO_ROOM)
            shelf_start_slicing(shelf, STATUS_SIZE_LIMIT);
        else
            storage_cut_after(outcome, block.start, block.end);
        cut_at_limits(thread, block.end);
    }
    if (spreads && shelf->is_slicing)
        end_sliced(thread, &block);
    else
        end_whole(thread, &block, settings->keep == KEEP_LAST || outcome != OUTCOME_WRITTEN);
    if (!spreads || block.end >= storage.live->window_end)
        return;
    if (!shelf->is_slicing && settings->max_records && thread->recorded >= settings->max_records)
        shelf_start_slicing(shelf, STATUS_RECORD_LIMIT);
    if (shelf->is_slicing)
        thin(thread);
}

void blocks_flush(struct thread *thread)
{
    struct visit visit;

    guest_enter(&visit);
    pthread_mutex_lock(&thread->block_lock);
    if (recorder.is_closed)
        point_at(thread, &thread->workspace->drain, thread->writer.time, LIVE_BLOCK_RECORDS);
    else
        end_block(thread);
    pthread_mutex_unlock(&thread->block_lock);
    guest_leave(&visit);
}
