// SPDX-License-Identifier: GPL-2.0
/* The compiler's analyses: code, bounds, storage, locks and budgets. */
#include <glob.h>

#include "arch/arch.h"
#include "tool_compile.h"

#include "kselftest_harness.h"

FIXTURE(code)
{
	struct compilation compilation;
};

FIXTURE_SETUP(code)
{
	compilation_open(&self->compilation);
}

FIXTURE_TEARDOWN(code)
{
	compilation_close(&self->compilation);
}

#define COMPILE(script) ASSERT_STREQ("", compile(&self->compilation, script))
#define EXPECT_HANDLER(probe, opcodes) \
	EXPECT_STREQ(opcodes, handler_of(&self->compilation, probe))
#define PROGRAM (self->compilation.program)

static const struct sonde_array_desc *array(const struct program *program,
					    const char *name)
{
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);

	for (uint32_t i = 0; i < program->tables[SONDE_TABLE_ARRAYS].count; i++)
		if (!strcmp(program->arrays[i].name, name))
			return &arrays[i];
	return NULL;
}

/* The shared (0) or owned (1) mask of the program's LOCK number @nth. */
static uint64_t lock_mask(const struct program *program, int nth, int which)
{
	const struct sonde_insn *insn =
		program_table(program, SONDE_TABLE_INSNS);
	const uint32_t *operands = program_table(program, SONDE_TABLE_OPERANDS);
	const uint64_t *numbers = program_table(program, SONDE_TABLE_NUMBERS);

	for (; insn->op != SONDE_OP_LOCK || nth--; insn++)
		operands += insn->count;
	return numbers[operands[which] & ~SONDE_OPERAND_CLASS];
}

#define PROFILE_SCRIPT                                                  \
	"global bts, quit\n"                                            \
	"probe timer.profile { if (pid() == target()) {\n"              \
	"  if (!quit) bts[backtrace(), ubacktrace()] <<< 1\n"           \
	"  else { foreach ([k, u] in bts- limit 1000) {\n"              \
	"    print_stack(k); print_ustack(u)\n"                         \
	"    printf(\"\\t%d\\n\", @count(bts[k, u])) }; exit() } } }\n" \
	"probe timer.s(5) { quit = 1 }\n"

TEST_F(code, counting_is_two_instructions)
{
	COMPILE("global c, s\n"
		"probe timer.profile { c[execname()]++ }\n"
		"probe timer.profile { if (pid() != target()) next; s <<< 1 }");
	EXPECT_HANDLER(0, "EXECNAME ARRAY_ADD RETURN");
	EXPECT_HANDLER(1, "PID JNE ARRAY_ADD RETURN");
	EXPECT_EQ(SONDE_ARRAY_PERCPU, array(PROGRAM, "c")->flags);
	EXPECT_EQ(16, array(PROGRAM, "c")->keys[0].size);
	EXPECT_EQ(1, array(PROGRAM, "s")->rows);
}

TEST_F(code, profile_counts_without_a_lock)
{
	const struct sonde_array_desc *bts;

	self->compilation.options.limits =
		(struct program_limits){ 10240, 4096, 20000, 40, 10, 0 };
	COMPILE(PROFILE_SCRIPT);
	EXPECT_HANDLER(0, "PID JNE GLOBAL_GET JNE "
			  "KERNEL_STACK USER_STACK ARRAY_ADD RETURN "
			  "LOCK WALK_START WALK_NEXT JEQ WALK_KEY WALK_KEY "
			  "EMIT EMIT STAT_GET EMIT JUMP EXIT RETURN");
	EXPECT_HANDLER(1, "GLOBAL_SET RETURN");
	bts = array(PROGRAM, "bts");
	EXPECT_EQ(0, bts->stats);
	EXPECT_EQ(SONDE_STACK, bts->keys[1].kind);
	EXPECT_EQ(40, bts->keys[1].size);
	EXPECT_EQ(1ULL << SONDE_LOCK_REPORT | 1ULL << bts->lock,
		  lock_mask(PROGRAM, 0, 1));
	EXPECT_EQ(1000 * (2 * (16 + 8 + 40 * 8) + 16 + 8),
		  PROGRAM->report_bytes);
	EXPECT_TRUE(PROGRAM->uses & SONDE_USES_USER_FRAMES);
}

