#include "analysis/ranks/calls.h"

#include "analysis/ranks/matching.h"
#include "base/order.h"
#include "trace/communication.h"
#include "trace/cursor.h"
#include "trace/parallel.h"

enum { MOST_CALLS = 1 << 30 };

struct gathering {
    struct run_calls *calls;
    const gint *cancel;
    struct interval range;
    uint8_t *site_flags; /* enum call_flag, by site */
};

struct reader {
    struct lane_calls *lane;
    const struct process *process;
    const uint8_t *site_flags;
    int open_calls; /* only the outermost counts */
    int open_regions;
    uint32_t region; /* the outermost one's site */
    uint32_t loop;   /* the latest since a barrier */
    uint64_t preempted_us;
    struct span envelope; /* of no kind unless a transfer is due */
};

static bool calls_one_of(const struct site *site, const char *const *prefixes)
{
    while (site->call && *prefixes && !g_str_has_prefix(site->call, *prefixes))
        prefixes++;
    return site->call && *prefixes;
}

#define CALLS_ONE_OF(site, ...) calls_one_of(site, (const char *const[]){__VA_ARGS__, NULL})

bool site_polls(const struct site *site)
{
    return CALLS_ONE_OF(site, "MPI_Test", "MPI_Iprobe", "MPI_Improbe", "MPI_Request_get_status",
                        "MPI_Win_test", "MPI_Win_sync");
}

bool site_starts_or_ends_mpi(const struct site *site)
{
    return CALLS_ONE_OF(site, "MPI_Init", "MPI_Finalize");
}

static uint8_t flags_of(const struct site *site)
{
    if (site_polls(site))
        return CALL_POLLS | CALL_AWAITS;
    if (CALLS_ONE_OF(site, "MPI_Init"))
        return CALL_MEETS_ALL;
    return CALLS_ONE_OF(site, "MPI_Wait", "MPI_Win_wait", "MPI_Win_start", "MPI_Win_complete")
               ? CALL_AWAITS
               : 0;
}

static void end_stint(struct reader *reader, int64_t time_ns, enum stint_type type,
                      uint32_t subject)
{
    GArray *stints = reader->lane->stints;
    struct stint *last = stints->len ? &g_array_index(stints, struct stint, stints->len - 1) : NULL;
    const uint32_t preempted_us = (uint32_t)MIN(reader->preempted_us, INT32_MAX);

    reader->preempted_us = 0;
    if (last && last->type == type && last->subject == subject) {
        last->end_ns = time_ns;
        last->preempted_us += preempted_us;
    } else {
        g_array_append_val(stints, ((struct stint){time_ns, type, subject, preempted_us}));
    }
}

static void follow_call(struct reader *reader, const struct event *event)
{
    GArray *calls = reader->lane->calls;
    const struct span *span = event->span;

    reader->envelope.kind = KIND_NONE;
    if (event->edge == EDGE_BEGIN && reader->open_calls++ == 0) {
        const struct mpi_call call = {MIN(span->start, event->time_ns), .owner = reader->lane,
                                      span->site, .flags = reader->site_flags[span->site]};

        end_stint(reader, event->time_ns, reader->open_regions ? STINT_REGION : STINT_BEFORE_CALL,
                  reader->open_regions ? reader->region : span->site);
        g_array_append_val(calls, call);
    } else if (event->edge == EDGE_END && --reader->open_calls == 0) {
        struct mpi_call *call = lane_call(reader->lane, calls->len - 1);

        call->end_ns = event->time_ns;
        if (span->flags & (SPAN_BEGAN_EARLIER | SPAN_GOES_ON | SPAN_UNFINISHED) &&
            !(call->flags & CALL_HAS_TRANSFER) && !(call->flags & CALL_MEETS_ALL))
            call->flags |= CALL_UNMATCHED;
        call->flags |= (span->flags & SPAN_UNFINISHED ? CALL_UNFINISHED : 0) |
                       (span->flags & SPAN_GOES_ON ? CALL_GOES_ON : 0);
        end_stint(reader, event->time_ns, STINT_CALL, calls->len - 1);
    }
}

