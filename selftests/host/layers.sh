#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The check of the source tree's layers accepts and refuses what it should.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

# check STATUS FILE INCLUDE: in a tree where that is the only include.
check() {
	local folder

	rm -rf tree
	for folder in uapi module/{.,arch/x86,store,probe} tools/{base,stap,dtrace,new}; do
		mkdir -p "tree/$folder"
		: >"tree/$folder/${folder##*[/.]}x.h"
	done
	echo "#include $3" >"tree/$2"
	try "$top/scripts/check-layers" tree
	expect "$2 includes $3" "$status" "$1"
}

test_lower_layers_are_allowed() {
	check 0 tools/stap/a.c '"base/basex.h"'
	check 0 tools/stap/a.c '"stapx.h"'
	check 0 tools/base/a.c '"uapi/uapix.h"'
	check 0 module/store/a.c '"arch/x86/x86x.h"'
	check 0 module/a.c '"probe/probex.h"'
	check 0 module/store/a.c '<linux/types.h>'
}

test_higher_layers_are_refused() {
	check 1 tools/base/a.c '"stap/stapx.h"'
	check 1 tools/base/a.h '<stap/stapx.h>'
	check 1 module/store/a.c '"../probe/probex.h"'
	check 1 module/probe/a.c '"x.h"'
	check 1 uapi/a.h '"tools/base/basex.h"'
	expect_in out '^uapi/a.h:1: error: '
}

test_front_ends_keep_apart() {
	check 1 tools/dtrace/a.c '"stap/stapx.h"'
}

test_module_and_tools_keep_apart() {
	check 1 tools/stap/a.c '"module/store/storex.h"'
	check 1 module/probe/a.c '"tools/base/basex.h"'
}

test_new_folder_needs_a_layer() {
	check 1 tools/new/a.c '"base/basex.h"'
}

run_cases
