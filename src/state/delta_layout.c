#include "state/delta_layout.h"

#include "base/keyed_sort.h"
#include "base/sorted.h"
#include "store/ids.h"

#define LAYOUT_SCRATCHES (sizeof((cdr_delta_layout *)NULL)->scratch / sizeof(cdr_sink))
#define LAYOUT_KEPT_SCRATCH ((size_t)1 << 20)

typedef struct layout_job {
    cdr_delta_layout *layout;
    const cadre_allocator *allocator;
    cdr_type_list types;
    CDR_ARRAY(uint64_t) shapes; /* for each of those */
    cdr_keyed *order;           /* twice `most` */
    uint32_t most;
    cadre_error *error;
} layout_job;

#define LAYOUT_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "preparing for deltas")

static void layout_destroy(cdr_store *store)
{
    cdr_delta_layout *const layout = store->deltas;
    const cadre_allocator *const allocator = &store->allocator;
    for (uint32_t i = 0; layout->tables && i < store->model->archetype_count; i++)
        CDR_ARRAY_FREE(allocator, &layout->tables[i].slots.leaves);
    for (uint32_t i = 0; i < layout->components.count; i++) {
        cdr_delta_component *const component = &layout->components.items[i];
        for (uint32_t j = 0; j < component->sums.count; j++)
            CDR_ARRAY_FREE(allocator, &component->sums.items[j].leaves);
        CDR_ARRAY_FREE(allocator, &component->sums);
    }
    for (size_t i = 0; i < LAYOUT_SCRATCHES; i++)
        cdr_sink_free(&layout->scratch[i]);
    cdr_relocation_release(&layout->holders, allocator);
    CDR_DELETE(allocator, layout->tables, store->model->archetype_count);
    CDR_DELETE(allocator, layout->numbers, store->model->component_count);
    CDR_ARRAY_FREE(allocator, &layout->components);
    CDR_ARRAY_FREE(allocator, &layout->cells);
    CDR_DELETE(allocator, layout, 1);
    store->deltas = NULL;
}

static uint64_t layout_text(const layout_job *job, uint64_t seed, const char *text)
{
    return cdr_fold(&job->layout->kernels, seed, text, strlen(text));
}

static uint64_t layout_known_shape(const layout_job *job, const cadre_type *type)
{
    return job->shapes.items[cdr_type_position(&job->types, cdr_type_of(type))];
}

/* A sum of what a save says of a type whose parts have theirs, but for names that do not matter. */
static uint64_t layout_next_shape(const layout_job *job, const cdr_type *type)
{
    const cadre_type *const desc = &type->desc;
    const cdr_type_kind *const kind = cdr_kind_of(desc);
    uint64_t shape = cdr_derive((uint64_t)desc->kind, type->saved_size);
    if (kind->opaque)
        shape = layout_text(job, shape, desc->name);
    if (kind->has_target)
        shape = layout_text(job, shape, desc->target);
    if (kind->has_element)
        shape = cdr_derive(shape, layout_known_shape(job, desc->element));
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        shape = cdr_derive(layout_text(job, shape, field->name), field->count);
        shape = cdr_derive(shape, layout_known_shape(job, field->type));
    }
    for (uint32_t i = 0; i < desc->enumerator_count; i++)
        shape += layout_text(job, (uint64_t)desc->enumerators[i].value, desc->enumerators[i].name);
    return shape;
}

/* `type` is NULL for a tag. */
static cadre_status layout_shape(layout_job *job, const cdr_type *type, uint64_t *shape)
{
    *shape = 0;
    if (!type)
        return CADRE_OK;
    if (!cdr_type_gather(&job->types, job->allocator, type) ||
        !CDR_RESERVE(job->allocator, &job->shapes, job->types.count))
        return LAYOUT_NO_MEMORY(job);
    for (uint32_t i = job->shapes.count; i < job->types.count; i++, job->shapes.count++)
        job->shapes.items[i] = layout_next_shape(job, job->types.items[i]);
    *shape = layout_known_shape(job, &type->desc);
    return CADRE_OK;
}

static cadre_status layout_check_saveable(const layout_job *job, const cdr_type *type,
    const char *owner, const char *separator, const char *name)
{
    if (!type || type->saveable)
        return CADRE_OK;
    return CDR_FAIL(job->error, CADRE_ERROR_HOOK,
        "deltas cannot hold %s%s%s: the type %s, or a part of it, has no save and load hooks",
        owner, separator, name, type->desc.name);
}

static cadre_status layout_add_components(layout_job *job, cdr_delta_table *entry)
{
    cdr_delta_layout *const layout = job->layout;
    const cdr_table *const table = entry->table;
    const uint32_t count = table->model->state_count;
    for (uint32_t i = 0; i < count; i++)
        job->order[i] =
            (cdr_keyed){layout_text(job, entry->tag, table->components[i].model->desc.name), 0, i};
    cdr_sort_keyed(job->order, job->order + job->most, count);
    entry->first_component = layout->components.count;
    for (uint32_t i = 0; i < count; i++) {
        cdr_component *const component = &table->components[job->order[i].index];
        const cdr_component_model *const model = component->model;
        const uint64_t tag = job->order[i].key;
        uint64_t shape;
        CDR_TRY(layout_check_saveable(job, model->type, table->model->name, ".", model->desc.name));
        CDR_TRY(layout_shape(job, model->type, &shape));
        layout->schema += cdr_derive(cdr_derive(tag, (uint64_t)model->desc.kind), shape);
        layout->numbers[model->index] = layout->components.count;
        layout->components.items[layout->components.count++] =
            (cdr_delta_component){.component = component,
                .table = entry,
                .tag = tag,
                .shape = shape,
                .form = cdr_form_of(model->type, &layout->kernels)};
    }
    entry->end_component = layout->components.count;
    return CADRE_OK;
}

