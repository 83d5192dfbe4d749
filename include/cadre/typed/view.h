/** @file
 * Using views in a system's body. `view` is the variable of a CADRE_LOOKUP or CADRE_UPDATE, and may
 * be evaluated more than once; other arguments are evaluated once. `ref` is an `ARef`. What a
 * LOOKUP gives is `const`. In a member of a family that lacks the component, no entity has a value,
 * CADRE_UNSET does nothing, and CADRE_PUT and CADRE_MARK fail. */
#ifndef CADRE_TYPED_VIEW_H
#define CADRE_TYPED_VIEW_H

#include "../journal.h"
#include "component.h"

/** An lvalue: the entity's required component. A null or provisional reference reaches a row that
 * belongs to no entity, and is zero again when the system has run. A provisional one fails the
 * tick. So do a null and a free one in a condition, or without NDEBUG. With it, what a free one
 * reaches is undefined. */
#define CADRE_AT(view, ref)                                                                    \
    (*(CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_ALWAYS, 0,                                          \
           "CADRE_AT needs a required component; CADRE_TRY takes any"),                        \
        CADRE_IMPL_OF_FAMILY(view)                                                             \
            ? CADRE_IMPL_VIEW_CAST(view,                                                       \
                  cadre_impl_member_row(&(view).base, CADRE_IMPL_VIEW_TRAITS(view),            \
                      sizeof *(view).values, CADRE_IMPL_VIEW_WHO(view, ref), CADRE_IMPL_SITE)) \
            : (view).values + cadre_impl_view_row(&(view).base, CADRE_IMPL_VIEW_TRAITS(view),  \
                                  sizeof *(view).values, CADRE_IMPL_VIEW_SLOT(view, ref),      \
                                  CADRE_IMPL_SITE)))

/** A pointer to the entity's value, or NULL if it has none. Any reference may be asked about. */
#define CADRE_TRY(view, ref) CADRE_IMPL_TRY(view, 0, CADRE_IMPL_KEYED, 0, ref)

/** Whether the entity has the component. Any reference may be asked about. */
#define CADRE_CONTAINS(view, ref)                                                             \
    cadre_impl_view_contains(&(view).base,                                                    \
        (CADRE_IMPL_VIEW_IS(view, 0, CADRE_IMPL_KEYED, "an isotope needs CADRE_TRY_ISOTOPE"), \
            CADRE_IMPL_VIEW_TRAITS(view)),                                                    \
        CADRE_IMPL_VIEW_REF(view, ref))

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
            CADRE_IMPL_VIEW_TRAITS(view)),                                          \
        CADRE_IMPL_VIEW_REF(view, ref), keys, capacity)

/** Through the variable of a CADRE_HOLDERS or CADRE_HOLDERS_BY: an `AList` of the entities that
 * referred to `ref` when the system started, ascending, without deleting ones. An `FList` goes
 * member after member. It is good until the body returns. */
#define CADRE_HOLDERS_OF(view, ref) (view).list((view).chunk, (view).holders, ref)

/** @cond */

#define CADRE_IMPL_VIEW_TRAITS(view) ((unsigned)sizeof *(view).traits - 1)

/* The two arms must be the same struct, so another archetype's reference does not compile. */
#define CADRE_IMPL_VIEW_SLOT(view, reference) (1 ? (reference) : (view).ref).slot

/* A constant, so only one arm of what it chooses is evaluated, or compiled. */
#define CADRE_IMPL_OF_FAMILY(view) (CADRE_IMPL_VIEW_TRAITS(view) & CADRE_IMPL_FAMILIAL)

#define CADRE_IMPL_VIEW_REF(view, ref)       \
    (CADRE_IMPL_OF_FAMILY(view)              \
            ? CADRE_IMPL_VIEW_WHO(view, ref) \
            : CADRE_IMPL_LITERAL(cadre_family_ref, CADRE_IMPL_VIEW_SLOT(view, ref), 0))

#define CADRE_IMPL_VIEW_IS(view, all, none, message) \
    CADRE_IMPL_REQUIRE((CADRE_IMPL_VIEW_TRAITS(view) & ((all) | (none))) == (all), message)

#define CADRE_IMPL_TRY(view, all, none, key, ref)                                               \
    (view).typed(cadre_impl_view_try(&(view).base,                                              \
        (CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_VALUED | (all), none,                              \
             "a tag needs CADRE_CONTAINS, an isotope CADRE_TRY_ISOTOPE, and others CADRE_TRY"), \
            CADRE_IMPL_VIEW_TRAITS(view)),                                                      \
        sizeof *(view).values, key, CADRE_IMPL_VIEW_REF(view, ref), CADRE_IMPL_SITE))

#define CADRE_IMPL_PLACE(view, all, none, key, ref)                                               \
    (CADRE_IMPL_VIEW_IS(view, CADRE_IMPL_WRITABLE, 0, "only a CADRE_UPDATE view can write"),      \
        CADRE_IMPL_VIEW_IS(view, all, none, "this kind of component cannot be changed that way"), \
        cadre_impl_view_place(&(view).base, CADRE_IMPL_VIEW_TRAITS(view), key,                    \
            CADRE_IMPL_VIEW_REF(view, ref), CADRE_IMPL_SITE))

