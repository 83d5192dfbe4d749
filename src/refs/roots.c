/* A root is a cell over the host's memory, so checking, reaping and rearranging treat it as a
 * global. */
#include "refs/roots.h"

#include "refs/internal.h"
#include "refs/root_types.h"
#include "store/references.h"

/* The links of one type under one rule, which roots share. */
typedef struct cdr_root_shape {
    const cdr_type *type;
    cadre_rule rule;
    cdr_links links;
} cdr_root_shape;

typedef struct root_record {
    cdr_cell cell; /* first, since `refs->cells` points to it */
    cdr_cell_model model;
    cadre_rule rule;
    char name[CADRE_MAX_NAME + 1];
} root_record;

static cadre_status root_build_shape(cdr_refs *refs, cdr_root_shape *shape, cadre_error *error)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    const cdr_model *const model = refs->store->model;
    const char **const names = CDR_NEW(allocator, const char *, model->archetype_count);
    if (!names)
        return CDR_NO_MEMORY(error, "adding a root");
    for (uint32_t i = 0; i < model->archetype_count; i++)
        names[i] = model->archetypes[i].name;
    const cadre_status status = cdr_links_build(&shape->links, &refs->root_arena, shape->type,
        shape->rule, false, false, names, model->archetype_count, error);
    cdr_release(allocator, (void *)names, model->archetype_count * sizeof *names, CDR_ALIGNMENT);
    CDR_TRY(status);
    return cdr_links_refuse_owning(&shape->links, error);
}

static cadre_status root_find_shape(cdr_refs *refs, const cadre_root_desc *desc,
    cdr_root_shape *shape, cadre_error *error)
{
    shape->rule = desc->on_delete;
    CDR_TRY(cdr_type_intern(&refs->root_types, &refs->root_arena, desc->type, &shape->type, error));
    for (uint32_t i = 0; i < refs->root_shapes.count; i++) {
        const cdr_root_shape *const known = &refs->root_shapes.items[i];
        if (known->type == shape->type && known->rule == shape->rule) {
            *shape = *known;
            return CADRE_OK;
        }
    }
    CDR_TRY(root_build_shape(refs, shape, error));
    if (shape->links.count == 0)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "type %s holds no reference",
            desc->type->name);
    if (!CDR_PUSH(&refs->store->allocator, &refs->root_shapes, *shape))
        return CDR_NO_MEMORY(error, "adding a root");
    return CADRE_OK;
}

static bool root_overlaps(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return (uintptr_t)a - (uintptr_t)b < b_size || (uintptr_t)b - (uintptr_t)a < a_size;
}

/* Rearranging would rewrite twice a reference that the world reaches in two ways. */
static cadre_status root_check_place(const cdr_refs *refs, const void *values, size_t size,
    cadre_error *error)
{
    for (uint32_t i = 0; i < refs->cells.count; i++) {
        const cdr_cell *const cell = refs->cells.items[i];
        const size_t held = (size_t)cell->count * cell->model->type->desc.size;
        if (root_overlaps(values, size, cell->values, held))
            return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "it overlaps %s %s",
                i < refs->store_cells ? cdr_cell_kind_name(cell->model->kind) : "root",
                cell->model->name);
    }
    for (uint32_t i = 0; i < refs->holding.count; i++) {
        const cdr_component *const component = &refs->store->components[refs->holding.items[i]];
        for (uint32_t key = 0; key < component->columns.count; key++) {
            const cdr_column *const column = component->columns.items[key];
            if (root_overlaps(values, size, column->head.values, column->value_bytes))
                return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "it lies inside the column %s.%s",
                    component->table->model->name, component->model->desc.name);
        }
    }
    return CADRE_OK;
}

static void root_free(const cadre_allocator *allocator, cdr_cell *cell)
{
    root_record *const root = (root_record *)cell;
    CDR_DELETE(allocator, cell->before, (size_t)cell->count * cell->model->links.fixed);
    CDR_DELETE(allocator, root, 1);
}

static cadre_status root_insert(cdr_refs *refs, const cadre_root_desc *desc,
    const cdr_root_shape *shape, const char *name, cadre_error *error)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    root_record *const root = CDR_NEW(allocator, root_record, 1);
    if (!root)
        return CDR_NO_MEMORY(error, "adding a root");
    root->rule = shape->rule;
    memcpy(root->name, name, strlen(name) + 1);
    root->model = (cdr_cell_model){
        .kind = CDR_CELL_GLOBAL, .name = root->name, .type = shape->type, .links = shape->links};
    root->cell =
        (cdr_cell){.model = &root->model, .values = desc->values, .count = CDR_MAX(desc->count, 1)};
    if (shape->links.fixed != 0)
        root->cell.before =
            CDR_NEW(allocator, uint32_t, cdr_bytes(root->cell.count, shape->links.fixed));
    if ((shape->links.fixed != 0 && !root->cell.before) ||
        !CDR_PUSH(allocator, &refs->cells, &root->cell)) {
        root_free(allocator, &root->cell);
        return CDR_NO_MEMORY(error, "adding a root");
    }
    cdr_cell_accept(&root->cell);
    return CADRE_OK;
}

