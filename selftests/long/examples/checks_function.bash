# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# The figures of scripts that watch functions and marks of their user's choice.

check_callgraph() {
	expect calls "$(sed 's/.*: \?//' words | xargs)" \
		"->nest_outer$(printf ' %snest_inner' '->' '<-' '->' '<-' '->' '<-') <-nest_outer"
}

check_para-callgraph() {
	expect_line '.*->nest_inner side=0x'{1,2,3} '.*<-nest_inner return=0x'{1,4,9}
	expect_lines 6 '.*'
}

check_tcl-funtop() {
	expect_total 100 '$3 == 2 && $4 == "::squares"' '$5'
}

# Tcl passes two marks named proc__entry on its way into a procedure.
check_tcl-trace() {
	expect_lines 200 '.* => (::)?square'
	expect_lines 100 '.* <= (::)?square'
}

check_last_100_frees() {
	expect_line "free #[0-9]+: worker\[$self\], pointer $(printf 0x%x "$address"):"
}

check_graphcall() {
	expect_lines 3 'call [0-9]+ nest_inner.*'
	expect_lines 3 'nest_outer.*'
}

check_functioncallcount() {
	expect_in words 'sys_getppid 500$'
}

check_ltrace() {
	expect_line '[0-9]+% [0-9]+ 11 chdir'
}

check_sizeof() {
	expect_line 'type struct list_head byte-size: 16'
}
