// SPDX-License-Identifier: GPL-2.0
/* What an unprivileged user may not load. */
/* guest: timeout=300 --parameter group=3000 --parameter max_memory_mb=80 */
#define _GNU_SOURCE
#define _SDT_HAS_SEMAPHORES 1 /* NOLINT */
#include <linux/fuse.h>
#include <sys/mount.h>
#include <sys/sdt.h>
#include <sys/utsname.h>

#include "fixture.h"

#define MILLISECOND 1000000
#define NOP 0x90

/* The slots of each function here. */
enum {
	NUMBER,
	TEXT,
	FRAMES
};

static const struct sample {
	__u16 op, count;
	__u32 operands[4];
} of_kernel[] = {
#define SAMPLE(name, count, ...)        \
	{                               \
		SONDE_OP_##name, count, \
		{                       \
			__VA_ARGS__     \
		}                       \
	}
#define ITEM(name) SAMPLE(CONTEXT, 2, NUMBER, SONDE_CONTEXT_##name)
	SAMPLE(TASK, 1, NUMBER),
	SAMPLE(FAMILY_HAS, 2, NUMBER, NUMBER),
	ITEM(PARENT),
	SAMPLE(READ_KERNEL, 3, NUMBER, NUMBER, 8),
	SAMPLE(READ_KERNEL_STR, 3, TEXT, NUMBER, NUMBER),
	SAMPLE(COPY_KERNEL, 3, NUMBER, NUMBER, NUMBER),
	SAMPLE(TASK_ARGS, 3, TEXT, NUMBER, 0),
	SAMPLE(READ_TASK, 4, NUMBER, NUMBER, NUMBER, 8),
	SAMPLE(KERNEL_STACK, 1, FRAMES),
	SAMPLE(KERNEL_SYMBOL, 3, TEXT, NUMBER, SONDE_SYMBOL_NAME),
}, of_task[] = {
	SAMPLE(ARG, 2, NUMBER, 0),
	SAMPLE(PID, 1, NUMBER),
	SAMPLE(TID, 1, NUMBER),
	SAMPLE(EXECNAME, 1, TEXT),
	SAMPLE(PROCESS_NAME, 1, TEXT),
	SAMPLE(REGISTER, 2, NUMBER, 0),
	SAMPLE(USER_REGISTER, 2, NUMBER, 0),
	SAMPLE(IN_FAMILY, 2, NUMBER, NUMBER),
	SAMPLE(IN_CGROUP, 2, NUMBER, NUMBER),
	SAMPLE(READ_USER, 3, NUMBER, NUMBER, 8),
	SAMPLE(READ_USER_STR, 3, TEXT, NUMBER, NUMBER),
	SAMPLE(COPY_USER, 3, NUMBER, NUMBER, NUMBER),
	SAMPLE(USER_STACK, 1, FRAMES),
	ITEM(PPID), ITEM(UID), ITEM(EUID), ITEM(GID), ITEM(EGID),
	ITEM(USER_MODE), ITEM(ADDRESS), ITEM(USER_ADDRESS), ITEM(SYSCALL),
	ITEM(COMPAT), ITEM(PROGRAM_INODE), ITEM(PROGRAM_SIZE),
};

static void body(struct build *b, const struct sample *sample)
{
	slot(b, INT_TYPE);
	slot(b, STRING_TYPE(16));
	slot(b, STACK_TYPE(4));
	insn(b, sample->op, sample->operands, sample->count);
	OP(b, RETURN);
}

#define EXPECT_REFUSED(where, words)                                \
	do {                                                        \
		EXPECT_EQ(EPERM, try_load(self->b, &self->reason)); \
		EXPECT_EQ(where, self->reason.table);               \
		EXPECT_NE(NULL, strstr(self->reason.text, words));  \
	} while (0)

TEST_F(unprivileged, gets_nothing_of_the_kernel)
{
	for (size_t i = 0; i < ARRAY_SIZE(of_kernel); i++) {
		probe(self->b, SONDE_PROBE_SYSCALL, SYS_getsid);
		body(self->b, &of_kernel[i]);
		EXPECT_REFUSED(SONDE_TABLE_INSNS, "the kernel's memory");
	}
}

TEST_F(unprivileged, gets_no_recording)
{
	probe(self->b, SONDE_PROBE_BEGIN, 0);
	OP(self->b, TRACE_OFF);
	OP(self->b, RETURN);
	strcpy(self->b->load.recording, SONDE_TOP_LEVEL);
	EXPECT_REFUSED(~0u, "only root can write to a recording");
}

