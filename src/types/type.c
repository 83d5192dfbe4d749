/* Keeping one layout for each name: what follows from a description, whether another one is the
 * same, and copying it into a schema. */
#include "types/type.h"

#include "base/error.h"
#include "base/hasher.h"
#include "base/names.h"
#include "types/saved_bytes.h"

#include <cadre/direct.h>

#define TYPE_NO_MEMORY(error) CDR_NO_MEMORY(error, "copying a type")

static uint64_t type_hash_name(cdr_name name)
{
    char padded[CADRE_MAX_NAME + 9] = {0};
    memcpy(padded, name.text, CDR_MIN(name.length, CADRE_MAX_NAME + 1));
    return cadre_impl_hash_name(padded, name.length);
}

uint64_t cdr_name_fingerprint(const char *name)
{
    return type_hash_name((cdr_name){name, strlen(name)});
}

uint64_t cdr_members_fingerprint(const char *members)
{
    uint64_t sum = 0;
    cdr_name member;
    for (uint32_t i = 0; cdr_names_next(&members, &member); i++) {
        const uint64_t name = type_hash_name(member);
        sum += CADRE_IMPL_HASH_MEMBER(i, name);
    }
    return sum;
}

cdr_type *cdr_type_find(const cdr_type_set *set, const char *name)
{
    const uint32_t position = cdr_name_index_find(&set->positions, 0, cdr_name_of(name));
    return position == CDR_NONE ? NULL : set->items[position];
}

static void type_include(cdr_type *type, const cdr_type *part)
{
    type->depth = CDR_MAX(type->depth, part->depth + 1);
    type->owned |= part->owned;
    type->references |= part->references;
    type->weaks |= part->weaks;
    type->bools |= part->bools;
    type->families |= part->families;
    type->verbatim &= part->verbatim;
    type->packed &= part->packed;
    type->canonical &= part->canonical;
    type->bare &= part->bare;
    type->copyable &= part->copyable;
    type->saveable &= part->saveable;
    type->hooked |= part->hooked;
}

static void type_include_fields(cdr_type *type)
{
    uint32_t end = 0, saved_end = 0;
    bool varies = false;
    for (uint32_t i = 0; i < type->desc.field_count; i++) {
        const cadre_field *const field = &type->desc.fields[i];
        const cdr_type *const part = cdr_type_of(field->type);
        type_include(type, part);
        type->packed &= field->offset == end;
        end = field->offset + part->desc.size * cdr_field_length(field);
        const bool gaps = field->count > 1 && part->saved_size != part->desc.size;
        type->verbatim &= field->offset == saved_end && !gaps;
        saved_end += part->saved_size * cdr_field_length(field);
        varies |= part->saved_size == 0;
        const uint64_t name = cdr_name_fingerprint(field->name);
        type->fingerprint +=
            CADRE_IMPL_HASH_FIELD(i, name, part->fingerprint, field->offset, field->count);
    }
    type->packed &= end == type->desc.size;
    type->canonical &= type->packed;
    type->saved_size = varies ? 0 : saved_end;
}

