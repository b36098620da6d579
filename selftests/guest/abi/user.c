// SPDX-License-Identifier: GPL-2.0
/* Files, unwind tables and user probes, through the raw ioctls. */
/* guest: timeout=300 */
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "device.h"

#define POOL 4096

static long __attribute__((noipa)) descend(long depth)
{
	volatile long below = depth ? descend(depth - 1) : 0;

	return below + 1;
}

static struct sonde_probe_desc *probe_descend(struct build *b, __u16 kind)
{
	struct sonde_probe_desc *desc = probe(b, kind, offset_of(descend));

	desc->file = 1 + open("/proc/self/exe", O_RDONLY);
	desc->process = getpid();
	return desc;
}

static __u32 number_of_self(int fd)
{
	struct sonde_file_query query = { .fd = open("/proc/self/exe",
						     O_RDONLY) };

	return call(fd, SONDE_IOC_FILE_NUMBER, &query) ? 0 : query.file;
}

/* Each call of descend() leaves its stack in the report ring. */
static void report_stacks(struct build *b)
{
	b->load.limits.unwind_bytes = POOL;
	probe_descend(b, SONDE_PROBE_USER);
	OP(b, LOCK, number(b, 0), number(b, INT64_MIN));
	OP(b, USER_STACK, slot(b, STACK_TYPE(8)));
	OP(b, EMIT, 0, 0);
	OP(b, RETURN);
}

struct table {
	struct sonde_unwind_table call;
	struct sonde_unwind_rule rules[2];
	__u32 starts[3];
	__u16 choices[3];
};

/* It leaves descend() from its first instruction, and ends anywhere else. */
static void make_table(struct table *t, __u32 file)
{
	*t = (struct table){
		.call = { (uintptr_t)t->starts, (uintptr_t)t->choices,
			  (uintptr_t)t->rules, file, 3, 2, 0 },
		.rules = { { .kind = SONDE_RULE_END },
			   { .kind = SONDE_RULE_OFFSET,
			     .base = 7,
			     .offset = 8 } },
		.starts = { 0, offset_of(descend), offset_of(descend) + 1 },
		.choices = { 0, 1, 0 },
	};
}

TEST_F(session, a_stack_without_its_table_is_marked_and_asks_for_it)
{
	struct pollfd asked = { self->fd, POLLPRI, 0 };
	const struct sonde_record *record;
	const struct sonde_stack *stack;
	struct sonde_unwind_request news;
	struct table table;

	report_stacks(&self->b);
	ASSERT_EQ(0, start(self->fd, &self->b));
	descend(0);
	record = first_record(self->fd);
	stack = (const void *)record->words;
	EXPECT_EQ(1, stack->depth);
	EXPECT_EQ(SONDE_STACK_USER | SONDE_STACK_BROKEN | SONDE_STACK_NO_TABLE,
		  stack->flags);
	EXPECT_EQ(1, status_of(self->fd).counts[SONDE_COUNT_NO_TABLE]);
	ASSERT_EQ(1, poll(&asked, 1, -1));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_UNWIND_REQUEST, &news));
	EXPECT_TRUE(news.needed);
	EXPECT_EQ(SONDE_FRAME(news.file, offset_of(descend)), stack->frames[0]);
	ASSERT_EQ(news.file, number_of_self(self->fd));

	make_table(&table, news.file);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_UNWIND, &table.call));
	descend(0);
	record = (const void *)record + record->size;
	stack = (const void *)record->words;
	EXPECT_EQ(2, stack->depth);
	EXPECT_EQ(SONDE_STACK_USER, stack->flags);
	while (!call(self->fd, SONDE_IOC_UNWIND_REQUEST, &news))
		ASSERT_NE(table.call.file, news.file);
	EXPECT_EQ(0, poll(&asked, 1, 0));
}

