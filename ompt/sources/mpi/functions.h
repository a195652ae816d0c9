/* The one table of the MPI functions that are recorded, and of where they have which argument. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum shape {
    SHAPE_PLAIN,
    SHAPE_INIT,
    SHAPE_FINALIZE,
    SHAPE_SEND,
    SHAPE_RECEIVE,
    SHAPE_EXCHANGE,
    SHAPE_PROBE,
    SHAPE_SEND_INIT,
    SHAPE_RECEIVE_INIT,
    SHAPE_START,
    SHAPE_CANCEL,
    SHAPE_FREE_REQUEST,
    SHAPE_COMPLETE,
    SHAPE_COLLECTIVE,
};

enum handle_type { HANDLE_COMMUNICATOR, HANDLE_WINDOW, HANDLE_FILE };

/* Arguments are counted from 1, and 0 is none. */
struct function {
    const char *name;
    uint8_t shape;
    uint8_t handle; /* the communicator, window or file */
    uint8_t handle_type;
    uint8_t count;  /* of elements, or of requests */
    uint8_t counts; /* an array, with a count for each member */
    uint8_t type;
    uint8_t buffer; /* that makes those meaningless by being MPI_IN_PLACE */
    uint8_t peer;   /* or the root; its tag follows it */
    uint8_t source; /* of a receive, likewise */
    uint8_t request;
    uint8_t status;
    uint8_t flag;
    uint8_t index;
    uint8_t done; /* how many indices there are */
    uint8_t created;
    uint8_t created_type;
    bool copies;  /* what it creates has the members of `handle` */
    bool frees;   /* and `handle` is a pointer */
    bool to_each; /* `count` is per member */
    bool meets;   /* see TRANSFER_MEETING; but not with a count of 0 */
    bool polls;
};

/* clang-format off */
#define DATA(count_at, type_at) .count = (count_at), .type = (type_at)
#define MESSAGE(how) .shape = SHAPE_##how, DATA(2, 3), .peer = 4, .source = 4, .handle = 6
#define EXCHANGE(source_at, handle_at)                                                             \
    .shape = SHAPE_EXCHANGE, DATA(2, 3), .peer = 4, .source = (source_at), .handle = (handle_at)
#define PROBE(how) .shape = SHAPE_##how, .peer = 1, .source = 1, .handle = 3
#define SOME(how) .shape = SHAPE_##how, .count = 1, .request = 2
#define CREATES(parent_at, at, what)                                                               \
    .shape = SHAPE_COLLECTIVE, .handle = (parent_at), .created = (at), .created_type = HANDLE_##what
#define ON_WINDOW(how, at) .shape = SHAPE_##how, .handle = (at), .handle_type = HANDLE_WINDOW
#define ON_FILE(how) .shape = SHAPE_##how, .handle = 1, .handle_type = HANDLE_FILE

#define COLLECTIVES(X, blocking, nonblocking, at, ...)                                             \
    X(blocking, .shape = SHAPE_COLLECTIVE, .handle = (at), __VA_ARGS__)                            \
    X(nonblocking, .shape = SHAPE_COLLECTIVE, .handle = (at), .request = (at) + 1, __VA_ARGS__)

