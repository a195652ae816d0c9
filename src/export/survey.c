#include "export/survey.h"

#include <string.h>

#include "trace/merge.h"

struct id_range {
    uint64_t first;
    uint64_t last;
    const void *owner;
};

/* A region whose members are still arriving. */
struct gathering {
    unsigned arrived;
    struct team *team;
};

struct acquisitions {
    GArray *orders; /* uint32_t */
    unsigned given;
};

struct survey {
    GPtrArray *teams;
    GHashTable *known_teams;
    GHashTable *gatherings; /* by region */
    GHashTable *incomplete; /* regions that lack a member in one of the stretches that have them */
    GTree *regions;         /* struct id_range, owned by a team */
    GTree *tasks;           /* struct id_range, owned by a lane */
    GHashTable *mutexes;    /* to their latest struct turn */
    GArray *lanes;          /* struct acquisitions */
};

static const unsigned NOBODY = UINT_MAX;

/* Ranges never overlap, so one that touches another is a search for it. */
static int compare_ranges(const void *a, const void *b, G_GNUC_UNUSED void *context)
{
    const struct id_range *left = a;
    const struct id_range *right = b;

    return (left->first > right->last) - (left->last < right->first);
}

static struct id_range *range_of(GTree *ranges, uint64_t id)
{
    return g_tree_lookup(ranges, &(struct id_range){id, id});
}

static const void *owner_of(GTree *ranges, uint64_t id)
{
    const struct id_range *range = range_of(ranges, id);

    return range ? range->owner : NULL;
}

static void add_id(GTree *ranges, uint64_t id, const void *owner)
{
    if (id == 0 || range_of(ranges, id))
        return;
    struct id_range *range = range_of(ranges, id - 1);

    if (range && range->owner == owner) {
        range->last = id;
        return;
    }
    range = g_new(struct id_range, 1);
    *range = (struct id_range){id, id, owner};
    g_tree_insert(ranges, range, range);
}

static guint hash_team(const void *key)
{
    const struct team *team = key;
    guint hash = 0;

    for (unsigned i = 0; i < team->size; i++)
        hash = hash * 31 + team->lanes[i];
    return hash;
}

static gboolean same_members(const void *a, const void *b)
{
    const struct team *left = a;
    const struct team *right = b;

    return left->size == right->size &&
           memcmp(left->lanes, right->lanes, left->size * sizeof *left->lanes) == 0;
}

static struct gathering *gathering_new(unsigned size)
{
    struct gathering *gathering = g_new0(struct gathering, 1);

    gathering->team = g_malloc(sizeof(struct team) + size * sizeof(unsigned));
    gathering->team->size = size;
    for (unsigned i = 0; i < size; i++)
        gathering->team->lanes[i] = NOBODY;
    return gathering;
}

static void gathering_free(void *gathering)
{
    g_free(((struct gathering *)gathering)->team);
    g_free(gathering);
}

static const struct team *shared_team(struct survey *survey, struct gathering *gathering)
{
    struct team *team = g_hash_table_lookup(survey->known_teams, gathering->team);

    if (team)
        return team;
    team = g_steal_pointer(&gathering->team);
    team->number = survey->teams->len;
    g_ptr_array_add(survey->teams, team);
    g_hash_table_add(survey->known_teams, team);
    return team;
}

static void add_member(struct survey *survey, const struct lane *lane, const struct span *part)
{
    void *region = GSIZE_TO_POINTER(part->region.id);
    struct gathering *gathering = g_hash_table_lookup(survey->gatherings, region);

    if (part->region.size > survey->lanes->len)
        return;
    if (!gathering) {
        gathering = gathering_new((unsigned)part->region.size);
        g_hash_table_insert(survey->gatherings, region, gathering);
    }
    struct team *team = gathering->team;
    if (part->region.index >= team->size || team->lanes[part->region.index] != NOBODY)
        return;
    team->lanes[part->region.index] = lane->number;
    if (++gathering->arrived == team->size) {
        add_id(survey->regions, part->region.id, shared_team(survey, gathering));
        g_hash_table_remove(survey->gatherings, region);
    }
}

