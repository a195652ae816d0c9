#include "analysis/scale/growth_cause.h"

#include <math.h>
#include <string.h>

#include "analysis/hot/hot.h"
#include "analysis/places.h"
#include "analysis/scale/series.h"
#include "trace/symbols/directives.h"

enum { LEAST_SAMPLES = 3, PAGE_BYTES = 4096 };
/* A process with less memory than this, its libraries included, works within the caches. */
static const double CACHED_BYTES = 24 << 20;
/* Two threads on one core each run at half their speed at worst. */
static const double MOST_GROWTH_BY_CORES = 2;
/* Counting waits for no memory, but gets the samples of a slow access that ends the loop's body. */
static const double COUNTING_WEIGHT = 0.1;

/* How a region's threads come by their part of its work. */
enum division { DIVISION_NONE, DIVISION_UNKNOWN, DIVISION_BY_RUNTIME };

static struct listing *source_of(const struct site *site, const struct report *report)
{
    return site->file ? directive_read_source(site->file, report->run->epoch_ns) : NULL;
}

static bool is_region_directive(const struct site *site, const struct report *report)
{
    struct listing *source = source_of(site, report);
    const bool is_directive = source && directive_is(source, site->line, "parallel");

    g_clear_pointer(&source, listing_free);
    return is_directive;
}

static enum division division_in_source(const struct site *region, const struct report *report)
{
    struct listing *source = source_of(region, report);
    enum division division = DIVISION_UNKNOWN;

    if (source && directive_is(source, region->line, "parallel")) {
        const unsigned end = listing_construct_end(source, region->line - 1) + 1;

        division = DIVISION_NONE;
        for (unsigned line = region->line; line <= end && division != DIVISION_BY_RUNTIME; line++) {
            if (directive_is(source, line, "for do loop workshare sections distribute"))
                division = DIVISION_BY_RUNTIME;
            else if (strstr(source->lines[line - 1].text, "omp_get_thread_num"))
                division = DIVISION_UNKNOWN;
        }
    }
    g_clear_pointer(&source, listing_free);
    return division;
}

/*
 * A region that is entered by a jump can have the line of some call. The stacks inside it then show
 * its directive.
 */
static const struct site *directive_of(const struct site *region, const struct report *report)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, region);

    if (lines->len == 0 || is_region_directive(region, report))
        return region;
    for (const struct site *at = hot_line_at(lines, 0)->site; at; at = at->parent) {
        if (places_compare(at, region) == 0)
            break;
        if (is_region_directive(at, report))
            return at;
    }
    return region;
}

static enum division division_of(struct site_at_step at, const struct site *directive)
{
    const enum division division = division_in_source(directive, at.report);

    /* The work of a loop that the trace shows is not its region's. */
    if (process_can_see(run_process(at.report->run, 0), CAPABILITY_STATIC_LOOPS))
        return division == DIVISION_BY_RUNTIME ? DIVISION_UNKNOWN : division;
    /* A barrier may end a loop in a function that the region calls. */
    return division == DIVISION_NONE && at.site->grains > 1.5 * at.site->team_threads
               ? DIVISION_UNKNOWN
               : division;
}

/* The pieces of work that ran here, however they were shared out; 0 if that is unknown. */
static double pieces(struct site_at_step at)
{
    const struct site_ledger *site = at.site;
    const double count = site->iterations > 0                  ? site->iterations
                         : site->profile.kind == KIND_PARALLEL ? site->nested_runs
                                                               : 0;

    return count * report_to_whole_run(at.report);
}

static bool is_near(double value, double expected, double factor)
{
    return value * factor >= expected && value <= expected * factor;
}

static bool explain_as_replicated(struct finding *finding, struct site_at_step first,
                                  struct site_at_step last)
{
    const struct growth_evidence *growth = &finding->growth;
    const double ratio = growth->last_ns / growth->first_ns;
    const double threads = (double)growth->last_threads / growth->first_threads;
    const double ranks = (double)last.report->per_rank->len / first.report->per_rank->len;

    if (!last.site) {
        finding->remedy = REMEDY_DIVIDE_AMONG_RANKS;
        return is_near(ratio, ranks, 1.25);
    }
    if (pieces(first) > 0 && pieces(last) >= 1.5 * pieces(first) &&
        (last.site->nested_runs > 0 || ranks > 1)) {
        finding->remedy =
            last.site->nested_runs > 0 ? REMEDY_DROP_OUTER_REGION : REMEDY_DIVIDE_AMONG_RANKS;
        return is_near(ratio, pieces(last) / pieces(first), 1.5);
    }
    if (last.site->profile.kind != KIND_PARALLEL)
        return false;
    const struct site *directive = directive_of(finding->site, last.report);
    const enum division division = division_of(last, directive);

    if (division == DIVISION_BY_RUNTIME ||
        !is_near(ratio, threads, division == DIVISION_NONE ? 1.3 : 1.15))
        return false;
    finding->remedy = division == DIVISION_NONE ? REMEDY_ADD_FOR : REMEDY_CHECK_DIVISION;
    finding->site = directive;
    return true;
}

