#include "storage/naming.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/settings.h"
#include "guest/guest.h"

enum { MOST_ATTEMPTS = 10000, ROOM_FOR_SUFFIXES = 64 };

void destination_init(struct destination *destination, int rank)
{
    const char *output = settings_variable(VARIABLE_OUTPUT);
    char *path = destination->path;
    size_t used = 0;

    if (!(output && output[0] == '/') && getcwd(path, sizeof destination->path - 1)) {
        used = strlen(path);
        path[used++] = '/';
    }
    snprintf(path + used, sizeof destination->path - used, "%s", output ? output : "");
    destination->start_dir_bytes = used;
    destination->rank = rank;
    snprintf(destination->program, sizeof destination->program - ROOM_FOR_SUFFIXES, "%s",
             *program_invocation_short_name ? program_invocation_short_name : "program");
}

static void make_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Attempt 0 is the name as given, attempt 1 adds the pid, and later ones a count as well. */
static bool compose(const struct destination *destination, int attempt, char path[PATH_MAX])
{
    const char *output = destination->path;
    const size_t length = strlen(output);
    char numbers[ROOM_FOR_SUFFIXES] = "";
    size_t used = 0;

    if (destination->rank >= 0)
        used += snprintf(numbers, sizeof numbers, ".%d", destination->rank);
    if (attempt > 0)
        used += snprintf(numbers + used, sizeof numbers - used, ".%d", (int)getpid());
    if (attempt > 1)
        snprintf(numbers + used, sizeof numbers - used, ".%d", attempt);
    if (settings_names_file(output))
        used = snprintf(path, PATH_MAX, "%.*s%s" TRACE_SUFFIX, (int)(length - strlen(TRACE_SUFFIX)),
                        output, numbers);
    else
        used = snprintf(path, PATH_MAX, "%s%s%s%s" TRACE_SUFFIX, output,
                        length == 0 || output[length - 1] == '/' ? "" : "/", destination->program,
                        numbers);
    return used < PATH_MAX - ROOM_FOR_SUFFIXES;
}

int destination_create(const struct destination *destination, char path[PATH_MAX])
{
    const bool may_take_plain = settings_names_file(destination->path) && !destination->is_child;
    int failure = EEXIST;
    int fd = -1;

    for (int attempt = !may_take_plain; failure == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        if (!compose(destination, attempt, path))
            return ENAMETOOLONG;
        failure = guest_open(path, O_WRONLY | O_CREAT | O_EXCL, &fd);
        if (failure == ENOENT) {
            make_directories(path);
            failure = guest_open(path, O_WRONLY | O_CREAT | O_EXCL, &fd);
        }
    }
    if (!failure)
        close(fd);
    return failure;
}
