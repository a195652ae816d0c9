/* omptlog dump: every record of a run as a line of text, in time order. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/order.h"
#include "cli/cli.h"
#include "present/words.h"
#include "trace/arguments.h"
#include "trace/merge.h"
#include "trace/samples/stack_text.h"
#include "trace/text.h"

enum { NS_PER_SECOND = 1000000000 };

static const char *const EDGES[] = {"begin", "end", "event", "acquire"};
static const char *const TASK_STATUSES[] = {"suspended", "complete", "detached"};

static gboolean everything;

struct labels {
    const struct trace *trace;
    GHashTable *lanes;
    GPtrArray *sites;   /* made on first need */
    GString *arguments; /* of the latest event */
};

static void print_seconds(int width, int64_t ns)
{
    printf("%*" PRId64 ".%09" PRId64, width, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

static void print_arguments(const struct event *event, GString *text)
{
    const struct span *span = event->span;

    g_string_truncate(text, 0);
    for (int i = 0; i < SPAN_ARGUMENTS; i++) {
        const struct argument_info *info = argument_info(span_argument(span, i));

        if (!span_has_argument(span, i, event->lane->process))
            continue;
        g_string_append_c(text, ' ');
        if (info->form != FORM_FLAGS)
            g_string_append_c(g_string_append(text, info->key), '=');
        span_append_argument(text, span, i);
    }
    fputs(text->str, stdout);
}

static void print_outcome(const struct event *event)
{
    const struct span *span = event->span;

    fputs(event->edge == EDGE_END ? " took=" : " waited=", stdout);
    print_seconds(0,
                  (event->edge == EDGE_END ? event->time_ns : span->mutex.acquired) - span->start);
    if (event->edge != EDGE_END)
        return;
    if (span->flags & SPAN_UNFINISHED)
        fputs(" [open: never ended]", stdout);
    else if (span->flags & SPAN_GOES_ON)
        fputs(" [open: goes on]", stdout);
    else if (span->kind == KIND_TASK && span->task.status < G_N_ELEMENTS(TASK_STATUSES))
        printf(" status=%s", TASK_STATUSES[span->task.status]);
}

static const char *description_of(struct labels *labels, uint32_t site)
{
    void **description = &labels->sites->pdata[site];

    if (!*description)
        *description = site_description(trace_site(labels->trace, site));
    return *description;
}

static void print_event(struct labels *labels, const struct event *event)
{
    const struct span *span = event->span;
    const char *description = description_of(labels, span->site);

    print_seconds(3, event->time_ns);
    printf("  %s  %-7s %s%s%s", (const char *)g_hash_table_lookup(labels->lanes, event->lane),
           EDGES[event->edge], kind_name(span->kind), *description ? " " : "", description);
    if (event->edge == EDGE_END || event->edge == EDGE_ACQUIRED) {
        print_outcome(event);
    } else {
        print_arguments(event, labels->arguments);
        if (span->flags & SPAN_BEGAN_EARLIER)
            fputs(" [began earlier]", stdout);
    }
    putchar('\n');
}

/* Padded to the widest, unless that is very wide. */
static void label_lanes(GHashTable *labels, const struct run *run)
{
    enum { WIDEST = 32 };
    GHashTableIter each;
    int width = 0;

    for (guint i = 0; i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        for (guint j = 0; j < process->lanes->len; j++) {
            char *label = lane_title(process_lane(process, j));

            g_hash_table_insert(labels, process_lane(process, j), label);
            width = MAX(width, MIN(text_columns(label), WIDEST));
        }
    }
    g_hash_table_iter_init(&each, labels);
    for (void *label; g_hash_table_iter_next(&each, NULL, &label);)
        g_hash_table_iter_replace(&each, g_strdup_printf("%s%*s", (const char *)label,
                                                         MAX(width - text_columns(label), 0), ""));
}

static bool is_housekeeping(enum kind kind)
{
    return kind == KIND_FLUSH || kind_has(kind, TRAIT_KERNEL);
}

static int latest_first(const void *a, const void *b)
{
    const struct stack_sample *left = a;
    const struct stack_sample *right = b;

    return COMPARE(right->time_ns, left->time_ns);
}

/* The run's stack samples in the range, latest first. They point into those added to `owners`. */
static GArray *read_samples(const struct run *run, struct interval range, GPtrArray *owners)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct stack_sample));

    for (guint i = 0; everything && i < run->processes->len; i++) {
        struct samples *samples = process_read_samples(run_process(run, i));

        g_ptr_array_add(owners, samples);
        for (size_t j = 0; j < samples->count + samples->outside_count; j++) {
            const struct stack_sample *sample =
                j < samples->count ? &samples->all[j] : &samples->outside[j - samples->count];

            if (sample->time_ns >= range.start_ns && sample->time_ns < range.end_ns)
                g_array_append_val(all, *sample);
        }
    }
    g_array_sort(all, latest_first);
    return all;
}

