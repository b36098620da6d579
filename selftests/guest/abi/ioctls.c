// SPDX-License-Identifier: GPL-2.0
/* The contract of /dev/sonde, and what running code may and may not do. */
/* guest: timeout=300 */
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "device.h"

TEST_F(session, ioctls_keep_their_turn)
{
	struct sonde_reason reason;
	struct sonde_error error;
	int fd = self->fd;

	EXPECT_EQ(ENOTTY, call(fd, _IO(SONDE_IOC_TYPE, 200), NULL));
	EXPECT_EQ(ENOTTY, call(fd, _IO('x', 4), NULL));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_START, &reason));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_STOP, NULL));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_ERROR, &error));
	EXPECT_EQ(MAP_FAILED, map_ring(fd, 0, PAGE + SONDE_MIN_RING));
	EXPECT_EQ(EFAULT, call(fd, SONDE_IOC_LOAD, NULL));
	EXPECT_EQ(EFAULT, call(fd, SONDE_IOC_STATUS, NULL));
	ASSERT_EQ(0, call(fd, SONDE_IOC_LOAD, &self->b.load));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_LOAD, &self->b.load));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_FINISH, NULL));
	ASSERT_EQ(0, call(fd, SONDE_IOC_START, &reason));
	EXPECT_EQ(SONDE_STATE_RUNNING, status_of(fd).state);
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_START, &reason));
	EXPECT_EQ(ENOENT, call(fd, SONDE_IOC_ERROR, &error));
	EXPECT_EQ(0, call(fd, SONDE_IOC_STOP, NULL));
	EXPECT_EQ(SONDE_STOP_ASKED, status_of(fd).stop_cause);
	EXPECT_EQ(0, call(fd, SONDE_IOC_FINISH, NULL));
	EXPECT_EQ(EBADFD, call(fd, SONDE_IOC_FINISH, NULL));
}

TEST_F(session, structures_may_be_older_or_newer)
{
	struct {
		struct sonde_load load;
		__u64 newer;
	} big = { self->b.load, 1 };
	struct sonde_info info = { .abi = 7 };
	unsigned long load = RESIZED(SONDE_IOC_LOAD, sizeof(big));

	EXPECT_EQ(0, call(self->fd, RESIZED(SONDE_IOC_INFO, 16), &info));
	EXPECT_STREQ(SONDE_VERSION, info.version);
	EXPECT_EQ(7, info.abi);
	EXPECT_EQ(E2BIG, call(self->fd, load, &big));
	big.newer = 0;
	EXPECT_EQ(0, call(self->fd, load, &big));
}

TEST_F(session, each_cpu_has_a_ring)
{
	__u32 rings;

	ASSERT_EQ(0, start(self->fd, &self->b));
	rings = status_of(self->fd).rings;
	EXPECT_EQ(1 + sysconf(_SC_NPROCESSORS_ONLN), rings);
	EXPECT_NE(MAP_FAILED,
		  map_ring(self->fd, rings - 1, PAGE + SONDE_MIN_RING));
}

TEST_F(session, recursion_runs_as_native_code)
{
	struct build *b = &self->b;
	__u32 factorial = function(b, SONDE_FUNCTION_RESULT, 1);
	__u32 result = slot(b, INT_TYPE), n = slot(b, INT_TYPE);
	__u32 less = slot(b, INT_TYPE), one = number(b, 1);
	char jit = 0;

	OP(b, MOVE, result, one);
	OP(b, JLE, n, one, 5);
	OP(b, SUB, less, n, one);
	OP(b, CALL, factorial, result, less);
	OP(b, MUL, result, result, n);
	OP(b, RETURN);
	probe(b, SONDE_PROBE_BEGIN, 0);
	result = slot(b, INT_TYPE);
	OP(b, CALL, factorial, result, number(b, 10));
	OP(b, EMIT, 77, result, text(b, "sixteen letters!"));
	OP(b, CALL, factorial, result, number(b, 11));
	OP(b, RETURN);

	ASSERT_EQ(0, start(self->fd, b));
	ASSERT_EQ(1, read(open("/proc/sys/net/core/bpf_jit_enable", O_RDONLY),
			  &jit, 1));
	EXPECT_EQ(jit != '0', b->load.jited);
	EXPECT_EQ(77, first_record(self->fd)->format);
	EXPECT_EQ(16 + 8 + 32, first_record(self->fd)->size);
	EXPECT_EQ(3628800, first_record(self->fd)->words[0]);
	EXPECT_STREQ("sixteen letters!",
		     (char *)&first_record(self->fd)->words[1]);
	EXPECT_EQ(SONDE_FAULT_NESTING, next_error(self->fd).fault);
}

