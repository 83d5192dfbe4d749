/** @file
 * Reading one component of many entities from outside systems, without finding it each time. */
#ifndef CADRE_TYPED_HOST_VIEW_H
#define CADRE_TYPED_HOST_VIEW_H

#include "component.h"

/** The type of `CADRE_VIEW(world, A, c)`, which is copied freely and needs no release. */
#define CADRE_VIEW_TYPE(A, c) CADRE_IMPL_VIEW_OF_HOST(A, c)

/** A view of `A`'s component `c`, which is no tag or isotope. It is good for the world's life, and
 * always shows its present state. It may be used wherever CADRE_GET may, so not while systems run.
 * On an error, which is CADRE_GET's, it is a view in which no entity has a value. */
#define CADRE_VIEW(world, A, c)                                                                   \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                               \
        CADRE_IMPL_LITERAL(CADRE_VIEW_TYPE(A, c),                                                 \
            (CADRE_IMPL_REQUIRE((CADRE_IMPL_TRAITS(A, c) &                                        \
                                    (CADRE_IMPL_VALUED | CADRE_IMPL_KEYED)) == CADRE_IMPL_VALUED, \
                 CADRE_IMPL_TITLE(A, c) " is a tag or an isotope, and has no view"),              \
                cadre_impl_take_view(world, CADRE_IMPL_NAMED(A, c), CADRE_IMPL_MEMBERS(A)))))

/** CADRE_GET through a view, with the same life for the pointer. Any reference may be asked about:
 * one that is null or free gives NULL, and no error. */
#define CADRE_VIEW_GET(view, A, c, ref)                                                      \
    CADRE_IMPL_WITH_COMPONENT(A, c,                                                          \
        ((const CADRE_IMPL_VALUE(A, c) *)cadre_impl_shown_value(CADRE_IMPL_SHOWN(view, A, c, \
            ref))))

/** A `const` lvalue: the entity's required component, with no test that there is such an entity.
 * The view must have been taken without an error. A reference that is null or free never leaves the
 * column, but gives any bytes. In a world that was opened from a save, `ref` must be an entity. */
#define CADRE_VIEW_AT(view, A, c, ref)                                                        \
    (*CADRE_IMPL_WITH_COMPONENT(A, c,                                                         \
        (CADRE_IMPL_REQUIRE(CADRE_IMPL_HAS_TRAIT(A, c, CADRE_IMPL_ALWAYS),                    \
             "CADRE_VIEW_AT needs a required component; CADRE_VIEW_GET takes any"),           \
            (const CADRE_IMPL_VALUE(A, c) *)cadre_impl_shown_row(CADRE_IMPL_SHOWN(view, A, c, \
                ref)))))

/** @cond */

/* The arguments that find a value through a view, which must be of that component. */
#define CADRE_IMPL_SHOWN(view, A, c, ref)                                                   \
    CADRE_IMPL_EXACTLY(CADRE_VIEW_TYPE(A, c), view).column, sizeof(CADRE_IMPL_VALUE(A, c)), \
        CADRE_IMPL_MEMBERS(A), CADRE_IMPL_WHO(A, ref)

/* For a family it gives the members' entries, as the directory does, or NULL on an error. */
CADRE_IMPL_FAST const cadre_impl_column *cadre_impl_take_view(cadre_world *world,
    cadre_impl_named named, uint32_t members)
{
    const cadre_component component = cadre_impl_whole_component(world, named, members != 0);
    return members && !component.id ? NULL : cadre_impl_show_column(world, component);
}

/* These two have no side effect, and load before they branch. So a loop that stores nothing which
 * could change the column keeps it in registers. */
CADRE_IMPL_FAST const void *cadre_impl_shown_value(const cadre_impl_column *column, size_t size,
    uint32_t members, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    if (members) {
        if (!CADRE_IMPL_LIKELY(column && who.member < members) ||
            !cadre_impl_members_at(column)[who.member].id)
            return NULL;
        column = cadre_impl_members_at(column)[who.member].column;
    }
    void *const values = column->values;
    const uint64_t *const present = column->present;
    if (CADRE_IMPL_LIKELY(slot < column->readable))
        return cadre_impl_bit(present, slot) ? cadre_impl_element(values, slot, size) : NULL;
    return cadre_impl_find_value(column, slot);
}

CADRE_IMPL_FAST const void *cadre_impl_shown_row(const cadre_impl_column *column, size_t size,
    uint32_t members, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    if (members)
        column = cadre_impl_members_at(column)[who.member < members ? who.member : 0].column;
    void *const values = column->values;
    const uint32_t last = column->readable - 1;
    if (CADRE_IMPL_LIKELY(column->readable != 0))
        return cadre_impl_element(values, slot < last ? slot : last, size);
    return cadre_impl_find_value(column, slot); /* an opened save may hold it sparse */
}

/** @endcond */

#endif
