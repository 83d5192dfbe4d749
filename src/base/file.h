/* Files, by UTF-8 path on every platform. Errors name the path and the system's cause.
 *
 * A file that is written replaces the old one whole or not at all: the bytes go to a temporary file
 * beside it, which is synced and renamed. On POSIX systems that has the old one's owner and
 * permissions. A device, a pipe or an open descriptor such as /dev/stdout is written directly. */
#ifndef CDR_FILE_H
#define CDR_FILE_H

#include "base/error.h"

#include <cadre/type.h>

typedef struct cdr_file cdr_file;

/* Opens a file for reading. `allocator` and `path` outlive it, here and below. */
cadre_status cdr_file_open(const cadre_allocator *allocator, const char *path, cdr_file **file,
    cadre_error *error);

/* Gives fewer than `size` bytes only at the end of the file or after a failure. */
size_t cdr_file_read(cdr_file *file, void *bytes, size_t size);

/* The size that a file had when it was opened for reading; 0 if it has none, like a pipe. */
uint64_t cdr_file_size(const cdr_file *file);

/* Starts the replacement of `path`. cdr_file_finish must follow. */
cadre_status cdr_file_create(const cadre_allocator *allocator, const char *path, cdr_file **file,
    cadre_error *error);

/* cdr_file_read as a callback. */
cadre_reader cdr_file_reader(cdr_file *file);

/* Buffered. It keeps the first failure for cdr_file_finish, so its result may be ignored. */
cadre_writer cdr_file_writer(cdr_file *file);

/* The first failure of a read or a write, or CADRE_OK. */
cadre_status cdr_file_status(const cdr_file *file, cadre_error *error);

/* Closes a file, and puts it in place of the old one if `status`, that of writing it, is CADRE_OK.
 * A failure of the file itself replaces `status` and its message, since it names the cause. */
cadre_status cdr_file_finish(cdr_file *file, cadre_status status, cadre_error *error);

/* Closes a file and discards what was written to it. NULL is accepted. */
void cdr_file_close(cdr_file *file);

#endif
