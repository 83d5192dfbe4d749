/* Resolving families into their members and shared components, and finding those by name. */
#include "schema/families.h"

#include "schema/build.h"

#include <stdio.h>

uint32_t cdr_model_find_family(const cdr_model *model, const char *name, cadre_error *error)
{
    name = name ? name : "";
    const uint32_t found = cdr_name_index_find(&model->family_names, CDR_NONE, cdr_name_of(name));
    if (found != CDR_NONE || !error)
        return found;
    cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
    for (uint32_t i = 0; i < model->family_count; i++)
        cdr_nearest_offer(&nearest, model->families[i].name);
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "there is no family '%s'", name);
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

uint32_t cdr_model_find_shared(const cdr_model *model, uint32_t family, const char *name,
    cadre_error *error)
{
    const cdr_family_model *const owner = &model->families[family];
    name = name ? name : "";
    const uint32_t found = cdr_name_index_find(&model->family_names, family, cdr_name_of(name));
    if (found != CDR_NONE || !error)
        return found;
    cdr_nearest nearest = cdr_nearest_to(name, strlen(name));
    for (uint32_t i = 0; i <= owner->declared_count; i++)
        cdr_nearest_offer(&nearest, model->shared[owner->first_shared + i].desc.name);
    cdr_error_set(error, CADRE_ERROR_UNKNOWN, "family %s shares no component '%s'", owner->name,
        name);
    cdr_nearest_suggest(&nearest, error);
    return CDR_NONE;
}

cadre_status cdr_model_resolve_shared(const cdr_model *model, uint32_t family, const char *name,
    const cadre_component_desc *declared, uint32_t *shared, cadre_error *error)
{
    *shared = cdr_model_find_shared(model, family, name, error);
    if (*shared == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (!declared)
        return CADRE_OK;
    return cdr_component_compare(model->families[family].name, &model->shared[*shared].desc,
        declared, false, error);
}

uint32_t cdr_family_member_of(const cdr_family_model *family, uint32_t archetype)
{
    for (uint32_t i = 0; i < family->member_count; i++) {
        if (family->members[i] == archetype)
            return i;
    }
    return CDR_NONE;
}

cadre_status cdr_members_compare(const char *family, const char *known, const char *given,
    cadre_error *error)
{
    const char *lists[2] = {known, given};
    for (;;) {
        cdr_name a, b;
        const bool more = cdr_names_next(&lists[0], &a);
        if (more != cdr_names_next(&lists[1], &b) ||
            (more && (a.length != b.length || memcmp(a.text, b.text, a.length) != 0)))
            return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "family '%s' has the members '%s', not '%s'",
                family, known ? known : "", given ? given : "");
        if (!more)
            return CADRE_OK;
    }
}

static cadre_status family_list_members(cdr_model_builder *builder, cdr_family_model *family)
{
    uint32_t count = 0;
    cdr_name name;
    for (const char *rest = family->roster; cdr_names_next(&rest, &name);)
        count++;
    if (count == 0)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "it has no member");
    if (count > CADRE_MAX_MEMBERS)
        return CDR_FAIL(builder->error, CADRE_ERROR_LIMIT, "it has %u members; the limit is %d",
            count, CADRE_MAX_MEMBERS);
    uint32_t *const members = CDR_ARENA_NEW(builder->arena, uint32_t, count);
    if (!members)
        return CDR_MODEL_NO_MEMORY(builder);
    family->members = members;
    for (const char *rest = family->roster; cdr_names_next(&rest, &name);) {
        char text[CADRE_MAX_NAME + 2]; /* what is cut to this is still too long to be found */
        (void)snprintf(text, sizeof text, "%.*s", (int)CDR_MIN(name.length, sizeof text - 1),
            name.text);
        const uint32_t archetype = cdr_model_find_archetype(builder->model, text, builder->error);
        if (archetype == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
        if (cdr_family_member_of(family, archetype) != CDR_NONE)
            return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "it lists '%s' twice", text);
        members[family->member_count++] = archetype;
    }
    return CADRE_OK;
}

