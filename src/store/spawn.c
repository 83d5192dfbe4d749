/* A short way for a plain prefab in tables with room, where nothing can fail, and a general one.
 * That places values in slots that are still free, as creation does, and takes the slots last.
 *
 * A prefab refers only to its own parts, so neither way has a reference to check. */
#include "store/spawn.h"

#include "store/component.h"
#include "store/owners.h"
#include "types/value.h"

/* The most parts whose slots are listed on the stack. */
#define SPAWN_STACK_PARTS 256U

typedef struct spawn_job {
    cdr_store *store;
    const cdr_prefab *prefab;
    uint32_t *slots; /* by part */
} spawn_job;

static cadre_weak spawn_weak(void *context, const char *archetype, cadre_weak weak)
{
    (void)archetype;
    const spawn_job *const job = context;
    if (weak.id == 0)
        return weak;
    const cdr_table *const table =
        &job->store->tables[cdr_prefab_archetype_of(job->prefab, weak.id - 1)];
    return cdr_identity_of(&table->identities, job->slots[weak.id - 1]);
}

static CDR_NOINLINE void spawn_map_weaks(spawn_job job, const cdr_prefab_row *row, void *value)
{
    cdr_value_map_weaks(job.store->model->components[row->component].type, value,
        (cdr_weak_map){spawn_weak, &job});
}

static inline bool spawn_has_room(const cdr_store *store, const cdr_prefab *prefab)
{
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        const cdr_table *const table = &store->tables[prefab->groups[i].archetype];
        const cadre_archetype_options *const options = &table->model->options;
        const uint32_t highest =
            (options->append_only ? table->end - 1 : table->live_count) + prefab->groups[i].count;
        if (CDR_UNLIKELY(highest >= table->rows || highest > options->max_slots ||
                         table->quarantine.rounds != 0))
            return false;
    }
    return true;
}

static CDR_NOINLINE void spawn_adopt(spawn_job job)
{
    const uint32_t *slots = job.slots;
    for (uint32_t i = 0; i < job.prefab->group_count; i++) {
        const cdr_prefab_group group = job.prefab->groups[i];
        const cdr_table *const table = &job.store->tables[group.archetype];
        for (uint32_t j = 0; table->owning_count != 0 && j < group.count; j++)
            cdr_owners_adopt_entity(table, slots[j]);
        slots += group.count;
    }
}

static inline void spawn_plainly(const spawn_job job)
{
    const cdr_prefab *const prefab = job.prefab;
    uint32_t *next = job.slots;
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        cdr_table *const table = &job.store->tables[prefab->groups[i].archetype];
        for (const uint32_t *const end = next + prefab->groups[i].count; next != end; next++) {
            *next = cdr_table_first_free(table);
            cdr_table_occupy(table, *next);
        }
    }
    const cdr_component *const components = job.store->components;
    const unsigned char *const values = prefab->values;
    const cdr_prefab_patch *patch = prefab->patches;
    for (const cdr_prefab_row *row = prefab->rows, *end = row + prefab->row_count; row != end;
         row++) {
        cdr_column *const column = components[row->component].column;
        const uint32_t slot = job.slots[row->part];
        const size_t size = row->size;
        if (!column->shape.required) {
            cdr_bits_set(column->head.present, slot);
            cdr_column_stamp_row_presence(column, slot);
            if (size == 0)
                continue;
        }
        unsigned char *const place = (unsigned char *)column->head.values + slot * size;
        cdr_move(place, values + row->offset, size);
        for (const cdr_prefab_patch *const last = patch + row->patch_count; patch != last; patch++)
            memcpy(place + patch->offset, &job.slots[patch->target], sizeof(uint32_t));
        if (CDR_UNLIKELY(row->weaks))
            spawn_map_weaks(job, row, place);
    }
    if (job.store->ownership)
        spawn_adopt(job);
}

static cadre_status spawn_choose_slots(const spawn_job *job, cadre_error *error)
{
    uint32_t *next = job->slots;
    for (uint32_t i = 0; i < job->prefab->group_count; i++) {
        const cdr_prefab_group group = job->prefab->groups[i];
        cdr_table *const table = &job->store->tables[group.archetype];
        CDR_TRY(cdr_table_make_room(table, group.count, error));
        for (uint32_t j = 0, slot = 0; j < group.count; j++)
            *next++ = slot = cdr_table_next_free(table, slot + 1);
    }
    return CADRE_OK;
}

