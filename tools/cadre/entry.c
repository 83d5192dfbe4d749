#include "entry.h"

#ifdef _WIN32

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

/* NULL without memory. */
static char *to_utf8(const wchar_t *wide)
{
    const int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *const text = malloc((size_t)size);
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* main would get them in the ANSI code page, which lacks most characters. */
int wmain(int argc, wchar_t **wide)
{
    char **const argv = calloc((size_t)argc + 1, sizeof *argv);
    int count = 0;
    while (argv && count < argc && (argv[count] = to_utf8(wide[count])) != NULL)
        count++;
    int status = 2;
    if (argv && count == argc)
        status = tool_main(argc, argv);
    else
        (void)fputs("cadre: out of memory\n", stderr);
    while (count > 0)
        free(argv[--count]);
    free(argv);
    return status;
}

#else

int main(int argc, char **argv)
{
    return tool_main(argc, argv);
}

#endif
