# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the checks share. A check sees a script's output in the file "words", and as
# variables what its workload left in "truth". The activities' comments give the sizes.

# expect_lines COUNT REGEX: so many whole lines match.
expect_lines() {
	expect "lines of /$2/" "$(grep -cxE -- "$2" words || true)" "$1"
}

# expect_line REGEX...
expect_line() {
	local pattern

	for pattern; do
		expect_lines 1 "$pattern"
	done
}

# total 'AWK CONDITION' 'AWK VALUE': a sum over all of a script's reports.
total() {
	awk "$1 { n += $2 } END { print n + 0 }" words
}

# expect_total EXPECTED 'AWK CONDITION' 'AWK VALUE'
expect_total() {
	expect "sum of $3 where $2" "$(total "$2" "$3")" "$1"
}

# expect_within LOW HIGH 'AWK CONDITION' 'AWK VALUE'
expect_within() {
	local sum

	sum=$(total "$3" "$4")
	expect_that "$1 <= $sum && $sum <= $2" "sum of $4 where $3"
}
