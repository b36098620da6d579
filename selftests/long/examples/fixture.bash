# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Sets the guest up as the example scripts and the activities expect it.

make_disks() {
	modprobe null_blk gb=1
	echo mq-deadline >/sys/block/nullb0/queue/scheduler

	truncate -s 8M /run/disk.img
	mkfs.ext4 -q -b 4096 -O ^has_journal -E lazy_itable_init=0 /run/disk.img
	mkdir /run/disk
	mount -o loop,noatime /run/disk.img /run/disk
	: >/run/disk/data.zip
	read -r major minor device inode < <(stat -c '%Hd %Ld %d %i' /run/disk/data.zip)
}

# The scripts look for libraries where Fedora has them.
link_libraries() {
	ln -s /lib/x86_64-linux-gnu/libc.so.6 /lib/x86_64-linux-gnu/libpthread.so.0 \
		"$EXAMPLES/tcl/libtcl8.6.so" "$EXAMPLES/guestfs/libguestfs.so.0" /usr/lib64
}

# Stand-ins for what scripts run with system(), which say how they were called.
mock_programs() {
	local name

	for name in play pstack logger; do
		rm -f /usr/bin/$name
		printf '#!/bin/sh\necho %s "$@"\n' $name >/usr/bin/$name
		chmod +x /usr/bin/$name
	done
}

modprobe -a loop ext4 uinput kvm-amd
echo 6 >/proc/sys/vm/nr_hugepages
make_disks
link_libraries
mock_programs

nested="process(\"$BUILD/activity\").function(\"nest_*\")"
inner=${nested/'*'/inner}
outer=${nested/'*'/outer}
