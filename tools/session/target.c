// SPDX-License-Identifier: GPL-2.0
/* Fits a session's limits to its target and to the processes that exist. */
#include "session/target.h"

#include "host/process/threads.h"

#define MOST_REPORT (4u << 20)

static bool has_probe_with(const struct program *program, uint16_t flags)
{
	const struct sonde_probe_desc *probes =
		program_table(program, SONDE_TABLE_PROBES);

	for (uint32_t i = 0; i < program->tables[SONDE_TABLE_PROBES].count; i++)
		if ((probes[i].flags & flags) == flags)
			return true;
	return false;
}

static bool asks_about_family(const struct program *program)
{
	return program->uses & SONDE_USES_FAMILY ||
	       has_probe_with(program, SONDE_PROBE_DESCENDANTS);
}

/* process.begin fires for every existing process before the report ring is read. */
static uint64_t bytes_at_start(const struct program *program)
{
	struct thread_list tasks = {};
	struct arena arena = {};

	if (has_probe_with(program, SONDE_PROBE_EXISTING | SONDE_PROBE_THREADS))
		threads_of_host(&arena, &tasks);
	else if (has_probe_with(program, SONDE_PROBE_EXISTING))
		processes_of_host(&arena, &tasks);
	arena_free(&arena);
	return (uint64_t)tasks.tids.count * program->record_bytes;
}

void target_fit_limits(struct sonde_limits *limits,
		       const struct program *program,
		       const struct settings *settings, pid_t target)
{
	uint64_t wanted;

	if (asks_about_family(program))
		limits->family = target;
	if (settings->given[SETTING_REPORT_KB])
		return;
	wanted = 2 * bytes_at_start(program);
	while (limits->report_bytes < wanted &&
	       limits->report_bytes < MOST_REPORT)
		limits->report_bytes *= 2;
}
