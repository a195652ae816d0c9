/* How every command's --json writes texts, times and numbers. */
#pragma once

#include <json.h>
#include <stdint.h>

/* Always valid UTF-8. NULL, which json-c writes as null, for NULL. */
json_object *cli_json_text(const char *text);
/* Seconds, exact to the nanosecond. */
json_object *cli_json_seconds(int64_t ns);
/* Nine significant digits; null unless finite. */
json_object *cli_json_number(double value);
/* Prints the value on stdout, and frees it. */
void cli_json_print(json_object *value);
