#include "sources/ompt/worksharing.h"

#include <dlfcn.h>

#include "constructs/region.h"
#include "constructs/workshare.h"
#include "sources/ompt/addresses.h"
#include "sources/ompt/runtime.h"

/* The header of libomp 14 lacks these, and no #if can test for an enumerator. */
enum { WORK_LOOP_STATIC = 10, WORK_LOOP_DYNAMIC, WORK_LOOP_GUIDED, WORK_LOOP_OTHER };
enum { DISPATCH_LOOP_CHUNK = 3 };

struct dispatched_chunk {
    uint64_t start;
    uint64_t iterations;
};

/* In a LOOP's flags: its chunks count from 0 and the runtime may overstate the last. */
enum { NOTE_CLIPS = 1 << 0 };

enum { SECTIONS_NEXT };
static const char *const SECTIONS_ENTRIES[] = {
    [SECTIONS_NEXT] = "GOMP_sections_next", "GOMP_sections_start", "GOMP_sections2_start"};
static struct code_range sections_code[sizeof SECTIONS_ENTRIES / sizeof *SECTIONS_ENTRIES];

static void find_sections_code(void)
{
    for (size_t i = 0; i < sizeof sections_code / sizeof *sections_code; i++) {
        void *entry = dlsym(runtime.library, SECTIONS_ENTRIES[i]);
        void *symbol = NULL;
        Dl_info info;

        if (entry && dladdr1(entry, &info, &symbol, RTLD_DL_SYMENT) && symbol)
            sections_code[i] = (struct code_range){
                (uintptr_t)entry, (uintptr_t)entry + ((const ElfW(Sym) *)symbol)->st_size};
    }
}

static bool is_sections_code(const void *address)
{
    for (size_t i = 0; i < sizeof sections_code / sizeof *sections_code; i++)
        if (range_has(sections_code[i], address))
            return true;
    return false;
}

/* A combined construct has the address of its region, and only on the first thread. */
static bool is_combined(const struct thread *thread, const void *address)
{
    const struct span *part = thread_innermost_span(thread);

    return part && part->kind == KIND_PARALLEL && part > thread->open.spans &&
           part[-1].kind == KIND_FORK && part[-1].end == (int64_t)address;
}

/* gcc's sections reach the runtime as a dynamic loop. The stack shows who asks for the chunks. */
static void begin_held_loop(struct thread *thread)
{
    struct held_loop *held = &thread->libomp.held_loop;
    const struct runtime_call call = address_unwind(thread);
    /*
     * Combined with its region, a construct makes no call to start it, and has the region's
     * line.
     */
    const bool has_own_call =
        !held->address && call.caller && !range_has(sections_code[SECTIONS_NEXT], call.entry);
    const uint32_t site =
        has_own_call ? address_site(thread, call.caller, SITE_CALL) : call_site_around(thread);

    held->is_held = false;
    thread->libomp.follows_sections = is_sections_code(call.entry);
    if (thread->libomp.follows_sections)
        sections_begin(thread, site, held->iterations);
    else
        loop_begin(thread, site, held->iterations, held->schedule, 0, 0);
}

static bool is_in_league(const struct thread *thread)
{
    for (int i = 0; i < thread->open.depth; i++)
        if (thread->open.spans[i].kind == KIND_PARALLEL &&
            thread->open.spans[i].flags & NOTE_LEAGUE)
            return true;
    return false;
}

static void begin_loop(struct thread *thread, enum schedule schedule, uint64_t iterations,
                       const void *address)
{
    if (!address || is_combined(thread, address)) {
        thread->libomp.held_loop = (struct held_loop){true, address, iterations, schedule};
        return;
    }
    const struct span *part = region_part(thread);
    const bool clips =
        part && !(part->flags & NOTE_GCC) && part->region.size > 1 && !is_in_league(thread);

    /* Only the hook on static loops is there to note its caller. */
    if (thread->libomp.hooked_caller) {
        address = thread->libomp.hooked_caller;
        schedule = SCHEDULE_STATIC;
    }
    thread->libomp.follows_sections = false;
    loop_begin(thread, address_site(thread, address, SITE_CALL), iterations, schedule,
               clips ? NOTE_CLIPS : 0, 0);
}

