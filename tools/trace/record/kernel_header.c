// SPDX-License-Identifier: GPL-2.0
/* Builds a file's header from the running kernel. */
#include "trace/record/kernel_header.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "host/process/procfs.h"
#include "host/process/threads.h"
#include "trace/dat/timebase.h"
#include "trace/record/capture.h"
#include "trace/record/ftrace.h"

#define CLOCK_TRIES 8
#define RATE_US 100000
#define PID_LIMIT (4 << 20)
#define NAME_LENGTH 15

struct event_system {
	const char *name;
	VEC(const char *) formats;
};

struct formats {
	struct arena *arena;
	VEC(struct event_system) systems;
	bool *known; /* by event id */
};

static char *read_top(struct arena *arena, const char *name)
{
	return file_read(arena,
			 arena_printf(arena, "%s/%s",
				      tracefs_tracing_dir() ?: "", name));
}

char *kernel_task_names(struct arena *arena)
{
	return read_top(arena, "saved_cmdlines") ?: arena_strdup(arena, "");
}

static struct event_system *find_system(struct formats *formats,
					const char *name)
{
	struct event_system *added;

	vec_for_each(system, &formats->systems)
		if (!strcmp(system->name, name))
			return system;
	added = vec_add(formats->arena, &formats->systems);
	added->name = arena_strdup(formats->arena, name);
	return added;
}

/* Skips an event that has gone because its module was unloaded. */
static void add_format(struct formats *formats, const char *system,
		       const char *event, const bool *only)
{
	struct arena *arena = formats->arena;
	const char *text =
		read_top(arena, arena_printf(arena, "events/%s/%s/format",
					     system, event));
	const char *line = text ? strstr(text, "\nID: ") : NULL;
	unsigned long id;

	if (!line)
		return;
	id = strtoul(line + strlen("\nID: "), NULL, 10);
	if (id >= DAT_EVENT_IDS || formats->known[id] || (only && !only[id]))
		return;
	formats->known[id] = true;
	vec_push(arena, &find_system(formats, system)->formats, text);
}

static void add_system(struct formats *formats, const char *system)
{
	char **events = tracefs_system_events(NULL, system);

	for (char **event = events; event && *event; event++)
		add_format(formats, system, *event, NULL);
	tracefs_list_free(events);
}

/* @list has a line SYSTEM:EVENT for each. */
static void add_listed(struct formats *formats, char *list, const bool *only)
{
	char *event;

	while ((event = strsep(&list, "\n"))) {
		const char *system = strsep(&event, ":");

		if (event)
			add_format(formats, system, event, only);
	}
}

static bool knows_all(const bool *known, const bool *seen)
{
	for (size_t id = 0; id < DAT_EVENT_IDS; id++)
		if (seen[id] && !known[id])
			return false;
	return true;
}

/* Adds @text after its length, which takes @size bytes. */
static void add_text(struct arena *arena, struct dat_header *header,
		     const char *text, size_t size)
{
	dat_add_number(arena, header, &header->tables, strlen(text), size);
	buffer_puts(arena, &header->tables, text);
}

static void add_name(struct arena *arena, struct dat_header *header,
		     const char *name)
{
	buffer_add(arena, &header->tables, name, strlen(name) + 1);
}

/* The first system is ftrace's own, which has a table to itself and no name. */
static void put_formats(struct arena *arena, struct dat_header *header,
			const struct formats *formats)
{
	vec_for_each(system, &formats->systems) {
		bool first = system == formats->systems.items;

		if (!first)
			add_name(arena, header, system->name);
		dat_add_number(arena, header, &header->tables,
			       system->formats.count, 4);
		vec_for_each(format, &system->formats)
			add_text(arena, header, *format, 8);
		if (first)
			dat_add_number(arena, header, &header->tables,
				       formats->systems.count - 1, 4);
	}
}

static char *read_required(struct recording *recording, const char *name)
{
	char *text = capture_read(recording, name);

	if (!text)
		tool_perror(recording->tool,
			    errno == EACCES ? "run it with sudo" : NULL,
			    "cannot read ftrace's %s", name);
	return text;
}

