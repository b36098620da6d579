# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the shell tests share. A test sources this, defines functions named
# test_*, and calls run_cases. Each runs under `set -e` in an empty folder.

# A failed command outside the cases must not pass unseen.
trap 'exit 1' ERR

suite=$(realpath "$BUILD/kselftest")
here=$(realpath "${0%/*}")
PATH=$suite/workloads:$PATH
# shellcheck source=/dev/null
. "$suite/kselftest/ktap_helpers.sh"

# True in the threads of `calls` that do the work, so that its start-up is not counted.
worker='function worker() { return pid() == target() && tid() != pid() }'

# A large profile, with the flags that it would need under SystemTap.
profile=(--ldd -d "$suite/workloads/chains" --all-modules -D MAXMAPENTRIES=10240
	-D MAXACTION=20000 -D MAXTRACE=40 -D MAXSTRINGLEN=4096 -D MAXBACKTRACE=40
	"$suite/examples/profile.stp")

# Longer than anything takes in a slow guest. Only a failure waits this long.
patience=$((90 * ${SLOWDOWN:-1}))

fail() {
	local file

	echo "$*"
	for file in out err; do
		[[ ! -s $file ]] || sed -n "1,25s/^/$file: /p" $file
	done
	exit 1
}

# try COMMAND...: leaves its output in the files out and err, and sets $status.
try() {
	status=0
	timeout -s KILL $patience "$@" >out 2>err || status=$?
}

# trace ARG...: a session that must succeed, with no loss or other warning.
trace() {
	try sonde stap "$@"
	expect_clean
}

# start NAME ARG...: starts a session whose begin probe prints "ready", and
# waits for that line. ${pid[NAME]} is the tool.
declare -A pid reader
start() {
	local name=$1 fd line

	shift
	mkfifo "$name.pipe"
	env --default-signal sonde stap "$@" >"$name.pipe" 2>"$name.err" &
	pid[$name]=$!
	exec {fd}<"$name.pipe"
	reader[$name]=$fd
	read -r -t $patience -u "$fd" line || true
	[[ $line == ready ]] || fail "session $name did not start: $line $(<"$name.err")"
}

# finish NAME [SIGNAL]: waits for the end of a session, and then acts like try.
finish() {
	[[ -z ${2-} ]] || kill -"$2" "${pid[$1]}"
	timeout $patience cat <&"${reader[$1]}" >out || fail "session $1 did not end"
	status=0
	wait "${pid[$1]}" || status=$?
	mv "$1.err" err
	rm "$1.pipe"
}

# await COMMAND...: waits for a state that has no event to wait on.
await() {
	local deadline=$((SECONDS + patience))

	until "$@"; do
		((SECONDS < deadline)) || fail "never came true: $*"
		sleep 0.05
	done
}

# reload [PARAMETER=VALUE]...: the next case gets the defaults again. The
# overload guard ends nothing, since most workloads do nothing but hit probes.
reload() {
	unload
	insmod "$BUILD/$(uname -r)/sonde.ko" overload_percent=100 "$@"
}

unload() {
	: >"$scratch/reloaded"
	[[ ! -d /sys/module/sonde ]] || rmmod sonde
}

hooks() {
	cat /sys/kernel/tracing/enabled_functions /sys/kernel/debug/kprobes/list
}

has_no_hooks() {
	[[ -z $(hooks) ]]
}

# load_subjects NAME...: the modules of selftests/support/modules.
load_subjects() {
	local name

	for name; do
		[[ -d /sys/module/$name ]] || insmod "$BUILD/$(uname -r)/subjects/$name.ko"
	done
}

# drive SUBJECT PARAMETER COUNT
drive() {
	echo "$3" >"/sys/module/$1/parameters/$2"
}

# drive_on CPU SUBJECT PARAMETER COUNT: moves this shell there for good.
drive_on() {
	taskset -cp "$1" $BASHPID >/dev/null
	drive "${@:2}"
}

