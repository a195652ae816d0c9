/* One thread's timer, which counts its CPU time, and what happens when that expires. */
#pragma once

#include "format/sample_channel.h"

struct sampler {
    struct sample_channel *channel;
    void *signal_stack;
    int timer;
    bool is_running;
    bool is_worker;
    bool is_outside;                  /* of OpenMP so far, and not the first thread */
    _Atomic uint32_t thread_plus_one; /* 0 until the thread has a lane */
    int64_t interval_ns;              /* the timer's */
    int64_t owed_ns;                  /* CPU time that no sample stands for yet */
};

/* Installs the handler. Call again after a thread has been created. */
void samplers_listen(void);

/* These two are for the sampler's own thread. It must have its signal stack. */
bool sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);

/*
 * The workers that can run at once share one rate, so a large team is interrupted no more often.
 * So do the threads outside OpenMP.
 */
void sampler_set_role(struct sampler *sampler, bool is_worker, bool is_outside);
void samplers_forget_roles(void);
