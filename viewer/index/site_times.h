/* How often and how long each construct and named region ran within a range, over all threads. */
#pragma once

#include "index/pick.h"

enum { BUCKETS_PER_OCTAVE = 16 };

struct timed_span {
    const struct lane_index *lane;
    uint32_t site;
    struct interval range;
};

/* Some instances, and the longest of them. */
struct bucket {
    uint64_t count;
    struct timed_span longest;
};

/* The spans of one kind at one place. One that reaches beyond the range is cut to it. */
struct site_time {
    uint32_t place;
    enum kind kind;
    enum kind combined; /* the loop or sections in a region's own directive; else KIND_NONE */
    struct bucket all;
    double sum_ns;
    double total_ns;     /* unlike the sum, has no moment of a recursion twice */
    GHashTable *buckets; /* struct bucket, by `bucket_of` */
    unsigned open;       /* while reading */
};

/* An array of pointers to struct site_time, most time first. Slow; safe on any thread. */
GPtrArray *site_times_new(const struct index *index, unsigned run, struct interval range,
                          const gint *cancel);

/* Buckets are numbered by the logarithm of their least duration. */
int bucket_of(int64_t ns);
double bucket_least_ns(int bucket);
void bucket_add(struct bucket *sum, const struct bucket *part);
