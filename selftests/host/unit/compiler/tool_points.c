// SPDX-License-Identifier: GPL-2.0
/* Probe points and their variables, in a small kernel that is made up. */
#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>

#include "base/vec.h"
#include "host/kernel/kernel.h"
#include "lang/stap/points/point.h"
#include "lang/stap/points/preset.h"
#include "object/btf.h"

#include "kselftest_harness.h"
#include "tool_kernel.h"

FIXTURE(kernel)
{
	struct arena arena;
	char root[32];
	struct kernel *kernel;
	struct points *points;
	struct site_list list;
	struct point_error error;
};

typedef FIXTURE_DATA(kernel) fixture;

FIXTURE_SETUP(kernel)
{
	strcpy(self->root, "/tmp/sonde-points-XXXXXX");
	ASSERT_TRUE(mkdtemp(self->root));
	make_up_kernel(self->root);
	self->kernel = kernel_new(self->root);
	self->points = points_new(self->kernel, 0);
}

static int remove_one(const char *path, const struct stat *about, int kind,
		      struct FTW *walk)
{
	(void)about, (void)kind, (void)walk;
	return remove(path);
}

FIXTURE_TEARDOWN(kernel)
{
	points_free(self->points);
	kernel_free(self->kernel);
	arena_free(&self->arena);
	nftw(self->root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *failure(fixture *self)
{
	return arena_printf(&self->arena, "%d: %s; %s", self->error.index,
			    self->error.text, self->error.hint);
}

/* Takes "name name=string name#number", and gives each site's pp and value. */
static const char *resolve(fixture *self, const char *point)
{
	char *rest = arena_strdup(&self->arena, point);
	struct point_part parts[8] = {};
	struct resolved_point resolved;
	struct buffer found = {};
	size_t count;

	for (count = 0; rest; count++) {
		char *word = strsep(&rest, " "), *mark = strpbrk(word, "=#");

		parts[count].name = word;
		if (!mark)
			continue;
		parts[count].argument = *mark == '=' ? POINT_STRING :
						       POINT_NUMBER;
		parts[count].string = mark + 1;
		parts[count].number = strtoll(mark + 1, NULL, 10);
		*mark = '\0';
	}
	if (point_resolve(self->points, parts, count, &resolved, &self->error))
		return failure(self);
	self->list = resolved.list;
	for (size_t i = 0; i < self->list.count; i++)
		buffer_printf(&self->arena, &found, "%s%s@%x", i ? " " : "",
			      self->list.items[i].name,
			      (uint32_t)self->list.items[i].desc.value);
	return found.data;
}

/* Takes "name member [] member", and gives the plan's steps. */
static const char *plan_at(fixture *self, size_t site, const char *chain)
{
	static const char *const ops[] = {
		[PLAN_ARG] = "arg",	  [PLAN_ARG_HIGH] = "high",
		[PLAN_ADD] = "add",	  [PLAN_INDEX] = "index",
		[PLAN_READ] = "read",	  [PLAN_BITS] = "u",
		[PLAN_SIGNED_BITS] = "s",
	};
	char *rest = arena_strdup(&self->arena, chain),
	     *name = strsep(&rest, " ");
	const char *members[8];
	struct target t = { .points = self->points, .members = members };
	struct buffer steps = {};
	const struct access_plan *plan = &t.object.plan;

	while (rest) {
		char *word = strsep(&rest, " ");

		members[t.count++] = *word == '[' ? NULL : word;
	}
	t.site = *name == '@' ? NULL : &self->list.items[site];
	if (t.site ? target_variable(&t, name) :
		     target_cast(&t, name + 1, NULL)) {
		self->error = t.error;
		return failure(self);
	}
	for (const struct plan_step *at = plan->steps;
	     at < plan->steps + plan->count; at++) {
		buffer_printf(&self->arena, &steps, "%s%s%ld",
			      steps.length ? " " : "", ops[at->op], at->n);
		if (at->m)
			buffer_printf(&self->arena, &steps, ":%u", at->m);
	}
	return buffer_text(&steps);
}

#define EXPECT_HAS(part, whole)                        \
	do {                                           \
		const char *text = (whole);            \
		EXPECT_TRUE(strstr(text, part))        \
		TH_LOG("'%s' lacks '%s'", text, part); \
	} while (0)

TEST_F(kernel, addresses_find_their_functions)
{
	struct kallsyms *table = kernel_symbols(self->kernel);

	EXPECT_STREQ("start", kallsyms_find(table, 0xffffffff81000000)->name);
	EXPECT_STREQ("work", kallsyms_find(table, 0xffffffff810001ff)->name);
	EXPECT_EQ(0x100u, kallsyms_find(table, 0xffffffff81000100)->size);
	EXPECT_STREQ("disk_read",
		     kallsyms_find(table, 0xffffffffc000107f)->name);
	EXPECT_STREQ("my_disk",
		     kallsyms_find(table, 0xffffffffc0001080)->module);
	EXPECT_FALSE(kallsyms_find(table, 0x1000));
	EXPECT_FALSE(kallsyms_find(table, 0xffffffff81000800));
	EXPECT_FALSE(kallsyms_find(table, 0xffffffffc0050000));
}

TEST_F(kernel, long_symbol_table_is_read_whole)
{
	const struct ksym_table *table;
	struct buffer text = {};

	for (int i = 0; i <= 40000; i++)
		buffer_printf(&self->arena, &text, "ffffffff81%06x T %s\n",
			      i * 16,
			      i < 40000 ? arena_printf(&self->arena, "f%d", i) :
					  "_etext");
	put_file(self->root, "proc/kallsyms", text.data, text.length);
	table = kallsyms_table(kernel_symbols(self->kernel), KALLSYMS_CORE);
	ASSERT_EQ(40000u, table->count);
	for (int i = 0; i < 40000; i++) {
		ASSERT_EQ(i, strtol(table->items[i].name + 1, NULL, 10));
		ASSERT_EQ(16u, table->items[i].size);
	}
}

TEST_F(kernel, hidden_addresses_are_explained)
{
	const char *hidden =
		"0000000000000000 T work\n0000000000000000 T _etext\n";

	put_file(self->root, "proc/kallsyms", hidden, strlen(hidden));
	EXPECT_HAS("kptr_restrict", resolve(self, "kernel function=work"));
	EXPECT_FALSE(self->error.absent);
}

TEST_F(kernel, each_call_is_one_hit)
{
	EXPECT_STREQ("kernel.function(\"work\")@81000100 "
		     "kernel.function(\"worker\")@81000400 "
		     "kernel.function(\"worry\")@81000500",
		     resolve(self, "kernel function=*wor*"));
	EXPECT_EQ(SONDE_PROBE_OPTIONAL, self->list.items[0].desc.flags);
	EXPECT_STREQ("kernel.function(\"work_alias\").return@81000100",
		     resolve(self,
			     "kernel function=work_alias return maxactive#7"));
	EXPECT_EQ(0, self->list.items[0].desc.flags);
	EXPECT_EQ(7u, self->list.items[0].desc.extra);
	EXPECT_STREQ("kernel.function(\"work+0x10\")@81000110",
		     resolve(self, "kernel function=work+16"));
	EXPECT_STREQ("module(\"my_disk\").function(\"disk_read\")@c0001000 "
		     "module(\"my_disk\").function(\"disk_write\")@c0001080",
		     resolve(self, "module=* function=disk_*"));
}

TEST_F(kernel, timers_and_calls_resolve)
{
	EXPECT_STREQ("timer.us(256).randomize(6)@3e800",
		     resolve(self, "timer us#256 randomize#6"));
	EXPECT_EQ(6000u, self->list.items[0].desc.extra);
	EXPECT_STREQ("timer.profile@0", resolve(self, "timer profile"));
	EXPECT_STREQ("syscall.getppid.return@6e syscall.getppid.return@40",
		     resolve(self, "syscall getpp* return"));
	EXPECT_EQ(SONDE_PROBE_COMPAT, self->list.items[1].desc.flags);
}

TEST_F(kernel, perf_events_resolve)
{
	EXPECT_STREQ("perf.hw_cache.dtlb.write.access@103 "
		     "perf.hw_cache.dtlb.write.miss@10103",
		     resolve(self, "perf hw_cache dtlb write *"));
	EXPECT_EQ(3u, self->list.items[1].desc.event);
	EXPECT_EQ(1000000u, self->list.items[1].desc.extra);
	EXPECT_STREQ("perf.hw.branch_misses.hz(99)@5",
		     resolve(self, "perf hw branch_misses hz#99"));
	EXPECT_EQ(SONDE_PROBE_FREQUENCY, self->list.items[0].desc.flags);
	EXPECT_EQ(99u, self->list.items[0].desc.extra);
}

TEST_F(kernel, errors_get_hints)
{
	static const char *const cases[][2] = {
		{ "begn", "did you mean 'begin'?" },
		{ "timer", "incomplete" },
		{ "timer ms", "write it as ms(N)" },
		{ "timer us#99", "1: a timer's period" },
		{ "timer s#9223372036854775807", "1: a timer's period" },
		{ "timer ms#5 randomize#5", "2: randomize" },
		{ "syscall raed", "did you mean 'read'?" },
		{ "kernel function=work retrun", "did you mean 'return'?" },
		{ "kernel function=wrok", "did you mean 'work'?" },
		{ "kernel function=work_init", "no function matches" },
		{ "kernel function=work.cold", "no function matches" },
		{ "kernel function=work+256", "only 0x100 bytes" },
		{ "kernel function=disk_read", "module(\"my_disk\")" },
		{ "module=nfs function=*", "0: no loaded module" },
		{ "kernel trace=sched:tick", "did you mean 'time:tick'?" },
		{ "procfs=ls read", "not supported" },
		{ "process function=main", "give -c or -x" },
		{ "process=no-such-program begin", "0: cannot find" },
		{ "process#-1 end", "0: cannot find" },
		{ "process=/etc/passwd end",
		  "not a program or library for x86" },
		{ "process=sh syscall", "1: '.syscall' probes are not" },
		{ "process=sh function=malloc", ".library(\"*\")" },
		{ "process=sh library=libno mark=*", "1: the program has no" },
		{ "process=sh mark=*", "it has none" },
		{ "process=sh library=libc function=memcpy", "IFUNC" },
		{ "process=sh library=libc function=vfork return", "twice" },
		{ "process=sh library=libc function=dlsym return", "looks" },
		{ "perf sw page_fault", "did you mean 'page_faults'?" },
		{ "perf hw_cache ll read", "access, miss" },
		{ "perf type#1 config#2 sample#0", "3: a sample" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_HAS(cases[i][1], resolve(self, cases[i][0]));
}

TEST_F(kernel, parameters_follow_the_calling_convention)
{
	static const char *const cases[][2] = {
		{ "job", "arg0" },
		{ "pair b", "arg2 s0:32" },
		{ "copy next id", "arg8 read8" },
		{ "last", "arg3 s0:32" },
		{ "arg4", "arg3 s0:32" },
		{ "return", "arg12 s0:32" },
		{ "job next state", "arg0 add16 read8 add9 read1:1 s0:3" },
		{ "job v", "arg0 add24" },
		{ "job v []", "arg0 index4:1 add24 read4 s0:32" },
		{ "job [] id", "arg0 index40 read8" },
		{ "@job next", "add16 read8" },
		{ "@job", "" },
	};

	resolve(self, "kernel function=work return");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], plan_at(self, 0, cases[i][0]));
	EXPECT_HAS("1: struct job has no member 'stat'; did you mean 'state'?",
		   plan_at(self, 0, "job next stat"));
	EXPECT_HAS("did you mean '__mode'?", plan_at(self, 0, "job mode"));
	EXPECT_HAS("did you mean '$last'?", plan_at(self, 0, "lats"));
	EXPECT_HAS("choose a member", plan_at(self, 0, "pair"));
	EXPECT_STREQ("kernel.trace(\"time:tick\")@0",
		     resolve(self, "kernel trace=t*"));
	EXPECT_STREQ("arg0 read8", plan_at(self, 0, "job id"));
}

TEST_F(kernel, doubtful_parameters_are_refused)
{
	resolve(self, "kernel function=worker return");
	EXPECT_HAS("worker.isra.0", plan_at(self, 0, "job"));
	EXPECT_HAS("worker.isra.0", plan_at(self, 0, "return"));
	EXPECT_STREQ("arg1", plan_at(self, 0, "arg2"));
	resolve(self, "kernel function=show");
	EXPECT_HAS("several functions", plan_at(self, 0, "job"));
	resolve(self, "kernel function=work+4");
	EXPECT_HAS("only at a function's entry", plan_at(self, 0, "job"));
}

TEST_F(kernel, system_call_arguments_fit_each_abi)
{
	struct preset preset;

	resolve(self, "syscall pread64");
	EXPECT_STREQ("arg0 u0:32", plan_at(self, 0, "fd"));
	EXPECT_STREQ("arg3", plan_at(self, 0, "pos"));
	EXPECT_STREQ("arg3 u0:32 high4", plan_at(self, 1, "pos"));
	preset = target_preset(self->points, self->list.items, "name");
	EXPECT_EQ(PRESET_TEXT, preset.kind);
	EXPECT_STREQ("pread64", preset.text);
	preset = target_preset(self->points, self->list.items, "buf_uaddr");
	EXPECT_EQ(PRESET_NUMBER, preset.kind);
	EXPECT_EQ(PLAN_ARG, preset.plan.steps[0].op);
	EXPECT_EQ(1, preset.plan.steps[0].n);
	preset = target_preset(self->points, self->list.items, "retval");
	EXPECT_EQ(PRESET_NONE, preset.kind);
}

TEST_F(kernel, a_failed_query_gives_its_reason_in_no_language)
{
	struct point_query query = { .kind = POINT_FUNCTION,
				     .name = "disk_read",
				     .in_kernel = true };

	ASSERT_EQ(-1,
		  points_find(self->points, &query, &self->list, &self->error));
	EXPECT_EQ(REASON_ELSEWHERE, self->error.reason);
	EXPECT_STREQ("my_disk", self->error.subject);
	EXPECT_STREQ("", self->error.hint);

	query.modules = "my-disk";
	ASSERT_EQ(0,
		  points_find(self->points, &query, &self->list, &self->error));
	EXPECT_STREQ("my_disk", self->list.items[0].module);
	EXPECT_EQ(NULL, self->list.items[0].name);
}

TEST_F(kernel, only_the_types_that_are_used_are_imported)
{
	struct ctypes *types = &self->points->types;
	size_t before;

	EXPECT_STREQ("", plan_at(self, 0, "@job"));
	EXPECT_EQ(1u, types->imported.count);
	EXPECT_STREQ("read8", plan_at(self, 0, "@job id"));
	before = types->imported.count;
	EXPECT_STREQ("add24", plan_at(self, 0, "@job v"));
	EXPECT_LT(before, types->imported.count);
}

TEST_HARNESS_MAIN
