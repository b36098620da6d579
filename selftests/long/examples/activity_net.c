// SPDX-License-Identifier: GPL-2.0
/* Chores with sockets. A client at 127.0.0.2 talks to a server at 127.0.0.1. */
#include <arpa/inet.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "activity.h"

#define SERVER INADDR_LOOPBACK
#define CLIENT (INADDR_LOOPBACK + 1)

struct link {
	int client, server;
};

static char buffer[1 << 16];

static int bound_socket(int type, in_addr_t host, struct sockaddr_in *address)
{
	int fd = (int)must(socket(AF_INET, type, 0), "socket");
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){ .sin_family = AF_INET,
					 .sin_addr.s_addr = htonl(host) };
	must(bind(fd, address, size), "bind");
	must(getsockname(fd, address, &size), "getsockname");
	return fd;
}

static struct link make_link(int type)
{
	struct sockaddr_in client, server;
	struct link link = { bound_socket(type, CLIENT, &client),
			     bound_socket(type, SERVER, &server) };

	if (type == SOCK_STREAM)
		must(listen(link.server, 1), "listen");
	must(connect(link.client, &server, sizeof(server)), "connect");
	if (type == SOCK_STREAM)
		link.server =
			(int)must(accept(link.server, NULL, NULL), "accept");
	else
		must(connect(link.server, &client, sizeof(client)), "connect");
	record_truth("client_port", ntohs(client.sin_port));
	record_truth("server_port", ntohs(server.sin_port));
	record_truth("client_fd", link.client);
	record_truth("server_fd", link.server);
	return link;
}

static void pass(int from, int to, long size)
{
	must(write(from, buffer, size), "write");
	must(read(to, buffer, size), "read");
}

/* 5 requests of 1,000 bytes, each with a reply of 300. */
static void tcp(void)
{
	struct link link = make_link(SOCK_STREAM);

	for (int i = 0; i < 5; i++) {
		pass(link.client, link.server, 1000);
		pass(link.server, link.client, 300);
	}
	close(link.client);
	close(link.server);
}

/* 20 packets that are 1 KB long with their headers. */
static void udp(void)
{
	struct link link = make_link(SOCK_DGRAM);

	for (int i = 0; i < 20; i++)
		pass(link.client, link.server, 1024 - 14 - 20 - 8);
}

/* 9 packets to a port that has just been closed. */
static void drops(void)
{
	struct sockaddr_in client, server;
	int fd = bound_socket(SOCK_DGRAM, CLIENT, &client);

	close(bound_socket(SOCK_DGRAM, SERVER, &server));
	for (int i = 0; i < 9; i++)
		must(sendto(fd, "", 1, 0, &server, sizeof(server)), "sendto");
}

static void stall(void)
{
	struct link link = make_link(SOCK_STREAM);

	while (send(link.client, buffer, sizeof(buffer), MSG_DONTWAIT) > 0)
		;
}

/* The server hears nothing until the client has timed out twice. */
static void retransmit(void)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	struct sock_fprog deaf = { 1, &drop };
	struct link link = make_link(SOCK_STREAM);
	struct linger abort = { .l_onoff = 1 };
	struct tcp_info info;
	socklen_t size = sizeof(info);

	must(setsockopt(link.server, SOL_SOCKET, SO_ATTACH_FILTER, &deaf,
			sizeof(deaf)),
	     "SO_ATTACH_FILTER");
	must(setsockopt(link.client, SOL_SOCKET, SO_LINGER, &abort,
			sizeof(abort)),
	     "SO_LINGER");
	must(write(link.client, buffer, 1), "write");
	do {
		nap(50);
		must(getsockopt(link.client, SOL_TCP, TCP_INFO, &info, &size),
		     "TCP_INFO");
	} while (info.tcpi_retransmits < 2);
}

/* The kernel logs this kind of message even while auditing is off. */
static void audit(void)
{
	struct {
		struct nlmsghdr header;
		char text[16];
	} message = { { sizeof(message), AUDIT_USER_AVC, NLM_F_REQUEST, 0, 0 },
		      "test payload" };
	int fd = (int)must(socket(AF_NETLINK, SOCK_RAW, NETLINK_AUDIT),
			   "socket");

	must(send(fd, &message, sizeof(message), 0), "send");
}

const struct activity net_activities[] = {
	{ "tcp", tcp },
	{ "udp", udp },
	{ "drops", drops },
	{ "stall", stall },
	{ "retransmit", retransmit },
	{ "audit", audit },
	{},
};
