/* Steps between two worlds whose systems differ. Sections are numbered in the order of their tags,
 * so what both schemas have is found by its tag. Only the directory changes. */
#include "base/names.h"
#include "base/sorted.h"
#include "state/delta.h"
#include "state/delta_edits.h"

#include <stdio.h>

static uint64_t schemas_cell_tag_at(const void *cells, uint32_t index)
{
    return ((const cdr_delta_cell *)cells)[index].tag;
}

static uint64_t schemas_component_tag_at(const void *components, uint32_t index)
{
    return ((const cdr_delta_component *)components)[index].tag;
}

static const cdr_delta_cell *schemas_cell(const cdr_delta_layout *layout, uint64_t tag)
{
    const cdr_delta_cell *const cells = layout->cells.items;
    const uint32_t at = cdr_search(cells, layout->numbered_cells, tag, schemas_cell_tag_at);
    return at < layout->numbered_cells && cells[at].tag == tag ? &cells[at]
                                                               : cdr_delta_named_cell(layout, tag);
}

/* The two have the same archetypes, and so the same numbers for them. */
static const cdr_delta_component *schemas_component(const cdr_delta_layout *from,
    const cdr_delta_component *component, const cdr_delta_layout *to)
{
    const cdr_delta_table *const table = &to->tables[component->table - from->tables];
    const cdr_delta_component *const own = to->components.items + table->first_component;
    const uint32_t count = table->end_component - table->first_component;
    const uint32_t at = cdr_search(own, count, component->tag, schemas_component_tag_at);
    return at < count && own[at].tag == component->tag ? &own[at] : NULL;
}

/* Whether a system's cell had that tag under one of the system's former names, which ends its own.
 */
static bool schemas_had_tag(const cdr_delta_layout *layout, const cdr_delta_cell *cell,
    uint64_t tag)
{
    const cdr_model *const model = layout->store->model;
    const cdr_cell_model *const own = cell->cell->model;
    if (own->kind == CDR_CELL_GLOBAL || own->kind == CDR_CELL_EVENTS)
        return false;
    const size_t length = strlen(own->name);
    for (const cdr_system_model *system = model->systems;
         system < model->systems + model->system_count; system++) {
        const char *aliases = system->options->alias;
        const size_t lead = length - strlen(system->name);
        if (!aliases || lead > length || strcmp(own->name + lead, system->name) != 0 ||
            (lead != 0 && own->name[lead - 1] != '@'))
            continue;
        for (cdr_name alias; cdr_names_next(&aliases, &alias);) {
            char name[512];
            (void)snprintf(name, sizeof name, "%.*s%.*s", (int)lead, own->name, (int)alias.length,
                alias.text);
            if (cdr_delta_cell_tag(layout, own->kind, name, cell->shape) == tag)
                return true;
        }
    }
    return false;
}

/* `cell` is that of `from` with the tag; an opened save may lack it. */
static const cdr_delta_cell *schemas_counterpart(const cdr_delta_layout *from,
    const cdr_delta_cell *cell, uint64_t tag, const cdr_delta_layout *to)
{
    const cdr_delta_cell *const same = schemas_cell(to, tag);
    for (uint32_t i = 0; !same && i < to->cells.count; i++) {
        const cdr_delta_cell *const other = &to->cells.items[i];
        if ((schemas_had_tag(to, other, tag) && !schemas_cell(from, other->tag)) ||
            (cell && schemas_had_tag(from, cell, other->tag) && !schemas_cell(from, other->tag)))
            return other;
    }
    return same;
}

/* `what` completes "... is". */
static cadre_status schemas_check_side(const cdr_delta_layout *own, const cdr_delta_layout *other,
    const char *what, cadre_error *error)
{
    for (uint32_t i = 0; i < own->components.count; i++) {
        const cdr_delta_component *const entry = &own->components.items[i];
        const cdr_delta_component *const match = schemas_component(own, entry, other);
        const cdr_component_model *const model = entry->component->model;
        if (match ? match->shape != entry->shape ||
                        match->component->model->desc.kind != model->desc.kind
                  : model->role == CDR_ROLE_USER)
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE, "the component %s.%s is %s",
                entry->table->table->model->name, model->desc.name,
                match ? "of another type or kind than in the recording" : what);
    }
    for (uint32_t i = 0; i < own->numbered_cells; i++) {
        const cdr_delta_cell *const entry = &own->cells.items[i];
        const cdr_cell_model *const model = entry->cell->model;
        const cdr_model *const others = other->store->model;
        const uint32_t match = model->kind == CDR_CELL_GLOBAL || model->kind == CDR_CELL_EVENTS
                                   ? cdr_model_find_cell(others, model->kind, model->name, NULL)
                                   : CDR_NONE;
        if (match != CDR_NONE && !others->cells[match].transient &&
            !schemas_cell(other, entry->tag))
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
                "the type %s is not as it is in the recording", model->name);
    }
    return CADRE_OK;
}

