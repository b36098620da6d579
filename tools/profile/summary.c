// SPDX-License-Identifier: GPL-2.0
/* A profile as a page of text: its hottest processes, functions and stacks. */
#include <inttypes.h>
#include <string.h>

#include "profile/tree.h"

#define TOP_PROCESSES 10
#define TOP_FUNCTIONS 15
#define TOP_STACKS 5
/* Of a longer stack, the middle is left out. */
#define INNER_FRAMES 18
#define OUTER_FRAMES 5

struct ranked {
	uint64_t weight;
	uint32_t index;
};

struct summary {
	const struct profile *profile;
	FILE *out;
	struct arena arena;
	uint32_t *stack;
	uint64_t *self; /* by function */
	uint64_t *total;
};

/* The heaviest few of what was offered, in order. */
struct ranking {
	struct ranked items[TOP_FUNCTIONS + 1];
	size_t count;
	size_t room;
	size_t offered;
};

static void offer(struct ranking *top, uint32_t index, uint64_t weight)
{
	size_t at = top->count;

	if (!weight)
		return;
	for (; at && top->items[at - 1].weight < weight; at--)
		top->items[at] = top->items[at - 1];
	top->items[at] = (struct ranked){ weight, index };
	top->count += top->count < top->room;
	top->offered++;
}

static double percent(const struct summary *s, uint64_t weight)
{
	return 100.0 * (double)weight / (double)s->profile->total;
}

static void print_heading(const struct summary *s, const char *what,
			  const struct ranking *top)
{
	fprintf(s->out, "\n%s", what);
	if (top->offered > top->count)
		fprintf(s->out, " (%zu of %zu)", top->count, top->offered);
	fputs(":\n", s->out);
}

static void print_function(const struct summary *s, uint32_t number)
{
	const struct profile_function *function =
		&s->profile->functions.items[number];
	const char *module =
		basename(s->profile->modules.items[function->module]);

	fputs(function->name, s->out);
	if (*module && *function->name != '[')
		fprintf(s->out, "  [%s]", module);
	fputc('\n', s->out);
}

static void print_flaw(const struct summary *s, uint64_t weight,
		       const char *what)
{
	if (weight)
		fprintf(s->out, "%" PRIu64 " %s (%.1f%%) %s\n", weight,
			profile_unit_name(s->profile), percent(s, weight),
			what);
}

static void print_totals(const struct summary *s)
{
	const struct profile *profile = s->profile;

	fprintf(s->out, "%s\n%" PRIu64 " %s", profile->title, profile->total,
		profile_unit_name(profile));
	if (profile->hz)
		fprintf(s->out, " at %u Hz", profile->hz);
	fprintf(s->out, " in %.2f s\n", (double)profile->duration_ns / 1e9);
	print_flaw(s, profile->cut, "have stacks that are cut; raise --depth");
	print_flaw(s, profile->broken,
		   "have stacks that could not be walked to their end");
	print_flaw(
		s, profile->inexact,
		"have callers guessed from frame pointers, and may lack some");
	if (profile->generated && (profile->inexact || profile->broken))
		fputs("    A JIT must keep frame pointers: run Java with -XX:+PreserveFramePointer.\n",
		      s->out);
	print_flaw(s, profile->unnamed, "have generated code with no name");
	if (profile->unnamed)
		fputs("    Names come from /tmp/perf-PID.map: run 'jcmd PID Compiler.perfmap' before\n"
		      "    the profile ends, or start node with --perf-basic-prof.\n",
		      s->out);
	print_flaw(s, profile->lost, "have lost their stacks");
	print_flaw(s, profile->crowded, "have stacks that found no room");
}

