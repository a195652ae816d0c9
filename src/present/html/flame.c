/* A flame graph as nested boxes, callers above. It needs the script only to zoom. */
#include <string.h>

#include "present/html/parts.h"
#include "present/report/hot_lines.h"
#include "present/words.h"

enum { MOST_LABEL_CHARACTERS = 80 };

static const char *look_of(const struct flame *flame)
{
    const struct hot_line *line = &flame->line;

    if (flame->kind == FLAME_ROOT || flame->kind == FLAME_FUNCTION)
        return "function";
    if (2 * line->asleep_ns > line->time_ns)
        return "class-blocked";
    if (2 * line->kernel_ns > line->time_ns)
        return "class-kernel";
    return flame->kind == FLAME_LINE ? "line" : "callee";
}

/* A narrow box has room for a line's number alone. */
static void put_label(struct html *html, const struct flame *flame)
{
    g_autofree char *label = flame_label(flame);
    char *colon = flame->kind == FLAME_LINE ? strrchr(label, ':') : NULL;

    if (colon)
        *colon = '\0';
    html_put(html, colon ? "<span><span>" : "<span>");
    html_put_clipped(html, label, MOST_LABEL_CHARACTERS);
    if (colon)
        html_put(html, ":</span>%s", colon + 1);
    html_put(html, "</span>");
}

static void add_frame(struct html *html, const struct flame *flame, double all_ns, double least_ns)
{
    const double ns = (double)flame->line.time_ns;

    html_put(html, "<div style=\"width:%.3f%%\"><button class=\"%s\" data-time=\"%s, %.1f%%\">",
             flame->parent ? 100 * ns / (double)flame->parent->line.time_ns : 100, look_of(flame),
             DURATION(ns), 100 * ns / all_ns);
    put_label(html, flame);
    html_put(html, "</button><div>");
    for (size_t i = 0; i < flame->children->len; i++)
        if ((double)flame_child(flame, i)->line.time_ns >= least_ns)
            add_frame(html, flame_child(flame, i), all_ns, least_ns);
    html_put(html, "</div></div>");
}

/* Leaves out ever wider frames until the rest fit. */
static void add_frames(struct html *html, const struct flame *root)
{
    const size_t start = html->out->len;
    const double all_ns = (double)root->line.time_ns;
    double least_share = 0.0005;

    do {
        g_string_truncate(html->out, start);
        add_frame(html, root, all_ns, least_share * all_ns);
        least_share *= 2;
    } while (html->out->len - start > MOST_FLAME_IN_HTML);
    html->figure_bytes += html->out->len - start;
}

void html_add_flame(struct html *html, const struct hot *hot)
{
    struct flame *root = flame_new(hot);

    if (root->line.time_ns > 0) {
        html_begin_section(html, "flame", "Flame graph");
        html_put(html,
                 "<p class=\"aside\">%s stack sample%s of threads in the program. A box is as wide "
                 "as its time, and stands over what it called.</p>\n"
                 "<ul class=\"legend\"><li class=\"function\">your function<li class=\"line\">its "
                 "line<li class=\"callee\">library call<li class=\"class-kernel\">mostly in the "
                 "kernel<li class=\"class-blocked\">mostly asleep</ul>\n<div class=\"flame\">",
                 COUNT(root->line.samples), plural((double)root->line.samples));
        add_frames(html, root);
        html_put(html,
                 "</div>\n<p class=\"readout scripted\">Click a box to zoom in, and one above "
                 "it to zoom out.</p>\n");
        html_end_section(html);
    }
    flame_free(root);
}
