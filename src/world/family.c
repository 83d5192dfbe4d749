/* The handles of families, and the slow way of the macros that take one. */
#include "world/family.h"

#include "schema/families.h"
#include "system/lane.h"

#include <cadre/family.h>

const cdr_family_model *cdr_world_family_model(const cadre_world *world, cadre_archetype family)
{
    const uint32_t index = world ? cdr_family_index(world->store->model, family.id) : CDR_NONE;
    return index == CDR_NONE ? NULL : &world->store->model->families[index];
}

const cdr_shared_model *cdr_world_shared_model(const cadre_world *world, cadre_component shared)
{
    const uint32_t index = world ? cdr_shared_index(world->store->model, shared.id) : CDR_NONE;
    return index == CDR_NONE ? NULL : &world->store->model->shared[index];
}

const cdr_family_model *cdr_world_family(cadre_world *world, cadre_archetype family)
{
    const cdr_family_model *const model = cdr_world_family_model(world, family);
    const cdr_table *const table = model ? NULL : cdr_world_table(world, family);
    if (table)
        (void)CDR_WORLD_FAIL(world, family.site, CADRE_ERROR_ARGUMENT,
            "'%s' is an archetype, but this takes a family", table->model->name);
    return model;
}

const cdr_shared_model *cdr_world_shared(cadre_world *world, cadre_component shared)
{
    const cdr_shared_model *const model = cdr_world_shared_model(world, shared);
    const cdr_component *const own = model ? NULL : cdr_world_component(world, shared);
    if (own)
        (void)CDR_WORLD_FAIL(world, shared.site, CADRE_ERROR_ARGUMENT,
            "%s.%s is an archetype's component, but this takes a family's", own->table->model->name,
            own->model->desc.name);
    return model;
}

cadre_slots cdr_world_components(cadre_world *world, cadre_component handle)
{
    const cdr_shared_model *const shared = cdr_world_shared_model(world, handle);
    if (shared)
        return (cadre_slots){
            shared->components, world->store->model->families[shared->family].member_count};
    const cdr_component *const component = cdr_world_component(world, handle);
    return component ? (cadre_slots){&component->model->index, 1} : (cadre_slots){NULL, 0};
}

cadre_archetype cadre_family_at(const cadre_world *world, uint32_t index)
{
    const bool known = world && index < world->store->model->family_count;
    return (cadre_archetype){known ? world->store->model->families[index].id : 0, NULL};
}

cadre_archetype cadre_member_at(const cadre_world *world, cadre_archetype family, uint32_t member)
{
    const cdr_family_model *const model = cdr_world_family_model(world, family);
    if (!model || member >= model->member_count)
        return (cadre_archetype){0, NULL};
    return cdr_archetype_handle(world->store->model, model->members[member], family.site);
}

/* What a macro asks for. */
typedef struct member_request {
    uint64_t print;
    const char *family;
    const cadre_component_desc *declared;
    cadre_family_ref who;
    cadre_impl_use use;
    bool inside; /* a system, where a reference may be provisional */
    bool blind;  /* the tables may not be read */
} member_request;

/* Finds what the directory did not. `*shared` stays NULL unless a component is asked for. */
static cadre_status member_find(const cdr_model *model, const member_request *request,
    const cdr_family_model **family, const cdr_shared_model **shared, cadre_error *error)
{
    const uint32_t index = cdr_model_find_family(model, request->family, error);
    if (index == CDR_NONE)
        return CADRE_ERROR_UNKNOWN;
    *family = &model->families[index];
    if (request->declared) {
        uint32_t found;
        CDR_TRY(cdr_model_resolve_shared(model, index, request->declared->name, request->declared,
            &found, error));
        *shared = &model->shared[found];
    }
    /* All else that a fingerprint is made of has been compared. */
    if (request->print != (*shared ? (*shared)->fingerprint : (*family)->fingerprint))
        return CDR_FAIL(error, CADRE_ERROR_LAYOUT,
            "family '%s' has the members '%s' in this world, but others here", request->family,
            (*family)->roster);
    return CADRE_OK;
}

/* No call follows for a member that lacks the component, so this checks the entity in its place. */
static cadre_status member_lacks(const cdr_table *table, const member_request *request,
    cadre_error *error)
{
    const uint32_t slot = request->who.slot;
    const char *const name = request->declared->name;
    const bool reads = request->use == CADRE_IMPL_USE_READ;
    if (!cdr_table_live(table, slot) && !(reads && slot == 0) &&
        !(request->inside && cdr_is_provisional(slot))) {
        cdr_table_refuse(table, slot, reads ? "read" : "change", error);
        cdr_error_append(error, " (component '%s')", name);
        return CADRE_ERROR_REFERENCE;
    }
    if (request->use == CADRE_IMPL_USE_WRITE)
        return CDR_FAIL(error, CADRE_ERROR_UNKNOWN,
            "cannot write %s.%s: its member %s has no component '%s'", request->family, name,
            table->model->name, name);
    return CADRE_OK;
}

static cadre_status member_resolve(const cdr_store *store, const member_request *request,
    uint32_t *id, cadre_error *error)
{
    const cdr_family_model *family = NULL;
    const cdr_shared_model *shared = NULL;
    CDR_TRY(member_find(store->model, request, &family, &shared, error));
    if (request->use == CADRE_IMPL_USE_WHOLE) {
        *id = shared ? shared->id : family->id;
        return CADRE_OK;
    }
    const uint32_t member = request->who.slot ? request->who.member : 0;
    if (member >= family->member_count)
        return CDR_FAIL(error, CADRE_ERROR_REFERENCE,
            "a reference names member %u of %s, which has only %u", member, family->name,
            family->member_count);
    const cdr_table *const table = &store->tables[family->members[member]];
    if (shared && shared->components[member] == CDR_NONE)
        return request->blind ? CADRE_OK : member_lacks(table, request, error);
    *id = shared ? store->model->components[shared->components[member]].id : table->model->id;
    return CADRE_OK;
}

cadre_impl_resolved cadre_impl_resolve_member(cadre_world *world, const cadre_chunk *chunk,
    uint64_t print, const char *family, const cadre_component_desc *declared, cadre_family_ref who,
    cadre_impl_use use, const char *site)
{
    member_request request = {print, family, declared, who, use, chunk != NULL, false};
    uint32_t id = 0;
    if (chunk) {
        cdr_lane *const lane = cdr_lane_of(chunk);
        const cadre_status status =
            member_resolve(lane->store, &request, &id, cdr_failure_sink(&lane->failure));
        return (cadre_impl_resolved){id, cdr_failure_note(&lane->failure, status, site)};
    }
    if (!world)
        return (cadre_impl_resolved){0, CADRE_ERROR_ARGUMENT};
    /* As in cadre_resolve_component, the call that takes the handle is the one that a tick refuses.
     * Meanwhile other threads may be changing the tables. */
    if (world->activity == CDR_IN_TICK) {
        request.blind = true;
        if (member_resolve(world->store, &request, &id, NULL) == CADRE_OK && id != 0)
            return (cadre_impl_resolved){id, CADRE_OK};
    }
    if (!cdr_world_readable(world, "cadre_resolve_component", site))
        return (cadre_impl_resolved){0, cdr_world_refusal(world)};
    if (member_resolve(world->store, &request, &id, &world->scratch) != CADRE_OK)
        return (cadre_impl_resolved){0, cdr_world_report(world, site)};
    return (cadre_impl_resolved){id, CADRE_OK};
}
