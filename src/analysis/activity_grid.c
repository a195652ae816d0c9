#include "analysis/activity_grid.h"

#include "analysis/activity.h"
#include "analysis/estimate/coarse_delays.h"
#include "trace/parallel.h"

enum { MOST_ROWS = 64, MOST_BINS = 1 << 15, MOST_CELLS = 1 << 19, SITES_PER_BIN = 16 };

/* Work, somewhere in these bins, that turned out to be of a class. */
struct delay {
    size_t first_bin;
    size_t last_bin;
    double time_ns[CLASS_COUNT];
};

struct lane_reading {
    const struct activity_grid *grid;
    struct grid_row *row;
    double *work_ns; /* the lane's own, by bin, until its delays have been taken out */
    const struct coarse_totals *coarse; /* NULL if nothing was dropped */
    size_t bin;                         /* that `sites` are of */
    unsigned site_count;
    struct main_site sites[SITES_PER_BIN];
};

static bool is_worth_a_row(const struct lane *lane)
{
    return lane_is_openmp(lane) || lane->blocks->len > 0;
}

static GPtrArray *add_lanes(GPtrArray *lanes, const struct process *process)
{
    for (size_t i = 0; i < process->lanes->len; i++)
        if (is_worth_a_row(process_lane(process, i)))
            g_ptr_array_add(lanes, process_lane(process, i));
    return lanes;
}

static GPtrArray *lanes_of(const struct run *run, size_t first, size_t end)
{
    GPtrArray *lanes = g_ptr_array_new();

    for (size_t p = first; p < MIN(end, run->processes->len); p++)
        add_lanes(lanes, run_process(run, p));
    return lanes;
}

static size_t divide_up(size_t count, size_t parts)
{
    return (count + parts - 1) / parts;
}

static void add_rows(struct activity_grid *grid, const GPtrArray *lanes, size_t most_rows)
{
    const size_t per_row = divide_up(lanes->len, most_rows);

    for (size_t i = 0; i < lanes->len; i++) {
        if (i % per_row == 0)
            g_array_append_val(grid->rows, ((struct grid_row){g_ptr_array_new()}));
        g_ptr_array_add(activity_grid_row(grid, grid->rows->len - 1)->lanes, lanes->pdata[i]);
        g_hash_table_insert(grid->delays, lanes->pdata[i],
                            g_array_new(FALSE, FALSE, sizeof(struct delay)));
    }
}

/* A row holds a part of one process, or whole processes. */
static void plan_rows(struct activity_grid *grid)
{
    const size_t processes = grid->run->processes->len;
    const size_t together = divide_up(processes, MOST_ROWS);
    g_autoptr(GPtrArray) all = lanes_of(grid->run, 0, processes);

    if (all->len <= MOST_ROWS) {
        add_rows(grid, all, MOST_ROWS);
        return;
    }
    for (size_t first = 0; first < processes; first += together) {
        g_autoptr(GPtrArray) lanes = lanes_of(grid->run, first, first + together);

        add_rows(grid, lanes, MAX(MOST_ROWS / processes, 1));
    }
}

static void row_clear(void *data)
{
    struct grid_row *row = data;

    for (int layer = 0; layer < LAYER_COUNT; layer++)
        g_free(row->time_ns[layer]);
    g_free(row->main_sites);
    g_ptr_array_unref(row->lanes);
}

static struct activity_grid *grid_without_rows(const struct run *run, struct interval range)
{
    struct activity_grid *grid = g_new0(struct activity_grid, 1);

    grid->run = run;
    grid->range = (struct interval){range.start_ns, MIN(range.end_ns, run->duration_ns)};
    grid->rows = g_array_new(FALSE, FALSE, sizeof(struct grid_row));
    grid->delays = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_array_set_clear_func(grid->rows, row_clear);
    return grid;
}

static void plan_bins(struct activity_grid *grid, size_t most_bins)
{
    const size_t length_ns = (size_t)MAX(grid->range.end_ns - grid->range.start_ns, 1);

    grid->bin_ns = divide_up(length_ns, most_bins);
    grid->bins = divide_up(length_ns, grid->bin_ns);
}

struct activity_grid *activity_grid_new(const struct run *run, struct interval range)
{
    struct activity_grid *grid = grid_without_rows(run, range);

