/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tcp provider. Segments are seen on TCP's side of the firewall, of NAT and
 * of IPsec, so their addresses and ports are the socket's.
 */

typedef struct tcpinfo {
	uint16_t tcp_sport;
	uint16_t tcp_dport;
	uint32_t tcp_seq;
	uint32_t tcp_ack;
	uint8_t tcp_offset;
	uint8_t tcp_flags;
	uint16_t tcp_window;
	uint16_t tcp_checksum;
	uint16_t tcp_urgent;
	uintptr_t tcp_hdr;
} tcpinfo_t;

/* Linux keeps nothing for tcps_iss, tcps_irs and tcps_sack_snxt. */
typedef struct tcpsinfo {
	uintptr_t tcps_addr;
	int tcps_local;
	uint16_t tcps_lport;
	uint16_t tcps_rport;
	string tcps_laddr;
	string tcps_raddr;
	int tcps_state;
	uint32_t tcps_iss;
	uint32_t tcps_suna;
	uint32_t tcps_snxt;
	uint32_t tcps_rnxt;
	uint32_t tcps_swnd;
	int32_t tcps_snd_ws;
	uint32_t tcps_rwnd;
	int32_t tcps_rcv_ws;
	uint32_t tcps_cwnd;
	uint32_t tcps_cwnd_ssthresh;
	uint32_t tcps_sack_snxt;
	uint32_t tcps_rto;
	uint32_t tcps_mss;
	int tcps_retransmit;
	uint32_t tcps_rtt;
	uint32_t tcps_rtt_sd;
	uint32_t tcps_irs;
} tcpsinfo_t;

typedef struct tcplsinfo {
	int tcps_state;
} tcplsinfo_t;

enum { TH_FIN = 1, TH_SYN = 2, TH_RST = 4, TH_PUSH = 8, TH_ACK = 16, TH_URG = 32, TH_ECE = 64, TH_CWR = 128 };

/* The kernel's numbers. No socket of Linux is ever idle or bound. */
enum {
	TCP_STATE_IDLE = -2, TCP_STATE_BOUND = -1, TCP_STATE_ESTABLISHED = 1, TCP_STATE_SYN_SENT,
	TCP_STATE_SYN_RECEIVED, TCP_STATE_FIN_WAIT_1, TCP_STATE_FIN_WAIT_2, TCP_STATE_TIME_WAIT,
	TCP_STATE_CLOSED, TCP_STATE_CLOSE_WAIT, TCP_STATE_LAST_ACK, TCP_STATE_LISTEN,
	TCP_STATE_CLOSING, __TCP_STATE_REQUEST
};

inline string tcp_state_string[int state] =
	state == TCP_STATE_ESTABLISHED ? "state-established" :
	state == TCP_STATE_SYN_SENT ? "state-syn-sent" :
	state == TCP_STATE_SYN_RECEIVED ? "state-syn-received" :
	state == TCP_STATE_FIN_WAIT_1 ? "state-fin-wait-1" :
	state == TCP_STATE_FIN_WAIT_2 ? "state-fin-wait-2" :
	state == TCP_STATE_TIME_WAIT ? "state-time-wait" :
	state == TCP_STATE_CLOSED ? "state-closed" :
	state == TCP_STATE_CLOSE_WAIT ? "state-close-wait" :
	state == TCP_STATE_LAST_ACK ? "state-last-ack" :
	state == TCP_STATE_LISTEN ? "state-listen" :
	state == TCP_STATE_CLOSING ? "state-closing" :
	state == TCP_STATE_IDLE ? "state-idle" :
	state == TCP_STATE_BOUND ? "state-bound" : "<unknown>";

inline struct tcphdr *__tcp[struct sk_buff *skb] = (struct tcphdr *)__get_skb_tcphdr(skb);
inline uint8_t __tcp_flags[struct tcphdr *h] = ((uint8_t *)h)[13];
inline struct sock *__no_socket = NULL;

translator tcpinfo_t < struct tcphdr *h > {
	tcp_sport = ntohs(h->source);
	tcp_dport = ntohs(h->dest);
	tcp_seq = ntohl(h->seq);
	tcp_ack = ntohl(h->ack_seq);
	tcp_offset = h->doff * 4;
	tcp_flags = __tcp_flags[h];
	tcp_window = ntohs(h->window);
	tcp_checksum = ntohs(h->check);
	tcp_urgent = ntohs(h->urg_ptr);
	tcp_hdr = (uintptr_t)h;
};

