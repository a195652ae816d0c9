/*
 * The memory through which a process hands raw stacks to `omptlog run`. It holds the program's
 * data, so it is never a file: the process sends a sealed memfd over a socket, once.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "format/silence.h"

enum {
    CHANNEL_SLOTS = 64,
    CHANNEL_THREADS = 4096, /* alive at once */
    CHANNEL_STACK_WORDS = 4096,
    /* One tick of most kernels, which look at a CPU-time timer no more often. */
    SHORTEST_PERIOD_NS = 4000000,
};

/* As DWARF numbers them. */
enum {
#if defined(__x86_64__)
    REGISTER_SP = 7,
    REGISTER_RETURN = 16,
    REGISTER_COUNT = 17,
#else
    REGISTER_SP = 31,
    REGISTER_RETURN = 30,
    REGISTER_COUNT = 32,
#endif
};

struct raw_stack {
    uint64_t pc;
    uint64_t registers[REGISTER_COUNT];
    uint64_t word_count;
    uint64_t words[CHANNEL_STACK_WORDS]; /* upward from the stack pointer */
};

struct raw_sample {
    int64_t time; /* on the trace's clock */
    int64_t weight_ns;
    uint64_t thread_plus_one; /* 0 for the process's first thread, until it has a lane */
    uint8_t flags;            /* as a stored sample's */
    struct raw_stack stack;
};

enum slot_state { SLOT_FREE, SLOT_FILLING, SLOT_READY };

struct channel_thread {
    _Atomic int32_t tid; /* 0 if the entry is unused */
    _Atomic uint32_t thread_plus_one;
};

struct sample_channel {
    int32_t pid; /* in the process's own namespace */
    uint64_t epoch_ns;
    uint64_t zero_ticks; /* this and the next two define the trace's clock */
    uint32_t shift;
    bool uses_counter;
    uint64_t room_bytes; /* that the samples may take in the trace */

    _Atomic int64_t period_ns; /* of CPU time between samples; the reader's to set */
    _Atomic int32_t cpus;      /* that the run may use; likewise */
    atomic_bool has_trace;
    _Atomic uint32_t thread_count;
    _Atomic uint8_t states[CHANNEL_SLOTS];
    char trace_path[PATH_MAX];
    struct channel_thread threads[CHANNEL_THREADS];
    struct raw_sample slots[CHANNEL_SLOTS];
};

static inline socklen_t sample_channel_address(const char *run_id, struct sockaddr_un *address)
{
    char name[64];

    snprintf(name, sizeof name, "%.48s-samples", run_id);
    return silence_address(name, address);
}

/* Anyone on the machine can use an abstract socket. Gives the peer's pid if it is our user's. */
static inline bool sample_channel_trusts(int socket, uid_t own_user, pid_t *peer_pid)
{
    struct ucred peer = {0};

    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return false;
    *peer_pid = peer.pid;
    return peer.uid == own_user;
}

/* The one message of a connection: a byte, with a descriptor attached. */
struct descriptor_message {
    struct msghdr header;
    struct iovec part;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static inline void descriptor_message_init(struct descriptor_message *message)
{
    *message = (struct descriptor_message){
        .header = {.msg_iov = &message->part,
                   .msg_iovlen = 1,
                   .msg_control = message->control,
                   .msg_controllen = sizeof message->control},
        .part = {&message->byte, 1},
    };
}
