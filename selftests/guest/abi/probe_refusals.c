// SPDX-License-Identifier: GPL-2.0
/* The module rejects a probe of each kind that is wrong in exactly one way. */
/* guest: timeout=300 */
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>

#include "device.h"

#define PERIOD 1000000000
#define KIND(name) (1u << SONDE_PROBE_##name)
#define ALL ((1u << SONDE_PROBE_KINDS) - KIND(BEGIN))
#define CONTROL (KIND(BEGIN) | KIND(END) | KIND(ERROR))
#define CLOCKS (KIND(TIMER) | KIND(PROFILE))
#define KERNEL (KIND(FUNCTION) | KIND(KPROBE) | KIND(RETURN))
#define SYSCALLS (KIND(SYSCALL) | KIND(SYSCALL_RETURN))
#define USERS (KIND(USER) | KIND(USER_RETURN))
#define PROCESSES (KIND(PROCESS_BEGIN) | KIND(PROCESS_END))
#define RETURNS (KIND(RETURN) | KIND(USER_RETURN))

static __u64 kernel_function(void)
{
	static __u64 address;

	return address = address ?: first_symbol_with(" __x64_sys_getsid\n");
}

/* A program with one valid probe of a kind. */
static struct sonde_probe_desc *valid_probe(struct build *b, __u16 kind)
{
	static int file;
	struct sonde_probe_desc *desc;
	__u32 bit = 1u << kind;

	build_init(b);
	desc = probe(b, kind, 0);
	OP(b, RETURN);
	text(b, "sched_switch");
	if (bit & CLOCKS)
		desc->value = PERIOD;
	if (bit & KERNEL)
		desc->value = kernel_function();
	if (bit & RETURNS)
		desc->extra = SONDE_MAX_ARGS;
	if (bit & USERS) {
		file = file ?: open("/proc/self/exe", O_RDONLY);
		desc->file = 1 + file;
		desc->value = offset_of(valid_probe);
	}
	if (bit & KIND(PERF)) {
		desc->event = PERF_TYPE_SOFTWARE;
		desc->extra = PERIOD;
	}
	return desc;
}

static void expect(struct __test_metadata *_metadata, struct build *b, int got,
		   int error, const char *words)
{
	const struct sonde_reason *reason = &b->load.reason;

	EXPECT_TRUE(got == error && strstr(reason->text, words) &&
		    reason->table == SONDE_TABLE_PROBES)
	TH_LOG("kind %u: expected %d '%s', got %d '%s'", b->probes[0].kind,
	       error, words, got, reason->text);
}

#define FOR_EACH_KIND(kind, kinds)                           \
	for (int kind = 0; kind < SONDE_PROBE_KINDS; kind++) \
		if ((kinds)&1u << kind)

/* @change may use p, the probe. */
#define FAILS(step, kinds, error, words, change)                               \
	FOR_EACH_KIND(kind, kinds)                                             \
	{                                                                      \
		struct sonde_probe_desc *p = valid_probe(&self->b, kind);      \
		int fd = open("/dev/sonde", O_RDWR);                           \
		(void)(change);                                                \
		expect(_metadata, &self->b, step(fd, &self->b), error, words); \
		close(fd);                                                     \
	}
#define REFUSED(kinds, words, change) FAILS(load, kinds, EINVAL, words, change)

static int load(int fd, struct build *b)
{
	return call(fd, SONDE_IOC_LOAD, &b->load);
}

static int attach(int fd, struct build *b)
{
	return load(fd, b) ? -1 : call(fd, SONDE_IOC_START, &b->load.reason);
}

TEST_F(session, the_valid_probe_of_each_kind_attaches)
{
	FOR_EACH_KIND(kind, ALL)
	{
		int fd = open("/dev/sonde", O_RDWR);

		valid_probe(&self->b, kind);
		EXPECT_EQ(0, attach(fd, &self->b))
		TH_LOG("kind %u: %s", kind, self->b.load.reason.text);
		close(fd);
	}
}

