/** @file
 * Using views in a system's body. `view` is the variable of a CADRE_LOOKUP or CADRE_UPDATE, and may
 * be evaluated more than once; other arguments are evaluated once. `ref` is an `ARef`. What a
 * LOOKUP gives is `const`. */
#ifndef CADRE_TYPED_VIEW_H
#define CADRE_TYPED_VIEW_H

#include "../journal.h"
#include "component.h"

/** An lvalue: the entity's required component. A null or provisional reference reaches a row that
 * belongs to no entity, and is zero again when the system has run. A provisional one fails the
 * tick. So do a null and a free one in a condition, or without NDEBUG. With it, what a free one
 * reaches is undefined. */
#define CADRE_AT(view, ref)                                                                    \
    ((view).values[(CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_ALWAYS, 0,                             \
                        "CADRE_AT needs a required component; CADRE_TRY takes any"),           \
        cadre_impl_view_row(&(view).base, CADRE_IMPL_VIEW_TRAITS(view), sizeof *(view).values, \
            CADRE_IMPL_VIEW_SLOT(view, ref), CADRE_IMPL_SITE))])

/** A pointer to the entity's value, or NULL if it has none. Any reference may be asked about. */
#define CADRE_TRY(view, ref) CADRE_IMPL_TRY(view, 0, CADRE_IMPL_KEYED, 0, ref)

/** Whether the entity has the component. Any reference may be asked about. */
#define CADRE_CONTAINS(view, ref)                                                             \
    cadre_impl_view_contains(&(view).base,                                                    \
        (CADRE_IMPL_VIEW_IS(view, 0, CADRE_IMPL_KEYED, "an isotope needs CADRE_TRY_ISOTOPE"), \
            CADRE_IMPL_VIEW_SLOT(view, ref)))

/** `CADRE_PUT(view, ref, value)` sets or inserts a value, at once. Returns a cadre_status. */
#define CADRE_PUT(view, ref, ...) CADRE_IMPL_PUT(view, 0, CADRE_IMPL_KEYED, 0, ref, __VA_ARGS__)

/** Does CADRE_ADD through an UPDATE view, at once. Returns a cadre_status. */
#define CADRE_MARK(view, ref) \
    cadre_impl_put(CADRE_IMPL_PLACE(view, CADRE_IMPL_REMOVABLE, CADRE_IMPL_KEYED, 0, ref), NULL)

/** Does CADRE_REMOVE through an UPDATE view, at once. Returns a cadre_status. */
#define CADRE_UNSET(view, ref) \
    cadre_impl_unset(CADRE_IMPL_PLACE(view, CADRE_IMPL_REMOVABLE, CADRE_IMPL_KEYED, 0, ref))

/** CADRE_TRY under one key of an isotope. `key` is the key itself, here and below. */
#define CADRE_TRY_ISOTOPE(view, key, ref) CADRE_IMPL_TRY(view, CADRE_IMPL_KEYED, 0, key, ref)

/** `CADRE_PUT_ISOTOPE(view, key, ref, value)` is CADRE_PUT under one key of an isotope. */
#define CADRE_PUT_ISOTOPE(view, key, ref, ...) \
    CADRE_IMPL_PUT(view, CADRE_IMPL_KEYED, 0, key, ref, __VA_ARGS__)

/** CADRE_UNSET under one key of an isotope. */
#define CADRE_UNSET_ISOTOPE(view, key, ref) \
    cadre_impl_unset(CADRE_IMPL_PLACE(view, CADRE_IMPL_REMOVABLE | CADRE_IMPL_KEYED, 0, key, ref))

/** The isotope's keys that the entity holds (with a null `ref`: that any holds), ascending. Stores
 * at most `capacity` in the `uint32_t` array `keys`, and returns how many there are. */
#define CADRE_KEYS_OF(view, ref, keys, capacity)                                    \
    cadre_impl_view_keys(&(view).base,                                              \
        (CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_KEYED, 0, "only an isotope has keys"), \
            CADRE_IMPL_VIEW_SLOT(view, ref)),                                       \
        keys, capacity)

/** Through the variable of a CADRE_HOLDERS or CADRE_HOLDERS_BY: an `AList` of the entities that
 * referred to `ref` when the system started, ascending, without deleting ones. */
#define CADRE_HOLDERS_OF(view, ref) \
    (view).typed(cadre_view_holders((view).holders, CADRE_IMPL_VIEW_SLOT(view, ref)))

/** @cond */

#define CADRE_IMPL_VIEW_TRAITS(view) ((unsigned)sizeof *(view).traits - 1)

/* The two arms must be the same struct, so another archetype's reference does not compile. */
#define CADRE_IMPL_VIEW_SLOT(view, reference) (1 ? (reference) : (view).ref).slot

#define CADRE_IMPL_VIEW_IS(view, all, none, message) \
    CADRE_IMPL_REQUIRE((CADRE_IMPL_VIEW_TRAITS(view) & ((all) | (none))) == (all), message)

#define CADRE_IMPL_TRY(view, all, none, key, ref)                                               \
    (view).typed(cadre_impl_view_try(&(view).base,                                              \
        (CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_VALUED | (all), none,                              \
             "a tag needs CADRE_CONTAINS, an isotope CADRE_TRY_ISOTOPE, and others CADRE_TRY"), \
            CADRE_IMPL_VIEW_TRAITS(view)),                                                      \
        sizeof *(view).values, key, CADRE_IMPL_VIEW_SLOT(view, ref), CADRE_IMPL_SITE))

