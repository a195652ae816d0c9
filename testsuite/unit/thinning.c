#include "thinning.h"

#include "format/live.h"
#include "trace/source.h"
#include "trace/writer.h"

enum { MOST_THREADS = 8 };

struct thinning {
    GByteArray *file;
    struct slicing how;
    uint64_t shift_ns;
    uint64_t limit;
    struct live_scratch scratch;
    struct thinned_lane {
        struct slicer slicer;
        struct total totals[LIVE_TOTALS];
        uint32_t index[2 * LIVE_TOTALS];
        struct tally tally;
        GByteArray *last; /* a block's last piece, unless it was wanted anyway */
        uint64_t records;
        uint64_t kept_records;
        double densest_ns; /* for a record, in any block within the limit */
    } lanes[MOST_THREADS];
};

static void settle_last(struct thinning *thinning, struct thinned_lane *lane, bool is_wanted)
{
    if (is_wanted)
        g_byte_array_append(thinning->file, lane->last->data, lane->last->len);
    g_byte_array_set_size(lane->last, 0);
}

static void slice_block(struct thinning *thinning, const struct block *block)
{
    struct thinned_lane *lane = &thinning->lanes[block->thread];
    struct codec out = codec_writer(thinning->scratch.chunks, sizeof thinning->scratch.chunks);
    const struct slices *slices = &thinning->scratch.slices;

    thinning->how.tally = &lane->tally;
    g_assert_true(
        slices_cut(&lane->slicer, block, &thinning->how, &out, &thinning->scratch.slices));
    settle_last(thinning, lane, slices->first_anchor >= thinning->how.rule.threshold);
    for (size_t i = 0; i < slices->count; i++) {
        g_byte_array_append(slices->all[i].rank > 0 ? thinning->file : lane->last,
                            slices->all[i].chunk.data, slices->all[i].chunk.size);
        lane->kept_records += slices->all[i].rank > 0 ? slices->all[i].records : 0;
    }
}

static void note_pace(struct thinned_lane *lane, const struct block *block, uint64_t limit)
{
    const double each_ns = (double)(block->end - block->start + 1) / (double)block_records(block) *
                           (double)block->clock.ns / (double)block->clock.units;

    if (lane->records == 0 || (lane->records < limit && each_ns < lane->densest_ns))
        lane->densest_ns = each_ns;
    lane->records += block_records(block);
}

/* False for one that stays whole. */
static bool take_block(struct thinning *thinning, struct bytes payload)
{
    struct codec in = codec_reader(payload);
    struct codec out = codec_writer(thinning->scratch.chunks, sizeof thinning->scratch.chunks);
    struct block block;

    g_assert_true(block_read_header(&in, &block) && block.thread < MOST_THREADS);
    struct thinned_lane *lane = &thinning->lanes[block.thread];

    if (block.flags & BLOCK_FINAL) {
        settle_last(thinning, lane, true);
        totals_write(&out, block.thread, lane->totals, lane->tally.count);
        g_byte_array_append(thinning->file, out.out, out.used);
        return false;
    }
    if (block_records(&block) == 0)
        return false;
    g_autofree uint8_t *columns = g_malloc(block_buffer_bytes(&block));
    ZSTD_DCtx *decompressor = ZSTD_createDCtx();

    g_assert_true(block_read_columns(&in, &block, columns, decompressor));
    ZSTD_freeDCtx(decompressor);
    note_pace(lane, &block, thinning->limit);
    slice_block(thinning, &block);
    return true;
}

static bool visit(const struct chunk *chunk, void *context)
{
    struct thinning *thinning = context;
    struct metadata metadata = {0};

    if (chunk_is_metadata(chunk->type))
        g_assert_true(metadata_read(chunk->type, chunk->payload, &metadata));
    if (chunk->type == CHUNK_PROCESS)
        thinning->how.rule.epoch_ns = metadata.process.epoch_ns + thinning->shift_ns;
    if (chunk->type == CHUNK_STATUS) {
        metadata.status.flags |= STATUS_THINNED | STATUS_RECORD_LIMIT;
        metadata.status.file_size = 0;
        metadata_append(thinning->file, &metadata);
    } else if (chunk->type != CHUNK_BLOCK || !take_block(thinning, chunk->payload)) {
        g_byte_array_append(thinning->file, chunk->whole.data, chunk->whole.size);
    }
    return true;
}

static GBytes *thin(struct thinning *thinning, GBytes *whole, size_t piece_records,
                    double spacing_ns)
{
    struct source *source = source_new("whole", whole, FILE_HEADER_BYTES);

    thinning->file =
        g_byte_array_append(g_byte_array_new(), g_bytes_get_data(whole, NULL), FILE_HEADER_BYTES);
    thinning->how = (struct slicing){.rule.piece_records = piece_records,
                                     .rule.most_records = MAX_BLOCK_RECORDS,
                                     .rule.threshold = anchors_rank_for_spacing(spacing_ns),
                                     .spans = thinning->scratch.spans,
                                     .open = thinning->scratch.open};
    for (struct thinned_lane *lane = thinning->lanes; lane < thinning->lanes + MOST_THREADS;
         lane++) {
        *lane = (struct thinned_lane){.tally = {lane->totals, lane->index, 0, LIVE_TOTALS},
                                      .last = g_byte_array_new()};
    }
    g_assert_true(source_scan(source, &(struct scan){visit, thinning}));
    for (int i = 0; i < MOST_THREADS; i++)
        g_byte_array_unref(thinning->lanes[i].last);
    source_free(source);
    return g_byte_array_free_to_bytes(thinning->file);
}

GBytes *thinned_bytes(GBytes *whole, size_t piece_records, double spacing_ns)
{
    g_autofree struct thinning *thinning = g_new0(struct thinning, 1);

    return thin(thinning, whole, piece_records, spacing_ns);
}

GBytes *thinned_to_limit(GBytes *whole, uint64_t limit, uint64_t shift_ns)
{
    /* As in ompt/storage/shelf.c. */
    const double first_thinning = 8;
    const double usable = 0.875;
    const size_t piece = slices_piece_records(limit);
    g_autofree struct thinning *thinning = g_new0(struct thinning, 1);
    double spacing_ns = 0;

    thinning->limit = limit;
    thinning->shift_ns = shift_ns;
    g_bytes_unref(thin(thinning, whole, piece, 1e18));
    for (int i = 0; i < MOST_THREADS; i++)
        spacing_ns = MAX(spacing_ns, first_thinning * PIECES_PER_ANCHOR * (double)piece *
                                         thinning->lanes[i].densest_ns);
    for (;;) {
        GBytes *thinned = thin(thinning, whole, piece, spacing_ns);
        double excess = 0;

        for (int i = 0; i < MOST_THREADS; i++)
            excess =
                MAX(excess, (double)thinning->lanes[i].kept_records / (usable * (double)limit));
        if (excess <= 1)
            return thinned;
        g_bytes_unref(thinned);
        spacing_ns *= 1.02 * excess;
    }
}
