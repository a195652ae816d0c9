#include "analysis/hot/chore.h"

#include <string.h>

#include "trace/samples/samples.h"

#define ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A name that ends in a star is a prefix. */
static const char *const *const ENTRIES[CHORE_COUNT] = {
    [CHORE_LOADING] = ANY_OF("PyImport_*", "Py_Initialize*", "Py_Finalize*", "dlopen", "dlclose",
                             "_dl_start*", "_dl_init", "setup_Rmainloop"),
    [CHORE_MEMORY] = ANY_OF("malloc", "calloc", "realloc", "free", "cfree", "aligned_alloc",
                            "posix_memalign", "munmap", "operator new*", "operator delete*"),
    [CHORE_IO] =
        ANY_OF("read", "write", "pread*", "pwrite*", "fread", "fwrite", "fgets", "fputs", "puts",
               "fgetc", "fputc", "getc", "putc", "getline", "fflush", "fopen", "fopen64", "fclose",
               "printf", "fprintf", "__printf_chk", "__fprintf_chk", "fscanf", "__isoc99_fscanf",
               "__isoc23_fscanf", "_gfortran_st_*", "_gfortran_transfer_*", "std::ostream*",
               "std::istream*", "std::basic_ostream*", "std::basic_istream*"),
    [CHORE_LOCKING] = ANY_OF("pthread_mutex_*", "pthread_rwlock_*", "mtx_*", "__lll_lock_*"),
    [CHORE_INTERPRETING] = ANY_OF("_PyEval_*", "Rf_eval"),
};

static bool is_entry(const char *name, const char *entry)
{
    const size_t length = strcspn(entry, "*");

    return strncmp(name, entry, length) == 0 && (entry[length] == '*' || name[length] == '\0');
}

static enum chore chore_named(const char *name)
{
    for (enum chore chore = 0; name && chore < CHORE_COUNT; chore++)
        for (const char *const *entry = ENTRIES[chore]; entry && *entry; entry++)
            if (**entry == *name && is_entry(name, *entry))
                return chore;
    return CHORE_NONE;
}

/* The outermost chore stands: what an import allocates is part of the import. */
enum chore chore_of_frames(const struct code *const *codes, unsigned count)
{
    const struct code *innermost = NULL; /* outside the C library */
    const struct code *interpreter = NULL;

    for (unsigned at = count; at-- > 0;) {
        const struct code *code = codes[at];
        const struct code_line *function = code_outermost_line(code);
        enum chore chore = function->is_own ? CHORE_NONE : chore_named(function->function);

        if (chore == CHORE_NONE && at > 0)
            chore = chore_named(code->callee);
        if (chore == CHORE_INTERPRETING)
            interpreter = code;
        else if (chore != CHORE_NONE)
            return chore;
        if (code->role != MODULE_C_LIBRARY)
            innermost = code;
    }
    if (interpreter && innermost && innermost->module == interpreter->module)
        return CHORE_INTERPRETING;
    return innermost && innermost->role == MODULE_LIBRARY && !code_outermost_line(innermost)->is_own
               ? CHORE_LIBRARY
               : CHORE_NONE;
}
