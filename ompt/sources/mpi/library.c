#include "sources/mpi/library.h"

#include <dlfcn.h>
#include <string.h>

struct library library;

/* That of MPI 5, which every MPI may offer beside its own. */
static const struct abi STANDARD = {
    .handle_bytes = sizeof(word),
    .status_bytes = 32,
    .in_place = 1,
    .world = 0x101,
    .null_communicator = 0x100,
    .null_type = 0x200,
    .byte_type = 0x247,
    .any_source = -1,
    .any_tag = -2,
};

/* Intel MPI, MVAPICH and Cray MPICH keep to it too. */
static const struct abi MPICH = {
    .handle_bytes = sizeof(uint32_t),
    .status_bytes = 20,
    .source_field = 2,
    .ignored_status = 1,
    .in_place = UINTPTR_MAX,
    .world = 0x44000000,
    .null_communicator = 0x04000000,
    .null_type = 0x0c000000,
    .byte_type = 0x4c00010d,
    .any_source = -2,
    .any_tag = -1,
};

/* The program may hold a relocated copy of the object, and then the library's own is dead. */
static word object_of(void *module, const char *name)
{
    const void *global = dlsym(RTLD_DEFAULT, name);

    return (word)(global ? global : dlsym(module, name));
}

static bool recognise_open_mpi(const struct link_map *module)
{
    void *handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);

    if (handle && dlsym(handle, "ompi_mpi_comm_world"))
        library.abi = (struct abi){
            .handle_bytes = sizeof(word),
            .status_bytes = 24,
            .in_place = 1,
            .world = object_of(handle, "ompi_mpi_comm_world"),
            .null_communicator = object_of(handle, "ompi_mpi_comm_null"),
            .null_type = object_of(handle, "ompi_mpi_datatype_null"),
            .byte_type = object_of(handle, "ompi_mpi_byte"),
            .any_source = -1,
            .any_tag = -1,
        };
    if (handle)
        dlclose(handle);
    dlerror();
    return library.abi.world && library.abi.byte_type;
}

bool library_recognise(const struct link_map *module)
{
    const struct dynamic dynamic = dynamic_of(module);
    bool is_whole = true;

#define X(name, ...)                                                                               \
    library.name = (int (*)(__VA_ARGS__))dynamic_function(&dynamic, "PMPI_" #name);                \
    is_whole &= library.name != NULL;
    FOR_EACH_QUERY(X)
#undef X
    if (dynamic.soname && strncmp(dynamic.soname, "libmpi_abi.", strlen("libmpi_abi.")) == 0)
        library.abi = STANDARD;
    else if (dynamic_function(&dynamic, "MPIR_Dup_fn"))
        library.abi = MPICH;
    else if (!dynamic_function(&dynamic, "ompi_mpi_init") || !recognise_open_mpi(module))
        return false;
    return is_whole;
}