TEST_F(session, what_a_kind_does_not_take_is_refused)
{
	const __u32 twelve = KERNEL | KIND(TRACEPOINT) | USERS;

	REFUSED(KIND(BEGIN), "unknown kind", p->kind = 0);
	REFUSED(ALL, "unknown flag", p->zero = 1);
	REFUSED(ALL, "unknown flag", p->flags = 0x8000);
	REFUSED(ALL & ~SYSCALLS, "unknown flag", p->flags = SONDE_PROBE_COMPAT);
	REFUSED(ALL & ~(USERS | PROCESSES), "unknown flag",
		p->flags = SONDE_PROBE_DESCENDANTS);
	REFUSED(ALL & ~KIND(TIMER), "unknown flag",
		p->flags = SONDE_PROBE_ORDERED);
	REFUSED(KIND(TIMER), "must be an ordered one",
		p->flags = SONDE_PROBE_THREADED);
	REFUSED(ALL & ~KIND(PERF), "unknown flag",
		p->flags = SONDE_PROBE_FREQUENCY);
	REFUSED(ALL & ~KIND(PROCESS_BEGIN), "unknown flag",
		p->flags = SONDE_PROBE_EXISTING);
	REFUSED(ALL & ~KIND(PROCESS_BEGIN), "unknown flag",
		p->flags = SONDE_PROBE_THREADS);
	REFUSED(ALL, "does not take", p->unused = 1);
	REFUSED(ALL & ~(USERS | PROCESSES), "does not take", p->file = 1);
	REFUSED(ALL & ~(USERS | PROCESSES), "does not take", p->process = 1);
	REFUSED(ALL & ~(KIND(USER_RETURN) | KIND(PERF)), "does not take",
		p->event = 1);
	REFUSED(twelve, "fewer arguments", p->args = SONDE_MAX_ARGS + 1);
	REFUSED(SYSCALLS, "fewer arguments", p->args = 7);
	REFUSED(ALL & ~(twelve | SYSCALLS), "fewer arguments", p->args = 1);
}

TEST_F(session, wrong_values_are_refused)
{
	REFUSED(CONTROL | PROCESSES, "no value", p->value = 1);
	REFUSED(CONTROL | PROCESSES, "no value", p->extra = 1);
	REFUSED(CLOCKS, "period", p->value = SONDE_MIN_PERIOD_NS - 1);
	REFUSED(CLOCKS, "period", p->value = INT64_MAX / 4 + 1);
	REFUSED(CLOCKS, "jitter", p->extra = PERIOD + 1);
	REFUSED(KERNEL, "not in the kernel", p->value = (uintptr_t)p);
	REFUSED(KERNEL & ~RETURNS, "only an address", p->extra = 1);
	REFUSED(RETURNS, "maxactive", p->extra = 0);
	REFUSED(RETURNS, "maxactive", p->extra = SONDE_MAX_ACTIVE + 1);
	REFUSED(KIND(TRACEPOINT), "index of a name", p->value = 1);
	REFUSED(KIND(TRACEPOINT), "index of a name", p->extra = 1);
	REFUSED(SYSCALLS, "no such system call", p->value = SONDE_MAX_SYSCALLS);
	REFUSED(SYSCALLS, "no such system call",
		(p->value = SONDE_SYSCALL_ANY, p->flags = SONDE_PROBE_COMPAT));
	REFUSED(SYSCALLS, "only a number", p->extra = 1);
	REFUSED(USERS, "needs a file", p->file = 0);
	REFUSED(USERS, "too large", p->value = 1ull << 63);
	REFUSED(KIND(USER), "too large", p->extra = 1ull << 63);
	REFUSED(KIND(PERF), "its type", p->event = PERF_TYPE_TRACEPOINT);
	REFUSED(KIND(PERF), "needs a period", p->extra = 0);
	REFUSED(KIND(PERF), "needs a period", p->extra = 1ull << 63);
	REFUSED(KIND(PERF), "10,000 times", p->extra = SONDE_MIN_PERIOD_NS - 1);
	REFUSED(KIND(PERF), "10,000 times",
		(p->flags = SONDE_PROBE_FREQUENCY, p->extra = 10001));
}

