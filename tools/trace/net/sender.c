// SPDX-License-Identifier: GPL-2.0
/*
 * The recorder's side of 'record -N'.
 *
 * UDP has no flow control, and a full port drops pages. sonde's listener says
 * how many pages its ports hold, and when it has emptied them. With trace-cmd's
 * listener, all that can be done is to send a few at a time.
 */
#include "trace/net/remote.h"

#include <ctype.h>
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "trace/net/wire.h"
#include "trace/record/capture.h"
#include "trace/record/kernel_header.h"

/* A port with Linux's usual buffer holds about 25 pages. */
#define NO_FLOW_CONTROL_BURST 4
#define NO_FLOW_CONTROL_PAUSE_US 1000
/* More at once would overflow the queues on the way. */
#define MAX_BURST 64
#define RETRY_US 100000
#define PORT_RETRIES 30
/* The slowest disk that the timeout for saving the file allows for. */
#define SAVED_BYTES_PER_MS 5000

struct sender {
	struct recording *recording;
	struct tool *tool;
	const char *name;
	struct wire wire;
	struct wire_offer offer;
	bool is_sonde; /* the listener is sonde's, not trace-cmd's */
	uint32_t burst;
	uint64_t pages;
	uint16_t ports[WIRE_MAX_CPUS];
	int fds[WIRE_MAX_CPUS];
	uint32_t in_burst[WIRE_MAX_CPUS];
};

static uint64_t default_deadline(void)
{
	return clock_ms() + WIRE_TIMEOUT_MS;
}

static const char *printable(struct sender *s,
			     const struct wire_message *message)
{
	char *text =
		arena_strndup(&s->tool->arena, message->data, message->size);

	for (char *c = text; *c; c++)
		if (!isprint((unsigned char)*c))
			*c = '?';
	return text;
}

static int listener_failed(struct sender *s, const struct wire_message *message)
{
	return tool_error(s->tool, "its messages tell what it has kept",
			  "the listener at %s gave up: %s", s->name,
			  printable(s, message));
}

/* Reports errno, or else the listener's own error message if one has arrived. */
static int lost_listener(struct sender *s)
{
	struct wire_message message;
	int error = errno;

	if (!wire_receive(&s->wire, &message, 0) && message.type == WIRE_FAILED)
		return listener_failed(s, &message);
	if (error == EPROTO)
		return tool_error(
			s->tool,
			"check the port, and run 'sonde trace listen' there",
			"%s does not speak version 3 of trace-cmd's protocol",
			s->name);
	return tool_error(
		s->tool, "see its messages, start it again, and record anew",
		"the listener at %s %s", s->name,
		error == ETIMEDOUT ? "does not answer" : "has gone away");
}

/* The only message that a listener sends unasked is that it has failed. */
static int check_listener(struct sender *s)
{
	struct wire_message message;

	if (wire_receive(&s->wire, &message, 0))
		return errno == ETIMEDOUT ? 0 : lost_listener(s);
	if (message.type == WIRE_FAILED)
		return listener_failed(s, &message);
	errno = EPROTO;
	return lost_listener(s);
}

static int lost_port(struct sender *s, int cpu)
{
	const char *protocol = s->offer.tcp ? "TCP" : "UDP";
	int error = errno;

	/* If the whole listener has gone, the main connection will show it. */
	wire_wait(s->wire.fd, POLLIN, clock_ms() + RETRY_US / 1000);
	if (check_listener(s))
		return -1;
	return tool_error(
		s->tool,
		arena_printf(
			&s->tool->arena,
			"let %s through to the data ports, which 'sonde trace listen --ports LOW-HIGH' sets",
			protocol),
		"cannot reach %s port %u of the listener at %s, for CPU %d: %s",
		protocol, s->ports[cpu], s->name, cpu, strerror(error));
}

static int receive(struct sender *s, struct wire_message *message,
		   uint64_t deadline)
{
	if (wire_receive(&s->wire, message, deadline))
		return lost_listener(s);
	return message->type == WIRE_FAILED ? listener_failed(s, message) : 0;
}

/* Replaces @message with the answer, which must be of @type. */
static int send_and_receive(struct sender *s, struct wire_message *message,
			    enum wire_type type, uint64_t deadline)
{
	if (wire_send(&s->wire, message))
		return lost_listener(s);
	if (receive(s, message, deadline))
		return -1;
	errno = EPROTO;
	return message->type == type ? 0 : lost_listener(s);
}

/* Fetches an asynchronous error, such as ICMP's "port unreachable". */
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
	int fd = address_bind(from, type);

	if (fd < 0 || !connect(fd, &to->any, sizeof(*to)))
		return fd;
	if (errno == EINPROGRESS &&
	    !wire_wait(fd, POLLOUT, default_deadline()) && !pending_error(fd))
		return fd;
	return close_keeping_errno(fd);
}

