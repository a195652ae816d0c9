#include <locale.h>
#include <stdio.h>

#include "app/front.h"
#include "base/options.h"
#include "trace/text.h"

enum { EXIT_UNUSABLE = 1, EXIT_USAGE = 2, MOST_FINDINGS = 1000000 };

static struct {
    char *png, *svg, *theme, *align, *pane, *size, *from, *to, *view, *color, *palette, *sort,
        *finding, *scale;
    gboolean path, fold, help, version;
} given;

#define TEXT_OPTION(name, help, value) #name, 0, 0, G_OPTION_ARG_FILENAME, &given.name, help, value

static const GOptionEntry OPTIONS[] = {
    {TEXT_OPTION(png, "Write a picture instead; needs no window or display", "FILE")},
    {TEXT_OPTION(svg, "Likewise a figure for a paper: a legend, and no title", "FILE")},
    {TEXT_OPTION(size, "The size of the window or picture, in pixels", "WxH")},
    {TEXT_OPTION(from, "Show from this time: 0.25, 250ms or 40us into the run", "TIME")},
    {TEXT_OPTION(to, "Show up to this time", "TIME")},
    {TEXT_OPTION(view, "Lanes per thread, or per region and task site", "threads|sites")},
    {TEXT_OPTION(color, "What the colours stand for", "state|site|core|data|device")},
    {TEXT_OPTION(palette, "Which colours to use", "classic|color-blind")},
    {TEXT_OPTION(theme, "The colours around the lanes", "dark|light")},
    {TEXT_OPTION(pane, "What the lower pane shows", "table|hot|flame|source|diff|runs|none")},
    {TEXT_OPTION(sort, "The order of the lanes", "number|name|name-down|work")},
    {TEXT_OPTION(align, "Start each run at zero, or place it by the wall clock", "start|clock")},
    {"fold", 0, 0, G_OPTION_ARG_NONE, &given.fold, "Show each process or site as one lane"},
    {"critical-path", 0, 0, G_OPTION_ARG_NONE, &given.path,
     "Draw the critical path over the lanes"},
    {TEXT_OPTION(finding, "Go to the worst instance of the report's Nth finding", "N")},
    {TEXT_OPTION(scale, "Enlarge text and controls, from 1 to 4 times", "FACTOR")},
    {"help", 'h', 0, G_OPTION_ARG_NONE, &given.help, "Show this help"},
    {"version", 'V', 0, G_OPTION_ARG_NONE, &given.version, "Print the version"},
    {0},
};

static int print_help(void)
{
    puts("Usage: tlogview [OPTION...] [TRACE...]\n"
         "Draws the timeline of an OpenMP program, one bar per thread. A TRACE is a .tlog\n"
         "file, a classic Omni log or a directory; without one, the newest run in this\n"
         "directory opens.\n"
         "\nOptions:");
    options_print(OPTIONS);
    return puts("\nExamples:\n"
                "  tlogview app.4711.tlog\n"
                "  tlogview app.4711.tlog --finding 1\n"
                "  tlogview before.tlog after.tlog\n"
                "  tlogview --png loop.png --from 250ms --to 300ms app.4711.tlog\n"
                "\nIn the window, press ? for the keys.") < 0;
}

static void say(const char *message)
{
    g_autofree char *printable = text_printable(message);

    fprintf(stderr, "tlogview: %s\n", printable);
}

static bool refuse(GError **error, const char *message)
{
    g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
    return false;
}

static bool read_start(struct start *start, GError **error)
{
    guint64 finding = 0;

    if (!text_parse_range(given.from, given.to, &start->range, error))
        return false;
    if (given.finding && !g_ascii_string_to_unsigned(g_strstrip(given.finding), 10, 1,
                                                     MOST_FINDINGS, &finding, NULL))
        return refuse(error, "--finding takes the number of a finding in the report, from 1");
    if (given.finding && (given.from || given.to))
        return refuse(error, "--finding chooses its own range: leave out --from and --to");
    if (given.align)
        start->alignment =
            g_ascii_strcasecmp(given.align, "clock") == 0 ? ALIGN_CLOCKS : ALIGN_STARTS;
    if (start->alignment == ALIGN_STARTS && g_ascii_strcasecmp(given.align, "start") != 0)
        return refuse(error, "--align takes start or clock");
    start->shows_path = given.path;
    start->folds_all = given.fold;
    start->finding = (unsigned)finding;
    return true;
}

static bool read_scale(double *scale, GError **error)
{
    char *end = NULL;

    *scale = given.scale ? g_ascii_strtod(g_strstrip(given.scale), &end) : 0;
    return !given.scale || (*end == '\0' && *scale >= 1 && *scale <= MOST_SCALE) ||
           refuse(error, "--scale takes a factor from 1 to 4, such as 2 or 1.5");
}

static bool read_preferences(struct launch *launch, GError **error)
{
    const char *const choices[][2] = {{"size", given.size},   {"view", given.view},
                                      {"color", given.color}, {"palette", given.palette},
                                      {"sort", given.sort},   {"theme", given.theme},
                                      {"pane", given.pane}};
    g_autofree char *path = preferences_path();
    g_autoptr(GError) damage = NULL;

    if (!preferences_load(&launch->preferences, path, &damage)) {
        launch->warning = g_strdup(damage->message);
        say(launch->warning);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++)
        if (choices[i][1] &&
            !preferences_set(&launch->preferences, choices[i][0], choices[i][1], error))
            return false;
    if ((given.png || given.svg) && !given.pane)
        launch->preferences.pane = PANE_NONE;
    launch->size_given = given.size != NULL;
    return true;
}

/* `tlogview --png app.tlog` is an easy slip, and would cost the trace. */
static bool check_picture(const char *option, const char *path, GError **error)
{
    g_autofree char *message =
        g_strdup_printf("--%s takes the name of the picture to write, not that of a trace", option);

    if (path && (g_str_has_suffix(path, ".tlog") || g_str_has_suffix(path, ".log")))
        return refuse(error, message);
    return true;
}

static bool show(char **paths, GError **error)
{
    struct launch launch = {.paths = paths};
    bool shown = read_start(&launch.start, error) && read_scale(&launch.scale, error) &&
                 check_picture("png", given.png, error) && check_picture("svg", given.svg, error) &&
                 read_preferences(&launch, error);

    if (shown && given.png)
        shown = snapshot_write(&launch, PICTURE_PNG, given.png, error);
    if (shown && given.svg)
        shown = snapshot_write(&launch, PICTURE_SVG, given.svg, error);
    if (shown && !given.png && !given.svg)
        shown = window_run(&launch, error);
    g_free(launch.warning);
    return shown;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char **paths = options_parse(OPTIONS, argv, false, &error);

    setlocale(LC_CTYPE, "");
    setlocale(LC_COLLATE, "");
    g_set_prgname("tlogview");
    if (paths && given.help)
        return print_help();
    if (paths && given.version)
        return puts("tlogview " OMPTLOG_VERSION) < 0;
    if (paths && show(paths, &error))
        return EXIT_SUCCESS;
    say(error->message);
    if (error->domain != G_OPTION_ERROR)
        return EXIT_UNUSABLE;
    fputs("Try 'tlogview --help'.\n", stderr);
    return EXIT_USAGE;
}
