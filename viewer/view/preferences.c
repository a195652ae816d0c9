#include "view/preferences.h"

#include <errno.h>
#include <string.h>

#include "trace/text.h"

#define GROUP "tlogview"

/* The words of the settings file and the command line, by value. */
static const char *const ARRANGEMENT_WORDS[] = {"threads", "sites", NULL};
static const char *const COLORING_WORDS[] = {"state", "site", "core", "data", "device", NULL};
static const char *const PALETTE_WORDS[] = {"classic", "color-blind", NULL};
static const char *const SORT_WORDS[] = {"number", "name", "name-down", "work", NULL};
static const char *const THEME_WORDS[] = {"dark", "light", NULL};
static const char *const PANE_WORDS[] = {"table", "hot",  "flame", "source",
                                         "diff",  "runs", "none",  NULL};

struct preferences preferences_default(void)
{
    return (struct preferences){.width_px = 1280, .height_px = 720};
}

static bool refuse(const char *key, const char *text, const char *expected, GError **error)
{
    g_autofree char *shown = text_printable(text);

    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "'%s' is not a %s: expected %s",
                shown, key, expected);
    return false;
}

static bool set_size(struct preferences *preferences, const char *text, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", -1);
    gint64 width = 0;
    gint64 height = 0;

    if (g_strv_length(sides) != 2 ||
        !g_ascii_string_to_signed(g_strstrip(sides[0]), 10, LEAST_WIDTH_PX, MOST_SIZE_PX, &width,
                                  NULL) ||
        !g_ascii_string_to_signed(g_strstrip(sides[1]), 10, LEAST_HEIGHT_PX, MOST_SIZE_PX, &height,
                                  NULL)) {
        g_autofree char *expected = g_strdup_printf("WxH, from %dx%d to %dx%d", LEAST_WIDTH_PX,
                                                    LEAST_HEIGHT_PX, MOST_SIZE_PX, MOST_SIZE_PX);

        return refuse("size", text, expected, error);
    }
    preferences->width_px = (int)width;
    preferences->height_px = (int)height;
    return true;
}

static bool set_word(unsigned *value, const char *const *words, const char *key, const char *text,
                     GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));

    for (unsigned i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(trimmed, words[i]) == 0) {
            *value = i;
            return true;
        }
    }
    g_autofree char *expected = g_strjoinv(", ", (char **)words);
    return refuse(key, text, expected, error);
}

static const char *const KEYS[] = {"size", "view",  "color", "palette",
                                   "sort", "theme", "pane",  NULL};

bool preferences_set(struct preferences *preferences, const char *key, const char *text,
                     GError **error)
{
    if (strcmp(key, "size") == 0)
        return set_size(preferences, text, error);
    if (strcmp(key, "view") == 0)
        return set_word(&preferences->arrangement, ARRANGEMENT_WORDS, key, text, error);
    if (strcmp(key, "color") == 0)
        return set_word(&preferences->coloring, COLORING_WORDS, key, text, error);
    if (strcmp(key, "palette") == 0)
        return set_word(&preferences->palette, PALETTE_WORDS, key, text, error);
    if (strcmp(key, "theme") == 0)
        return set_word(&preferences->theme, THEME_WORDS, key, text, error);
    if (strcmp(key, "pane") == 0)
        return set_word(&preferences->pane, PANE_WORDS, key, text, error);
    return set_word(&preferences->sort, SORT_WORDS, "sort order", text, error);
}

char *preferences_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "omptlog", "tlogview.ini", NULL);
}

/* The group as the file spells it. For g_free. */
static char *group_in(GKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);

    for (char **group = groups; *group; group++)
        if (g_ascii_strcasecmp(*group, GROUP) == 0)
            return g_strdup(*group);
    return g_strdup(GROUP);
}

static bool read_keys(struct preferences *preferences, GKeyFile *file, GString *unknown,
                      GError **error)
{
    g_autofree char *group = group_in(file);
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, error);

    for (char **key = keys; key && *key; key++) {
        g_autofree char *lower = g_ascii_strdown(*key, -1);
        g_autofree char *text = g_key_file_get_value(file, group, *key, error);

        if (!text)
            return false;
        if (!g_strv_contains(KEYS, lower))
            g_string_append_printf(unknown, "%s'%s'", unknown->len ? ", " : "", *key);
        else if (!preferences_set(preferences, lower, text, error))
            return false;
    }
    return keys != NULL;
}

bool preferences_load(struct preferences *preferences, const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GString) unknown = g_string_new(NULL);
    struct preferences read = preferences_default();

    *preferences = read;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error) ||
        !read_keys(&read, file, unknown, error)) {
        g_prefix_error(error, "%s is damaged, so the default settings are used: ", path);
        return false;
    }
    *preferences = read;
    if (unknown->len > 0) {
        g_autofree char *keys = g_strjoinv(", ", (char **)KEYS);

        g_set_error(error, G_KEY_FILE_ERROR, G_KEY_FILE_ERROR_KEY_NOT_FOUND,
                    "%s: ignoring %s; the settings are %s", path, unknown->str, keys);
    }
    return unknown->len == 0;
}

/* Under every spelling that the file has, so that no earlier value survives. */
static void write_key(GKeyFile *file, const char *wanted, const char *value)
{
    g_autofree char *group = group_in(file);
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    bool found = false;

    for (char **key = keys; key && *key; key++) {
        if (g_ascii_strcasecmp(*key, wanted) == 0) {
            g_key_file_set_value(file, group, *key, value);
            found = true;
        }
    }
    if (!found)
        g_key_file_set_value(file, group, wanted, value);
}

bool preferences_save(const struct preferences *preferences, const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *size = g_strdup_printf("%dx%d", preferences->width_px, preferences->height_px);

    /* Keeps the user's comments and a later version's keys. There may be no file yet. */
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
    write_key(file, "size", size);
    write_key(file, "view", ARRANGEMENT_WORDS[preferences->arrangement]);
    write_key(file, "color", COLORING_WORDS[preferences->coloring]);
    write_key(file, "palette", PALETTE_WORDS[preferences->palette]);
    write_key(file, "sort", SORT_WORDS[preferences->sort]);
    write_key(file, "theme", THEME_WORDS[preferences->theme]);
    write_key(file, "pane", PANE_WORDS[preferences->pane]);
    if (g_mkdir_with_parents(directory, 0700) != 0) {
        int cause = errno;

        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause), "cannot create %s: %s",
                    directory, g_strerror(cause));
        return false;
    }
    return g_key_file_save_to_file(file, path, error);
}
