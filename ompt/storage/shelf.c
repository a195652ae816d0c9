#include "storage/shelf.h"

#include "storage/annexes.h"
#include "storage/holes.h"

enum {
    /* Slicing costs as much as it keeps, so it starts as if the run were this many limits long. */
    FIRST_THINNING = 8,
    BYTES_PER_RECORD = 2, /* in small slices, headers included */
    /* So much of a full file is kept free, for threads that have less than their share. */
    FREE_PART = 8,
};

static _Atomic uint64_t shelved_bytes;

void shelves_init(void)
{
    shelved_bytes = 0;
    holes_init();
}

void shelf_reset(struct shelf *shelf, uint32_t slot)
{
    shelved_bytes -= shelf->bytes;
    *shelf = (struct shelf){.slot = slot,
                            .blocks = {shelf->blocks.all, 0, shelf->blocks.mapped_bytes},
                            .slices = {shelf->slices.all, 0, shelf->slices.mapped_bytes}};
}

/* That a thread can keep, by either limit. */
static uint64_t most_records(void)
{
    const uint64_t by_size =
        storage_size_limit(MARK_TIMELINE) / BYTES_PER_RECORD / storage.live->slots;

    return storage.settings.max_records ? smaller(storage.settings.max_records, by_size) : by_size;
}

struct slice_rule shelf_rule(const struct shelf *shelf)
{
    enum { PART_FOR_A_BLOCK = 8 };
    const uint64_t limit = most_records();
    const uint64_t piece = slices_piece_records(limit);
    const uint64_t least = smaller((PIECES_PER_ANCHOR + 1) * piece, limit / 2);
    const uint64_t part = smaller(limit / PART_FOR_A_BLOCK, LIVE_BLOCK_RECORDS);

    return (struct slice_rule){storage.live->epoch_ns, piece, part > least ? part : least,
                               shelf->threshold};
}

double shelf_longest_block_ns(const struct slice_rule *rule)
{
    return anchors_spacing_ns((unsigned)rule->threshold) * (double)rule->most_records /
           (double)(2 * PIECES_PER_ANCHOR * rule->piece_records);
}

void shelf_note_pace(struct shelf *shelf, const struct block *block)
{
    shelf->latest_ns = (double)(block->end - block->start + 1) / (double)block_records(block) *
                       (double)block->clock.ns / (double)block->clock.units;
    if (shelf->densest_ns == 0 || shelf->latest_ns < shelf->densest_ns)
        shelf->densest_ns = shelf->latest_ns;
}

static bool make_room(struct shelf_row *row)
{
    return guest_reserve((void **)&row->all, &row->mapped_bytes,
                         (row->count + 1) * sizeof *row->all);
}

static void count_in(struct shelf *shelf, const struct shelved *chunk)
{
    shelf->records += chunk->records;
    shelf->bytes += chunk->size;
    shelved_bytes += chunk->size;
}

static enum outcome drop(struct shelf *shelf, const struct shelved *chunk)
{
    shelf->records -= chunk->records;
    shelf->bytes -= chunk->size;
    shelved_bytes -= chunk->size;
    return holes_make(chunk->place, chunk->size);
}

enum outcome shelf_add_block(struct shelf *shelf, struct bytes chunk, const struct block *block)
{
    struct shelved whole = {0, (uint32_t)chunk.size, (uint32_t)block_records(block)};
    const enum outcome outcome =
        make_room(&shelf->blocks) ? holes_fill(annexes_volume_for(shelf->slot), chunk, &whole.place)
                                  : OUTCOME_FAILED;
    if (outcome == OUTCOME_WRITTEN) {
        shelf->blocks.all[shelf->blocks.count++] = whole;
        count_in(shelf, &whole);
    }
    return outcome;
}

