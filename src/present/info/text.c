#include <inttypes.h>
#include <stdio.h>

#include "present/info/overview.h"
#include "present/missing_lines.h"
#include "present/words.h"
#include "trace/text.h"

enum { SITES_SHOWN = 10, OPEN_SPANS_SHOWN = 8 };

static G_GNUC_PRINTF(2, 3) void print_fact(const char *label, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *shown = text_printable(text);
    printf("  %-10s %s\n", label, shown);
}

static void print_origin(const struct process *process)
{
    g_autoptr(GDateTime) start =
        g_date_time_new_from_unix_local(process->run->epoch_ns / 1000000000);
    g_autofree char *date = start ? g_date_time_format(start, "%F %T") : NULL;

    if (process->classic) {
        print_fact("format", "classic Omni tlog, which names no source lines");
    } else {
        print_fact("command", "%s",
                   process->command && *process->command ? process->command : process->program);
        print_fact("run", "%s, begun %s (%s)", process->name, date ? date : "?", process->run->id);
        print_fact("process", "%d on %s", process->pid,
                   process->host && *process->host ? process->host : "?");
    }
    if (process->rank >= 0)
        print_fact("rank", "%d", process->rank);
    if (process->runtime)
        print_fact("runtime", "%s",
                   process->swapped ? "libomp in place of libgomp" : process->runtime);
    for (guint i = 0; i < process->parameters->len; i++) {
        const struct parameter *parameter =
            &g_array_index(process->parameters, struct parameter, i);

        print_fact("parameter", "%s = %.15g", parameter->name, parameter->value);
    }
}

static void print_pauses(const struct process *process)
{
    int64_t paused_ns = 0;

    for (guint i = 0; i < process->pauses->len; i++) {
        const struct interval *pause = &g_array_index(process->pauses, struct interval, i);

        paused_ns += pause->end_ns - pause->start_ns;
    }
    g_autofree char *paused = text_duration(paused_ns);
    if (process->pauses->len > 0)
        print_fact("paused", "%u time%s, for %s in all", process->pauses->len,
                   plural(process->pauses->len), paused);
}

static void print_extent(const struct overview *overview)
{
    const struct process *process = overview->process;
    g_autofree char *duration = text_duration(process->end_ns - process->start_ns);
    g_autofree char *truncation = process_truncation_text(process);

    print_fact("duration", "%s%s", duration,
               process->out_of_sight
                   ? ", to its last event; this host cannot tell whether it is still running"
               : process->running ? " so far: it is still running"
               : process->end_is_unknown
                   ? ", to its last event; it died at an unknown time after that"
               : process->abrupt ? ", to an abrupt end"
                                 : "");
    if (process->exit.way == EXIT_WITH_SIGNAL)
        print_fact("exit", "killed by signal %d", process->exit.number);
    else if (process->exit.number != 0)
        print_fact("exit", "status %d", process->exit.number);
    if (process->cpus)
        print_fact("threads", "%u on %u CPU%s", process->lanes->len, process->cpus,
                   plural(process->cpus));
    else
        print_fact("threads", "%u", process->lanes->len);
    print_fact("regions", "%" PRIu64, overview->regions);
    print_fact("records", "%" PRIu64, overview->records);
    print_pauses(process);
    if (truncation)
        print_fact("timeline", "%s", truncation);
    if (truncation || process->totals_lost || process->damaged)
        print_fact("totals", "%s",
                   process->damaged       ? "cover only what could be read of a damaged file"
                   : process->totals_lost ? "cover only part of the run"
                                          : "cover the whole run");
}

static void print_total(enum kind kind, uint64_t count, int64_t total_ns, const char *more)
{
    g_autofree char *total = total_ns ? text_duration(total_ns) : g_strdup("-");

    printf("  %-10s %12" PRIu64 " %10s%s%s\n", kind_name(kind), count, total, *more ? "  " : "",
           more);
}

static void print_heading(const char *more)
{
    printf("\n  %-10s %12s %10s  %s\n", "kind", "count", "time", more);
}

