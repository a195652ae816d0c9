#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <string.h>

#include "trace/symbols/calls.h"
#include "trace/symbols/directives.h"
#include "trace/symbols/instructions.h"
#include "trace/symbols/names.h"
#include "trace/symbols/symbolizer.h"

static void test_names(void)
{
    static const char *const cases[][2] = {
        {"main._omp_fn.0", "main"},
        {"solve.constprop.0.cold", "solve"},
        {"combined.omp_outlined.2", "combined"},
        {".omp_outlined..2", NULL},
        {".omp_task_entry.", NULL},
        {"__solver_MOD_relax._omp_fn.1", "solver::relax"},
        {"MAIN__", "MAIN"},
        {"_ZNK4mesh4GridIdE6refineEd._omp_fn.0", "mesh::Grid<double>::refine"},
        {"_ZN4mesh6smoothIiEET_S1_", "mesh::smooth<int>"},
        {"_ZN12_GLOBAL__N_16hiddenEv", "(anonymous namespace)::hidden"},
        {"_ZZ4mainENKUlvE_clEv", "main::{lambda()#1}::operator()"},
        {"_ZN1AltERKS_", "A::operator<"},
        {"_Z5applyPFviE", "apply"},
        {"_Znonsense", "_Znonsense"},
        {"__pyx_fuse_1__pyx_pw_3geo_6_cells_7relax_all._omp_fn.0", "relax_all"},
        {"__pyx_pw_3geo_29__pyx_fuse_1__pyx_f_3geo_6_cells__sum_up", "_sum_up"},
        {"__pyx_f_3geo_4Tree_build", "build"},
        {"__pyx_memoryview_new", "__pyx_memoryview_new"},
        {"__pyx_f_99", "__pyx_f_99"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = name_from_symbol(cases[i][0]);

        g_assert_cmpstr(name, ==, cases[i][1]);
    }
}

static unsigned find(const char *text, const char *callee, struct blurred_call call)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct listing *source = listing_new("source", lines);

    call.words = directive_words(callee);
    const unsigned found = directive_find(source, &call);
    listing_free(source);
    return found;
}

#define FIND(text, callee, ...) find(text, callee, (struct blurred_call){__VA_ARGS__})

static void test_directives_in_c(void)
{
    static const char source[] = "work();\r\n"
                                 "  # pragma omp for collapse(2) \\\r\n"
                                 "      schedule(dynamic)\r\n"
                                 "// rows\r\n"
                                 "for (i = 0; i < n; i++)\r\n"
                                 "    for(j = 0; j < n; j++) work();\r\n"
                                 "#pragma omp critical(single)\r\n"
                                 "#pragma omp single\r\n"
                                 "#pragma omp single nowait\r\n"
                                 "#pragma omp parallel\r\n"
                                 "#pragma omp single\r\n";

    g_assert_cmpuint(FIND(source, "GOMP_loop_dynamic_start", .line = 6), ==, 2);
    g_assert_cmpuint(FIND(source, "__kmpc_dispatch_init_4", .line = 3), ==, 2);
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 6), ==, 8);
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 6, .earlier = 1), ==, 9);
    /* The third is in another region. */
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 6, .earlier = 2), ==, 0);
    g_assert_cmpuint(FIND(source, "GOMP_taskwait", .line = 6), ==, 0);
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 99), ==, 0);
}

static void test_barriers(void)
{
    static const char source[] = "#pragma omp for\n"
                                 "for (i = 0; i < n; i++) {\n"
                                 "    work();\n"
                                 " }\n"
                                 "work();\n"
                                 "#pragma omp for nowait\n"
                                 "for (i = 0; i < n; i++)\n"
                                 "    work();\n"
                                 "#pragma omp single\n"
                                 "work();\n"
                                 "#pragma omp barrier\n";
    static const unsigned owners[] = {1, 1, 1, 1, 9, 9, 9, 9, 9, 9, 11};

    for (unsigned i = 0; i < G_N_ELEMENTS(owners); i++)
        g_assert_cmpuint(FIND(source, "GOMP_barrier", .line = i + 1), ==, owners[i]);
    g_assert_cmpuint(FIND(source, "GOMP_barrier", .line = 3, .earlier = 1), ==, 9);
}

