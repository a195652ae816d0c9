#include "trace/arguments.h"

#include <inttypes.h>

#define X(constant, key, form, column, label, ...)                                                 \
    static const char *const constant##_WORDS[] = {__VA_ARGS__};
FOR_EACH_ARGUMENT(X)
#undef X

static const struct argument_info ARGUMENTS[ARG_COUNT] = {
#define X(constant, key, form, column, label, ...)                                                 \
    [ARG_##constant] = {key, form, label, constant##_WORDS, G_N_ELEMENTS(constant##_WORDS)},
    FOR_EACH_ARGUMENT(X)
#undef X
};

const struct argument_info *argument_info(enum argument argument)
{
    return &ARGUMENTS[argument];
}

const char *argument_word(enum argument argument, uint64_t value)
{
    return value < ARGUMENTS[argument].word_count ? ARGUMENTS[argument].words[value] : NULL;
}

bool span_has_argument(const struct span *span, int index, const struct process *process)
{
    const enum argument argument = span_argument(span, index);
    const uint64_t value = span->argument[index];

    if (argument == ARG_NONE)
        return false;
    switch (ARGUMENTS[argument].form) {
    case FORM_WORD:
        return argument_word(argument, value) != NULL;
    case FORM_OPTIONAL:
        return span->argument[index + 1] != 0;
    case FORM_PRESENCE:
        return false;
    case FORM_ORDINAL:
    case FORM_RANK:
    case FORM_FLAGS:
        return value != 0 && process_can_see(process, CAPABILITY_NUMBERS);
    default:
        return process_can_see(process, CAPABILITY_NUMBERS);
    }
}

bool span_argument_is_known(const struct span *span, int index, const struct process *process)
{
    return span_has_argument(span, index, process) &&
           (span->argument[index] != 0 || ARGUMENTS[span_argument(span, index)].form != FORM_COUNT);
}

static void append_flags(GString *text, const struct argument_info *info, uint64_t flags)
{
    const char *separator = "";

    for (size_t bit = 0; bit < info->word_count; bit++) {
        if (flags >> bit & 1) {
            g_string_append_printf(text, "%s%s", separator, info->words[bit]);
            separator = " ";
        }
    }
}

void span_append_argument(GString *text, const struct span *span, int index)
{
    const struct argument_info *info = &ARGUMENTS[span_argument(span, index)];
    const uint64_t value = span->argument[index];
    char digits[sizeof "-18446744073709551615"];

    if (info->form == FORM_FLAGS) {
        append_flags(text, info, value);
        return;
    }
    if (info->form == FORM_ADDRESS)
        g_snprintf(digits, sizeof digits, "0x%" PRIx64, value);
    else if (info->form == FORM_SIGNED || info->form == FORM_OPTIONAL)
        g_snprintf(digits, sizeof digits, "%" PRId64, (int64_t)value);
    else
        g_snprintf(digits, sizeof digits, "%" PRIu64, value - (info->form == FORM_RANK));
    g_string_append(text, info->form == FORM_WORD ? info->words[value] : digits);
}