TEST_F(unprivileged, has_scratch_and_can_emit_arrays_in_any_probe)
{
	struct build *b = self->b;
	__u32 at;

	array(b, (struct sonde_array_desc){ .rows = 1, .value = INT_TYPE });
	probe(b, SONDE_PROBE_BEGIN, 0);
	at = slot(b, INT_TYPE);
	OP(b, ALLOCATE, at, at);
	OP(b, WRITE, at, at, 1);
	OP(b, WRITE_STR, at, text(b, ""), at);
	OP(b, ARRAY_EMIT, 0, 0);
	OP(b, RETURN);
	EXPECT_EQ(0, try_load(b, &self->reason));
}

TEST_F(unprivileged, stays_confined_when_root_loads_for_them)
{
	probe(self->b, SONDE_PROBE_SYSCALL, SYS_getsid);
	body(self->b, of_kernel);
	EXPECT_EQ(EPERM, load_as(ROOT, self->fd, self->b));
	EXPECT_EQ(0, load_as(ROOT, open_as(ROOT), self->b));
}

/* The answer must not depend on the address, or it would leak the layout. */
TEST_F(unprivileged, gets_no_kernel_probes_or_perf_events)
{
	static const __u16 kinds[] = {
		SONDE_PROBE_FUNCTION,	SONDE_PROBE_KPROBE, SONDE_PROBE_RETURN,
		SONDE_PROBE_TRACEPOINT, SONDE_PROBE_PERF,   SONDE_PROBE_KINDS
	};
	const __u64 addresses[] = { first_symbol_with(" vfs_read\n"), -PAGE };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(kinds); i++) {
		probe(self->b, kinds[i / 2], addresses[i % 2]);
		OP(self->b, RETURN);
		EXPECT_REFUSED(SONDE_TABLE_PROBES, "probe the kernel");
	}
}

/* The sample lies two calls down, in a function that comes first. */
static void call_from(struct build *b, __u16 kind, const struct sample *sample)
{
	function(b, 0, 0);
	body(b, sample);
	function(b, 0, 0);
	OP(b, CALL, 0);
	OP(b, RETURN);
	probe(b, kind, kind == SONDE_PROBE_TIMER ? MILLISECOND : 0);
	OP(b, CALL, 1);
	OP(b, RETURN);
}

TEST_F(unprivileged, asks_of_the_task_only_where_it_is_theirs)
{
	for (size_t i = 0; i < ARRAY_SIZE(of_task); i++) {
		for (int kind = SONDE_PROBE_BEGIN; kind <= SONDE_PROBE_TIMER;
		     kind++) {
			call_from(self->b, kind, &of_task[i]);
			EXPECT_REFUSED(SONDE_TABLE_INSNS, "anybody's process");
			EXPECT_EQ(0, self->reason.index);
		}
		call_from(self->b, SONDE_PROBE_SYSCALL, &of_task[i]);
		EXPECT_EQ(0, try_load(self->b, &self->reason));
	}
}

TEST_F(unprivileged, keeps_the_overload_guard)
{
	self->b->load.flags = SONDE_LOAD_NO_OVERLOAD;
	EXPECT_REFUSED(~0u, "overload guard");
}

TEST_F(unprivileged, cannot_tell_anothers_process_from_none)
{
	const __u32 pids[] = { getpid(), 2, 1 << 22 };

	for (size_t i = 0; i < ARRAY_SIZE(pids); i++) {
		probe(self->b, SONDE_PROBE_PROCESS_END, 0)->process = pids[i];
		OP(self->b, RETURN);
		EXPECT_REFUSED(SONDE_TABLE_PROBES, "not a dumpable process");
	}
}

TEST_F(unprivileged, cannot_crowd_a_file_with_probes)
{
	static struct sonde_probe_desc many[1025];

	many[0] = *probe_getsid(self->b, SONDE_PROBE_USER);
	OP(self->b, RETURN);
	for (size_t i = 1; i < ARRAY_SIZE(many); i++)
		many[i] = many[0];
	self->b->load.tables[SONDE_TABLE_PROBES].address = (uintptr_t)many;
	COUNT(self->b, PROBES) = ARRAY_SIZE(many);
	EXPECT_REFUSED(SONDE_TABLE_PROBES, "more than 1024");
}

