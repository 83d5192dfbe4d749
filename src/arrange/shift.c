/* Moves may form cycles, so all rows of a column are taken out before any is put back. Each of the
 * two passes is then a loop of independent accesses, whose cache misses overlap. */
#include "arrange/shift.h"

#include "store/owners.h"

/* In moves: how far ahead of a loop that branches its memory is fetched. */
#define SHIFT_AHEAD 12U

/* Lists the moves whose entity has a row in a column that is not required, or is sparse. */
static uint32_t shift_list_holding(cdr_shifter *shifter, const cdr_column *column, cdr_moves moves)
{
    uint32_t *const holding = shifter->holding.items;
    uint32_t count = 0;
    for (uint32_t i = 0; i < moves.count; i++) {
        holding[count] = i;
        count += cdr_column_has(column, moves.from[i]);
    }
    return count;
}

/* A sparse column keeps the room of a row that is erased, for the next insertion. */
static bool shift_reserve_sparse(cdr_shifter *shifter, const cdr_column *column, cdr_moves moves)
{
    uint32_t *const slots = shifter->holding.items;
    const uint32_t count = shift_list_holding(shifter, column, moves);
    uint32_t inserted = 0;
    bool enough = true;
    for (uint32_t i = 0; i < count && enough; i++) {
        const uint32_t slot = moves.to[slots[i]];
        if (cdr_column_has(column, slot))
            continue;
        enough = cdr_sparse_insert(column->sparse, slot) != NULL;
        if (enough)
            slots[inserted++] = slot;
    }
    while (inserted != 0)
        cdr_sparse_erase(column->sparse, slots[--inserted]);
    return enough;
}

static bool shift_reserve(cdr_shifter *shifter, const cdr_table *table, cdr_moves moves)
{
    const cadre_allocator *const allocator = &table->store->allocator;
    if (!CDR_RESERVE(allocator, &shifter->holding, moves.count))
        return false;
    size_t size = cdr_bytes(moves.count, table->owners ? CDR_MOST_OWNER_BYTES : sizeof(cadre_weak));
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        for (uint32_t key = 0; key < table->components[i].columns.count; key++) {
            const cdr_column *const column = table->components[i].columns.items[key];
            if (column->sparse && !shift_reserve_sparse(shifter, column, moves))
                return false;
            const uint32_t rows =
                column->sparse ? shift_list_holding(shifter, column, moves) : moves.count;
            size = CDR_MAX(size, cdr_bytes(rows, column->shape.size));
        }
    }
    if (size <= shifter->capacity)
        return true;
    cdr_release(allocator, shifter->bytes, shifter->capacity, CDR_ALIGNMENT);
    size = CDR_MAX(size, size + size / 2);
    shifter->bytes = cdr_allocate(allocator, size, CDR_ALIGNMENT);
    shifter->capacity = shifter->bytes ? size : 0;
    return shifter->bytes != NULL;
}

cadre_status cdr_shift_prepare(cdr_shifter *shifter, cdr_table *table, cdr_moves moves,
    cadre_error *error)
{
    CDR_TRY(cdr_table_prepare_moves(table, error));
    return shift_reserve(shifter, table, moves) ? CADRE_OK
                                                : CDR_NO_MEMORY(error, "moving entities");
}

/* Inlined, so that each usual `size` has loops of its own. */
CDR_INLINE void shift_values(unsigned char *waiting, unsigned char *values, cdr_moves moves,
    size_t size)
{
    for (uint32_t i = 0; i < moves.count; i++)
        memcpy(waiting + i * size, values + moves.from[i] * size, size);
    for (uint32_t i = 0; i < moves.count; i++)
        memcpy(values + moves.to[i] * size, waiting + i * size, size);
}

static void shift_required(cdr_shifter *shifter, cdr_column *column, cdr_moves moves)
{
    const size_t size = column->shape.size;
    if (size == 4)
        shift_values(shifter->bytes, column->head.values, moves, 4);
    else if (size == 8)
        shift_values(shifter->bytes, column->head.values, moves, 8);
    else if (size == 12)
        shift_values(shifter->bytes, column->head.values, moves, 12);
    else
        shift_values(shifter->bytes, column->head.values, moves, size);
    const bool noted = cdr_column_notes_all(column);
    for (uint32_t i = 0; i < moves.count; i++) {
        if (noted)
            cdr_column_note_row(column, moves.to[i]);
        else
            cdr_column_stamp_write(column, moves.to[i]);
    }
}

