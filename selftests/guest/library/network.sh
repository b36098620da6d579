#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The aliases and functions of the network, against scenarios on the loopback.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"

export LC_ALL=C
four='127.0.0.3 127.0.0.2'
six='fd00::a:3 fd00::b:2'
client6=fd00:0000:0000:0000:0000:0000:000a:0003
server6=fd00:0000:0000:0000:0000:0000:000b:0002
mapped=0000:0000:0000:0000:0000:ffff:7f00
ours='if (execname() != "network") next'

for address in $six; do
	ip address replace "$address" dev lo nodad
done

# expect_refused ALIAS REGEX: for one that this kernel is not built to serve.
expect_refused() {
	try sonde stap -e "probe $1 { }"
	expect_status 1
	expect_in err "$2"
}

# What the scenario "tcp" does, given its FAMILY CLIENT SERVER.
tcp_calls() {
	cat <<-EOF
		tcp.setsockopt $1 6 1 TCP_NODELAY 4 TCP_CLOSE
		tcp.setsockopt.return 0
		tcp.setsockopt $1 6 3 TCP_CORK 1 TCP_CLOSE
		tcp.setsockopt.return -22
		accepted 7000 $2
		tcp.sendmsg $1 100 TCP_ESTABLISHED
		tcp.sendmsg.return 100
		tcp.recvmsg 300 7000 $1 $3 7000 $2 7001
		tcp.recvmsg.return 100 $1 $3 7000 $2 7001
		tcp.sendmsg $1 1 TCP_ESTABLISHED
		tcp.sendmsg.return 1
		tcp.disconnect 2 7001 $1 $2 7001 $3 7000
		tcp.disconnect.return 0
	EOF
}

test_tcp_calls_show_their_sockets() {
	trace -c "network tcp $four; network tcp $six" -e '
	function state(sock) { return tcp_sockstate_str(tcp_ts_get_info_state(sock)) }
	probe tcp.setsockopt {
		printdln(" ", name, family, level, optname, optstr, optlen, state(sock))
	}
	probe tcp.{setsockopt,disconnect}.return { printdln(" ", name, ret) }
	probe kernel.function("inet_csk_accept").return {
		printdln(" ", "accepted", inet_get_local_port($return),
			inet_get_ip_source($return))
	}
	probe tcp.sendmsg { printdln(" ", name, family, size, state(sock)) }
	probe tcp.sendmsg.return { printdln(" ", name, size) }
	probe tcp.recvmsg { printf("%s %d %d ", name, size, inet_get_local_port(sock)) }
	probe tcp.recvmsg.return { printf("%s %d ", name, size) }
	probe tcp.disconnect { printf("%s %d %d ", name, flags, inet_get_local_port(sock)) }
	probe tcp.recvmsg, tcp.recvmsg.return, tcp.disconnect {
		printdln(" ", family, saddr, sport, daddr, dport)
	}'
	expect_out "$(tcp_calls 2 127.0.0.3 127.0.0.2)" "$(tcp_calls 10 $client6 $server6)"
}

# The segments of that scenario. The flags are URG, ACK, PSH, RST, SYN and FIN.
tcp_segments() {
	printf "tcp.receive 6 $1 $2 7001 $3 7000 %s\n" 000010 010000 011000 111000 010001 010100
	printf "tcp.receive 6 $1 $3 7000 $2 7001 %s\n" 010010 010000
}

test_tcp_segments_show_their_headers() {
	trace -c "network tcp $four; network tcp $six" -e '
	probe tcp.receive {
		assert(kernel_char(iphdr) >> 4 == (family == AF_INET() ? 4 : 6))
		printdln(" ", name, protocol, family, saddr, sport, daddr, dport,
			sprint(urg, ack, psh, rst, syn, fin))
	}
	probe kernel.function("tcp_connect").return {
		printdln(" ", "timeout", tcp_get_info_rto($sk), tcp_get_info_snd_cwnd($sk),
			tcp_ts_get_info_snd_ssthresh($sk), tcp_ts_get_info_rcv_mss($sk))
	}'
	# Timers decide how many segments only acknowledge.
	sort -u -o out out
	expect_out "$({
		tcp_segments 2 127.0.0.3 127.0.0.2
		tcp_segments 10 $client6 $server6
		echo timeout 1000000 10 $((2 ** 31 - 1)) 88
	} | sort)"
}

