#include "analysis/ranks/matching.h"

#include "base/id_table.h"
#include "base/order.h"
#include "trace/communication.h"

struct index {
    struct id_table messages;    /* `side_key` -> struct mpi_call */
    struct id_table collectives; /* key -> GPtrArray of the calls that begin it, by start */
};

typedef void transfer_visitor(struct index *index, struct mpi_call *call,
                              const struct call_transfer *transfer);

static void visit_transfers(const struct run_calls *calls, struct index *index,
                            transfer_visitor *visit)
{
    for (const struct lane_calls *lane = calls->lanes; lane < calls->lanes + calls->lane_count;
         lane++) {
        for (size_t i = 0; lane->transfers && i < lane->transfers->len; i++) {
            const struct call_transfer *transfer =
                &g_array_index(lane->transfers, struct call_transfer, i);

            visit(index, lane_call(lane, transfer->call), transfer);
        }
    }
}

/* `flags` are a side and an edge. */
static uint64_t side_key(const struct call_transfer *transfer, unsigned flags)
{
    return transfer->key ^ flags;
}

static void add_to_index(struct index *index, struct mpi_call *call,
                         const struct call_transfer *transfer)
{
    const unsigned edge = transfer->flags & TRANSFER_BEGINS ? TRANSFER_BEGINS : TRANSFER_ENDS;
    const uint64_t key =
        side_key(transfer, (transfer->flags & (TRANSFER_SEND | TRANSFER_RECEIVE)) | edge);

    if (!(transfer->flags & (TRANSFER_COLLECTIVE | TRANSFER_PROBE)) &&
        !id_table_find(&index->messages, key))
        id_table_insert(&index->messages, key, call);
    if (!(transfer->flags & TRANSFER_COLLECTIVE) || edge != TRANSFER_BEGINS)
        return;
    GPtrArray *arrivals = id_table_find(&index->collectives, transfer->key);

    if (!arrivals) {
        arrivals = g_ptr_array_sized_new(2);
        id_table_insert(&index->collectives, transfer->key, arrivals);
    }
    g_ptr_array_add(arrivals, call);
}

static int by_start(const void *a, const void *b)
{
    const struct mpi_call *left = *(struct mpi_call *const *)a;
    const struct mpi_call *right = *(struct mpi_call *const *)b;

    return COMPARE(left->start_ns, right->start_ns);
}

/* `is_needed` if the call cannot have ended first. Returns whether that is borne out. */
static bool consider(struct mpi_call *call, struct mpi_call *other, bool is_needed)
{
    if (!other || other->start_ns > call->end_ns + (is_needed ? CLOCK_ERROR_NS : 0))
        return !is_needed;
    if (other->start_ns > call->ready_ns &&
        other->owner->lane->process != call->owner->lane->process) {
        call->ready_ns = other->start_ns;
        call->late = other;
    }
    return true;
}

/* A large message moves only while both ends are in MPI, so the call that ends it there counts too.
 */
static bool match_message(const struct index *index, struct mpi_call *call,
                          const struct call_transfer *transfer)
{
    const bool receives = transfer->flags & TRANSFER_RECEIVE;
    const unsigned side = receives ? TRANSFER_SEND : TRANSFER_RECEIVE;
    struct mpi_call *begin =
        id_table_find(&index->messages, side_key(transfer, side | TRANSFER_BEGINS));
    struct mpi_call *end =
        id_table_find(&index->messages, side_key(transfer, side | TRANSFER_ENDS));

    if (end && !(end->flags & CALL_POLLS))
        consider(call, end, false);
    return consider(call, begin, receives) && (begin || end);
}

static struct mpi_call *last_to_start_by(const GPtrArray *arrivals, int64_t time_ns)
{
    const size_t first =
        FIRST_WHERE(i, arrivals->len, ((struct mpi_call *)arrivals->pdata[i])->start_ns > time_ns);

    return first > 0 ? arrivals->pdata[first - 1] : NULL;
}

static bool match_collective(const struct index *index, struct mpi_call *call,
                             const struct call_transfer *transfer)
{
    const GPtrArray *arrivals = id_table_find(&index->collectives, transfer->key);

    if (!arrivals)
        return false;
    const bool meets = transfer->flags & TRANSFER_MEETING;

    if (meets && consider(call, arrivals->pdata[arrivals->len - 1], true))
        return arrivals->len == transfer->members;
    consider(call, last_to_start_by(arrivals, call->end_ns), false);
    return !meets && arrivals->len == transfer->members;
}

