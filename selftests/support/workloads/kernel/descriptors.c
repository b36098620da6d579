// SPDX-License-Identifier: GPL-2.0
/*
 * Opens every kind of file, in a mount namespace of its own. For each descriptor
 * it prints the link in /proc/self/fd and calls getsid() with the number. It does
 * that three times: as it is, in a chroot, and after pivot_root().
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <linux/dma-buf.h>
#include <linux/io_uring.h>
#include <linux/udmabuf.h>
#include <mqueue.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define MOST_FDS 128
#define CHECK(call) check(call, #call)

static int check(long result, const char *what)
{
	return (int)must(result, what);
}

static int look_at(const char *path)
{
	return check(open(path, O_PATH | O_NOFOLLOW), path);
}

static int create(const char *path)
{
	return check(open(path, O_CREAT | O_RDWR, 0600), path);
}

static void folder(const char *path)
{
	must(mkdir(path, 0700), path);
}

static void bind_mount(const char *from, const char *to)
{
	must(mount(from, to, NULL, MS_BIND, NULL), to);
}

static void open_namespaces(void)
{
	static const char *const kinds[] = {
		"cgroup",	    "ipc",  "mnt",  "net", "pid",
		"pid_for_children", "time", "user", "uts"
	};
	char path[64];

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		snprintf(path, sizeof(path), "/proc/self/ns/%s", kinds[i]);
		must(open(path, O_RDONLY), path);
	}
	/* As "ip netns add" does. */
	create("netns");
	bind_mount("/proc/self/ns/net", "netns");
	look_at("netns");
}

/* Not every kernel has this device. */
static void open_dma_buffers(void)
{
	struct udmabuf_create request = { .size = getpagesize() };
	int device = open("/dev/udmabuf", O_RDWR), named;

	if (device < 0)
		return;
	request.memfd = CHECK(memfd_create("pixels", MFD_ALLOW_SEALING));
	CHECK(ftruncate(request.memfd, request.size));
	CHECK(fcntl(request.memfd, F_ADD_SEALS, F_SEAL_SHRINK));
	CHECK(ioctl(device, UDMABUF_CREATE, &request));
	named = CHECK(ioctl(device, UDMABUF_CREATE, &request));
	CHECK(ioctl(named, DMA_BUF_SET_NAME, "frame"));
}

static void open_pathless_files(void)
{
	struct io_uring_params ring = {};
	sigset_t none;
	int ends[2];

	sigemptyset(&none);
	CHECK(pipe(ends));
	CHECK(socket(AF_UNIX, SOCK_STREAM, 0));
	CHECK(eventfd(0, 0));
	CHECK(epoll_create1(0));
	CHECK(inotify_init());
	CHECK(signalfd(-1, &none, 0));
	CHECK(timerfd_create(CLOCK_MONOTONIC, 0));
	CHECK(syscall(SYS_pidfd_open, getpid(), 0));
	CHECK(syscall(SYS_fsopen, "tmpfs", 0));
	CHECK(memfd_create("a/name", 0));
	CHECK(mq_open("/queue", O_CREAT | O_RDWR, 0600, NULL));
	CHECK(mq_unlink("/queue"));
	/* A kernel may have these turned off. */
	syscall(SYS_io_uring_setup, 1, &ring);
	syscall(SYS_userfaultfd, 0);
	syscall(SYS_memfd_secret, 0);
	open_dma_buffers();
}

static void open_plain_and_deleted_files(void)
{
	look_at("/");
	look_at("/dev/null");
	look_at("/proc/self/status");
	CHECK(symlink("nowhere", "link"));
	look_at("link");
	CHECK(mkfifo("fifo", 0600));
	look_at("fifo");
	folder("gone");
	look_at("gone");
	create("gone/file");
	CHECK(unlink("gone/file"));
	CHECK(rmdir("gone"));
	create("replaced");
	create("renamed");
	CHECK(rename("renamed", "replaced"));
	CHECK(open(".", O_TMPFILE | O_RDWR, 0600));
}

static void open_through_mounts(void)
{
	folder("source");
	folder("source/moved");
	folder("bound");
	bind_mount("source", "bound");
	look_at("bound");
	create("bound/file");
	create("bound/moved/file");
	CHECK(rename("source/moved", "outside"));

	create("hosts");
	bind_mount("source/file", "hosts");
	look_at("hosts");

	folder("detached");
	CHECK(mount("none", "detached", "tmpfs", 0, NULL));
	create("detached/file");
	CHECK(umount2("detached", MNT_DETACH));

	folder("upper");
	folder("work");
	folder("root");
	CHECK(mount("none", "root", "overlay", 0,
		    "lowerdir=source,upperdir=upper,workdir=work"));
	CHECK(open("root/file", O_RDONLY));
	folder("root/jail");
	create("root/jail/file");
}

/* Opens a folder whose path is nearly as long as a path can be. */
static void open_nested(size_t name_length)
{
	int top = look_at(".");
	char name[NAME_MAX + 1] = "";

	for (size_t i = 0; i < (PATH_MAX - 200) / (name_length + 1); i++) {
		memset(name, 'a' + (int)(i % 26), name_length);
		folder(name);
		CHECK(chdir(name));
	}
	look_at(".");
	CHECK(fchdir(top));
}

static void describe(int links)
{
	char name[16], path[PATH_MAX];

	for (int fd = 3; fd < MOST_FDS; fd++) {
		ssize_t length;

		snprintf(name, sizeof(name), "%d", fd);
		length = readlinkat(links, name, path, sizeof(path));
		if (length < 0 && errno == ENOENT)
			continue;
		printf("%.*s\n", check(length, name), path);
		syscall(SYS_getsid, fd);
	}
}

int main(void)
{
	int links, top;

	CHECK(unshare(CLONE_NEWNS));
	CHECK(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	CHECK(mount("none", "/mnt", "tmpfs", 0, NULL));
	CHECK(chdir("/mnt"));
	links = look_at("/proc/self/fd");
	top = look_at("/");
	open_namespaces();
	open_pathless_files();
	open_plain_and_deleted_files();
	open_through_mounts();
	open_nested(NAME_MAX);
	open_nested(1);
	describe(links);

	CHECK(chroot("root/jail"));
	describe(links);

	CHECK(fchdir(top));
	CHECK(chroot("."));
	CHECK(chdir("/mnt/root"));
	CHECK(syscall(SYS_pivot_root, ".", "."));
	CHECK(umount2(".", MNT_DETACH));
	describe(links);
	return 0;
}