static double line_time_ns(const GArray *lines, const struct site *site)
{
    for (size_t i = 0; i < lines->len; i++)
        if (places_compare(hot_line_at(lines, i)->site, site) == 0)
            return (double)hot_line_at(lines, i)->time_ns;
    return 0;
}

/* Whether the statement on the line matches; `otherwise` if its source is not at hand. */
static bool source_matches(const char *pattern, const struct site *line,
                           const struct report *report, bool otherwise)
{
    struct listing *source = line ? source_of(line, report) : NULL;
    bool matches = otherwise;

    if (source && line->line > 0 && line->line <= source->count)
        matches = g_regex_match_simple(
            pattern, source->lines[source->lines[line->line - 1].start].text, G_REGEX_RAW, 0);
    g_clear_pointer(&source, listing_free);
    return matches;
}

/* Whether the line steps a loop and no more: it has no body, element, pointer or call. */
static bool only_counts(const struct site *line, const struct report *report)
{
    static const char COUNTING[] = "^(for\\s*\\((?!.*->)[^][():]*\\)\\s*\\{?"
                                   "|(\\w+\\s*:\\s*)?do\\s+(\\d+\\s+)?\\w+\\s*=[^();]*"
                                   "|end\\s*do\\b.*)$";

    return source_matches(COUNTING, line, report, false);
}

/* Samples say how a site's time divides, and the timeline how much it is. */
static struct hot_line most_grown_line(struct finding *finding, const struct report *first,
                                       const struct report *last)
{
    struct growth_evidence *growth = &finding->growth;
    g_autoptr(GArray) before = hot_of_site(first->hot, finding->site);
    g_autoptr(GArray) after = hot_of_site(last->hot, finding->site);
    const double before_scale = growth->first_ns / fmax((double)hot_lines_time_ns(before), 1);
    const double after_scale = growth->last_ns / fmax((double)hot_lines_time_ns(after), 1);
    struct hot_line most = {0};
    double most_ns = 0;
    double most_weight = 0;

    for (size_t i = 0; i < after->len; i++) {
        const struct hot_line *line = hot_line_at(after, i);
        const double ns =
            (double)line->time_ns * after_scale - line_time_ns(before, line->site) * before_scale;

        if (line->samples < LEAST_SAMPLES || !line->site->file || ns <= most_weight)
            continue;
        const double weight = only_counts(line->site, last) ? COUNTING_WEIGHT * ns : ns;

        if (weight > most_weight) {
            most = *line;
            most_ns = ns;
            most_weight = weight;
        }
    }
    growth->line_share = MIN(most_ns / (growth->last_ns - growth->first_ns), 1);
    return most;
}

/* Whether the line assigns to an element, or through a pointer. */
static bool may_store(const struct site *line, const struct report *report)
{
    static const char STORE[] = "([])]|(->|\\.|\\*|%)\\w+)\\s*(\\+\\+|--|([-+*/|&^]|<<|>>)?=(?!=))"
                                "|(\\+\\+|--)\\s*\\w+(\\[|->|\\.)";

    return source_matches(STORE, line, report, true);
}

static double peak_bytes(const struct run *run)
{
    double pages = 0;

    for (size_t i = 0; i < run->processes->len; i++)
        pages += (double)MAX(run_process(run, i)->surroundings.gauges[GAUGE_PEAK_PAGES], 0);
    return pages * PAGE_BYTES;
}

static enum remedy remedy_for_inflation(const struct growth_evidence *growth,
                                        const struct hot_line *line, const struct report *report)
{
    const double ratio = growth->last_ns / growth->first_ns;
    const bool is_shared = report->threads > report->per_rank->len;

    if (is_shared && 2 * line->atomic_ns > line->time_ns)
        return REMEDY_AVOID_ATOMIC;
    /* A memory that is saturated delivers no less to a team than to one thread. */
    if (is_shared && ratio > 1.25 * growth->last_threads / growth->first_threads)
        return REMEDY_SEPARATE_WRITES;
    if (growth->peak_bytes == 0)
        return REMEDY_CHECK_MEMORY_USE;
    if (growth->peak_bytes >= CACHED_BYTES)
        return REMEDY_MOVE_LESS_MEMORY;
    return is_shared && (ratio > MOST_GROWTH_BY_CORES || may_store(line->site, report))
               ? REMEDY_SEPARATE_CACHED_WRITES
               : REMEDY_OWN_CORES;
}

void growth_explain(struct finding *finding, struct site_at_step first, struct site_at_step last)
{
    finding->cause = CAUSE_REPLICATED;
    if (explain_as_replicated(finding, first, last))
        return;
    const struct hot_line line = most_grown_line(finding, first.report, last.report);

    finding->cause = CAUSE_INFLATION;
    finding->growth.peak_bytes = peak_bytes(last.report->run);
    finding->remedy = remedy_for_inflation(&finding->growth, &line, last.report);
    if (line.site)
        finding->site = line.site;
}
