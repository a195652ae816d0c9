#include "trace/symbols/symbolizer.h"

#include <string.h>

#include "trace/symbols/calls.h"
#include "trace/symbols/debug_info.h"
#include "trace/symbols/directives.h"
#include "trace/symbols/names.h"

enum { MAX_OUTLINED_DEPTH = 32 };

struct module {
    struct binary *binary;
    struct debug_info *debug_info;
    GHashTable *outlined_calls; /* made on first need */
    GHashTable *sources;        /* path to lines, or to NULL */
    GHashTable *answers[2];     /* address to struct symbol: of any call, and of one with a body */
};

struct symbolizer {
    GHashTable *modules; /* by path; NULL for what cannot be opened */
    GStringChunk *texts;
    int64_t epoch_ns;
};

static struct module *module_open(const char *path)
{
    struct binary *binary = binary_open(path);

    if (!binary)
        return NULL;
    struct module *module = g_new0(struct module, 1);
    module->binary = binary;
    module->debug_info = debug_info_new(binary->dwarf);
    module->sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
    for (size_t i = 0; i < G_N_ELEMENTS(module->answers); i++)
        module->answers[i] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return module;
}

static void module_free(void *pointer)
{
    struct module *module = pointer;

    if (!module)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(module->answers); i++)
        g_hash_table_unref(module->answers[i]);
    g_hash_table_unref(module->sources);
    g_clear_pointer(&module->outlined_calls, g_hash_table_unref);
    debug_info_free(module->debug_info);
    binary_free(module->binary);
    g_free(module);
}

struct symbolizer *symbolizer_new(void)
{
    struct symbolizer *symbolizer = g_new(struct symbolizer, 1);

    symbolizer->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free);
    symbolizer->texts = g_string_chunk_new(MAX_NAME_BYTES);
    symbolizer->epoch_ns = INT64_MAX;
    return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    g_hash_table_unref(symbolizer->modules);
    g_string_chunk_free(symbolizer->texts);
    g_free(symbolizer);
}

void symbolizer_set_epoch(struct symbolizer *symbolizer, int64_t epoch_ns)
{
    symbolizer->epoch_ns = epoch_ns;
}

/* An outlined function that does not name its origin takes the name of the one that uses it. */
static char *function_name(struct module *module, uint64_t address, bool look_inlined, int depth)
{
    char *name = debug_info_function(module->debug_info, address, look_inlined);
    const struct elf_function *function = binary_function_at(module->binary, address);

    if (name || !function)
        return name;
    if (name_is_outlined(function->name) && !strstr(function->name, "._omp_fn.") &&
        depth < MAX_OUTLINED_DEPTH) {
        if (!module->outlined_calls)
            module->outlined_calls = calls_of_outlined(module->binary);
        void *call = g_hash_table_lookup(module->outlined_calls, GSIZE_TO_POINTER(function->start));
        name = call ? function_name(module, GPOINTER_TO_SIZE(call) - 1, true, depth + 1) : NULL;
    }
    return name ? name : name_from_symbol(function->name);
}

static char **source_of(struct module *module, const char *file)
{
    if (!g_hash_table_contains(module->sources, file))
        g_hash_table_insert(module->sources, g_strdup(file),
                            directive_read_source(file, module->binary->modified_ns));
    return g_hash_table_lookup(module->sources, file);
}

static unsigned like_calls_before(struct module *module, uint64_t call, uint64_t function_start,
                                  const struct blurred_call *blurred)
{
    unsigned count = 0;

    for (uint64_t other = call - 1; other > function_start; other--) {
        if (g_strcmp0(directive_words(call_callee(module->binary, other)), blurred->words) != 0)
            continue;
        struct source_line line = debug_info_line(module->debug_info, other - 1);

        g_free(line.file);
        if (line.line != blurred->line)
            break;
        count++;
    }
    return count;
}

static unsigned directive_line(struct module *module, uint64_t call, const char *callee,
                               struct source_line recorded)
{
    const struct elf_function *function = binary_function_at(module->binary, call - 1);
    struct blurred_call blurred = {recorded.line, directive_words(callee)};
    bool by_gcc = g_str_has_prefix(callee, "GOMP_");

