#include "trace/symbols/listing.h"

#include <string.h>

enum { SENTINEL_LENGTH = 5, CONTINUATION_COLUMN = 5 };

struct reader {
    struct listing *listing;
    GString *text; /* of the line `start`, so far */
    unsigned start;
    bool continues; /* the line before said so */
    bool in_comment;
    unsigned disabled_depth; /* of the conditionals within an `#if 0` */
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r");
}

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

bool text_opens_with(const char *text, const char *words)
{
    for (size_t size = 0; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (strncmp(text, words, size) == 0 && !is_name_character(text[size]))
            return true;
    }
    return false;
}

static void finish_line(struct reader *reader)
{
    struct listed_line *line = &reader->listing->lines[reader->start];

    g_free(line->text);
    line->text = g_strstrip(g_strdup(reader->text->str));
}

/* The text that is appended next belongs to this line, or to the one that it continues. */
static void begin_line(struct reader *reader, unsigned index, bool continues, bool is_directive)
{
    struct listed_line *line = &reader->listing->lines[index];

    if (continues) {
        line->start = reader->start;
        g_string_append_c(reader->text, ' ');
        return;
    }
    finish_line(reader);
    g_string_truncate(reader->text, 0);
    reader->start = index;
    line->is_directive = is_directive;
}

/* Takes a last character off the text, if it is this one. */
static bool take_last(GString *text, char wanted)
{
    size_t length = text->len;

    while (length > 0 && g_ascii_isspace(text->str[length - 1]))
        length--;
    if (length == 0 || text->str[length - 1] != wanted)
        return false;
    g_string_truncate(text, length - 1);
    return true;
}

/* Past the closing quote. One without a partner, as in 1'000, is passed over alone. */
static const char *skip_string(const char *quote, bool has_escapes)
{
    for (const char *at = quote + 1; *at; at++) {
        if (*at == *quote)
            return at + 1;
        at += has_escapes && *at == '\\' && at[1];
    }
    return quote + 1;
}

/* Whether the line is the preprocessor's, or lies in an `#if 0`. */
static bool is_preprocessed_away(struct reader *reader, const char *line)
{
    const char *text = skip_blanks(line);
    const char *word = *text == '#' ? skip_blanks(text + 1) : "";

    if (reader->disabled_depth == 0)
        reader->disabled_depth =
            text_opens_with(word, "if") && text_opens_with(skip_blanks(word + 2), "0");
    else if (text_opens_with(word, "if ifdef ifndef"))
        reader->disabled_depth++;
    else if (text_opens_with(word, reader->disabled_depth == 1 ? "endif else elif" : "endif"))
        reader->disabled_depth--;
    return reader->disabled_depth > 0 || *text == '#';
}

static void append_c_code(struct reader *reader, GString *code, const char *at)
{
    while (*at && (reader->in_comment || !g_str_has_prefix(at, "//"))) {
        if (g_str_has_prefix(at, reader->in_comment ? "*/" : "/*")) {
            reader->in_comment = !reader->in_comment;
            g_string_append_c(code, ' ');
            at += 2;
        } else if (reader->in_comment) {
            at++;
        } else if (*at == '"' || *at == '\'') {
            at = skip_string(at, true);
        } else {
            g_string_append_c(code, *at++);
        }
    }
}

/* What follows "#pragma omp"; NULL for any other line. */
static const char *after_pragma(const char *line)
{
    static const char *const parts[] = {"#", "pragma", "omp"};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        line = skip_blanks(line);
        if (!g_str_has_prefix(line, parts[i]))
            return NULL;
        line += strlen(parts[i]);
    }
    return line;
}

static void read_c(struct reader *reader, unsigned index, const char *line)
{
    g_autoptr(GString) code = g_string_new(NULL);
    const bool continues = reader->continues;

    append_c_code(reader, code, line);
    reader->continues = take_last(code, '\\');
    const bool is_code = continues || !is_preprocessed_away(reader, code->str);
    const char *directive = continues || reader->disabled_depth ? NULL : after_pragma(code->str);

    begin_line(reader, index, continues, directive);
    /* The lines that continue a macro's definition stay out too. */
    if (directive || (is_code && (!continues || reader->text->len > 1)))
        g_string_append(reader->text, directive ? directive : code->str);
    else
        g_string_truncate(reader->text, 0);
}

