#include "guest/imports.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest/modules.h"

struct request {
    const struct redirect *redirects;
    size_t count;
    const void *address;
    const struct redirect *(*find)(const char *name);
    bool only_looking;
    bool has_rival; /* another module defines these names, so a lazy import may mean that one */
};

struct importer {
    struct code_range range;
    struct code_range read_only; /* once the loader has finished with the module */
    struct dynamic dynamic;
};

any_function imports_look_up(void *library, const char *name)
{
    void *address = dlsym(library, name);
    any_function function;

    memcpy(&function, &address, sizeof function);
    return function;
}

/* Has the kernel add zero to the word, which faults harmlessly there. */
static bool is_writable(void *word)
{
    return syscall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

static void store(const struct importer *importer, uintptr_t *slot, uintptr_t value)
{
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)slot & ~(page_size - 1));
    const bool is_protected = range_has(importer->read_only, slot);

    /* Still writable means that another thread is loading the module right now. */
    if (is_protected &&
        (is_writable(slot) || mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect(page, page_size, PROT_READ);
}

static void consider(struct request *request, const struct importer *importer,
                     const struct redirect *redirect, const struct import *import)
{
    const uintptr_t original = (uintptr_t)redirect->original;
    uintptr_t *slot = import->slot;

    if (request->only_looking) {
        request->has_rival |= import->symbol->st_shndx != SHN_UNDEF &&
                              importer->dynamic.load_address + import->symbol->st_value != original;
        return;
    }
    /* Until its first call, a lazy import points into its own module. */
    if (*slot == original || (range_has(importer->range, (void *)*slot) && !request->has_rival))
        store(importer, slot, (uintptr_t)redirect->replacement);
}

static void scan(struct request *request, const struct importer *importer)
{
    struct import import;

    for (size_t at = 0; dynamic_next_import(&importer->dynamic, &at, &import);) {
        const struct redirect *found = request->find ? request->find(import.name) : NULL;

        if (found && found->original)
            consider(request, importer, found, &import);
        for (size_t n = 0; n < request->count; n++)
            if (request->redirects[n].original &&
                strcmp(import.name, request->redirects[n].name) == 0)
                consider(request, importer, &request->redirects[n], &import);
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    const uintptr_t page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    struct request *request = data;
    struct importer importer = {module_range(info)};

    (void)size;
    if (request->address && !range_has(importer.range, request->address))
        return 0;
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        const uintptr_t start = info->dlpi_addr + at->p_vaddr;

        if (at->p_type == PT_GNU_RELRO)
            importer.read_only =
                (struct code_range){start & page_mask, (start + at->p_memsz) & page_mask};
        if (at->p_type == PT_DYNAMIC)
            importer.dynamic = dynamic_read(info->dlpi_addr, (const ElfW(Dyn) *)start);
    }
    scan(request, &importer);
    return 0;
}

void imports_redirect(const struct redirect *redirects, size_t count, const void *address)
{
    struct request request = {redirects, count, address, .only_looking = true};

    modules_iterate(visit, &request);
    request.only_looking = false;
    modules_iterate(visit, &request);
}

void imports_redirect_found(const struct redirect *(*find)(const char *name), const void *address)
{
    modules_iterate(visit, &(struct request){.address = address, .find = find});
}