# What the scenario "udp" does, given its FAMILY CLIENT SERVER NOBODY. An IPv6
# socket keeps the address of its last peer.
udp_calls() {
	local last=$3

	(($1 == 10)) || last=$4
	cat <<-EOF
		udp.sendmsg 100 7001 $1 $2 7001 $3 7000
		udp.sendmsg.return 100
		udp.recvmsg 300 7000 $1 $3 7000 $4 0
		udp.recvmsg.return 100 $1 $3 7000 $4 0
		udp.sendmsg 200 7001 $1 $2 7001 $3 7000
		udp.sendmsg.return 200
		udp.recvmsg 400 7000 $1 $3 7000 $4 0
		udp.recvmsg.return 200 $1 $3 7000 $4 0
		udp.recvmsg 500 7001 $1 $2 7001 $3 7000
		udp.recvmsg.return -11 $1 $2 7001 $3 7000
		udp.disconnect 2 7001 $1 $2 7001 $3 7000
		udp.disconnect.return 0 $1 $2 7001 $last 0
	EOF
}

test_udp_calls_show_their_sockets() {
	local nobody=0000:0000:0000:0000:0000:0000:0000:0000

	trace -c "network udp $four; network udp $six
		network udp ::ffff:127.0.0.3 ::ffff:127.0.0.2" -e '
	probe udp.{sendmsg,recvmsg} { printf("%s %d %d ", name, size, inet_get_local_port(sock)) }
	probe udp.disconnect { printf("%s %d %d ", name, flags, inet_get_local_port(sock)) }
	probe udp.sendmsg.return { printdln(" ", name, size) }
	probe udp.recvmsg.return { printf("%s %d ", name, size) }
	probe udp.disconnect.return { printf("%s %d ", name, ret) }
	probe udp.*, udp.{recvmsg,disconnect}.return {
		printdln(" ", family, saddr, sport, daddr, dport)
	}'
	expect_out "$(udp_calls 2 127.0.0.3 127.0.0.2 0.0.0.0)" \
		"$(udp_calls 10 $client6 $server6 $nobody)" \
		"$(udp_calls 10 $mapped:0003 $mapped:0002 $nobody)"
}

# expect_each NAME... = VALUES: what was printed for each alias, in order.
expect_each() {
	local name

	for name in "${@:1:$#-2}"; do
		expect "$name" "$(sed -n "s/^$name //p" out | paste -s -d ,)" "${!#}"
	done
}

test_socket_calls_are_each_seen_once() {
	if ! grep -qw security_socket_sendmsg /proc/kallsyms; then
		expect_refused socket.sendmsg "no function matches 'security_socket_sendmsg'"
		return
	fi
	trace -c "network calls $four" -e '
	probe socket.create { '"$ours"'; printdln(" ", name, family, type, protocol, requester) }
	probe socket.create.return {
		'"$ours"'; printdln(" ", name, family, type, protocol, requester, err, success)
	}
	probe socket.close {
		'"$ours"'; if (type == 2) printdln(" ", name, family, type, protocol, state)
	}
	probe socket.close.return { '"$ours"'; if (ppfunc() == "sock_close") println(name, " x") }
	probe socket.{sendmsg,recvmsg,read*,write*,aio*} { '"$ours"'
		printdln(" ", name, size)
		printdln(" ", "socket", family, type, protocol, state, flags > 7)
	}
	probe socket.{send,receive}, socket.{sendmsg,recvmsg,read*,write*,aio*}.return { '"$ours"'
		printdln(" ", name, size, success)
		printdln(" ", "socket", family, type, protocol, state, flags > 7)
	}'
	expect_each socket.create = '2 2 0 0,2 2 0 0,2 1 17 0'
	expect_each socket.create.return = '2 2 0 0 0 1,2 2 0 0 0 1,2 1 17 0 -93 0'
	expect_each socket.close = '2 2 17 1,2 2 17 1'
	expect_each socket.close.return = x,x
	expect_each socket.sendmsg = 5,10,20,40,51
	expect_each socket.{sendmsg.return,send} = '-89 0,10 1,20 1,40 1,51 1'
	expect_each socket.recvmsg = 11,21,41,52
	expect_each socket.{recvmsg.return,receive} = '10 1,20 1,40 1,51 1'
	expect_each socket.{write_iter,aio_write} = 40,51
	expect_each socket.{read_iter,aio_read} = 41,52
	expect_each socket.{write_iter,aio_write,read_iter,aio_read}.return = '40 1,51 1'
	expect_each socket.writev = 51
	expect_each socket.readv = 52
	expect_each socket.{writev,readv}.return = '51 1'
	# SOCK_SUPPORT_ZC is set, a flag whose bit is not the same in all kernels.
	expect "the sockets" "$(grep '^socket ' out | sort -u)" "socket 2 2 17 1 1"
}

