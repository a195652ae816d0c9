#include "trace/symbols/calls.h"

#include <string.h>

#include "trace/symbols/instructions.h"
#include "trace/symbols/names.h"

enum { MAX_TAIL_DEPTH = 4, BRANCH_REACH = 1 << 14 };
/* Which argument is the body. */
enum { GOMP_BODY = 0, KMP_FORK_BODY = 2, KMP_TASK_BODY = 5 };

static const struct elf_function *function_starting_at(const struct binary *binary,
                                                       uint64_t address)
{
    const struct elf_function *function = binary_function_at(binary, address);

    return function && function->start == address ? function : NULL;
}

static const struct elf_function *destination(const struct binary *binary,
                                              const struct instruction *instruction)
{
    if (instruction->operation != OPERATION_CALL && instruction->operation != OPERATION_JUMP)
        return NULL;
    if (instruction->through_slot)
        return binary_slot(binary, instruction->target);
    if (binary_function_at(binary, instruction->target))
        return function_starting_at(binary, instruction->target);
    return binary_slot(binary, instruction_stub_slot(binary, instruction->target));
}

static const struct elf_function *callee_of(const struct binary *binary, uint64_t call)
{
    for (unsigned size = SHORTEST_CALL; size <= LONGEST_CALL; size++) {
        struct instruction instruction = instruction_at(binary, call - size);
        const struct elf_function *callee = destination(binary, &instruction);

        if (callee && instruction.size == size)
            return callee;
    }
    return NULL;
}

const char *call_callee(const struct binary *binary, uint64_t call)
{
    const struct elf_function *callee = callee_of(binary, call);

    return callee ? callee->name : "";
}

struct tail_search {
    const struct binary *binary;
    bool (*wanted)(const char *name);
    GHashTable *visited;
    GArray *jumps;
};

static void search_tails(struct tail_search *search, const struct elf_function *function, int depth)
{
    if (!function->start || !g_hash_table_add(search->visited, GSIZE_TO_POINTER(function->start)))
        return;
    uint64_t size =
        MIN(function->end - function->start, binary_code_at(search->binary, function->start).size);

    for (uint64_t at = function->start; at < function->start + size; at++) {
        struct instruction jump = instruction_at(search->binary, at);
        const struct elf_function *next =
            jump.operation == OPERATION_JUMP ? destination(search->binary, &jump) : NULL;

        if (next && search->wanted(next->name)) {
            g_array_append_vals(search->jumps, &(uint64_t){at + jump.size}, 1);
        } else if (next && depth < MAX_TAIL_DEPTH && !name_is_outlined(next->name)) {
            search_tails(search, next, depth + 1);
        }
    }
}

GArray *call_find_tail_jumps(const struct binary *binary, uint64_t call,
                             bool (*wanted)(const char *name))
{
    const struct elf_function *callee = callee_of(binary, call);
    g_autoptr(GHashTable) visited = g_hash_table_new(NULL, NULL);
    struct tail_search search = {binary, wanted, visited,
                                 g_array_new(FALSE, FALSE, sizeof(uint64_t))};

    if (callee && !wanted(callee->name))
        search_tails(&search, callee, 0);
    return search.jumps;
}

/* The end of the nearest branch to the address; 0 if there is none. */
static uint64_t branch_to(const struct binary *binary, const struct elf_function *function,
                          uint64_t target)
{
    for (uint64_t distance = 1; distance < MIN(function->end - function->start, BRANCH_REACH);
         distance++) {
        const uint64_t sides[] = {target - distance, target + distance};

        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            const struct instruction branch = instruction_branch_at(binary, sides[i]);

            if (branch.operation == OPERATION_JUMP && branch.target == target &&
                sides[i] >= function->start && sides[i] + branch.size != target &&
                sides[i] < function->end)
                return sides[i] + branch.size;
        }
    }
    return 0;
}

bool is_branch_target(const struct binary *binary, uint64_t address)
{
    const struct elf_function *function = binary_function_at(binary, address);

    return !function || function->start == address || branch_to(binary, function, address);
}

struct entrance call_entrance(const struct binary *binary, uint64_t call, uint64_t since)
{
    const struct elf_function *function = binary_function_at(binary, call - 1);

    for (uint64_t at = call - SHORTEST_CALL; function && at-- > MAX(since, function->start);) {
        const struct instruction jump = instruction_at(binary, at);

        if (jump.operation != OPERATION_JUMP || at + jump.size > call - SHORTEST_CALL ||
            binary_function_at(binary, jump.target) != function)
            continue;
        const uint64_t branch = branch_to(binary, function, at + jump.size);

        if (branch)
            return (struct entrance){at + jump.size, branch};
    }
    return (struct entrance){since};
}

static const struct elf_function *outlined_target(const struct binary *binary,
                                                  const struct instruction *instruction)
{
    if (instruction->operation == OPERATION_OTHER || instruction->operation == OPERATION_MOVE)
        return NULL;
    const struct elf_function *function = function_starting_at(binary, instruction->target);
    return function && name_is_outlined(function->name) ? function : NULL;
}

