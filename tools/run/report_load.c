// SPDX-License-Identifier: GPL-2.0
/* Reports the memory estimate, and why the module rejected a session. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "run/client.h"
#include "session/version.h"

#define MIB (1024 * 1024)
#define LIBRARY_DEPTH 16
#define MAX_MEMORY_PARAMETER "/sys/module/sonde/parameters/max_memory_mb"

static unsigned long long bytes_of(const struct session *session,
				   const struct sonde_cost *cost)
{
	return cost->shared + cost->per_cpu * session->load.estimate.cpus;
}

static void print_item(FILE *out, const struct session *session,
		       const char *name, const struct sonde_cost *cost)
{
	fprintf(out, "  %-40s %12llu bytes", name, bytes_of(session, cost));
	if (cost->per_cpu)
		fprintf(out, " (%llu a CPU)", cost->per_cpu);
	fputc('\n', out);
}

static void print_estimate(FILE *out, const struct session *session)
{
	static const char *const items[SONDE_ESTIMATE_ITEMS] = {
		[SONDE_ESTIMATE_RINGS] = "output buffers",
		[SONDE_ESTIMATE_CODE] = "code and variables",
		[SONDE_ESTIMATE_PROBES] = "probes",
		[SONDE_ESTIMATE_MAPPINGS] = "mappings, for user stacks",
		[SONDE_ESTIMATE_UNWIND] = "unwind tables",
		[SONDE_ESTIMATE_METADATA] = "names and formats",
	};
	const struct program *program = session->program;
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);
	const struct sonde_estimate *estimate = &session->load.estimate;
	struct arena arena = {};

	fprintf(out, "Kernel memory, with %u CPU%s:\n", estimate->cpus,
		estimate->cpus == 1 ? "" : "s");
	for (size_t i = 0; i < program->tables[SONDE_TABLE_ARRAYS].count; i++) {
		const char *name = program->arrays[i].name;

		print_item(out, session,
			   arrays[i].columns ?
				   arena_printf(&arena, "array %s[%u]", name,
						arrays[i].rows) :
				   arena_printf(&arena, "global %s", name),
			   &session->array_costs[i]);
	}
	for (int i = 0; i < SONDE_ESTIMATE_ITEMS; i++)
		if (i != SONDE_ESTIMATE_ARRAYS &&
		    bytes_of(session, &estimate->items[i]))
			print_item(out, session, items[i] ?: "other",
				   &estimate->items[i]);
	fprintf(out, "%-42s %12llu bytes\n",
		arena_printf(&arena, "total (%.1f MiB)",
			     (double)estimate->total / MIB),
		estimate->total);
	arena_free(&arena);
}

void report_loaded(struct diag *diag, const struct session *session)
{
	uint32_t probes = session->program->tables[SONDE_TABLE_PROBES].count;

	fprintf(diag->out, "%u probe%s, %s.\n", probes, probes == 1 ? "" : "s",
		session->load.jited ?
			"compiled to native code" :
			"interpreted: the kernel's JIT is off (net.core.bpf_jit_enable)");
	print_estimate(diag->out, session);
}

static const char *hint_for_largest(const struct live *live)
{
	const char *const *hints = live->options->language->hints->memory;
	const struct session *session = &live->session;
	const struct sonde_cost *items = session->load.estimate.items;
	int largest = 0;

	for (int i = 1; i < SONDE_ESTIMATE_ITEMS; i++)
		if (hints[i] && bytes_of(session, &items[i]) >
					bytes_of(session, &items[largest]))
			largest = i;
	return hints[largest];
}

static void print_other_session(FILE *out, uint64_t before, const char *name,
				uint64_t bytes, const char *script)
{
	if (!before)
		fputs("Other sessions hold:\n", out);
	fprintf(out, "  %-20s %8.1f MiB  %s\n", name, (double)bytes / MIB,
		script);
}

/* Returns what they hold together. */
static uint64_t print_other_sessions(FILE *out, const struct session *session)
{
	/* A session whose load has failed is as new, and can list the others. */
	struct session device = { .fd = session->fd };
	uint64_t held = 0, taken = 0;
	struct sonde_session_info info = {};
	struct arena arena = {};
	uint32_t max_mb = 0;

	while (session_next(&device, &info)) {
		struct session other = {};

		if (!session_join(&device, &info, false, &other)) {
			print_other_session(out, held,
					    client_session_name(&arena, &info),
					    other.status.memory, info.label);
			held += other.status.memory;
		}
		session_close(&other);
	}
	arena_free(&arena);
	file_read_number(MAX_MEMORY_PARAMETER, &max_mb);
	if (max_mb && !session->info.unprivileged)
		taken = (uint64_t)max_mb * MIB - session->load.estimate.allowed;
	if (taken > held)
		print_other_session(out, held, "-", taken - held,
				    "(sessions that are starting or ending)");
	return MAX(taken, held);
}

