# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016
# The example scripts, and how each is run. Whoever sources this defines
#
#	example NAME [KEY=VALUE]...
#
#	args	the script's flags and arguments, which the guest's shell expands
#	work	the command for -c; see chore.c and errand
#	shows	what its output must match, as proof that the probes fired
#	unset	a variable that it reads, and that nothing is meant to set
#	caveat	what is amiss although it runs
#	why	the reason why it does not run
#	error	... and what the refusal must match
#	since	... if only from this version of Linux on
#
# A script whose figures are checked has a function check_NAME in checks_*.bash.

example apps/libguestfs_log work='errand guestfs' shows='launch_start'

example general/alias_suffixes work='chore files' shows='^intervals for open'
example general/ansi_colors shows='Bold'
example general/ansi_colors2 shows='Colors'
example general/callgraph args='"$nested"' work='chore nest' shows='<-nest_outer'
example general/func_time_stats args='syscall.getppid' work='chore calls' shows='^intervals'
example general/grapher work='chore keys spin report' shows='cpu [0-9]+ [0-9]+'
example general/graphs work='chore blocks report' shows='^pause 1'
example general/helloworld shows='^hello world$'
example general/key work='chore keys' shows='^DONE'
example general/measureinterval \
	args='"gettimeofday_ms()" "tid()" @count syscall.getppid syscall.getppid.return "pid()"' \
	work='chore calls' shows='^id='
example general/para-callgraph-verbose args='"$nested"' work='chore nest' \
	shows='->nest_inner side=3'
example general/para-callgraph args='"$inner" "$outer"' work='chore nest' shows='nest_inner'
example general/regex args='"[.](zip|tgz)"' work='chore files blocks' shows='^opened'
example general/sizeof args='"struct list_head"' shows='byte-size'
example general/socket-events work='chore tcp' shows='^Socket'
example general/stopwatches work='chore naps' shows='kernel-space'
example general/tcl-funtop work='errand tcl report' shows='FUNCTION'
example general/tcl-trace work='errand tcl' shows='square'
example general/watchdog args='syscall.nanosleep syscall.nanosleep.return 10' \
	work='chore naps' shows='^pstack [0-9]+'

example interrupt/interrupts-by-dev work='errand serial' shows='ttyS0'
example interrupt/scf work='chore collapse' shows='collapse_huge_page'

example io/disktop work='chore files report' shows='BYTES'
example io/enospc work='chore fill' shows='ext4 \(7, [0-9]+\) - no space'
example io/inodewatch args='$major $minor $inode' work='chore files blocks' shows='^worker'
example io/inodewatch2 args='$major $minor $inode' work='chore modes' shows='^worker'
example io/io_submit work='chore aio' shows='io_submit'
example io/ioblktime work='chore blocks' shows='nullb0'
example io/iodevstats work='chore files' shows='worker'
example io/iostats work='chore files' shows='worker'
example io/iotime work='chore files' shows='data.zip'
example io/iotop work='chore files report' shows='KB Read'
example io/mbrwatch work='chore blocks' shows='^device nullb0'
example io/slowvfs args='-G sloth=0' work='chore files' shows='data.zip'
example io/switchfile args='-T 6' shows='^log data'
example io/traceaio work='chore aio' shows='iovec'
example io/traceio work='chore files report' shows='worker.*w: +320 KiB'
example io/traceio2 args='$device' work='chore files blocks' shows='^worker'

example lwtools/accept2close-nd work='chore tcp' shows='worker'
example lwtools/biolatency-nd work='chore blocks' shows='@'
example lwtools/bitesize-nd work='chore blocks' shows='worker'
example lwtools/execsnoop-nd work='chore forks' shows='true'
example lwtools/killsnoop-nd work='chore signals' shows='worker'
example lwtools/opensnoop-nd work='chore files' shows='worker'
example lwtools/rwtime-nd args=worker work='chore files' shows='@'
example lwtools/syscallbypid-nd work='chore calls errors' shows='getppid'

example memory/glibc-malloc work='chore frees' error='memory_sbrk_more' \
	why="Debian builds its C library without the marks that it probes."
example memory/hugepage_clear_delays work='chore huge' shows='worker' \
	since=6.11 error='clear_huge_page' why='The kernel no longer has `clear_huge_page`.'
example memory/hugepage_collapse work='chore collapse' shows='worker'
example memory/hugepage_cow_delays work='chore huge' shows='worker' \
	since=6.4 error='copy_user_huge_page' why='The kernel no longer has `copy_user_huge_page`.'
example memory/last_100_frees work='chore frees' shows='worker'
example memory/mmfilepage work='chore faults' shows='^(chore|worker)'
example memory/mmreclaim work='errand reclaim' shows='^Totals +[0-9]+ +[1-9]'
example memory/numa_faults work='chore faults' shows='^Done'
example memory/overcommit work='chore greed' shows='blocked'
example memory/pfaults work='chore faults' shows=':minor:'
example memory/vm.tracepoints work='chore files report' shows='^Slab_size'

