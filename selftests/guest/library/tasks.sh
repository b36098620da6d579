#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The aliases for tasks, signals and interrupts see what a workload is known to do.
# guest: timeout=300
# shellcheck disable=SC2016
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../../support/lib.sh"
# shellcheck source=selftests/support/events.bash
. "$(dirname "$0")/../../support/events.bash"

# Names the workload, its second thread and its child, by their ids.
who='
global child
function who(pid, tid) {
	if (pid == target())
		return tid == pid ? "parent" : "thread"
	return child && pid == child ? "child" : ""
}
function me() { return who(task_pid(task_current()), task_tid(task_current())) }'

test_kprocess_follows_each_life() {
	trace -c 'events tasks' -e "$events$who"'
	probe kprocess.create {
		if (!mine())
			next
		if (new_pid != pid())
			child = new_pid
		printdln(" ", "create", who(new_pid, new_tid), task_tid(task) == new_tid)
	}
	probe kprocess.start { if (during() && me() != "") printdln(" ", "start", me()) }
	probe kprocess.exec { if (me() == "child") printdln(" ", name, filename, args) }
	probe kprocess.exec_complete {
		if (me() == "child")
			printdln(" ", execname(), success, errno)
	}
	probe kprocess.exit { if (me() != "") printdln(" ", "exit", me(), code) }
	probe kprocess.release {
		if ((whom = who(released_pid, released_tid)) != "" && whom != "parent")
			printdln(" ", "release", whom, me(), pid == released_tid,
				 task_execname(task))
	}'
	expect_lines {"create thread 1","start thread","exit thread 0"} \
		{"create child 1","start child","exit child 768"} \
		'execve "/absent" ["absent"]' "child 0 -2" 'execve "/bin/busybox" ["sh", "-c", "exit 3"]' \
		"busybox 1 0" "release child parent 1 busybox" \
		"release thread thread 0 events" "exit parent 0"
}

test_scheduler_follows_each_task() {
	trace -c 'events tasks' -e "$events$who"'
	global seen, left, came, switches
	probe scheduler.process_fork {
		if (mine() && child_pid != parent_pid)
			seen[name, who(parent_pid, parent_pid), (child = child_pid) > 0] = 1
	}
	probe scheduler.wakeup_new, scheduler.wakeup, scheduler.wait_task {
		if (during() && who(task_pid, task_tid) == "child")
			seen[name, task == pid2task(child) ? "child" : "", task_priority] = 1
	}
	probe scheduler.wakeup_new {
		if (mine())
			seen["new", who(task_pid, task_tid), task_cpu + task_state] = 1
	}
	probe scheduler.migrate {
		if (child && pid == child)
			seen[name, sprintf("%d to %d", cpu_from, cpu_to), priority] = 1
	}
	probe scheduler.process_wait { if (mine()) seen[name, who(pid, pid), 0] = 1 }
	probe scheduler.process_exit {
		if (child && pid == child)
			seen[name, me(), priority] = 1
	}
	probe scheduler.signal_send {
		if (child && pid == child && signal_number == 19)
			seen[name, me(), signal_number] = 1
	}

	# The three views of a switch agree, and the last of a task is as dead.
	probe scheduler.cpu_off {
		left[cpu()] = task_prev
		came[cpu()] = task_next
		if (task_prev != task_current() || idle != (tid() == 0))
			seen[name, "wrong", 0] = 1
	}
	probe scheduler.cpu_on {
		if (!during())
			next
		if (task_prev != left[cpu()] || task_current() != came[cpu()] ||
		    idle != (tid() == 0))
			seen[name, "wrong", 0] = 1
		if (me() != "")
			seen[name, me(), idle] = 1
	}
	probe scheduler.ctxswitch {
		if (who(prev_pid, prev_tid) == "child" && prevtsk_state == 8)
			seen["traced", prev_task_name, prev_priority] = 1
		if (during() && who(next_pid, next_tid) == "thread" &&
		    next_task == came[cpu()] && prev_task == task_current())
			seen[name, next_task_name, next_priority + nexttsk_state] = 1
	}
	probe end { foreach ([a, b, c] in seen) printdln(" ", a, b, c) }'
	expect_lines "process_fork parent 1" {wakeup_new,wakeup,wait_task}" child 125" \
		"new "{thread,child}" 0" "migrate 0 to 1 125" "process_wait child 0" \
		"process_exit child 125" "signal_send child 19" \
		"cpu_on "{parent,thread,child}" 0" "traced child 125" "ctxswitch events 125"
}