TEST_F(session, a_callees_fault_is_rescued_with_its_origin)
{
	struct build *b = &self->b;
	__u32 callee = function(b, 0, 0), a = slot(b, INT_TYPE), origin;

	OP(b, MOVE, a, number(b, INT64_MIN));
	OP(b, DIV, a, a, number(b, -1));
	OP(b, MOD, a, a, number(b, 0));
	OP(b, RETURN);
	probe(b, SONDE_PROBE_BEGIN, 0);
	a = slot(b, INT_TYPE);
	origin = slot(b, INT_TYPE);
	OP(b, CALL, callee)->rescue = 6;
	OP(b, RETURN);
	OP(b, FAULT_INFO, a, SONDE_FAULT_INFO_CODE);
	OP(b, FAULT_INFO, origin, SONDE_FAULT_INFO_ORIGIN);
	OP(b, EMIT, 0, a, origin);
	OP(b, RETURN);

	ASSERT_EQ(0, start(self->fd, b));
	EXPECT_EQ(SONDE_FAULT_DIVISION, first_record(self->fd)->words[0]);
	EXPECT_EQ(2, first_record(self->fd)->words[1]);
	EXPECT_EQ(0, status_of(self->fd).errors);
}

TEST_F(session, a_loop_that_never_counts_its_statements_still_ends)
{
	struct pollfd stopped = { self->fd, 0, 0 };
	struct build *b = &self->b;

	probe(b, SONDE_PROBE_TIMER, 1000000);
	OP(b, JUMP, 0)->rescue = 1;
	OP(b, JUMP, 0);
	ASSERT_EQ(0, start(self->fd, b));
	ASSERT_EQ(1, poll(&stopped, 1, -1));
	EXPECT_EQ(POLLHUP, stopped.revents);
	EXPECT_EQ(SONDE_FAULT_WORK, next_error(self->fd).fault);
	EXPECT_EQ(SONDE_STOP_ERRORS, status_of(self->fd).stop_cause);
}

/* Counts this process's calls of getppid() by their first argument. */
static void count_getppid(struct build *b, __u32 rows, __u32 flags)
{
	__u32 counts = array(b, (struct sonde_array_desc){
					.rows = rows,
					.flags = SONDE_ARRAY_PERCPU | flags,
					.value = INT_TYPE,
					.columns = 1,
					.keys = { INT_TYPE } });
	__u32 key;

	probe(b, SONDE_PROBE_SYSCALL, SYS_getppid)->args = 1;
	key = slot(b, INT_TYPE);
	OP(b, PID, key);
	OP(b, JNE, key, number(b, getpid()), 4);
	OP(b, ARG, key, 0);
	OP(b, ARRAY_ADD, counts, key, number(b, 1));
	OP(b, RETURN);
}

TEST_F(session, an_array_can_be_read_while_it_is_counted)
{
	__u64 rows[6], total = 0, seen = 0;
	struct sonde_array_query query = { .address = (uintptr_t)rows };
	struct sonde_probe_status hits;
	struct sonde_probe_query probes = { (uintptr_t)&hits, 0, 1,
					    sizeof(hits), 0 };

	count_getppid(&self->b, 10, SONDE_ARRAY_DROP);
	ASSERT_EQ(0, start(self->fd, &self->b));
	for (long i = 0; i < 1200; i++)
		syscall(SYS_getppid, i % 12);
	do {
		query.size = sizeof(rows);
		ASSERT_EQ(0, call(self->fd, SONDE_IOC_ARRAY, &query));
		for (__u32 i = 0; i < query.size / 8; i += 2) {
			seen |= 1ull << rows[i];
			total += rows[i + 1];
		}
	} while (query.size);
	EXPECT_EQ(0x3ff, seen);
	EXPECT_EQ(1000, total);
	EXPECT_EQ(200, status_of(self->fd).counts[SONDE_COUNT_ARRAY_FULL]);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_PROBES, &probes));
	EXPECT_EQ(1200, hits.handled);
	EXPECT_EQ(SONDE_PROBE_ATTACHED, hits.state);

	probes.first = 1;
	EXPECT_EQ(EINVAL, call(self->fd, SONDE_IOC_PROBES, &probes));
	query.size = 8;
	EXPECT_EQ(EMSGSIZE, call(self->fd, SONDE_IOC_ARRAY, &query));
	query.array = 1;
	EXPECT_EQ(EINVAL, call(self->fd, SONDE_IOC_ARRAY, &query));
}

