/* SPDX-License-Identifier: GPL-2.0 */
/* The ip provider: packets on their way to a device, and as they come from one. */

typedef uintptr_t netstackid_t;

typedef struct ifinfo {
	string if_name;
	int8_t if_local;
	netstackid_t if_ipstack;
	uintptr_t if_addr;
} ifinfo_t;

typedef struct ipv4info {
	uint8_t ipv4_ver;
	uint8_t ipv4_ihl;
	uint8_t ipv4_tos;
	uint16_t ipv4_length;
	uint16_t ipv4_ident;
	uint8_t ipv4_flags;
	uint16_t ipv4_offset;
	uint8_t ipv4_ttl;
	uint8_t ipv4_protocol;
	string ipv4_protostr;
	uint16_t ipv4_checksum;
	ipaddr_t ipv4_src;
	ipaddr_t ipv4_dst;
	string ipv4_saddr;
	string ipv4_daddr;
	struct iphdr *ipv4_hdr;
} ipv4info_t;

typedef struct ipv6info {
	uint8_t ipv6_ver;
	uint8_t ipv6_tclass;
	uint32_t ipv6_flow;
	uint16_t ipv6_plen;
	uint8_t ipv6_nexthdr;
	string ipv6_nextstr;
	uint8_t ipv6_hlim;
	in6_addr_t *ipv6_src;
	in6_addr_t *ipv6_dst;
	string ipv6_saddr;
	string ipv6_daddr;
	struct ipv6hdr *ipv6_hdr;
} ipv6info_t;

/* ipv4_flags */
enum { IPH_MF = 1, IPH_DF = 2 };

inline string __protocol_name[int n] =
	n == 1 ? "ICMP" : n == 2 ? "IGMP" : n == 4 ? "IPIP" : n == 6 ? "TCP" : n == 17 ? "UDP" :
	n == 41 ? "IPV6" : n == 43 ? "ROUTING" : n == 44 ? "FRAGMENT" : n == 47 ? "GRE" :
	n == 50 ? "ESP" : n == 51 ? "AH" : n == 58 ? "ICMPV6" : n == 60 ? "DSTOPTS" :
	n == 132 ? "SCTP" : lltostr(n);

/*
 * The header's figure leaves out a short frame's padding. It is 0 in a packet of
 * over 64 KB, which has none.
 */
uint32_t __ip_payload_length(struct sk_buff *skb)
{
	uintptr_t header = __get_skb_iphdr(skb);
	int size = 40;
	int length = 0;

	if (__ip_version(header) == 4) {
		size = ((struct iphdr *)header)->ihl * 4;
		length = ntohs(((struct iphdr *)header)->tot_len);
		if (length)
			return length > size ? length - size : 0;
	} else {
		length = ntohs(((struct ipv6hdr *)header)->payload_len);
		if (length || skb->len <= 0xffff)
			return length;
	}
	return __bytes_from(skb, header) - size;
}

translator ipinfo_t < struct sk_buff *skb > {
	ip_ver = __ip_version(__get_skb_iphdr(skb));
	ip_plength = __ip_payload_length(skb);
	ip_saddr = __ip_address(__get_skb_iphdr(skb), 1);
	ip_daddr = __ip_address(__get_skb_iphdr(skb), 0);
};

translator ifinfo_t < struct net_device *device > {
	if_name = device->name;
	if_local = __is_loopback(device);
	if_ipstack = (uintptr_t)__either(device->nd_net.net, &`init_net);
	if_addr = (uintptr_t)device;
};

/* A packet of the other version has no such header, and then all is 0 or "". */
translator ipv4info_t < struct iphdr *h > {
	ipv4_ver = h ? h->version : 0;
	ipv4_ihl = h ? h->ihl * 4 : 0;
	ipv4_tos = h ? h->tos : 0;
	ipv4_length = h ? ntohs(h->tot_len) : 0;
	ipv4_ident = h ? ntohs(h->id) : 0;
	ipv4_flags = h ? ntohs(h->frag_off) >> 13 : 0;
	ipv4_offset = h ? ntohs(h->frag_off) & 0x1fff : 0;
	ipv4_ttl = h ? h->ttl : 0;
	ipv4_protocol = h ? h->protocol : 0;
	ipv4_protostr = h ? __protocol_name[h->protocol] : "";
	ipv4_checksum = h ? ntohs(h->check) : 0;
	ipv4_src = h ? h->saddr : 0;
	ipv4_dst = h ? h->daddr : 0;
	ipv4_saddr = h ? ip_ntop(h->saddr) : "";
	ipv4_daddr = h ? ip_ntop(h->daddr) : "";
	ipv4_hdr = h;
};

translator ipv6info_t < struct ipv6hdr *h > {
	ipv6_ver = h ? h->version : 0;
	ipv6_tclass = h ? ntohl(*(uint32_t *)h) >> 20 : 0;
	ipv6_flow = h ? ntohl(*(uint32_t *)h) & 0xfffff : 0;
	ipv6_plen = h ? ntohs(h->payload_len) : 0;
	ipv6_nexthdr = h ? h->nexthdr : 0;
	ipv6_nextstr = h ? __protocol_name[h->nexthdr] : "";
	ipv6_hlim = h ? h->hop_limit : 0;
	ipv6_src = h ? &h->saddr : NULL;
	ipv6_dst = h ? &h->daddr : NULL;
	ipv6_saddr = h ? inet_ntoa6(&h->saddr) : "";
	ipv6_daddr = h ? inet_ntoa6(&h->daddr) : "";
	ipv6_hdr = h;
};

inline struct iphdr *__ipv4[struct sk_buff *skb] = (struct iphdr *)__get_skb_iphdr(skb);
inline struct ipv6hdr *__ipv6[struct sk_buff *skb] = (struct ipv6hdr *)__get_skb_iphdr(skb);
inline struct iphdr *__no_ipv4 = NULL;
inline struct ipv6hdr *__no_ipv6 = NULL;

/* A promiscuous device also passes on PACKET_OTHERHOST, which IP drops unread. */
int __is_for_us(struct sk_buff *skb) { return skb->pkt_type != 3; }

provider ip {
	probe send(pktinfo_t *, csinfo_t *, ipinfo_t *, ifinfo_t *, ipv4info_t *, ipv6info_t *) =
		fbt:vmlinux:ip_output:entry
		{ args[2], args[1], args[2], __route_of(args[2])->dev, __ipv4[args[2]], __no_ipv6 },
		fbt:vmlinux:ip_mc_output:entry
		{ args[2], args[1], args[2], __route_of(args[2])->dev, __ipv4[args[2]], __no_ipv6 },
		fbt::ip6_output:entry
		{ args[2], args[1], args[2], __route_of(args[2])->dev, __no_ipv4, __ipv6[args[2]] } ?;

	probe receive(pktinfo_t *, csinfo_t *, ipinfo_t *, ifinfo_t *, ipv4info_t *, ipv6info_t *) =
		fbt:vmlinux:ip_rcv_core:entry /__is_for_us(args[0])/
		{ args[0], args[0]->sk, args[0], args[0]->dev, __ipv4[args[0]], __no_ipv6 },
		fbt::ip6_rcv_core:entry /__is_for_us(args[0])/
		{ args[0], args[0]->sk, args[0], args[0]->dev, __no_ipv4, __ipv6[args[0]] } ?;
};
