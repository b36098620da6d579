/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of sonde profile. Those that can fail report it and return -1. */
#ifndef SONDE_PROFILE_COMMAND_H
#define SONDE_PROFILE_COMMAND_H

#include "base/atomic_file.h"
#include "profile/tree.h"
#include "run/live.h"

struct profile_output {
	const char *name; /* as given */
	struct atomic_file file; /* its path is NULL for stdout */
	profile_writer *write;
	const struct profile *profile; /* while it is being written */
};

struct profile_flags {
	/* First, so that the shared options can fill it. */
	struct run_options run;
	char **command;
	const char *at;
	bool off_cpu;
	uint32_t hz; /* 0 with either of those two */
	uint32_t depth;
	VEC(struct profile_output) outputs;
};

struct profiler {
	struct tool *tool;
	struct profile_flags flags;
	struct live live;
	struct profile profile;
	/* By the kernel's monotonic clock. */
	uint64_t began_ns;
	uint64_t ended_ns;
	uint64_t shown_ns; /* when the progress was last shown, or 0 */
	bool collected;
	bool unprivileged; /* and so without the kernel's stacks and probes */

	/* For --off-cpu. */
	size_t threads; /* of the target, before the start */
	VEC(pid_t) sleepers; /* just after it */

	struct known_frame *known_frames;
	VEC(uint32_t) stack;
};

command_fn command_profile;

/* flags.c */
struct command_line profile_parse(struct tool *tool,
				  struct profile_flags *flags, int argc,
				  char **argv);

/* files.c */
int profile_add_output(struct tool *tool, struct profile_flags *flags,
		       const char *name);
int profile_check_outputs(struct tool *tool, struct profile_flags *flags);
int profile_write_outputs(struct profiler *p);

/* script.c */
const struct program *profile_compile(struct profiler *p,
				      const struct environment *env);

/* collect.c; these return 0 or a negative errno. */
record_fn profile_take_record; /* its context is the struct live */
int profile_collect(struct profiler *p);
void profile_count(struct profiler *p, const char *process,
		   const struct sonde_stack *kernel,
		   const struct sonde_stack *user, uint64_t weight);
/* Adds a function that is in no module to @p->stack. */
void profile_push(struct profiler *p, enum profile_kind kind, const char *name);
/* The value of a counter with no keys. */
int profile_read_counter(struct profiler *p, const char *name, uint64_t *value);

/* waits.c */
/* Counts the threads, and adds to the script's @text. */
void profile_prepare_waits(struct profiler *p, struct buffer *text);
/* Once the probes are live. */
void profile_find_sleepers(struct profiler *p);
/* Returns 0 or a negative errno. */
int profile_collect_waits(struct profiler *p);

#endif