translator tcplsinfo_t < int state > {
	tcps_state = state;
};

/*
 * One end of a connection. A listener does not know its peer, and a refusal has
 * no socket, so the addresses are the segment's wherever there is one.
 */
struct __tcp_end {
	struct sock *sk;
	struct sk_buff *skb;
	struct flowi6 *flow;
	int sends;
	int next_state; /* if the socket does not show it yet */
};

struct __tcp_end *__tcp_end_of(struct sock *sk, struct sk_buff *skb, struct flowi6 *flow, int sends, int next_state)
{
	struct __tcp_end *end = alloca(sizeof(struct __tcp_end));

	end->sk = sk;
	end->skb = skb;
	end->flow = flow;
	end->sends = sends;
	end->next_state = next_state;
	return end;
}

/* A request socket or one in TIME-WAIT has only struct sock_common. */
int __is_full_socket(struct sock *sk)
{
	int state = sk ? sk->__sk_common.skc_state : TCP_STATE_TIME_WAIT;

	return state != TCP_STATE_TIME_WAIT && state != __TCP_STATE_REQUEST;
}

/* What has no connection is sent through a raw socket of the kernel's. */
struct sock *__tcp_owner(struct sk_buff *skb)
{
	struct sock *sk = skb->sk;

	return __is_full_socket(sk) && sk->sk_type != SOCK_STREAM ? __no_socket : sk;
}

struct __tcp_end *__tcp_sender(struct sk_buff *skb, struct flowi6 *flow)
{
	return __tcp_end_of(__tcp_owner(skb), skb, flow, 1, 0);
}

struct __tcp_end *__tcp_receiver(struct sock *sk, struct sk_buff *skb) { return __tcp_end_of(sk, skb, NULL, 0, 0); }

uint16_t __tcp_port(struct __tcp_end *end, int local)
{
	if (!end->skb)
		return __socket_port(end->sk, local);
	return ntohs(local == end->sends ? __tcp[end->skb]->source : __tcp[end->skb]->dest);
}

string __tcp_address(struct __tcp_end *end, int local)
{
	if (!end->skb)
		return __socket_address(end->sk, local);
	return __payload_address(end->skb, end->flow, local == end->sends);
}

int __tcp_state(struct __tcp_end *end)
{
	int state = end->next_state;

	if (!state)
		state = end->sk ? end->sk->__sk_common.skc_state : TCP_STATE_CLOSED;
	return state == __TCP_STATE_REQUEST ? TCP_STATE_SYN_RECEIVED : state;
}

/* Early in a connection's life there is no route, and the addresses must tell. */
int __tcp_is_local(struct __tcp_end *end)
{
	struct dst_entry *route = end->skb ? __route_of(end->skb) : end->sk->sk_dst_cache;
	string peer = "";

	if (end->skb && !end->sends)
		return end->skb->skb_iif == 1; /* LOOPBACK_IFINDEX */
	if (route)
		return __is_loopback(route->dev);
	peer = __socket_address(end->sk, 0);
	return __socket_port(end->sk, 0) &&
	       (peer == "::1" || !index(peer, "127.") || peer == __socket_address(end->sk, 1));
}

/* snd_nxt passes a segment only once that has been sent. */
int __is_resent(struct sk_buff *skb)
{
	struct tcphdr *h = __tcp[skb];

	return __is_full_socket(__tcp_owner(skb)) &&
	       (int)(ntohl(h->seq) - ((struct tcp_sock *)skb->sk)->snd_nxt) < 0 &&
	       (h->syn || h->fin || __bytes_from(skb, h) > h->doff * 4);
}

inline struct tcp_sock *__tp[struct __tcp_end *end] = (struct tcp_sock *)end->sk;

