#include "format/tally.h"

ALWAYS_INLINE uint32_t *probe(const struct tally *tally, uint32_t key)
{
    const uint32_t mask = 2 * tally->capacity - 1;
    uint32_t at = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 40) & mask;

    while (tally->index[at] != 0 && UNLIKELY(tally->totals[tally->index[at] - 1].key != key))
        at = (at + 1) & mask;
    return &tally->index[at];
}

ALWAYS_INLINE uint32_t key_of(enum kind kind, uint32_t site)
{
    return site << KIND_BITS | kind;
}

static NEVER_INLINE struct total *total_for(struct tally *tally, enum kind kind, uint32_t site)
{
    uint32_t key = key_of(kind, site);
    uint32_t *entry = probe(tally, key);

    if (UNLIKELY(*entry == 0 && tally->count >= tally->capacity - KIND_COUNT)) {
        key = key_of(kind, 0);
        entry = probe(tally, key);
    }
    if (UNLIKELY(*entry == 0)) {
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

/* A pass over one block. It is copied in and out, so that the compiler can keep it in registers. */
struct pass {
    struct tally *tally;
    struct span_stack open;
    struct total **recent; /* by kind: a loop mostly meets the same site again */
};

ALWAYS_INLINE struct total *find_total(struct pass *pass, enum kind kind, uint32_t site)
{
    if (UNLIKELY(pass->recent[kind]->key != key_of(kind, site)))
        pass->recent[kind] = total_for(pass->tally, kind, site);
    return pass->recent[kind];
}

/* An open span has no use for `end`, which here saves looking its total up a second time. */
ALWAYS_INLINE void attach(struct span *span, struct total *total)
{
    span->end = (int64_t)total;
}

ALWAYS_INLINE void time_span(const struct span *span, int64_t end)
{
    add_time((struct total *)span->end, (uint64_t)(end - span->start));
}

ALWAYS_INLINE bool is_on_top(const struct span_stack *open, enum kind kind)
{
    return open->depth > 0 && open->spans[open->depth - 1].kind == kind;
}

/* Returns the depth afterwards. */
static NEVER_INLINE int close_through(struct span_stack open, int target, int64_t time)
{
    for (int closing = NO_SPAN; closing != target;) {
        closing = pairing_next_to_close(&open, target);
        time_span(&open.spans[closing], time);
        pairing_remove(&open, closing);
    }
    return open.depth;
}

ALWAYS_INLINE bool add_begin(struct pass *pass, const struct record *record)
{
    const enum kind kind = record->kind;
    struct span_stack *open = &pass->open;

    if (kind_has(kind, TRAIT_STEP) && LIKELY(is_on_top(open, kind)))
        time_span(&open->spans[--open->depth], record->time);
    else if (kind_has(kind, TRAIT_STEP))
        open->depth = close_through(*open, pairing_superseded(open, kind), record->time);
    if (UNLIKELY(open->depth == MAX_NESTING))
        return false;
    struct span *span = pairing_open(open, kind, record->time, record->site, record->argument);
    struct total *total = find_total(pass, kind, span->site);
    total->count += kind != KIND_TASK;
    attach(span, total);
    return true;
}

ALWAYS_INLINE bool add_record(struct pass *pass, const struct record *record)
{
    const enum kind kind = record->kind;
    struct span_stack *open = &pass->open;

    if (record->edge == EDGE_BEGIN)
        return add_begin(pass, record);
    if (record->edge == EDGE_INSTANT) {
        if (kind == KIND_TASK_CREATE)
            find_total(pass, KIND_TASK, record->site)->count++;
        else if (kind == KIND_FORK || (kind != KIND_TASK && kind_has(kind, TRAIT_LISTED)))
            find_total(pass, kind, pairing_site(open, kind, record->site))->count++;
        return true;
    }
    if (record->edge == EDGE_END && LIKELY(is_on_top(open, kind) && record_skip(record) == 0)) {
        time_span(&open->spans[--open->depth], record->time);
        return true;
    }
    const int target = pairing_target(open, record->edge, kind, record_skip(record));
    if (UNLIKELY(target == NO_SPAN))
        return false;
    if (record->edge == EDGE_ACQUIRED)
        open->spans[target].mutex.acquired = record->time;
    else
        open->depth = close_through(*open, target, record->time);
    return true;
}

static bool add_records(struct tally *tally, struct span_stack *open, struct record_reader *state)
{
    struct total none = {0};
    struct total *recent[KIND_COUNT];
    struct pass pass = {tally, *open, recent};
    struct record_reader reader = *state;
    bool intact = true;

    for (int kind = 0; kind < KIND_COUNT; kind++)
        recent[kind] = &none;
    while (LIKELY(intact) && reader.next < reader.count) {
        switch (record_read_operation(&reader)) {
#define CASE(edge, kind)                                                                           \
    case OPERATION(edge, kind): {                                                                  \
        struct record record;                                                                      \
        intact =                                                                                   \
            record_read_arguments(&reader, edge, kind, &record) && add_record(&pass, &record);     \
        break;                                                                                     \
    }
#define X(constant, ...) FOR_EACH_EDGE(CASE, KIND_##constant)
            FOR_EACH_KIND(X)
#undef X
#undef CASE
        default:
            intact = record_skip_arguments(&reader);
        }
    }
    *state = reader;
    *open = pass.open;
    return intact && reader.time <= MAX_TIME;
}

bool tally_add_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                     struct record_reader *reader)
{
    *reader = block_reader(block);
    if (!block_decode_open(block, stack, MAX_NESTING))
        return false;
    for (struct span *span = stack->spans; span < stack->spans + stack->depth; span++)
        attach(span, total_for(tally, span->kind, span->site));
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
