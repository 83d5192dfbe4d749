/* Filling the staging store.
 *
 * A table has no live slot until every required column is full, so that dropping the store
 * never meets a value that was not made. Until then, the job lists the required values made. */
#include "load/load.h"
#include "store/component.h"
#include "store/ids.h"
#include "types/value.h"

/* The values of a required column in `rows`, below `stop`. */
typedef struct fill_progress {
    const cdr_column *column;
    const cdr_type *type;
    cdr_slot_set rows;
    uint32_t stop;
} fill_progress;

typedef struct fill_job {
    cdr_loader *loader;
    cdr_table *table;
    cdr_slot_set live;
    CDR_ARRAY(fill_progress) made;
} fill_job;

static cdr_component_source *fill_source(const fill_job *job, const cdr_component *component)
{
    return &job->loader->components[component->model->index];
}

/* Starts a record of progress, which is good until the next one; NULL without memory. */
static fill_progress *fill_begin(fill_job *job, const cdr_component *component,
    const cdr_column *column, cdr_slot_set rows)
{
    const fill_progress progress = {column, component->model->type, rows, 0};
    if (!CDR_PUSH(&job->loader->store->allocator, &job->made, progress))
        return NULL;
    return &job->made.items[job->made.count - 1];
}

static void fill_drop_made(const fill_job *job)
{
    for (uint32_t i = 0; i < job->made.count; i++) {
        const fill_progress *const made = &job->made.items[i];
        cdr_set_walk walk = cdr_set_start(&made->rows);
        while (made->type->owned && cdr_set_next(&walk) && walk.first < made->stop)
            cdr_value_drop(made->type, cdr_column_at(made->column, walk.first),
                CDR_MIN(walk.count, made->stop - walk.first));
    }
}

/* Makes a dense, empty column have the rows of a set. */
static void fill_presence(cdr_column *column, const cdr_slot_set *rows)
{
    const uint64_t now = cdr_clock_now(column->shape.clock);
    const uint32_t blocks = (rows->end + CDR_BLOCK_SLOTS - 1) >> CDR_BLOCK_SHIFT;
    if (cdr_set_is_bitmap(rows))
        memcpy(column->head.present, rows->bytes, cdr_word_count(rows->end) * 8);
    else
        cdr_set_spread(rows, column->head.present);
    cdr_stamps_mark_range(&column->presence, 0, blocks, now);
    cdr_stamps_mark_range(&column->writes, 0, blocks, now);
}

cadre_status cdr_load_fill_row(cdr_decoder *decoder, const cdr_fit *fit, cdr_column *column,
    uint32_t slot)
{
    void *const value = cdr_column_insert(column, slot);
    if (!value && column->sparse)
        return CDR_NO_MEMORY(decoder->error, "loading");
    const cadre_status status = fit ? cdr_decode(decoder, fit, value, 1, NULL) : CADRE_OK;
    if (status != CADRE_OK)
        cdr_column_erase(column, slot);
    return status;
}

static cadre_status fill_one_by_one(cdr_decoder *decoder, const cdr_fit *fit, cdr_column *column,
    const cdr_slot_set *rows)
{
    for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);) {
        for (uint32_t slot = walk.first; slot - walk.first < walk.count; slot++)
            CDR_TRY(cdr_load_fill_row(decoder, fit, column, slot));
    }
    return CADRE_OK;
}

/* The default of an isotope, which is plain bytes; NULL where that is zero. A zero default is not
 * copied, since its type may have a drop hook and no copy hook. */
static const void *fill_computed_default(const cdr_component *component)
{
    return component->model->initializer ? component->model->fallback : NULL;
}

static cadre_status fill_saved(fill_job *job, const cdr_component *component, cdr_column *column,
    const cdr_image_column *saved)
{
    const cdr_fit *const fit = fill_source(job, component)->fit;
    cdr_decoder decoder =
        cdr_decoder_start(saved->values, &job->loader->store->allocator, job->loader->error);
    if (column->shape.required) {
        fill_progress *const progress = fill_begin(job, component, column, saved->rows);
        if (!progress)
            return CDR_NO_MEMORY(decoder.error, "loading");
        /* A bitmap is the fastest form to go by, here and below. */
        return cdr_decode_rows(&decoder, fit, column->head.values,
            saved->rows.count == job->live.count ? &job->live : &saved->rows,
            fill_computed_default(component), &progress->stop);
    }
    /* An optional value is dropped with the store once it is present, so one that owns something
     * becomes present only as it is made. A few rows are cheaper that way too. */
    if (column->sparse || cdr_save_lists_dense(saved->rows.count, saved->rows.end) ||
        (fit && fit->to->owned))
        return fill_one_by_one(&decoder, fit, column, &saved->rows);
    fill_presence(column, &saved->rows);
    const cdr_slot_set rows = {(const unsigned char *)column->head.present, saved->rows.end,
        saved->rows.count, CDR_SET_BITMAP};
    uint32_t stop;
    return fit ? cdr_decode_rows(&decoder, fit, column->head.values, &rows, NULL, &stop) : CADRE_OK;
}

