#include "schema/handles.h"

#include "base/hasher.h"

/* `find` says whether an earlier index has the id already. */
static uint32_t handle_choose_id(const cdr_model *model, uint64_t meaning, uint32_t index,
    uint32_t (*find)(const cdr_model *model, uint32_t id))
{
    for (uint64_t hash = cadre_impl_mix(meaning, index);; hash = cadre_impl_mix(hash, 1)) {
        const uint32_t check = (uint32_t)(hash >> 32) & ~(CDR_HANDLE_STRIDE - 1);
        const uint32_t id = check | index % CDR_HANDLE_STRIDE;
        if (check != 0 && find(model, id) == CDR_NONE)
            return id;
    }
}

/* Hidden components have no fingerprint. */
static uint64_t handle_meaning(const cdr_archetype_model *archetype,
    const cdr_component_model *component)
{
    cdr_hasher hasher = {0};
    cdr_hasher_add_text(&hasher, component->desc.name);
    return cadre_impl_hash_component(archetype->fingerprint, cdr_hasher_result(&hasher),
        (uint32_t)component->desc.kind, component->type ? component->type->fingerprint : 0);
}

static uint32_t handle_find_family(const cdr_model *model, uint32_t id)
{
    return CDR_MIN(cdr_archetype_index(model, id), cdr_family_index(model, id));
}

static uint32_t handle_find_shared(const cdr_model *model, uint32_t id)
{
    return CDR_MIN(cdr_component_index(model, id), cdr_shared_index(model, id));
}

void cdr_model_number_handles(cdr_model *model)
{
    /* No id is 0, but those that are not yet chosen are, and no search asks for that. */
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        cdr_archetype_model *const archetype = &model->archetypes[i];
        /* Rows and masks go by position, so an archetype means all of its components. */
        uint64_t whole = archetype->fingerprint;
        for (uint32_t j = 0; j < archetype->component_count; j++) {
            cdr_component_model *const component =
                &model->components[archetype->first_component + j];
            const uint64_t meaning = handle_meaning(archetype, component);
            component->id = handle_choose_id(model, meaning, component->index, cdr_component_index);
            if (j < archetype->user_count)
                whole = cadre_impl_mix(whole, meaning);
        }
        archetype->id = handle_choose_id(model, whole, i, cdr_archetype_index);
    }
    for (uint32_t i = 0; i < model->family_count; i++)
        model->families[i].id =
            handle_choose_id(model, model->families[i].fingerprint, i, handle_find_family);
    for (uint32_t i = 0; i < model->shared_count; i++)
        model->shared[i].id =
            handle_choose_id(model, model->shared[i].fingerprint, i, handle_find_shared);
}
