#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The formats of a profile, in their real readers: Chromium and pprof.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=selftests/host/browser.bash
. "$here/browser.bash"

render=$BUILD/render
driver=$here/reader.js

# 100 samples. walk recurses, and copy has two callers.
plain() {
	printf '%b\0' '50\tapp\tmain\tparse\tcopy' '10\tapp\tmain\tparse' \
		'20\tapp\tmain\twalk\twalk\tcopy' '15\tapp\tmain\twrite\tk:vfs_write' \
		'5\tapp\tmain\twrite\tk:vfs_write'
}

hostile() {
	printf '%b\0' '3\t</script><img src=x>\t<!--<script>\t"a\\";b\n1' \
		'1\t\033[2J\xc2\x9b\t\xff\xc0\xaf\xed\xa0\x80\xe2\x80\xae é\xe2'
}

# many N: that many stacks, whose frames encode their numbers after a shared start.
many() {
	awk -v count="$1" 'BEGIN {
		for (n = 0; n < count; n++) {
			printf "1\tapp"
			for (bit = 2 ^ 15; bit >= 1; bit /= 2)
				printf "\t%s", int(n / bit) % 2 ? "one" : "zero"
			printf "\ta\tb\tc\td\te\tf\tg\th%c", 0
		}
	}'
}

# browse SCRIPT: runs it on the page of stdin's stacks; out gets what it saw.
browse() {
	"$render" html >page.html
	open_page page.html "$driver" "$1"
}

pprof() {
	HOME=$PWD try go tool pprof -sample_index=samples "$@"
	expect_clean
}

test_page_shows_totals_and_zooms() {
	plain | browse 'reader.read("facts"); reader.point(0.5, 0)
		reader.point(0.3, 3); reader.point(0.7, 3); reader.point(0.55, 4)
		reader.click(0.7, 3); reader.point(0.05, 5); reader.point(0.95, 3)
		reader.press("reset"); reader.point(0.95, 3)'
	expect_out '100 samples at 100 Hz in 0.00 s · 1970-01-01 00:00:00 UTC' \
		'all: 100 samples (100.0%)' 'parse: 60 samples (60.0%)' \
		'walk: 20 samples (20.0%)' nothing \
		'copy: 20 samples (20.0%)' 'walk: 20 samples (20.0%)' \
		'write: 20 samples (20.0%)'
}

test_page_tells_kernel_from_user_and_searches() {
	plain | browse 'reader.colour(0.97, 3); reader.colour(0.97, 4)
		reader.search("walk"); reader.colour(0.77, 3)
		reader.search("^(copy|vfs_.*)$"); reader.search("COPY"); reader.search("(")'
	expect_out orange blue 'Matched: 20 samples (20.0%)' purple \
		'Matched: 90 samples (90.0%)' 'Matched: 0 samples (0.0%)' \
		'Matched: 0 samples (0.0%)'
}

test_inverted_page_merges_callees() {
	plain | browse 'reader.press("invert"); reader.point(0.5, 0); reader.point(0.1, 1)
		reader.point(0.1, 2); reader.point(0.6, 2); reader.point(0.95, 1)
		reader.click(0.6, 2); reader.point(0.1, 5)'
	expect_out 'all: 100 samples (100.0%)' 'copy: 70 samples (70.0%)' \
		'parse: 50 samples (50.0%)' 'walk: 20 samples (20.0%)' \
		'parse: 10 samples (10.0%)' 'app: 20 samples (20.0%)'
}

test_page_shows_hostile_names_as_text() {
	hostile | browse 'reader.read("title"); reader.point(0.1, 1); reader.point(0.1, 2)
		reader.point(0.1, 3); reader.point(0.9, 2)
		reader.say(document.querySelectorAll("img, b").length)'
	expect_out '</title><b>a title' '</script><img src=x>: 3 samples (75.0%)' \
		'<!--<script>: 3 samples (75.0%)' '"a\";b\x0a1: 3 samples (75.0%)' \
		'\xff\xc0\xaf\xed\xa0\x80\xe2\x80\xae é\xe2: 1 sample (25.0%)' 0
}

test_text_formats_escape_hostile_names() {
	hostile | "$render" folded >out
	expect_out '</script><img src=x>;<!--<script>;"a\":b\x0a1 3' \
		'\x1b[2J\xc2\x9b;\xff\xc0\xaf\xed\xa0\x80\xe2\x80\xae é\xe2 1'
	hostile | "$render" summary >out
	expect "bytes beyond ASCII text" "$(tr -d '\n -~' <out | sed 's/é//g')" ''
	hostile | "$render" pprof >p.pb.gz
	pprof -top p.pb.gz
	expect_in out ' 3 +75.00% +"a\\";b\\x0a1$'
}

test_summary_and_pprof_give_self_and_total() {
	plain | "$render" summary >out
	expect_in out '^100 samples at 100 Hz' '^ +70.0% +70.0%  copy  \[program\]$' \
		'^ +10.0% +60.0%  parse ' '^ +0.0% +20.0%  walk ' '20.0%  vfs_write  \[kernel\]$'
	plain | "$render" pprof >p.pb.gz
	pprof -top p.pb.gz
	expect_in out '100% of 100 total' '^ +10 .* 60 +60.00% +parse$' '^ +0 .* 20 +20.00% +walk$'
	pprof -top -sample_index=cpu p.pb.gz
	expect_in out '100% of 1000ms total'
}

test_full_tree_keeps_the_total_in_every_format() {
	many 65536 >stacks
	"$render" folded <stacks >lines
	expect "folded" "$(awk '{ n += $NF } END { print n }' lines)" 65536
	local crowded

	crowded=$(awk '/\[too many to keep\]/ { n += $NF } END { print n }' lines)
	expect_that "$crowded > 0 && $crowded < 65536 / 3" "stacks with no room"
	"$render" summary <stacks >out
	expect_in out '^65536 samples' "^$crowded samples .* no room"
	"$render" pprof <stacks >p.pb.gz
	pprof -top p.pb.gz
	expect_in out ' of 65536 total'
	browse 'reader.point(0.5, 1); reader.press("invert"); reader.search("app")' <stacks
	expect_out 'app: 65,536 samples (100.0%)' 'Matched: 65,536 samples (100.0%)'
}

run_cases
