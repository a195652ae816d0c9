#include "present/missing_lines.h"

#include <stdio.h>

#include "present/words.h"
#include "trace/text.h"

void missing_lines_print(const GPtrArray *sites, const char *indent)
{
    g_autoptr(GHashTable) said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < sites->len; i++) {
        const struct site *site = sites->pdata[i];

        if (site->file || !site->module)
            continue;
        char *text = site->lack == LACK_DEBUG_INFO
                         ? g_strdup("Some sites have no source line. Build with -g to get them.")
                         : missing_line_text(site);

        if (g_hash_table_add(said, text))
            printf("%s%s\n", indent, text);
    }
}
