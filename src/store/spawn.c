/* A prefab of plain bytes in tables with room cannot fail, so it takes its slots and moves its
 * rows. Any other first places its early rows in slots that are still free, as creation does, and
 * can undo that.
 *
 * A prefab refers only to its own parts, so there is no reference to check. */
#include "store/spawn.h"

#include "store/component.h"
#include "store/ids.h"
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

/* Whether so many more entities need nothing of cdr_table_make_room. */
static inline bool spawn_fits(const cdr_table *table, uint32_t count)
{
    const cadre_archetype_options *const options = &table->model->options;
    const uint64_t highest =
        (uint64_t)(options->append_only ? table->end - 1 : table->live_count) + count;
    return CDR_LIKELY(highest < table->rows && highest <= options->max_slots &&
                      table->quarantine.rounds == 0);
}

static inline bool spawn_has_room(const cdr_store *store, const cdr_prefab *prefab)
{
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        if (!spawn_fits(&store->tables[prefab->groups[i].archetype], prefab->groups[i].count))
            return false;
    }
    return true;
}

/* Where the table's tail allows, it does only what an inlined creation does. */
CDR_INLINE uint32_t spawn_take_slot(cdr_table *table, uint64_t now)
{
    const cadre_impl_tail *const tail = &table->tail;
    uint32_t slot = table->live_count + 1;
    if (slot <= tail->highest && slot >> CDR_BLOCK_SHIFT == tail->born_block &&
        tail->born_at == now) {
        table->live_count = slot;
        table->end = CDR_MAX(table->end, slot + 1);
        cdr_bits_set(table->live->head.present, slot);
    } else {
        slot = cdr_table_first_free(table);
        cdr_table_occupy(table, slot);
    }
    return slot;
}

static inline void spawn_take_slots(cdr_store *store, const cdr_prefab *prefab, uint32_t *slots)
{
    const uint64_t now = cdr_clock_now(&store->clock);
    for (const cdr_prefab_group *group = prefab->groups, *const end = group + prefab->group_count;
         group != end; group++) {
        cdr_table *const table = &store->tables[group->archetype];
        uint32_t left = group->count;
        do {
            *slots++ = spawn_take_slot(table, now);
        } while (--left != 0);
    }
}

static CDR_NOINLINE void spawn_stamp(cdr_column *column, uint32_t slot)
{
    cdr_column_stamp_row_presence(column, slot);
}

/* Taking the slot has done this for a required column. An open gate spares the stamps, as it does
 * for inlined code, except where rows that come are noted: there it says nothing of this one. */
CDR_INLINE void spawn_mark(cdr_column *column, uint32_t slot)
{
    if (column->shape.required)
        return;
    cdr_bits_set(column->head.present, slot);
    if (CDR_UNLIKELY(column->head.gate[slot >> CDR_BLOCK_SHIFT] !=
                         cdr_clock_now(column->head.clock) ||
                     column->shape.deep))
        spawn_stamp(column, slot);
}

CDR_INLINE void spawn_patch(const cdr_store *store, const cdr_prefab_row *row, uint32_t slot,
    const cdr_prefab_patch *patch, uint32_t target, void *place)
{
    memcpy(place, &target, sizeof target);
    if (patch->owned == CDR_NONE)
        return;
    const cdr_owning_row owner = cdr_owning_row_of(&store->components[row->component], 0, slot);
    cdr_owner_set((cdr_resident){&store->tables[patch->owned], target}, &owner);
}

/* Apart, so that the loop over the usual rows keeps all that it needs in registers. */
static CDR_NOINLINE void spawn_move_any(const spawn_job *job, const cdr_prefab_row *row,
    const cdr_prefab_patch *patches)
{
    cdr_column *const column = job->store->components[row->component].column;
    const uint32_t slot = job->slots[row->part];
    spawn_mark(column, slot);
    if (row->size == 0)
        return;
    unsigned char *const place = (unsigned char *)column->head.values + (size_t)slot * row->size;
    cdr_move(place, job->prefab->values + row->offset, row->size);
    for (const cdr_prefab_patch *patch = patches; patch != patches + row->patch_count; patch++)
        spawn_patch(job->store, row, slot, patch, job->slots[patch->target], place + patch->offset);
    if (CDR_UNLIKELY(row->weaks))
        spawn_map_weaks(*job, row, place);
}

CDR_INLINE void spawn_move(const cdr_column *column, size_t slot, const void *value, size_t size)
{
    memcpy((unsigned char *)column->head.values + slot * size, value, size);
}

static CDR_NOINLINE void spawn_move_rows(const spawn_job *job)
{
    const cdr_component *const components = job->store->components;
    const uint32_t *const slots = job->slots;
    const unsigned char *const values = job->prefab->values;
    const cdr_prefab_patch *patch = job->prefab->patches;
    for (const cdr_prefab_row *row = job->prefab->rows, *const end = row + job->prefab->row_count;
         row != end; row++) {
        cdr_column *const column = components[row->component].column;
        const uint32_t slot = slots[row->part];
        if (row->move == CDR_MOVE_4) {
            spawn_move(column, slot, values + row->offset, 4);
        } else if (row->move == CDR_MOVE_REFERENCE) {
            spawn_mark(column, slot);
            spawn_patch(job->store, row, slot, patch, slots[patch->target],
                (uint32_t *)column->head.values + slot);
            patch++;
        } else if (row->move == CDR_MOVE_12) {
            spawn_move(column, slot, values + row->offset, 12);
        } else if (row->move == CDR_MOVE_8) {
            spawn_move(column, slot, values + row->offset, 8);
        } else if (row->move == CDR_MOVE_16) {
            spawn_move(column, slot, values + row->offset, 16);
        } else {
            if (row->move == CDR_MOVE_ANY)
                spawn_move_any(job, row, patch);
            patch += row->patch_count;
        }
    }
}

