#include "trace/load.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "format/live.h"
#include "trace/attributes.h"
#include "trace/communication.h"
#include "trace/lanes.h"
#include "trace/recover.h"

struct loader {
    struct process *process;
    struct process_store *store;
    const struct source *source;
    struct lane_table *lanes;
};

static const char *keep(GStringChunk *texts, const char *text)
{
    return g_string_chunk_insert_const(texts, text);
}

struct heading_scan {
    struct scan scan;
    struct heading heading;
    GStringChunk *texts;
};

static bool visit_heading(const struct chunk *chunk, void *context)
{
    struct heading_scan *state = context;
    struct heading *heading = &state->heading;
    struct metadata metadata;

    state->scan.stop = chunk->type != CHUNK_STATUS || heading->has_status;
    if (!chunk_is_metadata(chunk->type) || !metadata_read(chunk->type, chunk->payload, &metadata))
        return false;
    if (chunk->type == CHUNK_STATUS) {
        heading->status = metadata.status;
        heading->has_status = true;
    } else if (chunk->type == CHUNK_PROCESS) {
        heading->process = metadata.process;
        heading->process.run = keep(state->texts, metadata.process.run);
        heading->process.program = keep(state->texts, metadata.process.program);
        heading->process.command = keep(state->texts, metadata.process.command);
        heading->process.host = keep(state->texts, metadata.process.host);
        heading->process.started_by = keep(state->texts, metadata.process.started_by);
        heading->has_process = true;
    }
    return true;
}

struct heading heading_read(const struct source *source, GStringChunk *texts)
{
    struct heading_scan state = {
        .scan = {visit_heading, &state},
        .heading = {.status.window_end = MAX_TIME,
                    .process = {.run = source->path,
                                .program = "",
                                .command = "",
                                .host = "",
                                .started_by = ""}},
        .texts = texts,
    };

    source_scan(source, &state.scan);
    return state.heading;
}

static void *entry_for(GHashTable *table, uint64_t number, size_t size)
{
    void *entry = g_hash_table_lookup(table, GSIZE_TO_POINTER(number));

    if (!entry) {
        entry = g_malloc0(size);
        g_hash_table_insert(table, GSIZE_TO_POINTER(number), entry);
    }
    return entry;
}

static void take_module(struct process_store *store, struct module_chunk module)
{
    struct module_chunk *entry = entry_for(store->modules, module.module, sizeof *entry);

    module.path = keep(store->texts, module.path);
    module.build_id.data = (const uint8_t *)g_string_chunk_insert_len(
        store->texts, (const char *)module.build_id.data, (gssize)module.build_id.size);
    *entry = module;
}

static void take_site(struct process_store *store, struct site_chunk site)
{
    struct stored_site *entry = entry_for(store->sites, site.site, sizeof *entry);

    site.name = keep(store->texts, site.name);
    site.device = keep(store->texts, site.device);
    entry->chunk = site;
}

static void take_symbol(struct process_store *store, struct symbol_chunk symbol)
{
    struct stored_site *entry = entry_for(store->sites, symbol.site, sizeof *entry);

    symbol.file = keep(store->texts, symbol.file);
    symbol.function = keep(store->texts, symbol.function);
    entry->symbol = symbol;
    entry->has_symbol = true;
}

static void take_parameter(struct process *process, struct parameter_chunk chunk)
{
    struct parameter parameter = {keep(process->store->texts, chunk.name), chunk.value};

    g_array_append_val(process->parameters, parameter);
}

static void take_metadata(struct loader *loader, struct metadata *metadata)
{
    switch (metadata->type) {
    case CHUNK_THREAD:
        metadata->thread.name = keep(loader->store->texts, metadata->thread.name);
        lane_table_describe(loader->lanes, &metadata->thread);
        break;
    case CHUNK_MODULE:
        take_module(loader->store, metadata->module);
        break;
    case CHUNK_SITE:
        take_site(loader->store, metadata->site);
        break;
    case CHUNK_SYMBOL:
        take_symbol(loader->store, metadata->symbol);
        break;
    case CHUNK_ATTRIBUTE:
        attribute_take(loader->process, metadata->attribute);
        break;
    case CHUNK_PARAMETER:
        take_parameter(loader->process, metadata->parameter);
        break;
    case CHUNK_GROUP:
    case CHUNK_MEETING:
        communication_take(loader->process, metadata);
        break;
    case CHUNK_PAUSE:
        g_array_append_val(loader->process->pauses,
                           ((struct interval){metadata->pause.start, metadata->pause.end}));
        break;
    default:
        break;
    }
}

