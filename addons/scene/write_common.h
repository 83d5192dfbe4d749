/* What the writers of scenes and of their JSON Schema share. */
#ifndef SCENE_WRITE_COMMON_H
#define SCENE_WRITE_COMMON_H

#include "plan.h"

static inline bool kind_is_weak(cadre_type_kind kind)
{
    return kind == CADRE_TYPE_WEAK || kind == CADRE_TYPE_FAMILY_WEAK;
}

static inline bool kind_is_reference(cadre_type_kind kind)
{
    return kind == CADRE_TYPE_REFERENCE || kind == CADRE_TYPE_FAMILY_REFERENCE ||
           kind_is_weak(kind);
}

/* One scalar, which names nothing. */
static inline bool kind_is_plain(cadre_type_kind kind)
{
    return (kind >= CADRE_TYPE_BOOL && kind <= CADRE_TYPE_ENUM) || kind == CADRE_TYPE_STRING;
}

/* An enum has a sign if one of its enumerators is negative. */
static inline bool type_is_signed(const cadre_type *type)
{
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        if (type->enumerators[i].value < 0)
            return true;
    }
    return type->kind == CADRE_TYPE_INT;
}

/* Also of a string. In a packed struct it may be misaligned. */
static inline cadre_list list_at(const void *value)
{
    cadre_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

/* The archetype at `index` in a type's `target`; empty past the last. */
static inline void target_name(const cadre_type *type, uint32_t index,
    char name[CADRE_MAX_NAME + 1])
{
    const char *list = type->target, *at = "";
    size_t length = 0;
    while (scene_next_name(&list, &at, &length) && index > 0)
        index--;
    memcpy(name, at, length);
    name[length] = '\0';
}

/* Whether YAML and JSON can hold these bytes as text: UTF-8 with no zero. */
bool scene_is_utf8(const void *bytes, size_t size);

/* Whether some version of YAML takes this word for a bool or for null. */
bool scene_is_guessed(const char *text, size_t length);

/* Whether the name of an isotope's key is written with a `$` before it. */
static inline bool key_needs_dollar(const char *name)
{
    return name[0] == '$' || name[strspn(name, "0123456789")] == '\0';
}

static inline cadre_status fail_for_memory(cadre_world *world)
{
    return cadre_unstable_fail(world, CADRE_ERROR_MEMORY, "out of memory while writing a scene");
}

/* Makes the text of a file, and reports a failure other than that of `text` to the world. */
typedef cadre_status scene_composer(cadre_world *world, const void *options, byte_buffer *text);

/* The public function `call`. The text goes to `writer` or, if that is NULL, to `path`; and only
 * once it is whole, so a refusal writes nothing. */
cadre_status scene_deliver(cadre_world *world, const char *call, scene_composer *compose,
    const void *options, const char *path, const cadre_writer *writer);

#endif
