/* Decides which ink an activity gets: the colouring, the filter and the row's own site. */
#pragma once

#include "index/census.h"
#include "picture/ink.h"

enum coloring { COLOR_BY_STATE, COLOR_BY_SITE, COLOR_BY_CORE, COLOR_BY_DATA };
enum focus { FOCUS_OFF, FOCUS_HIGHLIGHT, FOCUS_ONLY };

struct lens {
    const struct trace *trace;
    const struct census *census; /* NULL while the index is being built */
    enum coloring coloring;
    enum palette palette;
    enum focus focus;
    GBytes *focused; /* a byte per site, set for those in focus */
};

/* A row has tracks: its bar, and above that a band for each level of named regions. */
enum { MAX_BANDS = 6, BAR_TRACK = 0, MAX_TRACKS = 1 + MAX_BANDS };

struct row_content {
    const struct lane_index *lane;
    uint32_t site; /* NO_SITE for the whole lane */
    int bands;
};

struct inks {
    uint8_t track[MAX_TRACKS];
    uint8_t line; /* for where its span begins; blank for none */
};

struct inks lens_inks(const struct lens *lens, const struct row_content *row,
                      const struct activity *activity);

/* The named region that a band shows during an activity; NULL for none. */
const struct site *lens_band_site(const struct lens *lens, const struct row_content *row,
                                  const struct activity *activity, int band);

unsigned lens_site_ink(const struct lens *lens, uint32_t site);
unsigned line_ink(enum kind kind);
bool lens_equal(const struct lens *a, const struct lens *b);
