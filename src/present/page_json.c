#include "present/page_json.h"

#include "present/report/mpi_evidence.h"
#include "present/words.h"

void json_add_site(json_object *object, const struct site *site)
{
    json_object *callers = json_object_new_array();

    json_add_code(object, site);
    for (site = site->parent; site; site = site->parent) {
        json_object *caller = json_object_new_object();

        json_add_code(caller, site);
        json_object_array_add(callers, caller);
    }
    json_put(object, "callers", callers);
}

void json_add_lane(json_object *object, const struct lane *lane)
{
    json_put(object, "rank",
             lane->process->rank >= 0 ? json_of_count((uint64_t)lane->process->rank) : NULL);
    json_put(object, "pid", json_object_new_int(lane->process->pid));
    json_put(object, "thread", json_of_count(lane->number));
    json_put(object, "thread_name", json_of_text(lane->name));
}

json_object *json_of_instance(struct instance instance)
{
    json_object *object = json_object_new_object();

    json_add_lane(object, instance.lane);
    json_put(object, "start_s", json_of_seconds(instance.start_ns));
    json_put(object, "end_s", json_of_seconds(instance.end_ns));
    return object;
}

static void add_loss(json_object *object, const struct finding *finding)
{
    json_add_site(object, finding_line(finding));
    json_put(object, "lost_s", json_of_seconds(finding->lost_ns));
    json_put(object, "gain_s", json_of_seconds(finding->gain_ns));
}

static json_object *others_json(const struct finding *finding)
{
    json_object *others = json_object_new_array();

    for (size_t i = 0; i < finding_other_count(finding); i++) {
        json_object *other = json_object_new_object();

        add_loss(other, finding_other(finding, i));
        json_object_array_add(others, other);
    }
    return others;
}

static json_object *finding_json(const struct item *item)
{
    const struct finding *finding = item->finding.figures;
    const struct interval range = item->finding.range;
    const bool has_range = range.start_ns < range.end_ns;
    json_object *object = json_object_new_object();

    json_put(object, "cause", json_of_text(cause_name(finding->cause)));
    add_loss(object, finding);
    json_put(object, "gain_share", json_of_number(item->share));
    json_put(object, "gain_low_s", has_range ? json_of_seconds(range.start_ns) : NULL);
    json_put(object, "gain_high_s", has_range ? json_of_seconds(range.end_ns) : NULL);
    json_put(object, "estimate", json_object_new_boolean(finding->estimate));
    json_put(object, "where", json_of_text(item->text));
    json_put(object, "evidence", json_of_text(item->finding.evidence));
    json_put(object, "hot_text", json_of_text(item->finding.hot));
    json_put(object, "advice", json_of_text(item->finding.advice));
    json_put(object, "worst", json_of_instance(finding->worst));
    if (finding->cause == CAUSE_RANK_IMBALANCE)
        json_put(object, "ranks", json_of_late_ranks(finding));
    json_put(object, "others", others_json(finding));
    return object;
}

void page_add_to_json(const struct page *page, json_object *root)
{
    json_object *findings = json_put_array(root, "findings");
    json_object *notes = json_put_array(root, "notes");
    json_object *caveats = json_put_array(root, "caveats");
    json_object *remarks = json_put_array(root, "remarks");

    for (size_t i = 0; i < page->items->len; i++) {
        const struct item *item = page_item(page, i);
        json_object *sentences = item->topic == TOPIC_NOTES     ? notes
                                 : item->topic == TOPIC_CAVEATS ? caveats
                                                                : remarks;

        if (item->type == ITEM_FINDING)
            json_object_array_add(findings, finding_json(item));
        else if (item->type == ITEM_SENTENCE)
            json_object_array_add(sentences, json_of_text(item->text));
    }
}