example network/connect_stat args=127.0.0.1 work='chore tcp' shows='worker'
example network/dropwatch work='chore drops report' shows='^[A-Z][a-z]{2} .*:'
example network/netdev work='errand link' shows='^Unregistering'
example network/nettop work='chore udp' shows='worker'
example network/sk_stream_wait_memory work='chore stall' shows='worker.* recovered'
example network/tcp_connections work='chore tcp' shows='worker'
example network/tcp_retransmission work='chore retransmit' shows='RTO'
example network/tcpdumplike work='chore tcp udp' shows='UDP'
example network/tcpipstat work='chore tcp' shows='Bytes Sent'

example process/auditbt work='chore audit' shows='^worker.*from a chore'
example process/chng_cpu args=worker work='chore hops' shows='context switched'
example process/cycle_thief work='chore hops' shows='migrated'
example process/errsnoop args=1 work='chore errors report' shows='HITS'
example process/forktracker work='chore forks' shows='created'
example process/futexes work='chore futexes' shows='contended'
example process/futexes2 work='chore futexes' error="no member 'inode'" \
	why='It reads `shared.inode` of a futex key, which left the kernel in 5.6.'
example process/ltrace args='-G count=1' work='chore errors' shows='chdir' unset=retval
example process/migrate args=worker work='chore hops' shows='migrating'
example process/mutex-contention work='chore futexes' error='__pthread_mutex_init' \
	why='It probes functions of libpthread, which has been empty since glibc 2.34.'
example process/proc_snoop work='chore forks signals' shows='sighandle'
example process/procmod_watcher work='errand module' shows='UNLD.*module "dummy"'
example process/proctop args='-G interval=1 -G show=200' work='chore spin naps report' \
	shows='chore +[RS] +[1-9]'
example process/pstrace_exec args=/bin/true work='chore forks' shows='traceback'
example process/pstree work='chore forks' shows='true with words'
example process/rlimit_nofile work='chore descriptors' shows='EMFILE'
example process/sched-latency work='chore naps report' shows='^pid:'
example process/schedtimes work='chore naps spin' shows='(worker|chore):'
example process/semop-watch work='chore semaphores' shows='^Thread'
example process/sig_by_pid work='chore signals' shows='SIGUSR1'
example process/sig_by_proc work='chore signals' shows='SIGUSR1'
example process/sigkill work='chore signals' shows='victim'
example process/sigmon args=SIGUSR1 work='chore signals' shows='SIGUSR1'
example process/sleepingBeauties args='-G boredom=1' work='chore barriers' \
	shows='worker\) bored'
example process/sleeptime work='chore naps' shows='nanosleep'
example process/spawn_seeker work='chore forks' shows='worker'
example process/strace args='-G timestamp=0' work='chore errors files' shows='^exit_group'
example process/syscalls_by_pid work='chore calls' shows='^[0-9]'
example process/syscalls_by_proc work='chore calls' shows='counted'
example process/thread-business work='chore calls report' shows='recent syscalls'
example process/wait4time work='chore forks' shows='wait4'

example profiling/container_check args='-G forbidden_syscalls=chdir' \
	work='chore chroots errors' shows='cap_sys_chroot'
example profiling/fileline-profile work='chore spin' error='usymfileline|user symbol' \
	why="It parses a user address's file and line in a handler; sonde looks such names up only to print them."
example profiling/fntimes args='-G mincount=1 -G note_percent=0 "$inner"' work='chore nest' \
	shows='nest_inner well over'
example profiling/functioncallcount args='"__*sys_getppid"' work='chore calls' shows='getppid'
example profiling/graphcall args='"$BUILD/chore" nest_inner' work='chore nest' \
	shows='nest_outer'
example profiling/ioctl_handler work='chore ioctls' shows='pipe_ioctl'
example profiling/latencytap work='chore naps' \
	caveat='It sees no sleeps: the scheduler does not call `deactivate_task` for them, or has it inlined.'
example profiling/linetimes args='"process(\"$BUILD/chore\")" nest_outer' work='chore nest' \
	error='statement' why='sonde has no `.statement` probes.'
example profiling/perf error='counter|@perf' \
	why='sonde has no `@perf` and no `.counter`, and the guest no hardware counters.'
example profiling/periodic work='chore barriers' shows='^(kernel|work_q|process) '
example profiling/pf2 work='chore spin report' shows='samples recorded'
example profiling/pf3 work='chore spin' error='user symbol' \
	why="It joins user symbols into a key; sonde looks such names up only to print them."
example profiling/pf4 work='chore spin' shows='^spin'
example profiling/sched_switch args='name worker' work='chore naps' shows='==>'
example profiling/thread-times work='chore spin' shows='worker'

# Its reason is the last one that user space saw, which newer kernels reset to 0.
example virtualization/kvm_service_time work='chore machine' shows='^0x00[02]: [0-9]{2}'