test_each_message_of_a_batch_is_seen_once() {
	if ! grep -qw security_socket_recvmsg /proc/kallsyms; then
		expect_refused socket.recvmsg "no function matches 'security_socket_recvmsg'"
		return
	fi
	trace -c "network batches $four" -e '
	probe socket.{sendmsg,recvmsg,send,receive} { '"$ours"'
		if (protocol == 17) printdln(" ", name, size)
	}'
	expect_each socket.{sendmsg,send} = 10,20,30,40,50
	expect_each socket.recvmsg = 101,102,103,104
	expect_each socket.receive = 10,20,30,50
}

test_devices_show_their_packets_and_changes() {
	[[ -d /sys/module/dummy ]] || modprobe dummy numdummies=0
	cat >changes <<-EOF
		network udp $four
		ip link add address 02:00:00:00:00:01 type dummy
		ip link set dummy0 mtu 1400 address 02:00:00:00:ab:02
		network ioctls $four
		ip link set dummy0 addrgenmode none
		ip link set dummy0 up promisc on
		ip link set dummy0 allmulticast on
		ip link set dummy0 promisc off
		cp /sys/class/net/dummy0/statistics/tx_bytes .
		ip link delete dummy0
	EOF
	trace -c 'sh -e changes' -e '
	probe netdev.{transmit,hard_transmit,rx,receive} {
		if (ntohs(protocol) == 0x800)
			printdln(" ", pn(), dev_name, length, truesize > length)
	}
	probe netdev.{register,unregister,open,close} { printdln(" ", pn(), dev_name) }
	probe netdev.get_stats { if (execname() == "cp") printdln(" ", pn(), dev_name) }
	probe netdev.ioctl { '"$ours"'; printf("%s %#x %s\n", pn(), cmd, arg) }
	probe netdev.change_mtu { printdln(" ", pn(), dev_name, old_mtu, new_mtu) }
	probe netdev.change_mac { printdln(" ", pn(), dev_name, mac_len, old_mac, new_mac) }
	probe netdev.set_promiscuity { printdln(" ", pn(), dev_name, inc, enable, disable) }
	probe netdev.change_rx_flag { printf("%s %s %#x\n", pn(), dev_name, flags) }'
	# UDP adds 8 bytes, IP 20 and Ethernet 14.
	expect_each netdev.{transmit,hard_transmit} = 'lo 142 1,lo 242 1'
	expect_each netdev.{rx,receive} = 'lo 128 1,lo 228 1'
	expect_each netdev.{register,unregister,open,close,get_stats} = dummy0
	expect_each netdev.ioctl = '0x8922 dummy0,0x8924 dummy0'
	expect_each netdev.change_mtu = 'dummy0 1500 1400,dummy0 1400 1300'
	expect_each netdev.change_mac = \
		'dummy0 6 02:00:00:00:00:01 02:00:00:00:ab:02,dummy0 6 02:00:00:00:ab:02 02:00:00:00:00:03'
	expect_each netdev.set_promiscuity = 'dummy0 1 1 0,dummy0 -1 0 1'
	expect_each netdev.change_rx_flag = 'dummy0 0x100,dummy0 0x200,dummy0 0x100'
}

