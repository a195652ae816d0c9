#include "format/slices.h"

enum { PIECES_OF_START = 4, PIECES_OF_END = 2, MOST_NUMBERS = 256 };

/* Later versions may have more, which are passed over. */
static void code_numbers(struct codec *codec, uint64_t *numbers, size_t known)
{
    uint64_t count = known;

    codec_number(codec, &count, MOST_NUMBERS);
    for (size_t i = 0; i < count && !codec->failed; i++)
        codec_number(codec, i < known ? &numbers[i] : &(uint64_t){0}, UINT64_MAX);
}

static void code_header(struct codec *codec, struct slice *slice, uint64_t series[SERIES_COUNT])
{
    uint64_t change[METER_COUNT];

    for (int i = 0; i < METER_COUNT; i++)
        change[i] = zigzag(slice->after[i] - slice->before[i]);
    codec_number(codec, &slice->first, MAX_BLOCK_RECORDS);
    code_numbers(codec, series + 1, SERIES_COUNT - 1);
    code_numbers(codec, slice->before, METER_COUNT);
    code_numbers(codec, change, METER_COUNT);
    for (int i = 0; i < METER_COUNT; i++)
        slice->after[i] = slice->before[i] + unzigzag(change[i]);
}

bool slice_read_header(struct codec *in, struct slice *slice, struct block *block)
{
    uint64_t series[SERIES_COUNT] = {0};

    *slice = (struct slice){0};
    code_header(in, slice, series);
    if (!block_read_header(in, block))
        return false;
    memcpy(block->series, series, sizeof series);
    return true;
}

size_t slices_piece_records(uint64_t most_records)
{
    enum { FEWEST = 8, MOST = 4096 };
    size_t records = FEWEST;

    while (records < MOST && 2 * records * records < most_records)
        records += records / 8;
    return records;
}

/* One block on its way. */
struct cutting {
    const struct block *block;
    const struct slicing *how;
    size_t pieces;
    uint16_t *anchors;
    uint64_t earlier_pieces;
    uint64_t threshold;
    struct span_stack open;
    struct record_reader reader;
};

static size_t piece_start(const struct cutting *cutting, size_t piece)
{
    return block_records(cutting->block) * piece / cutting->pieces;
}

/* The block's own reading of the clocks is the nearest, and so drifts least. */
static unsigned highest_anchor(const struct cutting *cutting, int64_t start, int64_t end)
{
    const struct clock_reading *clock = &cutting->block->clock;
    const double unit_ns = clock->units > 0 ? (double)clock->ns / (double)clock->units : 1;
    const uint64_t then_ns = cutting->how->rule.epoch_ns + (uint64_t)clock->ns;
    const unsigned by_chance = anchors_highest_rank(
        then_ns + (uint64_t)(int64_t)((double)(start - clock->units) * unit_ns),
        then_ns + (uint64_t)(int64_t)((double)(end - clock->units) * unit_ns));
    /* What outlasts the anchors' spacing is not left to chance. */
    const unsigned by_length = anchors_rank_for_spacing((double)(end - start) * unit_ns);

    return by_chance > by_length ? by_chance : by_length;
}

/* Moves on in time alone, eight records at once. */
static void skip_steps(struct record_reader *reader, size_t end)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);

    for (uint64_t steps; reader->next + sizeof steps <= end; reader->next += sizeof steps) {
        memcpy(&steps, reader->steps + reader->next, sizeof steps);
        const uint64_t shorts = steps & (LONG_STEP - 1) * ones;

        reader->time += (int64_t)(((shorts & even_bytes) + (shorts >> 8 & even_bytes)) *
                                      UINT64_C(0x0001000100010001) >>
                                  48);
        for (uint64_t longs = steps & LONG_STEP * ones; longs; longs &= longs - 1)
            reader->time += (int64_t)(varint_get(&reader->long_steps) << SHORT_STEP_BITS);
    }
    while (reader->next < end)
        record_read_operation(reader);
}

/* Ranks below the threshold may stay 0, since it never falls. */
static void find_anchors(struct cutting *cutting)
{
    const struct block *block = cutting->block;
    struct record_reader reader = block_reader(block);

    memset(cutting->anchors + 1, 0, (cutting->pieces + 1) * sizeof *cutting->anchors);
    if (highest_anchor(cutting, block->start, block->end) < cutting->threshold)
        return;
    for (size_t piece = 0; piece < cutting->pieces; piece++) {
        const int64_t start = reader.time;

        skip_steps(&reader, piece_start(cutting, piece + 1));
        cutting->anchors[1 + piece] = (uint16_t)highest_anchor(cutting, start, reader.time);
    }
}

