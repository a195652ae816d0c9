#include <math.h>

#include "present/page_json.h"
#include "present/report/hot_lines.h"
#include "present/run_paths.h"
#include "present/scale/pages.h"
#include "present/words.h"

static json_object *step_json(const struct run_series *series, const struct step *step)
{
    json_object *object = json_object_new_object();
    json_object *lost = json_object_new_object();
    g_autofree char *path = run_path(step_report(step)->run);

    json_put(object, "threads", json_of_count(step->threads));
    json_put(object, "ranks", json_of_count(step->ranks));
    json_put(object, "wall_s", json_of_seconds(llround(step_wall_ns(step))));
    json_put(object, "wall_noise", json_of_number(step_noise(step)));
    json_put(object, "speedup", json_of_number(step_speedup(series, step)));
    json_put(object, "speedup_noise", json_of_number(step_speedup_noise(series, step)));
    json_put(object, "efficiency", json_of_number(step_efficiency(series, step)));
    for (int i = 0; i < CLASS_COUNT; i++)
        json_put(lost, time_class_name(i),
                 step_report(step)->measured[i] ? json_of_number(step_lost_speedup(series, step, i))
                                                : NULL);
    json_put(object, "lost_speedup", lost);

    json_object *durations = json_put_array(object, "durations_s");
    for (unsigned i = 0; i < step->runs->len; i++)
        json_object_array_add(durations,
                              json_of_seconds(step_run(step, i)->trial->whole.duration_ns));
    json_put(object, "trace", json_of_text(path));
    return object;
}

json_object *scale_json(const struct run_series *series)
{
    struct page *page = scale_page(series, true);
    json_object *root = json_object_new_object();
    json_object *runs = json_put_array(root, "runs");
    bool ignores_variable = false;

    for (unsigned i = 0; i < series->steps->len; i++) {
        json_object_array_add(runs, step_json(series, series_step(series, i)));
        ignores_variable |= step_ignores_variable(series_step(series, i));
    }
    json_put(root, "best_threads", json_of_count(series_best(series)->threads));
    json_put(root, "ignores_num_threads", json_object_new_boolean(ignores_variable));
    page_add_to_json(page, root);
    page_free(page);
    json_add_hot_to_findings(root, step_report(series_last(series)), series->findings);
    return root;
}
