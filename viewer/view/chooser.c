#include "view/chooser.h"

#include <string.h>
#include <sys/stat.h>

#include "base/order.h"

enum { CARD_PX = 560, LINE_PX = 24, MOST_NAMES_IN_SIGHT = 14 };

struct file {
    char *name;
    int64_t modified_s;
};

struct chooser *chooser_new(const char *beside, bool adds)
{
    struct chooser *chooser = g_new(struct chooser, 1);
    g_autofree char *path = g_strdup(beside ? beside : "");

    if (strlen(path) > 1 && g_str_has_suffix(path, "/"))
        path[strlen(path) - 1] = '\0';
    const char *slash = strrchr(path, '/');

    *chooser = (struct chooser){g_string_new_len(path, slash ? slash + 1 - path : 0),
                                g_ptr_array_new_with_free_func(g_free), .adds = adds};
    chooser_list(chooser);
    return chooser;
}

void chooser_free(struct chooser *chooser)
{
    g_string_free(chooser->path, TRUE);
    g_ptr_array_unref(chooser->names);
    g_free(chooser);
}

char *chooser_path(const struct chooser *chooser)
{
    const char *path = chooser->path->str;

    return g_str_has_prefix(path, "~/") ? g_strconcat(g_get_home_dir(), path + 1, NULL)
                                        : g_strdup(path);
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static int newest_first(const void *a, const void *b)
{
    const struct file *left = a;
    const struct file *right = b;

    if (left->modified_s != right->modified_s)
        return COMPARE(right->modified_s, left->modified_s);
    return strcmp(left->name, right->name);
}

static void add_file(GArray *files, const char *directory, const char *name)
{
    g_autofree char *path = g_strconcat(directory, name, NULL);
    struct stat status;

    if (stat(path, &status) == 0 && (S_ISDIR(status.st_mode) || g_str_has_suffix(name, ".tlog") ||
                                     g_str_has_suffix(name, ".log")))
        g_array_append_vals(
            files,
            &(struct file){g_strconcat(name, S_ISDIR(status.st_mode) ? "/" : "", NULL),
                           status.st_mtime},
            1);
}

void chooser_list(struct chooser *chooser)
{
    g_autofree char *path = chooser_path(chooser);
    const char *start = last_part(path);
    g_autofree char *directory = g_strndup(path, (gsize)(start - path));
    g_autoptr(GDir) listing = g_dir_open(*directory ? directory : ".", 0, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct file));

    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, start) && (*name != '.' || *start))
            add_file(files, directory, name);
    g_array_sort(files, newest_first);
    g_ptr_array_set_size(chooser->names, 0);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(chooser->names, g_array_index(files, struct file, i).name);
    if (listing && !*start)
        g_ptr_array_add(chooser->names, g_strdup("../"));
    chooser->marked = -1;
}

void chooser_mark(struct chooser *chooser, int index)
{
    chooser->marked = CLAMP(index, -1, (int)chooser->names->len - 1);
}

void chooser_complete(struct chooser *chooser)
{
    const GPtrArray *names = chooser->names;

    if (names->len == 0)
        return;
    const char *name = names->pdata[MAX(chooser->marked, 0)];
    size_t length = strlen(name);

    for (guint i = 0; chooser->marked < 0 && i < names->len; i++)
        while (strncmp(name, names->pdata[i], length) != 0)
            length--;
    g_string_truncate(chooser->path, (gsize)(last_part(chooser->path->str) - chooser->path->str));
    g_string_append_len(chooser->path, name, (gssize)length);
    chooser_list(chooser);
}

struct chooser_layout chooser_layout(const struct chooser *chooser, const struct layout *layout)
{
    const int padding = layout_px(layout, 10);
    const int pitch = layout_px(layout, LINE_PX);
    const int width = MIN(layout_px(layout, CARD_PX), layout->window.width - 2 * padding);
    const int top = layout->toolbar.height + padding;
    const int room =
        CLAMP((layout->window.height - top - 2 * padding) / pitch - 2, 1, MOST_NAMES_IN_SIGHT);
    const int names = MIN((int)chooser->names->len, room);
    const struct rect card = {(layout->window.width - width) / 2, top, width,
                              (names + 2) * pitch + 2 * padding};

    return (struct chooser_layout){card,
                                   {card.x + padding, top + padding, width - 2 * padding, pitch},
                                   MAX(chooser->marked + 1 - names, 0),
                                   names};
}
