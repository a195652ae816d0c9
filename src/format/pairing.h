/*
 * Pairs one thread's records into spans, without allocating. The recorder, its totals and every
 * reader follow these same rules:
 *
 * - An end closes the innermost open span of its kind, and with it all that were opened inside.
 * - Locks and named regions float: they close only by an end of their own, which closes no other.
 * - A chunk or section ends where the next one begins.
 */
#pragma once

#include <string.h>

#include "format/compiler.h"
#include "format/span.h"

enum { NO_SPAN = -1 };

/* The open spans, outermost first. The owner provides the array. */
struct span_stack {
    struct span *spans;
    int depth;
};

ALWAYS_INLINE bool span_floats(const struct span *span)
{
    /* A constant set, which spares the recorder a dependent load from the table. */
#define X(constant, number, name, traits, ...)                                                     \
    | ((traits)&TRAIT_FLOATS ? UINT64_C(1) << (number) : 0)
    const uint64_t floating = 0 FOR_EACH_KIND(X);
#undef X

    return floating >> span->kind & 1;
}

/* The innermost open span of a kind, after passing over `skip` of them. */
ALWAYS_INLINE int pairing_find(const struct span_stack *stack, enum kind kind, uint64_t skip)
{
    for (int i = stack->depth - 1; i >= 0; i--)
        if (LIKELY(stack->spans[i].kind == kind) && skip-- == 0)
            return i;
    return NO_SPAN;
}

/* The span that an end or an acquisition is about; NO_SPAN makes the record malformed. */
ALWAYS_INLINE int pairing_target(const struct span_stack *stack, enum edge edge, enum kind kind,
                                 uint64_t skip)
{
    if (edge == EDGE_END)
        return pairing_find(stack, kind, skip);
    int waiting = kind_has(kind, TRAIT_MUTEX) ? pairing_find(stack, kind, 0) : NO_SPAN;
    return waiting != NO_SPAN && stack->spans[waiting].mutex.acquired == NOT_ACQUIRED ? waiting
                                                                                      : NO_SPAN;
}

/* The innermost open span that does not float. */
ALWAYS_INLINE int pairing_innermost(const struct span_stack *stack)
{
    int i = stack->depth - 1;

    while (i >= 0 && UNLIKELY(span_floats(&stack->spans[i])))
        i--;
    return i;
}

/* The span that ends because one of this kind begins. */
ALWAYS_INLINE int pairing_superseded(const struct span_stack *stack, enum kind kind)
{
    if (!kind_has(kind, TRAIT_STEP))
        return NO_SPAN;
    int innermost = pairing_innermost(stack);
    return innermost != NO_SPAN && stack->spans[innermost].kind == kind ? innermost : NO_SPAN;
}

/* The next span to close on the way to closing `target`; at last, the target itself. */
ALWAYS_INLINE int pairing_next_to_close(const struct span_stack *stack, int target)
{
    if (LIKELY(target == stack->depth - 1) || span_floats(&stack->spans[target]))
        return target;
    return pairing_innermost(stack);
}

ALWAYS_INLINE void pairing_remove(struct span_stack *stack, int index)
{
    int above = --stack->depth - index;

    if (UNLIKELY(above > 0))
        memmove(&stack->spans[index], &stack->spans[index + 1], above * sizeof *stack->spans);
}

/* Closes all that ends with `target`, for those who need not see each. NO_SPAN closes nothing. */
ALWAYS_INLINE void pairing_close(struct span_stack *stack, int target)
{
    for (int closing = NO_SPAN; closing != target;) {
        closing = pairing_next_to_close(stack, target);
        pairing_remove(stack, closing);
    }
}

/* The site of a span about to begin, given the one that its record stores. */
ALWAYS_INLINE uint32_t pairing_site(const struct span_stack *stack, enum kind kind, uint32_t stored)
{
    if (!kind_has(kind, TRAIT_INHERITS))
        return stored;
    int around = pairing_innermost(stack);
    return around == NO_SPAN ? 0 : stack->spans[around].site;
}

/* The caller has made sure of room. */
ALWAYS_INLINE struct span *pairing_open(struct span_stack *stack, enum kind kind, int64_t time,
                                        uint32_t site, const uint64_t argument[SPAN_ARGUMENTS])
{
    struct span *span = &stack->spans[stack->depth];

    span->start = time;
    span->site = pairing_site(stack, kind, site);
    span->kind = kind;
    span->flags = 0;
    span->argument[0] = argument[0];
    span->argument[1] = kind_has(kind, TRAIT_MUTEX) ? (uint64_t)NOT_ACQUIRED : argument[1];
    span->argument[2] = argument[2];
    stack->depth++;
    return span;
}
