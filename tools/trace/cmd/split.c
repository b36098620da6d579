// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace split: cuts a file into parts by time or size.
 *
 * Under -c, CPUs reach a part at different times. So all of a CPU's parts go
 * into one unlinked file, and are copied out once the input has been read.
 */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/dat/page_writer.h"
#include "trace/dat/parse.h"
#include "trace/dat/reader.h"

#define MICROSECOND 1000ull
#define STOP_READING 1

/* How much the current part holds. Under -c, each CPU has one of these. */
struct progress {
	size_t part;
	uint64_t start;
	uint64_t events;
	uint64_t pages;
	bool done;
};

struct cpu_output {
	struct page_writer writer; /* without a page until the CPU has an event */
	struct progress progress;
	VEC(off_t) ends; /* offsets where the earlier parts end */
};

struct split {
	struct tool *tool;
	const char *input, *output;
	char unit; /* the flag's letter, or 0 */
	uint64_t limit; /* in time, events or pages */
	bool repeat, each_cpu;
	int only_cpu; /* or -1 */
	uint64_t start, from, until; /* the last two allow for rounding */

	struct dat_header header;
	struct timebase timebase;
	size_t long_size;
	struct cpu_output *outputs;
	int cpus;
	struct progress overall;
	size_t parts;
};

static bool is_timed(const struct split *split)
{
	return split->unit && strchr("smu", split->unit);
}

static int cannot_write(struct split *split)
{
	if (errno == EMSGSIZE)
		return tool_error(split->tool, NULL,
				  "%s has an event that is larger than a page",
				  split->input);
	return tool_perror(split->tool, NULL, "cannot write beside %s",
			   split->output);
}

static int open_cpu_output(struct split *split, struct cpu_output *out)
{
	struct arena *arena = &split->tool->arena;
	int fd = dat_open_temporary(arena, split->output);

	if (fd < 0)
		return -1;
	out->writer = (struct page_writer){
		.header = &split->header,
		.long_size = split->long_size,
		.page = arena_alloc(arena, split->header.page_size),
		.fd = fd,
	};
	return 0;
}

static int reach_part(struct split *split, struct cpu_output *out, size_t part)
{
	while (out->ends.count < part) {
		if (page_writer_end_page(&out->writer))
			return -1;
		vec_push(&split->tool->arena, &out->ends, out->writer.written);
	}
	return 0;
}

static bool is_full(const struct split *split, const struct progress *progress,
		    const struct cpu_output *out,
		    const struct tep_record *record)
{
	if (is_timed(split))
		return record->ts >= progress->start &&
		       record->ts - progress->start >= split->limit;
	if (split->unit == 'p')
		return progress->pages == split->limit &&
		       page_writer_needs_page(&out->writer, record);
	return split->unit == 'e' && progress->events == split->limit;
}

static int take_event(void *context, struct tep_record *record)
{
	struct split *split = context;
	struct cpu_output *out = &split->outputs[record->cpu];
	struct progress *progress = split->each_cpu ? &out->progress :
						      &split->overall;

	if (record->ts > split->until)
		return STOP_READING;
	if (record->ts < split->from || progress->done ||
	    (split->only_cpu >= 0 && record->cpu != split->only_cpu))
		return 0;
	if (!progress->events)
		progress->start = split->start ?: record->ts;
	if (is_full(split, progress, out, record)) {
		progress->done = !split->repeat;
		if (progress->done)
			return split->each_cpu ? 0 : STOP_READING;
		*progress = (struct progress){
			.part = progress->part + (progress->events > 0),
			.start = record->ts,
		};
	}
	if ((!out->writer.page && open_cpu_output(split, out)) ||
	    reach_part(split, out, progress->part))
		return cannot_write(split);
	progress->events++;
	progress->pages += page_writer_needs_page(&out->writer, record);
	if (progress->part >= split->parts)
		split->parts = progress->part + 1;
	return page_writer_add(&out->writer, record) ? cannot_write(split) : 0;
}

static const char *part_path(struct split *split, size_t part)
{
	return arena_printf(&split->tool->arena, "%s.%0*zu", split->output,
			    split->repeat ? 4 : 1, part + 1);
}

