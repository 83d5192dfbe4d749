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
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#define POSIX_PATH_SIZE 4096
#define POSIX_LINK_LIMIT 40

#ifdef __EMSCRIPTEN__
#define POSIX_EFFECTIVE_USER 0 /* it has one user, and aborts on the flag */
#else
#define POSIX_EFFECTIVE_USER AT_EACCESS
#endif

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

/* The descriptor that a path such as /dev/fd/1 or /proc/self/fd/1 stands for, or -1. */
static int file_named_descriptor(const char *path)
{
    const size_t directory = posix_directory_length(path);
    const bool in_proc =
        strncmp(path, "/proc/", 6) == 0 && !memcmp(path + directory - 4, "/fd/", 4);
    if (!in_proc && strncmp(path, "/dev/fd/", 8) != 0)
        return -1;
    char *end = NULL;
    const long number = strtol(path + directory, &end, 10);
    struct stat named;
    struct stat own;
    if (*end != '\0' || number < 0 || number >= INT_MAX || stat(path, &named) != 0 ||
        fstat((int)number, &own) != 0)
        return -1;
    /* Under /proc, the number may be another process's. */
    const bool same = named.st_ino == own.st_ino && named.st_dev == own.st_dev;
    return same || !in_proc ? (int)number : -1;
}

/* Follows symbolic links, so that the rename replaces the file and not a link to it. It stops at
 * the name of a descriptor. */
static cdr_os_code posix_follow(char *path, char *scratch)
{
    for (int hops = 0; hops < POSIX_LINK_LIMIT; hops++) {
        const ssize_t length = readlink(path, scratch, POSIX_PATH_SIZE);
        if (length <= 0 || file_named_descriptor(path) >= 0)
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

/* Opening its name again would start at the file's beginning, over what has been written. */
static cdr_os_code posix_share(cdr_os_file *file, int descriptor)
{
    file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    file->open = file->descriptor >= 0;
    return file->open ? 0 : (cdr_os_code)errno;
}

/* A rename asks only for the right to write the folder. */
static cdr_os_code posix_check_writable(const char *path, const struct stat *old)
{
    /* Even root leaves a read-only file alone, as on Windows. */
    if ((old->st_mode & 0222) == 0)
        return EACCES;
    /* Other failures are of the question itself, which some sandboxes do not know. */
    if (faccessat(AT_FDCWD, path, W_OK, POSIX_EFFECTIVE_USER) != 0 &&
        (errno == EACCES || errno == EROFS))
        return (cdr_os_code)errno;
    return 0;
}

/* Without its access list, a file's group would get the rights of everyone on the list. */
static cdr_os_code posix_keep_access_list(const cdr_os_file *file)
{
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    const ssize_t size = getxattr(file->target, name, list, sizeof list);
    if (size > 0)
        return fsetxattr(file->descriptor, name, list, (size_t)size, 0) ? (cdr_os_code)errno : 0;
    if (size < 0 && errno == ERANGE)
        return E2BIG;
    (void)fremovexattr(file->descriptor, name); /* one that the folder gave it */
#else
    (void)file;
#endif
    return 0;
}

static cdr_os_code posix_keep_access(const cdr_os_file *file, const struct stat *old)
{
    struct stat fresh;
    if (fstat(file->descriptor, &fresh) != 0)
        return (cdr_os_code)errno;
    mode_t mode = old->st_mode & 07777;
    if ((fresh.st_uid != old->st_uid || fresh.st_gid != old->st_gid) &&
        fchown(file->descriptor, old->st_uid, old->st_gid) != 0) {
        if (fresh.st_uid != old->st_uid)
            return CDR_OS_FOREIGN_OWNER;
        /* Users do own files of groups that they are not in. The group that takes its place gets
         * the rights that it had, which were everyone's. */
        mode = (mode_t)((mode & ~02070U) | (mode & 07U) << 3);
    }
    const cdr_os_code code = posix_keep_access_list(file);
    (void)fchmod(file->descriptor, mode); /* where modes exist at all */
    return code;
}

static cdr_os_code posix_set_target(cdr_os_file *file, const char *path)
{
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
    return posix_follow(file->target, file->temporary);
}

cdr_os_code cdr_os_create(cdr_os_file *file, const char *path)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    /* A pipe is opened again, which also leaves behind a descriptor's O_NONBLOCK. */
    if (exists && !S_ISREG(old.st_mode) && !S_ISSOCK(old.st_mode))
        return posix_open(file, path, O_WRONLY, 0);
    cdr_os_code code = posix_set_target(file, path);
    if (code != 0)
        return code;
    if (!exists)
        return posix_open_temporary(file, 0666);
    const int descriptor = file_named_descriptor(file->target);
    if (descriptor >= 0)
        return posix_share(file, descriptor);
    if (S_ISSOCK(old.st_mode))
        return ENXIO;

    code = posix_check_writable(path, &old);
    /* Nobody else may open it before it has its owner and group. */
    if (code == 0)
        code = posix_open_temporary(file, 0600);
    return code == 0 ? posix_keep_access(file, &old) : code;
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
