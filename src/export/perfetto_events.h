/*
 * Writes the events of Trace Event JSON, one track at a time.
 *
 * A slice is one complete event where that cannot be misread, which halves the events. Otherwise it
 * is a begin and an end, whose order settles the nesting of events that share a time. To tell
 * which, events wait in a small buffer. Chrome's DevTools need a name and a category on every
 * event, and know an instant only by the capital I.
 */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

struct event_writer {
    FILE *out;
    GString *text;        /* not yet written */
    GArray *open;         /* the slices of the track */
    char event_start[64]; /* what all its events begin with */
};

void events_init(struct event_writer *events, FILE *out);
/* Writes what is left. */
void events_finish(struct event_writer *events);
void events_start_track(struct event_writer *events, unsigned process, unsigned track);

/* Each starts an event, and returns the text to append its other members and its last brace to. */
GString *events_add(struct event_writer *events, int64_t time_ns, char phase);
GString *events_add_instant(struct event_writer *events, int64_t time_ns);
GString *events_begin(struct event_writer *events, int64_t time_ns);

/* `title` is the category and the name, as at its begin. `cut` may be NULL. */
void events_end(struct event_writer *events, int64_t time_ns, const char *title, const char *cut);

/* Appends a member, after a comma unless it is its object's first. Nothing for a NULL value. */
void events_append_string(GString *text, const char *key, const char *value);
void events_append_key(GString *text, const char *key);
