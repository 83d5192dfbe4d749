/* A save changes what is in a file, but not who may use it. Skips unless it can act as others. */
#define _GNU_SOURCE

#include "number.h"

#include <errno.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    USER = 12345,
    OTHER = 12346,
    OWN_GROUP = 23456,
    TEAM = 23457, /* the user is in it too */
    STRANGERS = 23458
};

static const char path[] = "game";

static void make_file(uid_t owner, gid_t group, mode_t mode)
{
    (void)remove(path);
    save_number(path, 1);
    CHECK(chown(path, owner, group) == 0 && chmod(path, mode) == 0);
}

static void become_user(void)
{
    CHECK(setegid(OWN_GROUP) == 0 && seteuid(USER) == 0);
}

/* Becomes root again. */
static void check_file(uint32_t number, uid_t owner, gid_t group, mode_t mode)
{
    CHECK(seteuid(0) == 0 && setegid(0) == 0);
    struct stat about;
    CHECK(stat(path, &about) == 0);
    CHECK_EQ(about.st_uid, owner);
    CHECK_EQ(about.st_gid, group);
    CHECK_EQ(about.st_mode & 07777, mode);
    CHECK_EQ(load_number(path), number);
}

static void root_keeps_the_owner(void)
{
    make_file(USER, TEAM, 0640);
    save_number(path, 2);
    check_file(2, USER, TEAM, 0640);
}

static void a_user_keeps_the_group(void)
{
    make_file(USER, TEAM, 0660);
    become_user();
    save_number(path, 2);
    check_file(2, USER, TEAM, 0660);
}

static void a_file_that_the_user_may_not_write_stays(void)
{
    const uid_t owners[] = {OTHER, USER};
    const mode_t modes[] = {0644, 0464};
    for (uint32_t i = 0; i < LENGTH(owners); i++) {
        make_file(owners[i], TEAM, modes[i]);
        become_user();
        check_save_is_refused(path, strerror(EACCES));
        check_file(1, owners[i], TEAM, modes[i]);
    }
}

static void a_file_is_not_taken_from_its_owner(void)
{
    make_file(OTHER, TEAM, 0660);
    become_user();
    check_save_is_refused(path, "cannot give its owner and group");
    check_file(1, OTHER, TEAM, 0660);
}

static void a_group_that_takes_the_place_of_another_gains_nothing(void)
{
    make_file(USER, STRANGERS, 0664);
    become_user();
    save_number(path, 2);
    check_file(2, USER, OWN_GROUP, 0644);
}

static void an_access_list_is_kept_and_none_is_gained(void)
{
    static const char name[] = "system.posix_acl_access";
    /* A version, then pairs of (rights << 16 | tag) and an id: the owner and OTHER may write. */
    static const uint32_t list[] = {2, 0x60001, UINT32_MAX, 0x60002, OTHER, 0x04, UINT32_MAX,
        0x60010, UINT32_MAX, 0x20, UINT32_MAX};
    make_file(USER, TEAM, 0600);
    if (setxattr(path, name, list, sizeof list, 0) != 0) {
        printf("this file system has no access lists\n");
        return;
    }
    save_number(path, 2);
    check_file(2, USER, TEAM, 0660);
    uint32_t kept[2 * LENGTH(list)];
    CHECK_EQ(getxattr(path, name, kept, sizeof kept), sizeof list);
    CHECK(memcmp(kept, list, sizeof list) == 0);

    make_file(USER, TEAM, 0640);
    CHECK(setxattr(".", "system.posix_acl_default", list, sizeof list, 0) == 0);
    save_number(path, 2);
    check_file(2, USER, TEAM, 0640);
    CHECK(getxattr(path, name, kept, sizeof kept) < 0 && errno == ENODATA);
}

int main(void)
{
    if (geteuid() != 0 || setgroups(1, &(gid_t){TEAM}) != 0 || seteuid(USER) != 0)
        return 77;
    char folder[] = "owners-XXXXXX";
    CHECK(seteuid(0) == 0 && mkdtemp(folder) && chmod(folder, 0777) == 0 && chdir(folder) == 0);
    RUN(root_keeps_the_owner);
    RUN(a_user_keeps_the_group);
    RUN(a_file_that_the_user_may_not_write_stays);
    RUN(a_file_is_not_taken_from_its_owner);
    RUN(a_group_that_takes_the_place_of_another_gains_nothing);
    RUN(an_access_list_is_kept_and_none_is_gained);
    CHECK(remove(path) == 0 && chdir("..") == 0);
    CHECK(rmdir(folder) == 0); /* so no temporary file was left */
    return 0;
}