static void print_samples_before(const struct labels *labels, GArray *samples, int64_t time_ns)
{
    for (; samples->len > 0 && !ferror(stdout); g_array_set_size(samples, samples->len - 1)) {
        const struct stack_sample *sample =
            &g_array_index(samples, struct stack_sample, samples->len - 1);

        if (sample->time_ns >= time_ns)
            return;
        g_autofree char *stack = stack_text(sample->frame);

        print_seconds(3, sample->time_ns);
        printf("  %s  %-7s stack weight=",
               sample->lane ? (const char *)g_hash_table_lookup(labels->lanes, sample->lane)
                            : "outside OpenMP",
               EDGES[EDGE_INSTANT]);
        print_seconds(0, sample->weight_ns);
        printf(" %s %s\n", sample->is_asleep ? "asleep" : "running", stack);
    }
}

static void dump_run(const struct run *run, struct interval range)
{
    g_autoptr(GHashTable) lanes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) sites = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) arguments = g_string_new(NULL);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)samples_free);
    g_autoptr(GArray) samples = read_samples(run, range, owners);
    struct labels labels = {run->trace, lanes, sites, arguments};
    struct merge *merge = merge_run(run, range.start_ns, range.end_ns);
    struct event event;

    g_ptr_array_set_size(sites, (int)run->trace->sites->len);
    label_lanes(labels.lanes, run);
    cli_say_truncation(run);
    while (!ferror(stdout) && merge_next(merge, &event)) {
        print_samples_before(&labels, samples, event.time_ns);
        if (everything || !is_housekeeping(event.span->kind))
            print_event(&labels, &event);
    }
    print_samples_before(&labels, samples, INT64_MAX);
    merge_free(merge);
}

static int run_dump(const struct invocation *invocation)
{
    struct trace *trace = cli_open(invocation->operands[0]);

    if (!trace)
        return EXIT_UNUSABLE;
    const struct run *run = cli_newest_run(trace);
    bool in_range = cli_check_range(invocation, run);

    if (in_range)
        dump_run(run, invocation->range);
    cli_close(trace);
    return in_range ? EXIT_OK : EXIT_USAGE;
}

static const GOptionEntry OPTIONS[] = {
    {"all", 0, 0, G_OPTION_ARG_NONE, &everything,
     "Add stack and scheduler samples, and the tracer's pauses", NULL},
    {0},
};

const struct command DUMP_COMMAND = {
    .name = "dump",
    .summary = "Print every event in time order, with its source line",
    .operands = "[TRACE]",
    .max_operands = 1,
    .options = OPTIONS,
    .takes_range = true,
    .details = "Each line has the seconds since the start of the run, the thread, one of begin,\n"
               "acquire, end and event, the kind, its site, and its figures as KEY=VALUE.\n",
    .examples = "  omptlog dump app.tlog | less\n"
                "  omptlog dump --from 250ms --to 251ms app.tlog\n"
                "  omptlog dump | grep 'begin *chunk'\n",
    .run = run_dump,
};
