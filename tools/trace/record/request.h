/* SPDX-License-Identifier: GPL-2.0 */
/* What the command line of record, start or stream asks for. */
#ifndef SONDE_TRACE_RECORD_REQUEST_H
#define SONDE_TRACE_RECORD_REQUEST_H

#include <string.h>
#include <sys/types.h>

#include "base/vec.h"
#include "base/subcommand.h"

enum request_mode {
	MODE_RECORD,
	MODE_START,
	MODE_STREAM,
};

struct event_choice {
	const char *pattern; /* -e */
	const char *filter; /* -f, or NULL */
};

struct request {
	enum request_mode mode;
	VEC(struct event_choice) events;
	const char *tracer; /* -p */
	VEC(const char *) functions; /* -l */
	VEC(const char *) graphs; /* -g */
	VEC(const char *) excluded; /* -n */
	unsigned int max_graph_depth;
	VEC(pid_t) pids; /* -P */
	bool only_command; /* -F */
	bool children; /* -c */
	bool stacks; /* -T */
	unsigned int buffer_kb; /* -b */
	unsigned int max_kb; /* -m */
	unsigned int sleep_us; /* -s */
	const char *cpumask; /* -M */
	const char *clock; /* -C */
	const char *output; /* -o, or NULL */
	const char *listener; /* -N */
	bool tcp; /* -t */
	const char *script; /* --script */
	VEC(const char *) script_args; /* --script-arg */
	char **command; /* or NULL */
};

/* Without -p, the tracer is "nop". */
static inline bool request_has_tracer(const struct request *request,
				      const char *name)
{
	return !strcmp(request->tracer ?: "nop", name);
}

#endif
