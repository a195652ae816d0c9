#include "trace/symbols/names.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

bool name_is_outlined(const char *name)
{
    return strstr(name, "._omp_") || strstr(name, ".omp_") || strstr(name, ".omp.") ||
           g_str_has_prefix(name, "__omp_outlined") || g_str_has_prefix(name, "__omp_offloading");
}

/* The last `wanted` before `end` that lies outside all brackets, or NULL. */
static char *last_outside_brackets(char *start, char *end, char wanted)
{
    for (int depth = 0; end-- > start;) {
        depth += (strchr(")>}]", *end) != NULL) - (strchr("(<{[", *end) != NULL);
        if (depth == 0 && *end == wanted)
            return end;
    }
    return NULL;
}

static char *without_signature(char *name)
{
    char *close = strrchr(name, ')');
    char *open = close ? last_outside_brackets(name, close + 1, '(') : NULL;

    if (!open || open == name)
        return name;
    *open = '\0';
    /* Only templates have their return type in front. */
    char *space = open[-1] == '>' && !strstr(name, "operator")
                      ? last_outside_brackets(name, open, ' ')
                      : NULL;
    return space ? space + 1 : name;
}

/* Cython puts each package, module and class in front, after its length, and then a serial number.
 */
static const char *without_cython_scopes(const char *name)
{
    const char *rest =
        g_str_has_prefix(name, "__pyx_") ? g_strrstr(name, "__pyx_") + strlen("__pyx_") : NULL;
    const char *scopes = rest ? strchr(rest, '_') : NULL;

    if (!scopes || !g_ascii_isdigit(scopes[1]))
        return name;
    for (rest = scopes + 1;;) {
        char *text = NULL;
        const unsigned long length = strtoul(rest, &text, 10);

        if (length == 0 || length >= strlen(text) || text[length] != '_')
            return *text ? text : name;
        rest = text + length + 1;
    }
}

char *name_from_symbol(const char *symbol)
{
    g_autofree char *name = g_strndup(symbol, strcspn(symbol, ".@"));
    char *module_end = g_str_has_prefix(name, "__") ? strstr(name + 2, "_MOD_") : NULL;

    if (!*name || name_is_outlined(name))
        return NULL;
    if (module_end)
        return g_strdup_printf("%.*s::%s", (int)(module_end - name - 2), name + 2,
                               module_end + strlen("_MOD_"));
    if (strcmp(name, "MAIN__") == 0)
        return g_strdup("MAIN");

    char *demangled = g_str_has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    char *result = g_strdup(demangled ? without_signature(demangled) : without_cython_scopes(name));
    free(demangled);
    return result;
}
