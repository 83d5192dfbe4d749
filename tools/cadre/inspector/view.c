/* `cadre view`: the inspector's page for a save or a recording, without the program. */
#include "view.h"

#include "inspector/viewer.h"
#include "tool.h"

#include <stdlib.h>

static bool read_port(const char *text, uint16_t *port)
{
    const unsigned long number = strtoul(text, NULL, 10);
    *port = (uint16_t)number;
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0' && number <= UINT16_MAX;
}

int view_command(int count, char **operands)
{
    uint16_t port = 0;
    if (count != 1 &&
        !(count == 3 && strcmp(operands[1], "--port") == 0 && read_port(operands[2], &port)))
        return WRONG_USAGE;
    cadre_world *save;
    if (!open_either(operands[0], &save))
        return EXIT_TROUBLE;
    cadre_error error;
    cadre_inspector *const inspector =
        cadre_unstable_inspector_view(save, operands[0], port, &error);
    if (inspector) {
        puts(cadre_inspector_address(inspector));
        (void)fflush(stdout);
        (void)fputs("Open that address in a browser. Ctrl-C ends this.\n", stderr);
        (void)cadre_inspector_poll(inspector);
    } else {
        (void)fprintf(stderr, "cadre: %s\n", error.message);
    }
    cadre_inspector_stop(inspector);
    cadre_world_destroy(save);
    return inspector ? EXIT_SUCCESS : EXIT_TROUBLE;
}
