/* SPDX-License-Identifier: GPL-2.0 */
/* What the soak, the failed allocations and the guest's fuzzer share. */
#ifndef TORTURE_COMMON_H
#define TORTURE_COMMON_H

#include <stdbool.h>

#include "selftests/support/ioctls.h"
#include "selftests/support/users.h"

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

/* common.c */

/* Say what is being done, for the message if a check fails. */
void set_context(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Add a detail to that message, or remove it with NULL. */
void set_context_detail(const char *part);
void die(const char *format, ...)
	__attribute__((format(printf, 1, 2), noreturn));
/* For calls that return -1 and set errno. */
long must(long result, const char *what);

#define CHECK(a, relation, b)                                               \
	do {                                                                \
		long long a_ = (a), b_ = (b);                               \
		if (!(a_ relation b_))                                      \
			die("%s:%d: not true: %s %s %s (%lld and %lld)",    \
			    __FILE__, __LINE__, #a, #relation, #b, a_, b_); \
	} while (0)

/* Each thread has its own random numbers, which follow from these two. */
void reseed(__u64 seed, __u64 series);
__u64 random_word(void);

static inline __u32 below(__u32 limit)
{
	return random_word() % limit;
}

static inline bool one_in(__u32 times)
{
	return !below(times);
}

#define ANY_IN(array) ((array)[below(ARRAY_SIZE(array))])
#define ANY_OF(...) ANY_IN(((const __s64[]){ __VA_ARGS__ }))

long parse_number(const char *text);
long seconds_now(void);
/* Zeroed memory that children share. */
void *shared_memory(size_t size);
#define COUNT_UP(counter, by) \
	__atomic_fetch_add(&(counter), by, __ATOMIC_RELAXED)
/* A child that dies with its parent. */
pid_t fork_dependent(void);
/* The module must have been loaded with GROUP. */
void admit_unprivileged_users(void);
/* For such a child, which goes on dying with its parent. */
void switch_user(uid_t uid);
int wait_for(pid_t child);
/* The number that a file starts with, or 0 if it cannot be read. */
__u64 read_number(const char *path);
bool write_text(const char *path, const char *text);
/* A shell command that must succeed. */
void shell(const char *command);

static inline __u32 ring_size(const struct build *b, __u32 ring)
{
	return ring ? b->load.limits.ring_bytes : b->load.limits.report_bytes;
}

/* A descriptor for a session, or the negative errno. */
int join_session(__u64 id, __u32 flags);

/* Empty a ring, check the records' sizes, and count them. @each may be NULL. */
__u64 take_records(struct sonde_ring_header *ring, __u32 size,
		   void (*each)(const struct sonde_record *record, void *data),
		   void *data);

/* probe_points.c */

/* The system calls that nothing else in the guest makes, then a common one. */
#define PRIVATE_CALLS 6
#define COMMON_CALL PRIVATE_CALLS

struct system_call {
	const char *name;
	long number;
	__u64 function;
	__u64 inside; /* its first instruction after the ftrace site */
};

extern struct system_call system_calls[PRIVATE_CALLS + 1];
extern const char *const kind_names[SONDE_PROBE_KINDS];

static inline bool is_privileged_kind(__u16 kind)
{
	return (kind >= SONDE_PROBE_FUNCTION &&
		kind <= SONDE_PROBE_TRACEPOINT) ||
	       kind >= SONDE_PROBE_PERF;
}

/* Whether its handlers run in a task that has nothing to do with the hit. */
static inline bool runs_in_unrelated_task(__u16 kind)
{
	return kind <= SONDE_PROBE_TIMER;
}

void find_probe_points(void);
/* A function of the module that comes and goes; 0 while it is away. */
__u64 module_function(void);
void load_modules(void);
void unload_modules(void);
/* Make @desc a valid probe of its kind, at @point if the kind needs one. */
void set_probe_point(struct build *b, struct sonde_probe_desc *desc,
		     const struct system_call *point);

/* leaks.c: for when no session is open. */

void record_baseline(void);
/* Quick: the module's reference count, accounted memory and large blocks. */
void check_memory_returned(void);
/* That, and the kernel's hooks and compiled code. */
void check_nothing_left(void);
/* Slow: bytes that the kernel holds, once it has let go of all that it can. */
long kernel_bytes(void);
void check_kernel_bytes(long before);

#endif
