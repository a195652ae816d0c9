/* Hints for the few loops that run once per record. */
#pragma once

/* Inlining with a constant kind folds away the table look-ups and the branches on them. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
