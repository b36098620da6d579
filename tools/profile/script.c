// SPDX-License-Identifier: GPL-2.0
/* Puts together and compiles the script that a profile runs. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/embed.h"
#include "profile/command.h"

EMBED(profile_stp, "tools/profile/on_cpu.stp");
EMBED(profile_off_cpu_stp, "tools/profile/off_cpu.stp");

/* Kernel stacks are short, and a row has room for the longest. */
#define KERNEL_FRAMES 64
#define ROW_OVERHEAD 80
/* With unwind tables and mappings, a single target stays within 16 MiB. */
#define STACK_BYTES (9 << 20)
#define OFF_CPU_STACK_BYTES (7 << 19) /* twice over */
/* Beyond the threads that there are at the start. */
#define SPARE_THREADS 8192
#define SPARE_OLD_THREADS 1024
#define PF_KTHREAD "0x200000"

/* Until its exec, the command is a copy of this tool. */
#define COMMAND_CHOSEN                                       \
	"global launched\n"                                  \
	"probe %s { if (pid() == target()) launched = 1 }\n" \
	"function chosen() { return launched && in_family(target()) }\n"

#define COUNT_HERE \
	"function count_here(weight) { count(process_name(), %s, ubacktrace(), weight) }\n"

/* On the whole host, idle CPUs and kernel threads that await work are noise. */
static const char *condition(const struct profiler *p)
{
	const struct profile_flags *flags = &p->flags;

	if (flags->run.target)
		return "pid() == target()";
	if (flags->at || p->unprivileged)
		return "1";
	if (flags->off_cpu)
		return "!(@cast(task_current(), \"task_struct\")->flags & " PF_KTHREAD
		       ")";
	return "task_tid(task_current())";
}

static void add_chosen(struct profiler *p, struct buffer *text)
{
	struct arena *arena = &p->tool->arena;

	if (p->flags.command) {
		buffer_printf(arena, text, COMMAND_CHOSEN,
			      p->unprivileged ?
				      "process.begin" :
				      "kernel.trace(\"sched_process_exec\")");
		return;
	}
	buffer_printf(arena, text, "function chosen() { return %s",
		      condition(p));
	if (p->flags.run.cgroup)
		buffer_printf(arena, text, " && in_cgroup(%" PRIu64 ")",
			      p->flags.run.cgroup_id);
	buffer_puts(arena, text, " }\n");
}

/* It is listed first, so that an error quotes the user's text and not our script. */
static const char *find_point(struct profiler *p, const struct environment *env)
{
	struct arena *arena = &p->tool->arena;
	struct diag *diag = &p->tool->diag;
	struct run_options listing = p->flags.run;
	const char *point;

	if (!p->flags.at)
		return arena_printf(arena, "timer.profile.freq.hz(%u)",
				    p->flags.hz);
	point = expand_probe_shorthand(arena, p->flags.at);
	listing.script = source_from_text(arena, "--at", point, strlen(point));
	listing.quiet = true;
	if (!listing.language->list(p->tool, &listing, env))
		return point;
	if (!diag->errors)
		diag_error(diag, NOWHERE, "--at: nothing matches %s", point);
	diag_hint(
		diag,
		"--at takes a kernel FUNCTION, PATH:FUNCTION, or a probe point that 'sonde list' shows");
	return NULL;
}

static void choose_limits(struct profile_flags *flags)
{
	struct settings *settings = &flags->run.settings;
	size_t row = (flags->depth + KERNEL_FRAMES) * sizeof(uint64_t) +
		     ROW_OVERHEAD;

	settings->kernel_frames = KERNEL_FRAMES;
	if (!settings->given[SETTING_MAXMAPENTRIES])
		settings_set(settings, SETTING_MAXMAPENTRIES,
			     (flags->off_cpu ? OFF_CPU_STACK_BYTES :
					       STACK_BYTES) /
				     row);
}

/* The script takes the sizes of its arrays of threads as $1 and $2. */
static void pass_thread_counts(struct profiler *p)
{
	struct run_options *run = &p->flags.run;
	struct arena *arena = &p->tool->arena;

	vec_push(
		arena, &run->args,
		arena_printf(arena, "%zu",
			     MAX(p->threads + SPARE_THREADS,
				 run->settings.values[SETTING_MAXMAPENTRIES])));
	vec_push(arena, &run->args,
		 arena_printf(arena, "%zu", p->threads + SPARE_OLD_THREADS));
}

const struct program *profile_compile(struct profiler *p,
				      const struct environment *env)
{
	struct run_options *run = &p->flags.run;
	struct arena *arena = &p->tool->arena;
	struct buffer text = {};
	const char *point;

	choose_limits(&p->flags);
	buffer_puts(arena, &text, profile_stp);
	add_chosen(p, &text);
	buffer_printf(arena, &text, COUNT_HERE,
		      p->unprivileged ? "\"\"" : "backtrace()");
	if (p->flags.off_cpu) {
		profile_prepare_waits(p, &text);
		pass_thread_counts(p);
		buffer_puts(arena, &text, profile_off_cpu_stp);
	} else {
		point = find_point(p, env);
		if (!point)
			return NULL;
		buffer_printf(arena, &text,
			      "probe %s\n{ if (chosen()) count_here(1) }\n",
			      point);
	}
	run->script =
		source_from_text(arena, "<profile>", text.data, text.length);
	return run->language->compile(p->tool, run, env);
}
