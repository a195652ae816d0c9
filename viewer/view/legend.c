#include "view/legend.h"

#include <inttypes.h>

#include "trace/text.h"

enum { MOST_CORES_LISTED = 3 };

struct builder {
    const struct document *document;
    const struct color_rule *rule;
    const struct trace_totals *totals;
    GArray *entries;
};

static void entry_clear(void *entry)
{
    g_free(((struct legend_entry *)entry)->text);
}

static void add(const struct builder *builder, enum swatch swatch, unsigned ink, char *text)
{
    struct legend_entry entry = {swatch, ink_color(builder->rule->palette, ink), text};

    g_array_append_val(builder->entries, entry);
}

static void add_ink(const struct builder *builder, unsigned ink)
{
    add(builder, ink < FILL_INKS ? SWATCH_FILL : SWATCH_LINE, ink, g_strdup(ink_name(ink)));
}

/* The classic kinds are always listed; the others only if they occur. */
static void add_states(const struct builder *builder)
{
    static const enum state order[] = {
        STATE_PARALLEL, STATE_BARRIER,    STATE_CRITICAL, STATE_CRITICAL_WAIT,
        STATE_LOCK,     STATE_LOCK_WAIT,  STATE_ORDERED,  STATE_ORDERED_WAIT,
        STATE_TASK,     STATE_SHORT_TASK, STATE_TASKWAIT, STATE_SINGLE,
        STATE_MASKED,   STATE_MPI,        STATE_FLUSH,    STATE_FORK,
    };
    uint32_t listed = 1U << STATE_PARALLEL | 1U << STATE_BARRIER | 1U << STATE_CRITICAL;

    listed |= builder->totals ? builder->totals->states : 0;
    if (builder->totals && !(builder->totals->kinds & KIND_BIT(KIND_FORK)))
        listed &= ~(1U << STATE_FORK);
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (listed >> order[i] & 1)
            add_ink(builder, order[i]);
}

static void add_sites(const struct builder *builder, bool named_only)
{
    const GPtrArray *ranked = builder->totals->hues->ranked;
    unsigned count = 0;

    for (guint i = 0; i < ranked->len; i++) {
        const struct site_family *family = g_ptr_array_index(ranked, i);

        if (family->time_ns > 0 &&
            (!named_only || trace_site(builder->rule->trace, family->site)->name) &&
            ++count <= HUES)
            add(builder, SWATCH_FILL, INK_HUE + family->hue,
                g_strdup(document_site_label(builder->document, family->site)));
    }
    if (count > HUES)
        add(builder, SWATCH_NONE, INK_BLANK, g_strdup_printf("and %u more", count - HUES));
}

static void add_all_sites(const struct builder *builder)
{
    add_sites(builder, false);
}

static void add_cores(const struct builder *builder)
{
    const GArray *cpus = builder->totals->cpus;

    for (unsigned hue = 0; hue < HUES; hue++) {
        GString *text = g_string_new("CPU");
        int count = 0;

        for (guint i = 0; i < cpus->len; i++) {
            int cpu = g_array_index(cpus, int, i);

            if (hue_of_number(cpu) == hue && ++count <= MOST_CORES_LISTED)
                g_string_append_printf(text, "%s %d", count > 1 ? "," : "", cpu);
        }
        if (count > MOST_CORES_LISTED)
            g_string_append(text, "\u2026");
        if (count > 0)
            add(builder, SWATCH_FILL, INK_HUE + hue, g_strdup(text->str));
        g_string_free(text, TRUE);
    }
    if (cpus->len == 0)
        add(builder, SWATCH_FILL, INK_PLAIN, g_strdup("CPU unknown"));
}

static void add_data(const struct builder *builder)
{
    for (unsigned hue = 0; hue < HUES; hue++) {
        const struct data_ids *ids = &builder->totals->data[hue];

        if (ids->several)
            add(builder, SWATCH_FILL, INK_HUE + hue, g_strdup_printf("id %u mod %d", hue, HUES));
        else if (ids->any)
            add(builder, SWATCH_FILL, INK_HUE + hue, g_strdup_printf("id %" PRId64, ids->first));
    }
    add(builder, SWATCH_FILL, INK_PLAIN, g_strdup("no data id"));
}

static void add_devices(const struct builder *builder)
{
    const GPtrArray *devices = builder->totals->devices;

    for (guint i = 0; i < MIN(devices->len, HUES); i++)
        add(builder, SWATCH_FILL, INK_HUE + i, text_printable(devices->pdata[i]));
    if (devices->len > HUES)
        add(builder, SWATCH_NONE, INK_BLANK, g_strdup_printf("and %u more", devices->len - HUES));
    add(builder, SWATCH_FILL, INK_PLAIN, g_strdup("no device"));
}

GArray *legend_new(const struct document *document, const struct color_rule *rule)
{
    static void (*const add_hues[])(const struct builder *builder) = {
        [COLOR_BY_SITE] = add_all_sites,
        [COLOR_BY_CORE] = add_cores,
        [COLOR_BY_DATA] = add_data,
        [COLOR_BY_DEVICE] = add_devices};
    const struct trace_totals *totals = rule->totals;
    struct builder builder = {document, rule, totals,
                              g_array_new(FALSE, FALSE, sizeof(struct legend_entry))};

    g_array_set_clear_func(builder.entries, entry_clear);
    if (rule->coloring == COLOR_BY_STATE) {
        add_states(&builder);
        if (totals)
            add_sites(&builder, true);
    } else if (totals) {
        add_hues[rule->coloring](&builder);
        add_ink(&builder, INK_WAITING);
    }
    if (totals && totals->has_sleep)
        add_ink(&builder, INK_BLOCKED);
    if (totals && totals->has_kernel_time)
        add_ink(&builder, INK_KERNEL);
    for (unsigned ink = INK_LOOP; ink <= INK_SINGLE; ink++)
        add_ink(&builder, ink);
    if (totals && (totals->kinds >> KIND_MARK & 1))
        add_ink(&builder, INK_MARK);
    if (totals && totals->preempted_work)
        add(&builder, SWATCH_HATCH, STATE_PARALLEL, g_strdup("preempted"));
    if (totals && totals->preempted_wait)
        add(&builder, SWATCH_FAINT_HATCH,
            rule->coloring == COLOR_BY_STATE ? (unsigned)STATE_BARRIER : INK_WAITING,
            g_strdup("preempted wait"));
    add(&builder, SWATCH_OUTLIER, STATE_PARALLEL, g_strdup("unusually long"));
    return builder.entries;
}

void legend_add_path(GArray *legend)
{
    g_array_append_vals(
        legend, &(struct legend_entry){SWATCH_FILL, COLOR_PATH, g_strdup("critical path")}, 1);
}
