#include "cli/run/sampling/sampled_process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/run/sampling/sample_file.h"
#include "cli/run/sampling/sleepers.h"
#include "cli/run/sampling/unwind.h"
#include "format/counter.h"
#include "format/surroundings.h"

/* In periods between CPU samples. Looking at a thread from outside costs several times as much. */
enum { POLL_PERIODS = 4, FLUSH_PERIODS = 64 };
enum { POLLED_AT_ONCE = 3, MOST_POLLS_MISSED = 4 };
/* The period doubles at these ages: only a short run needs every sample that it can get. */
enum { FIRST_DOUBLING_US = 250000, SECOND_DOUBLING_US = 8000000 };
/* Or at these sizes of its stacks, which a sample costs in proportion to. */
enum { FIRST_DOUBLING_BYTES = 6 << 10, SECOND_DOUBLING_BYTES = 12 << 10, STACKS_AVERAGED = 8 };

struct sampled_process {
    pid_t pid;
    int memory;
    struct sample_channel *channel; /* the process can write anything here */
    struct address_space *space;
    struct sample_file *file;
    bool is_alive;
    bool has_trace;
    int64_t period_us;
    int64_t started_us;
    int64_t stack_bytes; /* a moving average */
    int64_t polled_us;
    int64_t flushed_us;
    uint32_t next_polled;
};

/* Opened anew, since the descriptor that was sent shares the process's lock. */
static int receive_memory(int connection)
{
    struct descriptor_message message;
    int received = -1;

    descriptor_message_init(&message);
    const struct cmsghdr *header =
        recvmsg(connection, &message.header, MSG_CMSG_CLOEXEC | MSG_DONTWAIT) == 1
            ? CMSG_FIRSTHDR(&message.header)
            : NULL;

    if (!header || header->cmsg_type != SCM_RIGHTS)
        return -1;
    memcpy(&received, CMSG_DATA(header), sizeof received);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", received);
    const int memory = open(path, O_RDWR | O_CLOEXEC);

    close(received);
    return memory;
}

/* The size tells another version's layout from ours. */
static struct sample_channel *map_channel(int memory)
{
    struct stat status = {0};
    const int seals = fcntl(memory, F_GET_SEALS);

    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory, &status) != 0 ||
        status.st_size != sizeof(struct sample_channel))
        return NULL;
    void *pages = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);

    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, (size_t)status.st_size, MADV_DONTDUMP);
    return pages;
}

struct sampled_process *sampled_process_new(int connection, GHashTable *code_files)
{
    pid_t pid = 0;
    const int memory =
        sample_channel_trusts(connection, geteuid(), &pid) ? receive_memory(connection) : -1;
    struct sample_channel *channel = map_channel(memory);

    if (!channel) {
        if (memory >= 0)
            close(memory);
        return NULL;
    }
    struct sampled_process *process = g_new(struct sampled_process, 1);
    const int64_t now_us = g_get_monotonic_time();
    const unsigned cpus = cpus_allowed();

    channel->cpus = cpus > 0 ? (int32_t)cpus : INT32_MAX;
    *process = (struct sampled_process){
        .pid = pid,
        .memory = memory,
        .channel = channel,
        .space = address_space_new(pid, code_files),
        .file = sample_file_new(channel->epoch_ns, channel->room_bytes),
        .period_us = SHORTEST_PERIOD_NS / 1000,
        .started_us = now_us,
        .polled_us = now_us,
        .flushed_us = now_us,
    };
    return process;
}

void sampled_process_free(struct sampled_process *process)
{
    sample_file_free(process->file);
    address_space_free(process->space);
    munmap(process->channel, sizeof *process->channel);
    close(process->memory);
    g_free(process);
}

bool sampled_process_is_alive(struct sampled_process *process)
{
    process->is_alive = flock(process->memory, LOCK_SH | LOCK_NB) != 0;
    address_space_doubt(process->space, process->is_alive);
    return process->is_alive;
}

static void store(struct sampled_process *process, struct stored_sample sample,
                  const struct raw_stack *stack, uint64_t known_registers)
{
    struct code_address path[MAX_STACK_DEPTH];
    const size_t depth = unwind(process->space, stack, known_registers, path);

    sample_file_add(process->file, sample, path, depth);
}

static void note_size(struct sampled_process *process, const struct raw_stack *stack)
{
    const int64_t bytes =
        (int64_t)(smaller(stack->word_count, CHANNEL_STACK_WORDS) * sizeof *stack->words);

    process->stack_bytes += (bytes - process->stack_bytes) / STACKS_AVERAGED;
}

