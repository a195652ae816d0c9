#include "present/scale/growth_evidence.h"

#include "present/words.h"

static char *reason_text(const struct finding *finding)
{
    const double megabytes = finding->growth.peak_bytes / 1e6;

    switch (finding->remedy) {
    case REMEDY_ADD_FOR:
        return g_strdup("Nothing in the region shares it out, so every thread does all of it");
    case REMEDY_CHECK_DIVISION:
        return g_strdup("Each thread takes as long as one alone, so likely does all of it");
    case REMEDY_DROP_OUTER_REGION:
        return g_strdup("Every thread of a team around it runs all of it");
    case REMEDY_DIVIDE_AMONG_RANKS:
        return g_strdup(finding->profile
                            ? "Every rank runs all of it"
                            : "Each rank takes as long as before, so likely does all of it");
    case REMEDY_AVOID_ATOMIC:
        return g_strdup("The threads take turns at an atomic update");
    case REMEDY_SEPARATE_WRITES:
        return g_strdup("A lack of bandwidth would not make the team slower than one thread, so "
                        "they likely write to the same cache lines (false sharing)");
    case REMEDY_SEPARATE_CACHED_WRITES:
        return g_strdup_printf("The program's %.0f MB fit in the caches, so the threads likely "
                               "write to the same cache lines (false sharing)",
                               megabytes);
    case REMEDY_MOVE_LESS_MEMORY:
        return g_strdup_printf("With %s MB in use, it likely streams through memory, whose "
                               "bandwidth the threads share",
                               COUNT(megabytes));
    case REMEDY_OWN_CORES:
        return g_strdup("It does not seem to depend on memory, so the threads likely share cores, "
                        "or these slow down when more are busy");
    default:
        return g_strdup("The trace cannot tell false sharing from a lack of memory bandwidth");
    }
}

void explain_growth(GString *text, const struct finding *finding)
{
    const struct growth_evidence *growth = &finding->growth;
    g_autofree char *site = finding->profile ? site_title(finding->profile) : NULL;
    g_autofree char *reason = reason_text(finding);

    if (growth->line_share > 0)
        g_string_printf(text, "The work of %s", site ? site : "the code outside regions");
    else
        g_string_assign(text, "Its work");
    g_string_append_printf(text, " grows %.1fx, from %s on %u thread%s to %s on %u",
                           growth->last_ns / growth->first_ns, DURATION(growth->first_ns),
                           growth->first_threads, plural(growth->first_threads),
                           DURATION(growth->last_ns), growth->last_threads);
    if (growth->line_share > 0)
        g_string_append_printf(text, ", and %s of that is at this line",
                               PERCENT(growth->line_share));
    g_string_append_printf(text, ". %s", reason);
}
