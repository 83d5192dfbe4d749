#include "lines.h"

#include <string.h>

#define NO_BREAK_SPACE 0xA0
#define BYTE_ORDER_MARK 0xFEFF
#define DOS_END_OF_FILE 0x1A

static bool begins_with(const lines *input, const char *mark)
{
    return input->filled >= strlen(mark) && memcmp(input->buffer, mark, strlen(mark)) == 0;
}

void lines_begin(lines *input, FILE *file)
{
    *input = (lines){.file = file};
    input->filled = fread(input->buffer, 1, sizeof input->buffer, file);
    if (begins_with(input, "\xFF\xFE"))
        input->encoding = LINES_UTF16_LITTLE;
    else if (begins_with(input, "\xFE\xFF"))
        input->encoding = LINES_UTF16_BIG;
    input->compressed = begins_with(input, "\3757zXZ") || begins_with(input, "\x1F\x8B") ||
                        begins_with(input, "BZh") || begins_with(input, "PK\3\4");
}

static int peek_byte(lines *input)
{
    if (input->used == input->filled) {
        input->used = 0;
        input->filled = fread(input->buffer, 1, sizeof input->buffer, input->file);
    }
    return input->used < input->filled ? input->buffer[input->used] : EOF;
}

static int next_byte(lines *input)
{
    const int byte = peek_byte(input);
    input->used += byte != EOF;
    return byte;
}

/* Exact for the few characters that matter. Anything malformed is some other character. */
static int next_character(lines *input)
{
    const int first = next_byte(input);
    if (first == EOF)
        return EOF;
    if (input->encoding != LINES_UTF8) {
        const int second = next_byte(input);
        if (second == EOF)
            return '?';
        return input->encoding == LINES_UTF16_BIG ? first << 8 | second : second << 8 | first;
    }
    if (first < 0xC0)
        return first;
    int character = first & 0x1F;
    for (int left = first < 0xE0 ? 1 : 2; left > 0; left--) {
        if ((peek_byte(input) & 0xC0) != 0x80)
            return '?';
        character = (character << 6 | (next_byte(input) & 0x3F)) & 0xFFFF;
    }
    return character < 0x80 ? '?' : character;
}

static bool is_blank(int character)
{
    return character == ' ' || character == '\t' || character == NO_BREAK_SPACE ||
           character == BYTE_ORDER_MARK || character == DOS_END_OF_FILE;
}

bool lines_next(lines *input)
{
    int character = next_character(input);
    if (input->after_return && character == '\n')
        character = next_character(input);
    if (character == EOF)
        return false;

    const size_t room = sizeof input->text - sizeof "...";
    size_t length = 0;
    bool gap = false;
    bool cut = false;
    for (; character != EOF && character != '\n' && character != '\r';
         character = next_character(input)) {
        if (is_blank(character)) {
            gap = length != 0;
        } else if (length + 2 > room) {
            cut = true;
        } else {
            if (gap)
                input->text[length++] = ' ';
            input->text[length++] = (char)(character > ' ' && character <= '~' ? character : '?');
            gap = false;
        }
    }
    memcpy(input->text + length, cut ? "..." : "", cut ? sizeof "..." : 1);
    input->after_return = character == '\r';
    input->number++;
    return true;
}
