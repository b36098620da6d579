#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The sched provider agrees with the kernel's own counts.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "${0%/*}/../../support/lib.sh"
# shellcheck source=selftests/guest/d/providers.bash
. "${0%/*}/providers.bash"

watch_run_queue() {
	quietly -c 'runqueue 20' -n '
	int over;
	uint64_t since[id_t, processorid_t];
	inline int counts[string name] = name == "waiter" && !over;
	inline int waiter = counts[execname] && tid != pid;
	syscall::getsid:entry /pid == $target/ { over = 1; }

	sched:::enqueue /counts[args[1]->pr_fname] && args[0]->pr_lwpid != $target/ {
		since[args[0]->pr_lwpid, args[2]->cpu_id] = timestamp;
		@n["enqueue"] = sum(1);
	}
	sched:::dequeue /since[args[0]->pr_lwpid, args[2]->cpu_id]/ {
		this->wait = timestamp - since[args[0]->pr_lwpid, args[2]->cpu_id];
		since[args[0]->pr_lwpid, args[2]->cpu_id] = 0;
		@n["dequeue"] = sum(1);
		@n["waited"] = sum(this->wait);
	}
	sched:::off-cpu /counts[args[1]->pr_fname] && args[0]->pr_lwpid != $target/ {
		@n["next"] = sum(1);
	}
	sched:::on-cpu, sched:::off-cpu, sched:::sleep, sched:::preempt /waiter/ {
		@n[probename] = sum(1);
	}
	sched:::wakeup /execname == "hog" && counts[args[1]->pr_fname]/ { @n["wakeup"] = sum(1); }
	sched:::surrender /waiter && args[0]->pr_lwpid == tid/ { @n["surrender"] = sum(1); }
	sched:::remain-cpu /pid == $target && execname == "runqueue"/ { @n["remain-cpu"] = sum(1); }
	sched:::tick /args[1]->pr_pid == $target && args[0]->pr_lwpid == tid/ { @n["tick"] = sum(1); }
	sched:::change-pri /args[1]->pr_pid == $target/ {
		printf("priority %s %d %d\n", args[1]->pr_fname, args[0]->pr_pri, args[2]);
	}
	END { printa("%s %@d\n", @n); }'
}

test_run_queue_latency_is_the_kernels() {
	local runs sleeps preemptions waited

	# The kernel's figures must be of the same instant as the script's.
	for _ in 1 2 3; do
		watch_run_queue
		grep -q 'switched while counting' out || break
	done
	expect_not_in out 'switched while counting'
	read -r _ runs sleeps preemptions waited < <(grep ^kernel out)
	seen() { awk -v name="$1" '$1 == name { n = $2 } END { print n + 0 }' out; }

	expect "arrivals" "$(seen on-cpu) $(seen next)" "$runs $runs"
	expect "departures" "$(seen sleep) $(seen preempt) $(seen off-cpu)" \
		"$sleeps $preemptions $((runs - 1))"
	expect "queued, and once moved" "$(seen enqueue) $(seen dequeue)" "$((runs + 1)) $((runs + 1))"
	expect "wakeups" "$(seen wakeup)" "$sleeps"
	expect_that "$(seen waited) >= $sleeps * 5000000 && $sleeps >= 10" "the wait"
	expect_that "$(seen waited) > $waited * 9 / 10 && $(seen waited) < $waited * 11 / 10" "the kernel's wait"
	expect_that "$(seen surrender) >= 20 && $(seen remain-cpu) >= 20 && $(seen tick) > 0" "the rest"
	# On PREEMPT_RT, the kernel's threads lend their priorities, 41 and 90, through its locks.
	! is_realtime_kernel || sed -Ei '/^priority .*\<(41|90)\>/d' out
	expect "priorities" "$(sed -n 's/^priority //p' out | paste -sd ,)" \
		"runqueue 19 14,runqueue 14 60,waiter 60 50,waiter 50 60,waiter 60 50,waiter 50 139"
}

# A queue's length cannot drift, and the program's order of clauses does not matter.
test_each_thread_goes_through_its_states_in_turn() {
	quietly -c 'calls 6 20000 getsid' -n '
	string last[uintptr_t];
	sched:::on-cpu, sched:::off-cpu, sched:::sleep, sched:::preempt {
		this->thread = curlwpsinfo->pr_addr;
	}
	sched:::enqueue, sched:::dequeue { this->thread = args[0]->pr_addr; }
	proc:::lwp-create /pid == $target/ { last[args[0]->pr_addr] = "new"; }
	sched:::on-cpu, sched:::off-cpu, sched:::enqueue, sched:::dequeue, sched:::sleep,
	sched:::preempt /last[this->thread] != ""/ {
		@[last[this->thread], probename] = count();
		last[this->thread] = probename;
	}
	END { printa("%s %s %@d\n", @); }'
	expect_in out '^new enqueue 6$' '^preempt enqueue ' '^dequeue on-cpu '
	! grep -vE '^(new enqueue|enqueue (dequeue|off-cpu)|dequeue (on-cpu|enqueue)|on-cpu (sleep|preempt|off-cpu)|sleep off-cpu|preempt enqueue|off-cpu (en|de)queue) ' out ||
		fail "those steps cannot be"
}

run_cases