void shelf_start_slicing(struct shelf *shelf, enum status_flag reason)
{
    const size_t kept_records = PIECES_PER_ANCHOR * slices_piece_records(most_records());

    shelf->is_slicing = true;
    shelf->threshold =
        anchors_rank_for_spacing(FIRST_THINNING * (double)kept_records * shelf->densest_ns);
    storage_note_thinning(reason);
}

bool shelf_is_overfull(const struct shelf *shelf)
{
    const uint64_t coming = shelf_rule(shelf).most_records;
    const uint64_t room = storage_size_limit(MARK_TIMELINE);

    if (storage.settings.max_records && shelf->records + coming > storage.settings.max_records)
        return true;
    if (storage.size - holes_bytes() <= room - room / FREE_PART ||
        shelf->bytes * storage.live->slots < shelved_bytes)
        return false;
    storage_note_thinning(STATUS_SIZE_LIMIT);
    return true;
}

const struct shelved *shelf_oldest_block(const struct shelf *shelf)
{
    return shelf->blocks_taken < shelf->blocks.count ? &shelf->blocks.all[shelf->blocks_taken]
                                                     : NULL;
}

enum outcome shelf_drop_oldest_block(struct shelf *shelf)
{
    return drop(shelf, &shelf->blocks.all[shelf->blocks_taken++]);
}

enum outcome shelf_drop_lowest(struct shelf *shelf, unsigned rank)
{
    struct shelf_row *slices = &shelf->slices;
    struct shelved *lowest = NULL;

    for (size_t i = 0; i < slices->count; i++)
        if (slices->all[i].rank < (lowest ? lowest->rank : rank))
            lowest = &slices->all[i];
    if (!lowest)
        return OUTCOME_NO_ROOM;
    const struct shelved gone = *lowest;

    *lowest = slices->all[--slices->count];
    if (gone.rank > shelf->threshold && gone.rank < RANK_OF_ENDS)
        shelf->threshold = gone.rank;
    return drop(shelf, &gone);
}

/* For one that is in the file, once its rank is known. */
static enum outcome keep_if_wanted(struct shelf *shelf, const struct shelved *slice)
{
    if (slice->rank < shelf->threshold)
        return drop(shelf, slice);
    if (!make_room(&shelf->slices))
        return OUTCOME_FAILED;
    shelf->slices.all[shelf->slices.count++] = *slice;
    return OUTCOME_WRITTEN;
}

static enum outcome add_slice(struct shelf *shelf, struct shelf_series *series,
                              const struct cut_slice *cut)
{
    const unsigned volume = annexes_volume_for(shelf->slot);
    struct shelved slice = {0, (uint32_t)cut->chunk.size, cut->records, cut->rank};
    enum outcome outcome = holes_fill(volume, cut->chunk, &slice.place);

    while (outcome == OUTCOME_NO_ROOM) {
        /* Whole blocks will soon make room, without raising the threshold for good. */
        outcome = shelf_oldest_block(shelf) ? OUTCOME_NO_ROOM : shelf_drop_lowest(shelf, cut->rank);
        if (outcome != OUTCOME_WRITTEN)
            return outcome;
        outcome = holes_fill(volume, cut->chunk, &slice.place);
    }
    if (outcome != OUTCOME_WRITTEN)
        return outcome;
    count_in(shelf, &slice);
    if (!cut->is_last)
        return keep_if_wanted(shelf, &slice);
    series->last = slice;
    return outcome;
}

enum outcome shelf_add_slices(struct shelf *shelf, struct shelf_series *series,
                              const struct slices *slices)
{
    struct shelved last = series->last;
    enum outcome outcome = OUTCOME_WRITTEN;

    series->last.size = 0;
    last.rank = slices->first_anchor > last.rank ? slices->first_anchor : last.rank;
    if (last.size > 0)
        outcome = keep_if_wanted(shelf, &last);
    for (size_t i = 0; i < slices->count && outcome != OUTCOME_FAILED; i++)
        outcome = add_slice(shelf, series, &slices->all[i]);
    return outcome == OUTCOME_FAILED ? outcome : OUTCOME_WRITTEN;
}
