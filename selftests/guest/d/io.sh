#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The io provider sees each transfer to a virtual disk.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/providers.bash
. "${0%/*}/providers.bash"

# slow_disk: /dev/nullb1, which takes 20 ms, and 64 KiB at a time.
slow_disk() {
	local disk=/sys/kernel/config/nullb/nullb1

	make_disk
	mkdir $disk
	echo 2 >$disk/irqmode
	echo 20000000 >$disk/completion_nsec
	echo 1 >$disk/power
	echo 64 >/sys/block/nullb1/queue/max_sectors_kb
}

test_each_transfer_has_its_place_size_and_result() {
	local device

	make_disk
	device="nullb0p1 /dev/nullb0p1 nullb $(stat -c '%Hr %Lr' /dev/nullb0p1) 1"
	quietly -c 'events disk /dev/nullb0p1' -n '
	io:::start { started[arg0] = 1; }
	io:::start, io:::done {
		printf("%s %s %d %d %d %d %d %d %d %d %s ", probename,
		    args[0]->b_flags & B_READ ? "R" : args[0]->b_flags & B_WRITE ? "W" : "?",
		    args[0]->b_blkno, args[0]->b_bcount, args[0]->b_resid, args[0]->b_error,
		    !!(args[0]->b_flags & B_ERROR), !!(args[0]->b_flags & B_PHYS), started[arg0],
		    args[0]->b_lblkno == args[0]->b_blkno && args[0]->b_bufsize == args[0]->b_bcount,
		    args[2]->fi_pathname);
		printf("%s %s %s %d %d %d\n", args[1]->dev_statname, args[1]->dev_pathname,
		    args[1]->dev_name, args[1]->dev_major, args[1]->dev_minor,
		    args[0]->b_edev == (args[1]->dev_major << 20 | args[1]->dev_minor));
	}'
	expect_out {start,done}" W 8 4096 0 0 0 1 1 1 <none> $device" \
		{start,done}" R 64 8192 0 0 0 1 1 1 <none> $device" \
		"start R 200 512 0 0 0 1 1 1 <none> $device" \
		"done R 200 512 512 5 1 1 1 1 <none> $device"
}

# The writes are split in four, and end with their last piece.
test_sizes_and_latencies_are_the_disks() {
	slow_disk
	cat >script <<-'EOF'
		dd if=/dev/nullb1 of=/dev/null bs=8k count=10 iflag=direct status=none
		dd if=/dev/zero of=/dev/nullb1 bs=256k count=5 oflag=direct status=none
	EOF
	quietly -c 'sh script' -n '
	io:::start /execname == "dd"/ { since[args[0]->b_edev, args[0]->b_blkno] = timestamp; }
	io:::done /since[args[0]->b_edev, args[0]->b_blkno]/ {
		@[probename, args[1]->dev_statname, args[0]->b_flags & B_READ ? "R" : "W", args[0]->b_bcount,
		    timestamp - since[args[0]->b_edev, args[0]->b_blkno] >= 20000000] = count();
		since[args[0]->b_edev, args[0]->b_blkno] = 0;
	}
	io:::wait-start /execname == "dd"/ { self->block = args[0]->b_blkno + 1; }
	io:::wait-done /execname == "dd"/ {
		@[probename, args[1]->dev_statname, args[0]->b_flags & B_READ ? "R" : "W", args[0]->b_bcount,
		    self->block == args[0]->b_blkno + 1] = count();
		self->block = 0;
	}
	END { printa("%s %s %s %d %d %@d\n", @); }'
	expect_in out '^done nullb1 R 8192 1 10$' '^done nullb1 W 262144 1 5$' \
		'^wait-done nullb1 R 8192 1 ([1-9]|10)$' '^wait-done nullb1 W 262144 1 [1-5]$'
	expect "lines" "$(wc -l <out)" 4
}

test_a_transfer_names_its_file() {
	local file="data $PWD/disk/folder $PWD/disk/folder/data ext4 $PWD/disk"

	mount_disk
	mkdir disk/folder
	cat >script <<-'EOF'
		dd if=/dev/zero of=disk/folder/data bs=4k seek=2 count=3 conv=fsync status=none
		dd if=disk/folder/data of=/dev/null bs=4k skip=3 count=1 iflag=direct status=none
	EOF
	quietly -c 'sh script' -n '
	io:::start, io:::done /args[2]->fi_name != "<none>"/ {
		printf("%s %d %d %d %s %s %s %s %s\n", probename, args[0]->b_bcount, args[2]->fi_offset,
		    (args[0]->b_flags & (B_PAGEIO | B_PHYS | B_ASYNC)) == (args[0]->b_flags & B_READ ? B_PHYS : B_PAGEIO),
		    args[2]->fi_name, args[2]->fi_dirname, args[2]->fi_pathname, args[2]->fi_fs, args[2]->fi_mount);
	}'
	umount disk
	expect_out {start,done}" 12288 8192 1 $file" {start,done}" 4096 -1 1 $file"
}

run_cases
