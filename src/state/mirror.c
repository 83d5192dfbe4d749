#include "state/mirror.h"

#include "state/mirror_column.h"
#include "store/component.h"
#include "types/value.h"

static bool mirror_same_type(const cdr_type *a, const cdr_type *b)
{
    return a && b ? cdr_type_check_declaration(a, &b->desc, NULL) == CADRE_OK : a == b;
}

/* The name of the first thing that the models do not share, or NULL. */
static const char *mirror_mismatch(const cdr_model *a, const cdr_model *b)
{
    if (a->archetype_count != b->archetype_count || a->component_count != b->component_count ||
        a->cell_count != b->cell_count)
        return "what is declared";
    for (uint32_t i = 0; i < a->archetype_count; i++) {
        const cdr_archetype_model *const own = &a->archetypes[i];
        const cdr_archetype_model *const other = &b->archetypes[i];
        if (own->fingerprint != other->fingerprint ||
            own->component_count != other->component_count ||
            own->options.max_slots != other->options.max_slots)
            return own->name;
    }
    for (uint32_t i = 0; i < a->component_count; i++) {
        const cdr_component_model *const own = &a->components[i];
        const cdr_component_model *const other = &b->components[i];
        if (strcmp(own->desc.name, other->desc.name) != 0 || own->desc.kind != other->desc.kind ||
            own->desc.sparse != other->desc.sparse || own->never_null != other->never_null ||
            !mirror_same_type(own->type, other->type))
            return own->desc.name;
    }
    for (uint32_t i = 0; i < a->cell_count; i++) {
        const cdr_cell_model *const own = &a->cells[i];
        const cdr_cell_model *const other = &b->cells[i];
        if (strcmp(own->name, other->name) != 0 || own->kind != other->kind ||
            own->transient != other->transient || !mirror_same_type(own->type, other->type))
            return own->name;
    }
    return NULL;
}

cadre_status cdr_mirror_check(const cdr_model *a, const cdr_model *b, cadre_error *error)
{
    const char *const mismatch = a == b ? NULL : mirror_mismatch(a, b);
    if (mismatch)
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "the snapshot's schema differs from the world's in %s; use a save instead", mismatch);
    return CADRE_OK;
}

typedef struct mirror_job {
    cdr_store *to;
    const cdr_store *from;
    const cdr_mirror_history *history;
    cdr_staging staging;
    cdr_new_keys new_keys;
    cdr_identities *spares; /* for each table, the arrays whose size must change; or NULL */
    cadre_error *error;
} mirror_job;

#define MIRROR_NO_MEMORY(job) CDR_NO_MEMORY((job)->error, "copying a world's state")

/* One table of each store. */
typedef struct mirror_tables {
    cdr_table *to;
    const cdr_table *from;
    const cdr_table *world; /* one of the two; NULL if they can differ anywhere */
} mirror_tables;

static mirror_tables mirror_tables_at(const mirror_job *job, uint32_t index)
{
    const cdr_table *const world = &job->history->world->tables[index];
    const cdr_mirror_mark *const marks = job->history->marks;
    const bool known = marks && marks[index].replacements == world->replacements &&
                       marks[index].epochs == world->epochs;
    return (mirror_tables){
        &job->to->tables[index], &job->from->tables[index], known ? world : NULL};
}

static cdr_column_pair mirror_pair(const mirror_job *job, const mirror_tables *tables,
    const cdr_type *type, cdr_column *to, const cdr_column *from)
{
    const cdr_column *const stamped = tables->world == tables->to ? to : from;
    cdr_column_pair pair = {.type = type,
        .to = to,
        .from = from,
        .source = tables->from,
        .blocks = CDR_MAX(cdr_table_blocks(tables->to), cdr_table_blocks(tables->from)),
        .since = job->history->since};
    if (tables->world && stamped) {
        pair.stamps[0] = &stamped->writes;
        pair.stamps[1] = to->shape.required ? &tables->world->live->presence : NULL;
    }
    return pair;
}

static cdr_column_pair mirror_component_pair(const mirror_job *job, const mirror_tables *tables,
    uint32_t position, cdr_column *to)
{
    return mirror_pair(job, tables, tables->to->components[position].model->type, to,
        cdr_component_column(&tables->from->components[position], to->key));
}

