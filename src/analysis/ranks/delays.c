#include "analysis/ranks/delays.h"

#include "analysis/estimate/neighbours.h"
#include "base/id_table.h"
#include "base/order.h"
#include "trace/dropped.h"

enum {
    /* These bound the cost of one wait. Only ranks that are seldom level come near them. */
    MOST_CALLS_BACK = 128,
    MOST_STINTS = 1 << 16,
};

/* Places of code follow these: one for each site and type of stint. */
enum { PLACE_WAITING, PLACE_COMMUNICATING, PLACE_PREEMPTED, FIRST_CODE_PLACE };

struct account {
    struct rank_delay delay;
    struct id_table ranks; /* process -> struct late_rank */
};

struct blamer {
    const struct coverage *coverage;
    struct rank_delays *delays;
    struct id_table accounts; /* by place */
    double *excess_ns;        /* by place, for the wait in hand */
    double *late_ns;          /* likewise */
    bool *is_touched;
    GArray *touched;         /* uint32_t */
    struct id_table weights; /* process -> those of its kept stretches */
    double weight;           /* of the wait in hand */
};

static const struct process *process_of(const struct mpi_call *call)
{
    return call->owner->lane->process;
}

/* When, before `call`, its rank was last known to be level with `other`; or as far as we look. */
static int64_t last_level_ns(const struct mpi_call *call, const struct process *other)
{
    const struct mpi_call *first = lane_call(call->owner, 0);
    const struct mpi_call *at = call;

    while (at > first && call - at < MOST_CALLS_BACK) {
        at--;
        if (at->flags & CALL_MEETS_ALL ||
            (at->flags & call->flags & CALL_MEETS && at->communicator == call->communicator))
            return at->end_ns;
        /* The earlier spans of one polling loop are part of the same wait. */
        if (at->late && process_of(at->late) == other && call_wait_ns(at) > 0 &&
            at->ready_ns <= at->end_ns)
            return at->ready_ns;
    }
    return at > first ? at->start_ns : 0;
}

static const struct stint *stint_at(const struct lane_calls *lane, size_t index)
{
    return &g_array_index(lane->stints, struct stint, index);
}

/* The first that ends after a time. */
static size_t stint_after(const struct lane_calls *lane, int64_t time_ns)
{
    return FIRST_WHERE(i, lane->stints->len, stint_at(lane, i)->end_ns > time_ns);
}

static int64_t earliest_ns(const struct blamer *blamer, const struct mpi_call *call)
{
    const struct coverage_piece *piece = coverage_piece_at(blamer->coverage, call->start_ns);
    const size_t last = stint_after(call->owner, call->start_ns);
    const size_t kept = process_kept_at(process_of(call), call->start_ns);
    const int64_t since_ns = MAX(piece ? piece->start_ns : 0,
                                 kept > 0 ? process_kept(process_of(call), kept).start_ns : 0);

    return MAX(MIN(since_ns, call->start_ns),
               last > MOST_STINTS ? stint_at(call->owner, last - MOST_STINTS)->end_ns : 0);
}

static void add_excess(struct blamer *blamer, uint32_t place, double ns)
{
    if (!blamer->is_touched[place])
        g_array_append_val(blamer->touched, place);
    blamer->is_touched[place] = true;
    blamer->excess_ns[place] += ns;
    blamer->late_ns[place] += MAX(ns, 0);
}

static double overlap_ns(int64_t start_ns, int64_t end_ns, struct interval time)
{
    return (double)MAX(MIN(end_ns, time.end_ns) - MAX(start_ns, time.start_ns), 0);
}

/* Adds what a lane did in that time to the excess, or with a `sign` of -1 takes it away. */
static void add_stints(struct blamer *blamer, const struct lane_calls *lane, struct interval time,
                       double sign)
{
    for (size_t i = stint_after(lane, time.start_ns); i < lane->stints->len; i++) {
        const struct stint *stint = stint_at(lane, i);
        const int64_t start_ns = i > 0 ? stint[-1].end_ns : lane->lane->start_ns;
        const int64_t busy_ns =
            stint->type == STINT_CALL
                ? MAX(call_wait_end_ns(lane_call(lane, stint->subject)), start_ns)
                : start_ns;
        const double ns = sign * overlap_ns(busy_ns, stint->end_ns, time);
        const double preempted =
            MIN(1000.0 * stint->preempted_us / (double)MAX(stint->end_ns - busy_ns, 1), 1);

        if (start_ns >= time.end_ns)
            break;
        add_excess(blamer, PLACE_WAITING, sign * overlap_ns(start_ns, busy_ns, time));
        add_excess(blamer, PLACE_PREEMPTED, ns * preempted);
        add_excess(blamer,
                   stint->type == STINT_CALL
                       ? PLACE_COMMUNICATING
                       : FIRST_CODE_PLACE + stint->subject * STINT_CALL + stint->type,
                   ns * (1 - preempted));
    }
}

