#include "schema/spaces.h"

#include "schema/subjects.h"

#include <float.h>

#define SPACES_REFUSE(error, ...) CDR_FAIL(error, CADRE_ERROR_SCHEMA, __VA_ARGS__)

/* Counts the numbers in a type. False unless they are signed, alike, and adjacent from byte 0. */
static bool spaces_count_axes(const cadre_type *type, size_t offset, const cadre_type **scalar,
    uint32_t *axes)
{
    if (type->kind == CADRE_TYPE_INT || type->kind == CADRE_TYPE_FLOAT) {
        if (!*scalar)
            *scalar = type;
        return type->kind == (*scalar)->kind && type->size == (*scalar)->size &&
               offset == (size_t)(*axes)++ * type->size && *axes <= 3;
    }
    if (type->kind != CADRE_TYPE_STRUCT || cdr_type_of(type)->hooked)
        return false;
    for (const cadre_field *field = type->fields; field < type->fields + type->field_count;
         field++) {
        for (uint32_t i = 0; i < cdr_field_length(field); i++) {
            if (!spaces_count_axes(field->type, offset + field->offset + i * field->type->size,
                    scalar, axes))
                return false;
        }
    }
    return true;
}

static cadre_status spaces_take_type(cdr_space_model *space, const cadre_component_desc *desc,
    cadre_error *error)
{
    const cadre_type *scalar = NULL;
    if (desc->kind == CADRE_COMPONENT_ISOTOPE || desc->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE)
        return SPACES_REFUSE(error, "an isotope cannot have one");
    if (!desc->type || desc->type->size > CDR_MAX_POINT_SIZE ||
        !spaces_count_axes(desc->type, 0, &scalar, &space->axes) || space->axes < 2)
        return SPACES_REFUSE(error,
            "%s is not coordinates: a struct of just 2 or 3 floats, doubles or signed integers "
            "of one type",
            desc->type ? desc->type->name : "a tag");
    space->size = desc->type->size;
    space->scalar_size = scalar->size;
    if (scalar->kind == CADRE_TYPE_FLOAT)
        space->form = scalar->size == 8 ? CDR_SPACE_DOUBLE : CDR_SPACE_FLOAT;
    else
        space->form = scalar->size == 8 ? CDR_SPACE_INT64 : CDR_SPACE_INT32;
    return CADRE_OK;
}

/* A wrapped coordinate must fit the type, and the difference of two what the space keeps. */
static double spaces_longest_period(const cdr_space_model *space)
{
    if (space->form == CDR_SPACE_FLOAT || space->form == CDR_SPACE_DOUBLE)
        return space->form == CDR_SPACE_FLOAT ? FLT_MAX / 4 : DBL_MAX / 4;
    return (double)(UINT64_C(1) << (space->scalar_size * 8 - (space->scalar_size < 4 ? 1 : 2)));
}

/* The comparisons are written so that they refuse NaN. */
static cadre_status spaces_check_options(const cdr_space_model *space, cadre_error *error)
{
    const cadre_space_options *const options = &space->entry->options;
    if (!(options->cell > 0 && options->cell <= DBL_MAX))
        return SPACES_REFUSE(error, "its '.cell' must be positive and finite, not %g",
            options->cell);
    if (space->axes == 2 && options->period[2] != 0)
        return SPACES_REFUSE(error, "its '.period' has three axes, but the type has two");
    for (uint32_t axis = 0; axis < space->axes; axis++) {
        const double period = options->period[axis], longest = spaces_longest_period(space);
        if (period != 0 && !(period >= FLT_MIN && period <= longest))
            return SPACES_REFUSE(error, "its '.period' must be 0 or from %g to %g, not %g",
                space->form < CDR_SPACE_INT32 ? (double)FLT_MIN : 1.0, longest, period);
        if (space->form >= CDR_SPACE_INT32 && period != (double)(int64_t)period)
            return SPACES_REFUSE(error, "its '.period' must be whole on integers, not %g", period);
    }
    return CADRE_OK;
}

