// SPDX-License-Identifier: GPL-2.0
/*
 * The listener's side of one recording.
 *
 * Until the file is finished, its parts lie next to it under the names of
 * record/spool.h, so that 'restore' can finish the work of a listener that was
 * killed.
 */
#include "trace/net/remote.h"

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

/* Pages travel on other sockets than CLOSE, and may arrive after it. */
#define UDP_LINGER_MS 200
#define TCP_LINGER_MS 5000
#define MAX_HEADERS 2

struct receiver {
	struct tool *tool;
	const struct receiver_setup *setup;
	const union address *recorder;
	const char *peer_name;
	const char *path;
	struct wire wire;
	struct wire_offer offer;
	struct cpu_port *ports;
	struct pollfd *polls; /* the ports, the recorder, the stop signals */
	int header_fd;
	struct buffer partial_header; /* the parts that have arrived */
	struct dat_header header;
	int headers;
	uint32_t sent; /* pages, as the recorder last said */
	bool closed;
};

static void send_failure(struct receiver *r, const char *why)
{
	struct wire_message message = { .type = WIRE_FAILED,
					.data = why,
					.size = strlen(why) };

	if (r->offer.is_sonde)
		wire_send(&r->wire, &message);
}

static int PRINTF_LIKE(3, 4)
	fail(struct receiver *r, const char *hint, const char *format, ...)
{
	const char *why;
	va_list args;

	va_start(args, format);
	why = arena_vprintf(&r->tool->arena, format, args);
	va_end(args);
	send_failure(r, why);
	return tool_error(r->tool, hint, "%s: %s", r->peer_name, why);
}

static int cannot_write(struct receiver *r, const char *path)
{
	return fail(r, NULL, "cannot write %s: %s", path, strerror(errno));
}

static int connection_failed(struct receiver *r)
{
	if (errno == EPROTO)
		return fail(
			r, NULL,
			"what it sent is not version 3 of trace-cmd's protocol");
	if (errno == EPIPE || errno == ECONNRESET)
		return fail(r, NULL, "it left before the end of its recording");
	return fail(r, NULL, "its connection failed: %s", strerror(errno));
}

static bool name_is_taken(struct receiver *r)
{
	struct stat status;

	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		if (!lstat(spool_cpu_part(&r->tool->arena, r->path, cpu),
			   &status))
			return true;
	return !lstat(r->path, &status) ||
	       !lstat(spool_part(&r->tool->arena, r->path, "head"), &status);
}

/* A host reuses its ports, and that must not overwrite an earlier file. */
static int claim_name(struct receiver *r)
{
	struct arena *arena = &r->tool->arena;
	const char *stem = arena_printf(arena, "%strace.%s:%u",
					r->setup->folder,
					address_host(arena, r->recorder),
					address_port(r->recorder));

	r->path = arena_printf(arena, "%s.dat", stem);
	for (int n = 2; name_is_taken(r); n++)
		r->path = arena_printf(arena, "%s.%d.dat", stem, n);
	r->header_fd = open(spool_part(&r->tool->arena, r->path, "head"),
			    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (r->header_fd < 0)
		return cannot_write(r, r->path);
	fcntl(r->header_fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK });
	return 0;
}

static void init_ports(struct receiver *r)
{
	int cpus = r->offer.cpus;

	r->ports = arena_array(&r->tool->arena, struct cpu_port, cpus);
	r->polls = arena_array(&r->tool->arena, struct pollfd, cpus + 2);
	for (int cpu = 0; cpu < cpus; cpu++)
		r->ports[cpu] = (struct cpu_port){
			.recorder = r->recorder,
			.path = spool_cpu_part(&r->tool->arena, r->path, cpu),
			.page_size = r->offer.page_size,
			.tcp = r->offer.tcp,
			.socket = -1,
			.file = -1
		};
	r->polls[cpus] = (struct pollfd){ r->wire.fd, POLLIN, 0 };
	r->polls[cpus + 1] = (struct pollfd){ r->setup->stop_fd, POLLIN, 0 };
}

static int open_ports(struct receiver *r)
{
	union address self = address_of_self(r->wire.fd), bound;
	struct wire_message hello = { .type = WIRE_HELLO, .count = 1 };
	struct port_range range = r->setup->ports;
	uint16_t numbers[WIRE_MAX_CPUS];

	for (int cpu = 0; cpu < r->offer.cpus; cpu++) {
		if (cpu_port_open(&r->ports[cpu], &self, &range))
			return fail(
				r, NULL, "no data port for CPU %d of %d: %s",
				cpu, r->offer.cpus,
				errno == EADDRINUSE ?
					"all are in use; widen the listener's --ports" :
					strerror(errno));
		bound = address_of_self(r->ports[cpu].socket);
		numbers[cpu] = address_port(&bound);
	}
	hello.numbers[0] = cpu_port_capacity(r->ports);
	if ((r->offer.is_sonde && wire_send(&r->wire, &hello)) ||
	    wire_send_ports(&r->wire, numbers, r->offer.cpus))
		return connection_failed(r);
	tool_note(r->tool, "%s: recording %d CPUs over %s", r->peer_name,
		  r->offer.cpus, r->offer.tcp ? "TCP" : "UDP");
	return 0;
}

