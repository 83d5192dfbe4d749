/* The checksum of a state, by which a delta knows its base. It is a sum of terms for blocks and
 * cells, so only those that were written are taken again. What is empty adds nothing. */
#include "state/delta_layout.h"
#include "state/hash.h"
#include "state/snapshot.h"
#include "store/ids.h"

#define SUMS_NO_MEMORY(error) CDR_NO_MEMORY(error, "keeping checksums for deltas")

/* A block of an array by slot, whose entries past its count are zero. */
static const void *sums_block_of(const void *entries, uint32_t count, size_t size, uint32_t block,
    void *scratch)
{
    const size_t first = (size_t)block << CDR_BLOCK_SHIFT;
    if (first + CDR_BLOCK_SLOTS <= count)
        return (const unsigned char *)entries + first * size;
    memset(scratch, 0, CDR_BLOCK_SLOTS * size);
    if (first < count)
        memcpy(scratch, (const unsigned char *)entries + first * size, (count - first) * size);
    return scratch;
}

const uint32_t *cdr_block_generations(const cdr_identities *identities, uint32_t block,
    uint32_t scratch[CDR_BLOCK_SLOTS])
{
    return sums_block_of(identities->generations, identities->generation_count, sizeof *scratch,
        block, scratch);
}

const cadre_weak *cdr_block_kept(const cdr_identities *identities, uint32_t block,
    cadre_weak scratch[CDR_BLOCK_SLOTS])
{
    return sums_block_of(identities->kept, identities->kept_count, sizeof *scratch, block, scratch);
}

static uint64_t sums_unless_zero(const cdr_delta_layout *layout, uint64_t seed, const void *bytes,
    size_t size)
{
    const unsigned char *const first = bytes;
    if (*first == 0 && memcmp(first, first + 1, size - 1) == 0)
        return 0;
    return cdr_fold(&layout->kernels, seed, bytes, size);
}

static uint64_t sums_of_slots(const cdr_delta_layout *layout, const cdr_delta_table *entry,
    uint32_t block)
{
    const cdr_table *const table = entry->table;
    const cdr_identities *const identities = &table->identities;
    const uint64_t seed = cdr_derive(entry->tag, block);
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    uint64_t words[CDR_BLOCK_WORDS];
    uint32_t generations[CDR_BLOCK_SLOTS];
    cadre_weak kept[CDR_BLOCK_SLOTS];
    uint64_t sum = sums_unless_zero(layout, seed, cdr_table_rows(table, table->live, block, words),
        sizeof words);
    if (first < identities->generation_count)
        sum += sums_unless_zero(layout, seed + 1,
            cdr_block_generations(identities, block, generations), sizeof generations);
    if (first < identities->kept_count)
        sum += sums_unless_zero(layout, seed + 2, cdr_block_kept(identities, block, kept),
            sizeof kept);
    return sum;
}

static cadre_status sums_add_rows(cdr_delta_layout *layout, const cdr_delta_component *entry,
    const cdr_column *column, uint32_t block, cdr_ahead ahead, uint64_t *sum, cadre_error *error)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const words = cdr_table_rows(entry->component->table, column, block, scratch);
    const uint32_t count = cdr_block_count(words);
    if (count == 0)
        return CADRE_OK;
    uint64_t term = cdr_derive(cdr_derive(entry->tag, column->key), block);
    if (!entry->component->model->required)
        term = cdr_fold(&layout->kernels, term, words, sizeof scratch);
    if (entry->form.plain && !column->sparse && count == CDR_BLOCK_SLOTS) {
        term =
            cdr_fold_ahead(&layout->kernels, term, cdr_column_at(column, block << CDR_BLOCK_SHIFT),
                (size_t)count * entry->form.size, ahead);
    } else if (entry->form.type) {
        cdr_sink *const sink = &layout->scratch[0];
        cdr_sink_clear(sink);
        CDR_TRY(cdr_form_write_rows(&entry->form, column, block, words, sink, error));
        if (sink->failed)
            return SUMS_NO_MEMORY(error);
        term = cdr_fold_ahead(&layout->kernels, term, sink->buffer.data, sink->buffer.size, ahead);
    }
    *sum += term;
    return CADRE_OK;
}

