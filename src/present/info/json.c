#include <math.h>

#include "present/info/overview.h"
#include "present/words.h"

static const char *const ROLES[] = {
    [ROLE_OTHER] = "other",
    [ROLE_INITIAL] = "initial",
    [ROLE_WORKER] = "worker",
    [ROLE_HELPER] = "helper",
};

static json_object *at_site(const struct process *process, enum kind kind, uint32_t site)
{
    json_object *object = json_object_new_object();

    json_put(object, "kind", json_of_text(kind_name(kind)));
    json_add_named_site(object, trace_site(process->run->trace, site));
    return object;
}

static json_object *with_total(json_object *object, uint64_t count, int64_t total_ns)
{
    json_put(object, "count", json_of_count(count));
    json_put(object, "total_s", json_of_seconds(total_ns));
    return object;
}

static json_object *open_spans(const struct overview *overview, const GArray *spans)
{
    json_object *array = json_object_new_array();

    for (guint i = 0; i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);

        if (span->kind == KIND_FORK)
            continue;
        json_object *object = at_site(overview->process, span->kind, span->site);
        json_put(object, "start_s", json_of_seconds(span->start));
        if (kind_has(span->kind, TRAIT_MUTEX))
            json_put(object, "waiting", json_object_new_boolean(span_awaits_mutex(span)));
        if (span_awaits_mutex(span)) {
            const struct holder *holder = overview_holder(overview, span);

            json_put(object, "held_by",
                     holder ? json_object_new_int64(holder->lane->number) : NULL);
        }
        json_object_array_add(array, object);
    }
    return array;
}

static json_object *thread_json(const struct overview *overview,
                                const struct thread_overview *thread)
{
    json_object *object = json_object_new_object();
    json_object *kinds = json_object_new_object();

    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        const struct kind_total *total = &thread->kinds[kind];

        if (kind_has(kind, TRAIT_LISTED) && (total->count || total->total_ns))
            json_put(kinds, kind_name(kind),
                     with_total(json_object_new_object(), total->count, total->total_ns));
    }
    json_put(object, "thread", json_object_new_int64(thread->lane->number));
    json_put(object, "name", json_of_text(thread->lane->name));
    json_put(object, "role", json_of_text(ROLES[thread->lane->role]));
    json_put(object, "tid", json_object_new_int(thread->lane->tid));
    json_put(object, "records", json_of_count(thread->totals->records));
    json_put(object, "kinds", kinds);
    json_put(object, "open_at_end", open_spans(overview, thread->totals->open_at_end));
    return object;
}

static void put_identity(json_object *object, const struct process *process)
{
    json_object *parameters = json_object_new_object();

    for (guint i = 0; i < process->parameters->len; i++) {
        const struct parameter *parameter =
            &g_array_index(process->parameters, struct parameter, i);
        g_autofree char *name = g_utf8_make_valid(parameter->name, -1);

        json_put(parameters, name,
                 isfinite(parameter->value) ? json_object_new_double(parameter->value) : NULL);
    }
    json_put(object, "file", json_of_text(process->path));
    json_put(object, "run", json_of_text(process->run->id));
    json_put(object, "name", json_of_text(process->name));
    json_put(object, "program", json_of_text(process->program));
    json_put(object, "command", json_of_text(process->command));
    json_put(object, "host", json_of_text(process->host));
    json_put(object, "pid", json_object_new_int(process->pid));
    json_put(object, "rank", process->rank < 0 ? NULL : json_object_new_int(process->rank));
    json_put(object, "runtime", json_of_text(process->runtime));
    json_put(object, "swapped", json_object_new_boolean(process->swapped));
    json_put(object, "classic", json_object_new_boolean(process->classic));
    json_put(object, "parameters", parameters);
}

static json_object *interval_json(struct interval interval)
{
    json_object *object = json_object_new_object();

    json_put(object, "start_s", json_of_seconds(interval.start_ns));
    json_put(object, "end_s", json_of_seconds(interval.end_ns));
    return object;
}

static json_object *exit_json(const struct process *process, enum exit_way way)
{
    return process->exit.way == way ? json_object_new_int(process->exit.number) : NULL;
}

static json_object *intervals_json(const GArray *intervals)
{
    json_object *list = json_object_new_array();

    for (guint i = 0; i < intervals->len; i++)
        json_object_array_add(list, interval_json(g_array_index(intervals, struct interval, i)));
    return list;
}

static void put_extent(json_object *object, const struct overview *overview)
{
    const struct process *process = overview->process;

    json_put(object, "start_s", json_of_seconds(process->start_ns));
    json_put(object, "duration_s", json_of_seconds(process->end_ns - process->start_ns));
    json_put(object, "timeline", interval_json(process->window));
    json_put(object, "pauses", intervals_json(process->pauses));
    json_put(object, "dropped", intervals_json(process->dropped));
    json_put(object, "records", json_of_count(overview->records));
    json_put(object, "regions", json_of_count(overview->regions));
    json_put(object, "abrupt", json_object_new_boolean(process->abrupt));
    json_put(object, "exit_status", exit_json(process, EXIT_WITH_STATUS));
    json_put(object, "signal", exit_json(process, EXIT_WITH_SIGNAL));
    json_put(object, "running", json_object_new_boolean(process->running));
    json_put(object, "truncated", json_object_new_boolean(process->truncation != 0));
    json_put(object, "totals_complete",
             json_object_new_boolean(!process->totals_lost && !process->damaged));
    json_put(object, "damaged", json_object_new_boolean(process->damaged));
}

json_object *overview_json(const struct overview *overview)
{
    const struct process *process = overview->process;
    json_object *object = json_object_new_object();
    json_object *threads = json_object_new_array();
    json_object *sites = json_object_new_array();

    for (guint i = 0; i < process->lanes->len; i++)
        json_object_array_add(threads, thread_json(overview, &overview->threads[i]));
    for (guint i = 0; i < overview->sites->len; i++) {
        const struct site_total *total = &g_array_index(overview->sites, struct site_total, i);

        json_object_array_add(sites, with_total(at_site(process, total->kind, total->site),
                                                total->count, total->total_ns));
    }
    put_identity(object, process);
    put_extent(object, overview);
    json_put(object, "threads", threads);
    json_put(object, "sites", sites);
    return object;
}
