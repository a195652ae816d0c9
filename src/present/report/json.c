/* The report for scripts. docs/report.md lists the keys. */
#include <math.h>

#include "analysis/hot/hot.h"
#include "present/page_json.h"
#include "present/report/ceiling.h"
#include "present/report/hot_lines.h"
#include "present/report/pages.h"
#include "present/words.h"

static json_object *classes(const struct report *report, const int64_t time_ns[CLASS_COUNT])
{
    json_object *object = json_object_new_object();

    for (int i = 0; i < CLASS_COUNT; i++)
        json_put(object, time_class_name(i),
                 report->measured[i] ? json_of_seconds(time_ns[i]) : NULL);
    return object;
}

/* `unit` is what a value of 1 comes to in the output. */
static json_object *histogram_json(const struct histogram *histogram, double unit)
{
    json_object *buckets = json_object_new_array();

    for (int i = 0; histogram && i < HISTOGRAM_BUCKETS; i++) {
        if (histogram->buckets[i] > 0) {
            json_object *bucket = json_object_new_object();

            json_put(bucket, "from", json_of_number(i == 0 ? 0 : ldexp(unit, i)));
            json_put(bucket, "below", json_of_number(ldexp(unit, i + 1)));
            json_put(bucket, "count", json_of_count(histogram->buckets[i]));
            json_object_array_add(buckets, bucket);
        }
    }
    return buckets;
}

static json_object *site_json(const struct report *report, const struct site_profile *site)
{
    const struct construct_profile *construct = site->constructs[site->kind];
    json_object *object = json_object_new_object();
    json_object *work = json_object_new_array();
    json_object *longest = json_object_new_array();

    for (unsigned i = 0; i < site->member_count; i++)
        json_object_array_add(work, json_of_seconds(site_member_work_ns(site, i)));
    for (int i = 0; construct && i < LONGEST_KEPT && construct->longest[i].lane; i++)
        json_object_array_add(longest, json_of_instance(construct->longest[i]));
    json_put(object, "kind", json_of_text(kind_name(site->kind)));
    json_add_site(object, site->site);
    json_put(object, "count", json_of_count(site->count));
    json_put(object, "time_s", classes(report, site->time_ns));
    json_put(object, "critical_path_s",
             report->critical_path_ns == NOT_MEASURED ? NULL : json_of_seconds(site->critical_ns));
    json_put(object, "thread_work_s", work);
    json_put(object, "durations_s",
             histogram_json(construct ? &construct->durations_ns : NULL, 1e-9));
    json_put(object, "chunk_iterations", histogram_json(site->chunk_iterations, 1));
    json_put(object, "longest", longest);
    json_put(object, "hot", json_of_hot_lines(hot_of_site(report->hot, site->site)));
    return object;
}

static json_object *thread_json(const struct thread_profile *thread)
{
    json_object *object = json_object_new_object();
    bool scheduler = process_can_see(thread->lane->process, CAPABILITY_PREEMPTION);
    bool has_counts = thread->cpu >= 0;
    bool worker = thread->starts > 0;

    json_add_lane(object, thread->lane);
    json_put(object, "created_s", json_of_seconds(thread->lane->start_ns));
    json_put(object, "work_s", json_of_seconds(thread->work_ns));
    json_put(object, "preempted_s", scheduler ? json_of_seconds(thread->preempted_ns) : NULL);
    json_put(object, "cpu_share", scheduler ? json_of_number(thread_cpu_share(thread)) : NULL);
    json_put(object, "cpu", has_counts ? json_object_new_int(thread->cpu) : NULL);
    json_put(object, "migrations", has_counts ? json_of_count(thread->migrations) : NULL);
    json_put(object, "preemptions", has_counts ? json_of_count(thread->preemptions) : NULL);
    json_put(object, "page_faults", has_counts ? json_of_count(thread->page_faults) : NULL);
    json_put(object, "system_s", has_counts ? json_of_seconds(thread->system_ns) : NULL);
    json_put(object, "first_start_delay_s",
             worker ? json_of_seconds(thread->first_delay_ns) : NULL);
    json_put(object, "mean_start_delay_s",
             worker ? json_of_seconds(thread->total_delay_ns / (int64_t)thread->starts) : NULL);
    return object;
}

