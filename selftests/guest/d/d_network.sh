#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ip, tcp and udp providers, against scenarios on the loopback.
# guest: timeout=300 kernel=first
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

export LC_ALL=C
four='127.0.0.3 127.0.0.2'
six='fd00::a:3 fd00::b:2'
mapped='::ffff:127.0.0.3 ::ffff:127.0.0.2'

# play PROGRAM COMMAND...: the kernel's counters start at 0 in a new namespace,
# and on one CPU packets keep their order.
play() {
	printf '%s\n' 'ip link set lo up' "ip address add ${six% *} dev lo nodad" \
		"ip address add ${six#* } dev lo nodad" "${@:2}" 'nstat -asz >kernel' >scenarios
	try sonde dtrace -q -c 'taskset -c 0 unshare -n sh -e scenarios' -n "$1"
	expect_clean
}

# expect_lines TAG LINE...: what was printed behind the tag, in order.
expect_lines() {
	expect "$1" $'\n'"$(sed -n "s/^$1 //p" out)" "$(printf '\n%s' "${@:2}")"
}

# counted REGEX: the sum of those counters of the kernel's.
counted() {
	awk "/^($1) / { n += \$2 } END { print n }" kernel
}

# A slow guest may send a segment again, and then that arrives twice.
test_tcp_bytes_by_port_are_exact() {
	play '
	tcp:::send, tcp:::receive {
		this->bytes = args[2]->ip_plength - args[4]->tcp_offset;
		@segments[probename] = count();
		@all[probename] = sum(this->bytes);
		@largest[args[2]->ip_ver] = max(this->bytes);
	}
	tcp:::send /!args[3]->tcps_retransmit/ {
		@bytes[args[2]->ip_ver, args[4]->tcp_dport] = sum(this->bytes);
	}
	tcp:::receive /args[4]->tcp_flags == TH_SYN/ {
		printf("syn %s\n", tcp_state_string[args[3]->tcps_state]);
	}
	ip:::send, ip:::receive {
		@packets[probename] = count();
		/* Some kernels give a very large packet an extension header of 8 bytes. */
		@ip[probename] = sum(args[2]->ip_plength -
		    (args[2]->ip_ver == 6 && !args[5]->ipv6_nexthdr ? 8 : 0));
	}
	tcp:::send { @tcp = sum(args[2]->ip_plength); }
	END {
		printa("bytes %d %d %@d\n", @bytes);
		printa("%s %@d %@d %@d %@d\n", @segments, @packets, @all, @ip);
		printa("largest %d %@d\n", @largest);
		printa("tcp %@d\n", @tcp);
	}' 'ip link set lo gso_max_size 200000' "network streams $four" "network streams $six"
	local segments sent all bytes

	expect_lines bytes '4 7001 154' '6 7001 154' '4 7000 5001000' '6 7000 5001000'
	expect_lines syn state-{listen,time-wait} state-{listen,time-wait}
	segments=$(counted TcpInSegs)
	read -r sent all < <(awk '$1 == "send" { print $2, $4 }' out)
	bytes=$(sed -n 's/^tcp //p' out)
	expect_lines send "$sent $sent $all $bytes"
	# The device may cut a large packet up, and each piece has a header of 32 bytes.
	expect_that "$sent <= $segments" "segments sent"
	expect_lines receive "$segments $segments $all $((bytes + 32 * (segments - sent)))"
	expect_that "$(sed -n 's/^largest 4 //p' out) > 30000" "a large packet"
	expect_that "$(sed -n 's/^largest 6 //p' out) > 65535" "a packet too large for its header"
}

# handshake VERSION CLIENT SERVER
handshake() {
	printf '%s\n' "connect-request $1 $2 7001 > $3 7000 0x2, $2 7001 $3 7000 state-syn-sent" \
		"connect-established $1 $3 7000 > $2 7001 0x12, $2 7001 $3 7000 state-established" \
		"accept-established $1 $2 7001 > $3 7000 0x10, $3 7000 $2 7001 state-established"
}

# refusal VERSION CLIENT SERVER
refusal() {
	printf '%s\n' "connect-request $1 $2 7001 > $3 7000 0x2, $2 7001 $3 7000 state-syn-sent" \
		"accept-refused $1 $3 7000 > $2 7001 0x14, $3 7000 $2 7001 state-closed" \
		"connect-refused $1 $3 7000 > $2 7001 0x14, $2 7001 $3 7000 state-syn-sent"
}

