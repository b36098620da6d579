// SPDX-License-Identifier: GPL-2.0
/*
 * UDP has no flow control, and a full port drops pages. Our own listener says
 * how many its ports hold, and when it has emptied them. For trace-cmd's, all
 * that can be done is to send few at a time.
 */
#include "trace/net/sender.h"

#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/net/address.h"
#include "trace/net/wire.h"
#include "trace/record/capture.h"
#include "trace/record/kernel_header.h"

/* A port with Linux's usual buffer holds about 25 pages. */
#define BLIND_BURST 4
#define BLIND_PAUSE_US 1000
/* More at once would overflow the queues on the way. */
#define MOST_BURST 64
#define RETRY_US 100000
#define PORT_RETRIES 30
/* The slowest disk that the listener is given time for. */
#define SAVED_BYTES_PER_MS 5000

struct remote {
	struct recording *recording;
	struct tool *tool;
	const char *name;
	struct wire wire;
	struct wire_offer offer;
	bool sonde; /* the listener is ours */
	uint32_t burst;
	uint64_t pages;
	uint16_t ports[WIRE_MAX_CPUS];
	int fds[WIRE_MAX_CPUS];
	uint32_t in_burst[WIRE_MAX_CPUS];
};

static uint64_t soon(void)
{
	return clock_ms() + WIRE_PATIENCE_MS;
}

static const char *printable(struct remote *r,
			     const struct wire_message *message)
{
	char *text =
		arena_strndup(&r->tool->arena, message->data, message->size);

	for (char *c = text; *c; c++)
		if (!isprint((unsigned char)*c))
			*c = '?';
	return text;
}

static int listener_failed(struct remote *r, const struct wire_message *message)
{
	return trace_fail(r->tool, "its messages tell what it has kept",
			  "the listener at %s gave up: %s", r->name,
			  printable(r, message));
}

/* Explains errno, unless the listener's last words do that better. */
static int lost_listener(struct remote *r)
{
	struct wire_message message;
	int error = errno;

	if (!wire_receive(&r->wire, &message, 0) && message.type == WIRE_FAILED)
		return listener_failed(r, &message);
	if (error == EPROTO)
		return trace_fail(
			r->tool,
			"check the port, and run 'sonde trace listen' there",
			"%s does not speak version 3 of trace-cmd's protocol",
			r->name);
	return trace_fail(
		r->tool, "see its messages, start it again, and record anew",
		"the listener at %s %s", r->name,
		error == ETIMEDOUT ? "does not answer" : "has gone away");
}

/* Between questions, all that a listener can say is that it is over. */
static int check_listener(struct remote *r)
{
	struct wire_message message;

	if (wire_receive(&r->wire, &message, 0))
		return errno == ETIMEDOUT ? 0 : lost_listener(r);
	if (message.type == WIRE_FAILED)
		return listener_failed(r, &message);
	errno = EPROTO;
	return lost_listener(r);
}

static int lost_port(struct remote *r, int cpu)
{
	const char *protocol = r->offer.tcp ? "TCP" : "UDP";
	int error = errno;

	/* If the whole listener has gone, that news is about to come. */
	wire_wait(r->wire.fd, POLLIN, clock_ms() + RETRY_US / 1000);
	if (check_listener(r))
		return -1;
	return trace_fail(
		r->tool,
		arena_printf(
			&r->tool->arena,
			"let %s through to the data ports, which 'sonde trace listen --ports LOW-HIGH' sets",
			protocol),
		"cannot reach %s port %u of the listener at %s, for CPU %d: %s",
		protocol, r->ports[cpu], r->name, cpu, strerror(error));
}

static int receive(struct remote *r, struct wire_message *message,
		   uint64_t deadline)
{
	if (wire_receive(&r->wire, message, deadline))
		return lost_listener(r);
	return message->type == WIRE_FAILED ? listener_failed(r, message) : 0;
}

/* Replaces @message with the answer, which must be of @type. */
static int ask(struct remote *r, struct wire_message *message,
	       enum wire_type type, uint64_t deadline)
{
	if (wire_send(&r->wire, message))
		return lost_listener(r);
	if (receive(r, message, deadline))
		return -1;
	errno = EPROTO;
	return message->type == type ? 0 : lost_listener(r);
}

/* Such as a refusal by ICMP, which comes after the call that caused it. */
static int pending_error(int fd)
{
	int error = 0;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error,
		   &(socklen_t){ sizeof(error) });
	errno = error;
	return error ? -1 : 0;
}

static int dial(const union address *from, const union address *to, int type)
{
	int fd = address_bind(from, type), error;

	if (fd < 0 || !connect(fd, &to->any, sizeof(*to)))
		return fd;
	if (errno == EINPROGRESS && !wire_wait(fd, POLLOUT, soon()) &&
	    !pending_error(fd))
		return fd;
	error = errno;
	close(fd);
	errno = error;
	return -1;
}

