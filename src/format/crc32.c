#include "format/crc32.h"

#include <pthread.h>

enum { STRIDE = 8 };

/* tables[n][b] is the effect of byte b followed by n zero bytes. */
static uint32_t tables[STRIDE][256];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static void fill_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;

        for (int bit = 0; bit < 8 * STRIDE; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
            tables[bit / 8][byte] = crc;
        }
    }
}

uint32_t crc32_of(const uint8_t *data, size_t size)
{
    uint32_t crc = UINT32_MAX;

    pthread_once(&tables_once, fill_tables);
    for (; size >= STRIDE; size -= STRIDE, data += STRIDE)
        crc = tables[7][data[0] ^ (crc & 0xff)] ^ tables[6][data[1] ^ (crc >> 8 & 0xff)] ^
              tables[5][data[2] ^ (crc >> 16 & 0xff)] ^ tables[4][data[3] ^ crc >> 24] ^
              tables[3][data[4]] ^ tables[2][data[5]] ^ tables[1][data[6]] ^ tables[0][data[7]];
    for (; size > 0; size--, data++)
        crc = crc >> 8 ^ tables[0][*data ^ (crc & 0xff)];
    return ~crc;
}