void cdr_type_derive(cdr_type *type)
{
    const cadre_type *const desc = &type->desc;
    const cdr_type_kind *const kind = cdr_kind_of(desc);
    const bool hooked = cdr_type_is_hooked(desc);
    const char *const identity = kind->named ? desc->name : kind->has_target ? desc->target : NULL;
    const uint64_t name = !identity      ? 0
                          : kind->family ? cdr_members_fingerprint(identity)
                                         : cdr_name_fingerprint(identity);
    type->fingerprint = CADRE_IMPL_HASH_TYPE(name, desc->kind, desc->size);
    if (cdr_is_saved_bytes(desc))
        type->fingerprint = ~type->fingerprint;
    type->depth = 1;
    type->owned = kind->heap || desc->drop || desc->copy;
    type->references = kind->strong || desc->trace;
    type->weaks = kind->weak;
    type->bools = desc->kind == CADRE_TYPE_BOOL;
    type->families = kind->family;
    type->verbatim = !kind->heap && !desc->save;
    type->saved_size = type->verbatim ? desc->size : 0;
    type->packed = !kind->heap && !hooked;
    type->canonical = type->packed && !kind->family;
    type->bare = !type->owned && !type->references && !hooked;
    type->hooked = hooked || desc->drop || desc->copy;
    type->copyable = true;
    type->saveable = !hooked || desc->save;
    if (kind->has_fields) {
        type_include_fields(type);
    } else if (kind->has_element) {
        const cdr_type *const element = cdr_type_of(desc->element);
        type_include(type, element);
        type->fingerprint = cadre_impl_mix(type->fingerprint, element->fingerprint);
    }
    /* Hooks stand for the whole value, so what its fields could not do does not matter. */
    if (desc->drop || desc->copy)
        type->copyable = desc->copy != NULL;
}

bool cdr_type_list_members(cdr_type *type, cdr_arena *arena)
{
    if (!cdr_kind_of(&type->desc)->family)
        return true;
    uint32_t count = 0;
    cdr_name name;
    for (const char *rest = type->desc.target; cdr_names_next(&rest, &name);)
        count++;
    cdr_type_member *const members = CDR_ARENA_NEW(arena, cdr_type_member, count);
    const char *rest = type->desc.target;
    for (uint32_t i = 0; members && cdr_names_next(&rest, &name); i++) {
        char *const text = cdr_arena_allocate(arena, name.length + 1, 1);
        if (!text)
            return false;
        cdr_hasher hasher = {0};
        cdr_hasher_add(&hasher, name.text, name.length);
        members[i] =
            (cdr_type_member){memcpy(text, name.text, name.length), cdr_hasher_result(&hasher)};
    }
    type->members = members;
    type->member_count = count;
    return members != NULL;
}

uint32_t cdr_type_position(const cdr_type_list *list, const cdr_type *type)
{
    const uint32_t position =
        cdr_name_index_find(&list->positions, 0, cdr_name_of_address(cdr_type_original(type)));
    return CDR_MIN(position, list->count);
}

void cdr_type_list_free(cdr_type_list *list, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, list);
    cdr_arena_free(&list->arena);
}

bool cdr_type_gather(cdr_type_list *list, const cadre_allocator *allocator, const cdr_type *type)
{
    const cadre_type *const desc = &type->desc;
    if (cdr_type_position(list, type) < list->count)
        return true;
    if (desc->element && !cdr_type_gather(list, allocator, cdr_type_of(desc->element)))
        return false;
    for (uint32_t i = 0; i < desc->field_count; i++) {
        if (!cdr_type_gather(list, allocator, cdr_type_of(desc->fields[i].type)))
            return false;
    }
    list->arena.allocator = allocator;
    return CDR_RESERVE(allocator, list, (uint64_t)list->count + 1) &&
           cdr_name_index_add(&list->positions, &list->arena, 0,
               cdr_name_of_address(cdr_type_original(type)), list->count) &&
           CDR_PUSH(allocator, list, type);
}

#define TYPE_DIFFERS(error, known, ...)                                                \
    (cdr_error_set(error, CADRE_ERROR_LAYOUT, __VA_ARGS__),                            \
        cdr_error_prefix(error, "type '%s' has another layout here: ", (known)->name), \
        CADRE_ERROR_LAYOUT)

static bool type_same_text(const char *known, const char *given)
{
    return known && given ? strcmp(known, given) == 0 : known == given;
}

/* Spaces between the members of a family mean nothing. */
static bool type_same_target(const cadre_type *known, const cadre_type *given)
{
    if (type_same_text(known->target, given->target))
        return true;
    const char *own = known->target, *other = given->target;
    for (cdr_name a, b; cdr_kind_of(known)->family;) {
        const bool more = cdr_names_next(&own, &a);
        if (more != cdr_names_next(&other, &b))
            break;
        if (!more)
            return true;
        if (a.length != b.length || memcmp(a.text, b.text, a.length) != 0)
            break;
    }
    return false;
}

