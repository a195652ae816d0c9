/* A region in a library or a `parallel_for` serves many callers, and the cure lies with one. */
#pragma once

#include "analysis/hot/hot.h"

/* The user's call under which most of a finding's samples fell. Its place is NULL if none is. */
struct named_place region_caller_find(const struct hot *hot, const struct finding *finding);