/* The live slots outside `saved`; its bytes are NULL without memory. */
static cdr_slot_set fill_missing_rows(const fill_job *job, const cdr_image_column *saved)
{
    if (!saved)
        return job->live;
    const size_t words = cdr_word_count(job->live.end);
    uint64_t *const bits = CDR_ARENA_NEW(&job->loader->arena, uint64_t, words);
    if (bits) {
        memcpy(bits, job->live.bytes, words * 8);
        for (cdr_set_walk walk = cdr_set_start(&saved->rows); cdr_set_next(&walk);) {
            for (uint32_t i = 0; i < walk.count; i++)
                cdr_bits_clear(bits, walk.first + i);
        }
    }
    return (cdr_slot_set){(const unsigned char *)bits, job->live.end,
        job->live.count - saved->rows.count, CDR_SET_BITMAP};
}

/* Gives a required column's default to the live slots for which nothing was saved. */
static cadre_status fill_defaults(fill_job *job, const cdr_component *component, cdr_column *column,
    const cdr_image_column *saved)
{
    if (job->live.count == (saved ? saved->rows.count : 0))
        return CADRE_OK;
    const cdr_type *const type = component->model->type;
    const void *const shared = fill_computed_default(component);
    const cdr_slot_set rows = fill_missing_rows(job, saved);
    fill_progress *const progress = rows.bytes ? fill_begin(job, component, column, rows) : NULL;
    if (!progress)
        return CDR_NO_MEMORY(job->loader->error, "loading");
    for (cdr_set_walk walk = cdr_set_start(&rows); cdr_set_next(&walk);) {
        memset(cdr_column_at(column, walk.first), 0, (size_t)walk.count * type->desc.size);
        for (uint32_t slot = walk.first; slot - walk.first < walk.count; slot++) {
            if (shared)
                memcpy(cdr_column_at(column, slot), shared, type->desc.size);
            else if (component->model->initializer)
                cdr_component_initialize(component, slot, cdr_column_at(column, slot));
            progress->stop = slot + 1;
        }
    }
    return CADRE_OK;
}

static cadre_status fill_isotope(fill_job *job, cdr_component *component)
{
    const cdr_component_source *const source = fill_source(job, component);
    for (uint32_t i = 0; i < source->column_count; i++) {
        const cdr_keyed_column *const keyed = &source->columns[i];
        cdr_column *column;
        CDR_TRY(cdr_isotope_ensure(component, keyed->key, &column, job->loader->error));
        if (keyed->saved)
            CDR_TRY(fill_saved(job, component, column, keyed->saved));
        if (component->model->required)
            CDR_TRY(fill_defaults(job, component, column, keyed->saved));
    }
    return CADRE_OK;
}

static cadre_status fill_required_defaults(fill_job *job, const cdr_component *component)
{
    if (!component->model->required || component->model->isotope)
        return CADRE_OK;
    const cdr_image_component *const saved = fill_source(job, component)->saved;
    return fill_defaults(job, component, component->column, saved ? saved->columns : NULL);
}

/* Where the ids were not saved as such, the values that they take over count as given. */
static void fill_ids(const fill_job *job)
{
    const uint32_t index = job->table->model->id_component;
    const cdr_image_component *const saved = job->loader->components[index].saved;
    if (saved && saved->kind == CADRE_COMPONENT_ID)
        return;
    cadre_id *const ids = cdr_table_ids(job->table);
    for (cdr_set_walk walk = cdr_set_start(&job->live);
         job->live.count != 0 && cdr_set_next(&walk);) {
        for (uint32_t slot = walk.first; slot - walk.first < walk.count; slot++)
            cdr_pass_id(job->table, ids[slot]);
    }
    for (cdr_set_walk walk = cdr_set_start(&job->live);
         job->live.count != 0 && cdr_set_next(&walk);) {
        for (uint32_t slot = walk.first; slot - walk.first < walk.count; slot++)
            ids[slot] = ids[slot] != 0 ? ids[slot] : cdr_next_id(job->table);
    }
}

static cadre_status fill_components(fill_job *job)
{
    const cdr_archetype_model *const model = job->table->model;
    for (uint32_t i = 0; i < model->component_count; i++) {
        cdr_component *const component = &job->table->components[i];
        const cdr_image_component *const saved = fill_source(job, component)->saved;
        if (component->model->isotope)
            CDR_TRY(fill_isotope(job, component));
        else if (saved)
            CDR_TRY(fill_saved(job, component, component->column, saved->columns));
        if (!component->model->initializer)
            CDR_TRY(fill_required_defaults(job, component));
    }
    if (job->table->ids)
        fill_ids(job);
    /* An initializer reads other components, so these come last, in the order that the model found.
     */
    for (uint32_t i = 0; i < model->initialized_count; i++)
        CDR_TRY(fill_required_defaults(job, &job->table->components[model->initialized[i]]));
    return CADRE_OK;
}

