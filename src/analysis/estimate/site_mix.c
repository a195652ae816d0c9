#include "analysis/estimate/site_mix.h"

#include "base/order.h"

#include <math.h>

struct part {
    size_t excerpt;
    uint32_t site;
    double amounts[MIX_MEASURES];
};

void site_mix_init(struct site_mix *mix)
{
    *mix = (struct site_mix){g_array_new(FALSE, FALSE, sizeof(struct part))};
}

void site_mix_clear(struct site_mix *mix)
{
    g_array_unref(mix->parts);
}

void site_mix_add(struct site_mix *mix, size_t excerpt, const struct ledger *ledger, double weight)
{
    for (uint32_t i = 0; weight > 0 && i < ledger->trace->sites->len; i++) {
        const struct site_ledger *site = ledger->sites[i];

        if (!site)
            continue;
        const double work_ns = (double)MAX(site->profile.time_ns[CLASS_WORK], 0);

        g_array_append_val(
            mix->parts,
            ((struct part){excerpt, i, {weight * work_ns, weight * site->tasks_created}}));
    }
}

static const struct part *part_at(const struct site_mix *mix, size_t index)
{
    return &g_array_index(mix->parts, struct part, index);
}

static size_t first_part_from(const struct site_mix *mix, size_t excerpt)
{
    return FIRST_WHERE(i, mix->parts->len, part_at(mix, i)->excerpt >= excerpt);
}

uint32_t site_mix_draw(struct site_mix *mix, size_t dropped, enum mix_measure measure)
{
    /* Its multiples spread more evenly than random numbers. */
    const double golden_ratio = 0.6180339887498949;
    const size_t first = first_part_from(mix, dropped);
    const size_t end = first_part_from(mix, dropped + 2);
    double left = 0;

    for (size_t i = first; i < end; i++)
        left += part_at(mix, i)->amounts[measure];
    left *= fmod(golden_ratio * ++mix->draws[measure], 1);
    for (size_t i = first; i < end; i++) {
        left -= part_at(mix, i)->amounts[measure];
        if (left < 0)
            return part_at(mix, i)->site;
    }
    return NO_REGION;
}