static void print_processes(const struct summary *s)
{
	const struct profile *profile = s->profile;
	struct ranking top = { .room = TOP_PROCESSES };

	for (size_t i = 0; i < profile->processes.count; i++)
		offer(&top, i, profile->processes.items[i].weight);
	if (top.count < 2)
		return;
	print_heading(s, "Processes", &top);
	fprintf(s->out, "%7s %12s %8s  name\n", "share",
		profile_unit_name(profile), "pid");
	for (size_t i = 0; i < top.count; i++) {
		const struct profile_process *process =
			&profile->processes.items[top.items[i].index];

		fprintf(s->out, "%6.1f%% %12" PRIu64 " %8" PRIu64 "  %s\n",
			percent(s, process->weight), process->weight,
			process->pid, process->name);
	}
}

/* A function that recurses counts once in each stack. */
static void weigh_functions(struct summary *s)
{
	const struct profile *profile = s->profile;
	size_t count = profile->functions.count;
	uint32_t *last_stack = arena_array(&s->arena, uint32_t, count);

	s->self = arena_array(&s->arena, uint64_t, count);
	s->total = arena_array(&s->arena, uint64_t, count);
	for (uint32_t i = 1; i < profile->node_count; i++) {
		uint64_t weight = profile->nodes[i].self;

		s->self[profile->nodes[i].function] += weight;
		for (uint32_t at = i; weight && at;
		     at = profile->nodes[at].parent) {
			uint32_t function = profile->nodes[at].function;

			if (last_stack[function] != i)
				s->total[function] += weight;
			last_stack[function] = i;
		}
	}
}

static void print_functions(const struct summary *s, const char *heading,
			    const uint64_t *weights)
{
	const struct profile *profile = s->profile;
	struct ranking top = { .room = TOP_FUNCTIONS };

	for (size_t i = 0; i < profile->functions.count; i++)
		if (profile->functions.items[i].kind != PROFILE_PROCESS ||
		    s->self[i])
			offer(&top, i, weights[i]);
	print_heading(s, heading, &top);
	fprintf(s->out, "%7s %7s  function\n", "self", "total");
	for (size_t i = 0; i < top.count; i++) {
		uint32_t function = top.items[i].index;

		fprintf(s->out, "%6.1f%% %6.1f%%  ",
			percent(s, s->self[function]),
			percent(s, s->total[function]));
		print_function(s, function);
	}
}

static void print_stack(const struct summary *s, const struct ranked *node)
{
	const struct profile *profile = s->profile;
	uint32_t count = profile_stack(profile, node->index, s->stack) - 1;

	fprintf(s->out, "%6.1f%%  %" PRIu64 " %s in %s\n",
		percent(s, node->weight), node->weight,
		profile_unit_name(profile),
		profile->functions.items[s->stack[count]].name);
	for (uint32_t i = 0; i < count; i++) {
		if (i == INNER_FRAMES && count - i > OUTER_FRAMES + 1) {
			fprintf(s->out, "%9s... %u more\n", "",
				count - i - OUTER_FRAMES);
			i = count - OUTER_FRAMES;
		}
		fprintf(s->out, "%9s", "");
		print_function(s, s->stack[i]);
	}
}

static void print_stacks(const struct summary *s)
{
	struct ranking top = { .room = TOP_STACKS };

	for (uint32_t i = 1; i < s->profile->node_count; i++)
		offer(&top, i, s->profile->nodes[i].self);
	print_heading(s, "Hottest stacks", &top);
	for (size_t i = 0; i < top.count; i++) {
		if (i)
			fputc('\n', s->out);
		print_stack(s, &top.items[i]);
	}
}

int profile_write_summary(const struct profile *profile, FILE *out)
{
	struct summary s = { .profile = profile, .out = out };

	print_totals(&s);
	if (!profile->total)
		return 0;
	s.stack = arena_array(&s.arena, uint32_t, profile->longest);
	weigh_functions(&s);
	print_processes(&s);
	/* All waits end in the scheduler, and all hits at the probe. */
	if (profile->unit == PROFILE_SAMPLES)
		print_functions(&s, "Hottest functions", s.self);
	print_functions(&s, "Hottest functions with their callees", s.total);
	print_stacks(&s);
	arena_free(&s.arena);
	return 0;
}