static struct addrinfo *find_listener(struct remote *r)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM }, *found;
	char *host = arena_strdup(&r->tool->arena, r->name);
	char *colon = strrchr(host, ':'), *end = NULL;
	long port = colon ? strtol(colon + 1, &end, 10) : 0;
	int error;

	if (port < 1 || port > UINT16_MAX || *end || colon == host) {
		trace_fail(r->tool, NULL, "-N takes HOST:PORT, not '%s'",
			   r->name);
		return NULL;
	}
	*colon = '\0';
	if (*host == '[' && colon[-1] == ']') {
		colon[-1] = '\0';
		host++;
	}
	error = getaddrinfo(host, colon + 1, &wanted, &found);
	if (!error)
		return found;
	trace_fail(r->tool, NULL, "cannot find the host '%s': %s", host,
		   gai_strerror(error));
	return NULL;
}

static int reach_listener(struct remote *r)
{
	struct addrinfo *found = find_listener(r);
	int error = 0;

	if (!found)
		return -1;
	for (struct addrinfo *a = found; a && r->wire.fd < 0; a = a->ai_next) {
		union address from = {}, to = {};

		memcpy(&to, a->ai_addr, a->ai_addrlen);
		from.any.sa_family = to.any.sa_family;
		r->wire.fd = dial(&from, &to, SOCK_STREAM);
		error = errno;
	}
	freeaddrinfo(found);
	if (r->wire.fd < 0)
		return trace_fail(
			r->tool,
			"run 'sonde trace listen -p PORT --address ADDRESS' there, and let TCP through to that port",
			"cannot reach the listener at %s: %s", r->name,
			strerror(error));
	address_keep_alive(r->wire.fd);
	return 0;
}

static int agree(struct remote *r)
{
	struct wire_message message;

	if (wire_greet_listener(&r->wire, soon()) ||
	    wire_send_offer(&r->wire, &r->offer))
		return lost_listener(r);
	if (receive(r, &message, soon()))
		return -1;
	r->sonde = message.type == WIRE_HELLO;
	r->burst = r->sonde ? MIN(message.numbers[0], MOST_BURST) : BLIND_BURST;
	if (r->sonde && receive(r, &message, soon()))
		return -1;
	return wire_read_ports(&message, r->ports, r->offer.cpus) ?
		       lost_listener(r) :
		       0;
}

static int send_head_part(struct remote *r, const struct buffer *part)
{
	struct wire_message message = { .type = WIRE_HEAD };

	for (size_t at = 0; at < part->length; at += message.size) {
		message.data = part->data + at;
		message.size = MIN(part->length - at,
				   WIRE_MESSAGE_BYTES - WIRE_HEADER_BYTES);
		if (wire_send(&r->wire, &message))
			return -1;
	}
	return 0;
}

static int send_head(struct remote *r, const struct dat_head *head)
{
	struct buffer end =
		dat_options_block(&r->tool->arena, head, r->offer.cpus);

	if (send_head_part(r, &head->tables) || send_head_part(r, &end) ||
	    wire_send(&r->wire,
		      &(struct wire_message){ .type = WIRE_HEAD_END }))
		return lost_listener(r);
	return 0;
}

/* From the same address as the first connection, or it would be refused. */
static int open_port(struct remote *r, int cpu)
{
	union address from = address_with_port(address_of_self(r->wire.fd), 0);
	union address to =
		address_with_port(address_of_peer(r->wire.fd), r->ports[cpu]);

	for (int tries = r->sonde ? 1 : PORT_RETRIES;; usleep(RETRY_US)) {
		r->fds[cpu] = dial(&from, &to,
				   r->offer.tcp ? SOCK_STREAM : SOCK_DGRAM);
		if (r->fds[cpu] >= 0)
			return 0;
		/* trace-cmd names its ports before it listens on them. */
		if (errno != ECONNREFUSED || !--tries)
			return lost_port(r, cpu);
	}
}

/* Returns the first CPU whose port has heard nothing, their number, or -1. */
static int catch_up(struct remote *r)
{
	struct wire_message message = {
		WIRE_SENT, { (uint32_t)r->pages }, 1, NULL, 0
	};

	if (ask(r, &message, WIRE_TAKEN, soon()))
		return -1;
	memset(r->in_burst, 0, r->offer.cpus * sizeof(*r->in_burst));
	return (int)MIN(message.numbers[0], (uint32_t)r->offer.cpus);
}

/* A firewall may drop datagrams without a word. */
static int try_ports(struct remote *r)
{
	int silent = 0;

	for (int tries = 0; tries < PORT_RETRIES; tries++) {
		for (int cpu = silent; cpu < r->offer.cpus; cpu++)
			if (send(r->fds[cpu], "", 0, 0) < 0 && errno != EAGAIN)
				return lost_port(r, cpu);
		silent = catch_up(r);
		if (silent < 0 || silent == r->offer.cpus)
			return MIN(silent, 0);
		usleep(RETRY_US);
	}
	errno = ETIMEDOUT;
	return lost_port(r, silent);
}

