/* What the viewer makes of a thinned trace. */
#include "index/dropped.h"

#include "../thinning.h"
#include "indexed.h"
#include "picture/columns.h"

enum { REGIONS = 10000, PERIOD_US = 50 };

/* Thread 0 is serial for a fifth of the time. Thread 1 works for one fifth, and waits for three. */
static struct indexed *thinned_regions(void)
{
    struct construction *c = construct_in_blocks(NULL, 1024);
    const uint32_t site = construct_site(c, "/a.c", 1, "f");

    construct_thread(c, 0, ROLE_INITIAL, 0, NULL);
    for (int i = 0; i < REGIONS; i++) {
        const int64_t at = US(i * PERIOD_US);

        for (unsigned thread = 0; thread < 2; thread++) {
            RECORD(c, thread, at, EDGE_BEGIN, KIND_PARALLEL, site, i + 1, thread, 2);
            BEGIN(c, thread, at + US(thread == 0 ? 40 : 10), KIND_BARRIER, site, BARRIER_CLOSING);
            END(c, thread, at + US(40), KIND_PARALLEL);
        }
    }
    g_autoptr(GBytes) whole = construct_bytes(c, US(REGIONS * PERIOD_US));
    g_autoptr(GBytes) thinned = thinned_bytes(whole, 16, 20e6);
    return indexed_new(trace_open_bytes("thinned", thinned, NULL));
}

static struct interval a_dropped_stretch(const struct indexed *indexed)
{
    const struct process *process = indexed->index->lanes[0].lane->process;

    g_assert_cmpuint(process->dropped->len, >, 15);
    return process_dropped(process, 7);
}

static void assert_share(const struct indexed *indexed, unsigned lane, unsigned ink, double share)
{
    const struct interval gap = a_dropped_stretch(indexed);
    struct columns *columns =
        columns_new(&indexed->rule, &(struct row_content){&indexed->index->lanes[lane], NO_SITE},
                    grid_of(gap, 10));

    g_assert_cmpfloat_with_epsilon(columns->tracks[BAR_TRACK][5].share[ink], share, 0.02);
    columns_free(columns);
}

static void test_it_is_drawn_from_totals(void)
{
    struct indexed *indexed = thinned_regions();

    assert_share(indexed, 0, STATE_PARALLEL, 0.8);
    assert_share(indexed, 0, STATE_SERIAL, 0.2);
    assert_share(indexed, 1, STATE_PARALLEL, 0.2);
    assert_share(indexed, 1, STATE_BARRIER, 0.6);
    g_assert_cmpfloat_with_epsilon(indexed->totals->lanes[0].work_ns, US(REGIONS * PERIOD_US), 10);
    g_assert_cmpfloat_with_epsilon(indexed->totals->lanes[1].work_ns, US(REGIONS * 10), 10);
    indexed_free(indexed);
}

static void test_the_nearest_kept_stretch(void)
{
    struct indexed *indexed = thinned_regions();
    const struct interval gap = a_dropped_stretch(indexed);
    const struct interval early = {gap.start_ns + 10, gap.start_ns + 20};
    const struct interval late = {gap.end_ns - 20, gap.end_ns - 10};

    g_assert_cmpint(dropped_nearest_kept(indexed->index, early).end_ns, ==, gap.start_ns);
    g_assert_cmpint(dropped_nearest_kept(indexed->index, late).start_ns, ==, gap.end_ns);
    indexed_free(indexed);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/dropped/it-is-drawn-from-totals", test_it_is_drawn_from_totals);
    g_test_add_func("/dropped/the-nearest-kept-stretch", test_the_nearest_kept_stretch);
    return g_test_run();
}
