/** @file
 * The functions behind the macros of entity.h. Each does the common case in line, through a
 * column's public part, and leaves all else, errors included, to the function API. */
#ifndef CADRE_TYPED_ACCESS_H
#define CADRE_TYPED_ACCESS_H

#include "../entity.h"
#include "defer.h"
#include "traits.h"

/** @cond */

CADRE_IMPL_FAST void cadre_impl_mark(const cadre_impl_column *column, uint32_t slot)
{
    column->present[slot >> 6] |= UINT64_C(1) << (slot & 63);
}

CADRE_IMPL_FAST void *cadre_impl_element(void *values, uint32_t slot, size_t size)
{
    return (unsigned char *)values + (size_t)slot * size;
}

CADRE_IMPL_FAST bool cadre_impl_can_read(const cadre_impl_entry *entry, unsigned traits,
    uint32_t slot)
{
    return !(traits & CADRE_IMPL_KEYED) && entry && slot < entry->column->readable;
}

/* Whether that slot's row can change without the library hearing of it. */
CADRE_IMPL_FAST bool cadre_impl_is_open(const cadre_impl_column *column, uint32_t slot)
{
    return slot < column->writable &&
           column->gate[slot >> CADRE_IMPL_BLOCK_SHIFT] == *column->clock;
}

/* Whether `slot` is an entity with such a row. */
CADRE_IMPL_FAST bool cadre_impl_can_write(cadre_impl_target target, const cadre_impl_entry *entry,
    unsigned traits, uint32_t slot)
{
    if (target.inside || (traits & (CADRE_IMPL_KEYED | CADRE_IMPL_FINAL)) || !entry)
        return false;
    return cadre_impl_is_open(entry->column, slot) && cadre_impl_bit(entry->column->live, slot);
}

/* Like that, but a shut gate only costs a call. A tracker's fine stamps keep it shut. */
CADRE_IMPL_FAST bool cadre_impl_begin_set(cadre_impl_target target, const cadre_impl_entry *entry,
    unsigned traits, uint32_t slot)
{
    if (target.inside || (traits & (CADRE_IMPL_KEYED | CADRE_IMPL_FINAL)) || !entry ||
        slot >= entry->column->writable || !cadre_impl_bit(entry->column->live, slot))
        return false;
    if (!CADRE_IMPL_LIKELY(cadre_impl_is_open(entry->column, slot)))
        cadre_impl_stamp_row(entry->column, slot);
    return true;
}

/* Without an optimiser each step of the inlined way is a call, so the function API is quicker. */
#define CADRE_IMPL_HANDLE_OF(entry, named) \
    CADRE_IMPL_LITERAL(cadre_component, (entry)->id, (named).site)

/* A shared component goes the way of its member's own, once it has that entry. These take over
 * where it has none. */

/* Whether `who` is an entity of a member that lacks the component. */
CADRE_IMPL_FAST bool cadre_impl_lacks(const cadre_impl_entry *found, unsigned traits,
    cadre_family_ref who)
{
    if ((traits & CADRE_IMPL_ALWAYS) || !found || who.member >= found->index)
        return false;
    const cadre_impl_column *live = cadre_impl_members_at(found->column)[who.member].column;
    return who.slot < live->readable && cadre_impl_bit(live->live, who.slot);
}

CADRE_IMPL_APART const void *cadre_impl_get_shared(cadre_world *world, cadre_impl_named named,
    uint32_t key, cadre_family_ref who)
{
    const cadre_component own = {
        cadre_impl_resolve_shared(cadre_impl_outside(world), named, who, CADRE_IMPL_USE_READ).id,
        named.site};
    return own.id ? cadre_get(world, own, key, who.slot) : NULL;
}

CADRE_IMPL_APART void *cadre_impl_edit_shared(cadre_world *world, cadre_impl_named named,
    uint32_t key, cadre_family_ref who)
{
    const cadre_component own = {
        cadre_impl_resolve_shared(cadre_impl_outside(world), named, who, CADRE_IMPL_USE_READ).id,
        named.site};
    return own.id ? cadre_edit(world, own, key, who.slot) : NULL;
}