static int write_part(struct split *split, size_t part, struct dat_pages *pages)
{
	for (int cpu = 0; cpu < split->cpus; cpu++) {
		struct cpu_output *out = &split->outputs[cpu];
		off_t start;

		if (reach_part(split, out, part + 1))
			return cannot_write(split);
		start = part ? out->ends.items[part - 1] : 0;
		pages[cpu] = (struct dat_pages){
			.fd = out->writer.fd,
			.start = start,
			.size = out->ends.items[part] - start,
		};
	}
	return dat_write_pages(split->tool, part_path(split, part),
			       &split->header, pages, split->cpus);
}

/* If an earlier run left more parts than this one, they become FILE.old too. */
static int retire_earlier_parts(struct split *split)
{
	for (size_t part = split->parts; split->repeat; part++) {
		const char *path = part_path(split, part);

		if (access(path, F_OK))
			break;
		if (dat_check_path(split->tool, path))
			return -1;
		if (rename(path,
			   arena_printf(&split->tool->arena, "%s.old", path)))
			return cannot_write(split);
	}
	return 0;
}

static int split_file(void *context, struct reader *reader)
{
	struct split *split = context;
	struct arena *arena = &split->tool->arena;
	struct dat_pages *pages;

	split->cpus = reader->cpus;
	if (split->only_cpu >= split->cpus)
		return tool_error(split->tool, NULL, "%s has no CPU %d",
				  split->input, split->only_cpu);
	split->long_size = tep_get_header_page_size(reader->tep) == 4 ? 4 : 8;
	split->outputs = arena_array(arena, struct cpu_output, split->cpus);
	pages = arena_array(arena, struct dat_pages, split->cpus);
	dat_allow_many_files();

	if (reader_find_gaps(reader) ||
	    reader_each(reader, take_event, split) < 0)
		return -1;
	if (!split->parts)
		return tool_error(split->tool,
				  "'sonde trace report' shows their times",
				  "none of the events in %s is in that part",
				  split->input);
	for (size_t part = 0; part < split->parts; part++)
		if (write_part(split, part, pages))
			return -1;
	return retire_earlier_parts(split);
}

/* The reader has applied these to the timestamps, so the parts omit them. */
static void drop_time_options(struct split *split)
{
	struct dat_header *header = &split->header;

	dat_drop_option(header, DAT_OPTION_DATE);
	dat_drop_option(header, DAT_OPTION_OFFSET);
	dat_drop_option(header, DAT_OPTION_TIME_SHIFT);
	if (dat_drop_option(header, DAT_OPTION_TSC_TO_NS))
		header->clock = "[local]";
}

/*
 * The statistics count the events of the whole file, so reader_find_gaps()
 * would conclude that each CPU of a part lacks its first events. That is true
 * only if each CPU is cut on its own.
 */
static void drop_statistics(struct split *split)
{
	if (split->each_cpu)
		return;
	dat_drop_option(&split->header, DAT_OPTION_STATISTICS);
	if (split->timebase.hz && timebase_counts_cycles(&split->timebase))
		timebase_add_rate(&split->tool->arena, &split->header,
				  split->timebase.hz);
}

/* Without floating point, which would lose the last digits. */
static int parse_time(struct split *split, const char *text, uint64_t *time,
		      uint64_t *rounding)
{
	const struct timebase *base = &split->timebase;
	bool seconds = base->in_seconds || (base->hz && strchr(text, '.'));
	uint64_t unit = seconds ? SECOND : 1;
	char *end;
	uint64_t whole = strtoull(text, &end, 10);
	bool good = isdigit((unsigned char)*text) && whole < UINT64_MAX / unit;

	*time = whole * unit;
	if (*end == '.')
		end++;
	for (; isdigit((unsigned char)*end) && (unit > 1 || *end == '0');
	     end++) {
		unit = unit / 10 ?: 1;
		*time += (*end - '0') * unit;
	}
	/* 'report' rounds to microseconds, so allow for half of one. */
	*rounding = unit == MICROSECOND ? MICROSECOND / 2 : 0;
	if (seconds) {
		*time = timebase_ticks(base, *time);
		*rounding = timebase_ticks(base, *rounding);
	}
	if (good && !*end)
		return 0;
	return tool_error(split->tool,
			  "give it as 'sonde trace report' prints it",
			  "'%s' is not a time", text);
}

