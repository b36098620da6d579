// SPDX-License-Identifier: GPL-2.0
/* /dev/sonde: its ioctls, poll and mmap, as uapi/sonde.h specifies them. */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "compat/compat.h"
#include "runtime/cpu_block.h"
#include "runtime/mappings/mappings.h"
#include "session/session.h"

#define STATE(name) BIT(SONDE_STATE_##name)
#define ANY_STATE (~0u)
#define ONCE_LOADED (ANY_STATE & ~STATE(NEW))
#define UNDER_WAY (STATE(RUNNING) | STATE(STOPPED))

static int query_info(struct sonde_session *session, void *info)
{
	sonde_get_info(info);
	((struct sonde_info *)info)->unprivileged = !session->owner.admin;
	return 0;
}

static const struct file_operations sonde_fops;

static int join(struct sonde_session *viewer, void *data)
{
	const struct sonde_join *request = data;
	struct sonde_session *session;
	struct file *file;
	int fd, err = 0;

	if ((request->flags & ~SONDE_JOIN_READ) || request->zero)
		return -EINVAL;
	session = sonde_registry_get(&viewer->owner, request->id, request->id);
	if (!session)
		return -ENOENT;
	file = anon_inode_getfile("[sonde]", &sonde_fops, session, O_RDWR);
	if (IS_ERR(file)) {
		sonde_session_put(session);
		return PTR_ERR(file);
	}
	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd >= 0 && (request->flags & SONDE_JOIN_READ))
		err = sonde_session_become_reader(session, file);
	if (err) {
		put_unused_fd(fd);
		fd = err;
	}
	if (fd < 0)
		fput(file);
	else
		fd_install(fd, file);
	return fd;
}

#define EXPLAINS BIT(0) /* its argument is copied out on failure too */
#define READER BIT(1) /* only the session's reader may call it */
#define LOCKED BIT(2) /* it runs under the session's lock */