unsigned sampled_process_drain(struct sampled_process *process)
{
    struct sample_channel *channel = process->channel;
    unsigned count = 0;

    for (int slot = 0; slot < CHANNEL_SLOTS; slot++) {
        const struct raw_sample *raw = &channel->slots[slot];

        if (channel->states[slot] != SLOT_READY)
            continue;
        store(process,
              (struct stored_sample){raw->time, raw->thread_plus_one, raw->flags,
                                     .weight_us = (uint64_t)raw->weight_ns / 1000},
              &raw->stack, UINT64_MAX);
        note_size(process, &raw->stack);
        channel->states[slot] = SLOT_FREE;
        count++;
    }
    return count;
}

static int64_t trace_time(const struct sample_channel *channel)
{
    const uint64_t ticks =
        channel->uses_counter ? clock_counter() : (uint64_t)clock_ns(CLOCK_MONOTONIC);

    return (int64_t)(ticks - channel->zero_ticks) >> (channel->shift & 63);
}

static void poll_thread(struct sampled_process *process, pid_t tid, uint32_t thread_plus_one,
                        int64_t weight_us)
{
    struct raw_stack stack;
    const int64_t time = trace_time(process->channel);

    memset(stack.registers, 0, sizeof stack.registers);
    if (tid > 0 && sleeper_capture(process->pid, tid, &stack))
        store(process,
              (struct stored_sample){time, thread_plus_one, SAMPLE_ASLEEP,
                                     .weight_us = (uint64_t)weight_us},
              &stack, SLEEPER_REGISTERS);
}

static void poll_entry(struct sampled_process *process, uint32_t index, int64_t weight_us)
{
    const struct channel_thread *entry = &process->channel->threads[index];

    poll_thread(process, entry->tid, entry->thread_plus_one, weight_us);
}

/* The first thread every time, since it runs the serial code; the others in turn. */
static void poll_threads(struct sampled_process *process, int64_t weight_us)
{
    const uint32_t count = MIN(process->channel->thread_count, CHANNEL_THREADS);

    if (count == 0) {
        poll_thread(process, process->pid, 0, weight_us);
        return;
    }
    const uint32_t others = count - 1;
    const uint32_t turns = MIN(others, POLLED_AT_ONCE);

    poll_entry(process, 0, weight_us);
    for (uint32_t i = 0; i < turns; i++)
        poll_entry(process, 1 + process->next_polled++ % others, weight_us * others / turns);
}

void sampled_process_poll_sleepers(struct sampled_process *process, int64_t now_us)
{
    const int64_t elapsed_us = now_us - process->polled_us;
    const int64_t due_us = POLL_PERIODS * process->period_us;

    /* In another pid namespace its threads have other numbers. */
    if (!process->is_alive || process->channel->pid != process->pid || 2 * elapsed_us < due_us)
        return;
    process->polled_us = now_us;
    /* If we were stopped for long, what a thread does now says nothing of that time. */
    poll_threads(process, MIN(elapsed_us, MOST_POLLS_MISSED * due_us));
}

static void notice_trace(struct sampled_process *process)
{
    const struct sample_channel *channel = process->channel;

    if (process->has_trace || !channel->has_trace)
        return;
    g_autofree char *path = g_strndup(channel->trace_path, sizeof channel->trace_path);

    process->has_trace = true;
    sample_file_create(process->file, path);
}

int64_t sampled_process_tend(struct sampled_process *process, int64_t now_us, unsigned sharers)
{
    const int64_t age_us = now_us - process->started_us;
    const unsigned by_age = (age_us > FIRST_DOUBLING_US) + (age_us > SECOND_DOUBLING_US);
    const unsigned by_depth = (process->stack_bytes > FIRST_DOUBLING_BYTES) +
                              (process->stack_bytes > SECOND_DOUBLING_BYTES);
    const unsigned by_room = sample_file_doublings(process->file);

    process->period_us = (int64_t)SHORTEST_PERIOD_NS / 1000 * MAX(sharers, 1)
                         << MAX(MAX(by_age, by_depth), by_room);
    process->channel->period_ns = process->period_us * 1000;
    notice_trace(process);
    if (now_us - process->flushed_us >= FLUSH_PERIODS * process->period_us) {
        process->flushed_us = now_us;
        sample_file_flush(process->file);
    }
    return POLL_PERIODS * process->period_us;
}
