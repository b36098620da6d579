// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace split
 *
 * Under -c, CPUs reach a piece at different times. So all of a CPU's pieces go
 * into one nameless file, and are copied out once the input has been read.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/dat/page_writer.h"
#include "trace/dat/parse.h"
#include "trace/dat/reader.h"
#include "trace/dat/timebase.h"

#define MICROSECOND 1000ull
#define ENOUGH 1

static const struct usage usage = {
	.help = "Usage: sonde trace split [FLAGS] [START [END]]\n"
		"Copy part of a file to FILE.1, or with -r all parts to FILE.0001 and on.\n"
		"START and END are times as 'report' prints them, and are included.\n\n"
		"  -i FILE   read this instead of trace.dat\n"
		"  -o FILE   name the parts after this instead of the input\n"
		"  -s N      a part has N seconds; -m milliseconds, -u microseconds\n"
		"  -e N      a part has N events\n"
		"  -p N      a part has N pages of each CPU\n"
		"  -r        go on with further parts\n"
		"  -c        measure each CPU on its own\n"
		"  -C CPU    take only this CPU\n\n"
		"Examples:\n"
		"  sonde trace split 8512.204117 8512.391050\n"
		"  sonde trace split -i slow.dat -r -e 100000\n",
	.letters = "i:o:s:m:u:e:p:rcC:",
};

/* How far the current piece has come: one for each CPU under -c. */
struct gauge {
	size_t piece;
	uint64_t start;
	uint64_t events;
	uint64_t pages;
	bool done;
};

struct lane {
	struct packer packer; /* without a page until the CPU has an event */
	struct gauge gauge;
	VEC(off_t) ends; /* of the pieces before the current one */
};

struct split {
	struct tool *tool;
	const char *input, *output;
	int unit; /* the flag's letter, or 0 */
	uint64_t limit; /* in time, events or pages */
	bool repeat, each_cpu;
	int only_cpu; /* or -1 */
	uint64_t start, from, until; /* the last two allow for rounding */

	struct dat_head head;
	struct timebase timebase;
	size_t long_size;
	struct lane *lanes;
	int cpus;
	struct gauge whole;
	size_t pieces;
};

static bool is_timed(const struct split *split)
{
	return split->unit && strchr("smu", split->unit);
}

static int cannot_write(struct split *split)
{
	if (errno == EMSGSIZE)
		return trace_fail(split->tool, NULL,
				  "%s has an event that is larger than a page",
				  split->input);
	return trace_fail(split->tool, NULL, "cannot write beside %s: %s",
			  split->output, strerror(errno));
}

static int open_lane(struct split *split, struct lane *lane)
{
	struct arena *arena = &split->tool->arena;
	char *path = arena_printf(arena, "%s.XXXXXX", split->output);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return -1;
	unlink(path);
	lane->packer = (struct packer){
		.head = &split->head,
		.long_size = split->long_size,
		.page = arena_alloc(arena, split->head.page_size),
		.fd = fd,
	};
	return 0;
}

static int reach_piece(struct split *split, struct lane *lane, size_t piece)
{
	while (lane->ends.count < piece) {
		if (packer_end_page(&lane->packer))
			return -1;
		vec_push(&split->tool->arena, &lane->ends,
			 lane->packer.written);
	}
	return 0;
}

static bool is_full(const struct split *split, const struct gauge *gauge,
		    const struct lane *lane, const struct tep_record *record)
{
	if (is_timed(split))
		return record->ts >= gauge->start &&
		       record->ts - gauge->start >= split->limit;
	if (split->unit == 'p')
		return gauge->pages == split->limit &&
		       packer_needs_page(&lane->packer, record);
	return split->unit == 'e' && gauge->events == split->limit;
}

static int take(void *context, struct tep_record *record)
{
	struct split *split = context;
	struct lane *lane = &split->lanes[record->cpu];
	struct gauge *gauge = split->each_cpu ? &lane->gauge : &split->whole;

	if (record->ts > split->until)
		return ENOUGH;
	if (record->ts < split->from || gauge->done ||
	    (split->only_cpu >= 0 && record->cpu != split->only_cpu))
		return 0;
	if (!gauge->events)
		gauge->start = split->start ?: record->ts;
	if (is_full(split, gauge, lane, record)) {
		gauge->done = !split->repeat;
		if (gauge->done)
			return split->each_cpu ? 0 : ENOUGH;
		*gauge = (struct gauge){
			.piece = gauge->piece + (gauge->events > 0),
			.start = record->ts,
		};
	}
	if ((!lane->packer.page && open_lane(split, lane)) ||
	    reach_piece(split, lane, gauge->piece))
		return cannot_write(split);
	gauge->events++;
	gauge->pages += packer_needs_page(&lane->packer, record);
	if (gauge->piece >= split->pieces)
		split->pieces = gauge->piece + 1;
	return packer_add(&lane->packer, record) ? cannot_write(split) : 0;
}

static const char *piece_path(struct split *split, size_t piece)
{
	return arena_printf(&split->tool->arena, "%s.%0*zu", split->output,
			    split->repeat ? 4 : 1, piece + 1);
}

static int write_piece(struct split *split, size_t piece,
		       struct dat_pages *pages)
{
	for (int cpu = 0; cpu < split->cpus; cpu++) {
		struct lane *lane = &split->lanes[cpu];
		off_t start;

		if (reach_piece(split, lane, piece + 1))
			return cannot_write(split);
		start = piece ? lane->ends.items[piece - 1] : 0;
		pages[cpu] = (struct dat_pages){
			.fd = lane->packer.fd,
			.start = start,
			.size = lane->ends.items[piece] - start,
		};
	}
	return dat_write_pages(split->tool, piece_path(split, piece),
			       &split->head, pages, split->cpus);
}

