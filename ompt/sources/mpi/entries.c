#include "sources/mpi/entries.h"

#include <dlfcn.h>
#include <stdio.h>

#include "core/source.h"
#include "guest/imports.h"
#include "sources/mpi/callers.h"
#include "sources/mpi/stand_ins.h"

/* MPI_X, PMPI_X, and their forms with large counts. */
enum { PROFILING = 1, LARGE = 2, FORMS = 4, ENTRY_COUNT = FORMS * FUNCTION_COUNT, NAME_BYTES = 40 };

static struct redirect redirects[ENTRY_COUNT];
static struct redirect look_up;
static const struct link_map *mpi_module;
static size_t first_modules; /* that came with the process */

/* Every function takes integers and pointers alone, so one shape passes any of them on. */
#define WRAPPER(name, form)                                                                        \
    static int wrap_##name##_##form(word a, word b, word c, word d, word e, word f, word g,        \
                                    word h, word i, word j, word k, word l)                        \
    {                                                                                              \
        return enter(a, b, c, d, e, f, g, h, i, j, k, l, FORMS * FUNCTION_##name + (form),         \
                     __builtin_return_address(0));                                                 \
    }

static NEVER_INLINE int enter(word a, word b, word c, word d, word e, word f, word g, word h,
                              word i, word j, word k, word l, unsigned entry, const void *caller)
{
    struct mpi_call call;
    word *next = call.argument;

    /* One by one: an initialiser would clear the rest of the struct too. */
    *next++ = 0, *next++ = a, *next++ = b, *next++ = c, *next++ = d, *next++ = e, *next++ = f;
    *next++ = g, *next++ = h, *next++ = i, *next++ = j, *next++ = k, *next = l;
    call.function = &FUNCTIONS[entry / FORMS];
    call.caller = caller;
    call.has_large_counts = entry & LARGE;
    return call_run(&call, (mpi_function *)redirects[entry].original);
}

#define X(name, ...) WRAPPER(name, 0) WRAPPER(name, 1) WRAPPER(name, 2) WRAPPER(name, 3)
FOR_EACH_MPI_FUNCTION(X)
#undef X

/*
 * A program finds its way into a module that it has opened by dlsym, so that is when to cover it.
 * dlsym goes by its return address, and must therefore be jumped to.
 */
void look_up_after_covering(void);
any_function cover_before_look_up(void);

#define TRAMPOLINE(code)                                                                           \
    __asm__(".pushsection .text\n .p2align 4\n .globl look_up_after_covering\n"                    \
            ".hidden look_up_after_covering\n .type look_up_after_covering, %function\n"           \
            "look_up_after_covering:\n" code ".popsection")

#if defined(__x86_64__)
TRAMPOLINE("endbr64\n push %rdi\n push %rsi\n push %rsi\n call cover_before_look_up\n"
           "pop %rsi\n pop %rsi\n pop %rdi\n jmp *%rax\n");
#else
TRAMPOLINE("hint 34\n stp x0, x1, [sp, -32]!\n str x30, [sp, 16]\n bl cover_before_look_up\n"
           "mov x16, x0\n ldr x30, [sp, 16]\n ldp x0, x1, [sp], 32\n br x16\n");
#endif

static void cover(void);

__attribute__((used)) any_function cover_before_look_up(void)
{
    const struct thread *thread = thread_if_known();

    if (!thread || !thread->mpi.frame)
        cover();
    return look_up.original;
}

static any_function function_of(const struct link_map *module, const char *name)
{
    const struct dynamic dynamic = dynamic_of(module);

    return dynamic_function(&dynamic, name);
}

/* A tool's, if one came with the process; else that of `otherwise`, which may be NULL. */
static any_function original_of(const struct link_map *module, const char *name,
                                const struct link_map *otherwise)
{
    any_function function = NULL;

    for (size_t i = 0; module && !function && i < first_modules; i++, module = module->l_next)
        function = function_of(module, name);
    return function || !otherwise ? function : function_of(otherwise, name);
}

