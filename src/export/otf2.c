/* OTF2: a location for each thread, and an Enter and a Leave for each slice. */
#include <setjmp.h>

#include "export/details.h"
#include "export/lanes.h"
#include "export/otf2_definitions.h"
#include "export/otf2_files.h"

struct otf2 {
    const struct export_job *job;
    OTF2_Archive *archive;
    struct definitions *definitions;
    OTF2_AttributeList *attributes;
    jmp_buf escape;
    volatile OTF2_ErrorCode failure;
    /* The location being written. */
    OTF2_LocationRef location;
    OTF2_EvtWriter *events;
    const GArray *pauses;
    unsigned pause_edges; /* starts and ends already passed */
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

static void write_pauses_until(struct otf2 *otf2, int64_t time_ns)
{
    for (; otf2->pause_edges < 2 * otf2->pauses->len; otf2->pause_edges++) {
        struct interval pause = g_array_index(otf2->pauses, struct interval, otf2->pause_edges / 2);
        bool resumes = otf2->pause_edges % 2;
        int64_t edge_ns =
            CLAMP(resumes ? pause.end_ns : pause.start_ns, otf2->job->from_ns, otf2->job->to_ns);

        if (edge_ns > time_ns)
            return;
        if (pause.end_ns > otf2->job->from_ns && pause.start_ns < otf2->job->to_ns)
            OTF2_EvtWriter_MeasurementOnOff(otf2->events, NULL, (uint64_t)edge_ns,
                                            resumes ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
    }
}

static bool write_slice(enum edge edge, int64_t time_ns, const struct slice *slice, void *context)
{
    struct otf2 *otf2 = context;
    OTF2_RegionRef region = definitions_region(otf2->definitions, slice);

    write_pauses_until(otf2, time_ns);
    if (edge != EDGE_END) {
        for (unsigned i = 0; i < DETAIL_COUNT; i++)
            if (slice->details.known[i])
                OTF2_AttributeList_AddInt64(otf2->attributes, i, slice->details.value[i]);
        OTF2_EvtWriter_Enter(otf2->events, otf2->attributes, (uint64_t)time_ns, region);
    }
    if (edge != EDGE_BEGIN)
        OTF2_EvtWriter_Leave(otf2->events, NULL, (uint64_t)time_ns, region);
    return true;
}

static bool write_lane(const struct lane *lane, void *context)
{
    struct otf2 *otf2 = context;
    uint64_t count = 0;

    otf2->events = OTF2_Archive_GetEvtWriter(otf2->archive, otf2->location);
    otf2->pauses = lane->process->pauses;
    otf2->pause_edges = 0;
    if (!slices_read(otf2->job, lane, write_slice, otf2))
        return false;
    write_pauses_until(otf2, INT64_MAX);
    OTF2_EvtWriter_GetNumberOfEvents(otf2->events, &count);
    OTF2_Archive_CloseEvtWriter(otf2->archive, otf2->events);
    /* Readers want local definitions for each location, even if there are none. */
    OTF2_Archive_CloseDefWriter(otf2->archive,
                                OTF2_Archive_GetDefWriter(otf2->archive, otf2->location));
    definitions_add_location(otf2->definitions, otf2->location++, lane->name, count);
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
    otf2->attributes = OTF2_AttributeList_New();
    for (unsigned i = 0; ok && i < run->processes->len; i++) {
        definitions_add_process(otf2->definitions, run_process(run, i));
        ok = lanes_visit(otf2->job, run_process(run, i), write_lane, otf2);
    }
    OTF2_AttributeList_Delete(otf2->attributes);
    definitions_free(otf2->definitions);
    OTF2_Archive_CloseEvtFiles(otf2->archive);
    OTF2_Archive_CloseDefFiles(otf2->archive);
    return ok;
}

static bool try_archive(struct otf2 *otf2, const char *directory, const char *name)
{
    if (setjmp(otf2->escape) != 0)
        return false;
    otf2->archive =
        OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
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
