#include "view/details.h"

#include <inttypes.h>

#include "index/links.h"
#include "present/words.h"
#include "trace/arguments.h"
#include "trace/text.h"
#include "view/page_sheets.h"

enum { MOST_CALLERS = 24, BRIEF_SERIAL_LINES = 3, MOST_SERIAL_LINES = 12 };

static const char *span_title(const struct document *document, const struct span *span)
{
    if (span->kind == KIND_NONE)
        return "the finding's worst instance";
    if (span->kind == KIND_USER || span->kind == KIND_MARK)
        return document_site_label(document, span->site);
    if (span->kind == KIND_BARRIER && span->barrier.type == BARRIER_CLOSING)
        return "barrier, closing the region";
    const char *call =
        span->kind == KIND_MPI ? trace_site(document->trace, span->site)->call : NULL;

    return call ? call : kind_label(span->kind);
}

static unsigned span_ink(const struct color_rule *rule, const struct pick *pick)
{
    const struct span *span = &pick->span;
    const enum state bar = KIND_LOOKS[span->kind].bar;

    if (span->kind == KIND_USER)
        return color_rule_site_ink(rule, pick->lane->run, span->site);
    if (line_ink(span->kind))
        return line_ink(span->kind);
    return bar != STATE_SAME && bar >= STATE_FORK ? bar : INK_BLANK;
}

static void add_title(GArray *sheet, const struct document *document, const struct color_rule *rule,
                      const struct pick *pick)
{
    const struct span *span = &pick->span;
    const struct site *site = trace_site(document->trace, span->site);
    const unsigned ink = span_ink(rule, pick);

    sheet_add(sheet, ENTRY_TITLE, NULL, "%s",
              pick->is_serial ? "serial code" : span_title(document, span))
        ->color = ink ? ink_color(rule->palette, ink) : 0;
    if (site->device)
        sheet_add(sheet, ENTRY_FIELD, "Device", "%s", site->device);
    if (!site->name && span->site != 0)
        sheet_add(sheet, ENTRY_FIELD, "Site", "%s", document_site_label(document, span->site));
    if (site->function && site->file)
        sheet_add(sheet, ENTRY_FIELD, "Function", "%s", site->function);
}

static void add_mutex(GArray *sheet, const struct span *span)
{
    const int64_t acquired_ns = CLAMP(span->mutex.acquired, span->start, span->end);

    sheet_add_duration(sheet, "Waited", acquired_ns - span->start);
    if (span->mutex.acquired == NOT_ACQUIRED)
        sheet_add(sheet, ENTRY_FIELD, "Held", "never acquired");
    else
        sheet_add_duration(sheet, "Held", span->end - acquired_ns);
}

static void add_arguments(GArray *sheet, const struct pick *pick)
{
    const struct span *span = &pick->span;

    if (kind_has(span->kind, TRAIT_MUTEX))
        add_mutex(sheet, span);
    else if (span->kind == KIND_CHUNK && span->chunk.iterations > 0)
        sheet_add(sheet, ENTRY_FIELD, "Iterations", "%" PRIu64 ", from %" PRId64,
                  span->chunk.iterations, span->chunk.first);
    else if (span->kind == KIND_PARALLEL && span->region.size > 0)
        sheet_add(sheet, ENTRY_FIELD, "Team", "thread %" PRIu64 " of %" PRIu64, span->region.index,
                  span->region.size);
    for (int i = 0; i < SPAN_ARGUMENTS; i++) {
        const char *label = argument_info(span_argument(span, i))->label;

        if (label && span_argument_is_known(span, i, pick->lane->lane->process)) {
            g_autoptr(GString) value = g_string_new(NULL);

            span_append_argument(value, span, i);
            sheet_add(sheet, ENTRY_FIELD, label, "%s", value->str);
        }
    }
}

static void add_remarks(GArray *sheet, const struct color_rule *rule, const struct pick *pick)
{
    const struct span *span = &pick->span;
    const double measure_ns =
        span_measure_ns(span->kind, span->start, span->end, (int64_t)span->argument[1], pick->leaf);
    const struct siblings siblings = {pick->lane->run, span->kind, span->site};
    const double usual_ns =
        rule->totals ? trace_totals_outlier(rule->totals, siblings, measure_ns) : 0;
    const struct interval range = {span->start, span->end};
    const int64_t preempted_ns = lane_preempted_ns(pick->lane, range);
    const bool may_work =
        pick->is_serial || activity_inside(span->kind, ACTIVITY_WORK) == ACTIVITY_WORK;
    const struct delay_sums delays =
        may_work ? lane_delays(pick->lane, range) : (struct delay_sums){0};

    if (preempted_ns > 0)
        sheet_add_duration(sheet, "Preempted", preempted_ns);
    if (delays.asleep_ns > 0)
        sheet_add(sheet, ENTRY_FIELD, "Blocked", "about %s", DURATION(delays.asleep_ns));
    if (delays.in_kernel_ns > 0)
        sheet_add(sheet, ENTRY_FIELD, "Kernel", "about %s", DURATION(delays.in_kernel_ns));
    if (usual_ns > 0)
        sheet_add(sheet, ENTRY_REMARK, NULL, "%.0f times as long as its siblings%s.",
                  measure_ns / usual_ns, span->kind == KIND_CHUNK ? ", per iteration" : "");
    if (span->flags & SPAN_UNFINISHED)
        sheet_add(sheet, ENTRY_REMARK, NULL, "Unfinished: the trace ends inside it.");
    else if (span->flags & SPAN_GOES_ON)
        sheet_add(sheet, ENTRY_REMARK, NULL, "It goes on beyond what is shown.");
}

