/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints each outgoing TCP connection, with the process that makes it.
 *
 *   sonde dtrace -s connections.d
 *
 * Shows translators, which present a kernel structure as a simpler one. The script
 * defines one for a task, and uses the library's for a socket.
 */
#pragma D option quiet

typedef struct owner {
	string program;
	string parent;
} owner_t;

translator owner_t < struct task_struct *task > {
	program = stringof(task->group_leader->comm);
	parent = stringof(task->real_parent->comm);
};

inline owner_t *owner = xlate < owner_t * > (curthread);
inline tcpsinfo_t *socket = xlate < tcpsinfo_t * > ((struct sock *)arg0);

fbt:vmlinux:tcp_connect:entry
{
	printf("%S, started by %S: %s port %d -> %s port %d\n", owner->program, owner->parent,
	       socket->tcps_laddr, socket->tcps_lport, socket->tcps_raddr, socket->tcps_rport);
}
