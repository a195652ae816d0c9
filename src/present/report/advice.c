#include "present/report/advice.h"

#include <math.h>

#include "present/report/host_evidence.h"
#include "present/report/hot_lines.h"
#include "present/report/mpi_evidence.h"
#include "present/report/remedies.h"
#include "present/scale/growth_evidence.h"
#include "present/words.h"
#include "trace/text.h"

/* "solve.c:7, in dgemm". */
static char *named_where(struct named_place place)
{
    g_autofree char *label = site_label(place.site);
    g_autofree char *entry = place.entry ? function_short_name(place.entry) : NULL;

    return g_strconcat(label, entry ? ", in " : NULL, entry, NULL);
}

static char *first_where(const struct finding *finding)
{
    const bool is_serial = finding->cause == CAUSE_SERIAL && !finding->profile;

    if (finding->place.site)
        return named_where(finding->place);
    if (finding->cause == CAUSE_INFLATION && finding->growth.line_share > 0)
        return site_label(finding->site);
    if (finding->cause == CAUSE_REPLICATED && finding->profile)
        return construct_title(finding->profile->kind, finding->site);
    if (is_serial && !finding->serial.before && !finding->serial.after)
        return g_strdup("no region");
    if (!finding->profile && (is_serial || finding->site->index != 0)) {
        g_autofree char *label = site_label(finding->site);

        return g_strdup_printf("%s%s %s", finding->is_spread ? "mostly " : "",
                               finding->stretch.before == NO_REGION ? "after" : "before",
                               finding->site->index ? label : "a region");
    }
    g_autofree char *title =
        finding->profile ? site_title(finding->profile) : g_strdup("serial code");

    return g_strconcat(finding->is_spread ? "mostly in " : "", title, NULL);
}

char *finding_where(const struct finding *finding)
{
    g_autofree char *first = first_where(finding);

    return finding->others ? g_strdup_printf("%s and %u more", first, finding->others->len)
                           : g_steal_pointer(&first);
}

/* Without a line, a site's name can fill the screen. */
static char *advice_with_others(const struct finding *finding)
{
    enum { OTHERS_NAMED = 3 };
    g_autofree char *advice = finding_advice(finding);
    GString *text = g_string_new(advice);
    size_t named = 0;

    for (size_t i = 0; i < finding_other_count(finding) && named < OTHERS_NAMED; i++) {
        const struct finding *other = finding_other(finding, i);
        g_autofree char *where =
            other->profile ? site_label(finding_line(other)) : first_where(other);

        if (finding_line(other)->file)
            g_string_append_printf(text, "%s%s", named++ == 0 ? " Likewise " : ", ", where);
    }
    if (named > 0)
        g_string_append(text, named < finding_other_count(finding) ? " and others." : ".");
    return g_string_free(text, FALSE);
}

static void append_site(GString *text, const char *before, const struct site *site,
                        const char *after)
{
    g_autofree char *label = site_label(site);

    g_string_append_printf(text, "%s%s%s", before, label, after);
}

static void explain_contention(GString *text, const struct finding *finding)
{
    if (finding->remedy == REMEDY_AVOID_ATOMIC) {
        g_string_printf(text, "Threads spend %s on atomic updates",
                        DURATION(finding->delay.atomic_ns));
        return;
    }
    g_string_printf(text, "Threads slept here %s, ", TIMES(finding->delay.sleeps));
    if (finding->remedy == REMEDY_SHORTEN_OWN_LOCK)
        g_string_append(text, "and together ran as much as one: they seem to take turns at a lock");
    else if (finding->remedy == REMEDY_SHORTEN_SAMPLED_LOCK)
        g_string_append_printf(text, "for %s in all, waiting for a lock outside OpenMP",
                               DURATION(finding->delay.asleep_ns));
    else
        g_string_append_printf(
            text, "for %s each, and spent %s in the kernel: the mark of a lock outside OpenMP",
            DURATION(finding->delay.asleep_ns / finding->delay.sleeps),
            DURATION(finding->delay.system_ns));
}

static void explain_blocked(GString *text, const struct finding *finding)
{
    const struct delay_evidence *delay = &finding->delay;

    g_string_printf(text, "Asleep for %s, %s of the time in %s code", DURATION(delay->asleep_ns),
                    PERCENT(delay->asleep_ns / MAX(delay->code_ns, 1)),
                    finding->profile ? "this" : "serial");
    if (delay->sleeps >= 2)
        g_string_append_printf(text, ", and about %s at a time",
                               DURATION(delay->asleep_ns / delay->sleeps));
}