static json_object *efficiency_json(struct efficiency efficiency)
{
    json_object *object = json_object_new_object();

    json_put(object, "overall", json_of_number(efficiency.overall));
    json_put(object, "rank_balance", json_of_number(efficiency.rank_balance));
    json_put(object, "communication", json_of_number(efficiency.communication));
    json_put(object, "serial", json_of_number(efficiency.serial));
    json_put(object, "load_balance", json_of_number(efficiency.load_balance));
    json_put(object, "scheduling", json_of_number(efficiency.scheduling));
    return object;
}

static json_object *rank_json(const struct report *report, const struct rank_profile *rank)
{
    json_object *object = json_object_new_object();

    json_put(object, "rank", rank->rank >= 0 ? json_object_new_int(rank->rank) : NULL);
    json_put(object, "threads", json_of_count(rank->threads));
    json_put(object, "time_s", classes(report, rank->time_ns));
    return object;
}

static json_object *top_site_json(const struct top_site *top)
{
    json_object *object = json_object_new_object();

    json_put(object, "kind", json_of_text(kind_name(top->kind)));
    json_add_named_site(object, top->site);
    json_put(object, "count", json_of_count(top->entries));
    json_put(object, "total_s", json_of_seconds(top->total_ns));
    return object;
}

json_object *report_json(const struct report *report, const GPtrArray *sites)
{
    struct page *page = report_page(report, true);
    json_object *root = json_object_new_object();
    bool has_range = report->covered_ns > 0;

    json_put(root, "wall_s", json_of_seconds(report->wall_ns));
    json_put(root, "window_s", json_of_seconds(report->covered_ns));
    json_put(root, "timeline_s", json_of_seconds(report->timeline_ns));
    json_put(root, "estimated", json_object_new_boolean(report->timeline_ns < report->covered_ns));
    json_put(root, "from_s", has_range ? json_of_seconds(report->range.start_ns) : NULL);
    json_put(root, "to_s", has_range ? json_of_seconds(report->range.end_ns) : NULL);
    json_put(root, "truncated", json_object_new_boolean(run_first_truncated(report->run) != NULL));
    json_put(root, "threads", json_of_count(report->threads));
    json_put(root, "cpus", report->cpus > 0 ? json_of_count(report->cpus) : NULL);
    json_put(root, "time_s", classes(report, report->time_ns));
    json_put(root, "efficiency", efficiency_json(report_efficiency(report)));
    json_put(root, "span_s",
             report->critical_path_ns == NOT_MEASURED ? NULL
                                                      : json_of_seconds(report->critical_path_ns));
    json_add_ceiling(root, report);

    page_add_to_json(page, root);
    page_free(page);
    json_put(root, "hot", json_of_hot_lines(hot_of_run(report->hot)));
    json_add_hot_to_findings(root, report, report->findings);

    json_object *list = json_put_array(root, "top_sites");
    for (size_t i = 0; i < report->top_sites->len; i++)
        json_object_array_add(list,
                              top_site_json(&g_array_index(report->top_sites, struct top_site, i)));
    list = json_put_array(root, "per_rank");
    for (size_t i = 0; i < report->per_rank->len; i++)
        json_object_array_add(
            list, rank_json(report, &g_array_index(report->per_rank, struct rank_profile, i)));
    list = json_put_array(root, "per_thread");
    for (size_t i = 0; i < report->per_thread->len; i++)
        json_object_array_add(list, thread_json(report_thread(report, i)));
    list = sites ? json_put_array(root, "sites") : NULL;
    for (size_t i = 0; sites && i < sites->len; i++)
        json_object_array_add(list, site_json(report, sites->pdata[i]));
    return root;
}
