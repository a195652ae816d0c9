#include "picture/render_pool.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "picture/charts.h"

enum {
    MOST_THREADS = 16,
    REFRESH_WHILE_INDEXING_US = 400000,
    NICER_BY = 5,
};

/* Where one image of a row is drawn, and kept. */
struct easel {
    struct image *image;
    struct ordered_row row; /* what it was drawn from */
    unsigned color_rule_version;
    int lane_version;
    int64_t drawn_us;
    bool busy;
};

/* One row's images. Shared, because a thread may be drawing a row that has left the order. */
struct slot {
    int64_t key;
    struct ordered_row row;
    struct easel visible;
    struct easel whole;
};

struct render_pool {
    struct index *index;
    void (*wake)(void);
    GPtrArray *threads;
    GMutex lock; /* over all that follows */
    GCond work_arrived;
    GCond work_done;
    bool closing;
    guint next_part;
    guint parts_built;
    bool counting;
    struct trace_totals *totals;
    struct order order; /* its rows are in `slots` */
    unsigned color_rule_version;
    GPtrArray *slots;
    struct chart_job overview;
    struct chart_job detail;
};

static void slot_clear(void *data)
{
    struct slot *slot = data;

    image_unref(slot->visible.image);
    image_unref(slot->whole.image);
}

static void slot_unref(void *slot)
{
    g_atomic_rc_box_release_full(slot, slot_clear);
}

/* Whether it shows what was ordered, as far as the index went when it was drawn. */
static bool easel_matches(const struct render_pool *pool, const struct slot *slot,
                          const struct easel *easel, struct grid grid)
{
    return easel->image && grid_equal(easel->image->grid, grid) &&
           easel->color_rule_version == pool->color_rule_version &&
           easel->row.content.bands == slot->row.content.bands &&
           memcmp(&easel->row.shape, &slot->row.shape, sizeof slot->row.shape) == 0;
}

static bool easel_is_exact(const struct render_pool *pool, const struct slot *slot,
                           const struct easel *easel, struct grid grid)
{
    return easel_matches(pool, slot, easel, grid) &&
           easel->lane_version == g_atomic_int_get(&slot->row.content.lane->version);
}

static bool easel_is_due(const struct render_pool *pool, const struct slot *slot,
                         const struct easel *easel, struct grid grid, int64_t now_us)
{
    if (easel->busy || easel_is_exact(pool, slot, easel, grid))
        return false;
    return pool->order.rule.totals || !easel_matches(pool, slot, easel, grid) ||
           now_us - easel->drawn_us > REFRESH_WHILE_INDEXING_US;
}

/* Releases the lock meanwhile, so it holds on to all that a new order could free. */
static void draw(struct render_pool *pool, struct slot *slot, struct easel *easel, struct grid grid)
{
    struct color_rule rule = pool->order.rule;
    g_autoptr(GBytes) focused = rule.focused ? g_bytes_ref(rule.focused) : NULL;
    struct easel drawn = {
        .row = slot->row,
        .color_rule_version = pool->color_rule_version,
        .lane_version = g_atomic_int_get(&slot->row.content.lane->version),
    };

    rule.focused = focused;
    easel->busy = true;
    g_atomic_rc_box_acquire(slot);
    g_mutex_unlock(&pool->lock);
    drawn.image = image_new(&rule, &drawn.row.content, drawn.row.shape, grid);
    drawn.drawn_us = g_get_monotonic_time();
    g_mutex_lock(&pool->lock);

    image_unref(easel->image);
    *easel = drawn;
    if (easel == &slot->visible && !slot->whole.busy && grid_equal(grid, pool->order.whole)) {
        image_unref(slot->whole.image);
        slot->whole = drawn;
        image_ref(drawn.image);
    }
    slot_unref(slot);
}