/* Shares the blame among the late rank's own waits in that time. */
static void pass_on(struct mpi_call *late, struct interval time, double ns)
{
    struct mpi_call *first = late;
    double waited_ns = 0;

    while (first > lane_call(late->owner, 0) && first[-1].end_ns > time.start_ns) {
        first--;
        waited_ns += overlap_ns(first->start_ns, call_wait_end_ns(first), time);
    }
    for (; waited_ns > 0 && first < late; first++)
        first->inherited_ns +=
            (float)(ns * overlap_ns(first->start_ns, call_wait_end_ns(first), time) / waited_ns);
}

static void charge_place(struct blamer *blamer, uint32_t place, const struct mpi_call *call,
                         struct interval time, double ns)
{
    struct account *account = id_table_find(&blamer->accounts, place);
    const struct process *process = process_of(call->late);

    if (!account) {
        account = g_new0(struct account, 1);
        account->delay = (struct rank_delay){(place - FIRST_CODE_PLACE) % STINT_CALL,
                                             (place - FIRST_CODE_PLACE) / STINT_CALL};
        id_table_insert(&blamer->accounts, place, account);
    }
    struct late_rank *rank = id_table_find(&account->ranks, (uintptr_t)process);
    struct rank_delay *delay = &account->delay;

    if (!rank) {
        rank = g_new0(struct late_rank, 1);
        rank->process = process;
        id_table_insert(&account->ranks, (uintptr_t)process, rank);
    }
    rank->ns += ns;
    delay->ns += ns;
    delay->late_ns += blamer->weight * blamer->late_ns[place];
    delay->excess_ns += blamer->weight * blamer->excess_ns[place];
    if (ns / blamer->weight >= delay->worst_ns) {
        const struct interval range = blamer->coverage->range;

        delay->worst_ns = ns / blamer->weight;
        delay->worst = (struct instance){call->late->owner->lane,
                                         CLAMP(time.start_ns, range.start_ns, range.end_ns),
                                         CLAMP(time.end_ns, range.start_ns, range.end_ns)};
        delay->worst_call = call->site;
    }
}

static void share_out(struct blamer *blamer, const struct mpi_call *call, struct interval time,
                      double ns)
{
    const uint32_t *places = (const void *)blamer->touched->data;
    double sum_ns = 0;

    for (size_t i = 0; i < blamer->touched->len; i++)
        sum_ns += MAX(blamer->excess_ns[places[i]], 0);
    for (size_t i = 0; i < blamer->touched->len; i++) {
        const uint32_t place = places[i];
        const double part_ns =
            blamer->excess_ns[place] > 0 ? ns * blamer->excess_ns[place] / sum_ns : 0;

        if (place == PLACE_WAITING && part_ns > 0)
            pass_on(call->late, time, part_ns);
        else if (place == PLACE_COMMUNICATING)
            blamer->delays->communicating_ns += part_ns;
        else if (place == PLACE_PREEMPTED)
            blamer->delays->preempted_ns += part_ns;
        else if (part_ns > 0)
            charge_place(blamer, place, call, time, part_ns);
        blamer->excess_ns[place] = blamer->late_ns[place] = 0;
        blamer->is_touched[place] = false;
    }
    g_array_set_size(blamer->touched, 0);
}

/* A polling loop's wait is in several spans. */
static const struct mpi_call *first_of_wait(const struct mpi_call *call)
{
    const struct mpi_call *first = call;

    while (first > lane_call(call->owner, 0) && first[-1].late == call->late &&
           first[-1].flags & CALL_POLLS && call - first < MOST_CALLS_BACK)
        first--;
    return first;
}

/* A wait in a kept stretch counts for those like it that were dropped. */
static double weight_of(struct blamer *blamer, const struct mpi_call *call)
{
    const struct process *process = process_of(call);
    double *weights = id_table_find(&blamer->weights, (uintptr_t)process);

    if (!weights) {
        weights = neighbours_weights_new(process, blamer->coverage);
        id_table_insert(&blamer->weights, (uintptr_t)process, weights);
    }
    return weights[process_kept_at(process, call->start_ns)];
}

