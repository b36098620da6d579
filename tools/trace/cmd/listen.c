// SPDX-License-Identifier: GPL-2.0
/*
 * sonde trace listen: accepts recorders. Each gets a process of its own, so
 * that it can stall or break only its own recording, and its memory is freed
 * when it ends.
 */
#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/cmd/commands.h"
#include "trace/net/remote.h"

#define MAX_RECORDERS 64
#define MAX_RECORDERS_PER_HOST 16
#define ACCEPT_RETRY_US 100000

struct listener {
	struct tool *tool;
	const char *host;
	const char *folder;
	long port;
	struct receiver_setup setup;
	int fd;
	int sigchld_fd; /* a signalfd of SIGCHLD */
	int count;
	struct recorder {
		pid_t pid;
		union address address;
	} recorders[MAX_RECORDERS];
};

static int read_range(const struct option_use *use)
{
	char *end;
	long low = strtol(use->value, &end, 10);
	long high = *end == '-' ? strtol(end + 1, &end, 10) : 0;

	if (*end || low < 1 || low > high || high > UINT16_MAX)
		return tool_error(
			use->tool, NULL,
			"--ports takes a range such as 7001-7200, not '%s'",
			use->value);
	*(struct port_range *)use->field = (struct port_range){ low, high };
	return 0;
}

