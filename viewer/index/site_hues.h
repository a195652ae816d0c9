/*
 * Which hue each site has. A line has one whoever called it, and keeps it in a later run that has
 * it elsewhere, as `diff` pairs them. A named region's goes by its name, so it is alike in all
 * traces.
 */
#pragma once

#include "index/index.h"

/* What has one hue throughout. */
struct site_family {
    uint32_t site;  /* as the latest run has it */
    double time_ns; /* of code, with it innermost; of a named region, all */
    uint8_t hue;
};

struct site_hues {
    GPtrArray *ranked;                   /* struct site_family, most time first; some took none */
    const struct site_family **families; /* by run, and then by site; NULL where it did not run */
    size_t site_count;
};

/* From a finished index. */
struct site_hues *site_hues_new(const struct index *index);
void site_hues_free(struct site_hues *hues);

static inline const struct site_family *site_family(const struct site_hues *hues, unsigned run,
                                                    uint32_t site)
{
    return hues->families[run * hues->site_count + site];
}

static inline unsigned site_hue(const struct site_hues *hues, unsigned run, uint32_t site)
{
    return site_family(hues, run, site) ? site_family(hues, run, site)->hue : 0;
}