CADRE_IMPL_APART cadre_status cadre_impl_toggle_shared(cadre_impl_target target,
    cadre_impl_named named, uint32_t key, cadre_family_ref who, bool adds)
{
    const cadre_impl_resolved found = cadre_impl_resolve_shared(target, named, who,
        adds ? CADRE_IMPL_USE_WRITE : CADRE_IMPL_USE_REMOVE);
    const cadre_component own = {found.id, named.site};
    if (!own.id)
        return found.status;
    if (target.inside)
        return (adds ? cadre_defer_add : cadre_defer_remove)(target.chunk, own, key, who.slot);
    return (adds ? cadre_add : cadre_remove)(target.world, own, key, who.slot);
}

CADRE_IMPL_APART cadre_status cadre_impl_set_shared(cadre_impl_target target,
    cadre_impl_named named, uint32_t key, cadre_family_ref who, const void *value)
{
    const cadre_component own = {
        cadre_impl_resolve_shared(target, named, who, CADRE_IMPL_USE_WRITE).id, named.site};
    if (own.id)
        return target.inside ? cadre_defer_set(target.chunk, own, key, who.slot, value)
                             : cadre_set(target.world, own, key, who.slot, value);
    /* The hook may leave an error of its own in the world, so this is then refused again. */
    cadre_value_discard(named.declared->type, value, 1);
    return cadre_impl_resolve_shared(target, named, who, CADRE_IMPL_USE_WRITE).status;
}

CADRE_IMPL_FAST const void *cadre_impl_get(cadre_world *world, cadre_impl_named named,
    unsigned traits, size_t size, uint32_t key, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    const cadre_impl_entry *entry = cadre_impl_search_world(world, named.print);
    if (traits & CADRE_IMPL_FAMILIAL) {
        const cadre_impl_entry *found = entry;
        entry = cadre_impl_in_member(found, who.member);
        if (!entry)
            return cadre_impl_lacks(found, traits, who)
                       ? NULL
                       : cadre_impl_get_shared(world, named, key, who);
    }
    if (!CADRE_IMPL_OPTIMISED && entry)
        return cadre_get(world, CADRE_IMPL_HANDLE_OF(entry, named), key, slot);
    if (CADRE_IMPL_LIKELY(cadre_impl_can_read(entry, traits, slot))) {
        const cadre_impl_column *column = entry->column;
        if (CADRE_IMPL_LIKELY(cadre_impl_bit(column->present, slot)))
            return cadre_impl_element(column->values, slot, size);
        if (!(traits & CADRE_IMPL_ALWAYS) && cadre_impl_bit(column->live, slot))
            return NULL;
    }
    const cadre_component component = cadre_impl_found(cadre_impl_outside(world), entry, named);
    return cadre_get(world, component, key, slot);
}

CADRE_IMPL_FAST bool cadre_impl_has(cadre_world *world, cadre_impl_named named, unsigned traits,
    uint32_t key, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    const cadre_impl_entry *entry = cadre_impl_search_world(world, named.print);
    if (traits & CADRE_IMPL_FAMILIAL) {
        const cadre_impl_entry *found = entry;
        entry = cadre_impl_in_member(found, who.member);
        if (!entry)
            return !cadre_impl_lacks(found, traits, who) &&
                   cadre_impl_get_shared(world, named, key, who);
    }
    if (!CADRE_IMPL_OPTIMISED && entry)
        return cadre_has(world, CADRE_IMPL_HANDLE_OF(entry, named), key, slot);
    const cadre_impl_target target = cadre_impl_outside(world);
    if (CADRE_IMPL_LIKELY(cadre_impl_can_read(entry, traits, slot) &&
                          cadre_impl_bit(entry->column->live, slot)))
        return cadre_impl_bit(entry->column->present, slot);
    const cadre_component component = cadre_impl_found(target, entry, named);
    return cadre_has(world, component, key, slot);
}

