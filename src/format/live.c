#include "format/live.h"

struct block live_block(const struct live_slot *slot, uint64_t position)
{
    const uint64_t sequence = position_sequence(position);
    const struct live_checkpoint *checkpoint = &slot->checkpoints[sequence & 1];

    return (struct block){.thread = slot->thread_plus_one - 1,
                          .sequence = sequence,
                          .start = checkpoint->start,
                          .cpu_plus_one = checkpoint->cpu_plus_one,
                          .clock = slot->clock,
                          .columns = {
                              [COLUMN_OPEN] = {slot->open[sequence & 1], checkpoint->open_bytes},
                              [COLUMN_OPS] = {slot->ops, position_records(position)},
                              [COLUMN_STEPS] = {slot->steps, position_records(position)},
                              [COLUMN_LONG_STEPS] = {slot->long_steps, sizeof slot->long_steps},
                              [COLUMN_ARGS] = {slot->args, sizeof slot->args},
                          }};
}

static bool is_time(int64_t time)
{
    return time >= 0 && time <= MAX_TIME;
}

static int count_kind(const struct span_stack *stack, enum kind kind)
{
    int count = 0;

    for (int i = 0; i < stack->depth; i++)
        count += stack->spans[i].kind == kind;
    return count;
}

/* What the thread knew or was about to learn, but had not recorded. False if nothing. */
static bool last_word(const struct live_slot *slot, uint64_t position, const struct seal *seal,
                      const struct span_stack *open, struct record *record)
{
    const struct live_request *request = &slot->request;
    const int parallel = pairing_find(open, KIND_PARALLEL, 0);

    if (seal->join < MAX_TIME && parallel != NO_SPAN &&
        open->spans[parallel].region.id == slot->worker_in) {
        *record = (struct record){.time = seal->join, .edge = EDGE_END, .kind = KIND_PARALLEL};
        return true;
    }
    *record = (struct record){
        .time = request->time,
        .edge = EDGE_BEGIN,
        .kind = KIND_LOCK,
        .site = (uint32_t)request->site,
        .argument = {request->mutex},
    };
    return request->position_plus_one == position + 1 && seal->thread_end == MAX_TIME &&
           is_time(request->time) && open->depth < MAX_NESTING;
}

static void write_final_block(struct codec *out, const struct live_slot *slot, uint64_t position,
                              struct seal *seal, const struct span_stack *open, uint8_t *column,
                              ZSTD_CCtx *compressor)
{
    uint8_t bytes[COLUMN_COUNT][MAX_RECORD_BYTES];
    struct record_writer writer = {bytes[COLUMN_OPS], bytes[COLUMN_STEPS], bytes[COLUMN_LONG_STEPS],
                                   bytes[COLUMN_ARGS], .time = seal->last_time};
    struct block block = {
        .thread = slot->thread_plus_one - 1,
        .sequence = position_sequence(position) + 1,
        .flags = BLOCK_FINAL | (seal->thread_end < MAX_TIME ? BLOCK_THREAD_ENDED : 0),
        .start = seal->last_time,
    };
    struct record record;
    int regions = count_kind(open, KIND_PARALLEL);

    if (last_word(slot, position, seal, open, &record)) {
        if (record.time < writer.time)
            record.time = writer.time;
        record_write(&writer, &record);
        regions -= record.kind == KIND_PARALLEL;
    }
    seal->in_region = regions > 0;
    seal->last_time = writer.time;
    block.end = seal->thread_end < MAX_TIME && seal->thread_end > writer.time ? seal->thread_end
                                                                              : writer.time;
    block.columns[COLUMN_OPEN] =
        (struct bytes){column, block_encode_open(column, open->spans, open->depth)};
    block_take_records(&block, &writer, bytes[COLUMN_LONG_STEPS], bytes[COLUMN_ARGS]);
    block_write(out, &block, compressor);
}

