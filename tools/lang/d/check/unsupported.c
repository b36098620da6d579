// SPDX-License-Identifier: GPL-2.0
/* The DTrace features that sonde rejects, each with the nearest alternative. */
#include <string.h>

#include "lang/d/compiler.h"

static const struct {
	const char *names; /* each between spaces */
	const char *why;
	const char *hint;
} unsupported[] = {
	{ " copyout copyoutstr ", "writes to a process's memory",
	  "no script can change the host" },
	{ " panic breakpoint chill ", "halts the machine",
	  "no script can harm the host" },
	{ " raise stop ", "sends a signal from inside the kernel",
	  "with -w, write system(\"kill -STOP %d\", pid), which acts a moment later" },
	{ " speculation speculate commit discard ",
	  "is for speculation, which is not supported",
	  "keep the values in self-> variables, and print them once the outcome is known" },
	{ " freopen ftruncate ", "is not supported",
	  "send the output to a file with -o" },
	{ " pcap ", "is not supported",
	  "dump a packet's bytes with tracemem()" },
	{ " json ", "is not supported", "take the text apart with strtok()" },
	{ " mutex_type_adaptive mutex_type_spin msgsize msgdsize ddi_pathname ",
	  "is about Solaris's kernel", NULL },
	{ " ipl ", "is not supported",
	  "handlers always run with interrupts off" },
	{ " ucaller ", "is not supported", "use ustack(2)" },
	{ " pset ", "is not supported", "use cpu" },
};

void d_reject_unsupported(struct compiler *c, const struct expr *e)
{
	const char *word = arena_printf(c->arena, " %s ", e->text);

	for (size_t i = 0; i < ARRAY_SIZE(unsupported); i++)
		if (strstr(unsupported[i].names, word))
			d_fail(c, e->at, unsupported[i].hint, "%s%s %s",
			       e->text, e->kind == EXPR_CALL ? "()" : "",
			       unsupported[i].why);
}
