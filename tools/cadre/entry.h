/* Where the tool starts, on every platform. */
#ifndef ENTRY_H
#define ENTRY_H

/* As main, with arguments that the library takes as paths: on Windows, UTF-8. */
int tool_main(int argc, char **argv);

#endif
