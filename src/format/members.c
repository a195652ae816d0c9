#include "format/members.h"

#include "format/bounds.h"
#include "format/varint.h"

struct stride {
    uint64_t first;
    uint64_t count;
    uint64_t step; /* zigzagged */
};

static void code_stride(struct codec *codec, struct stride *stride)
{
    codec_number(codec, &stride->first, MAX_RANKS - 1);
    codec_number(codec, &stride->count, MAX_RANKS);
    codec_number(codec, &stride->step, 2 * (uint64_t)MAX_RANKS);
}

void members_write(struct codec *out, const int *ranks, size_t count)
{
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const int64_t step = end < count ? (int64_t)ranks[end] - ranks[first] : 0;

        while (end < count && (int64_t)ranks[end] - ranks[end - 1] == step)
            end++;
        out->failed |= ranks[first] < 0 || ranks[end - 1] < 0;
        code_stride(out,
                    &(struct stride){(uint64_t)ranks[first], end - first, zigzag((uint64_t)step)});
    }
}

bool members_read(struct bytes members, int *ranks, size_t count)
{
    struct codec in = codec_reader(members);
    size_t done = 0;

    while (in.used < in.size) {
        struct stride stride = {0};

        code_stride(&in, &stride);
        if (in.failed || stride.count > count - done)
            return false;
        for (uint64_t i = 0; i < stride.count; i++) {
            const uint64_t rank = stride.first + i * unzigzag(stride.step);

            if (rank >= MAX_RANKS)
                return false;
            ranks[done++] = (int)rank;
        }
    }
    return done == count;
}