static void match(struct index *index, struct mpi_call *call, const struct call_transfer *transfer)
{
    if (transfer->flags & TRANSFER_ENDS &&
        !(transfer->flags & TRANSFER_COLLECTIVE ? match_collective : match_message)(index, call,
                                                                                    transfer))
        call->flags |= CALL_UNMATCHED;
}

/* Polls that find nothing wait for what the next call that completes something does. */
static void match_polls(const struct lane_calls *lane)
{
    const struct mpi_call *next = NULL;

    for (size_t i = lane_call_count(lane); i-- > 0; next = lane_call(lane, i)) {
        struct mpi_call *call = lane_call(lane, i);

        if (call->flags & CALL_HAS_TRANSFER || !(call->flags & CALL_AWAITS))
            continue;
        call->flags |= CALL_UNMATCHED;
        if (call->flags & CALL_POLLS && !(call->flags & CALL_GOES_ON) && next &&
            next->flags & (CALL_AWAITS | CALL_HAS_TRANSFER)) {
            call->ready_ns = next->ready_ns;
            call->late = next->late;
            call->flags ^= ~next->flags & CALL_UNMATCHED;
        }
    }
}

/* What the whole calls at one site need, without their waiting. */
struct usual {
    double matched;
    double transfer_ns;
    int64_t shortest_meeting_ns; /* 0 if there is none */
};

static void learn_from(struct usual *usual, struct mpi_call *call)
{
    const int64_t ns = MAX(call->end_ns - call->start_ns, 1);

    if (call->flags & (CALL_GOES_ON | CALL_UNFINISHED))
        return;
    if (!(call->flags & CALL_UNMATCHED)) {
        usual->matched++;
        usual->transfer_ns += (double)(call->end_ns - call_wait_end_ns(call));
    }
    if (call->flags & (CALL_MEETS | CALL_MEETS_ALL) &&
        (usual->shortest_meeting_ns == 0 || ns < usual->shortest_meeting_ns))
        usual->shortest_meeting_ns = ns;
}

/* Among many ranks, no meeting may have been kept by all. The last to come has the shortest call.
 */
static void estimate(struct usual *usual, struct mpi_call *call)
{
    if (!(call->flags & CALL_UNMATCHED) || call->flags & CALL_UNFINISHED ||
        (usual->matched == 0 && usual->shortest_meeting_ns == 0))
        return;
    const int64_t seen_ns = call_wait_ns(call);
    const int64_t needed_ns = usual->matched > 0 ? (int64_t)(usual->transfer_ns / usual->matched)
                                                 : usual->shortest_meeting_ns;

    call->ready_ns = MAX(call->ready_ns, call->end_ns - needed_ns);
    call->flags &= ~CALL_UNMATCHED;
    if (seen_ns < call_wait_ns(call) / 4 * 3)
        call->late = NULL;
}

static void visit_by_site(const struct run_calls *calls, struct usual *by_site,
                          void (*visit)(struct usual *usual, struct mpi_call *call))
{
    for (const struct lane_calls *lane = calls->lanes; lane < calls->lanes + calls->lane_count;
         lane++)
        for (size_t i = 0; i < lane_call_count(lane); i++)
            visit(&by_site[lane_call(lane, i)->site], lane_call(lane, i));
}

void calls_estimate_unmatched(const struct run_calls *calls)
{
    g_autofree struct usual *by_site = g_new0(struct usual, calls->run->trace->sites->len);

    visit_by_site(calls, by_site, learn_from);
    visit_by_site(calls, by_site, estimate);
}

void calls_match(struct run_calls *calls)
{
    struct index index = {0};
    size_t position = 0;

    visit_transfers(calls, &index, add_to_index);
    for (GPtrArray *arrivals; (arrivals = id_table_next(&index.collectives, &position));)
        g_ptr_array_sort(arrivals, by_start);
    visit_transfers(calls, &index, match);
    id_table_clear(&index.messages, NULL);
    id_table_clear(&index.collectives, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < calls->lane_count; i++) {
        g_clear_pointer(&calls->lanes[i].transfers, g_array_unref);
        match_polls(&calls->lanes[i]);
    }
}
