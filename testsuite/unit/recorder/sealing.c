/* What becomes of the block that a thread had in hand at its death. */
#include <glib.h>

#include "format/live.h"
#include "trace/source.h"

struct found {
    unsigned blocks;
    unsigned totals;
};

static bool count_chunk(const struct chunk *chunk, void *context)
{
    struct found *found = context;

    found->blocks += chunk->type == CHUNK_BLOCK;
    found->totals += chunk->type == CHUNK_TOTALS;
    return true;
}

/* Seals a block that starts at time 100 and holds one mark. */
static struct found seal_with(int64_t window_end, bool is_being_stored)
{
    g_autofree struct live_slot *slot = g_new0(struct live_slot, 1);
    g_autofree struct live_scratch *scratch = g_new0(struct live_scratch, 1);
    struct record_writer writer = {slot->ops, slot->steps, slot->long_steps, slot->args,
                                   .time = 100};
    struct seal seal = {MAX_TIME, MAX_TIME, window_end};
    struct found found = {0};

    record_write(&writer, &(struct record){105, .kind = KIND_MARK, .edge = EDGE_INSTANT});
    slot->position = writer.count;
    slot->thread_plus_one = 1;
    slot->checkpoints[0] =
        (struct live_checkpoint){.start = 100, .is_being_stored = is_being_stored};
    g_assert_true(live_seal(slot, &seal, scratch, NULL));

    g_autoptr(GBytes) bytes = g_bytes_new(seal.chunks.data, seal.chunks.size);
    struct source *source = source_new("sealed", bytes, 0);
    g_assert_true(source_scan(source, &(struct scan){count_chunk, &found}));
    source_free(source);
    return found;
}

static void test_stored_or_counted(void)
{
    const struct found inside = seal_with(MAX_TIME, false);
    const struct found beyond = seal_with(50, false);

    /* A final block comes in every case. */
    g_assert_cmpuint(inside.blocks, ==, 2);
    g_assert_cmpuint(inside.totals, ==, 0);
    g_assert_cmpuint(beyond.blocks, ==, 1);
    g_assert_cmpuint(beyond.totals, ==, 1);
}

/* Another thread cut the timeline while this one wrote. Totals would count the block again. */
static void test_a_block_on_its_way_stays_a_block(void)
{
    const struct found found = seal_with(50, true);

    g_assert_cmpuint(found.blocks, ==, 2);
    g_assert_cmpuint(found.totals, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sealing/stored-or-counted", test_stored_or_counted);
    g_test_add_func("/sealing/on-its-way", test_a_block_on_its_way_stays_a_block);
    return g_test_run();
}
