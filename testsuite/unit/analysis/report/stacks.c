#include "stacks.h"

#include "analysis/hot/hot_line.h"

struct stacks stacks_of(struct scene scene)
{
    static const struct sampled_module modules[] = {
        {SAMPLED_MODULE_IS_PROGRAM, .path = "/nowhere/app"},
        {.path = "/nowhere/libc.so.6"},
        {.path = "/nowhere/libgomp-a34b3233.so.1"},
        {.path = "/nowhere/libomptlog.so.1"},
        {.path = "/nowhere/libblas.so.3"},
        {SAMPLED_MODULE_IS_PROGRAM, .path = "/nowhere/python3"},
    };
    struct stacks stacks = {scene, sample_writer_new(0), g_byte_array_new()};

    stacks.codes = code_writer_new(stacks.code_chunks);
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++)
        sample_writer_add_module(stacks.samples, modules[i]);
    return stacks;
}

struct stacks stacks_new(void)
{
    return stacks_of(scene_new(2));
}

uint64_t add_frame(struct stacks *stacks, uint64_t caller, uint64_t module, struct code code)
{
    code.address = ++stacks->address;
    code_writer_add(stacks->codes, module, &code);
    return sample_writer_frame(stacks->samples,
                               (struct stored_frame){caller, module, code.address});
}

uint64_t own(struct stacks *stacks, uint64_t caller, unsigned line, const char *callee)
{
    const struct code_line lines[] = {{"/src/solve.c", "solve", line, true}};

    return add_frame(stacks, caller, APP,
                     (struct code){.callee = callee, .line_count = 1, .lines = lines});
}

uint64_t foreign(struct stacks *stacks, uint64_t caller, uint64_t module, const char *function,
                 const char *callee)
{
    const struct code_line lines[] = {{.function = function}};

    return add_frame(stacks, caller, module,
                     (struct code){.callee = callee, .line_count = 1, .lines = lines});
}

uint64_t worker_base(struct stacks *stacks)
{
    return foreign(stacks, foreign(stacks, 0, LIBC, "start_thread", NULL), RUNTIME, NULL, NULL);
}

void add_sample(struct stacks *stacks, unsigned thread, double at, double weight, uint64_t frame,
                uint64_t flags)
{
    sample_writer_add(stacks->samples, (struct stored_sample){AT(at), thread + 1, flags, frame,
                                                              (uint64_t)(weight * 1000)});
}

void stacks_store(struct stacks *stacks, int copies)
{
    code_writer_finish(stacks->codes);
    sample_writer_take(stacks->samples, stacks->code_chunks);
    while (copies-- > 0)
        trace_writer_append(stacks->scene.c->writer, stacks->code_chunks);
    sample_writer_free(stacks->samples);
    g_byte_array_unref(stacks->code_chunks);
}

const struct report *report_of(struct stacks *stacks, double end, int copies)
{
    stacks_store(stacks, copies);
    return scene_report(&stacks->scene, end);
}

void assert_lines(GArray *lines, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (size_t i = 0; i < lines->len; i++) {
        const struct hot_line *line = hot_line_at(lines, i);

        g_string_append_printf(text, "%s%u", i > 0 ? ", " : "", line->site->line);
        for (const struct site *caller = line->site->parent; caller; caller = caller->parent)
            g_string_append_printf(text, "<%u", caller->line);
        g_string_append_printf(text, " %s %g", line->callee ? line->callee : "-",
                               (double)line->time_ns / 1e6);
    }
    g_array_unref(lines);
    g_assert_cmpstr(text->str, ==, expected);
}
