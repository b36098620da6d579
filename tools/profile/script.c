// SPDX-License-Identifier: GPL-2.0
/* The script that a profile runs. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/embed.h"
#include "lang/stap/stap.h"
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

	if (flags->common.target)
		return "pid() == target()";
	if (flags->at || p->member)
		return "1";
	if (flags->off_cpu)
		return "!(@cast(task_current(), \"task_struct\")->flags & " PF_KTHREAD
		       ")";
	return "task_tid(task_current())";
}

static void add_chosen(struct profiler *p, struct buffer *text)
{
	struct arena *arena = &p->cli->arena;

	if (p->flags.command) {
		buffer_printf(arena, text, COMMAND_CHOSEN,
			      p->member ?
				      "process.begin" :
				      "kernel.trace(\"sched_process_exec\")");
		return;
	}
	buffer_printf(arena, text, "function chosen() { return %s",
		      condition(p));
	if (p->flags.cgroup)
		buffer_printf(arena, text, " && in_cgroup(%" PRIu64 ")",
			      p->cgroup_id);
	buffer_puts(arena, text, " }\n");
}

/* Listing it first puts a mistake in the user's words, not in our script. */
static const char *find_point(struct profiler *p, struct stap_options options)
{
	struct arena *arena = &p->cli->arena;
	struct diag *diag = &p->cli->diag;
	struct site_list list = {};
	const char *point;

	if (!p->flags.at)
		return arena_printf(arena, "timer.profile.freq.hz(%u)",
				    p->flags.hz);
	point = spell_out_point(arena, p->flags.at);
	options.script = source_from_text(arena, "--at", point, strlen(point));
	if (!stap_list(arena, diag, &options, &list) && list.count)
		return point;
	if (!diag->errors)
		diag_error(diag, NOWHERE, "--at: nothing matches %s", point);
	diag_hint(
		diag,
		"--at takes a kernel FUNCTION, PATH:FUNCTION, or a probe point that 'sonde list' shows");
	return NULL;
}

static struct program_limits choose_limits(const struct profile_flags *flags)
{
	const struct settings *settings = &flags->common.settings;
	struct program_limits limits = settings_for_compiler(settings);
	size_t row = (flags->depth + KERNEL_FRAMES) * sizeof(uint64_t) +
		     ROW_OVERHEAD;

	limits.kernel_frames = KERNEL_FRAMES;
	if (!settings->given[SETTING_MAXMAPENTRIES])
		limits.maxmapentries =
			(flags->off_cpu ? OFF_CPU_STACK_BYTES : STACK_BYTES) /
			row;
	return limits;
}

static void set_thread_counts(struct profiler *p, struct stap_options *options)
{
	struct arena *arena = &p->cli->arena;
	const char **args = arena_array(arena, const char *, 2);

	args[0] = arena_printf(arena, "%zu",
			       MAX(p->threads + SPARE_THREADS,
				   options->limits.maxmapentries));
	args[1] = arena_printf(arena, "%zu", p->threads + SPARE_OLD_THREADS);
	options->args = args;
	options->arg_count = 2;
}

const struct program *profile_compile(struct profiler *p,
				      struct stap_options *options)
{
	struct arena *arena = &p->cli->arena;
	struct buffer text = {};
	const char *point;

	options->limits = choose_limits(&p->flags);
	buffer_puts(arena, &text, profile_stp);
	add_chosen(p, &text);
	buffer_printf(arena, &text, COUNT_HERE,
		      p->member ? "\"\"" : "backtrace()");
	if (p->flags.off_cpu) {
		set_thread_counts(p, options);
		buffer_puts(arena, &text, profile_off_cpu_stp);
	} else {
		point = find_point(p, *options);
		if (!point)
			return NULL;
		buffer_printf(arena, &text,
			      "probe %s\n{ if (chosen()) count_here(1) }\n",
			      point);
	}
	options->script =
		source_from_text(arena, "<profile>", text.data, text.length);
	return stap_compile(arena, &p->cli->diag, options);
}