    plan_rows(grid);
    plan_bins(grid, MIN(MOST_BINS, MOST_CELLS / MAX(grid->rows->len, 1)));
    return grid;
}

struct activity_grid *activity_grid_of_process(const struct process *process, struct interval range,
                                               size_t most_bins)
{
    struct activity_grid *grid = grid_without_rows(process->run, range);
    g_autoptr(GPtrArray) lanes = add_lanes(g_ptr_array_new(), process);

    add_rows(grid, lanes, 1);
    plan_bins(grid, most_bins);
    activity_grid_fill(grid, NULL);
    return grid;
}

void activity_grid_free(struct activity_grid *grid)
{
    if (!grid)
        return;
    g_array_unref(grid->rows);
    g_hash_table_unref(grid->delays);
    g_free(grid);
}

static size_t bin_at(const struct activity_grid *grid, int64_t time_ns)
{
    return MIN((size_t)(MAX(time_ns - grid->range.start_ns, 0) / grid->bin_ns), grid->bins - 1);
}

static void note_delay(const struct lane *lane, struct interval during, enum time_class which,
                       int64_t ns, void *context)
{
    enum { RECENT_DELAYS = 3 };
    const struct activity_grid *grid = context;
    GArray *delays = g_hash_table_lookup(grid->delays, lane);
    struct delay delay = {bin_at(grid, during.start_ns),
                          bin_at(grid, MAX(during.start_ns, during.end_ns - 1))};

    if (!delays)
        return;
    /* Joining those of the same bins keeps the list to a few times their number. */
    for (size_t back = 1; back <= MIN(delays->len, RECENT_DELAYS); back++) {
        struct delay *known = &g_array_index(delays, struct delay, delays->len - back);

        if (known->first_bin == delay.first_bin && known->last_bin == delay.last_bin) {
            known->time_ns[which] += (double)ns;
            return;
        }
    }
    delay.time_ns[which] = (double)ns;
    g_array_append_val(delays, delay);
}

static void forget_delays(void *context)
{
    const struct activity_grid *grid = context;
    GHashTableIter each;

    g_hash_table_iter_init(&each, grid->delays);
    for (void *delays; g_hash_table_iter_next(&each, NULL, &delays);)
        g_array_set_size(delays, 0);
}

struct delay_observer activity_grid_observer(struct activity_grid *grid)
{
    return (struct delay_observer){note_delay, forget_delays, grid};
}

static double *layer_of(const struct lane_reading *reading, int layer)
{
    double **bins = &reading->row->time_ns[layer];

    if (!*bins)
        *bins = g_new0(double, reading->grid->bins);
    return *bins;
}

static void close_bin(struct lane_reading *reading)
{
    struct main_site *best = &reading->row->main_sites[reading->bin];

    for (unsigned i = 0; i < reading->site_count; i++)
        if (reading->sites[i].time_ns > best->time_ns)
            *best = reading->sites[i];
    reading->site_count = 0;
}

/* In a bin with more sites than there is room for, a newcomer replaces the least so far. */
static void count_site(struct lane_reading *reading, size_t bin, uint32_t site, int64_t ns)
{
    struct main_site *least = reading->sites;

    if (bin != reading->bin)
        close_bin(reading);
    reading->bin = bin;
    for (unsigned i = 0; i < reading->site_count; i++) {
        if (reading->sites[i].site == site) {
            reading->sites[i].time_ns += ns;
            return;
        }
        if (reading->sites[i].time_ns < least->time_ns)
            least = &reading->sites[i];
    }
    if (reading->site_count < SITES_PER_BIN)
        reading->sites[reading->site_count++] = (struct main_site){site, ns};
    else if (ns > least->time_ns)
        *least = (struct main_site){site, ns};
}

static void add_time(struct lane_reading *reading, int layer, uint32_t site, struct interval time)
{
    const struct activity_grid *grid = reading->grid;

    for (int64_t at_ns = time.start_ns; at_ns < time.end_ns;) {
        const size_t bin = bin_at(grid, at_ns);
        const int64_t ns =
            MIN(time.end_ns, grid->range.start_ns + (int64_t)(bin + 1) * grid->bin_ns) - at_ns;

        (layer == ACTIVITY_WORK ? reading->work_ns : layer_of(reading, layer))[bin] += (double)ns;
        if (layer != ACTIVITY_IDLE && layer != LAYER_UNRECORDED)
            count_site(reading, bin, site, ns);
        at_ns += ns;
    }
}

