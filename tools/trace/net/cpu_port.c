// SPDX-License-Identifier: GPL-2.0
#include "trace/net/cpu_port.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sock_diag.h>
#include <sys/param.h>
#include <unistd.h>

#include "trace/net/wire.h"

/* trace-cmd sends as fast as it can. The kernel doubles this. */
#define UDP_BUFFER_BYTES (4 << 20)
#define MOST_READS 2048
/* How far a late page is moved, which bounds the work of sorting. */
#define MOST_OVERTAKERS 64

static void widen(int fd)
{
	int size = UDP_BUFFER_BYTES;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
}

int inlet_open(struct inlet *inlet, const union address *self,
	       struct port_range *range)
{
	errno = EADDRINUSE;
	for (int port = range->low; port <= range->high; port++) {
		union address address = address_with_port(*self, port);

		inlet->socket = address_serve(
			&address, inlet->tcp ? SOCK_STREAM : SOCK_DGRAM);
		if (inlet->socket >= 0) {
			range->low = port;
			if (!inlet->tcp)
				widen(inlet->socket);
			return 0;
		}
		if (errno != EADDRINUSE)
			break;
	}
	return -1;
}

static void hang_up(struct inlet *inlet)
{
	if (inlet->socket >= 0)
		close(inlet->socket);
	inlet->socket = -1;
}

void inlet_close(struct inlet *inlet)
{
	hang_up(inlet);
	if (inlet->file >= 0)
		close(inlet->file);
	inlet->file = -1;
}

static uint32_t memory_figure(const struct inlet *inlet, int which)
{
	uint32_t figures[SK_MEMINFO_VARS] = {};

	getsockopt(inlet->socket, SOL_SOCKET, SO_MEMINFO, figures,
		   &(socklen_t){ sizeof(figures) });
	return figures[which];
}

/* A datagram is charged for the buffers that hold it, and not for its bytes. */
uint32_t inlet_room(const struct inlet *inlet)
{
	return memory_figure(inlet, SK_MEMINFO_RCVBUF) / (4 * inlet->page_size);
}

uint64_t inlet_lost(const struct inlet *inlet)
{
	if (inlet->tcp)
		return inlet->size % inlet->page_size != 0;
	return inlet->ragged + memory_figure(inlet, SK_MEMINFO_DROPS);
}

static int store(struct inlet *inlet, const void *data, size_t size)
{
	if (inlet->file < 0)
		inlet->file = open(inlet->path,
				   O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
	if (inlet->file < 0 || dat_put(inlet->file, data, size, inlet->size))
		return -1;
	inlet->size += (off_t)size;
	return 0;
}

/* These three return 1 if there may be more, or 0, or -1. */
static int take_connection(struct inlet *inlet)
{
	union address peer;
	int fd = address_accept(inlet->socket, &peer);

	if (fd < 0)
		return errno == EMFILE || errno == ENFILE ? -1 : 0;
	if (!address_same_host(&peer, inlet->recorder)) {
		inlet->strangers++;
		close(fd);
		return 1;
	}
	hang_up(inlet);
	inlet->socket = fd;
	inlet->heard = true;
	return 1;
}

static int take_stream(struct inlet *inlet)
{
	static char bytes[256 << 10];
	ssize_t size = read(inlet->socket, bytes, sizeof(bytes));

	/* One read for each turn, so that no CPU starves. */
	if (size > 0)
		return store(inlet, bytes, size);
	if (!size || errno != EAGAIN)
		hang_up(inlet);
	return 0;
}

static int take_datagram(struct inlet *inlet)
{
	static char bytes[1 << 16];
	union address peer = {};
	ssize_t size = recvfrom(inlet->socket, bytes, sizeof(bytes), 0,
				&peer.any, &(socklen_t){ sizeof(peer) });

	if (size < 0)
		return 0;
	if (!address_same_host(&peer, inlet->recorder)) {
		inlet->strangers++;
		return 1;
	}
	inlet->heard = true;
	/* A part of a page would shift all that follow it. */
	if (size % inlet->page_size)
		inlet->ragged++;
	else if (size && store(inlet, bytes, size))
		return -1;
	return 1;
}

int inlet_take(struct inlet *inlet)
{
	int more = inlet->socket >= 0;

	for (int i = 0; more > 0 && i < MOST_READS; i++) {
		if (!inlet->tcp)
			more = take_datagram(inlet);
		else if (inlet->heard)
			more = take_stream(inlet);
		else
			more = take_connection(inlet);
	}
	return MIN(more, 0);
}

static uint64_t page_time(struct inlet *inlet, const struct dat_head *head,
			  off_t at)
{
	return dat_read_number(head, inlet->file, at, DAT_PAGE_TIME_BYTES);
}

static int swap_with_previous(struct inlet *inlet, off_t at)
{
	static char pages[2 * WIRE_MAX_DATAGRAM];
	off_t size = inlet->page_size;

	if (pread(inlet->file, pages, 2 * size, at - size) != 2 * size)
		return -1;
	return dat_put(inlet->file, pages, size, at) ?:
		       dat_put(inlet->file, pages + size, size, at - size);
}

int inlet_sort(struct inlet *inlet, const struct dat_head *head)
{
	off_t page = inlet->page_size;

	for (off_t next = page; !inlet->tcp && next < inlet->size;
	     next += page) {
		uint64_t time = page_time(inlet, head, next);
		off_t first = MAX(next - MOST_OVERTAKERS * page, 0);

		for (off_t at = next;
		     at > first && page_time(inlet, head, at - page) > time;
		     at -= page)
			if (swap_with_previous(inlet, at))
				return -1;
	}
	return 0;
}
