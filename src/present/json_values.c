#include "present/json_values.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { NS_PER_SECOND = 1000000000 };

json_object *json_of_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *json_of_seconds(int64_t ns)
{
    g_autofree char *digits =
        g_strdup_printf("%s%" PRIdMAX ".%09" PRIdMAX, ns < 0 ? "-" : "",
                        imaxabs(ns / NS_PER_SECOND), imaxabs(ns % NS_PER_SECOND));

    return json_object_new_double_s((double)ns / NS_PER_SECOND, digits);
}

json_object *json_of_number(double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    if (!isfinite(value))
        return NULL;
    return json_object_new_double_s(value, g_ascii_formatd(digits, sizeof digits, "%.9g", value));
}

json_object *json_of_count(uint64_t count)
{
    return json_object_new_int64((int64_t)MIN(count, INT64_MAX));
}

void json_add_code(json_object *object, const struct site *site)
{
    json_put(object, "file", json_of_text(site->file));
    json_put(object, "line", site->file ? json_of_count(site->line) : NULL);
    json_put(object, "function", json_of_text(site->function));
    if (site->call)
        json_put(object, "call", json_of_text(site->call));
}

void json_add_named_site(json_object *object, const struct site *site)
{
    json_put(object, "name", json_of_text(site->name));
    json_add_code(object, site);
}

void json_print(json_object *value)
{
    const char *text = json_object_to_json_string_ext(
        value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

    /* JSON lets the C1 controls through, and some terminals obey them. */
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (character != '\n' && g_unichar_iscntrl(character))
            printf("\\u%04x", character);
        else
            fwrite_unlocked(at, 1, (size_t)(g_utf8_next_char(at) - at), stdout);
    }
    putchar('\n');
    json_object_put(value);
}
