/* Knows nothing of OpenMP. Loads, runs and unloads each plugin that it is given. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        void *address = plugin ? dlsym(plugin, "plugin_run") : NULL;
        int (*run)(void) = NULL;

        if (!address) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        memcpy(&run, &address, sizeof run);
        printf("%d\n", run());
        dlclose(plugin);
    }
    return dlerror() != NULL;
}
