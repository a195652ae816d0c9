#include "analysis/replay/idle.h"

#include "analysis/replay/mpi.h"
#include "analysis/replay/teams.h"

/*
 * A member that has finished its nested region waits for the others, and so do the workers that it
 * had. The gain is already in that member's wait. Returns how many of the idle threads these are.
 */
static int64_t charge_nested_workers(struct replay *replay, int64_t idle, int64_t elapsed)
{
    const struct team *outer = replay->active.head->data;
    const struct team *newest = replay->active.tail->data;

    if (LIKELY(newest->outermost) || !outer->outermost || newest->size == 0)
        return 0;
    const int64_t workers = MIN(idle, (int64_t)outer->phase.arrived * (newest->size - 1));

    replay->ledger->time_ns[CLASS_IMBALANCE] += workers * elapsed;
    site_blame(outer->site, CLASS_IMBALANCE, workers * elapsed, 0);
    return workers;
}

void idle_settle(struct replay *replay)
{
    int64_t elapsed = replay->now - replay->idle_since;
    int64_t *time_ns = replay->ledger->time_ns;

    replay->idle_since = replay->now;
    if (UNLIKELY(replay->mpi.last) && mpi_charge_idle(replay, elapsed))
        return;
    if (elapsed == 0 || replay->busy >= replay->peak)
        return;

    int64_t idle = replay->peak - replay->busy;
    /* No region could use a hidden helper, so none is to blame for an idle one. */
    if (UNLIKELY(replay->spare_helpers > 0)) {
        const int64_t helpers = MIN(idle, replay->spare_helpers);

        time_ns[replay->active.tail ? CLASS_LIMITED : CLASS_SERIAL] += helpers * elapsed;
        idle -= helpers;
    }
    if (!replay->active.tail) {
        time_ns[CLASS_SERIAL] += idle * elapsed;
        replay->serial.lost_ns += idle * elapsed;
        return;
    }
    struct team *newest = replay->active.tail->data;
    int64_t awaited = MIN(idle, replay->awaited);

    time_ns[CLASS_RUNTIME] += awaited * elapsed;
    site_blame(newest->site, CLASS_RUNTIME, awaited * elapsed, newest->share);
    idle -= charge_nested_workers(replay, idle - awaited, elapsed);
    time_ns[CLASS_LIMITED] += (idle - awaited) * elapsed;
    newest->outside_ns += (idle - awaited) * elapsed;
}

void serial_begin(struct replay *replay, uint32_t after)
{
    replay->serial =
        (struct serial){.after = after,
                        .start = replay->now,
                        .start_ns = replay->now_ns,
                        .preempted_before_ns = replay->outside->profile.time_ns[CLASS_PREEMPTED]};
}

void serial_end(struct replay *replay, uint32_t before)
{
    const struct serial *serial = &replay->serial;
    int64_t duration_ns = replay->now - serial->start;

    sample_join_end_serial(replay, before);
    if (serial->lost_ns == 0 && serial->asleep_ns == 0 && serial->system_ns == 0)
        return;
    struct stretch *stretch = ledger_stretch(replay->ledger, serial->after, before);
    uint32_t named_after = before != NO_REGION ? before : serial->after;

    stretch->count++;
    stretch->duration_ns += (double)duration_ns;
    stretch->delay_ns[CLASS_BLOCKED] += (double)serial->asleep_ns;
    stretch->delay_ns[CLASS_KERNEL] += (double)serial->system_ns;
    stretch->delay_ns[CLASS_PREEMPTED] +=
        (double)(replay->outside->profile.time_ns[CLASS_PREEMPTED] - serial->preempted_before_ns);
    loss_add(&stretch->loss, serial->lost_ns, replay->share);
    if (loss_offer(&stretch->loss, serial->lost_ns,
                   (struct instance){process_lane(replay->process, 0), serial->start_ns,
                                     replay->now_ns})) {
        stretch->name = 2 * serial->name_ns > duration_ns ? serial->name : 0;
        stretch->orphan = 2 * serial->orphans.total_ns > duration_ns ? serial->orphans.site : 0;
    }
    if (named_after != NO_REGION)
        ledger_site(replay->ledger, named_after)->profile.time_ns[CLASS_SERIAL] += serial->lost_ns;
}

void serial_note_name(struct replay *replay, const struct span *named)
{
    struct serial *serial = &replay->serial;
    int64_t duration_ns = replay->now_ns - named->start;

    /* Inner regions end first, and say more than one around them that adds little. */
    if (!replay->active.tail && named->start >= serial->start_ns &&
        duration_ns > serial->name_ns + serial->name_ns / 4) {
        serial->name = named->site;
        serial->name_ns = duration_ns;
    }
}

void serial_note_orphan(struct replay *replay, const struct site_ledger *site, int64_t start_ns)
{
    struct orphans *orphans = &replay->serial.orphans;
    const int64_t ns =
        replay->now_ns - MAX(start_ns, MAX(orphans->end_ns, replay->serial.start_ns));

    orphans->total_ns += ns;
    orphans->end_ns = replay->now_ns;
    if (ns > orphans->longest_ns) {
        orphans->site = site->profile.site->index;
        orphans->longest_ns = ns;
    }
}
