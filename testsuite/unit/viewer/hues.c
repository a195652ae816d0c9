/* A site or a name keeps its hue from run to run. */
#include "../scratch.h"
#include "indexed.h"
#include "view/legend.h"

/* For g_free. */
static char *hues_of_names(int64_t first_ns, int64_t second_ns)
{
    struct construction *c = construct_new(NULL);
    GString *hues = g_string_new(NULL);

    BEGIN(c, 0, 0, KIND_USER, construct_name(c, 0, "fft", NULL));
    END(c, 0, first_ns, KIND_USER);
    BEGIN(c, 0, first_ns, KIND_USER, construct_name(c, 0, "input", NULL));
    struct indexed *indexed = indexed_new(construct_open(c, first_ns + second_ns));
    g_autoptr(GArray) legend = legend_new(indexed->document, &indexed->rule);

    for (const char *const *name = (const char *[]){"fft", "input", NULL}; *name; name++)
        for (guint i = 0; i < legend->len; i++)
            if (strcmp(g_array_index(legend, struct legend_entry, i).text, *name) == 0)
                g_string_append_printf(hues, "%06x",
                                       g_array_index(legend, struct legend_entry, i).color);
    indexed_free(indexed);
    return g_string_free(hues, FALSE);
}

static void test_a_name_has_its_hue_in_any_trace(void)
{
    g_autofree char *one = hues_of_names(MS(1), MS(9));
    g_autofree char *other = hues_of_names(MS(9), MS(1));

    g_assert_cmpuint(strlen(one), ==, 12);
    g_assert_cmpint(strncmp(one, one + 6, 6), !=, 0);
    g_assert_cmpstr(one, ==, other);
}

/* The edit puts the first region on the line that the second had. */
static void test_a_site_keeps_its_hue_where_an_edit_moves_it(void)
{
    const struct process_chunk processes[] = {{.pid = 1, .epoch_ns = 10, .run = "old"},
                                              {.pid = 2, .epoch_ns = MS(5000), .run = "new"}};
    char *directory = scratch_new();

    for (unsigned run = 0; run < 2; run++) {
        struct construction *c = construct_new(&processes[run]);

        BEGIN(c, 0, 0, KIND_PARALLEL, construct_site(c, "/src/a.c", 10 + 10 * run, "f"));
        END(c, 0, MS(60), KIND_PARALLEL);
        BEGIN(c, 0, MS(60), KIND_PARALLEL, construct_site(c, "/src/a.c", 20 + 10 * run, "f"));
        END(c, 0, MS(90), KIND_PARALLEL);
        scratch_save(directory, run, c, MS(100));
    }
    struct indexed *indexed = indexed_new(scratch_open(directory));
    const struct site_hues *hues = indexed->totals->hues;

    g_assert_cmpuint(site_hue(hues, 0, site_of(indexed, "a.c:10")), ==, 0);
    g_assert_cmpuint(site_hue(hues, 1, site_of(indexed, "a.c:20")), ==, 0);
    g_assert_cmpuint(site_hue(hues, 0, site_of(indexed, "a.c:20")), ==, 1);
    g_assert_cmpuint(site_hue(hues, 1, site_of(indexed, "a.c:30")), ==, 1);
    indexed_free(indexed);
    scratch_free(directory);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hues/named-hues", test_a_name_has_its_hue_in_any_trace);
    g_test_add_func("/hues/moved-hues", test_a_site_keeps_its_hue_where_an_edit_moves_it);
    return g_test_run();
}
