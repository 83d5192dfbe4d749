/* A schema is the programmer's, but these declarations come from a file. A few bytes of one can
 * declare a type of gigabytes, or one with billions of paths to references. So what declarations
 * cost is paid from allowances that follow the size of the save, before it is allocated. */
#include "load/open.h"

#include "base/names.h"
#include "schema/build.h"
#include "store/table.h"
#include "types/saved_bytes.h"

/* An allowance is OPEN_FREE_BYTES, and OPEN_BYTES_PER_BYTE for each byte of the save. A value
 * takes at most 8 times its saved size in a column, so columns that are well filled always fit. */
#define OPEN_FREE_BYTES (UINT64_C(16) << 20)
#define OPEN_BYTES_PER_BYTE 32U

/* Roughly what a link takes, with the state of its reverse index. */
#define OPEN_LINK_BYTES 256U

/* What the links of a type take. Both are capped, far above any allowance, so as not to overflow.
 */
typedef struct open_weight {
    uint64_t paths; /* to references and to the parts that hold them; each is spelt out */
    uint64_t bytes;
} open_weight;

typedef struct open_job {
    cdr_image *image;
    cdr_model_builder *builder;
    open_weight *weights; /* by the image's types */
    uint64_t for_columns; /* what is left for dense columns; the rest are held sparse */
    uint64_t for_model;   /* what is left for links and defaults; beyond it a save is refused */
} open_job;

#define OPEN_CORRUPT(job, ...) CDR_FAIL((job)->builder->error, CADRE_ERROR_CORRUPT, __VA_ARGS__)

static size_t open_type_index(const cdr_image *image, const cadre_type *type)
{
    return (size_t)(cdr_type_of(type) - image->types);
}

static void open_weigh_part(const open_job *job, open_weight *weight, const cadre_type *part,
    size_t name_length)
{
    const open_weight inner = job->weights[open_type_index(job->image, part)];
    /* Each path inside grows by the name and by up to two steps. Any part costs a look. */
    const uint64_t longer = (uint64_t)name_length + 1 + 2 * sizeof(cdr_link_step);
    weight->paths = CDR_MIN(weight->paths + inner.paths, UINT64_C(1) << 30);
    weight->bytes =
        CDR_MIN(weight->bytes + inner.bytes + inner.paths * longer + 1, UINT64_C(1) << 60);
}

static cadre_status open_types(open_job *job, cadre_save_info *info)
{
    const cdr_image *const image = job->image;
    cdr_arena *const arena = job->builder->arena;
    const cadre_type **const types = CDR_ARENA_NEW(arena, const cadre_type *, image->type_count);
    uint32_t *const bytes = CDR_ARENA_NEW(arena, uint32_t, image->type_count);
    job->weights = CDR_ARENA_NEW(arena, open_weight, image->type_count);
    if (!types || !bytes || !job->weights)
        return CDR_MODEL_NO_MEMORY(job->builder);
    for (uint32_t i = 0; i < image->type_count; i++) {
        const cadre_type *const type = types[i] = &image->types[i].desc;
        bytes[i] = image->types[i].saved_size;
        if (type->size == 0)
            return CDR_FAIL(job->builder->error, CADRE_ERROR_LIMIT,
                "the type %.200s takes 4 GiB or more in memory", type->name);
        if (!image->types[i].references)
            continue;
        const uint64_t links =
            cdr_kind_of(type)->strong ? CDR_MAX(image->types[i].member_count, 1U) : 0;
        job->weights[i] = (open_weight){1, links * OPEN_LINK_BYTES};
        if (type->element)
            open_weigh_part(job, &job->weights[i], type->element, 0);
        for (uint32_t j = 0; j < type->field_count; j++)
            open_weigh_part(job, &job->weights[i], type->fields[j].type,
                strlen(type->fields[j].name));
    }
    info->types = types;
    info->type_bytes = bytes;
    info->type_count = image->type_count;
    return CADRE_OK;
}

/* Pays for the links of one more holder of a type, and for `more` bytes. */
static cadre_status open_pay(open_job *job, const cdr_type *type, uint64_t more)
{
    const uint64_t bytes = job->weights[type - job->image->types].bytes + more;
    if (bytes > job->for_model)
        return CDR_FAIL(job->builder->error, CADRE_ERROR_LIMIT,
            "the type %.200s would take memory out of all proportion to the save", type->desc.name);
    job->for_model -= bytes;
    return CADRE_OK;
}

