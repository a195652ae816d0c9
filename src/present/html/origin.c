/* What was run, where and when: whoever is sent the page did not start it. */
#include <string.h>

#include "format/secrets.h"
#include "present/html/parts.h"
#include "trace/text.h"

void html_add_origin(struct html *html, const struct run *run, const char *side)
{
    const struct process *process = run_process(run, 0);
    g_autoptr(GDateTime) begun = g_date_time_new_from_unix_utc(run->epoch_ns / 1000000000);
    g_autofree char *date = begun ? g_date_time_format(begun, "%F %R UTC") : NULL;
    g_autofree char *host = text_printable(process->host);
    char masked[MAX_TEXT_BYTES];

    /* A trace of omptlog 1.0 has it in clear. */
    secrets_mask_command(process->command, strlen(process->command), masked, sizeof masked);
    g_autofree char *command = text_printable(masked);

    html_put(html, "<p class=\"facts origin\">");
    if (side)
        html_put_element(html, "b", NULL, side);
    if (*command)
        html_put_element(html, "code", NULL, command);
    if (*host)
        html_put_element(html, "span", NULL, host);
    if (date && run->epoch_ns > 0)
        html_put_element(html, "span", NULL, date);
    html_put(html, "</p>\n");
}