static const struct command {
	unsigned int number;
	u32 states;
	int (*run)(struct sonde_session *session, void *argument);
	u32 flags;
} commands[] = {
#define COMMAND(name, ...) \
	[_IOC_NR(SONDE_IOC_##name)] = { SONDE_IOC_##name, __VA_ARGS__ }
	COMMAND(INFO, ANY_STATE, query_info),
	COMMAND(LOAD, STATE(NEW), sonde_session_load, LOCKED | EXPLAINS),
	COMMAND(START, STATE(LOADED), sonde_session_start,
		LOCKED | EXPLAINS | READER),
	COMMAND(STOP, UNDER_WAY | STATE(FINISHED), sonde_session_stop),
	COMMAND(FINISH, UNDER_WAY, sonde_session_finish, READER),
	COMMAND(STATUS, ANY_STATE, sonde_query_status),
	COMMAND(ERROR, ONCE_LOADED, sonde_query_error, LOCKED | READER),
	COMMAND(PROBES, ONCE_LOADED, sonde_query_probes),
	COMMAND(ARRAY, ONCE_LOADED, sonde_query_array),
	COMMAND(FILE, ONCE_LOADED, sonde_query_file),
	COMMAND(FILE_NUMBER, ONCE_LOADED, sonde_query_file_number, LOCKED),
	COMMAND(UNWIND_REQUEST, ONCE_LOADED, sonde_query_unwind_request,
		LOCKED),
	COMMAND(UNWIND, ONCE_LOADED, sonde_add_unwind_table),
	COMMAND(LIST, STATE(NEW), sonde_registry_list),
	COMMAND(JOIN, STATE(NEW), join),
	COMMAND(STOP_ALL, STATE(NEW), sonde_session_stop_all),
	COMMAND(FORGET, ONCE_LOADED, sonde_session_forget),
	COMMAND(METADATA, ONCE_LOADED, sonde_query_metadata),
	COMMAND(GLOBALS, ONCE_LOADED, sonde_query_globals),
#undef COMMAND
};

/* The size in the number is ignored, since the structures can grow. */
static const struct command *find_command(unsigned int number)
{
	const struct command *command;

	if (_IOC_NR(number) >= ARRAY_SIZE(commands))
		return NULL;
	command = &commands[array_index_nospec(_IOC_NR(number),
					       ARRAY_SIZE(commands))];
	if (!command->run || ((number ^ command->number) & ~IOCSIZE_MASK))
		return NULL;
	return command;
}

static int run_command(struct file *file, const struct command *command,
		       void *argument)
{
	struct sonde_session *session = file->private_data;
	bool locked = command->flags & LOCKED;
	int result = -EBADFD;

	if ((command->flags & READER) && READ_ONCE(session->reader) != file)
		return -EACCES;
	if (locked && mutex_lock_killable(&session->lock))
		return -EINTR;
	if (command->states & BIT(sonde_session_state(session)))
		result = command->run(session, argument);
	if (locked)
		mutex_unlock(&session->lock);
	return result;
}

static bool may_use(struct file *file)
{
	struct sonde_session *session = file->private_data;

	return sonde_caller_may_use(&session->owner);
}

static long sonde_ioctl(struct file *file, unsigned int number,
			unsigned long address)
{
	const struct command *command = find_command(number);
	size_t theirs = _IOC_SIZE(number), ours;
	void __user *user = (void __user *)address;
	void *argument;
	int err = 0;

	if (!command)
		return -ENOTTY;
	if (!may_use(file))
		return -EPERM;
	ours = _IOC_SIZE(command->number);
	argument = kzalloc(max(ours, theirs), GFP_KERNEL);
	if (!argument)
		return -ENOMEM;
	if (number & IOC_IN)
		err = copy_struct_from_user(argument, ours, user, theirs);
	/*
	 * Test the buffer first, so that a bad one does not consume an error or
	 * a file.
	 */
	if (!err && (number & IOC_OUT) && copy_to_user(user, argument, theirs))
		err = -EFAULT;
	if (err)
		goto out;
	err = run_command(file, command, argument);
	if ((number & IOC_OUT) && (!err || (command->flags & EXPLAINS)) &&
	    copy_to_user(user, argument, theirs))
		err = -EFAULT;
out:
	kfree(argument);
	return err;
}

static __poll_t sonde_poll(struct file *file, poll_table *table)
{
	struct sonde_session *session = file->private_data;
	struct sonde_ring *ring;
	struct sonde_run *run;
	__poll_t events = 0;
	u32 i;

	poll_wait(file, &session->waiters, table);
	run = sonde_session_run(session);
	if (!run)
		return 0;
	if (READ_ONCE(run->store.stop_cause))
		events |= EPOLLHUP;
	if (run->mappings &&
	    READ_ONCE(sonde_files_of(run->mappings)->has_requests))
		events |= EPOLLPRI;
	for (i = 0; (ring = sonde_ring_at(run, i)); i++)
		if (sonde_ring_used(ring) >= sonde_wake_level(run, ring))
			return events | EPOLLIN | EPOLLRDNORM;
	return events;
}

static int sonde_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct sonde_session *session = file->private_data;
	struct sonde_run *run = sonde_session_run(session);
	unsigned long per_ring = SONDE_RING_OFFSET(1) >> PAGE_SHIFT;
	unsigned long size = vma->vm_end - vma->vm_start, at;
	struct sonde_ring *ring;
	int err = 0;

	if (!may_use(file))
		return -EPERM;
	if (!run)
		return -EBADFD;
	if (READ_ONCE(session->reader) != file)
		return -EACCES;
	ring = sonde_ring_at(run, vma->vm_pgoff / per_ring);
	if (!ring || vma->vm_pgoff % per_ring ||
	    size != PAGE_SIZE + ring->size || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	/* A child that inherited the mapping would keep the session alive. */
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	/*
	 * Map by PFN, so that the reader cannot pin a page and write to it
	 * later, when the session has another reader.
	 */
	for (at = 0; !err && at < size; at += PAGE_SIZE) {
		err = remap_pfn_range(vma, vma->vm_start + at,
				      vmalloc_to_pfn((void *)ring->header + at),
				      PAGE_SIZE, vma->vm_page_prot);
		cond_resched();
	}
	return err;
}

static int sonde_open(struct inode *inode, struct file *file)
{
	struct sonde_session *session = sonde_session_create(file);

	if (IS_ERR(session))
		return PTR_ERR(session);
	file->private_data = session;
	return nonseekable_open(inode, file);
}

static int sonde_release(struct inode *inode, struct file *file)
{
	struct sonde_session *session = file->private_data;

	if (READ_ONCE(session->reader) == file)
		sonde_session_release_reader(session);
	sonde_session_put(session);
	return 0;
}

static const struct file_operations sonde_fops = {
	.owner = THIS_MODULE,
	.open = sonde_open,
	.release = sonde_release,
	.unlocked_ioctl = sonde_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.poll = sonde_poll,
	.mmap = sonde_mmap,
};

static struct miscdevice sonde_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "sonde",
	.mode = 0600,
	.fops = &sonde_fops,
};

int __init sonde_device_init(void)
{
	return misc_register(&sonde_device);
}

void sonde_device_exit(void)
{
	misc_deregister(&sonde_device);
}
