#include "save/parse.h"

#include <stdlib.h>

void cdr_parse_locate(const cdr_parser *parser)
{
    cdr_error_append(parser->error, " (near byte %llu)",
        (unsigned long long)(parser->at - parser->start));
}

cadre_status cdr_parse_bytes(cdr_parser *parser, uint64_t size, const char *what,
    const unsigned char **bytes)
{
    *bytes = parser->at;
    if (size > (uint64_t)(parser->end - parser->at))
        return CDR_PARSE_FAIL(parser, "the save has no room for the %llu bytes of %s",
            (unsigned long long)size, what);
    parser->at += (size_t)size;
    return CADRE_OK;
}

cadre_status cdr_parse_number(cdr_parser *parser, size_t size, const char *what, uint32_t *number)
{
    const unsigned char *bytes;
    CDR_TRY(cdr_parse_bytes(parser, size, what, &bytes));
    *number = (uint32_t)cdr_read_unsigned(bytes, size);
    return CADRE_OK;
}

cadre_status cdr_parse_text(cdr_parser *parser, const char *what, const char **text)
{
    uint32_t length;
    const unsigned char *bytes;
    CDR_TRY(cdr_parse_number(parser, 4, what, &length));
    CDR_TRY(cdr_parse_bytes(parser, length, what, &bytes));
    if (memchr(bytes, 0, length))
        return CDR_PARSE_FAIL(parser, "%s holds a zero byte", what);
    char *const copy = cdr_arena_allocate(&parser->image->arena, (size_t)length + 1, 1);
    if (!copy)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    memcpy(copy, bytes, length);
    *text = copy;
    return CADRE_OK;
}

void *cdr_parse_array(cdr_parser *parser, size_t least, size_t item_size, const char *what,
    uint32_t *count, cadre_status *status)
{
    *status = cdr_parse_number(parser, 4, "a count", count);
    if (*status != CADRE_OK)
        return NULL;
    if (*count > (size_t)(parser->end - parser->at) / least) {
        *status = CDR_PARSE_FAIL(parser, "the save has no room for %u %s", *count, what);
        return NULL;
    }
    void *const items =
        cdr_arena_allocate(&parser->image->arena, cdr_bytes(*count, item_size), CDR_ALIGNMENT);
    if (!items)
        *status = CDR_NO_MEMORY(parser->error, "reading a save");
    return items;
}

static int parse_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

cadre_status cdr_parse_check_unique(cdr_parser *parser, const void *items, uint32_t count,
    size_t item_size, const char *what)
{
    if (count < 2)
        return CADRE_OK;
    const char **const names = CDR_ARENA_NEW(&parser->image->arena, const char *, count);
    if (!names)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    for (uint32_t i = 0; i < count; i++)
        names[i] = *(const char *const *)((const char *)items + i * item_size);
    qsort((void *)names, count, sizeof *names, parse_compare_names);
    for (uint32_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0)
            return CDR_PARSE_FAIL(parser, "two %s are named '%.200s'", what, names[i]);
    }
    return CADRE_OK;
}