static void blame(struct blamer *blamer, const struct mpi_call *call)
{
    const struct coverage *coverage = blamer->coverage;
    const struct mpi_call *late = call->late;
    const int64_t own_ns =
        coverage_clock(coverage, call_wait_end_ns(call)) - coverage_clock(coverage, call->start_ns);
    const double more = weight_of(blamer, call);
    const double ns =
        (double)call->inherited_ns + (lane_is_openmp(call->owner->lane)
                                          ? (double)own_ns + more * (double)call_wait_ns(call)
                                          : 0);

    blamer->weight = 1 + more;
    if (ns <= 0)
        return;
    const struct mpi_call *first = first_of_wait(call);
    const int64_t level_ns =
        MAX(last_level_ns(first, process_of(late)), last_level_ns(late, process_of(call)));
    const int64_t seen_ns = MAX(earliest_ns(blamer, first), earliest_ns(blamer, late));
    const struct interval time = {MAX(MIN(level_ns, first->start_ns), seen_ns), late->start_ns};

    add_stints(blamer, late->owner, time, 1);
    add_stints(blamer, call->owner, (struct interval){time.start_ns, first->start_ns}, -1);
    share_out(blamer, call, time, ns);
}

static int last_first(const void *a, const void *b)
{
    const struct mpi_call *left = *(struct mpi_call *const *)a;
    const struct mpi_call *right = *(struct mpi_call *const *)b;

    return COMPARE(right->ready_ns, left->ready_ns);
}

static GPtrArray *list_waits(const struct run_calls *calls)
{
    GPtrArray *waits = g_ptr_array_new();

    for (const struct lane_calls *lane = calls->lanes; lane < calls->lanes + calls->lane_count;
         lane++)
        for (size_t i = 0; i < lane_call_count(lane); i++)
            if (lane_call(lane, i)->late && call_wait_ns(lane_call(lane, i)) > 0)
                g_ptr_array_add(waits, lane_call(lane, i));
    g_ptr_array_sort(waits, last_first);
    return waits;
}

static int most_first(const void *a, const void *b)
{
    const struct late_rank *left = a;
    const struct late_rank *right = b;

    if (left->ns != right->ns)
        return left->ns < right->ns ? 1 : -1;
    return left->process->rank - right->process->rank;
}

static void close_account(struct rank_delays *delays, struct account *account)
{
    size_t position = 0;

    account->delay.ranks = g_array_new(FALSE, FALSE, sizeof(struct late_rank));
    for (const struct late_rank *rank; (rank = id_table_next(&account->ranks, &position));)
        g_array_append_vals(account->delay.ranks, rank, 1);
    g_array_sort(account->delay.ranks, most_first);
    id_table_clear(&account->ranks, g_free);
    g_array_append_val(delays->places, account->delay);
    delays->all_ns += account->delay.ns;
}

struct rank_delays *rank_delays_new(struct run_calls *calls, const struct coverage *coverage)
{
    const size_t places = FIRST_CODE_PLACE + (size_t)calls->run->trace->sites->len * STINT_CALL;
    g_autoptr(GPtrArray) waits = list_waits(calls);
    struct rank_delays *delays = g_new0(struct rank_delays, 1);
    struct blamer blamer = {coverage,
                            delays,
                            .excess_ns = g_new0(double, places),
                            g_new0(double, places),
                            g_new0(bool, places),
                            g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    size_t position = 0;

    for (size_t i = 0; i < waits->len; i++)
        blame(&blamer, waits->pdata[i]);
    delays->places = g_array_new(FALSE, FALSE, sizeof(struct rank_delay));
    delays->all_ns = delays->preempted_ns + delays->communicating_ns;
    for (struct account *account; (account = id_table_next(&blamer.accounts, &position));)
        close_account(delays, account);
    for (size_t i = 0; i < calls->lane_count; i++)
        g_clear_pointer(&calls->lanes[i].stints, g_array_unref);
    id_table_clear(&blamer.accounts, g_free);
    id_table_clear(&blamer.weights, g_free);
    g_array_unref(blamer.touched);
    g_free(blamer.is_touched);
    g_free(blamer.excess_ns);
    g_free(blamer.late_ns);
    return delays;
}

void rank_delays_free(struct rank_delays *delays)
{
    if (!delays)
        return;
    for (size_t i = 0; i < delays->places->len; i++)
        g_array_unref(g_array_index(delays->places, struct rank_delay, i).ranks);
    g_array_unref(delays->places);
    g_free(delays);
}
