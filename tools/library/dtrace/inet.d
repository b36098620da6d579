/* SPDX-License-Identifier: GPL-2.0 */
/* What the ip, tcp and udp providers share: packets, sockets and their addresses. */

typedef struct pktinfo {
	uintptr_t pkt_addr;
} pktinfo_t;

typedef struct csinfo {
	uintptr_t cs_addr;
	uint64_t cs_cid;
} csinfo_t;

typedef struct ipinfo {
	uint8_t ip_ver;
	uint32_t ip_plength;
	string ip_saddr;
	string ip_daddr;
} ipinfo_t;

translator pktinfo_t < struct sk_buff *skb > {
	pkt_addr = (uintptr_t)skb;
};

translator csinfo_t < struct sock *sk > {
	cs_addr = (uintptr_t)sk;
	cs_cid = (uintptr_t)sk;
};

/* Wherever the layers have left skb->data, and however large the packet. */
uint32_t __bytes_from(struct sk_buff *skb, uintptr_t header) { return (uintptr_t)skb->data + skb->len - header; }

int __ip_version(uintptr_t header) { return *(uint8_t *)header >> 4; }

string __ip_address(uintptr_t header, int source)
{
	uintptr_t address = source ? __ip_skb_saddr(header) : __ip_skb_daddr(header);

	return __ip_skb_family(header) == AF_INET ? ip_ntop(address) : inet_ntoa6(address);
}

struct dst_entry *__route_of(struct sk_buff *skb) { return (struct dst_entry *)(skb->_skb_refdst & ~1UL); }

int __is_loopback(struct net_device *device) { return (device->flags & 8) != 0; /* IFF_LOOPBACK */ }

uint16_t __socket_port(struct sock *sk, int local) { return local ? __tcp_sock_sport(sk) : __tcp_sock_dport(sk); }

/* A packet as TCP or UDP sees it. One that has no IPv6 header yet has a flow. */
struct __payload {
	struct sk_buff *skb;
	struct flowi6 *flow;
};

struct __payload *__payload_of(struct sk_buff *skb, struct flowi6 *flow)
{
	struct __payload *payload = alloca(sizeof(struct __payload));

	payload->skb = skb;
	payload->flow = flow;
	return payload;
}

string __payload_address(struct sk_buff *skb, struct flowi6 *flow, int source)
{
	if (flow)
		return inet_ntoa6(source ? &flow->saddr : &flow->daddr);
	return __ip_address(__get_skb_iphdr(skb), source);
}

/* IPv6's extension headers are left out, so that taking TCP's header off leaves the data. */
translator ipinfo_t < struct __payload *p > {
	ip_ver = p->flow ? 6 : __ip_version(__get_skb_iphdr(p->skb));
	ip_plength = __bytes_from(p->skb, __get_skb_tcphdr(p->skb));
	ip_saddr = __payload_address(p->skb, p->flow, 1);
	ip_daddr = __payload_address(p->skb, p->flow, 0);
};
