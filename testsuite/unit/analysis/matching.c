#include "analysis/compare/matching.h"

struct entry {
    char label; /* the same in both builds for what should match */
    const char *file;
    const char *function;
    unsigned line;
    enum kind kind;
    double count;
    double work_ns;
};

struct build {
    struct site *sites;
    struct candidate *candidates;
    GPtrArray *list;
};

static struct build build_new(const struct entry *entries, size_t count)
{
    struct build build = {g_new(struct site, count), g_new(struct candidate, count),
                          g_ptr_array_new()};

    for (size_t i = 0; i < count; i++) {
        const struct entry *entry = &entries[i];

        build.sites[i] = (struct site){.index = (uint32_t)entry->label,
                                       .file = entry->file,
                                       .line = entry->file ? entry->line : 0,
                                       .function = entry->function,
                                       .module = "/bin/app",
                                       .address = entry->line};
        build.candidates[i] = (struct candidate){
            &build.sites[i], entry->kind ? entry->kind : KIND_LOOP, entry->count, entry->work_ns};
        g_ptr_array_add(build.list, &build.candidates[i]);
    }
    return build;
}

static void assert_partners(const struct build *build, const struct build *other)
{
    for (unsigned i = 0; i < build->list->len; i++) {
        const struct candidate *expected = NULL;

        for (unsigned j = 0; j < other->list->len; j++)
            if (other->sites[j].index == build->sites[i].index)
                expected = &other->candidates[j];
        g_assert_true(build->candidates[i].partner == expected);
    }
}

static void build_free(struct build build)
{
    g_free(build.sites);
    g_free(build.candidates);
    g_ptr_array_unref(build.list);
}

static void assert_match(struct build old, struct build new)
{
    match_sites(old.list, new.list);
    assert_partners(&old, &new);
    assert_partners(&new, &old);
    build_free(old);
    build_free(new);
}

#define BUILD(...)                                                                                 \
    build_new((struct entry[]){__VA_ARGS__},                                                       \
              sizeof((struct entry[]){__VA_ARGS__}) / sizeof(struct entry))

static void test_lines_move_onto_each_other(void)
{
    assert_match(BUILD({'a', "/a.c", "f", 10}, {'b', "/a.c", "f", 20}, {'c', "/a.c", "g", 30}),
                 BUILD({'a', "/a.c", "f", 20}, {'b', "/a.c", "f", 30}, {'c', "/a.c", "g", 47}));
}

static void test_inserted_and_removed(void)
{
    /* Told by the distance between the other two. */
    assert_match(BUILD({'a', "/a.c", "f", 10}, {'b', "/a.c", "f", 17}),
                 BUILD({'n', "/a.c", "f", 10}, {'a', "/a.c", "f", 14}, {'b', "/a.c", "f", 21}));
    /* By the counts. */
    assert_match(BUILD({'x', "/a.c", "f", 10, .count = 1}, {'a', "/a.c", "f", 20, .count = 50}),
                 BUILD({'a', "/a.c", "f", 10, .count = 50}));
    /* By the work. */
    assert_match(
        BUILD({'a', "/a.c", "f", 10, .work_ns = 1e9}),
        BUILD({'n', "/a.c", "f", 10, .work_ns = 1e6}, {'a', "/a.c", "f", 20, .work_ns = 8e8}));
    /* By the kind. */
    assert_match(BUILD({'x', "/a.c", "f", 10, KIND_CRITICAL}, {'a', "/a.c", "f", 12}),
                 BUILD({'a', "/a.c", "f", 10}, {'n', "/a.c", "f", 30, KIND_BARRIER}));
}

static void test_code_changes_places(void)
{
    assert_match(BUILD({'a', "/a.c", "f", 10}, {'b', "/a.c", "g", 20}),
                 BUILD({'b', "/a.c", "g", 10}, {'a', "/a.c", "f", 20}));
    assert_match(BUILD({'a', "/a.c", "f", 10}, {'b', "/a.c", "f", 20, KIND_SINGLE}),
                 BUILD({'b', "/a.c", "f", 10, KIND_SINGLE}, {'a', "/a.c", "f", 20}));
    assert_match(BUILD({'a', "/a.c", "f", 10}), BUILD({'a', "/b.c", "f", 70}));
}

static void test_schedule_changes_the_kind(void)
{
    assert_match(
        BUILD({'a', "/a.c", "f", 10, KIND_PARALLEL}, {'b', "/a.c", "f", 14, KIND_PARALLEL}),
        BUILD({'a', "/a.c", "f", 14, KIND_LOOP}, {'b', "/a.c", "f", 18, KIND_PARALLEL}));
}

static void test_tree_is_copied(void)
{
    assert_match(BUILD({'a', "/old/io/init.c", "init", 10}, {'b', "/old/mesh/init.c", "init", 12}),
                 BUILD({'b', "/new/mesh/init.c", "init", 10}, {'c', "/new/a/init.c", "init", 10},
                       {'a', "/new/io/init.c", "init", 12}));
}

static void test_function_is_renamed(void)
{
    assert_match(BUILD({'a', "/a.c", "f", 10, .count = 40}, {'x', "/a.c", "h", 50, .count = 1}),
                 BUILD({'a', "/a.c", "g", 13, .count = 40}, {'n', "/a.c", "k", 50, .count = 9}));
}

static void test_without_lines(void)
{
    assert_match(BUILD({'a', NULL, "f", 0x100}, {'b', NULL, "f", 0x180}, {'c', NULL, NULL, 0x900}),
                 BUILD({'a', NULL, "f", 0x180}, {'b', NULL, "f", 0x200}, {'c', NULL, NULL, 0x980}));
}

/* Blocks of lines and new constructs are inserted at random into one long function. */
static void test_random_edits(void)
{
    enum { SITES = 30 };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);

    for (int round = 0; round < 200; round++) {
        struct entry old[SITES];
        struct entry new[2 * SITES];
        size_t count = 0;
        unsigned line = 0;
        unsigned shift = 0;

        for (int i = 0; i < SITES; i++) {
            line += g_rand_int_range(random, 3, 30);
            old[i] = (struct entry){(char)('A' + i),
                                    "/a.c",
                                    "f",
                                    line,
                                    .count = 100,
                                    .work_ns = g_rand_double_range(random, 1e6, 1e9)};
            if (g_rand_int_range(random, 0, 10) == 0) {
                new[count++] = (struct entry){'+', "/a.c", "f", line + shift, .count = 7};
                shift += g_rand_int_range(random, 3, 30);
            }
            new[count] = old[i];
            new[count].line += shift;
            new[count++].work_ns *= g_rand_double_range(random, 0.5, 2);
        }
        assert_match(build_new(old, SITES), build_new(new, count));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/matching/lines-move-onto-each-other", test_lines_move_onto_each_other);
    g_test_add_func("/matching/inserted-and-removed", test_inserted_and_removed);
    g_test_add_func("/matching/code-changes-places", test_code_changes_places);
    g_test_add_func("/matching/schedule-changes-the-kind", test_schedule_changes_the_kind);
    g_test_add_func("/matching/tree-is-copied", test_tree_is_copied);
    g_test_add_func("/matching/function-is-renamed", test_function_is_renamed);
    g_test_add_func("/matching/without-lines", test_without_lines);
    g_test_add_func("/matching/random-edits", test_random_edits);
    return g_test_run();
}
