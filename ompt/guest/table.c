#include "guest/table.h"

#include <string.h>
#include <sys/mman.h>

#include "guest/guest.h"

enum { FIRST_ENTRIES = 512 };

static size_t bytes_of(const struct table *table)
{
    return ((size_t)table->mask + 1) * sizeof *table->entries;
}

static bool make(struct table *table, uint32_t entries)
{
    *table = (struct table){.mask = entries - 1};
    table->entries = guest_map(bytes_of(table));
    return table->entries != NULL;
}

bool table_init(struct table *table)
{
    return make(table, FIRST_ENTRIES);
}

void table_clear(struct table *table)
{
    if (table->count > 0)
        memset(table->entries, 0, bytes_of(table));
    table->count = 0;
}

static bool grow(struct table *table)
{
    struct table larger;

    if (!make(&larger, 2 * (table->mask + 1)))
        return false;
    for (const struct table_entry *old = table->entries; old <= table->entries + table->mask; old++)
        if (old->key != 0)
            *table_probe(&larger, old->key, old->qualifier) = *old;
    larger.count = table->count;
    munmap(table->entries, bytes_of(table));
    *table = larger;
    return true;
}

void table_put(struct table *table, uint64_t key, uint64_t qualifier, uint64_t value)
{
    if (table->count > table->mask / 2 && !grow(table))
        return;
    struct table_entry *entry = table_probe(table, key, qualifier);
    table->count += entry->key == 0;
    *entry = (struct table_entry){key, qualifier, value};
}
