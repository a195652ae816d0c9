#include "analysis/replay/floors.h"

#include "analysis/replay/tasks.h"
#include "analysis/replay/teams.h"

/* Another thread could have taken it, so it does not follow what this one did before. */
void floor_begin_solo(struct frame *frame)
{
    struct path *own = &frame->task->path;
    struct path *team = &frame->member->team->path;

    team->rigid_ns = MAX(team->rigid_ns, own->rigid_ns);
    own->rigid_ns = 0;
    frame->is_rigid = true;
    if (!frame->member->team->phase.floor.solo)
        frame->member->team->phase.floor.solo = frame->site;
}

void floor_end_solo(const struct frame *frame)
{
    struct phase_floor *floor = &frame->member->team->phase.floor;

    if (frame->task->path.rigid_ns > floor->solo_ns) {
        floor->solo = frame->site;
        floor->solo_ns = frame->task->path.rigid_ns;
    }
}

void floor_note_endless_single(const struct thread *thread, const struct site *site)
{
    struct team *team = thread->top->member->team;

    if (team->size != 1)
        return;
    team->phase.floor.endless_single = site;
    team->phase.floor.work_before_single_ns = thread->spent_ns[CLASS_WORK];
}

/* Unless the barrier is the single's own, a static loop may lie between them. */
static int64_t endless_single_ns(const struct team *team)
{
    const struct phase_floor *floor = &team->phase.floor;
    const struct site *single = floor->endless_single;

    if (!single || !single->file || floor->hides_work || !team->phase.barrier_site)
        return 0;
    const struct site *barrier = team->phase.barrier_site->profile.site;

    return barrier->line == single->line && g_strcmp0(barrier->file, single->file) == 0
               ? team->members->thread->spent_ns[CLASS_WORK] - floor->work_before_single_ns
               : 0;
}

static void add_floor(struct site_ledger *site, double floor_ns, double work_ns)
{
    site->floor_ns += floor_ns;
    site->floored_work_ns += work_ns;
}

void floor_end_loop(struct replay *replay, const struct thread *thread, struct frame *frame)
{
    const int64_t work_ns = thread->spent_ns[CLASS_WORK] - frame->work_before_ns;
    struct team *team = frame->member->team;
    struct phase_floor *floor = &team->phase.floor;

    /* Outside any region it is serial code. */
    if (team->site == replay->outside) {
        add_floor(replay->outside, (double)MAX(work_ns, 0), (double)MAX(work_ns, 0));
        return;
    }
    if (frame->iterations == 0)
        return;
    floor->loops_ns += work_ns;
    floor->iterations += (double)frame->iterations * team->share;
    frame->iterations = 0;
    if (work_ns > floor->longest_loop_ns) {
        floor->loop = frame->site;
        floor->longest_loop_ns = work_ns;
    }
}

void floor_note_hold(struct team *team, uint64_t mutex, struct site_ledger *site, int64_t held_ns)
{
    struct held_mutex *all = team->phase.floor.mutexes;
    struct held_mutex *least = all;

    for (struct held_mutex *held = all; held < all + FLOOR_MUTEXES; held++) {
        if (held->site && held->id == mutex) {
            held->held_ns += held_ns;
            return;
        }
        if (held->held_ns < least->held_ns)
            least = held;
    }
    *least = (struct held_mutex){mutex, site, held_ns};
}

/* The tasks that are most of the path, or else the construct that made them or ran alone. */
static struct site_ledger *site_of_rigid_path(const struct replay *replay, const struct team *team)
{
    const struct path *path = &team->path;
    int64_t tasks_ns = 0;
    int most = 0;

    for (int i = 0; i < PATH_SITES; i++) {
        tasks_ns += path->site_ns[i];
        most = path->site_ns[i] > path->site_ns[most] ? i : most;
    }
    if (2 * tasks_ns > path->rigid_ns)
        return ledger_site(replay->ledger, path->site[most]);
    return team->phase.floor.solo ? team->phase.floor.solo : team->task_site;
}

/* Two threads' clocks can put the end of a phase just before that of its last loop. */
static void end_open_loops(struct replay *replay, const struct team *team)
{
    for (const struct member *member = team->members; member; member = member->next)
        for (struct frame *frame = member->thread->top;
             member->phase.in_construct && frame->member == member &&
             frame > member->thread->frames;
             frame--)
            if (frame->kind == KIND_LOOP)
                floor_end_loop(replay, member->thread, frame);
}

void floor_end_phase(struct replay *replay, struct team *team, int64_t work_ns)
{
    const struct phase_floor *floor = &team->phase.floor;
    /* The paths through the pieces of a phase need not join up, yet their floors would add up. */
    const bool is_piece =
        replay->has_broken_off || (replay->excerpt.resumes && team->phase.began_earlier);
    double floor_ns = is_piece ? 0 : (double)team->path.rigid_ns;
    struct site_ledger *site = floor_ns > 0 ? site_of_rigid_path(replay, team) : NULL;

    team->path.rigid_ns = 0;
    if (!team->outermost || team->site == replay->outside)
        return;
    end_open_loops(replay, team);
    if (UNLIKELY(floor->endless_single) && (double)endless_single_ns(team) > floor_ns) {
        floor_ns = (double)endless_single_ns(team);
        site = team->phase.barrier_site;
    }
    for (const struct held_mutex *held = floor->mutexes; held < floor->mutexes + FLOOR_MUTEXES;
         held++) {
        if ((double)held->held_ns > floor_ns) {
            floor_ns = (double)held->held_ns;
            site = held->site;
        }
    }
    if (floor->loop && !floor->hides_work &&
        (double)floor->loops_ns > floor_ns * floor->iterations) {
        floor_ns = (double)floor->loops_ns / floor->iterations;
        site = floor->loop;
    }
    if (site && work_ns > 0)
        add_floor(site, MIN(floor_ns, (double)work_ns), (double)work_ns);
}
