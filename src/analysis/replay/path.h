/*
 * The longest chain of work that leads to some point of the program, and the task sites on it.
 *
 * Every live task carries one, so it has a fixed size. With more sites than fit, the counts follow
 * Misra and Gries's frequent-items rule: none is too high, or too low by over a seventh of the
 * length. Barriers move the counts into the sites' profiles and so start afresh.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { PATH_SITES = 6 };

struct path {
    int64_t length_ns;
    int64_t rigid_ns; /* the longest chain of rigid work in this phase, which may be another: see
                         floors.h */
    int64_t site_ns[PATH_SITES]; /* 0 marks a free entry */
    uint32_t site[PATH_SITES];
};

static inline void path_keep_longer(struct path *path, const struct path *other)
{
    const int64_t rigid_ns = MAX(path->rigid_ns, other->rigid_ns);

    if (other->length_ns > path->length_ns)
        *path = *other;
    path->rigid_ns = rigid_ns;
}

static inline void path_credit(struct path *path, uint32_t site, int64_t ns)
{
    int least = 0;

    for (int i = 0; i < PATH_SITES; i++) {
        if (path->site[i] == site) {
            path->site_ns[i] += ns;
            return;
        }
        if (path->site_ns[i] < path->site_ns[least])
            least = i;
    }
    int64_t cancelled_ns = MIN(path->site_ns[least], ns);
    for (int i = 0; i < PATH_SITES; i++)
        path->site_ns[i] -= cancelled_ns;
    if (path->site_ns[least] == 0) {
        path->site[least] = site;
        path->site_ns[least] = ns - cancelled_ns;
    }
}