static void test_a_line_from_inside_the_construct(void)
{
    static const char source[] = "#pragma omp sections\n"
                                 "{\n"
                                 "#pragma omp section\n"
                                 "    work();\n"
                                 "}\n"
                                 "work();\n";

    g_assert_cmpuint(FIND(source, "GOMP_sections_start", .line = 4), ==, 1);
    g_assert_cmpuint(FIND(source, "GOMP_sections_start", .line = 6), ==, 0);
}

/* gfortran runs most of a workshare as a single. */
static void test_workshare(void)
{
    static const char source[] = "    b(i) = i\n"
                                 "  end do\n"
                                 "  !$omp workshare\n"
                                 "  a = sin(b)\n"
                                 "  !$omp end workshare\n";

    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 1), ==, 3);
}

static void test_directives_in_fortran(void)
{
    static const char source[] = "C$OMP PARALLEL DO\n"
                                 "C$OMP+ SCHEDULE(DYNAMIC)\n"
                                 "      DO 10 I = 1, N\n"
                                 "        CALL WORK(I)\n"
                                 "   10 CONTINUE\n"
                                 "!$omp end single\n"
                                 "!$omp single & ! once\n"
                                 "!$omp private(i)\n";

    g_assert_cmpuint(FIND(source, "GOMP_parallel", .line = 2), ==, 1);
    g_assert_cmpuint(FIND(source, "GOMP_loop_dynamic_start", .line = 4, .body_line = 2), ==, 1);
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 4), ==, 7);
    g_assert_cmpuint(FIND(source, "GOMP_single_start", .line = 8), ==, 7);
}

/* For each line in turn, the directive whose barrier a call with that line is. */
static void assert_barriers(const char *source, const char *expected)
{
    g_autoptr(GString) found = g_string_new(NULL);
    unsigned line = 1;

    for (const char *at = source; (at = strchr(at, '\n')); at++, line++)
        g_string_append_printf(found, "%s%u", line > 1 ? " " : "",
                               FIND(source, "GOMP_barrier", .line = line));
    g_assert_cmpstr(found->str, ==, expected);
}

static void test_layout_does_not_matter(void)
{
    assert_barriers("#pragma omp for\n"
                    "for (i = 0; i < n; i++)\n"
                    "if (a[i] == '}') { /* }\n"
                    "#pragma omp single\n"
                    "*/ puts(\"\\\"}\"); } else\n"
                    "*p = 1;\n"
                    "        work();\n"
                    "#if 0\n"
                    "#pragma omp barrier\n"
                    "#endif\n"
                    "#pragma omp critical\n"
                    "#pragma omp for \\\n"
                    "    nowait\n"
                    "for (;;) ;\n"
                    "#pragma omp single // nowait\n",
                    "1 1 1 1 1 1 15 15 15 15 15 15 15 15 15");
}

static void test_fixed_form(void)
{
    assert_barriers("*$OMP DO\n"
                    "C     DO 5 is gone\n"
                    "      DO 10 I = 1,\n"
                    "     &  N\n"
                    "c     END\n"
                    "      DO10J=1,N\n"
                    "      CALL WORK(I)\n"
                    "   10 CONTINUE\n"
                    "      CALL WORK(0)\n"
                    "C$OMP SINGLE\n"
                    "      CALL WORK(1)\n"
                    "C$OMP END SINGLE\n"
                    "      END\n"
                    "      SUBROUTINE WORK(I)\n",
                    "1 1 1 1 1 1 1 1 10 10 10 10 10 0");
}

static void test_nowait_at_the_end(void)
{
    assert_barriers("!$omp do\n"
                    "rows: do i = 1, n\n"
                    "do j = 1, n\n"
                    "enddo\n"
                    "end do rows\n"
                    "!$omp end do nowait\n"
                    "!$omp single\n"
                    "!$omp end single nowait\n"
                    "!$omp do\n"
                    "do i = 1, n\n"
                    "done = 1\n"
                    "end do\n"
                    "call work\n",
                    "9 9 9 9 9 9 9 9 9 9 9 9 0");
}

/* The stubs of GNU ld, with and without a landing pad, and of mold 1 and 2. */
static struct listing *listing_of(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    return listing_new("source", lines);
}

