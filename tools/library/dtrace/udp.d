/* SPDX-License-Identifier: GPL-2.0 */
/* The udp provider: datagrams as they leave a socket, and as they reach one. */

typedef struct udpsinfo {
	uintptr_t udps_addr;
	uint16_t udps_lport;
	uint16_t udps_rport;
	string udps_laddr;
	string udps_raddr;
} udpsinfo_t;

typedef struct udpinfo {
	uint16_t udp_sport;
	uint16_t udp_dport;
	uint16_t udp_length;
	uint16_t udp_checksum;
	struct udphdr *udp_hdr;
} udpinfo_t;

translator udpsinfo_t < struct sock *sk > {
	udps_addr = (uintptr_t)sk;
	udps_lport = __socket_port(sk, 1);
	udps_rport = __socket_port(sk, 0);
	udps_laddr = __socket_address(sk, 1);
	udps_raddr = __socket_address(sk, 0);
};

translator udpinfo_t < struct udphdr *h > {
	udp_sport = ntohs(h->source);
	udp_dport = ntohs(h->dest);
	udp_length = ntohs(h->len);
	udp_checksum = ntohs(h->check);
	udp_hdr = h;
};

inline struct udphdr *__udp[struct sk_buff *skb] = (struct udphdr *)__get_skb_tcphdr(skb);

/* ICMP, raw sockets and UDP-Lite pass the same way. */
int __is_udp(struct sock *sk) { return sk && sk->sk_protocol == IPPROTO_UDP && sk->sk_type == SOCK_DGRAM; }

provider udp {
	probe send(pktinfo_t *, csinfo_t *, ipinfo_t *, udpsinfo_t *, udpinfo_t *) =
		fbt:vmlinux:ip_send_skb:entry /__is_udp(args[1]->sk)/
		{ args[1], args[1]->sk, __payload_of(args[1], NULL), args[1]->sk, __udp[args[1]] },
		fbt::ip6_send_skb:entry /__is_udp(args[0]->sk)/
		{ args[0], args[0]->sk, __payload_of(args[0], NULL), args[0]->sk, __udp[args[0]] } ?;

	probe receive(pktinfo_t *, csinfo_t *, ipinfo_t *, udpsinfo_t *, udpinfo_t *) =
		fbt:vmlinux:udp_queue_rcv_one_skb:entry /__is_udp(args[0])/
		{ args[1], args[0], __payload_of(args[1], NULL), args[0], __udp[args[1]] },
		fbt::udpv6_queue_rcv_one_skb:entry /__is_udp(args[0])/
		{ args[1], args[0], __payload_of(args[1], NULL), args[0], __udp[args[1]] } ?;
};
