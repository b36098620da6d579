// SPDX-License-Identifier: GPL-2.0
/* Each ioctl rejects a call that is wrong in exactly one way. */
/* guest: timeout=300 */
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "device.h"

#define STATE(name) (1u << SONDE_STATE_##name)
#define ONCE_LOADED (~STATE(NEW))
#define UNDER_WAY (STATE(RUNNING) | STATE(STOPPED))

static const struct {
	unsigned long request;
	__u32 states;
} ioctls[] = {
	{ SONDE_IOC_INFO, ~0u },
	{ SONDE_IOC_LOAD, STATE(NEW) },
	{ SONDE_IOC_START, STATE(LOADED) },
	{ SONDE_IOC_STOP, UNDER_WAY | STATE(FINISHED) },
	{ SONDE_IOC_FINISH, UNDER_WAY },
	{ SONDE_IOC_STATUS, ~0u },
	{ SONDE_IOC_ERROR, ONCE_LOADED },
	{ SONDE_IOC_PROBES, ONCE_LOADED },
	{ SONDE_IOC_ARRAY, ONCE_LOADED },
	{ SONDE_IOC_FILE, ONCE_LOADED },
	{ SONDE_IOC_FILE_NUMBER, ONCE_LOADED },
	{ SONDE_IOC_UNWIND_REQUEST, ONCE_LOADED },
	{ SONDE_IOC_UNWIND, ONCE_LOADED },
	{ SONDE_IOC_LIST, STATE(NEW) },
	{ SONDE_IOC_JOIN, STATE(NEW) },
	{ SONDE_IOC_STOP_ALL, STATE(NEW) },
	{ SONDE_IOC_FORGET, ONCE_LOADED },
	{ SONDE_IOC_METADATA, ONCE_LOADED },
	{ SONDE_IOC_GLOBALS, ONCE_LOADED },
};

static int session_in(__u32 state, struct build *b)
{
	static const unsigned long steps[] = { SONDE_IOC_LOAD, SONDE_IOC_START,
					       SONDE_IOC_STOP,
					       SONDE_IOC_FINISH };
	int fd = open("/dev/sonde", O_RDWR);

	for (__u32 i = 0; i < state; i++)
		call(fd, steps[i], i ? (void *)&b->load.reason : &b->load);
	return fd;
}

TEST_F(session, each_ioctl_is_refused_in_just_the_states_that_are_not_its_own)
{
	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++) {
		for (__u32 state = 0; state <= SONDE_STATE_FINISHED; state++) {
			int fd = session_in(state, &self->b);
			struct sonde_load zeros = {};

			ASSERT_EQ(state, status_of(fd).state);
			EXPECT_EQ(!(ioctls[i].states & 1u << state),
				  call(fd, ioctls[i].request, &zeros) == EBADFD)
			TH_LOG("ioctl %zu in state %u", i + 1, state);
			close(fd);
		}
	}
}

TEST_F(session, each_ioctl_is_refused_with_a_wrong_number_or_a_newer_field)
{
	const size_t past = ARRAY_SIZE(ioctls) + 1;

	EXPECT_EQ(ENOTTY, call(self->fd, _IO(SONDE_IOC_TYPE, 0), NULL));
	for (__u32 way = 0; way <= (_IOC_READ | _IOC_WRITE); way++)
		EXPECT_EQ(ENOTTY,
			  call(self->fd, _IOC(way, SONDE_IOC_TYPE, past, 0),
			       NULL));
	for (size_t i = 0; i < ARRAY_SIZE(ioctls); i++) {
		unsigned long request = ioctls[i].request;
		char bytes[sizeof(struct sonde_load) + 1] = {};
		size_t size = _IOC_SIZE(request);

		EXPECT_EQ(ENOTTY, call(self->fd, request ^ IOC_IN, bytes));
		EXPECT_EQ(ENOTTY, call(self->fd, request ^ IOC_OUT, bytes));
		EXPECT_EQ(ENOTTY,
			  call(self->fd, request ^ 1 << _IOC_TYPESHIFT, bytes));
		if (!(request & IOC_IN))
			continue;
		bytes[size] = 1;
		EXPECT_EQ(E2BIG,
			  call(self->fd, RESIZED(request, size + 1), bytes));
		EXPECT_EQ(EFAULT, call(self->fd, request, NULL));
	}
}

