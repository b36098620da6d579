# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the tests that trace `events` share.

# during() is true between the workload's two marks, and mine() in its process.
events='
global marks
probe syscall.getsid { if (pid() == target()) marks++ }
function during() { return marks == 1 }
function mine() { return pid() == target() && during() }'

# expect_lines LINE...: stdout has these lines and no others, in any order.
expect_lines() {
	diff <(printf '%s\n' "$@" | sort) <(sort out) || fail "stdout differs (>)"
}

# make_disk: /dev/nullb0, which is in memory, with a partition from sector 2048.
# Sector 200 of the partition is bad.
make_disk() {
	local disk=/sys/kernel/config/nullb/nullb0

	[[ ! -d $disk ]] || return 0
	modprobe null_blk nr_devices=0
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	mkdir $disk
	echo 8 >$disk/size
	echo 1 >$disk/memory_backed
	echo +2248-2248 >$disk/badblocks
	echo 1 >$disk/power
	addpart /dev/nullb0 1 2048 1024
	addpart /dev/nullb0 2 4096 4096
}

# mount_disk: a new file system on the second partition, in the folder "disk".
mount_disk() {
	make_disk
	umount -q /dev/nullb0p2 || true
	busybox mke2fs -b 4096 /dev/nullb0p2 >/dev/null
	mkdir disk
	mount -t ext4 /dev/nullb0p2 disk
}
