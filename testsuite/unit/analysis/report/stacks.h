/* A scene of two threads with constructed stack samples. */
#pragma once

#include "scenes.h"
#include "trace/samples/code_chunks.h"
#include "trace/samples/sample_writer.h"

enum { APP = 1, LIBC, RUNTIME, RECORDER, BLAS, PYTHON };

struct stacks {
    struct scene scene;
    struct sample_writer *samples;
    GByteArray *code_chunks;
    struct code_writer *codes;
    uint64_t address;
};

struct stacks stacks_new(void);
struct stacks stacks_of(struct scene scene);
uint64_t add_frame(struct stacks *stacks, uint64_t caller, uint64_t module, struct code code);
uint64_t own(struct stacks *stacks, uint64_t caller, unsigned line, const char *callee);
uint64_t foreign(struct stacks *stacks, uint64_t caller, uint64_t module, const char *function,
                 const char *callee);
uint64_t worker_base(struct stacks *stacks);
void add_sample(struct stacks *stacks, unsigned thread, double at, double weight, uint64_t frame,
                uint64_t flags);
/* The chunks are stored `copies` times. */
void stacks_store(struct stacks *stacks, int copies);
const struct report *report_of(struct stacks *stacks, double end, int copies);
/* Frees `lines`. Each is "LINE<CALLER<CALLER CALLEE MILLISECONDS". */
void assert_lines(GArray *lines, const char *expected);
#define RUNNING(stacks, thread, at, weight, frame) add_sample(stacks, thread, at, weight, frame, 0)
