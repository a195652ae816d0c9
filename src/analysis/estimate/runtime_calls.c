#include "analysis/estimate/runtime_calls.h"

#include <string.h>

/* The samples with a timeline that were at one place in one call. */
struct likes {
    GPtrArray *states;
    unsigned turn;
};

struct runtime_calls {
    GHashTable *likes; /* by `key_of` */
};

static bool is_entry(const char *function)
{
    return function && (strstr(function, "GOMP_") || g_str_has_prefix(function, "__kmpc_"));
}

static bool is_beneath_program(const struct stack_frame *frame)
{
    return frame->code->role != MODULE_PROGRAM && frame->code->role != MODULE_LIBRARY;
}

static bool is_hook(const struct stack_frame *frame)
{
    return frame->code->role == MODULE_RECORDER && frame->caller &&
           !is_beneath_program(frame->caller);
}

struct entry {
    const char *name;                 /* NULL if there is none, as in an idle worker */
    const struct stack_frame *caller; /* likewise */
};

/* The innermost call of the runtime. A body that ends with it has left no frame of its own. */
static struct entry entry_of(const struct stack_frame *frame)
{
    struct entry entry = {NULL, frame};

    for (; entry.caller && is_beneath_program(entry.caller); entry.caller = entry.caller->caller) {
        if (is_entry(code_function(entry.caller->code)))
            entry.name = code_function(entry.caller->code);
        else if (entry.name && !is_hook(entry.caller))
            return entry;
    }
    if (!entry.name && entry.caller && is_entry(entry.caller->code->callee))
        entry.name = entry.caller->code->callee;
    return entry;
}

/* The calls from the entry's caller inward. The innermost address would hardly ever recur. */
static GBytes *key_of(const struct stack_frame *frame)
{
    const struct stack_frame *last = entry_of(frame).caller;
    GByteArray *key = g_byte_array_new();

    while (frame != last && (frame = frame->caller))
        g_byte_array_append(key, (const void *)&frame->code->address, sizeof frame->code->address);
    return g_byte_array_free_to_bytes(key);
}

static void likes_free(void *likes)
{
    g_ptr_array_unref(((struct likes *)likes)->states);
    g_free(likes);
}

struct runtime_calls *runtime_calls_new(const struct samples *samples,
                                        const struct sample_state *states)
{
    struct runtime_calls *calls = g_new(struct runtime_calls, 1);

    calls->likes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                         likes_free);
    for (size_t i = 0; i < samples->count; i++) {
        if (!states[i].is_known || !is_beneath_program(samples->all[i].frame))
            continue;
        g_autoptr(GBytes) key = key_of(samples->all[i].frame);
        struct likes *likes = g_hash_table_lookup(calls->likes, key);

        if (!likes) {
            likes = g_new0(struct likes, 1);
            likes->states = g_ptr_array_new();
            g_hash_table_insert(calls->likes, g_bytes_ref(key), likes);
        }
        g_ptr_array_add(likes->states, (void *)&states[i]);
    }
    return calls;
}

void runtime_calls_free(struct runtime_calls *calls)
{
    g_hash_table_unref(calls->likes);
    g_free(calls);
}

struct runtime_call runtime_calls_judge(struct runtime_calls *calls,
                                        const struct stack_frame *frame)
{
    const struct call_path path = {.is_in_runtime = true, .callee = entry_of(frame).name};
    g_autoptr(GBytes) key = key_of(frame);
    struct likes *likes = g_hash_table_lookup(calls->likes, key);
    struct runtime_call call = {path.callee && !call_path_may_wait(&path)};

    call.creates_task = call.is_work && strstr(path.callee, "task");
    call.begins_loop =
        call.is_work && (strstr(path.callee, "_init") || strstr(path.callee, "_start"));
    if (likes) {
        call.like = likes->states->pdata[likes->turn++ % likes->states->len];
        call.is_work = call.like->is_work;
    }
    return call;
}
