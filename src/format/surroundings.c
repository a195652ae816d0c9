#include "format/surroundings.h"

#include <stdio.h>
#include <stdlib.h>

const char *gauge_key(enum gauge gauge)
{
    static const char *const KEYS[] = {
#define X(constant, key) key,
        FOR_EACH_GAUGE(X)
#undef X
    };

    return KEYS[gauge];
}

unsigned cpus_allowed(void)
{
    cpu_set_t sets[8]; /* the kernel refuses a set that is smaller than its own */

    return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 0;
}

/* Moves past the number. Gives CPU_SETSIZE or more if there is none. */
static unsigned long read_cpu(const char **text)
{
    char *rest = NULL;

    if (**text < '0' || **text > '9')
        return CPU_SETSIZE;
    const unsigned long cpu = strtoul(*text, &rest, 10);

    *text = rest;
    return cpu;
}

bool cpu_list_read(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    do {
        const unsigned long first = read_cpu(&text);
        unsigned long last = first;

        if (*text == '-') {
            text++;
            last = read_cpu(&text);
        }
        if (last >= CPU_SETSIZE || first > last)
            break;
        for (unsigned long cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, cpus);
        if (*text == '\0' || *text == '\n')
            return true;
    } while (*text++ == ',');
    CPU_ZERO(cpus);
    return false;
}

void cpu_list_write(const cpu_set_t *cpus, char text[CPU_LIST_BYTES])
{
    size_t used = 0;

    text[0] = '\0';
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        const int first = cpu;

        if (!CPU_ISSET(cpu, cpus))
            continue;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        used += (size_t)snprintf(text + used, CPU_LIST_BYTES - used, used ? ",%d" : "%d", first);
        if (cpu > first)
            used += (size_t)snprintf(text + used, CPU_LIST_BYTES - used, "-%d", cpu);
    }
}
