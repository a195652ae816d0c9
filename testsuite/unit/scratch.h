/* A directory for the files of one test. */
#pragma once

#include <ftw.h>
#include <stdio.h>

#include "construct.h"

static inline char *scratch_new(void)
{
    char *directory = g_dir_make_tmp("omptlog-test-XXXXXX", NULL);

    g_assert_nonnull(directory);
    return directory;
}

static inline int scratch_remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                                       G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static inline void scratch_free(char *directory)
{
    g_assert_cmpint(nftw(directory, scratch_remove_entry, 4, FTW_DEPTH | FTW_PHYS), ==, 0);
    g_free(directory);
}

static inline void scratch_save_bytes(const char *directory, unsigned number, GBytes *bytes)
{
    g_autofree char *path = g_strdup_printf("%s/app.%u.tlog", directory, number);
    FILE *file = fopen(path, "w");

    g_assert_nonnull(file);
    fwrite(g_bytes_get_data(bytes, NULL), 1, g_bytes_get_size(bytes), file);
    g_assert_cmpint(fclose(file), ==, 0);
}

static inline void scratch_save(const char *directory, unsigned number, struct construction *c,
                                int64_t end_ns)
{
    g_autoptr(GBytes) bytes = construct_bytes(c, end_ns);

    scratch_save_bytes(directory, number, bytes);
}

static inline struct trace *scratch_open(const char *directory)
{
    GError *error = NULL;
    struct trace *trace = trace_open(&directory, 1, &error);

    g_assert_no_error(error);
    return trace;
}
