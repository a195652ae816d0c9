#include "trace/trace.h"

#include <errno.h>
#include <string.h>

#include "format/live.h"
#include "trace/classic/classic.h"
#include "trace/files.h"
#include "trace/load.h"
#include "trace/parallel.h"
#include "trace/runs.h"
#include "trace/samples/namer.h"
#include "trace/sites.h"

enum { SNIFFED_BYTES = 1024 };

/* One file on its way to becoming processes. */
struct input {
    struct trace *trace;
    struct wanted_file file;
    GBytes *contents; /* NULL to read the file */
    GPtrArray *processes;
    GError *error;
};

static void load_tlog(struct input *input, GBytes *contents)
{
    struct source *source = source_new(input->file.path, contents, FILE_HEADER_BYTES);
    struct process *process =
        process_load(input->trace, source, input->error ? NULL : &input->error);

    if (process) {
        process->store->named_alone = input->file.named && !process->classic;
        g_ptr_array_add(input->processes, process);
    }
}

static void load_classic(struct input *input)
{
    const char *path = input->file.path;
    size_t size = 0;
    const void *data = input->contents ? g_bytes_get_data(input->contents, &size) : NULL;
    FILE *file = data ? fmemopen((void *)data, size, "r") : fopen(path, "re");

    if (!file) {
        trace_fail(&input->error, "%s: %s", path, g_strerror(errno));
        return;
    }
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) converted = classic_convert(file, path, warnings, &input->error);
    fclose(file);
    for (unsigned i = 0; i < warnings->len; i++)
        trace_warn(input->trace, "%s", (const char *)warnings->pdata[i]);
    for (unsigned i = 0; converted && i < converted->len; i++)
        load_tlog(input, converted->pdata[i]);
}

static void load_input(size_t index, void *inputs)
{
    struct input *input = (struct input *)inputs + index;
    const char *path = input->file.path;
    struct source source = {input->file.path, input->contents, 0};
    uint8_t start[SNIFFED_BYTES] = {0};
    const ssize_t size = source_read(&source, 0, start, sizeof start);
    unsigned major = 0;

    input->processes = g_ptr_array_new();
    if (size < 0)
        trace_fail(&input->error, "%s: %s", path, g_strerror(errno));
    else if (size == 0)
        trace_fail(&input->error, "%s: the file is empty", path);
    else if (size < FILE_HEADER_BYTES &&
             memcmp(start, FILE_MAGIC, MIN(size, FILE_MAGIC_BYTES)) == 0)
        trace_fail(&input->error, "%s: cut short inside its header: nothing can be read", path);
    else if (file_header_read(start, &major) && major == FORMAT_MAJOR)
        load_tlog(input, input->contents);
    else if (file_header_read(start, &major))
        trace_fail(&input->error, "%s: format version %u, but this omptlog reads version %d; %s",
                   path, major, FORMAT_MAJOR,
                   major > FORMAT_MAJOR ? "a newer release is needed" : "the header is damaged");
    else if (memcmp(start, LIVE_MAGIC, strlen(LIVE_MAGIC)) == 0)
        trace_fail(&input->error, "%s: this is live state; name the .tlog file beside it", path);
    else if (classic_recognise(start, (size_t)size))
        load_classic(input);
    else
        trace_fail(&input->error, "%s: not a trace: neither a .tlog file nor a classic tlog log",
                   path);
}

static struct trace *trace_new(void)
{
    struct trace *trace = g_new0(struct trace, 1);

    trace->store = g_new0(struct trace_store, 1);
    g_mutex_init(&trace->store->lock);
    trace->store->warnings = g_ptr_array_new();
    trace->store->already_said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    trace->store->texts = g_string_chunk_new(4096);
    trace->store->namer = namer_new();
    sites_init(trace);
    return trace;
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    g_strfreev(trace_take_warnings(trace));
    g_ptr_array_unref(trace->runs);
    g_ptr_array_unref(trace->sites);
    g_ptr_array_unref(trace->store->warnings);
    g_hash_table_unref(trace->store->already_said);
    g_hash_table_unref(trace->store->lines);
    g_hash_table_unref(trace->store->sites);
    namer_free(trace->store->namer);
    g_string_chunk_free(trace->store->texts);
    g_mutex_clear(&trace->store->lock);
    g_free(trace->store);
    g_free(trace);
}

/* A copy made while it ran, or cut short on its way, holds less. */
static bool holds_more(const struct process *a, const struct process *b)
{
    if (a->damaged != b->damaged)
        return b->damaged;
    if (a->store->status.end != b->store->status.end)
        return a->store->status.end > b->store->status.end;
    return a->store->status.file_size > b->store->status.file_size;
}

