#include "trace/symbols/debug_info.h"

#include <dwarf.h>

#include "base/order.h"
#include "trace/symbols/names.h"

enum { MAX_DEPTH = 128, MAX_LINKS = 8 };

/* A function, or something that qualifies the names in it. */
struct scope {
    Dwarf_Die die;
    struct scope *parent;
};

struct unit {
    Dwarf_Die die;      /* with the line table */
    Dwarf_Die contents; /* the same, except under -gsplit-dwarf */
};

struct range {
    uint64_t start;
    uint64_t end;
    void *owner;
    unsigned order; /* of ranges that overlap, the first in the file counts */
    uint64_t reach; /* the greatest end of this and the ones before it */
};

/*
 * libdw's own searches will not do: clang writes no table of the units' addresses, and gcc puts an
 * outlined function's entry inside that of a function whose addresses do not cover it.
 */
struct debug_info {
    GPtrArray *units;
    GArray *unit_ranges;
    GHashTable *function_ranges; /* of each unit indexed so far, by the place of its entry */
    GHashTable *scopes;          /* likewise */
};

static void add_ranges(GArray *ranges, Dwarf_Die *die, void *owner)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;

    /* The linker moves the functions that it discards to address 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 0)
            g_array_append_vals(ranges, &(struct range){start, end, owner, ranges->len}, 1);
}

static int by_start(const void *a, const void *b)
{
    const struct range *first = a;
    const struct range *second = b;

    return COMPARE(first->start, second->start);
}

static void sort_ranges(GArray *ranges)
{
    uint64_t reach = 0;

    g_array_sort(ranges, by_start);
    for (guint i = 0; i < ranges->len; i++) {
        struct range *range = &g_array_index(ranges, struct range, i);

        range->reach = reach = MAX(reach, range->end);
    }
}

static void *owner_of(const GArray *sorted, uint64_t address)
{
    const struct range *ranges = (const void *)sorted->data;
    const struct range *found = NULL;
    size_t at = FIRST_WHERE(i, sorted->len, ranges[i].start > address);

    while (at-- > 0 && address < ranges[at].reach)
        if (address < ranges[at].end && (!found || ranges[at].order < found->order))
            found = &ranges[at];
    return found ? found->owner : NULL;
}

struct debug_info *debug_info_new(Dwarf *dwarf)
{
    struct debug_info *info = g_new(struct debug_info, 1);
    struct unit unit;
    uint8_t type = 0;

    *info = (struct debug_info){
        .units = g_ptr_array_new_with_free_func(g_free),
        .unit_ranges = g_array_new(FALSE, FALSE, sizeof(struct range)),
        .function_ranges = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .scopes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit.die, &unit.contents) == 0;) {
        struct unit *kept = g_new(struct unit, 1);
        bool is_split = type == DW_UT_skeleton && unit.contents.addr;

        *kept = (struct unit){unit.die, is_split ? unit.contents : unit.die};
        g_ptr_array_add(info->units, kept);
        add_ranges(info->unit_ranges, &kept->die, kept);
    }
    sort_ranges(info->unit_ranges);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    g_hash_table_unref(info->scopes);
    g_hash_table_unref(info->function_ranges);
    g_array_unref(info->unit_ranges);
    g_ptr_array_unref(info->units);
    g_free(info);
}

bool debug_info_covers(const struct debug_info *info, uint64_t address)
{
    return owner_of(info->unit_ranges, address) != NULL;
}

static struct source_line describe(struct unit *unit, const char *file, unsigned line)
{
    Dwarf_Attribute attribute;

    if (!file || line == 0)
        return (struct source_line){0};
    const char *directory = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
    bool anchored = directory && g_path_is_absolute(directory);
    char *path = anchored || g_path_is_absolute(file)
                     ? g_canonicalize_filename(file, anchored ? directory : "/")
                     : g_strdup(file);
    return (struct source_line){path, line};
}

static struct source_line describe_row(struct unit *unit, Dwarf_Line *row)
{
    int number = 0;

    if (!row || dwarf_lineno(row, &number) != 0)
        return (struct source_line){0};
    struct source_line line = describe(unit, dwarf_linesrc(row, NULL, NULL), (unsigned)number);

    dwarf_lineaddr(row, &line.since);
    return line;
}

static struct source_line describe_inlining(struct unit *unit, Dwarf_Die *inlined)
{
    Dwarf_Attribute attribute;
    Dwarf_Files *files = NULL;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;

    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(&unit->die, &files, NULL) != 0)
        return (struct source_line){0};
    return describe(unit, dwarf_filesrc(files, file, NULL, NULL), (unsigned)line);
}

static Dwarf_Addr row_address(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address = 0;

    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

/* libdw has sorted them. */
static size_t first_row_from(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    return FIRST_WHERE(i, count, row_address(rows, i) >= address);
}

struct source_line debug_info_entry_line(struct debug_info *info, uint64_t start)
{
    struct unit *unit = owner_of(info->unit_ranges, start);
    Dwarf_Lines *rows = NULL;
    size_t count = 0;

    if (!unit || dwarf_getsrclines(&unit->die, &rows, &count) != 0)
        return (struct source_line){0};
    /* The function before may have left rows here that are not statements. */
    for (size_t i = first_row_from(rows, count, start); i < count && row_address(rows, i) == start;
         i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        bool ends = false;
        bool is_statement = false;

        if (dwarf_lineendsequence(row, &ends) == 0 && !ends &&
            dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement)
            return describe_row(unit, row);
    }
    return (struct source_line){0};
}

