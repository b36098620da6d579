#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# sonde trace view: the page in Chromium, and the JSON in jq.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=selftests/host/browser.bash
. "$here/browser.bash"

tracegen=$BUILD/tracegen
view=("$BUILD/sonde-trace" view)

# Odd, and too large for a double.
start=90071992540000001

at() {
	echo "$((start + $1)) ${*:2}"
}

# switch TIME CPU NAME:PID STATE NAME:PID
switch() {
	at "$1" "$2" "${3#*:}" sched_switch "prev_comm=${3%:*} prev_pid=${3#*:} prev_state=$4" \
		"next_comm=${5%:*} next_pid=${5#*:}"
}

# two is woken and waits. one is preempted, and moves. CPU 0 loses events.
known() {
	{
		switch 0 0 swapper:0 0 one:11
		at 100000 0 11 sched_waking comm=two pid=12 flags=0x09
		at 110000 0 11 sched_wakeup comm=two pid=12
		switch 300007 1 swapper:0 0 two:12
		switch 400000 0 one:11 256 three:13
		at 400100 0 11 function
		switch 550000 1 two:12 1 one:11
		at 600000 0 13 print buf=hello
		echo lost 0 7
		switch 800000 0 three:13 1 swapper:0
		switch 1000000 1 one:11 1 swapper:0
	} | "$tracegen" >trace.dat
}

# browse SCRIPT: runs it on the page of trace.dat; out gets what it saw.
browse() {
	try "${view[@]}" -o page.html
	expect_status 0
	open_page page.html "$here/timeline.js" "user.run(async () => { $1 })"
}

# slices: of trace.dat, as "TRACK: NAME CATEGORY MICROSECONDS".
slices() {
	try "${view[@]}" -o trace.json
	expect_status 0
	jq -r '.traceEvents | (map(select(.name == "thread_name") |
		{ key: "\(.tid)", value: .args.name }) | from_entries) as $tracks |
		.[] | select(.ph == "X") | "\($tracks["\(.tid)"]): \(.name) \(.cat) \(.dur)"' \
		trace.json >out
}

test_page_draws_measures_and_filters() {
	known
	browse 'await user.read("#facts", "#notice"); user.rows()
		await user.colours(0, 250e3, 560e3, 770e3, 950e3); await user.colours(1, 250e3, 450e3, 950e3)
		await user.colours(2, 250e3, 450e3, 950e3); await user.colours(3, 50e3, 250e3, 450e3)
		await user.point(250e3, 3); await user.point(450e3, 2); await user.point(700e3, 0)
		await user.point(600e3, 4); await user.point(900e3, 4)

		user.click(101e3, 0); user.click(299e3, 1, true)
		await user.read("#a", "#b", "#interval"); await user.line(".a")
		user.type("ArrowDown"); await user.read("#interval")
		user.doubleClick(450e3, 2); await user.read("#interval"); user.view()
		await user.press("#longest"); await user.read("#interval")
		user.type("Escape", "0"); user.view()
		user.type("+", "ArrowRight"); user.view()
		user.drag(400e3, 600e3); user.say(Math.round(model.from / 1e4))
		user.type("0"); user.wheel(0, -400); user.say(Math.round(model.to / 1e4))
		user.scroll(1); await user.press("#lines > :last-child"); await user.read("#a")
		user.say(model.from < 1e6 && model.to > 1e6); user.type("Escape", "0")

		user.click(-1, 3); user.rows(); await user.read("#shown", "#tasks summary")
		await user.colours(1, 450e3, 950e3); await user.press("#tasks .all")
		user.choose("cpus", "1"); user.rows(); await user.colours(1, 250e3, 950e3)
		user.choose("names", "WAKING"); await user.read("#shown")
		await user.press("#cpus .all"); await user.read("#shown")'
	expect_out '10 events in 1 ms · 2 CPUs · 3 tasks | · 7 events lost' \
		'CPU 0, CPU 1, one:11, two:12, three:13' \
		'blue purple lost page' 'page green blue' 'blue preempted green' 'page woken green' \
		'two:12 was woken, and waited 200.007 µs for CPU 1 | 90071992.540100001 to 90071992.540300008' \
		'one:11 was preempted, and waited 150 µs for CPU 1 | 90071992.540400001 to 90071992.540550001' \
		'CPU 0 lost 7 events in 200 µs | 90071992.540600001 to 90071992.540800001' \
		"three:13 was seen for 200 µs on CPU 0; a switch is not in the recording | 90071992.540400001 to 90071992.540600001 | print at 90071992.540600001, in three:13 on CPU 0 | tracing_mark_write: hello" \
		nothing \
		'90071992.540100001 | 90071992.540300008 | B − A = 200.007 µs' \
		'90071992.540100001 | 0 | one:11 | d.h.. | sched_waking | comm=two pid=12 prio=120 target_cpu=000' \
		'B − A = 190.007 µs' 'B − A = 150 µs' '325 to 625 us' 'B − A = 200.007 µs' \
		'-10 to 1010 us' '347 to 857 us' 15 25 90071992.541000001 true \
		'CPU 0, CPU 1, two:12' '4 of 10 events | Tasks: 1 of 4' 'green line' \
		'CPU 1, one:11, two:12' 'line green' '0 of 10 events' '1 of 10 events'
}

test_times_follow_the_clock() {
	local run=('100 0 0 sched_switch next_comm=one next_pid=11'
		'6100 0 11 sched_switch prev_comm=one prev_pid=11 prev_state=1')

	printf '%s\n' 'clock x86-tsc' "${run[@]}" \
		'statistics clock\x20cycles\x20per\x20second:\x203000000000' | "$tracegen" >trace.dat
	slices
	expect_out 'CPU 0: one run 2' 'one: CPU 0 run 2'
	printf '%s\n' 'clock x86-tsc' "${run[@]}" | "$tracegen" >trace.dat
	try "${view[@]}" -o trace.json
	expect_status 1
	expect_in err 'does not give the rate of its clock, x86-tsc'
	browse 'await user.read("#facts"); await user.point(3000, 0)'
	expect_in out '^2 events in 6,000 cycles ' ' 6,000 cycles .* 100 to 6100'
}

