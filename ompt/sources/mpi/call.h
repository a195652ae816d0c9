/* One call on its way through the source. */
#pragma once

#include "core/append.h"
#include "sources/mpi/requests.h"

enum { MOST_ARGUMENTS = 12 };

typedef int mpi_function(word, word, word, word, word, word, word, word, word, word, word, word);

struct mpi_call {
    word argument[1 + MOST_ARGUMENTS]; /* by the positions in `struct function`; the first is 0 */
    const struct function *function;
    const void *caller;
    bool has_large_counts; /* it is the _c form */

    /* The rest is set as it goes. */
    bool is_open;      /* its span is; a poll's opens only if it finds something */
    bool has_returned; /* and nothing has been recorded since */
    struct thread *thread;
    struct communicator *communicator;
    struct transfer transfer;
    size_t requests; /* whose handles have been saved */
    _Alignas(word) char status[MOST_STATUS_BYTES];
};

/* Records the call around `target`. */
int call_run(struct mpi_call *call, mpi_function *target);

/* `edges` is TRANSFER_BEGINS, TRANSFER_ENDS or both. */
void call_record(struct mpi_call *call, const struct transfer *transfer, unsigned edges);

ALWAYS_INLINE int call_int(const struct mpi_call *call, unsigned position)
{
    return (int)call->argument[position];
}

ALWAYS_INLINE void *call_pointer(const struct mpi_call *call, unsigned position)
{
    return (void *)call->argument[position];
}
