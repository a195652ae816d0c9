#include "export/otf2_definitions.h"

#include "analysis/places.h"
#include "export/details.h"

enum { ROOT_NODE = 0, ALL_LOCATIONS = 0, TICKS_PER_SECOND = 1000000000 };

/* The tables give each key's reference. */
struct definitions {
    OTF2_GlobalDefWriter *writer;
    struct places *places;
    GHashTable *strings;
    GHashTable *regions; /* by slice key; readers build the call paths themselves */
    GHashTable *hosts;   /* by string */
    GPtrArray *teams;    /* each a GArray of locations */
    unsigned first_team; /* of the last process */
    unsigned processes;
};

static bool look_up(GHashTable *table, const void *key, uint32_t *reference)
{
    void *value = NULL;
    bool found = g_hash_table_lookup_extended(table, key, NULL, &value);

    *reference = found ? GPOINTER_TO_UINT(value) : g_hash_table_size(table);
    return found;
}

static OTF2_StringRef string(struct definitions *definitions, const char *text)
{
    g_autofree char *valid = export_text(text ? text : "");
    OTF2_StringRef reference = 0;

    if (!look_up(definitions->strings, valid, &reference)) {
        OTF2_GlobalDefWriter_WriteString(definitions->writer, reference, valid);
        g_hash_table_insert(definitions->strings, g_steal_pointer(&valid),
                            GUINT_TO_POINTER(reference));
    }
    return reference;
}

struct definitions *definitions_new(OTF2_GlobalDefWriter *writer, const struct run *run)
{
    struct definitions *definitions = g_new(struct definitions, 1);

    *definitions = (struct definitions){
        .writer = writer,
        .places = places_new(run->trace),
        .strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .regions = g_hash_table_new(NULL, NULL),
        .hosts = g_hash_table_new(NULL, NULL),
        .teams = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
    };
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, TICKS_PER_SECOND, 0, (uint64_t)run->duration_ns,
        run->epoch_ns > 0 ? (uint64_t)run->epoch_ns : OTF2_UNDEFINED_TIMESTAMP);
    string(definitions, ""); /* some readers expect it first */
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP, string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    OTF2_StringRef machine = string(definitions, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, ROOT_NODE, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (unsigned i = 0; i < DETAIL_COUNT; i++) {
        OTF2_StringRef name = string(definitions, DETAILS[i].name);

        OTF2_GlobalDefWriter_WriteAttribute(
            writer, i, name, string(definitions, DETAILS[i].meaning), OTF2_TYPE_INT64);
    }
    return definitions;
}

static void write_group(struct definitions *definitions, OTF2_GroupRef group, OTF2_StringRef name,
                        OTF2_GroupType type, const GArray *members)
{
    OTF2_GlobalDefWriter_WriteGroup(definitions->writer, group, name, type, OTF2_PARADIGM_OPENMP,
                                    OTF2_GROUP_FLAG_NONE, members->len, (void *)members->data);
}

/* A team is a communicator, whose group lists places in the group of all locations. */
static void write_teams(struct definitions *definitions, uint64_t locations)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));

    for (OTF2_LocationRef location = 0; location < locations; location++)
        g_array_append_val(all, location);
    write_group(definitions, ALL_LOCATIONS, string(definitions, "OpenMP threads"),
                OTF2_GROUP_TYPE_COMM_LOCATIONS, all);
    g_array_unref(all);

    for (OTF2_CommRef team = 0; team < definitions->teams->len; team++) {
        g_autofree char *text = g_strdup_printf("team %u", team);
        OTF2_StringRef name = string(definitions, text);
        OTF2_GroupRef group = ALL_LOCATIONS + 1 + team;

        write_group(definitions, group, name, OTF2_GROUP_TYPE_COMM_GROUP,
                    definitions->teams->pdata[team]);
        OTF2_GlobalDefWriter_WriteComm(definitions->writer, team, name, group, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
    }
}

void definitions_finish(struct definitions *definitions, uint64_t locations)
{
    if (definitions->teams->len > 0)
        write_teams(definitions, locations);
    g_ptr_array_unref(definitions->teams);
    g_hash_table_unref(definitions->strings);
    g_hash_table_unref(definitions->regions);
    g_hash_table_unref(definitions->hosts);
    places_free(definitions->places);
    g_free(definitions);
}

