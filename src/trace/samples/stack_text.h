/* A sampled stack as text, for `dump` and the exports. */
#pragma once

#include "trace/samples/samples.h"

/* Every line, inlined calls too, innermost first and with " < " between. For g_free. */
char *stack_text(const struct stack_frame *frame);
