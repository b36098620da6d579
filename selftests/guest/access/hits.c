// SPDX-License-Identifier: GPL-2.0
/* An unprivileged session sees only its user's hits, mappings and registers. */
/* guest: timeout=300 --parameter group=3000 --parameter max_memory_mb=80 */
#define _GNU_SOURCE
#include <asm/ptrace.h>
#include <stddef.h>
#include <sys/auxv.h>
#include <sys/fsuid.h>
#include <sys/sendfile.h>
#include <time.h>

#include "fixture.h"

#define CALLS 100
#define MILLISECOND 1000000
#define BREAKPOINT 0xcc
#define USER_END (1ull << 47)

/* Gives whether the process has a breakpoint. */
static int work(void)
{
	for (int i = 0; i < CALLS; i++)
		getsid(0);
	return *(unsigned char *)dlsym(RTLD_DEFAULT, "getsid") == BREAKPOINT;
}

/* Copies of this program are the workloads. */
static void __attribute__((constructor)) be_workload(void)
{
	const char *how = getenv("WORKLOAD");

	if (!how)
		return;
	if (!strcmp(how, "hide") && prctl(PR_SET_DUMPABLE, 0))
		_exit(BROKEN);
	if (!strcmp(how, "drop") && !geteuid() && !become(USER_A))
		_exit(BROKEN);
	_exit(work());
}

static int run(const char *program, const char *how)
{
	setenv("WORKLOAD", how, 1);
	execl(program, program, NULL);
	return BROKEN;
}

static const char *copy_self(const char *path, mode_t mode)
{
	int from = open("/proc/self/exe", O_RDONLY);
	int to = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0700);

	while (sendfile(to, from, NULL, INT32_MAX) > 0)
		;
	fchmod(to, mode);
	close(to);
	close(from);
	return path;
}

static struct sonde_probe_status probe_status(int fd, __u32 index)
{
	struct sonde_probe_status status = { .handled = -1 };
	struct sonde_probe_query query = { (uintptr_t)&status, index, 1,
					   sizeof(status), 0 };

	call(fd, SONDE_IOC_PROBES, &query);
	return status;
}

enum {
	ENTRY,
	RETURN,
	FUNCTION,
	WORK_PROBES
};

static void count_work(struct build *b)
{
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid);
	OP(b, USER_STACK, slot(b, STACK_TYPE(1)));
	OP(b, RETURN);
	probe(b, SONDE_PROBE_SYSCALL_RETURN, SYS_getsid);
	OP(b, RETURN);
	probe_getsid(b, SONDE_PROBE_USER);
	OP(b, RETURN);
}

/* Each of these differs from USER_A in one way. */

static bool take_saved_uid(void)
{
	return !setresgid(USER_A, USER_A, USER_A) &&
	       !setresuid(USER_A, USER_A, USER_B);
}

static bool take_real_gid(void)
{
	return !setresgid(USER_B, USER_A, USER_A) &&
	       !setresuid(USER_A, USER_A, USER_A);
}

static bool take_fs_gid(void)
{
	return !setresgid(USER_A, USER_A, USER_A) &&
	       setfsgid(USER_B) == USER_A && !setresuid(USER_A, USER_A, USER_A);
}

static bool keep_capabilities(void)
{
	return !prctl(PR_SET_KEEPCAPS, 1) && become(USER_A);
}

static bool enter_user_namespace(void)
{
	return become(USER_A) && !unshare(CLONE_NEWUSER);
}

TEST_F(unprivileged, gets_the_hits_of_their_own_processes_alone)
{
	static bool (*const changes[])(void) = {
		take_saved_uid,	   take_real_gid,	 take_fs_gid,
		keep_capabilities, enter_user_namespace,
	};
	const char *plain = copy_self("/tmp/plain", 0755);
	const char *set_uid = copy_self("/tmp/set-uid", 04755);
	struct sonde_status status;

	count_work(self->b);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, self->b)));
	EXPECT_EQ(0, AS(ROOT, run(plain, "")));
	EXPECT_EQ(0, AS(USER_B, run(plain, "")));
	EXPECT_EQ(0, AS(USER_A, run(set_uid, "")));
	EXPECT_EQ(0, AS(USER_A, run(set_uid, "drop")));
	copy_self("/tmp/set-gid", 02755);
	EXPECT_EQ(0, AS(USER_A, run("/tmp/set-gid", "")));
	copy_self("/tmp/unreadable", 0711);
	EXPECT_EQ(0, AS(USER_A, run("/tmp/unreadable", "")));
	/* It had a breakpoint, and loses that at its first hit. */
	EXPECT_EQ(0, AS(USER_A, run(plain, "hide")));
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		EXPECT_EQ(0,
			  AS(ROOT, changes[i]() && !prctl(PR_SET_DUMPABLE, 1) ?
					   work() :
					   BROKEN));
	status = status_of(self->fd);
	EXPECT_EQ(0, status.handled);
	EXPECT_EQ(0, sum_of(status.skipped, SONDE_SKIP_CAUSES));
	EXPECT_EQ(0, sum_of(status.counts, SONDE_COUNTS));
	for (int i = 0; i < WORK_PROBES; i++)
		EXPECT_EQ(0, probe_status(self->fd, i).time);

	EXPECT_EQ(1, AS(USER_A, run(plain, "")));
	for (int i = 0; i < WORK_PROBES; i++)
		EXPECT_EQ(CALLS, probe_status(self->fd, i).handled);
}