static void sums_set(const cdr_delta_layout *layout, cdr_column_sums *sums, uint32_t leaf,
    uint64_t sum)
{
    sums->total += sum - sums->leaves.items[leaf].sum;
    sums->leaves.items[leaf] = (cdr_leaf_sum){sum, layout->summed_at};
}

cadre_status cdr_sums_refresh(cdr_delta_layout *layout, const cdr_delta_component *component,
    uint32_t position, uint32_t block, cdr_ahead ahead, cadre_error *error)
{
    const cdr_column *const column = component->component->columns.items[position];
    cdr_column_sums *const sums = &component->sums.items[position];
    const uint32_t shift = column->writes.shift, leaf = block >> shift;
    if (leaf >= sums->leaves.count)
        return CADRE_OK;
    const uint64_t at = sums->leaves.items[leaf].at;
    /* A required column is not stamped when a slot is freed. */
    if (at != 0 && cdr_stamps_at(&column->writes, block) <= at &&
        (!column->shape.required ||
            cdr_stamps_at(&component->component->table->live->presence, block) <= at))
        return CADRE_OK;
    uint64_t sum = 0;
    for (block = leaf << shift; block >> shift == leaf; block++)
        CDR_TRY(sums_add_rows(layout, component, column, block, ahead, &sum, error));
    sums_set(layout, sums, leaf, sum);
    return CADRE_OK;
}

/* Has the sums cover the table, and start over if their stamps are no longer to be trusted. */
static bool sums_cover(const cadre_allocator *allocator, cdr_column_sums *sums,
    const cdr_table *table, const cdr_column *column, bool afresh)
{
    if (afresh || column->blind_until > sums->since) {
        sums->total = sums->since = 0;
        sums->leaves.count = 0;
    }
    const uint32_t leaves = ((cdr_table_blocks(table) - 1) >> column->writes.shift) + 1;
    return CDR_EXTEND(allocator, &sums->leaves, leaves);
}

/* Gives the sums the keys that the component has now. */
static bool sums_follow_keys(const cadre_allocator *allocator, cdr_delta_component *entry)
{
    cdr_column *const *const columns = entry->component->columns.items;
    const uint32_t count = entry->component->columns.count;
    if (!CDR_RESERVE(allocator, &entry->sums, count))
        return false;
    cdr_column_sums *const sums = entry->sums.items;
    uint32_t kept = 0;
    for (uint32_t i = 0, position = 0; i < entry->sums.count; i++) {
        while (position < count && columns[position]->key < sums[i].key)
            position++;
        if (position < count && columns[position]->key == sums[i].key)
            sums[kept++] = sums[i];
        else
            CDR_ARRAY_FREE(allocator, &sums[i].leaves);
    }
    for (uint32_t position = count; position > kept;) {
        const uint32_t key = columns[--position]->key;
        sums[position] =
            kept != 0 && sums[kept - 1].key == key ? sums[--kept] : (cdr_column_sums){.key = key};
    }
    entry->sums.count = count;
    return true;
}

cadre_status cdr_sums_begin(cdr_delta_layout *layout, cadre_error *error)
{
    cdr_store *const store = layout->store;
    layout->summed_at = cdr_clock_observe(&store->clock);
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        cdr_delta_table *const entry = &layout->tables[i];
        const cdr_table *const table = entry->table;
        const bool replaced = entry->replacements != table->replacements;
        bool covered = sums_cover(&store->allocator, &entry->slots, table, table->live,
            replaced || entry->epochs != table->epochs);
        for (uint32_t j = entry->first_component; covered && j < entry->end_component; j++) {
            cdr_delta_component *const component = &layout->components.items[j];
            component->component->watched = true;
            covered = sums_follow_keys(&store->allocator, component);
            for (uint32_t k = 0; covered && k < component->sums.count; k++)
                covered = sums_cover(&store->allocator, &component->sums.items[k], table,
                    component->component->columns.items[k], replaced);
        }
        if (!covered)
            return SUMS_NO_MEMORY(error);
        entry->replacements = table->replacements;
        entry->epochs = table->epochs;
    }
    return CADRE_OK;
}

