/* Checking an archetype's `packed` and `group_by`. */
#include "base/names.h"
#include "schema/build.h"

static cadre_status packing_add_group(const cdr_model *model, cdr_archetype_model *archetype,
    cdr_name name, cadre_error *error)
{
    char text[CADRE_MAX_NAME + 2] = {0};
    memcpy(text, name.text, CDR_MIN(name.length, sizeof text - 1));
    const uint32_t index = cdr_model_find_component(model, archetype->index, text, error);
    if (index == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    const cdr_component_model *const component = &model->components[index];
    if (component->required || component->isotope || component->role != CDR_ROLE_USER)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "'%s' is not one of its optionals or tags",
            text);
    if (component->desc.sparse)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA,
            "'%s' is sparse, so its values would not lie in one run", text);
    if (archetype->group_count == CDR_MAX_GROUPS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT,
            "'%s' is a third name, and only two can each have one run", text);
    if (archetype->group_count == 1 && archetype->groups[0] == component->position)
        return CDR_FAIL(error, CADRE_ERROR_SCHEMA, "'%s' is named twice", text);
    archetype->groups[archetype->group_count++] = component->position;
    return CADRE_OK;
}

cadre_status cdr_model_resolve_packing(cdr_model_builder *builder, cdr_archetype_model *archetype)
{
    const cadre_archetype_options *const options = &archetype->options;
    if (options->packed && options->append_only)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "archetype '%s' cannot be both packed and append_only: packing changes the order",
            archetype->name);
    if (options->group_by && !options->packed)
        return CDR_FAIL(builder->error, CADRE_ERROR_SCHEMA,
            "archetype '%s' has group_by, which needs packed", archetype->name);
    builder->model->packs |= options->packed;
    const char *list = options->group_by;
    for (cdr_name name; cdr_names_next(&list, &name);) {
        const cadre_status status =
            packing_add_group(builder->model, archetype, name, builder->error);
        if (status != CADRE_OK) {
            cdr_error_prefix(builder->error, "group_by of archetype '%s': ", archetype->name);
            return status;
        }
    }
    return CADRE_OK;
}