static int open_ports(struct remote *r)
{
	dat_allow_many_files();
	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		if (open_port(r, cpu))
			return -1;
	return r->sonde && !r->offer.tcp ? try_ports(r) : 0;
}

static int pace(struct remote *r, int cpu)
{
	if (r->in_burst[cpu] < r->burst)
		return 0;
	if (r->sonde)
		return catch_up(r) < 0 ? -1 : 0;
	usleep(BLIND_PAUSE_US);
	memset(r->in_burst, 0, r->offer.cpus * sizeof(*r->in_burst));
	return 0;
}

static int send_pages(void *context, int cpu, const void *pages, size_t size)
{
	struct remote *r = context;
	size_t step = r->offer.tcp ? size : r->offer.page_size;

	if (check_listener(r))
		return -1;
	for (size_t at = 0; at < size; at += step) {
		if (!r->offer.tcp && pace(r, cpu))
			return -1;
		if (wire_write(r->fds[cpu], (const char *)pages + at, step))
			return lost_port(r, cpu);
		r->in_burst[cpu]++;
		r->pages += step / r->offer.page_size;
	}
	return pending_error(r->fds[cpu]) ? lost_port(r, cpu) : 0;
}

/* The other side closes a stream once it has taken all of it. */
static int await_end(int fd, uint64_t deadline)
{
	char byte;
	ssize_t size = wire_wait(fd, POLLIN, deadline) ?: read(fd, &byte, 1);

	if (size > 0)
		errno = EPROTO;
	return size ? -1 : 0;
}

/* trace-cmd stops reading a second after CLOSE, whatever is still to come. */
static int close_ports(struct remote *r)
{
	if (!r->offer.tcp && !r->sonde)
		usleep(RETRY_US);
	for (int cpu = 0; r->offer.tcp && cpu < r->offer.cpus; cpu++)
		shutdown(r->fds[cpu], SHUT_WR);
	for (int cpu = 0; cpu < r->offer.cpus; cpu++)
		if (r->offer.tcp ? await_end(r->fds[cpu], soon()) :
				   pending_error(r->fds[cpu]))
			return lost_port(r, cpu);
	return check_listener(r);
}

static int finish(struct remote *r, struct dat_head *head)
{
	uint64_t saving_ms = r->pages * r->offer.page_size / SAVED_BYTES_PER_MS;
	struct wire_message message = { .type = WIRE_CLOSE };
	struct diag *diag = &r->tool->diag;

	if (!r->sonde)
		return wire_send(&r->wire, &message) ||
				       await_end(r->wire.fd,
						 soon() + saving_ms) ?
			       lost_listener(r) :
			       0;
	if (kernel_header_refresh(r->recording, head) || send_head(r, head) ||
	    catch_up(r) < 0 || ask(r, &message, WIRE_SAVED, soon() + saving_ms))
		return -1;
	if (message.numbers[0]) {
		diag_warning(diag, NOWHERE,
			     "%u of %llu pages of events were lost on the way",
			     message.numbers[0], (unsigned long long)r->pages);
		diag_hint(diag, "record with -t, which uses TCP");
	}
	diag_note(diag, NOWHERE, "the listener wrote %s",
		  printable(r, &message));
	return 0;
}

static int check_sendable(struct remote *r)
{
	if (recording_keeps_worst(r->recording))
		return trace_fail(r->tool, "record to a file, and copy that",
				  "-N cannot send a latency tracer's trace");
	if (r->offer.cpus > WIRE_MAX_CPUS)
		return trace_fail(r->tool, "record to a file, and copy that",
				  "-N cannot send more than %d CPUs",
				  WIRE_MAX_CPUS);
	if (!r->offer.tcp && r->offer.page_size > WIRE_MAX_DATAGRAM)
		return trace_fail(r->tool, "add -t, which uses TCP",
				  "this kernel's pages are too large for UDP");
	return 0;
}

static int run(struct remote *r)
{
	struct dat_head head;

	/* This comes first: trace-cmd waits only 5 seconds for a message. */
	if (check_sendable(r) || kernel_header_read(r->recording, &head))
		return -1;
	kernel_header_name_tasks(r->recording, &head);
	if (reach_listener(r) || agree(r) || send_head(r, &head) ||
	    open_ports(r) || capture_run(r->recording, send_pages, r) ||
	    close_ports(r))
		return -1;
	return finish(r, &head);
}

int remote_record(struct recording *recording)
{
	struct remote r = {
		.recording = recording,
		.tool = recording->tool,
		.name = recording->request->listener,
		.wire.fd = -1,
		.offer = { .cpus = recording->cpus,
			   .page_size = capture_page_size(recording),
			   .tcp = recording->request->tcp,
			   .sonde = true },
	};
	int result;

	memset(r.fds, -1, sizeof(r.fds));
	result = run(&r);
	for (size_t cpu = 0; cpu < ARRAY_SIZE(r.fds); cpu++)
		if (r.fds[cpu] >= 0)
			close(r.fds[cpu]);
	if (r.wire.fd >= 0)
		close(r.wire.fd);
	return result;
}
