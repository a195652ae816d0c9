#include "trace/feed.h"

#include "base/order.h"

#include <stdatomic.h>

enum { SMALLEST_OPEN_SPAN_BYTES = 6 };

/* Real blocks for 20,000 lanes at once fit; a small file of tiny blocks that swell does not. */
static const size_t MOST_BUFFERED_BYTES = (size_t)3 << 30;
static atomic_size_t buffered_bytes;

void feed_init(struct feed *feed, const struct lane *lane, int64_t from_ns)
{
    const size_t first = FIRST_WHERE(i, lane->blocks->len, lane_block(lane, i)->end_ns >= from_ns);

    *feed = (struct feed){.lane = lane, .store = lane->process->store, .next_block = first};
}

void feed_clear(struct feed *feed)
{
    buffered_bytes -= feed->buffer_bytes;
    feed->buffer_bytes = 0;
    g_clear_pointer(&feed->buffer, g_byte_array_unref);
}

int64_t feed_next_start(const struct feed *feed)
{
    return feed->next_block < feed->lane->blocks->len
               ? lane_block(feed->lane, feed->next_block)->start_ns
               : INT64_MAX;
}

static bool load_next(struct feed *feed)
{
    feed->entry = lane_block(feed->lane, feed->next_block++);
    feed->time_ns = feed->entry->start_ns;
    feed->reader = (struct record_reader){0};
    feed->next = feed->end = feed->records;
    feed->broken = true;
    if (!feed->buffer && buffered_bytes > MOST_BUFFERED_BYTES) {
        trace_warn(feed->store->trace,
                   "%s: too many threads at once for the limit of 3 GiB of "
                   "unpacked blocks; some are skipped",
                   feed->lane->process->path);
        return false;
    }
    if (!feed->buffer)
        feed->buffer = g_byte_array_new();
    feed->broken = !lane_read_block(feed->lane, feed->entry, feed->buffer, &feed->block);
    if (feed->buffer->len > feed->buffer_bytes) {
        buffered_bytes += feed->buffer->len - feed->buffer_bytes;
        feed->buffer_bytes = feed->buffer->len;
    }
    if (!feed->broken)
        feed->reader = block_reader(&feed->block);
    return !feed->broken;
}

void feed_reject(struct feed *feed)
{
    lane_warn_malformed(feed->lane, feed->entry);
    feed->reader.count = 0;
    feed->end = feed->next;
    feed->broken = true;
}

bool feed_start(struct feed *feed, struct span_stack *stack, int *room)
{
    if (!load_next(feed))
        return false;
    size_t most =
        MIN(feed->block.columns[COLUMN_OPEN].size / SMALLEST_OPEN_SPAN_BYTES, MAX_NESTING);
    if ((int)most > *room) {
        *room = (int)most;
        stack->spans = g_renew(struct span, stack->spans, most);
    }
    if (!block_decode_open(&feed->block, stack, (int)most)) {
        stack->depth = 0;
        feed_reject(feed);
        return false;
    }
    for (int i = 0; i < stack->depth; i++)
        store_convert_span(feed->store, &stack->spans[i]);
    return true;
}

static bool continue_stretch(struct feed *feed)
{
    if (feed->broken)
        return false;
    if (record_reader_overran(&feed->reader)) {
        feed_reject(feed);
        return false;
    }
    feed->time_ns = feed->entry->end_ns;
    return feed->next_block < feed->lane->blocks->len && feed->entry[1].follows && load_next(feed);
}

/* False if the block has no more that make sense. */
static bool decode(struct feed *feed)
{
    if (record_reader_overran(&feed->reader))
        return false;
    const struct process_store *store = feed->store;
    const int64_t end_ns = feed->entry->end_ns;
    struct record *record = feed->records;
    const struct record *end = record + records_read(&feed->reader, record, FEED_RECORDS);

    for (; record < end; record++) {
        record->time = store_time_ns(store, record->time);
        record->site = store_site(store, record->site);
    }
    for (; end > feed->records && UNLIKELY(end[-1].time > end_ns); end--)
        feed->reader.is_nonsense = true;
    feed->next = feed->records;
    feed->end = end;
    if (end > feed->records)
        feed->time_ns = end[-1].time;
    return end > feed->records;
}

const struct record *feed_refill(struct feed *feed)
{
    while (!decode(feed))
        if (!continue_stretch(feed))
            return NULL;
    return feed->next++;
}

bool feed_reached_thread_end(const struct feed *feed)
{
    return !feed->broken && feed->entry->flags & BLOCK_FINAL;
}
