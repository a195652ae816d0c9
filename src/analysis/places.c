#include "analysis/places.h"

#include "base/order.h"

struct places {
    const struct trace *trace;
    uint32_t *first; /* by site: the first site of its place */
};

int places_compare(const struct site *a, const struct site *b)
{
    int order = g_strcmp0(a->name, b->name);

    if (order || a->name)
        return order ? order : g_strcmp0(a->device, b->device);
    order = g_strcmp0(a->file, b->file);
    if (order || a->file) {
        order = order ? order : COMPARE(a->line, b->line);
        order = order ? order : g_strcmp0(a->function, b->function);
        order = order ? order : g_strcmp0(a->call, b->call);
        return order ? order : b->is_teams - a->is_teams;
    }
    order = g_strcmp0(a->module, b->module);
    order = order ? order : COMPARE(a->address, b->address);
    return order ? order : g_strcmp0(a->call, b->call);
}

guint places_hash(const struct site *site)
{
    if (site->name)
        return g_str_hash(site->name);
    if (!site->file)
        return (guint)site->address;
    return g_str_hash(site->file) + site->line + (site->function ? g_str_hash(site->function) : 0);
}

static guint hash_site(const void *site)
{
    return places_hash(site);
}

static gboolean same_place(const void *a, const void *b)
{
    return places_compare(a, b) == 0;
}

struct places *places_new(const struct trace *trace)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_site, same_place);
    struct places *places = g_new(struct places, 1);

    *places = (struct places){trace, g_new(uint32_t, trace->sites->len)};
    for (uint32_t index = 0; index < trace->sites->len; index++) {
        const struct site *site = trace_site(trace, index);
        const struct site *first = g_hash_table_lookup(seen, site);

        if (!first)
            g_hash_table_add(seen, (void *)site);
        places->first[index] = first ? first->index : index;
    }
    return places;
}

void places_free(struct places *places)
{
    g_free(places->first);
    g_free(places);
}

const struct site *places_of(const struct places *places, uint32_t site)
{
    return trace_site(places->trace, places->first[site]);
}

bool places_is_recursive(const struct places *places, uint32_t site)
{
    for (const struct site *at = trace_site(places->trace, site)->parent; at; at = at->parent)
        if (places->first[at->index] == places->first[site])
            return true;
    return false;
}