#define CADRE_IMPL_PLACE(view, all, none, key, ref)                                               \
    (CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_WRITABLE, 0, "only a CADRE_UPDATE view can write"),      \
        CADRE_IMPL_VIEW_IS(view, all, none, "this kind of component cannot be changed that way"), \
        cadre_impl_view_place(&(view).base, key, CADRE_IMPL_VIEW_SLOT(view, ref),                 \
            CADRE_IMPL_SITE))

#define CADRE_IMPL_PUT(view, all, none, key, ref, ...) \
    CADRE_IMPL_PUT_THROUGH(view,                       \
        CADRE_IMPL_PLACE(view, CADRE_IMPL_VALUED | (all), none, key, ref), __VA_ARGS__)

CADRE_IMPL_FAST bool cadre_impl_view_contains(const cadre_impl_view *view, uint32_t slot)
{
    if (CADRE_IMPL_LIKELY(slot < view->readable))
        return cadre_impl_bit(view->present, slot);
    return cadre_view_get(view->view, 0, slot) != NULL;
}

/* A view's own type puts `const` back. A cast would upset -Wcast-qual. */
CADRE_IMPL_FAST void *cadre_impl_unqualified(const void *pointer)
{
    void *plain;
    memcpy(&plain, &pointer, sizeof plain);
    return plain;
}

/* Gives row 0 to a write that has no entity's row to go to. */
CADRE_IMPL_FAST uint32_t cadre_impl_stray(const cadre_impl_view *view)
{
    ((cadre_impl_column *)cadre_impl_unqualified(view->view->column))->strayed = true;
    return 0;
}

CADRE_IMPL_FAST bool cadre_impl_view_accepts(const cadre_impl_view *view, uint32_t slot)
{
#ifdef NDEBUG
    if (!(view->checks & CADRE_IMPL_CHECKS_ALL))
        return !view->checks || slot < view->readable;
#endif
    return slot < view->readable && cadre_impl_bit(view->present, slot);
}

/* Enters a write in the view's journal. False if it keeps none, or the slot is beyond it. */
CADRE_IMPL_FAST bool cadre_impl_view_note(const cadre_impl_view *view, uint32_t slot)
{
    cadre_impl_journal *journal = (cadre_impl_journal *)cadre_impl_unqualified(view->view);
    if (slot >= journal->rows)
        return false;
    const uint64_t count = journal->count++;
    if (count < journal->room)
        journal->notes[count].number = slot;
    else
        journal->blocks[slot >> CADRE_IMPL_BLOCK_SHIFT].number = 1;
    return true;
}

/* The row that CADRE_AT indexes. */
CADRE_IMPL_FAST uint32_t cadre_impl_view_row(const cadre_impl_view *view, unsigned traits,
    size_t size, uint32_t slot, const char *site)
{
    const bool writes = traits & CADRE_IMPL_WRITABLE;
    if (!CADRE_IMPL_LIKELY(cadre_impl_view_accepts(view, slot))) {
        cadre_view_report(view->chunk, view->view, slot, site);
        return writes ? cadre_impl_stray(view) : 0;
    }
    if (!writes)
        return slot;
    if (!CADRE_IMPL_LIKELY(slot < view->writable) && !cadre_impl_view_note(view, slot)) {
        if (traits & CADRE_IMPL_GUARDED)
            return cadre_view_edit(view->chunk, view->view, 0, slot, site) ? slot
                                                                           : cadre_impl_stray(view);
        /* No write leaves the column, even through a provisional reference that was kept beyond
         * its system. A call to report it would slow the loop around it. */
        if (slot >= view->readable)
            slot = 0;
    }
    return size > CADRE_IMPL_SMALL_ROW && slot == 0 ? cadre_impl_stray(view) : slot;
}

CADRE_IMPL_FAST void *cadre_impl_view_find(const cadre_impl_view *view, unsigned traits,
    size_t size, uint32_t key, uint32_t slot)
{
    if (!CADRE_IMPL_LIKELY(slot < view->readable))
        return cadre_impl_unqualified(cadre_view_get(view->view, key, slot));
    if (!cadre_impl_bit(view->present, slot))
        return NULL;
    return (traits & CADRE_IMPL_VALUED) ? cadre_impl_element(view->values, slot, size)
                                        : cadre_impl_unqualified(view->view);
}

CADRE_IMPL_FAST void *cadre_impl_view_try(const cadre_impl_view *view, unsigned traits, size_t size,
    uint32_t key, uint32_t slot, const char *site)
{
    void *value = cadre_impl_view_find(view, traits, size, key, slot);
    if (!value || !(traits & CADRE_IMPL_WRITABLE) || CADRE_IMPL_LIKELY(slot < view->writable) ||
        cadre_impl_view_note(view, slot))
        return value;
    return cadre_view_edit(view->chunk, view->view, key, slot, site);
}

CADRE_IMPL_FAST cadre_impl_place cadre_impl_view_place(const cadre_impl_view *view, uint32_t key,
    uint32_t slot, const char *site)
{
    const cadre_impl_place place = {view->chunk, view->view, key, slot, site};
    return place;
}

CADRE_IMPL_FAST cadre_status cadre_impl_unset(cadre_impl_place place)
{
    return cadre_view_remove(place.chunk, place.view, place.key, place.slot, place.site);
}

CADRE_IMPL_FAST uint32_t cadre_impl_view_keys(const cadre_impl_view *view, uint32_t slot,
    uint32_t *keys, uint32_t capacity)
{
    return cadre_view_keys(view->view, slot, keys, capacity);
}

/** @endcond */

#endif
