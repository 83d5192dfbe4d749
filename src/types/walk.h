/* The one way through a value. Every operation on whole values goes by it into structs, fixed
 * arrays and lists; references alone have a shorter way, worked out beforehand in link.h. It
 * needs descriptions alone, so it also serves values outside any schema.
 *
 * An operation is a pair of visitors. One sees each run of adjacent values, and either takes it
 * whole, as when the type is packed, or passes it to cdr_walk_each. The other then sees each value,
 * and either takes it whole or passes it to cdr_walk_inside, which yields runs again. Both steps
 * are inlined, so that the visitors are called directly and a packed field costs no call at all. */
#ifndef CDR_WALK_H
#define CDR_WALK_H

#include "types/type.h"

#include <cadre/owned.h>

/* Adjacent values of one type. The walk writes to none, so they may be const. */
typedef struct cdr_part {
    const cadre_type *type;
    unsigned char *value;
    unsigned char *twin; /* the same part of a second value; else equal to `value` */
    size_t count;
    const cadre_field *field; /* NULL for a list's items, and where a walk starts */
} cdr_part;

/* False ends the walk. The second is where the walk recurses, so its arguments fit in registers. */
typedef bool (*cdr_run_visitor)(void *context, cdr_part run);
typedef bool (*cdr_value_visitor)(void *context, const cadre_type *type, void *value, void *twin);

/* A typed list has its own struct, so its bytes are copied rather than cast. A string is alike. */
static inline cadre_list cdr_list_head(const void *list)
{
    cadre_list head;
    memcpy(&head, list, sizeof head);
    return head;
}

CDR_INLINE cdr_part cdr_part_pair(const cadre_type *type, const void *values, const void *twins,
    size_t count)
{
    return (cdr_part){type, (unsigned char *)values, (unsigned char *)twins, count, NULL};
}

CDR_INLINE cdr_part cdr_part_of(const cadre_type *type, const void *values, size_t count)
{
    return cdr_part_pair(type, values, values, count);
}

/* The run that is one of a struct's fields. */
CDR_INLINE cdr_part cdr_part_field(const cadre_field *field, void *value, void *twin)
{
    return (cdr_part){field->type, (unsigned char *)value + field->offset,
        (unsigned char *)twin + field->offset, cdr_field_length(field), field};
}

/* The run that a list holds. Its twin holds at least as many. */
CDR_INLINE cdr_part cdr_part_items(const cadre_type *type, const void *value, const void *twin)
{
    const cadre_list head = cdr_list_head(value);
    return cdr_part_pair(type->element, head.items, cdr_list_head(twin).items, head.count);
}

/* Visits each value of a run. */
CDR_INLINE bool cdr_walk_each(cdr_part run, cdr_value_visitor visit, void *context)
{
    for (; run.count > 0; run.count--, run.value += run.type->size, run.twin += run.type->size) {
        if (!visit(context, run.type, run.value, run.twin))
            return false;
    }
    return true;
}

/* Visits the runs directly inside one value: a struct's fields in their order of declaration, or
 * a list's items, which may be none at NULL. Other kinds have nothing inside. */
CDR_INLINE bool cdr_walk_inside(const cadre_type *type, void *value, void *twin,
    cdr_run_visitor visit, void *context)
{
    if (type->kind != CADRE_TYPE_STRUCT)
        return type->kind != CADRE_TYPE_LIST || visit(context, cdr_part_items(type, value, twin));
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!visit(context, cdr_part_field(&type->fields[i], value, twin)))
            return false;
    }
    return true;
}

#endif