TEST_F(code, strings_are_bounded)
{
	COMPILE("global a, b, c, d\n"
		"function tag(s) { return s . \"/\" }\n"
		"probe begin { a[\"abc\"] = \"de\"; a[\"fghij\"] = \"\"\n"
		"  b[tag(execname()) . \"xy\", sprintf(\"%c%.3s\", 1, pp())]++\n"
		"  for (i = 0; i < 3; i++) { s .= \"x\"; c[s]++ }\n"
		"  d[substr(user_string(0), 2, 7)]++ }");
	EXPECT_EQ(6, array(PROGRAM, "a")->keys[0].size);
	EXPECT_EQ(3, array(PROGRAM, "a")->value.size);
	EXPECT_EQ(19, array(PROGRAM, "b")->keys[0].size);
	EXPECT_EQ(5, array(PROGRAM, "b")->keys[1].size);
	EXPECT_EQ(512, array(PROGRAM, "c")->keys[0].size);
	EXPECT_EQ(8, array(PROGRAM, "d")->keys[0].size);
}

TEST_F(code, a_stack_stays_frames_unless_mixed_with_text)
{
	COMPILE("global live, mixed, named\n"
		"probe timer.profile { live[1] = backtrace(); live[2] = \"\"\n"
		"  mixed[backtrace()]++; mixed[\"none\"]++\n"
		"  named[sprint_ubacktrace()]++ }");
	EXPECT_EQ(SONDE_STACK, array(PROGRAM, "live")->value.kind);
	EXPECT_EQ(SONDE_STRING, array(PROGRAM, "mixed")->keys[0].kind);
	EXPECT_EQ(20 * 19 + 1, array(PROGRAM, "mixed")->keys[0].size);
	EXPECT_EQ(SONDE_STACK, array(PROGRAM, "named")->keys[0].kind);
}

TEST_F(code, only_counters_are_per_cpu)
{
	COMPILE("global added, seen, ring%, ticks, n\n"
		"probe timer.profile { added[1] += 2; n++; ring[1]++\n"
		"  if (seen[1]++ > 5) exit() }\n"
		"probe timer.s(1) { ticks[1]++; println(added[1], n); n = 0 }");
	EXPECT_EQ(SONDE_ARRAY_PERCPU, array(PROGRAM, "added")->flags);
	EXPECT_EQ(SONDE_ARRAY_PERCPU, array(PROGRAM, "n")->flags);
	EXPECT_EQ(0, array(PROGRAM, "seen")->flags);
	EXPECT_EQ(0, array(PROGRAM, "ticks")->flags);
	EXPECT_EQ(SONDE_ARRAY_WRAP, array(PROGRAM, "ring")->flags);
}

TEST_F(code, statistics_keep_what_is_read)
{
	COMPILE("global a, b\n"
		"probe timer.profile { a[1] <<< 1; b <<< 1 }\n"
		"probe end { foreach (k in a @max-) println(@avg(a[k]))\n"
		"  print(@hist_linear(b, 0, 100, 10)) }");
	EXPECT_EQ(SONDE_STAT_SUM | SONDE_STAT_MAX, array(PROGRAM, "a")->stats);
	EXPECT_EQ(SONDE_STAT_LINEAR, array(PROGRAM, "b")->stats);
	EXPECT_EQ(13, array(PROGRAM, "b")->buckets);
}

