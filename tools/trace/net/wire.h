/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Version 3 of trace-cmd's protocol. After a greeting, the TCP connection
 * carries messages: a size, a type, the size of the fixed numbers, the numbers, and
 * then any bytes. All numbers have 32 bits and are big-endian.
 *
 *	recorder				listener
 *	OFFER cpus page_size n "tcp"...	->
 *					<-	PORTS cpus "1500" "1501"...
 *	FILE_HEADER..., FILE_HEADER_END	->
 *	CLOSE				->
 *
 * Meanwhile each CPU's bare pages go to its port. trace-cmd sends a header of
 * version 6 before them, and one of version 7 after them.
 *
 * That reports no loss or failure to either side. So a recorder may offer the
 * word "sonde", which trace-cmd's listener ignores. sonde's then sends HELLO
 * before PORTS, and the other messages below may be used. So may a second header,
 * with the names of the tasks that ran, and empty datagrams, to try a port.
 *
 * Calls return 0, or set errno and return -1: EPROTO for a bad message, EPIPE if the
 * peer has left, ETIMEDOUT after @deadline, which is in clock_ms().
 */
#ifndef SONDE_TRACE_NET_WIRE_H
#define SONDE_TRACE_NET_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIRE_MESSAGE_BYTES 8192
#define WIRE_HEADER_BYTES 12
#define WIRE_MAX_NUMBERS 3
/* Their ports must fit in one message. */
#define WIRE_MAX_CPUS 1024
#define WIRE_MAX_DATAGRAM 65507
/* How long a peer may keep the other waiting. */
#define WIRE_TIMEOUT_MS 30000

enum wire_type {
	WIRE_CLOSE = 0,
	WIRE_OFFER = 1,
	WIRE_PORTS = 2,
	WIRE_FILE_HEADER = 3,
	WIRE_FILE_HEADER_END = 4,

	WIRE_HELLO = 0x736f00, /* the pages that a UDP port can hold */
	WIRE_SENT, /* all pages so far; the answer is WIRE_TAKEN */
	WIRE_TAKEN, /* the first CPU whose port has received nothing, or cpus */
	WIRE_SAVED, /* the answer to CLOSE: the pages lost, and the file's name */
	WIRE_FAILED, /* at any time: an error message */
};

struct wire {
	int fd;
	size_t filled;
	unsigned char bytes[WIRE_MESSAGE_BYTES];
};

struct wire_message {
	uint32_t type;
	uint32_t numbers[WIRE_MAX_NUMBERS]; /* 0 where there was none */
	size_t count;
	const char *data; /* until the next is received */
	size_t size;
};

struct wire_offer {
	int cpus;
	uint32_t page_size;
	bool tcp;
	bool is_sonde;
};

int wire_wait(int fd, short events, uint64_t deadline);
/* Fails once the peer has accepted nothing for WIRE_TIMEOUT_MS. */
int wire_write(int fd, const void *data, size_t size);

/* Exchanges the greeting, in which the listener @speaks first. */
int wire_greet(struct wire *wire, bool speaks, uint64_t deadline);

int wire_send(struct wire *wire, const struct wire_message *message);
/* It can be called again after ETIMEDOUT, so a @deadline of 0 polls. */
int wire_receive(struct wire *wire, struct wire_message *message,
		 uint64_t deadline);

int wire_send_offer(struct wire *wire, const struct wire_offer *offer);
int wire_read_offer(const struct wire_message *message,
		    struct wire_offer *offer);
int wire_send_ports(struct wire *wire, const uint16_t *ports, int cpus);
int wire_read_ports(const struct wire_message *message, uint16_t *ports,
		    int cpus);

#endif