static bool mirror_prepare_identities(mirror_job *job, const mirror_tables *tables)
{
    const cadre_allocator *const allocator = &job->to->allocator;
    cdr_identities *const to = &tables->to->identities;
    const cdr_identities *const from = &tables->from->identities;
    if (!cdr_identities_cover(to, allocator, CDR_MIN(from->generation_count, tables->from->end)))
        return false;
    if (to->kept_count == from->kept_count && to->lookup_size == from->lookup_size)
        return true;
    if (!job->spares)
        job->spares = CDR_NEW(allocator, cdr_identities, job->to->model->archetype_count);
    if (!job->spares)
        return false;
    cdr_identities *const spare = &job->spares[tables->to->model->index];
    spare->kept_count = from->kept_count;
    spare->lookup_size = from->lookup_size;
    spare->kept = CDR_NEW(allocator, cadre_weak, spare->kept_count);
    spare->lookup = CDR_NEW(allocator, uint32_t, spare->lookup_size);
    return spare->kept && spare->lookup;
}

static cadre_status mirror_prepare_table(mirror_job *job, const mirror_tables *tables)
{
    CDR_TRY(cdr_table_grow(tables->to, tables->from->end, job->error));
    if (!mirror_prepare_identities(job, tables))
        return MIRROR_NO_MEMORY(job);
    for (uint32_t i = 0; i < tables->to->model->component_count; i++) {
        const cdr_component *const source = &tables->from->components[i];
        for (uint32_t j = 0; j < source->columns.count; j++) {
            cdr_column *column;
            CDR_TRY(cdr_new_keys_ensure(&job->new_keys, &tables->to->components[i],
                source->columns.items[j]->key, &column, job->error));
            const cdr_column_pair pair = mirror_component_pair(job, tables, i, column);
            const cadre_status status = cdr_pair_prepare(&pair, &job->staging, job->error);
            if (status != CADRE_OK) {
                cdr_error_prefix(job->error, "%s.%s: ", tables->to->model->name,
                    source->model->desc.name);
                return status;
            }
        }
    }
    return CADRE_OK;
}

static cadre_status mirror_prepare(mirror_job *job)
{
    const cdr_model *const model = job->to->model;
    for (uint32_t i = 0; i < model->archetype_count; i++) {
        const mirror_tables tables = mirror_tables_at(job, i);
        CDR_TRY(mirror_prepare_table(job, &tables));
    }
    for (uint32_t i = 0; i < model->cell_count; i++) {
        const cdr_cell_model *const cell = &model->cells[i];
        const cdr_cell *const from = &job->from->cells[i];
        if (!cdr_cell_reserve(&job->to->cells[i], &job->to->allocator, from->count))
            return MIRROR_NO_MEMORY(job);
        for (uint32_t j = 0; !cell->transient && cell->type->owned && j < from->count; j++) {
            void *copy;
            CDR_TRY(cdr_staging_add(&job->staging, cell->type, cdr_cell_at(from, j), &copy,
                job->error));
        }
    }
    return CADRE_OK;
}

/* Copies the part from `first` up to `end` of arrays in which a missing entry is zero. */
static void mirror_entries(void *to, size_t to_count, const void *from, size_t from_count,
    size_t size, size_t first, size_t end)
{
    end = CDR_MIN(end, to_count);
    const size_t copied = CDR_MAX(first, CDR_MIN(end, from_count));
    if (first < copied)
        memcpy((unsigned char *)to + first * size, (const unsigned char *)from + first * size,
            (copied - first) * size);
    if (copied < end)
        memset((unsigned char *)to + copied * size, 0, (end - copied) * size);
}

static void mirror_commit_epoch(const mirror_job *job, const mirror_tables *tables)
{
    cdr_identities *const to = &tables->to->identities;
    const cdr_identities *const from = &tables->from->identities;
    cdr_identities *const spare = job->spares ? &job->spares[tables->to->model->index] : NULL;
    const size_t lookup_bytes = from->lookup_size * sizeof *from->lookup;
    const bool resized = spare && spare->kept;
    if (resized) {
        const cdr_identities old = {.kept = to->kept,
            .kept_count = to->kept_count,
            .lookup = to->lookup,
            .lookup_size = to->lookup_size};
        to->kept = spare->kept;
        to->kept_count = spare->kept_count;
        to->lookup = spare->lookup;
        to->lookup_size = spare->lookup_size;
        *spare = old;
    }
    if (resized || to->id_base != from->id_base || to->floor != from->floor ||
        (lookup_bytes > 0 && memcmp(to->lookup, from->lookup, lookup_bytes) != 0)) {
        mirror_entries(to->lookup, to->lookup_size, from->lookup, from->lookup_size,
            sizeof *to->lookup, 0, to->lookup_size);
        tables->to->epochs++;
    }
    to->id_base = from->id_base;
    to->floor = from->floor;
    to->span = from->span;
}