static bool take_block(struct loader *loader, const struct chunk *chunk)
{
    struct status_chunk *status = &loader->store->status;
    struct codec in = codec_reader(chunk->payload);
    const bool is_slice = chunk->type == CHUNK_SLICE;
    struct slice slice = {0};
    struct block block;

    if (!(is_slice ? slice_read_header(&in, &slice, &block) : block_read_header(&in, &block)))
        return false;
    if (block.clock.units > status->clock.units)
        status->clock = block.clock;
    status->end = MAX(status->end, block.end);
    lane_table_add_block(loader->lanes, block.thread,
                         &(struct block_entry){block.start, block.end, block_records(&block),
                                               block.flags, block.sequence, loader->source,
                                               chunk->offset, chunk->payload.size, slice.first,
                                               is_slice});
    return true;
}

static bool visit(const struct chunk *chunk, void *context)
{
    struct loader *loader = context;
    struct metadata metadata;

    if (chunk->type == CHUNK_BLOCK || chunk->type == CHUNK_SLICE)
        return take_block(loader, chunk);
    if (chunk->type == CHUNK_TOTALS)
        return lane_table_add_totals(loader->lanes, chunk->payload);
    if (chunk->type == CHUNK_SAMPLES || chunk->type == CHUNK_CODE)
        g_array_append_val(loader->store->sample_chunks,
                           ((struct chunk_place){chunk->type, loader->source, chunk->offset,
                                                 chunk->payload.size}));
    if (!chunk_is_metadata(chunk->type))
        return true;
    if (!metadata_read(chunk->type, chunk->payload, &metadata))
        return false;
    take_metadata(loader, &metadata);
    return true;
}

static bool scan_source(struct loader *loader, struct source *source, struct scan *scan)
{
    *scan = (struct scan){visit, loader};
    loader->source = source;
    g_ptr_array_add(loader->store->sources, source);
    return source_scan(source, scan);
}

/* A death tears the chunks being written, but live state still has them: no need to warn. */
static void scan_live(struct loader *loader, const struct recovery *recovery)
{
    struct process *process = loader->process;
    g_autofree char *live_path = g_strconcat(process->path, LIVE_SUFFIX, NULL);
    struct scan scan;

    for (uint32_t i = recovery->first_segment; i != recovery->segment_end; i++) {
        g_autofree char *path = g_strdup_printf(LIVE_SEGMENT_FORMAT, process->path, i);
        struct source *segment = source_new(path, NULL, 0);

        /* A running process soon deletes its older segments. */
        if (recovery->liveness != LIVENESS_ENDED)
            source_hold_in_memory(segment);
        scan_source(loader, segment, &scan);
    }
    scan_source(loader, source_new(live_path, recovery->chunks, 0), &scan);
    if (recovery->unreadable_threads > 0) {
        process->damaged = true;
        trace_warn(loader->store->trace, "%s: damaged; the last events of %u threads are missing",
                   live_path, recovery->unreadable_threads);
    }
}

static void warn_about_file(struct process *process, const struct scan *scan)
{
    const struct process_store *store = process->store;
    const bool finished = store->status.flags & STATUS_FINISHED || store->has_live;
    const bool cut = !store->has_live && (scan->cut || scan->size < store->status.file_size);

    if (scan->damaged > 0)
        trace_warn(store->trace,
                   "%s: skipped %u %s, from byte %" PRIu64 ", damaged or beyond the format's "
                   "limits%s; the rest is read",
                   process->path, scan->damaged, scan->damaged == 1 ? "part" : "parts",
                   scan->first_damage, scan->oversized ? " (4 MiB a block)" : "");
    if (cut)
        trace_warn(store->trace,
                   "%s: the file is cut short at byte %" PRIu64 "; its whole blocks are read",
                   process->path, scan->size);
    else if (!finished && scan->damaged == 0)
        trace_warn(store->trace,
                   "%s: unfinished or cut short, and no usable %s%s is beside it; the last "
                   "events are missing",
                   process->path, process->path, LIVE_SUFFIX);
    process->damaged |= scan->damaged > 0 || cut || !finished;
}

