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

    if (UNLIKELY(*entry == 0 && tally->count >= tally->capacity - TALLY_RESERVE) &&
        (int)kind != KIND_REPEAT) {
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

static bool is_known(const struct total *total)
{
    if (total->key >> KIND_BITS >= MAX_SITES)
        return false;
    return kind_is_known((int)total_kind(total) == KIND_REPEAT ? total_site(total)
                                                               : total_kind(total) % KIND_REPEAT);
}

void tally_add_totals(struct tally *tally, const struct total *totals, size_t count)
{
    for (const struct total *from = totals; from < totals + count; from++) {
        if (!is_known(from))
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

struct nesting {
    int open_count;
    uint64_t repeated;         /* the kind's own repeat, added when the block is done */
    struct total *last_repeat; /* of a site; may be NULL */
};

/* A pass over one block. It is copied in and out, so that the compiler can keep it in registers. */
struct pass {
    struct tally *tally;
    struct span_stack open;
    struct total **recent;   /* by kind: a loop mostly meets the same site again */
    struct nesting *nesting; /* by kind */
    enum activity activity;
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

/* Nor for `flags`, which here hold the activity inside it. This is that inside so many spans. */
ALWAYS_INLINE enum activity activity_at(const struct span_stack *open, int depth)
{
    return LIKELY(depth > 0) ? open->spans[depth - 1].flags : ACTIVITY_IDLE;
}

ALWAYS_INLINE void note_activities(const struct span_stack *open, int from)
{
    for (int i = from; i < open->depth; i++)
        open->spans[i].flags = open_activity(&(struct span_stack){open->spans, i + 1});
}

ALWAYS_INLINE uint32_t line_of(const struct tally *tally, uint32_t site)
{
    if (!tally->lines)
        return site;
    return site < tally->line_count ? tally->lines[site] : 0;
}

/* What other open spans cover of one that ends, they will count again. */
static NEVER_INLINE void add_repeats(struct tally *tally, struct nesting *nesting,
                                     struct span_stack open, int closing, int64_t end)
{
    const struct span *span = &open.spans[closing];
    const uint32_t line = line_of(tally, span->site);
    int64_t kind_since = end;
    int64_t line_since = end;

    for (int i = open.depth - 1; i >= 0 && line_since > span->start; i--) {
        const struct span *other = &open.spans[i];

        if (i == closing || other->kind != span->kind)
            continue;
        kind_since = other->start > span->start ? other->start : span->start;
        if (line_of(tally, other->site) == line)
            line_since = kind_since;
    }
    nesting->repeated += (uint64_t)(end - kind_since);
    if (line_since < end) {
        const uint32_t known = *probe(tally, key_of(span->kind + KIND_REPEAT, span->site));
        struct total *repeat = LIKELY(known)
                                   ? &tally->totals[known - 1]
                                   : total_for(tally, span->kind + KIND_REPEAT, span->site);

        repeat->time += (uint64_t)(end - line_since);
        nesting->last_repeat = repeat;
    }
}

ALWAYS_INLINE bool is_twin(const struct span *span, const struct span *outer)
{
    return outer->kind == span->kind && outer->site == span->site && outer->start <= span->start;
}

/* The caller then removes it. */
ALWAYS_INLINE void time_span(const struct pass *pass, enum kind kind, int closing, int64_t end)
{
    const struct span *span = &pass->open.spans[closing];
    struct nesting *nesting = &pass->nesting[kind];

    add_time((struct total *)span->end, (uint64_t)(end - span->start));
    if (LIKELY(--nesting->open_count == 0) || !kind_can_repeat(kind))
        return;
    /* A recursion of tasks has its own site again one or two spans further out. */
    if (nesting->last_repeat && span->site == total_site(nesting->last_repeat) && closing >= 2 &&
        (is_twin(span, span - 1) || is_twin(span, span - 2))) {
        nesting->repeated += (uint64_t)(end - span->start);
        nesting->last_repeat->time += (uint64_t)(end - span->start);
    } else {
        add_repeats(pass->tally, nesting, pass->open, closing, end);
    }
}

ALWAYS_INLINE void close_top(struct pass *pass, enum kind kind, int64_t end)
{
    time_span(pass, kind, pass->open.depth - 1, end);
    pass->activity = activity_at(&pass->open, --pass->open.depth);
}

ALWAYS_INLINE bool is_on_top(const struct span_stack *open, enum kind kind)
{
    return open->depth > 0 && open->spans[open->depth - 1].kind == kind;
}

/* Returns the depth afterwards. */
static NEVER_INLINE int close_rarely(struct tally *tally, struct nesting *nesting,
                                     struct span_stack open, int target, int64_t time)
{
    struct pass pass = {tally, open, .nesting = nesting};

    for (int closing = NO_SPAN; closing != target;) {
        closing = pairing_next_to_close(&pass.open, target);
        time_span(&pass, pass.open.spans[closing].kind, closing, time);
        pairing_remove(&pass.open, closing);
    }
    note_activities(&pass.open, target);
    return pass.open.depth;
}

ALWAYS_INLINE void close_through(struct pass *pass, int target, int64_t time)
{
    if (target != NO_SPAN)
        pass->open.depth = close_rarely(pass->tally, pass->nesting, pass->open, target, time);
    pass->activity = activity_at(&pass->open, pass->open.depth);
}

/* Closes the innermost span, if that is of one kind and lies directly in one of another. */
ALWAYS_INLINE void close_if_last(struct pass *pass, enum kind inner, enum kind outer, int64_t time)
{
    const struct span_stack *open = &pass->open;

    if (is_on_top(open, inner) && open->depth > 1 && open->spans[open->depth - 2].kind == outer)
        close_top(pass, inner, time);
}

ALWAYS_INLINE bool add_begin(struct pass *pass, const struct record *record)
{
    const enum kind kind = record->kind;
    struct span_stack *open = &pass->open;

    if (kind_has(kind, TRAIT_STEP) && LIKELY(is_on_top(open, kind)))
        close_top(pass, kind, record->time);
    else if (kind_has(kind, TRAIT_STEP))
        close_through(pass, pairing_superseded(open, kind), record->time);
    if (UNLIKELY(open->depth == MAX_NESTING))
        return false;
    struct span *span = pairing_open(open, kind, record->time, record->site, record->argument);
    struct total *total = find_total(pass, kind, span->site);
    total->count += kind != KIND_TASK;
    pass->nesting[kind].open_count++;
    span->flags = kind_has(kind, TRAIT_MUTEX)
                      ? ACTIVITY_MUTEX
                      : activity_inside(kind, activity_at(open, open->depth - 1));
    pass->activity = span->flags;
    attach(span, total);
    return true;
}

ALWAYS_INLINE bool add_record(struct pass *pass, const struct record *record)
{
    const enum kind kind = record->kind;
    struct span_stack *open = &pass->open;

    meters_count(pass->tally->meters, record->edge, kind, record->time, record->argument);
    if (kind == KIND_CPU)
        pass->tally->cpu_plus_one = (record->argument[0] + 1) & INT32_MAX;
    if (record->edge == EDGE_BEGIN)
        return add_begin(pass, record);
    if (record->edge == EDGE_INSTANT) {
        if (kind == KIND_TASK_CREATE)
            find_total(pass, KIND_TASK, record->site)->count++;
        else if (kind == KIND_FORK || (kind != KIND_TASK && kind_has(kind, TRAIT_LISTED)))
            find_total(pass, kind, pairing_site(open, kind, record->site))->count++;
        return true;
    }
    /* A region's end closes its parts, and a loop's its last chunk. */
    if (record->edge == EDGE_END && (kind == KIND_FORK || kind == KIND_PARALLEL))
        close_if_last(pass, KIND_BARRIER, KIND_PARALLEL, record->time);
    if (record->edge == EDGE_END && kind == KIND_FORK)
        close_if_last(pass, KIND_PARALLEL, KIND_FORK, record->time);
    if (record->edge == EDGE_END && kind == KIND_LOOP)
        close_if_last(pass, KIND_CHUNK, KIND_LOOP, record->time);
    if (record->edge == EDGE_END && LIKELY(is_on_top(open, kind) && record_skip(record) == 0)) {
        close_top(pass, kind, record->time);
        return true;
    }
    if (record->edge == EDGE_ACQUIRED && kind_has(kind, TRAIT_MUTEX) &&
        LIKELY(is_on_top(open, kind) && span_awaits_mutex(&open->spans[open->depth - 1]))) {
        open->spans[open->depth - 1].mutex.acquired = record->time;
        open->spans[open->depth - 1].flags =
            activity_inside(kind, activity_at(open, open->depth - 1));
        pass->activity = open->spans[open->depth - 1].flags;
        return true;
    }
    const int target = pairing_target(open, record->edge, kind, record_skip(record));
    if (UNLIKELY(target == NO_SPAN))
        return false;
    if (record->edge == EDGE_ACQUIRED) {
        open->spans[target].mutex.acquired = record->time;
        note_activities(open, target);
        pass->activity = activity_at(open, open->depth);
    } else {
        close_through(pass, target, record->time);
    }
    return true;
}

bool tally_add_records(struct tally *tally, struct span_stack *open, struct record_reader *state)
{
    struct total none = {0};
    struct total *recent[KIND_COUNT];
    struct nesting nesting[KIND_COUNT] = {0};
    struct pass pass = {tally, *open, recent, nesting, activity_at(open, open->depth)};
    struct record_reader reader = *state;
    bool intact = true;

    for (int kind = 0; kind < KIND_COUNT; kind++)
        recent[kind] = &none;
    for (int i = 0; i < open->depth; i++)
        nesting[open->spans[i].kind].open_count++;
    while (LIKELY(intact) && reader.next < reader.count) {
        const int64_t before = reader.time;
        const unsigned operation = record_read_operation(&reader);

        tally->meters[METER_TIME + pass.activity] += (uint64_t)(reader.time - before);
        switch (operation) {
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
    for (int kind = 0; kind < KIND_COUNT; kind++)
        if (nesting[kind].repeated > 0)
            total_for(tally, (enum kind)KIND_REPEAT, kind)->time += nesting[kind].repeated;
    *state = reader;
    *open = pass.open;
    return intact && reader.time <= MAX_TIME;
}

bool tally_begin_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                       struct record_reader *reader)
{
    *reader = block_reader(block);
    tally->cpu_plus_one = block->cpu_plus_one;
    if (!block_decode_open(block, stack, MAX_NESTING))
        return false;
    for (struct span *span = stack->spans; span < stack->spans + stack->depth; span++)
        attach(span, total_for(tally, span->kind, span->site));
    note_activities(stack, 0);
    return true;
}

bool tally_add_block(struct tally *tally, const struct block *block, struct span_stack *stack,
                     struct record_reader *reader)
{
    return tally_begin_block(tally, block, stack, reader) &&
           tally_add_records(tally, stack, reader);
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
