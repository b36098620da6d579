#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# JSON for the real jq and metrics for the real promtool, with hostile names in both.
# guest: timeout=500 kernel=first --memory 2048
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "${0%/*}/../../support/lib.sh"

cp "$suite"/workloads/{trouble,calls} "$(command -v jq)" /usr/local/bin
PATH=/usr/local/bin:$PATH

# A quote, a backslash, a newline, an escape code, a C1 code, a stray byte and an accent.
hostile=$'"\\\n\e[m\xc2\x9b\xff\xc3\xa9'
in_json='"\"\\\n\u001b[m\u009b\\xffé"'
in_metrics='\"\\\n\\x1b[m\\xc2\\x9b\\xffé'

# is_plain FILE...: valid UTF-8, with no control code but newlines.
is_plain() {
	! LC_ALL=C grep -aqP '[\x00-\x09\x0b-\x1f\x7f\xff]|\xc2[\x80-\x9f]' "$@" || fail "$* has a raw code"
}

# ask FILE QUERY EXPECTED: the query gets all lines, as an array.
ask() {
	is_plain "$1"
	expect "$2" "$(jq -cs "def name: $in_json; def of(t): map(select(.type == t)); $2" "$1")" "$3"
}

# Three opens of a hostile file, by a hostile process, and one that fails.
misbehave() {
	mkdir -p bin
	cp /usr/local/bin/trouble "bin/$hostile"
	: >"$hostile"
	"bin/$hostile" opens 3 "$hostile"
}

test_run_gives_the_same_fields_in_both_languages() {
	local name

	misbehave
	cat >opensnoop.d <<-'EOF'
		#pragma D option quiet
		syscall::openat:entry /targeted()/ { self->at = arg1; }
		syscall::openat:return /self->at/ {
			this->fd = arg0; this->error = errno ? errno_str(errno) : "-"; this->path = copyinstr(self->at);
			printf("%S %d %s %S\n", execname, this->fd, this->error, this->path);
			self->at = 0;
		}
	EOF
	for name in opensnoop opensnoop.d; do
		try sonde run $name --format json -c 'sh -c "exec bin/* opens 3 [\\\"]*"'
		expect_clean
		ask out 'of("print") | map(.fields | select(.path == name) | [.execname == name, .fd > 2, .error])' \
			'[[true,true,"-"],[true,true,"-"],[true,true,"-"]]'
		ask out "[(.[1].time - $EPOCHSECONDS | fabs < 60), (.[-1] | .type, .state, .losses)]" \
			'[true,"summary","ended",{}]'
	done
}

test_records_histograms_and_unread_globals_have_their_shapes() {
	cat >a.stp <<-'EOF'
		global sizes, steps, unread, sampled
		probe begin {
			n = -5; word = "constant"
			printf("%*d %x %c %s %.1s\n", 4, n, 255, 65, word, word)
			sizes <<< -3; sizes <<< 0; sizes <<< 5; sizes <<< 7
			steps <<< -1; steps <<< 19; steps <<< 29; steps <<< 30
			unread[word, 2] = "x"; sampled <<< 4
			print(@hist_log(sizes), @hist_linear(steps, 0, 20, 10))
			warn("aside")
			exit()
		}
	EOF
	try sonde run a.stp --format json
	expect_status 0
	expect_in err aside
	ask out 'map(del(.time)) | .[:-1][]' "$(
		cat <<-'EOF'
			{"type":"print","text":"  -5 ff A constant c\n","fields":{"n":-5,"value2":"0xff","value3":"A","word":"constant","word_2":"constant"}}
			{"type":"histogram","name":"sizes","buckets":[{"min":-3,"max":-2,"count":1},{"min":0,"max":0,"count":1},{"min":4,"max":7,"count":2}]}
			{"type":"histogram","name":"steps","buckets":[{"max":-1,"count":1},{"min":10,"max":19,"count":1},{"min":20,"max":29,"count":1},{"min":30,"count":1}]}
			{"type":"row","name":"unread","keys":{"word":"constant","key2":2},"value":"x"}
			{"type":"row","name":"sampled","keys":{},"count":1,"min":4,"max":4,"sum":4,"avg":4}
		EOF
	)"
	try sonde dtrace --format json -n 'BEGIN { this->n = 7; trace(this->n); @q = quantize(-3); @q = quantize(5);
		@l[probename] = lquantize(25, 0, 20, 10); @s = sum(4000); normalize(@s, 1000); exit(0); }'
	expect_status 0
	ask out 'map(del(.time, .cpu)) | .[:-1][]' "$(
		cat <<-'EOF'
			{"type":"print","id":1,"probe":":BEGIN","text":"        7","fields":{"n":7}}
			{"type":"row","name":"q","keys":{},"count":2,"buckets":[{"min":-3,"max":-2,"count":1},{"min":4,"max":7,"count":1}]}
			{"type":"row","name":"l","keys":{"probename":"BEGIN"},"count":1,"buckets":[{"min":20,"count":1}]}
			{"type":"row","name":"s","keys":{},"value":4000,"divisor":1000}
		EOF
	)"
}

