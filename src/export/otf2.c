/* OTF2: the archive, with a location for each thread. */
#include <setjmp.h>

#include "export/export.h"
#include "export/lanes.h"
#include "export/otf2_events.h"
#include "export/otf2_files.h"

struct otf2 {
    const struct export_job *job;
    OTF2_Archive *archive;
    struct definitions *definitions;
    struct survey *survey; /* of the process being written */
    jmp_buf escape;
    volatile OTF2_ErrorCode failure;
};

/*
 * The library reports every error here. After a failed write, version 3.0 goes on to use a buffer
 * that it has freed, so we never return to it: the archive and its memory are abandoned.
 */
static OTF2_ErrorCode escape_failure(void *context, G_GNUC_UNUSED const char *file,
                                     G_GNUC_UNUSED uint64_t line,
                                     G_GNUC_UNUSED const char *function, OTF2_ErrorCode code,
                                     G_GNUC_UNUSED const char *format,
                                     G_GNUC_UNUSED va_list arguments)
{
    struct otf2 *otf2 = context;

    if (code <= OTF2_SUCCESS)
        return code;
    otf2->failure = code;
    longjmp(otf2->escape, 1);
}

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location,
                                   G_GNUC_UNUSED void *caller, G_GNUC_UNUSED bool final)
{
    return OTF2_FLUSH;
}

/* Refusing a writer its second chunk makes it flush; left alone, it would gather 128 MiB. */
static void *allocate_chunk(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                            G_GNUC_UNUSED OTF2_LocationRef location, void **chunk, uint64_t size)
{
    if (*chunk)
        return NULL;
    *chunk = g_malloc(size);
    return *chunk;
}

static void free_chunk(G_GNUC_UNUSED void *context, G_GNUC_UNUSED OTF2_FileType type,
                       G_GNUC_UNUSED OTF2_LocationRef location, void **chunk,
                       G_GNUC_UNUSED bool final)
{
    g_clear_pointer(chunk, g_free);
}

static bool write_lane(const struct lane *lane, void *context)
{
    struct otf2 *otf2 = context;
    const OTF2_LocationRef location = definitions_location(otf2->definitions, lane);
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(otf2->archive, location);
    uint64_t count = 0;

    /* No sooner, so that it sees the holds as the lanes now give them. */
    if (!otf2->survey) {
        otf2->survey = survey_new(otf2->job, lane->process);
        definitions_add_teams(otf2->definitions, survey_teams(otf2->survey));
    }
    if (!otf2_events_write(otf2->job, lane, otf2->survey, otf2->definitions, events))
        return false;
    OTF2_EvtWriter_GetNumberOfEvents(events, &count);
    OTF2_Archive_CloseEvtWriter(otf2->archive, events);
    /* Readers want local definitions for each location, even if there are none. */
    OTF2_Archive_CloseDefWriter(otf2->archive, OTF2_Archive_GetDefWriter(otf2->archive, location));
    definitions_add_location(otf2->definitions, lane, count);
    return true;
}

static bool write_run(struct otf2 *otf2)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {allocate_chunk, free_chunk};
    const struct run *run = otf2->job->run;
    g_autofree char *name = export_text(run->name);

    OTF2_Archive_SetFlushCallbacks(otf2->archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(otf2->archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(otf2->archive);
    OTF2_Archive_SetCreator(otf2->archive, "omptlog " OMPTLOG_VERSION);
    OTF2_Archive_SetDescription(otf2->archive, name);
    OTF2_Archive_OpenEvtFiles(otf2->archive);
    OTF2_Archive_OpenDefFiles(otf2->archive);

    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(otf2->archive);
    bool ok = true;

    otf2->definitions = definitions_new(writer, run);
    for (unsigned i = 0; ok && i < run->processes->len; i++) {
        definitions_add_process(otf2->definitions, run_process(run, i));
        ok = lanes_visit(otf2->job, run_process(run, i), write_lane, otf2);
        g_clear_pointer(&otf2->survey, survey_free);
    }
    definitions_finish(otf2->definitions);
    OTF2_Archive_CloseEvtFiles(otf2->archive);
    OTF2_Archive_CloseDefFiles(otf2->archive);
    return ok;
}

/* The group of all locations is one record, which must fit in a chunk. */
static uint64_t definition_chunk_size(const struct run *run)
{
    enum { BYTES_PER_LOCATION = 10 };
    uint64_t size = OTF2_CHUNK_SIZE_MIN;

    for (unsigned i = 0; i < run->processes->len; i++)
        size += (uint64_t)BYTES_PER_LOCATION * run_process(run, i)->lanes->len;
    return MIN(size, OTF2_CHUNK_SIZE_MAX);
}

static bool try_archive(struct otf2 *otf2, const char *directory, const char *name)
{
    if (setjmp(otf2->escape) != 0)
        return false;
    otf2->archive = OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                      definition_chunk_size(otf2->job->run), OTF2_SUBSTRATE_POSIX,
                                      OTF2_COMPRESSION_NONE);
    bool ok = write_run(otf2);

    OTF2_Archive_Close(otf2->archive);
    return ok;
}

static bool write_archive(const struct export_job *job, const char *directory, const char *name,
                          GError **error)
{
    struct otf2 otf2 = {job};

    OTF2_Error_RegisterCallback(escape_failure, &otf2);
    bool ok = try_archive(&otf2, directory, name);

    OTF2_Error_RegisterCallback(NULL, NULL);
    return ok || export_fail(job, OTF2_Error_GetDescription(otf2.failure), error);
}

bool export_otf2(const struct export_job *job, GError **error)
{
    return otf2_files_write(job, write_archive, error);
}