static CDR_NOINLINE void spawn_make_ids(spawn_job job, cadre_id root)
{
    const cdr_prefab *const prefab = job.prefab;
    for (uint32_t i = 0, first = 0; i < prefab->group_count; first += prefab->groups[i++].count) {
        const cdr_table *const table = &job.store->tables[prefab->groups[i].archetype];
        cadre_id *const ids = cdr_table_ids(table);
        for (uint32_t part = first; ids && part - first < prefab->groups[i].count; part++)
            ids[job.slots[part]] = root == 0              ? cdr_next_id(table)
                                   : part == prefab->root ? root
                                                          : cdr_hashed_id(root, part);
    }
}

static cadre_status spawn_choose_slots(const spawn_job *job, cadre_error *error)
{
    uint32_t *next = job->slots;
    for (uint32_t i = 0; i < job->prefab->group_count; i++) {
        const cdr_prefab_group group = job->prefab->groups[i];
        cdr_table *const table = &job->store->tables[group.archetype];
        if (!spawn_fits(table, group.count))
            CDR_TRY(cdr_table_make_room(table, group.count, error));
        const bool solid = table->tail.highest != 0 && table->quarantine.rounds == 0;
        for (uint32_t j = 0, slot = solid ? table->live_count : 0; j < group.count; j++)
            *next++ = slot = solid ? slot + 1 : cdr_table_next_free(table, slot + 1);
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
        if (row->move == CDR_MOVE_EARLY && !component->column)
            CDR_TRY(cdr_claims_add(claims, component, row->key, &column, error));
    }
    const uint32_t *slots = job->slots;
    for (uint32_t i = 0; i < prefab->group_count; slots += prefab->groups[i++].count) {
        const cdr_table *const table = &job->store->tables[prefab->groups[i].archetype];
        for (uint32_t j = 0; !table->simple && j < prefab->groups[i].count; j++)
            cdr_table_fill_defaults(table, slots[j]);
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

static cadre_status spawn_place_early(const spawn_job *job, cadre_error *error)
{
    const cdr_prefab_row *const rows = job->prefab->rows;
    for (const cdr_prefab_row *row = rows, *const end = row + job->prefab->row_count; row != end;
         row++) {
        if (row->move != CDR_MOVE_EARLY)
            continue;
        const cadre_status status = spawn_place(job, row, error);
        if (status == CADRE_OK)
            continue;
        while (row != rows) {
            if ((--row)->move == CDR_MOVE_EARLY)
                spawn_unplace(job, row);
        }
        return status;
    }
    return CADRE_OK;
}

static void spawn_commit(const spawn_job *job)
{
    const cdr_prefab *const prefab = job->prefab;
    const uint32_t *slot = job->slots;
    for (uint32_t i = 0; i < prefab->group_count; i++) {
        cdr_table *const table = &job->store->tables[prefab->groups[i].archetype];
        for (const uint32_t *const end = slot + prefab->groups[i].count; slot != end; slot++)
            cdr_table_occupy(table, *slot);
    }
    spawn_move_rows(job);
    for (uint32_t i = 0; prefab->traits.owns_early && i < prefab->row_count; i++) {
        const cdr_prefab_row *const row = &prefab->rows[i];
        const cdr_component *const component = &job->store->components[row->component];
        if (row->move == CDR_MOVE_EARLY && component->model->links.owns)
            cdr_owners_adopt(component, cdr_component_column(component, row->key),
                job->slots[row->part]);
    }
}

static cadre_status spawn_in_steps(const spawn_job *job, cadre_error *error)
{
    if (!job->slots)
        return CDR_NO_MEMORY(error, "listing its entities");
    CDR_TRY(spawn_choose_slots(job, error));
    cdr_claims claims = {0};
    cadre_status status =
        job->prefab->traits.keyed ? spawn_claim_keys(job, &claims, error) : CADRE_OK;
    if (status == CADRE_OK)
        status = spawn_place_early(job, error);
    cdr_claims_end(&claims, status != CADRE_OK);
    if (status == CADRE_OK)
        spawn_commit(job);
    return status;
}

/* The job's slots are those on the stack. */
static CDR_NOINLINE uint32_t spawn_generally(spawn_job job, cadre_id id, cadre_error *error)
{
    const uint32_t count = job.prefab->part_count;
    if (count > SPAWN_STACK_PARTS)
        job.slots = CDR_NEW(&job.store->allocator, uint32_t, count);
    const cadre_status status = spawn_in_steps(&job, error);
    const uint32_t root = status == CADRE_OK ? job.slots[job.prefab->root] : 0;
    if (status == CADRE_OK && job.prefab->traits.ids)
        spawn_make_ids(job, id);
    if (count > SPAWN_STACK_PARTS)
        CDR_DELETE(&job.store->allocator, job.slots, count);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot spawn the prefab '%s': ", job.prefab->name.name);
    return root;
}

uint32_t cdr_spawn(cdr_store *store, const cdr_prefab *prefab, cadre_id id, cadre_error *error)
{
    uint32_t slots[SPAWN_STACK_PARTS];
    if (prefab->traits.early || prefab->traits.keyed || prefab->part_count > SPAWN_STACK_PARTS ||
        !spawn_has_room(store, prefab))
        return spawn_generally((spawn_job){store, prefab, slots}, id, error);
    spawn_take_slots(store, prefab, slots);
    spawn_move_rows(&(spawn_job){store, prefab, slots});
    if (CDR_UNLIKELY(prefab->traits.ids))
        spawn_make_ids((spawn_job){store, prefab, slots}, id);
    return slots[prefab->root];
}