/* A static hook in a header has another address in each file that includes it. */
static bool type_same_hooks(const cadre_type *known, const cadre_type *given)
{
    return !known->drop == !given->drop && !known->copy == !given->copy &&
           !known->trace == !given->trace && !known->save == !given->save;
}

static bool type_same_enumerators(const cadre_type *known, const cadre_type *given)
{
    if (known->enumerator_count != given->enumerator_count)
        return false;
    for (uint32_t i = 0; i < known->enumerator_count; i++) {
        if (!given->enumerators || known->enumerators[i].value != given->enumerators[i].value ||
            !type_same_text(known->enumerators[i].name, given->enumerators[i].name))
            return false;
    }
    return true;
}

static cadre_status type_compare(const cadre_type *known, const cadre_type *given, bool declaration,
    cadre_error *error);

static cadre_status type_compare_fields(const cadre_type *known, const cadre_type *given,
    bool declaration, cadre_error *error)
{
    if (known->field_count != given->field_count || !given->fields)
        return TYPE_DIFFERS(error, known, "%u fields, not %u", given->field_count,
            known->field_count);
    for (uint32_t i = 0; i < known->field_count; i++) {
        const cadre_field *const field = &known->fields[i];
        const cadre_field *const other = &given->fields[i];
        if (!type_same_text(field->name, other->name))
            return TYPE_DIFFERS(error, known, "field '%s' in place of '%s'",
                other->name ? other->name : "", field->name);
        if (field->offset != other->offset || field->count != other->count)
            return TYPE_DIFFERS(error, known, "field '%s' has another offset or length",
                field->name);
        if (declaration && (field->on_delete != other->on_delete || field->owns != other->owns))
            return TYPE_DIFFERS(error, known, "field '%s' has another rule", field->name);
        if (type_compare(field->type, other->type, declaration, error) != CADRE_OK) {
            cdr_error_append(error, ", in %s.%s", known->name, field->name);
            return CADRE_ERROR_LAYOUT;
        }
    }
    return CADRE_OK;
}

/* `given` may not have been validated. The recursion follows `known`, and so ends. */
static cadre_status type_compare(const cadre_type *known, const cadre_type *given, bool declaration,
    cadre_error *error)
{
    if (known == given)
        return CADRE_OK;
    if (!given || !given->name)
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "no type stands in place of '%s'", known->name);
    const cdr_type_kind *const kind = cdr_kind_of(known);
    const bool shape = known->kind == given->kind && known->size == given->size &&
                       known->alignment == given->alignment;
    const bool target = !(kind->has_target || known->trace) || type_same_target(known, given);
    if (strcmp(known->name, given->name) != 0 && (!shape || !target || kind->named))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "type '%s' stands in place of '%s'", given->name,
            known->name);
    if (known->kind != given->kind)
        return TYPE_DIFFERS(error, known, "it is another kind of type");
    if (cdr_is_saved_bytes(known) != cdr_is_saved_bytes(given))
        return TYPE_DIFFERS(error, known, "an opened save has only the bytes that its hook wrote");
    if (!target)
        return TYPE_DIFFERS(error, known, "it refers to another %s than %s",
            kind->family ? "list of archetypes" : "archetype", known->target);
    if (kind->has_fields)
        CDR_TRY(type_compare_fields(known, given, declaration, error));
    if (!shape)
        return TYPE_DIFFERS(error, known, "size %u and alignment %u, not %u and %u", given->size,
            given->alignment, known->size, known->alignment);
    if (declaration && !type_same_hooks(known, given))
        return TYPE_DIFFERS(error, known, "it has other hooks");
    if (declaration && kind->has_enumerators && !type_same_enumerators(known, given))
        return TYPE_DIFFERS(error, known, "it has other enumerators");
    if (kind->has_element)
        return type_compare(known->element, given->element, declaration, error);
    return CADRE_OK;
}