TEST_F(session, a_walk_without_the_lock_is_a_fault)
{
	struct build *b = &self->b;

	count_getppid(b, 1, 0);
	probe(b, SONDE_PROBE_SYSCALL, SYS_getppid);
	OP(b, ARRAY_CLEAR, 0);
	OP(b, RETURN);
	ASSERT_EQ(0, start(self->fd, b));
	syscall(SYS_getppid);
	EXPECT_EQ(SONDE_FAULT_LOCKING, next_error(self->fd).fault);
}

TEST_F(session, a_user_frame_names_the_file_that_was_mapped)
{
	struct sonde_file_query query = { .file = 0 };
	struct build *b = &self->b;
	struct stat opened, program;
	char code[8];
	__u64 frame;

	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, USER_FRAME, slot(b, INT_TYPE),
	   number(b, (intptr_t)count_getppid));
	OP(b, EMIT, 0, 0);
	OP(b, RETURN);
	ASSERT_EQ(0, start(self->fd, b));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_FILE, &query));

	frame = first_record(self->fd)->words[0];
	ASSERT_TRUE(SONDE_FRAME_HAS_FILE(frame));
	query.file = SONDE_FRAME_FILE(frame);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FILE, &query));
	ASSERT_EQ(0,
		  fstat(query.fd, &opened) || stat("/proc/self/exe", &program));
	EXPECT_EQ(program.st_ino, opened.st_ino);
	ASSERT_EQ(8, pread(query.fd, code, 8, SONDE_FRAME_OFFSET(frame)));
	EXPECT_EQ(0, memcmp(code, (char *)count_getppid, 8));
}

static void emit_frame_of(struct build *b, const void *address)
{
	probe(b, SONDE_PROBE_END, 0);
	OP(b, USER_FRAME, slot(b, INT_TYPE), number(b, (intptr_t)address));
	OP(b, EMIT, 0, 0);
	OP(b, RETURN);
}

TEST_F(session, a_mapped_files_lock_ends_with_its_owner)
{
	int file = memfd_create("locked", 0), other;
	char *where = (char *)0x10000000, path[32];

	emit_frame_of(&self->b, where);
	ASSERT_EQ(0, start(self->fd, &self->b));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	other = open(path, O_RDONLY);
	ASSERT_EQ(0, ftruncate(file, PAGE) || flock(file, LOCK_EX));
	ASSERT_EQ(where, mmap(where, PAGE, PROT_EXEC, MAP_SHARED, file, 0));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));
	ASSERT_TRUE(SONDE_FRAME_HAS_FILE(first_record(self->fd)->words[0]));
	ASSERT_EQ(0, munmap(where, PAGE) || close(file));
	EXPECT_EQ(0, flock(other, LOCK_EX));
}

TEST_F(session, a_session_does_not_hold_its_own_device)
{
	char *where = (char *)0x10000000;

	emit_frame_of(&self->b, where);
	ASSERT_EQ(0, start(self->fd, &self->b));
	ASSERT_EQ(where, mmap(where, PAGE + SONDE_MIN_RING, PROT_EXEC,
			      MAP_SHARED, self->fd, 0));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FINISH, NULL));
	EXPECT_EQ((uintptr_t)where, first_record(self->fd)->words[0]);
}

TEST_F(session, code_that_is_jumped_to_gets_no_return_probe)
{
	/* Kernels that align their functions may have no cold parts. */
	__u64 address = first_symbol_with(".cold") ?:
				first_symbol_with(" memcpy_orig\n");

	probe(&self->b, SONDE_PROBE_RETURN, address)->extra = 1;
	OP(&self->b, RETURN);
	EXPECT_EQ(ENOENT, start(self->fd, &self->b));
}

TEST_F(session, a_probe_that_cannot_attach_is_named)
{
	struct build *b = &self->b;
	struct sonde_reason reason;

	for (int i = 0; i < 2; i++) {
		probe(b, SONDE_PROBE_TRACEPOINT,
		      text(b, "absent") & ~SONDE_OPERAND_CLASS)
			->flags = i ? 0 : SONDE_PROBE_OPTIONAL;
		OP(b, RETURN);
	}
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &b->load));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_START, &reason));
	EXPECT_EQ(SONDE_TABLE_PROBES, reason.table);
	EXPECT_EQ(1, reason.index);
	EXPECT_EQ(SONDE_STATE_FINISHED, status_of(self->fd).state);
}

TEST_HARNESS_MAIN
