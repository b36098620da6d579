// SPDX-License-Identifier: GPL-2.0
/* sonde trace record: records to a file, or to a listener. */
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/net/remote.h"
#include "trace/record/spool.h"

#define POLL_US 20000

/* For a latency tracer. Consuming pages would leave holes in its worst case. */
static int record_text(struct recording *recording, struct spool *spool)
{
	if (recording->request->max_kb)
		return tool_error(recording->tool, "-b sets its size",
				  "-m cannot bound a latency tracer's trace");
	if (recording_start(recording))
		return -1;
	while (!recording_is_over(recording))
		usleep(POLL_US);
	recording_stop(recording);
	return spool_text(spool, recording);
}

static int record_pages(struct recording *recording, struct spool *spool)
{
	struct dat_header header;

	if (kernel_header_read(recording, &header) ||
	    spool_begin(spool, &header, recording->cpus,
			recording->request->max_kb) ||
	    capture_run(recording, spool_take, spool) ||
	    kernel_header_refresh(recording, &header))
		return -1;
	return spool_finish(spool, &header);
}

/* If @spool is NULL, the recording goes to the listener of -N. */
static int record(struct tool *tool, const struct request *request,
		  struct spool *spool)
{
	struct recording recording;
	int result;

	if (recording_open(tool, request, &recording))
		result = -1;
	else if (!spool)
		result = sender_record(&recording);
	else if (recording_has_latency_tracer(&recording))
		result = record_text(&recording, spool);
	else
		result = record_pages(&recording, spool);
	recording_close(&recording);
	return result;
}

int trace_record(struct tool *tool, int argc, char **argv)
{
	struct request request;
	struct command_line line =
		request_parse(tool, MODE_RECORD, argc, argv, &request);
	struct spool spool;
	int result;

	if (line.done)
		return line.status;
	if (request.listener)
		return record(tool, &request, NULL) || tool->diag.errors;
	if (spool_open(tool, request.output ?: DAT_DEFAULT_FILE, &spool))
		return -1;
	result = record(tool, &request, &spool);
	spool_close(&spool);
	/* If the script failed, the file is good but the command still fails. */
	return result || tool->diag.errors;
}
