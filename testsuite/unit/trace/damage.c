/* Files that are cut, damaged, foreign or beyond the limits. */
#include "format/block.h"
#include "random_lane.h"
#include "trace/totals.h"

struct sample {
    GByteArray *file;
    GArray *events;
    struct trace *whole;
};

static struct trace *open_prefix(const GByteArray *file, size_t size, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(file->data, size);

    return trace_open_bytes("sample.tlog", bytes, error);
}

static const struct lane *only_lane(const struct trace *trace)
{
    const struct process *process = run_process(trace_newest_run(trace), 0);

    return process->lanes->len > 0 ? process_lane(process, 0) : NULL;
}

static struct sample sample_new(guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct construction *c = construct_in_blocks(NULL, 20);
    struct sample sample = {.events = random_lane(c, random, 100)};

    sample.file = g_bytes_unref_to_array(
        construct_bytes(c, event_at(sample.events, sample.events->len - 1)->time_ns));
    sample.whole = open_prefix(sample.file, sample.file->len, NULL);
    return sample;
}

static void sample_free(struct sample *sample)
{
    trace_free(sample->whole);
    g_array_unref(sample->events);
    g_byte_array_unref(sample->file);
}

/* Of the blocks that lie wholly outside the given bytes. */
static uint64_t records_outside(const struct sample *sample, size_t from, size_t to)
{
    const GArray *blocks = only_lane(sample->whole)->blocks;
    uint64_t records = 0;

    for (unsigned i = 0; i < blocks->len; i++) {
        const struct block_entry *block = &g_array_index(blocks, struct block_entry, i);

        if (block->offset + CHUNK_HEADER_BYTES + block->size <= from || block->offset >= to)
            records += block->records;
    }
    return records;
}

/* Frees the trace. */
static void assert_warned_and_kept(struct trace *trace, const char *word, uint64_t records)
{
    g_auto(GStrv) warnings = trace_take_warnings(trace);
    struct lane_totals *totals = only_lane(trace) ? lane_totals_new(only_lane(trace)) : NULL;

    g_assert_nonnull(warnings[0]);
    g_assert_nonnull(strstr(warnings[0], word));
    g_assert_cmpuint(totals ? totals->records : 0, ==, records);
    if (totals) {
        g_array_unref(read_all(lane_cursor_new(only_lane(trace), 0, INT64_MAX)));
        lane_totals_free(totals);
    }
    trace_free(trace);
}

static void assert_is_a_prefix(const struct lane *lane, const GArray *all)
{
    g_autoptr(GArray) read = read_all(lane_cursor_new(lane, 0, INT64_MAX));

    for (size_t i = 0; i < read->len && !(event_at(read, i)->span.flags & SPAN_GOES_ON); i++)
        assert_same_event(event_at(read, i), event_at(all, i));
}

static void assert_window_ends_with_records(const struct trace *trace)
{
    const GArray *blocks = only_lane(trace) ? only_lane(trace)->blocks : NULL;

    g_assert_cmpint(run_process(trace_newest_run(trace), 0)->window.end_ns, ==,
                    blocks ? g_array_index(blocks, struct block_entry, blocks->len - 1).end_ns : 0);
}

static void test_cut_at_every_byte(void)
{
    for (guint32 seed = 0; seed < 3; seed++) {
        struct sample sample = sample_new(seed);

        for (size_t size = 0; size < sample.file->len; size++) {
            g_autoptr(GError) error = NULL;
            struct trace *trace = open_prefix(sample.file, size, &error);

            if (!trace) {
                g_assert_cmpuint(size, <, 150);
                g_assert_nonnull(strstr(error->message, size == 0 ? "empty" : "cut short"));
                continue;
            }
            if (only_lane(trace))
                assert_is_a_prefix(only_lane(trace), sample.events);
            assert_window_ends_with_records(trace);
            assert_warned_and_kept(trace, "cut short", records_outside(&sample, size, SIZE_MAX));
        }
        sample_free(&sample);
    }
}

static void test_damage_to_every_byte(void)
{
    struct sample sample = sample_new(7);

    for (size_t at = FILE_HEADER_BYTES; at < sample.file->len; at++) {
        sample.file->data[at] ^= 1 << at % 8;
        assert_warned_and_kept(open_prefix(sample.file, sample.file->len, NULL), "damaged",
                               records_outside(&sample, at, at + 1));
        sample.file->data[at] ^= 1 << at % 8;
    }
    sample_free(&sample);
}

static void assert_refused(const GByteArray *file, const char *cause)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(open_prefix(file, file->len, &error));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_other_versions_and_formats(void)
{
    struct sample sample = sample_new(1);
    uint8_t later[64];
    struct codec out = codec_writer(later, sizeof later);
    const size_t start = chunk_start(&out);

    codec_text(&out, &(const char *){"from a later version"}, 40);
    chunk_finish(&out, start, 1000);
    g_byte_array_append(sample.file, later, out.used);
    sample.file->data[FILE_MAGIC_BYTES + 2] = 9;
    struct trace *trace = open_prefix(sample.file, sample.file->len, NULL);
    g_auto(GStrv) warnings = trace_take_warnings(trace);
    g_assert_null(warnings[0]);
    trace_free(trace);

    sample.file->data[FILE_MAGIC_BYTES] = 2;
    assert_refused(sample.file, "newer release");
    memcpy(sample.file->data, "%PDF-1.7", FILE_MAGIC_BYTES);
    assert_refused(sample.file, "not a trace");
    sample_free(&sample);
}

static struct trace *open_with_block(const struct block *block)
{
    struct construction *c = construct_new(NULL);
    g_autoptr(GByteArray) file = g_bytes_unref_to_array(construct_bytes(c, 100));
    g_autofree uint8_t *chunk = g_malloc(2 * (size_t)MAX_CHUNK_BYTES);
    struct codec out = codec_writer(chunk, 2 * (size_t)MAX_CHUNK_BYTES);

    block_write(&out, block, NULL);
    g_byte_array_append(file, chunk, out.used);
    return open_prefix(file, file->len, NULL);
}

static void test_limits(void)
{
    g_autofree uint8_t *zeros = g_malloc0(MAX_CHUNK_BYTES);
    g_autofree uint8_t *begins = memset(g_malloc(MAX_NESTING + 1), KIND_FLUSH, MAX_NESTING + 1);
    const struct bytes too_many = {zeros, MAX_BLOCK_RECORDS + 1};

    assert_warned_and_kept(open_with_block(&(struct block){MAX_THREADS}), "limits", 0);
    assert_warned_and_kept(
        open_with_block(&(struct block){.columns = {[COLUMN_OPS] = too_many, too_many}}), "limits",
        0);
    assert_warned_and_kept(open_with_block(&(struct block){.columns = {{zeros, MAX_CHUNK_BYTES}}}),
                           "4 MiB", 0);

    struct trace *deep = open_with_block(&(struct block){
        .columns = {[COLUMN_OPS] = {begins, MAX_NESTING + 1}, {zeros, MAX_NESTING + 1}}});
    g_autoptr(GArray) read = read_all(lane_cursor_new(only_lane(deep), 0, INT64_MAX));
    g_assert_cmpuint(read->len, ==, 2 * MAX_NESTING);
    assert_warned_and_kept(deep, "limit of 4096", MAX_NESTING + 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/damage/cut", test_cut_at_every_byte);
    g_test_add_func("/damage/flipped-bit", test_damage_to_every_byte);
    g_test_add_func("/damage/versions", test_other_versions_and_formats);
    g_test_add_func("/damage/limits", test_limits);
    return g_test_run();
}
