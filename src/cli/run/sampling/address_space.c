#include "cli/run/sampling/address_space.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"

/* Generated code and garbage are in no file, and must not have the maps read in every batch. */
enum { MOST_BATCHES_BETWEEN_READS = 64 };

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    char *path;
    struct code_file *file; /* NULL until needed */
    bool is_program;
    bool is_lasting;     /* it cannot be unloaded */
    uint64_t checked_in; /* the batch */
};

struct address_space {
    pid_t pid;
    GHashTable *code_files;
    char *program;
    GArray *mappings; /* those with code from a file, by address */
    uint64_t batch;
    uint64_t read_in;  /* the batch */
    uint64_t patience; /* batches before an unknown address has them read again */
    bool is_alive;
};

GHashTable *code_files_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)code_file_free);
}

static struct code_file *shared_file(GHashTable *code_files, const char *path)
{
    struct stat status = {0};

    stat(path, &status);
    g_autofree char *key =
        g_strdup_printf("%ju %jd.%ld %s", (uintmax_t)status.st_ino, (intmax_t)status.st_mtim.tv_sec,
                        status.st_mtim.tv_nsec, path);
    struct code_file *file = g_hash_table_lookup(code_files, key);

    if (!file) {
        file = code_file_open(path);
        g_hash_table_insert(code_files, g_steal_pointer(&key), file);
    }
    return file;
}

static struct mapping *mapping_at(const GArray *mappings, uint64_t address)
{
    struct mapping *all = (struct mapping *)mappings->data;
    const size_t at = FIRST_WHERE(i, mappings->len, all[i].end > address);

    return at < mappings->len && all[at].start <= address ? &all[at] : NULL;
}

/* "START-END r-xp OFFSET DEVICE INODE   PATH". False unless it is code from a file. */
static bool parse_mapping(char *line, struct mapping *mapping)
{
    mapping->start = strtoull(line, &line, 16);
    mapping->end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;
    if (strlen(line) < strlen(" r-xp ") || line[3] != 'x')
        return false;
    mapping->offset = strtoull(line + strlen(" r-xp "), &line, 16);
    mapping->path = line + strcspn(line, "/[");
    return *mapping->path == '/' || g_str_equal(mapping->path, VDSO_NAME);
}

static void clear_mapping(void *mapping)
{
    g_free(((struct mapping *)mapping)->path);
}

static GArray *mappings_new(void)
{
    GArray *mappings = g_array_new(FALSE, FALSE, sizeof(struct mapping));

    g_array_set_clear_func(mappings, clear_mapping);
    return mappings;
}

static void add_mapping(const struct address_space *space, GArray *mappings, struct mapping mapping)
{
    const struct mapping *before = mapping_at(space->mappings, mapping.start);

    if (before && g_str_equal(before->path, mapping.path))
        mapping.file = before->file;
    mapping.path = g_strdup(mapping.path);
    mapping.is_program = g_strcmp0(mapping.path, space->program) == 0;
    mapping.is_lasting = mapping.is_program || *mapping.path != '/';
    mapping.checked_in = space->batch;
    g_array_append_val(mappings, mapping);
}

/* A process that is on its way out has none, and then the last that were seen stay. */
static void read_mappings(struct address_space *space)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", space->pid);
    g_autofree char *text = NULL;
    g_autoptr(GArray) mappings = mappings_new();
    char *rest = NULL;

    space->read_in = space->batch;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        struct mapping mapping = {0};

        if (parse_mapping(line, &mapping))
            add_mapping(space, mappings, mapping);
    }
    if (mappings->len > 0) {
        g_array_unref(space->mappings);
        space->mappings = g_steal_pointer(&mappings);
    }
}

struct address_space *address_space_new(pid_t pid, GHashTable *code_files)
{
    struct address_space *space = g_new(struct address_space, 1);
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", pid);

    *space = (struct address_space){pid, code_files, g_file_read_link(link, NULL), mappings_new(),
                                    .patience = 1};
    read_mappings(space);
    return space;
}

void address_space_free(struct address_space *space)
{
    g_array_unref(space->mappings);
    g_free(space->program);
    g_free(space);
}

void address_space_doubt(struct address_space *space, bool is_alive)
{
    space->batch++;
    space->is_alive = is_alive;
}

/* A library that is unloaded often leaves its addresses to the next. */
static bool is_still_there(const struct address_space *space, struct mapping *mapping)
{
    char link[96];
    char target[PATH_MAX];

    if (mapping->is_lasting || mapping->checked_in == space->batch)
        return true;
    mapping->checked_in = space->batch;
    snprintf(link, sizeof link, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->pid,
             mapping->start, mapping->end);
    const ssize_t size = readlink(link, target, sizeof target);

    return size == (ssize_t)strlen(mapping->path) && memcmp(target, mapping->path, size) == 0;
}

static struct mapping *current_mapping_at(struct address_space *space, uint64_t address)
{
    struct mapping *mapping = mapping_at(space->mappings, address);
    const uint64_t waited = space->batch - space->read_in;

    if (!space->is_alive || waited == 0 ||
        (mapping ? is_still_there(space, mapping) : waited < space->patience))
        return mapping;
    read_mappings(space);
    mapping = mapping_at(space->mappings, address);
    space->patience = mapping ? 1 : MIN(2 * space->patience, MOST_BATCHES_BETWEEN_READS);
    return mapping;
}

struct code_address address_space_find(struct address_space *space, uint64_t address)
{
    struct mapping *mapping = current_mapping_at(space, address);

    if (!mapping)
        return (struct code_address){0};
    if (!mapping->file)
        mapping->file = shared_file(space->code_files, mapping->path);
    return (struct code_address){
        mapping->file, code_file_address(mapping->file, address - mapping->start + mapping->offset),
        mapping->is_program};
}