static void prepare_redirects(const struct link_map *first)
{
    static char names[ENTRY_COUNT][NAME_BYTES];
    static mpi_function *const wrappers[] = {
#define X(name, ...) wrap_##name##_0, wrap_##name##_1, wrap_##name##_2, wrap_##name##_3,
        FOR_EACH_MPI_FUNCTION(X)
#undef X
    };

    for (unsigned i = 0; i < ENTRY_COUNT; i++) {
        snprintf(names[i], NAME_BYTES, "%s%s%s", i & PROFILING ? "P" : "",
                 FUNCTIONS[i / FORMS].name, i & LARGE ? "_c" : "");
        redirects[i] = (struct redirect){names[i], (any_function)wrappers[i],
                                         original_of(first, names[i], mpi_module)};
    }
    look_up = (struct redirect){"dlsym", look_up_after_covering, original_of(first, "dlsym", NULL)};
}

static const struct redirect *find_redirect(const char *name)
{
    const unsigned form = name[0] == 'P' ? PROFILING : 0;

    if (strncmp(name + (form == PROFILING), "MPI_", strlen("MPI_")) != 0)
        return strcmp(name, look_up.name) == 0 ? &look_up : NULL;
    for (unsigned i = form; i < ENTRY_COUNT; i += LARGE)
        if (strcmp(name, redirects[i].name) == 0)
            return &redirects[i];
    return NULL;
}

static bool has_bindings(const struct link_map *module)
{
    return module->l_prev &&
           (function_of(module, "mpi_init_") || function_of(module, "mpi_init_f08_") ||
            function_of(module, "MPI_Init"));
}

/* The loader's lock on its list keeps two threads from doing this at once. */
static void cover_modules(const struct link_map *first, void *unused)
{
    static size_t covered;
    static uint64_t unloads;
    size_t count = 0;

    (void)unused;
    for (const struct link_map *at = first; at && !mpi_module; at = at->l_next) {
        if (function_of(at, "PMPI_Init")) {
            mpi_module = at;
            prepare_redirects(first);
        }
    }
    if (unloads != modules_unloaded()) {
        unloads = modules_unloaded();
        covered = 0;
    }
    for (const struct link_map *at = first; at && mpi_module; at = at->l_next) {
        if (count++ < covered)
            continue;
        if (has_bindings(at))
            callers_add_bindings(module_range_at(at->l_ld));
        if (at != mpi_module && at->l_ld != _DYNAMIC)
            imports_redirect_found(find_redirect, at->l_ld);
    }
    covered = count;
}

static void cover(void)
{
    struct visit visit;

    guest_enter(&visit);
    modules_hold(cover_modules, NULL);
    guest_leave(&visit);
}

static void count_modules(const struct link_map *first, void *unused)
{
    for (const struct link_map *at = first; at; at = at->l_next)
        first_modules++;
    cover_modules(first, unused);
}

void mpi_load(void)
{
    modules_hold(count_modules, NULL);
}

const struct link_map *entries_library(void)
{
    return mpi_module;
}

/* What the caller would have reached without us. That may be a library's serial stub of MPI. */
static any_function look_up_for(const void *caller, const char *name)
{
    any_function function = imports_look_up(RTLD_DEFAULT, name);
    struct module module;
    void *scope = !function && module_at(caller, &module)
                      ? dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD)
                      : NULL;

    if (scope) {
        function = imports_look_up(scope, name);
        dlclose(scope);
    }
    dlerror();
    return function;
}

static int stand_in(word a, word b, word c, word d, unsigned entry, const char *name,
                    const void *caller)
{
    recorder_load();
    if (recorder.is_on)
        cover();
    const any_function original = redirects[entry].original;
    const any_function meant = original && original == original_of(_r_debug.r_map, name, NULL)
                                   ? original
                                   : look_up_for(caller, name);

    if (original && (meant == original || !meant))
        return enter(a, b, c, d, 0, 0, 0, 0, 0, 0, 0, 0, entry, caller);
    return meant ? ((int (*)(word, word, word, word))meant)(a, b, c, d) : -1;
}

#define X(name, function, form)                                                                    \
    int omptlog_wrap_##name(word a, word b, word c, word d)                                        \
    {                                                                                              \
        return stand_in(a, b, c, d, FORMS * FUNCTION_##function + (form), #name,                   \
                        __builtin_return_address(0));                                              \
    }
FOR_EACH_MPI_STAND_IN(X)
#undef X