CADRE_IMPL_FAST void *cadre_impl_edit(cadre_world *world, cadre_impl_named named, unsigned traits,
    size_t size, uint32_t key, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    const cadre_impl_entry *entry = cadre_impl_search_world(world, named.print);
    if (traits & CADRE_IMPL_FAMILIAL) {
        const cadre_impl_entry *found = entry;
        entry = cadre_impl_in_member(found, who.member);
        if (!entry)
            return cadre_impl_lacks(found, traits, who)
                       ? NULL
                       : cadre_impl_edit_shared(world, named, key, who);
    }
    if (!CADRE_IMPL_OPTIMISED && entry)
        return cadre_edit(world, CADRE_IMPL_HANDLE_OF(entry, named), key, slot);
    const cadre_impl_target target = cadre_impl_outside(world);
    if (CADRE_IMPL_LIKELY(cadre_impl_can_write(target, entry, traits, slot))) {
        const cadre_impl_column *column = entry->column;
        if ((traits & CADRE_IMPL_ALWAYS) || cadre_impl_bit(column->present, slot))
            return cadre_impl_element(column->values, slot, size);
        return NULL;
    }
    const cadre_component component = cadre_impl_found(target, entry, named);
    return cadre_edit(world, component, key, slot);
}

/* Makes a row that can be written present, and returns its place. */
CADRE_IMPL_FAST void *cadre_impl_claim(const cadre_impl_entry *entry, unsigned traits, size_t size,
    uint32_t slot)
{
    void *place = cadre_impl_element(entry->column->values, slot, size);
    if (!(traits & CADRE_IMPL_ALWAYS))
        cadre_impl_mark(entry->column, slot);
    return place;
}

/* Drops a value whose type the library cannot know. The hook may leave an error of its own in
 * the world, so the name is then refused again. */
CADRE_IMPL_APART void cadre_impl_discard_value(cadre_world *world, cadre_impl_named named,
    const void *value)
{
    cadre_value_discard(named.declared->type, value, 1);
    if (world)
        (void)cadre_impl_found(cadre_impl_outside(world), NULL, named);
}

/* The commands that inlined code leaves to the library. These three are apart, so that each use of
 * a macro compiles one call for them. */
CADRE_IMPL_APART cadre_status cadre_impl_defer_set(const cadre_chunk *chunk,
    const cadre_impl_entry *entry, const char *archetype, const cadre_component_desc *declared,
    const char *site, uint32_t key, uint32_t slot, const void *value)
{
    const cadre_impl_named named = {0, archetype, declared, site};
    const cadre_component component = cadre_impl_found(cadre_impl_inside(chunk, 0), entry, named);
    if (!component.id)
        cadre_value_discard(declared->type, value, 1);
    return cadre_defer_set(chunk, component, key, slot, value);
}

CADRE_IMPL_APART cadre_status cadre_impl_defer_toggle(const cadre_chunk *chunk,
    const cadre_impl_entry *entry, const char *archetype, const cadre_component_desc *declared,
    const char *site, uint32_t key, uint32_t slot, bool adds)
{
    const cadre_impl_named named = {0, archetype, declared, site};
    const cadre_component component = cadre_impl_found(cadre_impl_inside(chunk, 0), entry, named);
    return adds ? cadre_defer_add(chunk, component, key, slot)
                : cadre_defer_remove(chunk, component, key, slot);
}

CADRE_IMPL_APART cadre_status cadre_impl_defer_delete(const cadre_chunk *chunk, uint64_t print,
    const char *name, const char *site, uint32_t slot)
{
    return cadre_defer_delete(chunk,
        cadre_impl_archetype(cadre_impl_inside(chunk, 0), print, name, site), slot);
}

