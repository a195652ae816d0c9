/* thin WHOLE THINNED LIMIT DRAW: thins the trace of one process, differently for each DRAW. */
#include <stdlib.h>

#include "../unit/thinning.h"

int main(int argc, char **argv)
{
    const uint64_t hour_ns = 3600000000000;
    g_autoptr(GError) error = NULL;

    if (argc != 5) {
        g_printerr("usage: thin WHOLE THINNED LIMIT DRAW\n");
        return 2;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(argv[1], FALSE, &error);

    g_assert_no_error(error);
    g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
    g_autoptr(GBytes) thinned =
        thinned_to_limit(whole, strtoull(argv[3], NULL, 10), hour_ns * strtoull(argv[4], NULL, 10));

    g_file_set_contents(argv[2], g_bytes_get_data(thinned, NULL), (gssize)g_bytes_get_size(thinned),
                        &error);
    g_assert_no_error(error);
    return 0;
}
