/* Values as JSON, for the tool and the inspector. What a JSON number or string cannot hold exactly
 * takes another form. Each function gives a new reference, or NULL without memory. */
#ifndef CADRE_COMMON_VALUE_JSON_H
#define CADRE_COMMON_VALUE_JSON_H

#include <cadre/cadre.h>
#include <jansson.h>

/* These two move `item` into a container and give that. If either is NULL, or memory runs out, they
 * release both and give NULL; so a caller checks once, at the end. */
json_t *cdr_json_push(json_t *array, json_t *item);
json_t *cdr_json_with(json_t *object, const char *name, json_t *item);

/* Whether a UTF-8 character is DEL or a C1 control, which a terminal would obey. */
bool cdr_is_high_control(const unsigned char *character);

/* Puts a ? for each byte that is a control or no UTF-8. The key of cdr_json_with is made so. */
void cdr_json_make_printable(char *name);

/* That form of a name, as a string. */
json_t *cdr_json_name(const char *name);

/* A string or, for bytes that are not UTF-8, an object that also has them in hexadecimal. */
json_t *cdr_json_text(const void *text, size_t size);

/* A number or, where a double would round it, a string of its digits. */
json_t *cdr_json_integer(uint64_t bits, bool with_sign);

/* Whether an integer type has a sign. An enum does if one of its enumerators is negative. */
bool cdr_is_signed(const cadre_type *type);

const char *cdr_json_component_kind(cadre_component_kind kind);

/* The name at `index` in a type's `target`, which is not terminated; or NULL past the last. */
const char *cdr_target_at(const cadre_type *type, uint32_t index, size_t *length);

typedef struct cdr_json_style {
    /* Gives any kind of reference. `value` may be misaligned. */
    json_t *(*reference)(void *context, const cadre_type *type, const void *value);
    void *context;
    /* About how many more numbers may be given; 16 bytes of text count as one. What exceeds it
     * becomes {"omitted": N}. */
    size_t budget;
} cdr_json_style;

/* One value or, unless `count` is 0, a fixed array. */
json_t *cdr_json_value(cdr_json_style *style, const cadre_type *type, const void *value,
    uint32_t count);

#endif
