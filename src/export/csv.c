/* CSV as in RFC 4180, in UTF-8: one row for each span, dropped stretch and stack sample. */
#include <string.h>

#include "export/details.h"
#include "export/export.h"
#include "export/lanes.h"
#include "export/rows.h"
#include "export/stack_rows.h"
#include "export/stream.h"

enum { SECOND_DECIMALS = 9 };
enum { UNUSED_COLUMNS = 5 + DETAIL_COUNT }; /* from wait_s on, of a row that is no span */

struct csv {
    const struct export_job *job;
    FILE *out;
    GString *lane_fields;
    char **site_fields;        /* by site, made on first use */
    struct stack_rows *stacks; /* of the process */
};

static void append_field(GString *fields, const char *text)
{
    g_autofree char *valid = export_text(text ? text : "");

    if (*valid) {
        char first = valid[strspn(valid, " \t\r\n")];

        g_string_append_c(fields, '"');
        /* A spreadsheet runs a field that starts like a formula, quoted or not. */
        if (first && strchr("=+-@", first))
            g_string_append_c(fields, '\'');
        for (const char *at = valid; *at; at++) {
            if (*at == '"')
                g_string_append_c(fields, '"');
            g_string_append_c(fields, *at);
        }
        g_string_append_c(fields, '"');
    }
    g_string_append_c(fields, ',');
}

static char *site_fields(const struct site *site)
{
    GString *fields = g_string_new(",");

    append_field(fields, site_name_column(site));
    append_field(fields, site->device);
    append_field(fields, site->file);
    if (site->file)
        g_string_append_printf(fields, "%u", site->line);
    g_string_append_c(fields, ',');
    append_field(fields, site->function);
    append_field(fields, site->module);
    if (site->address)
        g_string_append_printf(fields, "0x%" G_GINT64_MODIFIER "x", site->address);
    return g_string_free(fields, FALSE);
}

static void put_number(FILE *out, bool known, int64_t value, int decimals)
{
    putc_unlocked(',', out);
    if (known)
        stream_put_fixed(out, value, decimals);
}

static void put_word(FILE *out, const char *word)
{
    putc_unlocked(',', out);
    if (word)
        fputs_unlocked(word, out);
}

static bool write_row(const struct row *row, void *context)
{
    struct csv *csv = context;
    FILE *out = csv->out;
    char **site = &csv->site_fields[row->span->site];

    if (!*site)
        *site = site_fields(trace_site(csv->job->run->trace, row->span->site));
    fputs_unlocked(csv->lane_fields->str, out);
    fputs_unlocked(kind_name(row->span->kind), out);
    fputs_unlocked(*site, out);
    put_number(out, true, row->start_ns, SECOND_DECIMALS);
    put_number(out, true, row->duration_ns, SECOND_DECIMALS);
    put_number(out, true, row->self_ns, SECOND_DECIMALS);
    put_number(out, row->wait_ns >= 0, row->wait_ns, SECOND_DECIMALS);
    put_number(out, true, row->depth, 0);
    put_number(out, row->cpu >= 0, row->cpu, 0);
    put_word(out, row->cut);
    put_word(out, span_type(row->span));
    for (int i = 0; i < DETAIL_COUNT; i++)
        put_number(out, row->details.known[i], row->details.value[i], 0);
    fputs_unlocked(",,,\r\n", out);
    return !ferror_unlocked(out);
}

static void write_dropped_rows(const struct csv *csv, const struct process *process)
{
    const struct interval range = {csv->job->from_ns, csv->job->to_ns};
    g_autofree char *site = site_fields(&(struct site){0});

    for (unsigned i = 0; i < process->dropped->len; i++) {
        const struct interval dropped = g_array_index(process->dropped, struct interval, i);

        if (interval_overlap_ns(dropped, range) == 0)
            continue;
        fprintf(csv->out, "%sdropped%s", csv->lane_fields->str, site);
        put_number(csv->out, true, MAX(dropped.start_ns, range.start_ns), SECOND_DECIMALS);
        put_number(csv->out, true, interval_overlap_ns(dropped, range), SECOND_DECIMALS);
        put_number(csv->out, true, 0, SECOND_DECIMALS);
        for (int column = 0; column < UNUSED_COLUMNS; column++)
            put_word(csv->out, NULL);
        fputs(",,,\r\n", csv->out);
    }
}

static void write_stack_row(const struct csv *csv, const struct stack_row *row)
{
    g_autofree char *site = site_fields(&row->place);
    g_autoptr(GString) stack = g_string_new(",");
    FILE *out = csv->out;

    fprintf(out, "%s" STACK_KIND "%s", csv->lane_fields->str, site);
    put_number(out, true, row->sample->time_ns, SECOND_DECIMALS);
    put_number(out, true, 0, SECOND_DECIMALS);
    put_number(out, true, 0, SECOND_DECIMALS);
    for (int i = 0; i < UNUSED_COLUMNS; i++)
        put_word(out, NULL);
    put_number(out, true, row->sample->weight_ns, SECOND_DECIMALS);
    put_number(out, true, row->sample->is_asleep, 0);
    append_field(stack, row->stack);
    fprintf(out, "%s\r\n", g_string_truncate(stack, stack->len - 1)->str);
}

static bool write_lane(const struct lane *lane, void *context)
{
    struct csv *csv = context;

    g_string_truncate(csv->lane_fields, 0);
    if (lane->process->rank >= 0)
        g_string_append_printf(csv->lane_fields, "%d", lane->process->rank);
    g_string_append_printf(csv->lane_fields, ",%d,%u,", lane->process->pid, lane->number);
    append_field(csv->lane_fields, lane->name);
    if (!rows_read(csv->job, lane, write_row, csv))
        return false;
    write_dropped_rows(csv, lane->process);
    for (struct stack_row row; stack_rows_next(csv->stacks, lane, INT64_MAX, &row);)
        write_stack_row(csv, &row);
    return !ferror_unlocked(csv->out);
}

static bool write_run(const void *context, FILE *out)
{
    const struct export_job *job = context;
    unsigned sites = job->run->trace->sites->len;
    struct csv csv = {job, out, g_string_new(NULL), g_new0(char *, sites)};
    bool ok = true;

    fputs("rank,pid,thread,thread_name,kind,name,device,file,line,function,module,address,"
          "start_s,duration_s,self_s,wait_s,depth,cpu,cut,type",
          out);
    for (int i = 0; i < DETAIL_COUNT; i++)
        put_word(out, DETAILS[i].name);
    fputs(",weight_s,asleep,stack\r\n", out);
    for (unsigned i = 0; ok && i < job->run->processes->len; i++) {
        csv.stacks = stack_rows_new(job, run_process(job->run, i));
        ok = lanes_visit(job, run_process(job->run, i), write_lane, &csv);
        stack_rows_free(csv.stacks);
    }

    for (unsigned i = 0; i < sites; i++)
        g_free(csv.site_fields[i]);
    g_free(csv.site_fields);
    g_string_free(csv.lane_fields, TRUE);
    return ok;
}

bool export_csv(const struct export_job *job, GError **error)
{
    return stream_write(job, write_run, error);
}
