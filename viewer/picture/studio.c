#include "picture/studio.h"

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
    unsigned lens_version;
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

struct studio {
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
    struct census *census;
    struct order order; /* its rows are in `slots` */
    unsigned lens_version;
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
static bool easel_matches(const struct studio *studio, const struct slot *slot,
                          const struct easel *easel, struct grid grid)
{
    return easel->image && grid_equal(easel->image->grid, grid) &&
           easel->lens_version == studio->lens_version &&
           easel->row.content.bands == slot->row.content.bands &&
           memcmp(&easel->row.shape, &slot->row.shape, sizeof slot->row.shape) == 0;
}

static bool easel_is_exact(const struct studio *studio, const struct slot *slot,
                           const struct easel *easel, struct grid grid)
{
    return easel_matches(studio, slot, easel, grid) &&
           easel->lane_version == g_atomic_int_get(&slot->row.content.lane->version);
}

static bool easel_is_due(const struct studio *studio, const struct slot *slot,
                         const struct easel *easel, struct grid grid, int64_t now_us)
{
    if (easel->busy || easel_is_exact(studio, slot, easel, grid))
        return false;
    return studio->order.lens.census || !easel_matches(studio, slot, easel, grid) ||
           now_us - easel->drawn_us > REFRESH_WHILE_INDEXING_US;
}

/* Releases the lock meanwhile, so it holds on to all that a new order could free. */
static void draw(struct studio *studio, struct slot *slot, struct easel *easel, struct grid grid)
{
    struct lens lens = studio->order.lens;
    g_autoptr(GBytes) focused = lens.focused ? g_bytes_ref(lens.focused) : NULL;
    struct easel drawn = {
        .row = slot->row,
        .lens_version = studio->lens_version,
        .lane_version = g_atomic_int_get(&slot->row.content.lane->version),
    };

    lens.focused = focused;
    easel->busy = true;
    g_atomic_rc_box_acquire(slot);
    g_mutex_unlock(&studio->lock);
    drawn.image = image_new(&lens, &drawn.row.content, drawn.row.shape, grid);
    drawn.drawn_us = g_get_monotonic_time();
    g_mutex_lock(&studio->lock);

    image_unref(easel->image);
    *easel = drawn;
    if (easel == &slot->visible && !slot->whole.busy && grid_equal(grid, studio->order.whole)) {
        image_unref(slot->whole.image);
        slot->whole = drawn;
        image_ref(drawn.image);
    }
    slot_unref(slot);
}

/* The one that has waited longest, so that the lower rows keep up during a drag. */
static bool draw_a_row(struct studio *studio, bool whole)
{
    const struct grid grid = whole ? studio->order.whole : studio->order.visible;
    const int64_t now_us = g_get_monotonic_time();
    struct slot *chosen = NULL;
    struct easel *oldest = NULL;

    for (guint i = 0; i < studio->slots->len; i++) {
        struct slot *slot = g_ptr_array_index(studio->slots, i);
        struct easel *easel = whole ? &slot->whole : &slot->visible;

        if ((!oldest || easel->drawn_us < oldest->drawn_us) &&
            easel_is_due(studio, slot, easel, grid, now_us)) {
            chosen = slot;
            oldest = easel;
        }
    }
    if (chosen)
        draw(studio, chosen, oldest, grid);
    return chosen != NULL;
}

static bool index_a_part(struct studio *studio)
{
    if (studio->next_part == studio->index->parts->len)
        return false;
    struct part *part = g_ptr_array_index(studio->index->parts, studio->next_part++);

    g_mutex_unlock(&studio->lock);
    index_build_part(studio->index, part);
    g_mutex_lock(&studio->lock);
    studio->parts_built++;
    return true;
}

static bool take_census(struct studio *studio)
{
    if (studio->counting || studio->parts_built < studio->index->parts->len)
        return false;
    studio->counting = true;
    g_mutex_unlock(&studio->lock);
    struct census *census = census_new(studio->index);
    g_mutex_lock(&studio->lock);
    studio->census = census;
    return true;
}

static bool sum_a_lane(struct studio *studio, struct chart_job *job, bool *news)
{
    if (!studio->order.lens.census || !chart_job_work(job, studio->index, &studio->lock))
        return false;
    *news = !job->building;
    return true;
}

/* In order of urgency. False if there is none; `news` says if the window has more to show. */
static bool do_a_job(struct studio *studio, bool *news)
{
    *news = true;
    if (draw_a_row(studio, false) || index_a_part(studio) || take_census(studio) ||
        sum_a_lane(studio, &studio->overview, news) || sum_a_lane(studio, &studio->detail, news))
        return true;
    *news = false;
    return studio->order.stand_ins && studio->order.lens.census && draw_a_row(studio, true);
}

/* So that a frame need not wait for a core. Not while indexing: a busy machine would starve it. */
static void yield_to_the_window(void)
{
    id_t thread = (id_t)syscall(SYS_gettid);

    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + NICER_BY);
}

