/* The file header, the frame around every chunk, and the chunks that describe a process. */
#pragma once

#include "format/bounds.h"
#include "format/codec.h"

#define FILE_MAGIC "\x89TLOG\r\n\x1a"
#define CHUNK_MAGIC "TLCK"

enum {
    FORMAT_MAJOR = 1,
    FORMAT_MINOR = 0,
    FILE_MAGIC_BYTES = 8,
    FILE_HEADER_BYTES = 12,
    CHUNK_MAGIC_BYTES = 4,
    CHUNK_HEADER_BYTES = 20,
    STATUS_CHUNK_BYTES = CHUNK_HEADER_BYTES + 7 * 8,
    MAX_METADATA_BYTES = 3 * MAX_TEXT_BYTES, /* of any framed `struct metadata` */
};

enum chunk_type {
    CHUNK_STATUS = 1,
    CHUNK_PROCESS,
    CHUNK_THREAD,
    CHUNK_MODULE,
    CHUNK_SITE,
    CHUNK_SYMBOL,
    CHUNK_ATTRIBUTE,
    CHUNK_PARAMETER,
    CHUNK_PAUSE,
    CHUNK_BLOCK,
    CHUNK_TOTALS,
    CHUNK_SAMPLES,
    CHUNK_CODE,
    CHUNK_SLICE,
    CHUNK_HOLE,
    CHUNK_GROUP = 22,
    CHUNK_MEETING,
};

/* The clock read `units` at `ns` after its zero. The later the reading, the better the scale. */
struct clock_reading {
    int64_t units;
    int64_t ns;
};

enum status_flag {
    STATUS_FINISHED = 1 << 0, /* nothing is left in live state */
    STATUS_ABRUPT = 1 << 1,
    STATUS_RECORD_LIMIT = 1 << 2,
    STATUS_SIZE_LIMIT = 1 << 3,
    STATUS_WRITE_FAILED = 1 << 4,
    STATUS_TOTALS_LOST = 1 << 5,
    STATUS_EXITED = 1 << 6,  /* the process reached its exit, if not the end of its writing */
    STATUS_THINNED = 1 << 7, /* it has slices, and a window end of 0 means none */
    STATUS_TRUNCATED = STATUS_RECORD_LIMIT | STATUS_SIZE_LIMIT | STATUS_WRITE_FAILED,
};

/* First in the file and rewritten in place, which works even when the disk is full. */
struct status_chunk {
    uint64_t flags;
    int64_t window_start;
    int64_t window_end; /* MAX_TIME unless the timeline was cut */
    int64_t end;
    struct clock_reading clock;
    uint64_t file_size; /* once finished */
};

/* To readers that know no slices, a thinned trace has totals and no timeline. */
static inline int64_t status_stored_window_end(uint64_t flags, int64_t window_end)
{
    return flags & STATUS_THINNED && window_end == MAX_TIME ? 0 : window_end;
}

enum process_flag {
    PROCESS_KEEP_LAST = 1 << 0,
    PROCESS_STACKS = 1 << 1,
    PROCESS_SCHEDULER = 1 << 2, /* SCHED_STATS say how long threads were preempted */
    PROCESS_CLASSIC = 1 << 3,
    PROCESS_JOB_ID = 1 << 4,     /* the run id is an MPI launcher's, which may be used again */
    PROCESS_BEGAN_LATE = 1 << 5, /* the recording begins at the first OpenMP call */
    PROCESS_TIMED_ONCE = 1 << 6, /* its totals do not time a recursion at every level */
};

struct process_chunk {
    uint64_t flags;
    uint64_t pid;
    uint64_t rank_plus_one;  /* 0 outside MPI */
    uint64_t ranks;          /* 0 when unknown */
    uint64_t cpus;           /* that the process may use; 0 when unknown */
    uint64_t epoch_ns;       /* wall clock at the clock's zero */
    int64_t lead_ns;         /* how long before the clock's zero the process began */
    uint64_t record_cost_ps; /* what one record costs its thread; 0 when unknown */
    uint64_t max_records;
    uint64_t max_size;
    const char *run; /* empty for a rank whose launcher names no job */
    const char *program;
    const char *command;
    const char *host;
    const char *started_by; /* the id that `omptlog run` handed down, whatever MPI says; or empty */
    uint64_t rank_origin;   /* the process that its launcher started as the rank; 0 when unknown */
};

enum thread_role {
    ROLE_OTHER, /* only uses the API, or fulfils a detached task */
    ROLE_INITIAL,
    ROLE_WORKER,
    ROLE_HELPER, /* the runtime's hidden team, which runs `target nowait` */
};

/* A later chunk for the same thread replaces an earlier one, as it does for all that follow. */
struct thread_chunk {
    uint64_t thread;
    uint64_t role;
    uint64_t tid;
    int64_t start;
    const char *name; /* empty unless the program chose one */
    uint64_t order;   /* lanes are sorted by this, then by thread */
};