/* The first block from `block` on whose sum may be out of date; else CDR_NONE. */
static uint32_t sums_next(const cdr_column_sums *sums, const cdr_stamps *stamps, uint32_t block)
{
    if (sums->since != 0)
        block = cdr_stamps_next(stamps, sums->since, block);
    return block != CDR_NONE && block >> stamps->shift < sums->leaves.count ? block : CDR_NONE;
}

static uint64_t sums_of_table(const cdr_delta_layout *layout, cdr_delta_table *entry)
{
    const cdr_table *const table = entry->table;
    cdr_column_sums *const sums = &entry->slots;
    for (uint32_t block = 0; (block = sums_next(sums, &table->live->presence, block)) != CDR_NONE;
         block++)
        sums_set(layout, sums, block, sums_of_slots(layout, entry, block));
    sums->since = layout->summed_at;
    const cdr_identities *const identities = &table->identities;
    const uint32_t numbers[] = {
        table->end, identities->id_base, identities->floor, identities->top, identities->span};
    return sums->total + cdr_fold(&layout->kernels, entry->tag, numbers, sizeof numbers);
}

static cadre_status sums_add_column(cdr_delta_layout *layout, const cdr_delta_component *entry,
    uint32_t position, uint64_t *sum, cadre_error *error)
{
    const cdr_component *const component = entry->component;
    const cdr_column *const column = component->columns.items[position];
    cdr_column_sums *const sums = &entry->sums.items[position];
    const cdr_stamps *const trees[] = {&column->writes, &component->table->live->presence};
    for (uint32_t i = 0; i < (column->shape.required ? 2U : 1U); i++) {
        const uint32_t step = 1U << trees[i]->shift;
        for (uint32_t block = 0; (block = sums_next(sums, trees[i], block)) != CDR_NONE;
             block += step)
            CDR_TRY(cdr_sums_refresh(layout, entry, position, block, (cdr_ahead){NULL, NULL},
                error));
    }
    sums->since = layout->summed_at;
    *sum += sums->total;
    if (component->model->required && component->model->isotope)
        *sum += cdr_derive(entry->tag, column->key);
    return CADRE_OK;
}

static cadre_status sums_add_cell(cdr_delta_layout *layout, cdr_delta_cell *entry, uint64_t *sum,
    cadre_error *error)
{
    cdr_cell *const cell = entry->cell;
    if (cdr_cell_is_silent(cell))
        return CADRE_OK;
    if (cdr_cell_written_since(layout->store, cell, entry->sum.at) || entry->sum.at == 0) {
        cdr_span bytes;
        CDR_TRY(cdr_form_view(&entry->form, cell->values, cell->count, &layout->scratch[0], &bytes,
            error));
        entry->sum.sum = cdr_fold(&layout->kernels, entry->tag, bytes.bytes, bytes.size);
        entry->sum.at = cdr_clock_now(&layout->store->clock);
    }
    *sum += entry->sum.sum;
    return CADRE_OK;
}

cadre_status cdr_sums_end(cdr_delta_layout *layout, uint64_t *sum, cadre_error *error)
{
    *sum = 0;
    for (uint32_t i = 0; i < layout->store->model->archetype_count; i++)
        *sum += sums_of_table(layout, &layout->tables[i]);
    for (uint32_t i = 0; i < layout->components.count; i++) {
        for (uint32_t j = 0; j < layout->components.items[i].sums.count; j++)
            CDR_TRY(sums_add_column(layout, &layout->components.items[i], j, sum, error));
    }
    cadre_status status = CADRE_OK;
    for (uint32_t i = 0; status == CADRE_OK && i < layout->cells.count; i++)
        status = sums_add_cell(layout, &layout->cells.items[i], sum, error);
    /* A cell is stamped when it is looked at, so these may bear the present stamp. */
    (void)cdr_clock_observe(&layout->store->clock);
    return status;
}