static void test_reductions_over_arrays(void)
{
    static const struct {
        const char *text;
        bool is_of_array;
    } cases[] = {
        {"#pragma omp parallel for reduction(+ : bins)\nfor (;;)\n  bins [i] += 1;", true},
        {"#pragma omp for reduction(+:sum, bins[:n])\nfor (;;)\n  add(bins);", true},
        {"#pragma omp for reduction(max:top) reduction(+:h)\nfor (;;) {\n h[i]++; }", true},
        {"!$omp parallel do reduction(+:t, &\n!$omp Bins)\ndo i=1,n\n bins(i)=1\nend do", true},
        {"#pragma omp parallel for reduction(+ : sum)\nfor (;;)\n  sum += partial_sum[i];", false},
        {"#pragma omp for reduction(+:s), shared(a)\nfor (;;)\n s += a[i];\ns[0] = 1;", false},
        {"#pragma omp for shared(a, b)\nfor (;;)\n  b[i] += 1;", false},
        {"reduction(+ : bins[:n])", false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct listing *source = listing_of(cases[i].text);

        g_assert_cmpint(directive_reduces_array(source, 1), ==, cases[i].is_of_array);
        listing_free(source);
    }
}

/* `expected` has a digit for each line. */
static void assert_directives_around(const char *text, const char *expected)
{
    struct listing *source = listing_of(text);

    for (unsigned i = 0; expected[i]; i++)
        g_assert_cmpuint(directive_around(source, i + 1), ==, (unsigned)(expected[i] - '0'));
    listing_free(source);
}

static void test_the_directive_around_a_line(void)
{
    assert_directives_around("#pragma omp parallel\n {\n#pragma omp for\n for (;;)\n  a();\n }\n"
                             " b();\n#pragma omp simd\n for (;;)\n  c();",
                             "011111000000");
    assert_directives_around("#pragma omp for\n for (;;)\n  a();\n b();", "0110");
    assert_directives_around(
        "!$omp parallel\n!$omp do\ndo i=1,n\n a=1\nend do\n!$omp end parallel\nb=1", "0111110");
    assert_directives_around("!$omp parallel do\ndo i=1,n\n a=1\nend do\nb=1", "01110");
}

static void test_x86_stubs(void)
{
    static const char *const openings[] = {"", "\xf3\x0f\x1e\xfa\xf2",
                                           "\xf3\x0f\x1e\xfa\x41\xbb\1\1\1\1", "\x41\xbb\1\1\1\1"};

    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        g_autofree char *code = g_strconcat(openings[i], "\xff\x25\1\1\1\1", NULL);
        g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct code_section));
        struct binary binary = {.machine = EM_X86_64, .code = sections};

        g_array_append_vals(sections, &(struct code_section){16, {(void *)code, strlen(code)}}, 1);
        g_assert_cmphex(instruction_stub_slot(&binary, 16), ==, 16 + strlen(code) + 0x01010101);
    }
}

static void test_a_call_behind_a_stray_block(void)
{
    static const uint8_t code[] = {
        0x74, 0x05,                      /* 16: je 23 */
        0x90, 0xeb, 0xfb,                /* 18: nop; jmp 16 */
        0xeb, 0xf9,                      /* 21: jmp 16, with a line of its own */
        0x90, 0xe8, 0,    0, 0, 0, 0xc3, /* 23: nop; call; ret */
    };
    g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct code_section));
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(struct elf_function));
    struct binary binary = {.machine = EM_X86_64, .code = sections, .functions = functions};

    g_array_append_vals(sections, &(struct code_section){16, {code, sizeof code}}, 1);
    g_array_append_vals(functions, &(struct elf_function){"f", 16, 16 + sizeof code}, 1);
    g_assert_cmpuint(call_entrance(&binary, 29, 21).branch, ==, 18);
    g_assert_cmpuint(call_entrance(&binary, 29, 23).branch, ==, 0);
}

static void test_aarch64(void)
{
    static const uint32_t code[] = {
        0x90000110, /* 0xae0: adrp x16, 0x20000 */
        0xf9403611, /* ldr x17, [x16, #104] */
        0x90000002, /* adrp x2, 0 */
        0x91355042, /* add x2, x2, #0xd54 */
        0xaa0203e0, /* mov x0, x2 */
        0x94000072, /* bl .+0x1c8 */
        0x17fffffa, /* b 0xae0 */
    };
    g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct code_section));
    struct binary binary = {.machine = EM_AARCH64, .code = sections};

    g_array_append_vals(sections, &(struct code_section){0xae0, {(void *)code, sizeof code}}, 1);
    g_assert_cmphex(instruction_stub_slot(&binary, 0xae0), ==, 0x20068);
    g_assert_cmphex(instruction_at(&binary, 0xaec).target, ==, 0xd54);
    g_assert_cmpuint(instruction_at(&binary, 0xaec).destination, ==, 2);
    g_assert_cmpuint(instruction_at(&binary, 0xaf0).source, ==, 2);
    g_assert_cmpint(instruction_at(&binary, 0xaf4).operation, ==, OPERATION_CALL);
    g_assert_cmphex(instruction_at(&binary, 0xaf4).target, ==, 0xcbc);
    g_assert_cmpint(instruction_at(&binary, 0xaf8).operation, ==, OPERATION_JUMP);
    g_assert_cmphex(instruction_at(&binary, 0xaf8).target, ==, 0xae0);
    g_assert_cmpint(instruction_at(&binary, 0xafc).operation, ==, OPERATION_OTHER);
}

