/*
 * All that the viewer ever asks about a moment on a lane. Summaries hold time per situation, so one
 * index serves every way of colouring and filtering.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/kinds.h"

enum state {
    STATE_IDLE,
    STATE_SERIAL, /* an initial thread outside any region: blank, yet at work */
    STATE_FORK,
    STATE_PARALLEL, /* the first of a construct's own */
    STATE_SINGLE,
    STATE_MASKED,
    STATE_TASK,
    STATE_SHORT_TASK,
    STATE_CRITICAL,
    STATE_LOCK,
    STATE_ORDERED,
    STATE_CRITICAL_WAIT, /* this and the next two are in the order of the three above */
    STATE_LOCK_WAIT,
    STATE_ORDERED_WAIT,
    STATE_TASKWAIT,
    STATE_BARRIER,
    STATE_MPI,
    STATE_FLUSH,
    STATE_COUNT,
    STATE_SAME, /* in the table of kinds only: that of whatever is around the span */
};

/* What is drawn where a span begins. */
enum line { LINE_NONE, LINE_LOOP, LINE_CHUNK, LINE_SECTION, LINE_SINGLE, LINE_MARK };

static const struct {
    uint8_t bar;
    uint8_t line;
} KIND_LOOKS[KIND_COUNT] = {[KIND_NONE] = {STATE_SAME, LINE_NONE},
#define X(constant, number, name, traits, label, activity, bar, line, ...) [number] = {bar, line},
                            FOR_EACH_KIND(X)
#undef X
};

#define KIND_BIT(kind) (UINT64_C(1) << (kind))

#define NO_SITE UINT32_MAX

/* Sites, cores and data ids share this many colours. */
enum { HUES = 10, NO_HUE = HUES };

struct situation {
    uint32_t site;   /* of the innermost OpenMP construct; this and the next three may be NO_SITE */
    uint32_t region; /* the innermost parallel region's */
    uint32_t task;
    uint32_t named;
    int32_t cpu;  /* -1 when unknown */
    uint8_t kind; /* of the innermost span */
    uint8_t state;
    uint8_t activity : 4;  /* compared as bytes, the struct must have no padding */
    uint8_t data_hue : 4;  /* of the innermost named region with a data id, or NO_HUE */
    uint8_t data_distance; /* how many named regions are open inside that one */
};

static inline unsigned hue_of_number(int64_t number)
{
    return (unsigned)((number % HUES + HUES) % HUES);
}

static inline bool state_is_drawn(enum state state)
{
    return state >= STATE_PARALLEL;
}

static inline enum state state_awaiting(enum state holding)
{
    return holding + (STATE_CRITICAL_WAIT - STATE_CRITICAL);
}

/* Of a thread outside OpenMP, named regions are all that says when it works. */
static inline bool situation_is_work(const struct situation *situation)
{
    if (situation->activity == ACTIVITY_IDLE)
        return situation->named != NO_SITE;
    return situation->activity == ACTIVITY_WORK;
}

static inline bool situation_has_own_data(const struct situation *situation)
{
    return situation->kind == KIND_USER && situation->data_hue != NO_HUE &&
           situation->data_distance == 0;
}

/* The site of the innermost span, be it a construct or a named region. */
static inline uint32_t situation_own_site(const struct situation *situation)
{
    return situation->kind == KIND_USER ? situation->named : situation->site;
}

/* The innermost span's, and that of the loop around a chunk. */
static inline uint64_t situation_kinds(const struct situation *situation)
{
    return KIND_BIT(situation->kind) | (situation->kind == KIND_CHUNK ? KIND_BIT(KIND_LOOP) : 0);
}
