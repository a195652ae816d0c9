#include "analysis/estimate/sample_sites.h"

#include "analysis/estimate/runtime_calls.h"
#include "analysis/estimate/serial_places.h"
#include "trace/dropped.h"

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

/* By the lines of the innermost body alone: those that led to it lie in other constructs. */
static const struct site_ledger *site_of_stack(const GPtrArray *bodies,
                                               const struct stack_frame *frame)
{
    const struct stack_frame *region_caller = stack_region_caller(frame);
    bool is_in_body = false;

    for (; frame != region_caller; frame = frame->caller) {
        const struct code *code = frame->code;

        if (is_in_body && code_is_runtime(code))
            break;
        for (const struct code_line *line = code->lines; line < code->lines + code->line_count;
             line++) {
            const struct site_ledger *site = line->is_own ? site_around(bodies, line) : NULL;

            if (site)
                return site;
            is_in_body |= line->is_own;
        }
    }
    return NULL;
}

/* What a stack says by itself. */
struct guess {
    const struct site_ledger *site;
    bool is_in_runtime; /* and not for a service that the program asked for */
    bool waits;
};

static struct guess *guess_at(const GPtrArray *bodies, const struct stack_sample *sample)
{
    struct guess *guess = g_new0(struct guess, 1);
    struct call_path path;

    call_path_read(&path, sample->frame, (struct region_entry){0});
    guess->site = site_of_stack(bodies, sample->frame);
    guess->is_in_runtime = path.is_in_runtime && !path.is_users_call;
    guess->waits = call_path_may_wait(&path) ||
                   (path.is_in_mpi && process_can_see(sample->lane->process, CAPABILITY_MPI_CALLS));
    return guess;
}

struct guesser {
    const struct ledger *ledger;
    struct site_mix *mix;
    struct runtime_calls *calls;
};

static uint32_t draw_site(const struct guesser *guesser, const struct stack_sample *sample,
                          enum mix_measure measure)
{
    const size_t next_kept = process_kept_at(sample->lane->process, sample->time_ns);

    return next_kept > 0 ? site_mix_draw(guesser->mix, next_kept - 1, measure) : NO_REGION;
}

static void place_in_construct(const struct guesser *guesser, const struct stack_sample *sample,
                               const struct guess *guess, struct sample_state *state)
{
    const uint32_t site =
        guess->site ? guess->site->profile.site->index : draw_site(guesser, sample, MIX_WORK);

    state->code_site = state->served_site = site;
    state->site = site == NO_REGION ? NULL : guesser->ledger->sites[site];
    state->is_work &= site != NO_REGION;
}

static void place_in_runtime(const struct guesser *guesser, const struct stack_sample *sample,
                             struct sample_state *state)
{
    const struct runtime_call call = runtime_calls_judge(guesser->calls, sample->frame);

    state->is_work = call.is_work;
    if (call.creates_task) {
        /* The line is that of the new task, but the time is its creator's. */
        const uint32_t creator = draw_site(guesser, sample, MIX_TASKS_CREATED);

        state->code_site = creator == NO_REGION ? state->code_site : creator;
    } else if (call.like) {
        state->code_site = call.like->code_site;
        state->served_site = call.like->served_site;
    } else if (call.begins_loop && state->site && state->site->profile.region) {
        state->code_site = state->served_site = state->site->profile.region->index;
    }
}

static bool is_serial(const struct stack_sample *sample)
{
    return sample->lane->role == ROLE_INITIAL && !stack_region_caller(sample->frame);
}

static void place_serial_samples(const struct replay_job *job, const struct ledger *ledger)
{
    struct serial_places *places = serial_places_new(job, ledger);

    for (size_t i = 0; i < job->samples->count; i++) {
        const struct stack_sample *sample = &job->samples->all[i];
        struct sample_state *state = &job->sample_states[i];
        const struct stretch *stretch = !state->is_known && is_serial(sample)
                                            ? serial_places_find(places, sample->frame)
                                            : NULL;

        if (!stretch)
            continue;
        state->site = ledger->outside;
        state->is_serial = true;
        state->after = stretch->after;
        state->before = stretch->before;
    }
    serial_places_free(places);
}

void sample_sites_guess(const struct replay_job *job, const struct ledger *ledger,
                        struct site_mix *mix)
{
    g_autoptr(GPtrArray) bodies = g_ptr_array_new();
    g_autoptr(GHashTable) by_frame = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const struct guesser guesser = {ledger, mix,
                                    runtime_calls_new(job->samples, job->sample_states)};

    for (size_t i = 0; i < ledger->trace->sites->len; i++)
        if (has_body(ledger->sites[i]))
            g_ptr_array_add(bodies, ledger->sites[i]);
    for (size_t i = 0; i < job->samples->count; i++) {
        const struct stack_sample *sample = &job->samples->all[i];
        struct sample_state *state = &job->sample_states[i];

        if (state->is_known)
            continue;
        if (!g_hash_table_contains(by_frame, sample->frame))
            g_hash_table_insert(by_frame, (void *)sample->frame, guess_at(bodies, sample));
        const struct guess *guess = g_hash_table_lookup(by_frame, sample->frame);

        state->is_work = !guess->waits;
        if (is_serial(sample))
            state->code_site = state->served_site = NO_REGION;
        else
            place_in_construct(&guesser, sample, guess, state);
        if (guess->is_in_runtime)
            place_in_runtime(&guesser, sample, state);
    }
    runtime_calls_free(guesser.calls);
    place_serial_samples(job, ledger);
}
