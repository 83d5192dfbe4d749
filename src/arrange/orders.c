/* Checking a user's order, and finding the columns, numbers and links that it names. */
#include "arrange/orders.h"

#include "base/names.h"
#include "refs/hierarchy.h"

/* Refuses an order because of one of its components. `problem` follows the component's name. */
static cadre_status order_refuse(const cdr_model *model, const cdr_component_model *component,
    const char *problem, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s.%s %s",
        model->archetypes[component->archetype].name, component->desc.name, problem);
}

static cadre_status order_add_source(cdr_order *order, const cdr_model *model,
    cadre_component handle, uint32_t key, cadre_error *error)
{
    const uint32_t index = cdr_visible_component_index(model, handle.id);
    if (index == CDR_NONE)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the order's component is %s",
            handle.id == 0 ? "null" : "not of this world");
    const cdr_component_model *const component = &model->components[index];
    if (order->desc.kind != CADRE_ORDER_NEIGHBOURS && component->archetype != order->archetype)
        return order_refuse(model, component, "belongs to another archetype", error);
    order->sources[order->source_count++] = (cdr_order_source){index, component->isotope ? key : 0};
    return CADRE_OK;
}

static cadre_status order_add_sources(cdr_order *order, const cdr_model *model, cadre_error *error)
{
    const cadre_order *const desc = &order->desc;
    if (desc->component_count == 0 || !desc->components)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the order names no components");
    if (desc->component_count > CADRE_MAX_ORDER_COMPONENTS)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "the order names %u components, and %d may be",
            desc->component_count, CADRE_MAX_ORDER_COMPONENTS);
    for (uint32_t i = 0; i < desc->component_count; i++)
        CDR_TRY(order_add_source(order, model, desc->components[i], desc->keys ? desc->keys[i] : 0,
            error));
    return CADRE_OK;
}

static const cadre_field *order_find_field(const cadre_type *type, cdr_name name)
{
    for (uint32_t i = 0; cdr_kind_of(type)->has_fields && i < type->field_count; i++) {
        const cadre_field *const field = &type->fields[i];
        if (cdr_name_is(name, field->name))
            return field;
    }
    return NULL;
}

/* Narrows `part` to the field at `path`. */
static bool order_follow_path(cadre_field *part, const char *path)
{
    for (;;) {
        const size_t length = strcspn(path, ".");
        const cadre_field *const field =
            part->count == 0 ? order_find_field(part->type, (cdr_name){path, length}) : NULL;
        if (!field)
            return false;
        part->type = field->type;
        part->offset += field->offset;
        part->count = field->count;
        if (path[length] == '\0')
            return true;
        path += length + 1;
    }
}

/* Adds the numbers in a field. False if it holds anything else, or too many. */
/* NOLINTNEXTLINE(misc-no-recursion): at most CADRE_MAX_DEPTH deep */
static bool order_add_numbers(cdr_order *order, const cadre_field *field, uint32_t base)
{
    const cadre_type *const type = field->type;
    const cdr_type_kind *const kind = cdr_kind_of(type);
    /* Enumerators are int64_t, so that is how an enum's values compare. */
    const cdr_number_form form = kind->has_enumerators ? CDR_NUMBER_SIGNED : kind->number;
    for (uint32_t i = 0; i < cdr_field_length(field); i++) {
        const uint32_t offset = base + field->offset + i * type->size;
        if (kind->has_fields) {
            for (uint32_t inner = 0; inner < type->field_count; inner++)
                if (!order_add_numbers(order, &type->fields[inner], offset))
                    return false;
        } else if (form != CDR_NO_NUMBER && order->number_count < CDR_MAX_AXES) {
            order->numbers[order->number_count++] =
                (cdr_order_number){type, offset, type->size, form};
        } else {
            return false;
        }
    }
    return true;
}

static cadre_status order_resolve_numbers(cdr_order *order, const cdr_model *model,
    cadre_error *error)
{
    const cdr_component_model *const component = &model->components[order->sources[0].component];
    if (!component->type)
        return order_refuse(model, component, "is a tag, which has no value", error);
    const char *const path = order->desc.field;
    cadre_field part = {.type = &component->type->desc};
    if (path && *path && !order_follow_path(&part, path))
        return CDR_FAIL(error, CADRE_ERROR_UNKNOWN, "%s.%s has no field \"%s\"",
            model->archetypes[component->archetype].name, component->desc.name, path);

    const bool numeric = order_add_numbers(order, &part, 0);
    if (order->desc.kind == CADRE_ORDER_VALUE && (!numeric || order->number_count != 1))
        return order_refuse(model, component, "is not one number; name a field that is", error);
    if (order->desc.kind == CADRE_ORDER_SPACE && (!numeric || order->number_count < 2))
        return order_refuse(model, component, "is not 2 or 3 numbers; name a field that is", error);
    return CADRE_OK;
}