/* The one that has waited longest, so that the lower rows keep up during a drag. */
static bool draw_a_row(struct render_pool *pool, bool whole)
{
    const struct grid grid = whole ? pool->order.whole : pool->order.visible;
    const int64_t now_us = g_get_monotonic_time();
    struct slot *chosen = NULL;
    struct easel *oldest = NULL;

    for (guint i = 0; i < pool->slots->len; i++) {
        struct slot *slot = g_ptr_array_index(pool->slots, i);
        struct easel *easel = whole ? &slot->whole : &slot->visible;

        if ((!oldest || easel->drawn_us < oldest->drawn_us) &&
            easel_is_due(pool, slot, easel, grid, now_us)) {
            chosen = slot;
            oldest = easel;
        }
    }
    if (chosen)
        draw(pool, chosen, oldest, grid);
    return chosen != NULL;
}

static bool index_a_part(struct render_pool *pool)
{
    if (pool->next_part == pool->index->parts->len)
        return false;
    struct part *part = g_ptr_array_index(pool->index->parts, pool->next_part++);

    g_mutex_unlock(&pool->lock);
    index_build_part(pool->index, part);
    g_mutex_lock(&pool->lock);
    pool->parts_built++;
    return true;
}

static bool take_totals(struct render_pool *pool)
{
    if (pool->counting || pool->parts_built < pool->index->parts->len)
        return false;
    pool->counting = true;
    g_mutex_unlock(&pool->lock);
    struct trace_totals *totals = trace_totals_new(pool->index);
    g_mutex_lock(&pool->lock);
    pool->totals = totals;
    return true;
}

static bool sum_a_lane(struct render_pool *pool, struct chart_job *job, bool *news)
{
    if (!pool->order.rule.totals || !chart_job_work(job, pool->index, &pool->lock))
        return false;
    *news = !job->building;
    return true;
}

/* In order of urgency. False if there is none; `news` says if the window has more to show. */
static bool do_a_job(struct render_pool *pool, bool *news)
{
    *news = true;
    if (draw_a_row(pool, false) || index_a_part(pool) || take_totals(pool) ||
        sum_a_lane(pool, &pool->overview, news) || sum_a_lane(pool, &pool->detail, news))
        return true;
    *news = false;
    return pool->order.stand_ins && pool->order.rule.totals && draw_a_row(pool, true);
}

void yield_to_the_window(void)
{
    id_t thread = (id_t)syscall(SYS_gettid);

    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + NICER_BY);
}

static void *work(void *data)
{
    struct render_pool *pool = data;
    bool news = false;
    bool yielded = false;

    g_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->totals && !yielded) { /* a busy machine would starve the indexing */
            yield_to_the_window();
            yielded = true;
        }
        if (!do_a_job(pool, &news)) {
            g_cond_wait(&pool->work_arrived, &pool->lock);
        } else if (news) {
            g_mutex_unlock(&pool->lock);
            g_cond_broadcast(&pool->work_done);
            pool->wake();
            g_mutex_lock(&pool->lock);
        }
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

struct render_pool *render_pool_new(struct index *index, void (*wake)(void))
{
    struct render_pool *pool = g_new0(struct render_pool, 1);

    pool->index = index;
    pool->wake = wake;
    pool->slots = g_ptr_array_new_with_free_func(slot_unref);
    pool->threads = g_ptr_array_new();
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->work_arrived);
    g_cond_init(&pool->work_done);
    for (guint i = 0; i < MIN(g_get_num_processors(), MOST_THREADS); i++)
        g_ptr_array_add(pool->threads, g_thread_new("pool", work, pool));
    return pool;
}

void render_pool_free(struct render_pool *pool)
{
    g_mutex_lock(&pool->lock);
    pool->closing = true;
    g_cond_broadcast(&pool->work_arrived);
    g_mutex_unlock(&pool->lock);
    for (guint i = 0; i < pool->threads->len; i++)
        g_thread_join(g_ptr_array_index(pool->threads, i));

    g_ptr_array_unref(pool->threads);
    g_ptr_array_unref(pool->slots);
    g_bytes_unref(pool->order.rule.focused);
    chart_job_clear(&pool->overview);
    chart_job_clear(&pool->detail);
    trace_totals_free(pool->totals);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->work_arrived);
    g_cond_clear(&pool->work_done);
    g_free(pool);
}

