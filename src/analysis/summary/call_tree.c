#include "analysis/summary/call_tree.h"

#include "analysis/places.h"
#include "analysis/summary/summary.h"
#include "base/order.h"

struct branch {
    struct call_node node;
    const struct site *site;
    GSList *children;
};

struct tree {
    GSList *roots;
    GHashTable *regions;    /* site -> struct branch */
    GHashTable *constructs; /* the branches, by kind and place */
};

static struct branch *branch_new(enum kind kind, const struct site *site)
{
    struct branch *branch = g_new(struct branch, 1);

    *branch = (struct branch){.node.total = {kind, site->index}, .site = site};
    return branch;
}

/* Adds the region's branch, and those above it, as needed. */
static struct branch *find_region(struct tree *tree, const struct site *site)
{
    struct branch *orphan = NULL;

    for (const struct site *at = site; at; at = at->parent) {
        struct branch *known = g_hash_table_lookup(tree->regions, at);
        struct branch *branch = known ? known : branch_new(KIND_USER, at);

        if (orphan)
            branch->children = g_slist_prepend(branch->children, orphan);
        orphan = known ? NULL : branch;
        if (known)
            break;
        g_hash_table_insert(tree->regions, (void *)at, branch);
    }
    if (orphan)
        tree->roots = g_slist_prepend(tree->roots, orphan);
    return g_hash_table_lookup(tree->regions, site);
}

static guint hash_construct(const void *key)
{
    const struct branch *branch = key;

    return places_hash(branch->site) * KIND_COUNT + branch->node.total.kind;
}

static gboolean same_construct(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;

    return a->node.total.kind == b->node.total.kind && places_compare(a->site, b->site) == 0;
}

static struct branch *find_construct(struct tree *tree, enum kind kind, const struct site *site)
{
    struct branch *branch =
        g_hash_table_lookup(tree->constructs, &(struct branch){.node.total = {kind}, .site = site});

    if (!branch) {
        branch = branch_new(kind, site);
        g_hash_table_add(tree->constructs, branch);
        tree->roots = g_slist_prepend(tree->roots, branch);
    }
    return branch;
}

static void add_total(struct site_total *sum, const struct site_total *total)
{
    if (total->longest_ns > 0)
        sum->shortest_ns =
            sum->longest_ns > 0 ? MIN(sum->shortest_ns, total->shortest_ns) : total->shortest_ns;
    sum->longest_ns = MAX(sum->longest_ns, total->longest_ns);
    sum->count += total->count;
    sum->total_ns = summary_add_times(sum->total_ns, total->total_ns);
}

static int compare_branches(const void *left, const void *right)
{
    const struct branch *a = left;
    const struct branch *b = right;
    const struct site_total *x = &a->node.total;
    const struct site_total *y = &b->node.total;

    if ((x->kind == KIND_USER) != (y->kind == KIND_USER))
        return x->kind == KIND_USER ? -1 : 1;
    if (x->total_ns != y->total_ns)
        return COMPARE(y->total_ns, x->total_ns);
    return x->kind != y->kind ? (int)x->kind - (int)y->kind : places_compare(a->site, b->site);
}

/* Frees the branches. Does not recurse, since the trace chooses the depth. */
static GArray *flatten(GSList *roots)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(struct call_node));
    GSList *waiting = g_slist_sort(roots, compare_branches);

    while (waiting) {
        g_autofree struct branch *branch = waiting->data;
        GSList *children = g_slist_sort(branch->children, compare_branches);

        for (GSList *child = children; child; child = child->next)
            ((struct branch *)child->data)->node.depth = branch->node.depth + 1;
        g_array_append_val(nodes, branch->node);
        waiting = g_slist_concat(children, g_slist_delete_link(waiting, waiting));
    }
    return nodes;
}

GArray *call_tree_new(const struct trace *trace, const struct lane_totals *totals)
{
    g_autoptr(GHashTable) regions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) constructs = g_hash_table_new(hash_construct, same_construct);
    struct tree tree = {.regions = regions, .constructs = constructs};

    for (unsigned i = 0; i < totals->sites->len; i++) {
        const struct site_total *total = &g_array_index(totals->sites, struct site_total, i);
        const struct site *site = trace_site(trace, total->site);

        if (total->kind == KIND_USER)
            add_total(&find_region(&tree, site)->node.total, total);
        else if (summary_shows(total->kind))
            add_total(&find_construct(&tree, total->kind, site)->node.total, total);
    }
    return flatten(tree.roots);
}
