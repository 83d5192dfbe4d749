#ifdef _WIN32
#define _CRT_SECURE_NO_WARNINGS /* NOLINT(*reserved*,cert-dcl*) */
#else
#define _POSIX_C_SOURCE 200809L /* NOLINT(*reserved*,cert-dcl*) */
#define _FILE_OFFSET_BITS 64    /* NOLINT(*reserved*,cert-dcl*) */
#endif

#include "record/file.h"

#include "record/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

/* The most bytes in one call to the system, some of which count in 32 bits. */
#define FILE_STEP ((size_t)1 << 30)

/* The functions of each system give -1 and set errno on failure. */
#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <stdio.h>
#include <windows.h>

/* Room after the path for its wide form, so that opening cannot run out of memory. */
#define SYSTEM_ROOM(size) (((size) + 1) * sizeof(wchar_t))

static int system_open(const byte_buffer *path, bool writing)
{
    wchar_t *const wide = (wchar_t *)(void *)(path->data + path->size + path->size % 2);
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, (const char *)path->data, -1, wide,
            (int)path->size) == 0) {
        errno = EILSEQ;
        return -1;
    }
    return _wopen(wide, (writing ? _O_RDWR : _O_RDONLY) | _O_BINARY | _O_NOINHERIT);
}

static int64_t system_read(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    if (_lseeki64(descriptor, (int64_t)offset, SEEK_SET) < 0)
        return -1;
    return _read(descriptor, bytes, (unsigned)size);
}

static int64_t system_write(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    if (_lseeki64(descriptor, (int64_t)offset, SEEK_SET) < 0)
        return -1;
    return _write(descriptor, bytes, (unsigned)size);
}

static int system_truncate(int descriptor, uint64_t size)
{
    errno = _chsize_s(descriptor, (int64_t)size);
    return errno == 0 ? 0 : -1;
}

/* Under any other name, the system itself refuses to replace a file that is open. */
bool rec_file_is_at(const rec_file *file, const char *path)
{
    return file->open && strcmp(path, (const char *)file->path.data) == 0;
}

#define system_size(descriptor) _lseeki64(descriptor, 0, SEEK_END)
#define system_close _close

#else

#include <unistd.h>

#define SYSTEM_ROOM(size) 0

static int system_open(const byte_buffer *path, bool writing)
{
    return open((const char *)path->data, (writing ? O_RDWR : O_RDONLY) | O_CLOEXEC);
}

bool rec_file_is_at(const rec_file *file, const char *path)
{
    struct stat own, other;
    return file->open && fstat(file->descriptor, &own) == 0 && stat(path, &other) == 0 &&
           own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

#define system_read(descriptor, bytes, size, offset) pread(descriptor, bytes, size, (off_t)(offset))
#define system_write(descriptor, bytes, size, offset) \
    pwrite(descriptor, bytes, size, (off_t)(offset))
#define system_truncate(descriptor, size) ftruncate(descriptor, (off_t)(size))
#define system_size(descriptor) lseek(descriptor, 0, SEEK_END)
#define system_close close

#endif

static cadre_status refuse(const rec_file *file, const char *verb, const char *cause,
    cadre_error *error)
{
    return REC_FAIL(error, CADRE_ERROR_IO, "cannot %s '%.700s': %s", verb,
        (const char *)file->path.data, cause);
}

static const char *system_cause(void)
{
    return strerror(errno); /* NOLINT(concurrency-mt-unsafe): constant for a known number */
}

static cadre_status name_file(rec_file *file, const cadre_allocator *allocator, const char *path,
    cadre_error *error)
{
    *file = (rec_file){.path = {.allocator = allocator}};
    if (!path || !*path)
        return REC_FAIL(error, CADRE_ERROR_ARGUMENT, "the path is %s", path ? "empty" : "NULL");
    buffer_put_text(&file->path, path);
    if (!buffer_reserve(&file->path, SYSTEM_ROOM(file->path.size)))
        return REC_NO_MEMORY(error, "opening a file");
    return CADRE_OK;
}

static cadre_status open_named(rec_file *file, bool writing, cadre_error *error)
{
    file->descriptor = system_open(&file->path, writing);
    file->open = file->descriptor >= 0;
    /* A pipe opens, but has no offsets. */
    if (!file->open || system_size(file->descriptor) < 0)
        return refuse(file, writing ? "write" : "read", system_cause(), error);
    return CADRE_OK;
}

cadre_status rec_file_open(rec_file *file, const cadre_allocator *allocator, const char *path,
    cadre_error *error)
{
    REC_TRY(name_file(file, allocator, path, error));
    return open_named(file, false, error);
}

cadre_status rec_file_create(rec_file *file, const cadre_allocator *allocator, const char *path,
    cadre_status (*fill)(void *context, const cadre_writer *writer, cadre_error *error),
    void *context, cadre_error *error)
{
    REC_TRY(name_file(file, allocator, path, error));
    REC_TRY(cadre_unstable_replace_file(allocator, path, fill, context, error));
    return open_named(file, true, error);
}

cadre_status rec_file_close(rec_file *file, cadre_error *error)
{
    cadre_status status = CADRE_OK;
    if (file->open && system_close(file->descriptor) != 0 && errno != EINTR)
        status = refuse(file, "write", system_cause(), error);
    file->open = false;
    buffer_free(&file->path);
    return status;
}

cadre_status rec_file_size(const rec_file *file, uint64_t *size, cadre_error *error)
{
    const int64_t end = system_size(file->descriptor);
    if (end < 0)
        return refuse(file, "read", system_cause(), error);
    *size = (uint64_t)end;
    return CADRE_OK;
}

cadre_status rec_file_read(const rec_file *file, uint64_t offset, void *bytes, size_t size,
    cadre_error *error)
{
    for (size_t done = 0; done < size;) {
        const int64_t moved = system_read(file->descriptor, (unsigned char *)bytes + done,
            size - done < FILE_STEP ? size - done : FILE_STEP, offset + done);
        if (moved == 0)
            return refuse(file, "read", "it has become shorter", error);
        if (moved < 0 && errno != EINTR)
            return refuse(file, "read", system_cause(), error);
        done += moved > 0 ? (size_t)moved : 0;
    }
    return CADRE_OK;
}

cadre_status rec_file_write(const rec_file *file, uint64_t offset, const void *bytes, size_t size,
    cadre_error *error)
{
    for (size_t done = 0; done < size;) {
        const int64_t moved = system_write(file->descriptor, (const unsigned char *)bytes + done,
            size - done < FILE_STEP ? size - done : FILE_STEP, offset + done);
        if (moved == 0)
            return refuse(file, "write", "it takes no more", error);
        if (moved < 0 && errno != EINTR)
            return refuse(file, "write", system_cause(), error);
        done += moved > 0 ? (size_t)moved : 0;
    }
    return CADRE_OK;
}

cadre_status rec_file_truncate(const rec_file *file, uint64_t size, cadre_error *error)
{
    if (system_truncate(file->descriptor, size) != 0)
        return refuse(file, "shorten", system_cause(), error);
    return CADRE_OK;
}
