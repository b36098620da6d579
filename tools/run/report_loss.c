// SPDX-License-Identifier: GPL-2.0
/* All that a session missed. -w does not hide it: the results depend on it. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "cli/cli.h"
#include "host/kernel/kernel.h"
#include "lang/d/drops.h"
#include "run/report.h"

#define DROPPED "records of output were dropped: "
#define SILENCED_LISTED 5

struct loss {
	const char *word; /* for a table */
	const char *text;
	bool minor;
};

static const struct loss skips[SONDE_SKIP_CAUSES] = {
	[SONDE_SKIP_REENTRY] = { "reentry",
				 "they fired inside a handler; leave out the functions that handlers use (-v names the probes)",
				 false },
	[SONDE_SKIP_LOCK] = { "lock",
			      "a global stayed locked for too long; count with <<< or ++, which never wait, or shorten the handler that holds it",
			      false },
	[SONDE_SKIP_IDLE] = { "idle",
			      "they fired on an idle CPU, where no handler may run; leave out the idle loop's functions (-v names the probes)",
			      false },
	[SONDE_SKIP_NO_MEMORY] = { "memory",
				   "a CPU came online and there was no memory for its share; raise max_memory_mb",
				   false },
	[SONDE_SKIP_RETURN] = { "return",
				"too many calls were waiting to return; raise .maxactive(N) or -D KRETACTIVE=N (but a thread can await only 64 returns of user functions)",
				false },
	[SONDE_SKIP_KPROBE] = { "kprobe",
				"a kprobe fired inside another; probe fewer functions (-v names the probes)",
				false },
	[SONDE_SKIP_WORK] = { "work",
			      "earlier handlers of the same event or interrupt, in this session or another, did all the work that one hit may do; leave long work to a timer or an end probe, and see 'sonde status'",
			      false },
	[SONDE_SKIP_UNPRIVILEGED] = { "member",
				      "they fired inside a handler of a group member's session; 'sonde status' lists those",
				      false },
};

static const struct loss losses[SONDE_COUNTS] = {
	[SONDE_COUNT_RING_FULL] = { "buffer",
				    DROPPED
				    "a CPU's buffer was full; raise it with -s MEGABYTES or -D BUFFER_KB=N",
				    false },
	[SONDE_COUNT_REPORT_FULL] = { "report",
				      DROPPED
				      "the report buffer was full; raise it with -D REPORT_KB=N",
				      false },
	[SONDE_COUNT_RING_BUSY] = { "sample",
				    DROPPED
				    "a sample interrupted a handler that was printing; count in an array instead",
				    false },
	[SONDE_COUNT_ARRAY_FULL] = { "array",
				     "updates were lost: an array was full; raise -D MAXMAPENTRIES=N",
				     false },
	[SONDE_COUNT_TIMER_LATE] = { "late",
				     "timer periods passed without a hit: the timer was late; use a longer period",
				     true },
	[SONDE_COUNT_THROTTLED] = { "throttled",
				    "times the kernel paused a perf event that fired too often; use a longer period, or raise kernel.perf_event_max_sample_rate",
				    false },
	[SONDE_COUNT_MAPPING_LOST] = { "mappings",
				       "mappings found no room, so their frames have no names; raise -D MAXMAPPINGS=N and -D MAXFILES=N",
				       false },
	[SONDE_COUNT_STRING_CUT] = { "string",
				     "strings were cut short, and may look alike; raise -D MAXSTRINGLEN=N",
				     false },
	[SONDE_COUNT_OVERWRITTEN] = { "overwritten",
				      "records of output were overwritten by newer ones while no tool was attached; raise -s MEGABYTES, or -D REPORT_KB=N for reports",
				      false },
};

static const char *const silences[SONDE_SILENCES] = {
	[SONDE_SILENCE_KPROBES] =
		"kprobes were switched off during the session, in /sys/kernel/debug/kprobes/enabled",
	[SONDE_SILENCE_FTRACE] =
		"ftrace shut itself down during the session; the kernel's log says why",
	[SONDE_SILENCE_LIVE_PATCH] =
		"a live patch replaced a function during the session, and a probe lies inside it",
	[SONDE_SILENCE_COUNTER] =
		"a CPU came online or into the target's use during the session, and the kernel had no perf counter for it",
};

