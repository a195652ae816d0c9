#include "analysis/losses/findings.h"

#include "analysis/hot/region_caller.h"
#include "analysis/losses/finders/finders.h"
#include "base/order.h"
#include "trace/symbols/listing.h"

int findings_by_gain(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;

    if (first->gain_ns != second->gain_ns)
        return first->gain_ns < second->gain_ns ? 1 : -1;
    return COMPARE(first->worst.start_ns, second->worst.start_ns);
}

/* A loss below this share of the time is small, and is told with others that have its cure. */
static const double SMALL_SHARE = 0.05;
/* However large they are, one cure is not spelled out more often than this. */
enum { MOST_WITH_ONE_CURE = 3 };

static void join(struct finding *sum, const struct finding *other, int64_t most_ns)
{
    if (!sum->others)
        sum->others = g_array_new(FALSE, FALSE, sizeof(struct finding));
    g_array_append_val(sum->others, *other);
    sum->lost_ns += other->lost_ns;
    sum->gain_below_ns += other->gain_below_ns;
    sum->gain_above_ns += other->gain_above_ns;
    sum->gain_ns = MIN(sum->gain_ns + other->gain_ns, most_ns);
}

/* The finding among those so far that another of its cure joins; NULL if that stands alone. */
static struct finding *find_company(const struct report *report, size_t count,
                                    const struct finding *finding)
{
    struct finding *last = NULL;
    unsigned alike = 0;

    for (size_t i = 0; i < count; i++) {
        struct finding *earlier = &g_array_index(report->findings, struct finding, i);

        if (earlier->cause == finding->cause && earlier->remedy == finding->remedy) {
            last = earlier;
            alike++;
        }
    }
    if (!last || last->others || alike >= MOST_WITH_ONE_CURE)
        return last;
    const bool is_small = (double)last->gain_ns < SMALL_SHARE * (double)report->covered_ns ||
                          !is_significant(report, (double)last->gain_ns);
    return is_small ? last : NULL;
}

/* They come largest first, so each that takes others in is the largest of them. */
static void join_alike(struct report *report)
{
    struct finding *all = (void *)report->findings->data;
    unsigned kept = 0;

    for (unsigned i = 0; i < report->findings->len; i++) {
        struct finding *company = find_company(report, kept, &all[i]);

        if (company)
            join(company, &all[i], report_untraced_ns(report));
        else
            all[kept++] = all[i];
    }
    g_array_set_size(report->findings, kept);
}

static void name_callers(struct report *report)
{
    for (unsigned i = 0; i < report->findings->len; i++) {
        struct finding *finding = &g_array_index(report->findings, struct finding, i);

        if (finding->profile && !finding->is_spread && !finding->stretch.is_known)
            finding->place = region_caller_find(report->hot, finding);
    }
}

static void clear_finding(void *data)
{
    g_clear_pointer(&((struct finding *)data)->others, g_array_unref);
}

void findings_make(struct report *report, struct ledger *sum)
{
    GArray *findings = report->findings;

    if (report_is_empty(report))
        return;
    report->host = host_of(report);
    report->listings =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)listing_free);
#define X(constant, key, label) find_##key(report, sum);
    FOR_EACH_CAUSE(X)
#undef X
    g_clear_pointer(&report->listings, g_hash_table_unref);
    name_callers(report);
    g_array_sort(findings, findings_by_gain);
    join_alike(report);
    g_array_set_clear_func(findings, clear_finding);
    g_array_sort(findings, findings_by_gain);
    while (findings->len > 0 &&
           !is_significant(report, (double)report_finding(report, findings->len - 1)->gain_ns))
        g_array_set_size(findings, findings->len - 1);
}
