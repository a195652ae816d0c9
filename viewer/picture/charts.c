#include "picture/charts.h"

/* A chart sums every lane, not just those in sight: beyond so many records it reads none. */
enum { MOST_DECODED_RECORDS = 12000000 };

struct chart *chart_ref(struct chart *chart)
{
    return chart ? g_atomic_rc_box_acquire(chart) : NULL;
}

static void chart_clear(void *chart)
{
    g_free(((struct chart *)chart)->working);
}

void chart_unref(struct chart *chart)
{
    if (chart)
        g_atomic_rc_box_release_full(chart, chart_clear);
}

void chart_job_aim(struct chart_job *job, const struct index *index, struct grid grid)
{
    const struct chart *latest = job->building ? job->building : job->finished;

    if (latest && grid_equal(latest->grid, grid))
        return;
    chart_unref(job->building);
    job->building = g_atomic_rc_box_new0(struct chart);
    job->building->grid = grid;
    job->building->working = g_new0(float, (size_t)grid.width * index->trace->runs->len);
    job->next_lane = job->lanes_done = 0;
    if (index->lane_count == 0) {
        chart_unref(job->finished);
        job->finished = g_steal_pointer(&job->building);
    }
}

bool chart_job_work(struct chart_job *job, const struct index *index, GMutex *lock)
{
    if (!job->building || job->next_lane == index->lane_count)
        return false;
    struct chart *chart = chart_ref(job->building);

    if (job->next_lane == 0)
        job->from_summaries =
            index_records_in(index, grid_range(chart->grid)) > MOST_DECODED_RECORDS;
    const struct lane_index *lane = &index->lanes[job->next_lane++];
    const bool from_summaries = job->from_summaries;

    g_mutex_unlock(lock);
    g_autofree float *working = g_new0(float, chart->grid.width);
    columns_add_work(lane, chart->grid, from_summaries, working);
    g_mutex_lock(lock);

    for (int x = 0; x < chart->grid.width; x++)
        chart->working[(size_t)lane->run * chart->grid.width + x] += working[x];
    if (chart == job->building && ++job->lanes_done == index->lane_count) {
        chart_unref(job->finished);
        job->finished = g_steal_pointer(&job->building);
    }
    chart_unref(chart);
    return true;
}

void chart_job_clear(struct chart_job *job)
{
    chart_unref(job->finished);
    chart_unref(job->building);
}