/* Where D has other words. "" is for the drops, which are told as they come. */
static const char *const d_skips[SONDE_SKIP_CAUSES] = {
	[SONDE_SKIP_LOCK] =
		"a variable stayed locked for too long; count in an aggregation, which never waits",
	[SONDE_SKIP_RETURN] =
		"too many calls were waiting to return; raise -x kretactive=N (but a thread can await only 64 returns of user functions)",
	[SONDE_SKIP_WORK] =
		"earlier clauses of the same event or interrupt, in this session or another, did all the work that one hit may do; leave long work to a tick or END, and see 'sonde status'",
};

static const char *const d_losses[SONDE_COUNTS] = {
	[SONDE_COUNT_RING_FULL] = "",
	[SONDE_COUNT_REPORT_FULL] = "",
	[SONDE_COUNT_RING_BUSY] = "",
	[SONDE_COUNT_ARRAY_FULL] = "",
	[SONDE_COUNT_MAPPING_LOST] =
		"mappings found no room, so their frames have no names; raise -x maxmappings=N and -x maxfiles=N",
	[SONDE_COUNT_STRING_CUT] =
		"strings were cut short, and may look alike; raise -x strsize=SIZE",
	[SONDE_COUNT_OVERWRITTEN] =
		"records of output were overwritten by newer ones while no tool was attached; raise -x bufsize=SIZE, or -x reportsize=SIZE for BEGIN, END and printa()",
};

static uint32_t probe_count(const struct session *session)
{
	return session->program->tables[SONDE_TABLE_PROBES].count;
}

static const char *why_left_out(const struct sonde_probe_status *probe)
{
	if (probe->hazard)
		return sonde_hazard_text(probe->hazard);
	return probe->error == ENOENT ? "it has no ftrace site" :
					strerror((int)probe->error);
}

void report_left_out(struct diag *diag, struct session *session, bool verbose)
{
	const struct sonde_probe_status *probes = session_probes(session);
	unsigned int count = 0;

	for (uint32_t i = 0; probes && i < probe_count(session); i++) {
		if (probes[i].state != SONDE_PROBE_LEFT_OUT)
			continue;
		count++;
		if (verbose)
			fprintf(diag->out, "left out %s: %s\n",
				session->program->probes[i].name,
				why_left_out(&probes[i]));
	}
	if (count)
		fprintf(diag->out,
			"WARNING: %u of %u probes were left out: they match a wildcard, and are unsafe or cannot be attached%s\n",
			count, probe_count(session),
			verbose ? "" : " (-v lists them)");
}

void report_names(struct diag *diag, const struct resolver *names)
{
	if (names->kernel_hidden)
		fputs("WARNING: kernel frames have no names, since /proc/kallsyms gives none; " KERNEL_KPTR_HINT
		      "\n",
		      diag->out);
	if (names->changed_files)
		fprintf(diag->out,
			"WARNING: frames marked [changed] have no names: %u files were written to after they ran\n",
			names->changed_files);
	if (names->unreadable_files)
		fprintf(diag->out,
			"WARNING: frames marked [unknown] have no names: %u files could not be opened\n",
			names->unreadable_files);
}

static void report_count(FILE *out, unsigned long long count, const char *text)
{
	if (count)
		fprintf(out, "WARNING: %llu %s\n", count, text);
}

