#include "format/chunks.h"

#include <string.h>

#include "format/crc32.h"

enum { CHECKED_HEADER_BYTES = CHUNK_HEADER_BYTES - 4 };

void file_header_write(struct codec *out)
{
    size_t start = codec_advance(out, FILE_MAGIC_BYTES);

    if (!out->failed)
        memcpy(out->out + start, FILE_MAGIC, FILE_MAGIC_BYTES);
    codec_fixed(out, &(uint64_t){FORMAT_MAJOR}, 2);
    codec_fixed(out, &(uint64_t){FORMAT_MINOR}, 2);
}

bool file_header_read(const uint8_t bytes[FILE_HEADER_BYTES], unsigned *major)
{
    *major = bytes[FILE_MAGIC_BYTES] | (unsigned)bytes[FILE_MAGIC_BYTES + 1] << 8;
    return memcmp(bytes, FILE_MAGIC, FILE_MAGIC_BYTES) == 0;
}

static void code_header(struct codec *codec, struct chunk_header *header, uint64_t *own_checksum)
{
    codec_advance(codec, CHUNK_MAGIC_BYTES);
    codec_fixed(codec, &header->type, 4);
    codec_fixed(codec, &header->size, 4);
    codec_fixed(codec, &header->checksum, 4);
    if (codec->out)
        *own_checksum = crc32_of(codec->out, CHECKED_HEADER_BYTES);
    codec_fixed(codec, own_checksum, 4);
}

size_t chunk_start(struct codec *out)
{
    return codec_advance(out, CHUNK_HEADER_BYTES);
}

void chunk_finish(struct codec *out, size_t start, uint32_t type)
{
    if (out->failed)
        return;
    uint8_t *bytes = out->out + start;
    size_t size = out->used - start - CHUNK_HEADER_BYTES;

    chunk_header_write(
        bytes, (struct chunk_header){type, size, crc32_of(bytes + CHUNK_HEADER_BYTES, size)});
}

void chunk_header_write(uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header header)
{
    struct codec codec = codec_writer(bytes, CHUNK_HEADER_BYTES);

    memcpy(bytes, CHUNK_MAGIC, CHUNK_MAGIC_BYTES);
    code_header(&codec, &header, &(uint64_t){0});
}

bool chunk_header_read(const uint8_t bytes[CHUNK_HEADER_BYTES], struct chunk_header *header)
{
    struct codec codec = codec_reader((struct bytes){bytes, CHUNK_HEADER_BYTES});
    uint64_t own_checksum = 0;

    if (memcmp(bytes, CHUNK_MAGIC, CHUNK_MAGIC_BYTES) != 0)
        return false;
    code_header(&codec, header, &own_checksum);
    return own_checksum == crc32_of(bytes, CHECKED_HEADER_BYTES);
}

static void code_fixed_time(struct codec *codec, int64_t *time)
{
    codec_fixed(codec, (uint64_t *)time, 8);
    if (*time < 0 || *time > MAX_TIME)
        codec->failed = true;
}

static void code_status(struct codec *codec, struct status_chunk *status)
{
    codec_fixed(codec, &status->flags, 8);
    code_fixed_time(codec, &status->window_start);
    code_fixed_time(codec, &status->window_end);
    code_fixed_time(codec, &status->end);
    code_fixed_time(codec, &status->clock.units);
    code_fixed_time(codec, &status->clock.ns);
    codec_fixed(codec, &status->file_size, 8);
}

static void code_process(struct codec *codec, struct process_chunk *process)
{
    codec_number(codec, &process->flags, UINT64_MAX);
    codec_number(codec, &process->pid, INT32_MAX);
    codec_number(codec, &process->rank_plus_one, MAX_RANKS);
    codec_number(codec, &process->ranks, MAX_RANKS);
    codec_number(codec, &process->cpus, MAX_THREADS);
    codec_number(codec, &process->epoch_ns, INT64_MAX - 2 * MAX_TIME);
    codec_time(codec, &process->lead_ns);
    codec_number(codec, &process->record_cost_ps, UINT32_MAX);
    codec_number(codec, &process->max_records, UINT64_MAX);
    codec_number(codec, &process->max_size, UINT64_MAX);
    codec_text(codec, &process->run, MAX_NAME_BYTES);
    codec_text(codec, &process->program, MAX_TEXT_BYTES);
    codec_text(codec, &process->command, MAX_TEXT_BYTES);
    codec_text(codec, &process->host, MAX_NAME_BYTES);
    if (codec->out ? process->started_by != NULL : codec->used < codec->size) {
        codec_text(codec, &process->started_by, MAX_NAME_BYTES);
        codec_number(codec, &process->rank_origin, UINT64_MAX);
    } else {
        process->started_by = "";
    }
}

static void code_thread(struct codec *codec, struct thread_chunk *thread)
{
    codec_number(codec, &thread->thread, MAX_THREADS - 1);
    codec_number(codec, &thread->role, UINT8_MAX);
    codec_number(codec, &thread->tid, INT32_MAX);
    codec_time(codec, &thread->start);
    codec_text(codec, &thread->name, MAX_NAME_BYTES);
    codec_number(codec, &thread->order, UINT64_MAX);
}

