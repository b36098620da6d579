// SPDX-License-Identifier: GPL-2.0
/* The start and the end of main(). */
#include "base/startup.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Or else a file that is opened later becomes stdout. Writes still fail. */
static void fill_closed_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY);
}

static bool wants_colour(void)
{
	const char *terminal = getenv("TERM");

	return isatty(STDERR_FILENO) && !getenv("NO_COLOR") && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

const char *startup_begin(struct arena *arena, struct diag *diag)
{
	char path[PATH_MAX] = "";

	*diag = (struct diag){ .out = stderr, .colour = wants_colour() };
	fill_closed_streams();
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (readlink("/proc/self/exe", path, sizeof(path) - 1) >= 0)
		return arena_strdup(arena, dirname(path));
	diag_error(diag, NOWHERE, "/proc is not mounted");
	return NULL;
}

int startup_end(struct arena *arena, struct diag *diag, int status)
{
	if (fflush(stdout) || ferror(stdout))
		status = diag_fail(diag, NULL, "cannot write the output: %s",
				   strerror(errno));
	arena_free(arena);
	return status < 0 ? EXIT_FAILURE : status;
}

const char *startup_sibling(struct arena *arena, const char *home,
			    const char *name, const char *installed)
{
	const char *in_build = arena_printf(arena, "%s/%s", home, name);

	if (!access(in_build, X_OK))
		return in_build;
	return arena_printf(arena, "%s/%s/%s", home, installed, name);
}
