/*
 * Loaded into the tarball's tlogview. The bundled fontconfig and Xlib would look for their files
 * where they were built, so this points them to those beside the libraries.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void point_to(const char *variable, const char *name)
{
    Dl_info own;
    char *path = NULL;

    if (dladdr((void *)point_to, &own) &&
        asprintf(&path, "%.*s/%s", (int)(strrchr(own.dli_fname, '/') - own.dli_fname),
                 own.dli_fname, name) > 0) {
        setenv(variable, path, 1);
        free(path);
    }
}

__attribute__((constructor)) static void use_bundled_files(void)
{
    point_to("FONTCONFIG_FILE", "fonts.conf");
    point_to("XLOCALEDIR", "x11-locale"); /* without which a window has no title */
}
