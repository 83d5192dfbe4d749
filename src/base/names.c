/* Lists of names, identifiers, and the edit distance behind suggestions. */
#include "base/names.h"

#include "base/error.h"

#include <string.h>

bool cdr_names_next(const char **list, cdr_name *name)
{
    if (!*list)
        return false;
    const char *const start = *list + strspn(*list, ", \t");
    size_t length = strcspn(start, ",");
    *list = start + length;
    while (length > 0 && (start[length - 1] == ' ' || start[length - 1] == '\t'))
        length--;
    *name = (cdr_name){start, length};
    return length > 0;
}

uint32_t cdr_names_position(const char *list, cdr_name name)
{
    cdr_name entry;
    for (uint32_t i = 0; cdr_names_next(&list, &entry); i++) {
        if (entry.length == name.length && memcmp(entry.text, name.text, name.length) == 0)
            return i;
    }
    return CDR_NONE;
}

cdr_name cdr_names_at(const char *list, uint32_t position)
{
    cdr_name entry;
    while (cdr_names_next(&list, &entry)) {
        if (position-- == 0)
            return entry;
    }
    return (cdr_name){"", 0};
}

bool cdr_names_contain(const char *list, const char *name)
{
    return list && cdr_names_position(list, (cdr_name){name, strlen(name)}) != CDR_NONE;
}

bool cdr_name_is(cdr_name name, const char *text)
{
    return strlen(text) == name.length && memcmp(text, name.text, name.length) == 0;
}

static int name_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool cdr_is_identifier(const char *name)
{
    if (!name || !name[0])
        return false;
    for (size_t i = 0; name[i]; i++) {
        const int lower = name_lower(name[i]);
        const bool letter =
            (lower >= 'a' && lower <= 'z') || lower == '_' || (unsigned char)name[i] >= 0x80;
        if (i >= CADRE_MAX_NAME || !(letter || (i > 0 && lower >= '0' && lower <= '9')))
            return false;
    }
    return true;
}

/* The edit distance between the first CADRE_MAX_NAME bytes of each, ignoring case. */
static size_t name_distance(cdr_name wanted, const char *candidate)
{
    const size_t width = CDR_MIN(wanted.length, CADRE_MAX_NAME);
    size_t row[CADRE_MAX_NAME + 1];
    for (size_t i = 0; i <= width; i++)
        row[i] = i;
    for (size_t at = 0; at < CADRE_MAX_NAME && candidate[at]; at++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= width; i++) {
            const bool same = name_lower(wanted.text[i - 1]) == name_lower(candidate[at]);
            const size_t replaced = diagonal + !same;
            const size_t shifted = CDR_MIN(row[i], row[i - 1]) + 1;
            diagonal = row[i];
            row[i] = CDR_MIN(replaced, shifted);
        }
    }
    return row[width];
}

cdr_nearest cdr_nearest_to(const char *text, size_t length)
{
    return (cdr_nearest){.wanted = {text, length}, .distance = SIZE_MAX};
}

void cdr_nearest_offer(cdr_nearest *nearest, const char *candidate)
{
    const size_t distance = name_distance(nearest->wanted, candidate);
    if (distance < nearest->distance) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void cdr_nearest_suggest(const cdr_nearest *nearest, cadre_error *error)
{
    if (nearest->best)
        cdr_error_append(error, "; did you mean '%s'?", nearest->best);
}
