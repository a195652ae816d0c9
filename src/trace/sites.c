#include "trace/sites.h"

#include "base/order.h"

#include <string.h>

/* Longer chains come only from crafted files, and would make every walk along them slow. */
enum { MAX_PATH_DEPTH = 2 * MAX_NESTING };

struct known_site {
    struct site site;
    unsigned depth;
    struct known_site *previous_on_line;
};

/* Texts are interned, so their pointers identify them. */
static unsigned hash_site(const void *key)
{
    const struct site *site = key;
    uint64_t place = site->file ? (uintptr_t)site->file + site->line : site->address;

    return (unsigned)(((uintptr_t)site->parent * 31 + (uintptr_t)site->name +
                       (uintptr_t)site->function * 7 + place) *
                          UINT64_C(0x9e3779b97f4a7c15) >>
                      32);
}

static gboolean same_site(const void *a, const void *b)
{
    const struct site *left = a;
    const struct site *right = b;

    if (left->parent != right->parent || left->name != right->name ||
        left->device != right->device || left->file != right->file ||
        left->function != right->function || left->is_teams != right->is_teams ||
        left->call != right->call)
        return FALSE;
    if (left->file)
        return left->line == right->line;
    return left->module == right->module && left->address == right->address;
}

static unsigned hash_line(const void *key)
{
    const struct site *site = key;

    return g_direct_hash(site->file) * 31 + site->line;
}

static gboolean same_line(const void *a, const void *b)
{
    const struct site *left = a;
    const struct site *right = b;

    return left->file == right->file && left->line == right->line;
}

static void add_to_line(GHashTable *lines, struct known_site *known)
{
    struct known_site *previous = g_hash_table_lookup(lines, known);

    known->previous_on_line = previous;
    g_hash_table_add(lines, known);
    if (!previous ||
        (!previous->site.shares_line && previous->site.function == known->site.function))
        return;
    for (; known && !known->site.shares_line; known = known->previous_on_line)
        known->site.shares_line = true;
}

static uint32_t intern_site(struct trace *trace, struct site site)
{
    const struct known_site *parent = (const struct known_site *)site.parent;

    if (parent && parent->depth == MAX_PATH_DEPTH) {
        parent = NULL;
        site.parent = NULL;
    }
    struct known_site *known = g_hash_table_lookup(trace->store->sites, &site);
    if (!known) {
        site.index = trace->sites->len;
        known = g_new(struct known_site, 1);
        *known = (struct known_site){site, parent ? parent->depth + 1 : 0};
        g_ptr_array_add(trace->sites, known);
        g_hash_table_add(trace->store->sites, known);
        if (site.file)
            add_to_line(trace->store->lines, known);
    }
    return known->site.index;
}

void sites_init(struct trace *trace)
{
    trace->sites = g_ptr_array_new_with_free_func(g_free);
    trace->store->sites = g_hash_table_new(hash_site, same_site);
    trace->store->lines = g_hash_table_new(hash_line, same_line);
    intern_site(trace, (struct site){0});
}

static const char *intern(struct trace *trace, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(trace->store->texts, text) : NULL;
}

static bool is_function_name(const char *text)
{
    return text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")];
}

static void look_up(struct trace *trace, struct stored_site *stored,
                    const struct module_chunk *module, struct symbolizer *symbolizer)
{
    struct symbol symbol = {0};
    struct site_chunk chunk = stored->chunk;

    if (stored->is_parent && chunk.type == SITE_CALL)
        chunk.type = SITE_CALLER;
    enum lookup result = symbolizer_look_up(symbolizer, module, &chunk, &symbol);

    if (stored->has_symbol && !symbol.file)
        return;
    if (result != LOOKUP_DONE) {
        trace_warn(trace,
                   "%s %s, so its sites have no source lines; `omptlog run` and `omptlog "
                   "resolve` store them in the trace while the binary is at hand",
                   module->path,
                   result == LOOKUP_CHANGED ? "has been rebuilt since it was traced"
                                            : "is not there");
        return;
    }
    stored->symbol = (struct symbol_chunk){stored->chunk.site,
                                           symbol.line,
                                           symbol.function_offset,
                                           intern(trace, symbol.file),
                                           intern(trace, symbol.function),
                                           symbol.lack};
    stored->has_symbol = true;
    stored->symbol_is_new = true;
}

static struct site describe(const struct process_store *store, struct stored_site *stored,
                            struct symbolizer *symbolizer)
{
    struct trace *trace = store->trace;
    const struct site_chunk *chunk = &stored->chunk;
    const struct module_chunk *module =
        g_hash_table_lookup(store->modules, GSIZE_TO_POINTER(chunk->module));
    const uint32_t parent = store_site(store, chunk->parent);
    struct site site = {.parent = parent ? trace_site(trace, parent) : NULL};

    if (chunk->type == SITE_NAMED) {
        site.name = g_string_chunk_insert_const(trace->store->texts, chunk->name);
        site.device = intern(trace, chunk->device);
        return site;
    }
    /* A debug file may have been installed since a symbol was stored without its line. */
    if (module && (!stored->has_symbol || !intern(trace, stored->symbol.file)))
        look_up(trace, stored, module, symbolizer);
    site.module = module ? intern(trace, module->path) : NULL;
    site.address = site_chunk_place(chunk);
    site.call = is_function_name(chunk->name) ? intern(trace, chunk->name) : NULL;
    site.is_teams = chunk->type == SITE_TEAMS;
    site.file = intern(trace, stored->symbol.file);
    site.line = site.file ? stored->symbol.line : 0;
    site.function = intern(trace, stored->symbol.function);
    site.function_offset = stored->symbol.function_offset;
    site.lack = stored->symbol.lack < LACK_COUNT ? (enum lack)stored->symbol.lack : LACK_UNKNOWN;
    return site;
}

static int by_value(const void *a, const void *b)
{
    return COMPARE(a, b);
}

void process_name_sites(struct process *process, struct symbolizer *symbolizer)
{
    struct process_store *store = process->store;
    /* In order, so that each parent comes before its children. */
    g_autoptr(GList) numbers = g_list_sort(g_hash_table_get_keys(store->sites), by_value);

    symbolizer_set_epoch(symbolizer, (int64_t)store->chunk.epoch_ns);
    for (const GList *number = numbers; number; number = number->next) {
        const struct stored_site *stored = g_hash_table_lookup(store->sites, number->data);
        struct stored_site *parent =
            g_hash_table_lookup(store->sites, GSIZE_TO_POINTER(stored->chunk.parent));

        if (parent)
            parent->is_parent = true;
    }
    for (const GList *number = numbers; number; number = number->next) {
        struct stored_site *stored = g_hash_table_lookup(store->sites, number->data);

        if (stored->chunk.site == 0)
            continue;
        uint32_t index = intern_site(store->trace, describe(store, stored, symbolizer));
        g_array_set_size(store->site_indices, stored->chunk.site + 1);
        g_array_index(store->site_indices, uint32_t, stored->chunk.site) = index;
    }
}