static void shift_optional(cdr_shifter *shifter, cdr_column *column, cdr_moves moves)
{
    const uint32_t *const holding = shifter->holding.items;
    const uint32_t count = shift_list_holding(shifter, column, moves);
    const size_t size = column->shape.size;
    for (uint32_t i = 0; size != 0 && i < count; i++)
        cdr_move(shifter->bytes + i * size, cdr_column_at(column, moves.from[holding[i]]), size);
    for (uint32_t i = 0; i < count; i++)
        cdr_column_erase(column, moves.from[holding[i]]);
    for (uint32_t i = 0; i < count; i++) {
        if (!column->sparse && i + SHIFT_AHEAD < count)
            CDR_PREFETCH(cdr_column_at(column, moves.to[holding[i + SHIFT_AHEAD]]));
        void *const place = cdr_column_insert(column, moves.to[holding[i]]);
        if (size != 0)
            cdr_move(place, shifter->bytes + i * size, size);
    }
}

static void shift_identities(cdr_shifter *shifter, cdr_identities *identities, cdr_moves moves)
{
    cadre_weak *const waiting = (cadre_weak *)(void *)shifter->bytes;
    for (uint32_t i = 0; i < moves.count; i++) {
        const uint32_t ahead = moves.from[CDR_MIN(i + SHIFT_AHEAD, moves.count - 1)];
        CDR_PREFETCH(&identities->generations[ahead]);
        CDR_PREFETCH(&identities->kept[CDR_MIN(ahead, identities->kept_count - 1)]);
        CDR_PREFETCH(&identities->lookup[CDR_MIN(ahead, identities->kept_count - 1)]);
        waiting[i] = cdr_identity_of(identities, moves.from[i]);
        CDR_PREFETCH(cdr_identity_chain(identities, waiting[i]));
    }
    for (uint32_t i = 0; i < moves.count; i++) {
        const uint32_t slot = moves.from[i];
        const cadre_weak ahead = waiting[CDR_MIN(i + SHIFT_AHEAD, moves.count - 1)];
        CDR_PREFETCH(&identities->lookup[*cdr_identity_chain(identities, ahead)]);
        if (cdr_identity_is_kept(identities, slot)) {
            cdr_identity_drop(identities, slot);
        } else {
            const uint32_t generation = ++identities->generations[slot];
            identities->top = CDR_MAX(identities->top, generation);
        }
    }
    for (uint32_t i = 0; i < moves.count; i++)
        cdr_identity_keep(identities, moves.to[i], waiting[i]);
}

/* Each of these slots now means another entity, even if it stays live. */
static void shift_slots(cdr_table *table, cdr_moves moves)
{
    uint64_t *const live = table->live->head.present;
    for (uint32_t i = 0; i < moves.count; i++) {
        const uint32_t from = moves.from[i];
        cdr_bits_set(live, moves.to[i]);
        cdr_column_stamp_presence(table->live, moves.to[i]);
        if (from <= table->live_count)
            continue;
        cdr_bits_clear(live, from);
        cdr_column_stamp_presence(table->live, from);
        cdr_bits_set(table->holes, from / 64);
        table->first_hole = CDR_MIN(table->first_hole, from / 64 / 64);
    }
}

void cdr_shift_commit(cdr_shifter *shifter, cdr_table *table, cdr_moves moves)
{
    for (uint32_t i = 0; i < table->model->component_count; i++) {
        for (uint32_t key = 0; key < table->components[i].columns.count; key++) {
            cdr_column *const column = table->components[i].columns.items[key];
            if (column->shape.required && !column->sparse)
                shift_required(shifter, column, moves);
            else if (column != table->deleting || table->deleting_count != 0)
                shift_optional(shifter, column, moves);
        }
    }
    shift_identities(shifter, &table->identities, moves);
    shift_slots(table, moves);
    if (table->owners)
        shift_optional(shifter, table->owners, moves);
    for (uint32_t i = 0; table->owning_count != 0 && i < moves.count; i++)
        cdr_owners_adopt_entity(table, moves.to[i]);
}

void cdr_shifter_release(cdr_shifter *shifter, const cadre_allocator *allocator)
{
    CDR_ARRAY_FREE(allocator, &shifter->holding);
    cdr_release(allocator, shifter->bytes, shifter->capacity, CDR_ALIGNMENT);
    *shifter = (cdr_shifter){0};
}
