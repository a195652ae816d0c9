/* Decides which ink a situation gets: the colouring, the filter and the row's own site. */
#pragma once

#include "index/trace_totals.h"
#include "picture/ink.h"

enum coloring { COLOR_BY_STATE, COLOR_BY_SITE, COLOR_BY_CORE, COLOR_BY_DATA, COLOR_BY_DEVICE };
enum focus { FOCUS_OFF, FOCUS_HIGHLIGHT, FOCUS_ONLY };

struct color_rule {
    const struct trace *trace;
    const struct trace_totals *totals; /* NULL while the index is being built */
    enum coloring coloring;
    enum palette palette;
    enum focus focus;
    GBytes *focused; /* a byte per site, set for those in focus */
    uint64_t focused_kinds;
    enum theme theme;
};

/* A row has tracks: its bar, and above that a band for each level of named regions. */
enum { MAX_BANDS = 6, BAR_TRACK = 0, MAX_TRACKS = 1 + MAX_BANDS };

struct row_content {
    const struct lane_index *lane;
    uint32_t site; /* NO_SITE for the whole lane */
    int bands;
    unsigned
        members; /* if not 0, the row is the mean of so many lanes, of which that is the first */
    const unsigned *ids; /* theirs; NULL if they follow each other */
};

struct inks {
    uint8_t track[MAX_TRACKS];
    uint8_t line; /* for where its span begins; blank for none */
};

struct inks color_rule_inks(const struct color_rule *rule, const struct row_content *row,
                            const struct situation *situation);

/* The named region that a band shows during a situation; NULL for none. */
const struct site *color_rule_band_site(const struct color_rule *rule,
                                        const struct row_content *row,
                                        const struct situation *situation, int band);

unsigned color_rule_site_ink(const struct color_rule *rule, unsigned run, uint32_t site);
unsigned line_ink(enum kind kind);
bool color_rule_equal(const struct color_rule *a, const struct color_rule *b);
