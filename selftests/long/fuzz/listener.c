// SPDX-License-Identifier: GPL-2.0
/*
 * What the listener reads from the network: the input is taken both as the head
 * of a trace.dat and as a connection's messages. What is accepted must be in
 * bounds, and must read the same once it is written again.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "trace/dat/parse.h"
#include "trace/net/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(bool holds)
{
	if (!holds)
		abort();
}

static bool same(const struct buffer *a, const struct buffer *b)
{
	return a->length == b->length &&
	       !memcmp(buffer_text(a), buffer_text(b), a->length);
}

static void read_head(const void *data, size_t size)
{
	static const char start[] = "\0\0\0\0options  ";
	struct dat_header head, again;
	struct buffer file = {};
	struct arena arena = {};
	int cpus;

	if (!dat_parse(&arena, data, size, &head, &cpus)) {
		check(cpus >= 0 && cpus <= DAT_MAX_CPUS);
		check(head.page_size >= DAT_MIN_PAGE &&
		      head.page_size <= DAT_MAX_PAGE);
		buffer_add(&arena, &file, head.tables.data, head.tables.length);
		buffer_add(&arena, &file, start, sizeof(start));
		buffer_add(&arena, &file, head.options.data,
			   head.options.length);
		buffer_add(&arena, &file, "\0", 2);
		check(!dat_parse(&arena, file.data, file.length, &again,
				 &cpus));
		check(same(&head.tables, &again.tables));
		check(same(&head.options, &again.options));
	}
	arena_free(&arena);
}

static void read_offer(const struct wire_message *message, struct wire *in,
		       struct wire *out)
{
	struct wire_offer offer, again;
	struct wire_message echo;

	if (wire_read_offer(message, &offer))
		return;
	check(offer.cpus > 0 && offer.cpus <= WIRE_MAX_CPUS);
	check(!wire_send_offer(in, &offer) && !wire_receive(out, &echo, 0) &&
	      !wire_read_offer(&echo, &again));
	check(again.cpus == offer.cpus && again.page_size == offer.page_size &&
	      again.tcp == offer.tcp && again.is_sonde == offer.is_sonde);
}

static void read_messages(const void *data, size_t size)
{
	struct wire in = {}, out = {};
	uint16_t ports[WIRE_MAX_CPUS];
	struct wire_message message;
	int ends[2];

	check(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	in.fd = ends[0];
	out.fd = ends[1];
	send(out.fd, data, size, MSG_DONTWAIT);
	while (!wire_receive(&in, &message, 0)) {
		check(message.data + message.size <=
		      (char *)in.bytes + sizeof(in.bytes));
		read_offer(&message, &in, &out);
		if (message.numbers[0] <= WIRE_MAX_CPUS)
			wire_read_ports(&message, ports,
					(int)message.numbers[0]);
	}
	close(in.fd);
	close(out.fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	read_head(data, size);
	read_messages(data, size);
	return 0;
}
