#ifndef _WIN32
#define _POSIX_C_SOURCE 200809L
#endif
#ifdef __APPLE__
#define _DARWIN_C_SOURCE
#endif

#include "files.h"

#include "common/file.h"

#include <errno.h>
#include <time.h>

#ifndef _WIN32
#include <sys/stat.h>
#endif

/* Some file systems keep times this coarsely, so a file this young may change under one time. */
#define RACY_SECONDS 2

scene_files scene_files_make(const cadre_allocator *allocator, const cadre_scene_options *options,
    bool on_disk)
{
    return (scene_files){.paths = {.allocator = allocator},
        .list = {.allocator = allocator},
        .by_path = {.allocator = allocator},
        .options = options,
        .on_disk = on_disk};
}

void scene_files_shed(scene_files *files)
{
    for (uint32_t i = 0; i < scene_file_count(files); i++)
        buffer_free(&scene_file_at(files, i)->bytes);
}

void scene_files_free(scene_files *files)
{
    scene_files_shed(files);
    scene_arena_free(&files->paths);
    buffer_free(&files->list);
    scene_table_free(&files->by_path);
    files->size = 0;
}

/* Differs whenever the file does; 0 if there is no telling without reading it. */
static uint64_t stamp_of(const char *path)
{
#ifdef _WIN32
    wchar_t wide[FILE_WIDE_PATH];
    WIN32_FILE_ATTRIBUTE_DATA data;
    if (!file_widen(path, wide) || !GetFileAttributesExW(wide, GetFileExInfoStandard, &data))
        return 0;
    const uint64_t ticks =
        (uint64_t)data.ftLastWriteTime.dwHighDateTime << 32 | data.ftLastWriteTime.dwLowDateTime;
    const int64_t written = (int64_t)(ticks / 10000000) - INT64_C(11644473600);
    const uint64_t facts[] = {ticks, data.nFileSizeHigh, data.nFileSizeLow};
#else
    struct stat data;
    if (stat(path, &data) != 0)
        return 0;
    const int64_t written = data.st_ctime;
    const uint64_t facts[] = {
        (uint64_t)written, (uint64_t)data.st_mtime, (uint64_t)data.st_size, (uint64_t)data.st_ino};
#endif
    const int64_t age = (int64_t)time(NULL) - written;
    return age >= -RACY_SECONDS && age <= RACY_SECONDS ? 0 : scene_hash(0, facts, sizeof facts) | 1;
}

typedef struct intake {
    byte_buffer *bytes;
    size_t room;
    bool overflowed;
} intake;

static bool take_in(void *context, const void *bytes, size_t size)
{
    intake *const in = context;
    in->overflowed |= size > in->room - in->bytes->size;
    return !in->overflowed && buffer_put(in->bytes, bytes, size);
}

/* NULL, or why it failed. */
static const char *read_disk(const char *path, intake *in)
{
    FILE *const stream = file_open(path, "rb");
    if (!stream)
        return strerror(errno);
    char piece[16384];
    size_t size;
    do
        size = fread(piece, 1, sizeof piece, stream);
    while (take_in(in, piece, size) && size == sizeof piece);
    const char *const cause = ferror(stream) ? strerror(errno) : NULL;
    (void)fclose(stream);
    return cause;
}

static const char *fetch(const scene_files *files, scene_file *file, intake *in)
{
    const cadre_scene_options *const options = files->options;
    const char *cause = "a scene from memory needs the option `read`";
    if (options->read) {
        const bool found =
            options->read(options->context, file->path, &(cadre_writer){take_in, in});
        cause = found ? NULL : "the option `read` did not give it";
    } else if (files->on_disk) {
        file->stamp = stamp_of(file->path);
        cause = read_disk(file->path, in);
    }
    const bool whole = !cause && !in->overflowed && !in->bytes->failed && in->bytes->size != 0;
    file->seen = whole ? scene_hash(0, in->bytes->data, in->bytes->size) | 1 : 0;
    file->stamp = whole ? file->stamp : 0;
    return cause;
}

static bool is_separator(char c)
{
#ifdef _WIN32
    if (c == '\\')
        return true;
#endif
    return c == '/';
}

static bool is_absolute(const char *path)
{
#ifdef _WIN32
    if (path[0] != '\0' && path[1] == ':')
        return true;
#endif
    return is_separator(path[0]);
}

