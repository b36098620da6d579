// SPDX-License-Identifier: GPL-2.0
/* Reports run-time errors, at their position in the script. */
#include <string.h>

#include "run/live.h"

static bool is_control(const struct program *program, uint32_t probe)
{
	const struct sonde_probe_desc *descs =
		program_table(program, SONDE_TABLE_PROBES);

	return probe < program->tables[SONDE_TABLE_PROBES].count &&
	       sonde_kind_in(descs[probe].kind, SONDE_KINDS_CONTROL);
}

static const char *describe_array(struct arena *arena,
				  const struct program *program,
				  const struct sonde_error *fault)
{
	const struct sonde_array_desc *descs =
		program_table(program, SONDE_TABLE_ARRAYS);
	const char *name;

	if (fault->value >= program->tables[SONDE_TABLE_ARRAYS].count)
		return "an array failed";
	name = program->arrays[fault->value].name;
	if (fault->fault == SONDE_FAULT_EMPTY)
		return arena_printf(
			arena, "empty aggregate: nothing was added to '%s'",
			name);
	return arena_printf(arena, "array '%s' is full, at %u entries", name,
			    descs[fault->value].rows);
}

static const char *describe_limit(struct arena *arena, const struct live *live,
				  const struct sonde_error *fault)
{
	const struct settings *settings = &live->options->settings;
	unsigned long long most = settings_actions(settings);

	if (fault->fault == SONDE_FAULT_NESTING)
		return arena_printf(
			arena,
			"MAXNESTING exceeded: calls are more than %u deep",
			settings->values[SETTING_MAXNESTING]);
	if (is_control(live->session.program, fault->probe))
		return arena_printf(
			arena,
			"MAXACTION exceeded: more than %d times %llu statements",
			SONDE_CONTROL_ACTIONS, most);
	return arena_printf(
		arena,
		"MAXACTION exceeded: more than %llu statements in one hit",
		most);
}

/* Sets @hint only if it is the same in every language. */
static const char *describe(struct arena *arena, const struct live *live,
			    const struct sonde_error *fault, const char **hint)
{
	size_t length = strnlen(fault->text, sizeof(fault->text));

	switch (fault->fault) {
	case SONDE_FAULT_SCRIPT:
		length -= length && fault->text[length - 1] == '\n';
		return arena_strndup(arena, fault->text, length);
	case SONDE_FAULT_DIVISION:
		return "division by 0";
	case SONDE_FAULT_KERNEL_READ:
		return arena_printf(arena,
				    "read fault at kernel address 0x%llx",
				    fault->value);
	case SONDE_FAULT_USER_READ:
		return arena_printf(arena, "read fault at user address 0x%llx",
				    fault->value);
	case SONDE_FAULT_ARRAY_FULL:
	case SONDE_FAULT_EMPTY:
		return describe_array(arena, live->session.program, fault);
	case SONDE_FAULT_RANGE:
		return arena_printf(arena, "%lld is out of range",
				    (long long)fault->value);
	case SONDE_FAULT_NO_REGISTERS:
		return "this probe has no registers";
	case SONDE_FAULT_NO_TRIGGER:
		*hint = "start the recording again";
		return "tracing_off() cannot freeze the recording: its trigger on " SONDE_FREEZE_SYSTEM
		       ":" SONDE_FREEZE_EVENT " was changed";
	case SONDE_FAULT_NESTING:
	case SONDE_FAULT_ACTIONS:
		return describe_limit(arena, live, fault);
	case SONDE_FAULT_WORK:
		if (fault->value == SONDE_BUDGET_NMI)
			return "this is more work than one hit may do in an NMI";
		return fault->value == SONDE_BUDGET_THREAD ?
			       "this is more work than one handler may do" :
			       "this is more work than one hit may do";
	default:
		*hint = "this is a bug in sonde";
		return arena_printf(
			arena,
			"the compiled script broke a rule of the module (fault %u)",
			fault->fault);
	}
}

void report_fault(const struct live *live, const struct sonde_error *fault)
{
	const struct program *program = live->session.program;
	const struct program_probe *probe = NULL;
	struct arena arena = {};
	const char *hint = live_hints(live)->fault(&arena, program, fault);
	const char *text = describe(&arena, live, fault, &hint);
	struct position at = NOWHERE;

	if (fault->probe < program->tables[SONDE_TABLE_PROBES].count)
		probe = &program->probes[fault->probe];
	if (fault->origin < program->origin_count)
		at = program->origins[fault->origin];
	if (!at.source && probe)
		at = probe->at;
	/* The position does not show which of a wildcard's many probes it was. */
	if (probe && !is_control(program, fault->probe))
		text = arena_printf(&arena, "%s (in probe %s)", text,
				    probe->name);
	diag_error(live->diag, at, "%s", text);
	if (hint)
		diag_hint(live->diag, "%s", hint);
	arena_free(&arena);
}