TEST_F(session, a_table_that_is_wrong_in_one_way_is_refused)
{
	struct sonde_file_query query = { .fd = self->fd };
	struct table t;
	__u32 file;

	report_stacks(&self->b);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	EXPECT_EQ(EINVAL, call(self->fd, SONDE_IOC_FILE_NUMBER, &query));
	query.fd = -1;
	EXPECT_EQ(EBADF, call(self->fd, SONDE_IOC_FILE_NUMBER, &query));
	file = number_of_self(self->fd);
#define GIVE(change)                           \
	(make_table(&t, file), (void)(change), \
	 call(self->fd, SONDE_IOC_UNWIND, &t.call))
	EXPECT_EQ(ENOENT, GIVE(t.call.file = 0));
	EXPECT_EQ(ENOENT, GIVE(t.call.file = file + 1));
	EXPECT_EQ(EINVAL, GIVE(t.call.zero = 1));
	EXPECT_EQ(EINVAL, GIVE(t.call.rule_count = 65537));
	EXPECT_EQ(ENOSPC, GIVE(t.call.row_count = POOL));
	EXPECT_EQ(EFAULT, GIVE(t.call.choices = 0));
	EXPECT_EQ(EFAULT, GIVE(t.call.starts = 0));
	EXPECT_EQ(EFAULT, GIVE(t.call.rules = 0));
	EXPECT_EQ(EINVAL, GIVE(t.rules[1].zero = 1));
	EXPECT_EQ(EINVAL, GIVE(t.choices[2] = 2));
	EXPECT_EQ(EINVAL, GIVE(t.starts[2] = 0));
	EXPECT_EQ(EINVAL, GIVE(t.rules[1].kind = SONDE_RULE_KINDS));
	EXPECT_EQ(EINVAL, GIVE(t.rules[1].base = SONDE_UNWIND_REGISTERS));
	EXPECT_EQ(EINVAL,
		  GIVE(t.rules[1].return_in = SONDE_UNWIND_REGISTERS + 1));
	EXPECT_EQ(EINVAL, GIVE(t.rules[1].flags = 4));
	EXPECT_EQ(0, GIVE(0));
	EXPECT_EQ(EEXIST, GIVE(0));
}

TEST_F(session, deep_returns_are_handled_or_counted_with_their_arguments)
{
	struct sonde_probe_desc *desc =
		probe_descend(&self->b, SONDE_PROBE_USER_RETURN);
	struct build *b = &self->b;
	__u32 depth = slot(b, INT_TYPE), result = slot(b, INT_TYPE);
	struct sonde_status status;

	desc->args = 1;
	desc->extra = 64;
	OP(b, ARG, depth, 0);
	OP(b, ARG, result, SONDE_ARG_RESULT);
	OP(b, ADD, depth, depth, number(b, 1));
	OP(b, JEQ, depth, result, 5);
	OP(b, FAIL, text(b, "another call's argument"));
	OP(b, RETURN);
	ASSERT_EQ(0, start(self->fd, b));
	EXPECT_EQ(100, descend(99));
	status = status_of(self->fd);
	EXPECT_EQ(0, status.errors);
	EXPECT_EQ(64, status.handled);
	EXPECT_EQ(36, status.skipped[SONDE_SKIP_RETURN]);
}

static void forge_ip(int signal, siginfo_t *info __attribute__((unused)),
		     void *data)
{
	static greg_t saved;
	greg_t *ip = &((ucontext_t *)data)->uc_mcontext.gregs[REG_RIP];

	if (signal == SIGUSR1)
		saved = *ip;
	*ip = signal == SIGUSR1 ? (greg_t)SONDE_FRAME(0xfffff, 0) : saved;
}

