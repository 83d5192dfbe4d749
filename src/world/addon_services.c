/* The core's portable plumbing, for add-ons: its checksum and files. */
#include "base/file.h"
#include "base/thread.h"
#include "save/checksum.h"

#include <cadre/unstable.h>

uint64_t cadre_unstable_checksum(const void *bytes, size_t size)
{
    return cdr_checksum_of(bytes, size);
}

uint64_t cadre_unstable_process(void)
{
    return cdr_process_id();
}

cadre_status cadre_unstable_replace_file(const cadre_allocator *allocator, const char *path,
    cadre_status (*fill)(void *context, const cadre_writer *writer, cadre_error *error),
    void *context, cadre_error *error)
{
    cdr_file *file;
    CDR_TRY(cdr_file_create(allocator, path, &file, error));
    const cadre_writer writer = cdr_file_writer(file);
    return cdr_file_finish(file, fill(context, &writer, error), error);
}
