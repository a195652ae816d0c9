#include "script.h"

#include "trace/samples/code_chunks.h"
#include "trace/samples/sample_writer.h"

uint32_t at_line(struct stage *stage, unsigned line)
{
    return scene_line(&stage->scene, line);
}

void arrive_all(struct stage *stage, uint32_t site, double at)
{
    for (unsigned i = 0; i < stage->scene.threads; i++)
        arrive(&stage->scene, i, at, site, BARRIER_CLOSING);
}

void join_at(struct stage *stage, double at)
{
    join_team(&stage->scene, at);
    stage->now = at;
}

void play_region(struct stage *stage, uint32_t site, double first, double second)
{
    fork_team(&stage->scene, stage->now, site);
    arrive(&stage->scene, 0, stage->now + first, site, BARRIER_CLOSING);
    arrive(&stage->scene, 1, stage->now + second, site, BARRIER_CLOSING);
    join_at(stage, stage->now + MAX(first, second));
}

void play_loop(struct stage *stage, uint32_t site, struct loop loop)
{
    struct construction *c = stage->scene.c;
    const unsigned chunks = MAX(loop.chunks, 1);
    const uint64_t each = loop.iterations / 2 / chunks;
    const double start = stage->now + loop.dispatch_ms;

    fork_team(&stage->scene, stage->now, site);
    for (unsigned t = 0; t < 2; t++) {
        BEGIN(c, t, AT(stage->now), KIND_LOOP, site, loop.iterations, loop.schedule);
        for (unsigned i = 0; i < chunks; i++)
            BEGIN(c, t, AT(start + loop.work[t] * i / chunks), KIND_CHUNK, 0, (2 * i + t) * each,
                  each);
        END(c, t, AT(start + loop.work[t]), KIND_LOOP);
        arrive(&stage->scene, t, start + loop.work[t], site, BARRIER_CLOSING);
    }
    join_at(stage, start + MAX(loop.work[0], loop.work[1]));
}

void play_holds(struct stage *stage, enum kind kind, uint32_t site, int count, double hold,
                double hand_over)
{
    struct construction *c = stage->scene.c;
    const uint32_t region = at_line(stage, 1);
    double at = stage->now;

    fork_team(&stage->scene, at, region);
    for (int i = 0; i < count; i++) {
        for (unsigned t = 0; t < 2; t++)
            BEGIN(c, t, AT(at), kind, site, 0x1000);
        ACQUIRED(c, 0, AT(at), kind);
        END(c, 0, AT(at + hold), kind);
        at += hold + hand_over;
        ACQUIRED(c, 1, AT(at), kind);
        END(c, 1, AT(at), kind);
        at += 1e-6;
    }
    arrive_all(stage, region, at);
    join_at(stage, at);
}

uint64_t create_task(struct stage *stage, double at, uint32_t site, bool in_chain)
{
    struct construction *c = stage->scene.c;

    INSTANT(c, 0, AT(at), KIND_TASK_CREATE, site, ++stage->tasks, in_chain ? TASK_DEPENDENT : 0);
    if (in_chain)
        INSTANT(c, 0, AT(at), KIND_DEPENDENCE, 0, 0x100, DEPENDENCE_INOUT);
    return stage->tasks;
}

void play_preempted(struct stage *stage, unsigned line, double work, double first, double second)
{
    const uint32_t site = at_line(stage, line);

    fork_team(&stage->scene, stage->now, site);
    for (unsigned t = 0; t < 2; t++) {
        const double off = t == 0 ? first : second;

        read_stats(&stage->scene, t, stage->now + work + off, off, work);
        arrive(&stage->scene, t, stage->now + work + off, site, BARRIER_CLOSING);
    }
    join_at(stage, stage->now + work + MAX(first, second) + 0.001);
}

void play_samples(struct stage *stage, const struct stretch_of_samples *stretches, size_t count)
{
    const unsigned threads = stage->scene.threads;
    struct sample_writer *samples = sample_writer_new(stage->epoch_ns);
    g_autoptr(GByteArray) chunks = g_byte_array_new();
    struct code_writer *codes = code_writer_new(chunks);
    const uint64_t module =
        sample_writer_add_module(samples, (struct sampled_module){.path = "/nowhere/app"});

    for (uint64_t i = 0, ms = 0; i < count; i++) {
        const uint64_t frame = sample_writer_frame(samples, (struct stored_frame){0, module, i});

        code_writer_add(codes, module,
                        &(struct code){.address = i, .line_count = 1, .lines = stretches[i].line});
        for (; (double)ms < stretches[i].until; ms++)
            sample_writer_add(samples,
                              (struct stored_sample){AT((double)ms + 0.5), 1 + ms % threads,
                                                     stretches[i].flags, frame, 1000 * threads});
    }
    code_writer_finish(codes);
    sample_writer_take(samples, chunks);
    sample_writer_free(samples);
    trace_writer_append(stage->scene.c->writer, chunks);
}