static void infer_capabilities(struct process *process)
{
    const struct process_chunk *chunk = &process->store->chunk;
    const char *runtime_file = process->runtime ? strrchr(process->runtime, '/') : NULL;

    /* A trace that states none was recorded through OMPT, so a runtime named libgomp was libomp. */
    if (!process->store->states_capabilities) {
        process->swapped = runtime_file && g_str_has_prefix(runtime_file, "/libgomp");
        if (!process->swapped && !process->classic)
            process->capabilities |= CAPABILITY_BIT(STATIC_LOOPS);
    }
    if (!process->classic)
        process->capabilities |= CAPABILITY_BIT(FORKS) | CAPABILITY_BIT(MUTEX_WAITS) |
                                 CAPABILITY_BIT(TASKS) | CAPABILITY_BIT(NUMBERS) |
                                 CAPABILITY_BIT(SYSTEM_TIME);
    if (!process->swapped)
        process->capabilities |= CAPABILITY_BIT(OWN_RUNTIME);
    if (chunk->flags & PROCESS_SCHEDULER)
        process->capabilities |= CAPABILITY_BIT(PREEMPTION);
    if (chunk->record_cost_ps > 0)
        process->capabilities |= CAPABILITY_BIT(RECORD_COST);
}

static void judge_liveness(struct process *process, enum liveness probed)
{
    const struct process_store *store = process->store;
    const struct status_chunk *status = &store->status;
    const double unit_ns = (double)status->clock.ns / (double)MAX(status->clock.units, 1);
    const int64_t lived_ns = (int64_t)MIN((double)status->end * unit_ns, (double)MAX_TIME);
    const enum liveness liveness =
        liveness_settle(probed, (int64_t)store->chunk.epoch_ns + lived_ns);

    process->out_of_sight = liveness == LIVENESS_UNKNOWN && !(status->flags & STATUS_EXITED);
    process->running = liveness == LIVENESS_RUNNING || process->out_of_sight;
}

static void describe(struct process *process, bool has_status)
{
    const struct process_chunk *chunk = &process->store->chunk;
    const uint64_t status = process->store->status.flags;

    process->program = *chunk->program ? chunk->program : "unknown";
    process->name = process->name ? process->name : process->program;
    process->command = chunk->command;
    process->host = chunk->host;
    process->started_by = chunk->started_by;
    process->pid = (int)chunk->pid;
    process->rank = (int)chunk->rank_plus_one - 1;
    process->cpus = chunk->cpus;
    process->record_cost_ps = chunk->record_cost_ps;
    process->max_records = chunk->max_records;
    process->max_size = chunk->max_size;
    process->classic = chunk->flags & PROCESS_CLASSIC;
    infer_capabilities(process);
    process->stacks = chunk->flags & PROCESS_STACKS;
    process->began_late = chunk->flags & PROCESS_BEGAN_LATE;
    process->keep_last = chunk->flags & PROCESS_KEEP_LAST;
    process->abrupt =
        status & STATUS_ABRUPT ||
        (has_status && !(status & (STATUS_FINISHED | STATUS_EXITED)) && !process->running);
    process->truncation = status & STATUS_TRUNCATED;
    process->is_thinned = status & STATUS_THINNED;
    process->totals_lost = status & STATUS_TOTALS_LOST;
}

static struct process *process_new(struct trace *trace, const char *path)
{
    struct process *process = g_new0(struct process, 1);
    struct process_store *store = g_new0(struct process_store, 1);

    store->trace = trace;
    store->texts = g_string_chunk_new(1024);
    store->sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free);
    store->modules = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    store->sites = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    store->site_indices = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    store->sample_chunks = g_array_new(FALSE, FALSE, sizeof(struct chunk_place));
    process->store = store;
    process->path = keep(store->texts, path);
    process->pauses = g_array_new(FALSE, FALSE, sizeof(struct interval));
    process->dropped = g_array_new(FALSE, FALSE, sizeof(struct interval));
    process->parameters = g_array_new(FALSE, FALSE, sizeof(struct parameter));
    surroundings_init(&process->surroundings);
    return process;
}