static uint32_t innermost_site(const struct span_stack *stack)
{
    for (int i = stack->depth - 1; i >= 0; i--)
        if (stack->spans[i].site != 0)
            return stack->spans[i].site;
    return 0;
}

/* The first part of an MPI call may have been a wait for another rank. */
static void add_activity(struct lane_reading *reading, const struct lane *lane,
                         const struct span_stack *stack, struct interval time)
{
    const enum activity activity = lane_activity(lane, stack);
    const struct lane_calls *calls =
        activity == ACTIVITY_MPI ? run_calls_of(reading->grid->calls, lane->process) : NULL;
    const struct mpi_call *call =
        calls ? lane_call_after(&calls[lane->number], time.start_ns) : NULL;
    const int64_t ready_ns = call && call->start_ns <= time.start_ns
                                 ? CLAMP(call_wait_end_ns(call), time.start_ns, time.end_ns)
                                 : time.start_ns;
    const uint32_t site = innermost_site(stack);

    add_time(reading, ACTIVITY_MPI_WAIT, site, (struct interval){time.start_ns, ready_ns});
    add_time(reading, activity, site, (struct interval){ready_ns, time.end_ns});
}

static void read_kept(struct lane_reading *reading, const struct lane *lane, struct interval piece)
{
    struct lane_cursor *cursor = lane_cursor_new(lane, piece.start_ns, piece.end_ns);
    const struct span_stack *stack = lane_cursor_stack(cursor);
    struct event event;

    do {
        const int64_t next_ns = CLAMP(lane_cursor_peek(cursor), piece.start_ns, piece.end_ns);

        add_activity(reading, lane, stack, (struct interval){piece.start_ns, next_ns});
        piece.start_ns = next_ns;
    } while (piece.start_ns < piece.end_ns && lane_cursor_next(cursor, &event));
    lane_cursor_free(cursor);
}

static void divide_dropped(const struct lane *lane, const struct coarse_totals *totals,
                           double time_ns[LAYER_COUNT])
{
    double *delay_ns = time_ns + FIRST_CLASS_LAYER;

    for (int layer = 0; layer < ACTIVITY_SAME; layer++)
        time_ns[layer] = coarse_time_ns(totals, layer);
    if (process_can_see(lane->process, CAPABILITY_PREEMPTION)) {
        delay_ns[CLASS_PREEMPTED] = coarse_preempted_ns(totals);
        delay_ns[CLASS_BLOCKED] = coarse_blocked_ns(totals);
    }
    time_ns[ACTIVITY_WORK] -= delay_ns[CLASS_PREEMPTED] + delay_ns[CLASS_BLOCKED];
    delay_ns[CLASS_KERNEL] = MIN(coarse_kernel_ns(totals), time_ns[ACTIVITY_WORK]);
    time_ns[ACTIVITY_WORK] -= delay_ns[CLASS_KERNEL];
}

/* The totals are spread evenly over the part of the thread's life that was dropped. */
static void add_dropped(struct lane_reading *reading, const struct lane *lane, size_t index,
                        struct interval piece)
{
    const struct activity_grid *grid = reading->grid;
    const struct interval dropped = process_dropped(lane->process, index);
    const int64_t lived_ns =
        interval_overlap_ns(dropped, (struct interval){lane->start_ns, lane->end_ns});
    double time_ns[LAYER_COUNT] = {[LAYER_DROPPED] = (double)lived_ns};

    if (interval_overlap_ns(piece, dropped) == 0)
        return;
    piece =
        (struct interval){MAX(piece.start_ns, dropped.start_ns), MIN(piece.end_ns, dropped.end_ns)};
    divide_dropped(lane, &reading->coarse[2 * index + 1], time_ns);
    for (size_t bin = bin_at(grid, piece.start_ns); bin <= bin_at(grid, piece.end_ns); bin++) {
        const int64_t start_ns = grid->range.start_ns + (int64_t)bin * grid->bin_ns;
        const double part = (double)interval_overlap_ns(
                                piece, (struct interval){start_ns, start_ns + grid->bin_ns}) /
                            (double)lived_ns;

        for (int layer = 0; layer < LAYER_COUNT; layer++)
            if (time_ns[layer] > 0)
                layer_of(reading, layer)[bin] += part * time_ns[layer];
    }
}

