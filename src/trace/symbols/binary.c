#include "trace/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/order.h"
#include "format/crc32.h"
#include "trace/samples/ownership.h"
#include "trace/symbols/elf_file.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

static struct bytes build_id_of(Elf *elf)
{
    const void *id = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

    return size > 0 ? (struct bytes){id, (size_t)size} : (struct bytes){0};
}

static bool belongs_to(Elf *debug_elf, const struct binary *binary, GElf_Word linked_crc)
{
    struct bytes id = build_id_of(debug_elf);
    size_t size = 0;

    if (binary->build_id.size > 0)
        return id.size == binary->build_id.size &&
               memcmp(id.data, binary->build_id.data, id.size) == 0;
    const uint8_t *contents = (const uint8_t *)elf_rawfile(debug_elf, &size);
    return contents && crc32_of(contents, size) == linked_crc;
}

/* Where debuggers look. libdwfl would do this for us, but then asks debuginfod servers too. */
static GPtrArray *debug_file_paths(const char *path, struct bytes id, const char *link)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *directory = g_path_get_dirname(path);

    if (id.size > 0) {
        GString *by_id = g_string_new(DEBUG_DIRECTORY "/.build-id/");

        for (size_t i = 0; i < id.size; i++)
            g_string_append_printf(by_id, "%02x%s", id.data[i], i == 0 ? "/" : "");
        g_ptr_array_add(paths, g_string_free(g_string_append(by_id, ".debug"), FALSE));
    }
    if (link) {
        g_ptr_array_add(paths, g_build_filename(directory, link, NULL));
        g_ptr_array_add(paths, g_build_filename(directory, ".debug", link, NULL));
        g_ptr_array_add(paths, g_build_filename(DEBUG_DIRECTORY, directory, link, NULL));
    }
    g_ptr_array_add(paths, g_strconcat(path, ".debug", NULL));
    return paths;
}

static void open_debug_file(struct binary *binary, const char *path)
{
    GElf_Word crc = 0;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &crc);
    g_autoptr(GPtrArray) paths = debug_file_paths(path, binary->build_id, link);

    for (guint i = 0; i < paths->len && !binary->dwarf; i++) {
        int descriptor = -1;
        Elf *elf = elf_file_open(g_ptr_array_index(paths, i), &descriptor);

        if (!elf)
            continue;
        if (belongs_to(elf, binary, crc))
            binary->dwarf = elf_file_dwarf(elf, binary->buffers);
        if (binary->dwarf) {
            binary->debug_elf = elf;
            elf_cntl(binary->elf, ELF_C_FDREAD);
            close(binary->descriptor);
            binary->descriptor = descriptor;
        } else {
            elf_end(elf);
            close(descriptor);
        }
    }
}

static bool read_symbol(Elf *elf, Elf_Scn *table, size_t index, struct elf_function *function,
                        GElf_Sym *symbol)
{
    GElf_Shdr header;

    if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), (int)index, symbol))
        return false;
    const char *name = elf_strptr(elf, header.sh_link, symbol->st_name);
    uint64_t start = symbol->st_shndx == SHN_UNDEF ? 0 : symbol->st_value;

    *function = (struct elf_function){name ? name : "", start, start + symbol->st_size};
    return true;
}

static void read_functions(struct binary *binary, Elf *elf, Elf_Scn *table)
{
    struct elf_function function;
    GElf_Sym symbol;

    /* mold has symbols for its stubs, which would hide the functions that they lead to. */
    for (size_t i = 0; read_symbol(elf, table, i, &function, &symbol); i++)
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && function.start && symbol.st_size &&
            !strstr(function.name, "$plt"))
            g_array_append_val(binary->functions, function);
}

static void read_slots(struct binary *binary, Elf_Scn *relocations, const GElf_Shdr *header)
{
    Elf_Scn *table = elf_getscn(binary->elf, header->sh_link);
    Elf_Data *data = elf_getdata(relocations, NULL);
    struct elf_function function;
    GElf_Rela relocation;
    GElf_Sym symbol;

    for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
        size_t index = GELF_R_SYM(relocation.r_info);

        if (index == 0 || !read_symbol(binary->elf, table, index, &function, &symbol))
            continue;
        struct elf_function *copy = g_new(struct elf_function, 1);
        *copy = function;
        g_hash_table_insert(binary->slots, GSIZE_TO_POINTER(relocation.r_offset), copy);
    }
}

