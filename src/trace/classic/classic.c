#include "trace/classic/classic.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "trace/classic/layout.h"
#include "trace/text.h"
#include "trace/trace.h"
#include "trace/writer.h"

struct open_span {
    const struct classic_meaning *meaning;
    uint32_t site;
};

struct thread {
    GArray *open; /* struct open_span, outermost first */
    int64_t last_ns;
    bool left_region; /* with its last record */
};

struct conversion {
    enum classic_layout layout;
    struct process_chunk process;
    GPtrArray *finished;
    /* The process being written: the only one, or the rank whose blocks we have come to. */
    struct trace_writer *writer;
    GArray *threads;
    GHashTable *sites; /* "PARENT NAME" to its number */
    /* What had to be left out. */
    size_t nonsense;
    size_t unpaired;
    bool cut;
};

static void start_process(struct conversion *c, unsigned rank_plus_one)
{
    c->process.rank_plus_one = rank_plus_one;
    c->writer = trace_writer_new(&c->process, 0);
    c->threads = g_array_new(FALSE, TRUE, sizeof(struct thread));
    c->sites = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void finish_process(struct conversion *c)
{
    struct status_chunk status = {0};

    if (!c->writer)
        return;
    for (guint i = 0; i < c->threads->len; i++) {
        struct thread *thread = &g_array_index(c->threads, struct thread, i);

        status.end = MAX(status.end, thread->last_ns);
        if (thread->open->len > 0) {
            status.flags = STATUS_ABRUPT;
            trace_writer_end_thread(c->writer, i, thread->last_ns);
        }
        g_array_unref(thread->open);
    }
    g_ptr_array_add(c->finished, trace_writer_finish(g_steal_pointer(&c->writer), status));
    g_array_unref(c->threads);
    g_hash_table_unref(c->sites);
}

/* A processor that logged nothing still has its row. */
static struct thread *find_thread(struct conversion *c, unsigned number)
{
    for (unsigned next = c->threads->len; next <= number; next++) {
        struct thread thread = {g_array_new(FALSE, FALSE, sizeof(struct open_span))};
        struct metadata chunk = {CHUNK_THREAD, .thread = {next, next ? ROLE_WORKER : ROLE_INITIAL}};

        g_array_append_val(c->threads, thread);
        trace_writer_describe(c->writer, &chunk);
    }
    return &g_array_index(c->threads, struct thread, number);
}

static struct open_span *open_span(const struct thread *thread, guint index)
{
    return &g_array_index(thread->open, struct open_span, index);
}

static uint32_t named_site(struct conversion *c, const struct thread *thread, const char *name)
{
    uint32_t parent = 0;

    for (guint i = thread->open->len; i > 0 && !parent; i--)
        parent = open_span(thread, i - 1)->site;

    g_autofree char *key = g_strdup_printf("%u %s", parent, name);
    uint32_t site = GPOINTER_TO_UINT(g_hash_table_lookup(c->sites, key));
    if (site || g_hash_table_size(c->sites) + 1 >= MAX_SITES)
        return site;

    site = g_hash_table_size(c->sites) + 1;
    g_hash_table_insert(c->sites, g_steal_pointer(&key), GUINT_TO_POINTER(site));
    trace_writer_describe(
        c->writer,
        &(struct metadata){CHUNK_SITE, .site = {site, parent, SITE_NAMED, .name = name}});
    return site;
}

static bool add_end(struct conversion *c, unsigned number, const struct classic_record *from)
{
    struct thread *thread = find_thread(c, number);
    const struct classic_meaning *begin = from->meaning - 1;
    struct record end = {.time = from->time_ns, .kind = begin->kind, .edge = EDGE_END};
    guint index = thread->open->len;

    for (; index > 0 && open_span(thread, index - 1)->meaning != begin; index--)
        end.argument[0] += open_span(thread, index - 1)->meaning->kind == begin->kind;
    if (index == 0)
        return false;
    /* As in format/pairing.h: what was opened inside ends too, named regions apart. */
    for (guint inner = thread->open->len; inner > index && begin->kind != KIND_USER; inner--)
        if (open_span(thread, inner - 1)->meaning->kind != KIND_USER)
            g_array_remove_index(thread->open, inner - 1);
    g_array_remove_index(thread->open, index - 1);
    return trace_writer_add(c->writer, number, end);
}

static bool add_begin_or_instant(struct conversion *c, unsigned number,
                                 const struct classic_record *from)
{
    struct thread *thread = find_thread(c, number);
    const struct classic_meaning *meaning = from->meaning;
    struct record record = {.time = from->time_ns, .kind = meaning->kind, .edge = meaning->edge};

    if (meaning->name)
        record.site = named_site(c, thread, meaning->name);
    if (meaning->kind == KIND_PARALLEL) {
        record.argument[1] = number;
    } else if (meaning->kind == KIND_BARRIER) {
        record.argument[0] = thread->left_region ? BARRIER_CLOSING : BARRIER_UNSPECIFIED;
    } else if (meaning->kind == KIND_CRITICAL) {
        /* The wait is not told from the hold, so no two may seem to hold the same mutex. */
        record.argument[0] = (uint64_t)number * MAX_NESTING + thread->open->len + 1;
    } else if (meaning->kind == KIND_USER) {
        record.argument[0] = (uint64_t)(int64_t)from->value;
        record.argument[1] = from->value != 0;
    }
    if (!trace_writer_add(c->writer, number, record))
        return false;
    if (meaning->edge == EDGE_BEGIN)
        g_array_append_vals(thread->open, &(struct open_span){meaning, record.site}, 1);
    record.edge = EDGE_ACQUIRED;
    return meaning->kind != KIND_CRITICAL || trace_writer_add(c->writer, number, record);
}

static void add_record(struct conversion *c, const struct classic_record *record)
{
    const struct classic_meaning *meaning = record->meaning;
    unsigned rank_plus_one = c->layout == LAYOUT_MPI ? record->processor + 1 : 0;
    unsigned number = c->layout == LAYOUT_MPI ? 0 : record->processor;

    if (c->writer && rank_plus_one < c->process.rank_plus_one) {
        c->nonsense++;
        return;
    }
    if (!c->writer || rank_plus_one > c->process.rank_plus_one) {
        finish_process(c);
        start_process(c, rank_plus_one);
    }
    if (meaning->edge == EDGE_END)
        c->unpaired += !add_end(c, number, record);
    else if (meaning->kind != KIND_NONE)
        c->unpaired += !add_begin_or_instant(c, number, record);

    struct thread *thread = find_thread(c, number);
    thread->last_ns = MAX(thread->last_ns, record->time_ns);
    thread->left_region = meaning->kind == KIND_PARALLEL && meaning->edge == EDGE_END;
}

/* A block is one processor's. A majority vote says whose, so one bad byte costs one record. */
static unsigned block_owner(const struct classic_record *records, size_t count)
{
    unsigned owner = 0;
    size_t lead = 0;

    for (size_t i = 0; i < count; i++) {
        if (lead == 0)
            owner = records[i].processor;
        lead = records[i].processor == owner ? lead + 1 : lead - 1;
    }
    return owner;
}

static void add_block(struct conversion *c, const guint8 *bytes, size_t size)
{
    struct classic_record records[CLASSIC_BLOCK_BYTES / CLASSIC_RECORD_BYTES];
    size_t count = 0;

    for (size_t at = 0; at + CLASSIC_RECORD_BYTES <= size; at += CLASSIC_RECORD_BYTES) {
        enum classic_verdict verdict = classic_decode(c->layout, bytes + at, &records[count]);

        count += verdict == CLASSIC_RECORD;
        c->nonsense += verdict == CLASSIC_NONSENSE;
    }
    unsigned owner = block_owner(records, count);
    for (size_t i = 0; i < count; i++) {
        if (records[i].processor == owner)
            add_record(c, &records[i]);
        else
            c->nonsense++;
    }
    c->cut = size < CLASSIC_BLOCK_BYTES;
}

static void add_warnings(const struct conversion *c, const char *shown, GPtrArray *warnings)
{
    if (c->cut)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s is cut short; its whole records were read.", shown));
    if (c->nonsense)
        g_ptr_array_add(
            warnings, g_strdup_printf("%s is damaged; records left out: %zu.", shown, c->nonsense));
    if (c->unpaired)
        g_ptr_array_add(warnings,
                        g_strdup_printf("%s has spans that do not nest; records left out: %zu.",
                                        shown, c->unpaired));
}

/* The log has no date of its own. */
static uint64_t modified_epoch_ns(FILE *file)
{
    struct stat status;

    if (fstat(fileno(file), &status) != 0 || status.st_mtim.tv_sec < 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
}

/* The same however the file is named, and new when the program has written it again. */
static char *run_id(const char *path, uint64_t epoch_ns)
{
    char *real = realpath(path, NULL);
    g_autofree char *identity =
        g_strdup_printf("%s %" G_GUINT64_FORMAT, real ? real : path, epoch_ns);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

    free(real);
    return g_strdup_printf("classic-%.16s", digest);
}

GPtrArray *classic_convert(FILE *file, const char *path, GPtrArray *warnings, GError **error)
{
    g_autofree char *shown = text_printable(path);
    g_autofree char *program = g_path_get_basename(path);
    const uint64_t epoch_ns = modified_epoch_ns(file);
    g_autofree char *run = run_id(path, epoch_ns);
    g_autoptr(GPtrArray) finished = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    guint8 block[CLASSIC_BLOCK_BYTES];

    /* Omni names the log after the program. */
    if (g_str_has_suffix(program, ".log"))
        *strrchr(program, '.') = '\0';
    struct conversion c = {
        .process = {PROCESS_CLASSIC, .epoch_ns = epoch_ns, .run = run, .program = program},
        .finished = finished,
    };

    rewind(file);
    size_t size = fread(block, 1, sizeof block, file);
    if (size >= CLASSIC_RECORD_BYTES)
        c.layout = classic_layout_of(block, size);
    for (; size > 0; size = fread(block, 1, sizeof block, file))
        add_block(&c, block, size);
    const char *cause = ferror(file) ? g_strerror(errno) : "it holds no classic tlog records";
    c.cut |= ferror(file) != 0;
    finish_process(&c);

    if (finished->len == 0) {
        g_set_error(error, TRACE_ERROR, 0, "cannot read %s: %s", shown, cause);
        return NULL;
    }
    add_warnings(&c, shown, warnings);
    return g_steal_pointer(&finished);
}
