#include "analysis/replay/sample_join.h"

#include "analysis/replay/teams.h"
#include "analysis/replay/threads.h"

/* NULL outside all regions. */
static const struct member *outermost_member(const struct thread *thread)
{
    for (const struct frame *frame = thread->frames; frame <= thread->top; frame++)
        if (frame->member != thread->frames->member)
            return frame->member;
    return NULL;
}

static uint32_t index_of(const struct replay *replay, const struct site_ledger *site)
{
    return site == replay->outside ? NO_REGION : site->profile.site->index;
}

static void join(struct replay *replay, const struct thread *thread, struct sample_state *state)
{
    /* A thread that has called for a construct this lately is taken to be at it again. */
    enum { LATELY_NS = 20000 };
    const bool has_called = thread->called_site && replay->now - thread->called_at < LATELY_NS;
    const struct member *member = outermost_member(thread);
    struct team *team = thread->top->member->team;

    *state = (struct sample_state){
        .is_known = true,
        .is_work = thread->activity == ACTIVITY_WORK,
        .is_primary = member && member->index == 0,
        .is_serial = !replay->active.tail,
        .is_awaited = team->phase.arrived > 0,
        .after = replay->serial.after,
        .before = NO_REGION,
        .region = member ? member->team->site->profile.site : NULL,
        .site = thread->top->site,
        .next_in_phase = team->phase_samples,
        .code_site = index_of(replay, thread->top->site),
        .served_site = index_of(replay, has_called ? thread->called_site : thread->top->site),
    };
    team->phase_samples = state;
}

static bool is_covered(const struct replay *replay, int64_t time_ns)
{
    const struct coverage_piece *piece = coverage_piece_at(replay->coverage, time_ns);

    return piece && piece->start_ns <= time_ns && time_ns >= replay->now_ns &&
           time_ns <= replay->process->end_ns;
}

int64_t sample_join_until(struct replay *replay, int64_t time_ns)
{
    struct sample_join *joining = &replay->sample_join;

    for (; joining->next < joining->samples->count; joining->next++) {
        const struct stack_sample *sample = &joining->samples->all[joining->next];

        if (sample->time_ns >= time_ns)
            return sample->time_ns + 1;
        if (is_covered(replay, sample->time_ns))
            join(replay, thread_of(replay, sample->lane->number), &joining->states[joining->next]);
    }
    return INT64_MAX;
}

void sample_join_end_phase(struct team *team, const struct site_ledger *named_after)
{
    for (; team->phase_samples; team->phase_samples = team->phase_samples->next_in_phase)
        team->phase_samples->phase = named_after;
}

void sample_join_end_serial(struct replay *replay, uint32_t before)
{
    struct sample_join *joining = &replay->sample_join;

    for (; joining->serial_from < joining->next; joining->serial_from++)
        joining->states[joining->serial_from].before = before;
}

void sample_join_begin_call(struct replay *replay, const struct site_ledger *call)
{
    struct sample_join *joining = &replay->sample_join;

    for (size_t i = MAX(joining->call_from, joining->serial_from); i < joining->next; i++)
        if (joining->states[i].is_serial && joining->states[i].is_work)
            joining->states[i].before_call = call->profile.site;
    joining->call_from = joining->next;
}
