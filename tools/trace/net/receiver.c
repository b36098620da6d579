// SPDX-License-Identifier: GPL-2.0
/*
 * Until the file is made, its parts lie beside it as a local recording's do, so
 * that 'restore' can finish the work of a listener that was killed.
 */
#include "trace/net/receiver.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/dat/parse.h"
#include "trace/net/wire.h"
#include "trace/record/spool.h"

/* Pages take other paths than CLOSE does, and may come after it. */
#define UDP_LINGER_MS 200
#define TCP_LINGER_MS 5000
#define MOST_HEADS 2

struct intake {
	struct tool *tool;
	const struct intake_setup *setup;
	const union address *recorder;
	const char *who;
	const char *path;
	struct wire wire;
	struct wire_offer offer;
	struct inlet *inlets;
	struct pollfd *polls; /* the CPUs, the recorder, and the order to stop */
	int head_fd;
	struct buffer coming; /* a head */
	struct dat_head head;
	int heads;
	uint32_t sent; /* pages, as the recorder last said */
	bool closed;
};

static void tell_recorder(struct intake *in, const char *why)
{
	struct wire_message message = { .type = WIRE_FAILED,
					.data = why,
					.size = strlen(why) };

	if (in->offer.sonde)
		wire_send(&in->wire, &message);
}

static int PRINTF_LIKE(3, 4)
	fail(struct intake *in, const char *hint, const char *format, ...)
{
	const char *why;
	va_list args;

	va_start(args, format);
	why = arena_vprintf(&in->tool->arena, format, args);
	va_end(args);
	tell_recorder(in, why);
	return trace_fail(in->tool, hint, "%s: %s", in->who, why);
}

static int cannot_write(struct intake *in, const char *path)
{
	return fail(in, NULL, "cannot write %s: %s", path, strerror(errno));
}

static int broken(struct intake *in)
{
	if (errno == EPROTO)
		return fail(
			in, NULL,
			"what it sent is not version 3 of trace-cmd's protocol");
	if (errno == EPIPE || errno == ECONNRESET)
		return fail(in, NULL,
			    "it left before the end of its recording");
	return fail(in, NULL, "its connection failed: %s", strerror(errno));
}

static bool name_is_taken(struct intake *in)
{
	struct stat status;

	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		if (!lstat(spool_cpu_part(&in->tool->arena, in->path, cpu), &status))
			return true;
	return !lstat(in->path, &status) || !lstat(spool_part(&in->tool->arena, in->path, "head"), &status);
}

/* A host's ports come round again, and must not cost an earlier file. */
static int claim_name(struct intake *in)
{
	struct arena *arena = &in->tool->arena;
	const char *stem = arena_printf(arena, "%strace.%s:%u",
					in->setup->folder,
					address_host(arena, in->recorder),
					address_port(in->recorder));

	in->path = arena_printf(arena, "%s.dat", stem);
	for (int n = 2; name_is_taken(in); n++)
		in->path = arena_printf(arena, "%s.%d.dat", stem, n);
	in->head_fd = open(spool_part(&in->tool->arena, in->path, "head"),
			   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (in->head_fd < 0)
		return cannot_write(in, in->path);
	fcntl(in->head_fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK });
	return 0;
}

static void make_inlets(struct intake *in)
{
	int cpus = in->offer.cpus;

	in->inlets = arena_array(&in->tool->arena, struct inlet, cpus);
	in->polls = arena_array(&in->tool->arena, struct pollfd, cpus + 2);
	for (int cpu = 0; cpu < cpus; cpu++)
		in->inlets[cpu] =
			(struct inlet){ .recorder = in->recorder,
					.path = spool_cpu_part(&in->tool->arena, in->path, cpu),
					.page_size = in->offer.page_size,
					.tcp = in->offer.tcp,
					.socket = -1,
					.file = -1 };
	in->polls[cpus] = (struct pollfd){ in->wire.fd, POLLIN, 0 };
	in->polls[cpus + 1] = (struct pollfd){ in->setup->stop_fd, POLLIN, 0 };
}

static int open_ports(struct intake *in)
{
	union address self = address_of_self(in->wire.fd), bound;
	struct wire_message hello = { .type = WIRE_HELLO, .count = 1 };
	struct port_range range = in->setup->ports;
	uint16_t ports[WIRE_MAX_CPUS];

	for (int cpu = 0; cpu < in->offer.cpus; cpu++) {
		if (inlet_open(&in->inlets[cpu], &self, &range))
			return fail(
				in, NULL, "no data port for CPU %d of %d: %s",
				cpu, in->offer.cpus,
				errno == EADDRINUSE ?
					"all are in use; widen the listener's --ports" :
					strerror(errno));
		bound = address_of_self(in->inlets[cpu].socket);
		ports[cpu] = address_port(&bound);
	}
	hello.numbers[0] = inlet_room(in->inlets);
	if ((in->offer.sonde && wire_send(&in->wire, &hello)) ||
	    wire_send_ports(&in->wire, ports, in->offer.cpus))
		return broken(in);
	diag_note(&in->tool->diag, NOWHERE, "%s: recording %d CPUs over %s",
		  in->who, in->offer.cpus, in->offer.tcp ? "TCP" : "UDP");
	return 0;
}