translator tcpsinfo_t < struct __tcp_end *e > {
	tcps_addr = (uintptr_t)e->sk;
	tcps_local = __tcp_is_local(e);
	tcps_lport = __tcp_port(e, 1);
	tcps_rport = __tcp_port(e, 0);
	tcps_laddr = __tcp_address(e, 1);
	tcps_raddr = __tcp_address(e, 0);
	tcps_state = __tcp_state(e);
	tcps_suna = __is_full_socket(e->sk) ? __tp[e]->snd_una : 0;
	tcps_snxt = __is_full_socket(e->sk) ? __tp[e]->snd_nxt : 0;
	tcps_rnxt = __is_full_socket(e->sk) ? __tp[e]->rcv_nxt : 0;
	tcps_swnd = __is_full_socket(e->sk) ? __tp[e]->snd_wnd : 0;
	tcps_snd_ws = __is_full_socket(e->sk) ? __tp[e]->rx_opt.snd_wscale : 0;
	tcps_rwnd = __is_full_socket(e->sk) ? __tp[e]->rcv_wnd : 0;
	tcps_rcv_ws = __is_full_socket(e->sk) ? __tp[e]->rx_opt.rcv_wscale : 0;
	tcps_cwnd = __is_full_socket(e->sk) ? __tp[e]->snd_cwnd : 0;
	tcps_cwnd_ssthresh = __is_full_socket(e->sk) ? __tp[e]->snd_ssthresh : 0;
	tcps_rto = __is_full_socket(e->sk) ? __tp[e]->inet_conn.icsk_rto * 1000 / HZ() : 0;
	tcps_mss = __is_full_socket(e->sk) ? __tp[e]->mss_cache : 0;
	tcps_retransmit = e->sends && __is_resent(e->skb);
	tcps_rtt = __is_full_socket(e->sk) ? __tp[e]->srtt_us / 8000 : 0;
	tcps_rtt_sd = __is_full_socket(e->sk) ? __tp[e]->mdev_us / 4000 : 0;
};

/* For probes on the kernel's own functions. */
translator tcpsinfo_t < struct sock *sk > {
	tcps_addr = (uintptr_t)sk;
	tcps_lport = __socket_port(sk, 1);
	tcps_rport = __socket_port(sk, 0);
	tcps_laddr = __socket_address(sk, 1);
	tcps_raddr = __socket_address(sk, 0);
	tcps_state = sk->__sk_common.skc_state;
};

/*
 * A packet that has a device has been out before, and comes again by way of
 * ipvlan or the like. A process's raw socket is not TCP's, whatever it sends.
 */
int __sends_tcp(struct sk_buff *skb)
{
	return __ipv4[skb]->protocol == IPPROTO_TCP && !skb->dev &&
	       (!skb->sk || __tcp_owner(skb) || skb->sk->sk_kern_sock);
}

int __is_tcp_flow(struct flowi6 *flow) { return flow->__fl_common.flowic_proto == IPPROTO_TCP; }

int __is_request(struct sk_buff *skb)
{
	return (__tcp_flags[__tcp[skb]] & (TH_SYN | TH_ACK)) == TH_SYN && !__is_resent(skb);
}

/* Only the answer to a segment without ACK, as a SYN is, starts at 0 and acknowledges. */
int __is_refusal(struct sk_buff *skb) { return __tcp_flags[__tcp[skb]] == (TH_RST | TH_ACK) && !__tcp[skb]->seq; }

/* The last segment for each socket that is connecting. */
struct sk_buff *__answer[struct sock *];

/*
 * TCP shows a segment to its socket's filter as soon as it has found the socket.
 * A SYN that ends a TIME-WAIT goes on to a listener, and has been counted by then.
 */
uint64_t __reopening[int];

inline uint64_t __syn_mark[struct sk_buff *skb] = (uintptr_t)skb << 32 | __tcp[skb]->seq;

int __receives_tcp(struct sock *sk, struct sk_buff *skb)
{
	if (sk->sk_protocol != IPPROTO_TCP || sk->sk_type != SOCK_STREAM)
		return 0;
	if (sk->__sk_common.skc_state != TCP_STATE_LISTEN || __reopening[cpu] != __syn_mark[skb])
		return 1;
	__reopening[cpu] = 0;
	return 0;
}