static void print_kinds(const struct thread_overview *threads, size_t count, const char *heading)
{
    for (enum kind kind = KIND_NONE + 1; kind < KIND_COUNT; kind++) {
        uint64_t events = 0;
        double total_ns = 0;

        for (size_t i = 0; i < count && kind_has(kind, TRAIT_LISTED); i++) {
            events += threads[i].kinds[kind].count;
            total_ns += (double)threads[i].kinds[kind].total_ns;
        }
        if (events == 0 && total_ns == 0)
            continue;
        if (heading)
            print_heading(g_steal_pointer(&heading));
        print_total(kind, events, (int64_t)MIN(total_ns, 0x1p62), "");
    }
}

static void print_sites(const struct overview *overview, bool everything)
{
    const struct trace *trace = overview->process->run->trace;
    unsigned known = 0;
    g_autoptr(GPtrArray) sites = g_ptr_array_new();

    for (guint i = 0; i < overview->sites->len; i++) {
        const struct site_total *total = &g_array_index(overview->sites, struct site_total, i);
        const struct site *site = trace_site(trace, total->site);

        if (total->site == 0)
            continue;
        g_ptr_array_add(sites, (void *)site);
        if (known++ == 0)
            print_heading("at");
        if (known <= SITES_SHOWN || everything) {
            g_autofree char *description = site_description(site);

            print_total(total->kind, total->count, total->total_ns, description);
        }
    }
    if (known > SITES_SHOWN && !everything)
        printf("  and %u more: see --all\n", known - SITES_SHOWN);
    missing_lines_print(sites, "  ");
}

static char *where_is(const struct overview *overview, const struct span *span)
{
    return site_description(trace_site(overview->process->run->trace, span->site));
}

static void print_open_span(const struct overview *overview, const struct span *span)
{
    const struct holder *holder = overview_holder(overview, span);
    g_autofree char *where = where_is(overview, span);
    g_autofree char *doing = open_span_text(span, where);

    printf("    %s, for %s%s\n", doing, overview->process->end_is_unknown ? "at least " : "",
           DURATION(overview->process->end_ns - span->start));
    if (span_awaits_mutex(span) && holder) {
        g_autofree char *name = text_printable(holder->lane->name);
        g_autofree char *taken = where_is(overview, holder->span);

        printf("      held by %s, which took it%s%s\n", name, *taken ? " at " : "", taken);
    }
}

static void print_ending(const struct overview *overview, const struct thread_overview *thread,
                         bool everything)
{
    g_autoptr(GArray) open = lane_ending(thread->totals);
    g_autofree char *name = text_printable(thread->lane->name);
    unsigned hidden = 0;

    printf("  %s\n", name);
    for (guint i = 0; i < open->len; i++) {
        const struct span *span = &g_array_index(open, struct span, i);

        if (i < OPEN_SPANS_SHOWN || everything || kind_has(span->kind, TRAIT_MUTEX))
            print_open_span(overview, span);
        else
            hidden++;
    }
    if (hidden > 0)
        printf("    and %u more: see --all\n", hidden);
    if (open->len == 0)
        printf("    %s\n", no_open_span_text(thread->lane));
}

void overview_print(const struct overview *overview, bool everything)
{
    const struct process *process = overview->process;
    g_autofree char *path = text_printable(process->path);

    puts(path);
    print_origin(process);
    print_extent(overview);
    print_kinds(overview->threads, process->lanes->len, "over all threads");
    for (guint i = 0; everything && i < process->lanes->len; i++) {
        g_autofree char *name = text_printable(process_lane(process, i)->name);
        g_autofree char *heading = g_strconcat("on ", name, NULL);

        print_kinds(&overview->threads[i], 1, heading);
    }
    print_sites(overview, everything);
    if (!process->abrupt && !process->running)
        return;
    printf("\n  Where each thread %s, innermost first:\n",
           process->running ? "is" : "was at the end");
    for (guint i = 0; i < process->lanes->len; i++)
        print_ending(overview, &overview->threads[i], everything);
}
