#include "schema/indexes.h"

#include "schema/subjects.h"

#define INDEXES_REFUSE(error, ...) CDR_FAIL(error, CADRE_ERROR_SCHEMA, __VA_ARGS__)

static cadre_status indexing_check_component(const cdr_component_model *component,
    cadre_error *error)
{
    const cdr_type *const type = component->type;
    if (!type)
        return INDEXES_REFUSE(error, "a tag has no value; a query finds those that have it");
    if (component->isotope)
        return INDEXES_REFUSE(error, "an isotope cannot have one");
    if (type->references || type->weaks)
        return INDEXES_REFUSE(error,
            "%s holds a reference; use CADRE_HOLDERS, or keep the target's id", type->desc.name);
    if (type->hooked)
        return INDEXES_REFUSE(error, "%s has hooks, so its fields do not say when two are equal",
            type->desc.name);
    return CADRE_OK;
}

/* `*known` is the model's index on the entry's subject, or CDR_NONE. */
static cadre_status indexing_resolve(const cdr_model *model, const cdr_index_entry *entry,
    cdr_index_model *index, uint32_t *known, cadre_error *error)
{
    *index = (cdr_index_model){entry, entry->options, .member_count = 1};
    index->subject =
        cdr_subject_named(model, entry->archetype, entry->component, &index->on_family, error);
    if (index->subject == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    *known = cdr_model_find_index(model, index->on_family, index->subject, NULL);
    return CADRE_OK;
}

static cadre_status indexing_add(cdr_model *model, const cdr_index_entry *entry, cadre_error *error)
{
    cdr_index_model *const index = &model->indexes[model->index_count];
    uint32_t known;
    CDR_TRY(indexing_resolve(model, entry, index, &known, error));
    if (known != CDR_NONE) {
        model->indexes[known].options.unique |= entry->options.unique;
        return CADRE_OK;
    }
    index->components = &index->subject;
    if (index->on_family) {
        const cdr_shared_model *const shared = &model->shared[index->subject];
        index->components = shared->components;
        index->member_count = model->families[shared->family].member_count;
    }
    bool ids = true;
    for (uint32_t i = 0; i < index->member_count; i++) {
        if (index->components[i] == CDR_NONE)
            continue;
        cdr_component_model *const component = &model->components[index->components[i]];
        CDR_TRY(indexing_check_component(component, error));
        component->indexed = true;
        index->type = component->type;
        ids &= component->desc.kind == CADRE_COMPONENT_ID;
    }
    index->options.unique |= ids;
    model->index_count++;
    return CADRE_OK;
}

static cadre_status indexing_blame(const cdr_index_entry *entry, cadre_status status,
    cadre_error *error)
{
    if (status != CADRE_OK)
        cdr_error_prefix(error, "the index on %s.%s: ", entry->archetype, entry->component);
    return status;
}

cadre_status cdr_model_add_indexes(cdr_model_builder *builder)
{
    const uint32_t count = builder->schema->indexes.count;
    if (count == 0)
        return CADRE_OK;
    builder->model->indexes = CDR_ARENA_NEW(builder->arena, cdr_index_model, count);
    if (!builder->model->indexes)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < count; i++) {
        const cdr_index_entry *const entry = &builder->schema->indexes.items[i];
        CDR_TRY(indexing_blame(entry, indexing_add(builder->model, entry, builder->error),
            builder->error));
    }
    return CADRE_OK;
}

uint32_t cdr_model_find_index(const cdr_model *model, bool on_family, uint32_t subject,
    cadre_error *error)
{
    for (uint32_t i = 0; i < model->index_count; i++) {
        if (model->indexes[i].subject == subject && model->indexes[i].on_family == on_family)
            return i;
    }
    cdr_subject_lacks(model, on_family, subject, "index", "CADRE_ADD_INDEX", error);
    return CDR_NONE;
}

static cadre_status indexing_check_known(const cdr_model *model, const cdr_index_entry *entry,
    cadre_error *error)
{
    cdr_index_model index;
    uint32_t known;
    CDR_TRY(indexing_resolve(model, entry, &index, &known, error));
    if (known == CDR_NONE)
        return CDR_FAIL(error, CADRE_ERROR_UNKNOWN, "it is new");
    if (entry->options.unique && !model->indexes[known].options.unique)
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "it was not unique");
    return CADRE_OK;
}

cadre_status cdr_model_check_indexes(const cdr_model *model, const cadre_schema *schema,
    cadre_error *error)
{
    for (uint32_t i = 0; i < schema->indexes.count; i++) {
        const cdr_index_entry *const entry = &schema->indexes.items[i];
        CDR_TRY(indexing_blame(entry, indexing_check_known(model, entry, error), error));
    }
    return CADRE_OK;
}