CADRE_IMPL_FAST cadre_status cadre_impl_set(cadre_impl_target target, const cadre_impl_entry *entry,
    cadre_impl_named named, bool shared, uint32_t key, cadre_family_ref who, const void *value)
{
    const uint32_t slot = who.slot;
    if (shared && !entry)
        return cadre_impl_set_shared(target, named, key, who, value);
    /* Isotopes and sparse components always come this way, so they are spared the call between. */
    const cadre_component_kind kind = named.declared->kind;
    if (target.inside && entry &&
        (named.declared->sparse || kind == CADRE_COMPONENT_ISOTOPE ||
            kind == CADRE_COMPONENT_DEFAULT_ISOTOPE))
        return cadre_defer_set(target.chunk, cadre_impl_found(target, entry, named), key, slot,
            value);
    if (target.inside)
        return cadre_impl_defer_set(target.chunk, entry, named.archetype, named.declared,
            named.site, key, slot, value);
    const cadre_component component = cadre_impl_found(target, entry, named);
    if (!entry && !component.id)
        cadre_impl_discard_value(target.world, named, value);
    return cadre_set(target.world, component, key, slot, value);
}

CADRE_IMPL_FAST cadre_status cadre_impl_set_by_call(cadre_world *world,
    const cadre_impl_named *named, uint32_t key, uint32_t slot, const void *value)
{
    const cadre_impl_entry *entry = cadre_impl_search_world(world, named->print);
    return entry ? cadre_set(world, CADRE_IMPL_HANDLE_OF(entry, *named), key, slot, value)
                 : cadre_impl_set(cadre_impl_outside(world), NULL, *named, false, key,
                       cadre_impl_whom(slot, 0), value);
}

/* Declares the setter of a type's components. Its store is typed, and the library gets a copy,
 * so the value can stay in registers; bytes copied from the stack would wait for their stores. */
#define CADRE_IMPL_SETTER(function, T)                                                             \
    CADRE_IMPL_FAST cadre_status function(cadre_impl_target cadre_impl_to,                         \
        const cadre_impl_named *cadre_impl_name, unsigned cadre_impl_traits,                       \
        uint32_t cadre_impl_key, cadre_family_ref cadre_impl_who, const T *cadre_impl_value)       \
    {                                                                                              \
        const uint32_t cadre_impl_slot = cadre_impl_who.slot;                                      \
        const bool cadre_impl_shared = (cadre_impl_traits & CADRE_IMPL_FAMILIAL) != 0;             \
        if (!CADRE_IMPL_OPTIMISED && !cadre_impl_to.inside && !cadre_impl_shared)                  \
            return cadre_impl_set_by_call(cadre_impl_to.world, cadre_impl_name, cadre_impl_key,    \
                cadre_impl_slot, cadre_impl_value);                                                \
        const cadre_impl_entry *cadre_impl_hit =                                                   \
            cadre_impl_search_to(cadre_impl_to, cadre_impl_name->print);                           \
        if (cadre_impl_shared)                                                                     \
            cadre_impl_hit = cadre_impl_in_member(cadre_impl_hit, cadre_impl_who.member);          \
        if (CADRE_IMPL_LIKELY(cadre_impl_begin_set(cadre_impl_to, cadre_impl_hit,                  \
                cadre_impl_traits, cadre_impl_slot))) {                                            \
            CADRE_IMPL_STORE(T,                                                                    \
                (T *)cadre_impl_claim(cadre_impl_hit, cadre_impl_traits, sizeof(T),                \
                    cadre_impl_slot),                                                              \
                *cadre_impl_value);                                                                \
            return CADRE_OK;                                                                       \
        }                                                                                          \
        CADRE_IMPL_DEFER_SET(T, cadre_impl_to, cadre_impl_hit, cadre_impl_traits, cadre_impl_slot, \
            cadre_impl_name->site, *cadre_impl_value)                                              \
        if (sizeof(T) > CADRE_IMPL_STACK_BYTES)                                                    \
            return cadre_impl_set(cadre_impl_to, cadre_impl_hit, *cadre_impl_name,                 \
                cadre_impl_shared, cadre_impl_key, cadre_impl_who, cadre_impl_value);              \
        CADRE_IMPL_COPY(T, cadre_impl_copy, cadre_impl_value);                                     \
        return cadre_impl_set(cadre_impl_to, cadre_impl_hit, *cadre_impl_name, cadre_impl_shared,  \
            cadre_impl_key, cadre_impl_who, cadre_impl_copy);                                      \
    }