TEST_F(unprivileged, shares_an_instruction_with_root_and_not_its_hits)
{
	const char *plain = copy_self("/tmp/plain", 0755);
	int roots = open_as(ROOT);

	count_work(self->b);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, self->b)));
	ASSERT_EQ(0, start(roots, self->b));
	EXPECT_EQ(1, AS(ROOT, run(plain, "")));
	EXPECT_EQ(1, AS(USER_A, run(plain, "")));
	EXPECT_EQ(CALLS, probe_status(self->fd, FUNCTION).handled);
	EXPECT_EQ(2 * CALLS, probe_status(roots, FUNCTION).handled);
}

TEST_F(unprivileged, loses_a_process_as_it_runs_a_set_uid_program)
{
	static const __u16 kinds[] = { SONDE_PROBE_SYSCALL,
				       SONDE_PROBE_SYSCALL_RETURN,
				       SONDE_PROBE_PROCESS_BEGIN,
				       SONDE_PROBE_PROCESS_END };
	const char *plain = copy_self("/tmp/plain", 0755);
	const char *set_uid = copy_self("/tmp/set-uid", 04755);
	__u64 before[ARRAY_SIZE(kinds)];

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		probe(self->b, kinds[i], i < 2 ? SYS_execve : 0);
		OP(self->b, RETURN);
	}
	ASSERT_EQ(0, AS(USER_A, start(self->fd, self->b)));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		before[i] = probe_status(self->fd, i).handled;
#define SEEN(i) (probe_status(self->fd, i).handled - before[i])
	/* The call is the user's, and so is the end of the old program. */
	ASSERT_EQ(0, AS(USER_A, run(set_uid, "")));
	EXPECT_EQ(1, SEEN(0));
	EXPECT_EQ(0, SEEN(1));
	EXPECT_EQ(0, SEEN(2));
	EXPECT_EQ(1, SEEN(3));
	ASSERT_EQ(0, AS(USER_A, run(plain, "")));
	EXPECT_EQ(2, SEEN(0));
	EXPECT_EQ(1, SEEN(1));
	EXPECT_EQ(1, SEEN(2));
	EXPECT_EQ(3, SEEN(3));
}

TEST_F(unprivileged, a_new_program_shows_no_registers_of_the_old)
{
	const char *plain = copy_self("/tmp/plain", 0755);

	probe(self->b, SONDE_PROBE_PROCESS_BEGIN, 0);
	OP(self->b, USER_REGISTER, slot(self->b, INT_TYPE), 0);
	OP(self->b, RETURN);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, self->b)));
	ASSERT_EQ(0, AS(USER_A, run(plain, "")));
	EXPECT_EQ(SONDE_FAULT_NO_REGISTERS, next_error(self->fd).fault);
}

/* In and out of the kernel, for that much CPU time. */
static int spin(long ms)
{
	while (clock() < ms * CLOCKS_PER_SEC / 1000)
		for (volatile int i = 0; i < 200; i++)
			;
	return 0;
}

enum {
	IN_USER,
	KERNEL_ADDRESS,
	NO_REGISTERS,
	SAMPLE_GLOBALS
};

static void note_address(struct build *b, __u32 value)
{
	OP(b, JLTU, value, number(b, USER_END), COUNT(b, INSNS) + 2);
	OP(b, GLOBAL_SET, KERNEL_ADDRESS, value);
}

