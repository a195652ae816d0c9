#include "analysis/hot/hot.h"

#include "analysis/hot/region_entries.h"

/* Fewer say less of an imbalance than all the samples of its site do. */
enum { ENOUGH_AWAITED = 8 };

struct hot {
    GHashTable *paths; /* a set of struct site */
    struct hot_tally *run;
    struct hot_tally *outside;
    GHashTable *by_site;    /* index -> struct hot_tally */
    GHashTable *awaited;    /* likewise */
    GHashTable *by_stretch; /* `stretch_key` -> struct hot_tally */
    int64_t spare_ns;       /* of what can be counted, whatever a crafted file says */
};

static unsigned hash_path(const void *key)
{
    const struct site *site = key;

    return g_direct_hash(site->parent) * 31 + site->line;
}

static gboolean same_path(const void *a, const void *b)
{
    const struct site *left = a;
    const struct site *right = b;

    return left->parent == right->parent && left->line == right->line &&
           g_strcmp0(left->file, right->file) == 0 &&
           g_strcmp0(left->function, right->function) == 0;
}

static GHashTable *tallies_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)hot_tally_free);
}

struct hot *hot_new(void)
{
    struct hot *hot = g_new(struct hot, 1);

    *hot = (struct hot){g_hash_table_new_full(hash_path, same_path, g_free, NULL),
                        hot_tally_new(),
                        hot_tally_new(),
                        tallies_new(),
                        tallies_new(),
                        tallies_new(),
                        INT64_MAX / 2};
    return hot;
}

void hot_free(struct hot *hot)
{
    g_hash_table_unref(hot->by_stretch);
    g_hash_table_unref(hot->awaited);
    g_hash_table_unref(hot->by_site);
    hot_tally_free(hot->outside);
    hot_tally_free(hot->run);
    g_hash_table_unref(hot->paths);
    g_free(hot);
}

const struct site *hot_intern(struct hot *hot, struct site site)
{
    struct site *known = g_hash_table_lookup(hot->paths, &site);

    if (!known) {
        known = g_new(struct site, 1);
        *known = site;
        g_hash_table_add(hot->paths, known);
    }
    return known;
}

static const struct site *intern_path(struct hot *hot, const struct call_path *path)
{
    const struct site *site = NULL;

    for (const struct code_line *line = path->lines + path->count; line-- > path->lines;)
        site = hot_intern(hot, (struct site){.parent = site,
                                             .file = line->file,
                                             .line = line->line,
                                             .function = line->function});
    return site ? site : hot_intern(hot, (struct site){0});
}

static void *stretch_key(uint32_t after, uint32_t before)
{
    return GSIZE_TO_POINTER((uint64_t)after << 32 | before);
}

static void *site_key(const struct site_ledger *site)
{
    const struct site_ledger *named = site->combined_with ? site->combined_with : site;

    return GUINT_TO_POINTER(named->profile.site->index);
}

static void add_under(GHashTable *tallies, void *key, const struct hot_line *line)
{
    if (!g_hash_table_contains(tallies, key))
        g_hash_table_insert(tallies, key, hot_tally_new());
    hot_tally_add(g_hash_table_lookup(tallies, key), line);
}

/* Only a timeline tells which these are, so each counts for those without one too. */
static void add_awaited(struct hot *hot, const struct sample_state *state, struct hot_line line)
{
    int64_t *const times_ns[] = {&line.time_ns,   &line.asleep_ns,   &line.kernel_ns,
                                 &line.atomic_ns, &line.flushing_ns, &line.denormal_ns};
    const int64_t more_ns =
        (int64_t)CLAMP(state->stands_for_more * (double)line.time_ns, 0, (double)hot->spare_ns / 2);

    hot->spare_ns -= more_ns;
    for (size_t i = 0; i < G_N_ELEMENTS(times_ns); i++)
        *times_ns[i] += *times_ns[i] > 0 ? more_ns : 0;
    add_under(hot->awaited, site_key(state->phase), &line);
}

static void add_sample(struct hot *hot, const struct stack_sample *sample,
                       const struct sample_state *state, const struct call_path *path)
{
    const int64_t time_ns = MIN(sample->weight_ns, hot->spare_ns);
    const struct hot_line line = {.site = intern_path(hot, path),
                                  .callee = path->callee,
                                  .library = path->library,
                                  .chore = path->chore,
                                  .time_ns = time_ns,
                                  .asleep_ns = sample->is_asleep ? time_ns : 0,
                                  .kernel_ns = sample->is_in_kernel ? time_ns : 0,
                                  .atomic_ns = path->is_atomic ? time_ns : 0,
                                  .outside_ns = sample->lane ? 0 : time_ns,
                                  .flushing_ns = sample->flushes_denormals ? time_ns : 0,
                                  .denormal_ns = sample->has_met_denormals ? time_ns : 0,
                                  .samples = 1};

    hot->spare_ns -= time_ns;
    hot_tally_add(hot->run, &line);
    if (!sample->lane)
        hot_tally_add(hot->outside, &line);
    if (!state->site)
        return;
    add_under(hot->by_site, site_key(state->site), &line);
    if (state->phase && site_key(state->phase) != site_key(state->site))
        add_under(hot->by_site, site_key(state->phase), &line);
    if (state->is_awaited && state->phase)
        add_awaited(hot, state, line);
    if (state->before_call)
        add_under(hot->by_site, GUINT_TO_POINTER(state->before_call->index), &line);
    if (state->is_serial)
        add_under(hot->by_stretch, stretch_key(state->after, state->before), &line);
}

