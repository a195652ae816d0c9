#include "analysis/hot/flame.h"

#include "base/order.h"

static struct flame *node_new(struct flame key)
{
    struct flame *node = g_new(struct flame, 1);

    *node = key;
    node->children = g_ptr_array_new_with_free_func((GDestroyNotify)flame_free);
    return node;
}

void flame_free(struct flame *root)
{
    if (!root)
        return;
    g_ptr_array_unref(root->children);
    g_free(root);
}

static int compare_functions(const struct site *a, const struct site *b)
{
    const int order = g_strcmp0(a->function, b->function);

    return order ? order : g_strcmp0(a->file, b->file);
}

static int compare_siblings(const struct flame *a, const struct flame *b)
{
    const struct hot_line *left = &a->line;
    const struct hot_line *right = &b->line;

    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind == FLAME_FUNCTION)
        return compare_functions(left->site, right->site);
    if (a->kind == FLAME_LINE)
        return COMPARE(left->site->line, right->site->line);
    const int order = g_strcmp0(left->callee, right->callee);

    return order ? order : g_strcmp0(left->library, right->library);
}

static unsigned hash_node(const void *key)
{
    const struct flame *node = key;
    const char *name = node->kind == FLAME_CALLEE ? node->line.callee : node->line.site->function;

    return g_direct_hash(node->parent) * 31 +
           (node->kind == FLAME_LINE ? node->line.site->line : g_str_hash(name ? name : ""));
}

static gboolean same_node(const void *a, const void *b)
{
    const struct flame *left = a;
    const struct flame *right = b;

    return left->parent == right->parent && compare_siblings(left, right) == 0;
}

/* Adds `sum` to the child of `parent` that is like `key`. `nodes` is the set of all so far. */
static struct flame *enter(GHashTable *nodes, struct flame *parent, struct flame key,
                           const struct hot_line *sum)
{
    key.parent = parent;
    struct flame *node = g_hash_table_lookup(nodes, &key);

    if (!node) {
        node = node_new(key);
        g_hash_table_add(nodes, node);
        g_ptr_array_add(parent->children, node);
    }
    hot_line_add_figures(&node->line, sum);
    return node;
}

static struct flame *enter_functions(GHashTable *nodes, struct flame *root, const struct site *site,
                                     const struct hot_line *sum)
{
    struct flame *node = site->parent ? enter_functions(nodes, root, site->parent, sum) : root;

    if (node == root || compare_functions(node->line.site, site) != 0)
        node = enter(nodes, node, (struct flame){FLAME_FUNCTION, {site}}, sum);
    if (site->line < node->line.site->line)
        node->line.site = site;
    return node;
}

static void add_path(GHashTable *nodes, struct flame *root, const struct hot_line *sum)
{
    const struct site *site = sum->site;
    struct flame *node = root;

    hot_line_add_figures(&root->line, sum);
    if (site->file || site->function)
        node = enter_functions(nodes, root, site, sum);
    if (site->file)
        node = enter(nodes, node, (struct flame){FLAME_LINE, {site}}, sum);
    if (sum->callee || sum->library || node == root)
        enter(nodes, node, (struct flame){FLAME_CALLEE, {site, sum->callee, sum->library}}, sum);
}

static int by_time(const void *a, const void *b)
{
    const struct flame *left = *(struct flame *const *)a;
    const struct flame *right = *(struct flame *const *)b;

    if (left->line.time_ns != right->line.time_ns)
        return left->line.time_ns < right->line.time_ns ? 1 : -1;
    return compare_siblings(left, right);
}

static void sort_children(struct flame *node)
{
    g_ptr_array_sort(node->children, by_time);
    for (size_t i = 0; i < node->children->len; i++)
        sort_children(node->children->pdata[i]);
}

struct flame *flame_new(const struct hot *hot)
{
    g_autoptr(GArray) paths = hot_paths_of_run(hot);
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_node, same_node);
    struct flame *root = node_new((struct flame){FLAME_ROOT});

    for (size_t i = 0; i < paths->len; i++)
        if (hot_line_at(paths, i)->time_ns > 0)
            add_path(nodes, root, hot_line_at(paths, i));
    sort_children(root);
    return root;
}
