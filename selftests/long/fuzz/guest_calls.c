// SPDX-License-Identifier: GPL-2.0
/* Random calls on a session, in any order, and the results allowed for each. */
#include <poll.h>

#include "guest.h"

#define KERNEL_ADDRESS 0xffffffff81000000
#define SCRATCH_BYTES (4 * PAGE)
#define LARGEST_ARGUMENT (2 * sizeof(struct sonde_load))
#define CANARY 0xa5

#define STATE(name) (1u << SONDE_STATE_##name)
#define ONCE_LOADED (~STATE(NEW))
#define UNDER_WAY (STATE(RUNNING) | STATE(STOPPED))

static const struct rule {
	unsigned long request;
	__u32 states;
	int errors[12];
} rules[IOCTLS] = {
#define RULE(name, states, ...)                           \
	[_IOC_NR(SONDE_IOC_##name)] = { SONDE_IOC_##name, \
					states,           \
					{ __VA_ARGS__ } }
	RULE(INFO, ~0u),
	RULE(LOAD, STATE(NEW), EINVAL, EDQUOT, ENOMEM, EBADF, ESRCH, EPERM,
	     EEXIST),
	/* 524 is the kernel's ENOTSUPP. */
	RULE(START, STATE(LOADED), EINVAL, ENOENT, EILSEQ, EBUSY, ENODEV,
	     EEXIST, EINTR, 524),
	RULE(STOP, UNDER_WAY | STATE(FINISHED)),
	RULE(FINISH, UNDER_WAY),
	RULE(STATUS, ~0u),
	RULE(ERROR, ONCE_LOADED, ENOENT),
	RULE(PROBES, ONCE_LOADED, EINVAL),
	RULE(ARRAY, ONCE_LOADED, EINVAL, EMSGSIZE),
	RULE(FILE, ONCE_LOADED, EINVAL, ENOENT, ESTALE),
	RULE(FILE_NUMBER, ONCE_LOADED, EINVAL, EBADF, ENOSPC),
	RULE(UNWIND_REQUEST, ONCE_LOADED, ENOENT),
	RULE(UNWIND, ONCE_LOADED, EINVAL, ENOENT, EEXIST, ENOSPC),
	RULE(LIST, STATE(NEW), ENOENT),
	RULE(JOIN, STATE(NEW), EINVAL, ENOENT, EBUSY),
	RULE(STOP_ALL, STATE(NEW)),
	RULE(FORGET, ONCE_LOADED, EINVAL),
	RULE(METADATA, ONCE_LOADED, EINVAL, EMSGSIZE),
	RULE(GLOBALS, ONCE_LOADED, EINVAL, EMSGSIZE),
#undef RULE
};

static const struct rule *rule_of(unsigned long request)
{
	const struct rule *rule = &rules[_IOC_NR(request) % IOCTLS];

	return rule->request && RESIZED(rule->request, _IOC_SIZE(request)) ==
					request ?
		       rule :
		       NULL;
}

static bool is_readers(const struct rule *rule)
{
	return rule->request == SONDE_IOC_START ||
	       rule->request == SONDE_IOC_FINISH ||
	       rule->request == SONDE_IOC_ERROR;
}

static bool allows(const struct rule *rule, int err)
{
	for (const int *known = rule->errors; *known; known++)
		if (*known == err)
			return true;
	return !err;
}

static void check_reason(const struct sonde_reason *reason, int err)
{
	size_t length = strnlen(reason->text, sizeof(reason->text));

	if (!length || length == sizeof(reason->text))
		die("a refusal with error %d has no reason", err);
	if (reason->table != ~0u)
		CHECK(reason->table, <, SONDE_TABLE_END);
}

int checked_call(struct target *target, unsigned long request, void *argument)
{
	const struct rule *rule = rule_of(request);
	__u32 state = target->alone ? status_of(target->fd).state : 0;
	int err = call(target->fd, request, argument);

	COUNT_UP(figures->calls[rule ? rule - rules : 0], 1);
	if (!rule)
		CHECK(err, ==, ENOTTY);
	if (!rule || (err == ENOTTY && target->closing))
		return err;
	COUNT_UP(figures->successes[rule - rules], !err);
	if (err == EFAULT || (err == E2BIG && (request & IOC_IN)))
		return err;
	CHECK(err == EACCES, ==, target->observer && is_readers(rule));
	if (err == EACCES)
		return err;
	if (target->alone)
		CHECK(err == EBADFD, ==, !(rule->states & 1u << state));
	if (err == EBADFD)
		return err;
	if (!allows(rule, err))
		die("ioctl %td failed with error %d", rule - rules, err);
	if (err && err != ENOMEM && request == SONDE_IOC_LOAD)
		check_reason(&((struct sonde_load *)argument)->reason, err);
	if (err && err != EINTR && request == SONDE_IOC_START)
		check_reason(argument, err);
	return err;
}

/* What the module writes must stay out of the fuzzer's own memory. */
static __u64 any_address(void)
{
	static __thread char *scratch;

	if (!scratch) {
		scratch = shared_memory(SCRATCH_BYTES + PAGE);
		mprotect(scratch + SCRATCH_BYTES, PAGE, PROT_NONE);
	}
	if (!one_in(6))
		return (uintptr_t)scratch;
	return ANY_OF(0, KERNEL_ADDRESS, -8, (intptr_t)any_address,
		      (intptr_t)scratch + SCRATCH_BYTES - below(64));
}

union argument {
	struct sonde_load load;
	struct sonde_probe_query probes;
	struct sonde_array_query array;
	struct sonde_file_query file;
	struct sonde_unwind_table table;
	struct sonde_join join;
	struct sonde_buffer buffer;
	unsigned char bytes[LARGEST_ARGUMENT + 64];
};

static void make_table(struct sonde_unwind_table *table)
{
	static __thread struct sonde_unwind_rule unwind_rules[4];
	static __thread __u32 starts[8];
	static __thread __u16 choices[8];

	for (size_t i = 0; i < ARRAY_SIZE(unwind_rules); i++)
		unwind_rules[i] = (struct sonde_unwind_rule){
			below(SONDE_RULE_KINDS),
			below(SONDE_UNWIND_REGISTERS),
			below(SONDE_UNWIND_REGISTERS + 1),
			below(4),
			odd_number(),
			odd_number(),
			odd_number(),
			odd_number(),
			0
		};
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		starts[i] = i ? starts[i - 1] + below(1 << 18) : 0;
		choices[i] = below(ARRAY_SIZE(unwind_rules));
	}
	if (one_in(4))
		mutate_bytes(unwind_rules, sizeof(unwind_rules));
	if (one_in(4))
		mutate_bytes(choices, sizeof(choices));
	*table = (struct sonde_unwind_table){ (uintptr_t)starts,
					      (uintptr_t)choices,
					      (uintptr_t)unwind_rules,
					      below(8),
					      below(ARRAY_SIZE(starts) + 1),
					      ARRAY_SIZE(unwind_rules),
					      0 };
}

