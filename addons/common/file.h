/* Opening a file by a UTF-8 path, which on Windows fopen does not take. */
#ifndef CADRE_COMMON_FILE_H
#define CADRE_COMMON_FILE_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#define FILE_WIDE_PATH 4096

/* False, with errno, if the text is too long or no UTF-8. */
static inline bool file_widen(const char *text, wchar_t wide[FILE_WIDE_PATH])
{
    if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, FILE_WIDE_PATH) != 0)
        return true;
    errno = EINVAL;
    return false;
}
#endif

/* As fopen. */
static inline FILE *file_open(const char *path, const char *mode)
{
#ifdef _WIN32
    wchar_t wide_path[FILE_WIDE_PATH], wide_mode[FILE_WIDE_PATH];
    return file_widen(path, wide_path) && file_widen(mode, wide_mode)
               ? _wfopen(wide_path, wide_mode)
               : NULL;
#else
    return fopen(path, mode);
#endif
}

#endif
