/* SPDX-License-Identifier: GPL-2.0 */
/* Files. The shared library's dentry.stp works out their paths. */

typedef struct fileinfo {
	string fi_name, fi_dirname, fi_pathname;
	offset_t fi_offset;
	string fi_fs, fi_mount;
	int fi_oflags;
} fileinfo_t;

string d_path(struct path *path) { return fullpath_struct_path(path); }

/* A thread that is exiting has neither. */
inline string cwd = task_cwd_path(curthread) ? fullpath_struct_path(task_cwd_path(curthread)) : "<none>";
inline string root = __task_root(curthread) ? __root_path(curthread) : "<none>";

translator fileinfo_t < struct file *file > {
	fi_name = file ? __file_basename(file) : "<none>";
	fi_dirname = __file_has_path(file) ? __file_dirname(file) : "<none>";
	fi_pathname = file ? fullpath_struct_file(curthread, file) : "<none>";
	fi_offset = file ? file->f_pos : -1;
	fi_fs = file ? __fs_name(file->f_path.dentry->d_sb) : "<none>";
	fi_mount = __file_has_path(file) ? __file_mount_point(file) : "<none>";
	fi_oflags = file ? file->f_flags : 0;
};

inline fileinfo_t fds[int fd] = xlate < fileinfo_t > ((struct file *)task_fd_lookup(curthread, fd));