TEST_F(code, thread_keys_and_flags_take_no_lock)
{
	COMPILE("global start, on, last, limit_ns\n"
		"probe timer.profile { t = tid(); if (on) start[t] = limit_ns }\n"
		"probe timer.profile { if (tid() in start) {\n"
		"  last = start[tid()]; delete start[tid()] } }\n"
		"probe timer.s(1) { on = 1 }\n"
		"probe end { limit_ns = 1 }");
	EXPECT_HANDLER(0, "TID GLOBAL_GET JEQ GLOBAL_GET ARRAY_SET RETURN");
	EXPECT_HANDLER(1, "TID ARRAY_HAS JEQ TID ARRAY_GET GLOBAL_SET "
			  "TID ARRAY_DELETE RETURN");
	EXPECT_HANDLER(2, "GLOBAL_SET RETURN");
}

TEST_F(code, read_then_write_locks_late_and_so_do_other_writers)
{
	COMPILE("global most\n"
		"probe timer.profile { if (!pid()) next\n"
		"  if (cpu() > most) most = cpu() }\n"
		"probe timer.s(1) { most = 0 }\n"
		"probe timer.s(2) { println(most) }");
	EXPECT_HANDLER(0, "PID JEQ CONTEXT LOCK GLOBAL_GET JLE CONTEXT "
			  "GLOBAL_SET RETURN");
	EXPECT_HANDLER(1, "LOCK GLOBAL_SET RETURN");
	EXPECT_HANDLER(2, "GLOBAL_GET EMIT RETURN");
}

TEST_F(code, values_written_together_are_read_together)
{
	COMPILE("global a, b\n"
		"probe timer.profile { a = tid(); b = tid() }\n"
		"probe timer.s(1) { println(a, b) }");
	EXPECT_HANDLER(0, "TID LOCK GLOBAL_SET TID GLOBAL_SET RETURN");
	EXPECT_EQ(3, lock_mask(PROGRAM, 0, 1));
	EXPECT_EQ(3, lock_mask(PROGRAM, 1, 0));
	EXPECT_EQ(0, lock_mask(PROGRAM, 1, 1));
}

TEST_F(code, a_report_locks_before_its_heading)
{
	COMPILE("global c[10]\n"
		"probe timer.profile { c[pid()]++ }\n"
		"probe timer.s(1) { println(\"top\")\n"
		"  foreach (p in c) println(p); delete c }");
	EXPECT_HANDLER(0, "PID ARRAY_ADD RETURN");
	EXPECT_HANDLER(1, "LOCK EMIT WALK_START WALK_NEXT JEQ WALK_KEY EMIT "
			  "JUMP ARRAY_CLEAR RETURN");
	EXPECT_EQ(16 + 10 * 24, PROGRAM->report_bytes);
}

TEST_F(code, many_variables_fold_onto_the_locks)
{
	struct arena *arena = &self->compilation.arena;
	struct buffer script = { 0 };

	for (int i = 0; i < 70; i++)
		buffer_printf(arena, &script, "global g%d ", i);
	buffer_puts(arena, &script, "probe timer.profile { ");
	for (int i = 0; i < 70; i++)
		buffer_printf(arena, &script, "g%d = g%d * 2 ", i, i);
	buffer_puts(arena, &script, "}");
	COMPILE(script.data);
	EXPECT_EQ(~0ULL >> 1, lock_mask(PROGRAM, 0, 1));
}

TEST_F(code, walks_nest_across_calls)
{
	COMPILE("global a\n"
		"function inner(n) { if (n) inner(n - 1); foreach (k in a) n++ }\n"
		"probe begin { a[1] = 1; foreach (i in a) foreach (j in a) inner(2)\n"
		"  foreach (i in a) println(i) }");
	EXPECT_EQ(3, array(PROGRAM, "a")->walks);
	EXPECT_EQ(SONDE_DEFAULT_MAXNESTING, PROGRAM->nesting);
}