static cadre_status spaces_find_subject(const cdr_model *model, const cdr_space_entry *entry,
    cdr_space_model *space, cadre_error *error)
{
    *space = (cdr_space_model){entry, .member_count = 1};
    space->subject =
        cdr_subject_named(model, entry->archetype, entry->component, &space->on_family, error);
    if (space->subject == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    if (space->on_family)
        space->member_count = model->families[model->shared[space->subject].family].member_count;
    return CADRE_OK;
}

static cadre_status spaces_compare(const cdr_space_model *known, const cdr_space_entry *entry,
    cadre_error *error)
{
    const cadre_space_options *const a = &known->entry->options, *const b = &entry->options;
    if (a->cell == b->cell && a->period[0] == b->period[0] && a->period[1] == b->period[1] &&
        a->period[2] == b->period[2])
        return CADRE_OK;
    return CDR_FAIL(error, CADRE_ERROR_LAYOUT, "it was added before, with other options");
}

static cadre_status spaces_add(cdr_model *model, const cdr_space_entry *entry, cadre_error *error)
{
    cdr_space_model *const space = &model->spaces[model->space_count];
    CDR_TRY(spaces_find_subject(model, entry, space, error));
    const uint32_t subject = space->subject;
    const uint32_t known = cdr_model_find_space(model, space->on_family, subject, NULL);
    if (known != CDR_NONE)
        return spaces_compare(&model->spaces[known], entry, error);
    space->components = space->on_family ? model->shared[subject].components : &space->subject;
    CDR_TRY(spaces_take_type(space,
        space->on_family ? &model->shared[subject].desc : &model->components[subject].desc, error));
    CDR_TRY(spaces_check_options(space, error));
    model->space_count++;
    return CADRE_OK;
}

static cadre_status spaces_blame(const cdr_space_entry *entry, cadre_status status,
    cadre_error *error)
{
    if (status != CADRE_OK)
        cdr_error_prefix(error, "the space on %s.%s: ", entry->archetype, entry->component);
    return status;
}

cadre_status cdr_model_add_spaces(cdr_model_builder *builder)
{
    const uint32_t count = builder->schema->spaces.count;
    if (count == 0)
        return CADRE_OK;
    builder->model->spaces = CDR_ARENA_NEW(builder->arena, cdr_space_model, count);
    if (!builder->model->spaces)
        return CDR_MODEL_NO_MEMORY(builder);
    for (uint32_t i = 0; i < count; i++) {
        const cdr_space_entry *const entry = &builder->schema->spaces.items[i];
        CDR_TRY(spaces_blame(entry, spaces_add(builder->model, entry, builder->error),
            builder->error));
    }
    return CADRE_OK;
}

uint32_t cdr_model_find_space(const cdr_model *model, bool on_family, uint32_t subject,
    cadre_error *error)
{
    for (uint32_t i = 0; i < model->space_count; i++) {
        if (model->spaces[i].subject == subject && model->spaces[i].on_family == on_family)
            return i;
    }
    cdr_subject_lacks(model, on_family, subject, "space", "CADRE_ADD_SPACE", error);
    return CDR_NONE;
}

static cadre_status spaces_check_known(const cdr_model *model, const cdr_space_entry *entry,
    cadre_error *error)
{
    cdr_space_model space;
    CDR_TRY(spaces_find_subject(model, entry, &space, error));
    const uint32_t known = cdr_model_find_space(model, space.on_family, space.subject, NULL);
    if (known == CDR_NONE)
        return CDR_FAIL(error, CADRE_ERROR_UNKNOWN, "it is new");
    return spaces_compare(&model->spaces[known], entry, error);
}

cadre_status cdr_model_check_spaces(const cdr_model *model, const cadre_schema *schema,
    cadre_error *error)
{
    for (uint32_t i = 0; i < schema->spaces.count; i++) {
        const cdr_space_entry *const entry = &schema->spaces.items[i];
        CDR_TRY(spaces_blame(entry, spaces_check_known(model, entry, error), error));
    }
    return CADRE_OK;
}
