/* What file.c needs of each operating system. */
#ifndef CDR_FILE_SYSTEM_H
#define CDR_FILE_SYSTEM_H

#include "base/error.h"
#include "base/memory.h"

/* The system's error number; 0 for success. */
typedef uint32_t cdr_os_code;
#define CDR_OS_NO_MEMORY UINT32_MAX
#define CDR_OS_FOREIGN_OWNER (UINT32_MAX - 1) /* a new file cannot have the old one's owner */

/* How many names are tried for a temporary file, and the most characters in one. */
#define CDR_OS_ATTEMPTS 1000
#define CDR_OS_NAME_SIZE 64

/* Zeroed but for its allocator, it is closed. */
typedef struct cdr_os_file {
    const cadre_allocator *allocator;
    bool open;
    int descriptor; /* POSIX */
    void *handle;   /* Win32 */
    /* Paths in the system's encoding, and the bytes allocated for each. */
    void *target, *temporary;
    size_t target_size, temporary_size;
    bool pending; /* the temporary file exists */
} cdr_os_file;

cdr_os_code cdr_os_open(cdr_os_file *file, const char *path, uint64_t *size);
cdr_os_code cdr_os_create(cdr_os_file *file, const char *path);

/* Each moves some of the bytes. A read gives none only at the end. */
cdr_os_code cdr_os_read(cdr_os_file *file, void *bytes, size_t size, size_t *moved);
cdr_os_code cdr_os_write(cdr_os_file *file, const void *bytes, size_t size, size_t *moved);

/* Syncs and closes the temporary file, and renames it. */
cdr_os_code cdr_os_commit(cdr_os_file *file);

/* Closes the file if it is open, and removes a temporary file that is pending. */
void cdr_os_close(cdr_os_file *file);

/* Appends the system's words for a code. */
void cdr_os_explain(cdr_os_code code, cadre_error *error);

#endif
