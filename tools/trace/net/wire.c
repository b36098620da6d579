// SPDX-License-Identifier: GPL-2.0
/* Sends and receives the messages of trace-cmd's protocol. */
#include "trace/net/wire.h"

#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "trace/dat/parse.h"

/* The listener speaks first, and then they take turns. */
static const struct line {
	const char *text;
	size_t size;
} greeting[] = {
	{ "tracecmd", 8 }, { "-1V3", 5 }, { "V3", 3 },
	{ "766679\0", 8 }, { "OK", 2 },
};

static int fail(int error)
{
	errno = error;
	return -1;
}

int wire_wait(int fd, short events, uint64_t deadline)
{
	struct pollfd wanted = { fd, events, 0 };

	for (uint64_t now; (now = clock_ms()) < deadline;) {
		int ready = poll(&wanted, 1, (int)MIN(deadline - now, INT_MAX));

		if (ready > 0)
			return 0;
		if (ready < 0 && errno != EINTR)
			return -1;
	}
	return fail(ETIMEDOUT);
}

int wire_write(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = send(fd, (const char *)data + done, size - done,
				 MSG_DONTWAIT | MSG_NOSIGNAL);

		if (n >= 0)
			done += n;
		else if (errno != EAGAIN ||
			 wire_wait(fd, POLLOUT, clock_ms() + WIRE_TIMEOUT_MS))
			return -1;
	}
	return 0;
}

/* Never reads past @size, so a message always starts the buffer. */
static int fill(struct wire *wire, size_t size, uint64_t deadline)
{
	while (wire->filled < size) {
		ssize_t n = recv(wire->fd, wire->bytes + wire->filled,
				 size - wire->filled, MSG_DONTWAIT);

		if (!n)
			return fail(EPIPE);
		if (n > 0)
			wire->filled += n;
		else if (errno != EAGAIN ||
			 wire_wait(wire->fd, POLLIN, deadline))
			return -1;
	}
	return 0;
}

/* Reads byte by byte, so that another protocol is rejected without a wait. */
static int expect_line(struct wire *wire, const struct line *line,
		       uint64_t deadline)
{
	for (size_t i = 0; i < line->size; i++) {
		if (fill(wire, 1, deadline))
			return -1;
		wire->filled = 0;
		if (wire->bytes[0] != (unsigned char)line->text[i])
			return fail(EPROTO);
	}
	return 0;
}

int wire_greet(struct wire *wire, bool speaks, uint64_t deadline)
{
	for (size_t i = 0; i < ARRAY_SIZE(greeting); i++, speaks = !speaks) {
		const struct line *line = &greeting[i];

		if (speaks ? wire_write(wire->fd, line->text, line->size) :
			     expect_line(wire, line, deadline))
			return -1;
	}
	return 0;
}

int wire_send(struct wire *wire, const struct wire_message *message)
{
	uint32_t words[WIRE_MESSAGE_BYTES / 4];
	size_t start = WIRE_HEADER_BYTES + 4 * message->count;

	if (message->size > sizeof(words) - start)
		return fail(EMSGSIZE);
	words[0] = htobe32(start + message->size);
	words[1] = htobe32(message->type);
	words[2] = htobe32(4 * message->count);
	for (size_t i = 0; i < message->count; i++)
		words[3 + i] = htobe32(message->numbers[i]);
	if (message->size)
		memcpy((char *)words + start, message->data, message->size);
	return wire_write(wire->fd, words, start + message->size);
}

static uint32_t word(const struct wire *wire, size_t index)
{
	uint32_t value;

	memcpy(&value, wire->bytes + 4 * index, sizeof(value));
	return be32toh(value);
}

int wire_receive(struct wire *wire, struct wire_message *message,
		 uint64_t deadline)
{
	size_t size, fixed;

	if (fill(wire, WIRE_HEADER_BYTES, deadline))
		return -1;
	size = word(wire, 0);
	fixed = word(wire, 2);
	if (size < WIRE_HEADER_BYTES || size > sizeof(wire->bytes) ||
	    fixed > size - WIRE_HEADER_BYTES)
		return fail(EPROTO);
	if (fill(wire, size, deadline))
		return -1;
	wire->filled = 0;
	*message = (struct wire_message){
		.type = word(wire, 1),
		.count = MIN(fixed / 4, WIRE_MAX_NUMBERS),
		.data = (char *)wire->bytes + WIRE_HEADER_BYTES + fixed,
		.size = size - WIRE_HEADER_BYTES - fixed,
	};
	for (size_t i = 0; i < message->count; i++)
		message->numbers[i] = word(wire, 3 + i);
	return 0;
}

/* Takes the string at the start of @rest's data. NULL if there is none. */
static const char *next_string(struct wire_message *rest)
{
	const char *text = rest->data;
	size_t size = strnlen(text, rest->size) + 1;

	if (size > rest->size)
		return NULL;
	rest->data += size;
	rest->size -= size;
	return text;
}

int wire_send_offer(struct wire *wire, const struct wire_offer *offer)
{
	static const char words[] = "tcp\0sonde";
	size_t skipped = offer->tcp ? 0 : sizeof("tcp");
	size_t end = offer->is_sonde ? sizeof(words) : sizeof("tcp");
	struct wire_message message = {
		.type = WIRE_OFFER,
		.numbers = { offer->cpus, offer->page_size,
			     offer->tcp + offer->is_sonde },
		.count = 3,
		.data = words + skipped,
		.size = end - skipped,
	};

	return wire_send(wire, &message);
}

int wire_read_offer(const struct wire_message *message,
		    struct wire_offer *offer)
{
	uint32_t cpus = message->numbers[0], page = message->numbers[1];
	struct wire_message rest = *message;

	if (message->type != WIRE_OFFER || !cpus || cpus > WIRE_MAX_CPUS ||
	    !dat_is_page_size(page))
		return fail(EPROTO);
	*offer = (struct wire_offer){ .cpus = (int)cpus, .page_size = page };
	for (uint32_t i = 0; i < message->numbers[2]; i++) {
		const char *text = next_string(&rest);

		if (!text)
			return fail(EPROTO);
		offer->tcp |= !strcmp(text, "tcp");
		offer->is_sonde |= !strcmp(text, "sonde");
	}
	return 0;
}

int wire_send_ports(struct wire *wire, const uint16_t *ports, int cpus)
{
	char text[WIRE_MAX_CPUS * sizeof("65535")];
	struct wire_message message = { WIRE_PORTS, { cpus }, 1, text, 0 };

	for (int cpu = 0; cpu < cpus; cpu++)
		message.size += 1 + snprintf(text + message.size,
					     sizeof("65535"), "%u", ports[cpu]);
	return wire_send(wire, &message);
}

int wire_read_ports(const struct wire_message *message, uint16_t *ports,
		    int cpus)
{
	struct wire_message rest = *message;

	if (message->type != WIRE_PORTS ||
	    message->numbers[0] != (uint32_t)cpus)
		return fail(EPROTO);
	for (int cpu = 0; cpu < cpus; cpu++) {
		char *end;
		unsigned long port =
			strtoul(next_string(&rest) ?: "", &end, 10);

		if (!port || port > UINT16_MAX || *end)
			return fail(EPROTO);
		ports[cpu] = (uint16_t)port;
	}
	return 0;
}