# expect WHAT ACTUAL EXPECTED
expect() {
	[[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"
}

# expect_that 'ARITHMETIC CONDITION' WHAT
expect_that() {
	(($1)) || fail "$2: not true: $1"
}

expect_status() {
	expect "exit status" "$status" "$1"
}

expect_clean() {
	expect_status 0
	[[ ! -s err ]] || fail "stderr is not empty"
}

# expect_out LINE...: the whole of stdout.
expect_out() {
	local IFS=$'\n'

	[[ $(<out) == "$*" ]] || fail "stdout should be:"$'\n'"$*"
}

# expect_in FILE REGEX...
expect_in() {
	local file=$1 pattern

	for pattern in "${@:2}"; do
		grep -qE -- "$pattern" "$file" || fail "$file lacks /$pattern/"
	done
}

expect_not_in() {
	! grep -E -m 3 -- "$2" "$1" || fail "$1 has /$2/"
}

# lost WORDS: the sum of the losses that err reports with them, such as "skipped".
lost() {
	awk -v kind="$1" '$1 == "WARNING:" && $2 ~ /^[0-9]+$/ && index($0, kind) {
		n += $2 } END { print n + 0 }' err
}

# expect_cuts N: the session succeeded, and its only loss is so many strings cut.
expect_cuts() {
	expect_status 0
	expect "strings cut" "$(lost 'strings were cut')" "$1"
	expect "lines on stderr" "$(wc -l <err)" $(($1 > 0))
}

# The total of the memory estimate in err, in bytes.
estimated_bytes() {
	sed -n 's/^ *total.* \([0-9][0-9]*\) bytes.*/\1/p' err | grep . ||
		fail "no memory estimate on stderr" >&2
}

# frames [FILE]: the function names in printed stacks, one a line.
frames() {
	awk '$2 == ":" { sub(/[+.].*/, "", $3); print $3 }' "$@"
}

# kernel_function NAME...: the first of these that this kernel has.
kernel_function() {
	local name

	for name; do
		! grep -qE " [tT] $name(\.|$)" /proc/kallsyms || break
	done
	echo "$name"
}

is_realtime_kernel() {
	[[ $(uname -v) == *PREEMPT_RT* ]]
}

# kernel_is_after MAJOR.MINOR
kernel_is_after() {
	local major minor

	IFS=.- read -r major minor _ </proc/sys/kernel/osrelease
	((major > ${1%.*} || (major == ${1%.*} && minor > ${1#*.})))
}

# with_tables_of_trouble COMMAND...: for a command that starts a session on the whole
# host. Such a session always loads the unwind tables of what is on a CPU as it starts;
# those of a later program come whenever its loader gets to run.
with_tables_of_trouble() {
	local busy

	trouble opens 1000000000 /dev/null &
	busy=$!
	await has_started $busy trouble
	"$@"
	kill -KILL $busy
	wait $busy 2>/dev/null || true
}

# has_started PID NAME: it has become that program, and has mapped the C library.
has_started() {
	[[ $(<"/proc/$1/comm") == "$2" ]] && grep -q libc.so "/proc/$1/maps"
}

end_jobs() {
	local job

	for job in $(jobs -p); do
		kill -KILL "$job" 2>/dev/null || true
	done
	wait 2>/dev/null
}

# run_case NAME COMMAND...
run_case() {
	mkdir "$scratch/$1"
	(
		set -eE
		trap 'fail "line $LINENO failed: $BASH_COMMAND"' ERR
		trap end_jobs EXIT
		cd "$scratch/$1"
		"${@:2}"
	) >"$scratch/log" 2>&1
	# In a condition, the subshell's `set -e` would have no effect.
	# shellcheck disable=SC2181
	if (($? == 0)); then
		ktap_test_pass "$1"
	else
		cat "$scratch/log"
		ktap_test_fail "$1"
	fi
	if [[ -e $scratch/reloaded ]]; then
		reload
		rm "$scratch/reloaded"
	fi
}

# run_each PREFIX NAME...: runs "PREFIXNAME" for the names that match $CASE.
run_each() {
	local name names=()

	for name in "${@:2}"; do
		# shellcheck disable=SC2053
		[[ $name != ${CASE:-*} ]] || names+=("$name")
	done
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	ktap_print_header
	ktap_set_plan ${#names[@]}
	for name in "${names[@]}"; do
		run_case "$name" eval "$1$name"
	done
	ktap_finished
}

# check_script PATH COMMAND...: runs COMMAND on the script, whose stdout must be
# the .out file beside it. Its first lines may be comments that say:
#
#	args: WORDS	more of the command line, quoted as in the shell
#	exit: N		the exit status, if not 0
#	stderr: TEXT	something that stderr must contain; may repeat
check_script() {
	local path=$1 line args=() exit=0 texts=() text

	while IFS= read -r line && [[ $line == [#/]* ]]; do
		line=${line% \*/}
		case ${line#* } in
		'args: '*) eval "args+=(${line#*: })" ;;
		'exit: '*) exit=${line#*: } ;;
		'stderr: '*) texts+=("${line#*: }") ;;
		esac
	done <"$path"

	# Diagnostics then name the script without a path.
	ln -s "$path" .
	try "${@:2}" "${path##*/}" "${args[@]}"
	expect_status "$exit"
	diff -au "${path%.*}.out" out || fail "stdout differs"
	for text in "${texts[@]}"; do
		[[ $(<err) == *"$text"* ]] || fail "stderr lacks: $text"
	done
}

# run_scripts FUNCTION PATH...: a case for each script. FUNCTION gets its name.
run_scripts() {
	local names=("${@:2}")

	names=("${names[@]##*/}")
	run_each "$1 " "${names[@]%.*}"
}

run_cases() {
	local names

	mapfile -t names < <(sed -n 's/^test_\(.*\)() {$/\1/p' "$0")
	run_each test_ "${names[@]}"
}
