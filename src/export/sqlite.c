/* Adds runs to a database as experiments. */
#include "export/database.h"
#include "export/details.h"
#include "export/export.h"
#include "export/lanes.h"
#include "export/rows.h"
#include "export/stack_rows.h"
#include "format/secrets.h"
#include "trace/dropped.h"
#include "trace/totals.h"

struct experiment {
    const struct export_job *job;
    struct database *database;
    int64_t id;
    GHashTable *sites; /* struct site -> its id */
    int64_t process;   /* the ids of those being written */
    int64_t thread;
    struct stack_rows *stack_rows; /* of that process */
    GHashTable *stacks;            /* the text of one of those -> its id */
};

static int64_t device_id(struct database *database, const char *name)
{
    if (!name)
        return 0;
    int64_t id = DATABASE_RUN(database, "SELECT id FROM devices WHERE name = ?", SQL_TEXT(name));
    return id ? id
              : DATABASE_RUN(database, "INSERT INTO devices (name) VALUES (?)", SQL_TEXT(name));
}

/* 0 until the site has been added. */
static int64_t known_site(const struct experiment *experiment, const struct site *site)
{
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(experiment->sites, site));
}

static void add_site(struct experiment *experiment, const struct site *site)
{
    int64_t parent = known_site(experiment, site->parent);
    int64_t device = device_id(experiment->database, site->device);
    int64_t id = DATABASE_RUN(
        experiment->database,
        "INSERT INTO sites (experiment, parent, name, device, file, line, function, module, "
        "address) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_INTEGER(experiment->id), SQL_OPTIONAL(parent, parent), SQL_TEXT(site_name_column(site)),
        SQL_OPTIONAL(device, device), SQL_TEXT(site->file), SQL_OPTIONAL(site->file, site->line),
        SQL_TEXT(site->function), SQL_TEXT(site->module),
        SQL_OPTIONAL(site->address, site->address));

    g_hash_table_insert(experiment->sites, (void *)site, GSIZE_TO_POINTER(id));
}

/* Adds the site on first use, after those above it. */
static int64_t site_id(struct experiment *experiment, uint32_t index)
{
    const struct site *site = trace_site(experiment->job->run->trace, index);
    int64_t id = known_site(experiment, site);
    GSList *missing = NULL;

    if (id)
        return id;
    for (const struct site *at = site; at && !known_site(experiment, at); at = at->parent)
        missing = g_slist_prepend(missing, (void *)at);
    for (; missing; missing = g_slist_delete_link(missing, missing))
        add_site(experiment, missing->data);
    return known_site(experiment, site);
}

#define DETAIL_NAME(constant, name, meaning) ", " name
#define DETAIL_PLACE(constant, name, meaning) ", ?"

static bool add_span(const struct row *row, void *context)
{
    // clang-format off
    static const char sql[] =
        "INSERT INTO spans (thread, kind, site, start_ns, duration_ns, self_ns, wait_ns, depth, "
        "cpu, cut, type" FOR_EACH_DETAIL(DETAIL_NAME) ") "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?" FOR_EACH_DETAIL(DETAIL_PLACE) ")";
    // clang-format on
    enum { FIRST_DETAIL = 11 };
    struct experiment *experiment = context;
    struct value values[FIRST_DETAIL + DETAIL_COUNT] = {
        SQL_INTEGER(experiment->thread),
        SQL_WORD(kind_name(row->span->kind)),
        SQL_INTEGER(site_id(experiment, row->span->site)),
        SQL_INTEGER(row->start_ns),
        SQL_INTEGER(row->duration_ns),
        SQL_INTEGER(row->self_ns),
        SQL_OPTIONAL(row->wait_ns >= 0, row->wait_ns),
        SQL_INTEGER(row->depth),
        SQL_OPTIONAL(row->cpu >= 0, row->cpu),
        SQL_WORD(row->cut),
        SQL_WORD(span_type(row->span)),
    };

    for (int i = 0; i < DETAIL_COUNT; i++)
        values[FIRST_DETAIL + i] = SQL_OPTIONAL(row->details.known[i], row->details.value[i]);
    database_run(experiment->database, sql, values, G_N_ELEMENTS(values));
    return database_ok(experiment->database);
}

static void add_totals(struct experiment *experiment, const struct lane *lane)
{
    struct lane_totals *totals = lane_totals_new(lane);

    for (unsigned i = 0; i < totals->sites->len; i++) {
        const struct site_total *total = &g_array_index(totals->sites, struct site_total, i);

        if (!kind_has(total->kind, TRAIT_LISTED))
            continue;
        DATABASE_RUN(experiment->database,
                     "INSERT INTO totals (thread, kind, site, count, total_ns, shortest_ns, "
                     "longest_ns) VALUES (?, ?, ?, ?, ?, ?, ?)",
                     SQL_INTEGER(experiment->thread), SQL_WORD(kind_name(total->kind)),
                     SQL_INTEGER(site_id(experiment, total->site)), SQL_INTEGER(total->count),
                     SQL_INTEGER(total->total_ns), SQL_INTEGER(total->shortest_ns),
                     SQL_INTEGER(total->longest_ns));
    }
    lane_totals_free(totals);
}