# The kernel's counters start at 0 in a new namespace. On one CPU packets keep
# their order, so none is under way once the last scenario has received its own.
test_mib_aliases_agree_with_the_kernel() {
	local name counted reports='' names=(ActiveOpens PassiveOpens AttemptFails
		EstabResets InSegs OutSegs RetransSegs InReceives OutRequests
		FragOKs ReasmReqds DelayedACKs ListenOverflows ListenDrops)
	local tcp='tcpmib.*'

	if grep -q ' tcp_v6_send_response\.' /proc/kallsyms; then
		expect_refused tcpmib.OutRsts 'may have changed its parameters'
		tcp='tcpmib.{*Opens,AttemptFails,EstabResets,*Segs}'
	else
		names+=(OutRsts)
	fi
	cat >scenarios <<-EOF
		ip link set lo up mtu 1500
		network trouble $four
		network tcp ::ffff:127.0.0.3 ::ffff:127.0.0.2
		network trouble ::1 ::1
		network fragments $four
		nstat -asz >kernel
	EOF
	for name in "${names[@]}"; do
		reports+="println(\"$name \", ${name}[1]);"
	done
	trace -c 'taskset -c 0 unshare -n sh -e scenarios' -e '
	probe '"$tcp"', ipmib.*, linuxmib.* { }
	probe end { '"$reports"' }'
	for name in "${names[@]}"; do
		counted=$(awk "/^(Ip|Tcp|TcpExt)$name / { print \$2 }" kernel)
		expect_that "counted > 0" "$name"
		expect_each "$name" = "$counted"
	done
}

test_mib_filters_choose_the_rows() {
	trace -c "network tcp $four" -e '
	function tcpmib_filter_key(sk, op) {
		printdln(" ", "sock", op, tcpmib_get_state(sk), tcpmib_local_addr(sk) & 255,
			tcpmib_local_port(sk), tcpmib_remote_addr(sk) & 255, tcpmib_remote_port(sk))
		return tcpmib_local_port(sk) == 7000 && op > 0 ? 5 : 0
	}
	function ipmib_filter_key(skb, op, out) {
		printdln(" ", "packet", out, ipmib_get_proto(skb),
			ipmib_local_addr(skb, out) & 255, ipmib_tcp_local_port(skb, out),
			ipmib_remote_addr(skb, out) & 255, ipmib_tcp_remote_port(skb, out))
		return 0
	}
	probe tcpmib.CurrEstab, ipmib.{InReceives,OutRequests} { println("passed ", key) }
	probe end { foreach (count = row in CurrEstab) println("row ", row, " ", count) }'
	sort -u -o out out
	expect_each sock = '-1 1 3 7001 2 7000,-1 8 2 7000 3 7001,1 2 3 7001 2 7000,1 3 2 7000 3 7001'
	expect_each packet = '0 6 2 7000 3 7001,0 6 3 7001 2 7000,1 6 2 7000 3 7001,1 6 3 7001 2 7000'
	expect_each passed = 5
	expect_each row = '5 1'
}

test_numbers_and_names_convert() {
	trace -e 'probe oneshot {
		printdln(" ", ip_ntop(htonl(0xc0a8ff01)), format_ipaddr(0, 1))
		printdln(" ", sock_fam_num2str(10), sock_prot_num2str(17),
			sock_state_num2str(3), sock_type_num2str(5), sock_fam_num2str(99))
		printdln(" ", sock_fam_str2num("MCTP"), sock_prot_str2num("MPTCP"),
			sock_state_str2num("DISCONNECTING"), sock_type_str2num("PACKET"),
			sock_prot_str2num("UNDEF"), sock_fam_str2num("inet"))
	}'
	expect_out '192.168.255.1 AF#1' 'INET6 UDP CONNECTED SEQPACKET UNDEF' '45 262 4 10 -1 -1'
}

run_cases
