#include "core/sites.h"

#include "core/hooks.h"
#include "guest/modules.h"

enum { MODULE_SHIFT = 48, NAME_QUALIFIERS = 1 << 30 };

struct site_watch site_watch;

/* All under the recorder's lock. */
static struct table sites;
static struct table modules;
static struct table modules_announced;
static struct table definitions;
static uint32_t site_count;
static uint32_t module_count;

bool sites_init(void)
{
    site_count = module_count = 0;
    return table_init(&sites) && table_init(&modules) && table_init(&modules_announced) &&
           table_init(&definitions);
}

void sites_look_for_unloads(void)
{
    const uint64_t unloads = modules_unloaded();

    if (unloads > site_watch.unloads)
        site_watch.unloads = unloads;
}

/* FNV-1a; never 0. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (const uint8_t *byte = data; size > 0; size--, byte++)
        hash = (hash ^ *byte) * UINT64_C(0x100000001b3);
    return hash | UINT64_C(1) << 63;
}

/* The same file loaded again, wherever, is the same module. */
static uint32_t module_number(struct module *module)
{
    const uint64_t key = hash_bytes(hash_bytes(1, module->path, strlen(module->path) + 1),
                                    module->build_id, module->build_id_bytes);
    const uint32_t known = (uint32_t)table_get(&modules, key, 0);

    if (known || module_count == MAX_MODULES - 1)
        return known;
    module_find_file(module);
    table_put(&modules, key, 0, ++module_count);
    storage_describe(
        &(struct metadata){CHUNK_MODULE, .module = {module_count,
                                                    module->load_address,
                                                    {module->build_id, module->build_id_bytes},
                                                    module->path}});
    if (!module->is_executable)
        site_watch.is_needed = true;
    return module_count;
}

static uint64_t qualifier_of(const struct site_chunk *chunk)
{
    return site_call_qualifier(chunk->parent, chunk->type,
                               chunk->type == SITE_CALL ? chunk->name : NULL);
}

static uint32_t number_site(uint64_t key, struct site_chunk chunk)
{
    const uint64_t qualifier = qualifier_of(&chunk);
    const uint32_t known = (uint32_t)table_get(&sites, key, qualifier);

    if (known)
        return known;
    if (site_count == MAX_SITES - 1) {
        SAY_ONCE("over %d sites and names: further ones are recorded as unknown", MAX_SITES - 1);
        return 0;
    }
    chunk.site = ++site_count;
    table_put(&sites, key, qualifier, site_count);
    storage_describe(&(struct metadata){CHUNK_SITE, .site = chunk});
    return site_count;
}

static void announce(const struct module *module, const void *address)
{
    const uint64_t unloads = modules_unloaded();

    if (table_get(&modules_announced, module->range.start, 0) == unloads + 1)
        return;
    table_put(&modules_announced, module->range.start, 0, unloads + 1);
    hooks_cover_module(address);
}

/* `place` is the chunk's body if it has one, and else its address. */
static uint32_t number_code(const void *place, struct site_chunk chunk)
{
    static struct module module;

    if (module_at(place, &module)) {
        announce(&module, place);
        chunk.module = module_number(&module);
        /* A jump from another module, or from the runtime, leaves no call to go by. */
        if (!range_has(module.range, (const void *)chunk.address))
            chunk.address = chunk.body + 1;
        chunk.address -= module.load_address;
        chunk.body -= chunk.body ? module.load_address : 0;
    }
    return number_site(chunk.module << MODULE_SHIFT ^ site_chunk_place(&chunk), chunk);
}

static uint32_t learn(struct thread *thread, const void *place, struct site_chunk chunk)
{
    struct visit visit;

    if (!recorder_lock(&visit))
        return 0;
    const uint32_t site =
        chunk.type == SITE_NAMED ? number_site((uintptr_t)place, chunk) : number_code(place, chunk);
    if (site)
        table_put(&thread->sites, (uintptr_t)place, qualifier_of(&chunk), site);
    recorder_unlock(&visit);
    return site;
}

uint32_t site_learn(struct thread *thread, const void *place, uint32_t parent, enum site_type type)
{
    const struct omptlog_definition *definition = place;
    struct site_chunk chunk = {.parent = parent, .type = type};

    if (type == SITE_NAMED) {
        chunk.name = definition->name;
        chunk.device = definition->device;
    } else {
        chunk.address = (uintptr_t)place;
    }
    return learn(thread, place, chunk);
}

uint32_t site_learn_body(struct thread *thread, const void *body, const void *address,
                         uint32_t parent, enum site_type type)
{
    return learn(thread, body,
                 (struct site_chunk){.parent = parent,
                                     .type = type,
                                     .address = (uintptr_t)address,
                                     .body = (uintptr_t)body});
}

uint32_t site_learn_call(struct thread *thread, const void *address, uint32_t parent,
                         const char *function)
{
    return learn(
        thread, address,
        (struct site_chunk){
            .parent = parent, .type = SITE_CALL, .address = (uintptr_t)address, .name = function});
}

struct name_key {
    const char *name;
    const char *device;
    uint64_t hash;
    uint64_t qualifier; /* beyond any site's; counts up past names with the same hash */
};

static const struct omptlog_definition *find_definition(const struct table *table,
                                                        struct name_key *key)
{
    for (key->qualifier = NAME_QUALIFIERS;; key->qualifier++) {
        const struct omptlog_definition *found =
            (const struct omptlog_definition *)table_get(table, key->hash, key->qualifier);

        if (!found || (strncmp(found->name, key->name, MAX_NAME_BYTES) == 0 &&
                       strncmp(found->device, key->device, MAX_NAME_BYTES) == 0))
            return found;
    }
}

static const struct omptlog_definition *add_definition(const struct name_key *key)
{
    struct omptlog_definition *definition =
        definitions.count < MAX_SITES ? guest_allocate(sizeof *definition) : NULL;

    if (!definition || !(definition->name = guest_copy(key->name, MAX_NAME_BYTES)) ||
        !(definition->device = guest_copy(key->device, MAX_NAME_BYTES))) {
        SAY_ONCE("no room for more than %u names: further ones are not recorded",
                 definitions.count);
        return NULL;
    }
    table_put(&definitions, key->hash, key->qualifier, (uintptr_t)definition);
    return definition;
}

const struct omptlog_definition *site_define(struct thread *thread, const char *name,
                                             const char *device)
{
    const uint64_t hash = hash_bytes(hash_bytes(1, name, strnlen(name, MAX_NAME_BYTES)), device,
                                     strnlen(device, MAX_NAME_BYTES));
    struct name_key own = {name, device, hash};
    struct name_key shared = own;
    const struct omptlog_definition *definition =
        thread ? find_definition(&thread->sites, &own) : NULL;
    struct visit visit;

    if (definition || !recorder_lock(&visit))
        return definition;
    definition = find_definition(&definitions, &shared);
    if (!definition)
        definition = add_definition(&shared);
    if (definition && thread)
        table_put(&thread->sites, hash, own.qualifier, (uintptr_t)definition);
    recorder_unlock(&visit);
    return definition;
}
