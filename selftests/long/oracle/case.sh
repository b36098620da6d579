# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the header of a language case means to SystemTap. Source it.

lang=$(realpath "${BASH_SOURCE[0]%/*}/../../guest/stap/scripts")

# Prints the names of the cases that match $CASE and do not opt out.
oracle_cases() {
	local path name

	for path in "$lang"/*.stp; do
		name=$(basename "$path" .stp)
		# shellcheck disable=SC2053
		[[ $name != ${CASE:-*} ]] || grep -q '^# no oracle: .' "$path" ||
			echo "$name"
	done
}

# Shares a case's arguments out among stap, staprun and the module.
read_arguments() {
	local path=$lang/$1.stp

	for_stap=() for_staprun=() for_module=()
	eval "set -- $(sed -n 's/^# args: //p' "$path" | tr '\n' ' ')"
	while (($#)); do
		case $1 in
		-c) for_staprun+=("$1" "$2") && shift ;;
		-G) for_module+=("$2") && shift ;;
		*) for_stap+=("$1") ;;
		esac
		shift
	done
}
