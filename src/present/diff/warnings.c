/* Which runs a comparison has left out, and what it does not cover. */
#include "present/diff/pages.h"
#include "present/words.h"

#define WARN(warnings, ...) g_ptr_array_add(warnings, g_strdup_printf(__VA_ARGS__))

static char *outcome_words(struct outcome outcome)
{
    if (outcome.running)
        return g_strdup("is unfinished");
    if (outcome.failure.way == EXIT_WITH_SIGNAL)
        return g_strdup_printf("was stopped by signal %d", outcome.failure.number);
    if (outcome.failure.way == EXIT_WITH_STATUS)
        return g_strdup_printf("exited with status %d", outcome.failure.number);
    return g_strdup(outcome.abrupt ? "ended abruptly" : "ended normally");
}

static void warn_of_failures(GPtrArray *warnings, const struct selection *selection,
                             const char *side)
{
    if (!selection->whole) {
        g_autofree char *how =
            outcome_words(outcome_of(selection->runs->pdata[selection->runs->len - 1]));

        WARN(warnings, "No run of %s reached its end, so there can be no verdict. The last %s.",
             side, how);
        return;
    }
    for (unsigned i = 0; i < selection->failed->len; i++) {
        const struct run *run = selection->failed->pdata[i];
        g_autofree char *how = outcome_words(outcome_of(run));

        WARN(warnings, "The run of %s %s, and is left out.", run_process(run, 0)->path, how);
    }
}

static void warn_of_limits(GPtrArray *warnings, const struct run_set *set, const char *side)
{
    static const char *const differences[UNLIKENESS_COUNT] = {
        [UNLIKE_BUILD] = "build",
        [UNLIKE_COMMAND] = "command",
        [UNLIKE_NAME] = "name",
        [UNLIKE_THREADS] = "thread count",
    };
    const struct selection *selection = &set->selection;

    for (int i = 0; i < UNLIKENESS_COUNT; i++)
        if (selection->unlike[i] > 0)
            WARN(warnings,
                 "%s also holds %u earlier run%s with another %s. Only the newest "
                 "group is compared.",
                 side, selection->unlike[i], plural(selection->unlike[i]), differences[i]);
    warn_of_failures(warnings, selection, side);
    if (selection->commands_vary)
        WARN(warnings,
             "In %s, one command gave the program other arguments in every run. "
             "They count as one experiment.",
             side);
    if (set->partial)
        WARN(warnings,
             "%s was truncated or paused: its classes and sites cover only its "
             "timeline. The verdict covers whole runs.",
             side);
    else if (set->estimated)
        WARN(warnings, "%s was truncated: its classes and sites are estimated for whole runs.",
             side);
}

static bool was_swapped(const struct run_set *set)
{
    return run_process(set->selection.runs->pdata[0], 0)->swapped;
}

char **diff_warnings(const struct comparison *comparison)
{
    GPtrArray *warnings = g_ptr_array_new();
    g_autofree char *usually = outcome_words(comparison->usual);

    warn_of_limits(warnings, comparison->old, "OLD");
    warn_of_limits(warnings, comparison->new, "NEW");
    if (was_swapped(comparison->old) != was_swapped(comparison->new))
        WARN(warnings,
             "Only %s ran on libomp in place of libgomp, so the change may be the runtime's. "
             "Record it again.",
             was_swapped(comparison->old) ? "OLD" : "NEW");
    if (!outcome_is_success(comparison->usual) && comparison->old->selection.whole &&
        comparison->new->selection.whole)
        WARN(warnings, "Every run that counts %s; that is taken as how the program ends.", usually);
    g_ptr_array_add(warnings, NULL);
    return (char **)g_ptr_array_free(warnings, FALSE);
}
