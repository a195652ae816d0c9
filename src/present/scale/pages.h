/* What there is to say of a series of runs. docs/scaling.md describes both. */
#pragma once

#include <json.h>

#include "analysis/scale/series.h"
#include "present/page.h"
#include "present/words.h"

/* The one screen that `scale` and `run --threads` print. It points into the series. */
struct page *scale_page(const struct run_series *series, bool every_finding);
json_object *scale_json(const struct run_series *series);

/* "4 threads", or "4 threads in 2 ranks". */
struct word step_words(const struct step *step);