static void explain_kernel(GString *text, const struct finding *finding)
{
    const struct delay_evidence *delay = &finding->delay;

    if (finding->remedy == REMEDY_KEEP_MEMORY || finding->remedy == REMEDY_REUSE_MEMORY) {
        g_string_printf(text, "%s page faults%s took %s", COUNT(delay->page_faults),
                        delay->is_allocating ? ", with allocating and freeing the pages," : "",
                        DURATION(delay->system_ns));
        return;
    }
    g_string_printf(text, "System calls%s took %s, %s of the time in %s code",
                    delay->may_be_huge_pages ? ", or faults on huge pages," : "",
                    DURATION(delay->system_ns), PERCENT(delay->system_ns / MAX(delay->code_ns, 1)),
                    finding->profile ? "this" : "serial");
}

static void explain_serial(GString *text, const struct serial_evidence *serial)
{
    const bool is_between = serial->after && serial->before;

    g_string_printf(text, "Serial for %s", DURATION(serial->mean_ns));
    if (serial->count > 1)
        g_string_append(text, " on average");
    if (serial->count > 1 && is_between)
        g_string_append_printf(text, ", %s%s,", TIMES(serial->count), ACROSS(serial->processes));
    if (is_between && serial->after->index == 0)
        g_string_append(text, " between regions");
    else if (is_between && serial->after == serial->before)
        g_string_append(text, " between runs of this region");
    else if (is_between)
        append_site(text, " after the region at ", serial->after, "");
    else if (serial->opens_process && serial->before)
        g_string_append(text, " at the start");
    else if (serial->closes_process && serial->after)
        g_string_append(text, " at the end");
    if (serial->name)
        append_site(text, ", mostly in \"", serial->name, "\"");
}

static void explain_limited(GString *text, const struct finding *finding)
{
    const struct limited_evidence *limited = &finding->limited;

    if (finding->remedy == REMEDY_MORE_SECTIONS)
        g_string_printf(text, "Only %.0f section%s for %.0f threads", limited->sections,
                        plural(limited->sections), limited->team_size);
    else if (finding->remedy == REMEDY_CREATE_TASKS_FIRST ||
             finding->remedy == REMEDY_SHARE_SOLO_WORK)
        g_string_printf(text, "One thread runs this alone while the others wait %s%s",
                        DURATION(finding->lost_ns),
                        finding->remedy == REMEDY_CREATE_TASKS_FIRST ? " for it to create tasks"
                                                                     : "");
    else if (limited->threads > 0)
        g_string_printf(text, "Its team has only %.3g of the %u threads", limited->team_size,
                        limited->threads);
    else
        g_string_printf(text, "Its team has only %.3g of its process's threads",
                        limited->team_size);
}

static void explain_imbalance(GString *text, const struct imbalance_evidence *imbalance,
                              const struct site_profile *site)
{
    const int decimals = imbalance->ratio < 1.15 ? 2 : 1;
    /* A region takes the name of every phase in it that has no line of its own. */
    g_autofree char *all = g_strdup_printf(
        "%s %s%s", COUNT(imbalance->phases),
        imbalance->phases > (double)site->count ? "phases" : "runs", ACROSS(site->processes));

    if (imbalance->varies) {
        g_string_printf(text,
                        "The busiest %s does %.*fx the mean work; which one varies over the %s",
                        site->site->is_teams ? "team" : "thread", decimals, imbalance->ratio, all);
        return;
    }
    g_string_printf(text, "%s %u does %.*fx the mean work",
                    site->site->is_teams ? "Team" : "Thread", imbalance->usual_thread, decimals,
                    imbalance->ratio);
    if (imbalance->phases > 1)
        g_string_append_printf(text, ", and the most in %s of %s", COUNT(imbalance->usual_phases),
                               all);
}

static void explain_lock(GString *text, const struct lock_evidence *lock)
{
    g_string_printf(text, "%s of waiting for the %s here", DURATION(lock->waited_ns),
                    lock->kind == KIND_ORDERED ? "turn" : "holder");
    if (lock->entering_ns > 0)
        g_string_append_printf(text, ", and %s to enter it %s", DURATION(lock->entering_ns),
                               TIMES(lock->entries));
}

static void explain_starved(GString *text, const struct starved_evidence *starved)
{
    g_string_assign(text, "No other task is ready while these run");
    if (starved->path_ns > 0)
        g_string_append_printf(
            text, ": parallelism is %.1f, and they are %s of a critical path of %s",
            starved->parallelism, PERCENT(starved->own_share), DURATION(starved->path_ns));
}

