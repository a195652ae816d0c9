#include "analysis/estimate/serial_places.h"

#include "analysis/hot/call_path.h"

/* Where the program begins a region. */
struct landmark {
    struct call_path path;
    uint32_t region;
};

struct serial_places {
    const struct ledger *ledger;
    const struct stretch *usual;
    GArray *landmarks;
    GHashTable *found; /* by frame */
};

/* Others are sure to have a timeline. Site 0 stands for the regions that have none. */
static bool recurs(const struct stretch *stretch)
{
    return stretch->after != NO_REGION && stretch->before != NO_REGION &&
           (stretch->count > 1 || stretch->after == 0);
}

/* The one that has most of the serial time that recurs, if there is one. */
static const struct stretch *usual_stretch(const struct ledger *ledger)
{
    const struct stretch *longest = NULL;
    double all_ns = 0;
    size_t position = 0;

    for (const struct stretch *stretch; (stretch = id_table_next(&ledger->stretches, &position));) {
        if (!recurs(stretch))
            continue;
        all_ns += stretch->duration_ns;
        longest = longest && longest->duration_ns >= stretch->duration_ns ? longest : stretch;
    }
    return longest && longest->duration_ns > 0.75 * all_ns ? longest : NULL;
}

static const struct site *region_of(const struct sample_state *state)
{
    if (state->is_known || !state->site)
        return state->region;
    return state->site->runs[KIND_PARALLEL] > 0 ? state->site->profile.site
                                                : state->site->profile.region;
}

struct serial_places *serial_places_new(const struct replay_job *job, const struct ledger *ledger)
{
    struct serial_places *places = g_new(struct serial_places, 1);
    g_autoptr(GHashTable) callers = g_hash_table_new(NULL, NULL);

    *places = (struct serial_places){ledger, usual_stretch(ledger),
                                     g_array_new(FALSE, FALSE, sizeof(struct landmark)),
                                     g_hash_table_new(NULL, NULL)};
    /* A window lacks the stretches between the regions that it never saw. */
    for (size_t i = 0; job->process->dropped->len > 0 && i < job->samples->count; i++) {
        const struct stack_sample *sample = &job->samples->all[i];
        const struct stack_frame *caller = stack_region_caller(sample->frame);
        const struct site *region = region_of(&job->sample_states[i]);

        if (sample->lane->role != ROLE_INITIAL || !caller || !region ||
            !g_hash_table_add(callers, (void *)caller))
            continue;
        struct landmark landmark = {.region = region->index};

        call_path_read(&landmark.path, caller, (struct region_entry){0});
        g_array_append_val(places->landmarks, landmark);
    }
    return places;
}

void serial_places_free(struct serial_places *places)
{
    g_array_unref(places->landmarks);
    g_hash_table_unref(places->found);
    g_free(places);
}

/* By their lines in the function where they part; 0 if there is none. */
static int program_order(const struct call_path *a, const struct call_path *b)
{
    for (unsigned level = 1; level <= MIN(a->count, b->count); level++) {
        const struct code_line *first = &a->lines[a->count - level];
        const struct code_line *second = &b->lines[b->count - level];

        if (g_strcmp0(first->function, second->function) != 0)
            break;
        if (first->line != second->line)
            return first->line < second->line ? -1 : 1;
    }
    return 0;
}

/* The nearest that comes before the path, for a `side` of -1, or after it. */
static uint32_t region_beside(const GArray *landmarks, const struct call_path *path, int side)
{
    const struct landmark *nearest = NULL;

    for (unsigned i = 0; i < landmarks->len; i++) {
        const struct landmark *other = &g_array_index(landmarks, struct landmark, i);

        if (program_order(&other->path, path) == side &&
            (!nearest || program_order(&nearest->path, &other->path) == side))
            nearest = other;
    }
    return nearest ? nearest->region : NO_REGION;
}

/* At the ends of a loop's body, or beside a region that no sample met, only one side fits. */
static const struct stretch *stretch_at(const struct serial_places *places,
                                        const struct stack_frame *frame)
{
    const struct stretch *longest = NULL;
    size_t position = 0;
    struct call_path path;

    call_path_read(&path, frame, (struct region_entry){0});
    const uint32_t after = region_beside(places->landmarks, &path, -1);
    const uint32_t before = region_beside(places->landmarks, &path, 1);

    for (const struct stretch *stretch;
         (stretch = id_table_next(&places->ledger->stretches, &position));)
        if (recurs(stretch) && (stretch->after == after || stretch->before == before) &&
            (!longest || stretch->duration_ns > longest->duration_ns))
            longest = stretch;
    return longest ? longest : places->usual;
}

const struct stretch *serial_places_find(struct serial_places *places,
                                         const struct stack_frame *frame)
{
    if (!g_hash_table_contains(places->found, frame))
        g_hash_table_insert(places->found, (void *)frame, (void *)stretch_at(places, frame));
    return g_hash_table_lookup(places->found, frame);
}
