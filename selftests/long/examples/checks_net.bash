# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The figures of scripts that watch the network.

check_socket-events() {
	expect_lines 5 "Socket $client_fd .*write 1000 bytes.*"
}

check_accept2close-nd() {
	expect_line ".* $self worker $server_fd [0-9]+ ms"
}

check_dropwatch() {
	expect_total 9 '/packets dropped at .*udp.*_rcv/' '$1'
}

check_netdev() {
	expect_line 'Registering netdev_name probe0' 'Unregistering netdev probe0' \
		'Changing MTU on device probe0 from 1500 to 1400' \
		'Changing MAC .* probe0 from 02:00:00:00:00:01 to 02:00:00:00:00:02' \
		'Device probe0 '{entering\ in,leaving}' promiscuous mode'
	expect_lines 20 'Device lo is sending \(queued\) .*'
	expect_lines 20 'Device lo received .*'
}

check_nettop() {
	expect_total 20 "/^$self 0 lo .* worker$/" '$4'
	expect_total 20 "/^$self 0 lo .* worker$/" '$6'
	expect_total 20 '$3 == "lo"' '$5'
}

check_tcp_connections() {
	expect_line "0 worker $self $server_port 127.0.0.2"
}

check_tcp_retransmission() {
	expect_in words "^127.0.0.2:$client_port => 127.0.0.1:$server_port STATE:TCP_ESTABLISHED"
}

# The ports in "truth" are those of the later link, for UDP.
check_tcpdumplike() {
	expect_lines 20 "127.0.0.[12] 127.0.0.[12] ($server_port $client_port|$client_port $server_port) UDP"
	expect_line '127[0-9. ]* 0 0 0 0 1 0' '127[0-9. ]* 0 1 0 0 1 0'
	expect_lines 10 '127[0-9. ]* 0 1 1 0 0 0'
}

check_tcpipstat() {
	expect_line 'Bytes '{Sent,Received}' = '{5000,1500} {Active,Passive}'Opens = 1'
	expect_lines 2 'Messages sent = 5'
}
