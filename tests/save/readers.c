/* On Windows a save waits for a reader of the old file, but not for ever. Nothing here sleeps: the
 * test defines the pointer through which the library would. */
#include "number.h"

#include <windows.h>

static FILE *reader;
static uint32_t pauses, reader_leaves_at;
static DWORD milliseconds;

static void WINAPI note_pause(DWORD length)
{
    milliseconds += length;
    if (++pauses == reader_leaves_at)
        CHECK(fclose(reader) == 0);
}

void(WINAPI *const __imp_Sleep)(DWORD) = note_pause;

static void start(uint32_t leaves_at)
{
    CHECK(CreateDirectoryA("saves", NULL) || GetLastError() == ERROR_ALREADY_EXISTS);
    save_number("saves/game", 1);
    pauses = milliseconds = 0;
    reader_leaves_at = leaves_at;
}

static void finish(uint32_t number)
{
    CHECK_EQ(load_number("saves/game"), number);
    CHECK(remove("saves/game") == 0);
    CHECK(RemoveDirectoryA("saves")); /* so no temporary file was left */
}

static void a_save_outwaits_a_brief_reader(void)
{
    start(3);
    CHECK((reader = fopen("saves/game", "rb")) != NULL);
    save_number("saves/game", 2);
    CHECK_EQ(pauses, 3);
    finish(2);
}

static void it_gives_up_after_a_second(void)
{
    start(0);
    CHECK((reader = fopen("saves/game", "rb")) != NULL);
    check_save_is_refused("saves/game", "cannot write 'saves/game'");
    CHECK_EQ(milliseconds, 1023);
    CHECK(fclose(reader) == 0);
    finish(1);
}

static void what_cannot_be_written_is_refused_at_once(void)
{
    start(0);
    check_save_is_refused("saves", "cannot write 'saves'");
    CHECK_EQ(pauses, 0);
    finish(1);
}

int main(void)
{
    RUN(a_save_outwaits_a_brief_reader);
    RUN(it_gives_up_after_a_second);
    RUN(what_cannot_be_written_is_refused_at_once);
    return 0;
}
