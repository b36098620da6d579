#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# @entry(), @var() and the other ways to a program's or the kernel's data.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

test_entry_values_survive_recursion_threads_and_jumps() {
	trace -c targets -e '
	global right, wrong, calls
	probe process.function("descend").return {
		if (@entry($seen[0]) == @entry($depth) && @entry(sprint($depth)) == sprint($depth))
			right <<< $depth
		else
			wrong++
	}
	probe process.function("look").return {
		println(@entry($item->id), " ", @entry($item)->id, " ",
			@defined(@entry($none)) ? @entry($none->id) : @entry($answer), " ", $answer)
	}
	probe syscall.getppid.return { if (pid() == target()) println(@entry(pid() == target() ? ++calls : 0)) }
	probe syscall_any.return { if (@entry(tid()) != tid()) wrong++ }
	probe end { printdln(" ", @count(right), @sum(right), wrong) }'
	expect_out '-1 16 42 43' 1 2 3 '34 174 0'
}

test_returns_whose_entry_values_are_gone_are_counted() {
	try sonde stap -c targets -e '
	global n
	probe process.function("descend").return.maxactive(1) { n += @entry(tid()) == tid() }
	probe end { println(n) }'
	expect_status 0
	expect_that "$(<out) < 34" "some are lost"
	expect "handled and lost" $(($(<out) + $(lost '@entry'))) 34
}

test_kernel_entry_values_and_variables_are_true() {
	load_subjects subject
	try sonde stap -c "sh -c 'echo 5 >/sys/module/subject/parameters/calls'" -e '
	global entries, sum, same
	function leader:long() { return task_current()->group_leader }
	probe work = module("subject").function("subject_work").return { turn = @entry(++entries) }
	probe work { sum += turn * @entry(long_arg(1)) }
	probe kernel.function("vfs_write").return {
		file = @entry($file)
		if (pid() == target())
			println(kernel_string(file->f_path->dentry->d_name->name), " ",
				@entry($pos[0]), " ", leader()->pid == pid() && $runqueues->cpu == cpu())
	}
	probe kernel.function("vfs_write") {
		if (pid() == target())
			println($$parms$$ =~ "^file=[{].*[.]f_[a-z]+=", " ", $count$)
	}
	probe kernel.trace("sched_process_exit") { if (pid() == target()) println($$name, " ", $p->comm$) }
	probe module("subject").function("subject_work") {
		same += @var("runqueues")->curr == task_current()
	}
	probe end {
		printdln(" ", sum, same, kernel_string(@cast(&@var("init_uts_ns"), "uts_namespace",
			 "none:kernel<linux/utsname.h>")->name->release))
		printf("%u\n", kernel_long(&@var("lock_address", "subject")))
	}'
	# The whole struct file is more than a string holds.
	expect_cuts 1
	expect_out '1 2' 'calls 0 1' 'sched_process_exit "sh"' \
		"15 5 $(uname -r)" "$(</sys/module/subject/parameters/lock_address)"
}

test_a_programs_variables_and_types_are_followed() {
	trace -c targets -e '
	probe process.function("look") {
		for (item = $item; item; item = item->next)
			println(user_string(item->name))
		printdln(" ", $answer, @var("count"), @var("last")->id, @var("first@targets.c")->pair[1],
			 @var("answer", "'"$suite"'/workloads/targets"), @defined(@var("first@other.c")),
			 (&$item->inner)->x)
	}'
	expect_out first last '42 16 2 9 42 0 7'
}

test_data_is_shown_as_text() {
	local first='.id=-1, .flags=5, .name="first"'

	try sonde stap --skip-badvars -c targets -e '
	probe process.function("look") {
		println($$parms, "|", $$vars == $$parms, "|", $missing)
		println($item$)
		println($item$$)
		println($item->inner$, $count$, $item->pair[1]$, $last->next$)
	}
	probe process.function("look").return { println($$return, " ", $$return$) }
	probe syscall.exit_group { if (pid() == target()) println($$parms) }
	probe kernel.function("do_exit") { if (tid() == target()) println($$parms, " ", $$parms$) }'
	expect_status 0
	expect_in err 'no variable \$missing, so 0 stands for it'
	sed -i -E 's/0x[0-9a-f]{6,}/P/' out
	expect_out 'item=P count=0x10|1|0' "{$first, .inner={...}, .pair=[...], .next=P}" \
		"{$first, .inner={.x=7, .letter='q'}, .pair=[8, ...], .next=P}" \
		"{.x=7, .letter='q'}169ERROR" 'return=0x2a return=42' 'error_code=0x0' 'code=0x0 code=0'
}

test_threads_stubs_and_source_files_pick_their_places() {
	trace -c targets -e '
	global n
	probe process.thread.{begin,end} { n[pn()]++ }
	probe process.plt("getppid") { n["plt " . $$name]++ }
	probe process.plt("getppid").return { n["right"] += returnval() == ppid() }
	probe process.function("[dl]*@targets.c") { n[ppfunc()]++ }
	probe process.function("[dl]*").exported { n["exported " . ppfunc()]++ }
	probe process.function("*@other.c") ? { n["other"]++ }
	probe end { foreach (k+ in n) println(k, " ", n[k]) }'
	expect_out 'descend 40' 'exported look 1' 'look 1' 'plt getppid 3' \
		'process.thread.begin 2' 'process.thread.end 2' 'right 3'
}

test_kernel_functions_are_chosen_by_file_given_debuginfo() {
	local debug=/usr/lib/debug point='module("subject").function'

	load_subjects subject
	mount -t tmpfs none $debug
	try sonde stap -p2 -e "probe $point(\"*@subject.c\") { }"
	expect_in err "takes debuginfo, and $debug/.*/subject.ko is missing"
	install -D -t "$debug/lib/modules/$(uname -r)/extra" "$BUILD/$(uname -r)/subjects/subject.ko"
	trace -l "$point(\"*subject_[ew][vo]*@subjects/subj*.c\"), $point(\"__traceiter*@subject_trace.h\")"
	umount $debug
	expect_out "$point(\"__traceiter_subject_event\")" "$point(\"subject_work\")"
}

test_a_late_read_through_a_parameter_is_pointed_out() {
	try sonde stap -p4 -e 'probe kernel.function("vfs_write").return {
		println($file->f_pos, @entry($file->f_pos), @entry($file)->f_pos, $count) }'
	expect_status 0
	expect "warnings" "$(grep -c 'warning:' err)" 1
	expect_in err ':2:11: warning: this memory is read at the return'
}

run_cases
