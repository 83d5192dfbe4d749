/* A save is on the disk before it replaces the old file. The linker sends the library's calls to
 * the __wrap_ functions. */
#define _XOPEN_SOURCE 700

#include "check.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static char calls[8]; /* 'f' for the sync of a file, 'd' of a directory, and 'r' for a rename */
static struct stat synced; /* the file, when it was synced */
static int next_error;     /* of the next sync */

static void note(char call)
{
    const size_t count = strlen(calls);
    CHECK(count + 1 < sizeof calls);
    calls[count] = call;
}

/* NOLINTBEGIN(*reserved*,cert-dcl*,readability-identifier-naming) */
int __real_fsync(int);
int __real_rename(const char *, const char *);
int __wrap_fsync(int);
int __wrap_rename(const char *, const char *);

int __wrap_fsync(int descriptor)
{
    struct stat about;
    CHECK(fstat(descriptor, &about) == 0);
    note(S_ISDIR(about.st_mode) ? 'd' : 'f');
    if (!S_ISDIR(about.st_mode))
        synced = about;
    if (next_error == 0)
        return __real_fsync(descriptor);
    errno = next_error;
    next_error = 0;
    return -1;
}

int __wrap_rename(const char *from, const char *to)
{
    note('r');
    return __real_rename(from, to);
}
/* NOLINTEND(*reserved*,cert-dcl*,readability-identifier-naming) */

/* Saves a 2 over a 1 while the first sync fails with `error`, unless that is 0. */
static void check_save(int error, cadre_status status, const char *wanted)
{
    cadre_schema *const schema = cadre_schema_create();
    CADRE_ADD_GLOBAL(schema, uint32_t);
    cadre_world *const world = make_world(schema, 1, NULL);
    (void)mkdir("saves", 0700);
    *CADRE_GET_GLOBAL(world, uint32_t) = 1;
    CHECK_OK(cadre_save(world, "saves/game"));

    *CADRE_GET_GLOBAL(world, uint32_t) = 2;
    memset(calls, 0, sizeof calls);
    next_error = error;
    CHECK_EQ(cadre_save(world, "saves/game"), status);
    CHECK_CONTAINS(calls, wanted);
    CHECK_EQ(strlen(calls), strlen(wanted));
    memset(calls, 0, sizeof calls);

    /* What was synced is the new file, and all of it. */
    struct stat file;
    CHECK(stat("saves/game", &file) == 0);
    CHECK_EQ(synced.st_ino == file.st_ino, status == CADRE_OK);
    CHECK_EQ(synced.st_size, file.st_size);

    *CADRE_GET_GLOBAL(world, uint32_t) = 0;
    CHECK_OK(cadre_load(world, "saves/game"));
    CHECK_EQ(*CADRE_GET_GLOBAL(world, uint32_t), status == CADRE_OK ? 2 : 1);
    CHECK(remove("saves/game") == 0);
    CHECK(rmdir("saves") == 0); /* so no temporary file was left */
    cadre_world_destroy(world);
}

static void a_save_syncs_before_it_renames(void)
{
    check_save(0, CADRE_OK, "frd");
}

static void a_failed_sync_leaves_the_old_file(void)
{
    check_save(EIO, CADRE_ERROR_IO, "f");
}

static void an_interrupted_sync_is_repeated(void)
{
    check_save(EINTR, CADRE_OK, "ffrd");
}

static void a_file_system_that_cannot_sync_will_do(void)
{
    check_save(EINVAL, CADRE_OK, "frd");
}

int main(void)
{
    RUN(a_save_syncs_before_it_renames);
    RUN(a_failed_sync_leaves_the_old_file);
    RUN(an_interrupted_sync_is_repeated);
    RUN(a_file_system_that_cannot_sync_will_do);
    return 0;
}
