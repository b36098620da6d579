// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the pages of each CPU's ring buffer.
 *
 * read() of trace_pipe_raw pads whatever is there to a page, and takes a call
 * for each. splice() gives only full pages, and many at once. So pages come by
 * splice(), and read() is for the one that the kernel is still writing.
 */
#include "trace/record/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "trace/dat/dat.h"
#include "trace/record/ftrace.h"

/* Small enough to stay in the CPU's cache between the two copies. */
#define BATCH_BYTES (256 << 10)
#define SHORT_SLEEP_US 1000
/* Most ways for a recording to end have no descriptor, so they are polled. */
#define POLL_US 50000
/* How long a quiet CPU's events stay in the kernel, where a kill loses them. */
#define QUIET_MS 2000
/* With tracing on, reading a page can make the events for the next. */
#define MAX_LAST_PAGES 4

struct capture {
	struct recording *recording;
	page_fn *take;
	void *context;
	size_t page_size;
	size_t batch_size;
	char *batch;
	int pipe[2];
	int *fds; /* -1 for a CPU that has no files */
	uint64_t *taken_ms;
	struct pollfd *polls; /* the CPUs, and then the command */
};

static const char *path_of(struct recording *recording, const char *name)
{
	return ftrace_path(recording->tool, recording->instance, name);
}

char *capture_read(struct recording *recording, const char *name)
{
	return file_read(&recording->tool->arena, path_of(recording, name));
}

static const char *cpu_path(struct recording *recording, int cpu,
			    const char *name)
{
	return path_of(recording, arena_printf(&recording->tool->arena,
					       "per_cpu/cpu%d/%s", cpu, name));
}

uint32_t capture_page_size(struct recording *recording)
{
	uint32_t kb = getpagesize() >> 10;

	file_read_number(path_of(recording, "buffer_subbuf_size_kb"), &kb);
	return kb << 10;
}

static int cannot_read(struct capture *capture, int cpu)
{
	return tool_perror(capture->recording->tool, NULL,
			   "cannot read the buffer of CPU %d", cpu);
}

/* Passes on what a read has put in the batch. Returns its @size, or -1. */
static ssize_t deliver(struct capture *capture, int cpu, ssize_t size)
{
	/* ENODEV is from a CPU that has never been online. It may yet come. */
	if (size < 0 && errno != EAGAIN && errno != EINTR && errno != ENODEV)
		return cannot_read(capture, cpu);
	if (size <= 0)
		return 0;
	capture->taken_ms[cpu] = clock_ms();
	return capture->take(capture->context, cpu, capture->batch, size) ?
		       -1 :
		       size;
}

static ssize_t take_full_pages(struct capture *capture, int cpu)
{
	ssize_t size = splice(capture->fds[cpu], NULL, capture->pipe[1], NULL,
			      capture->batch_size, SPLICE_F_NONBLOCK);

	if (size > 0 && read(capture->pipe[0], capture->batch, size) != size)
		return cannot_read(capture, cpu);
	return deliver(capture, cpu, size);
}

static ssize_t take_last_page(struct capture *capture, int cpu)
{
	capture->taken_ms[cpu] = clock_ms();
	return deliver(capture, cpu,
		       read(capture->fds[cpu], capture->batch,
			    capture->page_size));
}

/* Under -m, nearly empty pages would push full ones out. */
static bool wants_last_page(const struct capture *capture, int cpu)
{
	const struct request *request = capture->recording->request;

	return request->mode == MODE_STREAM ||
	       (!request->max_kb &&
		clock_ms() - capture->taken_ms[cpu] >= QUIET_MS);
}

/* One batch from each CPU, so that none starves. Returns the largest, or -1. */
static ssize_t take_round(struct capture *capture)
{
	ssize_t largest = 0;

	for (int cpu = 0; cpu < capture->recording->cpus; cpu++) {
		ssize_t size;

		if (capture->fds[cpu] < 0)
			continue;
		size = take_full_pages(capture, cpu);
		if (!size && wants_last_page(capture, cpu))
			size = take_last_page(capture, cpu);
		if (size < 0)
			return -1;
		if (size > largest)
			largest = size;
	}
	return largest;
}

/*
 * Sleeps for @us, or until the command ends, or with @buffers until one is half
 * full.
 */
static bool wait_for_input(struct capture *capture, bool buffers, long us)
{
	int cpus = capture->recording->cpus, first = buffers ? 0 : cpus;
	struct timespec time = { .tv_nsec = us * 1000 };
	int ready =
		ppoll(capture->polls + first, cpus + 1 - first, &time, NULL);

	for (int cpu = first; ready > 0 && cpu < cpus; cpu++)
		if (capture->polls[cpu].revents & POLLERR)
			capture->polls[cpu].fd = -1;
	if (ready > 0 && capture->polls[cpus].revents)
		capture->polls[cpus].fd = -1;
	return ready > 0;
}

static void sleep_interval(struct capture *capture, long us)
{
	for (; us > POLL_US; us -= POLL_US) {
		wait_for_input(capture, false, POLL_US);
		if (recording_is_over(capture->recording))
			return;
	}
	wait_for_input(capture, false, us);
}

/*
 * Short sleeps would fill a quiet trace with the recorder's own wake-ups, so
 * when nothing came it waits for the buffers instead. A tiny buffer can be
 * "half full" with no full page, so a wake-up that brought nothing is followed
 * by a plain sleep.
 */
