#include "export/slices.h"

#include "trace/cursor.h"
#include "trace/text.h"

struct nesting {
    GArray *slices;   /* outermost first */
    unsigned entered; /* the rest were left at `now_ns`, and are entered again only if they last */
    int64_t now_ns;
    slice_writer *write;
    void *context;
    bool ok;
};

static struct slice *slice_at(const struct nesting *nesting, unsigned index)
{
    return &g_array_index(nesting->slices, struct slice, index);
}

static void emit(struct nesting *nesting, enum edge edge, const struct slice *slice)
{
    nesting->ok = nesting->ok && nesting->write(edge, nesting->now_ns, slice, nesting->context);
}

static void enter_first(struct nesting *nesting, unsigned count)
{
    while (nesting->entered < count)
        emit(nesting, EDGE_BEGIN, slice_at(nesting, nesting->entered++));
}

static void enter_pending(struct nesting *nesting)
{
    enter_first(nesting, nesting->slices->len);
}

static struct slice slice_from(const struct event *event)
{
    const struct process *process = event->lane->process;

    return (struct slice){
        .span = *event->span,
        .details = span_details(event->span, process),
        .waiting = event->edge == EDGE_BEGIN && span_has_wait(event->span, process),
        .place = event->depth,
    };
}

static void begin_slice(struct nesting *nesting, struct slice slice)
{
    g_array_append_val(nesting->slices, slice);
    enter_pending(nesting);
}

/*
 * Locks are often released in the order in which they were taken. Turning the rest round at the
 * first release splits each once, instead of once for every lock before it.
 */
static void reverse_locks(struct nesting *nesting, unsigned first)
{
    unsigned end = first;

    while (end < nesting->slices->len && slice_at(nesting, end)->span.kind == KIND_LOCK)
        end++;
    for (; first + 1 < end; first++, end--) {
        struct slice outer = *slice_at(nesting, first);

        *slice_at(nesting, first) = *slice_at(nesting, end - 1);
        *slice_at(nesting, end - 1) = outer;
    }
}

static void end_slice(struct nesting *nesting, const struct event *event)
{
    unsigned index = nesting->slices->len - 1;

    while (slice_at(nesting, index)->place != event->depth)
        index--;
    /* Even if its last piece is empty, since only that says how it ended. */
    enter_first(nesting, index + 1);
    slice_at(nesting, index)->span = *event->span;
    slice_at(nesting, index)->complete = true;
    while (nesting->entered > index) {
        struct slice *slice = slice_at(nesting, --nesting->entered);

        emit(nesting, EDGE_END, slice);
        slice->continued = true;
    }
    g_array_remove_index(nesting->slices, index);
    if (event->span->kind == KIND_LOCK)
        reverse_locks(nesting, index);
}

/* The cursor has closed the gap in its stack. */
static void renumber(struct nesting *nesting, int removed)
{
    for (unsigned i = 0; i < nesting->slices->len; i++)
        if (slice_at(nesting, i)->place > removed)
            slice_at(nesting, i)->place--;
}

static void follow(struct nesting *nesting, const struct event *event)
{
    if (event->time_ns > nesting->now_ns || event->edge == EDGE_INSTANT)
        enter_pending(nesting);
    nesting->now_ns = event->time_ns;

    if (event->edge == EDGE_INSTANT) {
        struct slice instant = slice_from(event);

        emit(nesting, EDGE_INSTANT, &instant);
    } else if (event->edge == EDGE_BEGIN) {
        begin_slice(nesting, slice_from(event));
    } else if (event->edge == EDGE_END) {
        end_slice(nesting, event);
    } else if (span_has_wait(event->span, event->lane->process)) {
        end_slice(nesting, event);
        begin_slice(nesting, slice_from(event));
    }
}

static bool read_lane(const struct export_job *job, const struct lane *lane, bool with_transfers,
                      slice_writer *write, void *context)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    struct nesting nesting = {.slices = slices, .write = write, .context = context, .ok = true};
    struct lane_cursor *cursor = lane_cursor_new(lane, job->from_ns, job->to_ns);
    struct event event;

    while (nesting.ok && !*job->stop && lane_cursor_next(cursor, &event)) {
        if (kind_is_exported(event.span->kind) ||
            (with_transfers && event.edge == EDGE_INSTANT &&
             (event.span->kind == KIND_ENVELOPE || event.span->kind == KIND_TRANSFER)))
            follow(&nesting, &event);
        if (event.edge == EDGE_END && event.depth < lane_cursor_stack(cursor)->depth)
            renumber(&nesting, event.depth);
    }
    lane_cursor_free(cursor);
    return nesting.ok && !*job->stop;
}

bool slices_read(const struct export_job *job, const struct lane *lane, slice_writer *write,
                 void *context)
{
    return read_lane(job, lane, false, write, context);
}

bool slices_read_with_transfers(const struct export_job *job, const struct lane *lane,
                                slice_writer *write, void *context)
{
    return read_lane(job, lane, true, write, context);
}

void *slice_key(const struct slice *slice, uint32_t site)
{
    size_t part = slice->waiting || span_is_implicit_barrier(&slice->span);

    return GSIZE_TO_POINTER(((size_t)site * KIND_COUNT + slice->span.kind) * 2 + part);
}

char *slice_name(const struct slice *slice, const struct site *site)
{
    if (site->name)
        return export_text(site->name);
    if (slice->span.kind == KIND_FLUSH)
        return g_strdup("omptlog flush");

    g_autofree char *label = site->index == 0 ? NULL : site_label(site);
    return g_strconcat(span_is_implicit_barrier(&slice->span) ? "implicit " : "",
                       site->call ? site->call : kind_name(slice->span.kind),
                       slice->waiting ? " wait" : "", label ? " " : NULL, label, NULL);
}
