/* What a world is made of. */
#include "index/value_index.h"
#include "query/cache.h"
#include "refs/refs.h"
#include "schedule/schedule.h"
#include "schema/families.h"
#include "store/component.h"
#include "system/footprint.h"
#include "types/value.h"
#include "world/family.h"

#include <cadre/family.h>
#include <cadre/reflect.h>

uint32_t cadre_archetype_count(const cadre_world *world)
{
    return world ? world->store->model->archetype_count : 0;
}

cadre_archetype cadre_archetype_at(const cadre_world *world, uint32_t index)
{
    return index < cadre_archetype_count(world)
               ? cdr_archetype_handle(world->store->model, index, NULL)
               : (cadre_archetype){0, NULL};
}

cadre_archetype cadre_archetype_find(const cadre_world *world, const char *name)
{
    if (!world)
        return (cadre_archetype){0, NULL};
    const uint32_t index = cdr_model_find_archetype(world->store->model, name, NULL);
    return index != CDR_NONE
               ? cadre_archetype_at(world, index)
               : cadre_family_at(world, cdr_model_find_family(world->store->model, name, NULL));
}

static cadre_archetype_info reflect_family(const cadre_world *world, const cdr_family_model *family)
{
    cadre_archetype_info info = {.name = family->name,
        .component_count = family->declared_count,
        .query_bytes = cdr_queries_bytes(world->queries, family->id)};
    for (uint32_t i = 0; i < family->member_count; i++) {
        const cdr_table *const table = &world->store->tables[family->members[i]];
        info.count += table->live_count - table->deleting_count;
        info.deleting += table->deleting_count;
    }
    return info;
}

static cadre_component reflect_shared(const cadre_world *world, uint32_t index)
{
    return (cadre_component){index == CDR_NONE ? 0 : world->store->model->shared[index].id, NULL};
}

cadre_archetype_info cadre_archetype_describe(cadre_world *world, cadre_archetype archetype)
{
    if (!cdr_world_readable(world, __func__, archetype.site))
        return (cadre_archetype_info){0};
    const cdr_family_model *const family = cdr_world_family_model(world, archetype);
    if (family)
        return reflect_family(world, family);
    const cdr_table *const table = cdr_world_table(world, archetype);
    if (!table)
        return (cadre_archetype_info){0};
    const cdr_archetype_model *const model = table->model;
    cadre_archetype_info info = {.name = model->name,
        .component_count = model->user_count,
        .count = table->live_count - table->deleting_count,
        .deleting = table->deleting_count,
        .capacity = CDR_MIN(table->rows - 1, model->options.max_slots),
        .bookkeeping_bytes = cdr_identities_bytes(&table->identities) +
                             cdr_word_count(table->capacity / 64) * sizeof *table->holes,
        .query_bytes = cdr_queries_bytes(world->queries, model->id),
        .index_bytes = cdr_refs_bytes(world->refs, model->index) +
                       cdr_value_indexes_bytes(world->indexes, table)};
    cdr_column_bytes(table->live, &info.value_bytes, &info.bookkeeping_bytes);
    for (uint32_t i = 0; world->schedule && i < world->schedule->plan.count; i++)
        info.index_bytes += cdr_runner_footprint(world->schedule->turns[i].runner, table);
    if (table->owners)
        cdr_column_bytes(table->owners, &info.index_bytes, &info.index_bytes);
    for (uint32_t i = 0; i < model->component_count; i++) {
        const cdr_component *const component = &table->components[i];
        size_t *const values = i < model->user_count ? &info.value_bytes : &info.bookkeeping_bytes;
        for (uint32_t j = 0; j < component->columns.count; j++)
            cdr_column_bytes(component->columns.items[j], values, &info.bookkeeping_bytes);
    }
    return info;
}

cadre_component cadre_component_at(const cadre_world *world, cadre_archetype archetype,
    uint32_t index)
{
    const cdr_family_model *const family = cdr_world_family_model(world, archetype);
    if (family && index < family->declared_count)
        return reflect_shared(world, family->first_shared + index);
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    if (!model || index >= model->user_count)
        return (cadre_component){0, NULL};
    return cdr_component_handle(world->store->model, model->first_component + index, NULL);
}

cadre_component cadre_hidden_component_at(const cadre_world *world, cadre_archetype archetype,
    uint32_t index)
{
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    if (!model || index >= model->component_count - model->user_count - 1)
        return (cadre_component){0, NULL};
    const uint32_t deleting = model->first_component + model->user_count;
    return cdr_component_handle(world->store->model, deleting + 1 + index, NULL);
}

