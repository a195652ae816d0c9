/* Runs the one construct that its argument names, on a team of four. */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int sum;
static volatile unsigned long long hundred = 100;

static void add(int amount)
{
    __atomic_fetch_add(&sum, amount, __ATOMIC_RELAXED);
}

static void barriers(void)
{
    for (int i = 0; i < 3; i++) {
#pragma omp parallel num_threads(4) /* region of barriers */
        {
#pragma omp barrier  /* explicit barrier */
#pragma omp critical /* the critical */
            add(1);
            add(1);
        }
    }
}

static void dynamic(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(dynamic, 7) /* dynamic loop */
        for (int i = 0; i < 100; i++)
            add(1);
        add(1);
    }
}

static void combined(void)
{
#pragma omp parallel for num_threads(4) schedule(dynamic, 7) /* combined loop */
    for (int i = 0; i < 100; i++)
        add(1);
    add(1);
}

static void wide(void)
{
    const unsigned long long count = hundred;

#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(dynamic, 7) /* wide loop */
        for (unsigned long long i = 0; i < count; i++)
            add(1);
        add(1);
    }
}

static void downward(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(dynamic, 7) /* downward loop */
        for (int i = 297; i >= 0; i -= 3)
            add(1);
        add(1);
    }
}

static void statics(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(static) /* static loop */
        for (int i = 0; i < 100; i++)
            add(1);
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++)
            add(1);
#pragma omp for schedule(static, 8)
        for (int i = 0; i < 10; i++)
            add(1);
        add(1);
    }
}

static void sections(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp sections
        {
#pragma omp section
            add(1);
#pragma omp section
            add(2);
#pragma omp section
            add(3);
        }
        add(1);
    }
#pragma omp parallel sections num_threads(4)
    {
#pragma omp section
        add(1);
#pragma omp section
        add(2);
    }
}

static void singles(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp single
        add(1);
#pragma omp single nowait
        add(1);
#pragma omp single nowait
        add(1);
#pragma omp master
        add(1);
    }
}

static void ordered(void)
{
#pragma omp parallel num_threads(4)
    {
#pragma omp for ordered schedule(dynamic) nowait
        for (int i = 0; i < 12; i++) {
#pragma omp ordered
            add(1);
        }
    }
}

/* Hand over hand, so that the holds do not nest. */
static void locks(void)
{
    omp_lock_t chain[3];

    for (int i = 0; i < 3; i++)
        omp_init_lock(&chain[i]);
#pragma omp parallel num_threads(4)
    {
        omp_set_lock(&chain[0]); /* first lock */
        for (int i = 1; i < 3; i++) {
            omp_set_lock(&chain[i]);
            omp_unset_lock(&chain[i - 1]);
        }
        omp_unset_lock(&chain[2]);
    }
}

static void tasks(void)
{
    int first = 0;
    int second = 0;

#pragma omp parallel num_threads(4)
#pragma omp single
    {
#pragma omp taskgroup
        for (int i = 0; i < 5; i++) {
#pragma omp task /* grouped task */
            add(1);
        }
#pragma omp task depend(out : first) shared(first)
        first = 1;
#pragma omp task depend(in : first) depend(out : second) shared(first, second)
        second = first + 1;
#pragma omp taskwait
        add(second);
    }
}

static void taskloop(void)
{
#pragma omp parallel num_threads(4)
#pragma omp single
    {
#pragma omp taskloop num_tasks(100) /* the taskloop */
        for (int i = 0; i < 100; i++)
            add(1);
        add(1);
    }
}

static void orphaned(void)
{
#pragma omp critical
    add(1);
#pragma omp task
    add(1);
#pragma omp taskwait
#pragma omp parallel if (hundred == 0)
    add(1);
}

/* Later teams leave workers out, which hear nothing until they are next needed, or the exit. */
static void serial(void)
{
#pragma omp parallel num_threads(4)
    add(1);
    for (int i = 0; i < 1000; i++) {
#pragma omp parallel num_threads(2)
        add(1);
    }
    usleep(100000);
#pragma omp parallel num_threads(3)
    add(1);
    usleep(100000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"barriers", barriers}, {"dynamic", dynamic},   {"combined", combined},
        {"wide", wide},         {"downward", downward}, {"statics", statics},
        {"sections", sections}, {"singles", singles},   {"ordered", ordered},
        {"locks", locks},       {"tasks", tasks},       {"taskloop", taskloop},
        {"orphaned", orphaned}, {"serial", serial},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (argc > 1 && strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    printf("%d\n", sum);
    return 0;
}