static void add_serial_code(GArray *sheet, const struct document *document, const struct pick *pick,
                            guint most_lines)
{
    if (!pick->is_serial)
        return;
    bool is_borrowed = false;
    g_autoptr(GArray) lines = serial_code_find(document->serial_code, pick->lane,
                                               (struct interval){pick->span.start, pick->span.end},
                                               pick->before, false, &is_borrowed);

    if (pick->after != NO_SITE)
        sheet_add(sheet, ENTRY_FIELD, "After", "%s", document_site_label(document, pick->after));
    if (pick->before != NO_SITE)
        sheet_add(sheet, ENTRY_FIELD, "Before", "%s", document_site_label(document, pick->before));
    if (lines->len > 0)
        sheet_add(sheet, ENTRY_REMARK, NULL,
                  is_borrowed ? "What ran in all the stretches before that region:" : "What ran:");
    for (guint i = 0; i < MIN(lines->len, most_lines); i++)
        sheet_add(sheet, ENTRY_FIELD, PERCENT(serial_share_at(lines, i)->share), "%s",
                  serial_share_at(lines, i)->text);
}

GArray *details_brief(const struct document *document, const struct color_rule *rule,
                      const struct pick *pick)
{
    GArray *sheet = sheet_new();

    add_title(sheet, document, rule, pick);
    if (pick->instant)
        sheet_add_time(sheet, "Time", pick->span.start);
    else
        sheet_add_duration(sheet, "Duration", pick->span.end - pick->span.start);
    add_arguments(sheet, pick);
    add_remarks(sheet, rule, pick);
    add_serial_code(sheet, document, pick, BRIEF_SERIAL_LINES);
    return sheet;
}

static void add_links(GArray *sheet, const struct document *document, const GArray *links)
{
    static const char *const roles[] = {[LINK_CREATOR] = "Created by",
                                        [LINK_PREDECESSOR] = "Comes after",
                                        [LINK_SUCCESSOR] = "Comes before",
                                        [LINK_HOLDER] = "Held by",
                                        [LINK_LATE_RANK] = "Waits for"};

    if (links && links->len > 0)
        sheet_add(sheet, ENTRY_SECTION, NULL, "Related");
    for (guint i = 0; links && i < links->len; i++) {
        const struct link *link = &g_array_index(links, struct link, i);
        g_autofree char *lane = lane_title(link->other.lane->lane);
        bool has_site = link->other.site != NO_SITE;

        sheet_add(sheet, ENTRY_FIELD, roles[link->role], "%s%s%s", lane, has_site ? " at " : "",
                  has_site ? document_site_label(document, link->other.site) : "")
            ->action.span = link->other;
    }
}

static void add_parents(GArray *sheet, const struct document *document, const struct pick *pick)
{
    if (pick->parent_count > 0)
        sheet_add(sheet, ENTRY_SECTION, NULL, "Inside");
    for (int i = 0; i < pick->parent_count; i++) {
        const struct span *parent = &pick->parents[i];

        sheet_add(sheet, ENTRY_FIELD, kind_label(parent->kind), "%s",
                  document_site_label(document, parent->site))
            ->action.span = (struct whereabouts){
            pick->lane, MAX(parent->start, pick->lane->range.start_ns), parent->kind, parent->site};
    }
}

/* A construct's path goes through the regions and tasks around it, which are no calls. */
static bool is_same_frame(const struct pick *pick, const struct site *inner,
                          const struct site *site)
{
    return inner && pick_involves(pick, site->index) && inner->function == site->function;
}

static void add_callers(GArray *sheet, const struct document *document, const struct pick *pick)
{
    const struct site *site = trace_site(document->trace, pick->span.site);
    const struct site *inner = NULL;

    if (site->name || !site->parent)
        return;
    sheet_add(sheet, ENTRY_SECTION, NULL, "Call stack");
    for (int depth = 0; site && depth < MOST_CALLERS; inner = site, site = site->parent, depth++) {
        bool has_both = site->function && site->file;

        if (!is_same_frame(pick, inner, site))
            sheet_add(sheet, ENTRY_TEXT, NULL, "%s%s%s", has_both ? site->function : "",
                      has_both ? " at " : "", document_site_label(document, site->index));
    }
}

GArray *details_of_span(const struct document *document, const struct color_rule *rule,
                        const struct pick *pick, const GArray *links)
{
    const struct span *span = &pick->span;
    g_autofree char *lane = lane_title(pick->lane->lane);
    GArray *sheet = sheet_new();

    add_title(sheet, document, rule, pick);
    sheet_add(sheet, ENTRY_FIELD, "Thread", "%s", lane);
    if (pick->cpu >= 0)
        sheet_add(sheet, ENTRY_FIELD, "CPU", "%d", pick->cpu);
    sheet_add_time(sheet, pick->instant ? "Time" : "Start", span->start);
    if (!pick->instant) {
        sheet_add_time(sheet, "End", span->end);
        sheet_add_duration(sheet, "Duration", span->end - span->start);
    }
    add_arguments(sheet, pick);
    add_remarks(sheet, rule, pick);
    add_serial_code(sheet, document, pick, MOST_SERIAL_LINES);
    add_links(sheet, document, links);
    sheet_add_source(sheet, trace_site(document->trace, span->site),
                     pick->lane->lane->process->run);
    add_parents(sheet, document, pick);
    add_callers(sheet, document, pick);
    return sheet;
}
