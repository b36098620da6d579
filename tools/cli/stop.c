// SPDX-License-Identifier: GPL-2.0
/* sonde stop */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "host/kernel/recordings.h"
#include "run/client.h"

/* For an attached tool to print the rest, and leave. */
#define PATIENCE_MS 10000

enum {
	ALL = 1 << 0,
	DISCARD = 1 << 1,
};

static const char help[] =
	"Usage: sonde stop [--discard] NAME|ID\n"
	"       sonde stop [--discard] --all\n"
	"End a session, run its end probes, print the rest of its output, and free it.\n"
	"A session without a name leaves the printing to its own tool.\n"
	"\n"
	"  --all          the emergency stop: take every probe off, whatever the other\n"
	"                 tools are doing. Named sessions keep their results.\n"
	"                 It stops the recordings of 'sonde trace' too.\n"
	"  --discard      throw the results of named sessions away\n"
	"  --format FORMAT\n"
	"                 text or json\n"
	"\n"
	"Examples:\n"
	"  sonde stop calls >report.txt\n"
	"  sonde stop --all\n";

/* This needs no notes and no turn as the reader, so it works on any session. */
static int halt(struct visit *visit)
{
	const struct sonde_session_info *about = &visit->about;
	struct session session = {};
	int error = session_join(&visit->door, about, false, &session);

	if (!error)
		error = about->name[0] && (visit->switches & DISCARD) ?
				session_forget(&session) :
				session_stop(&session);
	session_close(&session);
	if (!error || error == -ENOENT)
		return EXIT_SUCCESS;
	diag_error(&visit->cli->diag, NOWHERE, "cannot stop '%s': %s",
		   visit_word(&visit->cli->arena, about),
		   error == -EBADFD ? "it has not started yet" :
				      strerror(-error));
	return EXIT_FAILURE;
}

static int stop_recordings(struct cli *cli)
{
	int count = recordings_stop(&cli->arena, &cli->diag);

	if (count > 0)
		fprintf(cli->diag.out, "Stopped %d recording%s.\n", count,
			count == 1 ? "" : "s");
	return count < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int stop_all(struct visit *visit)
{
	int status = stop_recordings(visit->cli);
	int count = visit->door.fd ? session_stop_all(&visit->door) : 0;
	struct diag *diag = &visit->cli->diag;

	if (count < 0) {
		diag_error(diag, NOWHERE, "cannot stop the sessions: %s",
			   strerror(-count));
		return EXIT_FAILURE;
	}
	fprintf(diag->out, "Stopped %d session%s.\n", count,
		count == 1 ? "" : "s");
	while (visit_next(visit)) {
		if (!visit->about.name[0])
			continue;
		if (visit->switches & DISCARD)
			status |= halt(visit);
		else
			fprintf(diag->out,
				"'%s' keeps its results for 'sonde stop %s'.\n",
				visit->about.name,
				visit_word(&visit->cli->arena, &visit->about));
	}
	return status;
}

static int stop(struct visit *visit, char **rest)
{
	const struct sonde_session_info *about = &visit->about;

	(void)rest;
	if (!about->id)
		return stop_all(visit);
	if (!about->name[0] || (visit->switches & DISCARD))
		return halt(visit);
	if (about->reader && halt(visit))
		return EXIT_FAILURE;
	if (visit_join(visit, true, PATIENCE_MS))
		return EXIT_FAILURE;
	if (about->reader)
		diag_note(
			&visit->cli->diag, NOWHERE,
			"the attached tool (pid %d) had the first turn at the output",
			about->reader);
	return live_collect(&visit->live);
}

int command_stop(struct cli *cli, int argc, char **argv)
{
	static const char *const switches[] = { "--all", "--discard", NULL };
	static const struct visit_usage usage = { .help = help,
						  .switches = switches,
						  .instead = ALL,
						  .least = 1,
						  .most = 1,
						  .last_format = OUTPUT_JSON,
						  .run = stop };

	return visit_command(cli, &usage, argc, argv);
}