static OTF2_RegionRole role_of(const struct slice *slice)
{
    static const OTF2_RegionRole roles[KIND_COUNT] = {
        [KIND_PARALLEL] = OTF2_REGION_ROLE_PARALLEL,
        [KIND_BARRIER] = OTF2_REGION_ROLE_BARRIER,
        [KIND_CRITICAL] = OTF2_REGION_ROLE_CRITICAL_SBLOCK,
        [KIND_LOOP] = OTF2_REGION_ROLE_LOOP,
        [KIND_CHUNK] = OTF2_REGION_ROLE_CODE,
        [KIND_SECTION] = OTF2_REGION_ROLE_SECTION,
        [KIND_SINGLE] = OTF2_REGION_ROLE_SINGLE,
        [KIND_LOCK] = OTF2_REGION_ROLE_CODE,
        [KIND_TASK] = OTF2_REGION_ROLE_TASK,
        [KIND_TASKWAIT] = OTF2_REGION_ROLE_TASK_WAIT,
        [KIND_TASKGROUP] = OTF2_REGION_ROLE_CODE,
        [KIND_ORDERED] = OTF2_REGION_ROLE_ORDERED_SBLOCK,
        [KIND_MASKED] = OTF2_REGION_ROLE_MASTER,
        [KIND_USER] = OTF2_REGION_ROLE_CODE,
        [KIND_MARK] = OTF2_REGION_ROLE_ARTIFICIAL,
        [KIND_FORK] = OTF2_REGION_ROLE_THREAD_CREATE,
        [KIND_SECTIONS] = OTF2_REGION_ROLE_SECTIONS,
        [KIND_TASKGROUP_WAIT] = OTF2_REGION_ROLE_TASK_WAIT,
        [KIND_TASK_CREATE] = OTF2_REGION_ROLE_TASK_CREATE,
        [KIND_FLUSH] = OTF2_REGION_ROLE_ARTIFICIAL,
        [KIND_MPI] = OTF2_REGION_ROLE_FUNCTION,
    };
    static const OTF2_RegionRole waits[KIND_COUNT] = {
        [KIND_CRITICAL] = OTF2_REGION_ROLE_CRITICAL,
        [KIND_LOCK] = OTF2_REGION_ROLE_WRAPPER,
        [KIND_ORDERED] = OTF2_REGION_ROLE_ORDERED,
    };

    if (span_is_implicit_barrier(&slice->span))
        return OTF2_REGION_ROLE_IMPLICIT_BARRIER;
    return (slice->waiting ? waits : roles)[slice->span.kind];
}

static OTF2_Paradigm paradigm_of(enum kind kind)
{
    if (kind == KIND_USER || kind == KIND_MARK)
        return OTF2_PARADIGM_USER;
    return kind == KIND_FLUSH ? OTF2_PARADIGM_MEASUREMENT_SYSTEM : OTF2_PARADIGM_OPENMP;
}

OTF2_RegionRef definitions_region(struct definitions *definitions, const struct slice *slice)
{
    const struct site *site = places_of(definitions->places, slice->span.site);
    void *key = slice_key(slice, site->index);
    OTF2_RegionRef region = 0;

    if (look_up(definitions->regions, key, &region))
        return region;
    g_autofree char *text = slice_name(slice, site);
    OTF2_StringRef name = string(definitions, text);
    OTF2_StringRef description = string(definitions, site->name ? site->device : site->function);
    OTF2_StringRef file = string(definitions, site->file);

    OTF2_GlobalDefWriter_WriteRegion(definitions->writer, region, name, name, description,
                                     role_of(slice), paradigm_of(slice->span.kind),
                                     OTF2_REGION_FLAG_NONE, file, site->line, site->line);
    g_hash_table_insert(definitions->regions, key, GUINT_TO_POINTER(region));
    return region;
}

static OTF2_SystemTreeNodeRef host_node(struct definitions *definitions, const char *host)
{
    OTF2_StringRef name = string(definitions, host && *host ? host : "unknown");
    uint32_t index = 0;

    if (!look_up(definitions->hosts, GUINT_TO_POINTER(name), &index)) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions->writer, ROOT_NODE + 1 + index, name,
                                                 string(definitions, "node"), ROOT_NODE);
        g_hash_table_insert(definitions->hosts, GUINT_TO_POINTER(name), GUINT_TO_POINTER(index));
    }
    return ROOT_NODE + 1 + index;
}

void definitions_add_process(struct definitions *definitions, const struct process *process)
{
    g_autofree char *name = export_process_name(process);
    OTF2_SystemTreeNodeRef node = host_node(definitions, process->host);

    OTF2_GlobalDefWriter_WriteLocationGroup(
        definitions->writer, definitions->processes++, string(definitions, name),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
}

void definitions_add_teams(struct definitions *definitions, const GPtrArray *teams,
                           OTF2_LocationRef first_location)
{
    definitions->first_team = definitions->teams->len;
    for (unsigned i = 0; i < teams->len; i++) {
        const struct team *team = teams->pdata[i];
        GArray *members = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef));

        for (unsigned index = 0; index < team->size; index++) {
            OTF2_LocationRef location = first_location + team->lanes[index];

            g_array_append_val(members, location);
        }
        g_ptr_array_add(definitions->teams, members);
    }
}

OTF2_CommRef definitions_team(const struct definitions *definitions, const struct team *team)
{
    return definitions->first_team + team->number;
}

void definitions_add_location(struct definitions *definitions, OTF2_LocationRef location,
                              const char *name, uint64_t events)
{
    OTF2_GlobalDefWriter_WriteLocation(definitions->writer, location, string(definitions, name),
                                       OTF2_LOCATION_TYPE_CPU_THREAD, events,
                                       definitions->processes - 1);
}
