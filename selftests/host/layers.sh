#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The check of the source tree's layers accepts and rejects what it should.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

# check STATUS FILE INCLUDE: in a tree where that is the only include.
check() {
	local folder

	rm -rf tree
	for folder in uapi module/{.,arch/x86,store,probe} tools/{base,new,object,session,cli} \
		tools/compiler/{ir,front} tools/lang/{.,d,stap,stap/parse}; do
		mkdir -p "tree/$folder"
		: >"tree/$folder/${folder##*[/.]}x.h"
	done
	echo "#include $3" >"tree/$2"
	try "$top/scripts/check-layers" tree
	expect "$2 includes $3" "$status" "$1"
}

test_lower_layers_are_allowed() {
	check 0 tools/lang/stap/a.c '"base/basex.h"'
	check 0 tools/lang/stap/a.c '"stapx.h"'
	check 0 tools/lang/stap/parse/a.c '"compiler/front/frontx.h"'
	check 0 tools/compiler/front/a.c '"compiler/ir/irx.h"'
	check 0 tools/base/a.c '"uapi/uapix.h"'
	check 0 module/store/a.c '"arch/x86/x86x.h"'
	check 0 module/a.c '"probe/probex.h"'
	check 0 module/store/a.c '<linux/types.h>'
}

test_higher_layers_are_rejected() {
	check 1 tools/base/a.c '"object/objectx.h"'
	check 1 tools/base/a.h '<object/objectx.h>'
	check 1 tools/compiler/ir/a.c '"compiler/front/frontx.h"'
	check 1 tools/compiler/front/a.c '"lang/x.h"'
	check 1 tools/session/a.c '"cli/clix.h"'
	check 1 module/store/a.c '"../probe/probex.h"'
	check 1 module/probe/a.c '"x.h"'
	check 1 uapi/a.h '"tools/base/basex.h"'
	expect_in out '^uapi/a.h:1: error: '
}

test_a_languages_headers_are_private() {
	check 0 tools/lang/stap/a.c '"lang/stap/parse/parsex.h"'
	check 0 tools/lang/stap/parse/a.c '"lang/x.h"'
	check 0 tools/cli/a.c '"lang/x.h"'
	check 1 tools/lang/d/a.c '"lang/stap/stapx.h"'
	check 1 tools/lang/a.c '"lang/stap/stapx.h"'
	check 1 tools/cli/a.c '"lang/d/dx.h"'
	check 1 tools/session/a.c '"lang/stap/parse/parsex.h"'
}

test_module_and_tools_keep_apart() {
	check 1 tools/cli/a.c '"module/store/storex.h"'
	check 1 module/probe/a.c '"tools/base/basex.h"'
}

test_new_folder_needs_a_layer() {
	check 1 tools/new/a.c '"base/basex.h"'
}

run_cases
