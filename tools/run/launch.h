/* SPDX-License-Identifier: GPL-2.0 */
/* The one path from a parsed command line to a running session. */
#ifndef SONDE_RUN_LAUNCH_H
#define SONDE_RUN_LAUNCH_H

#include "run/live.h"

/* Does what @options ask, in their language. Returns the exit status. */
int launch(struct tool *tool, struct run_options *options);
/* Likewise, but @run gets the loaded session, with @context in it. */
int launch_with(struct tool *tool, struct run_options *options,
		int (*run)(struct live *live), void *context);
/* detach.c. Starts the session @options->name, and leaves it running. */
int launch_detached(struct tool *tool, struct run_options *options);

/* For a script that will run in @live. The caller frees its points. */
struct environment launch_environment(struct tool *tool,
				      const struct live *live);
/* The path of a folder that comes with sonde, such as "library". */
const char *data_folder(struct tool *tool, const char *name);

#endif
