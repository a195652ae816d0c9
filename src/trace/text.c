#include "trace/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "trace/dropped.h"

/* Bidirectional overrides would let a name rearrange the text around it. */
static bool disturbs_terminal(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);

        if (disturbs_terminal(character))
            g_string_append_printf(result, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(result, character);
    }
    return g_string_free(result, FALSE);
}

int text_columns(const char *text)
{
    int width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);

        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

char *text_duration(int64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)ns;
    size_t unit = 0;

    for (; fabs(value) >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return g_strdup_printf("%.*f %s", decimals, value, units[unit]);
}

bool text_parse_time(const char *text, int64_t *ns, GError **error)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9},       {"sec", 1e9},     {"ms", 1e6},   {"us", 1e3},
                 {"ns", 1}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"min", 60e9}, {"h", 3600e9}};
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    char *unit = NULL;
    double value = g_ascii_strtod(trimmed, &unit);
    bool is_number = unit != trimmed && value >= 0;

    g_strchug(unit);
    for (size_t i = 0; is_number && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && value * units[i].ns < MAX_TIME) {
            *ns = llround(value * units[i].ns);
            return true;
        }
    }
    g_autofree char *shown = text_printable(text);
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                "'%s' is not a time: expected 0.25, 250ms or 40us, from the start of the run",
                shown);
    return false;
}

bool text_parse_range(const char *from, const char *to, struct interval *range, GError **error)
{
    *range = (struct interval){0, INT64_MAX};
    if (from && !text_parse_time(from, &range->start_ns, error)) {
        g_prefix_error(error, "--from: ");
        return false;
    }
    if (to && !text_parse_time(to, &range->end_ns, error)) {
        g_prefix_error(error, "--to: ");
        return false;
    }
    if (range->start_ns >= range->end_ns)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "--to %s is not later than --from %s", to, from ? from : "0");
    return range->start_ns < range->end_ns;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *site_bare_label(const struct site *site)
{
    g_autofree char *label = NULL;

    if (site->name)
        label = g_strdup(site->name);
    else if (site->file)
        label = g_strdup_printf("%s:%u", base_name(site->file), site->line);
    else if (site->function)
        label = g_strdup_printf("%s+0x%" PRIx64, site->function, site->function_offset);
    else if (site->module)
        label = g_strdup_printf("%s+0x%" PRIx64, base_name(site->module), site->address);
    else if (site->address)
        label = g_strdup_printf("0x%" PRIx64, site->address);
    return text_printable(label ? label : "unknown");
}

char *site_label(const struct site *site)
{
    enum { EACH_END = 30 };
    g_autofree char *label = site_bare_label(site);

    if (!site->shares_line || !site->function)
        return g_steal_pointer(&label);
    g_autofree char *function = text_printable(site->function);
    const long length = g_utf8_strlen(function, -1);

    /* The instances of a template can have names of any length. */
    if (length <= 2 * EACH_END + 3)
        return g_strdup_printf("%s (%s)", label, function);
    return g_strdup_printf("%s (%.*s...%s)", label,
                           (int)(g_utf8_offset_to_pointer(function, EACH_END) - function), function,
                           g_utf8_offset_to_pointer(function, length - EACH_END));
}

static char *truncation_cause(const struct process *process)
{
    if (process->truncation & STATUS_WRITE_FAILED)
        return g_strdup("when the file could not be written");
    if (process->truncation & STATUS_RECORD_LIMIT) {
        bool in_thousands = process->max_records % 1000 == 0;

        return g_strdup_printf("at %" PRIu64 "%s records per thread",
                               process->max_records / (in_thousands ? 1000 : 1),
                               in_thousands ? "K" : "");
    }
    g_autofree char *size = g_format_size(process->max_size);
    return g_strdup_printf("at the size limit of %s", size);
}

char *process_truncation_text(const struct process *process)
{
    if (!process->truncation)
        return NULL;
    g_autofree char *cause = truncation_cause(process);
    g_autofree char *kept = text_duration(process->window.end_ns - process->window.start_ns -
                                          process_dropped_ns(process, process->window));
    g_autofree char *whole = text_duration(process->end_ns - process->start_ns);

    if (process->dropped->len > 0)
        return g_strdup_printf("truncated %s: the timeline has %s of %s, in %zu stretches", cause,
                               kept, whole, process_kept_count(process));
    return g_strdup_printf("truncated %s: the timeline has the %s %s of %s", cause,
                           process->window.start_ns > process->start_ns ? "last" : "first", kept,
                           whole);
}