void process_free(struct process *process)
{
    struct process_store *store = process->store;

    g_ptr_array_unref(process->lanes);
    g_clear_pointer(&process->communication, communication_free);
    surroundings_clear(&process->surroundings);
    g_array_unref(process->parameters);
    g_array_unref(process->dropped);
    g_array_unref(process->pauses);
    g_array_unref(store->sample_chunks);
    g_array_unref(store->site_indices);
    g_hash_table_unref(store->sites);
    g_hash_table_unref(store->modules);
    g_ptr_array_unref(store->sources);
    g_string_chunk_free(store->texts);
    g_free(store);
    g_free(process);
}

/* A parameter set again keeps its first place and its last value. */
static void drop_repeated_parameters(GArray *parameters)
{
    g_autoptr(GHashTable) first = g_hash_table_new(g_str_hash, g_str_equal);
    struct parameter *all = (struct parameter *)parameters->data;
    unsigned kept = 0;

    for (unsigned i = 0; i < parameters->len; i++) {
        struct parameter *place = g_hash_table_lookup(first, all[i].name);

        if (!place) {
            place = &all[kept++];
            g_hash_table_insert(first, (void *)all[i].name, place);
        }
        *place = all[i];
    }
    g_array_set_size(parameters, kept);
}

/* The status may know of a later end, but what was lost must not read as time spent idle. */
static void end_window_with_records(struct process *process)
{
    int64_t *window_end = &process->store->status.window_end;
    bool is_whole = process->lanes->len > 0;

    for (unsigned i = 0; i < process->lanes->len; i++) {
        const struct lane *lane = process_lane(process, i);

        is_whole &=
            lane->blocks->len > 0 && lane_block(lane, lane->blocks->len - 1)->flags & BLOCK_FINAL;
    }
    if (!is_whole)
        *window_end = MIN(*window_end, process_last_block_end(process));
}

/* The process writes over what it drops. By then that is in its totals, which are read again. */
static void take_snapshot(struct source *source, const struct process_chunk *process,
                          struct recovery *recovery)
{
    struct recovery later;

    source_hold_in_memory(source);
    if (recover(source->path, process, &later)) {
        g_bytes_unref(recovery->chunks);
        *recovery = later;
    }
}

struct process *process_load(struct trace *trace, struct source *source, GError **error)
{
    struct process *process = process_new(trace, source->path);
    struct process_store *store = process->store;
    struct loader loader = {process, store, source, lane_table_new()};
    struct heading heading = heading_read(source, store->texts);
    struct recovery recovery = {0};
    struct scan scan;

    store->chunk = heading.process;
    store->has_live = !source->bytes && !(heading.status.flags & STATUS_FINISHED) &&
                      recover(source->path, &store->chunk, &recovery);
    const bool is_changing = store->has_live && recovery.liveness != LIVENESS_ENDED &&
                             recovery.status.flags & STATUS_THINNED;
    if (is_changing)
        take_snapshot(source, &store->chunk, &recovery);
    store->status = store->has_live ? recovery.status : heading.status;
    store->status.end = MAX(store->status.end, heading.status.end);
    store->status.flags |= heading.status.flags;
    if (store->status.flags & STATUS_THINNED && store->status.window_end == 0)
        store->status.window_end = MAX_TIME;

    const bool readable = scan_source(&loader, source, &scan);
    const int cause = errno;
    if (store->has_live)
        scan_live(&loader, &recovery);
    if (readable && (!store->has_live || (scan.corrupt && !is_changing)))
        warn_about_file(process, &scan);
    g_clear_pointer(&recovery.chunks, g_bytes_unref);
    judge_liveness(process, recovery.liveness);
    describe(process, heading.has_status);
    communication_finish(process);
    drop_repeated_parameters(process->parameters);
    lane_table_finish(loader.lanes, process);
    process->end_is_unknown = process->abrupt && !(store->status.flags & STATUS_EXITED) &&
                              store->status.end <= process_last_block_end(process);
    if (process->damaged)
        end_window_with_records(process);

    if (readable && (heading.has_process || process->lanes->len > 0))
        return process;
    trace_fail(error, "%s: %s", process->path,
               readable ? "cut short or damaged before its first block: nothing can be read"
                        : g_strerror(cause));
    process_free(process);
    return NULL;
}