#define CADRE_IMPL_PUT(view, all, none, key, ref, ...) \
    CADRE_IMPL_PUT_THROUGH(view,                       \
        CADRE_IMPL_PLACE(view, CADRE_IMPL_VALUED | (all), none, key, ref), __VA_ARGS__)

/* Opens a family's view for the member of `*who`. A reference to no member becomes null. */
CADRE_IMPL_FAST cadre_impl_view cadre_impl_enter(const cadre_impl_view *family,
    cadre_family_ref *who)
{
    if (!CADRE_IMPL_LIKELY(who->member < family->readable))
        who->slot = who->member = 0;
    const cadre_impl_member *const own = (const cadre_impl_member *)family->values + who->member;
    cadre_impl_view opened = {family->chunk, own->view, own->values, own->present, own->readable,
        own->writable, family->checks};
    return opened;
}

/* The view of the archetype that `*who` is in, for which `room` may be used. */
CADRE_IMPL_INLINE const cadre_impl_view *cadre_impl_view_for(const cadre_impl_view *view,
    unsigned traits, cadre_family_ref *who, cadre_impl_view *room)
{
    if (!(traits & CADRE_IMPL_FAMILIAL))
        return view;
    *room = cadre_impl_enter(view, who);
    return room;
}

/* For a slot that cannot be read directly. A member that lacks the component is spared the call. */
CADRE_IMPL_FAST const void *cadre_impl_view_ask(const cadre_impl_view *view, unsigned traits,
    uint32_t key, uint32_t slot)
{
    if ((traits & CADRE_IMPL_FAMILIAL) && view->view->column->lacking)
        return NULL;
    return cadre_view_get(view->view, key, slot);
}

CADRE_IMPL_FAST bool cadre_impl_view_contains(const cadre_impl_view *whole, unsigned traits,
    cadre_family_ref who)
{
    cadre_impl_view room;
    const cadre_impl_view *view = cadre_impl_view_for(whole, traits, &who, &room);
    if (CADRE_IMPL_LIKELY(who.slot < view->readable))
        return cadre_impl_bit(view->present, who.slot);
    return cadre_impl_view_ask(view, traits, 0, who.slot) != NULL;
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

/* What CADRE_AT reaches through a family. */
CADRE_IMPL_FAST void *cadre_impl_member_row(const cadre_impl_view *family, unsigned traits,
    size_t size, cadre_family_ref who, const char *site)
{
    cadre_impl_view own = cadre_impl_enter(family, &who);
    return cadre_impl_element(own.values, cadre_impl_view_row(&own, traits, size, who.slot, site),
        size);
}

CADRE_IMPL_FAST void *cadre_impl_view_find(const cadre_impl_view *view, unsigned traits,
    size_t size, uint32_t key, uint32_t slot)
{
    if (!CADRE_IMPL_LIKELY(slot < view->readable))
        return cadre_impl_unqualified(cadre_impl_view_ask(view, traits, key, slot));
    if (!cadre_impl_bit(view->present, slot))
        return NULL;
    return (traits & CADRE_IMPL_VALUED) ? cadre_impl_element(view->values, slot, size)
                                        : cadre_impl_unqualified(view->view);
}

CADRE_IMPL_FAST void *cadre_impl_view_try(const cadre_impl_view *whole, unsigned traits,
    size_t size, uint32_t key, cadre_family_ref who, const char *site)
{
    cadre_impl_view room;
    const cadre_impl_view *view = cadre_impl_view_for(whole, traits, &who, &room);
    const uint32_t slot = who.slot;
    void *value = cadre_impl_view_find(view, traits, size, key, slot);
    if (!value || !(traits & CADRE_IMPL_WRITABLE) || CADRE_IMPL_LIKELY(slot < view->writable) ||
        cadre_impl_view_note(view, slot))
        return value;
    return cadre_view_edit(view->chunk, view->view, key, slot, site);
}

CADRE_IMPL_FAST cadre_impl_place cadre_impl_view_place(const cadre_impl_view *whole,
    unsigned traits, uint32_t key, cadre_family_ref who, const char *site)
{
    cadre_impl_view room;
    const cadre_impl_view *view = cadre_impl_view_for(whole, traits, &who, &room);
    const cadre_impl_place place = {view->chunk, view->view, key, who.slot, site};
    return place;
}

CADRE_IMPL_FAST cadre_status cadre_impl_unset(cadre_impl_place place)
{
    return cadre_view_remove(place.chunk, place.view, place.key, place.slot, place.site);
}

CADRE_IMPL_FAST uint32_t cadre_impl_view_keys(const cadre_impl_view *view, unsigned traits,
    cadre_family_ref who, uint32_t *keys, uint32_t capacity)
{
    const bool whole = !(traits & CADRE_IMPL_FAMILIAL) || who.slot == 0;
    return cadre_view_keys(whole ? view->view : cadre_view_member(view->view, who.member), who.slot,
        keys, capacity);
}

/* The holders of a reference of `size` bytes, in an archetype or else a family. */
CADRE_IMPL_FAST cadre_slots cadre_impl_view_holders(const cadre_chunk *chunk,
    const cadre_view *view, bool of_family, const void *reference, size_t size)
{
    const cadre_family_ref target = cadre_impl_who_at(reference, size);
    if (of_family)
        return cadre_impl_gather_holders(chunk, view, target);
    return size == sizeof target ? cadre_view_family_holders(view, target)
                                 : cadre_view_holders(view, target.slot);
}

/** @endcond */

#endif
