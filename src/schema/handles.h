/* The ids in handles of archetypes and components.
 *
 * An id is the low bits of the index, under a check that is made from the index, the names and the
 * layout. So a world takes a handle exactly where it means the same as in the world that gave it,
 * and that needs no process-wide count of worlds. */
#ifndef CDR_HANDLES_H
#define CDR_HANDLES_H

#include "schema/model.h"

/* Indexes that lie this far apart differ only in their checks. */
#define CDR_HANDLE_STRIDE 4096U

/* Gives each archetype, family and component its id, which is never 0. That of a family is no
 * archetype's, and that of a shared component no component's. */
void cdr_model_number_handles(cdr_model *model);

/* The index that an id stands for, or CDR_NONE. */
static inline uint32_t cdr_archetype_index(const cdr_model *model, uint32_t id)
{
    for (uint32_t i = id % CDR_HANDLE_STRIDE; i < model->archetype_count; i += CDR_HANDLE_STRIDE) {
        if (CDR_LIKELY(model->archetypes[i].id == id))
            return i;
    }
    return CDR_NONE;
}

static inline uint32_t cdr_component_index(const cdr_model *model, uint32_t id)
{
    for (uint32_t i = id % CDR_HANDLE_STRIDE; i < model->component_count; i += CDR_HANDLE_STRIDE) {
        if (CDR_LIKELY(model->components[i].id == id))
            return i;
    }
    return CDR_NONE;
}

static inline uint32_t cdr_family_index(const cdr_model *model, uint32_t id)
{
    for (uint32_t i = id % CDR_HANDLE_STRIDE; i < model->family_count; i += CDR_HANDLE_STRIDE) {
        if (model->families[i].id == id)
            return i;
    }
    return CDR_NONE;
}

static inline uint32_t cdr_shared_index(const cdr_model *model, uint32_t id)
{
    for (uint32_t i = id % CDR_HANDLE_STRIDE; i < model->shared_count; i += CDR_HANDLE_STRIDE) {
        if (model->shared[i].id == id)
            return i;
    }
    return CDR_NONE;
}

/* cdr_component_index, but not for the components that change tracking hides. */
static inline uint32_t cdr_visible_component_index(const cdr_model *model, uint32_t id)
{
    const uint32_t i = cdr_component_index(model, id);
    return i != CDR_NONE && model->components[i].role <= CDR_ROLE_DELETING ? i : CDR_NONE;
}

/* The name of a handle's archetype or family, or NULL. */
static inline const char *cdr_handle_name(const cdr_model *model, cadre_archetype handle)
{
    const uint32_t archetype = cdr_archetype_index(model, handle.id);
    if (archetype != CDR_NONE)
        return model->archetypes[archetype].name;
    const uint32_t family = cdr_family_index(model, handle.id);
    return family != CDR_NONE ? model->families[family].name : NULL;
}

/* The handle for an index; null for CDR_NONE. */
static inline cadre_archetype cdr_archetype_handle(const cdr_model *model, uint32_t index,
    const char *site)
{
    return (cadre_archetype){index == CDR_NONE ? 0 : model->archetypes[index].id, site};
}

static inline cadre_component cdr_component_handle(const cdr_model *model, uint32_t index,
    const char *site)
{
    return (cadre_component){index == CDR_NONE ? 0 : model->components[index].id, site};
}

#endif