#define FILE_ACCESS(X, verb)                                                                       \
    X(File_##verb, ON_FILE(PLAIN), DATA(3, 4))                                                     \
    X(File_##verb##_at, ON_FILE(PLAIN), DATA(4, 5))                                                \
    X(File_##verb##_shared, ON_FILE(PLAIN), DATA(3, 4))                                            \
    X(File_##verb##_all, ON_FILE(COLLECTIVE), DATA(3, 4))                                          \
    X(File_##verb##_at_all, ON_FILE(COLLECTIVE), DATA(4, 5))                                       \
    X(File_##verb##_ordered, ON_FILE(COLLECTIVE), DATA(3, 4))                                      \
    X(File_##verb##_all_begin, ON_FILE(COLLECTIVE), DATA(3, 4))                                    \
    X(File_##verb##_at_all_begin, ON_FILE(COLLECTIVE), DATA(4, 5))                                 \
    X(File_##verb##_ordered_begin, ON_FILE(COLLECTIVE), DATA(3, 4))                                \
    X(File_##verb##_all_end, ON_FILE(PLAIN))                                                       \
    X(File_##verb##_at_all_end, ON_FILE(PLAIN))                                                    \
    X(File_##verb##_ordered_end, ON_FILE(PLAIN))                                                   \
    X(File_i##verb, ON_FILE(PLAIN), DATA(3, 4))                                                    \
    X(File_i##verb##_at, ON_FILE(PLAIN), DATA(4, 5))                                               \
    X(File_i##verb##_shared, ON_FILE(PLAIN), DATA(3, 4))                                           \
    X(File_i##verb##_all, ON_FILE(COLLECTIVE), DATA(3, 4), .request = 5)                           \
    X(File_i##verb##_at_all, ON_FILE(COLLECTIVE), DATA(4, 5), .request = 6)

/* X(name without MPI_, fields of struct function...) */
#define FOR_EACH_MPI_FUNCTION(X)                                                                   \
    X(Init, .shape = SHAPE_INIT)                                                                   \
    X(Init_thread, .shape = SHAPE_INIT)                                                            \
    X(Finalize, .shape = SHAPE_FINALIZE)                                                           \
    X(Abort, .shape = SHAPE_PLAIN)                                                                 \
    /* Messages. */                                                                                \
    X(Send, MESSAGE(SEND))                                                                         \
    X(Bsend, MESSAGE(SEND))                                                                        \
    X(Ssend, MESSAGE(SEND))                                                                        \
    X(Rsend, MESSAGE(SEND))                                                                        \
    X(Isend, MESSAGE(SEND), .request = 7)                                                          \
    X(Ibsend, MESSAGE(SEND), .request = 7)                                                         \
    X(Issend, MESSAGE(SEND), .request = 7)                                                         \
    X(Irsend, MESSAGE(SEND), .request = 7)                                                         \
    X(Send_init, MESSAGE(SEND_INIT), .request = 7)                                                 \
    X(Bsend_init, MESSAGE(SEND_INIT), .request = 7)                                                \
    X(Ssend_init, MESSAGE(SEND_INIT), .request = 7)                                                \
    X(Rsend_init, MESSAGE(SEND_INIT), .request = 7)                                                \
    X(Recv, MESSAGE(RECEIVE), .status = 7)                                                         \
    X(Irecv, MESSAGE(RECEIVE), .request = 7)                                                       \
    X(Recv_init, MESSAGE(RECEIVE_INIT), .request = 7)                                              \
    X(Sendrecv, EXCHANGE(9, 11), .status = 12)                                                     \
    X(Isendrecv, EXCHANGE(9, 11), .request = 12)                                                   \
    X(Sendrecv_replace, EXCHANGE(6, 8), .status = 9)                                               \
    X(Isendrecv_replace, EXCHANGE(6, 8), .request = 9)                                             \
    X(Probe, PROBE(PROBE), .status = 4)                                                            \
    X(Iprobe, PROBE(PROBE), .flag = 4, .status = 5, .polls = true)                                 \
    X(Mprobe, PROBE(RECEIVE), .status = 5)                                                         \
    X(Improbe, PROBE(RECEIVE), .flag = 4, .status = 6, .polls = true)                              \
    X(Mrecv, .shape = SHAPE_PLAIN)                                                                 \
    X(Imrecv, .shape = SHAPE_PLAIN)                                                                \
    X(Buffer_detach, .shape = SHAPE_PLAIN)                                                         \
    /* Requests. */                                                                                \
    X(Start, .shape = SHAPE_START, .request = 1)                                                   \
    X(Startall, SOME(START))                                                                       \
    X(Cancel, .shape = SHAPE_CANCEL, .request = 1)                                                 \
    X(Request_free, .shape = SHAPE_FREE_REQUEST, .request = 1)                                     \
    X(Request_get_status, .shape = SHAPE_PLAIN, .polls = true)                                     \
    X(Wait, .shape = SHAPE_COMPLETE, .request = 1, .status = 2)                                    \
    X(Waitall, SOME(COMPLETE), .status = 3)                                                        \
    X(Waitany, SOME(COMPLETE), .index = 3, .status = 4)                                            \
    X(Waitsome, SOME(COMPLETE), .done = 3, .index = 4, .status = 5)                                \
    X(Test, .shape = SHAPE_COMPLETE, .request = 1, .flag = 2, .status = 3, .polls = true)          \
    X(Testall, SOME(COMPLETE), .flag = 3, .status = 4, .polls = true)                              \
    X(Testany, SOME(COMPLETE), .index = 3, .flag = 4, .status = 5, .polls = true)                  \
    X(Testsome, SOME(COMPLETE), .done = 3, .index = 4, .status = 5, .polls = true)                 \
    /* Collectives. The size is that of the rank's own part. */                                    \
    COLLECTIVES(X, Barrier, Ibarrier, 1, .meets = true)                                            \
    COLLECTIVES(X, Bcast, Ibcast, 5, DATA(2, 3), .peer = 4)                                        \
    COLLECTIVES(X, Reduce, Ireduce, 7, DATA(3, 4), .peer = 6)                                      \
    COLLECTIVES(X, Allreduce, Iallreduce, 6, DATA(3, 4), .meets = true)                            \
    COLLECTIVES(X, Gather, Igather, 8, DATA(2, 3), .buffer = 1, .peer = 7)                         \
    COLLECTIVES(X, Gatherv, Igatherv, 9, DATA(2, 3), .buffer = 1, .peer = 8)                       \
    COLLECTIVES(X, Scatter, Iscatter, 8, DATA(5, 6), .buffer = 4, .peer = 7)                       \
    COLLECTIVES(X, Scatterv, Iscatterv, 9, DATA(6, 7), .buffer = 5, .peer = 8)                     \
    COLLECTIVES(X, Allgather, Iallgather, 7, DATA(5, 6), .meets = true)                            \
    COLLECTIVES(X, Allgatherv, Iallgatherv, 8, DATA(2, 3), .buffer = 1)                            \
    COLLECTIVES(X, Alltoall, Ialltoall, 7, DATA(5, 6), .to_each = true, .meets = true)             \
    COLLECTIVES(X, Alltoallv, Ialltoallv, 9, .counts = 6, .type = 8)                               \
    COLLECTIVES(X, Alltoallw, Ialltoallw, 9, .type = 0)                                            \
    COLLECTIVES(X, Reduce_scatter, Ireduce_scatter, 6, .counts = 3, .type = 4)                     \
    COLLECTIVES(X, Reduce_scatter_block, Ireduce_scatter_block, 6, DATA(3, 4), .to_each = true)    \
    COLLECTIVES(X, Scan, Iscan, 6, DATA(3, 4))                                                     \
    COLLECTIVES(X, Exscan, Iexscan, 6, DATA(3, 4))                                                 \
    COLLECTIVES(X, Neighbor_allgather, Ineighbor_allgather, 7, DATA(2, 3))                         \
    COLLECTIVES(X, Neighbor_allgatherv, Ineighbor_allgatherv, 8, DATA(2, 3))                       \
    COLLECTIVES(X, Neighbor_alltoall, Ineighbor_alltoall, 7, DATA(2, 3))                           \
    COLLECTIVES(X, Neighbor_alltoallv, Ineighbor_alltoallv, 9, .type = 0)                          \
    COLLECTIVES(X, Neighbor_alltoallw, Ineighbor_alltoallw, 9, .type = 0)                          \
    /* Communicators. */                                                                           \
    X(Comm_dup, CREATES(1, 2, COMMUNICATOR), .copies = true)                                       \
    X(Comm_dup_with_info, CREATES(1, 3, COMMUNICATOR), .copies = true)                             \
    X(Comm_idup, CREATES(1, 2, COMMUNICATOR), .copies = true, .request = 3)                        \
    X(Comm_idup_with_info, CREATES(1, 3, COMMUNICATOR), .copies = true, .request = 4)              \
    X(Comm_split, CREATES(1, 4, COMMUNICATOR))                                                     \
    X(Comm_split_type, CREATES(1, 5, COMMUNICATOR))                                                \
    X(Comm_create, CREATES(1, 3, COMMUNICATOR))                                                    \
    X(Cart_create, CREATES(1, 6, COMMUNICATOR))                                                    \
    X(Cart_sub, CREATES(1, 3, COMMUNICATOR))                                                       \
    X(Graph_create, CREATES(1, 6, COMMUNICATOR))                                                   \
    X(Dist_graph_create, CREATES(1, 9, COMMUNICATOR))                                              \
    X(Dist_graph_create_adjacent, CREATES(1, 10, COMMUNICATOR))                                    \
    X(Intercomm_merge, CREATES(1, 3, COMMUNICATOR))                                                \
    X(Comm_create_group, .shape = SHAPE_PLAIN, .created = 4)                                       \
    X(Intercomm_create, .shape = SHAPE_PLAIN, .created = 6)                                        \
    X(Comm_free, .shape = SHAPE_PLAIN, .handle = 1, .frees = true)                                 \
    X(Comm_disconnect, .shape = SHAPE_PLAIN, .handle = 1, .frees = true)                           \
    /* Windows. */                                                                                 \
    X(Win_create, CREATES(5, 6, WINDOW), .copies = true)                                           \
    X(Win_allocate, CREATES(4, 6, WINDOW), .copies = true)                                         \
    X(Win_allocate_shared, CREATES(4, 6, WINDOW), .copies = true)                                  \
    X(Win_create_dynamic, CREATES(2, 3, WINDOW), .copies = true)                                   \
    X(Win_free, ON_WINDOW(COLLECTIVE, 1), .frees = true)                                           \
    X(Win_fence, ON_WINDOW(COLLECTIVE, 2))                                                         \
    X(Win_post, ON_WINDOW(PLAIN, 3))                                                               \
    X(Win_start, ON_WINDOW(PLAIN, 3))                                                              \
    X(Win_complete, ON_WINDOW(PLAIN, 1))                                                           \
    X(Win_wait, ON_WINDOW(PLAIN, 1))                                                               \
    X(Win_test, ON_WINDOW(PLAIN, 1), .polls = true)                                                \
    X(Win_sync, ON_WINDOW(PLAIN, 1), .polls = true)                                                \
    X(Win_lock, ON_WINDOW(PLAIN, 4), .peer = 2)                                                    \
    X(Win_unlock, ON_WINDOW(PLAIN, 2), .peer = 1)                                                  \
    X(Win_lock_all, ON_WINDOW(PLAIN, 2))                                                           \
    X(Win_unlock_all, ON_WINDOW(PLAIN, 1))                                                         \
    X(Win_flush, ON_WINDOW(PLAIN, 2), .peer = 1)                                                   \
    X(Win_flush_local, ON_WINDOW(PLAIN, 2), .peer = 1)                                             \
    X(Win_flush_all, ON_WINDOW(PLAIN, 1))                                                          \
    X(Win_flush_local_all, ON_WINDOW(PLAIN, 1))                                                    \
    X(Put, ON_WINDOW(PLAIN, 8), DATA(2, 3), .peer = 4)                                             \
    X(Get, ON_WINDOW(PLAIN, 8), DATA(2, 3), .peer = 4)                                             \
    X(Accumulate, ON_WINDOW(PLAIN, 9), DATA(2, 3), .peer = 4)                                      \
    X(Get_accumulate, ON_WINDOW(PLAIN, 12), DATA(5, 6), .peer = 7)                                 \
    X(Fetch_and_op, ON_WINDOW(PLAIN, 7), .peer = 4)                                                \
    X(Compare_and_swap, ON_WINDOW(PLAIN, 7), .peer = 5)                                            \
    /* Files. */                                                                                   \
    X(File_open, CREATES(1, 5, FILE), .copies = true)                                              \
    X(File_close, ON_FILE(COLLECTIVE), .frees = true)                                              \
    X(File_sync, ON_FILE(COLLECTIVE))                                                              \
    X(File_set_view, ON_FILE(COLLECTIVE))                                                          \
    X(File_set_size, ON_FILE(COLLECTIVE))                                                          \
    X(File_preallocate, ON_FILE(COLLECTIVE))                                                       \
    X(File_delete, .shape = SHAPE_PLAIN)                                                           \
    FILE_ACCESS(X, read)                                                                           \
    FILE_ACCESS(X, write)
/* clang-format on */

enum {
#define X(name, ...) FUNCTION_##name,
    FOR_EACH_MPI_FUNCTION(X)
#undef X
        FUNCTION_COUNT
};

extern const struct function FUNCTIONS[FUNCTION_COUNT] __attribute__((visibility("hidden")));
