/* Telling a recording from other files, which the tool does even in a build that cannot read one.
 */
#ifndef CADRE_COMMON_RECORDING_H
#define CADRE_COMMON_RECORDING_H

#include "common/file.h"

#include <string.h>
#include <sys/stat.h>

static const unsigned char recording_magic[8] = {0x89, 'C', 'D', 'R', 'E', 'C', '\r', '\n'};

/* Whether the file at the UTF-8 `path` starts as a recording does. */
static inline bool is_recording(const char *path)
{
#ifndef _WIN32
    /* Opening a named pipe again would wait for another writer. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
#endif
    FILE *const file = file_open(path, "rb");
    if (!file)
        return false;
    unsigned char start[sizeof recording_magic];
    const bool read = fread(start, sizeof start, 1, file) == 1;
    (void)fclose(file);
    return read && memcmp(start, recording_magic, sizeof start) == 0;
}

#endif