test_losses_are_in_the_json_and_add_up() {
	try sonde dtrace --format json -q -x maxmapentries=10 -c 'sh -c "calls 1 50 lseek; sleep 1.5"' \
		-n 'syscall::lseek:entry /execname == "calls"/ { @[arg1] = count(); seen[arg1] = 1; }'
	expect_status 0
	ask out '[(of("row") | length), .[-1].losses, (of("loss") | map({(.cause): .total}) | add)]' \
		'[10,{"array":40,"variable":40},{"array":40,"variable":40}]'
}

start_counting() {
	sonde stop --all --discard 2>/dev/null
	sonde start one.a -e '
		global opens, flags, level, last, _hidden, places, unsummed
		probe syscall.openat.return {
			path = user_string($filename)
			if (!isinstr(path, "[m")) next
			opens[execname(), path]++; _hidden++; level = -2; last = path
			le = retval >= 0; flags[le] <<< 5; unsummed <<< 1; places[ubacktrace()]++
		}
		probe end { print(@sum(flags[1]), @max(flags[1]), @hist_log(flags[1]), @count(unsummed)) }' &
	sonde start two -n 'syscall::openat:entry { self->at = arg1; }
		syscall::openat:return /self->at && strstr(this->path = copyinstr(self->at), "[m") != ""/ {
			@opens[execname, this->path] = count(); @ = lquantize(5, 0, 10, 5); @most = max(3); opens = 1; }
		BEGIN { @twins["\033"] = sum(1); @twins["\\x1b"] = sum(2); }' 2>/dev/null
	wait $!
}

test_show_status_and_list_give_json_and_show_gives_metrics() {
	local name

	misbehave
	start_counting
	"bin/$hostile" opens 3 "$hostile"
	for name in one.a two; do
		sonde show $name >$name.txt
		is_plain $name.txt
		sonde show $name --format json >$name.json
		ask $name.json 'map(select(.keys.execname == name and .keys.path == name) | [.name, .value])' '[["opens",3]]'
		try sonde show $name --format prometheus -o $name.prom
		expect_status 0
		expect_out
		is_plain $name.prom
		grep -qFx "sonde_${name/./_}_opens_total{execname=\"$in_metrics\",path=\"$in_metrics\"} 3" $name.prom ||
			fail "$name.prom: $(<$name.prom)"
		try promtool check metrics <$name.prom
		expect_clean
	done
	ask one.a.json '[(map(.name) | index("_hidden")), (map(select(.name == "places"))[0].keys.ubacktrace[0].function | test("open"))]' \
		'[null,true]'
	expect_in one.a.prom '^sonde_running\{session="one.a"\} 1$' '^sonde_losses_total\{session="one.a",cause="array"\} 0$' \
		'^# TYPE sonde_one_a_level gauge$' '^sonde_one_a_level -2$' '^sonde_one_a_last_info\{value=".*"\} 1$' \
		'^sonde_one_a_flags_bucket\{key_le="1",le="3"\} 0$' '^sonde_one_a_flags_bucket\{key_le="1",le="7"\} 3$' \
		'^sonde_one_a_flags_sum\{key_le="1"\} 15$' '^sonde_one_a_flags_max\{key_le="0"\} 5$' \
		'^sonde_one_a_unsummed_sum NaN$' '^sonde_one_a_places_total\{ubacktrace=".*;libc.so.6`[a-z_]*open(64)?\+0x[0-9a-f]+"\} [1-4]$'
	expect_in two.prom '^sonde_two_aggregation_bucket\{le="4"\} 0$' '^sonde_two_aggregation_bucket\{le="9"\} 4$' \
		'^sonde_two_aggregation_count 4$' '^sonde_two_most 3$' '^sonde_two_opens 1$' 'twins_total\{key1=".*",twin="2"\} 2$'

	sonde status --format json >all
	ask all 'map([.name, .state, .hits > 0]) | sort' '[["one.a","running",true],["two","running",true]]'
	sonde status two --format json >probes
	ask probes '(of("probe") | map(.hits) | add) >= .[0].hits and .[0].name == "two"' true
	sonde list --format json -v syscall.openat >points
	ask points '.[0] | [.name, .variables.filename]' '["syscall.openat","string"]'
	sonde dtrace --format json -lv -n syscall::openat:entry >points
	ask points '.[0] | [.function, .arguments[0]]' '["openat","int"]'
	# D's own layout is sonde's, and must be harmless too.
	sonde stop two >stopped
	is_plain stopped
	sonde stop one.a --format json >stopped
	ask stopped 'map(select(.name == "last"))[0].value == name + "/"' true
}

test_a_reader_never_sees_half_a_file() {
	sonde stop --all --discard 2>/dev/null
	sonde start rows -e 'global n; probe begin { for (i = 0; i < 2000; i++) n[i]++ }'
	mkdir small
	mount -t tmpfs -o size=16k none small
	echo earlier >small/a.prom
	try sonde show rows --format prometheus -o small/a.prom
	expect_status 1
	expect_in err 'cannot write small/a.prom: No space left'
	expect "the folder" "$(ls -A small) $(<small/a.prom)" 'a.prom earlier'
	umount small
	sonde stop --discard rows
}

test_unread_globals_cannot_reach_the_terminal() {
	trace -e 'global n; probe begin { n["\033[2J"] = "\033c"; exit() }'
	expect_out 'n["\x1b[2J"]="\x1bc"'
}

run_cases