static cadre_status schemas_check_archetypes(const cdr_model *own, const cdr_model *other,
    const char *what, cadre_error *error)
{
    for (uint32_t i = 0; i < own->archetype_count; i++) {
        if (cdr_model_find_archetype(other, own->archetypes[i].name, NULL) == CDR_NONE)
            return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE, "the archetype %s is %s",
                own->archetypes[i].name, what);
    }
    return CADRE_OK;
}

cadre_status cdr_delta_check_schemas(cdr_store *recorded, cdr_store *present, bool *same,
    cadre_error *error)
{
    static const char gone[] = "only in the recording", added[] = "not in the recording";
    cdr_delta_layout *then, *now;
    CDR_TRY(cdr_delta_layout_of(recorded, &then, error));
    CDR_TRY(cdr_delta_layout_of(present, &now, error));
    *same = then->schema == now->schema;
    CDR_TRY(schemas_check_archetypes(recorded->model, present->model, gone, error));
    CDR_TRY(schemas_check_archetypes(present->model, recorded->model, added, error));
    CDR_TRY(schemas_check_side(then, now, gone, error));
    return schemas_check_side(now, then, added, error);
}

typedef struct schemas_job {
    const cdr_delta_layout *from, *to;
    cdr_span step;
    cdr_sink *sink;
    cdr_sink directory, list;
    /* Cells wait until the end, as a former name puts one out of order. */
    CDR_ARRAY(cadre_unstable_section) cells;
} schemas_job;

/* `number` is the new one. A cell's goes into the list if it is named. */
static void schemas_put(schemas_job *job, const cadre_unstable_section *section, uint32_t number)
{
    const bool named = section->kind == CADRE_UNSTABLE_NAMED_CELL;
    cdr_sink_put(job->sink, job->step.bytes + section->offset, section->size);
    if (named)
        cdr_sink_put(&job->list, &job->to->cells.items[number].tag, sizeof(uint64_t));
    cdr_sink_put(&job->list, section->list, (size_t)(section->list_end - section->list));
    cdr_delta_put_section(&job->directory, section->kind, named ? 0 : number, section->key,
        section->size, &job->list);
}

static void schemas_take_cell(schemas_job *job, cadre_unstable_section *section)
{
    const cdr_delta_cell *const cell = cdr_edits_cell_of(job->from, section);
    if (section->damaged)
        return;
    uint64_t tag = cell ? cell->tag : 0;
    if (!cell)
        memcpy(&tag, section->list - sizeof tag, sizeof tag);
    const cdr_delta_cell *const match = schemas_counterpart(job->from, cell, tag, job->to);
    if (!match)
        return;
    section->number = (uint32_t)(match - job->to->cells.items);
    if (!CDR_PUSH(job->list.buffer.allocator, &job->cells, *section)) {
        job->directory.failed = true;
        return;
    }
    cadre_unstable_section *const cells = job->cells.items;
    uint32_t at = job->cells.count - 1;
    for (; at > 0 && cells[at - 1].number > section->number; at--)
        cells[at] = cells[at - 1];
    cells[at] = *section;
}

static bool schemas_take_sections(schemas_job *job)
{
    cadre_unstable_section section = {0};
    while (cadre_unstable_next_section(job->step.bytes, job->step.size, &section)) {
        if (section.kind == CADRE_UNSTABLE_SLOTS) {
            schemas_put(job, &section, section.number);
        } else if (section.kind >= CADRE_UNSTABLE_CELL_PART) {
            schemas_take_cell(job, &section);
        } else if (section.number < job->from->components.count) {
            const cdr_delta_component *const match =
                schemas_component(job->from, &job->from->components.items[section.number], job->to);
            if (match)
                schemas_put(job, &section, (uint32_t)(match - job->to->components.items));
        } else {
            section.damaged = true;
        }
    }
    for (uint32_t i = 0; i < job->cells.count; i++)
        schemas_put(job, &job->cells.items[i], job->cells.items[i].number);
    return !section.damaged;
}

cadre_status cdr_delta_translate(cdr_store *from, cdr_store *to, cdr_span step, cdr_sink *sink,
    cadre_error *error)
{
    cdr_delta_layout *source, *target;
    CDR_TRY(cdr_delta_layout_of(from, &source, error));
    CDR_TRY(cdr_delta_layout_of(to, &target, error));
    const cdr_sink empty = {.buffer.allocator = sink->buffer.allocator};
    schemas_job job = {source, target, step, sink, empty, empty, {0}};
    const bool sound = schemas_take_sections(&job);
    const bool enough = cdr_delta_put_directory(sink, &job.directory) && !sink->failed;
    CDR_ARRAY_FREE(empty.buffer.allocator, &job.cells);
    cdr_sink_free(&job.directory);
    cdr_sink_free(&job.list);
    if (!sound)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the directory of a recorded step is damaged");
    return enough ? CADRE_OK : CDR_NO_MEMORY(error, "translating a step");
}