void worksharing_chunk(struct thread *thread, int64_t first, uint64_t iterations)
{
    if (UNLIKELY(thread->libomp.held_loop.is_held))
        begin_held_loop(thread);
    const int depth = thread_find_span(thread, KIND_LOOP);
    if (UNLIKELY(depth == NO_SPAN)) {
        if (thread_find_span(thread, KIND_SECTIONS) != NO_SPAN)
            sections_step(thread, NOW, (uint64_t)first);
        return;
    }
    const struct span *loop = &thread->open.spans[depth];
    if (loop->flags & NOTE_CLIPS && UNLIKELY((uint64_t)first + iterations > loop->loop.iterations))
        iterations = (uint64_t)first < loop->loop.iterations ? loop->loop.iterations - first : 0;
    if (iterations == 0)
        return;
    /* A static loop's first chunk comes with its begin, which saves reading the counter. */
    if (loop == thread_top_span(thread) && loop->loop.schedule == SCHEDULE_STATIC)
        loop_chunk_at(thread, 0, first, iterations);
    else
        loop_chunk(thread, first, iterations);
}

/* clang shares sections out like a static loop, so a thread has some if its index is low enough. */
static void begin_sections(struct thread *thread, uint64_t count, const void *address)
{
    const struct span *part = region_part(thread);
    const bool has_some = !part || part->region.index < count;

    sections_begin(thread, address_site(thread, address, SITE_CALL), count);
    if (has_some)
        sections_step(thread, 0, 0);
}

static void begin_work(struct thread *thread, int type, uint64_t count, const void *address)
{
    workshare_end_stale(thread);
    switch (type) {
    case ompt_work_sections:
        begin_sections(thread, count, address);
        break;
    case ompt_work_single_executor:
        single_begin(thread, address_site(thread, address, SITE_CALL));
        break;
    case ompt_work_single_other:
        single_pass(thread, address_site(thread, address, SITE_CALL));
        break;
    case WORK_LOOP_STATIC:
    case WORK_LOOP_DYNAMIC:
    case WORK_LOOP_GUIDED:
        begin_loop(thread, SCHEDULE_STATIC + type - WORK_LOOP_STATIC, count, address);
        break;
    case ompt_work_loop:
    case WORK_LOOP_OTHER:
        begin_loop(thread, SCHEDULE_UNKNOWN, count, address);
        break;
    default:
        break;
    }
}

/* The type at an end can differ from that at the begin, and only one of these can be open. */
static void end_work(struct thread *thread, int type)
{
    if (UNLIKELY(thread->libomp.held_loop.is_held))
        begin_held_loop(thread);
    if (type == ompt_work_single_executor) {
        append_end_if_open(thread, KIND_SINGLE);
    } else if (type != ompt_work_single_other) {
        const int loop = thread_find_span(thread, KIND_LOOP);

        if (LIKELY(loop != NO_SPAN))
            append_end(thread, KIND_LOOP, loop, NOW, 0);
        else
            append_end_innermost(thread, KIND_SECTIONS);
    }
}

static void on_work(ompt_work_t type, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel_data,
                    ompt_data_t *task_data, uint64_t count, const void *address)
{
    struct thread *thread = thread_self(ROLE_INITIAL);

    (void)parallel_data;
    (void)task_data;
    if (!thread)
        return;
    if (type == ompt_work_taskloop)
        tasks_note_taskloop(thread, endpoint == ompt_scope_begin, address);
    else if (endpoint == ompt_scope_begin)
        begin_work(thread, type, count, address);
    else
        end_work(thread, type);
}

static void on_dispatch(ompt_data_t *parallel_data, ompt_data_t *task_data, ompt_dispatch_t kind,
                        ompt_data_t instance)
{
    struct thread *thread = thread_if_known();
    const struct dispatched_chunk *chunk = instance.ptr;

    (void)parallel_data;
    (void)task_data;
    if (thread && (int)kind == DISPATCH_LOOP_CHUNK)
        worksharing_chunk(thread, (int64_t)chunk->start, chunk->iterations);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel_data,
                      ompt_data_t *task_data, const void *address)
{
    struct thread *thread = thread_self(ROLE_INITIAL);

    (void)parallel_data;
    (void)task_data;
    if (!thread || is_idle_helper(thread))
        return;
    if (endpoint == ompt_scope_begin)
        address_begin(thread, KIND_MASKED, address, 0);
    else
        append_end_if_open(thread, KIND_MASKED);
}

void worksharing_listen(void)
{
    find_sections_code();
    (void)LISTEN(ompt_callback_work, ompt_callback_work_t, on_work);
    (void)LISTEN(ompt_callback_masked, ompt_callback_masked_t, on_masked);
    if (!LISTEN(ompt_callback_dispatch, ompt_callback_dispatch_t, on_dispatch))
        chunk_hooks_install();
}
