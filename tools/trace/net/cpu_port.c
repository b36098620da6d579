// SPDX-License-Identifier: GPL-2.0
/* Receives one CPU's pages, over UDP or TCP, into a file. */
#include "trace/net/cpu_port.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <sys/param.h>
#include <unistd.h>

#include "trace/net/wire.h"

/* Large, because trace-cmd sends without flow control. The kernel doubles it. */
#define UDP_BUFFER_BYTES (4 << 20)
#define MAX_READS 2048
/* How far back a late page is moved, which bounds the work of sorting. */
#define MAX_REORDER_PAGES 64

static void enlarge_buffer(int fd)
{
	int size = UDP_BUFFER_BYTES;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
}

int cpu_port_open(struct cpu_port *port, const union address *self,
		  struct port_range *range)
{
	errno = EADDRINUSE;
	for (int number = range->low; number <= range->high; number++) {
		union address address = address_with_port(*self, number);

		port->socket = address_serve(&address, port->tcp ? SOCK_STREAM :
								   SOCK_DGRAM);
		if (port->socket >= 0) {
			range->low = number;
			if (!port->tcp)
				enlarge_buffer(port->socket);
			return 0;
		}
		if (errno != EADDRINUSE)
			break;
	}
	return -1;
}

static uint32_t socket_meminfo(const struct cpu_port *port, int which)
{
	uint32_t figures[SK_MEMINFO_VARS] = {};

	getsockopt(port->socket, SOL_SOCKET, SO_MEMINFO, figures,
		   &(socklen_t){ sizeof(figures) });
	return figures[which];
}

/* The kernel charges a datagram for its buffers, which are larger than it. */
uint32_t cpu_port_capacity(const struct cpu_port *port)
{
	return socket_meminfo(port, SK_MEMINFO_RCVBUF) / (4 * port->page_size);
}

uint64_t cpu_port_lost(const struct cpu_port *port)
{
	if (port->tcp)
		return port->size % port->page_size != 0;
	return port->malformed + socket_meminfo(port, SK_MEMINFO_DROPS);
}

static int store(struct cpu_port *port, const void *data, size_t size)
{
	if (port->file < 0)
		port->file = open(port->path,
				  O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (port->file < 0 || dat_pwrite(port->file, data, size, port->size))
		return -1;
	port->size += (off_t)size;
	return 0;
}

/* These three return 1 if there may be more, or 0, or -1. */
static int take_connection(struct cpu_port *port)
{
	union address peer;
	int fd = address_accept(port->socket, &peer);

	if (fd < 0)
		return errno == EMFILE || errno == ENFILE ? -1 : 0;
	if (!address_same_host(&peer, port->recorder)) {
		port->foreign++;
		close(fd);
		return 1;
	}
	close(port->socket);
	port->socket = fd;
	port->connected = true;
	return 1;
}

static int take_stream(struct cpu_port *port)
{
	static char bytes[256 << 10];
	ssize_t size = read(port->socket, bytes, sizeof(bytes));

	/* Only one read in each round, so that no CPU starves. */
	if (size > 0)
		return store(port, bytes, size);
	if (!size || errno != EAGAIN) {
		close(port->socket);
		port->socket = -1;
	}
	return 0;
}

static int take_datagram(struct cpu_port *port)
{
	static char bytes[1 << 16];
	union address peer = {};
	ssize_t size = recvfrom(port->socket, bytes, sizeof(bytes), 0,
				&peer.any, &(socklen_t){ sizeof(peer) });

	if (size < 0)
		return 0;
	if (!address_same_host(&peer, port->recorder)) {
		port->foreign++;
		return 1;
	}
	port->connected = true;
	/* A part of a page would shift all that follow it. */
	if (size % port->page_size)
		port->malformed++;
	else if (size && store(port, bytes, size))
		return -1;
	return 1;
}

int cpu_port_take(struct cpu_port *port)
{
	int more = port->socket >= 0;

	for (int i = 0; more > 0 && i < MAX_READS; i++) {
		if (!port->tcp)
			more = take_datagram(port);
		else if (port->connected)
			more = take_stream(port);
		else
			more = take_connection(port);
	}
	return MIN(more, 0);
}

static uint64_t page_time(struct cpu_port *port,
			  const struct dat_header *header, off_t at)
{
	return dat_read_number(header, port->file, at, DAT_PAGE_TIME_BYTES);
}

static int swap_with_previous(struct cpu_port *port, off_t at)
{
	static char pages[2 * WIRE_MAX_DATAGRAM];
	off_t size = port->page_size;

	if (pread(port->file, pages, 2 * size, at - size) != 2 * size)
		return -1;
	return dat_pwrite(port->file, pages, size, at) ?:
		       dat_pwrite(port->file, pages + size, size, at - size);
}

int cpu_port_sort(struct cpu_port *port, const struct dat_header *header)
{
	off_t page = port->page_size;

	for (off_t next = page; !port->tcp && next < port->size; next += page) {
		uint64_t time = page_time(port, header, next);
		off_t first = MAX(next - MAX_REORDER_PAGES * page, 0);

		for (off_t at = next;
		     at > first && page_time(port, header, at - page) > time;
		     at -= page)
			if (swap_with_previous(port, at))
				return -1;
	}
	return 0;
}
