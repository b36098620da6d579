// SPDX-License-Identifier: GPL-2.0
/* sonde trace extract */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/record/spool.h"

static const struct usage usage = {
	.help = "Usage: sonde trace extract [-s] [-o FILE]\n"
		"Move what 'sonde trace start' has recorded out of the buffer, into a file.\n"
		"Of a latency tracer, such as wakeup, it copies the worst case.\n\n"
		"  -o FILE   instead of trace.dat; an earlier one is kept as FILE.old\n"
		"  -s        take the snapshot instead\n\n"
		"Examples:\n"
		"  sonde trace stop; sonde trace extract -o slow.dat\n"
		"  sonde trace snapshot -s; sonde trace extract -s\n",
	.letters = "o:s",
};

struct extraction {
	struct spool spool;
	struct dat_head head;
	struct kbuffer *decoder;
	bool seen[DAT_EVENT_IDS];
};

static void note_ids(struct extraction *extraction, const char *page)
{
	struct kbuffer *decoder = extraction->decoder;

	kbuffer_load_subbuffer(decoder, (void *)page);
	for (const void *event = kbuffer_read_event(decoder, NULL); event;
	     event = kbuffer_next_event(decoder, NULL))
		extraction->seen[dat_number(&extraction->head, event, 2)] =
			true;
}

static int take(void *context, int cpu, const void *pages, size_t size)
{
	struct extraction *extraction = context;

	for (size_t at = 0; at < size; at += extraction->head.page_size)
		note_ids(extraction, (const char *)pages + at);
	return spool_take(&extraction->spool, cpu, pages, size);
}

/* The head comes first: the pages are gone from the kernel once they are read. */
static int extract_pages(struct recording *recording, bool snapshot,
			 struct extraction *extraction)
{
	struct dat_head *head = &extraction->head;
	struct spool *spool = &extraction->spool;

	if (kernel_header_read(recording, head) ||
	    spool_begin(spool, head, recording->cpus, 0) ||
	    capture_buffer(recording, snapshot, take, extraction) ||
	    kernel_header_cover(recording, extraction->seen, head))
		return -1;
	if (!spool->precious)
		diag_warning(&recording->tool->diag, NOWHERE, "the %s is empty",
			     snapshot ? "snapshot" : "buffer");
	return spool_finish(spool, head);
}

static int check_snapshot(struct recording *recording)
{
	const char *name = "per_cpu/cpu0/snapshot";
	char start[256] = "";
	int fd;

	if (recording_keeps_worst(recording))
		return trace_fail(recording->tool, "leave out -s",
				  "a latency tracer has no snapshot");
	fd = tracefs_instance_file_open(recording->instance, name, O_RDONLY);
	if (fd < 0)
		return trace_fail(recording->tool, NULL,
				  "cannot open the snapshot: %s",
				  strerror(errno));
	if (read(fd, start, sizeof(start) - 1) < 0)
		start[0] = '\0';
	close(fd);
	if (strstr(start, "Snapshot is freed"))
		return trace_fail(recording->tool,
				  "'sonde trace snapshot -s' takes one",
				  "there is no snapshot");
	return 0;
}

static int extract(struct tool *tool, const char *output, bool snapshot)
{
	struct extraction *extraction =
		arena_new(&tool->arena, struct extraction);
	struct recording recording = {};
	int result;

	if (recording_find(tool, &recording) ||
	    (snapshot && check_snapshot(&recording)) ||
	    spool_open(tool, output, &extraction->spool))
		return -1;
	extraction->decoder = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST,
					    KBUFFER_ENDIAN_SAME_AS_HOST);
	if (!extraction->decoder)
		result = trace_fail(tool, NULL, "out of memory");
	else if (recording_keeps_worst(&recording))
		result = spool_text(&extraction->spool, &recording);
	else
		result = extract_pages(&recording, snapshot, extraction);
	kbuffer_free(extraction->decoder);
	spool_close(&extraction->spool);
	return result;
}

int trace_extract(struct tool *tool, int argc, char **argv)
{
	const char *output = USUAL_FILE;
	bool snapshot = false;
	int flag;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'o')
			output = optarg;
		else
			snapshot = true;
	}
	if (optind < argc) {
		trace_fail(tool, "-o names the file",
			   "'sonde trace extract' has no use for '%s'",
			   argv[optind]);
		return EXIT_FAILURE;
	}
	return extract(tool, output, snapshot) ? EXIT_FAILURE : EXIT_SUCCESS;
}
