#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The aliases for files, disks and memory see what a workload is known to do.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"
# shellcheck source=selftests/support/events.bash
. "$(dirname "$0")/../../support/events.bash"

test_vfs_sees_each_transfer() {
	local file at=0x10000000

	mount_disk
	: >disk/file
	file="nullb0p2 $(stat -c '%Hd:%Ld %i' disk/file)"
	trace -c 'events files disk/file' -e "$events"'
	global opened
	function on(devname, dev, ino) {
		if (devname == "N/A")
			return devname
		return sprintf("%s %d:%d %d", devname, MAJOR(dev), MINOR(dev), ino)
	}
	probe vfs.open {
		if (!mine())
			next
		printdln(" ", name, on(devname, dev, ino), pathname)
		opened = file
	}
	probe vfs.open.return { if (mine()) printdln(" ", "opened", argstr, retstr) }
	probe vfs.read, vfs.readv {
		if (mine())
			printdln(" ", name, on(devname, dev, ino), file == opened,
				 pos, bytes_to_read, argstr)
	}
	probe vfs.write, vfs.writev {
		if (mine())
			printdln(" ", name, on(devname, dev, ino), file == opened,
				 pos, bytes_to_write, argstr)
	}
	probe vfs.{read,readv}.return {
		if (mine())
			printdln("|", devname, pos, bytes_to_read, bytes_read, ret,
				 retstr, error, error_str)
	}
	probe vfs.{write,writev}.return {
		if (mine())
			printdln("|", name, pos, bytes_to_write, bytes_written, retstr)
	}
	probe vfs.add_to_page_cache, vfs.remove_from_page_cache {
		if (mine() && devname != "N/A")
			printdln(" ", name, on(devname, dev, ino), index)
	}
	probe vfs.add_to_page_cache.return {
		if (mine() && devname != "N/A")
			printdln(" ", "added", index, nrpages, retstr)
	}'
	umount disk
	expect_out "vfs.open $file $PWD/disk/file" "opened $PWD/disk/file 0" \
		"vfs.write $file 1 0 100 100, 0, $at" \
		"vfs.add_to_page_cache $file 0" "added 0 1 0" \
		"vfs.write|100|100|100|100" \
		"vfs.writev $file 1 100 42 2, 100, 0x10003000" \
		"vfs.writev|142|42|42|42" \
		"vfs.read $file 1 40 500 500, 40, $at" \
		"nullb0p2|142|500|102|102|102|0|" \
		"vfs.readv $file 1 130 42 2, 130, 0x10003000" \
		"nullb0p2|142|42|12|12|12|0|" \
		"vfs.write $file 1 12288 1 1, 12288, $at" \
		"vfs.add_to_page_cache $file 3" "added 3 2 0" \
		"vfs.write|12289|1|1|1" \
		"vfs.remove_from_page_cache $file 0" \
		"vfs.remove_from_page_cache $file 3" \
		"vfs.read N/A 0 0 7 7, 0, $at" \
		"N/A|0|7|0|-9|-9 (EBADF)|-9|EBADF"
}

test_ioblock_sees_each_transfer() {
	make_disk
	trace -c 'events disk /dev/nullb0p1' -e '
	probe ioblock.request, ioblock_trace.request {
		printdln(" ", name, devname, bio_rw_str(rw), sector, size, idx, ino,
			 p_start_sect, bdev != bdev_contains && q != 0 && vcnt > 0,
			 rw == BIO_WRITE && bio_rw_num(opf) == BIO_WRITE)
	}
	probe ioblock.end, ioblock_trace.end {
		printdln(" ", name, devname, rw == BIO_READ, sector, size, bytes_done, error)
	}'
	expect_lines \
		{"ioblock.request nullb0p1 W 8","ioblock_trace.request nullb0p1 W 2056"}" 4096 0 0 2048 1 1" \
		{"ioblock.request nullb0p1 R 64","ioblock_trace.request nullb0p1 R 2112"}" 8192 0 0 2048 1 0" \
		{"ioblock.request nullb0p1 R 200","ioblock_trace.request nullb0p1 R 2248"}" 512 0 0 2048 1 0" \
		ioblock{,_trace}".end nullb0p1 "{"0 2056 4096 4096 0","1 2112 8192 8192 0","1 2248 512 0 -5"}
}

