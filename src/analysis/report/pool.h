/* Reuses blocks of one size. Tasks and teams come and go every few records, faster than malloc. */
#pragma once

#include <glib.h>
#include <string.h>

/* All zero is an empty pool. */
struct pool {
    void *spare; /* each block starts with a pointer to the next */
};

/* The block is not initialised. */
#define POOL_TAKE(pool, type) ((type *)pool_take(pool, sizeof(type)))

static inline void *pool_take(struct pool *pool, size_t size)
{
    void *block = pool->spare;

    if (!block)
        return g_malloc(size);
    memcpy(&pool->spare, block, sizeof pool->spare);
    return block;
}

static inline void pool_give(struct pool *pool, void *block)
{
#ifdef __SANITIZE_ADDRESS__ /* which could not see a use after this */
    (void)pool;
    g_free(block);
#else
    memcpy(block, &pool->spare, sizeof pool->spare);
    pool->spare = block;
#endif
}

static inline void pool_clear(struct pool *pool)
{
    while (pool->spare)
        g_free(pool_take(pool, 0));
}
