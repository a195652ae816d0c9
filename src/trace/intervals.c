#include "trace/trace.h"

#include "base/order.h"

int intervals_by_start(const void *a, const void *b)
{
    const struct interval *left = a;
    const struct interval *right = b;

    if (left->start_ns != right->start_ns)
        return left->start_ns < right->start_ns ? -1 : 1;
    return COMPARE(left->end_ns, right->end_ns);
}

void intervals_unite(GArray *intervals)
{
    struct interval *all = (struct interval *)intervals->data;
    unsigned count = 0;

    g_array_sort(intervals, intervals_by_start);
    for (unsigned i = 0; i < intervals->len; i++) {
        if (count > 0 && all[i].start_ns <= all[count - 1].end_ns)
            all[count - 1].end_ns = MAX(all[count - 1].end_ns, all[i].end_ns);
        else
            all[count++] = all[i];
    }
    g_array_set_size(intervals, count);
}
