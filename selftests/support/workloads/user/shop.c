// SPDX-License-Identifier: GPL-2.0
/*
 * The slow server of the tutorial. Its time goes into find_product(), which
 * price_basket() calls nine times for each call of show_page()'s. Each request
 * also does a little of all that the one-liners ask about. It runs until killed.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PRODUCTS 200000
#define PAGE 4096
#define APART __attribute__((noinline))

static volatile int products[PRODUCTS];

static APART int find_product(int wanted)
{
	int i = 0;

	while (i < PRODUCTS && products[i] != wanted)
		i++;
	return i;
}

static APART void price_basket(int request)
{
	for (int item = 0; item < 9; item++)
		products[0] = -find_product(request + item);
}

static APART void show_page(int request)
{
	products[0] = -find_product(request);
}

static APART void read_settings(void)
{
	int fd = (int)must(open("/dev/zero", O_RDONLY), "open");
	static char *volatile settings;

	settings = malloc(100);
	must(read(fd, settings, 100), "read");
	free(settings);
	close(fd);
	close(open("/etc/shop.conf", O_RDONLY));
}

static APART void send_reply(void)
{
	char *reply = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (reply == MAP_FAILED)
		err(1, "mmap");
	*reply = 1;
	munmap(reply, PAGE);
	raise(SIGURG);
	usleep(1000);
}

static APART void handle_request(int request)
{
	read_settings();
	show_page(request);
	price_basket(request);
	send_reply();
}

int main(void)
{
	for (int request = 1;; request = request % 1000 + 1)
		handle_request(request);
}
