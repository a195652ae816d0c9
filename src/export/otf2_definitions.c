#include "export/otf2_definitions.h"

#include "analysis/places.h"
#include "export/details.h"
#include "export/otf2_mpi.h"
#include "trace/communication.h"

enum { ROOT_NODE = 0, ALL_LOCATIONS = 0, RANK_LOCATIONS = 1, TICKS_PER_SECOND = 1000000000 };

struct communicator {
    OTF2_CommRef reference;
    GArray *members;    /* uint64_t: places among the locations, or for MPI among the ranks */
    uint64_t id;        /* MPI's; 0 for a team */
    GHashTable *places; /* MPI's: world rank -> its place among the members, plus 1 */
};

/* The tables give each key's reference. */
struct definitions {
    OTF2_GlobalDefWriter *writer;
    struct places *places;
    GHashTable *strings;
    GHashTable *regions;     /* by slice key; readers build the call paths themselves */
    GHashTable *hosts;       /* by string */
    GPtrArray *teams;        /* struct communicator, MPI's among them */
    GArray *locations;       /* OTF2_LocationRef, of all lanes so far */
    GArray *ranks;           /* likewise, of each rank's first */
    GHashTable *rank_places; /* world rank -> its place in that, plus 1 */
    struct id_table mpi;     /* id -> struct communicator */
    unsigned first_team;     /* of the last process */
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

static void communicator_free(void *data)
{
    struct communicator *communicator = data;

    g_clear_pointer(&communicator->places, g_hash_table_unref);
    g_array_unref(communicator->members);
    g_free(communicator);
}

static struct communicator *add_communicator(struct definitions *definitions, uint64_t id)
{
    struct communicator *communicator = g_new(struct communicator, 1);

    *communicator = (struct communicator){definitions->teams->len,
                                          g_array_new(FALSE, FALSE, sizeof(uint64_t)), id};
    g_ptr_array_add(definitions->teams, communicator);
    return communicator;
}

/* An archive has one world, so of a rank's MPI programs only the first has MPI events. */
static bool is_rank(const struct process *process)
{
    return process->communication && process->communication->generation == 0 &&
           process->lanes->len > 0;
}

static void list_ranks(struct definitions *definitions, const struct run *run)
{
    for (OTF2_LocationRef i = 0; i < run->processes->len; i++) {
        if (!is_rank(run_process(run, i)))
            continue;
        g_array_append_val(definitions->ranks, i);
        g_hash_table_insert(definitions->rank_places,
                            GINT_TO_POINTER(run_process(run, i)->communication->rank),
                            GUINT_TO_POINTER(definitions->ranks->len));
    }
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
        .teams = g_ptr_array_new_with_free_func(communicator_free),
        .locations = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef)),
        .ranks = g_array_new(FALSE, FALSE, sizeof(OTF2_LocationRef)),
        .rank_places = g_hash_table_new(NULL, NULL),
    };
    list_ranks(definitions, run);
    OTF2_GlobalDefWriter_WriteClockProperties(
        writer, TICKS_PER_SECOND, 0, (uint64_t)run->duration_ns,
        run->epoch_ns > 0 ? (uint64_t)run->epoch_ns : OTF2_UNDEFINED_TIMESTAMP);
    string(definitions, ""); /* some readers expect it first */
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_OPENMP, string(definitions, "OpenMP"),
                                       OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    if (definitions->ranks->len > 0)
        OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, string(definitions, "MPI"),
                                           OTF2_PARADIGM_CLASS_PROCESS);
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
                        OTF2_GroupType type, OTF2_Paradigm paradigm, const GArray *members)
{
    OTF2_GlobalDefWriter_WriteGroup(definitions->writer, group, name, type, paradigm,
                                    OTF2_GROUP_FLAG_NONE, members->len, (void *)members->data);
}

