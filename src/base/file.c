/* What files have in common on every system: buffering, and keeping the first failure. */
#include "base/file.h"

#include "base/file_system.h"

/* Smaller writes are gathered into one call to the system; others go straight through. */
#define FILE_BUFFER_SIZE 32768

/* The most bytes in one call to the system, some of which count in 32 bits. */
#define FILE_STEP ((size_t)1 << 30)

struct cdr_file {
    cdr_os_file os;
    const char *path;
    const char *verb; /* for messages */
    uint64_t size;
    cdr_os_code failure;
    size_t buffered;
    unsigned char buffer[FILE_BUFFER_SIZE];
};

cadre_status cdr_file_status(const cdr_file *file, cadre_error *error)
{
    if (file->failure == 0)
        return CADRE_OK;
    if (file->failure == CDR_OS_NO_MEMORY)
        return CDR_NO_MEMORY(error, "opening a file");
    cdr_error_set(error, CADRE_ERROR_IO, "cannot %s '%.700s': ", file->verb, file->path);
    if (file->failure == CDR_OS_FOREIGN_OWNER)
        cdr_error_append(error, "this user cannot give its owner and group to the file that would "
                                "replace it; remove it first, or use another path");
    else
        cdr_os_explain(file->failure, error);
    return CADRE_ERROR_IO;
}

void cdr_file_close(cdr_file *file)
{
    if (!file)
        return;
    const cadre_allocator *const allocator = file->os.allocator;
    cdr_os_close(&file->os);
    cdr_release(allocator, file->os.target, file->os.target_size, CDR_ALIGNMENT);
    cdr_release(allocator, file->os.temporary, file->os.temporary_size, CDR_ALIGNMENT);
    CDR_DELETE(allocator, file, 1);
}

static cadre_status file_start(const cadre_allocator *allocator, const char *path, bool writing,
    cdr_file **result, cadre_error *error)
{
    *result = NULL;
    if (!path || !*path)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the path is %s", path ? "empty" : "NULL");
    cdr_file *const file = CDR_NEW(allocator, cdr_file, 1);
    if (!file)
        return CDR_NO_MEMORY(error, "opening a file");
    file->os.allocator = allocator;
    file->path = path;
    file->verb = writing ? "write" : "read";
    file->failure =
        writing ? cdr_os_create(&file->os, path) : cdr_os_open(&file->os, path, &file->size);
    const cadre_status status = cdr_file_status(file, error);
    if (status == CADRE_OK)
        *result = file;
    else
        cdr_file_close(file);
    return status;
}

cadre_status cdr_file_open(const cadre_allocator *allocator, const char *path, cdr_file **file,
    cadre_error *error)
{
    return file_start(allocator, path, false, file, error);
}

cadre_status cdr_file_create(const cadre_allocator *allocator, const char *path, cdr_file **file,
    cadre_error *error)
{
    return file_start(allocator, path, true, file, error);
}

uint64_t cdr_file_size(const cdr_file *file)
{
    return file->size;
}

size_t cdr_file_read(cdr_file *file, void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size && file->failure == 0) {
        size_t moved = 0;
        file->failure = cdr_os_read(&file->os, (unsigned char *)bytes + done,
            CDR_MIN(size - done, FILE_STEP), &moved);
        if (moved == 0)
            break;
        done += moved;
    }
    return done;
}

static void file_write_through(cdr_file *file, const unsigned char *bytes, size_t size)
{
    for (size_t done = 0; done < size && file->failure == 0;) {
        size_t moved = 0;
        file->failure =
            cdr_os_write(&file->os, bytes + done, CDR_MIN(size - done, FILE_STEP), &moved);
        done += moved;
    }
}

static void file_flush(cdr_file *file)
{
    file_write_through(file, file->buffer, file->buffered);
    file->buffered = 0;
}

static bool file_write(void *context, const void *bytes, size_t size)
{
    cdr_file *const file = context;
    if (size > FILE_BUFFER_SIZE - file->buffered)
        file_flush(file);
    if (size >= FILE_BUFFER_SIZE) {
        file_write_through(file, bytes, size);
    } else if (size > 0) {
        memcpy(file->buffer + file->buffered, bytes, size);
        file->buffered += size;
    }
    return file->failure == 0;
}

static size_t file_read_callback(void *file, void *bytes, size_t size)
{
    return cdr_file_read(file, bytes, size);
}

cadre_reader cdr_file_reader(cdr_file *file)
{
    return (cadre_reader){file_read_callback, file};
}

cadre_writer cdr_file_writer(cdr_file *file)
{
    return (cadre_writer){file_write, file};
}

cadre_status cdr_file_finish(cdr_file *file, cadre_status status, cadre_error *error)
{
    if (status == CADRE_OK)
        file_flush(file);
    if (status == CADRE_OK && file->failure == 0)
        file->failure = cdr_os_commit(&file->os);
    const cadre_status cause = cdr_file_status(file, error);
    cdr_file_close(file);
    return cause != CADRE_OK ? cause : status;
}
