/* The requests about a world as a whole: `status`, `archetypes` and `cells`. */
#include "requests.h"

enum {
    MOST_QUEUED = 100,
    CELL_BUDGET = 2048
};

json_t *cdr_answer_status(cdr_request *request)
{
    cadre_inspector *const inspector = request->inspector;
    json_t *status = json_pack("{s:i, s:s, s:s, s:I, s:I, s:I, s:b, s:b}", "protocol", 1, "version",
        cadre_version(), "source", inspector->source, "tick", (json_int_t)inspector->tick,
        "revision", (json_int_t)inspector->revision, "schema", (json_int_t)inspector->schema,
        "paused", inspector->paused, "allow_changes", inspector->options.allow_changes);
    if (inspector->title)
        status = cdr_json_with(status, "title", cdr_json_name(inspector->title));
    if (status && cdr_past_status(inspector, status))
        return status;
    json_decref(status);
    return NULL;
}

json_t *cdr_answer_archetypes(cdr_request *request)
{
    cadre_world *const world = request->world;
    json_t *list = json_array();
    for (uint32_t i = 0; i < cadre_archetype_count(world); i++) {
        const cadre_archetype_info info =
            cadre_archetype_describe(world, cadre_archetype_at(world, i));
        list = cdr_json_push(list,
            json_pack("{s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "name", cdr_json_name(info.name),
                "count", (json_int_t)info.count, "deleting", (json_int_t)info.deleting, "capacity",
                (json_int_t)info.capacity, "value_bytes", (json_int_t)info.value_bytes,
                "bookkeeping_bytes", (json_int_t)info.bookkeeping_bytes, "query_bytes",
                (json_int_t)info.query_bytes, "index_bytes", (json_int_t)info.index_bytes));
    }
    return json_pack("{s:o}", "archetypes", list);
}

static json_t *cell_json(cadre_world *world, const cadre_cell_info *cell, const char *kind)
{
    const uint32_t shown = cell->count < MOST_QUEUED ? cell->count : MOST_QUEUED;
    json_t *values = json_array();
    for (size_t i = cell->count - shown; i < cell->count; i++)
        values = cdr_json_push(values,
            cdr_whole_json(world, cell->type,
                (const unsigned char *)cell->values + i * cell->type->size, CELL_BUDGET / shown));
    return json_pack("{s:s, s:o, s:o, s:b, s:I, s:o}", "kind", kind, "name",
        cdr_json_name(cell->name), "type", cdr_json_name(cell->type->name), "transient",
        cell->transient, "count", (json_int_t)cell->count, "values", values);
}

json_t *cdr_answer_cells(cdr_request *request)
{
    /* The other kinds are the library's own bookkeeping. */
    static const char *const kinds[] = {[CADRE_CELL_GLOBAL] = "global",
        [CADRE_CELL_LOCAL] = "local",
        [CADRE_CELL_EVENTS] = "events",
        [CADRE_CELL_PARAMS] = "params",
        [CADRE_CELL_SIMULATION] = "simulation"};
    cadre_world *const world = request->world;
    json_t *list = json_array();
    for (uint32_t i = 0; i < cadre_cell_count(world); i++) {
        cadre_cell_info cell = cadre_cell_describe(world, i);
        if ((size_t)cell.kind >= sizeof kinds / sizeof *kinds || !kinds[cell.kind])
            continue;
        uint32_t position;
        /* Parameters that are as they were added are no state, so their cell is empty. */
        if (cell.kind == CADRE_CELL_PARAMS && cadre_system_find(world, cell.name, &position)) {
            cell.values = cadre_get_params(world, cell.name, cell.type, NULL);
            cell.count = cell.values != NULL;
        }
        list = cdr_json_push(list, cell_json(world, &cell, kinds[cell.kind]));
    }
    return json_pack("{s:o}", "cells", list);
}
