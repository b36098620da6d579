# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The figures of scripts that watch files, block devices and interrupts.

check_disktop() {
	expect_total 81920 "/^0 $self [0-9]+ worker loop$minor R /" '$7'
	expect_total 327680 "/^0 $self [0-9]+ worker loop$minor W /" '$7'
}

check_inodewatch() {
	local file

	printf -v file '0x%x/%u' $((major << 20 | minor)) "$inode"
	expect_lines 80 "worker\($self\) vfs_write $file"
	expect_lines 40 "worker\($self\) vfs_read $file"
	expect_lines 120 '.*'
}

check_inodewatch2() {
	expect_line "worker\($self\) notify_change .*/$inode "{100640,100604}' 0'
	expect_lines 2 '.*'
}

check_iodevstats() {
	expect_line "worker $major, $minor 40 80 2048 80 320 4096"
}

check_iotop() {
	expect_within 79 80 '$1 == "worker"' '$2'
	expect_total 320 '$1 == "worker"' '$3'
}

check_slowvfs() {
	expect_lines 10 "worker\[$self\] [0-9]+ /run/disk/data.zip"
}

check_traceio() {
	expect_in words "^$self worker r: 80 KiB w: 320 KiB$"
}

check_traceio2() {
	expect_lines 80 "worker\($self\) vfs_write 0x70000$minor"
	expect_lines 40 "worker\($self\) vfs_read 0x70000$minor"
}

check_ioblktime() {
	expect_total 12 '/^nullb0 W /' '$4'
	expect_total 7 '/^nullb0 R /' '$4'
}

check_mbrwatch() {
	expect_line "device nullb0 sector 0 write, process worker\[$self\]" 'device nullb0.*'
}

check_biolatency-nd() {
	expect_total 19 '/\|/' '$NF'
}

check_bitesize-nd() {
	expect_line '4096 \|@+ 12' '16384 \|@+ 7'
}

check_interrupts-by-dev() {
	expect_total "$count" '$1 == "ttyS0"' '$3'
}