static struct scope *add_scope(struct debug_info *info, Dwarf_Die *die, struct scope *parent)
{
    struct scope *scope = g_new(struct scope, 1);

    *scope = (struct scope){*die, parent};
    g_hash_table_insert(info->scopes, die->addr, scope);
    return scope;
}

static void index_children(struct debug_info *info, GArray *ranges, Dwarf_Die *die,
                           struct scope *parent, int depth)
{
    Dwarf_Die child;

    for (int end = depth < MAX_DEPTH ? dwarf_child(die, &child) : 1; !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        struct scope *scope = parent;

        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type)
            scope = add_scope(info, &child, parent);
        else if (tag != DW_TAG_lexical_block && tag != DW_TAG_inlined_subroutine)
            continue;
        if (tag == DW_TAG_subprogram)
            add_ranges(ranges, &child, scope);
        index_children(info, ranges, &child, scope, depth + 1);
    }
}

/* Returns the ranges of its functions. */
static const GArray *index_unit(struct debug_info *info, Dwarf_Die *unit)
{
    GArray *ranges = g_hash_table_lookup(info->function_ranges, unit->addr);

    if (!ranges) {
        ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
        g_hash_table_insert(info->function_ranges, unit->addr, ranges);
        index_children(info, ranges, unit, NULL, 0);
        sort_ranges(ranges);
    }
    return ranges;
}

/* A definition or an inlined copy points to the declaration, which is where the name belongs. */
static struct scope *declaration_of(struct debug_info *info, Dwarf_Die die)
{
    Dwarf_Attribute link;
    Dwarf_Die unit;

    for (int i = 0; i < MAX_LINKS; i++)
        if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
             !dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    if (dwarf_diecu(&die, &unit, NULL, NULL))
        index_unit(info, &unit);
    return g_hash_table_lookup(info->scopes, die.addr);
}

/* gcc leaves some outlined functions without a name. */
static bool is_outlined(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);

    return dwarf_tag(die) == DW_TAG_subprogram && (!name || name_is_outlined(name));
}

static char *qualified_name(struct debug_info *info, Dwarf_Die function)
{
    g_autoptr(GString) name = g_string_new(NULL);
    struct scope *scope = declaration_of(info, function);

    for (int depth = 0; scope && depth < MAX_DEPTH; depth++) {
        const char *part = dwarf_diename(&scope->die);
        int tag = dwarf_tag(&scope->die);

        if (name->len == 0 && tag != DW_TAG_subprogram)
            break;
        if (!part && tag != DW_TAG_namespace)
            part = "(lambda)";
        if (part && !is_outlined(&scope->die))
            g_string_prepend(g_string_prepend(name, name->len ? "::" : ""), part);
        scope = scope->parent ? declaration_of(info, scope->parent->die) : NULL;
    }
    return name->len ? g_strdup(name->str) : NULL;
}

/* Appends the functions inlined at the address among the children of `die`, outermost first. */
static bool add_inlined(GArray *chain, Dwarf_Die *die, uint64_t address, int depth)
{
    Dwarf_Die child;

    for (int end = depth < MAX_DEPTH ? dwarf_child(die, &child) : 1; !end;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);

        if (tag == DW_TAG_lexical_block && add_inlined(chain, &child, address, depth + 1))
            return true;
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&child, address) == 1) {
            g_array_append_val(chain, child);
            add_inlined(chain, &child, address, depth + 1);
            return true;
        }
    }
    return false;
}

/* The function with this address, then those inlined there. Empty if there is none. */
static GArray *functions_at(struct debug_info *info, uint64_t address)
{
    GArray *chain = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    struct unit *unit = owner_of(info->unit_ranges, address);

    struct scope *function = unit ? owner_of(index_unit(info, &unit->contents), address) : NULL;

    if (function) {
        g_array_append_val(chain, function->die);
        add_inlined(chain, &function->die, address, 0);
    }
    return chain;
}

struct source_line debug_info_line(struct debug_info *info, uint64_t address, unsigned outward)
{
    struct unit *unit = owner_of(info->unit_ranges, address);

    if (!unit || outward == 0)
        return describe_row(unit, unit ? dwarf_getsrc_die(&unit->die, address) : NULL);
    g_autoptr(GArray) chain = functions_at(info, address);

    if (outward >= chain->len)
        return (struct source_line){0};
    return describe_inlining(unit, &g_array_index(chain, Dwarf_Die, chain->len - outward));
}

struct source_line debug_info_declared_line(struct debug_info *info, uint64_t address)
{
    g_autoptr(GArray) chain = functions_at(info, address);
    struct source_line first = debug_info_line(info, address, chain->len > 0 ? chain->len - 1 : 0);
    int line = 0;

    /* The file is that of its own code: libdw cannot name a declaration's file number 0. */
    if (first.file && chain->len > 0 &&
        dwarf_decl_line(&g_array_index(chain, Dwarf_Die, 0), &line) == 0 && line > 0)
        return (struct source_line){first.file, (unsigned)line};
    g_free(first.file);
    return (struct source_line){0};
}

char *debug_info_function(struct debug_info *info, uint64_t address, unsigned outward)
{
    g_autoptr(GArray) chain = functions_at(info, address);
    char *name = NULL;

    for (guint i = outward < chain->len ? chain->len - outward : MIN(chain->len, 1); i > 0 && !name;
         i--)
        name = qualified_name(info, g_array_index(chain, Dwarf_Die, i - 1));
    return name;
}