static int read_until_over(struct capture *capture)
{
	long sleep_us = capture->recording->request->sleep_us;
	bool woken = false;

	while (!recording_is_over(capture->recording)) {
		ssize_t largest = take_round(capture);

		if (largest < 0)
			return -1;
		if ((size_t)largest == capture->batch_size)
			continue;
		if (largest || sleep_us > SHORT_SLEEP_US) {
			sleep_interval(capture, sleep_us);
			woken = false;
		} else if (woken) {
			woken = wait_for_input(capture, false, SHORT_SLEEP_US);
		} else {
			woken = wait_for_input(capture, true, POLL_US);
		}
	}
	return 0;
}

/* Stops after about @left bytes, so that it ends even if events keep coming. */
static int drain_cpu(struct capture *capture, int cpu, int64_t left)
{
	for (int last_pages = 0; left > 0 && last_pages < MAX_LAST_PAGES;) {
		ssize_t size = take_full_pages(capture, cpu);

		if (!size) {
			size = take_last_page(capture, cpu);
			last_pages++;
		}
		if (size <= 0)
			return (int)size;
		left -= size;
	}
	return 0;
}

static int drain(struct capture *capture)
{
	int64_t margin = MAX_LAST_PAGES * (int64_t)capture->page_size;
	struct recording *recording = capture->recording;

	for (int cpu = 0; cpu < recording->cpus; cpu++) {
		const char *path = cpu_path(recording, cpu, "buffer_size_kb");
		uint32_t kb = UINT32_MAX;

		if (capture->fds[cpu] < 0)
			continue;
		/* It omits page headers and the reader's page: add a margin. */
		file_read_number(path, &kb);
		if (drain_cpu(capture, cpu, kb * 1100ll + margin))
			return -1;
	}
	return 0;
}

static void report_losses(struct recording *recording, const char *hint)
{
	bool any = false;

	for (int cpu = 0; cpu < recording->cpus; cpu++) {
		const char *text = file_read(&recording->tool->arena,
					     cpu_path(recording, cpu, "stats"));
		unsigned long long lost =
			dat_statistic(text, "\noverrun:") +
			dat_statistic(text, "\ncommit overrun:") +
			dat_statistic(text, "\ndropped events:");

		if (!lost)
			continue;
		tool_warning(recording->tool, NULL,
			     "CPU %d lost %llu events: its buffer was full",
			     cpu, lost);
		any = true;
	}
	if (any)
		diag_hint(&recording->tool->diag, "%s", hint);
}

/* It needs closing even if this fails. */
static int capture_open(struct capture *capture, const char *name)
{
	struct recording *recording = capture->recording;
	struct arena *arena = &recording->tool->arena;
	int cpus = recording->cpus, slots;

	dat_allow_many_files();
	capture->fds = arena_array(arena, int, cpus);
	memset(capture->fds, -1, cpus * sizeof(int));
	capture->taken_ms = arena_array(arena, uint64_t, cpus);
	capture->polls = arena_array(arena, struct pollfd, cpus + 1);
	capture->pipe[0] = capture->pipe[1] = -1;
	if (pipe2(capture->pipe, O_CLOEXEC))
		return tool_perror(recording->tool, NULL, "cannot make a pipe");
	fcntl(capture->pipe[0], F_SETPIPE_SZ, BATCH_BYTES);
	slots = fcntl(capture->pipe[0], F_GETPIPE_SZ) / getpagesize();
	capture->page_size = capture_page_size(recording);
	capture->batch_size = slots * capture->page_size;
	capture->batch = arena_alloc(arena, capture->batch_size);
	for (int cpu = 0; cpu < cpus; cpu++) {
		int fd = open(cpu_path(recording, cpu, name),
			      O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (fd < 0 && errno != ENOENT && errno != ENODEV)
			return cannot_read(capture, cpu);
		capture->fds[cpu] = fd;
		capture->polls[cpu] = (struct pollfd){ fd, POLLIN, 0 };
		capture->taken_ms[cpu] = clock_ms();
	}
	return 0;
}

static void capture_close(struct capture *capture)
{
	for (int cpu = 0; cpu < capture->recording->cpus; cpu++)
		if (capture->fds[cpu] >= 0)
			close(capture->fds[cpu]);
	if (capture->pipe[0] >= 0) {
		close(capture->pipe[0]);
		close(capture->pipe[1]);
	}
}

static int run(struct capture *capture)
{
	struct recording *recording = capture->recording;
	pid_t pid = recording->child.pid;
	int command = pid ? process_watch(pid) : -1;
	int result;

	capture->polls[recording->cpus] = (struct pollfd){ command, POLLIN, 0 };
	result = recording_start(recording) ?: read_until_over(capture);
	recording_stop(recording);
	if (command >= 0)
		close(command);
	result = result ?: drain(capture);
	report_losses(
		recording,
		"enlarge the buffers with -b KB, sleep less with -s USECS, or record fewer events");
	return result;
}

int capture_run(struct recording *recording, page_fn *take, void *context)
{
	struct capture capture = { .recording = recording,
				   .take = take,
				   .context = context };
	int result = capture_open(&capture, "trace_pipe_raw") ?: run(&capture);

	capture_close(&capture);
	return result;
}

int capture_buffer(struct recording *recording, bool snapshot, page_fn *take,
		   void *context)
{
	struct capture capture = { .recording = recording,
				   .take = take,
				   .context = context };
	int result = capture_open(&capture,
				  snapshot ? "snapshot_raw" : "trace_pipe_raw");

	result = result ?: drain(&capture);
	capture_close(&capture);
	/* The kernel has no statistics of the snapshot. */
	if (!result && !snapshot)
		report_losses(
			recording,
			"those were the oldest since the start; 'sonde trace start -b KB' keeps more");
	return result;
}
