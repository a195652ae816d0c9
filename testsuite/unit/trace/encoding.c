/* The bytes of the format, pinned; and the settings as people type them. */
#include <glib.h>

#include "format/block.h"
#include "format/crc32.h"
#include "format/settings.h"
#include "format/tally.h"
#include "trace/text.h"

#define assert_bytes(actual, ...)                                                                  \
    g_assert_cmpmem((actual).data, (actual).size, ((const uint8_t[]){__VA_ARGS__}),                \
                    sizeof((const uint8_t[]){__VA_ARGS__}))

static void test_crc(void)
{
    g_assert_cmphex(crc32_of((const uint8_t *)"123456789", 9), ==, 0xcbf43926);
    g_assert_cmphex(crc32_of((const uint8_t *)"", 0), ==, 0);
}

static void test_chunk_bytes(void)
{
    uint8_t buffer[64];
    struct codec out = codec_writer(buffer, sizeof buffer);

    file_header_write(&out);
    metadata_write(&out, &(struct metadata){CHUNK_PAUSE, .pause = {5, 300}});
    assert_bytes(((struct bytes){buffer, out.used}), 0x89, 'T', 'L', 'O', 'G', '\r', '\n', 0x1a, 1,
                 0, 0, 0, 'T', 'L', 'C', 'K', 9, 0, 0, 0, 3, 0, 0, 0, 0x30, 0x89, 0x36, 0x15, 0x4f,
                 0x71, 0x69, 0xf1, 5, 0xac, 2);
}

static void test_record_bytes(void)
{
    static const struct record records[] = {
        {3, {100, 2}, 7, KIND_LOOP, EDGE_BEGIN},   {4, {10, 5}, 0, KIND_CHUNK, EDGE_BEGIN},
        {304, {15, 5}, 0, KIND_CHUNK, EDGE_BEGIN}, {304, {2}, 1, KIND_TASK, EDGE_BEGIN},
        {305, {1}, 0, KIND_TASK, EDGE_END},        {306, {0}, 0, KIND_LOOP, EDGE_END},
    };
    uint8_t bytes[COLUMN_COUNT][64];
    struct record_writer writer = {bytes[COLUMN_OPS], bytes[COLUMN_STEPS], bytes[COLUMN_LONG_STEPS],
                                   bytes[COLUMN_ARGS]};
    struct block block = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(records); i++)
        record_write(&writer, &records[i]);
    block_take_records(&block, &writer, bytes[COLUMN_LONG_STEPS], bytes[COLUMN_ARGS]);
    assert_bytes(block.columns[COLUMN_OPS], 4, 5, 5, 9, 0x49, 0x44);
    assert_bytes(block.columns[COLUMN_STEPS], 3, 1, 0xac, 0, 1, 1);
    assert_bytes(block.columns[COLUMN_LONG_STEPS], 2);
    assert_bytes(block.columns[COLUMN_ARGS], 7, 100, 2, 20, 5, 0, 5, 1, 4, 1);
}

static void test_unknown_kinds_are_skipped(void)
{
    static const uint8_t args[3 + 1 + MAX_RECORD_BYTES] = {2, 9, 9, 6};
    const struct block block = {.columns = {
                                    [COLUMN_OPS] = {(const uint8_t[]){63, 0x80 | KIND_MARK}, 2},
                                    [COLUMN_STEPS] = {(const uint8_t[]){10, 1}, 2},
                                    [COLUMN_LONG_STEPS] = {args, 0},
                                    [COLUMN_ARGS] = {args, 4},
                                }};
    struct record_reader reader = block_reader(&block);
    struct record record;

    g_assert_true(record_read(&reader, &record));
    g_assert_cmpint(record.kind, ==, KIND_MARK);
    g_assert_cmpint(record.time, ==, 11);
    g_assert_cmpint(record.site, ==, 6);
    g_assert_false(record_read(&reader, &record));
    g_assert_false(record_reader_overran(&reader));
}

/* Whatever is added to the table, a reader that knows none of it must find the next record. */
static void test_every_record_can_be_skipped(void)
{
    for (unsigned operation = 0; operation <= UINT8_MAX; operation++) {
        const struct record record = {
            0, {1, 300, UINT64_MAX}, 5, operation % (1 << KIND_BITS), operation >> KIND_BITS};
        uint8_t args[3 * MAX_RECORD_BYTES] = {0};
        struct record_writer writer = {.args = args};

        if (!kind_is_known(record.kind))
            continue;
        /* The original kinds have no count, but check the one that they would have. */
        if (record.kind <= 25)
            *writer.args++ = record_numbers(record.edge, record.kind);
        record_write_arguments(&writer, &record);

        struct record_reader reader = {.args = args, .args_end = writer.args};

        g_assert_true(record_skip_arguments(&reader));
        g_assert_true(reader.args == writer.args);
    }
}