static bool has_sentinel(const char *text, const char *marks)
{
    return *text && strchr(marks, *text) && g_ascii_strncasecmp(text + 1, "$omp", 4) == 0;
}

static void append_fortran_code(struct reader *reader, const char *at)
{
    while (*at && *at != '!') {
        if (*at == '"' || *at == '\'')
            at = skip_string(at, false);
        else
            g_string_append_c(reader->text, g_ascii_tolower(*at++));
    }
    reader->continues = take_last(reader->text, '&');
}

/* Past the mark that continues a fixed-form line: in the sixth column, or a digit after a tab. */
static const char *after_continuation_mark(const char *line, bool is_directive)
{
    if (line[0] == '\t' && line[1] >= '1' && line[1] <= '9')
        return line + 2;
    if (!is_directive && strspn(line, " ") != CONTINUATION_COLUMN)
        return NULL;
    const char mark = line[CONTINUATION_COLUMN];

    return mark && !strchr(" \t\r0", mark) ? line + CONTINUATION_COLUMN + 1 : NULL;
}

static void read_fortran(struct reader *reader, unsigned index, const char *line, bool is_fixed)
{
    const char *text = skip_blanks(line);
    const bool is_directive = has_sentinel(text, "!") || (is_fixed && has_sentinel(line, "cC*"));
    const char *marked =
        is_fixed ? after_continuation_mark(is_directive ? text : line, is_directive) : NULL;

    if ((!marked && is_preprocessed_away(reader, line)) || reader->disabled_depth > 0)
        return;
    if (!is_directive && !marked &&
        (!*text || *text == '!' || (is_fixed && strchr("cCdD*", *line))))
        return;
    begin_line(reader, index, marked || reader->continues, is_directive);
    text = marked ? marked : skip_blanks(text + (is_directive ? SENTINEL_LENGTH : 0));
    append_fortran_code(reader, text + (*text == '&'));
}

struct listing *listing_new(const char *path, char *const *lines)
{
    const unsigned count = g_strv_length((char **)lines);
    struct listing *listing = g_malloc0(sizeof *listing + (count + 1) * sizeof *listing->lines);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *suffix = g_ascii_strdown(strrchr(path, '.') ? strrchr(path, '.') + 1 : "", -1);
    struct reader reader = {listing, text, count};
    bool is_fixed = text_opens_with(suffix, "f for ftn fpp f77");

    listing->count = count;
    for (unsigned i = 0; i < count; i++) {
        is_fixed |= has_sentinel(lines[i], "cC*");
        listing->is_fortran |= is_fixed || has_sentinel(skip_blanks(lines[i]), "!");
    }
    for (unsigned i = 0; i < count; i++) {
        listing->lines[i] =
            (struct listed_line){g_strdup(""), i, false, g_ascii_isspace(*lines[i])};
        if (listing->is_fortran)
            read_fortran(&reader, i, lines[i], is_fixed);
        else
            read_c(&reader, i, lines[i]);
    }
    finish_line(&reader);
    return listing;
}

void listing_free(struct listing *listing)
{
    for (unsigned i = 0; listing && i <= listing->count; i++)
        g_free(listing->lines[i].text);
    g_free(listing);
}

/* The next line after `index` on which something begins; `count` if there is none. */
static unsigned next_line(const struct listing *listing, unsigned index)
{
    while (++index < listing->count && !*listing->lines[index].text) {
    }
    return index;
}

