/* Work that is spread over the cores comes back in order, and does not crowd them. */
#include "trace/parallel.h"

#include "format/surroundings.h"

enum { PIECES = 200, MOST_AT_ONCE = 3 };

struct progress {
    gint begun;
    gint taken;
};

/* Every few pieces is slow, so that later ones overtake it. */
static void *square(size_t index, void *context)
{
    struct progress *progress = context;
    const int begun = g_atomic_int_add(&progress->begun, 1) + 1;

    g_assert_cmpint(begun - g_atomic_int_get(&progress->taken), <=, MOST_AT_ONCE);
    if (index % 8 == 0)
        g_usleep(500);
    return GSIZE_TO_POINTER(index * index);
}

static void take_square(size_t index, void *result, void *context)
{
    struct progress *progress = context;

    g_assert_cmpuint(GPOINTER_TO_SIZE(result), ==, index * index);
    g_assert_cmpint(g_atomic_int_add(&progress->taken, 1), ==, (int)index);
}

static void test_results_are_taken_in_order(void)
{
    struct progress progress = {0};

    parallel_in_order(&(struct ordered_work){PIECES, square, take_square, &progress, MOST_AT_ONCE});
    g_assert_cmpint(progress.taken, ==, PIECES);
}

struct crowd {
    int cores;
    gint at_work;
    gint done;
};

static void inner_piece(size_t index, void *context)
{
    struct crowd *crowd = context;

    (void)index;
    g_assert_cmpint(g_atomic_int_add(&crowd->at_work, 1), <, crowd->cores);
    g_usleep(200);
    g_atomic_int_add(&crowd->at_work, -1);
    g_atomic_int_inc(&crowd->done);
}

static void outer_piece(size_t index, void *context)
{
    (void)index;
    parallel_for(PIECES, inner_piece, context);
}

static void test_nested_work_shares_the_cores(void)
{
    struct crowd crowd = {(int)cpus_allowed()};

    parallel_for(2, outer_piece, &crowd);
    g_assert_cmpint(crowd.done, ==, 2 * PIECES);
}

static void *read_number(void *data)
{
    gint *arrived = data;

    g_atomic_int_inc(arrived);
    for (int spins = 0; spins < 2000000 && g_atomic_int_get(arrived) < 2; spins++)
        continue;
    return GINT_TO_POINTER(g_ascii_string_to_signed("25", 10, 0, 99, NULL, NULL));
}

static bool both_read_the_number(void)
{
    gint arrived = 0;
    GThread *other = g_thread_new("other", read_number, &arrived);
    const bool was_read = read_number(&arrived);

    return g_thread_join(other) && was_read;
}

/* Only a process's first number is at risk, so each try is a new process. */
static void test_two_threads_read_the_first_number(void)
{
    for (int try = 0; try < 300; try++) {
        int status = -1;

        g_spawn_command_line_sync("/proc/self/exe first-number", NULL, NULL, &status, NULL);
        g_assert_cmpint(status, ==, 0);
    }
}

int main(int argc, char **argv)
{
    if (g_strcmp0(argv[1], "first-number") == 0)
        return !both_read_the_number();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/parallel/first-number", test_two_threads_read_the_first_number);
    g_test_add_func("/parallel/in-order", test_results_are_taken_in_order);
    g_test_add_func("/parallel/nested", test_nested_work_shares_the_cores);
    return g_test_run();
}
