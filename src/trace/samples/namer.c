#include "trace/samples/namer.h"

#include <string.h>

#include "trace/samples/atomic_lines.h"
#include "trace/samples/ownership.h"
#include "trace/symbols/calls.h"
#include "trace/symbols/module.h"
#include "trace/symbols/names.h"
#include "trace/symbols/symbolizer.h"

struct namer {
    GMutex lock;
    GStringChunk *texts;
    struct symbolizer *symbolizer;
    struct atomic_lines *atomic_lines;
    GHashTable *sources; /* path -> whether it is the user's, and on this machine */
    GHashTable *answers; /* a set of struct answer, so that a thousand ranks cost as much as one */
};

struct answer {
    const struct module *module;
    uint64_t address;
    const char *callee;
    unsigned line_count;
    struct code_line lines[];
};

static unsigned hash_answer(const void *key)
{
    return (unsigned)((const struct answer *)key)->address;
}

static gboolean same_question(const void *a, const void *b)
{
    const struct answer *left = a;
    const struct answer *right = b;

    return left->module == right->module && left->address == right->address;
}

struct namer *namer_new(void)
{
    struct namer *namer = g_new(struct namer, 1);

    *namer =
        (struct namer){.texts = g_string_chunk_new(MAX_TEXT_BYTES),
                       .symbolizer = symbolizer_new(),
                       .atomic_lines = atomic_lines_new(),
                       .sources = g_hash_table_new(NULL, NULL),
                       .answers = g_hash_table_new_full(hash_answer, same_question, g_free, NULL)};
    g_mutex_init(&namer->lock);
    return namer;
}

void namer_free(struct namer *namer)
{
    g_mutex_clear(&namer->lock);
    g_hash_table_unref(namer->answers);
    g_hash_table_unref(namer->sources);
    atomic_lines_free(namer->atomic_lines);
    symbolizer_free(namer->symbolizer);
    g_string_chunk_free(namer->texts);
    g_free(namer);
}

static const char *intern(struct namer *namer, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(namer->texts, text) : NULL;
}

const char *namer_intern(struct namer *namer, const char *text)
{
    g_mutex_lock(&namer->lock);
    text = intern(namer, text);
    g_mutex_unlock(&namer->lock);
    return text;
}

static const char *take_text(struct namer *namer, char *text)
{
    const char *kept = intern(namer, text);

    g_free(text);
    return kept;
}

static bool is_at_hand(struct namer *namer, const char *file)
{
    if (!g_hash_table_contains(namer->sources, file))
        g_hash_table_insert(
            namer->sources, (void *)file,
            GINT_TO_POINTER(g_path_is_absolute(file) && g_file_test(file, G_FILE_TEST_IS_REGULAR)));
    return g_hash_table_lookup(namer->sources, file) != NULL;
}

/*
 * Libraries too come with line numbers, but only the user's have their sources here. The program
 * itself is the user's even without, unless it is installed, as an interpreter is.
 */
static bool is_own(struct namer *namer, const struct code *code, const struct binary *binary,
                   const struct code_line *line)
{
    if (code->role != MODULE_PROGRAM && code->role != MODULE_LIBRARY)
        return false;
    if (line->file && source_is_system_header(line->file))
        return false;
    if (line->file && is_at_hand(namer, line->file))
        return true;
    /* Where the rest has lines, code without is a static library's, or the linker's. */
    return code->role == MODULE_PROGRAM && (line->file || (line->function && !binary->dwarf)) &&
           !module_is_installed(code->module);
}

/* Innermost first. Returns how many. */
static unsigned find_lines(struct namer *namer, struct module *module, const struct code *code,
                           uint64_t address, struct code_line lines[MAX_INLINED])
{
    const struct binary *binary = module_binary(module);
    const bool is_worth_lines = code->role == MODULE_PROGRAM || code->role == MODULE_LIBRARY;
    unsigned count = 0;

    for (bool has_line = true; has_line && count < MAX_INLINED;) {
        const struct elf_function *symbol = binary_function_at(binary, address);
        const struct origin origin =
            is_worth_lines
                ? module_find_line(module, address, count)
                : (struct origin){.function = symbol ? name_from_symbol(symbol->name) : NULL};
        struct code_line line = {take_text(namer, origin.file), take_text(namer, origin.function),
                                 origin.line};

        has_line = line.file != NULL;
        line.is_own = is_own(namer, code, binary, &line);
        line.is_atomic = atomic_lines_has(namer->atomic_lines, &line, binary->modified_ns);
        if (has_line || count == 0)
            lines[count++] = line;
    }
    return count;
}

static bool has_atomic(const struct code_line *lines, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (lines[i].is_atomic)
            return true;
    return false;
}

static struct answer *answer_new(struct namer *namer, struct module *module,
                                 const struct code *code)
{
    const struct binary *binary = module_binary(module);
    struct code_line lines[MAX_INLINED];
    unsigned count = find_lines(namer, module, code, code->address - 1, lines);

    /* The samples of an atomic instruction all land on the next, which may be of another line. */
    if (!has_atomic(lines, count) || is_branch_target(binary, code->address))
        count = find_lines(namer, module, code, code->address, lines);

    struct answer *answer = g_malloc(sizeof *answer + count * sizeof *lines);
    *answer = (struct answer){
        module, code->address,
        take_text(namer, name_from_symbol(call_callee(binary, code->address + 1))), count};
    memcpy(answer->lines, lines, count * sizeof *lines);
    return answer;
}

static const struct answer *find_answer(struct namer *namer, struct module *module,
                                        const struct code *code)
{
    struct answer *answer =
        g_hash_table_lookup(namer->answers, &(struct answer){module, code->address});

    if (!answer) {
        answer = answer_new(namer, module, code);
        g_hash_table_add(namer->answers, answer);
    }
    return answer;
}

bool namer_look_up(struct namer *namer, const struct sampled_module *sampled, int64_t epoch_ns,
                   struct code *code)
{
    g_mutex_lock(&namer->lock);
    symbolizer_set_epoch(namer->symbolizer, epoch_ns);

    struct module *module =
        symbolizer_module(namer->symbolizer, &(struct module_chunk){.build_id = sampled->build_id,
                                                                    .path = sampled->path});
    const struct answer *answer = module ? find_answer(namer, module, code) : NULL;

    g_mutex_unlock(&namer->lock);
    if (!answer)
        return false;
    const size_t size = answer->line_count * sizeof *answer->lines;

    code->callee = answer->callee;
    code->line_count = answer->line_count;
    code->lines = memcpy(g_malloc(size), answer->lines, size);
    return true;
}