/* Follows the argument back through the registers that it was copied from. */
static const struct elf_function *trace_argument(const struct binary *binary, uint64_t call,
                                                 const struct elf_function *caller, unsigned index,
                                                 uint64_t since)
{
    unsigned argument = instruction_argument(binary, index);
    unsigned holder = argument;

    for (uint64_t at = call; at-- > (holder == argument ? since : caller->start);) {
        struct instruction instruction = instruction_at(binary, at);
        const struct elf_function *outlined = outlined_target(binary, &instruction);

        if (at + instruction.size >= call)
            continue;
        if (instruction.operation == OPERATION_LOAD && instruction.destination == holder &&
            outlined)
            return outlined;
        if (instruction.operation == OPERATION_MOVE && instruction.destination == holder)
            holder = instruction.source;
        /* The argument came from memory: what lies before belongs to this other call. */
        if (instruction.operation == OPERATION_CALL && holder == argument) {
            const struct elf_function *other = destination(binary, &instruction);

            if (other && !other->start)
                return NULL;
        }
    }
    return NULL;
}

static const struct elf_function *only_outlined(const struct binary *binary,
                                                const struct elf_function *caller)
{
    const struct elf_function *only = NULL;

    for (uint64_t at = caller->start; at < caller->end; at++) {
        struct instruction instruction = instruction_at(binary, at);
        const struct elf_function *outlined =
            instruction.operation == OPERATION_LOAD ? outlined_target(binary, &instruction) : NULL;

        if (outlined && only && outlined != only)
            return NULL;
        only = outlined ? outlined : only;
    }
    return only;
}

const struct elf_function *call_outlined_argument(const struct binary *binary, uint64_t call)
{
    const struct elf_function *caller = binary_function_at(binary, call - 1);

    if (!caller || binary_code_at(binary, caller->start).size < caller->end - caller->start)
        return NULL;
    const struct elf_function *outlined =
        trace_argument(binary, call, caller, GOMP_BODY, caller->start);
    return outlined ? outlined : only_outlined(binary, caller);
}

const struct elf_function *call_forked_body(const struct binary *binary, uint64_t call,
                                            uint64_t since)
{
    const struct elf_function *caller = binary_function_at(binary, call - 1);

    return caller ? trace_argument(binary, call, caller, KMP_FORK_BODY, MAX(since, caller->start))
                  : NULL;
}

uint64_t call_target_allocation(const struct binary *binary, uint64_t call)
{
    const struct elf_function *caller = binary_function_at(binary, call - 1);

    for (uint64_t at = call - 1; caller && at > caller->start; at--) {
        const char *callee = call_callee(binary, at);

        if (strstr(callee, "_task_alloc"))
            return strstr(callee, "_target_") ? at : 0;
    }
    return 0;
}

/* The address may be loaded well before its use, outside the inlined function that it serves. */
static uint64_t use_of(const struct binary *binary, uint64_t load, const struct elf_function *user)
{
    unsigned holder = instruction_at(binary, load).destination;

    if (holder == instruction_argument(binary, KMP_FORK_BODY) ||
        holder == instruction_argument(binary, KMP_TASK_BODY))
        return load + 1;
    for (uint64_t at = load; at < user->end; at++) {
        struct instruction instruction = instruction_at(binary, at);
        const struct elf_function *callee = destination(binary, &instruction);

        if (callee && (strstr(callee->name, "__kmpc_fork_") || strstr(callee->name, "_task_alloc")))
            return at + instruction.size;
    }
    return load + 1;
}

static void add_calls_in(const struct binary *binary, const struct elf_function *user,
                         GHashTable *calls)
{
    if (binary_code_at(binary, user->start).size < user->end - user->start)
        return;
    for (uint64_t at = user->start; at < user->end; at++) {
        struct instruction instruction = instruction_at(binary, at);
        void *target = GSIZE_TO_POINTER(instruction.target);
        void *known = NULL;

        if (instruction.size < SHORTEST_CALL || instruction.target == user->start ||
            !g_hash_table_lookup_extended(calls, target, NULL, &known) || known)
            continue;
        uint64_t call = instruction.operation == OPERATION_LOAD ? use_of(binary, at, user)
                                                                : at + instruction.size;
        g_hash_table_insert(calls, target, GSIZE_TO_POINTER(call));
    }
}

GHashTable *calls_of_outlined(const struct binary *binary)
{
    GHashTable *calls = g_hash_table_new(NULL, NULL);
    const struct elf_function *functions = (const void *)binary->functions->data;

    for (guint i = 0; i < binary->functions->len; i++)
        if (name_is_outlined(functions[i].name))
            g_hash_table_insert(calls, GSIZE_TO_POINTER(functions[i].start), NULL);
    for (guint i = 0; i < binary->functions->len; i++)
        if (i == 0 || functions[i].start != functions[i - 1].start)
            add_calls_in(binary, &functions[i], calls);
    return calls;
}
