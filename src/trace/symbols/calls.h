/* What the code around a return address says about the call. A call is named by its end. */
#pragma once

#include "trace/symbols/binary.h"

enum { SHORTEST_CALL = 4, LONGEST_CALL = 6 };

/* The name of the function that was called; "" when unknown. */
const char *call_callee(const struct binary *binary, uint64_t call);

/*
 * A construct that ends a function is entered by a jump, so the runtime reports the call of that
 * function. Returns its jumps (uint64_t) to functions that `wanted` accepts.
 */
GArray *call_find_tail_jumps(const struct binary *binary, uint64_t call,
                             bool (*wanted)(const char *name));

/* Of the code from `since` on, the part that leads to a call. What lies before a jump does not. */
struct entrance {
    uint64_t start;
    uint64_t branch; /* the end of the nearest branch to `start`, if a jump ends there; else 0 */
};

struct entrance call_entrance(const struct binary *binary, uint64_t call, uint64_t since);

/* The outlined function that gcc passes as the first argument; NULL when unknown. */
const struct elf_function *call_outlined_argument(const struct binary *binary, uint64_t call);

/* The one that clang passes to start a region, if the code from `since` on sets that argument. */
const struct elf_function *call_forked_body(const struct binary *binary, uint64_t call,
                                            uint64_t since);

/* The call that allocated a task, if that is of a `target`: clang gives only this one a line. */
uint64_t call_target_allocation(const struct binary *binary, uint64_t call);

/*
 * For each outlined function, by its start: a call that leads to it, which is all that ties it to
 * its source function under clang. Reads all the code.
 */
GHashTable *calls_of_outlined(const struct binary *binary);

/* Whether control may come there from anywhere but the instruction before. */
bool is_branch_target(const struct binary *binary, uint64_t address);
