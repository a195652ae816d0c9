#include "view/sheet.h"

#include "trace/text.h"
#include "view/ruler.h"

static void entry_clear(void *data)
{
    struct entry *entry = data;

    g_free(entry->key);
    g_free(entry->text);
}

GArray *sheet_new(void)
{
    GArray *sheet = g_array_new(FALSE, FALSE, sizeof(struct entry));

    g_array_set_clear_func(sheet, entry_clear);
    return sheet;
}

struct entry *sheet_add(GArray *sheet, enum entry_type type, const char *key, const char *format,
                        ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct entry entry = {type, key ? text_printable(key) : NULL, text_printable(text)};

    g_array_append_val(sheet, entry);
    return &g_array_index(sheet, struct entry, sheet->len - 1);
}

void sheet_add_duration(GArray *sheet, const char *key, int64_t ns)
{
    g_autofree char *text = text_duration(ns);

    sheet_add(sheet, ENTRY_FIELD, key, "%s", text);
}

void sheet_add_time(GArray *sheet, const char *key, int64_t ns)
{
    g_autofree char *text = exact_time_text(ns);

    sheet_add(sheet, ENTRY_FIELD, key, "%s", text);
}

char *sheet_text(const GArray *sheet)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; sheet && i < sheet->len; i++) {
        const struct entry *entry = &g_array_index(sheet, struct entry, i);

        if (entry->key)
            g_string_append_printf(text, "%s: ", entry->key);
        g_string_append_printf(text, "%s\n", entry->text);
    }
    return g_string_free(text, FALSE);
}
