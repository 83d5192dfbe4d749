/* Checking UTF-8. */
#include "base/text.h"

#include <string.h>

size_t cdr_utf8_length(const unsigned char *bytes, size_t size)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > size)
        return 0;
    uint32_t point = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        point = (point << 6) | (bytes[i] & 0x3FU);
    }
    const bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < least[length] || point > 0x10FFFF || surrogate ? 0 : length;
}

void cdr_make_printable(char *text)
{
    const size_t size = strlen(text);
    for (size_t at = 0; at < size;) {
        const unsigned char *const here = (const unsigned char *)text + at;
        const size_t length = cdr_utf8_length(here, size - at);
        const bool control =
            here[0] < 0x20 || here[0] == 0x7F || (length == 2 && here[0] == 0xC2 && here[1] < 0xA0);
        if (length == 0 || control)
            text[at++] = '?';
        else
            at += length;
    }
}