static void code_module(struct codec *codec, struct module_chunk *module)
{
    codec_number(codec, &module->module, MAX_MODULES - 1);
    codec_number(codec, &module->load_address, UINT64_MAX);
    codec_bytes(codec, &module->build_id);
    codec_text(codec, &module->path, MAX_TEXT_BYTES);
    if (module->build_id.size > MAX_NAME_BYTES)
        codec->failed = true;
}

static void code_site(struct codec *codec, struct site_chunk *site)
{
    enum { OF_TEAMS = 1 };
    uint64_t flags = codec->out && site->type == SITE_TEAMS ? OF_TEAMS : 0;
    uint64_t type = flags ? SITE_REGION : site->type;

    codec_number(codec, &site->site, MAX_SITES - 1);
    codec_number(codec, &site->parent, MAX_SITES - 1);
    codec_number(codec, &type, UINT8_MAX);
    codec_number(codec, &site->module, MAX_MODULES - 1);
    codec_number(codec, &site->address, UINT64_MAX);
    codec_text(codec, &site->name, MAX_NAME_BYTES);
    codec_text(codec, &site->device, MAX_NAME_BYTES);
    if (codec->out ? site->body || flags : codec->used < codec->size)
        codec_number(codec, &site->body, UINT64_MAX);
    if (codec->out ? flags : codec->used < codec->size)
        codec_number(codec, &flags, UINT64_MAX);
    site->type = flags & OF_TEAMS ? SITE_TEAMS : type;
    if (site->parent >= site->site)
        codec->failed = true;
}

static void code_symbol(struct codec *codec, struct symbol_chunk *symbol)
{
    codec_number(codec, &symbol->site, MAX_SITES - 1);
    codec_number(codec, &symbol->line, INT32_MAX);
    codec_number(codec, &symbol->function_offset, UINT64_MAX);
    codec_text(codec, &symbol->file, MAX_TEXT_BYTES);
    codec_text(codec, &symbol->function, MAX_TEXT_BYTES);
    if (codec->out ? symbol->lack != LACK_UNKNOWN : codec->used < codec->size)
        codec_number(codec, &symbol->lack, UINT64_MAX);
}

static void code_attribute(struct codec *codec, struct attribute_chunk *attribute)
{
    codec_text(codec, &attribute->key, MAX_NAME_BYTES);
    codec_text(codec, &attribute->value, MAX_TEXT_BYTES);
}

static void code_parameter(struct codec *codec, struct parameter_chunk *parameter)
{
    uint64_t bits;

    memcpy(&bits, &parameter->value, sizeof bits);
    codec_text(codec, &parameter->name, MAX_NAME_BYTES);
    codec_fixed(codec, &bits, sizeof bits);
    memcpy(&parameter->value, &bits, sizeof bits);
}

static void code_group(struct codec *codec, struct group_chunk *group)
{
    codec_number(codec, &group->group, UINT32_MAX);
    codec_number(codec, &group->size, MAX_RANKS);
    codec_number(codec, &group->own_place, MAX_RANKS - 1);
    codec_bytes(codec, &group->members);
    if (group->own_place >= group->size || group->members.size > MAX_GROUP_BYTES)
        codec->failed = true;
}

static void code_meeting(struct codec *codec, struct meeting_chunk *meeting)
{
    codec_number(codec, &meeting->communicator, UINT64_MAX);
    codec_number(codec, &meeting->number, UINT64_MAX);
    codec_time(codec, &meeting->start);
    codec_time(codec, &meeting->end);
}

static void code_metadata(struct codec *codec, struct metadata *metadata)
{
    switch (metadata->type) {
    case CHUNK_STATUS:
        code_status(codec, &metadata->status);
        break;
    case CHUNK_PROCESS:
        code_process(codec, &metadata->process);
        break;
    case CHUNK_THREAD:
        code_thread(codec, &metadata->thread);
        break;
    case CHUNK_MODULE:
        code_module(codec, &metadata->module);
        break;
    case CHUNK_SITE:
        code_site(codec, &metadata->site);
        break;
    case CHUNK_SYMBOL:
        code_symbol(codec, &metadata->symbol);
        break;
    case CHUNK_ATTRIBUTE:
        code_attribute(codec, &metadata->attribute);
        break;
    case CHUNK_PARAMETER:
        code_parameter(codec, &metadata->parameter);
        break;
    case CHUNK_PAUSE:
        codec_time(codec, &metadata->pause.start);
        codec_time(codec, &metadata->pause.end);
        break;
    case CHUNK_GROUP:
        code_group(codec, &metadata->group);
        break;
    case CHUNK_MEETING:
        code_meeting(codec, &metadata->meeting);
        break;
    case CHUNK_BLOCK:
    case CHUNK_TOTALS:
    case CHUNK_SAMPLES:
    case CHUNK_CODE:
    case CHUNK_SLICE:
    case CHUNK_HOLE:
        codec->failed = true;
        break;
    }
}

void metadata_write(struct codec *out, const struct metadata *metadata)
{
    struct metadata copy = *metadata;
    size_t start = chunk_start(out);

    code_metadata(out, &copy);
    chunk_finish(out, start, metadata->type);
}

bool metadata_read(enum chunk_type type, struct bytes payload, struct metadata *metadata)
{
    struct codec codec = codec_reader(payload);

    memset(metadata, 0, sizeof *metadata);
    metadata->type = type;
    code_metadata(&codec, metadata);
    return !codec.failed;
}