test_signal_follows_each_signal() {
	trace -c 'events signals' -e "$events"'
	function say(text) { if (mine()) println(text) }
	function to(pid, name) { return pid == target() ? name : "other" }
	probe signal.do_action {
		if (sig == 10 && sigact_addr)
			say(sprintf("%s %s %s %s %d", name, sig_name, sigset_mask_str(sa_mask),
				    sa_flags_str(get_sa_flags(sigact_addr)),
				    sa_handler_str(sa_handler) == sprintf("%p", sa_handler)))
	}
	probe signal.syskill, signal.sys_tkill, signal.sys_tgkill, signal.checkperm {
		say(sprintf("%s %d %s %d", name, sig, to(sig_pid, pid_name),
			    task == task_current()))
	}
	probe signal.check_ignored, signal.force_segv {
		if (sig != 14)
			say(sprintf("%s %s %s", name, sig_name, to(sig_pid, pid_name)))
	}
	probe signal.send {
		if (sig != 14)
			say(sprintf("send %s %s %d %d", sig_name, to(sig_pid, pid_name),
				    shared, si_code))
	}
	probe signal.handle {
		say(sprintf("%s %s %d %s %d %d", name, sig_name, sig_code, sig_mode,
			    kernel_int(sinfo), get_sa_handler(ka_addr) > 1))
	}
	probe signal.procmask { say(sprintf("%s %d %x %d", name, how, sigset, oldsigset_addr)) }
	probe signal.pending {
		say(sprintf("%s %d %d %d %d", name, sigset_size, sigset_add > 0,
			    is_sig_blocked(task_current(), 14),
			    is_sig_blocked(task_current(), 13)))
	}
	probe signal.{syskill,systkill,sys_tgkill,checkperm,procmask,pending}.return,
	      signal.{do_action,force_segv,handle}.return {
		say(name . "=" . retstr)
	}
	probe signal.send.return { say(sprintf("sent %d %s", shared, retstr)) }
	probe signal.check_ignored.return { if ($sig != 14) say(name . "=" . retstr) }

	global timer, woken
	probe signal.send_sig_queue {
		if (sig_pid == target())
			timer = sprintf("%s %s %d", name, sig_name,
					@cast(sigqueue_addr, "sigqueue")->info->si_signo)
	}
	probe signal.send_sig_queue.return { if (timer != "") timer .= " returned" }
	probe signal.wakeup {
		if (sig_pid == target() && woken == "")
			woken = sprintf("%s %s %d %s", name, pid_name, resume, state_mask)
	}
	probe end { printdln("\n", timer, woken, sa_handler_str(1)) }'
	expect_lines "do_action SIGUSR1 SIGHUP|SIGTERM SA_RESTORER|SA_RESTART 1" do_action=0 \
		{syskill,checkperm}" 10 events 1" checkperm=0 \
		"check_ignored SIGUSR1 events" check_ignored=0 \
		"send SIGUSR1 events 1 0" syskill=0 "handle SIGUSR1 0 user 10 1" \
		{sys_tkill,checkperm}" 28 events 1" checkperm=0 \
		"check_ignored SIGWINCH events" check_ignored=1 \
		"send SIGWINCH events 0 -6" sys_tkill=0 \
		{sys_tgkill,checkperm}" 99 events 1" {checkperm,sys_tgkill}"=-22 (EINVAL)" \
		"procmask 0 2000 0" procmask=0 "pending 8 1 1 0" pending=0 \
		do_action=0{,} {syskill,checkperm}" 12 events 1" checkperm=0 \
		"check_ignored SIGUSR2 events" check_ignored=0 \
		"send SIGUSR2 events 1 0" syskill=0 "force_segv SIGUSR2 events" \
		"check_ignored SIGSEGV events" check_ignored=0 \
		"send SIGSEGV events 0 128" force_segv= "handle SIGSEGV 128 kernel 11 1" \
		handle={0,1,0} "sent "{1,0,1,0}" 0" \
		"send_sig_queue SIGALRM 14 returned" "wakeup events 0 TASK_INTERRUPTIBLE" SIG_IGN
}

