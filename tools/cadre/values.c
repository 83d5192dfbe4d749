/* Saved values as JSON: the forms of common/value_json.h, with references by slot. */
#include "common/value_json.h"
#include "tool.h"

#include <stdlib.h>

static json_t *certain(json_t *json)
{
    if (!json)
        run_out_of_memory();
    return json;
}

bool is_high_control(const unsigned char *character)
{
    return cdr_is_high_control(character);
}

char *printable(const char *name)
{
    const size_t size = strlen(name) + 1;
    char *const copy = memcpy(allocate(size, 1), name, size);
    cdr_json_make_printable(copy);
    return copy;
}

void put(json_t *object, const char *name, json_t *value)
{
    (void)certain(cdr_json_with(object, name, value));
}

json_t *text_json(const void *text, size_t size)
{
    return certain(cdr_json_text(text, size));
}

json_t *weak_json(cadre_weak weak)
{
    if (weak.id == 0 && weak.generation == 0)
        return json_null();
    return json_pack("{s:I, s:I}", "id", (json_int_t)weak.id, "generation",
        (json_int_t)weak.generation);
}

json_t *integer_json(uint64_t bits, bool with_sign)
{
    return cdr_json_integer(bits, with_sign);
}

bool is_signed(const cadre_type *type)
{
    return cdr_is_signed(type);
}

/* Gives a family reference's object its member: by name, so that a diff follows that. A weak
 * reference is not checked, so its number may have no name. */
static json_t *with_member(json_t *object, const cadre_type *type, uint32_t member)
{
    size_t length;
    const char *const name = cdr_target_at(type, member, &length);
    json_t *const json = json_object();
    put(json, "archetype", name ? text_json(name, length) : json_integer(member));
    json_object_update_new(json, object);
    return json;
}

static json_t *family_json(const cadre_type *type, const void *value)
{
    const cadre_family_ref *const strong = value;
    const cadre_family_weak *const weak = value;
    if (type->kind == CADRE_TYPE_FAMILY_WEAK)
        return weak->id == 0 ? json_null()
                             : with_member(weak_json((cadre_weak){weak->id, weak->generation}),
                                   type, weak->member);
    return strong->slot == 0 ? json_null()
                             : with_member(json_pack("{s:I}", "slot", (json_int_t)strong->slot),
                                   type, strong->member);
}

static json_t *reference_json(void *context, const cadre_type *type, const void *value)
{
    (void)context;
    if (type->kind == CADRE_TYPE_WEAK)
        return weak_json(*(const cadre_weak *)value);
    if (type->kind != CADRE_TYPE_REFERENCE)
        return family_json(type, value);
    const uint32_t slot = *(const uint32_t *)value;
    return slot != 0 ? json_integer(slot) : json_null();
}

json_t *value_json(const cadre_type *type, const void *value)
{
    cdr_json_style style = {reference_json, NULL, SIZE_MAX};
    return certain(cdr_json_value(&style, type, value, 0));
}
