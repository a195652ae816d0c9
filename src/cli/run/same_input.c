#include "cli/run/same_input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/trace.h"

/* The program's pipe holds one piece, so it has room only when the program has read all before. */
enum { PIECE_BYTES = 4096 };

struct same_input {
    off_t file_start; /* negative unless stdin can be read again */
    bool is_socket;
    int kept; /* a file with all that has been seen of the stream; -1 if stdin is none */
    off_t kept_bytes;
    off_t taken_bytes; /* out of stdin. The rest was only looked at, and is there for others */
    off_t fed_bytes;   /* in this run */
    int failure;       /* an errno */
    int feed[2];
    int finish[2]; /* closed to end the feeder, since a child of the program may hold `feed` */
    GThread *feeder;
};

static bool is_stream(int fd, bool *is_socket)
{
    struct stat file = {0};

    fstat(fd, &file);
    *is_socket = S_ISSOCK(file.st_mode);
    return *is_socket || S_ISFIFO(file.st_mode);
}

/* As the shell makes of `<(command)`. */
static bool names_pipe_to_read(const char *word)
{
    g_autoptr(GRegex) pattern = g_regex_new("/(?:dev|proc/self)/fd/(\\d+)", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(pattern, word, 0);
    const int fd = parts[0] && parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : STDIN_FILENO;

    return fd != STDIN_FILENO && is_stream(fd, &(bool){false}) &&
           (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

static bool keep_in_file(struct same_input *input, GError **error)
{
    g_autofree char *path = NULL;

    input->kept = g_file_open_tmp("omptlog-input-XXXXXX", &path, error);
    if (input->kept < 0) {
        g_prefix_error(error, "cannot keep the input for later runs: ");
        return false;
    }
    g_unlink(path);
    fcntl(input->kept, F_SETFD, FD_CLOEXEC);
    return true;
}

struct same_input *same_input_new(char **command, GError **error)
{
    g_autofree struct same_input *input = g_new0(struct same_input, 1);

    for (char **word = command; *word; word++) {
        if (names_pipe_to_read(*word)) {
            g_set_error(error, TRACE_ERROR, 0,
                        "%s is a pipe, which only the first of the runs could read. Save it "
                        "to a file first",
                        *word);
            return NULL;
        }
    }
    input->file_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    input->kept = -1;
    if (is_stream(STDIN_FILENO, &input->is_socket) && !keep_in_file(input, error))
        return NULL;
    return g_steal_pointer(&input);
}

void same_input_free(struct same_input *input)
{
    if (input->kept >= 0)
        close(input->kept);
    g_free(input);
}

/* False once the run has ended. */
static bool await(const struct same_input *input, int fd, short event)
{
    struct pollfd watched[] = {{input->finish[0], POLLIN}, {fd, event}};

    while (poll(watched, G_N_ELEMENTS(watched), -1) < 0 && errno == EINTR)
        continue;
    return watched[0].revents == 0;
}

static void take_up_to(struct same_input *input, off_t end)
{
    char piece[PIECE_BYTES];
    ssize_t size = 0;

    while (input->taken_bytes < end &&
           (size = read(STDIN_FILENO, piece, MIN(end - input->taken_bytes, PIECE_BYTES))) > 0)
        input->taken_bytes += size;
}

/* Leaves it in stdin. */
static ssize_t peek(const struct same_input *input, char piece[PIECE_BYTES])
{
    int spare[2];

    if (input->is_socket)
        return recv(STDIN_FILENO, piece, PIECE_BYTES, MSG_PEEK);
    if (pipe2(spare, O_CLOEXEC) != 0)
        return -1;
    ssize_t size = tee(STDIN_FILENO, spare[1], PIECE_BYTES, 0);

    if (size > 0)
        size = read(spare[0], piece, PIECE_BYTES);
    close(spare[0]);
    close(spare[1]);
    return size;
}

static ssize_t next_piece(struct same_input *input, char piece[PIECE_BYTES])
{
    if (input->fed_bytes < input->kept_bytes)
        return pread(input->kept, piece, PIECE_BYTES, input->fed_bytes);
    take_up_to(input, input->kept_bytes);
    if (!await(input, STDIN_FILENO, POLLIN))
        return 0;
    const ssize_t size = peek(input, piece);

    if (size < 0)
        input->failure = errno;
    if (size <= 0)
        return 0;
    errno = ENOSPC;
    if (!input->failure && write(input->kept, piece, (size_t)size) != size)
        input->failure = errno;
    input->kept_bytes += size;
    return size;
}

static void *feed(void *data)
{
    struct same_input *input = data;
    char piece[PIECE_BYTES];
    ssize_t size = 0;

    while (await(input, input->feed[1], POLLOUT) && (size = next_piece(input, piece)) > 0 &&
           write(input->feed[1], piece, (size_t)size) == size)
        input->fed_bytes += size;
    close(input->feed[1]);
    return NULL;
}

int same_input_begin(struct same_input *input, GError **error)
{
    if (input->file_start >= 0)
        lseek(STDIN_FILENO, input->file_start, SEEK_SET);
    if (input->kept < 0)
        return STDIN_FILENO;
    if (pipe2(input->feed, O_CLOEXEC) != 0 || pipe2(input->finish, O_CLOEXEC) != 0) {
        g_set_error(error, TRACE_ERROR, 0, "cannot pass the input on: %s", g_strerror(errno));
        return -1;
    }
    fcntl(input->feed[1], F_SETPIPE_SZ, PIECE_BYTES);
    input->fed_bytes = 0;
    input->feeder = g_thread_new("input", feed, input);
    return input->feed[0];
}

bool same_input_end(struct same_input *input, GError **error)
{
    int unread = 0;

    if (input->kept < 0)
        return true;
    close(input->finish[1]);
    g_thread_join(input->feeder);
    ioctl(input->feed[0], FIONREAD, &unread);
    take_up_to(input, input->fed_bytes - unread);
    close(input->finish[0]);
    close(input->feed[0]);
    if (input->failure)
        g_set_error(error, TRACE_ERROR, 0,
                    "cannot keep the input for later runs in %s: %s. Give it as a file",
                    g_get_tmp_dir(), g_strerror(input->failure));
    return !input->failure;
}
