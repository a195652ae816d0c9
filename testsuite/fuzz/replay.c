/* Stands in for libFuzzer in the test suite: one case for each file of the target's corpus. */
#include <glib.h>

#include "exercise.h"

static void replay(const void *path)
{
    g_autofree char *data = NULL;
    size_t size = 0;

    g_assert_true(g_file_get_contents(path, &data, &size, NULL));
    g_assert_cmpint(LLVMFuzzerTestOneInput((const uint8_t *)data, size), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autoptr(GDir) corpus = g_dir_open(CORPUS, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);

    g_assert_nonnull(corpus);
    for (const char *name; (name = g_dir_read_name(corpus));) {
        g_autofree char *label = g_strconcat("/corpus/", name, NULL);

        g_ptr_array_add(paths, g_build_filename(CORPUS, name, NULL));
        g_test_add_data_func(label, paths->pdata[paths->len - 1], replay);
    }
    return g_test_run();
}
