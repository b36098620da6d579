// SPDX-License-Identifier: GPL-2.0
/*
 * Checks each call of a helper against its opcode's row. The compiler trusts the
 * rows to drop code, to leave out rescues, and to size strings and arrays.
 */
#include "runtime/helpers.h"
#include "session.h"

/* clang-format off */
struct sonde_opcode_row stepper_rows[SONDE_OP_END] = {
	SONDE_OPCODES(SONDE_OPCODE_ROW)
};
/* clang-format on */

static u64 last_argument(const struct helper_call *call)
{
	return call->args[call->count - 1];
}

static bool may_fault(enum sonde_faults faults, const struct helper_call *call)
{
	struct sonde_field field;

	switch (faults) {
	case SONDE_FAULTS_NEVER:
		return false;
	case SONDE_FAULTS_IF_ZERO:
		return !last_argument(call);
	case SONDE_FAULTS_IF_EMPTY:
		return sonde_field_needs_samples(last_argument(call));
	case SONDE_FAULTS_IF_BAD_FORMAT:
		return !sonde_field_of_int(&field, 0, last_argument(call));
	default:
		return true;
	}
}

/* A string is cut to its slot. */
static bool starts_with(u64 text, const char *start)
{
	return !strncmp((const char *)text, start, strlen(start));
}

/* The arguments are the context, the result, and then the other operands. */
static bool within_bound(const struct sonde_opcode_row *row,
			 const struct helper_call *call)
{
	const char *text = (const char *)call->args[1];
	const u64 *args = call->args;
	bool string = row->operands[0] == 'S';
	u64 entry;

	switch (row->result) {
	case SONDE_RESULT_COPY:
		return !string || starts_with(args[2], text);
	case SONDE_RESULT_TABLE:
		if (args[4] >= args[3])
			return string ? !*text : !*(const u64 *)args[1];
		entry = ((const u64 *)args[2])[args[4]];
		return string ? starts_with(entry, text) :
				entry == *(const u64 *)args[1];
	case SONDE_RESULT_COMM:
		return strlen(text) <= SONDE_COMM_LENGTH;
	case SONDE_RESULT_PREFIX:
		return strlen(text) <= last_argument(call);
	case SONDE_RESULT_SLICE:
		return strlen(text) <= last_argument(call) &&
		       strlen(text) <= strlen((const char *)args[2]);
	default:
		return true;
	}
}

static u32 rows_in_use(const struct session *s)
{
	u32 rows = 0;

	for (u32 i = 0; i < s->run.array_count; i++)
		rows += s->run.arrays[i].count;
	return rows;
}

void before_helper(const struct session *s, struct helper_call *call)
{
	call->rows = rows_in_use(s);
}

void check_row(const struct session *s, const struct helper_call *call, int end)
{
	const struct sonde_opcode_row *row = &stepper_rows[call->op];
	u32 rows = rows_in_use(s);

	if (end && end < SONDE_FAULT_ACTIONS) {
		REQUIRE(may_fault(row->faults, call),
			"%s raised fault %d, which its row rules out",
			row->name, end);
		stepper_figures.faults[call->op]++;
	}
	REQUIRE(end || within_bound(row, call),
		"the result of %s is outside the bound in its row", row->name);
	REQUIRE(rows <= call->rows || row->effects & SONDE_EFFECT_INSERTS,
		"%s added to an array, which its row rules out", row->name);
}