static __attribute__((noinline)) uint64_t address_of_call(void)
{
    struct link_map *program = NULL;

    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &program);
    return (uintptr_t)__builtin_return_address(0) - program->l_addr;
}

static void test_own_binary(void)
{
    struct binary *self = binary_open("/proc/self/exe");
    struct module_chunk module = {.build_id = self->build_id, .path = "/proc/self/exe"};
    struct symbolizer *symbolizer = symbolizer_new();
    struct symbol symbol;
    const uint64_t call = address_of_call();
    const unsigned line = __LINE__ - 1;

    g_assert_cmpint(symbolizer_look_up(symbolizer, &module,
                                       &(struct site_chunk){.type = SITE_CALL, .address = call},
                                       &symbol),
                    ==, LOOKUP_DONE);
    g_assert_cmpstr(symbol.function, ==, __func__);
    g_assert_cmpuint(symbol.line, ==, self->dwarf ? line : 0);

    /* A trace may hold any address. */
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        uint64_t address =
            i < 10 ? (uint64_t)i - 5 : (uint64_t)g_rand_int_range(random, 0, 2 * (int)call);

        g_assert_cmpint(symbolizer_look_up(symbolizer, &module,
                                           &(struct site_chunk){.type = i % 4,
                                                                .address = address,
                                                                .body = i % 3 ? 0 : address - 1},
                                           &symbol),
                        ==, LOOKUP_DONE);
        g_assert_true((symbol.file != NULL) == (symbol.line != 0));
    }

    module.build_id = (struct bytes){(const uint8_t *)"another", 7};
    g_assert_cmpint(symbolizer_look_up(symbolizer, &module,
                                       &(struct site_chunk){.type = SITE_CALL, .address = call},
                                       &symbol),
                    ==, LOOKUP_CHANGED);
    g_assert_null(symbol.function);
    module.path = "/dev/zero";
    g_assert_cmpint(symbolizer_look_up(symbolizer, &module,
                                       &(struct site_chunk){.type = SITE_CALL, .address = call},
                                       &symbol),
                    ==, LOOKUP_MISSING);
    symbolizer_free(symbolizer);
    binary_free(self);
}

static void test_a_distributions_binary(void)
{
    struct binary *binary = binary_open("/usr/bin/env");

    if (binary->dwarf)
        g_test_skip("its debug package is installed");
    else
        g_assert_cmpint(binary->lack, ==, LACK_PACKAGE);
    binary_free(binary);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/symbols/names", test_names);
    g_test_add_func("/symbols/directives-in-c", test_directives_in_c);
    g_test_add_func("/symbols/directives-in-fortran", test_directives_in_fortran);
    g_test_add_func("/symbols/barriers", test_barriers);
    g_test_add_func("/symbols/workshare", test_workshare);
    g_test_add_func("/symbols/from-inside", test_a_line_from_inside_the_construct);
    g_test_add_func("/symbols/layout", test_layout_does_not_matter);
    g_test_add_func("/symbols/fixed-form", test_fixed_form);
    g_test_add_func("/symbols/nowait-at-the-end", test_nowait_at_the_end);
    g_test_add_func("/symbols/reductions-over-arrays", test_reductions_over_arrays);
    g_test_add_func("/symbols/directive-around-a-line", test_the_directive_around_a_line);
    g_test_add_func("/symbols/x86-stubs", test_x86_stubs);
    g_test_add_func("/symbols/stray-block", test_a_call_behind_a_stray_block);
    g_test_add_func("/symbols/aarch64", test_aarch64);
    g_test_add_func("/symbols/own-binary", test_own_binary);
    g_test_add_func("/symbols/distribution", test_a_distributions_binary);
    return g_test_run();
}
