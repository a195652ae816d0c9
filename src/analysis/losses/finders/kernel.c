#include "analysis/hot/hot.h"
#include "analysis/losses/finders/finders.h"

/* Without page faults to bear it out, less system time than this may be chance. */
enum { FEW_TICKS_NS = 20000000 };

/* The site is NULL for serial code. */
struct kernel_loss {
    struct loss loss;
    struct delay_evidence evidence;
    const struct site_ledger *site;
    const struct stretch *stretch;
};

/* System time errs low, and what it misses on one thread looks like more work. Samples tell. */
static void take_seeming_imbalance(struct loss *loss, const struct report *report,
                                   struct site_ledger *site)
{
    const struct hot_line awaited =
        hot_tally_total(hot_tally_awaited(report->hot, site->profile.site));
    const double share = (double)awaited.kernel_ns / (double)MAX(awaited.time_ns, 1);
    const double known_ns = MAX((double)site->profile.time_ns[CLASS_KERNEL] - site->system_ns, 0);
    const double imbalance_ns = (double)site->losses[CAUSE_IMBALANCE].lost_ns;
    const double missed_ns = share * (imbalance_ns + known_ns) - known_ns;

    if (missed_ns > 0)
        loss_take(loss, &site->losses[CAUSE_IMBALANCE], missed_ns / imbalance_ns);
}

static struct kernel_loss take_loss(const struct report *report, struct ledger *sum,
                                    struct site_ledger *site)
{
    struct kernel_loss taken = {site->losses[CAUSE_KERNEL], site_delays(site)};

    if (site == sum->outside) {
        taken.stretch = take_idle_in_serial_code(&taken.loss, sum, CLASS_KERNEL);
    } else if (taken.loss.lost_ns > 0) {
        taken.site = site;
        take_idle_beside(&taken.loss, site, site->system_ns);
        take_seeming_imbalance(&taken.loss, report, site);
    }
    return taken;
}

static struct finding *add(struct report *report, const struct kernel_loss *kernel,
                           enum remedy remedy)
{
    struct finding *finding = finding_add(report, CAUSE_KERNEL, kernel->site, &kernel->loss);

    if (!finding)
        return NULL;
    finding->estimate = true;
    finding->delay = kernel->evidence;
    finding->remedy = remedy;
    if (kernel->stretch)
        finding_place_beside(finding, report, kernel->stretch);
    return finding;
}

static struct site_ledger *site_or_serial_code(const struct report *report, struct ledger *sum,
                                               size_t index)
{
    return index < report->sites->len ? report_site_ledger(report, index) : sum->outside;
}

static bool may_have_huge_faults(const struct site_ledger *site)
{
    return !site_has_page_faults(site) && site->system_ns <= site->page_faults * HUGE_PAGE_FAULT_NS;
}

/* Every page faults once, whatever the program does. This says whether that is all there was. */
struct first_touch {
    bool of_small_pages;
    bool of_huge_pages;
};

static struct first_touch judge_first_touch(const struct report *report, struct ledger *sum)
{
    /* The most that a small page's worth of a huge one takes. */
    const double clearing_ns = HUGE_PAGE_FAULT_NS / 512.0;
    double pages = 0;
    double faults = 0;
    double huge_ns = 0;

    for (size_t i = 0; i < report->run->processes->len; i++)
        pages += (double)MAX(run_process(report->run, i)->surroundings.gauges[GAUGE_PEAK_PAGES], 0);
    for (size_t i = 0; i <= report->sites->len; i++) {
        const struct site_ledger *site = site_or_serial_code(report, sum, i);

        faults += site->page_faults;
        huge_ns += may_have_huge_faults(site) ? site->system_ns : 0;
    }
    return (struct first_touch){faults < 2 * pages, huge_ns < pages * clearing_ns};
}

static bool kernel_time_is_for(const struct report *report, const struct site_ledger *site,
                               enum chore chore)
{
    const struct hot_tally *tally = hot_tally_of_site(report->hot, site->profile.site);

    return 2 * hot_tally_chore(tally, chore).kernel_ns > hot_tally_total(tally).kernel_ns;
}

/* The clocks of system time err low, so samples find more of `free` returning pages than they do.
 */
static void take_serial_allocation(struct kernel_loss *faults, const struct report *report,
                                   struct ledger *sum)
{
    size_t position = 0;

    for (struct stretch *stretch; (stretch = id_table_next(&sum->stretches, &position));) {
        const struct hot_tally *tally =
            hot_tally_of_stretch(report->hot, stretch->after, stretch->before);
        const double share = (double)hot_tally_chore(tally, CHORE_MEMORY).kernel_ns /
                             (double)MAX(hot_tally_total(tally).time_ns, 1);
        const double ns = share * stretch->duration_ns - stretch->explained_ns;

        if (ns <= 0)
            continue;
        loss_take(&faults->loss, &stretch->loss,
                  ns / (stretch->duration_ns - stretch->explained_ns));
        /* The others' idle time is not all: the thread that ran gains it too. */
        loss_add(&faults->loss, (int64_t)ns, 1.0 / report->threads);
        stretch->explained_ns += ns;
        faults->evidence.system_ns += ns;
        faults->evidence.is_allocating = true;
    }
}

/* Memory is freed in one place and faulted in at many, so page faults are one finding. */
void find_kernel(struct report *report, struct ledger *sum)
{
    const struct first_touch first = judge_first_touch(report, sum);
    struct kernel_loss faults = {0};
    struct instance worst = {0}; /* at the site that the finding names */
    double most_faults = 0;

    for (size_t i = 0; i <= report->sites->len; i++) {
        struct site_ledger *site = site_or_serial_code(report, sum, i);

        if ((first.of_small_pages && site_has_page_faults(site)) ||
            (first.of_huge_pages && may_have_huge_faults(site))) {
            report->first_touch_ns += site->system_ns;
            continue;
        }
        if (!site_has_page_faults(site) && site->system_ns < FEW_TICKS_NS)
            continue;
        struct kernel_loss own = take_loss(report, sum, site);
        if (!site_has_page_faults(site) && !kernel_time_is_for(report, site, CHORE_MEMORY)) {
            own.evidence.may_be_huge_pages = may_have_huge_faults(site);
            add(report, &own,
                kernel_time_is_for(report, site, CHORE_LOADING) ? REMEDY_LOAD_LESS
                                                                : REMEDY_FEWER_CALLS);
            continue;
        }
        loss_merge(&faults.loss, &own.loss, 1);
        faults.evidence.system_ns += site->system_ns;
        faults.evidence.page_faults += site->page_faults;
        faults.evidence.is_allocating |= !site_has_page_faults(site);
        if (site->page_faults > most_faults) {
            most_faults = site->page_faults;
            faults.site = own.site;
            faults.stretch = own.stretch;
            worst = own.loss.worst;
        }
    }
    if (is_worth_adding(report, &faults.loss))
        take_serial_allocation(&faults, report, sum);
    if (worst.lane)
        faults.loss.worst = worst;
    const bool is_tuned =
        surroundings_variable(&report->host.process->surroundings, "MALLOC_TRIM_THRESHOLD_");
    struct finding *finding =
        add(report, &faults, is_tuned ? REMEDY_REUSE_MEMORY : REMEDY_KEEP_MEMORY);

    if (finding)
        finding->is_spread = most_faults < 0.9 * faults.evidence.page_faults;
}
