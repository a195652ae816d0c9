#include "index/serial_code.h"

#include "analysis/hot/call_path.h"
#include "base/order.h"
#include "present/report/hot_lines.h"

enum { LEAST_OWN_SAMPLES = 3, MOST_SAMPLES_READ = 256 /* for a label, in every frame */ };

struct serial_sample {
    int64_t time_ns;
    int64_t weight_ns;
    const char *line; /* equal texts are one pointer */
    const char *function;
};

struct lane_samples {
    GArray *all;           /* struct serial_sample, by time */
    GHashTable *by_before; /* the site of the next region -> such an array */
    guint unplaced;        /* the first that is in none of those yet */
    struct lane_cursor *cursor;
};

struct serial_code {
    struct lane_samples *lanes; /* by id; all NULL for a lane that has none */
    size_t lane_count;
    GStringChunk *texts;
};

static GArray *samples_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct serial_sample));
}

static void place_before(struct lane_samples *lane, uint32_t site)
{
    void *key = GUINT_TO_POINTER(site);

    if (lane->unplaced == lane->all->len)
        return;
    if (!g_hash_table_contains(lane->by_before, key))
        g_hash_table_insert(lane->by_before, key, samples_new());
    g_array_append_vals(g_hash_table_lookup(lane->by_before, key),
                        &g_array_index(lane->all, struct serial_sample, lane->unplaced),
                        lane->all->len - lane->unplaced);
    lane->unplaced = lane->all->len;
}

static bool begins_region(const struct span *span)
{
    return span->kind == KIND_FORK || span->kind == KIND_PARALLEL;
}

/* The records are read only from a sample to the region after it. */
static void place_until(struct lane_samples *lane, int64_t time_ns)
{
    struct event event;

    while (lane->cursor && lane_cursor_peek(lane->cursor) <= time_ns &&
           lane_cursor_next(lane->cursor, &event)) {
        if (event.edge == EDGE_BEGIN && begins_region(event.span)) {
            place_before(lane, event.span->site);
            g_clear_pointer(&lane->cursor, lane_cursor_free);
        }
    }
}

static void add_sample(struct serial_code *code, struct lane_samples *lane,
                       const struct stack_sample *sample, const struct call_path *path)
{
    const struct code_line *own = path->count > 0 ? path->lines : &(struct code_line){0};
    const struct site site = {.file = own->file, .line = own->line, .function = own->function};
    const struct flame function = {own->file || own->function ? FLAME_FUNCTION : FLAME_CALLEE,
                                   {&site, path->callee, path->library}};
    g_autofree char *line = hot_line_place(&function.line);
    g_autofree char *name = flame_label(&function);

    if (!lane->all) {
        lane->all = samples_new();
        lane->by_before = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    }
    place_until(lane, sample->time_ns);
    if (!lane->cursor)
        lane->cursor = lane_cursor_new(sample->lane, sample->time_ns, INT64_MAX);
    g_array_append_vals(lane->all,
                        &(struct serial_sample){sample->time_ns, sample->weight_ns,
                                                g_string_chunk_insert_const(code->texts, line),
                                                g_string_chunk_insert_const(code->texts, name)},
                        1);
}

static void add_process(struct serial_code *code, const struct index *index,
                        const struct process *process, const gint *cancel)
{
    struct samples *samples = process_read_samples(process);

    for (size_t i = 0; i < samples->count && !g_atomic_int_get(cancel); i++) {
        const struct stack_sample *sample = &samples->all[i];
        struct call_path path;

        if (sample->lane->role != ROLE_INITIAL || stack_region_caller(sample->frame))
            continue;
        call_path_read(&path, sample->frame, (struct region_entry){0});
        if (!path.is_in_runtime)
            add_sample(code, &code->lanes[index_lane(index, sample->lane)->id], sample, &path);
    }
    samples_free(samples);
}

struct serial_code *serial_code_new(const struct index *index, const gint *cancel)
{
    struct serial_code *code = g_new(struct serial_code, 1);

    *code = (struct serial_code){g_new0(struct lane_samples, index->lane_count), index->lane_count,
                                 g_string_chunk_new(4096)};
    for (size_t i = 0; i < index->lane_count; i++) {
        const struct lane *lane = index->lanes[i].lane;
        struct lane_samples *samples = &code->lanes[i];

        if (lane->number == 0 && !g_atomic_int_get(cancel))
            add_process(code, index, lane->process, cancel);
        place_until(samples, INT64_MAX);
        g_clear_pointer(&samples->cursor, lane_cursor_free);
    }
    return code;
}

void serial_code_free(struct serial_code *code)
{
    for (size_t i = 0; i < code->lane_count; i++) {
        g_clear_pointer(&code->lanes[i].all, g_array_unref);
        g_clear_pointer(&code->lanes[i].by_before, g_hash_table_unref);
    }
    g_string_chunk_free(code->texts);
    g_free(code->lanes);
    g_free(code);
}

static guint first_from(const GArray *samples, int64_t time_ns)
{
    return FIRST_WHERE(i, samples->len,
                       g_array_index(samples, struct serial_sample, i).time_ns >= time_ns);
}

static int by_share(const void *a, const void *b)
{
    const double left = ((const struct serial_share *)a)->share;
    const double right = ((const struct serial_share *)b)->share;

    return COMPARE(right, left);
}

static void tally(GArray *shares, const GArray *samples, guint from, guint to, bool by_function)
{
    double all_ns = 0;

    for (guint i = from; i < to; i += (to - from) / MOST_SAMPLES_READ + 1) {
        const struct serial_sample *sample = &g_array_index(samples, struct serial_sample, i);
        const char *text = by_function ? sample->function : sample->line;
        guint known = 0;

        while (known < shares->len && serial_share_at(shares, known)->text != text)
            known++;
        if (known == shares->len)
            g_array_append_vals(shares, &(struct serial_share){text}, 1);
        g_array_index(shares, struct serial_share, known).share += (double)sample->weight_ns;
        all_ns += (double)sample->weight_ns;
    }
    for (guint i = 0; i < shares->len; i++)
        g_array_index(shares, struct serial_share, i).share /= MAX(all_ns, 1);
    g_array_sort(shares, by_share);
}

GArray *serial_code_find(const struct serial_code *code, const struct lane_index *lane,
                         struct interval range, uint32_t before, bool by_function,
                         bool *is_borrowed)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct serial_share));
    const struct lane_samples *samples = code ? &code->lanes[lane->id] : NULL;

    if (!samples || !samples->all)
        return shares;
    const guint from = first_from(samples->all, range.start_ns);
    const guint to = first_from(samples->all, range.end_ns);
    const GArray *alike = g_hash_table_lookup(samples->by_before, GUINT_TO_POINTER(before));
    const bool borrows = to - from < LEAST_OWN_SAMPLES && alike && alike->len > to - from;

    if (borrows)
        tally(shares, alike, 0, alike->len, by_function);
    else
        tally(shares, samples->all, from, to, by_function);
    if (is_borrowed)
        *is_borrowed = borrows;
    return shares;
}