/* Identities change only when a slot is freed, so they follow the stamps of the live set. */
static void mirror_commit_slots(mirror_job *job, const mirror_tables *tables)
{
    cdr_table *const to = tables->to;
    const cdr_table *const from = tables->from;
    cdr_identities *const own = &to->identities;
    const cdr_identities *const other = &from->identities;
    if (!tables->world)
        mirror_commit_epoch(job, tables);
    const cdr_column_pair pair = mirror_pair(job, tables, NULL, to->live, from->live);
    for (cdr_block_run run = {0}; cdr_pair_next(&pair, &run);) {
        const uint32_t first = run.first << CDR_BLOCK_SHIFT;
        const uint32_t end = run.end << CDR_BLOCK_SHIFT;
        mirror_entries(own->generations, own->generation_count, other->generations,
            other->generation_count, sizeof *own->generations, first, end);
        mirror_entries(own->kept, own->kept_count, other->kept, other->kept_count,
            sizeof *own->kept, first, end);
        cdr_stamps_mark_range(&to->live->presence, run.first, run.end,
            cdr_clock_now(&to->store->clock));
    }
    cdr_pair_commit(&pair, &job->staging);
    own->top = other->top;
    to->end = from->end;
    to->live_count = from->live_count;
    to->deleting_count = from->deleting_count;
    to->first_hole = from->first_hole;
    memcpy(to->holes, from->holes,
        cdr_word_count((uint32_t)cdr_word_count(from->end)) * sizeof *to->holes);
}

static void mirror_commit_table(mirror_job *job, const mirror_tables *tables)
{
    for (uint32_t i = 0; i < tables->to->model->component_count; i++) {
        cdr_component *const component = &tables->to->components[i];
        for (uint32_t j = 0; j < component->columns.count;) {
            cdr_column *const column = component->columns.items[j];
            const cdr_column_pair pair = mirror_component_pair(job, tables, i, column);
            const bool is_world = tables->to->store == job->history->world;
            if (!pair.from && column->pins == 0 && (column->shape.required || !is_world)) {
                cdr_isotope_forget(component, column);
                continue;
            }
            if (!pair.from && column->shape.required) {
                cdr_column_drop_values(column, pair.type);
                cdr_component_fill(component, column, 0, tables->from->end);
                cdr_stamps_mark_range(&column->writes, 0, pair.blocks,
                    cdr_clock_now(column->shape.clock));
            } else {
                cdr_pair_commit(&pair, &job->staging);
            }
            j++;
        }
    }
    mirror_commit_slots(job, tables);
}

static void mirror_commit_cell(mirror_job *job, cdr_cell *to, const cdr_cell *from)
{
    const cdr_type *const type = to->model->type;
    cdr_value_drop(type, to->values, to->count);
    to->count = from->count;
    for (uint32_t i = 0; type->owned && i < to->count; i++)
        cdr_staging_take(&job->staging, cdr_cell_at(to, i));
    if (!type->owned && to->count > 0)
        cdr_move(to->values, from->values, (size_t)to->count * type->desc.size);
    cdr_cell_accept(to);
}

cadre_status cdr_mirror(cdr_store *to, const cdr_store *from, const cdr_mirror_history *history,
    cadre_error *error)
{
    const cdr_model *const model = to->model;
    mirror_job job = {.to = to,
        .from = from,
        .history = history,
        .staging = {.arena = {.allocator = &to->allocator}},
        .error = error};
    const cadre_status status = mirror_prepare(&job);
    cdr_new_keys_finish(&job.new_keys, &to->allocator, status != CADRE_OK);
    for (uint32_t i = 0; status == CADRE_OK && i < model->archetype_count; i++) {
        const mirror_tables tables = mirror_tables_at(&job, i);
        mirror_commit_table(&job, &tables);
    }
    for (uint32_t i = 0; status == CADRE_OK && i < model->cell_count; i++) {
        if (!model->cells[i].transient)
            mirror_commit_cell(&job, &to->cells[i], &from->cells[i]);
    }
    for (uint32_t i = 0; job.spares && i < model->archetype_count; i++)
        cdr_identities_free(&job.spares[i], &to->allocator);
    CDR_DELETE(&to->allocator, job.spares, model->archetype_count);
    cdr_staging_free(&job.staging);
    return status;
}
