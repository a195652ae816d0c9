/* What every fuzz target has, and what they all do with a file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Opens the bytes as a trace and reads it in every way, aborting if a promise does not hold. */
void exercise(const uint8_t *data, size_t size);
