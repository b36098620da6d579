#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A session starts although memory is fragmented and full of page cache.
# Not the guest of memory_estimate.sh: with 128 CPUs, QEMU takes a minute to let the
# kernel reuse pages that have held code.
# guest: timeout=300 kernel=first --memory 512
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

meminfo_mib() {
	awk -v field="$1:" '$1 == field { print int($2 / 1024) }' /proc/meminfo
}

# Free memory in blocks of 256 KiB and more.
large_blocks_mib() {
	awk '{ for (order = 6; order <= 10; order++) n += $(order + 5) * 2 ^ order }
		END { print int(n / 256) }' /proc/buddyinfo
}

test_profile_starts_in_fragmented_memory_full_of_page_cache() {
	modprobe null_blk
	# Readahead may ask for large folios, and kswapd then evicts the cache for them.
	echo 0 >/sys/block/nullb0/queue/read_ahead_kb
	echo 3 >/proc/sys/vm/drop_caches
	fragment >ready &
	await test -s ready
	# A block device keeps its page cache only while it is open.
	exec 3</dev/nullb0
	dd bs=1M count=300 of=/dev/null status=none <&3
	expect_that "$(meminfo_mib Buffers) > 100" "MiB of page cache"
	expect_that "$(large_blocks_mib) < 6" "MiB in large free blocks"

	trace "${profile[@]}" -G seconds=1 -c 'chains spin 2'
	expect_in out ' : leaf'
}

run_cases
