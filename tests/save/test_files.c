/* Saves as files: large ones, links, names outside ASCII, and a process that dies while saving. */
#define _XOPEN_SOURCE 700

#include "check.h"

#if defined(__linux__) || defined(__APPLE__)
#define HAS_FORK_AND_LINKS
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#define LARGE 30000 /* rocks: several times the 32 KB that a file buffers */

CADRE_REFS(Rock);
CADRE_ARCHETYPE(Rock, CADRE_REQUIRED(uint32_t, mass));

static cadre_world *add_rocks(cadre_schema *schema, uint32_t count)
{
    CADRE_ADD_ARCHETYPE(schema, Rock);
    cadre_world *const world = make_world(schema, 1, NULL);
    rng random = {count};
    for (uint32_t slot = 1; slot <= count; slot++)
        CHECK_EQ(CADRE_CREATE(world, Rock, .mass = rng_next(&random)).slot, slot);
    return world;
}

static cadre_world *rocks(uint32_t count)
{
    return add_rocks(cadre_schema_create(), count);
}

/* The file has exactly the bytes that the world saves to memory. Closes it. */
static void check_holds(FILE *file, cadre_world *world)
{
    static unsigned char wanted[1 << 18], got[sizeof wanted];
    size_t size;
    CHECK(file != NULL);
    CHECK_OK(cadre_save_memory(world, wanted, sizeof wanted, &size));
    CHECK_EQ(fread(got, 1, sizeof got, file), size);
    CHECK(memcmp(got, wanted, size) == 0);
    CHECK(fclose(file) == 0);
}

static void check_loads_as(const char *path, cadre_world *wanted)
{
    cadre_world *const world = rocks(0);
    CHECK_OK(cadre_load(world, path));
    CHECK(cadre_hash(world) == cadre_hash(wanted));
    cadre_world_destroy(world);
}

/* Each replaces a longer one. */
static void files_of_any_size_come_back(void)
{
    const uint32_t counts[] = {LARGE, 8192, 8191, 1};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        cadre_world *const world = rocks(counts[i]);
        CHECK_OK(cadre_save(world, "sized.cadre"));
        check_holds(fopen("sized.cadre", "rb"), world);
        check_loads_as("sized.cadre", world);
        cadre_world_destroy(world);
    }
    CHECK(remove("sized.cadre") == 0);
}

/* Characters of two, three and four bytes. On Windows the file's name is their UTF-16. */
static void a_path_is_utf8(void)
{
    const char *const path = "\303\270\346\227\245\360\237\216\262.cadre";
    cadre_world *const world = rocks(3);
    CHECK_OK(cadre_save(world, path));
    check_loads_as(path, world);
#ifdef _WIN32
    const wchar_t *const wide = L"\x00F8\x65E5\xD83C\xDFB2.cadre";
    check_holds(_wfopen(wide, L"rb"), world);
    CHECK(_wremove(wide) == 0);
#else
    check_holds(fopen(path, "rb"), world);
    CHECK(remove(path) == 0);
#endif
    CHECK_EQ(cadre_load(world, path), CADRE_ERROR_IO);
    cadre_world_destroy(world);
}

#ifdef HAS_FORK_AND_LINKS
/* Returns how many bytes its files had. The folder need not exist. */
static size_t remove_folder(const char *path)
{
    DIR *const folder = opendir(path);
    if (!folder)
        return 0;
    size_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        struct stat about;
        CHECK(fstatat(dirfd(folder), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0);
        if (S_ISDIR(about.st_mode))
            continue;
        bytes += (size_t)about.st_size;
        CHECK(unlinkat(dirfd(folder), entry->d_name, 0) == 0);
    }
    CHECK(closedir(folder) == 0 && rmdir(path) == 0);
    return bytes;
}

static bool is_link(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 && S_ISLNK(about.st_mode);
}

/* Two links, each relative to its own folder. At first they lead to no file. */
static void links_are_followed_and_kept(void)
{
    remove_folder("slots");
    (void)remove("latest");
    CHECK(mkdir("slots", 0700) == 0);
    CHECK(symlink("slots/quick", "latest") == 0 && symlink("game", "slots/quick") == 0);
    for (uint32_t count = 1; count <= 2; count++) {
        cadre_world *const world = rocks(count);
        CHECK_OK(cadre_save(world, "latest"));
        CHECK(is_link("latest") && is_link("slots/quick"));
        check_holds(fopen("slots/game", "rb"), world);
        check_loads_as("latest", world);
        cadre_world_destroy(world);
    }
    CHECK(remove("latest") == 0 && remove("slots/quick") == 0 && remove("slots/game") == 0);
    CHECK(rmdir("slots") == 0); /* so no temporary file was left */
}

#define CRASHED 42

/* Its save hook ends the process when the fuse has burnt down. */
typedef struct Bomb {
    uint8_t unused;
} Bomb;

static int fuse;

static bool bomb_save(const void *value, const cadre_writer *writer)
{
    if (fuse > 0 && --fuse == 0)
        _exit(CRASHED);
    return writer->write(writer->context, value, 1);
}

static bool bomb_load(void *value, const cadre_reader *reader)
{
    return reader->read(reader->context, value, 1) == 1;
}

CADRE_OPAQUE(Bomb, .save = bomb_save, .load = bomb_load);

static cadre_world *rocks_and_a_bomb(uint32_t count)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, Bomb);
    return add_rocks(schema, count);
}

static void a_crash_leaves_the_old_file(void)
{
    cadre_world *const old = rocks_and_a_bomb(3);
    cadre_world *const world = rocks_and_a_bomb(LARGE);
    remove_folder("crash");
    CHECK(mkdir("crash", 0700) == 0);
    CHECK_OK(cadre_save(old, "crash/game"));

    const pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        fuse = 2; /* the first call only measures */
        (void)cadre_save(world, "crash/game");
        _exit(0);
    }
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) == CRASHED);
    check_holds(fopen("crash/game", "rb"), old);

    CHECK_OK(cadre_save(world, "crash/game"));
    check_holds(fopen("crash/game", "rb"), world);
    CHECK(remove("crash/game") == 0);
    CHECK(remove_folder("crash") > 0); /* so the child had begun to write */
    cadre_world_destroy(old);
    cadre_world_destroy(world);
}
#endif

int main(void)
{
    RUN(files_of_any_size_come_back);
    RUN(a_path_is_utf8);
#ifdef HAS_FORK_AND_LINKS
    RUN(links_are_followed_and_kept);
    RUN(a_crash_leaves_the_old_file);
#endif
    return 0;
}