# shellcheck disable=SC2086
test_tcp_connections_are_each_seen_once() {
	play '
	tcp:::connect-*, tcp:::accept-* /args[4]->tcp_sport == 7001 || args[4]->tcp_dport == 7001/ {
		printf("event %s %d %s %d > %s %d %#x, %s %d %s %d %s\n", probename, args[2]->ip_ver,
		    args[2]->ip_saddr, args[4]->tcp_sport, args[2]->ip_daddr, args[4]->tcp_dport,
		    args[4]->tcp_flags, args[3]->tcps_laddr, args[3]->tcps_lport,
		    args[3]->tcps_raddr, args[3]->tcps_rport, tcp_state_string[args[3]->tcps_state]);
	}
	tcp:::connect-*, tcp:::accept-* { @local[args[3]->tcps_local] = count(); }
	tcp:::connect-request { @requests = count(); }
	tcp:::send /args[3]->tcps_retransmit/ { @resent = count(); }
	tcp:::receive { @received = count(); }
	END {
		printa("counts %@d %@d %@d\n", @requests, @resent, @received);
		printa("local %d\n", @local);
	}' "network trouble $four" "network trouble $six" "network tcp $mapped"
	expect_lines event "$(refusal 4 $four; handshake 4 $four; refusal 6 $six; handshake 6 $six
		handshake 4 $four)"
	expect_lines counts "$(counted TcpActiveOpens) $(counted TcpRetransSegs) $(counted TcpInSegs)"
	expect_lines local 1
}

# states CLIENT SERVER: the client's, in the scenario "tcp".
states() {
	printf "%s $1 $2 7000 1\n" 'state-closed state-syn-sent' 'state-syn-sent state-established' \
		'state-established state-fin-wait-1'
}

# shellcheck disable=SC2086
test_tcp_members_agree_with_the_segments() {
	play '
	tcp:::state-change /args[3]->tcps_lport == 7001 && args[5]->tcps_state != TCP_STATE_FIN_WAIT_1 &&
	    args[5]->tcps_state != TCP_STATE_FIN_WAIT_2/ {
		printf("client %s %s %s %s %d %d\n", tcp_state_string[args[5]->tcps_state],
		    tcp_state_string[args[3]->tcps_state], args[3]->tcps_laddr, args[3]->tcps_raddr,
		    args[3]->tcps_rport, args[3]->tcps_local);
	}
	tcp:::state-change /args[3]->tcps_state == TCP_STATE_SYN_SENT/ { client = args[1]->cs_cid; }
	tcp:::connect-request {
		first = args[4]->tcp_seq;
		printf("syn %d %d %d %d %d\n", args[4]->tcp_offset, args[3]->tcps_rto,
		    args[3]->tcps_cwnd, args[3]->tcps_cwnd_ssthresh, args[4]->tcp_ack);
	}
	tcp:::connect-established {
		peer = args[4]->tcp_seq;
		window = args[4]->tcp_window;
		/* The scale is the last byte of the options. */
		scale = *(uint8_t *)(args[4]->tcp_hdr + 39);
	}
	tcp:::send /args[2]->ip_plength - args[4]->tcp_offset == 100 && !args[3]->tcps_retransmit/ {
		this->tp = (struct tcp_sock *)args[3]->tcps_addr;
		this->skb = (struct sk_buff *)args[0]->pkt_addr;
		printf("data %d %d %d, %d %d, ", args[4]->tcp_seq - first, args[3]->tcps_suna - first,
		    args[3]->tcps_snxt - first, args[4]->tcp_ack - peer, args[3]->tcps_rnxt - peer);
		printf("%d %d %d %d, ", args[3]->tcps_swnd == window, args[3]->tcps_snd_ws == scale,
		    args[3]->tcps_rwnd == args[4]->tcp_window << args[3]->tcps_rcv_ws,
		    args[3]->tcps_mss == window / 2);
		printf("%d %d %d, ", args[1]->cs_addr == client, (uintptr_t)this->skb->sk == client,
		    args[4]->tcp_checksum == ntohs(*(uint16_t *)(args[4]->tcp_hdr + 16)));
		printf("%d %d\n", args[3]->tcps_rtt == (this->tp->srtt_us >> 3) / 1000,
		    args[3]->tcps_rtt_sd == args[3]->tcps_rtt / 2);
	}
	tcp:::send /args[4]->tcp_flags & TH_URG && !args[3]->tcps_retransmit &&
	    args[2]->ip_plength > args[4]->tcp_offset/ { printf("urgent %d\n", args[4]->tcp_urgent); }' \
		"network tcp $four" "network tcp $six" "network tcp $mapped"
	local data='1 1 1, 1 1, 1 1 1 1, 1 1 1, 1 1' syn="40 1000 10 $((2 ** 31 - 1)) 0"

	expect_lines client "$(states $four; states $six; states $four)"
	expect_lines syn "$syn" "$syn" "$syn"
	expect_lines data "$data" "$data" "$data"
	expect_lines urgent 1 1 1
}

# datagrams VERSION CLIENT SERVER NOBODY: the client connects after the first.
datagrams() {
	printf '%s\n' "send $1 $2 7001 > $3 7000 108 108, $2 7001 $4 0" \
		"receive $1 $2 7001 > $3 7000 108 108, $3 7000 $4 0" \
		"send $1 $2 7001 > $3 7000 208 208, $2 7001 $3 7000" \
		"receive $1 $2 7001 > $3 7000 208 208, $3 7000 $4 0"
}