static int add_formats(struct recording *recording, struct dat_header *header,
		       const char *list, const bool *seen)
{
	char *listed = read_required(recording, list);
	struct arena scratch = {};
	struct formats *formats = &(struct formats){ .arena = &scratch };

	if (!listed)
		return -1;
	formats->known =
		arena_array(&recording->tool->arena, bool, DAT_EVENT_IDS);
	header->described = formats->known;
	find_system(formats, "ftrace");
	add_system(formats, "ftrace");
	add_system(formats, "sonde");
	add_listed(formats, listed, NULL);
	if (seen && !knows_all(formats->known, seen))
		add_listed(formats, read_top(&scratch, "available_events"),
			   seen);
	put_formats(&recording->tool->arena, header, formats);
	arena_free(&scratch);
	return 0;
}

static int add_start(struct recording *recording, struct dat_header *header)
{
	static const char *const headers[] = { "header_page", "header_event" };
	struct arena *arena = &recording->tool->arena;

	add_name(arena, header, DAT_MAGIC "6");
	buffer_putc(arena, &header->tables, header->big_endian ? 1 : 0);
	buffer_putc(arena, &header->tables, sizeof(long));
	dat_add_number(arena, header, &header->tables, header->page_size, 4);
	for (size_t i = 0; i < ARRAY_SIZE(headers); i++) {
		const char *text = read_required(
			recording,
			arena_printf(arena, "events/%s", headers[i]));

		if (!text)
			return -1;
		add_name(arena, header, headers[i]);
		add_text(arena, header, text, 8);
	}
	return 0;
}

/* The modules' names and addresses, without their ever-changing use counts. */
static const char *loaded_modules(struct arena *arena)
{
	char *list = file_read(arena, "/proc/modules"), *line;
	struct buffer modules = {};

	while ((line = strsep(&list, "\n")))
		buffer_printf(arena, &modules, "%.*s%s",
			      (int)strcspn(line, " "), line,
			      strstr(line, " 0x") ?: "");
	return buffer_text(&modules);
}

static void add_symbols(struct tool *tool, struct dat_header *header)
{
	struct arena scratch = {};
	const char *symbols;

	header->modules = loaded_modules(&tool->arena);
	symbols = file_read(&scratch, "/proc/kallsyms") ?: "";
	/* Readers would give every address the name of one symbol at 0. */
	if (!strstr(symbols, "\nf") && !strstr(symbols, "\nc")) {
		tool_warning(
			tool, "set kernel.kptr_restrict to 1",
			"/proc/kallsyms shows no addresses, so functions will have no names");
		symbols = "";
	}
	add_text(&tool->arena, header, symbols, 4);
	header->table_at[DAT_TABLE_PRINTK] = header->tables.length;
	arena_free(&scratch);
}

/* Reads both clocks, and keeps the fastest try. @ticks is 0 if all failed. */
static struct dat_instant read_clock(struct recording *recording)
{
	uint64_t shortest = UINT64_MAX;
	struct dat_instant best = {};

	for (int i = 0; i < CLOCK_TRIES; i++) {
		uint64_t before = clock_ns(CLOCK_MONOTONIC_RAW);
		const char *text =
			capture_read(recording, "per_cpu/cpu0/stats");
		uint64_t took = clock_ns(CLOCK_MONOTONIC_RAW) - before;

		if (!text || took >= shortest)
			continue;
		shortest = took;
		best.ticks = dat_statistic(text, "\nnow ts:");
		best.ns = before + took / 2;
	}
	return best;
}

/* Each call measures the clock's rate from the same start, so more exactly. */
static void add_rate(struct recording *recording, struct dat_header *header)
{
	struct timebase base = timebase_of(header);
	struct dat_instant now;

	if (!timebase_counts_cycles(&base))
		return;
	if (!header->began.ticks) {
		header->began = read_clock(recording);
		usleep(RATE_US);
	}
	now = read_clock(recording);
	if (header->began.ticks && now.ticks > header->began.ticks)
		timebase_add_rate(
			&recording->tool->arena, header,
			(uint64_t)((double)(now.ticks - header->began.ticks) *
				   SECOND /
				   (double)(now.ns - header->began.ns)));
}

