/* Hints for the few loops that run once per record. */
#pragma once

/*
 * Inlining with a constant kind folds away the table look-ups and the branches on them. Without
 * optimisation, or with a sanitizer's checks, nothing folds and one function takes minutes to
 * build.
 */
#if defined(__OPTIMIZE__) && !defined(OMPTLOG_SANITIZED)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif
#define NEVER_INLINE __attribute__((noinline))
#define COLD __attribute__((cold))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
