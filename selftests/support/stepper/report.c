// SPDX-License-Identifier: GPL-2.0
#include "session.h"

struct stepper_figures stepper_figures;

void breach(const char *format, ...)
{
	va_list args;

	fputs("stepper: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	abort();
}

const char *stepper_opcode_name(unsigned int op)
{
	return stepper_rows[op].name;
}

void stepper_print_figures(void)
{
	const struct stepper_figures *f = &stepper_figures;
	u32 known = 0, run = 0;

	for (u32 op = 0; op < SONDE_OP_END; op++) {
		known += !!stepper_opcode_name(op);
		run += op && f->runs[op];
	}
	fprintf(stderr,
		"stepper: %lu of %lu programs accepted; %lu hits, %lu out of work; %u of %u opcodes run\n"
		"stepper: for a unit of work, at most %.2f steps, or an effort of %.2f (%s)\n",
		f->accepted, f->loads, f->hits, f->out_of_work, run, known,
		f->steps_per_work, f->effort_per_work,
		stepper_opcode_name(f->costliest) ?: "no helper");
}