/* A save does not say which components are sparse, but the forms of their sets mostly do. Where
 * they do not, either way saves as the same bytes. */
static bool open_was_sparse(const cdr_image_component *saved)
{
    if (!saved->type || saved->required || saved->column_count == 0)
        return false;
    const cdr_slot_set *const rows = &saved->columns[0].rows;
    return rows->form == CDR_SET_PAGED &&
           (saved->isotope || !cdr_save_lists_dense(rows->count, rows->end));
}

/* Pays for a row for every slot in each of the component's columns, if that can be afforded. */
static bool open_pay_dense(open_job *job, const cdr_image_table *table,
    const cdr_image_component *saved)
{
    /* A table is whole blocks, and at least two once it has grown. */
    const uint64_t slots = (uint64_t)table->live.end + 2 * (uint64_t)CDR_BLOCK_SLOTS;
    const uint64_t each = slots * (saved->type ? saved->type->desc.size : 0) + slots / 8;
    if (saved->column_count != 0 && each > job->for_columns / saved->column_count)
        return false;
    job->for_columns -= each * saved->column_count;
    return true;
}

static cadre_status open_component(open_job *job, cdr_archetype_model *archetype,
    const cdr_image_table *table, const cdr_image_component *saved)
{
    cdr_model *const model = job->builder->model;
    const bool hidden = cdr_image_is_hidden(saved);
    if (hidden != (saved > table->deleting) || (hidden && (saved->required || saved->isotope)))
        return OPEN_CORRUPT(job, "the component %.200s.%.200s is out of place", table->name,
            saved->name);
    if (saved->type)
        CDR_TRY(open_pay(job, saved->type,
            saved->kind == CADRE_COMPONENT_DEFAULT_ISOTOPE ? saved->type->desc.size : 0));

    const bool was_sparse = open_was_sparse(saved);
    /* Of the deletion rules, a save keeps only whether a required reference may be null. */
    const bool nullable = saved->type && saved->required && !saved->isotope && !saved->never_null &&
                          cdr_kind_of(&saved->type->desc)->strong;
    const cadre_component_desc desc = {.name = saved->name,
        .type = saved->type ? &saved->type->desc : NULL,
        .kind = saved->kind,
        .on_delete = nullable ? CADRE_CLEAR : CADRE_INHERIT,
        .sparse = saved != table->deleting && (was_sparse || !open_pay_dense(job, table, saved)),
        .owns = saved->owns && !hidden};
    /* Without trackers, nothing tells one hidden role from the other. */
    const cdr_role role = saved == table->deleting ? CDR_ROLE_DELETING
                          : hidden                 ? CDR_ROLE_SHADOW
                                                   : CDR_ROLE_USER;
    const uint32_t index = model->component_count;
    cdr_model_place(model, archetype, &desc, role);
    model->components[index].saved_dense = !was_sparse;
    for (uint32_t i = 0; i < saved->column_count; i++)
        model->components[index].saved_bytes += saved->columns[i].values.size;
    return CADRE_OK;
}

static cadre_status open_archetypes(open_job *job)
{
    const cdr_image *const image = job->image;
    cdr_model_builder *const builder = job->builder;
    size_t components = 0;
    for (uint32_t i = 0; i < image->table_count; i++)
        components += image->tables[i].component_count;
    CDR_TRY(cdr_model_make_room(builder, image->table_count, components));

    for (uint32_t i = 0; i < image->table_count; i++) {
        const cdr_image_table *const table = &image->tables[i];
        cdr_archetype_model *const archetype =
            cdr_model_begin_archetype(builder, i, table->name, (cadre_archetype_options){0});
        /* `declared_count` stays 0, as a save does not tell extensions apart. */
        archetype->user_count = (uint32_t)(table->deleting - table->components);
        if (archetype->user_count > CADRE_MAX_COMPONENTS)
            return OPEN_CORRUPT(job, "the archetype %.200s has more than %d components",
                table->name, CADRE_MAX_COMPONENTS);
        for (uint32_t j = 0; j < table->component_count; j++)
            CDR_TRY(open_component(job, archetype, table, &table->components[j]));
        if (cdr_model_check_id(builder, archetype) != CADRE_OK)
            return builder->error->status = CADRE_ERROR_CORRUPT;
    }
    return cdr_model_link(builder);
}

