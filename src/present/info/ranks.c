#include "present/info/ranks.h"

#include <inttypes.h>
#include <stdio.h>

#include "present/words.h"
#include "trace/text.h"

enum { MOST_RANGES = 12, MOST_ABSENT_IN_JSON = 1024 };

/* "rank 3", or "ranks 0, 2-5". They are in order. */
static void append_ranks(GString *text, const GArray *list)
{
    const int *ranks = (const void *)list->data;
    unsigned first = 0;

    g_string_append(text, list->len > 1 ? "ranks " : "rank ");
    for (unsigned end = 1, ranges = 0; first < list->len && ranges < MOST_RANGES; first = end++) {
        while (end < list->len && ranks[end] <= ranks[end - 1] + 1)
            end++;
        g_string_append_printf(text, "%s%d", ranges++ ? ", " : "", ranks[first]);
        if (ranks[end - 1] > ranks[first])
            g_string_append_printf(text, "-%d", ranks[end - 1]);
    }
    if (first < list->len)
        g_string_append_printf(text, " and %u more", list->len - first);
}

static char *ending_text(const struct rank_ending *ending)
{
    const struct process *process = ending->process;
    const struct span *call = &ending->call;

    if (call->kind != KIND_MPI)
        return g_strdup(process->abrupt || process->running ? "outside MPI" : "exited");
    const struct site *site = trace_site(process->run->trace, call->site);
    g_autofree char *label = site_label(site);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s %s at %s", ending->polls ? "polling with" : "in",
                    site->call ? site->call : "MPI", label);
    if (ending->absent && ending->absent->len > 0) {
        append_ranks(g_string_append(text, "; "), ending->absent);
        g_string_append_printf(text, " %s not arrived", ending->absent->len > 1 ? "have" : "has");
    } else if (ending->absent) {
        g_string_append(text, "; every traced member has arrived");
    } else if (call->mpi.peer_plus_one) {
        g_string_append_printf(text, ", waiting for rank %" PRIu64, call->mpi.peer_plus_one - 1);
    }
    return g_string_free(text, FALSE);
}

void rank_endings_print(const GArray *endings)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) ranks =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);

    for (unsigned i = 0; i < endings->len; i++) {
        const struct rank_ending *ending = &g_array_index(endings, struct rank_ending, i);
        g_autofree char *text = ending_text(ending);
        GArray *alike = g_hash_table_lookup(ranks, text);
        const int rank = MAX(ending->process->rank, 0);

        if (!alike) {
            alike = g_array_new(FALSE, FALSE, sizeof(int));
            g_hash_table_insert(ranks, text, alike);
            g_ptr_array_add(texts, g_steal_pointer(&text));
        }
        if (alike->len == 0 || g_array_index(alike, int, alike->len - 1) != rank)
            g_array_append_val(alike, rank);
    }
    if (texts->len > 0)
        puts("\nThe ranks, as last seen:");
    for (unsigned i = 0; i < texts->len; i++) {
        g_autoptr(GString) who = g_string_new(NULL);

        append_ranks(who, g_hash_table_lookup(ranks, texts->pdata[i]));
        printf("  %s: %s\n", who->str, (const char *)texts->pdata[i]);
    }
}

static json_object *ending_json(const struct rank_ending *ending)
{
    const uint64_t peer_plus_one = ending->call.mpi.peer_plus_one;
    json_object *object = json_object_new_object();
    json_object *absent = ending->absent ? json_object_new_array() : NULL;

    for (unsigned i = 0; absent && i < MIN(ending->absent->len, MOST_ABSENT_IN_JSON); i++)
        json_object_array_add(absent, json_object_new_int(g_array_index(ending->absent, int, i)));
    json_put(object, "thread", json_of_count(ending->lane->number));
    json_add_code(object, trace_site(ending->process->run->trace, ending->call.site));
    json_put(object, "polling", json_object_new_boolean(ending->polls));
    json_put(object, "peer", peer_plus_one ? json_of_count(peer_plus_one - 1) : NULL);
    json_put(object, "not_arrived", absent);
    return object;
}

json_object *rank_endings_json(const GArray *endings, const struct process *process, unsigned *next)
{
    const struct rank_ending *all = (const void *)endings->data;
    json_object *list = json_object_new_array();

    for (; *next < endings->len && all[*next].process == process; ++*next)
        if (all[*next].call.kind == KIND_MPI)
            json_object_array_add(list, ending_json(&all[*next]));
    return list;
}
