/* A series of runs as a document. */
#include <math.h>

#include "analysis/losses/ceiling.h"
#include "present/html/curve.h"
#include "present/html/documents.h"
#include "present/html/items.h"
#include "present/html/parts.h"
#include "present/scale/pages.h"
#include "present/words.h"

/* It is over one thread a rank, so only a series that starts there has one. NaN otherwise. */
static double ceiling_at(const struct run_series *series, const struct step *step)
{
    const struct step *first = series_step(series, 0);

    for (size_t i = 0; i < series->steps->len; i++)
        if (series_step(series, i)->ranks != first->threads)
            return (double)NAN;
    return ceiling_speedup(step_report(first), (double)step->threads / step->ranks);
}

static void add_curves(struct html *html, const struct run_series *series)
{
    const size_t count = series->steps->len;
    g_autofree struct curve_point *speedups = g_new(struct curve_point, count);
    g_autofree struct curve_point *efficiencies = g_new(struct curve_point, count);

    for (size_t i = 0; i < count; i++) {
        const struct step *step = series_step(series, i);
        const double noise = step_speedup_noise(series, step);
        const double ideal = step_ideal_speedup(series, step);
        const double ceiling = ceiling_at(series, step);

        speedups[i] =
            (struct curve_point){step->threads, step_speedup(series, step), noise, ideal, ceiling};
        efficiencies[i] = (struct curve_point){step->threads, 100 * step_efficiency(series, step),
                                               noise, 100, 100 * ceiling / ideal};
    }
    html_put(html, "<div class=\"curves\">");
    html_add_curve(html, &(struct curve){"Speed-up", "x", "threads", speedups, count});
    html_add_curve(html, &(struct curve){"Efficiency", "%", "threads", efficiencies, count});
    html_put(html,
             "</div><p class=\"aside\">The dashed line is the ideal%s. An upright stroke is the "
             "noise, at 95%%.</p>\n",
             isfinite(speedups[0].ceiling) ? ", and the dotted one the ceiling" : "");
}

static double thread_time_ns(const struct step *step)
{
    double ns = 0;

    for (int i = 0; i < CLASS_COUNT; i++)
        ns += step->time_ns[i];
    return ns;
}

static void add_classes(struct html *html, const struct run_series *series, const struct page *page)
{
    double any_ns[CLASS_COUNT] = {0};
    double most_ns = 0;

    for (size_t s = 0; s < series->steps->len; s++) {
        most_ns = MAX(most_ns, thread_time_ns(series_step(series, s)));
        for (int i = 0; i < CLASS_COUNT; i++)
            any_ns[i] += series_step(series, s)->time_ns[i];
    }
    html_begin_section(html, "classes", "Classes");
    html_put(html, "<p class=\"aside\">Time summed over the threads. If the program scaled "
                   "perfectly, all bars would be as long as the first.</p>");
    for (size_t s = 0; s < series->steps->len && html_has_room(html); s++) {
        const struct step *step = series_step(series, s);

        html_put(html, "<div class=\"side step\"><span>%s</span>", step_words(step).text);
        html_add_class_bar(html, step->time_ns, most_ns);
        html_put(html, "<span class=\"figure\">%s</span></div>\n", DURATION(thread_time_ns(step)));
    }
    html_add_class_legend(html, any_ns);
    html_add_topic(html, page, TOPIC_EFFICIENCY);
    html_end_section(html);
}

char *scale_html(const struct run_series *series)
{
    const struct run *run = step_report(series_last(series))->run;
    struct html *html = html_new(run);
    struct page *page = scale_page(series, true);

    html_add_topic(html, page, TOPIC_TITLE);
    html_add_origin(html, run, NULL);
    html_put_contents(html);
    html_add_caveats(html, page);
    html_put(html, "<section id=\"verdict\">");
    html_add_topic(html, page, TOPIC_TIME);
    html_end_section(html);
    html_begin_section(html, "runs", "Runs");
    if (series->steps->len > 1)
        add_curves(html, series);
    html_add_topic(html, page, TOPIC_RUNS);
    html_end_section(html);
    add_classes(html, series, page);
    html_add_section(html, page, TOPIC_FINDINGS, "findings", "Findings");
    html_add_other_topics(html, page);
    page_free(page);
    return html_finish(html, run->name, "scale");
}
