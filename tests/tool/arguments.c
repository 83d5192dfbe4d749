/* The tool's arguments reach it as UTF-8, whatever the code page. */
#include "check.h"
#include "entry.h"

int tool_main(int argc, char **argv)
{
    CHECK_EQ(argc, 3);
    CHECK(strcmp(argv[1], "\303\270 \346\227\245\360\237\216\262.cadre") == 0);
    CHECK(strcmp(argv[2], "plain") == 0 && argv[3] == NULL);
    return 0;
}
