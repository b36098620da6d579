#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A timer's report runs in the worker. It may be long, and stays exact and in order.
# guest: timeout=300 --kaslr
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"

# Each size from 1 to 50,000 is written once, and then read once.
sizes='calls 2 25000 write read'

# expect_each_size COUNT: the rows of all reports add up to that, for each size.
expect_each_size() {
	expect "sizes with the right count" "$(awk -v count="$1" 'NF == 2 { n[$1] += $2 }
		END { for (size in n) right += n[size] == count; print right, length(n) }' out)" \
		'50000 50000'
}

# Only a timer prints. The first report comes when all rows are there.
test_timer_prints_50000_rows_while_hits_go_on() {
	local delete

	for delete in 'delete n' 'for (size = 1; size <= 50000; size++) delete n[size]'; do
		start s -e 'global n, reads, over
		probe begin { println("ready") }
		probe syscall.write, syscall.read {
			if (execname() != "calls" || tid() == pid()) next
			n[$count] <<< 1
			if (name == "read") reads = 1
		}
		probe syscall.getsid { if (execname() == "calls") over = 1 }
		probe timer.ms(20) {
			if (!reads) next
			last = over
			println("report")
			foreach (size in n-) printf("%d %d\n", size, @count(n[size]))
			'"$delete"'
			if (last) exit()
		}'
		($sizes && calls 1 1 getsid) &
		finish s
		expect_clean
		expect_each_size 2
		expect "rows of the first report" \
			"$(awk '/report/ && reports++ { exit } { n += NF == 2 } END { print n }' out)" 50000
	done
}

test_tick_prints_50000_rows() {
	try sonde dtrace -q -c "$sizes" -n '
	syscall::write:entry, syscall::read:entry /pid == $target && tid != pid/ { @[arg2] = count(); }
	syscall::read:entry /pid == $target && tid != pid/ { reads = 1; }
	tick-20ms /reads/ { printa("%d %@d\n", @); trunc(@); }
	END { printa("%d %@d\n", @); }'
	expect_clean
	expect_each_size 2
}

test_report_that_is_under_way_at_the_end_is_finished() {
	trace -e 'global n[50000], reporting
	probe begin { for (i = 1; i <= 50000; i++) n[i] <<< 1 }
	probe timer.ms(10), end {
		reporting = 1
		foreach (size in n-) printf("%d %d\n", size, @count(n[size]))
		delete n
	}
	probe timer.profile { if (reporting) exit() }'
	expect_each_size 1
}

# Both timers are due at 0.3 s, and the report's was started first.
test_report_comes_before_an_exit_that_is_due_after_it() {
	trace -e 'global n[20000], reports
	probe begin { for (i = 0; i < 20000; i++) n[i] <<< i }
	probe timer.ms(300) { foreach (k in n-) sum += k; println(sum) }
	probe timer.us(300001) { println("exit"); exit() }'
	expect_out 199990000 exit
}

# The second timer looks at its task, so it stays in the interrupt.
test_report_that_was_due_before_an_exit_elsewhere_runs() {
	trace -e 'global n
	probe begin { n[7] <<< 1 }
	probe timer.ms(300) { foreach (k in n) println(k) }
	probe timer.us(300001) { if (pid() != -1) exit() }'
	expect_out 7
}

test_report_of_a_shared_array_loses_no_hit() {
	trace -c 'calls 2 20000 write' -e "$worker"'
	global n, names
	probe syscall.write {
		if (!worker()) next
		key = $count % 100
		n[key] = n[key] + 1
		names[key] = execname()
	}
	probe timer.ms(10), end {
		foreach (key in n) printf("%s %d\n", names[key], n[key])
		delete n
		delete names
	}'
	expect "hits" "$(awk '$1 == "calls" { n += $2 } END { print n }' out)" 40000
}

# The two CPUs' histograms are more than one hit could merge.
test_report_in_a_hit_finds_the_cpus_merged() {
	start s -e 'global n[10000]
	probe begin { println("ready") }
	probe syscall.write { if (execname() == "calls") n[$count % 10000] <<< 1 }
	probe syscall.getsid {
		if (execname() != "calls") next
		foreach (key in n limit 1) println(@hist_log(n[key])[65])
		exit()
	}'
	calls 2 10000 write
	sleep $((3 * SLOWDOWN))
	calls 1 1 getsid
	finish s
	expect_clean
	expect_out 2
}

test_emergency_stop_ends_an_endless_report() {
	start s -D MAXACTION=1000000000 -e 'global n, begun
	probe begin { n[1] <<< 1; println("ready") }
	probe timer.ms(1) { foreach (k in n) while (1) begun++ }
	probe end { println(begun > 0) }'
	sleep 0.3
	sonde stop --all >/dev/null 2>&1
	finish s
	expect_not_in err 'MAXACTION|more work'
	expect_in err 'stop --all'
}

run_cases
