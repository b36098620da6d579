#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Members of packed structs have the values that C gives them, wherever they lie.
# guest: timeout=300 kernel=last
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/dtrace.bash
. "${0%/*}/dtrace.bash"

members=(first s64 s16 u32 u3 s31 s63 u17 u46 pair.low pair.high 'pieces[0]' 'pieces[1]' last)
format=$(printf '%%d %.0s' "${members[@]}")'\n'

# show PREFIX: a statement that prints every member as the workload does.
show() {
	local IFS=,

	echo "printf(\"$format\", ${members[*]/#/$1});"
}

# mix TABLE INDEX: statements that print a row, change it as the workload does, and print it again.
mix() {
	local row="$1.rows[$2]" member

	show "$row."
	for member in s64 u32 s31 u17 pair 'pieces[1]'; do
		echo "$row.$member = args[1]->rows[$2].$member;"
	done
	echo "$row.s63 -= 5;"
	show "$row."
}

# check_table TABLE PARITY: rows of that parity go by a variable index, and the
# others by a constant.
check_table() {
	local probe='pid$target:a.out:visit:entry' script i

	script="$probe { $1 = *args[0]; } $probe /arg2 % 2 == $2/ { $(mix "$1" arg2) }"
	for ((i = !$2; i < 8; i += 2)); do
		script+="$probe /arg2 == $i/ { $(mix "$1" $i) }"
	done
	quietly -c packed -o seen -n "$script"
	head -n -1 out | diff -B - seen || fail "$1 differs (>)"
	rm seen
}

test_a_global_holds_packed_members() {
	check_table table 0
	check_table table 1
}

test_a_threads_variable_and_an_element_hold_packed_members() {
	check_table 'self->table' 0
	check_table 'tables[execname]' 1
}

test_a_clauses_variable_holds_packed_members() {
	check_table 'this->table' 0
}

test_the_kernels_packed_structs_fit_in_arrays() {
	quietly -n '
	struct epoll_event a[4];
	struct wrapped { char tag; struct epoll_event event; } b[3];
	BEGIN {
		i = 0; a[i].data = 0x1122334455667788; a[i].events = -1; a[i + 1].events = 7;
		a[2] = a[i]; a[2].data++; b[i + 1].event = a[2];
		printf("%x %x %x %x %x\n", a[i].data, a[0].events, a[1].events, a[1].data, b[1].event.data);
		exit(0);
	}'
	expect_out '1122334455667788 ffffffff 7 0 1122334455667789'
}

test_d_reads_packed_members_in_a_process() {
	quietly -c packed -o seen -n '
	pid$target:a.out:visit:entry { '"$(show 'args[0]->rows[arg2].')"' }
	pid$target:a.out:at_edge:entry { printf("%d %d\n", args[0]->u4, args[0]->s19); }'
	sed -n '1~2p' out | diff -B - seen || fail "the members differ (>)"
}

test_systemtap_reads_packed_members() {
	local program=$suite/workloads/packed members=("${members[@]/./->}")

	trace -c packed -o seen -e '
	probe process.function("visit") {
		if ($i == 3)
			'"$(show '$table->rows[3]->')"'
		else
			'"$(show "@cast(\$table, \"table\", \"$program\")->rows[\$i]->")"'
	}
	probe process.function("at_edge") { printf("%d %d\n", $edge->u4, $edge->s19) }'
	sed -n '1~2p' out | diff - seen || fail "the members differ (>)"
}

test_no_update_of_a_member_is_lost() {
	quietly -c 'calls 2 20000 getsid' -n '
	struct counts { long wide[2]; } counts;
	syscall::getsid:entry /pid == $target && tid != pid/ { counts.wide[pid > 0]++; }
	END { printf("%d\n", counts.wide[1]); }'
	expect_out 40000
}

run_cases