static void read_piece(struct lane_reading *reading, const struct lane *lane, struct interval piece)
{
    const struct process *process = lane->process;

    for (size_t i = MAX(process_kept_at(process, piece.start_ns), 1) - 1;
         i < process_kept_count(process) && process_kept(process, i).start_ns < piece.end_ns; i++) {
        const struct interval kept = process_kept(process, i);

        if (interval_overlap_ns(kept, piece) > 0)
            read_kept(reading, lane,
                      (struct interval){MAX(kept.start_ns, piece.start_ns),
                                        MIN(kept.end_ns, piece.end_ns)});
        if (i < process->dropped->len)
            add_dropped(reading, lane, i, piece);
    }
}

/* Where the process has no timeline, in order. */
static GArray *gaps_of(const struct process *process)
{
    GArray *gaps = g_array_new(FALSE, FALSE, sizeof(struct interval));

    g_array_append_val(gaps, ((struct interval){0, process->window.start_ns}));
    g_array_append_vals(gaps, process->pauses->data, process->pauses->len);
    return g_array_append_val(gaps, ((struct interval){process->window.end_ns, INT64_MAX}));
}

static void read_lane(struct lane_reading *reading, const struct lane *lane)
{
    g_autoptr(GArray) gaps = gaps_of(lane->process);
    const int64_t end_ns = MIN(lane->end_ns, reading->grid->range.end_ns);
    int64_t at_ns = MAX(lane->start_ns, reading->grid->range.start_ns);
    g_autofree struct coarse_totals *coarse =
        lane->process->dropped->len > 0 ? lane_coarse_totals(lane) : NULL;

    reading->coarse = coarse;
    for (size_t i = 0; i < gaps->len && at_ns < end_ns; i++) {
        const struct interval gap = g_array_index(gaps, struct interval, i);
        const struct interval missing = {CLAMP(gap.start_ns, at_ns, end_ns),
                                         CLAMP(gap.end_ns, at_ns, end_ns)};

        if (at_ns < missing.start_ns)
            read_piece(reading, lane, (struct interval){at_ns, missing.start_ns});
        add_time(reading, LAYER_UNRECORDED, 0, missing);
        at_ns = missing.end_ns;
    }
    close_bin(reading);
}

/* The kernel does not say when within a reading's time it was, so it is spread over the work. */
static void place_delay(const struct lane_reading *reading, const struct delay *delay, int which)
{
    double *delayed_ns = layer_of(reading, FIRST_CLASS_LAYER + which);
    double work_ns = 0;

    for (size_t bin = delay->first_bin; bin <= delay->last_bin; bin++)
        work_ns += reading->work_ns[bin];
    for (size_t bin = delay->first_bin; work_ns > 0 && bin <= delay->last_bin; bin++) {
        const double ns = reading->work_ns[bin] * MIN(delay->time_ns[which] / work_ns, 1);

        delayed_ns[bin] += ns;
        reading->work_ns[bin] -= ns;
    }
}

static void fill_row(size_t index, void *context)
{
    const struct activity_grid *grid = context;
    struct grid_row *row = &g_array_index(grid->rows, struct grid_row, index);

    row->main_sites = g_new0(struct main_site, grid->bins);
    for (size_t l = 0; l < row->lanes->len; l++) {
        g_autofree double *work_ns = g_new0(double, grid->bins);
        struct lane_reading reading = {grid, row, work_ns};
        const GArray *delays = g_hash_table_lookup(grid->delays, row->lanes->pdata[l]);

        read_lane(&reading, row->lanes->pdata[l]);
        for (size_t i = 0; i < delays->len; i++)
            for (int which = 0; which < CLASS_COUNT; which++)
                if (g_array_index(delays, struct delay, i).time_ns[which] > 0)
                    place_delay(&reading, &g_array_index(delays, struct delay, i), which);
        for (size_t bin = 0; bin < grid->bins; bin++)
            if (work_ns[bin] > 0)
                layer_of(&reading, ACTIVITY_WORK)[bin] += work_ns[bin];
    }
}

void activity_grid_fill(struct activity_grid *grid, const struct run_calls *calls)
{
    grid->calls = calls;
    parallel_for(grid->rows->len, fill_row, grid);
}