static struct turn *latest_turn(struct survey *survey, uint64_t mutex)
{
    struct turn *turn = g_hash_table_lookup(survey->mutexes, GSIZE_TO_POINTER(mutex));

    if (!turn) {
        turn = g_new(struct turn, 1);
        *turn = (struct turn){.mutex = g_hash_table_size(survey->mutexes)};
        g_hash_table_insert(survey->mutexes, GSIZE_TO_POINTER(mutex), turn);
    }
    return turn;
}

static struct acquisitions *acquisitions_of(const struct survey *survey, const struct lane *lane)
{
    return &g_array_index(survey->lanes, struct acquisitions, lane->number);
}

static void follow(struct survey *survey, const struct event *event)
{
    const struct span *span = event->span;

    if (event->edge == EDGE_ACQUIRED) {
        struct turn *turn = latest_turn(survey, span->mutex.id);

        turn->order++;
        g_array_append_val(acquisitions_of(survey, event->lane)->orders, turn->order);
    } else if (span->kind == KIND_TASK_CREATE && event->edge == EDGE_INSTANT) {
        add_id(survey->tasks, span->task_create.id, event->lane);
    } else if (span->kind == KIND_PARALLEL && event->edge == EDGE_BEGIN) {
        add_member(survey, event->lane, span);
    } else if (span->kind == KIND_PARALLEL && event->edge == EDGE_END) {
        /* All parts end at the join, so whoever is missing now will stay so. */
        if (g_hash_table_remove(survey->gatherings, GSIZE_TO_POINTER(span->region.id)))
            g_hash_table_add(survey->incomplete, GSIZE_TO_POINTER(span->region.id));
    }
}

struct survey *survey_new(const struct export_job *job, const struct process *process)
{
    struct survey *survey = g_new(struct survey, 1);

    *survey = (struct survey){
        .teams = g_ptr_array_new_with_free_func(g_free),
        .known_teams = g_hash_table_new(hash_team, same_members),
        .gatherings = g_hash_table_new_full(NULL, NULL, NULL, gathering_free),
        .incomplete = g_hash_table_new(NULL, NULL),
        .regions = g_tree_new_full(compare_ranges, NULL, g_free, NULL),
        .tasks = g_tree_new_full(compare_ranges, NULL, g_free, NULL),
        .mutexes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .lanes = g_array_new(FALSE, FALSE, sizeof(struct acquisitions)),
    };
    for (unsigned i = 0; i < process->lanes->len; i++) {
        struct acquisitions none = {g_array_new(FALSE, FALSE, sizeof(uint32_t))};

        g_array_append_val(survey->lanes, none);
    }

    struct merge *merge = merge_process(process, job->from_ns, job->to_ns);
    for (struct event event; !*job->stop && merge_next(merge, &event);)
        follow(survey, &event);
    merge_free(merge);
    return survey;
}

void survey_free(struct survey *survey)
{
    for (unsigned i = 0; i < survey->lanes->len; i++)
        g_array_unref(g_array_index(survey->lanes, struct acquisitions, i).orders);
    g_array_unref(survey->lanes);
    g_hash_table_unref(survey->mutexes);
    g_tree_unref(survey->tasks);
    g_tree_unref(survey->regions);
    g_hash_table_unref(survey->incomplete);
    g_hash_table_unref(survey->gatherings);
    g_hash_table_unref(survey->known_teams);
    g_ptr_array_unref(survey->teams);
    g_free(survey);
}

const GPtrArray *survey_teams(const struct survey *survey)
{
    return survey->teams;
}

const struct team *survey_team(const struct survey *survey, uint64_t region)
{
    return g_hash_table_contains(survey->incomplete, GSIZE_TO_POINTER(region))
               ? NULL
               : owner_of(survey->regions, region);
}

const struct lane *survey_creator(const struct survey *survey, uint64_t task)
{
    return owner_of(survey->tasks, task);
}

struct turn survey_next_turn(struct survey *survey, const struct lane *lane, uint64_t mutex)
{
    struct acquisitions *own = acquisitions_of(survey, lane);
    struct turn turn = *latest_turn(survey, mutex);

    /* The file may have changed since the survey read it. */
    if (own->given < own->orders->len)
        turn.order = g_array_index(own->orders, uint32_t, own->given++);
    return turn;
}