TEST_F(session, a_session_past_the_most_is_refused_until_one_ends)
{
	char most[16] = "";
	int last = -1;

	ASSERT_LT(0, read(open("/sys/module/sonde/parameters/max_sessions",
			       O_RDONLY),
			  most, sizeof(most) - 1));
	probe(&self->b, SONDE_PROBE_BEGIN, 0);
	OP(&self->b, RETURN);
	for (long i = strtol(most, NULL, 10); i > 0; i--)
		ASSERT_LE(0, last = session_in(SONDE_STATE_LOADED, &self->b));
	EXPECT_EQ(EBUSY, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	close(last);
	EXPECT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
}

static int map_error(int fd, size_t size, int flags, off_t offset)
{
	return mmap(NULL, size, PROT_READ, flags, fd, offset) == MAP_FAILED ?
		       errno :
		       0;
}

TEST_F(session, wrong_mappings_are_refused)
{
	const size_t size = PAGE + SONDE_MIN_RING;
	int fd = self->fd;
	off_t past;

	EXPECT_EQ(EBADFD, map_error(fd, size, MAP_SHARED, 0));
	ASSERT_EQ(0, call(fd, SONDE_IOC_LOAD, &self->b.load));
	past = SONDE_RING_OFFSET(status_of(fd).rings);
	EXPECT_EQ(EINVAL, map_error(fd, size, MAP_SHARED, past));
	EXPECT_EQ(EINVAL, map_error(fd, size, MAP_SHARED, PAGE));
	EXPECT_EQ(EINVAL, map_error(fd, size - PAGE, MAP_SHARED, 0));
	EXPECT_EQ(EINVAL, map_error(fd, size + PAGE, MAP_SHARED, 0));
	EXPECT_EQ(EINVAL, map_error(fd, size, MAP_PRIVATE, 0));
	EXPECT_EQ(0, map_error(fd, size, MAP_SHARED, 0));
	EXPECT_EQ(MAP_FAILED, mremap(map_ring(fd, 0, size), size, size + PAGE,
				     MREMAP_MAYMOVE));
}

/* The call with @query as @valid has it, but for @change. */
#define ASK(name, change)               \
	(query = valid, (void)(change), \
	 call(self->fd, SONDE_IOC_##name, &query))

static void count_once(struct build *b)
{
	array(b, (struct sonde_array_desc){ .rows = 1, .value = INT_TYPE });
	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, ARRAY_ADD, 0, number(b, 1));
	OP(b, RETURN);
}

TEST_F(session, wrong_loads_are_refused)
{
	struct sonde_load query, valid;

	count_once(&self->b);
	valid = self->b.load;
	EXPECT_EQ(EFAULT, ASK(LOAD, query.array_costs = 8));
	EXPECT_EQ(EINVAL,
		  ASK(LOAD, query.tables[SONDE_TABLE_NUMBERS].entry_size = 33));
	valid.tables[SONDE_TABLE_NUMBERS].entry_size = 32;
	EXPECT_EQ(EFAULT,
		  ASK(LOAD, query.tables[SONDE_TABLE_NUMBERS].address = 8));
	for (int id = 0; id < SONDE_TABLE_END; id++) {
		EXPECT_EQ(E2BIG, ASK(LOAD, query.tables[id].count =
						   SONDE_MAX_CHARS + 1));
		EXPECT_NE(NULL, strstr(query.reason.text, "the limit is"));
	}
	EXPECT_EQ(0, ASK(LOAD, 0));
}

TEST_F(session, rights_that_are_given_up_do_not_stay_with_the_file)
{
	ASSERT_EQ(0, seteuid(1));
	EXPECT_EQ(EPERM, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
	ASSERT_EQ(0, seteuid(0));
	EXPECT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &self->b.load));
}

TEST_F(session, wrong_queries_of_probes_are_refused)
{
	char *room = mmap(NULL, 3 * PAGE, PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct sonde_probe_query query,
		valid = { (uintptr_t)room, 0, 1, PAGE, 0 };

	count_once(&self->b);
	ASSERT_EQ(0, start(self->fd, &self->b));
	ASSERT_EQ(0, mprotect(room + 2 * PAGE, PAGE, PROT_NONE));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.zero = 1));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.entry_size = 0));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.entry_size++));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.first = 1));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.first = ~0u));
	EXPECT_EQ(EINVAL, ASK(PROBES, query.count = 2));
	EXPECT_EQ(EFAULT, ASK(PROBES, query.address = 0));
	EXPECT_EQ(EFAULT, ASK(PROBES, query.address += PAGE + 1));
	EXPECT_EQ(0, ASK(PROBES, 0));
}

