/* Files on POSIX systems. */
#if !defined(_WIN32) && !defined(__APPLE__) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L /* NOLINT(*reserved*,cert-dcl*) */
#endif
#if !defined(_WIN32) && !defined(_FILE_OFFSET_BITS)
#define _FILE_OFFSET_BITS 64 /* NOLINT(*reserved*,cert-dcl*) */
#endif

#include "base/file_system.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define POSIX_PATH_SIZE 4096
#define POSIX_LINK_LIMIT 40

static cdr_os_code posix_open(cdr_os_file *file, const char *path, int flags, mode_t mode)
{
    do {
        file->descriptor = open(path, flags | O_CLOEXEC, mode);
    } while (file->descriptor < 0 && errno == EINTR);
    file->open = file->descriptor >= 0;
    return file->open ? 0 : (cdr_os_code)errno;
}

cdr_os_code cdr_os_open(cdr_os_file *file, const char *path, uint64_t *size)
{
    const cdr_os_code code = posix_open(file, path, O_RDONLY, 0);
    struct stat about;
    if (code == 0 && fstat(file->descriptor, &about) == 0 && S_ISREG(about.st_mode))
        *size = (uint64_t)about.st_size;
    return code;
}

/* The length of the directory part, with its slash. */
static size_t posix_directory_length(const char *path)
{
    const char *const slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Follows symbolic links, so that the rename replaces the file and not a link to it. */
static cdr_os_code posix_follow(char *path, char *scratch)
{
    for (int hops = 0; hops < POSIX_LINK_LIMIT; hops++) {
        const ssize_t length = readlink(path, scratch, POSIX_PATH_SIZE);
        if (length <= 0)
            return 0;
        const size_t kept = scratch[0] == '/' ? 0 : posix_directory_length(path);
        if (kept + (size_t)length >= POSIX_PATH_SIZE)
            return ENAMETOOLONG;
        memcpy(path + kept, scratch, (size_t)length);
        path[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

static cdr_os_code posix_open_temporary(cdr_os_file *file, mode_t mode)
{
    char *const name = file->temporary;
    const size_t directory = posix_directory_length(file->target);
    memcpy(name, file->target, directory);
    cdr_os_code code = EEXIST;
    for (int attempt = 0; attempt < CDR_OS_ATTEMPTS && code == EEXIST; attempt++) {
        (void)snprintf(name + directory, CDR_OS_NAME_SIZE, ".cadre-%ld-%d.tmp", (long)getpid(),
            attempt);
        code = posix_open(file, name, O_WRONLY | O_CREAT | O_EXCL, mode);
    }
    file->pending = code == 0;
    return code;
}

cdr_os_code cdr_os_create(cdr_os_file *file, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return posix_open(file, path, O_WRONLY, 0);
    /* A rename would replace even a file that is protected, which Windows refuses too. */
    if (exists && (old.st_mode & 0222) == 0)
        return EACCES;
    const size_t length = strlen(path);
    if (length >= POSIX_PATH_SIZE)
        return ENAMETOOLONG;

    file->target_size = POSIX_PATH_SIZE;
    file->temporary_size = POSIX_PATH_SIZE + CDR_OS_NAME_SIZE;
    file->target = cdr_allocate(file->allocator, file->target_size, CDR_ALIGNMENT);
    file->temporary = cdr_allocate(file->allocator, file->temporary_size, CDR_ALIGNMENT);
    if (!file->target || !file->temporary)
        return CDR_OS_NO_MEMORY;
    memcpy(file->target, path, length + 1);

    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    cdr_os_code code = posix_follow(file->target, file->temporary);
    if (code == 0)
        code = posix_open_temporary(file, mode);
    if (code == 0 && exists)
        (void)fchmod(file->descriptor, mode); /* undoes the umask, where modes exist at all */
    return code;
}

cdr_os_code cdr_os_read(cdr_os_file *file, void *bytes, size_t size, size_t *moved)
{
    ssize_t count;
    do {
        count = read(file->descriptor, bytes, size);
    } while (count < 0 && errno == EINTR);
    if (count < 0)
        return (cdr_os_code)errno;
    *moved = (size_t)count;
    return 0;
}

cdr_os_code cdr_os_write(cdr_os_file *file, const void *bytes, size_t size, size_t *moved)
{
    ssize_t count;
    do {
        count = write(file->descriptor, bytes, size);
    } while (count < 0 && errno == EINTR);
    if (count <= 0)
        return count < 0 ? (cdr_os_code)errno : EIO;
    *moved = (size_t)count;
    return 0;
}

/* A file system that cannot sync is no failure. */
static cdr_os_code posix_sync(int descriptor)
{
#ifdef F_FULLFSYNC
    /* On macOS, fsync leaves the data in the drive's cache. */
    if (fcntl(descriptor, F_FULLFSYNC) == 0)
        return 0;
#endif
    while (fsync(descriptor) != 0) {
        if (errno != EINTR)
            return errno == EINVAL || errno == ENOTSUP ? 0 : (cdr_os_code)errno;
    }
    return 0;
}

/* Makes the rename durable. The new file is in place whatever happens here. */
static void posix_sync_directory(char *path)
{
    const size_t length = posix_directory_length(path);
    path[length] = '\0';
    const int descriptor = open(length ? path : ".", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)posix_sync(descriptor);
        (void)close(descriptor);
    }
}

cdr_os_code cdr_os_commit(cdr_os_file *file)
{
    const cdr_os_code code = file->pending ? posix_sync(file->descriptor) : 0;
    if (code != 0)
        return code;
    file->open = false;
    if (close(file->descriptor) != 0 && errno != EINTR)
        return (cdr_os_code)errno;
    if (!file->pending)
        return 0;
    if (rename(file->temporary, file->target) != 0)
        return (cdr_os_code)errno;
    file->pending = false;
    posix_sync_directory(file->temporary);
    return 0;
}

void cdr_os_close(cdr_os_file *file)
{
    if (file->open)
        (void)close(file->descriptor);
    if (file->pending)
        (void)unlink(file->temporary);
}

void cdr_os_explain(cdr_os_code code, cadre_error *error)
{
    /* strerror_r has two incompatible forms, and the texts of known codes are constant. */
    cdr_error_append(error, "%s", strerror((int)code)); /* NOLINT(concurrency-mt-unsafe) */
}

#endif