static const struct option_spec options[] = {
	{ 'p', NULL, "PORT", "the TCP port; with 0, any free one",
	  STORE_NUMBER(struct listener, port, 0, UINT16_MAX) },
	{ 'd', NULL, "FOLDER", "where the files go", .take = option_text,
	  OPTION_FIELD(struct listener, folder), .complete = COMPLETE_FOLDER },
	{ 0, "address", "ADDRESS",
	  "listen here instead of 127.0.0.1; 0.0.0.0 or :: for all",
	  .take = option_text, OPTION_FIELD(struct listener, host) },
	{ 0, "ports", "LOW-HIGH",
	  "the data ports, one for each CPU of each recorder: UDP, or TCP for 'record -t'. By default, any free ones",
	  .take = read_range, OPTION_FIELD(struct listener, setup.ports) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace listen",
	.usage =
		"Usage: sonde trace listen -p PORT [FLAGS]\n"
		"Receive recordings from 'record -N', of sonde or trace-cmd, until Ctrl-C.\n"
		"Each becomes trace.HOST:PORT.dat, after the recorder's address.\n",
	.examples =
		"Nothing is encrypted, and whoever reaches the port can fill the folder.\n"
		"\n"
		"Examples:\n"
		"  sonde trace listen -p 7000 --address 192.0.2.1 --ports 7001-7200 -d traces\n"
		"  sonde trace record -N 192.0.2.1:7000 -t -e sched sleep 5\n",
	.options = options,
	.is_subset = true,
};

static int check_options(struct listener *l)
{
	const char *inside =
		arena_printf(&l->tool->arena, "%s/", l->folder ?: ".");

	if (l->port < 0)
		return tool_error(l->tool,
				  "for example: sonde trace listen -p 7000",
				  "'sonde trace listen' needs a port");
	if (access(inside, W_OK | X_OK))
		return tool_perror(l->tool, "name a folder with -d",
				   "cannot write in %s", inside);
	l->setup.folder = l->folder ? inside : "";
	return 0;
}

static int open_port(struct listener *l)
{
	struct addrinfo wanted = { .ai_socktype = SOCK_STREAM }, *found;
	int error = getaddrinfo(l->host, NULL, &wanted, &found);
	struct arena *arena = &l->tool->arena;
	union address address = {};

	if (error)
		return tool_error(l->tool, NULL,
				  "cannot find the address '%s': %s", l->host,
				  gai_strerror(error));
	memcpy(&address, found->ai_addr, found->ai_addrlen);
	freeaddrinfo(found);
	address = address_with_port(address, l->port);
	l->fd = address_serve(&address, SOCK_STREAM);
	if (l->fd < 0)
		return tool_perror(
			l->tool,
			errno == EADDRNOTAVAIL ?
				"--address takes one of this host's own" :
				"choose another port with -p",
			"cannot listen on %s", address_text(arena, &address));
	address = address_of_self(l->fd);
	tool_note(l->tool, "listening on %s", address_text(arena, &address));
	return 0;
}

static int catch_signals(struct listener *l)
{
	sigset_t *stop = &l->setup.stop_signals, ended;

	sigemptyset(stop);
	sigaddset(stop, SIGINT);
	sigaddset(stop, SIGTERM);
	/* Under nohup, SIGHUP stays ignored. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN) {
		signal(SIGHUP, SIG_DFL);
		sigaddset(stop, SIGHUP);
	}
	sigemptyset(&ended);
	sigaddset(&ended, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGTERM, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_BLOCK, stop, NULL);
	sigprocmask(SIG_BLOCK, &ended, NULL);
	l->setup.stop_fd = signalfd(-1, stop, SFD_CLOEXEC);
	l->sigchld_fd = signalfd(-1, &ended, SFD_CLOEXEC);
	if (l->setup.stop_fd < 0 || l->sigchld_fd < 0)
		return tool_perror(l->tool, NULL, "cannot catch signals");
	return 0;
}

static _Noreturn void serve(struct listener *l, pid_t parent, int fd,
			    const union address *address)
{
	close(l->fd);
	close(l->sigchld_fd);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_UNBLOCK, &l->setup.stop_signals, NULL);
	dat_allow_many_files();
	_exit(receiver_run(l->tool, &l->setup, fd, address) ? EXIT_FAILURE :
							      EXIT_SUCCESS);
}

/* The listener runs for months, so it keeps nothing in the tool's arena. */
static void report_recorder(struct listener *l, const union address *address,
			    const char *what, const char *why)
{
	struct arena scratch = {};

	tool_error(l->tool, NULL, "%s: %s: %s", address_text(&scratch, address),
		   what, why);
	arena_free(&scratch);
}

static const char *limit_reached(const struct listener *l,
				 const union address *address)
{
	int same = 0;

	for (int i = 0; i < l->count; i++)
		same += address_same_host(&l->recorders[i].address, address);
	if (same >= MAX_RECORDERS_PER_HOST)
		return "its host has too many connections";
	return l->count == MAX_RECORDERS ? "there are too many recorders" :
					   NULL;
}

static void accept_recorder(struct listener *l)
{
	union address address;
	int fd = address_accept(l->fd, &address);
	pid_t self = getpid(), pid;
	const char *refusal;

	if (fd < 0) {
		/* Out of descriptors or memory, poll() would spin. */
		usleep(ACCEPT_RETRY_US);
		return;
	}
	refusal = limit_reached(l, &address);
	pid = refusal ? -1 : fork();
	if (!pid)
		serve(l, self, fd, &address);
	if (pid < 0)
		report_recorder(l, &address, "turned away",
				refusal ?: strerror(errno));
	else
		l->recorders[l->count++] = (struct recorder){ pid, address };
	close(fd);
}

static void reap(struct listener *l, int flags)
{
	for (int i = l->count - 1; i >= 0; i--) {
		struct recorder *recorder = &l->recorders[i];
		int status = 0;

		if (!waitpid(recorder->pid, &status, flags))
			continue;
		if (WIFSIGNALED(status) &&
		    !sigismember(&l->setup.stop_signals, WTERMSIG(status)))
			report_recorder(
				l, &recorder->address,
				"its process died, and left parts for 'sonde trace restore'",
				strsignal(WTERMSIG(status)));
		*recorder = l->recorders[--l->count];
	}
}

static void run(struct listener *l)
{
	struct pollfd polls[] = { { l->setup.stop_fd, POLLIN, 0 },
				  { l->sigchld_fd, POLLIN, 0 },
				  { l->fd, POLLIN, 0 } };
	struct signalfd_siginfo info;

	while (!polls[0].revents) {
		if (poll(polls, ARRAY_SIZE(polls), -1) < 0)
			continue;
		if (polls[1].revents &&
		    read(l->sigchld_fd, &info, sizeof(info)) > 0)
			reap(l, WNOHANG);
		if (polls[2].revents)
			accept_recorder(l);
	}
	close(l->fd);
	for (int i = 0; i < l->count; i++)
		kill(l->recorders[i].pid, SIGTERM);
	reap(l, 0);
}

int trace_listen(struct tool *tool, int argc, char **argv)
{
	struct listener l = { .tool = tool, .host = "127.0.0.1", .port = -1 };
	struct command_line line = options_parse(tool, &syntax, &l, argc, argv);

	if (line.done)
		return line.status;
	if (check_options(&l) || catch_signals(&l) || open_port(&l))
		return -1;
	run(&l);
	return 0;
}
