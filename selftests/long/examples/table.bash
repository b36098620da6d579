# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The example scripts, and how each is run. Whoever sources this defines
#
#	example NAME [KEY=VALUE]...
#
#	args	the script's flags and arguments, which the guest's shell expands
#	work	the command for -c; see activity.c and shell-activity
#	shows	what its output must match, as proof that the probes fired
#	unset	a variable that it reads, and that nothing is meant to set
#	caveat	what is amiss although it runs
#	why	the reason why it does not run
#	error	... and what the refusal must match
#	since	... if only from this version of Linux on
#
# A script whose figures are checked has a function check_NAME in checks_*.bash.

example apps/libguestfs_log work='shell-activity guestfs' shows='launch_start'

example general/alias_suffixes work='activity files' shows='^intervals for open'
example general/ansi_colors shows='Bold'
example general/ansi_colors2 shows='Colors'
example general/callgraph args='"$nested"' work='activity nest' shows='<-nest_outer'
example general/func_time_stats args='syscall.getppid' work='activity calls' shows='^intervals'
example general/grapher work='activity keys spin report' shows='cpu [0-9]+ [0-9]+'
example general/graphs work='activity blocks report' shows='^pause 1'
example general/helloworld shows='^hello world$'
example general/key work='activity keys' shows='^DONE'
example general/measureinterval \
	args='"gettimeofday_ms()" "tid()" @count syscall.getppid syscall.getppid.return "pid()"' \
	work='activity calls' shows='^id='
example general/para-callgraph-verbose args='"$nested"' work='activity nest' \
	shows='->nest_inner side=3'
example general/para-callgraph args='"$inner" "$outer"' work='activity nest' shows='nest_inner'
example general/regex args='"[.](zip|tgz)"' work='activity files blocks' shows='^opened'
example general/sizeof args='"struct list_head"' shows='byte-size'
example general/socket-events work='activity tcp' shows='^Socket'
example general/stopwatches work='activity naps' shows='kernel-space'
example general/tcl-funtop work='shell-activity tcl report' shows='FUNCTION'
example general/tcl-trace work='shell-activity tcl' shows='square'
example general/watchdog args='syscall.nanosleep syscall.nanosleep.return 10' \
	work='activity naps' shows='^pstack [0-9]+'

example interrupt/interrupts-by-dev work='shell-activity serial' shows='ttyS0'
example interrupt/scf work='activity collapse' shows='collapse_huge_page'

example io/disktop work='activity files report' shows='BYTES'
example io/enospc work='activity fill' shows='ext4 \(7, [0-9]+\) - no space'
example io/inodewatch args='$major $minor $inode' work='activity files blocks' shows='^worker'
example io/inodewatch2 args='$major $minor $inode' work='activity modes' shows='^worker'
example io/io_submit work='activity aio' shows='io_submit'
example io/ioblktime work='activity blocks' shows='nullb0'
example io/iodevstats work='activity files' shows='worker'
example io/iostats work='activity files' shows='worker'
example io/iotime work='activity files' shows='data.zip'
example io/iotop work='activity files report' shows='KB Read'
example io/mbrwatch work='activity blocks' shows='^device nullb0'
example io/slowvfs args='-G sloth=0' work='activity files' shows='data.zip'
example io/switchfile args='-T 6' shows='^log data'
example io/traceaio work='activity aio' shows='iovec'
example io/traceio work='activity files report' shows='worker.*w: +320 KiB'
example io/traceio2 args='$device' work='activity files blocks' shows='^worker'

example lwtools/accept2close-nd work='activity tcp' shows='worker'
example lwtools/biolatency-nd work='activity blocks' shows='@'
example lwtools/bitesize-nd work='activity blocks' shows='worker'
example lwtools/execsnoop-nd work='activity forks' shows='true'
example lwtools/killsnoop-nd work='activity signals' shows='worker'
example lwtools/opensnoop-nd work='activity files' shows='worker'
example lwtools/rwtime-nd args=worker work='activity files' shows='@'
example lwtools/syscallbypid-nd work='activity calls errors' shows='getppid'

example memory/glibc-malloc work='activity frees' error='memory_sbrk_more' \
	why="Debian builds its C library without the marks that it probes."
example memory/hugepage_clear_delays work='activity huge' shows='worker' \
	since=6.11 error='clear_huge_page' why='The kernel no longer has `clear_huge_page`.'
example memory/hugepage_collapse work='activity collapse' shows='worker'
example memory/hugepage_cow_delays work='activity huge' shows='worker' \
	since=6.4 error='copy_user_huge_page' why='The kernel no longer has `copy_user_huge_page`.'
example memory/last_100_frees work='activity frees' shows='worker'
example memory/mmfilepage work='activity faults' shows='^(activity|worker)'
example memory/mmreclaim work='shell-activity reclaim' shows='^Totals +[0-9]+ +[1-9]'
example memory/numa_faults work='activity faults' shows='^Done'
example memory/overcommit work='activity greed' shows='blocked'
example memory/pfaults work='activity faults' shows=':minor:'
example memory/vm.tracepoints work='activity files report' shows='^Slab_size'