/* Makes the keys that the prefab has, and gives the parts the defaults of all that there are. */
static cadre_status spawn_claim_keys(const spawn_job *job, cdr_claims *claims, cadre_error *error)
{
    const cdr_prefab *const prefab = job->prefab;
    for (const cdr_prefab_row *row = prefab->rows; row < prefab->rows + prefab->row_count; row++) {
        cdr_component *const component = &job->store->components[row->component];
        cdr_column *column;
        if (!component->column)
            CDR_TRY(cdr_claims_add(claims, component, row->key, &column, error));
    }
    const uint32_t *slot = job->slots;
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        for (uint32_t j = 0; j < prefab->groups[i].count; j++)
            cdr_table_fill_defaults(&job->store->tables[prefab->groups[i].archetype], *slot++);
    }
    return CADRE_OK;
}

static void spawn_reference(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    const uint32_t *const slots = context;
    if (*slot != 0)
        *slot = slots[*slot - 1];
}

static cadre_status spawn_place(const spawn_job *job, const cdr_prefab_row *row, cadre_error *error)
{
    const cdr_component *const component = &job->store->components[row->component];
    const cdr_component_model *const model = component->model;
    cdr_column *const column = cdr_component_column(component, row->key);
    const uint32_t slot = job->slots[row->part];
    void *const place = cdr_column_insert(column, slot);
    if (!place)
        return CDR_NO_MEMORY(error, "adding a sparse component");
    if (!model->type)
        return CADRE_OK;
    const cadre_status status = cdr_value_copy(model->type, place,
        job->prefab->values + row->offset, &job->store->allocator, error);
    if (status != CADRE_OK) {
        if (!column->shape.required)
            cdr_column_erase(column, slot);
        return status;
    }
    (void)cdr_links_each(&model->links, place, spawn_reference, job->slots);
    if (row->weaks)
        spawn_map_weaks(*job, row, place);
    return CADRE_OK;
}

static void spawn_unplace(const spawn_job *job, const cdr_prefab_row *row)
{
    const cdr_component *const component = &job->store->components[row->component];
    cdr_column *const column = cdr_component_column(component, row->key);
    const uint32_t slot = job->slots[row->part];
    cdr_value_drop(component->model->type, cdr_column_at(column, slot), 1);
    if (!column->shape.required)
        cdr_column_erase(column, slot);
}

static cadre_status spawn_place_all(const spawn_job *job, cadre_error *error)
{
    const cdr_prefab_row *const rows = job->prefab->rows;
    for (uint32_t i = 0; i < job->prefab->row_count; i++) {
        const cadre_status status = spawn_place(job, &rows[i], error);
        if (status == CADRE_OK)
            continue;
        while (i > 0)
            spawn_unplace(job, &rows[--i]);
        return status;
    }
    return CADRE_OK;
}

static cadre_status spawn_in_steps(const spawn_job *job, cadre_error *error)
{
    if (!job->slots)
        return CDR_NO_MEMORY(error, "listing its entities");
    CDR_TRY(spawn_choose_slots(job, error));
    cdr_claims claims = {0};
    cadre_status status = spawn_claim_keys(job, &claims, error);
    if (status == CADRE_OK)
        status = spawn_place_all(job, error);
    cdr_claims_end(&claims, status != CADRE_OK);
    const uint32_t *slot = job->slots;
    for (uint32_t i = 0; status == CADRE_OK && i < job->prefab->group_count; i++) {
        for (uint32_t j = 0; j < job->prefab->groups[i].count; j++)
            cdr_table_occupy(&job->store->tables[job->prefab->groups[i].archetype], *slot++);
    }
    if (status == CADRE_OK && job->store->ownership)
        spawn_adopt(*job);
    return status;
}

/* The job's slots are those on the stack. */
static CDR_NOINLINE uint32_t spawn_generally(spawn_job job, cadre_error *error)
{
    const uint32_t count = job.prefab->part_count;
    if (count > SPAWN_STACK_PARTS)
        job.slots = CDR_NEW(&job.store->allocator, uint32_t, count);
    const cadre_status status = spawn_in_steps(&job, error);
    const uint32_t root = status == CADRE_OK ? job.slots[job.prefab->root] : 0;
    if (count > SPAWN_STACK_PARTS)
        CDR_DELETE(&job.store->allocator, job.slots, count);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot spawn the prefab '%s': ", job.prefab->name.name);
    return root;
}

uint32_t cdr_spawn(cdr_store *store, const cdr_prefab *prefab, cadre_error *error)
{
    uint32_t slots[SPAWN_STACK_PARTS];
    if (!prefab->plain || prefab->part_count > SPAWN_STACK_PARTS || !spawn_has_room(store, prefab))
        return spawn_generally((spawn_job){store, prefab, slots}, error);
    spawn_plainly((spawn_job){store, prefab, slots});
    return slots[prefab->root];
}
