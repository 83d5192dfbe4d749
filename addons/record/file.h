/* A file that is read and written at offsets, in place. Unlike a save's, it grows as it is used.
 * Nothing is buffered, so what was written outlasts the program, and a reader sees it at once. */
#ifndef CADRE_RECORD_FILE_H
#define CADRE_RECORD_FILE_H

#include "common/bytes.h"

typedef struct rec_file {
    int descriptor;
    bool open;
    byte_buffer path; /* for messages */
} rec_file;

/* For reading. rec_file_close follows this and the next, even after a failure. */
cadre_status rec_file_open(rec_file *file, const cadre_allocator *allocator, const char *path,
    cadre_error *error);

/* Replaces the file with what `fill` writes, whole or not at all, and opens it for both. */
cadre_status rec_file_create(rec_file *file, const cadre_allocator *allocator, const char *path,
    cadre_status (*fill)(void *context, const cadre_writer *writer, cadre_error *error),
    void *context, cadre_error *error);

/* Whether it is open, and `path` leads to it. */
bool rec_file_is_at(const rec_file *file, const char *path);

/* Some file systems report a failed write only here. A zeroed file is accepted. */
cadre_status rec_file_close(rec_file *file, cadre_error *error);

cadre_status rec_file_size(const rec_file *file, uint64_t *size, cadre_error *error);

/* Fails if the file ends before `size` bytes. */
cadre_status rec_file_read(const rec_file *file, uint64_t offset, void *bytes, size_t size,
    cadre_error *error);

cadre_status rec_file_write(const rec_file *file, uint64_t offset, const void *bytes, size_t size,
    cadre_error *error);

cadre_status rec_file_truncate(const rec_file *file, uint64_t size, cadre_error *error);

#endif