/* A statement ends with a semicolon or a brace outside all brackets, unless an `else` follows. */
static unsigned c_statement_end(const struct listing *listing, unsigned directive)
{
    unsigned ended = 0;
    int depth = 0;

    for (unsigned i = directive + 1; i < listing->count; i++) {
        const struct listed_line *line = &listing->lines[i];

        for (const char *at = line->is_directive ? "" : line->text; *at; at++) {
            if (g_ascii_isspace(*at))
                continue;
            if (ended && !text_opens_with(at, "else"))
                return ended;
            depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
            ended = depth <= 0 && (*at == ';' || *at == '}') ? i : 0;
        }
    }
    return ended ? ended : directive;
}

/* A Fortran statement without its label, which is 0 if there is none, and without its name. */
static const char *unlabelled(const char *text, guint64 *label)
{
    char *rest = NULL;

    *label = g_ascii_isdigit(*text) ? g_ascii_strtoull(text, &rest, 10) : 0;
    text = skip_blanks(rest ? rest : text);
    const char *after_name = text;

    while (is_name_character(*after_name))
        after_name++;
    after_name = skip_blanks(after_name);
    return after_name[0] == ':' && after_name[1] != ':' ? skip_blanks(after_name + 1) : text;
}

static bool opens_do(const char *statement)
{
    if (!g_str_has_prefix(statement, "do"))
        return false;
    /* Fixed form needs no blanks, so only the comma tells "do10i=1,3" from an assignment. */
    return text_opens_with(statement, "do") ||
           (g_ascii_isdigit(statement[2]) && strchr(statement, ','));
}

/* What follows the "end" of an end statement or directive; "" for any other. */
static const char *what_ends(const char *statement)
{
    return g_str_has_prefix(statement, "end") ? skip_blanks(statement + 3) : "";
}

/* Several loops may end at one label. */
static unsigned fortran_loop_end(const struct listing *listing, unsigned first)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint64));

    for (unsigned i = first; i < listing->count; i = next_line(listing, i)) {
        const unsigned depth = open->len;
        guint64 label = 0;
        const char *statement =
            unlabelled(listing->lines[i].is_directive ? "" : listing->lines[i].text, &label);

        while (label && open->len > 0 && g_array_index(open, guint64, open->len - 1) == label)
            g_array_set_size(open, open->len - 1);
        if (opens_do(statement)) {
            unlabelled(skip_blanks(statement + 2), &label);
            g_array_append_val(open, label);
        } else if (depth > 0 && open->len == depth && text_opens_with(what_ends(statement), "do")) {
            g_array_set_size(open, depth - 1);
        }
        if (open->len == 0)
            return i;
    }
    return first;
}

static bool is_end_directive(const struct listing *listing, unsigned index, const char *words)
{
    return index < listing->count && listing->lines[index].is_directive &&
           text_opens_with(what_ends(listing->lines[index].text), words);
}

unsigned listing_construct_end(const struct listing *listing, unsigned directive)
{
    static const char BLOCKS[] = "single sections workshare taskgroup ordered";
    const char *text = listing->lines[directive].text;

    if (!listing->is_fortran)
        return c_statement_end(listing, directive);
    if (text_opens_with(text, BLOCKS) ||
        (text_opens_with(text, "parallel") &&
         !text_opens_with(skip_blanks(text + strlen("parallel")), "do loop"))) {
        g_autofree char *word = g_strndup(text, strspn(text, G_CSET_a_2_z));

        for (unsigned i = directive + 1; i < listing->count; i++)
            if (is_end_directive(listing, i, word))
                return i;
        return directive;
    }
    const unsigned first = next_line(listing, directive);

    if (first == listing->count || !listing_opens_loop(listing, first))
        return directive;
    const unsigned last = fortran_loop_end(listing, first);

    return is_end_directive(listing, next_line(listing, last), "do loop distribute")
               ? next_line(listing, last)
               : last;
}

bool listing_opens_loop(const struct listing *listing, unsigned index)
{
    const struct listed_line *line = &listing->lines[index];
    guint64 label = 0;

    if (line->is_directive)
        return false;
    return listing->is_fortran ? opens_do(unlabelled(line->text, &label))
                               : text_opens_with(line->text, "for");
}
