/* Files on Windows. */
#include "base/file_system.h"

#ifdef _WIN32

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <stdio.h>
#include <windows.h>

#define WIN32_LONGEST_PAUSE 512 /* milliseconds; with the shorter ones before it, a second */

static cdr_os_code win32_set_target(cdr_os_file *file, const char *path)
{
    const int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, NULL, 0);
    if (length <= 0)
        return GetLastError();
    file->target_size = (size_t)length * sizeof(wchar_t);
    file->target = cdr_allocate(file->allocator, file->target_size, CDR_ALIGNMENT);
    if (!file->target)
        return CDR_OS_NO_MEMORY;
    MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, file->target, length);
    return 0;
}

static cdr_os_code win32_open(cdr_os_file *file, const wchar_t *path, DWORD access,
    DWORD disposition)
{
    file->handle = CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, disposition,
        FILE_ATTRIBUTE_NORMAL, NULL);
    file->open = file->handle != INVALID_HANDLE_VALUE;
    return file->open ? 0 : GetLastError();
}

cdr_os_code cdr_os_open(cdr_os_file *file, const char *path, uint64_t *size)
{
    cdr_os_code code = win32_set_target(file, path);
    if (code == 0)
        code = win32_open(file, file->target, GENERIC_READ, OPEN_EXISTING);
    LARGE_INTEGER bytes;
    if (code == 0 && GetFileType(file->handle) == FILE_TYPE_DISK &&
        GetFileSizeEx(file->handle, &bytes))
        *size = (uint64_t)bytes.QuadPart;
    return code;
}

/* Leaves the target open if it is a device or a pipe. Fails only if the user may not write it,
 * since a rename asks only for the right to delete it. */
static cdr_os_code win32_try_target(cdr_os_file *file)
{
    const cdr_os_code code = win32_open(file, file->target, GENERIC_WRITE, OPEN_EXISTING);
    if (code == 0 && GetFileType(file->handle) == FILE_TYPE_DISK) {
        CloseHandle(file->handle);
        file->open = false;
    }
    return code == ERROR_ACCESS_DENIED ? code : 0;
}

static cdr_os_code win32_open_temporary(cdr_os_file *file)
{
    const wchar_t *const target = file->target;
    wchar_t *const name = file->temporary;
    size_t directory = 0;
    for (size_t i = 0; target[i]; i++) {
        if (target[i] == L'\\' || target[i] == L'/' || target[i] == L':')
            directory = i + 1;
    }
    memcpy(name, target, directory * sizeof *name);

    cdr_os_code code = ERROR_FILE_EXISTS;
    for (int attempt = 0; attempt < CDR_OS_ATTEMPTS && code == ERROR_FILE_EXISTS; attempt++) {
        char own[CDR_OS_NAME_SIZE] = {0};
        (void)snprintf(own, sizeof own, ".cadre-%lu-%d.tmp", GetCurrentProcessId(), attempt);
        for (size_t i = 0; i < sizeof own; i++)
            name[directory + i] = (wchar_t)own[i];
        code = win32_open(file, name, GENERIC_WRITE, CREATE_NEW);
    }
    file->pending = code == 0;
    return code;
}

cdr_os_code cdr_os_create(cdr_os_file *file, const char *path)
{
    cdr_os_code code = win32_set_target(file, path);
    if (code == 0)
        code = win32_try_target(file);
    if (code != 0 || file->open)
        return code;
    file->temporary_size = file->target_size + CDR_OS_NAME_SIZE * sizeof(wchar_t);
    file->temporary = cdr_allocate(file->allocator, file->temporary_size, CDR_ALIGNMENT);
    return file->temporary ? win32_open_temporary(file) : CDR_OS_NO_MEMORY;
}

cdr_os_code cdr_os_read(cdr_os_file *file, void *bytes, size_t size, size_t *moved)
{
    DWORD count = 0;
    if (!ReadFile(file->handle, bytes, (DWORD)size, &count, NULL))
        return GetLastError() == ERROR_BROKEN_PIPE ? 0 : GetLastError();
    *moved = count;
    return 0;
}

cdr_os_code cdr_os_write(cdr_os_file *file, const void *bytes, size_t size, size_t *moved)
{
    DWORD count = 0;
    if (!WriteFile(file->handle, bytes, (DWORD)size, &count, NULL))
        return GetLastError();
    *moved = count;
    return count ? 0 : ERROR_WRITE_FAULT;
}

/* Windows cannot replace a file that is open, and virus scanners and indexers open each new one
 * for a moment. */
static cdr_os_code win32_rename(const cdr_os_file *file)
{
    for (DWORD pause = 1;; pause *= 2) {
        if (MoveFileExW(file->temporary, file->target,
                MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH))
            return 0;
        const DWORD code = GetLastError();
        if (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION)
            return code;
        /* The target was found writable, so "access denied" would mislead. */
        if (pause > WIN32_LONGEST_PAUSE)
            return ERROR_SHARING_VIOLATION;
        Sleep(pause);
    }
}

cdr_os_code cdr_os_commit(cdr_os_file *file)
{
    if (file->pending && !FlushFileBuffers(file->handle))
        return GetLastError();
    file->open = false;
    if (!CloseHandle(file->handle))
        return GetLastError();
    const cdr_os_code code = file->pending ? win32_rename(file) : 0;
    file->pending = code != 0;
    return code;
}

void cdr_os_close(cdr_os_file *file)
{
    if (file->open)
        CloseHandle(file->handle);
    if (file->pending)
        DeleteFileW(file->temporary);
}

void cdr_os_explain(cdr_os_code code, cadre_error *error)
{
    wchar_t wide[200];
    char text[600];
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
        code, 0, wide, sizeof wide / sizeof *wide, NULL);
    while (length > 0 && (wide[length - 1] <= L' ' || wide[length - 1] == L'.'))
        length--;
    const int bytes =
        WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, text, (int)sizeof text, NULL, NULL);
    if (bytes > 0)
        cdr_error_append(error, "%.*s", bytes, text);
    else
        cdr_error_append(error, "error %lu", (unsigned long)code);
}

#endif
