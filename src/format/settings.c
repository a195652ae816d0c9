#include "format/settings.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_SIZE = 16000, MAX_WORD = 32 };

static const char SPACES[] = " \t\r\n";

/* Lower-cases and trims by hand: the traced program owns the locale. */
static bool normalise(const char *text, char word[MAX_WORD])
{
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    if (length >= MAX_WORD)
        return false;
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    word[length] = '\0';
    return true;
}

static bool is_one_of(const char *text, const char *const *choices)
{
    char word[MAX_WORD];

    if (!normalise(text, word))
        return false;
    for (; *choices; choices++)
        if (strcmp(word, *choices) == 0)
            return true;
    return false;
}

#define IS_ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

static const char *read_digits(const char *at, long double *value, int *count)
{
    for (*count = 0; *at >= '0' && *at <= '9'; at++, ++*count)
        *value = *value * 10 + (*at - '0');
    return at;
}

/* Reads 2000, 1.5, 2e6 or 2,000,000. Returns what follows, or NULL. */
static const char *read_number(const char *at, long double *value)
{
    int digits = 0;
    int count = 0;
    int decimals = 0;
    int commas = 0;
    long double exponent = 0;

    at = read_digits(at, value, &digits);
    while (digits > 0 && (*at == ',' || *at == '_')) {
        commas += *at == ',';
        at = read_digits(at + 1, value, &count);
        if (count != 3)
            return NULL;
    }
    /* "1,500M" is 1500M to some and 1.5M to others. */
    if (commas == 1 && *at != '\0')
        return NULL;
    if (*at == '.')
        at = read_digits(at + 1, value, &decimals);
    if (*at == 'e') {
        at = read_digits(at + 1 + (at[1] == '+'), &exponent, &count);
        if (count == 0 || count > 2)
            return NULL;
    }
    for (int i = (int)exponent; i > decimals; i--)
        *value *= 10;
    for (int i = (int)exponent; i < decimals; i++)
        *value /= 10;
    return digits + decimals > 0 ? at : NULL;
}

/* K, M, G and T are powers of 1000; with an i, of 1024. */
static bool parse_quantity(const char *text, bool is_bytes, uint64_t *quantity)
{
    static const char prefixes[] = "kmgt";
    char word[MAX_WORD];
    long double value = 0;

    if (IS_ONE_OF(text, "unlimited", "none")) {
        *quantity = 0;
        return true;
    }
    const char *unit = normalise(text, word) ? read_number(word, &value) : NULL;
    if (!unit)
        return false;
    unit += strspn(unit, SPACES);
    const char *prefix = *unit ? strchr(prefixes, *unit) : NULL;
    if (prefix) {
        bool binary = *++unit == 'i';

        unit += binary;
        for (const char *step = prefixes; step <= prefix; step++)
            value *= binary ? 1024 : 1000;
    }
    unit += is_bytes && *unit == 'b';
    if (*unit != '\0' || value > (long double)INT64_MAX)
        return false;
    *quantity = (uint64_t)(value + 0.5L);
    /* A bare "2.000" may be meant as 2000, and 0.1 must not become "no limit". */
    if (!prefix && strchr(word, '.') && !strchr(word, 'e'))
        return false;
    return *quantity > 0 || value == 0;
}

static bool parse_max_records(const char *text, struct settings *settings)
{
    uint64_t records = 0;

    if (!parse_quantity(text, false, &records))
        return false;
    settings->max_records = records;
    return true;
}

static bool parse_max_size(const char *text, struct settings *settings)
{
    uint64_t size = 0;

    if (!parse_quantity(text, true, &size) || (size > 0 && size < MIN_SIZE))
        return false;
    settings->max_size = size;
    return true;
}

static bool parse_keep(const char *text, struct settings *settings)
{
    if (!IS_ONE_OF(text, "spread", "first", "last"))
        return false;
    settings->keep = IS_ONE_OF(text, "first")  ? KEEP_FIRST
                     : IS_ONE_OF(text, "last") ? KEEP_LAST
                                               : KEEP_SPREAD;
    return true;
}

static bool parse_switch(const char *text, bool *value)
{
    bool on = IS_ONE_OF(text, "1", "on", "yes", "y", "true", "enabled");

    if (!on && !IS_ONE_OF(text, "0", "off", "no", "n", "false", "disabled"))
        return false;
    *value = on;
    return true;
}

static bool parse_stacks(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->stacks);
}

static bool parse_sampling(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->sampling);
}

static bool parse_quiet(const char *text, struct settings *settings)
{
    return parse_switch(text, &settings->quiet);
}

const struct setting SETTINGS[SETTING_COUNT] = {
    [SETTING_MAX_RECORDS] = {VARIABLE_MAX_RECORDS, "a count such as 2000K or 5M, or 0 for no limit",
                             parse_max_records},
    [SETTING_MAX_SIZE] = {VARIABLE_MAX_SIZE,
                          "a size of 16KB or more, such as 512MB or 1GiB, or 0 for no limit",
                          parse_max_size},
    [SETTING_KEEP] = {VARIABLE_KEEP, "spread, first or last", parse_keep},
    [SETTING_STACKS] = {VARIABLE_STACKS, "on or off", parse_stacks},
    [SETTING_SAMPLING] = {VARIABLE_SAMPLING, "on or off", parse_sampling},
    [SETTING_QUIET] = {VARIABLE_QUIET, "on or off", parse_quiet},
};

const struct settings DEFAULT_SETTINGS = {.max_records = 2000000, .max_size = 1 << 30};

uint64_t settings_sample_room(const struct settings *settings)
{
    enum { MOST_BYTES = 16 << 20, PART_OF_LIMIT = 8 };
    const uint64_t part = settings->max_size / PART_OF_LIMIT;

    if (!settings->sampling)
        return 0;
    return part > 0 && part < MOST_BYTES ? part : MOST_BYTES;
}

const char *settings_variable(const char *name)
{
    const char *value = getenv(name);

    return value && value[strspn(value, SPACES)] != '\0' ? value : NULL;
}

bool settings_names_file(const char *output)
{
    size_t length = strlen(output);
    size_t suffix = strlen(TRACE_SUFFIX);

    return length >= suffix && strcmp(output + length - suffix, TRACE_SUFFIX) == 0;
}
