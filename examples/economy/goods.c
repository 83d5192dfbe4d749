#include "goods.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_SIZE = 512,
    PRICE_MAX = 1000000
};

enum {
    FIELD_NAME,
    FIELD_PRICE,
    FIELD_INPUT,
    FIELD_COUNT
};

static const char blanks[] = " \t";
static const char expected[] = "expected 'name, price' or 'name, price, input'";

/* Moves the text between quotes to where the opening one was, with each doubled quote as one.
 * Returns what follows the closing quote, or NULL if there is none. */
static char *unquote(char *field)
{
    char *from = field + 1;
    for (; *from != '"' || from[1] == '"'; from++) {
        if (!*from)
            return NULL;
        from += *from == '"';
        *field++ = *from;
    }
    *field = '\0';
    return from + 1;
}

static const char *trim(char *field)
{
    size_t length = strlen(field);
    while (length > 0 && strchr(blanks, field[length - 1]))
        field[--length] = '\0';
    return field + strspn(field, blanks);
}

/* Cuts a line at its commas, up to a comment. A spreadsheet quotes a field, or a comment, that has
 * a comma in it, and pads rows with empty fields. What is wrong with the line, or NULL. */
static const char *split_line(char *text, const char *fields[FIELD_COUNT])
{
    for (uint32_t i = 0; text; i++) {
        char *const start = text + strspn(text, blanks);
        if (start[0] == '"' && start[1] == '#')
            break;
        char *end = *start == '"' ? unquote(start) : start + strcspn(start, ",#");
        if (!end)
            return "a quote is not closed on this line";
        end += strspn(end, blanks);
        if (*end && *end != ',' && *end != '#')
            return "text follows a closing quote; inside quotes, write a quote twice";
        text = *end == ',' ? end + 1 : NULL;
        *end = '\0';
        const char *const field = trim(start);
        if (i < FIELD_COUNT)
            fields[i] = field;
        else if (field[0])
            return expected;
    }
    return NULL;
}

static const Good *find_good(const Goods *goods, const char *name)
{
    for (uint32_t i = 0; i < goods->count; i++) {
        if (strcmp(goods->items[i].name, name) == 0)
            return &goods->items[i];
    }
    return NULL;
}

/* What is wrong with the line, or NULL. */
static const char *add_good(Goods *goods, char *text, uint32_t line)
{
    const char *fields[FIELD_COUNT] = {"", "", ""};
    const char *const fault = split_line(text, fields);
    const char *const name = fields[FIELD_NAME];
    const char *const digits = fields[FIELD_PRICE];
    const char *const input = fields[FIELD_INPUT];
    if (fault || (!name[0] && !digits[0] && !input[0]))
        return fault;
    if (!digits[0] && strpbrk(name, ";\t"))
        return "separate the fields with commas, not semicolons or tabs";
    if (!name[0] || !digits[0])
        return expected;
    char *end;
    const long price = strtol(digits, &end, 10);
    if (*end || price < 1 || price > PRICE_MAX)
        return "the price is not a whole number from 1 to 1000000";
    if (strlen(name) >= GOOD_NAME_SIZE || strlen(input) >= GOOD_NAME_SIZE)
        return "a name is longer than 63 bytes";
    if (find_good(goods, name))
        return "this good is listed twice";
    if (strcmp(name, input) == 0)
        return "a good cannot be made from itself";
    if (goods->count == GOODS_MAX)
        return "there are more than 256 goods";
    Good *const good = &goods->items[goods->count++];
    *good = (Good){.price = (int32_t)price, .line = line};
    memcpy(good->name, name, strlen(name));
    memcpy(good->input, input, strlen(input));
    return NULL;
}

/* Reads up to an LF, a CRLF or a CR. What is wrong with the line, or NULL. */
static const char *read_line(FILE *file, char text[LINE_SIZE])
{
    size_t length = 0;
    int byte = getc(file);
    for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc(file)) {
        if (byte < ' ' && byte != '\t')
            return "it holds a control character; save the file as plain UTF-8 text";
        if (length == LINE_SIZE - 1)
            return "the line is longer than 511 bytes";
        text[length++] = (char)byte;
    }
    text[length] = '\0';
    if (byte == '\r' && (byte = getc(file)) != '\n')
        (void)ungetc(byte, file);
    return ferror(file) ? strerror(errno) : NULL;
}

bool goods_read(const char *path, Goods *goods)
{
    FILE *const file = fopen(path, "rb");
    if (!file) {
        (void)fprintf(stderr, "%s: %s\n", path, strerror(errno));
        return false;
    }
    const char *fault = NULL;
    uint32_t line = 0;
    goods->count = 0;
    while (!fault && !feof(file)) {
        char text[LINE_SIZE] = {0};
        line++;
        fault = read_line(file, text);
        const bool marked = line == 1 && memcmp(text, "\xEF\xBB\xBF", 3) == 0;
        if (!fault)
            fault = add_good(goods, text + (marked ? 3 : 0), line);
    }
    (void)fclose(file);
    for (uint32_t i = 0; !fault && i < goods->count; i++) {
        line = goods->items[i].line;
        if (goods->items[i].input[0] && !find_good(goods, goods->items[i].input))
            fault = "its input is not among the goods";
    }
    if (fault)
        (void)fprintf(stderr, "%s: line %u: %s\n", path, (unsigned)line, fault);
    else if (goods->count == 0)
        (void)fprintf(stderr, "%s: it lists no goods\n", path);
    return !fault && goods->count > 0;
}