TEST_F(code, charges_stay_where_maxaction_can_be_reached)
{
	COMPILE("probe timer.profile { for (i = 0; i < 9; i++) print(i) }\n"
		"probe timer.profile { for (i = 0; i < 500; i++) print(i) }");
	EXPECT_HANDLER(0, "MOVE JLE EMIT ADD JUMP RETURN");
	EXPECT_HANDLER(1, "CHARGE MOVE JLE CHARGE EMIT ADD JUMP RETURN");
}

TEST_F(code, unused_alias_variables_cost_nothing)
{
	COMPILE("probe tick = timer.profile { path = user_string_quoted(uaddr())\n"
		"  a = pid(); b = a + 1; broken = $nosuch }\n"
		"function unused() { print(1) }\n"
		"probe tick { print(b) }");
	EXPECT_HANDLER(0, "PID ADD EMIT RETURN");
	EXPECT_EQ(1, PROGRAM->tables[SONDE_TABLE_FUNCTIONS].count);
}

TEST_F(code, system_calls_share_a_handler_and_read_no_arguments)
{
	const struct sonde_probe_desc *probes;

	COMPILE("global c probe syscall.*read* { c[name]++ }\n"
		"probe syscall.close { print(int_arg(2)) }\n"
		"probe end { delete c }");
	probes = program_table(PROGRAM, SONDE_TABLE_PROBES);
	EXPECT_HANDLER(0, "COOKIE TEXT_AT ARRAY_ADD RETURN");
	EXPECT_EQ(3, PROGRAM->tables[SONDE_TABLE_FUNCTIONS].count);
	EXPECT_LT(8, PROGRAM->tables[SONDE_TABLE_PROBES].count);
	EXPECT_EQ(0, probes[0].args);
	EXPECT_EQ(2,
		  probes[PROGRAM->tables[SONDE_TABLE_PROBES].count - 2].args);
}

TEST_F(code, temporaries_share_slots)
{
	struct arena *arena = &self->compilation.arena;
	struct buffer script = { 0 };

	buffer_puts(arena, &script, "probe begin { ");
	for (int i = 0; i < 300; i++)
		buffer_puts(arena, &script,
			    "println(pid() + tid(), execname()) ");
	buffer_puts(arena, &script, "}");
	COMPILE(script.data);
	EXPECT_EQ(4, PROGRAM->tables[SONDE_TABLE_SLOTS].count);
}

/* A library function is checked only when a script calls it. */
TEST_F(code, every_library_function_compiles)
{
	struct arena *arena = &self->compilation.arena;
	struct buffer complaints = { 0 };
	size_t count = 0;
	glob_t files;

	ASSERT_EQ(0, glob(arena_printf(arena, "tools/library/{,%s/}*.stp",
				       arch_family),
			  GLOB_BRACE, NULL, &files));
	for (size_t i = 0; i < files.gl_pathc; i++) {
		const char *text = source_read(arena, files.gl_pathv[i])->text;

		while ((text = strstr(text, "\nfunction "))) {
			struct buffer call = { 0 };
			const char *p, *messages;

			text += strlen("\nfunction ");
			if (*text == '_')
				continue;
			buffer_printf(arena, &call,
				      "probe syscall.close.return { %.*s(",
				      (int)strcspn(text, ":("), text);
			for (p = strchr(text, '('); *p != ')'; p++) {
				if (*p == ':')
					buffer_puts(arena, &call,
						    p[1] == 'l' ? "pid()" :
								  "execname()");
				if (*p == ',')
					buffer_putc(arena, &call, ',');
			}
			buffer_puts(arena, &call, ") }");
			messages = compile(&self->compilation, call.data);
			/* Those that look into the kernel need one. */
			if (!strstr(messages, "BTF") &&
			    !strstr(messages, "kallsyms") &&
			    !strstr(messages, "no tracepoint"))
				buffer_puts(arena, &complaints, messages);
			count++;
		}
	}
	globfree(&files);
	EXPECT_STREQ("", buffer_text(&complaints));
	EXPECT_LT(100, count);
}

TEST_HARNESS_MAIN