/*
 * A call of the runtime that is no event is work too: an atomic update, or polling a lock. Without
 * a timeline the stack must tell.
 */
static bool is_at_work(const struct sample_state *state, const struct call_path *path)
{
    if (path->is_in_runtime && !path->is_users_call)
        return false;
    return state->is_known ? state->is_work : !call_path_may_wait(path);
}

static void add_if_at_work(struct hot *hot, const struct stack_sample *sample,
                           const struct sample_state *state, struct region_entry entry,
                           struct interval range)
{
    struct call_path path;

    if (sample->time_ns < range.start_ns || sample->time_ns >= range.end_ns)
        return;
    call_path_read(&path, sample->frame, entry);
    if (!state->is_known && path.is_in_mpi && sample->lane &&
        process_can_see(sample->lane->process, CAPABILITY_MPI_CALLS))
        return;
    if (is_at_work(state, &path))
        add_sample(hot, sample, state, &path);
}

void hot_add_process(struct hot *hot, const struct samples *samples,
                     const struct sample_state *states, struct interval range)
{
    g_autofree struct region_entry *entries = region_entries_find(samples, states);

    for (size_t i = 0; i < samples->count; i++)
        if (lane_is_openmp(samples->all[i].lane))
            add_if_at_work(hot, &samples->all[i], &states[i], entries[i], range);
    for (size_t i = 0; i < samples->outside_count; i++)
        add_if_at_work(hot, &samples->outside[i], &(struct sample_state){0},
                       (struct region_entry){0}, range);
}

const struct hot_tally *hot_tally_of_run(const struct hot *hot)
{
    return hot->run;
}

const struct hot_tally *hot_tally_outside(const struct hot *hot)
{
    return hot->outside;
}

GArray *hot_of_run(const struct hot *hot)
{
    return hot_tally_lines(hot->run);
}

GArray *hot_paths_of_run(const struct hot *hot)
{
    return hot_tally_paths(hot->run);
}

const struct hot_tally *hot_tally_of_site(const struct hot *hot, const struct site *site)
{
    return g_hash_table_lookup(hot->by_site, GUINT_TO_POINTER(site->index));
}

GArray *hot_of_site(const struct hot *hot, const struct site *site)
{
    return hot_tally_lines(hot_tally_of_site(hot, site));
}

/* A line further down a long body must not pass its time on to the directive. */
static bool is_in_source_of(const struct site *at, const struct site *site, unsigned count)
{
    return g_strcmp0(at->file, site->file) == 0 && at->line >= site->line &&
           (at->line - site->line < count || g_strcmp0(at->function, site->function) == 0);
}

void hot_spread_over_source(const struct hot *hot, const struct site *site, int64_t *time_ns,
                            unsigned count)
{
    g_autoptr(GArray) paths = hot_tally_paths(hot_tally_of_site(hot, site));

    for (size_t i = 0; i < paths->len; i++) {
        const struct site *at = hot_line_at(paths, i)->site;

        while (at && !is_in_source_of(at, site, count))
            at = at->parent;
        if (at && at->line - site->line < count)
            time_ns[at->line - site->line] += hot_line_at(paths, i)->time_ns;
    }
}

const struct hot_tally *hot_tally_of_stretch(const struct hot *hot, uint32_t after, uint32_t before)
{
    return g_hash_table_lookup(hot->by_stretch, stretch_key(after, before));
}

const struct hot_tally *hot_tally_awaited(const struct hot *hot, const struct site *site)
{
    const struct hot_tally *tally =
        g_hash_table_lookup(hot->awaited, GUINT_TO_POINTER(site->index));

    return hot_tally_total(tally).samples >= ENOUGH_AWAITED ? tally : NULL;
}

const struct hot_tally *hot_tally_of_finding(const struct hot *hot, const struct finding *finding)
{
    const struct hot_tally *awaited =
        finding->cause == CAUSE_IMBALANCE ? hot_tally_awaited(hot, finding->site) : NULL;

    if (finding->cause == CAUSE_MPI)
        return NULL;
    if (finding_is_about_other_threads(finding) && hot_tally_total(hot->outside).samples > 0)
        return hot->outside;
    if (finding->stretch.is_known)
        return hot_tally_of_stretch(hot, finding->stretch.after, finding->stretch.before);
    return awaited
               ? awaited
               : hot_tally_of_site(hot, finding->profile ? finding->profile->site : finding->site);
}

GArray *hot_of_finding(const struct hot *hot, const struct finding *finding)
{
    return hot_tally_lines(hot_tally_of_finding(hot, finding));
}