static void explain_too_fine(GString *text, const struct grain *grain,
                             const struct site_profile *site)
{
    g_string_printf(text, "%s %ss%s, each with %s of work and about %s of overhead",
                    COUNT(grain->count),
                    grain->kind == KIND_PARALLEL ? "region" : kind_name(grain->kind),
                    ACROSS(site->processes), DURATION(grain->work_ns), DURATION(grain->cost_ns));
}

char *finding_evidence(const struct finding *finding)
{
    GString *text = g_string_new(NULL);
    g_autofree char *callers = finding->site->index != 0 ? site_callers(finding->site) : NULL;

    switch (finding->cause) {
    case CAUSE_RANK_IMBALANCE:
        explain_ranks(text, finding);
        break;
    case CAUSE_MPI:
        explain_communication(text, finding);
        break;
    case CAUSE_CONTENTION:
        explain_contention(text, finding);
        break;
    case CAUSE_BLOCKED:
        explain_blocked(text, finding);
        break;
    case CAUSE_KERNEL:
        explain_kernel(text, finding);
        break;
    case CAUSE_SERIAL:
        explain_serial(text, &finding->serial);
        break;
    case CAUSE_LIMITED:
        explain_limited(text, finding);
        break;
    case CAUSE_IMBALANCE:
        explain_imbalance(text, &finding->imbalance, finding->profile);
        if (finding->remedy == REMEDY_ENOUGH_CHUNKS)
            g_string_append_printf(text, ": its %s iterations make only %.3g chunk%s",
                                   COUNT(finding->imbalance.iterations), finding->imbalance.chunks,
                                   plural(finding->imbalance.chunks));
        break;
    case CAUSE_LOCK:
        explain_lock(text, &finding->lock);
        break;
    case CAUSE_STARVED:
        explain_starved(text, &finding->starved);
        break;
    case CAUSE_TOO_FINE:
        explain_too_fine(text, &finding->too_fine, finding->profile);
        break;
    case CAUSE_INFLATION:
    case CAUSE_REPLICATED:
        explain_growth(text, finding);
        break;
    case CAUSE_QUOTA:
    case CAUSE_BINDING:
    case CAUSE_OVERSUBSCRIBED:
    case CAUSE_WAIT_POLICY:
    case CAUSE_PREEMPTED:
        explain_host(text, finding);
        break;
    case CAUSE_COUNT:
    case CAUSE_NONE:
        g_assert_not_reached();
    }
    g_string_append_c(text, '.');
    if (callers)
        g_string_append_printf(text, " Called from %s.", callers);
    return g_string_free(text, FALSE);
}

static struct interval gain_range(const struct finding *finding, const struct report *report)
{
    const double gain_ns = (double)finding->gain_ns;

    return (struct interval){
        llround(MAX(gain_ns - finding->gain_below_ns, 0)),
        llround(MIN(gain_ns + finding->gain_above_ns, (double)report_untraced_ns(report)))};
}

/* No fix leaves nothing to run. */
static struct word gain_percent(int64_t ns, const struct report *report)
{
    return word_percent(MIN((double)ns / (double)report_untraced_ns(report), 0.99));
}

/* In shares, which hold even where the tracer has slowed the program by more than is seen. */
static char *advice_with_range(const struct finding *finding, struct interval range,
                               const struct report *report)
{
    const double least_width_told = 0.1;
    g_autofree char *advice = advice_with_others(finding);

    if ((double)(range.end_ns - range.start_ns) <
        least_width_told * (double)report_untraced_ns(report))
        return g_steal_pointer(&advice);
    if (range.start_ns == 0)
        return g_strdup_printf("%s That may gain anything up to %s.", advice,
                               gain_percent(range.end_ns, report).text);
    return g_strdup_printf("%s That may gain from %s to %s.", advice,
                           gain_percent(range.start_ns, report).text,
                           gain_percent(range.end_ns, report).text);
}

void page_add_finding(struct page *page, const struct report *report, size_t index,
                      const struct finding *finding)
{
    g_autofree char *where = finding_where(finding);
    struct item *item = page_add_row(page, ITEM_FINDING, cause_label(finding->cause),
                                     DURATION(finding->gain_ns), where);

    item->finding.report = report;
    item->finding.figures = finding;
    item->finding.number = (unsigned)index + 1;
    item->share = (double)finding->gain_ns / (double)report_untraced_ns(report);
    item->finding.range = gain_range(finding, report);
    item->finding.percent = g_strdup(gain_percent(finding->gain_ns, report).text);
    item->finding.evidence = finding_evidence(finding);
    item->finding.hot = finding_hot_text(report, finding);
    item->finding.advice = advice_with_range(finding, item->finding.range, report);
}