/* 0 for a piece that is not wanted. */
static unsigned rank_of(const struct cutting *cutting, size_t piece)
{
    unsigned rank = 0;

    for (size_t i = piece; i < piece + PIECES_PER_ANCHOR; i++)
        rank = cutting->anchors[i] > rank ? cutting->anchors[i] : rank;
    if (cutting->earlier_pieces + piece < PIECES_OF_START ||
        (cutting->how->is_final && piece + PIECES_OF_END >= cutting->pieces))
        rank = RANK_OF_ENDS;
    return rank >= cutting->threshold ? rank : 0;
}

static bool keeps_too_much(const struct cutting *cutting)
{
    const size_t each = (block_records(cutting->block) + cutting->pieces - 1) / cutting->pieces;
    size_t kept = 1;

    if (block_records(cutting->block) <= cutting->how->rule.most_records)
        return false;
    for (size_t piece = 0; piece + 1 < cutting->pieces; piece++)
        kept += rank_of(cutting, piece) > 0;
    return kept * each > cutting->how->rule.most_records;
}

static void raise_threshold(struct cutting *cutting)
{
    uint64_t too_low = cutting->threshold;
    uint64_t enough = RANK_OF_ENDS + 1;

    while (too_low + 1 < enough) {
        cutting->threshold = too_low + (enough - too_low) / 2;
        *(keeps_too_much(cutting) ? &too_low : &enough) = cutting->threshold;
    }
    cutting->threshold = enough;
}

static bool advance(struct cutting *cutting, size_t to_piece)
{
    cutting->reader.count = piece_start(cutting, to_piece);
    return tally_add_records(cutting->how->tally, &cutting->open, &cutting->reader);
}

/* Leaves `out` as it was if there is no room. */
static bool cut_one(struct cutting *cutting, size_t to_piece, struct codec *out)
{
    const struct slicing *how = cutting->how;
    const struct record_reader from = cutting->reader;
    const struct record_reader *to = &cutting->reader;
    struct slice slice = {from.next};
    struct block part = *cutting->block;
    struct codec writer = *out;

    part.columns[COLUMN_OPEN] = (struct bytes){
        how->open, block_encode_open(how->open, cutting->open.spans, cutting->open.depth)};
    part.cpu_plus_one = how->tally->cpu_plus_one;
    memcpy(part.series, from.last, sizeof from.last);
    memcpy(slice.before, how->tally->meters, sizeof slice.before);
    if (!advance(cutting, to_piece))
        return false;
    memcpy(slice.after, how->tally->meters, sizeof slice.after);
    part.flags = BLOCK_COUNTED;
    part.start = from.time;
    part.end = to->time;
    part.columns[COLUMN_OPS] = (struct bytes){from.ops + from.next, to->next - from.next};
    part.columns[COLUMN_STEPS] = (struct bytes){from.steps + from.next, to->next - from.next};
    part.columns[COLUMN_LONG_STEPS] =
        (struct bytes){from.long_steps, (size_t)(to->long_steps - from.long_steps)};
    part.columns[COLUMN_ARGS] = (struct bytes){from.args, (size_t)(to->args - from.args)};

    const size_t start = chunk_start(&writer);
    code_header(&writer, &slice, part.series);
    block_write_payload(&writer, &part, how->compressor);
    chunk_finish(&writer, start, CHUNK_SLICE);
    if (!writer.failed)
        *out = writer;
    return true;
}

bool slices_cut(struct slicer *slicer, const struct block *block, const struct slicing *how,
                struct codec *out, struct slices *slices)
{
    const size_t pieces = (block_records(block) - 1) / how->rule.piece_records + 1;
    struct cutting cutting = {block,
                              how,
                              smaller(pieces, MOST_PIECES),
                              slices->anchors,
                              slicer->pieces,
                              how->rule.threshold,
                              {how->spans, 0}};
    bool intact = tally_begin_block(how->tally, block, &cutting.open, &cutting.reader);

    cutting.anchors[0] = (uint16_t)slicer->last_anchor;
    find_anchors(&cutting);
    if (keeps_too_much(&cutting))
        raise_threshold(&cutting);
    memcpy(how->tally->meters, slicer->meters, sizeof how->tally->meters);
    slices->count = 0;
    slices->first_anchor = cutting.anchors[1];
    for (size_t piece = 0, end = 1; intact && piece < cutting.pieces; piece = end++) {
        const unsigned rank = rank_of(&cutting, piece);
        const bool is_last = end == cutting.pieces;
        const size_t used = out->used;

        while (end + 1 < cutting.pieces && rank_of(&cutting, end) == rank)
            end++;
        intact = rank > 0 || is_last ? cut_one(&cutting, end, out) : advance(&cutting, end);
        if (out->used > used)
            slices->all[slices->count++] = (struct cut_slice){
                {out->out + used, out->used - used},
                (uint32_t)(piece_start(&cutting, end) - piece_start(&cutting, piece)),
                rank,
                is_last};
    }
    memcpy(slicer->meters, how->tally->meters, sizeof how->tally->meters);
    slicer->pieces += cutting.pieces;
    slicer->last_anchor = cutting.anchors[cutting.pieces];
    return intact;
}
