/* SPDX-License-Identifier: GPL-2.0 */
/* An IPv4 or IPv6 socket address. */
#ifndef SONDE_TRACE_NET_ADDRESS_H
#define SONDE_TRACE_NET_ADDRESS_H

#include <netinet/in.h>
#include <stdbool.h>

#include "base/arena.h"

union address {
	struct sockaddr_in6 v6;
	struct sockaddr_in v4;
	struct sockaddr any;
};

union address address_of_self(int fd);
union address address_of_peer(int fd);
/* As accept4(). The new socket is non-blocking. */
int address_accept(int fd, union address *peer);

uint16_t address_port(const union address *address);
union address address_with_port(union address address, uint16_t port);
bool address_same_host(const union address *a, const union address *b);
/* Numeric, since a reverse lookup could stall or return the peer's own text. */
const char *address_host(struct arena *arena, const union address *address);
/* HOST:PORT, or [HOST]:PORT */
const char *address_text(struct arena *arena, const union address *address);

/* Returns a bound, non-blocking socket, or -1 with errno set. */
int address_bind(const union address *address, int type);
/* The same, and it listens if @type is SOCK_STREAM. */
int address_serve(const union address *address, int type);
/* Turns on keep-alive, which detects a dead peer within two minutes. */
void address_keep_alive(int fd);
int close_keeping_errno(int fd); /* returns -1 */

#endif
