// SPDX-License-Identifier: GPL-2.0
/* Socket addresses, and the options that the recorder and the listener set. */
#include "trace/net/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

union address address_of_self(int fd)
{
	union address address = {};

	getsockname(fd, &address.any, &(socklen_t){ sizeof(address) });
	return address;
}

union address address_of_peer(int fd)
{
	union address address = {};

	getpeername(fd, &address.any, &(socklen_t){ sizeof(address) });
	return address;
}

int address_accept(int fd, union address *peer)
{
	*peer = (union address){};
	return accept4(fd, &peer->any, &(socklen_t){ sizeof(*peer) },
		       SOCK_NONBLOCK | SOCK_CLOEXEC);
}

/* The port is at the same offset in both families. */
uint16_t address_port(const union address *address)
{
	return ntohs(address->v4.sin_port);
}

union address address_with_port(union address address, uint16_t port)
{
	address.v4.sin_port = htons(port);
	return address;
}

bool address_same_host(const union address *a, const union address *b)
{
	if (a->any.sa_family != b->any.sa_family)
		return false;
	if (a->any.sa_family == AF_INET)
		return a->v4.sin_addr.s_addr == b->v4.sin_addr.s_addr;
	return IN6_ARE_ADDR_EQUAL(&a->v6.sin6_addr, &b->v6.sin6_addr);
}

const char *address_host(struct arena *arena, const union address *address)
{
	const struct in6_addr *v6 = &address->v6.sin6_addr;
	char text[INET6_ADDRSTRLEN] = "";

	if (address->any.sa_family == AF_INET)
		inet_ntop(AF_INET, &address->v4.sin_addr, text, sizeof(text));
	else if (IN6_IS_ADDR_V4MAPPED(v6))
		inet_ntop(AF_INET, &v6->s6_addr32[3], text, sizeof(text));
	else
		inet_ntop(AF_INET6, v6, text, sizeof(text));
	return arena_strdup(arena, text);
}

const char *address_text(struct arena *arena, const union address *address)
{
	const char *host = address_host(arena, address);

	return arena_printf(arena, strchr(host, ':') ? "[%s]:%u" : "%s:%u",
			    host, address_port(address));
}

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

int close_keeping_errno(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
	return -1;
}

int address_bind(const union address *address, int type)
{
	int fd = socket(address->any.sa_family,
			type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -1;
	/* On UDP, SO_REUSEADDR would let two recordings share a port. */
	if (type == SOCK_STREAM) {
		set_option(fd, SOL_SOCKET, SO_REUSEADDR, address_port(address));
		set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	}
	return bind(fd, &address->any, sizeof(*address)) ?
		       close_keeping_errno(fd) :
		       fd;
}

int address_serve(const union address *address, int type)
{
	int fd = address_bind(address, type);

	if (fd >= 0 && type == SOCK_STREAM && listen(fd, SOMAXCONN))
		return close_keeping_errno(fd);
	return fd;
}

void address_keep_alive(int fd)
{
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, 60);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, 10);
	set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, 6);
}
