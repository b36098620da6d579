#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The check for loops among object files finds a loop, and nothing else.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

# object NAME CALLEE: makes objects/NAME.o, with a function that calls another.
object() {
	mkdir -p "$(dirname "objects/$1")"
	echo "void $2(void); void ${1##*/}(void) { $2(); }" | cc -xc -c -o "objects/$1.o" -
}

test_chain_is_allowed() {
	object a b
	object sub/b c
	object c outside
	try "$top/scripts/check-loops" objects
	expect_clean
}

test_loop_is_reported_with_its_symbols() {
	object a b
	object sub/b c
	object c a
	object d a
	try "$top/scripts/check-loops" objects
	expect_status 1
	expect_out 'a.o: error: in a loop: uses b of sub/b.o' 'c.o: error: in a loop: uses a of a.o' \
		'sub/b.o: error: in a loop: uses c of c.o'
}

test_folder_without_objects_is_an_error() {
	mkdir objects
	try "$top/scripts/check-loops" objects
	expect_status 1
}

run_cases