static uint64_t message_key(const struct process *process, const struct span *envelope,
                            const struct span *transfer)
{
    const uint64_t own = (uint64_t)process->communication->rank + 1;
    const uint64_t peer = envelope->envelope.peer_plus_one;
    const uint64_t key =
        collective_key(process, envelope->envelope.communicator, transfer->transfer.number);

    return key_mix(key_mix(key, envelope->envelope.tag),
                   transfer->transfer.flags & TRANSFER_SEND ? own << 32 ^ peer : peer << 32 ^ own);
}

static void add_transfer(struct reader *reader, const struct span *span)
{
    const uint32_t index = reader->lane->calls->len - 1;
    const uint64_t communicator = reader->envelope.envelope.communicator;
    struct mpi_call *call = lane_call(reader->lane, index);
    struct call_transfer transfer = {.call = index, .flags = span->transfer.flags & 0x7f};

    if (transfer.flags & TRANSFER_ENDS)
        call->flags |= CALL_HAS_TRANSFER | (span->transfer.number == 0 ? CALL_UNMATCHED : 0);
    if (span->transfer.number == 0)
        return;
    if (transfer.flags & TRANSFER_COLLECTIVE) {
        transfer.key = collective_key(reader->process, communicator, span->transfer.number);
        transfer.members = communicator_size(reader->process, communicator);
    } else {
        transfer.key = message_key(reader->process, &reader->envelope, span);
    }
    if (transfer.flags & TRANSFER_MEETING && transfer.flags & TRANSFER_ENDS) {
        call->communicator = (uint32_t)(key_mix(1, communicator) >> 32);
        call->flags |=
            transfer.members == reader->process->communication->ranks ? CALL_MEETS_ALL : CALL_MEETS;
    }
    g_array_append_val(reader->lane->transfers, transfer);
}

/* The loop of a `parallel for` is a line off at most, and the report calls it by the region. */
static uint32_t phase_site(const struct reader *reader, uint32_t barrier)
{
    const struct trace *trace = reader->process->run->trace;
    const struct site *site = trace_site(trace, reader->loop ? reader->loop : barrier);
    const struct site *region = trace_site(trace, reader->region);
    const bool is_combined = site->file == region->file && site->line + 1 >= region->line &&
                             site->line <= region->line + 1;

    return !site->file || is_combined ? reader->region : site->index;
}

static void follow_region(struct reader *reader, const struct event *event)
{
    if (event->edge == EDGE_BEGIN && reader->open_regions++ == 0) {
        reader->region = event->span->site;
        reader->loop = 0;
        end_stint(reader, event->time_ns, STINT_BEFORE_REGION, reader->region);
    } else if (event->edge == EDGE_END && reader->open_regions > 0 && --reader->open_regions == 0) {
        end_stint(reader, event->time_ns, STINT_REGION, reader->region);
    }
}

static void follow(struct reader *reader, const struct event *event)
{
    const struct span *span = event->span;

    if (span->kind == KIND_MPI) {
        follow_call(reader, event);
    } else if (span->kind == KIND_SCHED_STATS) {
        reader->preempted_us += MIN(span->sched_stats.preempted_us, INT32_MAX);
    } else if (reader->open_calls > 0) {
        if (span->kind == KIND_TRANSFER && reader->envelope.kind == KIND_ENVELOPE)
            add_transfer(reader, span);
        if (span->kind == KIND_ENVELOPE)
            reader->envelope = *span;
    } else if (span->kind == KIND_PARALLEL) {
        follow_region(reader, event);
    } else if (span->kind == KIND_LOOP && reader->open_regions == 1) {
        reader->loop = span->site;
    } else if (span->kind == KIND_BARRIER && event->edge == EDGE_END && reader->open_regions == 1 &&
               span->barrier.type != BARRIER_CLOSING) {
        end_stint(reader, event->time_ns, STINT_REGION, phase_site(reader, span->site));
        reader->loop = 0;
    }
}

static void lane_calls_clear(struct lane_calls *lane)
{
    g_clear_pointer(&lane->calls, g_array_unref);
    g_clear_pointer(&lane->transfers, g_array_unref);
    g_clear_pointer(&lane->stints, g_array_unref);
}

