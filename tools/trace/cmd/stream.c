// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace stream: prints events as they happen.
 *
 * Pages arrive one CPU at a time, so their events wait in queues. At each tick,
 * a thread prints the events up to the latest timestamp of the previous tick.
 * By then every CPU has been read again, so no earlier event can still arrive.
 */
#include <kbuffer.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/dat/reader.h"
#include "trace/record/capture.h"
#include "trace/record/kernel_header.h"
#include "trace/view/listing.h"

/* Longer than capture_run() waits between two rounds. */
#define TICK_US 100000
/* Beyond this many bytes, events are printed at once, even if out of order. */
#define MAX_QUEUED (16 << 20)

/* Records, each followed by its data. */
struct queue {
	struct text bytes;
	size_t first;
};

struct stream {
	struct recording recording;
	struct kbuffer *page;
	uint32_t page_size;

	pthread_mutex_t lock; /* for all that follows */
	struct listing listing;
	struct queue *queues;
	size_t queued;
	unsigned long long latest;
	bool done;
};

static size_t entry_size(const struct tep_record *record)
{
	return sizeof(*record) + (((size_t)record->size + 7) & ~7UL);
}

static struct tep_record *peek(struct queue *queue)
{
	struct tep_record *record;

	if (queue->first == queue->bytes.length)
		return NULL;
	record = (void *)(queue->bytes.data + queue->first);
	record->data = record + 1;
	return record;
}

static struct tep_record *pop(struct queue *queue)
{
	struct tep_record *record = peek(queue);

	queue->first += entry_size(record);
	return record;
}

static struct queue *earliest(struct stream *s)
{
	struct queue *best = NULL;

	for (int cpu = 0; cpu < s->recording.cpus; cpu++) {
		struct tep_record *record = peek(&s->queues[cpu]);

		if (record && (!best || record->ts < peek(best)->ts))
			best = &s->queues[cpu];
	}
	return best;
}

/* Tasks are created and renamed during the recording. */
static void refresh_task_names(struct tep_handle *tep)
{
	struct arena arena = {};
	char *lines = kernel_task_names(&arena), *line;

	while ((line = strsep(&lines, "\n"))) {
		int pid = (int)strtol(line, &line, 10);

		if (pid > 0 && *line++ == ' ' &&
		    strcmp(tep_data_comm_from_pid(tep, pid), line) != 0)
			tep_override_comm(tep, line, pid);
	}
	arena_free(&arena);
}

static void drop_printed(struct stream *s, struct queue *queue)
{
	if (!queue->first)
		return;
	s->queued -= queue->first;
	queue->bytes.length -= queue->first;
	memmove(queue->bytes.data, queue->bytes.data + queue->first,
		queue->bytes.length);
	queue->first = 0;
}

static void print_until(struct stream *s, unsigned long long time)
{
	struct queue *queue = earliest(s);

	if (queue && peek(queue)->ts <= time)
		refresh_task_names(s->listing.tep);
	for (; queue && peek(queue)->ts <= time; queue = earliest(s)) {
		struct tep_record *record = pop(queue), *next = peek(queue);

		if (listing_add(&s->listing, record,
				next && !next->missed_events ? next : NULL))
			pop(queue);
		listing_print(&s->listing);
	}
	for (int cpu = 0; cpu < s->recording.cpus; cpu++)
		drop_printed(s, &s->queues[cpu]);
	fflush(stdout);
}

static void *tick(void *context)
{
	struct stream *s = context;
	unsigned long long settled = 0;

	for (bool done = false; !done;) {
		usleep(TICK_US);
		pthread_mutex_lock(&s->lock);
		done = s->done;
		print_until(s, done ? s->latest : settled);
		settled = s->latest;
		pthread_mutex_unlock(&s->lock);
	}
	return NULL;
}

static void queue_page(struct stream *s, int cpu, const char *page)
{
	struct tep_record record = { .cpu = cpu };
	void *data;

	if (kbuffer_load_subbuffer(s->page, (void *)page))
		return;
	record.missed_events = kbuffer_missed_events(s->page);
	for (data = kbuffer_read_event(s->page, &record.ts); data;
	     data = kbuffer_next_event(s->page, &record.ts)) {
		char *to;

		record.size = kbuffer_event_size(s->page);
		to = text_extend(&s->queues[cpu].bytes, entry_size(&record));
		memcpy(mempcpy(to, &record, sizeof(record)), data, record.size);
		s->queued += entry_size(&record);
		if (record.ts > s->latest)
			s->latest = record.ts;
		record.missed_events = 0;
	}
}

static int take_pages(void *context, int cpu, const void *pages, size_t size)
{
	struct stream *s = context;

	pthread_mutex_lock(&s->lock);
	for (size_t at = 0; at < size; at += s->page_size)
		queue_page(s, cpu, (const char *)pages + at);
	if (s->queued > MAX_QUEUED)
		print_until(s, s->latest);
	pthread_mutex_unlock(&s->lock);
	/* main() reports the error. */
	return ferror(stdout) ? -1 : 0;
}

static int follow(struct stream *s)
{
	sigset_t blocked, before;
	pthread_t thread;
	int result;

	/* The signals that end a recording must interrupt the thread that reads. */
	sigfillset(&blocked);
	sigdelset(&blocked, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	result = pthread_create(&thread, NULL, tick, s);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (result)
		return tool_error(s->recording.tool, NULL,
				  "cannot start a thread: %s",
				  strerror(result));
	result = capture_run(&s->recording, take_pages, s);
	pthread_mutex_lock(&s->lock);
	s->done = true;
	pthread_mutex_unlock(&s->lock);
	pthread_join(thread, NULL);
	return result;
}

static int run(struct stream *s)
{
	struct tool *tool = s->recording.tool;
	struct dat_header header;

	if (kernel_header_read(&s->recording, &header))
		return -1;
	s->listing.tep = reader_load_tables(tool, &header, s->recording.cpus);
	if (!s->listing.tep)
		return -1;
	s->listing.timebase = timebase_of(&header);
	s->page_size = header.page_size;
	s->page = tep_kbuffer(s->listing.tep);
	s->queues = arena_array(&tool->arena, struct queue, s->recording.cpus);
	listing_open(&s->listing);
	return follow(s);
}

int trace_stream(struct tool *tool, int argc, char **argv)
{
	struct stream stream = { .lock = PTHREAD_MUTEX_INITIALIZER };
	struct request request;
	struct command_line line =
		request_parse(tool, MODE_STREAM, argc, argv, &request);
	int result;

	if (line.done)
		return line.status;
	result = recording_open(tool, &request, &stream.recording) ?:
								     run(&stream);
	recording_close(&stream.recording);
	return result || tool->diag.errors;
}
