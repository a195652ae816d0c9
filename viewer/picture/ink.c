#include "picture/ink.h"

/*
 * The second colours follow the schemes of Okabe and Ito, and of Paul Tol. No two drawn inks are
 * exactly alike, because pointing at a pixel goes by its colour.
 */
static const struct {
    const char *name;
    uint32_t color[2];
} INKS[INK_COUNT] = {
    [STATE_IDLE] = {"serial", {COLOR_LANE, COLOR_LANE}},
    [STATE_SERIAL] = {"serial", {COLOR_LANE, COLOR_LANE}},
    [STATE_FORK] = {"fork, join", {0x8d7fc0, 0x332288}},
    [STATE_PARALLEL] = {"parallel", {0xf2f3f5, 0xf2f3f5}},
    [STATE_SINGLE] = {"in single", {0xb9c9fb, 0xbbccee}},
    [STATE_MASKED] = {"masked", {0xd9c7a5, 0xcfc9a8}},
    [STATE_TASK] = {"task", {0x2f9e8a, 0x3d9bd9}},
    [STATE_SHORT_TASK] = {"short task", {0xa3ddd0, 0xb3dcf5}},
    [STATE_CRITICAL] = {"critical", {0xfddd2f, 0xf0e442}},
    [STATE_LOCK] = {"lock", {0xff9f43, 0xe69f00}},
    [STATE_ORDERED] = {"ordered", {0xb79cf5, 0x44aa99}},
    [STATE_CRITICAL_WAIT] = {"critical wait", {0xa88f12, 0x8f8824}},
    [STATE_LOCK_WAIT] = {"lock wait", {0x9c5a1c, 0x6e4c00}},
    [STATE_ORDERED_WAIT] = {"ordered wait", {0x67519e, 0x225555}},
    [STATE_TASKWAIT] = {"taskwait", {0x93405a, 0x882255}},
    [STATE_BARRIER] = {"barrier", {0xe53935, 0xd55e00}},
    [STATE_MPI] = {"MPI", {0x4f7fa8, 0x6699cc}},
    [STATE_FLUSH] = {"tracer", {0x7d8594, 0x7d8594}},
    [INK_HUE + 0] = {"", {0x6ea8fe, 0x56b4e9}},
    [INK_HUE + 1] = {"", {0xf5a65b, 0xe69f01}},
    [INK_HUE + 2] = {"", {0x72c98a, 0x009e73}},
    [INK_HUE + 3] = {"", {0xc79bf2, 0xf0e443}},
    [INK_HUE + 4] = {"", {0xe8d46a, 0x0072b2}},
    [INK_HUE + 5] = {"", {0x5fd0d0, 0xd55e01}},
    [INK_HUE + 6] = {"", {0xf28fb1, 0xcc79a7}},
    [INK_HUE + 7] = {"", {0xb08968, 0xdddddd}},
    [INK_HUE + 8] = {"", {0x7c7fe0, 0x882256}},
    [INK_HUE + 9] = {"", {0x9aa83a, 0x999933}},
    [INK_PLAIN] = {"other work", {0x9aa3b2, 0x8b93a1}},
    [INK_WAITING] = {"waiting", {COLOR_WAITING, COLOR_WAITING}},
    [INK_DIMMED] = {"", {COLOR_DIMMED, COLOR_DIMMED}},
    [INK_KERNEL] = {"kernel", {0xc9a06c, 0xcc79a8}},
    [INK_BLOCKED] = {"blocked", {0x3f6b4f, 0x117734}},
    [INK_LOOP] = {"loop", {0x12b830, 0x117733}},
    [INK_CHUNK] = {"chunk", {0x00c8dc, 0x1f8fc8}},
    [INK_SECTION] = {"section", {0xe020d8, 0xcc6677}},
    [INK_SINGLE] = {"single", {0x2850f5, 0x0050a0}},
    [INK_MARK] = {"mark", {0x9a6bff, 0xaa4499}},
};

uint32_t ink_color(enum palette palette, unsigned ink)
{
    return INKS[ink].color[palette];
}

const char *ink_name(unsigned ink)
{
    return INKS[ink].name;
}