example network/connect_stat args=127.0.0.1 work='activity tcp' shows='worker'
example network/dropwatch work='activity drops report' shows='^[A-Z][a-z]{2} .*:'
example network/netdev work='shell-activity link' shows='^Unregistering'
example network/nettop work='activity udp' shows='worker'
example network/sk_stream_wait_memory work='activity stall' shows='worker.* recovered'
example network/tcp_connections work='activity tcp' shows='worker'
example network/tcp_retransmission work='activity retransmit' shows='RTO'
example network/tcpdumplike work='activity tcp udp' shows='UDP'
example network/tcpipstat work='activity tcp' shows='Bytes Sent'

example process/auditbt work='activity audit' shows='^worker.*test payload'
example process/chng_cpu args=worker work='activity hops' shows='context switched'
example process/cycle_thief work='activity hops' shows='migrated'
example process/errsnoop args=1 work='activity errors report' shows='HITS'
example process/forktracker work='activity forks' shows='created'
example process/futexes work='activity futexes' shows='contended'
example process/futexes2 work='activity futexes' error="no member 'inode'" \
	why='It reads `shared.inode` of a futex key, which left the kernel in 5.6.'
example process/ltrace args='-G count=1' work='activity errors' shows='chdir' unset=retval
example process/migrate args=worker work='activity hops' shows='migrating'
example process/mutex-contention work='activity futexes' error='__pthread_mutex_init' \
	why='It probes functions of libpthread, which has been empty since glibc 2.34.'
example process/proc_snoop work='activity forks signals' shows='sighandle'
example process/procmod_watcher work='shell-activity module' shows='UNLD.*module "dummy"'
example process/proctop args='-G interval=1 -G show=200' work='activity spin naps report' \
	shows='activity +[RS] +[1-9]'
example process/pstrace_exec args=/bin/true work='activity forks' shows='traceback'
example process/pstree work='activity forks' shows='true with words'
example process/rlimit_nofile work='activity descriptors' shows='EMFILE'
example process/sched-latency work='activity naps report' shows='^pid:'
example process/schedtimes work='activity naps spin' shows='(worker|activity):'
example process/semop-watch work='activity semaphores' shows='^Thread'
example process/sig_by_pid work='activity signals' shows='SIGUSR1'
example process/sig_by_proc work='activity signals' shows='SIGUSR1'
example process/sigkill work='activity signals' shows='victim'
example process/sigmon args=SIGUSR1 work='activity signals' shows='SIGUSR1'
example process/sleepingBeauties args='-G boredom=1' work='activity barriers' \
	shows='worker\) bored'
example process/sleeptime work='activity naps' shows='nanosleep'
example process/spawn_seeker work='activity forks' shows='worker'
example process/strace args='-G timestamp=0' work='activity errors files' shows='^exit_group'
example process/syscalls_by_pid work='activity calls' shows='^[0-9]'
example process/syscalls_by_proc work='activity calls' shows='counted'
example process/thread-business work='activity calls report' shows='recent syscalls'
example process/wait4time work='activity forks' shows='wait4'

example profiling/container_check args='-G forbidden_syscalls=chdir' \
	work='activity chroots errors' shows='cap_sys_chroot'
example profiling/fileline-profile work='activity spin' error='usymfileline|user symbol' \
	why="It parses a user address's file and line in a handler; sonde looks such names up only to print them."
example profiling/fntimes args='-G mincount=1 -G note_percent=0 "$inner"' work='activity nest' \
	shows='nest_inner well over'
example profiling/functioncallcount args='"__*sys_getppid"' work='activity calls' shows='getppid'
example profiling/graphcall args='"$BUILD/activity" nest_inner' work='activity nest' \
	shows='nest_outer'
example profiling/ioctl_handler work='activity ioctls' shows='pipe_ioctl'
example profiling/latencytap work='activity naps' \
	caveat='It sees no sleeps: the scheduler does not call `deactivate_task` for them, or has it inlined.'
example profiling/linetimes args='"process(\"$BUILD/activity\")" nest_outer' work='activity nest' \
	error='statement' why='sonde has no `.statement` probes.'
example profiling/perf error='counter|@perf' \
	why='sonde has no `@perf` and no `.counter`, and the guest no hardware counters.'
example profiling/periodic work='activity barriers' shows='^(kernel|work_q|process) '
example profiling/pf2 work='activity spin report' shows='samples recorded'
example profiling/pf3 work='activity spin' error='user symbol' \
	why="It joins user symbols into a key; sonde looks such names up only to print them."
example profiling/pf4 work='activity spin' shows='^spin'
example profiling/sched_switch args='name worker' work='activity naps' shows='==>'
example profiling/thread-times work='activity spin' shows='worker'

# Its reason is the last one that user space saw, which newer kernels reset to 0.
example virtualization/kvm_service_time work='activity machine' shows='^0x00[02]: [0-9]{2}'
