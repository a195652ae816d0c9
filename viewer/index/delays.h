/*
 * Finds the work in which a thread slept or ran in the kernel, from the kernel's readings. The
 * rules are the report's (replay/off_cpu.c and system_time.c): only what cannot have been waiting
 * counts.
 */
#pragma once

#include "index/walk.h"

enum { ANY_SITUATION = INT32_MAX };

/* `share` of the work in a stretch. Where in it is not known. */
struct delay {
    int64_t start_ns;
    int64_t end_ns;
    float share;
    float work_share;   /* of the stretch */
    uint32_t situation; /* if the stretch has no events, and so is all work; else ANY_SITUATION */
};

/* The results, of struct delay by their ends, and the sums of all readings. */
struct delays {
    GArray *asleep;
    GArray *in_kernel;
    int64_t running_ns;
    int64_t preempted_ns;
};

struct delay_meter {
    struct delays *delays;
    const struct lane *lane;
    int64_t first_ns;
    int64_t work_ns; /* since the last reading; the caller adds to it */
    int64_t reading_ns;
    int64_t usage_work_ns; /* between the last usage and the last reading */
    int64_t usage_ns;
    GArray *period;            /* the usages that are yet to be judged together */
    int64_t period_waiting_ns; /* on a CPU, and not at work */
    int64_t period_system_ns;
    int64_t balance_ns;
    bool has_begun;
};

void delay_meter_init(struct delay_meter *meter, struct delays *delays, const struct lane *lane,
                      int64_t from_ns);
/* For each step whose event has TRAIT_KERNEL. */
void delay_meter_read(struct delay_meter *meter, const struct step *step, bool was_at_work);
void delay_meter_finish(struct delay_meter *meter);

/* The first that ends after a time; `delays->len` if none does. */
guint delays_find(const GArray *delays, int64_t time_ns);
