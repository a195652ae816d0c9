/* The summary for scripts. docs/comparing.md lists the keys. */
#include <math.h>

#include "analysis/summary/call_tree.h"
#include "present/json_values.h"
#include "present/summary/print.h"
#include "present/words.h"

static json_object *json_subject(enum kind kind, const struct site *site)
{
    json_object *object = json_object_new_object();
    g_autofree char *name = summary_name(kind, site);

    json_add_named_site(object, site);
    json_object_object_add(object, "name", json_of_text(name));
    json_object_object_add(object, "kind", json_of_text(kind_name(kind)));
    json_object_object_add(object, "device", json_of_text(site->device));
    return object;
}

static json_object *json_add_thread(json_object *object, const struct lane *lane)
{
    json_object_object_add(object, "rank", json_object_new_int(summary_rank(lane->process)));
    json_object_object_add(object, "thread", json_object_new_int64(lane->number));
    json_object_object_add(object, "pid", json_object_new_int(lane->process->pid));
    return object;
}

static json_object *json_thread_time(struct thread_time time)
{
    json_object *object = json_object_new_object();

    json_object_object_add(object, "s", json_of_seconds(time.ns));
    return json_add_thread(object, time.lane);
}

static json_object *json_row(const struct summary_row *row)
{
    json_object *object = json_subject(row->kind, row->site);

    json_object_object_add(object, "ncalls", json_object_new_int64((int64_t)row->calls));
    json_object_object_add(object, "nranks", json_object_new_int64(row->ranks));
    json_object_object_add(object, "mean_s", json_of_seconds(llround(row->mean_ns)));
    json_object_object_add(object, "std_dev_s", json_of_seconds(llround(row->std_dev_ns)));
    json_object_object_add(object, "wallmax", json_thread_time(row->longest));
    json_object_object_add(object, "wallmin", json_thread_time(row->shortest));
    return object;
}

static json_object *json_tree(const struct lane *lane, const struct lane_totals *totals)
{
    const struct trace *trace = lane->process->run->trace;
    g_autoptr(GArray) nodes = call_tree_new(trace, totals);
    json_object *thread = json_add_thread(json_object_new_object(), lane);
    json_object *list = json_object_new_array();

    for (unsigned i = 0; i < nodes->len; i++) {
        const struct call_node *node = &g_array_index(nodes, struct call_node, i);
        const struct site_total *total = &node->total;
        json_object *object = json_subject(total->kind, trace_site(trace, total->site));

        json_object_object_add(object, "depth", json_object_new_int64(node->depth));
        json_object_object_add(object, "ncalls", json_object_new_int64((int64_t)total->count));
        json_object_object_add(object, "total_s", json_of_seconds(total->total_ns));
        json_object_object_add(object, "longest_s", json_of_seconds(total->longest_ns));
        json_object_object_add(object, "shortest_s", json_of_seconds(total->shortest_ns));
        json_object_array_add(list, object);
    }
    json_object_object_add(thread, "name", json_of_text(lane->name));
    json_object_object_add(thread, "tree", list);
    return thread;
}

void summary_print_json(const struct summary *summary, bool with_trees)
{
    json_object *root = json_object_new_object();
    json_object *rows = json_object_new_array();

    json_object_object_add(root, "name", json_of_text(summary->run->name));
    json_object_object_add(root, "wall_s", json_of_seconds(summary->run->duration_ns));
    json_object_object_add(root, "nranks", json_object_new_int64(summary->ranks));
    json_object_object_add(root, "nthreads", json_object_new_int64(summary->lanes->len));
    for (unsigned i = 0; i < summary->rows->len; i++)
        json_object_array_add(rows, json_row(summary_row(summary, i)));
    json_object_object_add(root, "regions", rows);
    if (with_trees) {
        json_object *trees = json_object_new_array();

        for (unsigned i = 0; i < summary->lanes->len; i++)
            json_object_array_add(trees,
                                  json_tree(summary->lanes->pdata[i], summary->totals->pdata[i]));
        json_object_object_add(root, "threads", trees);
    }
    json_print(root);
}
