// SPDX-License-Identifier: GPL-2.0
/* Reports all that a session missed. -w does not hide it: the results depend on it. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "host/kernel/kernel.h"
#include "run/live.h"

#define SILENCED_LISTED 5

struct loss {
	const char *cause; /* one word, for tables, JSON and metrics */
	const char *text; /* or NULL, if only a language's hints can say it */
	bool only_verbose;
};

/* clang-format off */
static const struct loss skips[SONDE_SKIP_CAUSES] = {
	[SONDE_SKIP_REENTRY] = { "reentry",
		.text = "they fired inside a handler; leave out the functions that handlers use (-v names the probes)" },
	[SONDE_SKIP_LOCK] = { .cause = "lock" },
	[SONDE_SKIP_IDLE] = { "idle",
		.text = "they fired on an idle CPU, where no handler may run; leave out the idle loop's functions (-v names the probes)" },
	[SONDE_SKIP_NO_MEMORY] = { "memory",
		.text = "a CPU came online and there was no memory for its share; raise max_memory_mb" },
	[SONDE_SKIP_RETURN] = { .cause = "return" },
	[SONDE_SKIP_KPROBE] = { "kprobe",
		.text = "a kprobe fired inside another; probe fewer functions (-v names the probes)" },
	[SONDE_SKIP_WORK] = { .cause = "work" },
	[SONDE_SKIP_UNPRIVILEGED] = { "member",
		.text = "they fired inside a handler of an unprivileged user's session; 'sonde status' lists those" },
};

static const struct loss losses[SONDE_COUNTS] = {
	[SONDE_COUNT_RING_FULL] = { .cause = "buffer" },
	[SONDE_COUNT_REPORT_FULL] = { .cause = "report" },
	[SONDE_COUNT_RING_BUSY] = { .cause = "sample" },
	[SONDE_COUNT_ARRAY_FULL] = { .cause = "array" },
	[SONDE_COUNT_TIMER_LATE] = { "late", .only_verbose = true,
		.text = "timer periods passed without a hit: the timer was late; use a longer period" },
	[SONDE_COUNT_THROTTLED] = { "throttled",
		.text = "times the kernel paused a perf event that fired too often; use a longer period, or raise kernel.perf_event_max_sample_rate" },
	[SONDE_COUNT_MAPPING_LOST] = { .cause = "mappings" },
	[SONDE_COUNT_STRING_CUT] = { .cause = "string" },
	[SONDE_COUNT_OVERWRITTEN] = { .cause = "overwritten" },
};
/* clang-format on */

/* Why hits may be missing without having been counted. */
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

static void report_unnamed_frames(struct diag *diag,
				  const struct resolver *names)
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

/* Without -v, only what the user can do something about is reported. */
void report_stacks(const struct live *live)
{
	/* A joined session's unwind loader is in the tool that loaded it. */
	const struct unwind_loader *loader =
		live->joined ? NULL : &live->unwind_loader;
	const struct language_hints *hints = live_hints(live);
	const __u64 *counts = live->session.status.counts;
	struct diag *diag = live->diag;
	unsigned long long waiting = counts[SONDE_COUNT_NO_TABLE];
	bool full = waiting && loader && loader->unloaded;

	report_unnamed_frames(diag, &live->printer.resolver);
	if (waiting && !loader)
		fprintf(diag->out,
			"WARNING: %llu stacks lacked an unwind table: they came just after their file was first mapped, or the session's helper has gone, or %s is too small\n",
			waiting, hints->unwind_size);
	if (full)
		fprintf(diag->out,
			"WARNING: %llu stacks lacked an unwind table: the pool had no room for %u file%s; raise it with %s=%lu%s\n",
			waiting, loader->unloaded,
			loader->unloaded == 1 ? "" : "s", hints->unwind_size,
			(loader->pool + 2 * loader->unloaded_bytes) / 1024,
			hints->unwind_size_unit);
	if (!live->options->verbose || !loader)
		return;
	report_count(
		diag->out, full ? 0 : waiting,
		"stacks lacked an unwind table: they came just after their file was first mapped; a command's own files are read beforehand");
	report_count(
		diag->out, counts[SONDE_COUNT_STACK_BROKEN] - waiting,
		"stacks are broken: they lead through code that has neither CFI nor frame pointers, or through memory that is paged out");
	if (counts[SONDE_COUNT_STACK_CUT])
		fprintf(diag->out,
			"WARNING: %llu stacks were cut short; raise %s=N\n",
			counts[SONDE_COUNT_STACK_CUT], hints->user_stack_depth);
	if (loader->pool)
		fprintf(diag->out, "Unwind tables: %u, in %lu of %lu KiB.\n",
			loader->tables, (loader->used + 1023) / 1024,
			loader->pool / 1024);
}