static void add_dropped(struct experiment *experiment, const struct lane *lane)
{
    const struct process *process = lane->process;
    g_autofree struct coarse_totals *all =
        process->dropped->len > 0 ? lane_coarse_totals(lane) : NULL;

#define TIME_IN(activity) SQL_INTEGER((int64_t)coarse_time_ns(&all[2 * i + 1], activity))
    for (unsigned i = 0; i < process->dropped->len; i++)
        DATABASE_RUN(experiment->database,
                     "INSERT INTO dropped (thread, start_ns, end_ns, work_ns, mutex_wait_ns, "
                     "barrier_ns, taskwait_ns, mpi_ns) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     SQL_INTEGER(experiment->thread),
                     SQL_INTEGER(process_dropped(process, i).start_ns),
                     SQL_INTEGER(process_dropped(process, i).end_ns), TIME_IN(ACTIVITY_WORK),
                     TIME_IN(ACTIVITY_MUTEX), TIME_IN(ACTIVITY_BARRIER), TIME_IN(ACTIVITY_TASKWAIT),
                     TIME_IN(ACTIVITY_MPI));
#undef TIME_IN
}

static int64_t stack_id(struct experiment *experiment, const struct stack_row *row)
{
    int64_t id = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(experiment->stacks, row->stack));

    if (id)
        return id;
    id = DATABASE_RUN(experiment->database,
                      "INSERT INTO stacks (process, file, line, function, module, calls) VALUES "
                      "(?, ?, ?, ?, ?, ?)",
                      SQL_INTEGER(experiment->process), SQL_TEXT(row->place.file),
                      SQL_OPTIONAL(row->place.file, row->place.line), SQL_TEXT(row->place.function),
                      SQL_TEXT(row->place.module), SQL_TEXT(row->stack));
    g_hash_table_insert(experiment->stacks, (void *)row->stack, GSIZE_TO_POINTER(id));
    return id;
}

static void add_stack_samples(struct experiment *experiment, const struct lane *lane)
{
    for (struct stack_row row; stack_rows_next(experiment->stack_rows, lane, INT64_MAX, &row);)
        DATABASE_RUN(experiment->database,
                     "INSERT INTO stack_samples (thread, stack, time_ns, weight_ns, asleep) "
                     "VALUES (?, ?, ?, ?, ?)",
                     SQL_INTEGER(experiment->thread), SQL_INTEGER(stack_id(experiment, &row)),
                     SQL_INTEGER(row.sample->time_ns), SQL_INTEGER(row.sample->weight_ns),
                     SQL_INTEGER(row.sample->is_asleep));
}

static bool add_thread(const struct lane *lane, void *context)
{
    struct experiment *experiment = context;

    experiment->thread = DATABASE_RUN(
        experiment->database,
        "INSERT INTO threads (process, number, name, tid, openmp, start_ns, end_ns) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        SQL_INTEGER(experiment->process), SQL_INTEGER(lane->number), SQL_TEXT(lane->name),
        SQL_OPTIONAL(lane->tid, lane->tid), SQL_INTEGER(lane_is_openmp(lane)),
        SQL_INTEGER(lane->start_ns), SQL_INTEGER(lane->end_ns));
    add_totals(experiment, lane);
    add_dropped(experiment, lane);
    add_stack_samples(experiment, lane);
    return database_ok(experiment->database) &&
           rows_read(experiment->job, lane, add_span, experiment);
}

static bool add_threads(struct experiment *experiment, struct process *process)
{
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);

    experiment->stacks = stacks;
    experiment->stack_rows = stack_rows_new(experiment->job, process);
    const bool were_added = lanes_visit(experiment->job, process, add_thread, experiment);

    stack_rows_free(experiment->stack_rows);
    return were_added;
}

/* The experiment takes each parameter from the first of its processes that sets it. */
static void add_parameter(struct experiment *experiment, const struct parameter *parameter)
{
    DATABASE_RUN(experiment->database,
                 "INSERT OR IGNORE INTO parameters (experiment, name, value) VALUES (?, ?, ?)",
                 SQL_INTEGER(experiment->id), SQL_TEXT(parameter->name),
                 SQL_REAL(parameter->value));
    DATABASE_RUN(experiment->database,
                 "INSERT OR IGNORE INTO process_parameters (process, name, value) VALUES (?, ?, ?)",
                 SQL_INTEGER(experiment->process), SQL_TEXT(parameter->name),
                 SQL_REAL(parameter->value));
}

