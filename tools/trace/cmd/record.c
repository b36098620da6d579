// SPDX-License-Identifier: GPL-2.0
/* sonde trace record */
#include <stdlib.h>
#include <unistd.h>

#include "trace/net/sender.h"
#include "trace/record/spool.h"

#define LOOK_UP_US 20000

/* Taking pages out would leave the tracer's worst case with holes. */
static int record_text(struct recording *recording, struct spool *spool)
{
	if (recording->request->most_kb)
		return trace_fail(recording->tool, "-b sets its size",
				  "-m cannot bound a latency tracer's trace");
	if (recording_go(recording))
		return -1;
	while (!recording_is_over(recording))
		usleep(LOOK_UP_US);
	recording_halt(recording);
	return spool_text(spool, recording);
}

static int record_pages(struct recording *recording, struct spool *spool)
{
	struct dat_head head;

	if (kernel_header_read(recording, &head) ||
	    spool_begin(spool, &head, recording->cpus,
			recording->request->most_kb) ||
	    capture_run(recording, spool_take, spool) ||
	    kernel_header_refresh(recording, &head))
		return -1;
	return spool_finish(spool, &head);
}

/* Without @spool, it goes to the listener. */
static int record(struct tool *tool, const struct request *request,
		  struct spool *spool)
{
	struct recording recording = {};
	int result;

	if (recording_open(tool, request, &recording))
		result = -1;
	else if (!spool)
		result = remote_record(&recording);
	else if (recording_keeps_worst(&recording))
		result = record_text(&recording, spool);
	else
		result = record_pages(&recording, spool);
	recording_close(&recording);
	return result;
}

static int record_to_file(struct tool *tool, const struct request *request)
{
	struct spool spool;
	int result;

	if (spool_open(tool, request->output ?: USUAL_FILE, &spool))
		return -1;
	result = record(tool, request, &spool);
	spool_close(&spool);
	return result;
}

int trace_record(struct tool *tool, int argc, char **argv)
{
	struct request request = {};
	int result;

	if (request_parse(tool, USE_RECORD, argc, argv, &request))
		return EXIT_FAILURE;
	result = request.listener ? record(tool, &request, NULL) :
				    record_to_file(tool, &request);
	/* A script that failed leaves a good file, and still is a failure. */
	return result || tool->diag.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}
