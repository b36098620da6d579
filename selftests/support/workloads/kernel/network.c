// SPDX-License-Identifier: GPL-2.0
/*
 * network SCENARIO CLIENT SERVER
 *
 * Plays a scenario between two local addresses, CLIENT on port 7001 and SERVER
 * on port 7000. Every size in a scenario is different.
 */
#define _GNU_SOURCE
#include <net/if.h>
#include <net/if_arp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

static struct addrinfo *client, *server;
static char data[4000];

static struct addrinfo *address(const char *host, const char *port)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;

	if (getaddrinfo(host, port, &hints, &found))
		errx(2, "'%s' is not an address", host);
	return found;
}

static void set(int fd, int level, int option, int value)
{
	must(setsockopt(fd, level, option, &value, sizeof(value)),
	     "setsockopt");
}

static int bound(const struct addrinfo *to, int type)
{
	int fd = must(socket(to->ai_family, type, 0), "socket");

	set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	must(bind(fd, to->ai_addr, to->ai_addrlen), "bind");
	return fd;
}

static int call(int fd)
{
	return connect(fd, server->ai_addr, server->ai_addrlen);
}

static void hang_up(int fd)
{
	struct sockaddr nobody = { .sa_family = AF_UNSPEC };

	must(connect(fd, &nobody, sizeof(nobody)), "disconnect");
}

static void await(int fd, short event)
{
	struct pollfd wanted = { .fd = fd, .events = event };

	must(poll(&wanted, 1, -1), "poll");
}

static void must_fail(long result, const char *what)
{
	if (result >= 0)
		errx(1, "%s did not fail", what);
}

/* It ends with a reset, so the ports are free at once. */
static void tcp(void)
{
	int listener = bound(server, SOCK_STREAM), accepted;
	int fd = bound(client, SOCK_STREAM);

	must(listen(listener, 1), "listen");
	set(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	must_fail(setsockopt(fd, IPPROTO_TCP, TCP_CORK, data, 1), "a cork");
	must(call(fd), "connect");
	accepted = must(accept(listener, NULL, NULL), "accept");
	must(send(fd, data, 100, 0), "send");
	must(recv(accepted, data, 300, 0), "recv");
	must(send(fd, data, 1, MSG_OOB), "send");
	await(accepted, POLLPRI);
	must(shutdown(fd, SHUT_WR), "shutdown");
	await(accepted, POLLRDHUP);
	hang_up(fd);
	await(accepted, 0);
}

static void udp(void)
{
	int receiver = bound(server, SOCK_DGRAM);
	int fd = bound(client, SOCK_DGRAM);

	must(sendto(fd, data, 100, 0, server->ai_addr, server->ai_addrlen),
	     "sendto");
	must(recv(receiver, data, 300, 0), "recv");
	must(call(fd), "connect");
	must(send(fd, data, 200, 0), "send");
	must(recv(receiver, data, 400, 0), "recv");
	must_fail(recv(fd, data, 500, MSG_DONTWAIT), "recv");
	hang_up(fd);
}

/* Each call that sends, and each that receives. */
static void calls(void)
{
	struct iovec two[] = { { data, 20 }, { data, 30 } };
	struct msghdr message = { .msg_iov = two, .msg_iovlen = 1 };
	int receiver = bound(server, SOCK_DGRAM);
	int fd = bound(client, SOCK_DGRAM);

	must_fail(socket(AF_INET, SOCK_STREAM, IPPROTO_UDP), "socket");
	must_fail(send(fd, data, 5, 0), "send");
	must(call(fd), "connect");
	must(send(fd, data, 10, 0), "send");
	must(recv(receiver, data, 11, 0), "recv");
	must(sendmsg(fd, &message, 0), "sendmsg");
	two[0].iov_len++;
	must(recvmsg(receiver, &message, 0), "recvmsg");
	must(write(fd, data, 40), "write");
	must(read(receiver, data, 41), "read");
	must(writev(fd, two, 2), "writev");
	two[0].iov_len++;
	must(readv(receiver, two, 2), "readv");
	must(close(fd), "close");
	must(close(receiver), "close");
}

/* The kernel checks only the first message to a destination, and the first that it receives. */
static void batches(void)
{
	struct addrinfo *to[] = { server, server, server, client, server };
	struct mmsghdr messages[ARRAY_SIZE(to)] = {};
	struct iovec buffers[ARRAY_SIZE(to)];
	int receiver = bound(server, SOCK_DGRAM);
	int fd = bound(client, SOCK_DGRAM);

	for (size_t i = 0; i < ARRAY_SIZE(to); i++) {
		buffers[i] = (struct iovec){ data, 10 * (i + 1) };
		messages[i].msg_hdr.msg_name = to[i]->ai_addr;
		messages[i].msg_hdr.msg_namelen = to[i]->ai_addrlen;
		messages[i].msg_hdr.msg_iov = &buffers[i];
		messages[i].msg_hdr.msg_iovlen = 1;
	}
	must(sendmmsg(fd, messages, ARRAY_SIZE(to), 0), "sendmmsg");
	for (size_t i = 0; i < ARRAY_SIZE(to); i++) {
		buffers[i].iov_len = 101 + i;
		messages[i].msg_hdr.msg_name = NULL;
	}
	must(recvmmsg(receiver, messages, ARRAY_SIZE(to) - 1, 0, NULL),
	     "recvmmsg");
}

/* Too large for an MTU of 1500. */
static void fragments(void)
{
	int receiver = bound(server, SOCK_DGRAM);
	int fd = bound(client, SOCK_DGRAM);

	must(call(fd), "connect");
	must(send(fd, data, sizeof(data), 0), "send");
	must(recv(receiver, data, sizeof(data), 0), "recv");
}

static struct tcp_info info(int fd)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	must(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size), "TCP_INFO");
	return info;
}

