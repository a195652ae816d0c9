#include "random_lane.h"

struct model {
    struct construction *c;
    GRand *random;
    GArray *open;
    GArray *events;
    int64_t now;
};

static struct span *open_at(const struct model *model, int index)
{
    return &g_array_index(model->open, struct span, index);
}

static void expect(struct model *model, enum edge edge, struct span span)
{
    g_array_append_val(model->events, ((struct expected){model->now, edge, span}));
}

static void expect_end(struct model *model, int index)
{
    expect(model, EDGE_END, *open_at(model, index));
    g_array_remove_index(model->open, index);
}

static int innermost_nesting(const struct model *model)
{
    int index = (int)model->open->len - 1;

    while (index >= 0 && span_floats(open_at(model, index)))
        index--;
    return index;
}

/* Of every size from one bit to all 64. */
static uint64_t any_number(GRand *random)
{
    const uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);

    return bits >> g_rand_int_range(random, 0, 64);
}

static void add_start(struct model *model, enum edge edge)
{
    struct record record = {model->now, .kind = g_rand_int_range(model->random, 1, KIND_COUNT),
                            .edge = edge};
    struct span span = {model->now, .kind = record.kind};
    int around = innermost_nesting(model);

    if (edge == EDGE_BEGIN && kind_has(span.kind, TRAIT_STEP) && around >= 0 &&
        open_at(model, around)->kind == span.kind) {
        expect_end(model, around);
        around = innermost_nesting(model);
    }
    if (kind_has(span.kind, TRAIT_SITE))
        span.site = record.site = g_rand_int_range(model->random, 0, RANDOM_SITES + 1);
    else if (kind_has(span.kind, TRAIT_INHERITS) && around >= 0)
        span.site = open_at(model, around)->site;
    for (int i = 0; i < KINDS[span.kind].arguments; i++)
        span.argument[i] = record.argument[i] = any_number(model->random);
    if (kind_has(span.kind, TRAIT_MUTEX))
        span.mutex.acquired = edge == EDGE_BEGIN ? NOT_ACQUIRED : model->now;
    construct_record(model->c, 0, record);
    expect(model, edge, span);
    if (edge == EDGE_BEGIN)
        g_array_append_val(model->open, span);
}

static void add_end(struct model *model, int index)
{
    const struct span target = *open_at(model, index);
    struct record record = {model->now, .kind = target.kind, .edge = EDGE_END};

    for (int i = index + 1; i < (int)model->open->len; i++) {
        if (open_at(model, i)->kind == target.kind && span_floats(&target))
            record.argument[0]++;
        else if (open_at(model, i)->kind == target.kind)
            index = i;
    }
    construct_record(model->c, 0, record);
    while (!span_floats(&target) && innermost_nesting(model) > index)
        expect_end(model, innermost_nesting(model));
    expect_end(model, index);
}

static void add_any(struct model *model)
{
    const int depth = (int)model->open->len;
    struct span *top = depth > 0 ? open_at(model, depth - 1) : NULL;
    const int choice = g_rand_int_range(model->random, 0, 10);

    model->now += (int64_t)(any_number(model->random) % (choice == 0 ? 1000000 : 3));
    if (top && kind_has(top->kind, TRAIT_MUTEX) && top->mutex.acquired == NOT_ACQUIRED &&
        choice < 7) {
        top->mutex.acquired = model->now;
        ACQUIRED(model->c, 0, model->now, top->kind);
        expect(model, EDGE_ACQUIRED, *top);
    } else if (top && choice < 3) {
        add_end(model, g_rand_int_range(model->random, MAX(depth - 3, 0), depth));
    } else {
        add_start(model, choice < 8 ? EDGE_BEGIN : EDGE_INSTANT);
    }
}

GArray *random_lane(struct construction *c, GRand *random, int count)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct span));
    struct model model = {c, random, open, g_array_new(FALSE, FALSE, sizeof(struct expected))};

    for (unsigned line = 1; line <= RANDOM_SITES; line++)
        construct_site(c, "/src/random.c", line, "random");
    for (int i = 0; i < count; i++)
        add_any(&model);
    while (open->len > 0)
        add_end(&model, (int)open->len - 1);
    return model.events;
}

GArray *read_all(struct lane_cursor *cursor)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(struct expected));
    int64_t next_ns = lane_cursor_peek(cursor);
    int depth = 0;

    for (struct event event; lane_cursor_next(cursor, &event); next_ns = lane_cursor_peek(cursor)) {
        g_assert_cmpint(event.time_ns, ==, next_ns);
        g_assert_cmpint(lane_cursor_peek(cursor), >=, event.time_ns);
        depth += (event.edge == EDGE_BEGIN) - (event.edge == EDGE_END);
        g_assert_cmpint(lane_cursor_stack(cursor)->depth, ==, depth);
        g_array_append_val(events, ((struct expected){event.time_ns, event.edge, *event.span}));
    }
    g_assert_cmpint(depth, ==, 0);
    lane_cursor_free(cursor);
    return events;
}

void assert_same_event(const struct expected *actual, const struct expected *wanted)
{
    g_assert_cmpint(actual->time_ns, ==, wanted->time_ns);
    g_assert_cmpint(actual->edge, ==, wanted->edge);
    g_assert_cmpint(actual->span.kind, ==, wanted->span.kind);
    g_assert_cmpint(actual->span.site, ==, wanted->span.site);
    g_assert_cmpint(actual->span.start, ==, wanted->span.start);
    for (int i = 0; i < SPAN_ARGUMENTS; i++)
        g_assert_cmphex(actual->span.argument[i], ==, wanted->span.argument[i]);
}