TEST_F(session, wrong_queries_of_arrays_are_refused)
{
	__u64 row = 0;
	struct sonde_array_query query,
		valid = { (uintptr_t)&row, sizeof(row), 0, 0, 0 };

	count_once(&self->b);
	ASSERT_EQ(0, start(self->fd, &self->b));
	EXPECT_EQ(EINVAL, ASK(ARRAY, query.zero = 1));
	EXPECT_EQ(EINVAL, ASK(ARRAY, query.array = 1));
	EXPECT_EQ(EMSGSIZE, ASK(ARRAY, query.size--));
	EXPECT_EQ(EFAULT, ASK(ARRAY, query.address = 0));
	EXPECT_EQ(0, ASK(ARRAY, query.cursor = ~0u));
	EXPECT_EQ(0, query.size);
	EXPECT_EQ(0, ASK(ARRAY, 0));
	EXPECT_EQ(1, row);
}

TEST_F(session, only_the_first_errors_are_kept)
{
	struct build *b = &self->b;
	struct sonde_error error;

	b->load.limits.maxerrors = ~0u;
	probe(b, SONDE_PROBE_SYSCALL, SYS_getsid);
	OP(b, FAIL, text(b, "again"));
	ASSERT_EQ(0, start(self->fd, b));
	for (int i = 0; i <= SONDE_KEPT_ERRORS; i++)
		getsid(0);
	for (int i = 0; i < SONDE_KEPT_ERRORS; i++)
		EXPECT_EQ(0, call(self->fd, SONDE_IOC_ERROR, &error));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_ERROR, &error));
}

TEST_F(session, a_program_without_user_frames_has_no_files)
{
	struct sonde_file_query query = { .file = SONDE_FILE_VDSO + 1,
					  .fd = memfd_create("regular", 0) };
	struct sonde_unwind_table table = { .file = SONDE_FILE_VDSO };
	struct sonde_unwind_request news;

	ASSERT_EQ(0, start(self->fd, &self->b));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_FILE, &query));
	EXPECT_EQ(ENOSPC, call(self->fd, SONDE_IOC_FILE_NUMBER, &query));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_UNWIND_REQUEST, &news));
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_UNWIND, &table));
}

/* Starts a session that has seen a frame in @file, and gives its number. */
static __u32 see_frame_in(int file, int fd, struct build *b)
{
	void *code = mmap(NULL, PAGE, PROT_EXEC, MAP_PRIVATE, file, 0);

	b->load.limits.unwind_bytes = PAGE;
	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, USER_FRAME, slot(b, INT_TYPE), number(b, (intptr_t)code));
	OP(b, EMIT, 0, 0);
	OP(b, RETURN);
	return start(fd, b) ? 0 : SONDE_FRAME_FILE(first_record(fd)->words[0]);
}

static int limit_descriptors(rlim_t most)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = most;
	return setrlimit(RLIMIT_NOFILE, &limit);
}