test_vm_sees_each_mapping_and_fault() {
	local heap

	mount_disk
	head -c 4096 /dev/zero >disk/file
	dd of=disk/file oflag=nocache conv=notrunc,fdatasync count=0 status=none
	trace -o lines -c 'events memory disk/file' -e "$events"'
	function ours(address) { return mine() && address >> 20 == 0x100 }
	global faulted
	probe vm.mmap, vm.munmap {
		if (ours(address))
			printf("%s %x %d\n", name, address, length)
	}
	probe vm.brk { if (mine()) printf("%s %p %d\n", name, address, length) }
	probe vm.pagefault {
		if (ours(address) && faulted != address)
			printf("%s %x %d\n", name, faulted = address, write_access)
	}
	probe vm.pagefault.return {
		if (ours($address) && vm_fault_contains(fault_type, VM_FAULT_MAJOR))
			println("major")
		else if (ours($address) && $address < 0x10010000)
			println(fault_type == VM_FAULT_MINOR ? "minor" : "failed")
	}
	probe vm.write_shared {
		if (ours(address))
			printf("%s %x on %d\n", name, address, addr_to_node(address))
	}
	probe vm.write_shared_copy {
		if (ours(address))
			printf("%s %x %d\n", name, address, zero)
	}
	probe ioblock.request { if (mine()) printdln(" ", "inode", ino) }'
	heap=$(<out)
	mv lines out
	expect_out "mmap 10000000 16384" \
		"pagefault 10000001 1" minor "pagefault 10001002 0" minor \
		"pagefault 10001003 1" "write_shared 10001000 on 0" \
		"write_shared_copy 10001000 1" minor \
		"munmap 10000000 16384" "mmap 10010000 4096" \
		"pagefault 10010004 0" "inode $(stat -c %i disk/file)" major \
		"pagefault 10010005 1" "write_shared 10010000 on 0" \
		"write_shared_copy 10010000 0" "brk $heap 12288"
	umount disk
}

# A pipe has 16 slots of 40 bytes, and a task comes from a cache.
test_vm_sees_the_kernel_allocate() {
	trace -c 'events allocations' -e "$events"'
	global slots, objects, freed, on_node
	probe vm.kmalloc {
		if (mine() && caller_function == "alloc_pipe_info" && bytes_req == 640) {
			slots = ptr
			printdln(" ", name, bytes_alloc, gfp_flag_name, gfp_flags & 0xfff,
				 symname(call_site))
		}
	}
	probe vm.kfree {
		if (slots && ptr == slots) {
			printdln(" ", name, caller_function)
			slots = 0
		}
	}
	probe vm.kmem_cache_alloc { if (mine()) objects[ptr] = bytes_req }
	probe kprocess.create { if (mine()) printdln(" ", "task", objects[task]) }
	probe vm.kmem_cache_free { if (ptr in objects && !freed++) println(name) }
	probe vm.kmalloc_node, vm.kmem_cache_alloc_node {
		if ($node < 0)
			println(name, " without a node")
		else if (mine() && bytes_req <= bytes_alloc && ptr)
			on_node[name] = 1
	}
	probe end { foreach (name in on_node) println(name) }'
	expect_lines "kmalloc $(</sys/kernel/slab/kmalloc-cg-1k/slab_size) GFP_KERNEL|__GFP_ZERO|__GFP_ACCOUNT 3520 alloc_pipe_info" \
		"kfree free_pipe_info" kmem_cache_free {kmalloc,kmem_cache_alloc}_node \
		"task $(</sys/kernel/slab/task_struct/object_size)"{,}
}

run_cases