/* A team too is a communicator, whose group lists places in the group of all locations. */
static void write_communicators(struct definitions *definitions)
{
    const bool has_ranks = definitions->ranks->len > 0;

    write_group(definitions, ALL_LOCATIONS, string(definitions, "OpenMP threads"),
                OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, definitions->locations);
    if (has_ranks)
        write_group(definitions, RANK_LOCATIONS, string(definitions, "MPI ranks"),
                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, definitions->ranks);
    for (OTF2_CommRef i = 0; i < definitions->teams->len; i++) {
        const struct communicator *communicator = definitions->teams->pdata[i];
        g_autofree char *text =
            g_strdup_printf("%s %u", communicator->id ? "communicator" : "team", i);
        OTF2_StringRef name =
            string(definitions, communicator->id == WORLD_COMMUNICATOR ? "MPI_COMM_WORLD" : text);
        OTF2_GroupRef group = (has_ranks ? RANK_LOCATIONS : ALL_LOCATIONS) + 1 + i;

        write_group(definitions, group, name, OTF2_GROUP_TYPE_COMM_GROUP,
                    communicator->id ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_OPENMP,
                    communicator->members);
        OTF2_GlobalDefWriter_WriteComm(definitions->writer, i, name, group, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
    }
}

void definitions_finish(struct definitions *definitions)
{
    if (definitions->teams->len > 0)
        write_communicators(definitions);
    id_table_clear(&definitions->mpi, NULL);
    g_hash_table_unref(definitions->rank_places);
    g_array_unref(definitions->ranks);
    g_array_unref(definitions->locations);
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
    if (kind == KIND_MPI)
        return OTF2_PARADIGM_MPI;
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

    OTF2_GlobalDefWriter_WriteRegion(
        definitions->writer, region, name, site->call ? string(definitions, site->call) : name,
        description, site->call ? otf2_mpi_role(site->call) : role_of(slice),
        paradigm_of(slice->span.kind), OTF2_REGION_FLAG_NONE, file, site->line, site->line);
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

void definitions_add_teams(struct definitions *definitions, const GPtrArray *teams)
{
    definitions->first_team = definitions->teams->len;
    for (unsigned i = 0; i < teams->len; i++) {
        const struct team *team = teams->pdata[i];
        GArray *members = add_communicator(definitions, 0)->members;

        for (unsigned index = 0; index < team->size; index++)
            g_array_append_val(members,
                               (uint64_t){definitions->locations->len + team->lanes[index]});
    }
}

OTF2_CommRef definitions_team(const struct definitions *definitions, const struct team *team)
{
    return definitions->first_team + team->number;
}

/* As Score-P numbers them: Scalasca takes a thread's number from the upper half. */
OTF2_LocationRef definitions_location(const struct definitions *definitions,
                                      const struct lane *lane)
{
    return (OTF2_LocationRef)lane->number << 32 | (definitions->processes - 1);
}

void definitions_add_location(struct definitions *definitions, const struct lane *lane,
                              uint64_t events)
{
    const OTF2_LocationRef location = definitions_location(definitions, lane);

    g_array_append_val(definitions->locations, location);
    OTF2_GlobalDefWriter_WriteLocation(
        definitions->writer, location, string(definitions, lane->name),
        OTF2_LOCATION_TYPE_CPU_THREAD, events, definitions->processes - 1);
}

static struct communicator *add_mpi_communicator(struct definitions *definitions,
                                                 const struct process *process, uint64_t id)
{
    g_autoptr(GArray) ranks = communicator_members(process, id);

    if (!ranks)
        return NULL;
    struct communicator *communicator = add_communicator(definitions, id);

    communicator->places = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < ranks->len; i++) {
        void *rank = GINT_TO_POINTER(g_array_index(ranks, int, i));
        const uint64_t place =
            GPOINTER_TO_UINT(g_hash_table_lookup(definitions->rank_places, rank));

        if (place == 0)
            continue;
        g_array_append_val(communicator->members, (uint64_t){place - 1});
        g_hash_table_insert(communicator->places, rank,
                            GUINT_TO_POINTER(communicator->members->len));
    }
    id_table_insert(&definitions->mpi, id, communicator);
    return communicator;
}

bool definitions_communicator(struct definitions *definitions, const struct process *process,
                              const struct span *envelope, OTF2_CommRef *communicator,
                              uint32_t *peer)
{
    const uint64_t id = envelope->envelope.communicator;
    const struct communicator *found = id_table_find(&definitions->mpi, id);

    if (!is_rank(process) || id == 0 ||
        (!found && !(found = add_mpi_communicator(definitions, process, id))))
        return false;
    const unsigned place = GPOINTER_TO_UINT(
        g_hash_table_lookup(found->places, GSIZE_TO_POINTER(envelope->envelope.peer_plus_one - 1)));

    *communicator = found->reference;
    *peer = place ? place - 1 : OTF2_UNDEFINED_UINT32;
    return true;
}
