/* The process's MPI, and the few facts of its ABI that we need, having no mpi.h. */
#pragma once

#include "format/compiler.h"
#include "guest/dynamic.h"

/* An argument of any function: an integer, a handle or a pointer, as a register holds it. */
typedef uintptr_t word;

enum { MOST_STATUS_BYTES = 32 };

struct abi {
    size_t handle_bytes; /* but a file's handle is always a pointer */
    size_t status_bytes;
    size_t source_field; /* among a status's ints; the tag is the next */
    word ignored_status;
    word in_place;
    word world;
    word null_communicator;
    word null_type;
    word byte_type;
    int any_source;
    int any_tag;
};

/* X(name without PMPI_, parameters...) */
#define FOR_EACH_QUERY(X)                                                                          \
    X(Query_thread, int *)                                                                         \
    X(Comm_rank, word, int *)                                                                      \
    X(Comm_size, word, int *)                                                                      \
    X(Comm_test_inter, word, int *)                                                                \
    X(Comm_group, word, word *)                                                                    \
    X(Comm_remote_size, word, int *)                                                               \
    X(Comm_remote_group, word, word *)                                                             \
    X(Group_translate_ranks, word, int, const int *, word, int *)                                  \
    X(Group_free, word *)                                                                          \
    X(Type_size, word, int *)                                                                      \
    X(Get_count, const void *, word, int *)                                                        \
    X(Test_cancelled, const void *, int *)

struct library {
    struct abi abi;
#define X(name, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    FOR_EACH_QUERY(X)
#undef X
};

extern struct library library __attribute__((visibility("hidden")));

/* Fills in `library` from the module that defines PMPI_Init. Takes the loader's lock. */
bool library_recognise(const struct link_map *module);

/* The upper half of a register that holds an int is undefined. */
ALWAYS_INLINE word library_handle(word argument)
{
    return library.abi.handle_bytes == sizeof(word) ? argument : (uint32_t)argument;
}

ALWAYS_INLINE word library_handle_in(const void *array, size_t index)
{
    return library.abi.handle_bytes == sizeof(word) ? ((const word *)array)[index]
                                                    : ((const uint32_t *)array)[index];
}
