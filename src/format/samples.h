/* The two chunks that hold stack samples. Each function reads or writes, as its codec does. */
#pragma once

#include "format/chunks.h"

/* Where `omptlog run` keeps samples until the trace is resolved: a bare sequence of chunks. */
#define SAMPLES_SUFFIX ".live.samples"

enum {
    MAX_FRAMES = 1 << 22,
    MAX_STACK_DEPTH = 256,
    MAX_INLINED = 64, /* lines at one address */
};

#define MAX_WEIGHT_US (UINT64_C(1) << 36)

/* CHUNK_SAMPLES is this, and then that many modules, frames and samples. */
struct samples_heading {
    uint64_t epoch_ns; /* as in the process chunk */
    uint64_t sequence;
    uint64_t first_module; /* both are numbered from 1, across the chunks */
    uint64_t modules;
    uint64_t first_frame;
    uint64_t frames;
    uint64_t samples;
};

enum { SAMPLED_MODULE_IS_PROGRAM = 1 << 0 };

struct sampled_module {
    uint64_t flags;
    struct bytes build_id;
    const char *path;
};

struct stored_frame {
    uint64_t caller;  /* a lower number, or 0 */
    uint64_t module;  /* 0 for code outside any */
    uint64_t address; /* as in the module's file; in a caller, the call's last byte */
};

enum {
    SAMPLE_ASLEEP = 1 << 0,
    SAMPLE_IN_KERNEL = 1 << 1,
    SAMPLE_FLUSHES_DENORMALS = 1 << 2,
    SAMPLE_MET_DENORMALS = 1 << 3,
    SAMPLE_OUTSIDE = 1 << 4, /* its thread has no lane, and so no number */
};

struct stored_sample {
    int64_t time;
    uint64_t thread_plus_one; /* 0 for the thread whose kernel id is the pid */
    uint64_t flags;
    uint64_t frame; /* the innermost */
    uint64_t weight_us;
};

void samples_heading_code(struct codec *codec, struct samples_heading *heading);
void sampled_module_code(struct codec *codec, struct sampled_module *module);
void stored_frame_code(struct codec *codec, struct stored_frame *frame);
/* Times are stored as steps from `*last_time`, which is 0 at the start of a chunk. */
void stored_sample_code(struct codec *codec, struct stored_sample *sample, int64_t *last_time);

/* CHUNK_CODE is a count and that many texts, and then a count and that many of these. */
struct stored_code {
    uint64_t module;
    uint64_t address;
    uint64_t callee; /* this, a file and a function are numbers of texts, from 1; or 0 */
    uint64_t line_count;
    struct stored_line {
        uint64_t flags;
        uint64_t file;
        uint64_t line;
        uint64_t function;
    } lines[MAX_INLINED];
};

enum { LINE_IS_OWN = 1 << 0, LINE_IS_ATOMIC = 1 << 1 };

void stored_code_code(struct codec *codec, struct stored_code *code, uint64_t text_count);
