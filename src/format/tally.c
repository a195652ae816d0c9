#include "format/tally.h"

static NEVER_INLINE struct total *insert(struct tally *tally, uint32_t key);

ALWAYS_INLINE uint32_t *probe(const struct tally *tally, uint32_t key)
{
    const uint32_t mask = 2 * tally->capacity - 1;
    uint32_t at = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;

    while (tally->index[at] != 0 && UNLIKELY(tally->totals[tally->index[at] - 1].key != key))
        at = (at + 1) & mask;
    return &tally->index[at];
}

ALWAYS_INLINE struct total *total_for(struct tally *tally, enum kind kind, uint32_t site)
{
    const uint32_t key = site << KIND_BITS | kind;
    const uint32_t found = *probe(tally, key);

    return LIKELY(found) ? &tally->totals[found - 1] : insert(tally, key);
}

static struct total *insert(struct tally *tally, uint32_t key)
{
    if (tally->count >= tally->capacity - KIND_COUNT)
        key &= (1 << KIND_BITS) - 1;
    uint32_t *entry = probe(tally, key);
    if (*entry == 0) {
        tally->totals[tally->count] = (struct total){.key = key, .shortest = UINT64_MAX};
        *entry = ++tally->count;
    }
    return &tally->totals[*entry - 1];
}

ALWAYS_INLINE void add_time(struct total *total, uint64_t time)
{
    total->time += time;
    if (UNLIKELY(time < total->shortest))
        total->shortest = time;
    if (UNLIKELY(time > total->longest))
        total->longest = time;
}

void tally_clear(struct tally *tally)
{
    tally->count = 0;
    memset(tally->index, 0, sizeof *tally->index * 2 * tally->capacity);
}

void tally_add_totals(struct tally *tally, const struct total *totals, size_t count)
{
    for (const struct total *from = totals; from < totals + count; from++) {
        if (!kind_is_known(total_kind(from)) || from->key >> KIND_BITS >= MAX_SITES)
            continue;
        struct total *to = total_for(tally, total_kind(from), total_site(from));
        to->count += from->count;
        to->time += from->time;
        if (from->shortest < to->shortest)
            to->shortest = from->shortest;
        if (from->longest > to->longest)
            to->longest = from->longest;
    }
}

/* An open span has no use for `end`, which here saves looking its total up a second time. */
ALWAYS_INLINE void attach(const struct tally *tally, struct span *span, const struct total *total)
{
    span->end = (const char *)total - (const char *)tally->totals;
}

ALWAYS_INLINE void close_through(struct tally *tally, struct span_stack *stack, int target,
                                 int64_t time)
{
    int closing;

    do {
        closing = pairing_next_to_close(stack, target);
        const struct span *span = &stack->spans[closing];
        add_time((struct total *)((char *)tally->totals + span->end),
                 (uint64_t)(time - span->start));
        pairing_remove(stack, closing);
    } while (UNLIKELY(closing != target));
}

ALWAYS_INLINE bool add_begin(struct tally *tally, struct span_stack *stack,
                             const struct record *record)
{
    const enum kind kind = record->kind;
    const int superseded = pairing_superseded(stack, kind);

    if (superseded != NO_SPAN)
        close_through(tally, stack, superseded, record->time);
    if (UNLIKELY(stack->depth == MAX_NESTING))
        return false;
    struct span *span = pairing_open(stack, kind, record->time, record->site, record->argument);
    struct total *total = total_for(tally, kind, span->site);
    total->count += kind != KIND_TASK;
    attach(tally, span, total);
    return true;
}

ALWAYS_INLINE bool add_record(struct tally *tally, struct span_stack *stack,
                              const struct record *record)
{
    const enum kind kind = record->kind;

    if (record->edge == EDGE_BEGIN)
        return add_begin(tally, stack, record);
    if (record->edge == EDGE_INSTANT) {
        if (kind == KIND_TASK_CREATE)
            total_for(tally, KIND_TASK, record->site)->count++;
        else if (kind == KIND_FORK || (kind != KIND_TASK && kind_has(kind, TRAIT_LISTED)))
            total_for(tally, kind, pairing_site(stack, kind, record->site))->count++;
        return true;
    }
    const int target = pairing_target(stack, record->edge, kind, record_skip(record));
    if (UNLIKELY(target == NO_SPAN))
        return false;
    if (record->edge == EDGE_ACQUIRED)
        stack->spans[target].mutex.acquired = record->time;
    else
        close_through(tally, stack, target, record->time);
    return true;
}

/* Works on copies, which the compiler can keep in registers. */
static bool add_records(struct tally *tally, struct span_stack *open, struct record_reader *state)
{
    struct record_reader reader = *state;
    struct span_stack stack = *open;
    bool intact = true;

    while (LIKELY(intact) && reader.next < reader.count) {
        switch (record_read_operation(&reader)) {
#define CASE(edge, kind)                                                                           \
    case OPERATION(edge, kind): {                                                                  \
        struct record record;                                                                      \
        record_read_arguments(&reader, edge, kind, &record);                                       \
        intact = !record_reader_overran(&reader) && add_record(tally, &stack, &record);            \
        break;                                                                                     \
    }
#define X(constant, ...) FOR_EACH_EDGE(CASE, KIND_##constant)
            FOR_EACH_KIND(X)
#undef X
#undef CASE
        default:
            record_skip_arguments(&reader);
            intact = !record_reader_overran(&reader);
        }
    }
    *state = reader;
    *open = stack;
    return intact;
}

bool tally_add_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                     struct record_reader *reader)
{
    *reader = block_reader(block);
    if (!block_decode_open(block, stack, MAX_NESTING))
        return false;
    for (struct span *span = stack->spans; span < stack->spans + stack->depth; span++)
        attach(tally, span, total_for(tally, span->kind, span->site));
    return add_records(tally, stack, reader);
}

void total_code(struct codec *codec, struct total *total)
{
    uint64_t shortest_plus_one = total->shortest + 1;

    codec_number(codec, &total->key, ((uint64_t)MAX_SITES << KIND_BITS) - 1);
    codec_number(codec, &total->count, UINT64_MAX);
    codec_number(codec, &total->time, UINT64_MAX);
    codec_number(codec, &shortest_plus_one, UINT64_MAX);
    codec_number(codec, &total->longest, UINT64_MAX);
    total->shortest = shortest_plus_one - 1;
}

void totals_write(struct codec *out, uint64_t thread, const struct total *totals, size_t count)
{
    size_t start = chunk_start(out);

    codec_number(out, &thread, MAX_THREADS - 1);
    for (size_t i = 0; i < count; i++) {
        struct total copy = totals[i];

        total_code(out, &copy);
    }
    chunk_finish(out, start, CHUNK_TOTALS);
}