static int find_listener(struct sender *s, struct addrinfo **found)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM };
	char *host = arena_strdup(&s->tool->arena, s->name);
	char *colon = strrchr(host, ':'), *end = NULL;
	long port = colon ? strtol(colon + 1, &end, 10) : 0;
	int error;

	if (port < 1 || port > UINT16_MAX || *end || colon == host)
		return tool_error(s->tool, NULL, "-N takes HOST:PORT, not '%s'",
				  s->name);
	*colon = '\0';
	if (*host == '[' && colon[-1] == ']') {
		colon[-1] = '\0';
		host++;
	}
	error = getaddrinfo(host, colon + 1, &wanted, found);
	if (error)
		return tool_error(s->tool, NULL,
				  "cannot find the host '%s': %s", host,
				  gai_strerror(error));
	return 0;
}

static int connect_listener(struct sender *s)
{
	struct addrinfo *found = NULL;
	int error = 0;

	if (find_listener(s, &found))
		return -1;
	for (struct addrinfo *a = found; a && s->wire.fd < 0; a = a->ai_next) {
		union address from = {}, to = {};

		memcpy(&to, a->ai_addr, a->ai_addrlen);
		from.any.sa_family = to.any.sa_family;
		s->wire.fd = dial(&from, &to, SOCK_STREAM);
		error = errno;
	}
	freeaddrinfo(found);
	if (s->wire.fd < 0)
		return tool_error(
			s->tool,
			"run 'sonde trace listen -p PORT --address ADDRESS' there, and let TCP through to that port",
			"cannot reach the listener at %s: %s", s->name,
			strerror(error));
	address_keep_alive(s->wire.fd);
	return 0;
}

static int handshake(struct sender *s)
{
	struct wire_message message;

	if (wire_greet(&s->wire, false, default_deadline()) ||
	    wire_send_offer(&s->wire, &s->offer))
		return lost_listener(s);
	if (receive(s, &message, default_deadline()))
		return -1;
	s->is_sonde = message.type == WIRE_HELLO;
	s->burst = s->is_sonde ? MIN(message.numbers[0], MAX_BURST) :
				 NO_FLOW_CONTROL_BURST;
	if (s->is_sonde && receive(s, &message, default_deadline()))
		return -1;
	return wire_read_ports(&message, s->ports, s->offer.cpus) ?
		       lost_listener(s) :
		       0;
}

static int send_header_part(struct sender *s, const struct buffer *part)
{
	struct wire_message message = { .type = WIRE_FILE_HEADER };

	for (size_t at = 0; at < part->length; at += message.size) {
		message.data = part->data + at;
		message.size = MIN(part->length - at,
				   WIRE_MESSAGE_BYTES - WIRE_HEADER_BYTES);
		if (wire_send(&s->wire, &message))
			return -1;
	}
	return 0;
}

static int send_header(struct sender *s, const struct dat_header *header)
{
	struct buffer end =
		dat_options_block(&s->tool->arena, header, s->offer.cpus);

	if (send_header_part(s, &header->tables) || send_header_part(s, &end) ||
	    wire_send(&s->wire,
		      &(struct wire_message){ .type = WIRE_FILE_HEADER_END }))
		return lost_listener(s);
	return 0;
}

/* Uses the main connection's address, since the listener refuses any other. */
static int open_port(struct sender *s, int cpu)
{
	union address from = address_with_port(address_of_self(s->wire.fd), 0);
	union address to =
		address_with_port(address_of_peer(s->wire.fd), s->ports[cpu]);

	for (int tries = s->is_sonde ? 1 : PORT_RETRIES;; usleep(RETRY_US)) {
		s->fds[cpu] = dial(&from, &to,
				   s->offer.tcp ? SOCK_STREAM : SOCK_DGRAM);
		if (s->fds[cpu] >= 0)
			return 0;
		/* trace-cmd names its ports before it listens on them. */
		if (errno != ECONNREFUSED || !--tries)
			return lost_port(s, cpu);
	}
}

/*
 * Waits until the listener has emptied its ports. Returns the first CPU whose
 * port has received nothing, or the number of CPUs if all have, or -1.
 */
static int await_ack(struct sender *s)
{
	struct wire_message message = {
		WIRE_SENT, { (uint32_t)s->pages }, 1, NULL, 0
	};

	if (send_and_receive(s, &message, WIRE_TAKEN, default_deadline()))
		return -1;
	memset(s->in_burst, 0, s->offer.cpus * sizeof(*s->in_burst));
	return (int)MIN(message.numbers[0], (uint32_t)s->offer.cpus);
}

/* Tests each port, since a firewall may drop datagrams silently. */
static int try_ports(struct sender *s)
{
	int silent = 0;

	for (int tries = 0; tries < PORT_RETRIES; tries++) {
		for (int cpu = silent; cpu < s->offer.cpus; cpu++)
			if (send(s->fds[cpu], "", 0, 0) < 0 && errno != EAGAIN)
				return lost_port(s, cpu);
		silent = await_ack(s);
		if (silent < 0 || silent == s->offer.cpus)
			return MIN(silent, 0);
		usleep(RETRY_US);
	}
	errno = ETIMEDOUT;
	return lost_port(s, silent);
}

