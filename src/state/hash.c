/* Each column, table and cell is hashed with its name, and the hashes are added up: so the order
 * of declaration does not matter, and an empty column counts for nothing. */
#include "state/hash.h"

#include "base/hasher.h"
#include "store/table.h"
#include "types/value.h"

/* Returns whether any row is present. */
static bool hash_presence(cdr_hasher *hasher, const cdr_column *column)
{
    bool any = false;
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;
         slot = cdr_column_next(column, (slot | (CDR_BLOCK_SLOTS - 1)) + 1)) {
        uint64_t scratch[CDR_BLOCK_WORDS];
        cdr_hasher_add_number(hasher, slot);
        cdr_hasher_add(hasher, cdr_column_block(column, slot >> CDR_BLOCK_SHIFT, scratch),
            sizeof scratch);
        any = true;
    }
    return any;
}

#define HASH_GATHER_BYTES 64

/* Scattered small values are brought together first, which costs less than a call for each. */
static void hash_word(cdr_hasher *hasher, const cdr_type *type, const cdr_column *column,
    uint32_t first, uint64_t rows)
{
    unsigned char gathered[64 * HASH_GATHER_BYTES];
    const size_t size = type->desc.size;
    size_t used = 0;
    for (; rows != 0; rows &= rows - 1) {
        const void *const value = cdr_column_at(column, first + cdr_lowest_bit(rows));
        if (type->packed && size <= HASH_GATHER_BYTES) {
            cdr_move(gathered + used, value, size);
            used += size;
        } else {
            cdr_value_hash(type, value, 1, hasher);
        }
    }
    cdr_value_hash(type, gathered, used / size, hasher);
}

/* The hasher does not care how its stream is cut, so full words go in one piece, and a sparse
 * column hashes as a dense one does. */
static void hash_rows(cdr_hasher *hasher, const cdr_type *type, const cdr_column *column)
{
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;) {
        uint32_t end = slot + 1;
        if (column->sparse) {
            cdr_value_hash(type, cdr_column_at(column, slot), 1, hasher);
        } else if (column->head.present[slot / 64] == UINT64_MAX) {
            end = cdr_bits_find(column->head.present, slot, column->head.readable, false) & ~63U;
            cdr_value_hash(type, cdr_column_at(column, slot), end - slot, hasher);
        } else {
            end = (slot | 63) + 1;
            hash_word(hasher, type, column, end - 64, column->head.present[slot / 64]);
        }
        slot = cdr_column_next(column, end);
    }
}

static uint64_t hash_column(const cdr_component *component, const cdr_column *column)
{
    cdr_hasher hasher = {0};
    if (!component->model->required && !hash_presence(&hasher, column))
        return 0;
    if (component->model->type)
        hash_rows(&hasher, component->model->type, column);
    cdr_hasher_add_text(&hasher, component->table->model->name);
    cdr_hasher_add_text(&hasher, component->model->desc.name);
    cdr_hasher_add_number(&hasher, column->key);
    return cdr_hasher_result(&hasher);
}

/* An entity that has the identity that its slot began with adds nothing. */
static uint64_t hash_identities(const cdr_table *table)
{
    const cdr_identities *const identities = &table->identities;
    if (identities->id_base == 0 && identities->floor == 0 && identities->top == 0)
        return 0;
    const uint64_t *const live = table->live->head.present;
    uint64_t sum = 0;
    for (uint32_t word = 0; word < cdr_word_count(table->end); word++) {
        for (uint64_t rows = live[word]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = word * 64 + cdr_lowest_bit(rows);
            const cadre_weak weak = cdr_identity_of(identities, slot);
            const uint64_t age = (uint64_t)(weak.id ^ slot) << 32 | weak.generation;
            const uint64_t mixed = cadre_impl_mix(age * UINT64_C(0xB7E151628AED2A6B), slot);
            sum += age != 0 ? mixed : 0;
        }
    }
    return sum;
}

/* What no entity shows, but decides the slots and identities of later ones: the generations of free
 * slots, the epoch, and an end past the last entity. A table without any of these adds nothing. */
static uint64_t hash_unborn(const cdr_table *table)
{
    const cdr_identities *const identities = &table->identities;
    const uint32_t end = CDR_MIN(identities->generation_count, table->end);
    uint64_t ages = 0;
    uint32_t top = 0;
    for (uint32_t slot = 0; slot < end; slot++) {
        const uint32_t age = identities->generations[slot];
        top = CDR_MAX(top, age);
        if (age != 0 && (!cdr_table_live(table, slot) || cdr_identity_is_kept(identities, slot)))
            ages += cadre_impl_mix(age * UINT64_C(0xB7E151628AED2A6B), slot);
    }
    if (ages == 0 && identities->id_base == 0 && identities->floor == 0 && identities->span == 0 &&
        identities->top == top && (table->end == 1 || cdr_table_live(table, table->end - 1)))
        return 0;
    cdr_hasher hasher = {0};
    cdr_hasher_add_number(&hasher, ages);
    cdr_hasher_add_number(&hasher, (uint64_t)identities->id_base << 32 | identities->span);
    cdr_hasher_add_number(&hasher, (uint64_t)identities->floor << 32 | identities->top);
    cdr_hasher_add_number(&hasher, table->end);
    cdr_hasher_add_text(&hasher, table->model->name);
    return cdr_hasher_result(&hasher);
}

static uint64_t hash_table(const cdr_table *table)
{
    cdr_hasher hasher = {0};
    (void)hash_presence(&hasher, table->live);
    cdr_hasher_add_number(&hasher, hash_identities(table));
    cdr_hasher_add_text(&hasher, table->model->name);
    uint64_t sum = cdr_hasher_result(&hasher) + hash_unborn(table);
    for (uint32_t i = 0; i < table->model->state_count; i++) {
        const cdr_component *const component = &table->components[i];
        for (uint32_t j = 0; j < component->columns.count; j++)
            sum += hash_column(component, component->columns.items[j]);
    }
    return sum;
}

bool cdr_cell_is_silent(const cdr_cell *cell)
{
    const cdr_cell_model *const model = cell->model;
    if (model->transient)
        return true;
    if (model->kind == CDR_CELL_DISABLED || model->kind == CDR_CELL_CURSOR)
        return cdr_value_integer(&model->type->desc, cell->values) == 0;
    return cell->count == 0;
}

uint64_t cdr_store_hash(const cdr_store *store)
{
    uint64_t sum = UINT64_C(0x9E3779B97F4A7C15);
    for (uint32_t i = 0; i < store->model->archetype_count; i++)
        sum += hash_table(&store->tables[i]);
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell *const cell = &store->cells[i];
        if (cdr_cell_is_silent(cell))
            continue;
        cdr_hasher hasher = {0};
        cdr_hasher_add_number(&hasher, (uint64_t)cell->model->kind << 32 | cell->count);
        cdr_hasher_add_text(&hasher, cell->model->name);
        cdr_value_hash(cell->model->type, cell->values, cell->count, &hasher);
        sum += cdr_hasher_result(&hasher);
    }
    return sum;
}
