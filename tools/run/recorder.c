// SPDX-License-Identifier: GPL-2.0
/* Takes turns with sonde-trace, so that a script starts with its recording. */
#include "run/recorder.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

static void send_byte(const struct run_options *options)
{
	TEMP_FAILURE_RETRY(send(options->recorder_fd, "", 1, MSG_NOSIGNAL));
}

bool recorder_await_start(const struct run_options *options)
{
	char byte;

	if (!options->recording)
		return true;
	send_byte(options);
	return TEMP_FAILURE_RETRY(read(options->recorder_fd, &byte, 1)) == 1;
}

void recorder_report_live(const struct run_options *options)
{
	if (!options->recording)
		return;
	send_byte(options);
	close(options->recorder_fd);
}