static cadre_status order_resolve_link(cdr_order *order, const cdr_model *model, cadre_error *error)
{
    const uint32_t component = order->sources[0].component;
    cadre_error cause;
    order->link = cdr_model_find_link(model, component, order->desc.field, &cause);
    if (order->link == CDR_NONE)
        return CDR_FAIL(error, cause.status, "%s", cause.message);
    if (cdr_order_is_hierarchy(order))
        order->link = cdr_link_to_own(&model->components[component], order->link);
    const cdr_link *const link = cdr_order_link(order, model);
    if (cdr_order_is_hierarchy(order) &&
        !cdr_link_names_parent(&model->components[component], link))
        return order_refuse(model, &model->components[component],
            "is not one reference to its own archetype", error);
    return CADRE_OK;
}

static cadre_status order_check_graph(const cdr_order *order, const cdr_model *model,
    cadre_error *error)
{
    const uint32_t holder = model->components[order->sources[0].component].archetype;
    /* An edge needs two ends. A holder of the sorted archetype is one itself, and a link that is
     * not a single reference may give both. */
    uint64_t ends = holder == order->archetype;
    for (uint32_t i = 0; i < order->source_count; i++) {
        const cdr_component_model *const component =
            &model->components[order->sources[i].component];
        if (component->archetype != holder)
            return order_refuse(model, component, "is not in the archetype of the first component",
                error);
        const uint64_t ends_before = ends;
        for (uint32_t link = 0; link < component->links.count; link++)
            if (component->links.items[link].target == order->archetype)
                ends += component->links.items[link].fixed == 1 ? 1 : 2;
        if (ends == ends_before)
            return order_refuse(model, component, "holds no reference to it", error);
    }
    if (ends < 2)
        return order_refuse(model, &model->components[order->sources[0].component],
            "is only one end of an edge; name the other too", error);
    return CADRE_OK;
}

static cadre_status order_resolve_callback(cdr_order *order, const cdr_model *model,
    cadre_error *error)
{
    const cadre_order *const desc = &order->desc;
    if (desc->kind == CADRE_ORDER_RANK ? !desc->rank : !desc->compare)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the order's `%s` is NULL",
            desc->kind == CADRE_ORDER_RANK ? "rank" : "compare");
    /* A null handle with a site is a macro's failed lookup, not an omission. */
    if (desc->component.id == 0 && !desc->component.site)
        return CADRE_OK;
    return order_add_source(order, model, desc->component, desc->key, error);
}

cadre_status cdr_order_resolve(cdr_order *order, const cdr_model *model, uint32_t archetype,
    const cadre_order *desc, cadre_error *error)
{
    *order = (cdr_order){.archetype = archetype};
    if (!desc)
        return CADRE_OK;
    order->desc = *desc;
    switch (desc->kind) {
    case CADRE_ORDER_SLOT:
        return CADRE_OK;
    case CADRE_ORDER_VALUE:
    case CADRE_ORDER_SPACE:
        CDR_TRY(order_add_source(order, model, desc->component, desc->key, error));
        return order_resolve_numbers(order, model, error);
    case CADRE_ORDER_RANK:
    case CADRE_ORDER_COMPARISON:
        return order_resolve_callback(order, model, error);
    case CADRE_ORDER_LIST:
        if (desc->list.count != 0 && !desc->list.items)
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "the order's list is NULL");
        return CADRE_OK;
    case CADRE_ORDER_REF:
    case CADRE_ORDER_PARENT:
    case CADRE_ORDER_DEPTH:
        CDR_TRY(order_add_source(order, model, desc->component, desc->key, error));
        return order_resolve_link(order, model, error);
    case CADRE_ORDER_NEIGHBOURS:
        CDR_TRY(order_add_sources(order, model, error));
        return order_check_graph(order, model, error);
    case CADRE_ORDER_PRESENCE:
        return order_add_sources(order, model, error);
    }
    return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%d is no kind of order", (int)desc->kind);
}