/* Takes `.` and `..` out in place, so that a file has one path however it is reached. */
static void simplify(char *path)
{
    while (is_separator(*path))
        path++;
    char *out = path, *floor = path; /* what lies before `floor` is only `..` */
    for (const char *in = path; *in != '\0';) {
        size_t length = 0;
        while (in[length] != '\0' && !is_separator(in[length]))
            length++;
        const bool more = in[length] != '\0', up = length == 2 && memcmp(in, "..", 2) == 0;
        if (up && more && out != floor) {
            for (out--; out != floor && out[-1] != '/';)
                out--;
        } else if (length != 0 && !(length == 1 && in[0] == '.' && more)) {
            memmove(out, in, length);
            out += length;
            if (more)
                *out++ = '/';
            floor = up ? out : floor;
        }
        in += length + more;
    }
    *out = '\0';
}

/* `key` is the simplest form of `path`. Both last. */
static bool add(scene_files *files, const char *path, const char *key, const void *bytes,
    size_t size, scene_node *blamed, scene_errors *errors)
{
    const uint32_t index = scene_file_count(files);
    scene_entry *const entry = scene_table_put(&files->by_path, 0, key, strlen(key));
    scene_file *const file = entry ? buffer_extend(&files->list, sizeof *file) : NULL;
    if (!file)
        return scene_starve(errors);
    entry->value = index;
    *file = (scene_file){path, {.allocator = files->list.allocator}, .given = bytes != NULL};
    intake in = {&file->bytes, SCENE_MAX_BYTES - files->size, false};
    const char *cause = NULL;
    if (bytes)
        (void)take_in(&in, bytes, size);
    else
        cause = fetch(files, file, &in);
    file->read = file->seen;
    file->unreadable = cause != NULL;
    files->size += file->bytes.size;
    if (file->bytes.failed)
        return scene_starve(errors);
    if (in.overflowed) {
        scene_fail(errors, blamed, CADRE_ERROR_LIMIT, "a scene's files are limited to %u MiB",
            (unsigned)(SCENE_MAX_BYTES >> 20));
        errors->stopped = true;
        return false;
    }
    if (cause && blamed)
        return scene_fail(errors, blamed, CADRE_ERROR_IO, "cannot read '%s': %s", path, cause);
    return !cause || scene_fail(errors, NULL, CADRE_ERROR_IO, "cannot read the file: %s", cause);
}

bool scene_files_begin(scene_files *files, const char *path, const void *bytes, size_t size,
    scene_errors *errors)
{
    const char *const copy = scene_arena_text(&files->paths, path, strlen(path));
    char *const key = scene_arena_text(&files->paths, path, strlen(path));
    if (!copy || !key)
        return scene_starve(errors);
    simplify(key);
    return add(files, copy, key, bytes, size, NULL, errors);
}

uint32_t scene_files_include(scene_files *files, scene_node *name, scene_errors *errors)
{
    if (name->kind != SCENE_SCALAR || name->count == 0 || name->count > 4096 ||
        name->flags & SCENE_HAS_NUL) {
        scene_expected(errors, name, "the path of a file");
        return SCENE_NONE;
    }
    const char *const from = scene_file_at(files, name->file)->path;
    size_t folder = is_absolute(name->text) ? 0 : strlen(from);
    while (folder != 0 && !is_separator(from[folder - 1]))
        folder--;
    byte_buffer joined = {.allocator = files->list.allocator};
    buffer_put(&joined, from, folder);
    buffer_put_text(&joined, name->text);
    if (joined.failed) {
        buffer_free(&joined);
        scene_starve(errors);
        return SCENE_NONE;
    }
    char *const path = (char *)joined.data;
    simplify(path);
    uint32_t index = scene_table_get(&files->by_path, 0, path, strlen(path));
    if (index == SCENE_NONE && scene_file_count(files) == SCENE_MAX_FILES) {
        scene_fail(errors, name, CADRE_ERROR_LIMIT, "a scene is limited to %u files",
            SCENE_MAX_FILES);
        errors->stopped = true;
    } else if (index == SCENE_NONE) {
        const char *const copy = scene_arena_text(&files->paths, path, strlen(path));
        if (!copy)
            scene_starve(errors);
        else if (add(files, copy, copy, NULL, 0, name, errors))
            index = scene_file_count(files) - 1;
    }
    buffer_free(&joined);
    return index != SCENE_NONE && scene_file_at(files, index)->unreadable ? SCENE_NONE : index;
}

bool scene_files_changed(scene_files *files)
{
    bool differs = false, still = true;
    for (uint32_t i = 0; i < scene_file_count(files); i++) {
        scene_file *const file = scene_file_at(files, i);
        if (file->given)
            continue;
        const uint64_t before = file->seen;
        if (file->stamp == 0 || file->stamp != stamp_of(file->path)) {
            byte_buffer bytes = {.allocator = files->list.allocator};
            (void)fetch(files, file, &(intake){&bytes, SCENE_MAX_BYTES, false});
            buffer_free(&bytes);
        }
        still &= file->seen == before;
        differs |= file->seen != 0 && file->seen != file->read;
    }
    return differs && still;
}
