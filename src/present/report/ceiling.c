#include "present/report/ceiling.h"

#include <math.h>

#include "analysis/losses/ceiling.h"
#include "present/page_json.h"
#include "present/words.h"
#include "trace/text.h"

enum { MOST_THREADS = 256 };

static const struct {
    const char *key;
    const char *words; /* before the site */
} LIMITS[LIMIT_COUNT] = {
    [LIMIT_SERIAL] = {"serial", "serial code"},
    [LIMIT_LOCK] = {"lock", "the lock held"},
    [LIMIT_TASKS] = {"tasks", "the critical path of the tasks"},
    [LIMIT_ITERATIONS] = {"iterations", "too few iterations"},
    [LIMIT_SECTIONS] = {"sections", "too few sections"},
    [LIMIT_FORKS] = {"forks", "the cost of forks and barriers"},
};

/* Rounded up, so that it stays a bound. */
static struct word times_words(double speedup)
{
    const double steps = speedup < 20 ? 10 : 1;
    struct word word;

    g_snprintf(word.text, sizeof word.text, "%.*fx", speedup < 20,
               ceil(speedup * steps - 1e-6) / steps);
    return word;
}

void page_add_ceiling(struct page *page, const struct report *report)
{
    const unsigned some = report->host.rank_threads < 8    ? 8
                          : report->host.rank_threads < 64 ? 64
                                                           : MOST_THREADS;
    const unsigned many = some == 8 ? 64 : 4 * some;
    const double most = ceiling_speedup(report, (double)INFINITY);

    if (isnan(most))
        return;
    const struct ceiling_limit limit = ceiling_limit(report);
    g_autofree char *site = limit.site ? site_label(limit.site->site) : NULL;
    g_autoptr(GString) text = g_string_new("Ceiling, a bound and no forecast: ");

    g_string_append_printf(text, "%s one thread's speed on %u threads%s",
                           times_words(ceiling_speedup(report, some)).text, some,
                           report->per_rank->len > 1 ? " a rank" : "");
    g_string_append_printf(text, "%s %s on %u", most < 4 * many ? "," : " and",
                           times_words(ceiling_speedup(report, many)).text, many);
    if (most < 4 * many)
        g_string_append_printf(text, " and %s on any number, set by %s%s%s", times_words(most).text,
                               LIMITS[limit.limit].words, site ? " at " : "", site ? site : "");
    page_add(page, ITEM_SENTENCE, "%s.", text->str);
}

static json_object *limit_json(const struct report *report, double speedup)
{
    const struct ceiling_limit limit = ceiling_limit(report);
    json_object *object = json_object_new_object();

    json_put(object, "speedup", json_of_number(speedup));
    json_put(object, "cause", json_of_text(LIMITS[limit.limit].key));
    json_add_site(object, limit.site ? limit.site->site : trace_site(report->run->trace, 0));
    return object;
}

void json_add_ceiling(json_object *root, const struct report *report)
{
    const double most = ceiling_speedup(report, (double)INFINITY);
    json_object *steps = json_put_array(root, "ceiling");

    for (unsigned threads = 2; !isnan(most) && threads <= MOST_THREADS; threads *= 2) {
        json_object *step = json_object_new_object();

        json_put(step, "threads", json_of_count(threads));
        json_put(step, "speedup", json_of_number(ceiling_speedup(report, threads)));
        json_object_array_add(steps, step);
    }
    json_put(root, "ceiling_limit", isfinite(most) ? limit_json(report, most) : NULL);
}
