# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Reads the table and the checks. $examples has the scripts' names without folder
# or suffix, and ${row[NAME,KEY]} what the table says of one.

declare -A row
examples=()

example() {
	local name=${1#*/} pair

	examples+=("$name")
	row[$name,path]=$1.stp
	for pair in "${@:2}"; do
		row[$name,${pair%%=*}]=${pair#*=}
	done
}

# should_run NAME RELEASE
should_run() {
	[[ -z ${row[$1,why]-} ]] || ! printf '%s\n' "${row[$1,since]-0}" "$2" | sort -CV
}

is_checked() {
	declare -F "check_$1" >/dev/null
}

for file in "${BASH_SOURCE[0]%/*}"/{table,checks*}.bash; do
	# shellcheck source=/dev/null
	. "$file"
done
