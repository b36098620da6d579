// SPDX-License-Identifier: GPL-2.0
/* Files' unwind tables: asking the tool for them, and taking them in. */
#include <linux/uaccess.h>

#include "runtime/mappings/files.h"
#include "store/cfi.h"

#define MAX_RULES (1 << 16)

void sonde_files_announce(struct sonde_files *files)
{
	/* The xchg() orders this after the change that the request is about. */
	if (files->pool_bytes && !xchg(&files->has_requests, true))
		irq_work_queue(files->wake);
}

const struct sonde_cfi *sonde_files_table(struct sonde_files *files, u32 number)
{
	struct sonde_file *entry = &files->files[number];
	/* Pairs with the release in add_table(). */
	const struct sonde_cfi *cfi = smp_load_acquire(&entry->cfi);

	if (unlikely(!cfi) && !READ_ONCE(entry->needed)) {
		WRITE_ONCE(entry->needed, true);
		sonde_files_announce(files);
	}
	return cfi;
}

static bool take_request(struct sonde_files *files, u32 number, bool needed,
			 struct sonde_unwind_request *request)
{
	struct sonde_file *entry = &files->files[number];
	enum sonde_requested requested = needed ? SONDE_REQUESTED_NEEDED :
						  SONDE_REQUESTED_MAPPED;
	bool is_wanted;

	if (data_race(entry->cfi || entry->requested >= requested) ||
	    (needed && !READ_ONCE(entry->needed)))
		return false;
	raw_spin_lock_irq(&files->lock);
	is_wanted = entry->file || (needed && number == SONDE_FILE_VDSO);
	if (is_wanted) {
		entry->requested = requested;
		*request = (struct sonde_unwind_request){ number, needed,
							  entry->pid };
	}
	raw_spin_unlock_irq(&files->lock);
	return is_wanted;
}

int sonde_files_next_request(struct sonde_files *files,
			     struct sonde_unwind_request *request)
{
	int needed;
	u32 number;

	if (!xchg(&files->has_requests, false))
		return -ENOENT;
	for (needed = 1; needed >= 0; needed--) {
		for (number = SONDE_FILE_VDSO;
		     number <= data_race(files->highest); number++) {
			if (take_request(files, number, needed, request)) {
				/* There may be more. */
				WRITE_ONCE(files->has_requests, true);
				return 0;
			}
		}
		cond_resched();
	}
	return -ENOENT;
}

static bool copy_part(void *to, u64 from, size_t count, size_t size)
{
	return !copy_from_user(to, u64_to_user_ptr(from), count * size);
}

/* Handlers do not see the pool's free part until the table is published. */
static const struct sonde_cfi *fill(struct sonde_files *files,
				    const struct sonde_unwind_table *table)
{
	static const struct sonde_cfi empty;
	size_t bytes = SONDE_UNWIND_BYTES(table->row_count, table->rule_count);
	struct sonde_cfi *cfi = files->pool + files->pool_used;

	if (!bytes)
		return &empty;
	if (bytes > files->pool_bytes - files->pool_used)
		return ERR_PTR(-ENOSPC);
	cfi->row_count = table->row_count;
	cfi->rule_count = table->rule_count;
	if (!copy_part(cfi->rules, table->rules, cfi->rule_count,
		       sizeof(*cfi->rules)) ||
	    !copy_part(sonde_cfi_starts(cfi), table->starts, cfi->row_count,
		       sizeof(u32)) ||
	    !copy_part(sonde_cfi_choices(cfi), table->choices, cfi->row_count,
		       sizeof(u16)))
		return ERR_PTR(-EFAULT);
	if (!sonde_cfi_is_valid(cfi))
		return ERR_PTR(-EINVAL);
	files->pool_used += bytes;
	return cfi;
}

static int add_table(struct sonde_files *files, struct sonde_file *entry,
		     const struct sonde_unwind_table *table)
{
	const struct sonde_cfi *cfi;

	lockdep_assert_held(&files->pool_lock);
	if (entry->cfi)
		return -EEXIST;
	cfi = fill(files, table);
	if (IS_ERR(cfi))
		return PTR_ERR(cfi);
	smp_store_release(&entry->cfi, cfi);
	return 0;
}

int sonde_files_add_table(struct sonde_files *files,
			  const struct sonde_unwind_table *table)
{
	struct sonde_file *entry;
	int err;

	if (table->zero || table->rule_count > MAX_RULES)
		return -EINVAL;
	if (table->file > data_race(files->highest))
		return -ENOENT;
	/* Only ioctls set this, and then the entry is never reused. */
	entry = &files->files[table->file];
	if (!data_race(entry->numbered))
		return -ENOENT;
	if (mutex_lock_killable(&files->pool_lock))
		return -EINTR;
	err = add_table(files, entry, table);
	mutex_unlock(&files->pool_lock);
	return err;
}
