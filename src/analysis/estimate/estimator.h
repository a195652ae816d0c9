/* What the two ways to estimate share: for dropped stretches, and for the time outside a window. */
#pragma once

#include "analysis/estimate/calibration.h"
#include "analysis/estimate/flushes.h"
#include "analysis/estimate/kernel_time.h"
#include "analysis/estimate/scaling.h"
#include "analysis/estimate/site_mix.h"
#include "analysis/estimate/survey.h"
#include "analysis/replay/replay.h"

struct estimator {
    const struct replay_job *job;
    struct coverage whole; /* like the job's, but of the whole run */
    struct survey survey;
    double *weights;             /* by excerpt: for the time without a timeline */
    struct kernel_rates *kernel; /* likewise: where an excerpt is too short to tell */
    struct kernel_time *kernel_time;
    struct flushes flushes;
    struct scaling scaling;
    struct site_mix mix;
};

/* The columns that are large enough to matter, against their totals outside the excerpts. */
void estimator_calibrate_by_site(const struct estimator *estimator,
                                 struct calibration *calibration);
/* Replays the excerpts, and adds each with its weight and its own part of the time covered. */
void estimator_add_excerpts(struct estimator *estimator);

/* These make the survey, find the weights, and fill the ledger. */
void estimate_dropped(struct estimator *estimator);
bool estimate_beyond_window(struct estimator *estimator);