static void report_too_large(const struct live *live, int error)
{
	const struct session *session = &live->session;
	struct diag *diag = live->diag;
	const struct sonde_estimate *estimate = &session->load.estimate;
	char cause[64] = "the kernel could not find them";
	uint64_t held;
	bool fits_alone;

	if (error == EDQUOT)
		snprintf(cause, sizeof(cause), "%s leaves it %.1f",
			 session->info.unprivileged ? "member_memory_mb" :
						      "max_memory_mb",
			 (double)estimate->allowed / MIB);
	else if (estimate->total > estimate->available)
		snprintf(cause, sizeof(cause), "the host can spare %.1f",
			 (double)estimate->available / MIB);
	diag_error(diag, NOWHERE, "this session needs %.1f MiB, and %s",
		   (double)estimate->total / MIB, cause);
	print_estimate(diag->out, session);
	held = print_other_sessions(diag->out, session);
	fits_alone = held &&
		     estimate->total <=
			     MIN(estimate->allowed, estimate->available) + held;
	if (fits_alone)
		diag_hint(diag, "end one of those with 'sonde stop NAME'");
	if (!fits_alone || estimate->total > held)
		diag_hint(diag, "%s%s", fits_alone ? "or " : "",
			  hint_for_largest(live));
	if (error == EDQUOT)
		diag_hint(
			diag,
			session->info.unprivileged ?
				"or have root raise that; all unprivileged users together get half of max_memory_mb" :
				"or raise the module's parameter max_memory_mb");
}

static struct position origin_of(const struct program *program, uint32_t index)
{
	const struct sonde_insn *insns =
		program_table(program, SONDE_TABLE_INSNS);

	return insns[index].origin < program->origin_count ?
		       program->origins[insns[index].origin] :
		       NOWHERE;
}

/* Moves @index to the first call of the function that it is in, if any. */
static bool find_caller(const struct program *program, uint32_t *index)
{
	const struct sonde_function_desc *functions =
		program_table(program, SONDE_TABLE_FUNCTIONS);
	const struct sonde_insn *insns =
		program_table(program, SONDE_TABLE_INSNS);
	const uint32_t *operand = program_table(program, SONDE_TABLE_OPERANDS);
	uint32_t function = 0, first = 0;

	while (first + functions[function].insns <= *index)
		first += functions[function++].insns;
	for (uint32_t i = 0; i < program->tables[SONDE_TABLE_INSNS].count;
	     operand += insns[i++].count) {
		if (insns[i].op == SONDE_OP_CALL && *operand == function &&
		    i - first >= functions[function].insns) {
			*index = i;
			return true;
		}
	}
	return false;
}

/* An instruction of the library is shown at the script's call that leads to it. */
static struct position position_in_script(const struct program *program,
					  uint32_t index)
{
	struct position at = origin_of(program, index);

	for (int depth = 0; depth < LIBRARY_DEPTH && at.source &&
			    at.source->library && find_caller(program, &index);
	     depth++)
		at = origin_of(program, index);
	return at;
}

static struct position position_of(const struct program *program,
				   const struct sonde_reason *reason)
{
	if (reason->table >= SONDE_TABLE_END ||
	    reason->index >= program->tables[reason->table].count)
		return NOWHERE;
	if (reason->table == SONDE_TABLE_PROBES)
		return program->probes[reason->index].at;
	if (reason->table == SONDE_TABLE_ARRAYS)
		return program->arrays[reason->index].at;
	if (reason->table == SONDE_TABLE_INSNS)
		return position_in_script(program, reason->index);
	return NOWHERE;
}

/* The module would let the session run, and hide every hit from it. */
bool report_forbidden_target(struct diag *diag, const struct session *session,
			     pid_t pid, const char *command)
{
	char program[32];
	struct stat file;

	if (!session->info.unprivileged || !(pid || command))
		return false;
	snprintf(program, sizeof(program), "/proc/%d/exe", pid);
	if (!command && stat(program, &file) && errno == ENOENT)
		return false;
	if (!stat(command ?: program, &file) &&
	    !(file.st_mode & (S_ISUID | S_ISGID)) &&
	    !access(command ?: program, R_OK))
		return false;
	if (command)
		diag_fail(
			diag, "run sonde as root",
			"only root can trace %s: it is set-id, or you cannot read it",
			command);
	else
		diag_fail(
			diag, "run sonde as root",
			"only root can trace process %d: it is another user's, set-id, or not dumpable",
			pid);
	return true;
}

void report_load_error(const struct live *live, int error)
{
	const struct session *session = &live->session;
	struct diag *diag = live->diag;
	const struct sonde_reason *reason = &session->load.reason;
	const char *text = *reason->text ? reason->text : strerror(error);
	struct position at = position_of(session->program, reason);

	if ((error == EDQUOT || error == ENOMEM) &&
	    session->load.estimate.total) {
		report_too_large(live, error);
	} else if (error == EINTR) {
		diag_error(diag, NOWHERE,
			   "'sonde stop' ended the session as it was starting");
	} else if (reason->table == SONDE_TABLE_PROBES && at.source) {
		diag_error(diag, at, "%s: %.*s",
			   session->program->probes[reason->index].name,
			   (int)sizeof(reason->text), text);
	} else {
		diag_error(diag, at, "the module refused the script: %.*s",
			   (int)sizeof(reason->text), text);
		if (error == EEXIST)
			diag_hint(
				diag,
				"choose another name, or end that one with 'sonde stop %s'",
				session->load.name);
		if (error == EBUSY)
			diag_hint(
				diag,
				"'sonde status' lists the sessions; stop one, or raise the module's max_sessions");
		if (error == E2BIG)
			diag_hint(diag, "%s",
				  live_hints(live)->program_too_large);
	}
	version_explain(diag, session->home, &session->info, error);
}
