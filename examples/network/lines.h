/* A text file as numbered lines, whichever way it was saved: ending in LF, CRLF or CR, and in
 * UTF-8 or, with a byte order mark, UTF-16. */
#ifndef LINES_H
#define LINES_H

#include <stdbool.h>
#include <stdio.h>

typedef struct lines {
    FILE *file;
    unsigned long number; /* of the line in `text`, from 1 */
    /* Without leading blanks, and with one space for each run of them. What is not printable
     * ASCII becomes '?'. A line too long to fit ends in "...". */
    char text[80];
    enum {
        LINES_UTF8,
        LINES_UTF16_LITTLE,
        LINES_UTF16_BIG
    } encoding;
    bool compressed; /* it begins as an xz, gzip, bzip2 or zip file does */
    bool after_return;
    size_t used, filled;
    unsigned char buffer[16384];
} lines;

void lines_begin(lines *input, FILE *file);

/* False at the end of the file, or if reading fails. */
bool lines_next(lines *input);

#endif