TEST_F(session, wrong_queries_of_files_are_refused)
{
	struct sonde_file_query query, valid = { .flags = SONDE_FILE_KEEP };
	int file = memfd_create("code", 0);

	valid.file = see_frame_in(file, self->fd, &self->b);
	EXPECT_EQ(EINVAL, ASK(FILE, query.flags = 2));
	EXPECT_EQ(EINVAL, ASK(FILE, query.zero = 1));
	EXPECT_EQ(ENOENT, ASK(FILE, query.file = 0));
	EXPECT_EQ(ENOENT, ASK(FILE, query.file = SONDE_FILE_VDSO));
	EXPECT_EQ(ENOENT, ASK(FILE, query.file = ~0u));
	EXPECT_EQ(EMFILE, ASK(FILE, limit_descriptors(0)));
	ASSERT_EQ(0, limit_descriptors(64) || fchmod(file, 0600));
	EXPECT_EQ(EACCES, ASK(FILE, setfsuid(1)));
	EXPECT_EQ(0, ASK(FILE, setfsuid(0)));
	EXPECT_EQ(0, ASK(FILE, query.flags = 0));
	EXPECT_EQ(ENOENT, ASK(FILE, 0));
}

/* An argument that the module can read, but not write its answer to. */
static void *read_only(const void *bytes, size_t size)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	mprotect(memcpy(page, bytes, size), PAGE, PROT_READ);
	return page;
}

TEST_F(session, a_call_that_cannot_answer_takes_no_step_and_no_error)
{
	struct build *b = &self->b;

	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, FAIL, text(b, "kept"));
	EXPECT_EQ(EFAULT, call(self->fd, SONDE_IOC_LOAD,
			       read_only(&b->load, sizeof(b->load))));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &b->load));
	EXPECT_EQ(EFAULT, call(self->fd, SONDE_IOC_START, NULL));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_START, &b->load.reason));
	EXPECT_EQ(EFAULT, call(self->fd, SONDE_IOC_ERROR, NULL));
	EXPECT_EQ(SONDE_FAULT_SCRIPT, next_error(self->fd).fault);
}

TEST_F(session, a_call_that_cannot_answer_opens_no_file)
{
	struct sonde_file_query query = {};
	int next;

	query.file = see_frame_in(memfd_create("code", 0), self->fd, &self->b);
	close(next = dup(self->fd));
	EXPECT_EQ(EFAULT, call(self->fd, SONDE_IOC_FILE,
			       read_only(&query, sizeof(query))));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FILE, &query));
	EXPECT_EQ(next, query.fd);
}

TEST_F(session, a_file_that_has_changed_is_refused)
{
	struct sonde_file_query query, valid = { .flags = SONDE_FILE_KEEP };
	int file = memfd_create("code", 0);

	valid.file = see_frame_in(file, self->fd, &self->b);
	EXPECT_EQ(0, ASK(FILE, 0));
	EXPECT_EQ(ESTALE, ASK(FILE, !ftruncate(file, 1)));
}

TEST_F(session, wrong_numberings_are_refused)
{
	struct sonde_file_query query,
		valid = { .fd = memfd_create("first", 0) };
	struct build *b = &self->b;

	b->load.limits.files = 1;
	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, USER_STACK, slot(b, STACK_TYPE(1)));
	OP(b, RETURN);
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_LOAD, &b->load));
	EXPECT_EQ(EINVAL, ASK(FILE_NUMBER, query.flags = SONDE_FILE_KEEP));
	EXPECT_EQ(EINVAL, ASK(FILE_NUMBER, query.zero = 1));
	EXPECT_EQ(0, ASK(FILE_NUMBER, 0));
	EXPECT_EQ(ENOSPC,
		  ASK(FILE_NUMBER, query.fd = memfd_create("second", 0)));
}

TEST_F(session, a_table_is_refused_for_a_file_whose_number_may_yet_change)
{
	struct sonde_unwind_table table = {};
	struct sonde_file_query query = {};

	query.file = see_frame_in(memfd_create("code", 0), self->fd, &self->b);
	table.file = query.file;
	EXPECT_EQ(ENOENT, call(self->fd, SONDE_IOC_UNWIND, &table));
	ASSERT_EQ(0, call(self->fd, SONDE_IOC_FILE, &query));
	EXPECT_EQ(0, call(self->fd, SONDE_IOC_UNWIND, &table));
}

TEST_HARNESS_MAIN