cadre_status cdr_type_check(const cdr_type *type, const cadre_type *desc, cadre_error *error)
{
    return type_compare(&type->desc, desc, false, error);
}

cadre_status cdr_type_check_declaration(const cdr_type *type, const cadre_type *desc,
    cadre_error *error)
{
    return type_compare(&type->desc, desc, true, error);
}

bool cdr_type_shares_hooks(const cadre_type *a, const cadre_type *b)
{
    return a->drop == b->drop && a->copy == b->copy && a->trace == b->trace && a->save == b->save &&
           a->load == b->load;
}

void cdr_type_take_hooks(cadre_type *to, const cadre_type *from)
{
    to->drop = from->drop;
    to->copy = from->copy;
    to->trace = from->trace;
    to->save = from->save;
    to->load = from->load;
}

/* `given` is the same declaration as `known`. */
static bool type_shares_all_hooks(const cadre_type *known, const cadre_type *given)
{
    for (uint32_t i = 0; cdr_type_of(known)->hooked && i < cdr_type_part_count(known); i++) {
        if (!type_shares_all_hooks(cdr_type_part(known, i), cdr_type_part(given, i)))
            return false;
    }
    return cdr_type_shares_hooks(known, given);
}

/* `known`, or if it has hooks a new twin with those of `given`, which is the same declaration. NULL
 * without memory. */
static const cadre_type *type_twin(cdr_arena *arena, const cadre_type *known,
    const cadre_type *given)
{
    if (!cdr_type_of(known)->hooked)
        return known;
    cdr_type *const original = (cdr_type *)cdr_type_original(cdr_type_of(known)); /* the set's */
    cdr_type *const twin = CDR_ARENA_NEW(arena, cdr_type, 1);
    cadre_field *const fields = CDR_ARENA_NEW(arena, cadre_field, known->field_count);
    if (!twin || !fields)
        return NULL;
    *twin = *cdr_type_of(known);
    cdr_type_take_hooks(&twin->desc, given);
    for (uint32_t i = 0; i < known->field_count; i++) {
        fields[i] = known->fields[i];
        fields[i].type = type_twin(arena, known->fields[i].type, given->fields[i].type);
        if (!fields[i].type)
            return NULL;
    }
    twin->desc.fields = fields;
    if (known->element) {
        twin->desc.element = type_twin(arena, known->element, given->element);
        if (!twin->desc.element)
            return NULL;
    }
    twin->original = original;
    twin->next_twin = original->next_twin;
    original->next_twin = twin;
    return &twin->desc;
}

static cadre_status type_add(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error);

static cadre_status type_keep_fields(cdr_type_set *set, cdr_arena *arena, cadre_type *desc,
    cadre_error *error)
{
    cadre_field *const fields = CDR_ARENA_NEW(arena, cadre_field, desc->field_count);
    if (!fields)
        return TYPE_NO_MEMORY(error);
    for (uint32_t i = 0; i < desc->field_count; i++) {
        cadre_field *const field = &fields[i];
        const cdr_type *part;
        *field = desc->fields[i];
        if (!cdr_arena_keep(arena, &field->name) || !cdr_arena_keep(arena, &field->alias))
            return TYPE_NO_MEMORY(error);
        CDR_TRY(type_add(set, arena, field->type, &part, error));
        field->type = &part->desc;
        if (field->on_delete != CADRE_INHERIT && !part->references)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "%s.%s has an on_delete rule, but holds no reference", desc->name, field->name);
        if (field->owns && !part->references)
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "%s.%s has .owns, but holds %s", desc->name,
                field->name, part->weaks ? "only weak references" : "no reference");
        const uint32_t alignment = part->desc.alignment;
        if (!part->bare && (field->offset % alignment != 0 || desc->alignment < alignment))
            return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
                "%s.%s is misaligned, but holds a reference, owns memory or has hooks", desc->name,
                field->name);
    }
    desc->fields = fields;
    return CADRE_OK;
}

