// SPDX-License-Identifier: GPL-2.0
/*
 * The table of mapped files: their numbers, their references, and opening them
 * for the tool.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/hash.h>

#include "compat/compat.h"
#include "runtime/mappings/files.h"

#define FIRST_FILE (SONDE_FILE_VDSO + 1)

size_t sonde_files_bytes(u32 capacity)
{
	return (FIRST_FILE + capacity) * sizeof(struct sonde_file) +
	       (sizeof(u32) << order_base_2(capacity + 1));
}

/* A reference to an entry's file, or NULL. */
static struct file *hold(struct sonde_files *files, u32 number)
{
	struct file *file = NULL;

	raw_spin_lock_irq(&files->lock);
	if (number >= FIRST_FILE && number <= files->highest)
		file = files->files[number].file;
	if (file)
		get_file(file);
	raw_spin_unlock_irq(&files->lock);
	return file;
}

static void swap_for_path(struct sonde_files *files, u32 number,
			  struct file *theirs)
{
	struct file *ours =
		dentry_open(file_user_path(theirs), O_PATH, current_cred());

	if (IS_ERR(ours))
		return;
	raw_spin_lock_irq(&files->lock);
	if (files->files[number].file == theirs)
		swap(files->files[number].file, ours);
	raw_spin_unlock_irq(&files->lock);
	fput(ours);
}

static void reopen_files(struct work_struct *work)
{
	struct sonde_files *files =
		container_of(work, struct sonde_files, reopen_work);
	u32 number;

	for (number = FIRST_FILE; number <= data_race(files->highest);
	     number++) {
		struct file *file = hold(files, number);

		if (!file)
			continue;
		if (!(file->f_mode & FMODE_PATH))
			swap_for_path(files, number, file);
		fput(file);
		cond_resched();
	}
}

void sonde_files_init(struct sonde_files *files, u32 capacity, void *memory)
{
	raw_spin_lock_init(&files->lock);
	mutex_init(&files->pool_lock);
	INIT_WORK(&files->reopen_work, reopen_files);
	files->files = memory;
	files->buckets = (u32 *)(files->files + FIRST_FILE + capacity);
	files->bucket_bits = order_base_2(capacity + 1);
	files->capacity = min_t(u32, FIRST_FILE + capacity, SONDE_MAX_FILES);
	files->highest = SONDE_FILE_VDSO;
	files->files[SONDE_FILE_VDSO].numbered = true;
}

void sonde_files_destroy(struct sonde_files *files)
{
	u32 i;

	cancel_work_sync(&files->reopen_work);
	for (i = FIRST_FILE; i <= files->highest; i++)
		if (files->files[i].file)
			fput(files->files[i].file);
}

static struct sonde_file_key key_of(const struct inode *inode)
{
	struct timespec64 modified = inode_get_mtime(inode);

	return (struct sonde_file_key){
		.inode = inode->i_ino,
		.size = i_size_read(inode),
		.modified = timespec64_to_ns(&modified),
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
	};
}

static u32 *bucket_of(struct sonde_files *files,
		      const struct sonde_file_key *key)
{
	return &files->buckets[hash_64(key->inode, files->bucket_bits)];
}

static u32 add(struct sonde_files *files, const struct sonde_file_key *key)
{
	u32 *bucket = bucket_of(files, key);
	u32 number = files->free;

	if (number)
		files->free = files->files[number].chain;
	else if (files->highest + 1 < files->capacity)
		number = ++files->highest;
	else
		return 0;
	files->files[number] =
		(struct sonde_file){ .key = *key, .chain = *bucket };
	*bucket = number;
	return number;
}

static u32 find_or_add(struct sonde_files *files, const struct inode *inode)
{
	struct sonde_file_key key = key_of(inode);
	u32 number = *bucket_of(files, &key);

	lockdep_assert_held(&files->lock);
	while (number && memcmp(&files->files[number].key, &key, sizeof(key)))
		number = files->files[number].chain;
	return number ?: add(files, &key);
}

static u32 get_locked(struct sonde_files *files, struct file *file, u32 pid)
{
	u32 number = find_or_add(files, file_inode(file));
	struct sonde_file *entry = &files->files[number];

	if (!number)
		return 0;
	if (!entry->file && !entry->opened) {
		entry->file = get_file(file);
		entry->pid = pid;
		/*
		 * Unbound, since a real-time task may never let this CPU's
		 * worker run.
		 */
		queue_work(system_dfl_wq, &files->reopen_work);
		if (!entry->cfi && !entry->requested)
			sonde_files_announce(files);
	}
	entry->mappings++;
	return number;
}

