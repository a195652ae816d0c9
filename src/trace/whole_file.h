/* Output that appears whole or not at all, so that a failure costs no earlier file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Should give up, with false, once `ferror` is set. */
typedef bool file_writer(const void *context, FILE *out);

/*
 * Has `write` fill a file that takes the place of `path` once it is complete. Pipes, devices and
 * "-", which is standard output, are written directly. Returns an errno value, or 0.
 */
int whole_file_write(const char *path, file_writer *write, const void *context);
