#include "analysis/hot/call_path.h"

#include <string.h>

#include "format/samples.h"

/* Innermost first: a thread's own frames, and then perhaps those that led to its region. */
struct stack {
    const struct code *codes[2 * MAX_STACK_DEPTH];
    unsigned depth;
    unsigned region_call; /* the frame that began the region; `depth` if there is none */
    unsigned own_depth;   /* how many are the thread's own */
};

const struct stack_frame *stack_region_caller(const struct stack_frame *frame)
{
    const struct stack_frame *caller = NULL;

    for (; frame; frame = frame->caller)
        if (code_is_runtime(frame->code))
            caller = frame->caller;
    return caller;
}

static void flatten(struct stack *stack, const struct stack_frame *frame,
                    const struct stack_frame *borrowed)
{
    const struct stack_frame *own_caller = stack_region_caller(frame);
    const struct stack_frame *caller = borrowed ? borrowed : own_caller;

    stack->depth = 0;
    do {
        stack->codes[stack->depth++] = frame->code;
        frame = frame->caller;
    } while (frame != own_caller);
    stack->region_call = stack->depth;
    for (; caller; caller = caller->caller)
        stack->codes[stack->depth++] = caller->code;
    stack->own_depth = borrowed ? stack->region_call : stack->depth;
}

static unsigned first_outside_c_library(const struct stack *stack)
{
    unsigned at = 0;

    while (at < stack->depth && stack->codes[at]->role == MODULE_C_LIBRARY)
        at++;
    return at;
}

/*
 * The runtime names what it calls for itself, though libomp jumps to sched_yield. Anything else is
 * a body, which went on by a jump.
 */
static bool is_in_runtime(const struct stack *stack)
{
    const unsigned at = first_outside_c_library(stack);

    return at < stack->depth && code_is_runtime(stack->codes[at]) &&
           (at == 0 || stack->codes[at]->callee ||
            (code_function(stack->codes[0]) &&
             g_str_has_suffix(code_function(stack->codes[0]), "sched_yield")));
}

static bool is_in_mpi(const struct stack *stack)
{
    for (unsigned at = 0; at < stack->depth; at++)
        if (stack->codes[at]->module && strstr(stack->codes[at]->module, "/libmpi"))
            return true;
    return false;
}

/* The user's line is at frame `at`, inlined `outward` calls away from the code there. */
static void name_callee(struct call_path *path, const struct stack *stack, unsigned at,
                        unsigned outward)
{
    const struct code *own = stack->codes[at];
    unsigned inner = at;

    if (outward > 0) {
        path->callee = own->lines[outward - 1].function;
        return;
    }
    while (!path->is_in_runtime && inner > 0 && code_is_runtime(stack->codes[inner - 1]))
        inner--;
    if (inner == 0)
        return;
    /* The call has the name that the user wrote, and the library perhaps one for this CPU. */
    path->callee =
        inner == at && own->callee ? own->callee : code_function(stack->codes[inner - 1]);
    path->library = stack->codes[inner - 1]->module;
}

/* The call by which the innermost library was entered. An interpreter's own work has none. */
static void name_library_call(struct call_path *path, const struct stack *stack)
{
    const unsigned first = first_outside_c_library(stack);
    const struct code *innermost = stack->codes[first < stack->depth ? first : 0];

    path->library = innermost->module;
    if (innermost->role == MODULE_PROGRAM)
        return;
    path->callee = code_function(innermost);
    for (unsigned at = first; at < stack->depth; at++) {
        const struct code *code = stack->codes[at];

        if (code->module == innermost->module && code_function(code))
            path->callee = code_function(code);
        else if (code->module != innermost->module && !code_is_runtime(code))
            break;
    }
}

static void add_line(struct call_path *path, struct code_line line)
{
    const struct code_line *last = path->count > 0 ? &path->lines[path->count - 1] : NULL;

    /* A compiler's wrappers around a region's body repeat its line. So does recursion. */
    if (path->count <= MOST_CALLERS &&
        !(last && g_strcmp0(last->file, line.file) == 0 && last->line == line.line &&
          (line.file || last->function == line.function)))
        path->lines[path->count++] = line;
}

static bool has_only_runtime_inside(const struct stack *stack, unsigned at)
{
    const unsigned first = first_outside_c_library(stack);

    for (unsigned inner = first; inner < at; inner++)
        if (!code_is_runtime(stack->codes[inner]))
            return false;
    return first < at && at < stack->own_depth && stack->codes[first]->role == MODULE_RUNTIME;
}

/* The program asks the runtime for these itself, whatever the size of its constructs. */
static bool is_service(const char *callee)
{
    static const char *const patterns[] = {"omp_*",        "*atomic*",        "*_flush",
                                           "*doacross*",   "*threadprivate*", "GOMP_alloc",
                                           "__kmpc_*lloc", "*_free"};

    for (size_t i = 0; callee && !strstr(callee, "task") && i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], callee))
            return true;
    return false;
}

static void add_frame(struct call_path *path, const struct stack *stack, unsigned at,
                      const struct site *region)
{
    const struct code *code = stack->codes[at];

    for (unsigned outward = 0; outward < code->line_count; outward++) {
        struct code_line line = code->lines[outward];

        path->is_atomic |= at == 0 && path->count == 0 && line.is_atomic;
        if (!line.is_own)
            continue;
        /* gcc gives the call that begins a region the line of whatever came before it. */
        if (at == stack->region_call && outward == 0 && region && region->file &&
            g_strcmp0(region->file, line.file) == 0)
            line.line = region->line;
        if (path->count == 0) {
            name_callee(path, stack, at, outward);
            path->chore = chore_of_frames(stack->codes, at + 1);
            path->is_users_call = path->is_in_runtime && has_only_runtime_inside(stack, at) &&
                                  is_service(path->callee);
        }
        add_line(path, line);
    }
}

void call_path_read(struct call_path *path, const struct stack_frame *frame,
                    struct region_entry entry)
{
    struct stack stack;

    flatten(&stack, frame, entry.caller);
    *path =
        (struct call_path){.is_in_mpi = is_in_mpi(&stack), .is_in_runtime = is_in_runtime(&stack)};
    for (unsigned at = 0; at < stack.depth; at++)
        add_frame(path, &stack, at, entry.region);
    if (path->count == 0) {
        name_library_call(path, &stack);
        path->chore = chore_of_frames(stack.codes, stack.depth);
        return;
    }
    const bool reaches_caller =
        stack.region_call < stack.depth && stack.codes[stack.region_call]->role != MODULE_C_LIBRARY;

    for (const struct site *site = entry.region; !reaches_caller && site && site->file;
         site = site->parent)
        add_line(path, (struct code_line){site->file, site->function, site->line, true});
}

bool call_path_may_wait(const struct call_path *path)
{
    static const char *const words[] = {"barrier", "wait",     "fork", "parallel",
                                        "teams",   "critical", "set_", "_end",
                                        "ordered", "reduce",   "copy", "doacross"};

    for (size_t i = 0; path->is_in_runtime && path->callee && i < G_N_ELEMENTS(words); i++)
        if (strstr(path->callee, words[i]))
            return true;
    return path->is_in_runtime && !path->callee;
}