/* Leaves the same totals, and open spans, as adding the whole block. */
static void write_slices(struct codec *out, const struct live_slot *slot, const struct block *block,
                         struct tally *tally, struct live_scratch *scratch, ZSTD_CCtx *compressor)
{
    const size_t side = block->sequence & 1;
    struct live_slicing slicing = slot->slicing[side];
    struct codec room = *out;

    room.size -= MAX_OPEN_BYTES + LIVE_TOTALS * MAX_TOTAL_BYTES + 2 * MAX_BLOCK_OVERHEAD;
    tally_clear(tally);
    tally_add_totals(tally, slot->totals[side], slot->checkpoints[side].total_count);
    slices_cut(
        &slicing.slicer, block,
        &(struct slicing){slicing.rule, true, tally, scratch->spans, scratch->open, compressor},
        &room, &scratch->slices);
    out->used = room.used;
}

/* Clearing the largest table would be much of what a brief thread costs. */
static uint32_t capacity_for(const struct block *block, size_t earlier_totals)
{
    /* A span may add a total and a repeat, and so may a kind. An open span takes over a byte. */
    const size_t most = earlier_totals + TALLY_RESERVE + KIND_COUNT +
                        2 * (block_records(block) + block->columns[COLUMN_OPEN].size);
    uint32_t capacity = LIVE_TOTALS;

    while (capacity / 2 > most)
        capacity /= 2;
    return capacity;
}

bool live_seal(const struct live_slot *slot, struct seal *seal, struct live_scratch *scratch,
               ZSTD_CCtx *compressor)
{
    const uint64_t position = atomic_load_explicit(&slot->position, memory_order_acquire);
    const size_t side = position_sequence(position) & 1;
    struct block block = live_block(slot, position);
    struct tally tally = {scratch->totals, scratch->index, 0,
                          capacity_for(&block, slot->checkpoints[side].total_count)};
    struct span_stack open = {scratch->spans, 0};
    struct codec out = codec_writer(scratch->chunks, sizeof scratch->chunks);
    struct record_reader reader;
    const struct total *totals = slot->totals[side];
    size_t total_count = slot->checkpoints[side].total_count;

    if (block_records(&block) > LIVE_BLOCK_RECORDS || !is_time(block.start) ||
        block.columns[COLUMN_OPEN].size > MAX_OPEN_BYTES || total_count > LIVE_TOTALS)
        return false;
    tally_clear(&tally);
    tally_add_totals(&tally, totals, total_count);
    if (!tally_add_block(&tally, &block, &open, &reader))
        return false;
    block.end = reader.time;
    block.columns[COLUMN_LONG_STEPS].size = (size_t)(reader.long_steps - slot->long_steps);
    block.columns[COLUMN_ARGS].size = (size_t)(reader.args - slot->args);
    block.flags = seal->keep_last ? BLOCK_COUNTED : 0;
    seal->block_start = block.start;
    seal->last_time = block.end;

    const bool stored = block.start < seal->window_end || slot->checkpoints[side].is_being_stored;
    const struct slice_rule *rule = &slot->slicing[side].rule;
    const bool sliced =
        stored && rule->piece_records > 0 && block_records(&block) > rule->most_records;

    if (sliced)
        write_slices(&out, slot, &block, &tally, scratch, compressor);
    else if (stored)
        block_write(&out, &block, compressor);
    if (!stored || sliced || seal->keep_last) {
        totals = tally.totals;
        total_count = tally.count;
    }
    /* An empty block takes its place. */
    if (slot->retiree.position > 0 && position >= slot->retiree.position)
        block_write(&out,
                    &(struct block){block.thread, slot->retiree.sequence, BLOCK_COUNTED,
                                    slot->retiree.start, slot->retiree.start},
                    NULL);
    if (total_count > 0)
        totals_write(&out, block.thread, totals, total_count);
    write_final_block(&out, slot, position, seal, &open, scratch->open, compressor);
    seal->chunks = (struct bytes){out.out, out.used};
    return !out.failed;
}