static bool add_process(struct experiment *experiment, struct process *process)
{
    char command[MAX_TEXT_BYTES];

    /* A trace of omptlog 1.0 has it in clear. */
    secrets_mask_command(process->command, strlen(process->command), command, sizeof command);
    experiment->process = DATABASE_RUN(
        experiment->database,
        "INSERT INTO processes (experiment, rank, pid, host, program, command, start_ns, end_ns, "
        "window_start_ns, window_end_ns, truncated, abrupt) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_INTEGER(experiment->id), SQL_OPTIONAL(process->rank >= 0, process->rank),
        SQL_INTEGER(process->pid), SQL_TEXT(process->host), SQL_TEXT(process->program),
        SQL_TEXT(command), SQL_INTEGER(process->start_ns), SQL_INTEGER(process->end_ns),
        SQL_INTEGER(process->window.start_ns), SQL_INTEGER(process->window.end_ns),
        SQL_INTEGER(process->truncation != 0), SQL_INTEGER(process->abrupt));

    for (unsigned i = 0; i < process->parameters->len; i++)
        add_parameter(experiment, &g_array_index(process->parameters, struct parameter, i));
    for (unsigned i = 0; i < process->pauses->len; i++) {
        struct interval pause = g_array_index(process->pauses, struct interval, i);

        DATABASE_RUN(experiment->database,
                     "INSERT INTO pauses (process, start_ns, end_ns) VALUES (?, ?, ?)",
                     SQL_INTEGER(experiment->process), SQL_INTEGER(pause.start_ns),
                     SQL_INTEGER(pause.end_ns));
    }
    return add_threads(experiment, process);
}

/*
 * Launchers reuse job ids, and a run's start moves when a rank's file is missing. So a run is
 * known by any one of its processes.
 */
static int64_t find_experiment(struct database *database, const struct run *run)
{
    int64_t id = 0;

    for (unsigned i = 0; !id && i < run->processes->len; i++) {
        const struct process *process = run_process(run, i);

        id = DATABASE_RUN(database,
                          "SELECT e.id FROM experiments e JOIN processes p ON p.experiment = e.id "
                          "WHERE p.pid = ? AND e.epoch_ns + p.start_ns = ? AND p.host IS ? "
                          "AND e.run = ?",
                          SQL_INTEGER(process->pid), SQL_INTEGER(run->epoch_ns + process->start_ns),
                          SQL_TEXT(process->host), SQL_TEXT(run->id));
    }
    return id;
}

/* As when it was exported while still running, or before all its files had been gathered. */
static bool has_grown(struct database *database, int64_t id, const struct run *run)
{
    return DATABASE_RUN(database,
                        "SELECT (count(*), e.duration_ns) < (?, ?) FROM experiments e "
                        "JOIN processes p ON p.experiment = e.id WHERE e.id = ?",
                        SQL_INTEGER(run->processes->len), SQL_INTEGER(run->duration_ns),
                        SQL_INTEGER(id));
}

/* Returns a sentence on what became of the run. */
static char *add_run(const struct export_job *job, struct database *database, const struct run *run)
{
    const char *path = run_process(run, 0)->path;
    g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
    struct experiment experiment = {job, database, .sites = sites};
    int64_t earlier = find_experiment(database, run);

    if (earlier && !has_grown(database, earlier, run))
        return g_strdup_printf("%s is already there, as experiment %" G_GINT64_FORMAT, path,
                               earlier);
    if (earlier)
        DATABASE_RUN(database, "DELETE FROM experiments WHERE id = ?", SQL_INTEGER(earlier));
    experiment.id = DATABASE_RUN(
        database,
        "INSERT INTO experiments (id, name, run, epoch_ns, duration_ns) VALUES (?, ?, ?, ?, ?)",
        SQL_OPTIONAL(earlier, earlier), SQL_TEXT(run->name), SQL_TEXT(run->id),
        SQL_INTEGER(run->epoch_ns), SQL_INTEGER(run->duration_ns));
    for (unsigned i = 0; i < run->processes->len; i++)
        if (!add_process(&experiment, run_process(run, i)))
            break;
    return g_strdup_printf("%s %s experiment %" G_GINT64_FORMAT, path,
                           earlier ? "has grown, and replaces" : "is now", experiment.id);
}

bool export_sqlite(const struct export_job *job, GError **error)
{
    const struct trace *trace = job->run->trace;
    struct database *database = database_open(job);

    for (unsigned i = 0; i < trace->runs->len && database_ok(database) && !*job->stop; i++)
        g_ptr_array_add(job->notes, add_run(job, database, trace_run(trace, i)));
    return database_close(database, error);
}