static void test_a_full_tally_keeps_each_kind_exact(void)
{
    enum { CAPACITY = 128, SITES = 1000 };
    struct total totals[CAPACITY];
    uint32_t index[2 * CAPACITY];
    struct tally tally = {totals, index, 0, CAPACITY};
    uint64_t counts[KIND_COUNT] = {0};

    tally_clear(&tally);
    for (uint64_t site = 1; site <= SITES; site++)
        for (int kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
            tally_add_totals(&tally, &(struct total){site << KIND_BITS | kind, 1}, 1);
    for (uint32_t i = 0; i < tally.count; i++)
        counts[total_kind(&totals[i])] += totals[i].count;
    for (int kind = KIND_NONE + 1; kind < KIND_COUNT; kind++)
        g_assert_cmpuint(counts[kind], ==, SITES);
}

enum { REFUSED = -1 };

static int64_t parsed(int setting, const char *text)
{
    struct settings settings = DEFAULT_SETTINGS;

    if (!SETTINGS[setting].parse(text, &settings))
        return REFUSED;
    return setting == SETTING_MAX_RECORDS ? (int64_t)settings.max_records
           : setting == SETTING_MAX_SIZE  ? (int64_t)settings.max_size
                                          : settings.keep == KEEP_LAST || settings.quiet;
}

static void test_settings(void)
{
    static const struct {
        int setting;
        const char *text;
        int64_t value;
    } cases[] = {
        {SETTING_MAX_RECORDS, "2000k", 2000000},
        {SETTING_MAX_RECORDS, " 2 M\r\n", 2000000},
        {SETTING_MAX_RECORDS, "2,000,000", 2000000},
        {SETTING_MAX_RECORDS, "2_000", 2000},
        {SETTING_MAX_RECORDS, "2.5e6", 2500000},
        {SETTING_MAX_RECORDS, "0.3m", 300000},
        {SETTING_MAX_RECORDS, "0", 0},
        {SETTING_MAX_RECORDS, "Unlimited", 0},
        {SETTING_MAX_RECORDS, "2.000", REFUSED},
        {SETTING_MAX_RECORDS, "2.500", REFUSED},
        {SETTING_MAX_RECORDS, "1,5M", REFUSED},
        {SETTING_MAX_RECORDS, "1,500M", REFUSED},
        {SETTING_MAX_RECORDS, "0.0001k", REFUSED},
        {SETTING_MAX_RECORDS, "-1", REFUSED},
        {SETTING_MAX_RECORDS, "2MB", REFUSED},
        {SETTING_MAX_RECORDS, "99999999999T", REFUSED},
        {SETTING_MAX_RECORDS, "k", REFUSED},
        {SETTING_MAX_RECORDS, "", REFUSED},
        {SETTING_MAX_SIZE, "1GB", 1000000000},
        {SETTING_MAX_SIZE, "1gib", 1 << 30},
        {SETTING_MAX_SIZE, "512 MB", 512000000},
        {SETTING_MAX_SIZE, "1.5Mi", 3 << 19},
        {SETTING_MAX_SIZE, "20000 B", 20000},
        {SETTING_MAX_SIZE, "512", REFUSED},
        {SETTING_MAX_SIZE, "1 GB please", REFUSED},
        {SETTING_KEEP, "LAST", true},
        {SETTING_KEEP, " first ", false},
        {SETTING_KEEP, "latest", REFUSED},
        {SETTING_QUIET, "True", true},
        {SETTING_QUIET, "off", false},
        {SETTING_QUIET, "maybe", REFUSED},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_test_message("'%s'", cases[i].text);
        g_assert_cmpint(parsed(cases[i].setting, cases[i].text), ==, cases[i].value);
    }
}

static void test_times(void)
{
    int64_t ns = 0;

    g_assert_true(text_parse_time("0.25", &ns, NULL) && ns == 250000000);
    g_assert_true(text_parse_time(" 250 MS ", &ns, NULL) && ns == 250000000);
    g_assert_true(text_parse_time("40\u00b5s", &ns, NULL) && ns == 40000);
    g_assert_false(text_parse_time("0,25", &ns, NULL));
    g_assert_false(text_parse_time("-1", &ns, NULL));
    g_assert_false(text_parse_time("nan", &ns, NULL));
    g_assert_false(text_parse_time("ms", &ns, NULL));
}

static void test_printable_text(void)
{
    g_autofree char *text = text_printable("\x1b[2J\n\xc2\x9b caf\u00e9 \xff");

    g_assert_cmpstr(text, ==, "\\x1b[2J\\x0a\\x9b caf\u00e9 \ufffd");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/encoding/crc", test_crc);
    g_test_add_func("/encoding/chunk-bytes", test_chunk_bytes);
    g_test_add_func("/encoding/record-bytes", test_record_bytes);
    g_test_add_func("/encoding/unknown-kinds", test_unknown_kinds_are_skipped);
    g_test_add_func("/encoding/later-kinds", test_every_record_can_be_skipped);
    g_test_add_func("/encoding/full-tally", test_a_full_tally_keeps_each_kind_exact);
    g_test_add_func("/input/settings", test_settings);
    g_test_add_func("/input/times", test_times);
    g_test_add_func("/input/printable", test_printable_text);
    return g_test_run();
}