CADRE_IMPL_FAST cadre_status cadre_impl_log_toggle(cadre_impl_target target,
    const cadre_impl_entry *entry, cadre_impl_named named, unsigned traits, uint32_t key,
    uint32_t slot, uint32_t kind)
{
    if (!(traits & CADRE_IMPL_KEYED) &&
        CADRE_IMPL_LIKELY(cadre_impl_log_plain(target, entry, kind, slot, named.site)))
        return CADRE_OK;
    return cadre_impl_defer_toggle(target.chunk, entry, named.archetype, named.declared, named.site,
        key, slot, kind == CADRE_IMPL_LOG_ADD);
}

/* Only a tag is added in line: an optional may have an initializer. */
CADRE_IMPL_FAST cadre_status cadre_impl_add(cadre_impl_target target, cadre_impl_named named,
    unsigned traits, uint32_t key, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    const cadre_impl_entry *entry = cadre_impl_search_to(target, named.print);
    if (traits & CADRE_IMPL_FAMILIAL) {
        entry = cadre_impl_in_member(entry, who.member);
        if (!entry)
            return cadre_impl_toggle_shared(target, named, key, who, true);
    }
    if (target.inside)
        return cadre_impl_log_toggle(target, entry, named, traits, key, slot, CADRE_IMPL_LOG_ADD);
    if (!(traits & CADRE_IMPL_VALUED) &&
        CADRE_IMPL_LIKELY(cadre_impl_can_write(target, entry, traits, slot))) {
        cadre_impl_mark(entry->column, slot);
        return CADRE_OK;
    }
    return cadre_add(target.world, cadre_impl_found(target, entry, named), key, slot);
}

CADRE_IMPL_FAST cadre_status cadre_impl_remove(cadre_impl_target target, cadre_impl_named named,
    unsigned traits, uint32_t key, cadre_family_ref who)
{
    const uint32_t slot = who.slot;
    const cadre_impl_entry *entry = cadre_impl_search_to(target, named.print);
    if (traits & CADRE_IMPL_FAMILIAL) {
        entry = cadre_impl_in_member(entry, who.member);
        if (!entry)
            return cadre_impl_toggle_shared(target, named, key, who, false);
    }
    if (target.inside)
        return cadre_impl_log_toggle(target, entry, named, traits, key, slot,
            CADRE_IMPL_LOG_REMOVE);
    if (CADRE_IMPL_LIKELY(cadre_impl_can_write(target, entry, traits, slot))) {
        entry->column->present[slot >> 6] &= ~(UINT64_C(1) << (slot & 63));
        return CADRE_OK;
    }
    return cadre_remove(target.world, cadre_impl_found(target, entry, named), key, slot);
}

CADRE_IMPL_APART cadre_status cadre_impl_defer_delete_member(const cadre_chunk *chunk,
    uint64_t print, const char *name, const char *site, cadre_family_ref who)
{
    const cadre_impl_entry *entry =
        cadre_impl_in_member(cadre_impl_find(chunk->directory, print), who.member);
    const cadre_impl_resolved found =
        entry ? CADRE_IMPL_LITERAL(cadre_impl_resolved, entry->id, CADRE_OK)
              : cadre_impl_resolve_member(NULL, chunk, print, name, NULL, who, CADRE_IMPL_USE_WRITE,
                    site);
    return found.id ? cadre_defer_delete(chunk, CADRE_IMPL_LITERAL(cadre_archetype, found.id, site),
                          who.slot)
                    : found.status;
}

