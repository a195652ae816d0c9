/* How the recorder behaves in someone else's process whenever it leaves its fast path. */
#pragma once

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))

/*
 * Between enter and leave the program can notice nothing and interrupt nothing: errno is kept,
 * and cancellation and signals wait. Every lock of ours is taken inside, so no signal handler can
 * find one held. They nest.
 */
struct visit {
    sigset_t mask;
    int cancel_state;
    int saved_errno;
};

void guest_enter(struct visit *visit);
void guest_leave(const struct visit *visit);
/* Takes back the SIGPIPE or SIGXFSZ that came with this errno from a call of ours. */
void guest_swallow_signal(int failure);

/* Notes which file stderr is, so that nothing goes to another that later takes its number. */
void guest_init(void);
/* Prints "omptlog: " and a line. */
__attribute__((format(printf, 1, 2))) void guest_say(const char *format, ...);

/* For loading, when it is not yet known whether the process will record anything. */
__attribute__((format(printf, 1, 2))) void guest_say_later(const char *format, ...);
void guest_say_postponed(void);

#define SAY_ONCE(...)                                                                              \
    do {                                                                                           \
        static atomic_bool said;                                                                   \
        if (!atomic_load_explicit(&said, memory_order_relaxed) && !atomic_exchange(&said, true))   \
            guest_say(__VA_ARGS__);                                                                \
    } while (0)

/* Zeroed pages, never the program's heap. NULL on failure. */
void *guest_map(size_t size);
/* Makes pages, or none yet, at least `size` bytes long. They may move. False on failure. */
bool guest_reserve(void **pages, size_t *mapped_bytes, size_t size);
/* Small zeroed pieces that are never freed. The caller holds the recorder's lock. */
void *guest_allocate(size_t size);
const char *guest_copy(const char *text, size_t most);
/* After a fork, which may have caught another thread allocating. */
void guest_forget_arena(void);

/*
 * We keep no descriptor: the program may close any of them, or count them. So a file is opened for
 * the one use. These give 0 or an errno.
 */
int guest_open(const char *path, int flags, int *fd);
int guest_write(int fd, uint64_t offset, const void *data, size_t size);
int guest_write_and_close(int fd, uint64_t offset, const void *data, size_t size);
/* Reads a short text file, without being a cancellation point. False if that fails. */
bool guest_read_text(const char *path, char *text, size_t size);