provider tcp {
	probe send(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:__ip_local_out:entry /__sends_tcp(args[2])/
		{ args[2], __tcp_owner(args[2]), __payload_of(args[2], NULL), __tcp_sender(args[2], NULL), __tcp[args[2]] },
		fbt::ip6_xmit:entry /__is_tcp_flow(args[2])/
		{ args[1], __tcp_owner(args[1]), __payload_of(args[1], args[2]), __tcp_sender(args[1], args[2]), __tcp[args[1]] } ?;

	probe connect-request(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:__ip_local_out:entry /__sends_tcp(args[2]) && __is_request(args[2])/
		{ args[2], __tcp_owner(args[2]), __payload_of(args[2], NULL), __tcp_sender(args[2], NULL), __tcp[args[2]] },
		fbt::ip6_xmit:entry /__is_tcp_flow(args[2]) && __is_request(args[1])/
		{ args[1], __tcp_owner(args[1]), __payload_of(args[1], args[2]), __tcp_sender(args[1], args[2]), __tcp[args[1]] } ?;

	probe accept-refused(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:__ip_local_out:entry /__sends_tcp(args[2]) && __is_refusal(args[2])/
		{ args[2], __tcp_owner(args[2]), __payload_of(args[2], NULL), __tcp_sender(args[2], NULL), __tcp[args[2]] },
		fbt::ip6_xmit:entry /__is_tcp_flow(args[2]) && __is_refusal(args[1])/
		{ args[1], __tcp_owner(args[1]), __payload_of(args[1], args[2]), __tcp_sender(args[1], args[2]), __tcp[args[1]] } ?;

	/* For a socket, for one in TIME-WAIT, and for none. */
	probe receive(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:sk_filter_trim_cap:entry /__receives_tcp(args[0], args[1])/
		{ args[1], args[0], __payload_of(args[1], NULL), __tcp_receiver(args[0], args[1]), __tcp[args[1]] },
		fbt:vmlinux:tcp_timewait_state_process:entry
		{ args[1], (struct sock *)arg0, __payload_of(args[1], NULL), __tcp_receiver((struct sock *)arg0, args[1]), __tcp[args[1]] },
		fbt:vmlinux:tcp_v4_send_reset:entry /!args[0]/
		{ args[1], __no_socket, __payload_of(args[1], NULL), __tcp_receiver(NULL, args[1]), __tcp[args[1]] },
		fbt::tcp_v6_send_reset:entry /!args[0]/
		{ args[1], __no_socket, __payload_of(args[1], NULL), __tcp_receiver(NULL, args[1]), __tcp[args[1]] } ?
		with fbt:vmlinux:tcp_timewait_state_process:entry { __reopening[cpu] = __syn_mark[args[1]]; }
		with fbt:vmlinux:tcp_timewait_state_process:return /args[1] != TCP_TW_SYN/ { __reopening[cpu] = 0; };

	/* A socket that is restored from a checkpoint has no segment. */
	probe connect-established(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:tcp_init_transfer:entry /args[1] == BPF_SOCK_OPS_ACTIVE_ESTABLISHED_CB && args[2]/
		{ args[2], args[0], __payload_of(args[2], NULL), __tcp_receiver(args[0], args[2]), __tcp[args[2]] };

	probe accept-established(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		fbt:vmlinux:tcp_init_transfer:entry /args[1] == BPF_SOCK_OPS_PASSIVE_ESTABLISHED_CB/
		{ args[2], args[0], __payload_of(args[2], NULL), __tcp_end_of(args[0], args[2], NULL, 0, TCP_STATE_ESTABLISHED), __tcp[args[2]] };

	/* tcp_reset() may be inlined, and its tracepoint lacks the segment. */
	probe connect-refused(pktinfo_t *, csinfo_t *, ipinfo_t *, tcpsinfo_t *, tcpinfo_t *) =
		sdt:::tcp_receive_reset /args[0]->__sk_common.skc_state == TCP_STATE_SYN_SENT && __answer[args[0]]/
		{ __answer[args[0]], args[0], __payload_of(__answer[args[0]], NULL), __tcp_receiver(args[0], __answer[args[0]]), __tcp[__answer[args[0]]] }
		with fbt:vmlinux:tcp_rcv_state_process:entry /args[0]->__sk_common.skc_state == TCP_STATE_SYN_SENT/ { __answer[args[0]] = args[1]; }
		with sdt:::inet_sock_set_state /args[1] == TCP_STATE_SYN_SENT/ { __answer[args[0]] = NULL; };

	probe state-change(void *, csinfo_t *, void *, tcpsinfo_t *, void *, tcplsinfo_t *) =
		sdt:::inet_sock_set_state /args[0]->sk_protocol == IPPROTO_TCP && args[1] != args[2]/
		{ NULL, args[0], NULL, __tcp_end_of(args[0], NULL, NULL, 0, args[2]), NULL, args[1] };
};
