#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A path means the file that the target sees, whatever the host has there.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"
# shellcheck source=selftests/guest/stap/residents.bash
. "$here/residents.bash"

libraries=/usr/lib/x86_64-linux-gnu
libc=$libraries/libc.so.6
layers=$(mktemp -d)
image=$layers/image
group=/sys/fs/cgroup/pod

# Its links are absolute. Only its own PATH, ld.so.cache and debug file lead to
# app, libtinfo and serve().
make_image() (
	mount -t tmpfs none "$layers"
	mkdir -p "$image"/{lib64,etc,tmp,opt/{bin,lib},usr/lib/debug/opt,$libraries}
	cd "$image"
	cp $libc $libraries/{ld-linux-x86-64.so.2,libtinfo.so.6} opt/lib
	cp /bin/bash "$suite/workloads/resident" opt
	cp "$suite/workloads/resident-stripped" opt/server
	mv opt/resident usr/lib/debug/opt
	ln -s /opt/lib/ld-linux-x86-64.so.2 lib64
	ln -s /opt/lib/libc.so.6 ".$libc"
	ln -s /opt/server opt/bin/app
	ln -s /opt linked
	echo /opt/lib >etc/ld.so.conf
	/sbin/ldconfig -X -r .
)

make_image
mountpoint -q ${group%/*} || mount -t cgroup2 none ${group%/*}
mkdir -p $group

# contain ENTER N [MODE]: $server is the first process of a container on an overlay of
# its own, and $keeper is its parent. ENTER is pivot or chroot.
contain() {
	local own enter='pivot_root . . && PATH=/opt/bin exec app "$@"'

	[[ $1 == pivot ]] || enter='exec env PATH=/opt/bin /sbin/chroot . app "$@"'
	own=$(mktemp -d -p "$layers")
	mkdir "$own"/{upper,work,root}
	open_gate
	env -u LD_PRELOAD unshare -mpf --kill-child sh -c "echo 0 >$group/cgroup.procs &&
		mount -t overlay -o lowerdir=$image,upperdir=$own/upper,workdir=$own/work none $own/root &&
		cd $own/root && $enter" - "${3-plain}" "$2" <gate &
	keeper=$!
	await has_server
}

has_server() {
	server=$(xargs <"/proc/$keeper/task/$keeper/children")
	[[ $server ]] && is_reading "$server"
}

# The container has gone when the profile's frames get their names.
test_library_is_found_by_each_kind_of_path_in_both_languages() {
	contain pivot 8000 jit
	counter outside funccount "/proc/$server/root$libc:getppid"
	counter inside funccount -p "$server" "$libc:getppid"
	d_counter d "$server" libc.so.6 getppid
	begin_profile -p "$server" --at "$libc:getppid"
	release $keeper
	counted outside '8000 getppid'
	counted inside '8000 getppid'
	counted d '8000 getppid'
	end_profile
	expect_stacks 'app;.*;main;jit;\[inexact\];jitted;plain;loop;serve;getppid 8000'
}

test_program_is_found_by_link_name_and_glob_and_has_its_debug_file() {
	contain chroot 10
	d_counter d "$server" server serve
	counter stp -x "$server" -e 'global n
	probe process("/proc/'"$server"'/exe").function("serve") { n[0]++ }
	probe process("app").function("serve") { n[1] += @var("rounds", "/opt/bin/app") }
	probe process("/link*/bin/a*").function("serve") { n[2]++ }
	probe process("/opt/server").library("libc").function("getppid") { n[3]++ }
	probe process("/opt/bin/app").end { n[4]++ }
	probe end { printdln(" ", n[0], n[1], n[2], n[3], n[4]) }'
	release $keeper
	counted d '10 serve'
	counted stp '10 100 10 10 1'
}

test_list_names_the_containers_files() {
	local root

	contain pivot 0
	root=/proc/$server/root
	try sonde list -p "$server" "process(\"$libc\").function(\"getppid\")"
	expect_clean
	expect_out 'process("/opt/lib/libc.so.6").function("getppid")'
	try sonde list "process(\"$root/linked/bash\").library(\"libtinfo\").function(\"tputs\")"
	expect_clean
	expect_out "process(\"$root/opt/bash\").library(\"$root/opt/lib/libtinfo.so.6\").function(\"tputs\")"
}

test_cgroup_has_its_containers_files_and_a_shared_one_counts_once() {
	local first

	contain pivot 100
	first=$keeper
	contain chroot 20
	counter path funccount --cgroup pod "$libc:getppid"
	counter name funccount --cgroup pod libc:getppid
	begin_profile --cgroup pod --at app:serve
	release $first $keeper
	counted path '120 getppid'
	counted name '120 getppid'
	end_profile
	expect_stacks 'app;.*;loop;serve 120'
}

test_file_that_the_target_does_not_map_is_reported_at_the_start() {
	contain pivot 0
	try sonde run funclatency -d 1ms -p "$server" "/proc/self/root$libc:getppid"
	expect_status 0
	expect_in err "process $server does not map $libc, .* its own is /proc/$server/root/opt/lib/libc.so.6"
	expect warnings "$(grep -c 'does not map' err)" 1
	try sonde profile -d 0.01 --cgroup pod --at "$libraries/libm.so.6:nan"
	expect_in err "no process of the cgroup maps $libraries/libm.so.6"
}

test_library_that_was_upgraded_is_probed_as_the_target_has_it() {
	cp $libc .
	settle env LD_LIBRARY_PATH="$PWD" resident plain 30
	cp $libc new
	mv new libc.so.6
	counter old funccount -p $server "$PWD/libc.so.6:getppid"
	release $server
	counted old '30 getppid'
}

run_cases