static void *fill_new_array(const cadre_allocator *allocator, uint32_t count, size_t size)
{
    return count != 0 ? cdr_allocate(allocator, cdr_bytes(count, size), CDR_ALIGNMENT) : NULL;
}

static cadre_status fill_identities(cdr_table *table, const cdr_image_table *saved,
    cadre_error *error)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    cdr_identities *const identities = &table->identities;
    *identities = (cdr_identities){
        .id_base = saved->id_base, .floor = saved->floor, .top = saved->top, .span = saved->span};
    identities->generations = fill_new_array(allocator, saved->generation_count, sizeof(uint32_t));
    identities->generation_count = identities->generations ? saved->generation_count : 0;
    identities->kept = fill_new_array(allocator, saved->kept_count, sizeof(cadre_weak));
    identities->kept_count = identities->kept ? saved->kept_count : 0;
    if (identities->generation_count != saved->generation_count ||
        identities->kept_count != saved->kept_count)
        return CDR_NO_MEMORY(error, "loading");

    cdr_image_spread_identities(saved, identities->generations, identities->kept);
    if (!cdr_identities_valid(identities, table->live->head.present, table->end))
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the saved weak identities of %s are impossible", table->model->name);
    return cdr_identities_index(identities, allocator, error);
}

static cadre_status fill_table(cdr_loader *loader, uint32_t archetype)
{
    static const unsigned char no_slots[8] = {0};
    const cdr_image_table *const saved = cdr_load_table_source(loader, archetype);
    cdr_table *const table = &loader->staged->tables[archetype];
    fill_job job = {.loader = loader, .table = table};
    job.live = saved ? saved->live : (cdr_slot_set){.bytes = no_slots, .end = 1};
    CDR_TRY(cdr_table_grow(table, job.live.end, loader->error));
    table->end = job.live.end;

    const cadre_status status = fill_components(&job);
    if (status != CADRE_OK) {
        cdr_loans_recall(loader->mapper.loans, 0);
        fill_drop_made(&job);
    }
    CDR_ARRAY_FREE(&loader->store->allocator, &job.made);
    CDR_TRY(status);

    fill_presence(table->live, &job.live);
    cdr_table_recount(table);
    return saved ? fill_identities(table, saved, loader->error) : CADRE_OK;
}

cadre_status cdr_load_fill_cell(cdr_loader *loader, cdr_cell *cell, const cdr_cell_source *source)
{
    const cadre_allocator *const allocator = &loader->store->allocator;
    const cdr_type *const type = cell->model->type;
    const uint32_t count = source->saved->count;
    cdr_decoder decoder = cdr_decoder_start(source->saved->values, allocator, loader->error);
    if (cdr_cell_is_queue(cell->model)) {
        if (count == 0)
            return CADRE_OK;
        if (!cdr_cell_reserve(cell, allocator, count))
            return CDR_NO_MEMORY(loader->error, "loading");
        CDR_TRY(cdr_decode(&decoder, source->fit, cell->values, count, NULL));
        cell->count = count;
        return CADRE_OK;
    }
    void *const value = cdr_arena_allocate(&loader->arena, type->desc.size, type->desc.alignment);
    if (!value)
        return CDR_NO_MEMORY(loader->error, "loading");
    const uint32_t settled = loader->mapper.loans ? loader->mapper.loans->count : 0;
    CDR_TRY(cdr_decode(&decoder, source->fit, value, 1, cell->model->initial));
    cdr_value_drop(type, cell->values, cell->count);
    cell->count = 1;
    memcpy(cell->values, value, type->desc.size);
    cdr_loans_follow(loader->mapper.loans, settled, value, cell->values, type->desc.size);
    return CADRE_OK;
}

cadre_status cdr_load_fill(cdr_loader *loader)
{
    const cdr_model *const model = loader->store->model;
    const uint32_t count = model->made_ids; /* first, since a table may have to make ids */
    if (count != CDR_NONE && loader->cells[count].saved)
        CDR_TRY(cdr_load_fill_cell(loader, &loader->staged->cells[count], &loader->cells[count]));
    for (uint32_t i = 0; i < model->archetype_count; i++)
        CDR_TRY(fill_table(loader, i));
    for (uint32_t i = 0; i < model->cell_count; i++) {
        if (loader->cells[i].saved && i != count)
            CDR_TRY(cdr_load_fill_cell(loader, &loader->staged->cells[i], &loader->cells[i]));
    }
    return CADRE_OK;
}
