// SPDX-License-Identifier: GPL-2.0
/*
 * @const("NAME"). There are no kernel headers to compile against, so it knows
 * the kernel's enumerators, and those macros that are part of its stable ABI.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/codes.h"
#include "host/kernel/kernel.h"
#include "lang/stap/parse/parser.h"
#include "object/btf.h"

/* clang-format off */
#define C(name) { #name, name }
static const struct {
	const char *name;
	int64_t value;
} constants[] = {
	C(AF_INET), C(AF_INET6), C(AF_NETLINK), C(AF_PACKET), C(AF_UNIX),
	C(AF_UNSPEC), C(AT_EMPTY_PATH), C(AT_FDCWD), C(AT_REMOVEDIR),
	C(AT_SYMLINK_NOFOLLOW), C(CLONE_FILES), C(CLONE_FS), C(CLONE_SIGHAND),
	C(CLONE_THREAD), C(CLONE_VFORK), C(CLONE_VM), C(MAP_ANONYMOUS),
	C(MAP_FIXED), C(MAP_HUGETLB), C(MAP_POPULATE), C(MAP_PRIVATE),
	C(MAP_SHARED), C(O_ACCMODE), C(O_APPEND), C(O_CLOEXEC), C(O_CREAT),
	C(O_DIRECT), C(O_DIRECTORY), C(O_DSYNC), C(O_EXCL), C(O_NOFOLLOW),
	C(O_NONBLOCK), C(O_PATH), C(O_RDONLY), C(O_RDWR), C(O_SYNC), C(O_TRUNC),
	C(O_WRONLY), C(POLLERR), C(POLLHUP), C(POLLIN), C(POLLOUT),
	C(PROT_EXEC), C(PROT_NONE), C(PROT_READ), C(PROT_WRITE), C(SEEK_CUR),
	C(SEEK_END), C(SEEK_SET), C(S_IFBLK), C(S_IFCHR), C(S_IFDIR),
	C(S_IFIFO), C(S_IFLNK), C(S_IFMT), C(S_IFREG), C(S_IFSOCK), C(S_ISGID),
	C(S_ISUID), C(SIGIO),
	{ "BITS_PER_LONG", 64 },
};
/* clang-format on */

static bool find_macro(const char *name, int64_t *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		*value = constants[i].value;
		if (!strcmp(name, constants[i].name))
			return true;
	}
	*value = getpagesize();
	if (!strcmp(name, "PAGE_SIZE"))
		return true;
	*value = __builtin_ctz(getpagesize());
	if (!strcmp(name, "PAGE_SHIFT"))
		return true;
	for (*value = 1; *value < ERRNO_COUNT; ++*value)
		if (*name && !strcmp(name, strerrorname_np((int)*value) ?: ""))
			return true;
	if (strncmp(name, "SIG", strlen("SIG")) != 0)
		return false;
	for (*value = 1; *value < SIGNAL_COUNT; ++*value)
		if (!strcmp(name + strlen("SIG"), sigabbrev_np((int)*value)))
			return true;
	return false;
}

static bool find_enumerator(struct parser *p, const struct node *name,
			    int64_t *value)
{
	struct types *types =
		kernel_types(p->options->env.points->kernel, "kernel");
	unsigned int values = types ? types_constant(types, name->text, value) :
				      0;

	if (values > 1)
		fail(p->failure, name->at, "write the constant's value",
		     "the kernel has several constants named '%s'", name->text);
	return values;
}

/* const: "@const" "(" STRING ")" */
struct node *parse_const(struct parser *p)
{
	struct node *node = start_node(p, NODE_NUMBER);
	const struct node *name;

	if (++p->constants > MAX_CONSTANTS)
		fail(p->failure, node->at, "keep the values in globals",
		     "a script can use @const() %d times at most",
		     MAX_CONSTANTS);
	p->token++;
	expect(p, "(");
	name = parse_constant(p, NODE_STRING);
	expect(p, ")");
	if (!strcmp(name->text, "HZ"))
		node->number = p->options->env.hz;
	else if (!find_macro(name->text, &node->number) &&
		 !find_enumerator(p, name, &node->number))
		fail(p->failure, name->at,
		     "write its value; sonde knows the kernel's enums, errors, signals and common flags of system calls",
		     "the constant '%s' is not known", name->text);
	return finish_node(p, node);
}
