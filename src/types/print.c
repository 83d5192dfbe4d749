/* Values as text. What has no parts is printed by the row of its kind. */
#include "types/print.h"

#include "types/value.h"

#include <cadre/value.h>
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
    cdr_printer *printer;
    const char *before; /* the next of them */
} print_level;

static bool print_run(void *context, cdr_part run);

static bool print_value(void *context, const cadre_type *type, void *value, void *twin)
{
    print_level *const level = context;
    cdr_printer *const printer = level->printer;
    const cdr_type_kind *const kind = cdr_kind_of(type);
    cdr_text_add(printer->text, "%s", level->before);
    level->before = ", ";
    if (kind->print)
        kind->print(printer, type, value);
    else
        (void)cdr_walk_inside(type, value, twin, print_run, &(print_level){printer, "{"});
    if (kind->has_fields)
        cdr_text_add(printer->text, "}");
    return printer->status == CADRE_OK;
}

/* `array` is false for one value. Zeroes at the end of chars only fill up, if they are `padded`. */
static bool print_values(cdr_printer *printer, cdr_part run, bool array, bool padded)
{
    if (array && run.type->kind == CADRE_TYPE_CHAR) {
        while (padded && run.count > 0 && run.value[run.count - 1] == '\0')
            run.count--;
        cdr_text_add_quoted(printer->text, (const char *)run.value, run.count);
        return true;
    }
    cdr_text_add(printer->text, "%s", array ? "[" : "");
    const bool whole = cdr_walk_each(run, print_value, &(print_level){printer, ""});
    cdr_text_add(printer->text, "%s", array ? "]" : "");
    return whole;
}

static bool print_run(void *context, cdr_part run)
{
    print_level *const level = context;
    if (!run.field)
        return print_values(level->printer, run, true, !level->printer->exact);
    cdr_text_add(level->printer->text, "%s%s: ", level->before, run.field->name);
    level->before = ", ";
    return print_values(level->printer, run, run.field->count != 0, true);
}

void cdr_value_print(const cdr_type *type, const void *value, cdr_text *text)
{
    (void)print_values(&(cdr_printer){.text = text}, cdr_part_of(&type->desc, value, 1), false,
        false);
}

size_t cadre_value_print(const cadre_type *type, const void *value, const char *path, char *text,
    size_t size, cadre_error *error)
{
    cdr_text out = {text, text ? size : 0, 0};
    cdr_printer printer = {.text = &out, .exact = true, .error = error};
    cadre_part part;
    if (cadre_value_find(type, value, path, &part, error) == CADRE_OK &&
        print_values(&printer, cdr_part_of(part.type, part.data, CDR_MAX(part.count, 1)),
            part.count != 0, true))
        return out.length;
    if (text && size > 0)
        text[0] = '\0';
    return 0;
}
