/* What the pane knows of one range of one run, and of two sides compared. Both are slow to make. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/hot/flame.h"
#include "analysis/report.h"
#include "index/site_times.h"
#include "view/document.h"

struct scope {
    unsigned run;
    struct interval range;
};

struct study {
    struct scope scope;
    GPtrArray *times;      /* struct site_time */
    struct report *report; /* NULL if it could not be made, and then so is the next */
    struct flame *flame;
};

/* Safe on any thread. `options` give the means to cancel, and to tell of progress. */
struct study *study_new(const struct index *index, struct scope scope,
                        struct report_options options);
void study_free(struct study *study);

struct contrast {
    struct comparison *comparison; /* NULL with an error */
    GError *error;
    char *names[2];
    struct trace *traces[2]; /* opened for it; else NULL */
};

/* Two paths as `omptlog diff` takes them; without those, two runs. */
struct contrast *contrast_of_paths(const char *old, const char *new);
struct contrast *contrast_of_runs(struct run *old, struct run *new);
void contrast_free(struct contrast *contrast);
