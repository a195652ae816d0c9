/* write-scenes: makes a directory of traces for each script, in the current directory. */
#include "../unit/scratch.h"
#include "script.h"

static void describe(struct construction *c, const char *attributes)
{
    g_auto(GStrv) all = g_strsplit(attributes, " ", -1);

    for (char **each = all; *each; each++) {
        g_auto(GStrv) parts = g_strsplit(*each, "=", 2);

        trace_writer_describe(
            c->writer, &(struct metadata){CHUNK_ATTRIBUTE, .attribute = {parts[0], parts[1]}});
    }
}

/* `first` numbers its first file. Returns the number after its last. */
static unsigned write_run(const struct script *script, unsigned repeat, unsigned first)
{
    g_autofree char *id = g_strdup_printf("later-%u", first);

    g_assert_cmpint(g_mkdir_with_parents(script->name, 0777), ==, 0);
    for (unsigned i = 0; i < MAX(script->ranks, 1); i++) {
        struct process_chunk process = script->process;
        g_autofree char *host = g_strdup_printf("node%u", i);

        process.pid = 100 + i;
        process.rank_plus_one = script->ranks ? i + 1 : 0;
        process.host = script->ranks && !script->host ? host : script->host;
        process.epoch_ns = SCRIPT_EPOCH_NS + first * UINT64_C(60000000000);
        process.run = first > 0 ? id : process.run;

        struct stage stage = {scene_of(process, script->threads), .process = i,
                              .epoch_ns = process.epoch_ns, .repeat = repeat};

        describe(stage.scene.c, script->attributes ? script->attributes : "");
        script->play(&stage);
        scratch_save(script->name, first + i, stage.scene.c, AT(stage.now));
    }
    return first + (unsigned)MAX(script->ranks, 1);
}

static void write_runs(const struct script *list)
{
    unsigned files = 0;

    for (const struct script *script = list; script->name; script++) {
        if (script > list && !g_str_equal(script->name, script[-1].name))
            files = 0;
        for (unsigned repeat = 0; repeat < MAX(script->repeats, 1); repeat++)
            files = write_run(script, repeat, files);
    }
}

int main(void)
{
    const struct script *const lists[] = {CAUSE_SCRIPTS,  DELAY_SCRIPTS, SURROUNDING_SCRIPTS,
                                          SERIES_SCRIPTS, SLIP_SCRIPTS,  CIRCUMSTANCE_SCRIPTS,
                                          RANK_SCRIPTS};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        write_runs(lists[i]);
    return 0;
}