void report_stacks(struct diag *diag, const struct session *session,
		   const struct unwind_loader *unwind_loader, bool verbose)
{
	const struct program *program = session->program;
	const __u64 *counts = session->status.counts;
	unsigned long long waiting = counts[SONDE_COUNT_NO_TABLE];
	bool full = waiting && unwind_loader && unwind_loader->refused;

	if (waiting && !unwind_loader)
		fprintf(diag->out,
			"WARNING: %llu stacks lacked an unwind table: they came just after their file was first mapped, or the session's helper has gone, or %s is too small\n",
			waiting,
			in_words_of(program, "-D UNWIND_KB=N",
				    "-x unwindsize=SIZE"));
	if (full)
		fprintf(diag->out,
			"WARNING: %llu stacks lacked an unwind table: the pool had no room for %u file%s; raise it with %s=%lu%s\n",
			waiting, unwind_loader->refused,
			unwind_loader->refused == 1 ? "" : "s",
			in_words_of(program, "-D UNWIND_KB", "-x unwindsize"),
			(unwind_loader->pool +
			 2 * unwind_loader->refused_bytes) /
				1024,
			in_words_of(program, "", "k"));
	if (!verbose || !unwind_loader)
		return;
	report_count(
		diag->out, full ? 0 : waiting,
		"stacks lacked an unwind table: they came just after their file was first mapped; a command's own files are read beforehand");
	report_count(
		diag->out, counts[SONDE_COUNT_STACK_BROKEN] - waiting,
		"stacks are broken: they lead through code that has neither CFI nor frame pointers, or through memory that is paged out");
	report_count(
		diag->out, counts[SONDE_COUNT_STACK_CUT],
		in_words_of(program,
			    "stacks were cut short; raise -D MAXBACKTRACE=N",
			    "stacks were cut short; raise -x ustackframes=N"));
	if (unwind_loader->pool)
		fprintf(diag->out, "Unwind tables: %u, in %lu of %lu KiB.\n",
			unwind_loader->tables,
			(unwind_loader->used + 1023) / 1024,
			unwind_loader->pool / 1024);
}

static unsigned long long report_skips(FILE *out, const struct session *session)
{
	const __u64 *skipped = session->status.skipped;
	unsigned long long total = 0;

	for (int i = 0; i < SONDE_SKIP_CAUSES; i++) {
		const char *text =
			skips[i].text ?:
				"for a cause that this tool does not know";

		total += skipped[i];
		if (skipped[i])
			fprintf(out, "WARNING: %llu hits were skipped: %s\n",
				skipped[i],
				in_words_of(session->program, text,
					    d_skips[i] ?: text));
	}
	return total;
}

static void report_counts(FILE *out, const struct session *session,
			  bool verbose)
{
	for (int i = 0; i < SONDE_COUNTS; i++) {
		const char *text = in_words_of(session->program, losses[i].text,
					       d_losses[i] ?: losses[i].text);

		if (text && *text && (verbose || !losses[i].minor))
			report_count(out, session->status.counts[i], text);
	}
}

static void report_probes(FILE *out, struct session *session)
{
	const struct sonde_probe_status *probes = session_probes(session);
	unsigned long long time = 0;

	for (uint32_t i = 0; probes && i < probe_count(session); i++) {
		const char *name = session->program->probes[i].name;

		time += probes[i].time;
		if (probes[i].skipped)
			fprintf(out, "  %s: %llu handled, %llu skipped\n", name,
				probes[i].handled, probes[i].skipped);
		if (probes[i].state == SONDE_PROBE_GONE)
			fprintf(out, "  %s: gone with its module\n", name);
	}
	fprintf(out, "Time in probes and their hooks: about %.1f ms.\n",
		(double)time / 1e6);
}

void report_times(struct diag *diag, struct session *session)
{
	const struct sonde_probe_status *probes = session_probes(session);

	fputs("----- probe hit report:\n", diag->out);
	for (uint32_t i = 0; probes && i < probe_count(session); i++) {
		const struct program_probe *probe =
			&session->program->probes[i];

		if (!probes[i].handled || !probe->at.source)
			continue;
		fprintf(diag->out,
			"%s, (%s:%u:%u), hits: %llu, nsecs: %lluavg, index: %u\n",
			probe->name, probe->at.source->name,
			position_line(probe->at), position_column(probe->at),
			probes[i].handled, probes[i].time / probes[i].handled,
			i);
	}
}

static void report_overload(struct diag *diag, const struct session *session)
{
	const struct sonde_overload *over = &session->status.overload;
	const struct program_probe *probe =
		over->probe < probe_count(session) ?
			&session->program->probes[over->probe] :
			NULL;

	diag_error(
		diag, probe ? probe->at : NOWHERE,
		"the overload guard ended the session: tracing took %u%% of CPU %u for a second, and this session %u%%, most of all for %s",
		over->all_percent, over->cpu, over->percent,
		probe ? probe->name :
		over->probe == SONDE_FILTERED_HITS ?
			"what its hooks cost the rest of the host" :
			"following processes' mappings");
	diag_hint(diag, "probe something rarer, or do less in the handler");
	diag_hint(
		diag,
		"or accept the cost: raise the module's overload_percent (%u), or pass %s",
		session->info.overload_percent,
		in_words_of(session->program, "-DSTP_NO_OVERLOAD",
			    "-x nooverload"));
}