# shellcheck disable=SC2086
test_udp_datagrams_show_their_headers_and_sockets() {
	play '
	udp:::send, udp:::receive {
		printf("udp %s %d %s %d > %s %d %d %d, %s %d %s %d\n", probename, args[2]->ip_ver,
		    args[2]->ip_saddr, args[4]->udp_sport, args[2]->ip_daddr, args[4]->udp_dport,
		    args[2]->ip_plength, args[4]->udp_length, args[3]->udps_laddr,
		    args[3]->udps_lport, args[3]->udps_raddr, args[3]->udps_rport);
		@raw[args[3]->udps_addr == args[1]->cs_addr,
		    args[4]->udp_checksum == ntohs(args[4]->udp_hdr->check),
		    ((struct sock *)args[3]->udps_addr)->sk_protocol] = count();
	}
	END { printa("raw %d %d %d %@d\n", @raw); }' \
		"network udp $four" "network udp $six" "network udp $mapped"
	expect_lines udp "$(datagrams 4 $four 0.0.0.0; datagrams 6 $six ::; datagrams 4 $four ::)"
	expect_lines raw '1 1 17 12'
}

# 4,000 bytes and UDP's 8 leave as one packet, and come in three.
test_ip_packets_show_their_headers() {
	play '
	ip:::send, ip:::receive {
		printf("ip %s %d %d %s %s\n", probename, args[2]->ip_ver, args[2]->ip_plength,
		    args[2]->ip_saddr, args[2]->ip_daddr);
		this->device = (struct net_device *)args[3]->if_addr;
		@devices[args[3]->if_name, args[3]->if_local, this->device->mtu,
		    ((struct net *)args[3]->if_ipstack)->loopback_dev == this->device] = count();
	}
	ip:::send { @senders[((struct sock *)args[1]->cs_addr)->__sk_common.skc_num] = count(); }
	ip:::send, ip:::receive /args[4]->ipv4_hdr/ {
		printf("four %d %d %d %d %d %d %d %s %s %s\n", args[4]->ipv4_ver, args[4]->ipv4_ihl,
		    args[4]->ipv4_length, args[4]->ipv4_flags, args[4]->ipv4_offset, args[4]->ipv4_ttl,
		    args[4]->ipv4_protocol, args[4]->ipv4_protostr, args[4]->ipv4_saddr, args[4]->ipv4_daddr);
		/* The words of a header add up to all ones. */
		this->sum = (0x4500 | args[4]->ipv4_tos) + args[4]->ipv4_length + args[4]->ipv4_ident +
		    (args[4]->ipv4_flags << 13 | args[4]->ipv4_offset) + (42 << 8 | 17) +
		    args[4]->ipv4_checksum + (uint64_t)ntohl(args[4]->ipv4_src) + ntohl(args[4]->ipv4_dst);
		@rest[4, this->sum % 0xffff, args[5]->ipv6_ver, args[5]->ipv6_saddr] = count();
	}
	ip:::send, ip:::receive /args[5]->ipv6_hdr/ {
		printf("six %d %d %d %d %s %d %s %s %s %s\n", args[5]->ipv6_ver, args[5]->ipv6_tclass,
		    args[5]->ipv6_plen, args[5]->ipv6_nexthdr, args[5]->ipv6_nextstr, args[5]->ipv6_hlim,
		    args[5]->ipv6_saddr, args[5]->ipv6_daddr, inet_ntoa6(args[5]->ipv6_src),
		    inet_ntoa6(args[5]->ipv6_dst));
		this->label = args[5]->ipv6_hdr->flow_lbl[0] << 16 | args[5]->ipv6_hdr->flow_lbl[1] << 8 |
		    args[5]->ipv6_hdr->flow_lbl[2];
		@rest[6, (uint64_t)(args[5]->ipv6_flow - this->label), args[4]->ipv4_ver,
		    args[4]->ipv4_saddr] = count();
	}
	END {
		printa("device %s %d %d %d %@d\n", @devices);
		printa("sender %d %@d\n", @senders);
		printa("rest %d %d %d [%s] %@d\n", @rest);
	}' 'ip link set lo mtu 1500' 'echo 42 >/proc/sys/net/ipv4/ip_default_ttl' \
		"network fragments $four" "network fragments $six"
	expect_lines ip {'send 4 4008','receive 4 '{1480,1480,1048}}" $four" \
		{'send 6 4008','receive 6 '{1456,1456,1120}}" $six"
	expect_lines four '4 20 '{'4028 0 0','1500 1 0','1500 1 185','1068 0 370'}" 42 17 UDP $four"
	expect_lines six '6 0 '{'4008 17 UDP',{1456,1456,1120}' 44 FRAGMENT'}" 64 $six $six"
	expect_lines device 'lo 1 1500 1 8'
	expect_lines sender '7001 2'
	expect_lines rest {4,6}' 0 0 [] 4'
}

test_members_that_linux_lacks_are_refused() {
	local member

	for member in tcps_iss tcps_irs tcps_sack_snxt; do
		try sonde dtrace -e -n "tcp:::send { trace(args[3]->$member); }"
		expect_status 1
		expect_in err "gives $member no value"
	done
}

run_cases
