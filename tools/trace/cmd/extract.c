// SPDX-License-Identifier: GPL-2.0
/* sonde trace extract: moves the buffer of a started recording into a file. */
#include <fcntl.h>
#include <kbuffer.h>
#include <string.h>
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/record/spool.h"

struct extraction {
	const char *output;
	bool snapshot;
	struct spool spool;
	struct dat_header header;
	struct kbuffer *decoder;
	bool seen[DAT_EVENT_IDS];
};

static int take_pages(void *context, int cpu, const void *pages, size_t size)
{
	struct extraction *extraction = context;
	const struct dat_header *header = &extraction->header;
	struct kbuffer *decoder = extraction->decoder;

	for (size_t at = 0; at < size; at += header->page_size) {
		kbuffer_load_subbuffer(decoder, (char *)pages + at);
		for (const void *event = kbuffer_read_event(decoder, NULL);
		     event; event = kbuffer_next_event(decoder, NULL))
			extraction->seen[dat_number(header, event, 2)] = true;
	}
	return spool_take(&extraction->spool, cpu, pages, size);
}

/* The header comes first, since reading pages removes them from the kernel. */
static int extract_pages(struct recording *recording,
			 struct extraction *extraction)
{
	bool snapshot = extraction->snapshot;
	struct dat_header *header = &extraction->header;
	struct spool *spool = &extraction->spool;

	extraction->decoder = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST,
					    KBUFFER_ENDIAN_SAME_AS_HOST);
	if (!extraction->decoder)
		return tool_error(recording->tool, NULL, "out of memory");
	if (kernel_header_read(recording, header) ||
	    spool_begin(spool, header, recording->cpus, 0) ||
	    capture_buffer(recording, snapshot, take_pages, extraction) ||
	    kernel_header_cover(recording, extraction->seen, header))
		return -1;
	if (!spool->has_unsaved_pages)
		tool_warning(recording->tool, NULL, "the %s is empty",
			     snapshot ? "snapshot" : "buffer");
	return spool_finish(spool, header);
}

static int check_snapshot(struct recording *recording)
{
	const char *name = "per_cpu/cpu0/snapshot";
	char start[256] = "";
	int fd;

	if (recording_has_latency_tracer(recording))
		return tool_error(recording->tool, "leave out -s",
				  "a latency tracer has no snapshot");
	fd = tracefs_instance_file_open(recording->instance, name, O_RDONLY);
	if (fd < 0)
		return tool_perror(recording->tool, NULL,
				   "cannot open the snapshot");
	if (read(fd, start, sizeof(start) - 1) < 0)
		start[0] = '\0';
	close(fd);
	if (strstr(start, "Snapshot is freed"))
		return tool_error(recording->tool,
				  "'sonde trace snapshot -s' takes one",
				  "there is no snapshot");
	return 0;
}

static const struct option_spec options[] = {
	{ 'o', NULL, "FILE",
	  "write this instead of trace.dat; an earlier file is kept as FILE.old",
	  STORE_PATH(struct extraction, output) },
	{ 's', NULL, NULL, "extract the snapshot instead",
	  STORE_TRUE(struct extraction, snapshot) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace extract",
	.usage =
		"Usage: sonde trace extract [-s] [-o FILE]\n"
		"Move what 'sonde trace start' has recorded out of the buffer, into a file.\n"
		"With a latency tracer, such as wakeup, copy its worst case.\n",
	.examples = "Examples:\n"
		    "  sonde trace stop; sonde trace extract -o slow.dat\n"
		    "  sonde trace snapshot -s; sonde trace extract -s\n",
	.options = options,
	.is_subset = true,
};

int trace_extract(struct tool *tool, int argc, char **argv)
{
	struct extraction extraction = { .output = DAT_DEFAULT_FILE };
	struct command_line line =
		options_parse(tool, &syntax, &extraction, argc, argv);
	struct recording recording;
	int result;

	if (line.done)
		return line.status;
	if (recording_find(tool, &recording) ||
	    (extraction.snapshot && check_snapshot(&recording)) ||
	    spool_open(tool, extraction.output, &extraction.spool))
		return -1;
	if (recording_has_latency_tracer(&recording))
		result = spool_text(&extraction.spool, &recording);
	else
		result = extract_pages(&recording, &extraction);
	spool_close(&extraction.spool);
	return result;
}