struct losses report_losses(struct session *session)
{
	const struct sonde_status *status = &session->status;
	struct losses all = {};
	uint64_t other = 0;

	for (int i = 0; i < SONDE_SKIP_CAUSES; i++) {
		if (skips[i].word)
			all.items[all.count++] =
				(struct lost){ skips[i].word,
					       status->skipped[i] };
		else
			other += status->skipped[i];
	}
	for (int i = 0; i < SONDE_COUNTS; i++)
		if (losses[i].text && !losses[i].minor)
			all.items[all.count++] =
				(struct lost){ losses[i].word,
					       status->counts[i] };
	all.items[all.count++] =
		(struct lost){ "variable", drops_of_variables(session) };
	all.items[all.count++] = (struct lost){ "error", status->errors };
	all.items[all.count++] =
		(struct lost){ "silenced",
			       __builtin_popcount(status->silenced) };
	all.items[all.count++] = (struct lost){ "other", other };
	return all;
}

const char *report_brief_losses(struct arena *arena, struct session *session)
{
	struct losses all = report_losses(session);
	struct buffer list = {};

	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].count)
			buffer_printf(arena, &list, "%s%s=%" PRIu64,
				      list.length ? "," : "", all.items[i].word,
				      all.items[i].count);
	return list.length ? list.data : "-";
}

static void report_silence(FILE *out, struct session *session,
			   enum sonde_silence cause, const char *text)
{
	const struct sonde_probe_status *probes;
	unsigned int count = 0;

	if (!(session->status.silenced & 1u << cause))
		return;
	fprintf(out, "WARNING: an unknown number of hits is missing: %s\n",
		text);
	probes = session_probes(session);
	for (uint32_t i = 0; probes && i < probe_count(session); i++)
		if (probes[i].silenced == cause && ++count <= SILENCED_LISTED)
			fprintf(out, "  %s\n",
				session->program->probes[i].name);
	if (count > SILENCED_LISTED)
		fprintf(out, "  and %u more probes\n", count - SILENCED_LISTED);
}

void report_end(struct diag *diag, struct session *session, bool verbose)
{
	const struct sonde_status *status = &session->status;
	const __u64 *counts = status->counts;
	unsigned long long skipped = report_skips(diag->out, session);

	report_counts(diag->out, session, verbose);
	for (int i = SONDE_SILENCE_NONE + 1; i < SONDE_SILENCES; i++)
		report_silence(diag->out, session, i, silences[i]);
	if (status->probes_gone)
		fprintf(diag->out,
			"WARNING: %u probes are gone: their kernel module was unloaded\n",
			status->probes_gone);
	if (session_suppresses_errors(session))
		report_count(diag->out, status->errors,
			     "errors in handlers were suppressed");
	else if (status->errors > SONDE_KEPT_ERRORS)
		fprintf(diag->out, "WARNING: %llu more errors are not shown\n",
			status->errors - SONDE_KEPT_ERRORS);
	if (status->stop_cause == SONDE_STOP_SKIPPED) {
		diag_error(
			diag, NOWHERE,
			"the session ended early, on passing MAXSKIPPED (%u)",
			session->load.limits.maxskipped);
		diag_hint(diag, "-D MAXSKIPPED=N lets it go on");
	}
	if (status->stop_cause == SONDE_STOP_ALL)
		diag_error(diag, NOWHERE,
			   "the session was cut short by 'sonde stop --all'");
	if (status->stop_cause == SONDE_STOP_OVERLOAD)
		report_overload(diag, session);
	if (!verbose)
		return;
	report_probes(diag->out, session);
	fprintf(diag->out,
		"Hits: %llu handled, %llu skipped. Records: %llu printed, %llu dropped.\n",
		status->handled, skipped, counts[SONDE_COUNT_PRINTED],
		counts[SONDE_COUNT_RING_FULL] +
			counts[SONDE_COUNT_REPORT_FULL] +
			counts[SONDE_COUNT_RING_BUSY]);
	if (counts[SONDE_COUNT_RECORDED])
		fprintf(diag->out, "Lines in the recording: %llu.\n",
			counts[SONDE_COUNT_RECORDED]);
}
