#include "analysis/estimate/sample_sites.h"

#include "analysis/hot/call_path.h"

/* Its code starts at its line. Where a mutex or a single ends, lines cannot tell. */
static bool has_body(const struct site_ledger *site)
{
    return site && site->profile.site->file &&
           (site->phases > 0 || site->runs[KIND_PARALLEL] > 0 || site->runs[KIND_LOOP] > 0 ||
            site->runs[KIND_SECTIONS] > 0 || site->runs[KIND_TASK] > 0);
}

/* The last one before the line, in its function. */
static const struct site_ledger *site_around(const GPtrArray *bodies, const struct code_line *line)
{
    const struct site_ledger *best = NULL;

    for (unsigned i = 0; i < bodies->len; i++) {
        const struct site_ledger *site = bodies->pdata[i];
        const struct site *code = site->profile.site;

        if (code->line <= line->line && (!best || code->line > best->profile.site->line) &&
            g_strcmp0(code->function, line->function) == 0 &&
            g_strcmp0(code->file, line->file) == 0)
            best = site;
    }
    return best;
}

struct guess {
    const struct site_ledger *site;
    bool may_wait;
};

static struct guess *guess_at(const GPtrArray *bodies, const struct stack_frame *frame)
{
    struct guess *guess = g_new0(struct guess, 1);
    struct call_path path;

    call_path_read(&path, frame, (struct region_entry){0});
    guess->may_wait = call_path_may_wait(&path);
    for (unsigned i = 0; !guess->site && i < path.count; i++)
        guess->site = site_around(bodies, &path.lines[i]);
    return guess;
}

/* The one that has most of the serial time that recurs, if there is one. */
static const struct stretch *usual_stretch(const struct ledger *ledger)
{
    const struct stretch *longest = NULL;
    double all_ns = 0;
    size_t position = 0;

    for (const struct stretch *stretch; (stretch = id_table_next(&ledger->stretches, &position));) {
        if (stretch->after == NO_REGION || stretch->before == NO_REGION ||
            (stretch->count == 1 && stretch->after != 0))
            continue;
        all_ns += stretch->duration_ns;
        longest = longest && longest->duration_ns >= stretch->duration_ns ? longest : stretch;
    }
    return longest && longest->duration_ns > 0.75 * all_ns ? longest : NULL;
}

void sample_sites_guess(const struct samples *samples, struct sample_state *states,
                        const struct ledger *ledger)
{
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    g_autoptr(GHashTable) by_frame = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct stretch *usual = usual_stretch(ledger);

    for (size_t i = 0; i < ledger->trace->sites->len; i++)
        if (has_body(ledger->sites[i]))
            g_ptr_array_add(bodies, ledger->sites[i]);
    for (size_t i = 0; i < samples->count; i++) {
        void *frame = (void *)samples->all[i].frame;
        struct sample_state *state = &states[i];

        if (!g_hash_table_contains(by_frame, frame))
            g_hash_table_insert(by_frame, frame, guess_at(bodies, frame));
        const struct guess *guess = g_hash_table_lookup(by_frame, frame);
        const bool is_serial =
            samples->all[i].lane->role == ROLE_INITIAL && !stack_region_caller(frame);

        state->is_told_by_stack = !guess->may_wait && (is_serial || guess->site);
        if (state->is_known)
            continue;
        state->is_work = state->is_told_by_stack;
        state->site = is_serial ? (usual ? ledger->outside : NULL) : guess->site;
        state->code_site = state->served_site =
            !is_serial && guess->site ? guess->site->profile.site->index : NO_REGION;
        state->is_serial = is_serial && usual;
        if (state->is_serial) {
            state->after = usual->after;
            state->before = usual->before;
        }
    }
}