static void fill_in(union argument *argument, unsigned long request,
		    const struct build *b)
{
	switch (request) {
	case SONDE_IOC_LOAD:
		argument->load = b->load;
		break;
	case SONDE_IOC_PROBES:
		argument->probes.first = below(2);
		argument->probes.count = below(4);
		argument->probes.entry_size =
			ANY_OF(1, 8, sizeof(struct sonde_probe_status), PAGE);
		break;
	case SONDE_IOC_ARRAY:
		argument->array.size =
			ANY_OF(8, 200, SCRATCH_BYTES, SCRATCH_BYTES);
		argument->array.array = below(6);
		argument->array.cursor = one_in(2) ? 0 : below(8);
		break;
	case SONDE_IOC_FILE:
	case SONDE_IOC_FILE_NUMBER:
		argument->file.file = below(8);
		argument->file.fd = one_in(2) ? code_fd : (int)below(8);
		argument->file.flags = one_in(3);
		break;
	case SONDE_IOC_UNWIND:
		make_table(&argument->table);
		break;
	case SONDE_IOC_JOIN:
		argument->join.id = b->load.id;
		argument->join.flags = below(2);
		break;
	case SONDE_IOC_METADATA:
		argument->buffer.size = b->load.metadata.size;
		break;
	case SONDE_IOC_GLOBALS:
		argument->buffer.size = COUNT(b, GLOBALS) * sizeof(__s64);
		break;
	}
	if (one_in(4))
		mutate_bytes(argument, _IOC_SIZE(request));
	if (request == SONDE_IOC_LOAD)
		argument->load.array_costs = any_address();
	else if (request == SONDE_IOC_PROBES)
		argument->probes.address = any_address();
	else if (request == SONDE_IOC_ARRAY)
		argument->array.address = any_address();
	else if (request == SONDE_IOC_METADATA || request == SONDE_IOC_GLOBALS)
		argument->buffer.address = any_address();
}