volatile unsigned short access_mark_semaphore
	__attribute__((section(".probes")));

static void __attribute__((noipa)) marked(void)
{
	STAP_PROBE(access, mark);
}

static struct sonde_probe_desc *probe_file(struct build *b, __u16 kind, int fd,
					   __u64 offset)
{
	struct sonde_probe_desc *desc = probe(b, kind, offset);

	desc->file = 1 + fd;
	OP(b, RETURN);
	return desc;
}

TEST_F(unprivileged, cannot_choose_the_semaphore_in_anothers_file)
{
	__u64 mark = offset_of(memchr(marked, NOP, 16));
	int program = open("/proc/self/exe", O_RDONLY);

	probe_getsid(self->b, SONDE_PROBE_USER)->extra = 2;
	OP(self->b, RETURN);
	EXPECT_REFUSED(SONDE_TABLE_PROBES, "semaphore");
	for (int semaphore = 0; semaphore <= 2; semaphore += 2) {
		probe_file(self->b, SONDE_PROBE_USER, program, mark)->extra =
			semaphore;
		EXPECT_REFUSED(SONDE_TABLE_PROBES, "semaphore");
	}
}

static bool kernel_can_decline_returns(void)
{
	struct utsname system;

	uname(&system);
	return strverscmp(system.release, "6.13") > 0;
}

TEST_F(unprivileged, return_probe_cannot_ride_on_anothers_breakpoint)
{
	int own = AS(USER_A, memfd_create("own", 0));

	probe_getsid(self->b, SONDE_PROBE_USER_RETURN)->extra = 1;
	OP(self->b, RETURN);
	if (kernel_can_decline_returns()) {
		EXPECT_EQ(0, try_load(self->b, &self->reason));
	} else {
		EXPECT_REFUSED(SONDE_TABLE_PROBES, "return probe");
	}
	probe_file(self->b, SONDE_PROBE_USER_RETURN, own, 0)->extra = 1;
	EXPECT_EQ(0, try_load(self->b, &self->reason));
}

TEST_F(unprivileged, needs_the_file_open_for_reading)
{
	probe_file(self->b, SONDE_PROBE_USER, open("/proc/self/exe", O_PATH),
		   0);
	EXPECT_EQ(EBADF, try_load(self->b, &self->reason));
}

/* One file, which is USER_A's. It can be opened, and no more. */
static void serve(int fuse)
{
	static union {
		struct fuse_in_header header;
		char bytes[4 * FUSE_MIN_READ_BUFFER];
	} in;

	while (read(fuse, &in, sizeof(in)) > 0) {
		struct {
			struct fuse_out_header header;
			union {
				struct fuse_init_out init;
				struct fuse_open_out open;
			};
		} out = { .header = { sizeof(out.header), 0,
				      in.header.unique } };

		if (in.header.opcode == FUSE_INIT) {
			out.init.major = FUSE_KERNEL_VERSION;
			out.init.minor = FUSE_KERNEL_MINOR_VERSION;
			out.header.len += sizeof(out.init);
		} else if (in.header.opcode == FUSE_OPEN) {
			out.header.len += sizeof(out.open);
		} else {
			out.header.error = -ENOSYS;
		}
		if (write(fuse, &out, out.header.len) < 0)
			break;
	}
	_exit(0);
}

TEST_F(unprivileged, cannot_probe_a_file_that_a_process_serves)
{
	char path[] = "/tmp/servedXXXXXX", options[96];
	int fuse, file;
	pid_t server;

	ASSERT_EQ(0, system("modprobe fuse"));
	ASSERT_EQ(0, close(mkstemp(path)));
	fuse = open("/dev/fuse", O_RDWR);
	snprintf(options, sizeof(options),
		 "fd=%d,rootmode=100755,user_id=%d,group_id=%d", fuse, USER_A,
		 USER_A);
	ASSERT_EQ(0, mount("test", path, "fuse", 0, options));
	server = fork();
	if (!server)
		serve(fuse);
	close(fuse);
	file = AS(USER_A, open(path, O_RDONLY));
	probe_file(self->b, SONDE_PROBE_USER, file, 0);
	EXPECT_REFUSED(SONDE_TABLE_PROBES, "FUSE");
	kill(server, SIGKILL);
	EXPECT_EQ(0, umount2(path, MNT_DETACH));
}

TEST_HARNESS_MAIN
