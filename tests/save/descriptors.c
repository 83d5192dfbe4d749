/* A save to the name of an open descriptor goes through that descriptor. */
#define _XOPEN_SOURCE 700

#include "number.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

/* As a shell's redirection does, for one save between two other writes. */
static void save_redirected(const char *name, int descriptor)
{
    const int output = dup(STDOUT_FILENO);
    CHECK(output >= 0 && dup2(descriptor, STDOUT_FILENO) >= 0 && close(descriptor) == 0);
    CHECK_EQ(write(STDOUT_FILENO, "<", 1), 1);
    save_number(name, 7);
    CHECK_EQ(write(STDOUT_FILENO, ">", 1), 1);
    CHECK(dup2(output, STDOUT_FILENO) >= 0 && close(output) == 0);
}

/* Closes the descriptor. */
static void check_received(int descriptor)
{
    char bytes[1024];
    size_t size = 0;
    for (ssize_t got; (got = read(descriptor, bytes + size, sizeof bytes - size)) > 0;)
        size += (size_t)got;
    CHECK(close(descriptor) == 0);
    CHECK(size > 2 && bytes[0] == '<' && bytes[size - 1] == '>');
    cadre_world *const world = number_world(7);
    check_saves_as(world, bytes + 1, size - 2);
    cadre_world_destroy(world);
}

static void a_redirected_output_keeps_its_file_and_its_place(void)
{
    const char *const names[] = {"/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"};
    (void)remove("link");
    CHECK(symlink("/dev/stdout", "link") == 0);
    for (uint32_t i = 0; i < LENGTH(names); i++) {
        save_redirected(names[i], open("output", O_WRONLY | O_CREAT | O_TRUNC, 0600));
        check_received(open("output", O_RDONLY));
    }
    CHECK(remove("link") == 0 && remove("output") == 0);
}

static void so_does_a_file_without_a_name(void)
{
    const int descriptor = open("gone", O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(remove("gone") == 0);
    save_redirected("/dev/stdout", dup(descriptor));
    CHECK_EQ(lseek(descriptor, 0, SEEK_SET), 0);
    check_received(descriptor);
}

static void pipes_and_sockets_take_a_save(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
    save_redirected("/dev/stdout", ends[1]);
    check_received(ends[0]);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    save_redirected("/dev/stdout", ends[1]);
    check_received(ends[0]);
}

static void a_descriptor_for_reading_is_refused(void)
{
    save_number("input", 1);
    const int descriptor = open("input", O_RDONLY);
    char name[32];
    (void)snprintf(name, sizeof name, "/dev/fd/%d", descriptor);
    check_save_is_refused(name, name);
    CHECK_EQ(load_number("input"), 1);
    CHECK(close(descriptor) == 0 && remove("input") == 0);
}

int main(void)
{
    RUN(a_redirected_output_keeps_its_file_and_its_place);
    RUN(so_does_a_file_without_a_name);
    RUN(pipes_and_sockets_take_a_save);
    RUN(a_descriptor_for_reading_is_refused);
    return 0;
}
