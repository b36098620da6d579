// SPDX-License-Identifier: GPL-2.0
/* Chores with files and devices, which fixture.bash has made. */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/uinput.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "activity.h"

#define DATA "/run/disk/data.zip"

static char buffer[4 * PAGE] __attribute__((aligned(PAGE)));

/* Older scripts watch open(2), which the C library no longer calls. */
static int open_file(const char *path, int flags)
{
	return (int)must(syscall(SYS_open, path, flags, 0644), path);
}

/* 10 opens, 80 writes of 320 KB in all, and 40 reads of 80 KB. */
static void files(void)
{
	for (int i = 0; i < 10; i++) {
		int fd = open_file(DATA, O_RDWR);

		for (int j = 0; j < 8; j++)
			must(write(fd, buffer, PAGE), "write");
		lseek(fd, 0, SEEK_SET);
		for (int j = 0; j < 4; j++)
			must(read(fd, buffer, PAGE / 2), "read");
		close(fd);
	}
}

static void modes(void)
{
	must(chmod(DATA, 0640), "chmod");
	must(utimensat(AT_FDCWD, DATA, NULL, 0), "utimensat");
	must(chmod(DATA, 0604), "chmod");
}

static void fill(void)
{
	int fd = open_file("/run/disk", O_TMPFILE | O_WRONLY);

	while (write(fd, buffer, sizeof(buffer)) > 0)
		;
	close(fd);
}

/* 12 writes of 4 KB from the first sector on, and then 7 reads of 16 KB. */
static void blocks(void)
{
	int fd = open_file("/dev/nullb0", O_RDWR | O_DIRECT);

	for (int i = 0; i < 12; i++)
		must(write(fd, buffer, PAGE), "write");
	for (int i = 0; i < 7; i++)
		must(read(fd, buffer, 4 * PAGE), "read");
	close(fd);
}

/* The write has to reach the disk, so io_submit(2) sleeps. */
static void aio(void)
{
	struct iovec parts[] = { { buffer, 100 }, { buffer + 100, 200 } };
	int fd = open_file(DATA, O_RDWR | O_SYNC);
	struct iocb out = { .aio_lio_opcode = IOCB_CMD_PWRITE,
			    .aio_fildes = fd,
			    .aio_buf = (long)buffer,
			    .aio_nbytes = 512,
			    .aio_offset = 1024 };
	struct iocb in = { .aio_lio_opcode = IOCB_CMD_PREADV,
			   .aio_fildes = fd,
			   .aio_buf = (long)parts,
			   .aio_nbytes = ARRAY_SIZE(parts) };
	struct iocb *both[] = { &out, &in };
	aio_context_t context = 0;

	must(syscall(SYS_io_setup, 2, &context), "io_setup");
	must(syscall(SYS_io_submit, context, 2, both), "io_submit");
	record_truth("fd", fd);
	record_truth("address", (long)buffer);
}

static void ioctls(void)
{
	int ends[2], waiting;

	must(pipe(ends), "pipe");
	for (int i = 0; i < 13; i++)
		must(ioctl(ends[0], FIONREAD, &waiting), "ioctl");
}

/* Sleeps with all of its 16 descriptors in use. */
static void descriptors(void)
{
	struct rlimit limit = { 16, 16 };

	must(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
	while (dup(0) >= 0)
		;
	nap(50);
	close(15);
}

/* Types "a" and Enter on a keyboard of its own. */
static void keys(void)
{
	static const struct input_event strokes[] = {
		{ .type = EV_KEY, .code = KEY_A, .value = 1 },
		{ .type = EV_KEY, .code = KEY_A },
		{ .type = EV_KEY, .code = KEY_ENTER, .value = 1 },
		{ .type = EV_KEY, .code = KEY_ENTER },
		{ .type = EV_SYN },
	};
	struct uinput_setup setup = { .name = "activity" };
	int fd = open_file("/dev/uinput", O_WRONLY);

	must(ioctl(fd, UI_SET_EVBIT, EV_KEY), "UI_SET_EVBIT");
	must(ioctl(fd, UI_SET_KEYBIT, KEY_A), "UI_SET_KEYBIT");
	must(ioctl(fd, UI_SET_KEYBIT, KEY_ENTER), "UI_SET_KEYBIT");
	must(ioctl(fd, UI_DEV_SETUP, &setup), "UI_DEV_SETUP");
	must(ioctl(fd, UI_DEV_CREATE), "UI_DEV_CREATE");
	must(write(fd, strokes, sizeof(strokes)), "write");
	close(fd);
}

const struct activity io_activities[] = {
	{ "files", files },
	{ "modes", modes },
	{ "fill", fill },
	{ "blocks", blocks },
	{ "aio", aio },
	{ "ioctls", ioctls },
	{ "descriptors", descriptors },
	{ "keys", keys },
	{},
};