static bool open_index_queues(const cdr_image *image, cdr_arena *arena, cdr_name_index *queues)
{
    for (uint32_t i = 0; i < image->cell_count; i++) {
        if (image->cells[i].kind == CDR_CELL_EVENTS &&
            !cdr_name_index_add(queues, arena, 0, cdr_name_of(image->cells[i].name), i))
            return false;
    }
    return true;
}

/* The library reads its own cells without looking at their types. */
static bool open_cell_is_possible(const cdr_model *model, const cdr_cell_model *cell)
{
    const cadre_type *const type = &cell->type->desc;
    if (cell->kind == CDR_CELL_CURSOR)
        return type->kind == CADRE_TYPE_UINT && type->size == sizeof(uint32_t) &&
               cell->queue != CDR_NONE;
    if (cell->kind == CDR_CELL_GLOBAL)
        return model->global_count == model->cell_count;
    return cell->kind != CDR_CELL_DISABLED || type->kind == CADRE_TYPE_BOOL;
}

static cadre_status open_cells(open_job *job, cadre_save_info *info)
{
    const cdr_image *const image = job->image;
    cdr_model *const model = job->builder->model;
    size_t *const bytes = CDR_ARENA_NEW(job->builder->arena, size_t, image->cell_count);
    cdr_name_index queues = {0};
    if (!bytes || !open_index_queues(image, job->builder->arena, &queues))
        return CDR_MODEL_NO_MEMORY(job->builder);
    info->cell_bytes = bytes;
    for (uint32_t i = 0; i < image->cell_count; i++) {
        const cdr_image_cell *const saved = &image->cells[i];
        cdr_cell_model cell = {.kind = saved->kind, .name = saved->name, .type = saved->type};
        /* A cursor is called "EVENT@SYSTEM". */
        if (cell.kind == CDR_CELL_CURSOR)
            cell.queue =
                cdr_name_index_find(&queues, 0, (cdr_name){cell.name, strcspn(cell.name, "@")});
        if (!open_cell_is_possible(model, &cell))
            return OPEN_CORRUPT(job, "the %s '%.200s' is out of place, or has an impossible type",
                cdr_cell_kind_name(cell.kind), cell.name);
        CDR_TRY(open_pay(job, cell.type, 0));
        uint32_t index;
        CDR_TRY(cdr_model_add_cell(job->builder, cell, &index));
        model->global_count += cell.kind == CDR_CELL_GLOBAL;
        bytes[index] = saved->values.size;
    }
    return CADRE_OK;
}

static cadre_status open_build(cdr_model_builder *builder, const void *context)
{
    open_job job = *(const open_job *)context;
    cdr_image *const image = job.image;
    job.builder = builder;
    job.for_columns = job.for_model = OPEN_FREE_BYTES + (uint64_t)image->size * OPEN_BYTES_PER_BYTE;

    /* The model's arena is still empty, and becomes the one that has the names and the types. */
    CDR_ASSERT(!builder->arena->page);
    *builder->arena = (cdr_arena){builder->arena->allocator, image->arena.page, image->arena.used};
    image->arena = (cdr_arena){.allocator = image->arena.allocator};

    cadre_save_info *const info = CDR_ARENA_NEW(builder->arena, cadre_save_info, 1);
    if (!info)
        return CDR_MODEL_NO_MEMORY(builder);
    *info = (cadre_save_info){
        .version = image->version, .size = image->size, .checksum = image->checksum};
    builder->model->save = info;
    CDR_TRY(open_types(&job, info));
    CDR_TRY(open_archetypes(&job));
    return open_cells(&job, info);
}

cadre_status cdr_model_of_image(cdr_image *image, cdr_model **model, cadre_error *error)
{
    const cadre_status status = cdr_model_assemble(image->arena.allocator, open_build,
        &(open_job){.image = image}, model, error);
    /* A reference into an archetype that the save lacks is no mistake of the caller's. */
    if (status == CADRE_ERROR_UNKNOWN)
        return error->status = CADRE_ERROR_CORRUPT;
    return status;
}

/* The fit of a type to itself. It shares those of its parts, where cdr_fit_create would make one
 * for each path, and those can be exponentially many. False without memory. */
