// SPDX-License-Identifier: GPL-2.0
/* Error reports, random numbers, child processes and rings, for the torture tests. */
#include <signal.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "common.h"

static char work[256];
static const char *detail;
static __thread __u64 state;

void set_context(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(work, sizeof(work), format, args);
	va_end(args);
}

void set_context_detail(const char *part)
{
	detail = part;
}

void die(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fflush(stdout);
	fprintf(stderr, "%s: %s%s%s: %s\n", program_invocation_short_name, work,
		detail ? ", " : "", detail ?: "", text);
	_exit(1);
}

long must(long result, const char *what)
{
	if (result < 0)
		die("%s: %m", what);
	return result;
}

void reseed(__u64 seed, __u64 series)
{
	state = seed;
	state = random_word() ^ series;
	state = random_word();
}

/* A hashed counter. */
__u64 random_word(void)
{
	__u64 word = state += 0x9e3779b97f4a7c15;

	for (int i = 0; i < 3; i++)
		word = (word ^ word >> 32) * 0xd1342543de82ef95;
	return word ^ word >> 32;
}

long parse_number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 0);

	if (end == text || *end)
		die("'%s' is not a number", text);
	return value;
}

long seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	must((long)memory, "mmap");
	return memory;
}

pid_t fork_dependent(void)
{
	pid_t parent = getpid(), child;

	fflush(stdout);
	child = must(fork(), "fork");
	if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(1);
	return child;
}

void admit_unprivileged_users(void)
{
	CHECK(read_number("/sys/module/sonde/parameters/group"), ==, GROUP);
	must(chmod("/dev/sonde", 0666), "/dev/sonde");
}

void switch_user(uid_t uid)
{
	CHECK(become(uid), ==, true);
	must(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
}

int join_session(__u64 id, __u32 flags)
{
	int viewer = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	struct sonde_join request = { id, flags, 0 };
	int fd = ioctl(viewer, SONDE_IOC_JOIN, &request);

	if (fd < 0)
		fd = -errno;
	close(viewer);
	return fd;
}

int wait_for(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0), "waitpid");
	return status;
}

__u64 read_number(const char *path)
{
	int fd = open(path, O_RDONLY);
	char text[32] = "";

	if (fd < 0)
		return 0;
	if (read(fd, text, sizeof(text) - 1) < 0)
		text[0] = 0;
	close(fd);
	return strtoull(text, NULL, 0);
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);
	bool written;

	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) >= 0;
	close(fd);
	return written;
}

void shell(const char *command)
{
	fflush(stdout);
	if (system(command))
		die("this failed: %s", command);
}

__u64 take_records(struct sonde_ring_header *ring, __u32 size,
		   void (*each)(const struct sonde_record *record, void *data),
		   void *data)
{
	__u64 head = __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
	__u64 at = ring->tail, count = 0;

	CHECK(head - at, <=, size);
	while (at < head) {
		const struct sonde_record *record =
			(void *)ring + PAGE + at % size;

		CHECK(record->size, >, 0);
		CHECK(record->size % 8, ==, 0);
		CHECK(at % size + record->size, <=, size);
		if (record->format != SONDE_RECORD_PADDING) {
			count++;
			if (each)
				each(record, data);
		}
		at += record->size;
	}
	CHECK(at, ==, head);
	__atomic_store_n(&ring->tail, at, __ATOMIC_RELEASE);
	return count;
}