static void read_sections(struct binary *binary, Elf *elf)
{
    GElf_Shdr header;

    for (Elf_Scn *at = elf_nextscn(elf, NULL); gelf_getshdr(at, &header);
         at = elf_nextscn(elf, at)) {
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
            read_functions(binary, elf, at);
        } else if (elf == binary->elf && header.sh_type == SHT_RELA) {
            read_slots(binary, at, &header);
        } else if (elf == binary->elf && header.sh_flags & SHF_EXECINSTR) {
            Elf_Data *data = elf_rawdata(at, NULL);

            if (data && data->d_buf)
                g_array_append_vals(
                    binary->code,
                    &(struct code_section){header.sh_addr, {data->d_buf, data->d_size}}, 1);
        }
    }
}

static int by_address(const void *a, const void *b)
{
    const struct elf_function *first = a;
    const struct elf_function *second = b;

    return COMPARE(first->start, second->start);
}

static bool has_section(Elf *elf, const char *wanted)
{
    GElf_Shdr header;
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *at = elf_nextscn(elf, NULL); gelf_getshdr(at, &header); at = elf_nextscn(elf, at))
        if (g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted) == 0)
            return true;
    return false;
}

static bool is_the_systems(const char *path)
{
    return g_regex_match_simple("^(/usr)?/(s?bin|lib[^/]*)/", path, G_REGEX_RAW, 0) &&
           !strstr(path, "/site-packages/");
}

static enum lack find_lack(const struct binary *binary, const char *path)
{
    const bool has_symbols = has_section(binary->elf, ".symtab");
    const bool names_file = has_section(binary->elf, ".gnu_debuglink");

    if (binary->dwarf &&
        dwarf_get_units(binary->dwarf, NULL, &(Dwarf_CU *){NULL}, NULL, NULL, NULL, NULL) == 0)
        return LACK_DEBUG_INFO;
    if (binary->debug_elf || has_section(binary->elf, ".debug_info"))
        return LACK_UNREADABLE;
    if (is_the_systems(path) && (names_file || !has_symbols))
        return LACK_PACKAGE;
    if (module_is_installed(path) && !is_the_systems(path))
        return LACK_PREBUILT;
    if (names_file)
        return LACK_DEBUG_FILE;
    return has_symbols ? LACK_DEBUG_INFO : LACK_STRIPPED;
}

struct binary *binary_open(const char *path)
{
    int descriptor = -1;
    struct stat status = {0};
    GElf_Ehdr header = {0};

    Elf *elf = elf_file_open(path, &descriptor);
    if (!elf)
        return NULL;
    fstat(descriptor, &status);
    gelf_getehdr(elf, &header);

    struct binary *binary = g_new(struct binary, 1);
    *binary = (struct binary){
        .elf = elf,
        .buffers = g_ptr_array_new_with_free_func(g_free),
        .descriptor = descriptor,
        .machine = header.e_machine,
        .build_id = build_id_of(elf),
        .modified_ns = status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec,
        .functions = g_array_new(FALSE, FALSE, sizeof(struct elf_function)),
        .code = g_array_new(FALSE, FALSE, sizeof(struct code_section)),
        .slots = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    binary->dwarf = elf_file_dwarf(elf, binary->buffers);
    if (!binary->dwarf)
        open_debug_file(binary, path);
    binary->lack = find_lack(binary, path);
    read_sections(binary, elf);
    if (binary->debug_elf)
        read_sections(binary, binary->debug_elf);
    g_array_sort(binary->functions, by_address);
    return binary;
}

void binary_free(struct binary *binary)
{
    g_hash_table_unref(binary->slots);
    g_array_unref(binary->code);
    g_array_unref(binary->functions);
    dwarf_end(binary->dwarf);
    elf_end(binary->debug_elf);
    elf_end(binary->elf);
    g_ptr_array_unref(binary->buffers);
    close(binary->descriptor);
    g_free(binary);
}

const struct elf_function *binary_function_at(const struct binary *binary, uint64_t address)
{
    const struct elf_function *functions = (const void *)binary->functions->data;
    const size_t next = FIRST_WHERE(i, binary->functions->len, functions[i].start > address);

    return next > 0 && address < functions[next - 1].end ? &functions[next - 1] : NULL;
}

const struct elf_function *binary_slot(const struct binary *binary, uint64_t address)
{
    return g_hash_table_lookup(binary->slots, GSIZE_TO_POINTER(address));
}

struct bytes binary_code_at(const struct binary *binary, uint64_t address)
{
    for (guint i = 0; i < binary->code->len; i++) {
        const struct code_section *section = &g_array_index(binary->code, struct code_section, i);
        uint64_t offset = address - section->start;

        if (offset < section->bytes.size)
            return (struct bytes){section->bytes.data + offset, section->bytes.size - offset};
    }
    return (struct bytes){0};
}