static int take_header(struct receiver *r)
{
	struct arena *arena = &r->tool->arena;
	struct dat_header header;
	struct buffer file;
	int cpus;
	const char *problem = dat_parse(arena, r->partial_header.data,
					r->partial_header.length, &header,
					&cpus);

	if (!problem && header.page_size != r->offer.page_size)
		problem = "its page size is not the one that was announced";
	if (problem)
		return fail(r, NULL, "the header of its file is invalid: %s",
			    problem);
	r->header = header;
	r->partial_header.length = 0;
	if (r->headers++)
		return 0;
	file = dat_empty_file(arena, &header, r->offer.cpus);
	if (dat_pwrite(r->header_fd, file.data, file.length, 0))
		return cannot_write(r, r->path);
	return 0;
}

static int take_pages(struct receiver *r, int cpu)
{
	struct cpu_port *port = &r->ports[cpu];

	return cpu_port_take(port) ? cannot_write(r, port->path) : 0;
}

/* Empties the ports, and then tells the recorder that it may fill them again. */
static int answer_sent(struct receiver *r)
{
	struct wire_message taken = { .type = WIRE_TAKEN, .count = 1 };

	taken.numbers[0] = r->offer.cpus;
	for (int cpu = r->offer.cpus - 1; cpu >= 0; cpu--) {
		if (take_pages(r, cpu))
			return -1;
		if (!r->ports[cpu].connected)
			taken.numbers[0] = cpu;
	}
	return wire_send(&r->wire, &taken) ? connection_failed(r) : 0;
}

static int take_message(struct receiver *r)
{
	struct wire_message message;

	if (wire_receive(&r->wire, &message, 0))
		return errno == ETIMEDOUT ? 0 : connection_failed(r);
	if (message.type == WIRE_CLOSE) {
		r->closed = true;
		return 0;
	}
	if (message.type == WIRE_FILE_HEADER && r->headers < MAX_HEADERS) {
		if (r->partial_header.length + message.size > DAT_MAX_HEADER)
			return fail(r, NULL,
				    "the header of its file is too large");
		buffer_add(&r->tool->arena, &r->partial_header, message.data,
			   message.size);
		return 0;
	}
	if (message.type == WIRE_FILE_HEADER_END && r->headers < MAX_HEADERS)
		return take_header(r);
	if (message.type == WIRE_SENT && r->offer.is_sonde) {
		r->sent = message.numbers[0];
		return answer_sent(r);
	}
	errno = EPROTO;
	return connection_failed(r);
}

/* Polls the ports and @more entries. Returns how many were ready, or -1. */
static int take_round(struct receiver *r, int more, int timeout_ms)
{
	int ready;

	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		r->polls[cpu] =
			(struct pollfd){ r->ports[cpu].socket, POLLIN, 0 };
	ready = poll(r->polls, r->offer.cpus + more, timeout_ms);
	if (ready < 0)
		return errno == EINTR ? 1 : connection_failed(r);
	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		if (r->polls[cpu].revents && take_pages(r, cpu))
			return -1;
	return ready;
}

static int receive_until_closed(struct receiver *r)
{
	const struct pollfd *recorder = &r->polls[r->offer.cpus];
	const struct pollfd *stop = recorder + 1;

	while (!r->closed) {
		if (take_round(r, 2, -1) < 0 ||
		    (recorder->revents && take_message(r)))
			return -1;
		if (stop->revents && !r->closed) {
			send_failure(r, "it was stopped");
			tool_warning(r->tool, NULL,
				     "%s: its recording is cut short",
				     r->peer_name);
			break;
		}
	}
	return 0;
}

static uint64_t pages_taken(const struct receiver *r)
{
	uint64_t pages = 0;

	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		pages += r->ports[cpu].size / r->offer.page_size;
	return pages;
}

static bool has_open_stream(const struct receiver *r)
{
	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		if (r->offer.tcp && r->ports[cpu].connected &&
		    r->ports[cpu].socket >= 0)
			return true;
	return false;
}

/* Takes the pages that are still on their way. */
static int linger(struct receiver *r)
{
	uint64_t deadline =
		clock_ms() + (r->closed ? WIRE_TIMEOUT_MS : UDP_LINGER_MS);
	int ready;

	do {
		int wait = r->offer.tcp ? 0 : UDP_LINGER_MS;

		if (r->closed && has_open_stream(r))
			wait = TCP_LINGER_MS;
		ready = take_round(r, 0, wait);
	} while (ready > 0 && clock_ms() < deadline);
	if (r->closed && has_open_stream(r))
		tool_warning(
			r->tool, NULL,
			"%s: a data connection did not end, so pages may be missing",
			r->peer_name);
	return MIN(ready, 0);
}