/* Finds a shared component in one member. */
static cadre_status family_match(const cdr_model_builder *builder, cadre_component_desc wanted,
    uint32_t archetype, uint32_t *component)
{
    const cdr_model *const model = builder->model;
    const bool plain = cdr_kind_is_plain(wanted.kind);
    const bool needed = plain || wanted.kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
    *component =
        cdr_model_find_component(model, archetype, wanted.name, needed ? builder->error : NULL);
    if (*component == CDR_NONE)
        return needed ? CADRE_ERROR_UNKNOWN : CADRE_OK;
    const cadre_component_desc *const own = &model->components[*component].desc;
    /* An id is shared only as one, or the family could write it. */
    if (plain && cdr_kind_is_plain(own->kind) && wanted.kind != CADRE_COMPONENT_ID &&
        own->kind != CADRE_COMPONENT_ID)
        wanted.kind = own->kind;
    return cdr_component_compare(model->archetypes[archetype].name, own, &wanted, false,
        builder->error);
}

static cadre_status family_share(cdr_model_builder *builder, const cdr_family_model *family,
    const cadre_component_desc *desc)
{
    cdr_model *const model = builder->model;
    uint32_t *const components = CDR_ARENA_NEW(builder->arena, uint32_t, family->member_count);
    if (!components || !cdr_name_index_add(&model->family_names, builder->arena, family->index,
                           cdr_name_of(desc->name), model->shared_count))
        return CDR_MODEL_NO_MEMORY(builder);
    uint32_t sample = CDR_NONE;
    for (uint32_t i = 0; i < family->member_count; i++) {
        CDR_TRY(family_match(builder, *desc, family->members[i], &components[i]));
        sample = sample == CDR_NONE ? components[i] : sample;
    }
    if (sample == CDR_NONE)
        return CDR_FAIL(builder->error, CADRE_ERROR_UNKNOWN, "no member has a component '%s'",
            desc->name);
    /* A rebind replaces the hooks of a member's type, and knows nothing of a family's. */
    cadre_component_desc kept = *desc;
    kept.type = model->components[sample].desc.type;
    model->shared[model->shared_count++] = (cdr_shared_model){.desc = kept,
        .components = components,
        .sample = sample,
        .family = family->index,
        .fingerprint =
            cadre_impl_hash_component(family->fingerprint, cdr_name_fingerprint(desc->name),
                (uint32_t)desc->kind, desc->type ? cdr_type_of(desc->type)->fingerprint : 0)};
    return CADRE_OK;
}

static cadre_status family_resolve(cdr_model_builder *builder, cdr_family_model *family,
    const cadre_archetype_desc *shared)
{
    static const cadre_component_desc deleting = {.name = "deleting", .kind = CADRE_COMPONENT_TAG};
    if (cdr_schema_find_archetype(builder->schema, family->name) != CDR_NONE)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA, "an archetype has that name");
    CDR_TRY(family_list_members(builder, family));
    family->fingerprint =
        cdr_name_fingerprint(family->name) + cdr_members_fingerprint(family->roster);
    if (family->index > 0)
        family->first_entry = family[-1].first_entry + cdr_family_entry_count(&family[-1]);
    family->first_shared = builder->model->shared_count;
    for (uint32_t i = 0; i < shared->component_count; i++)
        CDR_TRY(family_share(builder, family, shared->components[i]));
    return family_share(builder, family, &deleting);
}

cadre_status cdr_model_add_families(cdr_model_builder *builder)
{
    cdr_model *const model = builder->model;
    const cdr_family_entry *const entries = builder->schema->families.items;
    const uint32_t count = builder->schema->families.count;
    if (count == 0)
        return CADRE_OK;
    size_t shared = count;
    for (uint32_t i = 0; i < count; i++)
        shared += entries[i].shared.component_count;
    model->families = CDR_ARENA_NEW(builder->arena, cdr_family_model, count);
    model->shared = CDR_ARENA_NEW(builder->arena, cdr_shared_model, shared);
    model->family_names = (cdr_name_index){0};
    model->shared_count = 0;
    if (!model->families || !model->shared ||
        !cdr_name_index_reserve(&model->family_names, builder->arena, count + shared))
        return CDR_MODEL_NO_MEMORY(builder);
    /* All are named first, so that one which is given as a member is known for a family. */
    model->family_count = count;
    for (uint32_t i = 0; i < count; i++) {
        model->families[i] = (cdr_family_model){.name = entries[i].shared.name,
            .roster = entries[i].members,
            .declared_count = entries[i].shared.component_count,
            .index = i};
        (void)cdr_name_index_add(&model->family_names, builder->arena, CDR_NONE,
            cdr_name_of(entries[i].shared.name), i);
    }
    for (uint32_t i = 0; i < count; i++) {
        const cadre_status status =
            family_resolve(builder, &model->families[i], &entries[i].shared);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "family '%s': ", model->families[i].name);
            return status;
        }
    }
    return CADRE_OK;
}