TEST_F(unprivileged, sample_in_the_kernel_has_no_address_or_registers)
{
	struct build *b = self->b;
	__s64 seen[SAMPLE_GLOBALS];
	struct sonde_buffer globals = { (uintptr_t)seen, sizeof(seen), 0 };
	__s64 samples;
	__u32 value;

	COUNT(b, GLOBALS) = SAMPLE_GLOBALS;
	probe(b, SONDE_PROBE_PROFILE, MILLISECOND);
	value = slot(b, INT_TYPE);
	OP(b, CONTEXT, value, SONDE_CONTEXT_USER_MODE);
	OP(b, GLOBAL_ADD, value, IN_USER, value);
	OP(b, CONTEXT, value, SONDE_CONTEXT_ADDRESS);
	note_address(b, value);
	OP(b, REGISTER, value, offsetof(struct pt_regs, rsp) / 8);
	b->insns[COUNT(b, INSNS) - 1].rescue = COUNT(b, INSNS) + 3;
	note_address(b, value);
	OP(b, RETURN);
	OP(b, GLOBAL_ADD, value, NO_REGISTERS, number(b, 1));
	OP(b, RETURN);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, b)));

	samples = (__s64)status_of(self->fd).handled;
	ASSERT_EQ(0, AS(ROOT, spin(100)));
	EXPECT_EQ(samples, status_of(self->fd).handled);
	do {
		ASSERT_EQ(0, AS(USER_A, spin(200)));
		ASSERT_EQ(0, call(self->fd, SONDE_IOC_GLOBALS, &globals));
		samples = (__s64)status_of(self->fd).handled;
	} while (!seen[IN_USER] || seen[IN_USER] == samples);
	EXPECT_EQ(0, seen[KERNEL_ADDRESS]);
	EXPECT_EQ(samples - seen[IN_USER], seen[NO_REGISTERS]);
}

TEST_F(unprivileged, end_probe_learns_nothing_of_whoever_runs_it)
{
	__u64 vdso = getauxval(AT_SYSINFO_EHDR);
	const struct sonde_record *record;
	struct build *b = self->b;
	__u32 frame, stack;

	probe(b, SONDE_PROBE_END, 0);
	frame = slot(b, INT_TYPE);
	stack = slot(b, STACK_TYPE(1));
	OP(b, USER_FRAME, frame, number(b, (__s64)vdso));
	OP(b, STACK_PARSE, stack, text(b, "0x1000"), 1);
	OP(b, EMIT, 0, frame, stack);
	OP(b, RETURN);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, b)));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));
	record = first_record(self->fd);
	EXPECT_EQ(vdso, record->words[0]);
	EXPECT_EQ(1, ((const struct sonde_stack *)&record->words[1])->depth);
	EXPECT_EQ(0, ((const struct sonde_stack *)&record->words[1])->pid);
}

TEST_F(unprivileged, cannot_name_anothers_process_as_an_ancestor)
{
	struct build *b = self->b;
	__s64 found[2];
	struct sonde_buffer globals = { (uintptr_t)found, sizeof(found), 0 };
	__u32 value;

	COUNT(b, GLOBALS) = 2;
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid);
	value = slot(b, INT_TYPE);
	OP(b, IN_FAMILY, value, number(b, getpid()));
	OP(b, GLOBAL_ADD, value, 0, value);
	OP(b, PID, value);
	OP(b, IN_FAMILY, value, value);
	OP(b, GLOBAL_ADD, value, 1, value);
	OP(b, RETURN);
	ASSERT_EQ(0, AS(USER_A, start(self->fd, b) ?: work()));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_GLOBALS, &globals));
	EXPECT_EQ(0, found[0]);
	EXPECT_EQ(CALLS, found[1]);
}

/* A new file, which anybody could read, and @count mappings of its code. */
static int map_code(int count)
{
	int fd = memfd_create("code", 0);

	if (ftruncate(fd, PAGE))
		return BROKEN;
	while (count--)
		if (mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd,
			 0) == MAP_FAILED)
			return BROKEN;
	return fd;
}

/* Whether the file of @fd is among the files that the session has numbered. */
static bool holds(int session, int fd)
{
	struct stat wanted, given;

	fstat(fd, &wanted);
	for (__u32 number = 0; number < 200; number++) {
		struct sonde_file_query query = { number, 0, SONDE_FILE_KEEP,
						  0 };

		if (!call(session, SONDE_IOC_FILE, &query) &&
		    !fstat(query.fd, &given) && !close(query.fd) &&
		    given.st_ino == wanted.st_ino &&
		    given.st_dev == wanted.st_dev)
			return true;
	}
	return false;
}

TEST_F(unprivileged, learns_nothing_of_others_mappings)
{
	struct sonde_cost *cost =
		&self->b->load.estimate.items[SONDE_ESTIMATE_MAPPINGS];
	int second = open_as(USER_A), early, late;
	__u64 estimated;

	count_work(self->b);
	self->b->load.limits.unwind_bytes = PAGE;
	/* The user has no process at all, so the estimate is at its least. */
	ASSERT_EQ(0, load_as(ROOT, second, self->b));
	estimated = cost->shared;
	early = map_code(1000);
	ASSERT_EQ(0, start(self->fd, self->b));
	EXPECT_EQ(estimated, cost->shared);
	late = map_code(1);
	ASSERT_TRUE(early != BROKEN && late != BROKEN);
	EXPECT_FALSE(holds(self->fd, early));
	EXPECT_FALSE(holds(self->fd, late));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_UNWIND_REQUEST,
			       &(struct sonde_unwind_request){}));
	EXPECT_EQ(1, AS(USER_A, holds(self->fd, map_code(1))));
}

TEST_HARNESS_MAIN
