// SPDX-License-Identifier: GPL-2.0
/* Reads a file through libtracecmd, and merges its CPUs' events by time. */
#include "trace/dat/reader.h"

#include <errno.h>
#include <event-utils.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "host/process/procfs.h"
#include "trace/dat/isolate.h"
#include "trace/dat/parse.h"

/* Limits on CPU time. A whole kernel's tables open in less than a second. */
#define OPEN_SECONDS 30
#define EVENT_SECONDS 5
#define EVENTS_BETWEEN_PAGE_DROPS 8192
#define MIN_BYTES_BETWEEN_REOPENS (2 << 20)
#define BAD_TABLES "%s is damaged: its tables cannot be read"

/* The position in one CPU of one buffer. */
struct cursor {
	struct tracecmd_input *input;
	int buffer;
	int cpu;
	struct tep_record *next;
	bool in_gap; /* events are missing before @next, or at the end */
	bool starts_late; /* events are missing before the first, which has no mark */
	uint64_t events, bytes; /* as reader_find_gaps() counts them */
};

static bool library_warned;

/*
 * Overrides the libraries' logging function, which would print bytes of the
 * file unescaped. A warning is also the only sign that a CPU's events ended at
 * a bad page.
 */
int tep_vprint(const char *name, enum tep_loglevel level, bool print_err,
	       const char *fmt, va_list ap)
{
	if (!strcmp(name, "libtracefs"))
		return __tep_vprint(name, level, print_err, fmt, ap);
	if (!strcmp(name, "libtracecmd") && level <= TEP_LOG_WARNING)
		library_warned = true;
	return 0;
}

static int system_error(void)
{
	return is_system_error(errno) ? errno : 0;
}

static bool open_inputs(struct reader *reader, struct inputs *inputs, int flags)
{
	struct arena *arena = &reader->tool->arena;
	int fd = dup(reader->layout.fd);
	struct tracecmd_input *top;

	if (fd < 0)
		return false;
	lseek(fd, 0, SEEK_SET);
	top = tracecmd_open_fd(fd, flags);
	if (!top)
		return false;
	vec_push(arena, inputs, top);
	if (tep_get_cpus(tracecmd_get_tep(top)) > DAT_MAX_CPUS)
		return false;
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance =
			tracecmd_buffer_instance_handle(top, i);

		if (!instance)
			return false;
		vec_push(arena, inputs, instance);
	}
	return true;
}

static void close_inputs(struct inputs *inputs)
{
	while (inputs->count)
		tracecmd_close(inputs->items[--inputs->count]);
}

static int open_buffers(struct reader *reader)
{
	size_t before = mallinfo2().uordblks;
	struct tep_event *graph_entry;

	tracecmd_set_loglevel(TEP_LOG_WARNING);
	errno = 0;
	if (!open_inputs(reader, &reader->inputs, 0)) {
		if (system_error())
			return dat_cannot_read(reader->tool, reader->path,
					       errno);
		return tool_error(reader->tool, DAMAGE_HINT, BAD_TABLES,
				  reader->path);
	}
	reader->table_bytes = mallinfo2().uordblks - before;
	reader->tep = tracecmd_get_tep(reader->inputs.items[0]);
	reader->cpus = tep_get_cpus(reader->tep);
	/* The library's handler for this would consume the next event too. */
	graph_entry = tep_find_event_by_name(reader->tep, "ftrace",
					     "funcgraph_entry");
	if (graph_entry)
		graph_entry->flags |= TEP_EVENT_FL_NOHANDLE;
	for (int buffer = 0; buffer < (int)reader->inputs.count; buffer++)
		for (int cpu = 0; cpu < reader->cpus; cpu++)
			vec_push(&reader->tool->arena, &reader->cursors,
				 (struct cursor){
					 .input = reader->inputs.items[buffer],
					 .buffer = buffer,
					 .cpu = cpu });
	return 0;
}

struct tep_handle *reader_load_tables(struct tool *tool,
				      const struct dat_header *header, int cpus)
{
	struct buffer file = dat_empty_file(&tool->arena, header, cpus);
	struct reader reader = { .tool = tool, .path = "the kernel's header" };
	int fd = reader.layout.fd = memfd_create("tables", MFD_CLOEXEC);

	if (fd < 0 || dat_pwrite(fd, file.data, file.length, 0))
		tool_perror(tool, NULL, "cannot hold the kernel's tables");
	else
		open_buffers(&reader);
	if (fd >= 0)
		close(fd);
	return reader.tep;
}

