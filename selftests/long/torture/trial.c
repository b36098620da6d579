// SPDX-License-Identifier: GPL-2.0
/* A trial's worker, and the steps of its session. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#include "trial.h"

#define KILL_WITHIN_US 100000

static void tell(int channel)
{
	must(send(channel, "", 1, MSG_NOSIGNAL), "send");
}

static void hear(int channel)
{
	char byte;

	if (read(channel, &byte, 1) != 1)
		_exit(1);
}

static void do_round(const struct trial *t, long round)
{
	probed_function(round);
	syscall(t->call->number, round, 0, 0, 0);
	syscall(system_calls[COMMON_CALL].number, 0);
	if (round < t->forks) {
		pid_t child = must(fork(), "fork");

		if (!child)
			_exit(0);
		wait_for(child);
	}
}

static void work(const struct trial *t, pid_t owner)
{
	tell(t->channel);
	hear(t->channel);
	if (t->ending == ENDS_KILLED_STARTING) {
		usleep(below(KILL_WITHIN_US) >> below(8));
		kill(owner, SIGKILL);
	}
	for (long round = 0; round < t->rounds; round++) {
		if (round == t->last_round && t->ending == ENDS_KILLED)
			kill(owner, SIGKILL);
		if (round == t->last_round && t->ending == ENDS_PAUSED)
			kill(owner, SIGSTOP);
		do_round(t, round);
	}
	if (t->ending == ENDS_PAUSED) {
		usleep(below(200000));
		kill(owner, SIGCONT);
	}
	_exit(0);
}

void trial_begin(struct trial *t)
{
	pid_t owner = getpid();
	int ends[2];

	t->fd = -1;
	t->rounds = 20 + below(300);
	t->forks = below(3);
	t->last_round = below(t->rounds);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
	t->worker = fork_dependent();
	t->channel = ends[!t->worker];
	close(ends[!!t->worker]);
	if (!t->worker)
		work(t, owner);
	/* Or its own start could be counted. */
	hear(t->channel);
	t->program = must(open("/proc/self/exe", O_RDONLY), "/proc/self/exe");
	plan_begin(t);
}

int trial_open(struct trial *t)
{
	t->fd = open("/dev/sonde", O_RDWR);
	return t->fd < 0 ? errno : 0;
}

int trial_load(struct trial *t)
{
	return call(t->fd, SONDE_IOC_LOAD, &t->b.load);
}

/* A CPU that comes online brings a ring. */
int trial_map(struct trial *t)
{
	int err = call(t->fd, SONDE_IOC_STATUS, &t->status);

	while (!err && t->ring_count < t->status.rings) {
		void *ring = map_ring(t->fd, t->ring_count,
				      PAGE + ring_size(&t->b, t->ring_count));

		if (ring == MAP_FAILED)
			return errno;
		CHECK(t->ring_count, <, MOST_RINGS);
		t->rings[t->ring_count++] = ring;
	}
	return err;
}

int trial_start(struct trial *t)
{
	if (t->ending == ENDS_KILLED_STARTING)
		tell(t->channel);
	return call(t->fd, SONDE_IOC_START, &t->b.load.reason);
}

int trial_rejoin(struct trial *t)
{
	long deadline = seconds_now() + 60;
	int err = trial_close(t);

	/* Whoever is looking at this process's memory can keep a ring mapped. */
	while (!err &&
	       (t->fd = join_session(t->b.load.id, SONDE_JOIN_READ)) ==
		       -EBUSY &&
	       seconds_now() < deadline)
		usleep(10000);
	return err ?: t->fd < 0 ? -t->fd : trial_map(t);
}

/* The table says to follow the frame pointer. */
static int give_table(struct trial *t, __u32 file)
{
	static const struct sonde_unwind_rule rule;
	static const __u32 zero;
	struct sonde_unwind_table table = { (uintptr_t)&zero,
					    (uintptr_t)&zero,
					    (uintptr_t)&rule,
					    file,
					    1,
					    1,
					    0 };
	int err = call(t->fd, SONDE_IOC_UNWIND, &table);

	return err == EEXIST || err == ENOSPC ? 0 : err;
}

static int serve_files(struct trial *t)
{
	struct sonde_file_query query = { .fd = t->program };
	struct sonde_unwind_request news;
	int err;

	if (!t->b.load.limits.unwind_bytes)
		return 0;
	err = call(t->fd, SONDE_IOC_FILE_NUMBER, &query) ?:
		      give_table(t, query.file);
	if (err && err != ENOSPC)
		return err;
	while (!(err = call(t->fd, SONDE_IOC_UNWIND_REQUEST, &news))) {
		query = (struct sonde_file_query){ .file = news.file };
		err = call(t->fd, SONDE_IOC_FILE, &query);
		if (!err) {
			close(query.fd);
			err = give_table(t, news.file);
		}
		if (err && err != ENOENT)
			break;
	}
	return err == ENOENT ? 0 : err;
}

int trial_query(struct trial *t)
{
	struct sonde_probe_query query = { (uintptr_t)t->probes, 0,
					   COUNT(&t->b, PROBES),
					   sizeof(*t->probes), 0 };
	int err = trial_map(t);

	if (err)
		return err;
	read_rings(t);
	return call(t->fd, SONDE_IOC_PROBES, &query) ?:
		       read_arrays(t)		     ?:
						       serve_files(t);
}

/* Until the worker has gone, reads all that it can; or lets the rings fill. */
int trial_work(struct trial *t)
{
	struct pollfd events[] = { { t->channel, POLLIN, 0 },
				   { t->fd, POLLIN | POLLPRI, 0 } };
	bool reads = !one_in(3);
	int err = 0;

	if (t->ending != ENDS_KILLED_STARTING)
		tell(t->channel);
	while (reads && !err && !events[0].revents) {
		must(poll(events, ARRAY_SIZE(events), 100), "poll");
		if (events[1].revents & POLLHUP)
			events[1].fd = -1;
		err = trial_query(t);
	}
	if (err)
		return err;
	CHECK(wait_for(t->worker), ==, 0);
	t->worker = 0;
	return 0;
}

int trial_finish(struct trial *t)
{
	return call(t->fd, SONDE_IOC_FINISH, NULL);
}

/* The last ring to be unmapped ends the session. */
int trial_close(struct trial *t)
{
	if (t->fd >= 0)
		close(t->fd);
	t->fd = -1;
	while (t->ring_count) {
		__u32 ring = t->ring_count - 1;

		if (munmap(t->rings[ring], PAGE + ring_size(&t->b, ring)))
			return errno;
		t->ring_count--;
	}
	return 0;
}

void trial_end(struct trial *t)
{
	if (t->named)
		CHECK(call(t->fd, SONDE_IOC_FORGET, NULL), ==, 0);
	CHECK(trial_close(t), ==, 0);
	if (t->worker) {
		kill(t->worker, SIGKILL);
		wait_for(t->worker);
	}
	close(t->channel);
	close(t->program);
}