static bool type_keep_enumerators(cdr_arena *arena, cadre_type *desc)
{
    cadre_enumerator *const kept = CDR_ARENA_NEW(arena, cadre_enumerator, desc->enumerator_count);
    if (!kept)
        return false;
    for (uint32_t i = 0; i < desc->enumerator_count; i++) {
        kept[i] = desc->enumerators[i];
        if (!cdr_arena_keep(arena, &kept[i].name))
            return false;
    }
    desc->enumerators = kept;
    return true;
}

/* Makes a description independent of the user's memory. Fields, enumerators and an element that its
 * kind lacks are cleared, so that no reader of a kept type has to ask the kind first. */
static cadre_status type_keep(cdr_type_set *set, cdr_arena *arena, cadre_type *desc,
    cadre_error *error)
{
    if (!cdr_kind_of(desc)->has_fields)
        desc->field_count = 0;
    if (!cdr_kind_of(desc)->has_enumerators)
        desc->enumerator_count = 0;
    if (!cdr_arena_keep(arena, &desc->name) || !cdr_arena_keep(arena, &desc->target) ||
        !cdr_arena_keep(arena, &desc->alias) || !type_keep_enumerators(arena, desc))
        return TYPE_NO_MEMORY(error);
    const cdr_type *element = NULL;
    if (cdr_kind_of(desc)->has_element)
        CDR_TRY(type_add(set, arena, desc->element, &element, error));
    desc->element = element ? &element->desc : NULL;
    return type_keep_fields(set, arena, desc, error);
}

static cadre_status type_add(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error)
{
    *type = cdr_type_find(set, desc->name);
    if (*type) {
        CDR_TRY(cdr_type_check_declaration(*type, desc, error));
        *type = cdr_type_of(type_twin(arena, &(*type)->desc, desc));
        return *type ? CADRE_OK : TYPE_NO_MEMORY(error);
    }
    cdr_type *const fresh = CDR_ARENA_NEW(arena, cdr_type, 1);
    if (!fresh)
        return TYPE_NO_MEMORY(error);
    fresh->desc = *desc;
    CDR_TRY(type_keep(set, arena, &fresh->desc, error));
    if (cdr_type_find(set, desc->name))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "type '%s' contains another of its name",
            desc->name);
    cdr_type_derive(fresh);
    if (!cdr_type_list_members(fresh, arena) ||
        !CDR_RESERVE(arena->allocator, set, (uint64_t)set->count + 1) ||
        !cdr_name_index_add(&set->positions, arena, 0, cdr_name_of(fresh->desc.name), set->count))
        return TYPE_NO_MEMORY(error);
    set->items[set->count++] = fresh;
    *type = fresh;
    return CADRE_OK;
}

cadre_status cdr_type_intern(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error)
{
    CDR_TRY(cdr_type_validate(desc, error));
    *type = cdr_type_find(set, desc->name);
    if (*type)
        CDR_TRY(cdr_type_check_declaration(*type, desc, error));
    while (*type && !type_shares_all_hooks(&(*type)->desc, desc))
        *type = (*type)->next_twin;
    return *type ? CADRE_OK : type_add(set, arena, desc, type, error);
}

cadre_status cdr_type_intern_apart(cdr_type_set *set, cdr_arena *arena, const cadre_type *desc,
    const cdr_type **type, cadre_error *error)
{
    CDR_TRY(cdr_type_validate(desc, error));
    return type_add(set, arena, desc, type, error);
}

cadre_status cdr_type_intern_alone(cdr_arena *arena, const cadre_type *desc, const cdr_type **type,
    cadre_error *error)
{
    cdr_type_set own = {0};
    const cadre_status status = cdr_type_intern(&own, arena, desc, type, error);
    CDR_ARRAY_FREE(arena->allocator, &own);
    return status;
}
