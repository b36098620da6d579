# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Runs kselftest collections in guests. Source it after scripts/lib.sh, and set
# $logs to a folder and the array $names to the tests that are asked for.

# shellcheck source=selftests/tally.sh
. "$top/selftests/tally.sh"

suite=$BUILD/kselftest

# Is one of these names asked for?
chosen() {
	local name

	((${#names[@]})) || return 0
	for name; do
		[[ " ${names[*]} " == *" ${name%.sh} "* ]] && return
	done
}

# as_kselftest COLLECTION NAME COMMAND...: shapes its output as the runner would.
as_kselftest() {
	if "${@:3}" </dev/null 2>&1 | sed -u 's/^/# /'; then
		echo "ok 1 selftests: $1: $2"
	else
		echo "not ok 1 selftests: $1: $2 # exit=$?"
	fi
}

setting() {
	sed -n "s/^$2='\?\([^']*\)'\?$/\1/p" "$suite/$1/settings"
}

# is_anothers COLLECTION PROGRAM KERNEL: with $SHARE_OUT, a program in the setting
# "first" runs only on the first of $KERNELS, and one in "last" only on the last.
is_anothers() {
	local listed=" (all|${2%.sh}) "

	[[ -n ${SHARE_OUT-} ]] || return 1
	[[ " $(setting "$1" first) " =~ $listed && $3 != "${KERNELS%% *}" ]] ||
		[[ " $(setting "$1" last) " =~ $listed && $3 != "${KERNELS##* }" ]]
}

# run_programs PROGRAM...: for run_collection, whose variables it uses.
run_programs() {
	local program arguments=()

	for program; do
		arguments+=(-t "$program")
	done
	selftests/qemu/run --kernel "$kernel" "${guest_options[@]}" --load \
		--parameter overload_percent=100 \
		--timeout $((60 + each * $#)) \
		--log "$logs/$label-$collection.dmesg" "${options[@]}" \
		env CASE="${CASE-}" "$suite/run_kselftest.sh" "${arguments[@]}" \
		--override-timeout $((each * $(slowdown "$kernel"))) 2>&1 | tee "$output"
	return "${PIPESTATUS[0]}"
}

# run_collection COLLECTION LABEL KERNEL [GUEST OPTION]...
run_collection() {
	local collection=$1 label=$2 kernel=$3 guest_options=("${@:4}")
	local output=$logs/$2-$1.out test tests=() left=() options each status=0

	read -ra options <<<"$(setting "$collection" guest)"
	while read -r test; do
		! chosen "$collection" "${test#*:}" || is_anothers "$collection" "${test#*:}" "$kernel" ||
			tests+=("$test")
	done < <(grep "^$collection:" "$suite/kselftest-list.txt")
	((${#tests[@]})) || return 0

	each=$(setting "$collection" timeout)
	# All that waits for each CPU takes longer with eight, on a host that has fewer.
	[[ " ${*:4} " != *" --server "* ]] || each=$((each * 4))
	run_programs "${tests[@]}" || status=$?
	# That is the emulator's own fault, so what it cut off gets one more guest.
	if ((status == 126)); then
		for test in "${tests[@]}"; do
			grep -qE "^(not )?ok [0-9]+ selftests: ${test/:/: }( |$)" "$output" || left+=("$test")
		done
		printf '\n# restarted\n'
		status=0
		((${#left[@]} == 0)) || run_programs "${left[@]}" || status=$?
	fi
	rm -f "$output"
	((status == 0)) || echo "not ok 0 selftests: $collection: guest # exit=$status"
}

collections() {
	local settings

	for settings in selftests/*/settings; do
		basename "${settings%/*}"
	done
}

# A log is tallied later than it is written, so it notes each program's seconds.
note_seconds() {
	local line since=$SECONDS

	while IFS= read -r line; do
		if [[ $line == 'ok '* || $line == 'not ok '* ]]; then
			echo "# seconds=$((SECONDS - since))"
			since=$SECONDS
		fi
		printf '%s\n' "$line"
	done
}

conclude() {
	((passed + failed)) || die "no test is named '${names[*]}'"
	if ((failed)); then
		printf 'FAILED %s\n' "${failures[@]}"
		echo "The logs are in $logs."
	fi
	echo "$passed passed, $failed failed"
	((failed == 0))
}