uint64_t cdr_delta_cell_tag(const cdr_delta_layout *layout, cdr_cell_kind kind, const char *name,
    uint64_t shape)
{
    return cdr_derive(cdr_fold(&layout->kernels, (uint64_t)kind, name, strlen(name)), shape);
}

static cadre_status layout_add_cells(layout_job *job, bool named)
{
    cdr_delta_layout *const layout = job->layout;
    const cdr_store *const store = layout->store;
    uint32_t count = 0;
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell_model *const model = &store->model->cells[i];
        if (model->transient ||
            named != (model->kind == CDR_CELL_DISABLED || model->kind == CDR_CELL_CURSOR ||
                         model->kind == CDR_CELL_PARAMS))
            continue;
        uint64_t shape;
        if (!named)
            CDR_TRY(layout_check_saveable(job, model->type, cdr_cell_kind_name(model->kind), " ",
                model->name));
        CDR_TRY(layout_shape(job, model->type, &shape));
        const uint64_t tag = cdr_delta_cell_tag(layout, model->kind, model->name, shape);
        layout->schema += named ? 0 : tag;
        job->order[count++] = (cdr_keyed){tag, 0, i};
    }
    cdr_sort_keyed(job->order, job->order + job->most, count);
    for (uint32_t i = 0; i < count; i++) {
        cdr_cell *const cell = &store->cells[job->order[i].index];
        layout->cells.items[layout->cells.count++] = (cdr_delta_cell){.cell = cell,
            .tag = job->order[i].key,
            .shape = layout_known_shape(job, &cell->model->type->desc),
            .form = cdr_form_of(cell->model->type, &layout->kernels)};
    }
    return CADRE_OK;
}

static cadre_status layout_fill(layout_job *job)
{
    cdr_delta_layout *const layout = job->layout;
    const cdr_model *const model = layout->store->model;
    cdr_delta_kernels_start(&layout->kernels);
    for (size_t i = 0; i < LAYOUT_SCRATCHES; i++)
        layout->scratch[i].buffer.allocator = job->allocator;
    job->order = CDR_NEW(job->allocator, cdr_keyed, 2 * (size_t)job->most);
    layout->tables = CDR_NEW(job->allocator, cdr_delta_table, model->archetype_count);
    layout->numbers = CDR_NEW(job->allocator, uint32_t, model->component_count);
    if (!job->order || !layout->tables || !layout->numbers ||
        !CDR_RESERVE(job->allocator, &layout->components, model->component_count) ||
        !CDR_RESERVE(job->allocator, &layout->cells, model->cell_count))
        return LAYOUT_NO_MEMORY(job);

    for (uint32_t i = 0; i < model->archetype_count; i++)
        job->order[i] = (cdr_keyed){layout_text(job, 0, model->archetypes[i].name), 0, i};
    cdr_sort_keyed(job->order, job->order + job->most, model->archetype_count);
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        layout->tables[i].table = &layout->store->tables[job->order[i].index];
        layout->tables[i].tag = job->order[i].key;
    }
    for (uint32_t i = 0; i < model->archetype_count; i++)
        CDR_TRY(layout_add_components(job, &layout->tables[i]));
    CDR_TRY(layout_add_cells(job, false));
    layout->numbered_cells = layout->cells.count;
    return layout_add_cells(job, true);
}

cadre_status cdr_delta_layout_of(cdr_store *store, cdr_delta_layout **layout, cadre_error *error)
{
    /* New save hooks may give other bytes. */
    if (store->deltas && store->deltas->rebinds != store->model->rebinds)
        layout_destroy(store);
    *layout = store->deltas;
    if (*layout)
        return CADRE_OK;
    layout_job job = {.layout = CDR_NEW(&store->allocator, cdr_delta_layout, 1),
        .allocator = &store->allocator,
        .most = CDR_MAX(store->model->component_count, store->model->cell_count),
        .error = error};
    if (!job.layout)
        return LAYOUT_NO_MEMORY(&job);
    job.layout->store = store;
    job.layout->rebinds = store->model->rebinds;
    store->deltas = job.layout;
    store->destroy_deltas = layout_destroy;
    const cadre_status status = layout_fill(&job);
    cdr_type_list_free(&job.types, job.allocator);
    CDR_ARRAY_FREE(job.allocator, &job.shapes);
    CDR_DELETE(job.allocator, job.order, 2 * (size_t)job.most);
    if (status != CADRE_OK)
        layout_destroy(store);
    *layout = store->deltas;
    return status;
}

static uint64_t layout_cell_tag(const void *cells, uint32_t index)
{
    return ((const cdr_delta_cell *)cells)[index].tag;
}

const cdr_delta_cell *cdr_delta_named_cell(const cdr_delta_layout *layout, uint64_t tag)
{
    const uint32_t count = layout->cells.count - layout->numbered_cells;
    if (count == 0)
        return NULL;
    const cdr_delta_cell *const named = layout->cells.items + layout->numbered_cells;
    const uint32_t at = cdr_search(named, count, tag, layout_cell_tag);
    return at < count && named[at].tag == tag ? &named[at] : NULL;
}

void cdr_delta_layout_relax(cdr_delta_layout *layout)
{
    for (size_t i = 0; i < LAYOUT_SCRATCHES; i++) {
        if (layout->scratch[i].buffer.capacity > LAYOUT_KEPT_SCRATCH)
            cdr_sink_free(&layout->scratch[i]);
    }
}