double render_pool_progress(struct render_pool *pool)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&pool->lock);

    return (double)pool->parts_built / MAX(pool->index->parts->len, 1);
}

const struct trace_totals *render_pool_totals(struct render_pool *pool)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&pool->lock);

    return pool->totals;
}

/* Rows that were in the last order keep their images; those of the rest are dropped. */
static void order_rows(struct render_pool *pool, const struct order *order)
{
    g_autoptr(GPtrArray) before = pool->slots;
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (guint i = 0; i < before->len; i++) {
        struct slot *slot = g_ptr_array_index(before, i);

        g_hash_table_insert(by_key, &slot->key, slot);
    }
    pool->slots = g_ptr_array_new_with_free_func(slot_unref);
    for (size_t i = 0; i < order->row_count; i++) {
        const struct row_content *content = &order->rows[i].content;
        int64_t key = (int64_t)content->site << 30 ^ content->lane->id ^
                      (int64_t)(content->members > 0) << 62;
        struct slot *slot = g_hash_table_lookup(by_key, &key);

        slot = slot ? g_atomic_rc_box_acquire(slot) : g_atomic_rc_box_new0(struct slot);
        slot->key = key;
        slot->row = order->rows[i];
        g_ptr_array_add(pool->slots, slot);
    }
}

void render_pool_order(struct render_pool *pool, const struct order *order)
{
    g_mutex_lock(&pool->lock);
    pool->color_rule_version += !color_rule_equal(&pool->order.rule, &order->rule);
    if (order->rule.focused)
        g_bytes_ref(order->rule.focused);
    g_bytes_unref(pool->order.rule.focused);
    pool->order = *order;
    order_rows(pool, order);
    chart_job_aim(&pool->overview, pool->index, order->whole);
    if (!grid_equal(order->visible, order->whole))
        chart_job_aim(&pool->detail, pool->index, order->visible);
    g_mutex_unlock(&pool->lock);
    g_cond_broadcast(&pool->work_arrived);
}

static bool rows_are_exact(const struct render_pool *pool)
{
    for (guint i = 0; i < pool->slots->len; i++) {
        const struct slot *slot = g_ptr_array_index(pool->slots, i);

        if (!easel_is_exact(pool, slot, &slot->visible, pool->order.visible))
            return false;
    }
    return true;
}

void render_pool_collect(struct render_pool *pool, int64_t patience_us, struct delivery *delivery)
{
    const int64_t deadline_us = g_get_monotonic_time() + patience_us;

    delivery_clear(delivery);
    g_mutex_lock(&pool->lock);
    while (patience_us > 0 && !rows_are_exact(pool) &&
           g_cond_wait_until(&pool->work_done, &pool->lock, deadline_us))
        continue;
    const struct chart_job *detail =
        grid_equal(pool->order.visible, pool->order.whole) ? &pool->overview : &pool->detail;

    delivery->row_count = pool->slots->len;
    delivery->rows = g_new(struct row_images, delivery->row_count);
    for (size_t i = 0; i < delivery->row_count; i++) {
        const struct slot *slot = g_ptr_array_index(pool->slots, i);

        delivery->rows[i] =
            (struct row_images){image_ref(slot->visible.image), image_ref(slot->whole.image)};
    }
    delivery->overview = chart_ref(pool->overview.finished);
    delivery->detail = chart_ref(detail->finished);
    delivery->exact = pool->order.rule.totals && rows_are_exact(pool) && !pool->overview.building &&
                      !detail->building;
    g_mutex_unlock(&pool->lock);
}

void delivery_clear(struct delivery *delivery)
{
    for (size_t i = 0; i < delivery->row_count; i++) {
        image_unref(delivery->rows[i].best);
        image_unref(delivery->rows[i].whole);
    }
    g_free(delivery->rows);
    chart_unref(delivery->overview);
    chart_unref(delivery->detail);
    *delivery = (struct delivery){0};
}