static int check_and_repair(struct tool *tool, const char *path,
			    struct layout *layout)
{
	if (layout->text_at)
		return tool_error(tool, "'sonde trace report' prints it",
				  "%s has a latency tracer's text, not events",
				  path);
	if (layout->repairs.count && !layout->pages)
		return tool_error(tool, DAMAGE_HINT,
				  "%s is truncated: it ends before its events",
				  path);
	if (layout->repairs.count && layout_repair(&tool->arena, layout))
		return tool_perror(
			tool, "set TMPDIR to a folder with room for it",
			"%s is truncated, and no repaired copy could be made",
			path);
	return 0;
}

struct job {
	struct reader reader;
	reader_fn *use;
	void *context;
};

/* The process ends after this, so the libraries need not free anything. */
static int run_job(void *context)
{
	struct job *job = context;
	int result;

	isolate_enter(OPEN_SECONDS, DAMAGE_HINT, BAD_TABLES, job->reader.path);
	result = open_buffers(&job->reader);
	isolate_leave();
	return result ?: job->use(job->context, &job->reader);
}

static void warn_if_truncated(struct diag *diag, const char *path,
			      const struct layout *layout)
{
	if (!layout->repairs.count)
		return;
	diag_warning(
		diag, NOWHERE,
		"%s is truncated: whole CPUs may be missing, and the later events of one",
		path);
	if (layout->renumbered)
		diag_warning(
			diag, NOWHERE,
			"its list of CPUs is lost, so their numbers are inferred from the order of their events");
	diag_hint(diag, DAMAGE_HINT);
}

int reader_run_layout(struct tool *tool, const char *path,
		      struct layout *layout, reader_fn *use, void *context)
{
	int result = check_and_repair(tool, path, layout);
	struct job job = { { tool, path, .layout = *layout }, use, context };

	if (!result) {
		result = isolate_run(tool, path, run_job, &job);
		/* Last, where it does not scroll away. */
		warn_if_truncated(&tool->diag, path, layout);
	}
	close(layout->fd);
	return result;
}

int reader_run(struct tool *tool, const char *path, reader_fn *use,
	       void *context)
{
	struct layout layout;

	return layout_open(tool, path, &layout) ?:
		       reader_run_layout(tool, path, &layout, use, context);
}

const char *reader_buffer_name(struct reader *reader, int buffer)
{
	if ((size_t)buffer >= reader->inputs.count)
		return NULL;
	return buffer ? tracecmd_buffer_instance_name(reader->inputs.items[0],
						      buffer - 1) :
			"";
}

/* The library maps the file, and would keep all that it has read resident. */
static void drop_mapped_pages(const struct reader *reader)
{
	struct arena arena = {};
	const char *path = procfs_name(&arena, reader->layout.fd);
	struct procfs_mappings mappings = procfs_all_mappings(&arena, getpid());

	vec_for_each(mapping, &mappings.all)
		if (path && !strcmp(mapping->path, path))
			madvise((void *)(uintptr_t)mapping->start,
				mapping->end - mapping->start, MADV_DONTNEED);
	arena_free(&arena);
}

/* Moves a cursor to the same event in another handle of the file. */
static void move_cursor(struct reader *reader, struct cursor *cursor,
			struct tracecmd_input *input)
{
	struct tep_record *old = cursor->next;

	cursor->input = input;
	if (!old)
		return;
	cursor->next = tracecmd_read_at(input, old->offset, NULL);
	if (cursor->next && cursor->next->ts == old->ts)
		cursor->next->missed_events = old->missed_events;
	else
		reader->damaged_cpu = cursor->cpu;
	tracecmd_free_record(old);
}

/* libtracecmd 3.1 frees decompressed chunks only when a handle is closed. */
static void reopen(struct reader *reader)
{
	struct inputs fresh = {};

	if (!open_inputs(reader, &fresh, TRACECMD_FL_LOAD_NO_PLUGINS) ||
	    fresh.count != reader->inputs.count) {
		close_inputs(&fresh);
		return;
	}
	vec_for_each(cursor, &reader->cursors)
		move_cursor(reader, cursor, fresh.items[cursor->buffer]);
	close_inputs(&reader->reopened);
	reader->reopened = fresh;
}