TEST_F(session, unsafe_addresses_are_refused)
{
	const __u64 own_code = first_symbol_with(" sonde_load\t[sonde]");

	FAILS(load, KERNEL, EPERM, "own code", p->value = own_code);
	FAILS(load, KERNEL, EPERM, "in no function", p->value = -PAGE);
}

static void repeat(struct build *b, __u32 count)
{
	static struct sonde_probe_desc probes[SONDE_MAX_PROBED_FILES + 1];

	for (__u32 i = 0; i < count; i++)
		probes[i] = b->probes[0];
	b->load.tables[SONDE_TABLE_PROBES].address = (uintptr_t)probes;
	COUNT(b, PROBES) = count;
}

TEST_F(session, too_many_of_a_kind_are_refused)
{
	FAILS(load, CLOCKS | KIND(PERF), E2BIG, "of this kind",
	      ((void)p, repeat(&self->b, SONDE_MAX_TIMERS + 1)));
	FAILS(load, PROCESSES, E2BIG, "of this kind",
	      ((void)p, repeat(&self->b, SONDE_MAX_PROBED_FILES + 1)));
}

static void *tell_tid(void *pipe_end)
{
	pid_t tid = gettid();

	if (write(*(int *)pipe_end, &tid, sizeof(tid)) > 0)
		pause();
	return NULL;
}

TEST_F(session, wrong_files_and_processes_are_refused)
{
	int written = creat("/tmp/write-only", 0600), ends[2];
	int path = open("/proc/self/exe", O_PATH), folder = open("/", O_RDONLY);
	pthread_t thread;
	pid_t tid;

	ASSERT_TRUE(written >= 0 && !pipe(ends));
	ASSERT_EQ(0, pthread_create(&thread, NULL, tell_tid, &ends[1]));
	ASSERT_LT(0, read(ends[0], &tid, sizeof(tid)));
	FAILS(load, USERS | PROCESSES, EBADF, "its file", p->file = ~0u);
	FAILS(load, USERS | PROCESSES, EBADF, "its file",
	      p->file = 1 + written);
	FAILS(load, USERS | PROCESSES, EBADF, "its file", p->file = 1 + path);
	FAILS(load, USERS | PROCESSES, EBADF, "its file", p->file = 1 + folder);
	FAILS(load, USERS | PROCESSES, ESRCH, "no process", p->process = ~0u);
	FAILS(load, USERS | PROCESSES, ESRCH, "no process", p->process = tid);
}

TEST_F(session, what_the_kernel_refuses_fails_the_start)
{
	const __u64 data = first_symbol_with(" init_task\n");
	struct build *b = &self->b;

	FAILS(attach, KERNEL & ~RETURNS, EINVAL, "does not allow",
	      p->value = data);
	FAILS(attach, KIND(RETURN), ENOENT, "ftrace", p->value = data);
	/* Inside an ENDBR, or else the call at the ftrace site. */
	FAILS(attach, KIND(KPROBE), EILSEQ, "no instruction", p->value += 2);
	FAILS(attach, KIND(TRACEPOINT), ENOENT, "gone",
	      (p->value = 1, text(b, "absent")));
	FAILS(attach, USERS, EINVAL, "does not allow", p->value = 1ull << 40);
	FAILS(attach, KIND(USER), EINVAL, "does not allow", p->extra = 1);
	FAILS(attach, KIND(PERF), ENODEV, "cannot sample", p->value = 1000);
}

TEST_F(session, a_blocked_interrupt_ends_the_start_of_each_kind)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	ASSERT_EQ(0, sigprocmask(SIG_BLOCK, &interrupt, NULL) || raise(SIGINT));
	FOR_EACH_KIND(kind, ALL & ~CONTROL)
	{
		int fd = open("/dev/sonde", O_RDWR);

		valid_probe(&self->b, kind);
		EXPECT_EQ(EINTR, attach(fd, &self->b))
		TH_LOG("kind %u", kind);
		EXPECT_LE(SONDE_STATE_STOPPED, status_of(fd).state);
		close(fd);
	}
}

TEST_HARNESS_MAIN