CADRE_IMPL_FAST cadre_status cadre_impl_delete(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who)
{
    if (!target.inside)
        return cadre_delete(target.world, cadre_impl_home(target, print, name, site, members, who),
            who.slot);
    const cadre_impl_entry *entry = cadre_impl_search_to(target, print);
    if (members)
        entry = cadre_impl_in_member(entry, who.member);
    if (CADRE_IMPL_LIKELY(cadre_impl_log_plain(target, entry, CADRE_IMPL_LOG_DELETE, who.slot,
            site)))
        return CADRE_OK;
    return members ? cadre_impl_defer_delete_member(target.chunk, print, name, site, who)
                   : cadre_impl_defer_delete(target.chunk, print, name, site, who.slot);
}

CADRE_IMPL_FAST cadre_status cadre_impl_delete_all(cadre_world *world, uint64_t print,
    const char *name, const char *site, uint32_t members)
{
    const cadre_impl_target target = cadre_impl_outside(world);
    const cadre_archetype archetype = cadre_impl_subject(target, print, name, site, members);
    return cadre_delete_all(world, archetype);
}

/* The view of a CADRE_ENTITIES handle, and that of one member. */
CADRE_IMPL_FAST const cadre_view *cadre_impl_entities(cadre_impl_target target)
{
    return (const cadre_view *)target.chunk->args[target.term];
}

CADRE_IMPL_FAST const cadre_view *cadre_impl_entities_in(cadre_impl_target target, uint32_t members,
    uint32_t member)
{
    const cadre_view *view = cadre_impl_entities(target);
    return members ? cadre_view_member(view, member) : view;
}

CADRE_IMPL_FAST uint32_t cadre_impl_count(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members)
{
    if (target.inside)
        return cadre_view_count(cadre_impl_entities(target));
    const cadre_archetype archetype = cadre_impl_subject(target, print, name, site, members);
    return cadre_count(target.world, archetype);
}

CADRE_IMPL_FAST bool cadre_impl_alive(cadre_impl_target target, uint64_t print, const char *name,
    const char *site, uint32_t members, cadre_family_ref who)
{
    if (target.inside)
        return cadre_view_alive(cadre_impl_entities_in(target, members, who.member), who.slot);
    if (members && who.member >= members)
        who = cadre_impl_whom(0, 0);
    const cadre_archetype archetype = cadre_impl_home(target, print, name, site, members, who);
    return cadre_alive(target.world, archetype, who.slot);
}

CADRE_IMPL_FAST cadre_family_weak cadre_impl_make_weak(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_ref who)
{
    const cadre_weak weak =
        target.inside
            ? cadre_view_weak(cadre_impl_entities_in(target, members, who.member), who.slot)
            : cadre_make_weak(target.world,
                  cadre_impl_home(target, print, name, site, members, who), who.slot);
    return CADRE_IMPL_LITERAL(cadre_family_weak, weak.id, weak.generation,
        weak.id ? who.member : 0);
}

CADRE_IMPL_FAST cadre_family_ref cadre_impl_upgrade(cadre_impl_target target, uint64_t print,
    const char *name, const char *site, uint32_t members, cadre_family_weak from)
{
    const bool known = !members || from.member < members;
    const cadre_weak weak = {known ? from.id : 0, known ? from.generation : 0};
    if (target.inside)
        return cadre_impl_whom(cadre_view_upgrade(cadre_impl_entities_in(target, members,
                                                      from.member),
                                   weak),
            from.member);
    const cadre_archetype archetype =
        cadre_impl_home(target, print, name, site, members, cadre_impl_whom(weak.id, from.member));
    return cadre_impl_whom(cadre_upgrade(target.world, archetype, weak), from.member);
}

CADRE_IMPL_FAST void *cadre_impl_get_global(cadre_world *world, const cadre_type *type,
    uint64_t layout, const char *site)
{
    const cadre_impl_entry *entry = cadre_impl_search_cell(world, type, layout, false);
    return CADRE_IMPL_LIKELY(entry) ? cadre_impl_lend_global(world, entry->id)
                                    : cadre_get_global(world, type, site);
}

/** @endcond */

#endif