/* A stopped session has few paths left to test, so stops are rare. */
static unsigned long any_request(void)
{
	unsigned long request;

	do
		request = ANY_IN(rules).request;
	while (!request || (!_IOC_SIZE(request) && !one_in(8)));
	return request;
}

static void random_ioctl(struct target *target)
{
	unsigned long sound = any_request(), request;
	size_t size = _IOC_SIZE(sound);
	union argument argument = {};
	void *address = &argument;
	int err;

	fill_in(&argument, sound, target->b);
	if (one_in(4))
		size = one_in(2) ? below(2 * size + 8) % LARGEST_ARGUMENT :
				   size + 8;
	if (size > _IOC_SIZE(sound) && one_in(2))
		argument.bytes[size - 1] = 1;
	memset(argument.bytes + size, CANARY, sizeof(argument) - size);
	request = RESIZED(sound, size);
	/* Another direction or type, or a number that has no ioctl. */
	if (one_in(20))
		request ^= 1ul << ANY_OF(_IOC_DIRSHIFT, _IOC_DIRSHIFT + 1,
					 _IOC_TYPESHIFT, 5, 7);
	if (one_in(20))
		address = (void *)ANY_OF(0, KERNEL_ADDRESS);
	err = checked_call(target, request, address);
	for (size_t i = size; i < sizeof(argument); i++)
		CHECK(argument.bytes[i], ==, CANARY);
	if (!err && request == SONDE_IOC_FILE)
		must(close(argument.file.fd), "close");
}

static void random_map(struct target *target)
{
	__u32 ring = below(5);
	size_t whole = PAGE + ring_size(target->b, ring);
	size_t size = whole + (one_in(4) ? ANY_OF(-PAGE, PAGE) : 0);
	off_t offset =
		SONDE_RING_OFFSET(ring) + (one_in(8) ? odd_number() * PAGE : 0);
	void *at = mmap(NULL, size, PROT_READ | PROT_WRITE,
			one_in(8) ? MAP_PRIVATE : MAP_SHARED, target->fd,
			offset);

	COUNT_UP(figures->maps, 1);
	if (at == MAP_FAILED) {
		if (errno != EINVAL && errno != EBADFD && errno != EOVERFLOW &&
		    (errno != EACCES || !target->observer) &&
		    (errno != ENODEV || !target->closing))
			die("mmap: %m");
		return;
	}
	CHECK(target->observer, ==, false);
	if (target->scribbled) {
		((struct sonde_ring_header *)at)->tail = odd_number();
		mutate_bytes(at, size);
	}
	CHECK(mremap(at, size, size + PAGE, MREMAP_MAYMOVE) == MAP_FAILED, ==,
	      true);
	/* What stays mapped keeps the session beyond its close. */
	munmap(at, one_in(4) ? PAGE : size);
}

/* From a second open file, and then from one that has joined the session. */
static void random_visit(const struct target *target)
{
	struct target visit = { .b = target->b, .alone = true };
	struct sonde_join join = { .id = target->b->load.id };
	struct sonde_session_info about = {};

	visit.fd = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	while (!checked_call(&visit, SONDE_IOC_LIST, &about))
		CHECK(about.uid, ==, getuid());
	join.flags = below(2);
	checked_call(&visit, SONDE_IOC_JOIN, &join);
	if (one_in(6))
		checked_call(&visit, SONDE_IOC_STOP_ALL, NULL);
	close(visit.fd);
	visit = (struct target){ .fd = join_session(join.id, 0),
				 .b = target->b,
				 .observer = true };
	if (visit.fd < 0)
		return;
	COUNT_UP(figures->joined, 1);
	for (int calls = below(6); calls; calls--)
		(one_in(4) ? random_map : random_ioctl)(&visit);
	close(visit.fd);
}

void random_call(struct target *target)
{
	struct pollfd events = { target->fd, (short)random_word(), 0 };

	if (one_in(32))
		random_visit(target);
	switch (below(8)) {
	case 0:
		random_map(target);
		break;
	case 1:
		must(poll(&events, 1, below(2)), "poll");
		CHECK(events.revents & (POLLERR | POLLNVAL), ==, 0);
		COUNT_UP(figures->polls, 1);
		break;
	default:
		random_ioctl(target);
	}
}
