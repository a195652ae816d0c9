/* Which sites were at work around a moment that has no timeline, going by the excerpts beside it.
 */
#pragma once

#include "analysis/losses/ledger.h"

enum mix_measure { MIX_WORK, MIX_TASKS_CREATED, MIX_MEASURES };

struct site_mix {
    GArray *parts; /* in the order of their excerpts */
    unsigned draws[MIX_MEASURES];
};

void site_mix_init(struct site_mix *mix);
void site_mix_clear(struct site_mix *mix);
/* In the order of their indices. `weight` is for the dropped time that the excerpt stands for. */
void site_mix_add(struct site_mix *mix, size_t excerpt, const struct ledger *ledger, double weight);
/*
 * The index of a site from the excerpts on either side of a dropped stretch, or NO_REGION.
 * Successive draws come out in proportion to the measure.
 */
uint32_t site_mix_draw(struct site_mix *mix, size_t dropped, enum mix_measure measure);
