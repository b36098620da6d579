# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Runs the programs of selftests/guest in guests. Source it after scripts/lib.sh, and
# set $logs to a folder and the array $names to the tests that are asked for.
#
# Each program has a comment at its head that says what it needs:
#
#	guest: timeout=SECONDS [kernel=first|last] [alone] [OPTION OF qemu/run]...
#
# With $SHARE_OUT, "kernel" keeps it to the first or the last of $KERNELS. "alone" gives
# it a boot to itself. Programs with the same options share a boot, also across subjects,
# since such guests are slow to start. Those with none share one with their subject.

# shellcheck source=selftests/support/tally.sh
. "$top/selftests/support/tally.sh"

suite=$BUILD/kselftest

# The names of the boots, and what plan_boots has found for each boot and program.
# A program is named as kselftest does: guest/SUBJECT:FILE.
boots=()
declare -A programs_of options_of timeout_of kernel_of

# Is one of these names asked for?
chosen() {
	local name

	((${#names[@]})) || return 0
	for name; do
		[[ " ${names[*]} " == *" ${name%.sh} "* ]] && return
	done
}

# as_kselftest COLLECTION NAME COMMAND...: shapes its output as kselftest's runner would.
as_kselftest() {
	if "${@:3}" </dev/null 2>&1 | sed -u 's/^/# /'; then
		echo "ok 1 selftests: $1: $2"
	else
		echo "not ok 1 selftests: $1: $2 # exit=$?"
	fi
}

# plan_program SOURCE SUBJECT FILE: reads its "guest:" line, and adds it to a boot.
plan_program() {
	local program=guest/$2:$3 boot='' words options

	read -ra words < <(sed -En '1,15s,^(#|/\*) guest: ([^*]*).*,\2,p' "$1")
	set -- "$1" "${words[@]}"
	while [[ ${2--} != -* ]]; do
		case $2 in
		timeout=[1-9]*) timeout_of[$program]=${2#*=} ;;
		kernel=first | kernel=last) kernel_of[$program]=${2#*=} ;;
		alone) boot=${program#*:} boot=${boot%.sh} ;;
		*) die "$1: unknown word '$2' in its guest: line" ;;
		esac
		set -- "$1" "${@:3}"
	done
	[[ -v timeout_of[$program] ]] || die "$1: needs a line 'guest: timeout=SECONDS' at its head"

	options=${*:2}
	if [[ -z $boot && -n $options ]]; then
		boot=${options//--/} boot=${boot// /-}
	elif [[ -z $boot ]]; then
		boot=${program%:*} boot=${boot#*/}
	fi
	[[ -v programs_of[$boot] ]] || boots+=("$boot")
	programs_of[$boot]+=" $program"
	options_of[$boot]=$options
}

# Sorts the chosen programs into boots. Call it in the top folder.
plan_boots() {
	local source subject file

	for source in selftests/guest/*/*.{c,sh}; do
		subject=${source%/*} subject=${subject##*/}
		file=${source##*/} file=${file%.c}
		! chosen guest "$subject" "$file" || plan_program "$source" "$subject" "$file"
	done
}

# runs_on PROGRAM KERNEL
runs_on() {
	case ${SHARE_OUT:+${kernel_of[$1]-}} in
	first) [[ $2 == "${KERNELS%% *}" ]] ;;
	last) [[ $2 == "${KERNELS##* }" ]] ;;
	esac
}

# run_programs PROGRAM...: boots one guest for run_boot, whose variables it uses.
run_programs() {
	local program seconds total=60 script=''
	local -a with_timeout=()

	for program; do
		seconds=$((${timeout_of[$program]} * factor))
		with_timeout[seconds]+=" -t $program"
		total=$((total + seconds))
	done
	# kselftest's runner takes one time-out for all its programs.
	for seconds in "${!with_timeout[@]}"; do
		script+="${script:+ && }${suite@Q}/run_kselftest.sh${with_timeout[seconds]}"
		script+=" --override-timeout $((seconds * $(slowdown "$kernel")))"
	done
	selftests/support/qemu/run --kernel "$kernel" "${extra_options[@]}" --load \
		--parameter overload_percent=100 --timeout $total \
		--log "$logs/$label-$boot.dmesg" "${options[@]}" \
		env CASE="${CASE-}" sh -c "$script" 2>&1 | tee "$output"
	return "${PIPESTATUS[0]}"
}

# run_boot BOOT LABEL KERNEL [GUEST OPTION]...
run_boot() {
	local boot=$1 label=$2 kernel=$3 extra_options=("${@:4}")
	local output=$logs/$2-$1.out program programs=() left=() options factor=1 status=0

	read -ra options <<<"${options_of[$boot]-}"
	for program in ${programs_of[$boot]-}; do
		! runs_on "$program" "$kernel" || programs+=("$program")
	done
	((${#programs[@]})) || return 0

	# Whatever waits for each CPU takes longer with eight, on a host that has fewer.
	[[ " ${extra_options[*]} " != *" --server "* ]] || factor=4
	run_programs "${programs[@]}" || status=$?
	# The emulator crashed, so the programs that it cut off get one more guest.
	if ((status == 126)); then
		for program in "${programs[@]}"; do
			grep -qE "^(not )?ok [0-9]+ selftests: ${program/:/: }( |$)" "$output" ||
				left+=("$program")
		done
		printf '\n# restarted\n'
		status=0
		((${#left[@]} == 0)) || run_programs "${left[@]}" || status=$?
	fi
	rm -f "$output"
	((status == 0)) || echo "not ok 0 selftests: $boot: guest # exit=$status"
}

# A log is tallied later than it is written, so this adds each program's seconds to it.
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