TEST_F(session, a_forged_instruction_pointer_is_no_frame)
{
	struct sigaction action = { .sa_sigaction = forge_ip,
				    .sa_flags = SA_SIGINFO };
	struct build *b = &self->b;
	__u32 ip;

	b->load.limits.unwind_bytes = POOL;
	probe(b, SONDE_PROBE_SYSCALL_RETURN, SONDE_SYSCALL_ANY);
	ip = slot(b, INT_TYPE);
	OP(b, CONTEXT, ip, SONDE_CONTEXT_USER_ADDRESS);
	OP(b, JNE, ip, number(b, SONDE_FRAME(0xfffff, 0)), 5);
	OP(b, LOCK, number(b, 0), number(b, INT64_MIN));
	OP(b, USER_STACK, slot(b, STACK_TYPE(8)));
	OP(b, EMIT, 0, 1);
	OP(b, RETURN);
	ASSERT_EQ(0, start(self->fd, b));
	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGSEGV, &action, NULL);
	raise(SIGUSR1);
	EXPECT_EQ((SONDE_STACK_USER | SONDE_STACK_BROKEN) << 16,
		  first_record(self->fd)->words[0]);
}

TEST_F(session, a_child_that_is_not_chosen_loses_the_breakpoint)
{
	const volatile unsigned char *code = (void *)descend;
	unsigned char original = *code;
	int status;

	probe_descend(&self->b, SONDE_PROBE_USER);
	OP(&self->b, RETURN);
	ASSERT_EQ(0, start(self->fd, &self->b));
	if (!fork())
		_exit(descend(0) != 1 || *code != original);
	wait(&status);
	EXPECT_EQ(0, status);
	descend(0);
	EXPECT_EQ(1, status_of(self->fd).handled);
}

/* The error of a start with a probe on the first of these bytes. */
static int start_on(const char *code)
{
	int file = memfd_create("unmapped", 0), fd = open("/dev/sonde", O_RDWR),
	    err;
	static struct build b;

	build_init(&b);
	probe(&b, SONDE_PROBE_USER, 0)->file = 1 + file;
	OP(&b, RETURN);
	err = write(file, code, strlen(code)) < 0 ? errno : start(fd, &b);
	close(fd);
	close(file);
	return err;
}

TEST_F(session, an_instruction_that_cannot_be_probed_is_refused_at_once)
{
	static const char locked_increment[] = "\xf0\xff\x07\xc3";
	struct sonde_probe_desc *desc = probe(&self->b, SONDE_PROBE_USER, 0);
	int file = memfd_create("unmapped", 0);

	ASSERT_EQ(4, write(file, locked_increment, 4));
	desc->file = 1 + file;
	OP(&self->b, RETURN);
	EXPECT_NE(0, start(self->fd, &self->b));
	EXPECT_EQ(SONDE_STATE_FINISHED, status_of(self->fd).state);
	/* The call of __tls_get_addr(), and the same without its prefixes. */
	EXPECT_NE(0, start_on("\x66\x66\x48\xe8\1\1\1\1"));
	EXPECT_EQ(0, start_on("\xe8\1\1\1\1"));
}

TEST(an_instruction_that_the_kernel_may_misread_is_refused)
{
	/* vzeroupper, vpbroadcastb in VEX and EVEX, vmovdqu %fs:, vprotd. */
	EXPECT_EQ(ENOEXEC, start_on("\xc5\xf8\x77"));
	EXPECT_EQ(ENOEXEC, start_on("\xc4\xe2\x7d\x78\xc0"));
	EXPECT_EQ(ENOEXEC, start_on("\x62\xe2\x7d\x28\x7a\xc6"));
	EXPECT_EQ(ENOEXEC, start_on("\x64\xc5\xfe\x6f\x07"));
	EXPECT_EQ(ENOEXEC, start_on("\x8f\xe8\x78\xc2\xc1\x01"));
	/* pop (%rdi) and movdqu. */
	EXPECT_EQ(0, start_on("\x8f\x07"));
	EXPECT_EQ(0, start_on("\xf3\x0f\x6f\x07"));
}

TEST_HARNESS_MAIN
