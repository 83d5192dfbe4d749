#include "refs/root_types.h"

#include "base/names.h"
#include "schema/families.h"
#include "schema/schema.h"
#include "types/link.h"
#include "types/walk.h"

typedef struct retarget_job {
    const cdr_succession *succession;
    cdr_arena scratch;
    cadre_error *error;
} retarget_job;

#define RETARGET_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "keeping a root")

/* The present name of an archetype; NULL if it was removed, or never was. */
static const char *retarget_name(const cdr_succession *succession, cdr_name name)
{
    const uint32_t former = cdr_name_index_find(&succession->former->layout_names, CDR_NONE, name);
    const uint32_t next = former != CDR_NONE ? succession->archetypes[former] : CDR_NONE;
    return next != CDR_NONE ? succession->model->archetypes[next].name : NULL;
}

/* The members that the new schema has for the same type or the same family, since its code will
 * read the root by those. Else the old ones that are left. NULL without memory. */
static const char *retarget_members(retarget_job *job, const cdr_type *type)
{
    const cdr_model *const former = job->succession->former, *const model = job->succession->model;
    const cdr_type *const namesake = cdr_type_find(&model->schema->types, type->desc.name);
    if (namesake && namesake->desc.kind == type->desc.kind)
        return namesake->desc.target;
    for (uint32_t i = 0; i < former->family_count; i++) {
        const cdr_family_model *const family = &former->families[i];
        const uint32_t next = cdr_model_find_family(model, family->name, NULL);
        if (next != CDR_NONE &&
            cdr_members_compare(family->name, family->roster, type->desc.target, NULL) == CADRE_OK)
            return model->families[next].roster;
    }
    const char *members = "";
    for (uint32_t i = 0; members && i < type->member_count; i++) {
        const char *const name = retarget_name(job->succession, cdr_name_of(type->members[i].name));
        if (name)
            members = cdr_arena_format(&job->scratch, "%s%s%s", members, *members ? "," : "", name);
    }
    return members;
}

/* A trace hook has the names of archetypes in its code. */
static cadre_status retarget_traced(const retarget_job *job, cadre_type *desc)
{
    const cdr_type *const namesake =
        cdr_type_find(&job->succession->model->schema->types, desc->name);
    if (namesake && namesake->desc.trace && namesake->desc.size == desc->size) {
        *desc = namesake->desc;
        return CADRE_OK;
    }
    cdr_name target;
    for (const char *rest = desc->target; cdr_names_next(&rest, &target);) {
        const char *const name = retarget_name(job->succession, target);
        if (!name || !cdr_name_is(target, name))
            return CDR_FAIL(job->error, CADRE_ERROR_INCOMPATIBLE,
                "the trace hook of %s names %.*s, which was renamed or removed; remove the root "
                "first",
                desc->name, (int)target.length, target.text);
    }
    return CADRE_OK;
}

static cadre_status retarget_type(retarget_job *job, const cadre_type **type)
{
    const cdr_type *const former = cdr_type_of(*type);
    const cdr_type_kind *const kind = cdr_kind_of(*type);
    if (!former->references && !former->weaks)
        return CADRE_OK;
    cadre_type *const desc = CDR_ARENA_NEW(&job->scratch, cadre_type, 1);
    cadre_field *const fields = CDR_ARENA_NEW(&job->scratch, cadre_field, former->desc.field_count);
    if (!desc || !fields)
        return RETARGET_NO_MEMORY(job);
    *desc = former->desc;
    *type = desc;
    if (desc->trace)
        return retarget_traced(job, desc);
    if (kind->has_element)
        return retarget_type(job, &desc->element);
    if (kind->has_fields) {
        desc->fields = memcpy(fields, desc->fields, desc->field_count * sizeof *fields);
        for (uint32_t i = 0; i < desc->field_count; i++)
            CDR_TRY(retarget_type(job, &fields[i].type));
        return CADRE_OK;
    }
    desc->target = kind->family ? retarget_members(job, former)
                                : retarget_name(job->succession, cdr_name_of(desc->target));
    if (kind->family && !desc->target)
        return RETARGET_NO_MEMORY(job);
    if (!desc->target || !*desc->target)
        *desc = (cadre_type){.name = desc->name,
            .kind = CADRE_TYPE_OPAQUE,
            .size = desc->size,
            .alignment = desc->alignment};
    return CADRE_OK;
}

cadre_status cdr_root_type_successor(const cdr_type *former, const cdr_succession *succession,
    cdr_arena *arena, const cdr_type **type, cadre_error *error)
{
    retarget_job job = {succession, {.allocator = arena->allocator}, error};
    const cadre_type *desc = &former->desc;
    cadre_status status = retarget_type(&job, &desc);
    /* Alone, since the new schema's code may add a root of that name in another layout. */
    if (status == CADRE_OK)
        status = cdr_type_intern_alone(arena, desc, type, error);
    cdr_arena_free(&job.scratch);
    return status;
}

bool cdr_root_traces_agree(const cdr_type *former, const cdr_type *type, void *values, size_t count)
{
    const cadre_type *const was = &former->desc, *const is = &type->desc;
    bool agree = true;
    for (size_t i = 0; agree && former->references && i < count; i++) {
        unsigned char *const value = (unsigned char *)values + i * was->size;
        if (was->trace) {
            agree = cdr_traces_agree(former, type, value);
        } else if (was->element) {
            agree = cdr_root_traces_agree(cdr_type_of(was->element), cdr_type_of(is->element),
                cdr_list_head(value).items, cdr_list_head(value).count);
        }
        for (uint32_t j = 0; agree && j < was->field_count; j++)
            agree = cdr_root_traces_agree(cdr_type_of(was->fields[j].type),
                cdr_type_of(is->fields[j].type), value + was->fields[j].offset,
                cdr_field_length(&was->fields[j]));
    }
    return agree;
}

static void retarget_member(const cdr_type *former, const cdr_type *type,
    const cdr_succession *succession, void *value)
{
    const cdr_type_kind *const kind = cdr_kind_of(&type->desc);
    cadre_family_weak read = cdr_reference_read(kind, value);
    const char *const name =
        read.member < former->member_count
            ? retarget_name(succession, cdr_name_of(former->members[read.member].name))
            : NULL;
    read.member = name ? cdr_names_position(type->desc.target, cdr_name_of(name)) : CDR_NONE;
    cdr_reference_write(kind, value, read.member != CDR_NONE ? read : (cadre_family_weak){0, 0, 0});
}

void cdr_root_values_follow(const cdr_type *former, const cdr_type *type,
    const cdr_succession *succession, void *values, size_t count)
{
    const cadre_type *const was = &former->desc, *const is = &type->desc;
    for (size_t i = 0; (former->references || former->weaks) && i < count; i++) {
        unsigned char *const value = (unsigned char *)values + i * was->size;
        if (was->kind != is->kind) {
            memset(value, 0, was->size);
        } else if (former->members) {
            retarget_member(former, type, succession, value);
        } else if (was->element) {
            cdr_root_values_follow(cdr_type_of(was->element), cdr_type_of(is->element), succession,
                cdr_list_head(value).items, cdr_list_head(value).count);
        }
        for (uint32_t j = 0; j < was->field_count; j++)
            cdr_root_values_follow(cdr_type_of(was->fields[j].type),
                cdr_type_of(is->fields[j].type), succession, value + was->fields[j].offset,
                cdr_field_length(&was->fields[j]));
    }
}
