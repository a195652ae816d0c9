#include "trace/samples/stack_text.h"

#include <inttypes.h>
#include <string.h>

#include "trace/text.h"

/* "solve.c:12 in relax", "memcpy in libc.so.6" or "libm.so.6+0x1f30". Printable, and for g_free. */
static char *code_line_text(const struct code *code, const struct code_line *line)
{
    g_autofree char *text = NULL;

    if (line->file)
        text = g_strdup_printf("%s:%u%s%s", basename(line->file), line->line,
                               line->function ? " in " : "", line->function ? line->function : "");
    else if (line->function && code->module)
        text = g_strdup_printf("%s in %s", line->function, basename(code->module));
    else if (code->module)
        text = g_strdup_printf("%s+0x%" PRIx64, basename(code->module), code->address);
    return text_printable(text ? text : "unknown");
}

char *stack_text(const struct stack_frame *frame)
{
    GString *text = g_string_new(NULL);

    for (; frame; frame = frame->caller) {
        for (unsigned i = 0; i < frame->code->line_count; i++) {
            g_autofree char *line = code_line_text(frame->code, &frame->code->lines[i]);

            g_string_append_printf(text, "%s%s", text->len > 0 ? " < " : "", line);
        }
    }
    return g_string_free(text, FALSE);
}
