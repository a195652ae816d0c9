/* The comparison for scripts. docs/comparing.md lists the keys. */
#include <math.h>

#include "present/diff/pages.h"
#include "present/json_values.h"
#include "present/words.h"

static void add(json_object *object, const char *key, json_object *value)
{
    json_object_object_add(object, key, value);
}

static json_object *seconds(double ns)
{
    return json_of_number(round(ns) / 1e9);
}

static json_object *json_run_set(const struct run_set *set)
{
    json_object *object = json_object_new_object();
    json_object *durations = json_object_new_array();

    for (unsigned i = 0; i < run_set_size(set); i++) {
        const struct run *run = set->selection.runs->pdata[i];

        json_object_array_add(durations, json_of_seconds(run->duration_ns));
    }
    add(object, "runs", json_object_new_int64(run_set_size(set)));
    add(object, "threads", json_object_new_int64(set->threads));
    add(object, "wall_s", seconds(run_set_duration_ns(set)));
    add(object, "durations_s", durations);
    return object;
}

static json_object *add_difference(json_object *object, struct difference difference)
{
    add(object, "old_s", seconds(difference.old_ns));
    add(object, "new_s", seconds(difference.new_ns));
    add(object, "change_s", seconds(difference.change_ns));
    add(object, "margin_s", seconds(difference.margin_ns));
    return object;
}

static void add_scaling(json_object *object, const struct comparison *comparison,
                        struct scaling scaling)
{
    bool scales = comparison_scales(comparison);

    add(object, "speedup", scales ? json_of_number(scaling.speedup) : NULL);
    add(object, "efficiency", scales ? json_of_number(scaling.efficiency) : NULL);
    add(object, "work_growth", scales ? json_of_number(scaling.work_growth) : NULL);
}

static json_object *json_classes(const struct comparison *comparison, struct pair pair)
{
    json_object *classes = json_object_new_object();

    for (int i = 0; i < CLASS_COUNT; i++) {
        struct difference difference = pair_difference(comparison, pair, i);

        add(classes, time_class_name(i),
            comparison_has_class(comparison, i)
                ? add_difference(json_object_new_object(), difference)
                : NULL);
    }
    return classes;
}

static json_object *json_line(const struct measured *measured)
{
    const struct site *site = measured ? measured->candidate.site : NULL;

    return site && site->file ? json_object_new_int64(site->line) : NULL;
}

static json_object *json_pair(const struct comparison *comparison, struct pair pair)
{
    const struct site *site = pair_subject(pair)->site;
    json_object *object = json_object_new_object();
    g_autofree char *name = site->name ? g_strdup(site->name) : diff_pair_name(pair);

    add(object, "name", json_of_text(name));
    add(object, "device", json_of_text(site->device));
    add(object, "status", json_of_text(!pair.old ? "added" : !pair.new ? "removed" : "matched"));
    add_difference(object, pair_difference(comparison, pair, ALL_CLASSES));
    add_scaling(object, comparison, pair_scaling(comparison, pair));
    return object;
}

static json_object *json_site(const struct comparison *comparison, struct pair pair)
{
    const struct candidate *subject = pair_subject(pair);
    json_object *object = json_pair(comparison, pair);

    add(object, "kind", json_of_text(kind_name(subject->kind)));
    add(object, "file", json_of_text(subject->site->file));
    add(object, "line", json_line(pair.new ? pair.new : pair.old));
    add(object, "old_line", json_line(pair.old));
    add(object, "function", json_of_text(subject->site->function));
    add(object, "classes", json_classes(comparison, pair));
    return object;
}

static json_object *json_pairs(const struct comparison *comparison, const GArray *pairs,
                               json_object *(*describe)(const struct comparison *, struct pair))
{
    json_object *list = json_object_new_array();

    for (unsigned i = 0; i < pairs->len; i++)
        json_object_array_add(list, describe(comparison, g_array_index(pairs, struct pair, i)));
    return list;
}

json_object *diff_json(const struct comparison *comparison)
{
    const struct change *change = &comparison->change;
    json_object *root = json_object_new_object();

    add(root, "verdict", json_of_text(verdict_name(change->verdict)));
    add(root, "change_percent", json_of_number(change->percent));
    add(root, "low_percent", json_of_number(change->low_percent));
    add(root, "high_percent", json_of_number(change->high_percent));
    add(root, "old", json_run_set(comparison->old));
    add(root, "new", json_run_set(comparison->new));
    add_scaling(root, comparison, comparison_scaling(comparison));
    add(root, "classes", json_classes(comparison, comparison_program(comparison)));
    add(root, "sites", json_pairs(comparison, comparison->sites, json_site));
    add(root, "regions", json_pairs(comparison, comparison->regions, json_pair));
    return root;
}
