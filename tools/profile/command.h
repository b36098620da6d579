/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of sonde profile. Those that can fail report it and return -1. */
#ifndef SONDE_PROFILE_COMMAND_H
#define SONDE_PROFILE_COMMAND_H

#include "base/atomic_file.h"
#include "cli/cli.h"
#include "profile/tree.h"
#include "run/live.h"

struct profile_output {
	const char *name; /* as given */
	struct atomic_file file; /* its path is NULL for stdout */
	profile_writer *write;
};

struct profile_flags {
	struct flags common; /* with the pid, the duration and the limits */
	char **command;
	const char *cgroup;
	const char *at;
	bool off_cpu;
	uint32_t hz; /* 0 with either of those two */
	uint32_t depth;
	VEC(struct profile_output) outputs;
};

struct profiler {
	struct cli *cli;
	struct profile_flags flags;
	struct live live;
	struct profile profile;
	uint64_t cgroup_id;
	int target_fd; /* a pidfd, or -1 */
	/* By the kernel's monotonic clock. */
	uint64_t began_ns;
	uint64_t ended_ns;
	uint64_t shown_ns; /* when the progress was, if it is on the terminal */
	bool collected;
	bool member; /* of the group, and so without the kernel */

	/* For --off-cpu. */
	size_t threads; /* of the target, before the start */
	VEC(pid_t) sleepers; /* just after it */

	struct known_frame *known_frames;
	VEC(uint32_t) stack;
};

/* profile_flags.c */
int profile_parse(struct cli *cli, struct profile_flags *flags, int argc,
		  char **argv);
void profile_help(void);

/* profile_files.c */
int profile_add_output(struct cli *cli, struct profile_flags *flags,
		       const char *name);
int profile_check_outputs(struct cli *cli, struct profile_flags *flags);
int profile_write_outputs(struct profiler *p);

/* profile_script.c */
const struct program *profile_compile(struct profiler *p,
				      struct stap_options *options);

/* profile_collect.c; these return 0 or a negative errno. */
int profile_take_record(struct profiler *p, const struct sonde_record *record);
int profile_collect(struct profiler *p);
void profile_count(struct profiler *p, const char *process,
		   const struct sonde_stack *kernel,
		   const struct sonde_stack *user, uint64_t weight);
/* The value of a counter with no keys. */
int profile_read_counter(struct profiler *p, const char *name, uint64_t *value);

/* profile_waits.c */
/* Before the script is compiled. */
void profile_prepare_waits(struct profiler *p, struct stap_options *options);
/* Once the probes are live. */
void profile_find_sleepers(struct profiler *p);
/* Returns 0 or a negative errno. */
int profile_collect_waits(struct profiler *p);

#endif
