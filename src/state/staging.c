#include "state/staging.h"

#include "base/error.h"
#include "types/value.h"

cadre_status cdr_staging_add(cdr_staging *staging, const cdr_type *type, const void *value,
    void **copy, cadre_error *error)
{
    const cadre_allocator *const allocator = staging->arena.allocator;
    *copy = cdr_arena_allocate(&staging->arena, type->desc.size, type->desc.alignment);
    if (!*copy || !CDR_RESERVE(allocator, &staging->values, (uint64_t)staging->values.count + 1))
        return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while copying a %s",
            type->desc.name);
    CDR_TRY(cdr_value_copy(type, *copy, value, allocator, error));
    staging->values.items[staging->values.count++] = (cadre_value){&type->desc, *copy};
    return CADRE_OK;
}

void cdr_staging_take(cdr_staging *staging, void *place)
{
    const cadre_value *const value = &staging->values.items[staging->taken++];
    if (place)
        cdr_move(place, value->data, value->type->size);
    else
        cdr_value_drop(cdr_type_of(value->type), (void *)value->data, 1);
}

void cdr_staging_free(cdr_staging *staging)
{
    while (staging->taken < staging->values.count)
        cdr_staging_take(staging, NULL);
    CDR_ARRAY_FREE(staging->arena.allocator, &staging->values);
    cdr_arena_free(&staging->arena);
}
