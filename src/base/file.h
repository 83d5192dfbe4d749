/* Files, by UTF-8 path on every platform. Errors name the path and the system's cause.
 *
 * A file that is written replaces the old one whole or not at all: the bytes go to a temporary file
 * beside it, which is synced and renamed. A device or a pipe is written directly. */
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

/* Starts the replacement of `path`. cdr_file_commit or cdr_file_close must follow. */
cadre_status cdr_file_create(const cadre_allocator *allocator, const char *path, cdr_file **file,
    cadre_error *error);

/* Buffered. The first failure is kept for cdr_file_commit, so the result may be ignored. */
bool cdr_file_write(cdr_file *file, const void *bytes, size_t size);

/* The two functions above, as callbacks. */
cadre_reader cdr_file_reader(cdr_file *file);
cadre_writer cdr_file_writer(cdr_file *file);

/* The first failure of a read or a write, or CADRE_OK. */
cadre_status cdr_file_status(const cdr_file *file, cadre_error *error);

/* Puts what was written in place of the old file, and closes the file even if that fails. */
cadre_status cdr_file_commit(cdr_file *file, cadre_error *error);

/* Closes a file and discards what was written to it. NULL is accepted. */
void cdr_file_close(cdr_file *file);

#endif
