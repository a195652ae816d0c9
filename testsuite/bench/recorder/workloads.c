/*
 * workloads NAME COUNT: for each line of input, does one thing COUNT times and prints the
 * nanoseconds that each took.
 */
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP() __asm__ volatile("" : : : "memory")

static void regions(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        KEEP();
    }
}

static void barriers(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void criticals(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
#pragma omp critical
        KEEP();
    }
}

/* A team of one would be handed the whole loop at once. */
static void chunks(long count)
{
    const long all = count * omp_get_max_threads();

#pragma omp parallel for schedule(monotonic : dynamic, 1)
    for (long i = 0; i < all; i++)
        KEEP();
}

static void tasks(long count)
{
#pragma omp parallel
    for (long i = 0; i < count; i++) {
#pragma omp task
        KEEP();
    }
}

/* Three events around 30 us of arithmetic; prints the share of the time that was not arithmetic. */
static void paced(long count)
{
    double outside_s = 0;
    const double start_s = omp_get_wtime();

#pragma omp parallel reduction(+ : outside_s)
    for (long i = 0; i < count; i++) {
        const double before_s = omp_get_wtime();
#pragma omp task if (0)
        KEEP();
        const double after_s = omp_get_wtime();
        outside_s += after_s - before_s;
        while (omp_get_wtime() < after_s + 30e-6)
            KEEP();
    }
    printf("outside=%f ", outside_s / omp_get_max_threads() / (omp_get_wtime() - start_s));
}

static void regions_of(long count, double work_s)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel
        for (const double end_s = omp_get_wtime() + work_s; omp_get_wtime() < end_s;)
            KEEP();
    }
}

static void regions_of_6_us(long count)
{
    regions_of(count, 6e-6);
}

static void regions_of_50_us(long count)
{
    regions_of(count, 50e-6);
}

static void *serve(void *request)
{
#pragma omp parallel num_threads(1)
    for (int i = 0; i < 200; i++)
        KEEP();
    return request;
}

/* As a server does, with a thread for each request. */
static void churn(long count)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, serve, NULL) != 0 || pthread_join(thread, NULL) != 0)
            abort();
    }
}

enum { SIDE = 64, CELLS = SIDE * SIDE, STENCIL = 5, RESTART = 50 };

static int columns[CELLS][STENCIL];
static double values[CELLS][STENCIL];
static double solution[CELLS], residual[CELLS], direction[CELLS], product[CELLS];

static double restart_cg(void)
{
    static const int offsets[STENCIL] = {0, -1, 1, -SIDE, SIDE};

    for (int i = 0; i < CELLS; i++) {
        for (int n = 0; n < STENCIL; n++) {
            const int inside = i + offsets[n] >= 0 && i + offsets[n] < CELLS;

            columns[i][n] = inside ? i + offsets[n] : i;
            values[i][n] = n == 0 ? 4 : -inside;
        }
        solution[i] = 0;
        residual[i] = direction[i] = 1;
    }
    return CELLS;
}

/* Steps of conjugate gradients on a sparse Laplacian. */
static void cg(long count)
{
    double norm = 0;

    for (long step = 0; step < count; step++) {
        double curvature = 0;
        double next_norm = 0;

        norm = step % RESTART == 0 ? restart_cg() : norm;
#pragma omp parallel for reduction(+ : curvature)
        for (int i = 0; i < CELLS; i++) {
            product[i] = 0;
            for (int n = 0; n < STENCIL; n++)
                product[i] += values[i][n] * direction[columns[i][n]];
            curvature += product[i] * direction[i];
        }
#pragma omp parallel for reduction(+ : next_norm)
        for (int i = 0; i < CELLS; i++) {
            solution[i] += norm / curvature * direction[i];
            residual[i] -= norm / curvature * product[i];
            next_norm += residual[i] * residual[i];
        }
#pragma omp parallel for
        for (int i = 0; i < CELLS; i++)
            direction[i] = residual[i] + next_norm / norm * direction[i];
        norm = next_norm;
    }
}

static void merge_sort(uint32_t *keys, uint32_t *spare, long count)
{
    enum { SERIAL_BELOW = 64 };
    const long half = count / 2;

    if (count < 2)
        return;
    if (count < SERIAL_BELOW) {
        merge_sort(keys, spare, half);
        merge_sort(keys + half, spare + half, count - half);
    } else {
#pragma omp task
        merge_sort(keys, spare, half);
#pragma omp task
        merge_sort(keys + half, spare + half, count - half);
#pragma omp taskwait
    }
    for (long out = 0, left = 0, right = half; out < count; out++)
        spare[out] = right == count || (left < half && keys[left] <= keys[right]) ? keys[left++]
                                                                                  : keys[right++];
    memcpy(keys, spare, count * sizeof *keys);
}

static void sort(long count)
{
    uint32_t *keys = malloc(2 * count * sizeof *keys);
    uint32_t random = 1;

    for (long i = 0; i < count; i++)
        keys[i] = random = random * 1664525 + 1013904223;
#pragma omp parallel
#pragma omp single
    merge_sort(keys, keys + count, count);
    free(keys);
}

static long peak_kb(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kb = 0;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kb = strtol(line + 6, NULL, 10);
    if (status)
        fclose(status);
    return kb;
}

/* Nothing may happen between two measurements, or a tool could do its writing there unseen. */
static void measure(void (*run)(long count), long count)
{
    const double start_s = omp_get_wtime();
    run(count);
    const double ns = (omp_get_wtime() - start_s) * 1e9 / (double)count;

    printf("ns=%f peak_kb=%ld\n", ns, peak_kb());
    fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long count);
    } workloads[] = {{"region", regions},
                     {"barrier", barriers},
                     {"critical", criticals},
                     {"chunk", chunks},
                     {"task", tasks},
                     {"paced", paced},
                     {"cg", cg},
                     {"sort", sort},
                     {"6us", regions_of_6_us},
                     {"50us", regions_of_50_us},
                     {"thread", churn}};
    const long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

    for (size_t i = 0; count > 0 && i < sizeof workloads / sizeof *workloads; i++) {
        if (strcmp(argv[1], workloads[i].name) != 0)
            continue;
        regions(1);
        while (getchar() == '\n')
            measure(workloads[i].run, count);
        return 0;
    }
    return 2;
}