/* A refusal, a late acknowledgement, and a SYN that a full listener drops. */
static void trouble(void)
{
	int listener = bound(server, SOCK_STREAM), accepted, extra[2];
	int fd = bound(client, SOCK_STREAM);

	must_fail(call(fd), "connect");
	must(listen(listener, 0), "listen");
	must(call(fd), "connect");
	accepted = must(accept(listener, NULL, NULL), "accept");
	set(accepted, IPPROTO_TCP, TCP_QUICKACK, 0);
	must(send(fd, data, 100, 0), "send");
	while (info(fd).tcpi_unacked)
		usleep(10000);
	for (size_t i = 0; i < ARRAY_SIZE(extra); i++) {
		extra[i] = must(socket(server->ai_family,
				       SOCK_STREAM | SOCK_NONBLOCK, 0),
				"socket");
		must_fail(call(extra[i]), "connect");
		await(listener, POLLIN);
	}
	while (!info(extra[1]).tcpi_total_retrans)
		usleep(10000);
	hang_up(extra[1]);
	hang_up(extra[0]);
	hang_up(fd);
	await(accepted, 0);
}

/* Never more than the buffers hold, so that one process can play both ends. */
static void pour(int from, int to, size_t total)
{
	static char block[1 << 18];
	size_t sent = 0, received = 0;

	while (received < total) {
		size_t size = MIN(sizeof(block), total - sent);
		ssize_t done = send(from, block, size, MSG_DONTWAIT);

		sent += MAX(done, 0);
		received += must(recv(to, block, sizeof(block), 0), "recv");
	}
}

/* The server closes first, so the second SYN meets its TIME-WAIT. */
static void streams(void)
{
	static const size_t sizes[] = { 1000, 5000000 };
	int listener = bound(server, SOCK_STREAM);

	must(listen(listener, 1), "listen");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		int fd = bound(client, SOCK_STREAM), accepted;

		must(call(fd), "connect");
		accepted = must(accept(listener, NULL, NULL), "accept");
		pour(fd, accepted, sizes[i]);
		pour(accepted, fd, 77);
		must(close(accepted), "close");
		await(fd, POLLRDHUP);
		must(shutdown(fd, SHUT_WR), "shutdown");
		while (info(fd).tcpi_state != TCP_CLOSE)
			usleep(10000);
		must(close(fd), "close");
	}
}

/* The requests that ip(8) would make through netlink. */
static void ioctls(void)
{
	struct ifreq request = { .ifr_name = "dummy0", .ifr_mtu = 1300 };
	int fd = bound(client, SOCK_DGRAM);

	must(ioctl(fd, SIOCSIFMTU, &request), "SIOCSIFMTU");
	request.ifr_hwaddr = (struct sockaddr){ ARPHRD_ETHER, "\2\0\0\0\0\3" };
	must(ioctl(fd, SIOCSIFHWADDR, &request), "SIOCSIFHWADDR");
}

static const struct {
	const char *name;
	void (*play)(void);
} scenarios[] = {
	{ "tcp", tcp },		{ "udp", udp },
	{ "calls", calls },	{ "fragments", fragments },
	{ "trouble", trouble }, { "ioctls", ioctls },
	{ "streams", streams }, { "batches", batches },
};

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: network SCENARIO CLIENT SERVER");
	client = address(argv[2], "7001");
	server = address(argv[3], "7000");
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].play();
			return 0;
		}
	}
	errx(2, "there is no scenario '%s'", argv[1]);
}