static int take_head(struct intake *in)
{
	struct arena *arena = &in->tool->arena;
	struct dat_head head;
	struct buffer file;
	int cpus;
	const char *fault = dat_parse(arena, in->coming.data, in->coming.length,
				      &head, &cpus);

	if (!fault && head.page_size != in->offer.page_size)
		fault = "its page size is not the one that was announced";
	if (fault)
		return fail(in, NULL, "the head of its file is of no use: %s",
			    fault);
	in->head = head;
	in->coming.length = 0;
	if (in->heads++)
		return 0;
	file = dat_empty_file(arena, &head, in->offer.cpus);
	if (dat_put(in->head_fd, file.data, file.length, 0))
		return cannot_write(in, in->path);
	return 0;
}

static int take_pages(struct intake *in, int cpu)
{
	struct inlet *inlet = &in->inlets[cpu];

	return inlet_take(inlet) ? cannot_write(in, inlet->path) : 0;
}

/* With the ports emptied, the recorder may fill them again. */
static int answer_sent(struct intake *in)
{
	struct wire_message taken = {
		WIRE_TAKEN, { in->offer.cpus }, 1, NULL, 0
	};

	for (int cpu = in->offer.cpus - 1; cpu >= 0; cpu--) {
		if (take_pages(in, cpu))
			return -1;
		if (!in->inlets[cpu].heard)
			taken.numbers[0] = cpu;
	}
	return wire_send(&in->wire, &taken) ? broken(in) : 0;
}

static int take_message(struct intake *in)
{
	struct wire_message message;

	if (wire_receive(&in->wire, &message, 0))
		return errno == ETIMEDOUT ? 0 : broken(in);
	if (message.type == WIRE_CLOSE) {
		in->closed = true;
		return 0;
	}
	if (message.type == WIRE_HEAD && in->heads < MOST_HEADS) {
		if (in->coming.length + message.size > DAT_MAX_HEAD)
			return fail(in, NULL,
				    "the head of its file is too large");
		buffer_add(&in->tool->arena, &in->coming, message.data,
			   message.size);
		return 0;
	}
	if (message.type == WIRE_HEAD_END && in->heads < MOST_HEADS)
		return take_head(in);
	if (message.type == WIRE_SENT && in->offer.sonde) {
		in->sent = message.numbers[0];
		return answer_sent(in);
	}
	errno = EPROTO;
	return broken(in);
}

/* Watches @more besides the ports. Returns how many were ready, or -1. */
static int take_round(struct intake *in, int more, int timeout_ms)
{
	int ready;

	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		in->polls[cpu] =
			(struct pollfd){ in->inlets[cpu].socket, POLLIN, 0 };
	ready = poll(in->polls, in->offer.cpus + more, timeout_ms);
	if (ready < 0)
		return errno == EINTR ? 1 : broken(in);
	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		if (in->polls[cpu].revents && take_pages(in, cpu))
			return -1;
	return ready;
}

static int follow(struct intake *in)
{
	const struct pollfd *recorder = &in->polls[in->offer.cpus];
	const struct pollfd *stop = recorder + 1;

	while (!in->closed) {
		if (take_round(in, 2, -1) < 0 ||
		    (recorder->revents && take_message(in)))
			return -1;
		if (stop->revents && !in->closed) {
			tell_recorder(in, "it was stopped");
			diag_warning(&in->tool->diag, NOWHERE,
				     "%s: its recording is cut short", in->who);
			break;
		}
	}
	return 0;
}

static uint64_t pages_taken(const struct intake *in)
{
	uint64_t pages = 0;

	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		pages += in->inlets[cpu].size / in->offer.page_size;
	return pages;
}

static bool has_open_stream(const struct intake *in)
{
	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		if (in->offer.tcp && in->inlets[cpu].heard &&
		    in->inlets[cpu].socket >= 0)
			return true;
	return false;
}

/* Takes the pages that are still on their way. */
static int linger(struct intake *in)
{
	uint64_t deadline =
		clock_ms() + (in->closed ? WIRE_PATIENCE_MS : UDP_LINGER_MS);
	int ready;

	do {
		int wait = in->offer.tcp ? 0 : UDP_LINGER_MS;

		if (in->closed && has_open_stream(in))
			wait = TCP_LINGER_MS;
		ready = take_round(in, 0, wait);
	} while (ready > 0 && clock_ms() < deadline);
	if (in->closed && has_open_stream(in))
		diag_warning(
			&in->tool->diag, NOWHERE,
			"%s: a data connection did not end, so pages may be missing",
			in->who);
	return MIN(ready, 0);
}