# A mounted ext4 has a queue with a rescuer, and the serial port is interrupt 4.
# The session ends by itself once it has seen all that the kernel does in time.
test_interrupts_and_deferred_work_are_seen() {
	local irq=("irq ttyS0 serial8250_interrupt 1" "handled 1 1")

	# On PREEMPT_RT the interrupt only wakes a thread.
	! is_realtime_kernel ||
		irq=("irq ttyS0 irq_default_primary_handler 0" "handled 2 1")
	start session -e '
	global seen, rescuer, stopping, queued, running, count
	function see(text) {
		if (!seen[text]++ && ++count == 12)
			exit()
	}
	probe begin { println("ready") }
	probe irq_handler.entry {
		if (irq == 4)
			see(sprintf("irq %s %s %d", kernel_string(dev_name), symname(handler),
				    dev_id && dir && !next_irqaction && !thread && !thread_fn))
	}
	probe irq_handler.exit {
		if (irq == 4 && ret)
			see(sprintf("handled %d %d", ret,
				    isinstr(flags_str, "IRQF_SHARED") == (flags >> 7 & 1)))
	}
	probe softirq.entry { running[cpu()] = vec_nr + 1 }
	probe softirq.exit {
		if (vec_nr == 1 && running[cpu()] == 2)
			see(sprintf("softirq %s %d", symname(action), h - vec))
	}
	probe scheduler.tick { if (idle == (tid() == 0)) see(name) }
	probe scheduler.balance { see(name) }
	probe workqueue.create {
		if (execname() == "mount" && wq_thread) {
			rescuer = wq_thread
			see("create")
		}
	}
	probe workqueue.destroy {
		if (rescuer && wq_thread == rescuer) {
			stopping = task_pid(wq_thread)
			see("destroy")
		}
	}
	probe scheduler.kthread_stop {
		if (thread_pid == stopping)
			see(name)
	}
	probe scheduler.kthread_stop.return {
		if (stopping)
			see(sprintf("stopped %d", return_value))
	}
	probe scheduler.process_free { if (pid == stopping) see(name) }
	probe workqueue.insert {
		if (symname(work_func) == "vmstat_shepherd") {
			queued = work
			see("insert")
		}
	}
	probe workqueue.execute {
		if (work == queued && wq_thread == task_current())
			see("execute " . symname(work_func))
	}
	probe timer.s('$((patience - 10))') { exit() }
	probe end { foreach (text in seen) println(text) }'
	# All handlers share a lock, so a stalled CPU can make one miss its event.
	for _ in 1 2 3; do
		mount_disk
		umount disk
		rmdir disk
		# More than the UART's FIFO holds, so only its interrupt can send it all.
		printf '%100s\n' '' >/dev/ttyS0
	done
	finish session
	sed -i '/stayed locked/d' err
	expect_clean
	expect_lines "${irq[@]}" \
		"softirq run_timer_softirq 8" tick balance create destroy \
		kthread_stop "stopped 0" process_free insert "execute vmstat_shepherd"
}

run_cases