/* The further pieces of an earlier run become FILE.old, as the first ones did. */
static int retire_earlier_pieces(struct split *split)
{
	for (size_t piece = split->pieces; split->repeat; piece++) {
		const char *path = piece_path(split, piece);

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

static int cut(void *context, struct reader *reader)
{
	struct split *split = context;
	struct arena *arena = &split->tool->arena;
	struct dat_pages *pages;
	int result;

	split->cpus = reader_cpus(reader);
	if (split->only_cpu >= split->cpus)
		return trace_fail(split->tool, NULL, "%s has no CPU %d",
				  split->input, split->only_cpu);
	split->long_size =
		tep_get_header_page_size(reader_tep(reader)) == 4 ? 4 : 8;
	split->lanes = arena_array(arena, struct lane, split->cpus);
	pages = arena_array(arena, struct dat_pages, split->cpus);
	dat_allow_many_files();

	result = reader_find_gaps(reader);
	if (!result && reader_each(reader, take, split) < 0)
		result = -1;
	if (!result && !split->pieces)
		result = trace_fail(split->tool,
				    "'sonde trace report' shows their times",
				    "none of the events in %s is in that part",
				    split->input);
	for (size_t piece = 0; !result && piece < split->pieces; piece++)
		result = write_piece(split, piece, pages);
	result = result ?: retire_earlier_pieces(split);
	for (int cpu = 0; cpu < split->cpus; cpu++)
		if (split->lanes[cpu].packer.page)
			close(split->lanes[cpu].packer.fd);
	return result;
}

/* The reader's times have these in them, so they must not be applied again. */
static void drop_time_options(struct split *split)
{
	struct dat_head *head = &split->head;

	dat_drop_option(head, DAT_OPTION_DATE);
	dat_drop_option(head, DAT_OPTION_OFFSET);
	dat_drop_option(head, DAT_OPTION_TIME_SHIFT);
	if (dat_drop_option(head, DAT_OPTION_TSC_TO_NS))
		head->clock = "[local]";
}

/*
 * To reader_find_gaps(), the statistics of the whole would say that each CPU of
 * a piece starts late. That is so only if each is cut on its own.
 */
static void drop_statistics(struct split *split)
{
	if (split->each_cpu)
		return;
	dat_drop_option(&split->head, DAT_OPTION_STATISTICS);
	if (split->timebase.hz && timebase_counts_cycles(&split->timebase))
		timebase_add_rate(&split->tool->arena, &split->head,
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
	/* An event that report shows at this microsecond may be half of one off. */
	*rounding = unit == MICROSECOND ? MICROSECOND / 2 : 0;
	if (seconds) {
		*time = timebase_ticks(base, *time);
		*rounding = timebase_ticks(base, *rounding);
	}
	if (good && !*end)
		return 0;
	return trace_fail(split->tool,
			  "give it as 'sonde trace report' prints it",
			  "'%s' is not a time", text);
}

static int parse_times(struct split *split, char **words, int count)
{
	uint64_t rounding = 0;

	if (is_timed(split) && !split->timebase.hz)
		return trace_fail(split->tool, "split it with -e or -p",
				  "the clock of %s does not count seconds",
				  split->input);
	if (is_timed(split))
		split->limit = timebase_ticks(&split->timebase, split->limit) ?:
										1;
	if (count > 2)
		return trace_fail(split->tool, NULL,
				  "'sonde trace split' has no use for '%s'",
				  words[2]);
	if (count > 0 && parse_time(split, words[0], &split->start, &rounding))
		return -1;
	split->from = split->start ? split->start - rounding : 0;
	if (count < 2)
		return 0;
	if (parse_time(split, words[1], &split->until, &rounding))
		return -1;
	if (split->until < split->start)
		return trace_fail(split->tool, NULL,
				  "the end, %s, is before the start", words[1]);
	split->until += rounding ? rounding - 1 : 0;
	return 0;
}

static int set_limit(struct split *split, int flag)
{
	char name[] = { '-', (char)flag, '\0' };

	if (split->unit)
		return trace_fail(split->tool, NULL,
				  "give only one of -s, -m, -u, -e and -p");
	split->unit = flag;
	split->limit = flag_number(split->tool, name, 1, INT_MAX);
	split->limit *= flag == 's' ? SECOND :
			flag == 'm' ? 1000 * MICROSECOND :
			flag == 'u' ? MICROSECOND :
				      1;
	split->each_cpu |= flag == 'p';
	return 0;
}

static int parse_flags(struct split *split, int argc, char **argv)
{
	struct tool *tool = split->tool;
	int flag;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'i')
			split->input = optarg;
		else if (flag == 'o')
			split->output = optarg;
		else if (flag == 'r')
			split->repeat = true;
		else if (flag == 'c')
			split->each_cpu = true;
		else if (flag == 'C')
			split->only_cpu = (int)flag_number(tool, "-C", 0,
							   DAT_MAX_CPUS - 1);
		else if (set_limit(split, flag))
			return -1;
	}
	split->output = split->output ?: split->input;
	return 0;
}

int trace_split(struct tool *tool, int argc, char **argv)
{
	struct split split = { .tool = tool,
			       .input = USUAL_FILE,
			       .only_cpu = -1,
			       .until = UINT64_MAX };
	int cpus;

	if (parse_flags(&split, argc, argv) ||
	    dat_read_file(tool, split.input, &split.head, &cpus))
		return EXIT_FAILURE;
	drop_time_options(&split);
	split.timebase = timebase_of(&split.head);
	drop_statistics(&split);
	if (parse_times(&split, argv + optind, argc - optind))
		return EXIT_FAILURE;
	return reader_run(tool, split.input, cut, &split) ? EXIT_FAILURE : EXIT_SUCCESS;
}