static unsigned long long report_skips(FILE *out, const struct live *live)
{
	const __u64 *skipped = live->session.status.skipped;
	unsigned long long total = 0;

	for (int i = 0; i < SONDE_SKIP_CAUSES; i++) {
		const char *text =
			live_hints(live)->skipped[i] ?:
				skips[i].text	     ?:
				"for a cause that this tool does not know";

		total += skipped[i];
		if (skipped[i])
			fprintf(out, "WARNING: %llu hits were skipped: %s\n",
				skipped[i], text);
	}
	return total;
}

static void report_counts(FILE *out, const struct live *live)
{
	for (int i = 0; i < SONDE_COUNTS; i++) {
		const char *text = live_hints(live)->lost[i] ?: losses[i].text;

		if (text && (live->options->verbose || !losses[i].only_verbose))
			report_count(out, live->session.status.counts[i], text);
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

static void report_overload(struct diag *diag, const struct live *live)
{
	const struct session *session = &live->session;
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
		live_hints(live)->no_overload_guard);
}

static void add_loss(struct losses *all, const char *cause, uint64_t count)
{
	all->items[all->count++] = (struct loss_count){ cause, count };
}

struct losses count_losses(struct session *session)
{
	const struct sonde_status *status = &session->status;
	struct losses all = {};
	uint64_t other = 0;

	for (int i = 0; i < SONDE_SKIP_CAUSES; i++) {
		if (skips[i].cause)
			add_loss(&all, skips[i].cause, status->skipped[i]);
		else
			other += status->skipped[i];
	}
	for (int i = 0; i < SONDE_COUNTS; i++)
		if (losses[i].cause && !losses[i].only_verbose)
			add_loss(&all, losses[i].cause, status->counts[i]);
	add_loss(&all, "variable", session_variable_drops(session));
	add_loss(&all, "error", status->errors);
	add_loss(&all, "silenced", __builtin_popcount(status->silenced));
	add_loss(&all, "other", other);
	return all;
}

const char *losses_text(struct arena *arena, struct session *session)
{
	struct losses all = count_losses(session);
	struct buffer list = {};

	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].count)
			buffer_printf(arena, &list, "%s%s=%" PRIu64,
				      list.length ? "," : "",
				      all.items[i].cause, all.items[i].count);
	return list.length ? list.data : "-";
}

static void report_silence(FILE *out, struct session *session,
			   enum sonde_silence cause)
{
	const struct sonde_probe_status *probes;
	unsigned int count = 0;

	if (!(session->status.silenced & 1u << cause))
		return;
	fprintf(out, "WARNING: an unknown number of hits is missing: %s\n",
		silences[cause]);
	probes = session_probes(session);
	for (uint32_t i = 0; probes && i < probe_count(session); i++)
		if (probes[i].silenced == cause && ++count <= SILENCED_LISTED)
			fprintf(out, "  %s\n",
				session->program->probes[i].name);
	if (count > SILENCED_LISTED)
		fprintf(out, "  and %u more probes\n", count - SILENCED_LISTED);
}

void report_drops(struct live *live)
{
	const struct language *language = live->options->language;

	if (language->report_drops)
		language->report_drops(live->diag, &live->session,
				       &live->drops);
}

void report_end(struct live *live)
{
	struct session *session = &live->session;
	const struct sonde_status *status = &session->status;
	const __u64 *counts = status->counts;
	struct diag *diag = live->diag;
	unsigned long long skipped;

	report_drops(live);
	skipped = report_skips(diag->out, live);
	report_counts(diag->out, live);
	for (int i = SONDE_SILENCE_NONE + 1; i < SONDE_SILENCES; i++)
		report_silence(diag->out, session, i);
	report_count(diag->out, status->probes_gone,
		     "probes are gone: their kernel module was unloaded");
	if (session_suppresses_errors(session))
		report_count(diag->out, status->errors,
			     "errors in handlers were suppressed");
	else if (status->errors > SONDE_KEPT_ERRORS)
		report_count(diag->out, status->errors - SONDE_KEPT_ERRORS,
			     "more errors are not shown");
	if (status->stop_cause == SONDE_STOP_SKIPPED)
		diag_fail(diag, "-D MAXSKIPPED=N lets it go on",
			  "the session ended early, on passing MAXSKIPPED (%u)",
			  session->load.limits.maxskipped);
	if (status->stop_cause == SONDE_STOP_ALL)
		diag_error(diag, NOWHERE,
			   "the session was cut short by 'sonde stop --all'");
	if (status->stop_cause == SONDE_STOP_OVERLOAD)
		report_overload(diag, live);
	if (!live->options->verbose)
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