    if (!recorded.file || (!by_gcc && !blurred.words) || !source_of(module, recorded.file))
        return recorded.line;
    /* gcc's loops keep a line near their own, so a loop that repeats one was only copied. */
    if (blurred.words && by_gcc && function &&
        (!g_str_has_prefix(callee, "GOMP_loop") || strstr(callee, "_end")))
        blurred.earlier = like_calls_before(module, call, function->start, &blurred);
    if (blurred.words && function && name_is_outlined(function->name)) {
        struct source_line body = debug_info_entry_line(module->debug_info, function->start);

        blurred.body_line = g_strcmp0(body.file, recorded.file) == 0 ? body.line : 0;
        g_free(body.file);
    }
    return directive_find(source_of(module, recorded.file), &blurred);
}

static bool gcc_passes_body(const char *callee)
{
    return g_str_has_prefix(callee, "GOMP_parallel") ||
           g_str_has_prefix(callee, "GOMP_teams_reg") ||
           g_str_has_prefix(callee, "GOMP_taskloop") || strcmp(callee, "GOMP_task") == 0;
}

static bool starts_region(const char *callee)
{
    return g_str_has_prefix(callee, "GOMP_parallel") ||
           g_str_has_prefix(callee, "GOMP_teams_reg") || g_str_has_prefix(callee, "__kmpc_fork_");
}

static bool starts_task(const char *callee)
{
    return g_str_has_prefix(callee, "GOMP_taskloop") || strcmp(callee, "GOMP_task") == 0 ||
           strcmp(callee, "__kmpc_omp_task") == 0 ||
           strcmp(callee, "__kmpc_omp_task_with_deps") == 0;
}

static const char *keep_text(struct symbolizer *symbolizer, char *text)
{
    if (text && strlen(text) >= MAX_TEXT_BYTES)
        text[MAX_TEXT_BYTES - 1] = '\0';
    const char *kept = text ? g_string_chunk_insert_const(symbolizer->texts, text) : NULL;

    g_free(text);
    return kept;
}

static struct symbol resolve(struct symbolizer *symbolizer, struct module *module, uint64_t call,
                             enum site_type type)
{
    const struct binary *binary = module->binary;
    uint64_t jump = 0;

    if (type == SITE_REGION || type == SITE_TASK)
        jump = call_find_tail_jump(binary, call, type == SITE_REGION ? starts_region : starts_task);
    call = jump ? jump : call;

    /* gcc gives the call no line of its own, but opens the outlined body with the directive's. */
    const char *callee = call_callee(binary, call);
    const struct elf_function *body =
        gcc_passes_body(callee) ? call_outlined_argument(binary, call) : NULL;
    struct source_line line = body ? debug_info_entry_line(module->debug_info, body->start)
                                   : debug_info_line(module->debug_info, call - 1);
    unsigned number = directive_line(module, call, callee, line);
    char *name = body && line.file ? function_name(module, body->start, false, 0)
                                   : function_name(module, call - 1, true, 0);
    const struct elf_function *function = binary_function_at(binary, call - 1);

    return (struct symbol){keep_text(symbolizer, line.file), number, keep_text(symbolizer, name),
                           function ? call - function->start : 0};
}

static bool is_same_build(const struct symbolizer *symbolizer, const struct binary *binary,
                          struct bytes build_id)
{
    if (build_id.size != binary->build_id.size)
        return false;
    if (build_id.size == 0)
        return binary->modified_ns <= symbolizer->epoch_ns;
    return memcmp(build_id.data, binary->build_id.data, build_id.size) == 0;
}

enum lookup symbolizer_look_up(struct symbolizer *symbolizer, const struct module_chunk *module,
                               uint64_t address, enum site_type type, struct symbol *symbol)
{
    *symbol = (struct symbol){0};
    if (!g_hash_table_contains(symbolizer->modules, module->path))
        g_hash_table_insert(symbolizer->modules, g_strdup(module->path), module_open(module->path));

    struct module *opened = g_hash_table_lookup(symbolizer->modules, module->path);
    if (!opened)
        return LOOKUP_MISSING;
    if (!is_same_build(symbolizer, opened->binary, module->build_id))
        return LOOKUP_CHANGED;

    GHashTable *answers = opened->answers[type == SITE_REGION || type == SITE_TASK];
    struct symbol *answer = g_hash_table_lookup(answers, GSIZE_TO_POINTER(address));
    if (!answer) {
        answer = g_new(struct symbol, 1);
        *answer = resolve(symbolizer, opened, address, type);
        g_hash_table_insert(answers, GSIZE_TO_POINTER(address), answer);
    }
    *symbol = *answer;
    return LOOKUP_DONE;
}
