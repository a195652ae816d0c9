/*
 * A growing hash table in pages of its own, keyed by an address and a number. Nothing is
 * removed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/compiler.h"

struct table_entry {
    uint64_t key; /* 0 marks a free entry, whose value is 0 too */
    uint64_t qualifier;
    uint64_t value;
};

struct table {
    struct table_entry *entries;
    uint32_t mask;
    uint32_t count;
};

bool table_init(struct table *table);
void table_clear(struct table *table);
/* Does nothing if there is no memory to grow into. */
void table_put(struct table *table, uint64_t key, uint64_t qualifier, uint64_t value);

ALWAYS_INLINE struct table_entry *table_probe(const struct table *table, uint64_t key,
                                              uint64_t qualifier)
{
    uint32_t at = (uint32_t)((key + qualifier) * UINT64_C(0x9e3779b97f4a7c15) >> 40) & table->mask;

    while (UNLIKELY(table->entries[at].key != key || table->entries[at].qualifier != qualifier) &&
           table->entries[at].key != 0)
        at = (at + 1) & table->mask;
    return &table->entries[at];
}

/* 0 if absent. */
ALWAYS_INLINE uint64_t table_get(const struct table *table, uint64_t key, uint64_t qualifier)
{
    return table_probe(table, key, qualifier)->value;
}
