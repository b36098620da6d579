// SPDX-License-Identifier: GPL-2.0
/* Run-time errors, at their place in the script. */
#include <string.h>

#include "cli/cli.h"
#include "run/report.h"

struct complaint {
	const char *text;
	const char *hint;
};

static struct complaint about_array(struct arena *arena,
				    const struct program *program,
				    const struct sonde_error *fault)
{
	const struct sonde_array_desc *descs =
		program_table(program, SONDE_TABLE_ARRAYS);
	const struct program_array *array;
	const char *hint;

	if (fault->value >= program->tables[SONDE_TABLE_ARRAYS].count)
		return (struct complaint){ "an array failed", NULL };
	array = &program->arrays[fault->value];
	if (fault->fault == SONDE_FAULT_EMPTY)
		return (struct complaint){
			arena_printf(
				arena,
				"empty aggregate: nothing was added to '%s'",
				array->name),
			"test @count() first"
		};
	if (array->sized)
		hint = "raise the size in its declaration, which counts instead of MAXMAPENTRIES";
	else
		hint = arena_printf(
			arena,
			"raise it with -D MAXMAPENTRIES=N, or declare 'global %s[N]'; with 'global %s%%' old entries give way",
			array->name, array->name);
	return (struct complaint){
		arena_printf(arena, "array '%s' is full, at %u entries",
			     array->name, descs[fault->value].rows),
		hint
	};
}

static bool is_control(const struct program *program, uint32_t probe)
{
	const struct sonde_probe_desc *descs =
		program_table(program, SONDE_TABLE_PROBES);

	return probe < program->tables[SONDE_TABLE_PROBES].count &&
	       sonde_kind_in(descs[probe].kind, SONDE_KINDS_CONTROL);
}

static struct complaint about_limit(struct arena *arena,
				    const struct program *program,
				    const struct settings *settings,
				    const struct sonde_error *fault)
{
	unsigned long long most = settings_actions(settings);

	if (fault->fault == SONDE_FAULT_NESTING)
		return (struct complaint){
			arena_printf(
				arena,
				"MAXNESTING exceeded: calls are more than %u deep",
				settings->values[SETTING_MAXNESTING]),
			"raise it with -D MAXNESTING=N"
		};
	if (is_control(program, fault->probe))
		return (struct complaint){
			arena_printf(
				arena,
				"MAXACTION exceeded: more than %d times %llu statements",
				SONDE_CONTROL_ACTIONS, most),
			"raise it with -D MAXACTION=N"
		};
	return (struct complaint){
		arena_printf(
			arena,
			"MAXACTION exceeded: more than %llu statements in one hit",
			most),
		"raise it with -D MAXACTION=N"
	};
}

static struct complaint about_work(const struct sonde_error *fault)
{
	if (fault->value == SONDE_BUDGET_NMI)
		return (struct complaint){
			"this is more work than one hit may do in an NMI",
			"only count or take stacks here, and leave the rest to a timer"
		};
	if (fault->value == SONDE_BUDGET_THREAD)
		return (struct complaint){
			"this is more work than one handler may do",
			"look for a loop that does not end, or that goes through a whole array for each row"
		};
	return (struct complaint){
		"this is more work than one hit may do",
		"sort, print and clear large arrays at the end, or in a timer that uses no stack, register or user memory"
	};
}

static struct complaint describe(struct arena *arena,
				 const struct program *program,
				 const struct settings *settings,
				 const struct sonde_error *fault)
{
	size_t length = strnlen(fault->text, sizeof(fault->text));

	switch (fault->fault) {
	case SONDE_FAULT_SCRIPT:
		length -= length && fault->text[length - 1] == '\n';
		return (struct complaint){
			arena_strndup(arena, fault->text, length), NULL
		};
	case SONDE_FAULT_DIVISION:
		return (struct complaint){ "division by 0", NULL };
	case SONDE_FAULT_KERNEL_READ:
		return (struct complaint){
			arena_printf(arena,
				     "read fault at kernel address 0x%llx",
				     fault->value),
			"test the pointer first, or put the read in try { } catch { }"
		};
	case SONDE_FAULT_USER_READ:
		return (struct complaint){
			arena_printf(arena, "read fault at user address 0x%llx",
				     fault->value),
			"the address is bad, or its page is not in memory; put the read in try { } catch { }"
		};
	case SONDE_FAULT_ARRAY_FULL:
	case SONDE_FAULT_EMPTY:
		return about_array(arena, program, fault);
	case SONDE_FAULT_RANGE:
		return (struct complaint){
			arena_printf(arena, "%lld is out of range",
				     (long long)fault->value),
			NULL
		};
	case SONDE_FAULT_NO_REGISTERS:
		return (struct complaint){
			"this probe has no registers",
			"function probes and timer.profile have them"
		};
	case SONDE_FAULT_NO_TRIGGER:
		return (struct complaint){
			"tracing_off() cannot freeze the recording: its trigger on " SONDE_FREEZE_SYSTEM
			":" SONDE_FREEZE_EVENT " was changed",
			"start the recording again"
		};
	case SONDE_FAULT_NESTING:
	case SONDE_FAULT_ACTIONS:
		return about_limit(arena, program, settings, fault);
	case SONDE_FAULT_WORK:
		return about_work(fault);
	default:
		return (struct complaint){
			arena_printf(
				arena,
				"the compiled script broke a rule of the module (fault %u)",
				fault->fault),
			"this is a bug in sonde"
		};
	}
}

/* A D program reports most faults itself. These are the cures of the rest. */
static const char *d_hint(const struct sonde_error *fault)
{
	switch (fault->fault) {
	case SONDE_FAULT_ARRAY_FULL:
		return "raise -x dynvarsize=SIZE";
	default:
		return NULL;
	}
}

void report_fault(struct diag *diag, const struct session *session,
		  const struct settings *settings,
		  const struct sonde_error *fault)
{
	const struct program *program = session->program;
	const struct program_probe *probe = NULL;
	struct arena arena = {};
	struct complaint complaint = describe(&arena, program, settings, fault);
	struct position at = NOWHERE;

	if (fault->probe < program->tables[SONDE_TABLE_PROBES].count)
		probe = &program->probes[fault->probe];
	if (fault->origin < program->origin_count)
		at = program->origins[fault->origin];
	if (!at.source && probe)
		at = probe->at;
	/* Of a wildcard's many probes, the position does not tell which. */
	if (probe && !is_control(program, fault->probe))
		diag_error(diag, at, "%s (in probe %s)", complaint.text,
			   probe->name);
	else
		diag_error(diag, at, "%s", complaint.text);
	complaint.hint = in_words_of(program, complaint.hint, d_hint(fault));
	if (complaint.hint)
		diag_hint(diag, "%s", complaint.hint);
	arena_free(&arena);
}