cadre_component cadre_component_find(const cadre_world *world, cadre_archetype archetype,
    const char *name)
{
    const cdr_family_model *const family = cdr_world_family_model(world, archetype);
    if (family)
        return reflect_shared(world,
            cdr_model_find_shared(world->store->model, family->index, name, NULL));
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    if (!model)
        return (cadre_component){0, NULL};
    return cdr_component_handle(world->store->model,
        cdr_model_find_component(world->store->model, model->index, name, NULL), NULL);
}

const cadre_component_desc *cadre_component_describe(const cadre_world *world,
    cadre_component component)
{
    const cdr_component_model *const model = cdr_world_component_model(world, component);
    const cdr_shared_model *const shared = model ? NULL : cdr_world_shared_model(world, component);
    return model ? &model->desc : shared ? &shared->desc : NULL;
}

cadre_archetype cadre_component_archetype(const cadre_world *world, cadre_component component)
{
    const cdr_shared_model *const shared = cdr_world_shared_model(world, component);
    if (shared)
        return cadre_family_at(world, shared->family);
    const cdr_component_model *const model = cdr_world_component_model(world, component);
    return cadre_archetype_at(world, model ? model->archetype : CDR_NONE);
}

const cadre_type *cadre_global_at(const cadre_world *world, uint32_t index)
{
    return world && index < world->store->model->global_count
               ? &world->store->model->cells[index].type->desc
               : NULL;
}

uint32_t cadre_cell_count(const cadre_world *world)
{
    return world ? world->store->model->cell_count : 0;
}

cadre_cell_info cadre_cell_describe(cadre_world *world, uint32_t index)
{
    if (!cdr_world_readable(world, __func__, NULL))
        return (cadre_cell_info){0};
    if (index >= cadre_cell_count(world)) {
        (void)CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT, "there is no cell %u of %u", index,
            cadre_cell_count(world));
        return (cadre_cell_info){0};
    }
    const cdr_cell *const cell = &world->store->cells[index];
    /* Both sets of kinds have the numbers of the save format. */
    return (cadre_cell_info){.kind = (cadre_cell_kind)cell->model->kind,
        .name = cell->model->name,
        .type = &cell->model->type->desc,
        .values = cell->count != 0 ? cell->values : NULL,
        .count = cell->count,
        .transient = cell->model->transient};
}

static void reflect_print_row(const cdr_component *component, const cdr_column *column,
    uint32_t slot, cdr_text *text)
{
    const cdr_component_model *const model = component->model;
    const char *const key_name = model->isotope ? cdr_key_name_of(component, column->key) : NULL;
    cdr_text_add(text, "%s", model->desc.name);
    if (key_name) {
        cdr_text_add(text, "[");
        cdr_text_add_quoted(text, key_name, strlen(key_name));
        cdr_text_add(text, "]");
    } else if (model->isotope) {
        cdr_text_add(text, "[%u]", column->key);
    }
    if (model->type) {
        cdr_text_add(text, ": ");
        cdr_value_print(model->type, cdr_column_at(column, slot), text);
    }
}

static void reflect_print_entity(const cdr_table *table, uint32_t slot, cdr_text *out)
{
    cdr_text_add(out, "%s %u {", table->model->name, slot);
    const size_t empty = out->length;
    for (uint32_t i = 0; i <= table->model->user_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++) {
            if (!cdr_column_has(component->columns.items[j], slot))
                continue;
            cdr_text_add(out, "%s", out->length > empty ? ", " : "");
            reflect_print_row(component, component->columns.items[j], slot, out);
        }
    }
    cdr_text_add(out, "}");
}

/* For a debugger, so the world hears nothing of it, and the text takes the place of an error. */
static size_t reflect_print_in_tick(const cadre_world *world, cadre_archetype archetype,
    uint32_t slot, cdr_text *out)
{
    const cdr_archetype_model *const model = cdr_world_archetype_model(world, archetype);
    const cdr_table *const table = model ? &world->store->tables[model->index] : NULL;
    if (table && cdr_table_live(table, slot)) {
        reflect_print_entity(table, slot, out);
        return out->length;
    }
    cadre_error error;
    if (table)
        cdr_table_refuse(table, slot, "print", &error);
    cdr_text_add(out, "%s", table ? error.message : "the archetype is not of this world");
    return 0;
}

size_t cadre_print_entity(cadre_world *world, cadre_archetype archetype, uint32_t slot, char *text,
    size_t size)
{
    cdr_text out = {text, text ? size : 0, 0};
    if (out.size > 0)
        text[0] = '\0';
    if (world && world->activity == CDR_IN_TICK)
        return reflect_print_in_tick(world, archetype, slot, &out);
    const cdr_table *const table = cdr_world_table_to_read(world, __func__, archetype);
    if (!table)
        return 0;
    if (!cdr_table_live(table, slot)) {
        cdr_table_refuse(table, slot, "print", &world->scratch);
        (void)cdr_world_report(world, archetype.site);
        return 0;
    }
    reflect_print_entity(table, slot, &out);
    return out.length;
}
