/* The attributes that say what lay around a process. docs/format.md defines them. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

#define ATTRIBUTE_AFFINITY "affinity"
#define ATTRIBUTE_AVAILABLE_CPUS "available-cpus"
#define ATTRIBUTE_RUNTIMES "runtimes"
#define ATTRIBUTE_VARIABLE_PREFIX "$"

/* X(constant, key): those whose value is a whole number. */
#define FOR_EACH_GAUGE(X)                                                                          \
    X(QUOTA, "quota-millicpus")                                                                    \
    X(THROTTLED, "throttled-us")                                                                   \
    X(OWN_CPU_TIME, "cpu-time-us")                                                                 \
    X(OTHER_THREADS, "other-threads-us")                                                           \
    X(CPUS_BUSY, "cpus-busy-us")                                                                   \
    X(CPUS_STOLEN, "cpus-stolen-us")                                                               \
    X(IDLE_ELSEWHERE, "idle-elsewhere-millicpus")                                                  \
    X(PEAK_PAGES, "peak-pages")

enum gauge {
#define X(constant, key) GAUGE_##constant,
    FOR_EACH_GAUGE(X)
#undef X
        GAUGE_COUNT
};

const char *gauge_key(enum gauge gauge);

/* How many CPUs the calling thread may run on; 0 if that cannot be told. */
unsigned cpus_allowed(void);

/* Lists are as the kernel writes them: "0-3,8". This much room holds any. */
enum { CPU_LIST_BYTES = 4 * CPU_SETSIZE };

/* False, and the set empty, unless the text is a list of CPUs that a set can hold. */
bool cpu_list_read(const char *text, cpu_set_t *cpus);
void cpu_list_write(const cpu_set_t *cpus, char text[CPU_LIST_BYTES]);