# Each task runs once, for 10 ns of its 40. That fills three blocks.
test_page_sums_up_thousands_of_tasks() {
	awk 'BEGIN { for (n = 1; n <= 10000; n++) {
		print n * 40, 0, 0, "sched_switch next_comm=t next_pid=" n
		print n * 40 + 10, 0, n, "sched_switch prev_comm=t prev_state=1 prev_pid=" n
	} }' | "$tracegen" >trace.dat
	browse 'await user.read("#facts"); await user.height(230e3, 0)
		user.scroll(1); await user.line("> :last-child")
		user.choose("tasks", "t:4097"); user.rows(); await user.line("> :first-child")
		await user.press("#lines > :first-child"); user.type(..."w".repeat(30))
		await user.read("#shown"); user.say(Math.round(model.to - model.from))'
	expect_in out '^20,000 events in 399.97 µs · 1 CPU · 10,000 tasks$' '^5$' \
		'^0.000400010 \| 0 \| t:10000 .*10000' '^CPU 0, t:4097$' \
		'^0.000163880 \| 0 \| <idle> .*4097' '^2 of 20,000 events$' '^20$'
	expect lines "$(wc -l <out)" 7
}

test_one_hostile_event_stays_text() {
	local text='</script><img src=x><!--"\ \x1b[2J\xff\xe2\x80\xae é\xe2'

	"$tracegen" >trace.dat <<-'END'
		task 5 </script>"\xff
		7 0 5 print buf=</script><img\x20src=x><!--"\x5c\x20\x1b[2J\xff\xe2\x80\xae\x20é\xe2
	END
	browse 'await user.read("#facts"); await user.line("> *"); await user.colours(1, 0)
		await user.point(0, 0); user.choose("tasks", "script"); await user.read("#tasks label span")
		user.say(document.images.length)'
	expect_out '1 event in 0 ns · 1 CPU · 1 task · record sched_switch to see who ran' \
		"0.000000007 | 0 | </script>\"\\xff:5 | ..... | print | tracing_mark_write: $text" blue \
		"print at 0.000000007, in </script>\"\\xff:5 on CPU 0 | tracing_mark_write: $text" '</script>"\xff:5' 0
	try "${view[@]}" -o trace.json
	expect_clean
	iconv -f UTF-8 -t UTF-8 trace.json | jq -r '.traceEvents[] | select(.tid == 5) |
		.args | .text // .name' >out
	expect_out "tracing_mark_write: $text" '</script>"\xff'
}

test_json_has_slices_and_exact_instants() {
	known
	slices
	expect_in err 'lost 1 time'
	expect_out 'two: woken wait 200.007' 'CPU 0: one run 400' 'one: CPU 0 run 400' \
		'CPU 1: two run 249.993' 'two: CPU 1 run 249.993' 'one: preempted wait 150' \
		'CPU 0: three seen 200' 'three: CPU 0 seen 200' 'CPU 0: events lost lost 200' \
		'CPU 1: one run 450' 'one: CPU 1 run 450'
	expect instants "$(jq '[.traceEvents[] | select(.ph == "i")] | length' trace.json)" 10
	expect_in trace.json '"tid":11,"name":"sched_waking","ts":90071992540100\.001,'
}

# As under a pid filter, with a wait across a gap, and a wake-up that needs no wait.
test_missing_switches_invent_nothing() {
	{
		switch 0 0 swapper:0 0 one:11
		at 1000 1 0 sched_waking comm=one pid=11
		switch 2000 0 one:11 1 other:20
		at 3000 1 0 sched_waking comm=one pid=11
		echo lost 1 -1
		at 4000 1 0 function
		switch 5000 0 third:21 1 one:11
		switch 6000 0 one:11 1 other:20
		at 9000 1 0 function
	} | "$tracegen" >trace.dat
	slices
	expect_out 'CPU 0: one run 2' 'one: CPU 0 run 2' 'CPU 1: events lost lost 1' \
		'CPU 0: one run 1' 'one: CPU 0 run 1'
}

# refused PATTERN ARGUMENT...
refused() {
	try "${@:2}"
	expect_status 1
	expect_in err "$1"
	expect 'the earlier file' "$(<old.html)" earlier
	expect drafts "$(find . -name '.sonde*')" ''
}

test_failures_keep_the_earlier_file() {
	"$tracegen" 20000 >trace.dat
	echo earlier >old.html
	head -c 300 trace.dat >cut.dat
	printf '%s\n' '1 0 1 function' "$((2 ** 53 + 1)) 1 1 function" | "$tracegen" >long.dat
	ln -s /dev/full full.json
	cp trace.dat same.json
	refused 'needs -o' "${view[@]}"
	refused 'names no format' "${view[@]}" -o old.html -o new.svg
	refused 'one file' "${view[@]}" -i trace.dat cut.dat -o old.html
	refused 'missing.dat' "${view[@]}" missing.dat -o old.html
	refused 'cut.dat' "${view[@]}" cut.dat -o old.html
	refused '104 days' "${view[@]}" long.dat -o old.html
	refused 'replace the recording' "${view[@]}" same.json -o same.json
	refused 'No space left' "${view[@]}" -o full.json
	refused 'File too large' env --ignore-signal=XFSZ prlimit --fsize=9000 "${view[@]}" -o old.html
}

run_cases