struct module_chunk {
    uint64_t module; /* from 1 */
    uint64_t load_address;
    struct bytes build_id;
    const char *path;
};

enum site_type {
    SITE_NAMED,  /* a named region or mark */
    SITE_CALL,   /* a return address */
    SITE_REGION, /* the return address of a call that hands the runtime a region's body */
    SITE_TASK,   /* likewise, for a task's */
    SITE_TEAMS,  /* likewise, for that of `teams`; stored as a SITE_REGION with a flag */
    SITE_CALLER, /* never stored: a SITE_CALL that is only on the path to others */
};

struct site_chunk {
    uint64_t site;   /* from 1 */
    uint64_t parent; /* the caller, or the named region around it; lower than `site` */
    uint64_t type;
    uint64_t module;  /* 0 for code outside any */
    uint64_t address; /* as in the module's file */
    const char *name; /* for code, the MPI function that it calls; or empty */
    const char *device;
    uint64_t body; /* the function that gcc outlined for a region or task, likewise; or 0 */
};

/* What tells a site in code from the others in its module. */
static inline uint64_t site_chunk_place(const struct site_chunk *site)
{
    return site->body ? site->body : site->address;
}

/* Why a site in code has no line. The numbers are part of the file format. */
enum lack {
    LACK_UNKNOWN,
    LACK_DEBUG_INFO, /* it was compiled without */
    LACK_STRIPPED,
    LACK_PACKAGE,    /* it is the system's, and stripped */
    LACK_DEBUG_FILE, /* the binary names one, which is not there */
    LACK_UNREADABLE, /* there is debug information, which libdw refuses */
    LACK_MERGED,     /* there is, but not for this call */
    LACK_PREBUILT,   /* conda or pip installed it without */
    LACK_COUNT,
};

struct symbol_chunk {
    uint64_t site;
    uint64_t line;
    uint64_t function_offset;
    const char *file;
    const char *function;
    uint64_t lack;
};

#define ATTRIBUTE_NAME "name"
#define ATTRIBUTE_RUNTIME "runtime"
#define ATTRIBUTE_SOURCES "sources"
#define ATTRIBUTE_CAPABILITIES "capabilities"
#define ATTRIBUTE_BUILD "build"
#define ATTRIBUTE_FINAL_BUILD "final-build"
#define ATTRIBUTE_EXIT "exit"
#define ATTRIBUTE_LAUNCH "launch"
#define ATTRIBUTE_LAUNCH_SCRIPTS "launch-scripts"
#define ATTRIBUTE_LAUNCH_EXIT "launch-exit"
/* The value of an exit is one of these, and a number. */
#define EXIT_BY_STATUS "status "
#define EXIT_BY_SIGNAL "signal "

struct attribute_chunk {
    const char *key;
    const char *value;
};

struct parameter_chunk {
    const char *name;
    double value;
};

struct pause_chunk {
    int64_t start;
    int64_t end; /* MAX_TIME until recording resumes */
};

enum { MAX_GROUP_BYTES = 2 * MAX_TEXT_BYTES };

/* The members of MPI communicators. */
struct group_chunk {
    uint64_t group;
    uint64_t size;
    uint64_t own_place;
    struct bytes members; /* see format/members.h; empty if they were too irregular to fit */
};

/* A collective with TRANSFER_MEETING. All its members note the same few, to compare clocks by. */
struct meeting_chunk {
    uint64_t communicator;
    uint64_t number;
    int64_t start;
    int64_t end;
};

/* A chunk that describes the process. Texts that were read point into the payload. */
struct metadata {
    enum chunk_type type;
    union {
        struct status_chunk status;
        struct process_chunk process;
        struct thread_chunk thread;
        struct module_chunk module;
        struct site_chunk site;
        struct symbol_chunk symbol;
        struct attribute_chunk attribute;
        struct parameter_chunk parameter;
        struct pause_chunk pause;
        struct group_chunk group;
        struct meeting_chunk meeting;
    };
};

struct chunk_header {
    uint64_t type;
    uint64_t size;
    uint64_t checksum;
};

void file_header_write(struct codec *out);
/* False if the magic is wrong. */
bool file_header_read(const uint8_t bytes[FILE_HEADER_BYTES], unsigned *major);

/* Leaves room for a header; `chunk_finish` fills it in once the payload is written. */
size_t chunk_start(struct codec *out);
void chunk_finish(struct codec *out, size_t start, uint32_t type);
void chunk_header_write(uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header header);
/* False if these bytes are not an intact chunk header. */
bool chunk_header_read(const uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header *header);

static inline bool chunk_is_metadata(uint64_t type)
{
    return (type >= CHUNK_STATUS && type <= CHUNK_PAUSE) || type == CHUNK_GROUP ||
           type == CHUNK_MEETING;
}

/* Writes a whole chunk, header included. */
void metadata_write(struct codec *out, const struct metadata *metadata);
/* False if the payload is malformed or beyond the format's limits. */
bool metadata_read(enum chunk_type type, struct bytes payload, struct metadata *metadata);