u32 sonde_files_get(struct sonde_files *files, struct file *file, u32 pid)
{
	unsigned long flags;
	u32 number;

	raw_spin_lock_irqsave(&files->lock, flags);
	number = get_locked(files, file, pid);
	raw_spin_unlock_irqrestore(&files->lock, flags);
	return number;
}

static void let_go(struct sonde_file *entry)
{
	if (entry->file)
		fput(entry->file);
	entry->file = NULL;
}

static void put_locked(struct sonde_files *files, u32 number)
{
	struct sonde_file *entry = &files->files[number];
	u32 *at;

	lockdep_assert_held(&files->lock);
	if (--entry->mappings)
		return;
	/*
	 * Pairs with mark_seen(): either we see its mark, or it sees that the
	 * mapping is gone.
	 */
	smp_mb();
	if (READ_ONCE(entry->seen))
		return;
	let_go(entry);
	if (entry->numbered)
		return;
	for (at = bucket_of(files, &entry->key); *at != number;)
		at = &files->files[*at].chain;
	*at = entry->chain;
	entry->chain = files->free;
	files->free = number;
}

void sonde_files_put(struct sonde_files *files, u32 number)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&files->lock, flags);
	put_locked(files, number);
	raw_spin_unlock_irqrestore(&files->lock, flags);
}

static struct file *reopen(struct file *file, const struct sonde_file_key *key)
{
	const struct path *path = file_user_path(file);
	struct sonde_file_key now = key_of(d_real_inode(path->dentry));
	int err;

	if (memcmp(&now, key, sizeof(now)))
		return ERR_PTR(-ESTALE);
	/*
	 * With the next call's O_NONBLOCK, this keeps a FUSE mount or a lease
	 * from stalling the tool.
	 */
	err = path_permission(path, MAY_READ);
	if (err)
		return ERR_PTR(err);
	return dentry_open(path, O_RDONLY | O_LARGEFILE | O_NONBLOCK,
			   current_cred());
}

/* Keeps a number from ever being reused. False if it has no file. */
static bool fix_number(struct sonde_files *files, u32 number)
{
	bool known;

	raw_spin_lock_irq(&files->lock);
	known = number >= FIRST_FILE && number <= files->highest &&
		files->files[number].file;
	if (known)
		files->files[number].numbered = true;
	raw_spin_unlock_irq(&files->lock);
	return known;
}

int sonde_files_open(struct sonde_files *files, struct sonde_file_query *query)
{
	u32 number = query->file;
	struct file *held, *file;

	if ((query->flags & ~SONDE_FILE_KEEP) || query->zero)
		return -EINVAL;
	held = fix_number(files, number) ? hold(files, number) : NULL;
	if (!held)
		return -ENOENT;
	file = reopen(held, &files->files[number].key);
	fput(held);
	if (IS_ERR(file))
		return PTR_ERR(file);
	query->fd = get_unused_fd_flags(O_CLOEXEC);
	if (query->fd < 0) {
		fput(file);
		return query->fd;
	}
	fd_install(query->fd, file);
	if (query->flags & SONDE_FILE_KEEP)
		return 0;
	raw_spin_lock_irq(&files->lock);
	files->files[number].opened = true;
	let_go(&files->files[number]);
	raw_spin_unlock_irq(&files->lock);
	return 0;
}

int sonde_files_number(struct sonde_files *files,
		       struct sonde_file_query *query)
{
	struct inode *inode;
	struct file *file;

	if (query->flags || query->zero)
		return -EINVAL;
	file = fget(query->fd);
	if (!file)
		return -EBADF;
	if (!S_ISREG(file_inode(file)->i_mode)) {
		fput(file);
		return -EINVAL;
	}
	inode = d_real_inode(file->f_path.dentry);
	raw_spin_lock_irq(&files->lock);
	query->file = find_or_add(files, inode);
	if (query->file)
		files->files[query->file].numbered = true;
	raw_spin_unlock_irq(&files->lock);
	fput(file);
	return query->file ? 0 : -ENOSPC;
}