static void add_options(struct recording *recording, struct dat_header *header)
{
	struct arena *arena = &recording->tool->arena;
	struct utsname host;

	for (int cpu = 0; cpu < recording->cpus; cpu++) {
		const char *statistics = capture_read(
			recording,
			arena_printf(arena, "per_cpu/cpu%d/stats", cpu));

		dat_add_option(arena, header, DAT_OPTION_STATISTICS,
			       arena_printf(arena, "CPU: %d\n%s", cpu,
					    statistics ?: ""));
	}
	add_rate(recording, header);
	if (!uname(&host))
		dat_add_option(arena, header, DAT_OPTION_UNAME,
			       arena_printf(arena, "%s %s %s %s", host.sysname,
					    host.nodename, host.release,
					    host.machine));
}

/* Rewrites the parts that change during a recording. */
static void add_end(struct recording *recording, struct dat_header *header)
{
	struct arena *arena = &recording->tool->arena;

	header->tables.length = header->table_at[DAT_TABLE_PRINTK];
	add_text(arena, header, read_top(arena, "printk_formats") ?: "", 4);
	header->table_at[DAT_TABLE_NAMES] = header->tables.length;
	dat_set_names(arena, header, kernel_task_names(arena));
	header->options = (struct buffer){};
	add_options(recording, header);
}

static int read_header(struct recording *recording, const char *list,
		       const bool *seen, struct dat_header *header)
{
	*header = (struct dat_header){
		.big_endian = BYTE_ORDER == BIG_ENDIAN,
		.page_size = capture_page_size(recording),
		.clock = read_required(recording, "trace_clock"),
	};
	if (!header->clock || add_start(recording, header) ||
	    add_formats(recording, header, list, seen))
		return -1;
	add_symbols(recording->tool, header);
	add_end(recording, header);
	return 0;
}

int kernel_header_read(struct recording *recording, struct dat_header *header)
{
	return read_header(recording, "set_event", NULL, header);
}

int kernel_header_cover(struct recording *recording, const bool *seen,
			struct dat_header *header)
{
	if (knows_all(header->described, seen))
		return kernel_header_refresh(recording, header);
	return read_header(recording, "set_event", seen, header);
}

int kernel_header_read_all(struct tool *tool, struct dat_header *header)
{
	struct recording top = { .tool = tool };

	if (ftrace_check_access(tool))
		return -1;
	return read_header(&top, "available_events", NULL, header);
}

int kernel_header_refresh(struct recording *recording,
			  struct dat_header *header)
{
	if (strcmp(header->modules, loaded_modules(&recording->tool->arena)) !=
	    0)
		return kernel_header_read(recording, header);
	add_end(recording, header);
	return 0;
}

struct task_names {
	struct arena *arena;
	struct buffer text;
	bool *known; /* by pid */
};

/* The first name that is given for a pid counts. */
static void add_task_name(struct task_names *names, long pid, const char *name)
{
	int length = (int)strcspn(name, "\n");

	if (pid <= 0 || pid >= PID_LIMIT || names->known[pid] || !length)
		return;
	names->known[pid] = true;
	buffer_printf(names->arena, &names->text, "%ld %.*s\n", pid,
		      length < NAME_LENGTH ? length : NAME_LENGTH, name);
}

static void add_running(struct task_names *names, const struct child *command)
{
	struct thread_list tasks = {};

	/* In a pid namespace, the pids in /proc are not those in the events. */
	if (in_container())
		return;
	if (command->pid)
		add_task_name(names, command->pid, basename(command->path));
	threads_of_host(names->arena, &tasks);
	vec_for_each(tid, &tasks.tids)
		add_task_name(names, *tid,
			      thread_name(names->arena, *tid) ?: "");
}

void kernel_header_name_tasks(struct recording *recording,
			      struct dat_header *header)
{
	struct arena scratch = {};
	struct task_names names = { .arena = &scratch,
				    .known = arena_array(&scratch, bool,
							 PID_LIMIT) };
	char *saved = kernel_task_names(&scratch), *line;

	add_running(&names, &recording->child);
	while ((line = strsep(&saved, "\n"))) {
		long pid = strtol(line, &line, 10);

		if (*line == ' ')
			add_task_name(&names, pid, line + 1);
	}
	dat_set_names(&recording->tool->arena, header,
		      buffer_text(&names.text));
	arena_free(&scratch);
}