static void *work(void *data)
{
    struct studio *studio = data;
    bool news = false;
    bool yielded = false;

    g_mutex_lock(&studio->lock);
    while (!studio->closing) {
        if (studio->census && !yielded) {
            yield_to_the_window();
            yielded = true;
        }
        if (!do_a_job(studio, &news)) {
            g_cond_wait(&studio->work_arrived, &studio->lock);
        } else if (news) {
            g_mutex_unlock(&studio->lock);
            g_cond_broadcast(&studio->work_done);
            studio->wake();
            g_mutex_lock(&studio->lock);
        }
    }
    g_mutex_unlock(&studio->lock);
    return NULL;
}

struct studio *studio_new(struct index *index, void (*wake)(void))
{
    struct studio *studio = g_new0(struct studio, 1);

    studio->index = index;
    studio->wake = wake;
    studio->slots = g_ptr_array_new_with_free_func(slot_unref);
    studio->threads = g_ptr_array_new();
    g_mutex_init(&studio->lock);
    g_cond_init(&studio->work_arrived);
    g_cond_init(&studio->work_done);
    for (guint i = 0; i < MIN(g_get_num_processors(), MOST_THREADS); i++)
        g_ptr_array_add(studio->threads, g_thread_new("studio", work, studio));
    return studio;
}

void studio_free(struct studio *studio)
{
    g_mutex_lock(&studio->lock);
    studio->closing = true;
    g_cond_broadcast(&studio->work_arrived);
    g_mutex_unlock(&studio->lock);
    for (guint i = 0; i < studio->threads->len; i++)
        g_thread_join(g_ptr_array_index(studio->threads, i));

    g_ptr_array_unref(studio->threads);
    g_ptr_array_unref(studio->slots);
    g_bytes_unref(studio->order.lens.focused);
    chart_job_clear(&studio->overview);
    chart_job_clear(&studio->detail);
    census_free(studio->census);
    g_mutex_clear(&studio->lock);
    g_cond_clear(&studio->work_arrived);
    g_cond_clear(&studio->work_done);
    g_free(studio);
}

double studio_progress(struct studio *studio)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&studio->lock);

    return (double)studio->parts_built / MAX(studio->index->parts->len, 1);
}

const struct census *studio_census(struct studio *studio)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&studio->lock);

    return studio->census;
}

/* Rows that were in the last order keep their images; those of the rest are dropped. */
static void order_rows(struct studio *studio, const struct order *order)
{
    g_autoptr(GPtrArray) before = studio->slots;
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (guint i = 0; i < before->len; i++) {
        struct slot *slot = g_ptr_array_index(before, i);

        g_hash_table_insert(by_key, &slot->key, slot);
    }
    studio->slots = g_ptr_array_new_with_free_func(slot_unref);
    for (size_t i = 0; i < order->row_count; i++) {
        const struct row_content *content = &order->rows[i].content;
        int64_t key = (int64_t)content->site << 30 ^ content->lane->id;
        struct slot *slot = g_hash_table_lookup(by_key, &key);

        slot = slot ? g_atomic_rc_box_acquire(slot) : g_atomic_rc_box_new0(struct slot);
        slot->key = key;
        slot->row = order->rows[i];
        g_ptr_array_add(studio->slots, slot);
    }
}

void studio_order(struct studio *studio, const struct order *order)
{
    g_mutex_lock(&studio->lock);
    studio->lens_version += !lens_equal(&studio->order.lens, &order->lens);
    if (order->lens.focused)
        g_bytes_ref(order->lens.focused);
    g_bytes_unref(studio->order.lens.focused);
    studio->order = *order;
    order_rows(studio, order);
    chart_job_aim(&studio->overview, studio->index, order->whole);
    if (!grid_equal(order->visible, order->whole))
        chart_job_aim(&studio->detail, studio->index, order->visible);
    g_mutex_unlock(&studio->lock);
    g_cond_broadcast(&studio->work_arrived);
}

static bool rows_are_exact(const struct studio *studio)
{
    for (guint i = 0; i < studio->slots->len; i++) {
        const struct slot *slot = g_ptr_array_index(studio->slots, i);

        if (!easel_is_exact(studio, slot, &slot->visible, studio->order.visible))
            return false;
    }
    return true;
}

void studio_collect(struct studio *studio, int64_t patience_us, struct delivery *delivery)
{
    const int64_t deadline_us = g_get_monotonic_time() + patience_us;

    delivery_clear(delivery);
    g_mutex_lock(&studio->lock);
    while (patience_us > 0 && !rows_are_exact(studio) &&
           g_cond_wait_until(&studio->work_done, &studio->lock, deadline_us))
        continue;
    const struct chart_job *detail = grid_equal(studio->order.visible, studio->order.whole)
                                         ? &studio->overview
                                         : &studio->detail;

    delivery->row_count = studio->slots->len;
    delivery->rows = g_new(struct row_images, delivery->row_count);
    for (size_t i = 0; i < delivery->row_count; i++) {
        const struct slot *slot = g_ptr_array_index(studio->slots, i);

        delivery->rows[i] =
            (struct row_images){image_ref(slot->visible.image), image_ref(slot->whole.image)};
    }
    delivery->overview = chart_ref(studio->overview.finished);
    delivery->detail = chart_ref(detail->finished);
    delivery->exact = studio->order.lens.census && rows_are_exact(studio) &&
                      !studio->overview.building && !detail->building;
    g_mutex_unlock(&studio->lock);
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