static cadre_status root_register(cdr_refs *refs, const cadre_root_desc *desc, const char *name,
    cadre_error *error)
{
    if (strlen(name) > CADRE_MAX_NAME)
        return CDR_FAIL(error, CADRE_ERROR_LIMIT, "its name is longer than %d bytes",
            CADRE_MAX_NAME);
    if ((unsigned)desc->on_delete > CADRE_CASCADE)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%d is not a rule", (int)desc->on_delete);
    cdr_root_shape shape;
    CDR_TRY(root_find_shape(refs, desc, &shape, error));

    const cadre_type *const type = &shape.type->desc;
    const uint32_t count = CDR_MAX(desc->count, 1);
    if ((uintptr_t)desc->values % type->alignment != 0)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "it is not aligned for %s", type->name);
    CDR_TRY(root_check_place(refs, desc->values, cdr_bytes(count, type->size), error));
    for (uint32_t i = 0; i < count; i++)
        CDR_TRY(cdr_check_references(refs->store, &shape.links,
            (const unsigned char *)desc->values + (size_t)i * type->size, name, NULL, error));
    return root_insert(refs, desc, &shape, name, error);
}

cadre_status cdr_root_add(cdr_refs *refs, const cadre_root_desc *desc, cadre_error *error)
{
    if (!desc || !desc->type || !desc->type->name || !desc->values)
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "a root needs a named type and an address");
    const char *const name = desc->name ? desc->name : desc->type->name;
    const cadre_status status = root_register(refs, desc, name, error);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot add root %.*s: ", CADRE_MAX_NAME, name);
    return status;
}

cadre_status cdr_root_remove(cdr_refs *refs, const void *values, cadre_error *error)
{
    cdr_cell **const cells = refs->cells.items;
    for (uint32_t i = refs->cells.count; i-- > refs->store_cells;) {
        if (cells[i]->values != values)
            continue;
        root_free(&refs->store->allocator, cells[i]);
        for (refs->cells.count--; i < refs->cells.count; i++)
            cells[i] = cells[i + 1];
        return CADRE_OK;
    }
    return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "no root was added at that address");
}

/* Roots of one shape are mostly added together, so `shape` is kept from the one `before`. */
static cadre_status root_inherit(cdr_refs *refs, const root_record *root, const root_record *before,
    const cdr_succession *succession, cdr_root_shape *shape, cadre_error *error)
{
    if (!before || before->model.type != root->model.type || before->rule != root->rule) {
        shape->rule = root->rule;
        CDR_TRY(cdr_root_type_successor(root->model.type, succession, &refs->root_arena,
            &shape->type, error));
        CDR_TRY(root_build_shape(refs, shape, error));
    }
    if (!cdr_root_traces_agree(root->model.type, shape->type, root->cell.values, root->cell.count))
        return CDR_FAIL(error, CADRE_ERROR_INCOMPATIBLE,
            "it hides references to a family whose members have moved; remove the root first");
    const cadre_root_desc desc = {.values = root->cell.values, .count = root->cell.count};
    return root_insert(refs, &desc, shape, root->name, error);
}

cadre_status cdr_roots_inherit(cdr_refs *refs, const cdr_refs *former,
    const cdr_succession *succession, cadre_error *error)
{
    cdr_root_shape shape = {0};
    const root_record *before = NULL;
    for (uint32_t i = former->store_cells; i < former->cells.count; i++) {
        const root_record *const root = (const root_record *)former->cells.items[i];
        const cadre_status status = root_inherit(refs, root, before, succession, &shape, error);
        if (status != CADRE_OK) {
            cdr_error_prefix(error, "root %s: ", root->name);
            return status;
        }
        before = root;
    }
    return CADRE_OK;
}

void cdr_roots_follow(const cdr_refs *refs, const cdr_refs *former,
    const cdr_succession *succession)
{
    for (uint32_t i = 0; i < former->cells.count - former->store_cells; i++) {
        const cdr_cell *const cell = refs->cells.items[refs->store_cells + i];
        cdr_root_values_follow(former->cells.items[former->store_cells + i]->model->type,
            cell->model->type, succession, cell->values, cell->count);
    }
}

void cdr_roots_destroy(cdr_refs *refs)
{
    const cadre_allocator *const allocator = &refs->store->allocator;
    while (refs->cells.count > refs->store_cells)
        root_free(allocator, refs->cells.items[--refs->cells.count]);
    CDR_ARRAY_FREE(allocator, &refs->root_shapes);
    CDR_ARRAY_FREE(allocator, &refs->root_types);
    cdr_arena_free(&refs->root_arena);
}