/* Returns how many pages are known to be missing. */
static uint32_t report_losses(struct receiver *r)
{
	/* The count wraps, and is stale if the recorder vanished. */
	int32_t unseen = (int32_t)(r->sent - (uint32_t)pages_taken(r));
	unsigned long long lost = 0, foreign = 0;

	for (int cpu = 0; cpu < r->offer.cpus; cpu++) {
		lost += cpu_port_lost(&r->ports[cpu]);
		foreign += r->ports[cpu].foreign;
	}
	if (r->offer.is_sonde && r->closed)
		lost = MAX(unseen, 0);
	if (foreign)
		tool_warning(
			r->tool, NULL,
			"%s: data from other addresses was refused %llu times",
			r->peer_name, foreign);
	if (lost)
		tool_warning(r->tool,
			     r->offer.tcp ? NULL :
					    "record with -t, which uses TCP",
			     "%s: %llu pages of events were lost", r->peer_name,
			     lost);
	return (uint32_t)lost;
}

static void remove_parts(struct receiver *r, bool pages_too)
{
	for (int cpu = 0; pages_too && cpu < r->offer.cpus; cpu++)
		if (r->ports[cpu].file >= 0)
			unlink(r->ports[cpu].path);
	unlink(spool_part(&r->tool->arena, r->path, "head"));
}

static int save(struct receiver *r)
{
	struct dat_pages *pages =
		arena_array(&r->tool->arena, struct dat_pages, r->offer.cpus);
	struct wire_message saved = { WIRE_SAVED,
				      { report_losses(r) },
				      1,
				      basename(r->path),
				      strlen(basename(r->path)) };

	for (int cpu = 0; cpu < r->offer.cpus; cpu++) {
		struct cpu_port *port = &r->ports[cpu];

		if (cpu_port_sort(port, &r->header))
			return cannot_write(r, port->path);
		pages[cpu].fd = port->file;
		pages[cpu].size = port->size - port->size % port->page_size;
	}
	if (dat_write_pages(r->tool, r->path, &r->header, pages, r->offer.cpus))
		return fail(
			r,
			arena_printf(
				&r->tool->arena,
				"make room, and run: sonde trace restore %s",
				r->path),
			"its recording is kept in parts");
	remove_parts(r, true);
	tool_note(r->tool, "wrote %s, with %llu pages of events", r->path,
		  (unsigned long long)pages_taken(r));
	if (r->offer.is_sonde && r->closed)
		wire_send(&r->wire, &saved);
	return 0;
}

/* trace-cmd sends its header last, so one that was killed leaves only pages. */
static int keep_without_header(struct receiver *r)
{
	remove_parts(r, !pages_taken(r));
	if (!pages_taken(r))
		return r->closed ? fail(r, NULL, "it sent no recording") : -1;
	report_losses(r);
	return fail(
		r,
		arena_printf(
			&r->tool->arena,
			"run 'sonde trace restore -c -o HEAD' on that host, and here:\n"
			"      sonde trace restore -i HEAD -o %s %s.cpu*",
			r->path, r->path),
		"it sent no header, so its pages are kept as %s.cpu*", r->path);
}

static int record(struct receiver *r)
{
	int result;

	init_ports(r);
	result = open_ports(r);
	if (!result) {
		result = receive_until_closed(r);
		result |= linger(r);
	}
	/* After a failure has been sent, send the recorder nothing more. */
	r->closed &= !result;
	return result | (r->headers ? save(r) : keep_without_header(r));
}

int receiver_run(struct tool *tool, const struct receiver_setup *setup, int fd,
		 const union address *recorder)
{
	struct receiver r = { .tool = tool,
			      .setup = setup,
			      .recorder = recorder,
			      .peer_name = address_text(&tool->arena, recorder),
			      .wire.fd = fd };
	uint64_t deadline = clock_ms() + WIRE_TIMEOUT_MS;
	struct wire_message message;

	address_keep_alive(fd);
	if (wire_greet(&r.wire, true, deadline) ||
	    wire_receive(&r.wire, &message, deadline) ||
	    wire_read_offer(&message, &r.offer))
		return connection_failed(&r);
	if (!r.offer.tcp && r.offer.page_size > WIRE_MAX_DATAGRAM)
		return fail(&r, NULL,
			    "its pages are too large for UDP; record with -t");
	/* Until now there was nothing to save, so a signal just ended it. */
	sigprocmask(SIG_BLOCK, &setup->stop_signals, NULL);
	return claim_name(&r) ?: record(&r);
}
