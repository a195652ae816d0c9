/*
 * Finds a construct's directive in the source. For some calls into the runtime, compilers record
 * the line of the loop below the directive, or that of whichever statement came before it.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The words, such as "for do", of the directive behind a runtime function whose line may be off. */
const char *directive_words(const char *callee);

/*
 * The line of the directive with one of these words that a call at `line` stands for, or `line`
 * if there is none. `earlier` counts the like calls that had the same line before it.
 */
unsigned directive_find(char *const *source, unsigned line, const char *words, unsigned earlier);

/* The lines of a source file; NULL if it is unreadable or was edited after `built_ns`. */
char **directive_read_source(const char *path, int64_t built_ns);
