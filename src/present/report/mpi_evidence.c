#include "present/report/mpi_evidence.h"

#include "present/words.h"
#include "trace/text.h"

enum { RANKS_IN_TEXT = 3, LARGEST_RATIO = 100 };

static void append_rank(GString *text, const struct process *process)
{
    g_autofree char *host = text_printable(process->host);

    g_string_append_printf(text, *host ? "%d on %s" : "%d%s", MAX(process->rank, 0), host);
}

void explain_ranks(GString *text, const struct finding *finding)
{
    const struct rank_evidence *ranks = &finding->ranks;
    const bool is_one = ranks->late[0].share >= 0.95;

    if (finding->remedy == REMEDY_BALANCE_RANKS_IF_WAITING) {
        append_rank(g_string_assign(text, "Rank "), ranks->late[0].process);
        g_string_append_printf(text, " spends %.1fx the mean time in parallel regions",
                               ranks->ratio);
        return;
    }
    g_autofree char *label = site_label(ranks->call);

    if (is_one)
        append_rank(g_string_assign(text, "Rank "), ranks->late[0].process);
    g_string_append(text, is_one ? " takes " : "Late ranks take ");
    if (ranks->ratio < LARGEST_RATIO)
        g_string_append_printf(text, "%.*fx as long here", ranks->ratio < 1.15 ? 2 : 1,
                               ranks->ratio);
    else
        g_string_append(text, "extra time here");
    g_string_append_printf(text, ", and others wait in %s at %s",
                           ranks->call->call ? ranks->call->call : "MPI", label);
    for (unsigned i = 0; !is_one && i < MIN(ranks->count, RANKS_IN_TEXT); i++) {
        append_rank(g_string_append(text, i == 0 ? ". They wait for rank " : ", "),
                    ranks->late[i].process);
        g_string_append_printf(text, " (%s)", PERCENT(ranks->late[i].share));
    }
    if (!is_one && ranks->count > RANKS_IN_TEXT)
        g_string_append_printf(text, ", and %s more", COUNT(ranks->count - RANKS_IN_TEXT));
}

void explain_communication(GString *text, const struct finding *finding)
{
    const struct communication_evidence *evidence = &finding->communication;

    g_string_printf(
        text, "%s call%s%s, of %s%s%s", COUNT(evidence->calls), plural(evidence->calls),
        ACROSS(finding->profile->processes), DURATION(evidence->mean_ns),
        evidence->calls > 1 ? " each" : "",
        finding->remedy == REMEDY_LOOK_FOR_LATE_RANK ? "" : " without the waiting for late ranks");
}

char *mpi_note_text(const struct note *note, const struct report *report)
{
    switch (note->mpi) {
    case MPI_NOTE_UNSEEN:
        return g_strdup("No MPI call was recorded, so waiting in MPI counts as work. For imbalance "
                        "between ranks: omptlog summary");
    case MPI_NOTE_TIMED_ONLY:
        return g_strdup(
            "MPI calls are timed, but waiting is not told from communicating. That takes an MPI "
            "that omptlog knows, recorded from MPI_Init on, as under omptlog run.");
    case MPI_NOTE_UNMATCHED:
        return g_strdup_printf("%s in MPI calls has no other end in the trace, as when a rank is "
                               "missing, killed or truncated. It may be waiting.",
                               DURATION(report->mpi_unmatched_ns));
    case MPI_NOTE_WALL_CLOCK:
        return g_strdup("No collective ties all the ranks' clocks together, so they are aligned by "
                        "the wall clock. Waits are off by as much as the hosts' clocks differ.");
    case MPI_NOTE_START_UP:
        return g_strdup_printf("MPI's start-up and shut-down take %s of the run.",
                               DURATION(report->mpi_start_up_ns));
    }
    g_assert_not_reached();
}

json_object *json_of_late_ranks(const struct finding *finding)
{
    json_object *list = json_object_new_array();

    for (unsigned i = 0; i < MIN(finding->ranks.count, LATE_RANKS_NAMED); i++) {
        json_object *rank = json_object_new_object();

        json_put(rank, "rank", json_object_new_int(finding->ranks.late[i].process->rank));
        json_put(rank, "host", json_of_text(finding->ranks.late[i].process->host));
        json_put(rank, "share", json_of_number(finding->ranks.late[i].share));
        json_object_array_add(list, rank);
    }
    return list;
}
