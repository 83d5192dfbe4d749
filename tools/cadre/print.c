/* Writing JSON. Jansson gives all the numbers of a document one precision, so a value whose
 * numbers need several is written in parts. */
#include "tool.h"

#include <float.h>
#include <stdlib.h>

/* Whether every number in a value reads back exactly from so many digits. */
static bool survives_rounding(const json_t *json, int digits)
{
    if (json_is_real(json)) {
        char text[32];
        (void)snprintf(text, sizeof text, "%.*g", digits, json_real_value(json));
        return strtod(text, NULL) == json_real_value(json);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!survives_rounding(json_array_get(json, i), digits))
            return false;
    }
    json_t *const object = (json_t *)json; /* Jansson has no const iterator */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        if (!survives_rounding(json_object_iter_value(at), digits))
            return false;
    }
    return true;
}

/* Jansson escapes only the controls below the space. */
static void print_escaped(const unsigned char *text)
{
    const unsigned char *start = text;
    for (; *text != 0; text++) {
        if (!is_high_control(text))
            continue;
        (void)fwrite(start, 1, (size_t)(text - start), stdout);
        text += *text != 0x7F;
        printf("\\u%04X", *text);
        start = text + 1;
    }
    (void)fwrite(start, 1, (size_t)(text - start), stdout);
}

static void print_whole(const json_t *json, int digits)
{
    char *const text = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits));
    if (text)
        print_escaped((const unsigned char *)text);
    free(text);
}

void print_key(const char *name)
{
    char *const key = printable(name);
    json_t *const json = json_string(key);
    print_json(json);
    printf(": ");
    json_decref(json);
    free(key);
}

static void print_array(const json_t *array)
{
    printf("[");
    for (size_t i = 0; i < json_array_size(array); i++) {
        printf("%s", i != 0 ? ", " : "");
        print_json(json_array_get(array, i));
    }
    printf("]");
}

static void print_object(json_t *object)
{
    const char *separator = "";
    printf("{");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        printf("%s", separator);
        print_key(json_object_iter_key(at));
        print_json(json_object_iter_value(at));
        separator = ", ";
    }
    printf("}");
}

void print_json(const json_t *json)
{
    if (survives_rounding(json, DBL_DIG))
        print_whole(json, DBL_DIG);
    else if (json_is_array(json))
        print_array(json);
    else if (json_is_object(json))
        print_object((json_t *)json);
    else
        print_whole(json, survives_rounding(json, DBL_DIG + 1) ? DBL_DIG + 1 : DBL_DECIMAL_DIG);
}
