/*
 * The process's trace file and the live state beside it. Threads append without a lock, each at an
 * offset that it has reserved. Call everything here between guest_enter and guest_leave.
 */
#pragma once

#include <limits.h>
#include <pthread.h>

#include "format/compiler.h"
#include "format/live.h"
#include "format/settings.h"
#include "guest/guest.h"
#include "storage/naming.h"

/* A volume is the trace or one of its annexes, and a place is an offset in one. */
enum { TRACE_VOLUME = 0, VOLUMES = 1 + LIVE_SEGMENTS, OFFSET_BITS = 56 };
enum { MARK_OFFSET = FILE_HEADER_BYTES + STATUS_CHUNK_BYTES };

static inline uint64_t place_in(unsigned volume, uint64_t offset)
{
    return (uint64_t)volume << OFFSET_BITS | offset;
}

static inline unsigned place_volume(uint64_t place)
{
    return (unsigned)(place >> OFFSET_BITS);
}

struct volume {
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t size;
};

struct storage {
    struct volume volumes[VOLUMES];
    /* What every flush writes, away from what all threads read. */
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t size; /* of all volumes */
    pthread_mutex_t journal_lock;
    uint64_t repeatable_bytes;
    _Atomic int64_t next_look_at_space;
    char first_path[PATH_MAX];
    size_t start_dir_bytes; /* of `first_path`, which messages leave out */
    struct settings settings;
    struct live_header *live; /* in the file if it could be made, else in plain memory */
    uint8_t mark[16]; /* the header of the process chunk, whose checksum no other trace has */
    bool live_is_file;
    bool live_is_whole; /* every slot is in the file too */
    atomic_bool watches_space;
    atomic_bool has_warned;
};

extern struct storage storage __attribute__((visibility("hidden")));

enum outcome { OUTCOME_WRITTEN, OUTCOME_NO_ROOM, OUTCOME_FAILED };

/* False, after saying why, if there can be no trace. */
bool storage_create(const struct destination *destination, const struct settings *settings,
                    const struct process_chunk *process);
/* Never shared with another thread's data. NULL if there is no memory. Calls must not overlap. */
struct live_slot *storage_add_slot(void);

void storage_describe_attribute(const char *key, const char *value);
/* Keeps a chunk in the live state, for the file before the next block. Returns the bytes kept. */
size_t storage_describe(const struct metadata *metadata);
/* For chunks that a program can repeat at will: together they get a part of the size limit. */
bool storage_describe_if_room(const struct metadata *metadata);
/* For a few small chunks, which need no system call there. */
enum outcome storage_append_later(struct bytes chunks, uint64_t size_limit);
enum outcome storage_flush_journal(void);

/* Counts bytes towards the size, unless that would then be over `size_limit`. */
bool storage_reserve(size_t bytes, uint64_t size_limit);
/* Appends to the trace, or to any volume, if there is room. Warns once of a failure. */
enum outcome storage_append(struct bytes chunks, uint64_t size_limit);
enum outcome storage_append_to(unsigned volume, struct bytes chunks, uint64_t size_limit,
                               uint64_t *place);

struct piece_of_file {
    uint64_t place;
    struct bytes bytes;
};

/* Writes them in this order, within one volume as it is. This and the next warn once of a failure.
 */
enum outcome storage_overwrite(const struct piece_of_file *pieces, size_t count);
bool storage_read(uint64_t place, void *buffer, size_t size);
const char *storage_shown_path(void);
void storage_warn(const char *action, int failure);

/*
 * The size limit is met in three steps, so that the timeline can stop at one instant and still
 * leave room for what the other threads have buffered, and then for the totals and symbols.
 */
enum size_mark { MARK_ALL, MARK_BLOCKS, MARK_TIMELINE };
uint64_t storage_size_limit(enum size_mark mark);
/* Ends the timeline at `time`, unless it ends earlier. */
void storage_cut(int64_t time, enum status_flag reason);
/* Says that a limit has been met, and that the timeline goes on with parts left out. */
void storage_note_thinning(enum status_flag reason);
/* The records from `start` to `end` of one thread could not be stored, unless `outcome` says so. */
void storage_cut_after(enum outcome outcome, int64_t start, int64_t end);
/*
 * Truncates the trace, and leaves the live file, before a store into that could find the disk
 * full. Call it before the first store after a while, outside `guest_enter` too.
 */
void storage_look_at_space(void);
ALWAYS_INLINE void storage_watch_space(void)
{
    if (UNLIKELY(atomic_load_explicit(&storage.watches_space, memory_order_acquire)))
        storage_look_at_space();
}

/* Gives an errno if the trace has been removed, or another has taken its name. */
int storage_check_name(void);

/* Writes the status, and removes the live state if `flags` has STATUS_FINISHED. False if it is
 * gone. */
bool storage_close(uint64_t flags, int64_t end);
