#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# User stacks are whole without frame pointers, or else they are marked.
# guest: timeout=600 kernel=last
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

shopt -s extglob

program=$suite/workloads/frames
plugin=$suite/workloads/frames_plugin
entry='main __libc_start_call_main __libc_start_main _start'
at_mark='probe syscall.getppid { if (execname() == "frames") print_ubacktrace() }'
counted='probe end { foreach (s in stacks-) { print_ustack(s); printf("count %d\n", stacks[s]) } }'

# expect_stack NAMES: out holds this one stack, with no mark.
expect_stack() {
	expect "the stack" "$(frames out | xargs)" "$1"
	expect_not_in out '^ \('
}

# expect_chain CHAIN NAMES
expect_chain() {
	trace -c "frames $1" -e "$at_mark"
	expect_stack "$2 $entry"
}

# One line for each stack that $counted printed: its count, then its names.
rows() {
	awk '$1 == "count" { print $2 row; row = ""; next }
		{ sub(/[+.].*/, "", $3); row = row " " ($2 == ":" ? $3 : $0) }' out
}

entry_point() {
	readelf -h "$1" | awk '/Entry point/ { print $4 }'
}

# expect_whole NAME COMMAND [ARG]...: of 1000 samples, 99% end where a thread
# began. With -G starting=1 they are taken from the first getsid on.
expect_whole() {
	local loader=/lib64/ld-linux-x86-64.so.2 count address name file
	local -A entries=(
		["[$(realpath "/usr/bin/$1")]"]=$(entry_point "/usr/bin/$1")
		["[$(realpath $loader)]"]=$(entry_point $loader)
	)

	trace -D MAXBACKTRACE=256 -D MAXACTION=10000 -c "${@:2}" -e '
	global stacks, samples, starting = 0
	probe syscall.getsid { if (pid() == target()) starting = 0 }
	probe timer.profile {
		if (pid() != target() || execname() != @1 || samples >= 1000) next
		if (starting || (!samples && !user_mode())) next
		stacks[ubacktrace()]++
		if (++samples == 1000) exit()
	}'"$counted" "$1"
	whole=0 threads=0
	while read -r count address name file; do
		if [[ $name == ?(__)clone?(3)+* ]]; then
			((whole += count, threads += count))
		elif ((address - ${entries[$file]--64} >= 0 && address - ${entries[$file]--64} < 64)); then
			((whole += count))
		fi
	done < <(awk '$1 == "count" { if (last) print $2, last; last = ""; next }
		{ last = $1 ~ /^0x/ ? $1 " " ($2 == ":" ? $3 : "?") " " $NF : "" }' out)
	echo "$1: $whole of 1000 are whole" >&4
	expect_that "$whole >= 990" "samples that reach an entry point"
}

test_python_samples_reach_the_entry_point() {
	cat >work.py <<-'EOF'
		import hashlib, json, os, re, time, zlib
		while True:
		    text = json.dumps([{"n": n, "t": time.time()} for n in range(300)])
		    sorted(json.loads(text), key=lambda row: re.sub("1+", "x", str(row)))
		    hashlib.sha256(zlib.compress(text.encode())).digest()
		    os.getsid(0)
	EOF
	# Imports open libraries, and run in them before their tables can be there.
	expect_whole python3 '/usr/bin/python3 work.py' -G starting=1
}

test_xz_samples_reach_the_entry_point() {
	expect_whole xz 'exec xz -T1 -3 </dev/urandom >/dev/null'
	expect "samples in other threads" $threads 0
}

test_xz_thread_samples_reach_the_entry_point() {
	expect_whole xz 'exec xz -T2 -1 </dev/urandom >/dev/null'
	expect_that "$threads > 500" "samples in other threads"
}

test_bash_samples_reach_the_entry_point() {
	cat >work <<-'EOF'
		fib() { (($1 < 2)) && r=$1 && return; fib $(($1 - 1)); local a=$r; fib $(($1 - 2)); ((r += a)); }
		while :; do fib 6; [[ ${r//8/x} =~ ^x+$ ]] && printf '%s\n' {1..50} >/dev/null; done
	EOF
	expect_whole bash 'bash work'
}

is_paused() {
	[[ $(<"/proc/$1/syscall") == '34 '* ]]
}

# The addresses that the frames in out have in the process $1.
addresses() {
	local address file base

	while read -r address file; do
		base=$(awk -v file="$file" '"[" $6 "]" == file { print $1; exit }' "/proc/$1/maps")
		printf '%#x\n' $((0x${base%-*} + address))
	done < <(awk '{ print $1, $NF }' out)
}

test_frames_in_a_handler_in_a_callback_equal_gdbs() {
	local blocked

	"$program" blocked &
	blocked=$!
	await is_paused $blocked
	# When gdb lets it go, the process starts its call again.
	start s -x $blocked -e 'probe begin { println("ready") }
	probe syscall.pause { if (pid() == target()) { print_ubacktrace(); exit() } }'
	gdb -nx -batch -iex 'set debug-file-directory /nonexistent' \
		-iex 'set auto-load off' -ex 'set backtrace past-main' \
		-ex 'frame apply all -q printf "pc %#lx\n", $pc' -p $blocked >gdb.out 2>&1
	finish s
	expect_clean
	expect_in out ' : handler\+' ' : qsort_r\+' ' : _start\+'
	expect "addresses" "$(addresses $blocked)" "$(sed -n 's/^pc //p' gdb.out)"
}

test_chain_through_libc_is_whole() {
	trace -c 'frames sort' -e "$at_mark"
	frames out | xargs >names
	expect_in names "^mark compare (msort_with_tmp )+qsort_r run_sort $entry$"
	expect_not_in out '^ \('
}

test_signal_frame_leads_to_the_interrupted_instruction() {
	expect_chain signal 'mark handler __restore_rt faults_at_once run_signal'
	expect_in out ' : faults_at_once\+0x0/'
}

test_code_without_cfi_falls_back_on_its_frame_pointer() {
	expect_chain bare 'mark without_cfi run_bare'
}

test_vfork_has_its_return_address_in_a_register() {
	trace -c 'frames vfork' -e 'probe syscall.vfork { if (pid() == target()) print_ubacktrace() }'
	expect_stack "vfork run_vfork $entry"
}

test_each_instruction_of_plt_resolver_vdso_and_realigned_frame_unwinds() {
	trace -D MAXBACKTRACE=32 -D MAXMAPENTRIES=4000 -D MAXACTION=20000 -c 'frames steps' -e '
	global stacks
	probe syscall.getppid { if (pid() == target()) stacks[ubacktrace()]++ }'"$counted"
	expect_in out ' : clock_gettime@plt\+0x0/' ' : clock_gettime@plt\+0xb/' \
		' : _dl_runtime_resolve' ' : _dl_fixup' '\[vdso\]' ' : run_aligned'
	rows | grep -vE " (stepped|__restore_rt) run_steps $entry$" >broken || true
	expect "broken stacks" "$(<broken)" ''
}

test_deep_recursion_reaches_main_or_is_marked_as_cut() {
	trace -D MAXBACKTRACE=256 -c 'frames deep 200' -e "$at_mark"
	expect_stack "mark $(printf 'recurse %.0s' {1..200})run_deep $entry"
	try sonde stap -v -D MAXBACKTRACE=127 -c 'frames deep 200' -e "$at_mark"
	expect "frames" "$(frames out | wc -l)" 127
	expect "the last line" "$(tail -n 1 out)" ' (cut)'
	expect_in err 'WARNING: 1 stacks were cut short.*MAXBACKTRACE'
}

test_script_has_the_tables_of_its_interpreter_from_the_start() {
	cp "$program" interpreter
	echo "#!$PWD/interpreter bare" >frames
	chmod +x frames
	trace -c ./frames -e "$at_mark"
	expect_stack "mark without_cfi run_bare $entry"
}

test_shell_line_has_the_tables_of_its_programs_from_the_start() {
	trace -c 'true && env X=1 frames aligned' -e "$at_mark"
	expect_stack "mark run_aligned $entry"
}

# Only the first few runs can come before the library's unwind table is loaded.
test_short_runs_merge_across_layouts_and_keep_their_names() {
	local count names

	expect "address randomization" "$(</proc/sys/kernel/randomize_va_space)" 2
	trace -c "seq 200 | xargs -P 4 -n 1 frames plugin $plugin" -e '
	global stacks
	probe syscall.getppid { if (execname() == "frames") stacks[ubacktrace()]++ }'"$counted"
	read -r count names < <(rows)
	expect "the stack" "$names" "mark plugin_inner plugin_call run_plugin $entry"
	expect_that "$count >= 150" "runs with this stack"
	expect "runs, with those that are marked" \
		"$(rows | awk 'NR == 1 || /\(no unwind/ { n += $1 } END { print n }')" 200
}

# expect_first_stack_is_whole [-x]: that of a program that was running already.
# A sleeping program's unwind tables are sure to be preloaded only if it is the target.
expect_first_stack_is_whole() {
	local repeat=-R

	[[ -z ${1-} ]] || repeat=-r
	exec 3< <(exec frames $repeat plugin "$plugin")
	busy=$!
	trap 'kill $busy' EXIT
	read -r -t $patience -u 3
	await grep -q frames_plugin /proc/$busy/maps
	trace ${1:+"$1" $busy} -e '
	probe syscall.getppid { if (execname() == "frames") { print_ubacktrace(); exit() } }'
	expect_stack "mark plugin_inner plugin_call run_plugin $entry"
}

test_running_target_has_its_tables_from_the_start() {
	expect_first_stack_is_whole -x
}

test_host_has_its_tables_from_the_start() {
	expect_first_stack_is_whole
}

test_program_and_library_that_come_later_get_their_tables() {
	cp "$program" "$plugin" .
	start s -e 'probe begin { println("ready") }'"$at_mark"
	./frames -r plugin ./frames_plugin >/dev/null &
	timeout $patience grep -m 1 -B 7 ' : _start+' <&"${reader[s]}" >first || fail "no whole stack came"
	kill $!
	finish s INT
	expect_clean
	mv first out
	expect_stack "mark plugin_inner plugin_call run_plugin $entry"
}

test_small_pool_marks_stacks_and_names_a_size_that_is_enough() {
	try sonde stap -D UNWIND_KB=16 -c 'frames aligned' -e "$at_mark"
	expect_status 0
	expect "the last line" "$(tail -n 1 out)" ' (no unwind table)'
	expect_in err '^WARNING: 1 stacks lacked an unwind table: the pool had no room'
	trace -D "$(grep -o 'UNWIND_KB=[0-9]*' err)" -c 'frames aligned' -e "$at_mark"
	expect_stack "mark run_aligned $entry"
}

test_only_user_stacks_pay_for_a_pool() {
	try sonde stap -v -c true -e "$at_mark"
	expect_in err '^  unwind tables +[0-9]+ bytes'
	try sonde stap -v -c true -e 'probe syscall.getsid { print_backtrace() }'
	expect_status 0
	expect_not_in err '[Uu]nwind'
}

test_default_pool_shrinks_to_fit_the_ceiling() {
	reload max_memory_mb=6
	try sonde stap -v -e "probe begin { exit() } $at_mark"
	expect_status 0
	expect_that "$(estimated_bytes) <= 6 << 20" "the total"
	try sonde stap -D UNWIND_KB=8192 -e "$at_mark"
	expect_status 1
	expect_in err 'lower UNWIND_KB'
}

# Figures are shown even if their case passes.
exec 4>&1
run_cases
