#include "export/perfetto_events.h"

#include <json.h>

#include "export/details.h"
#include "export/stream.h"

enum { MICROSECOND_DECIMALS = 3, BUFFER_BYTES = 1 << 18 };

struct open_slice {
    int64_t start_ns;
    int64_t last_instant_ns;
    size_t phase_at;      /* in the text */
    bool may_be_complete; /* it is still in the text, and all inside it is complete */
};

void events_init(struct event_writer *events, FILE *out)
{
    *events = (struct event_writer){out, g_string_new(NULL),
                                    g_array_new(FALSE, FALSE, sizeof(struct open_slice))};
}

static struct open_slice *innermost(const struct event_writer *events)
{
    return events->open->len > 0
               ? &g_array_index(events->open, struct open_slice, events->open->len - 1)
               : NULL;
}

static void flush(struct event_writer *events)
{
    fwrite_unlocked(events->text->str, 1, events->text->len, events->out);
    g_string_truncate(events->text, 0);
    if (innermost(events))
        innermost(events)->may_be_complete = false;
}

void events_finish(struct event_writer *events)
{
    flush(events);
    g_string_free(events->text, TRUE);
    g_array_unref(events->open);
}

void events_start_track(struct event_writer *events, unsigned process, unsigned track)
{
    g_snprintf(events->event_start, sizeof events->event_start,
               ",\n{\"pid\":%u,\"tid\":%u,\"ts\":", process, track);
}

GString *events_add(struct event_writer *events, int64_t time_ns, char phase)
{
    if (events->text->len > BUFFER_BYTES)
        flush(events);
    g_string_append(events->text, events->event_start);
    stream_append_fixed(events->text, time_ns, MICROSECOND_DECIMALS);
    g_string_append(events->text, ",\"ph\":\"");
    g_string_append_c(events->text, phase);
    return g_string_append_c(events->text, '"');
}

GString *events_add_instant(struct event_writer *events, int64_t time_ns)
{
    struct open_slice *around = innermost(events);

    if (around) {
        around->may_be_complete &= time_ns > around->start_ns;
        around->last_instant_ns = time_ns;
    }
    return events_add(events, time_ns, 'I');
}

GString *events_begin(struct event_writer *events, int64_t time_ns)
{
    GString *text = events_add(events, time_ns, 'B');
    const struct open_slice slice = {time_ns, time_ns, text->len - 2, true};

    g_array_append_val(events->open, slice);
    return text;
}

/* Perfetto reads a duration as a double, multiplies it and cuts the fraction off. */
static bool is_read_exactly(int64_t ns)
{
    const double microseconds = (double)ns / 1000;

    return (int64_t)(microseconds * 1000) == ns;
}

static void make_complete(struct event_writer *events, const struct open_slice *slice, int64_t ns)
{
    static const char key[] = ",\"dur\":";
    char digits[FIXED_BYTES];

    events->text->str[slice->phase_at] = 'X';
    g_string_insert(events->text, slice->phase_at + 2,
                    stream_format_fixed(digits, ns, MICROSECOND_DECIMALS));
    g_string_insert(events->text, slice->phase_at + 2, key);
}

void events_end(struct event_writer *events, int64_t time_ns, const char *title, const char *cut)
{
    const struct open_slice slice = *innermost(events);

    g_array_set_size(events->open, events->open->len - 1);
    if (slice.may_be_complete && slice.last_instant_ns < time_ns && !cut &&
        is_read_exactly(time_ns - slice.start_ns)) {
        make_complete(events, &slice, time_ns - slice.start_ns);
        return;
    }
    if (innermost(events))
        innermost(events)->may_be_complete = false;
    GString *text = g_string_append(events_add(events, time_ns, 'E'), title);

    if (cut)
        g_string_append_printf(text, ",\"args\":{\"cut\":\"%s\"}", cut);
    g_string_append_c(text, '}');
}

void events_append_key(GString *text, const char *key)
{
    g_string_append(text, text->str[text->len - 1] == '{' ? "\"" : ",\"");
    g_string_append(text, key);
    g_string_append(text, "\":");
}

void events_append_string(GString *text, const char *key, const char *value)
{
    if (!value)
        return;
    g_autofree char *valid = export_text(value);
    json_object *string = json_object_new_string(valid);

    events_append_key(text, key);
    g_string_append(text, json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(string);
}