/* Returns how many pages are known to be missing. */
static uint32_t tell_losses(struct intake *in)
{
	/* The count wraps, and is stale if the recorder vanished. */
	int32_t unseen = (int32_t)(in->sent - (uint32_t)pages_taken(in));
	unsigned long long lost = 0, strangers = 0;
	struct diag *diag = &in->tool->diag;

	for (int cpu = 0; cpu < in->offer.cpus; cpu++) {
		lost += inlet_lost(&in->inlets[cpu]);
		strangers += in->inlets[cpu].strangers;
	}
	if (in->offer.sonde && in->closed)
		lost = MAX(unseen, 0);
	if (strangers)
		diag_warning(
			diag, NOWHERE,
			"%s: data from other addresses was refused %llu times",
			in->who, strangers);
	if (lost)
		diag_warning(diag, NOWHERE,
			     "%s: %llu pages of events were lost", in->who,
			     lost);
	if (lost && !in->offer.tcp)
		diag_hint(diag, "record with -t, which uses TCP");
	return (uint32_t)lost;
}

static int save(struct intake *in)
{
	struct dat_pages *pages = arena_array(&in->tool->arena, struct dat_pages, in->offer.cpus);
	struct wire_message saved = { WIRE_SAVED,
				      { tell_losses(in) },
				      1,
				      basename(in->path),
				      strlen(basename(in->path)) };

	for (int cpu = 0; cpu < in->offer.cpus; cpu++) {
		struct inlet *inlet = &in->inlets[cpu];

		if (inlet_sort(inlet, &in->head))
			return cannot_write(in, inlet->path);
		pages[cpu].fd = inlet->file;
		pages[cpu].size = inlet->size - inlet->size % inlet->page_size;
	}
	if (dat_write_pages(in->tool, in->path, &in->head, pages, in->offer.cpus))
		return fail(
			in,
			arena_printf(
				&in->tool->arena,
				"make room, and run: sonde trace restore %s",
				in->path),
			"its recording is kept in parts");
	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		if (pages[cpu].fd >= 0)
			unlink(in->inlets[cpu].path);
	unlink(spool_part(&in->tool->arena, in->path, "head"));
	diag_note(&in->tool->diag, NOWHERE,
		  "wrote %s, with %llu pages of events", in->path,
		  (unsigned long long)pages_taken(in));
	if (in->offer.sonde && in->closed)
		wire_send(&in->wire, &saved);
	return 0;
}

/* trace-cmd sends its head last, so this is what a killed one leaves. */
static int keep_headless(struct intake *in)
{
	unlink(spool_part(&in->tool->arena, in->path, "head"));
	if (!pages_taken(in)) {
		for (int cpu = 0; cpu < in->offer.cpus; cpu++)
			if (in->inlets[cpu].file >= 0)
				unlink(in->inlets[cpu].path);
		return in->closed ? fail(in, NULL, "it sent no recording") : -1;
	}
	tell_losses(in);
	return fail(
		in,
		arena_printf(
			&in->tool->arena,
			"run 'sonde trace restore -c -o HEAD' on that host, and here:\n"
			"      sonde trace restore -i HEAD -o %s %s.cpu*",
			in->path, in->path),
		"it sent no head, so its pages are kept as %s.cpu*", in->path);
}

static int record(struct intake *in)
{
	int result;

	make_inlets(in);
	result = open_ports(in);
	if (!result) {
		result = follow(in);
		result |= linger(in);
	}
	/* A recorder that has been told of a failure is told no more. */
	in->closed &= !result;
	result |= in->heads ? save(in) : keep_headless(in);
	for (int cpu = 0; cpu < in->offer.cpus; cpu++)
		inlet_close(&in->inlets[cpu]);
	close(in->head_fd);
	return result;
}

int intake_run(struct tool *tool, const struct intake_setup *setup, int fd,
	       const union address *recorder)
{
	struct intake in = { .tool = tool,
			     .setup = setup,
			     .recorder = recorder,
			     .who = address_text(&tool->arena, recorder),
			     .wire.fd = fd };
	uint64_t deadline = clock_ms() + WIRE_PATIENCE_MS;
	struct wire_message message;

	address_keep_alive(fd);
	if (wire_greet_recorder(&in.wire, deadline) ||
	    wire_receive(&in.wire, &message, deadline) ||
	    wire_read_offer(&message, &in.offer))
		return broken(&in);
	if (!in.offer.tcp && in.offer.page_size > WIRE_MAX_DATAGRAM)
		return fail(&in, NULL,
			    "its pages are too large for UDP; record with -t");
	/* Until here there was nothing to save, and the order to stop just kills. */
	sigprocmask(SIG_BLOCK, &setup->stop_signals, NULL);
	return claim_name(&in) ?: record(&in);
}
