// SPDX-License-Identifier: GPL-2.0
/*
 * Loads a program. Sizes that the user did not give start out generous. If the
 * module cannot afford them, it says by how much, and the load is tried again.
 */
#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#include "host/process/threads.h"
#include "run/live.h"
#include "session/metadata.h"

#define MOST_REPORT_AT_START (4u << 20)

static struct sonde_limits limits_for(const struct live *live,
				      const struct program *program)
{
	const struct run_options *options = live->options;
	struct sonde_limits limits =
		settings_for_module(&options->settings, program);

	if (options->suppress_errors)
		limits.maxerrors = limits.maxskipped = UINT32_MAX;
	/* Room for the last whole report, as well as for what the end probes print. */
	if (options->name && !options->settings.given[SETTING_REPORT_KB])
		limits.report_bytes *= 2;
	limits.unwind_bytes = live->unwind_loader.pool;
	return limits;
}

static bool has_probe_with(const struct program *program, uint16_t flags)
{
	const struct sonde_probe_desc *probes =
		program_table(program, SONDE_TABLE_PROBES);

	for (uint32_t i = 0; i < program->tables[SONDE_TABLE_PROBES].count; i++)
		if ((probes[i].flags & flags) == flags)
			return true;
	return false;
}

/* process.begin fires for every existing process before the report ring is read. */
static void make_room_for_start(struct sonde_limits *limits,
				const struct program *program)
{
	struct thread_list tasks = {};
	struct arena arena = {};
	uint64_t wanted;

	if (has_probe_with(program, SONDE_PROBE_EXISTING | SONDE_PROBE_THREADS))
		threads_of_host(&arena, &tasks);
	else if (has_probe_with(program, SONDE_PROBE_EXISTING))
		processes_of_host(&arena, &tasks);
	arena_free(&arena);
	wanted = 2ull * tasks.tids.count * program->record_bytes;
	while (limits->report_bytes < MIN(wanted, MOST_REPORT_AT_START))
		limits->report_bytes *= 2;
}

static void fill_request(struct live *live, const struct program *program,
			 struct sonde_load *request)
{
	const struct run_options *options = live->options;
	struct metadata metadata = { .language = options->language->id,
				     .program = *program,
				     .settings = options->settings };
	struct arena *arena = &live->session.arena;
	pid_t target = live->child.pid ?: options->target;
	struct buffer bytes;

	kmodules_update(arena, &metadata.modules, KMODULES_PATH);
	bytes = metadata_write(arena, &metadata, options->name);
	*request = (struct sonde_load){
		.limits = limits_for(live, program),
		.metadata = { (uintptr_t)bytes.data, bytes.length },
		.duration = options->timeout_ms * 1000000,
	};
	if (program->uses & SONDE_USES_FAMILY ||
	    has_probe_with(program, SONDE_PROBE_DESCENDANTS))
		request->limits.family = target;
	if (!options->settings.given[SETTING_REPORT_KB])
		make_room_for_start(&request->limits, program);
	request->sampling.cgroup = live->cgroup;
	request->sampling.process = target;
	snprintf(request->sampling.cpus, sizeof(request->sampling.cpus), "%s",
		 options->settings.sample_cpus ?: "");
	if (options->settings.given[SETTING_STP_NO_OVERLOAD])
		request->flags = SONDE_LOAD_NO_OVERLOAD;
	snprintf(request->name, sizeof(request->name), "%s",
		 options->name ?: "");
	snprintf(request->recording, sizeof(request->recording), "%s",
		 options->recording ?: "");
	snprintf(request->label, sizeof(request->label), "%s",
		 live->label ?: "sonde profile");
}

static uint64_t report_ring_bytes(const struct live *live,
				  struct program program,
				  const struct program_size *size)
{
	program.report_bytes = size->report_bytes;
	return limits_for(live, &program).report_bytes;
}

/* How much more memory @size takes than the program's smallest size. */
static uint64_t growth_of(const struct live *live,
			  const struct program *program,
			  const struct program_size *size)
{
	const struct program_size *least =
		&program->sizes[program->size_count - 1];

	return size->growth.shared +
	       size->growth.per_cpu * sysconf(_SC_NPROCESSORS_ONLN) +
	       report_ring_bytes(live, *program, size) -
	       report_ring_bytes(live, *program, least);
}

/* After a load that was too large: whether a smaller one is worth a try. */
static bool shrink(struct live *live, const struct program *program,
		   const struct program_size **size)
{
	const struct sonde_load *load = &live->session.load;
	const struct sonde_estimate *estimate = &load->estimate;
	uint64_t room = MIN(estimate->allowed, estimate->available), left = 0,
		 arrays;

	if (!load->optional)
		return unwind_loader_shrink(&live->unwind_loader, estimate);
	if (estimate->total > room && estimate->total - room < load->optional)
		left = load->optional - (estimate->total - room);
	/* The arrays and the unwind tables get half each, plus what the other leaves. */
	arrays = left -
		 MIN(unwind_loader_optional(&live->unwind_loader), left / 2);
	while (growth_of(live, program, *size) > arrays)
		++*size;
	unwind_loader_limit(&live->unwind_loader,
			    left - growth_of(live, program, *size));
	return true;
}

int live_load(struct live *live, const struct program *program)
{
	const struct program_size *size = program->sizes;
	const struct run_options *options = live->options;
	struct session *session = &live->session;
	int error;

	if (report_forbidden_target(live->diag, session, options->target,
				    live->child.path))
		return -1;
	live->unwind_loader.cgroup = options->cgroup;
	unwind_loader_plan(&live->unwind_loader, program, &options->settings,
			   &live->child, options->target);
	do {
		const struct program *sized =
			program_resize(&session->arena, program, size);
		struct sonde_load request;

		fill_request(live, sized, &request);
		request.optional = growth_of(live, program, size) +
				   unwind_loader_optional(&live->unwind_loader);
		error = session_load(session, sized, &request);
	} while ((error == -EDQUOT || error == -ENOMEM) &&
		 shrink(live, program, &size));
	if (error)
		report_load_error(live, -error);
	else if (options->verbose)
		report_loaded(live->diag, session);
	return error ? -1 : 0;
}