static bool open_fit(cdr_loader *loader, cdr_fit *fits, uint32_t index)
{
    const cdr_image *const image = loader->image;
    const cdr_type *const type = &image->types[index];
    const cadre_type *const desc = &type->desc;
    cdr_fit *const fit = &fits[index];
    *fit = (cdr_fit){.kind = CDR_FIT_COPY, .from = type, .to = type, .path = desc->name};
    if (type->verbatim)
        return true;
    if (desc->element) {
        fit->kind = CDR_FIT_LIST;
        fit->inner = &fits[open_type_index(image, desc->element)];
        return true;
    }
    if (desc->field_count == 0) {
        CDR_ASSERT(desc->kind == CADRE_TYPE_STRING || cdr_is_saved_bytes(desc));
        fit->kind = CDR_FIT_STRING;
        return true;
    }
    cdr_fit_step *const steps = CDR_ARENA_NEW(&loader->arena, cdr_fit_step, desc->field_count);
    for (uint32_t i = 0; steps && i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        const cdr_type *const part = cdr_type_of(field->type);
        steps[i] = (cdr_fit_step){.kind = part->packed ? CDR_FIELD_BYTES : CDR_FIELD_DECODE,
            .offset = field->offset,
            .count = cdr_field_length(field) * (part->packed ? part->saved_size : 1),
            .fit = &fits[open_type_index(image, field->type)],
            .to = part};
    }
    fit->kind = CDR_FIT_STRUCT;
    fit->steps = steps;
    fit->step_count = desc->field_count;
    return steps != NULL;
}

/* What cdr_load_map does, where each thing comes from the one in the same place. */
static cadre_status open_map(cdr_loader *loader)
{
    const cdr_image *const image = loader->image;
    const cdr_model *const model = loader->store->model;
    loader->components =
        CDR_ARENA_NEW(&loader->arena, cdr_component_source, model->component_count);
    loader->cells = CDR_ARENA_NEW(&loader->arena, cdr_cell_source, model->cell_count);
    cdr_fit *const fits = CDR_ARENA_NEW(&loader->arena, cdr_fit, image->type_count);
    bool whole = loader->components && loader->cells && fits;
    for (uint32_t i = 0; whole && i < image->type_count; i++)
        whole = open_fit(loader, fits, i);
    if (!whole)
        return CDR_NO_MEMORY(loader->error, "loading");

    cdr_pairing *const archetypes = &loader->mapper.archetypes;
    CDR_TRY(cdr_pairing_create(&loader->mapper, image->table_count, 0, archetypes));
    uint32_t index = 0;
    for (uint32_t i = 0; i < image->table_count; i++) {
        archetypes->wanted[i].partner = i;
        for (uint32_t j = 0; j < image->tables[i].component_count; j++, index++) {
            const cdr_image_component *const saved = &image->tables[i].components[j];
            loader->components[index].saved = saved;
            loader->components[index].fit = saved->type ? &fits[saved->type - image->types] : NULL;
            if (saved->isotope)
                CDR_TRY(cdr_load_map_keys(loader, index));
        }
    }
    for (uint32_t i = 0; i < image->cell_count; i++) {
        loader->cells[i].saved = &image->cells[i];
        loader->cells[i].fit = &fits[image->cells[i].type - image->types];
    }
    return CADRE_OK;
}

static cadre_status open_fill(cdr_loader *loader)
{
    cdr_store *const store = loader->store;
    CDR_TRY(open_map(loader));
    CDR_TRY(cdr_load_fill(loader));
    CDR_TRY(cdr_load_check(loader));
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        uint64_t *const holes = cdr_table_new_holes(&store->allocator, store->tables[i].capacity);
        if (!holes)
            return CDR_NO_MEMORY(loader->error, "loading");
        cdr_table_replaced(&store->tables[i], holes);
    }
    for (uint32_t i = 0; i < store->model->cell_count; i++)
        cdr_cell_accept(&store->cells[i]);
    return CADRE_OK;
}

cadre_status cdr_load_opened(cdr_store *store, const cdr_image *image, cadre_error *error)
{
    static const cadre_load_options plain = {0};
    /* There is no state to keep, so the store is its own staging one. */
    cdr_loader loader = {.store = store, .staged = store, .image = image, .error = error};
    loader.arena.allocator = &store->allocator;
    loader.mapper = (cdr_mapper){
        .arena = &loader.arena, .options = &plain, .error = error, .model = store->model};
    const cadre_status status = open_fill(&loader);
    CDR_ARRAY_FREE(&store->allocator, &loader.given);
    cdr_arena_free(&loader.arena);
    return status;
}
