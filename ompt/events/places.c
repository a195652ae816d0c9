#include "events/places.h"

#include "events/runtime.h"
#include "guest/stack.h"

enum { NEAR_FRAMES = 24, MOST_FRAMES = 64 };

static struct code_range own_code;
static struct code_range libc_code;

void places_init(void)
{
    own_code = module_range_at(&own_code);
    libc_code = module_range_at((const void *)(uintptr_t)imports_look_up(runtime.library, "clone"));
}

static bool is_users(const void *address)
{
    return address && !range_has(runtime.code, address) && !range_has(own_code, address);
}

/*
 * A construct that ends the body of a region or task is reached by a jump, so its return address is
 * where the runtime called that body through a pointer. The frame that we want is gone.
 */
static bool was_tail_called(const void *address)
{
    if (!range_has(runtime.code, address))
        return false;
#if defined(__x86_64__)
    enum { DIRECT_CALL = 0xe8, THROUGH_GOT = 0x15 };
    const uint8_t opcode = ((const uint8_t *)address)[-5];

    return opcode != DIRECT_CALL && opcode != THROUGH_GOT;
#else
    enum { BRANCH_WITH_LINK = 0x25 };

    return ((const uint32_t *)address)[-1] >> 26 != BRANCH_WITH_LINK;
#endif
}

uint32_t place_around(const struct thread *thread)
{
    for (int i = thread->open.depth - 1; i >= 0; i--)
        if (thread->open.spans[i].kind == KIND_TASK || thread->open.spans[i].kind == KIND_PARALLEL)
            return thread->open.spans[i].site;
    return 0;
}

static int first_user_frame(void *const *frames, int count)
{
    int first = 0;

    while (first < count && !is_users(frames[first]))
        first++;
    return first;
}

/* Outside the region's body, the stack has only the call that began the region or the thread. */
static bool is_outside_body(const struct thread *thread, const void *frame)
{
    const int fork = pairing_find(&thread->open, KIND_FORK, 0);

    return range_has(libc_code, frame) ||
           (fork != NO_SPAN && thread->open.spans[fork].end == (int64_t)frame);
}

struct runtime_call place_unwind(const struct thread *thread)
{
    void *frames[NEAR_FRAMES];
    const int count = unwind_stack(frames, NEAR_FRAMES);
    const int first = first_user_frame(frames, count);

    if (first == 0 || first == count)
        return (struct runtime_call){0};
    return (struct runtime_call){is_outside_body(thread, frames[first]) ? NULL : frames[first],
                                 frames[first - 1]};
}

static uint32_t place_of_call(struct thread *thread, const void *address, enum site_type type)
{
    if (range_has(own_code, address) && thread->constructs.hooked_caller)
        address = thread->constructs.hooked_caller;
    if (!is_users(address))
        address = was_tail_called(address) ? NULL : place_unwind(thread).caller;
    if (!address)
        return place_around(thread);
    const uint32_t site = site_of(thread, address, thread->constructs.context, type);
    if (!recorder.wants_stacks)
        *thread_recent_site(thread, address, type) = (struct recent_site){address, site};
    return site;
}

static bool occurs_in(void *const *frames, int from, int to, const void *frame)
{
    for (int i = from; i < to; i++)
        if (frames[i] == frame)
            return true;
    return false;
}

/*
 * The frames up to the body of the region or task around; that region's site stands for the
 * rest.
 */
static uint32_t place_with_callers(struct thread *thread, const void *address, enum site_type type)
{
    void *frames[MOST_FRAMES];
    const int count = was_tail_called(address) ? 0 : unwind_stack(frames, MOST_FRAMES);
    const int first = first_user_frame(frames, count);
    uint32_t path = thread->constructs.context;
    int end = first;

    while (end < count && is_users(frames[end]))
        end++;
    /* Leave out how the process or thread started. */
    if (end == count && count < MOST_FRAMES)
        for (end--; end > first && range_has(libc_code, frames[end - 1]);)
            end--;
    if (end <= first)
        return place_of_call(thread, address, type);
    /* Without repeats, or every path through a recursion would be a site of its own. */
    for (int i = end - 1; i > first; i--)
        if (!occurs_in(frames, i + 1, end, frames[i]))
            path = site_of(thread, frames[i], path, SITE_CALL);
    return site_of(thread, frames[first], path, type);
}

uint32_t place_search(struct thread *thread, const void *address, enum site_type type)
{
    /* Only regions and tasks have their callers recorded. */
    return recorder.wants_stacks && type != SITE_CALL ? place_with_callers(thread, address, type)
                                                      : place_of_call(thread, address, type);
}

void place_search_and_begin(struct thread *thread, enum kind kind, const void *address,
                            uint64_t argument)
{
    record_begin(thread, kind, place_search(thread, address, SITE_CALL), ARGUMENTS(argument));
}
