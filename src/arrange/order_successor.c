/* An order in a migration. A resolved one has offsets and indexes, so it is put back into names,
 * which follow their aliases, and is resolved again. */
#include "arrange/orders.h"
#include "base/names.h"

/* Room for the longest path. */
#define SUCCESSOR_PATH_SIZE (CADRE_MAX_DEPTH * (CADRE_MAX_NAME + 1) + 1)

/* A path that is being followed in the new model's type. */
typedef struct successor_path {
    const cadre_type *type; /* NULL once it has left that */
    char text[SUCCESSOR_PATH_SIZE];
    size_t length;
} successor_path;

static void successor_enter(successor_path *path, cdr_name former)
{
    while (path->type && path->type->element)
        path->type = path->type->element;
    const cadre_field *found = NULL;
    for (uint32_t i = 0; path->type && i < path->type->field_count; i++) {
        const cadre_field *const field = &path->type->fields[i];
        if (cdr_names_position(field->alias, former) != CDR_NONE ||
            (!found && cdr_name_is(former, field->name)))
            found = field;
    }
    /* Without a successor the old name stays, and resolving it says what is wrong. */
    const cdr_name name = found ? cdr_name_of(found->name) : former;
    if (path->length != 0)
        path->text[path->length++] = '.';
    memcpy(path->text + path->length, name.text, name.length);
    path->length += name.length;
    path->type = found ? found->type : NULL;
}

/* Goes down to the smallest part that holds all of the order's numbers. */
static void successor_follow_numbers(successor_path *path, const cdr_order *order,
    const cadre_type *type)
{
    for (uint32_t base = 0, i = 0; i < type->field_count;) {
        const cadre_field *const field = &type->fields[i++];
        const uint32_t size = cdr_field_length(field) * field->type->size;
        bool holds = true;
        for (uint32_t j = 0; j < order->number_count; j++)
            holds &= order->numbers[j].offset - base - field->offset < size;
        if (!holds)
            continue;
        successor_enter(path, cdr_name_of(field->name));
        if (field->count != 0)
            return;
        base += field->offset;
        type = field->type;
        i = 0;
    }
}

static void successor_follow_link(successor_path *path, const cdr_link *link)
{
    for (const char *rest = link->path; *rest; rest += *rest == '.') {
        const size_t length = strcspn(rest, ".");
        successor_enter(path, (cdr_name){rest, length});
        rest += length;
    }
}

cadre_status cdr_order_successor(cdr_order *order, const cdr_order *former,
    const cdr_succession *succession, cadre_error *error)
{
    const cdr_model *const model = succession->model;
    cadre_component components[CADRE_MAX_ORDER_COMPONENTS] = {{0}};
    uint32_t keys[CADRE_MAX_ORDER_COMPONENTS] = {0};
    successor_path path = {0};
    for (uint32_t i = former->source_count; i-- > 0;) {
        const cdr_component_model *const old =
            &succession->former->components[former->sources[i].component];
        const uint32_t next = succession->components[old->index];
        if (next == CDR_NONE)
            return CDR_FAIL(error, CADRE_ERROR_UNKNOWN, "the schema lacks %s.%s",
                succession->former->archetypes[old->archetype].name, old->desc.name);
        components[i] = cdr_component_handle(model, next, NULL);
        keys[i] = former->sources[i].key;
        path.type = model->components[next].desc.type;
    }
    if (former->number_count != 0)
        successor_follow_numbers(&path, former,
            succession->former->components[former->sources[0].component].desc.type);
    else if (former->desc.kind == CADRE_ORDER_REF || cdr_order_is_hierarchy(former))
        successor_follow_link(&path, cdr_order_link(former, succession->former));

    const cadre_order desc = {.kind = former->desc.kind,
        .component = components[0],
        .components = components,
        .component_count = former->source_count,
        .keys = keys,
        .field = path.text,
        .key = keys[0],
        .descending = former->desc.descending};
    const cadre_status status =
        cdr_order_resolve(order, model, succession->archetypes[former->archetype], &desc, error);
    order->desc = former->desc; /* which points to nothing */
    return status;
}
