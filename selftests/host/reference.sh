#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# docs/reference.md has every public name, as the source now describes it.
# shellcheck source=selftests/support/lib.sh disable=SC2016
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

test_page_is_up_to_date() {
	try "$top/scripts/make-reference" "$top/tools/library" \
		"$top/tools/compiler/front/intrinsics.c" "$top/tools/lang/stap/lower/builtins.c"
	expect_clean
	diff -u "$top/docs/reference.md" out || fail "run: make reference"
}

# generate LIBRARY ROWS: from a file of the library and a table of built-ins.
generate() {
	printf '%b\n' "$1" >family.stp
	printf 'struct intrinsic intrinsics[] = {\n%b\n};\n' "$2" >builtins.c
	try "$top/scripts/make-reference" . builtins.c /dev/null
}

test_signatures_and_variables_are_shown() {
	generate '## Either a|b.\nfunction f:long(a:long,\n\tb:string) { g() }
## Fires.\n## x: a count\n## Untested: rare\nprobe p.one, p.two = begin { x = 1 }' \
		'\t/* ## (text, n) Cuts. */\n\t{ "cut", "s:si", CUT, 0 },'
	expect_clean
	expect_in out '^\| `f:long\(a:long, b:string\)` \| Either a\\\|b\. \|$' \
		'^### `p.one`, `p.two`$' '^Fires\. Untested: rare$' '^\| `x` \| a count \|$' \
		'^\| `cut:string\(text:string, n:long\)` \| Cuts\. \|$'
}

test_variables_can_be_described_once() {
	local first='## One.\n## x: a count\n## y: a size\nprobe p.one = begin { }'

	generate "$first\n## Two.\n## As above: y, x\nprobe p.two = begin { }" ''
	expect_clean
	expect "rows" "$(grep -c '^| `x` | a count |$' out) $(grep -c '^| `y` | a size |$' out)" "2 2"
	generate "$first\n## Two.\n## As above: x, z\nprobe p.two = begin { }" ''
	expect_status 1
	expect_in err 'z is not described above'
}

test_private_names_are_left_out() {
	generate 'function __f() { }\nprobe __p.q = begin { }\nprobe begin { x = 1 }
private global n\n@define __m %( 1 %)' '\t{ "__cut", "s:si", CUT, 0 },'
	expect_clean
	expect_not_in out '__|^##'
}

test_public_name_needs_a_comment() {
	local definition

	for definition in 'function f() { }' 'probe p.q = begin { }' 'probe p += begin { }' \
		'@define m %( 1 %)'; do
		generate "## Of another.\nfunction other() { }\n$definition" ''
		expect_status 1
		expect_in err 'family.stp:3: error: .* has no "## " comment'
	done
	generate '' '\t{ "cpu", "d:", CPU, 0 },'
	expect_status 1
	generate '' '\t/* ## (text) Cuts. */\n\t{ "cut", "s:si", CUT, 0 },'
	expect_status 1
	expect_in err 'a name for each parameter'
}

run_cases
