/*
 * Finds a construct's directive in the source. For some calls into the runtime, compilers record
 * the line of the loop below the directive, or that of whichever statement came before it.
 */
#pragma once

#include <stdint.h>

#include "trace/symbols/listing.h"

/* The words, such as "for do", of the directive behind a runtime function whose line may be off. */
const char *directive_words(const char *callee);

struct blurred_call {
    unsigned line;      /* as recorded */
    const char *words;  /* NULL if the line is right, unless it is not the directive's first */
    unsigned earlier;   /* how many like calls just before it were given the same line */
    unsigned body_line; /* that of the outlined function around it, perhaps a combined directive */
};

/* The first line of the directive that the call stands for; 0 if none is found. */
unsigned directive_find(const struct listing *source, const struct blurred_call *call);
/* For a line that `directive_find` gave. */
bool directive_has_barrier(const struct listing *source, unsigned line);

/* Whether a directive begins on the line, with one of the words in its name. */
bool directive_is(const struct listing *source, unsigned line, const char *words);
/* Whether such a directive has one of the words anywhere. */
bool directive_mentions(const struct listing *source, unsigned line, const char *words);

/* Whether a directive there has a reduction over what it, or its construct, subscripts. Takes NULL.
 */
bool directive_reduces_array(const struct listing *source, unsigned line);
/* The line of the outermost region or worksharing loop that a line lies in; 0 if there is none. */
unsigned directive_around(const struct listing *source, unsigned line);

/* NULL if the file is unreadable or was edited after `built_ns`. */
struct listing *directive_read_source(const char *path, int64_t built_ns);