static void read_lane(size_t index, void *context)
{
    const struct gathering *gathering = context;
    struct lane_calls *lane = &gathering->calls->lanes[index];
    struct reader reader = {lane, lane->lane->process, gathering->site_flags};
    struct event event;

    if (!reader.process->communication)
        return;
    struct lane_cursor *cursor =
        lane_cursor_new(lane->lane, gathering->range.start_ns, gathering->range.end_ns);

    lane->calls = g_array_new(FALSE, FALSE, sizeof(struct mpi_call));
    lane->transfers = g_array_new(FALSE, FALSE, sizeof(struct call_transfer));
    lane->stints = g_array_new(FALSE, FALSE, sizeof(struct stint));
    while (
        (reader.open_calls > 0 || (lane->calls->len < MOST_CALLS &&
                                   !(gathering->cancel && g_atomic_int_get(gathering->cancel)))) &&
        lane_cursor_next(cursor, &event))
        follow(&reader, &event);
    lane_cursor_free(cursor);
    if (lane->calls->len == 0)
        lane_calls_clear(lane);
}

static struct run_calls *read_and_match(const struct run *run, struct interval range,
                                        const gint *cancel)
{
    bool has_transfers = false;
    size_t count = 0;

    for (size_t i = 0; i < run->processes->len; i++) {
        has_transfers |= run_process(run, i)->communication != NULL;
        count += run_process(run, i)->lanes->len;
    }
    if (!has_transfers)
        return NULL;
    struct run_calls *calls = g_new(struct run_calls, 1);
    g_autofree uint8_t *site_flags = g_new(uint8_t, run->trace->sites->len);

    *calls = (struct run_calls){run, g_new0(struct lane_calls, count + 1), 0,
                                g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        g_hash_table_insert(calls->first_lanes, (void *)process, &calls->lanes[calls->lane_count]);
        for (size_t l = 0; l < process->lanes->len; l++)
            calls->lanes[calls->lane_count++].lane = process_lane(process, l);
    }
    for (uint32_t i = 0; i < run->trace->sites->len; i++)
        site_flags[i] = flags_of(trace_site(run->trace, i));
    parallel_for(count, read_lane, &(struct gathering){calls, cancel, range, site_flags});
    calls_match(calls);
    return calls;
}

struct run_calls *run_calls_new(const struct run *run, const gint *cancel)
{
    struct run_calls *calls = read_and_match(run, (struct interval){0, INT64_MAX}, cancel);

    if (calls && run_first_truncated(run))
        calls_estimate_unmatched(calls);
    return calls;
}

struct late_call late_call_of(const struct lane *lane, struct interval call, const gint *cancel)
{
    struct run_calls *calls = read_and_match(
        lane->process->run, (struct interval){call.start_ns, call.end_ns + CLOCK_ERROR_NS}, cancel);
    const struct mpi_call *own =
        calls ? lane_call_after(&run_calls_of(calls, lane->process)[lane->number], call.start_ns)
              : NULL;
    struct late_call late = {0};

    if (own && own->start_ns == call.start_ns && own->late && call_wait_ns(own) > 0)
        late = (struct late_call){own->late->owner->lane, own->late->start_ns, own->late->site};
    run_calls_free(calls);
    return late;
}

void run_calls_free(struct run_calls *calls)
{
    if (!calls)
        return;
    for (size_t i = 0; i < calls->lane_count; i++)
        lane_calls_clear(&calls->lanes[i]);
    g_hash_table_unref(calls->first_lanes);
    g_free(calls->lanes);
    g_free(calls);
}

const struct lane_calls *run_calls_of(const struct run_calls *calls, const struct process *process)
{
    return calls ? g_hash_table_lookup(calls->first_lanes, process) : NULL;
}

const struct mpi_call *lane_call_after(const struct lane_calls *lane, int64_t time_ns)
{
    const size_t first =
        FIRST_WHERE(i, lane_call_count(lane), lane_call(lane, i)->end_ns > time_ns);

    return first < lane_call_count(lane) ? lane_call(lane, first) : NULL;
}