static void drop_copy(struct input *copy, struct input *kept)
{
    struct process *process = g_ptr_array_steal_index(copy->processes, 0);

    if (!copy->file.optional)
        trace_warn(copy->trace, "%s holds the same process as %s, and is passed over",
                   copy->file.path, kept->file.path);
    kept->file.optional &= copy->file.optional;
    process_free(process);
}

static void drop_copies(struct input *inputs, size_t count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (struct input *input = inputs; input < inputs + count; input++) {
        const struct process *process =
            input->processes->len > 0 ? input->processes->pdata[0] : NULL;

        if (!process || process->classic)
            continue;
        const struct process_chunk *chunk = &process->store->chunk;
        char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %d %d %s %s", chunk->epoch_ns,
                                    process->pid, process->rank, chunk->host, chunk->run);
        struct input *earlier = g_hash_table_lookup(seen, key);
        struct input *kept =
            earlier && !holds_more(process, earlier->processes->pdata[0]) ? earlier : input;

        if (earlier)
            drop_copy(kept == input ? earlier : input, kept);
        g_hash_table_insert(seen, key, kept);
    }
}

/* Relatives of a named file may be left from another run. */
static void drop_unwanted_runs(struct trace *trace, const struct input *inputs, size_t count)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);

    for (const struct input *input = inputs; input < inputs + count; input++)
        for (unsigned i = 0; !input->file.optional && i < input->processes->len; i++)
            g_hash_table_add(wanted, ((struct process *)input->processes->pdata[i])->run);
    for (unsigned i = trace->runs->len; i-- > 0 && g_hash_table_size(wanted) > 0;)
        if (!g_hash_table_contains(wanted, trace_run(trace, i)))
            g_ptr_array_remove_index(trace->runs, i);
}

static void name_sites_and_check_ranks(struct trace *trace)
{
    struct symbolizer *symbolizer = symbolizer_new();

    for (unsigned r = 0; r < trace->runs->len; r++) {
        const struct run *run = trace_run(trace, r);

        for (unsigned p = 0; p < run->processes->len; p++)
            process_name_sites(run_process(run, p), symbolizer);
        run_warn_of_missing_ranks(run);
    }
    symbolizer_free(symbolizer);
}

static struct trace *open_inputs(struct input *inputs, size_t count, bool as_one, GError **error)
{
    struct trace *trace = trace_new();
    g_autoptr(GPtrArray) processes = g_ptr_array_new();

    for (size_t i = 0; i < count; i++)
        inputs[i].trace = trace;
    parallel_for(count, load_input, inputs);
    drop_copies(inputs, count);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        for (unsigned i = 0; i < input->processes->len; i++)
            g_ptr_array_add(processes, input->processes->pdata[i]);
        if (input->error)
            trace_warn(trace, "%s", input->error->message);
    }
    runs_assemble(trace, processes, as_one);
    drop_unwanted_runs(trace, inputs, count);
    name_sites_and_check_ranks(trace);

    if (trace->runs->len == 0) {
        g_propagate_error(error, g_steal_pointer(&inputs[0].error));
        g_clear_pointer(&trace, trace_free);
    }
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_unref(inputs[i].processes);
        g_clear_error(&inputs[i].error);
    }
    return trace;
}

struct trace *trace_open(const char *const *paths, size_t count, GError **error)
{
    g_autoptr(GArray) files = files_find(paths, count, error);

    if (!files)
        return NULL;
    g_autofree struct input *inputs = g_new0(struct input, files->len);
    for (unsigned i = 0; i < files->len; i++)
        inputs[i].file = g_array_index(files, struct wanted_file, i);
    return open_inputs(inputs, files->len, false, error);
}

struct trace *trace_open_bytes(const char *name, GBytes *contents, GError **error)
{
    struct input input = {.file = {(char *)name, .named = true}, .contents = contents};

    return open_inputs(&input, 1, false, error);
}

struct trace *trace_join_runs(struct trace *trace, GError **error)
{
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(struct input));
    g_auto(GStrv) warnings = trace_take_warnings(trace);

    for (unsigned r = 0; r < trace->runs->len; r++) {
        for (unsigned p = 0; p < trace_run(trace, r)->processes->len; p++) {
            const char *path = run_process(trace_run(trace, r), p)->path;

            if (g_hash_table_contains(paths, path))
                continue;
            const struct input input = {.file = {g_strdup(path)}};

            g_hash_table_add(paths, input.file.path);
            g_array_append_val(inputs, input);
        }
    }
    trace_free(trace);
    trace = open_inputs((struct input *)inputs->data, inputs->len, true, error);
    for (char **warning = warnings; trace && warning && *warning; warning++)
        trace_warn(trace, "%s", *warning);
    return trace;
}
