#include "cli/site_option.h"

#include <string.h>

#include "analysis/hot/hot.h"
#include "cli/cli.h"
#include "present/words.h"
#include "trace/text.h"

enum { SITES_SUGGESTED = 8 };

/* Whether the path ends in these whole components. */
static bool path_ends_with(const char *path, const char *end)
{
    size_t extra = strlen(path) - strlen(end);

    return g_str_has_suffix(path, end) && (extra == 0 || path[extra - 1] == '/');
}

static bool is_in_file(const struct site *site, const char *file)
{
    if (!site->file)
        return false;
    g_autofree char *typed = g_canonicalize_filename(file, NULL);
    g_autofree char *recorded = g_canonicalize_filename(site->file, "/");

    return path_ends_with(recorded, file) || strcmp(typed, recorded) == 0;
}

static bool is_at_line(const struct site *site, const char *name)
{
    g_autofree char *line = g_strdup_printf(":%u", site->line);

    if (!g_str_has_suffix(name, line))
        return false;
    g_autofree char *file = g_strndup(name, strlen(name) - strlen(line));
    return is_in_file(site, file);
}

/* A site is named as the report prints it, or with more of its path. */
static bool is_named(const struct site_profile *profile, const struct site *site, const char *name)
{
    g_autofree char *title = site_title(profile);
    g_autofree char *label = site_label(site);

    return strcmp(label, name) == 0 || strcmp(title, name) == 0 || is_at_line(site, name);
}

/* Or as a finding does, by the user's call. */
static bool has_name(const struct report *report, const struct site_profile *profile,
                     const char *name)
{
    for (size_t i = 0; i < report->findings->len; i++) {
        const struct finding *finding = finding_at(report_finding(report, i), profile->site);

        if (finding && finding->profile && is_named(profile, finding_line(finding), name))
            return true;
    }
    return is_named(profile, profile->site, name);
}

static bool has_hot_line(const struct report *report, const struct site_profile *profile,
                         const char *name)
{
    g_autoptr(GArray) lines = hot_of_site(report->hot, profile->site);

    for (size_t i = 0; i < lines->len; i++)
        if (is_at_line(hot_line_at(lines, i)->site, name))
            return true;
    return false;
}

GPtrArray *site_option_find(const struct report *report, const char *name)
{
    static __typeof__(has_name) *const TESTS[] = {has_name, has_hot_line};
    GPtrArray *sites = g_ptr_array_new();

    for (size_t test = 0; test < G_N_ELEMENTS(TESTS) && sites->len == 0; test++)
        for (size_t i = 0; i < report->sites->len; i++)
            if (TESTS[test](report, report_site(report, i), name))
                g_ptr_array_add(sites, report->sites->pdata[i]);
    return sites;
}

int site_option_refuse(const struct report *report, const char *name)
{
    const char *colon = strrchr(name, ':');
    g_autofree char *file = colon ? g_strndup(name, (size_t)(colon - name)) : g_strdup(name);
    g_autoptr(GString) others = g_string_new(NULL);
    int count = 0;

    for (size_t i = 0; i < report->sites->len && count < SITES_SUGGESTED; i++) {
        const struct site *site = report_site(report, i)->site;

        if (is_in_file(site, file))
            g_string_append_printf(others, "%s%u", count++ ? ", " : "", site->line);
    }
    if (count > 0)
        return cli_usage_error(&REPORT_COMMAND,
                               "no construct is at '%s'. In that file, try line %s.", name,
                               others->str);
    return cli_usage_error(&REPORT_COMMAND, "no site is at '%s'. --all lists the sites.", name);
}