static int open_ports(struct sender *s)
{
	dat_allow_many_files();
	for (int cpu = 0; cpu < s->offer.cpus; cpu++)
		if (open_port(s, cpu))
			return -1;
	return s->is_sonde && !s->offer.tcp ? try_ports(s) : 0;
}

static int throttle(struct sender *s, int cpu)
{
	if (s->in_burst[cpu] < s->burst)
		return 0;
	if (s->is_sonde)
		return await_ack(s) < 0 ? -1 : 0;
	usleep(NO_FLOW_CONTROL_PAUSE_US);
	memset(s->in_burst, 0, s->offer.cpus * sizeof(*s->in_burst));
	return 0;
}

static int send_pages(void *context, int cpu, const void *pages, size_t size)
{
	struct sender *s = context;
	size_t step = s->offer.tcp ? size : s->offer.page_size;

	if (check_listener(s))
		return -1;
	for (size_t at = 0; at < size; at += step) {
		if (!s->offer.tcp && throttle(s, cpu))
			return -1;
		if (wire_write(s->fds[cpu], (const char *)pages + at, step))
			return lost_port(s, cpu);
		s->in_burst[cpu]++;
		s->pages += step / s->offer.page_size;
	}
	return pending_error(s->fds[cpu]) ? lost_port(s, cpu) : 0;
}

/* Waits for the listener to close a stream, once it has read all of it. */
static int await_end(int fd, uint64_t deadline)
{
	char byte;
	ssize_t size = wire_wait(fd, POLLIN, deadline) ?: read(fd, &byte, 1);

	if (size > 0)
		errno = EPROTO;
	return size ? -1 : 0;
}

/* trace-cmd stops reading a second after CLOSE, whatever is still to come. */
static int close_ports(struct sender *s)
{
	if (!s->offer.tcp && !s->is_sonde)
		usleep(RETRY_US);
	for (int cpu = 0; s->offer.tcp && cpu < s->offer.cpus; cpu++)
		shutdown(s->fds[cpu], SHUT_WR);
	for (int cpu = 0; cpu < s->offer.cpus; cpu++)
		if (s->offer.tcp ? await_end(s->fds[cpu], default_deadline()) :
				   pending_error(s->fds[cpu]))
			return lost_port(s, cpu);
	return check_listener(s);
}

static int finish(struct sender *s, struct dat_header *header)
{
	uint64_t saving_ms = s->pages * s->offer.page_size / SAVED_BYTES_PER_MS;
	struct wire_message message = { .type = WIRE_CLOSE };

	if (!s->is_sonde) {
		if (wire_send(&s->wire, &message) ||
		    await_end(s->wire.fd, default_deadline() + saving_ms))
			return lost_listener(s);
		return 0;
	}
	if (kernel_header_refresh(s->recording, header) ||
	    send_header(s, header) || await_ack(s) < 0 ||
	    send_and_receive(s, &message, WIRE_SAVED,
			     default_deadline() + saving_ms))
		return -1;
	if (message.numbers[0])
		tool_warning(s->tool, "record with -t, which uses TCP",
			     "%u of %llu pages of events were lost on the way",
			     message.numbers[0], (unsigned long long)s->pages);
	tool_note(s->tool, "the listener wrote %s", printable(s, &message));
	return 0;
}

static int check_sendable(struct sender *s)
{
	if (recording_has_latency_tracer(s->recording))
		return tool_error(s->tool, "record to a file, and copy that",
				  "-N cannot send a latency tracer's trace");
	if (s->offer.cpus > WIRE_MAX_CPUS)
		return tool_error(s->tool, "record to a file, and copy that",
				  "-N cannot send more than %d CPUs",
				  WIRE_MAX_CPUS);
	if (!s->offer.tcp && s->offer.page_size > WIRE_MAX_DATAGRAM)
		return tool_error(s->tool, "add -t, which uses TCP",
				  "this kernel's pages are too large for UDP");
	return 0;
}

static int run(struct sender *s)
{
	struct dat_header header;

	/* The slow part comes first, since trace-cmd waits only 5 seconds. */
	if (check_sendable(s) || kernel_header_read(s->recording, &header))
		return -1;
	kernel_header_name_tasks(s->recording, &header);
	if (connect_listener(s) || handshake(s) || send_header(s, &header) ||
	    open_ports(s) || capture_run(s->recording, send_pages, s) ||
	    close_ports(s))
		return -1;
	return finish(s, &header);
}

int sender_record(struct recording *recording)
{
	struct sender s = {
		.recording = recording,
		.tool = recording->tool,
		.name = recording->request->listener,
		.wire.fd = -1,
		.offer = { .cpus = recording->cpus,
			   .page_size = capture_page_size(recording),
			   .tcp = recording->request->tcp,
			   .is_sonde = true },
	};
	int result;

	memset(s.fds, -1, sizeof(s.fds));
	result = run(&s);
	for (size_t cpu = 0; cpu < ARRAY_SIZE(s.fds); cpu++)
		if (s.fds[cpu] >= 0)
			close(s.fds[cpu]);
	if (s.wire.fd >= 0)
		close(s.wire.fd);
	return result;
}