static int parse_times(struct split *split, char **operands, int count)
{
	uint64_t rounding = 0;

	if (is_timed(split) && !split->timebase.hz)
		return tool_error(split->tool, "split it with -e or -p",
				  "the clock of %s does not count seconds",
				  split->input);
	if (is_timed(split))
		split->limit = timebase_ticks(&split->timebase, split->limit) ?:
										1;
	if (count > 0 &&
	    parse_time(split, operands[0], &split->start, &rounding))
		return -1;
	split->from = split->start ? split->start - rounding : 0;
	if (count < 2)
		return 0;
	if (parse_time(split, operands[1], &split->until, &rounding))
		return -1;
	if (split->until < split->start)
		return tool_error(split->tool, NULL,
				  "the end, %s, is before the start",
				  operands[1]);
	split->until += rounding ? rounding - 1 : 0;
	return 0;
}

static int set_limit(const struct option_use *use)
{
	struct split *split = use->target;
	long long count;

	if (split->unit)
		return tool_error(use->tool, NULL,
				  "give only one of -s, -m, -u, -e and -p");
	if (option_read_number(use, use->value, NULL, 1, INT_MAX, &count))
		return OPTION_INVALID;
	split->unit = use->spec->letter;
	split->limit = count * (split->unit == 's' ? SECOND :
				split->unit == 'm' ? 1000 * MICROSECOND :
				split->unit == 'u' ? MICROSECOND :
						     1);
	split->each_cpu |= split->unit == 'p';
	return 0;
}

static const struct option_spec options[] = {
	{ 'i', NULL, "FILE", "read this instead of trace.dat",
	  STORE_PATH(struct split, input) },
	{ 'o', NULL, "FILE", "name the parts after this instead of the input",
	  STORE_PATH(struct split, output) },
	{ 's', NULL, "N", "a part has N seconds", .take = set_limit },
	{ 'm', NULL, "N", "a part has N milliseconds", .take = set_limit },
	{ 'u', NULL, "N", "a part has N microseconds", .take = set_limit },
	{ 'e', NULL, "N", "a part has N events", .take = set_limit },
	{ 'p', NULL, "N", "a part has N pages of each CPU", .take = set_limit },
	{ 'r', NULL, NULL, "repeat: write all parts, and not only the first",
	  STORE_TRUE(struct split, repeat) },
	{ 'c', NULL, NULL, "measure each CPU on its own",
	  STORE_TRUE(struct split, each_cpu) },
	{ 'C', NULL, "CPU", "take only this CPU",
	  STORE_NUMBER(struct split, only_cpu, 0, DAT_MAX_CPUS - 1) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace split",
	.usage =
		"Usage: sonde trace split [FLAGS] [START [END]]\n"
		"Copy part of a file to FILE.1, or with -r all parts to FILE.0001 and on.\n"
		"START and END are times as 'report' prints them, and are included.\n",
	.examples = "Examples:\n"
		    "  sonde trace split 8512.204117 8512.391050\n"
		    "  sonde trace split -i slow.dat -r -e 100000\n",
	.options = options,
	.most_operands = 2,
	.is_subset = true,
};

int trace_split(struct tool *tool, int argc, char **argv)
{
	struct split split = { .tool = tool,
			       .input = DAT_DEFAULT_FILE,
			       .only_cpu = -1,
			       .until = UINT64_MAX };
	struct command_line line =
		options_parse(tool, &syntax, &split, argc, argv);
	int cpus;

	if (line.done)
		return line.status;
	split.output = split.output ?: split.input;
	if (dat_read_file(tool, split.input, &split.header, &cpus))
		return -1;
	drop_time_options(&split);
	split.timebase = timebase_of(&split.header);
	drop_statistics(&split);
	if (parse_times(&split, line.operands, (int)line.count))
		return -1;
	return reader_run(tool, split.input, split_file, &split);
}
