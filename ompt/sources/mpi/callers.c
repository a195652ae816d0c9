#include "sources/mpi/callers.h"

#include "core/sites.h"
#include "guest/stack.h"

enum { MOST_BINDINGS = 16, MOST_FRAMES = 12 };

static struct code_range bindings[MOST_BINDINGS];
static atomic_uint binding_count;

static bool is_in_bindings(const void *address)
{
    for (unsigned i = 0; i < binding_count; i++)
        if (range_has(bindings[i], address))
            return true;
    return false;
}

void callers_add_bindings(struct code_range code)
{
    /* Our own frames are passed over too. */
    if (binding_count == 0) {
        bindings[0] = module_range_at(bindings);
        binding_count++;
    }
    if (binding_count < MOST_BINDINGS && !is_in_bindings((const void *)code.start)) {
        bindings[binding_count] = code;
        binding_count++;
    }
}

static NEVER_INLINE const void *unwind_to_user(const void *caller)
{
    void *frames[MOST_FRAMES];
    const int count = unwind_stack(frames, MOST_FRAMES);

    for (int i = 0; i < count; i++)
        if (!is_in_bindings(frames[i]))
            return frames[i];
    return caller;
}

uint32_t caller_site(const struct mpi_call *call)
{
    const void *caller = is_in_bindings(call->caller) ? unwind_to_user(call->caller) : call->caller;

    return site_of_mpi_call(call->thread, caller, call->thread->constructs.context,
                            call->function->name);
}