static void advance(struct reader *reader, struct cursor *cursor, bool first)
{
	struct tep_record *record;

	library_warned = false;
	errno = 0;
	record = first ? tracecmd_read_cpu_first(cursor->input, cursor->cpu) :
			 tracecmd_read_data(cursor->input, cursor->cpu);
	if (record && (record->size < 0 || record->size > DAT_MAX_PAGE)) {
		tracecmd_free_record(record);
		record = NULL;
		library_warned = true;
	}
	if (library_warned || (!record && system_error())) {
		reader->damaged_cpu = cursor->cpu;
		reader->error = reader->error ?: system_error();
	}
	if (record && first && cursor->starts_late && !record->missed_events)
		record->missed_events = -1;
	cursor->next = record;
	reader->cursors_in_gap -= cursor->in_gap;
	cursor->in_gap = record ? record->missed_events != 0 :
				  reader->layout.per_cpu[cursor->cpu].cut;
	reader->cursors_in_gap += cursor->in_gap;
}

void reader_skip(struct reader *reader)
{
	reader->epoch += reader->cursor->in_gap;
	tracecmd_free_record(reader->cursor->next);
	advance(reader, reader->cursor, false);
}

static struct cursor *earliest(struct cursor *cursors, size_t count)
{
	struct cursor *best = NULL;

	for (struct cursor *cursor = cursors; cursor < cursors + count;
	     cursor++)
		if (cursor->next &&
		    (!best || cursor->next->ts < best->next->ts))
			best = cursor;
	return best;
}

struct tep_record *reader_peek(struct reader *reader)
{
	struct cursor *cursor = reader->cursor;

	return earliest(cursor - cursor->cpu, reader->cpus) == cursor ?
		       cursor->next :
		       NULL;
}

static int merge(struct reader *reader, event_fn *take, void *context)
{
	size_t reopen_after =
		MAX(2 * reader->table_bytes, MIN_BYTES_BETWEEN_REOPENS);
	size_t unpacked = 0;
	unsigned int count = 0;
	int result = 0;

	vec_for_each(cursor, &reader->cursors)
		advance(reader, cursor, true);
	while (!result && (reader->cursor = earliest(reader->cursors.items,
						     reader->cursors.count))) {
		struct tep_record *record = reader->cursor->next;

		reader->buffer = reader->cursor->buffer;
		reader->epoch += reader->cursors_in_gap > 0;
		advance(reader, reader->cursor, false);
		result = take(context, record);
		unpacked += reader->layout.compressed ? record->record_size : 0;
		tracecmd_free_record(record);
		isolate_progress = true;
		if (++count % EVENTS_BETWEEN_PAGE_DROPS == 0)
			drop_mapped_pages(reader);
		if (unpacked > reopen_after) {
			reopen(reader);
			unpacked = 0;
		}
	}
	reader->epoch += reader->cursors_in_gap > 0;
	vec_for_each(cursor, &reader->cursors)
		tracecmd_free_record(cursor->next);
	return result;
}

int reader_each(struct reader *reader, event_fn *take, void *context)
{
	int result;

	reader->damaged_cpu = -1;
	isolate_enter(
		EVENT_SECONDS, DAMAGE_HINT,
		"%s is damaged: an event or its format makes no sense, and the rest is not read",
		reader->path);
	result = merge(reader, take, context);
	isolate_leave();
	if (result || reader->damaged_cpu < 0)
		return result;
	fflush(stdout);
	if (reader->error)
		return dat_cannot_read(reader->tool, reader->path,
				       reader->error);
	return tool_error(reader->tool, DAMAGE_HINT,
			  "%s is damaged: some events of CPU %d cannot be read",
			  reader->path, reader->damaged_cpu);
}

static int count_event(void *context, struct tep_record *record)
{
	struct cursor *cursor = ((struct reader *)context)->cursor;

	cursor->events++;
	cursor->bytes += record->record_size;
	return 0;
}

int reader_find_gaps(struct reader *reader)
{
	const struct layout *layout = &reader->layout;

	if (!layout->has_statistics)
		return 0;
	if (reader_each(reader, count_event, reader))
		return -1;
	/*
	 * A single page is no evidence, since the statistics also count what an
	 * earlier 'extract' took from a quiet CPU.
	 */
	vec_for_each(cursor, &reader->cursors)
		cursor->starts_late =
			!cursor->buffer && !layout->per_cpu[cursor->cpu].cut &&
			cursor->events <
				layout->per_cpu[cursor->cpu].recorded &&
			cursor->bytes > layout->header.page_size;
	return 0;
}
