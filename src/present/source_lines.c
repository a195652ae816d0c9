#include "present/source_lines.h"

#include "base/source_file.h"
#include "present/words.h"

enum { LINES_BEFORE = 2, LINES_AFTER = 6, MOST_LINE_BYTES = 400, NS_PER_SECOND = 1000000000 };

char *source_line_text(const char *line, size_t most_bytes)
{
    g_autofree char *start = g_strchomp(g_strndup(line, strnlen(line, most_bytes)));
    g_auto(GStrv) parts = g_strsplit(start, "\t", -1);

    return g_strjoinv("    ", parts);
}

bool source_is_newer(int64_t modified_ns, const struct run *run)
{
    return modified_ns / NS_PER_SECOND > run->epoch_ns / NS_PER_SECOND;
}

static void add_line(struct page *page, unsigned number, const char *line, const char *share,
                     bool is_marked)
{
    g_autofree char *spaced = source_line_text(line, MOST_LINE_BYTES);
    g_autofree char *label = g_strdup_printf("%u", number);

    page_add_row(page, ITEM_SOURCE, label, share, spaced)->is_marked = is_marked;
}

void page_add_source(struct page *page, const struct site *site, const struct run *run)
{
    page_add_source_with_shares(page, site, run, NULL, 0);
}

void page_add_source_with_shares(struct page *page, const struct site *site, const struct run *run,
                                 const double *shares, unsigned count)
{
    const unsigned last = site->line + MAX(count, LINES_AFTER);
    int64_t modified_ns = 0;
    g_auto(GStrv) lines = source_file_read(site->file, &modified_ns);

    if (!lines) {
        page_add(page, ITEM_SENTENCE, "The source file cannot be read here.");
        return;
    }
    if (source_is_newer(modified_ns, run))
        page_add(page, ITEM_SENTENCE,
                 "The file has changed since the run, so these may be other lines:");
    for (unsigned i = 0; lines[i] && (*lines[i] || lines[i + 1]) && i < last; i++) {
        const unsigned from_site = i + 1 - site->line;
        const struct word share = from_site < count && shares[from_site] > 0
                                      ? word_percent(shares[from_site])
                                      : (struct word){""};

        if (i + 1 + LINES_BEFORE >= site->line)
            add_line(page, i + 1, lines[i], count > 0 ? share.text : NULL, from_site == 0);
    }
}
