/* Values as text for people. What has no parts is printed by the row of its kind. */
#include "types/print.h"

#include "types/value.h"

#include <stdarg.h>
#include <stdio.h>

void cdr_text_add(cdr_text *text, const char *format, ...)
{
    const size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int length =
        vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (length > 0)
        text->length += (size_t)length;
}

void cdr_text_add_quoted(cdr_text *text, const char *bytes, size_t length)
{
    cdr_text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        if (byte == '"' || byte == '\\')
            cdr_text_add(text, "\\%c", byte);
        else if (byte == '\n')
            cdr_text_add(text, "\\n");
        else if (byte < 0x20 || byte == 0x7F)
            cdr_text_add(text, "\\x%02X", byte);
        else
            cdr_text_add(text, "%c", byte);
    }
    cdr_text_add(text, "\"");
}

/* What the fields of one struct, or the items of one array, share. */
typedef struct print_level {
    cdr_text *text;
    const char *before; /* the next of them */
} print_level;

static bool print_run(void *context, cdr_part run);

static bool print_value(void *context, const cadre_type *type, void *value, void *twin)
{
    print_level *const level = context;
    const cdr_type_kind *const kind = cdr_kind_of(type);
    cdr_text_add(level->text, "%s", level->before);
    level->before = ", ";
    if (kind->print)
        kind->print(level->text, type, value);
    else
        (void)cdr_walk_inside(type, value, twin, print_run, &(print_level){level->text, "{"});
    if (kind->has_fields)
        cdr_text_add(level->text, "}");
    return true;
}

static bool print_run(void *context, cdr_part run)
{
    print_level *const level = context;
    cdr_text *const text = level->text;
    if (run.field)
        cdr_text_add(text, "%s%s: ", level->before, run.field->name);
    level->before = ", ";
    const bool array = !run.field || run.field->count != 0;
    if (array && run.type->kind == CADRE_TYPE_CHAR) {
        while (run.count > 0 && run.value[run.count - 1] == '\0')
            run.count--;
        cdr_text_add_quoted(text, (const char *)run.value, run.count);
        return true;
    }
    cdr_text_add(text, "%s", array ? "[" : "");
    (void)cdr_walk_each(run, print_value, &(print_level){text, ""});
    cdr_text_add(text, "%s", array ? "]" : "");
    return true;
}

void cdr_value_print(const cdr_type *type, const void *value, cdr_text *text)
{
    (void)cdr_walk_each(cdr_part_of(&type->desc, value, 1), print_value, &(print_level){text, ""});
}
