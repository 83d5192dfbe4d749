/* The choice between an index and a scan, and the two ways to sweep.
 *
 * An index makes a few deletions cost what they touch, but it takes memory and must follow every
 * write. A scan needs neither, and reads a row in a few instructions. So a link has no index until
 * a sweep finds one cheaper. The choice shows only in time and memory. */
#include "refs/sweep.h"

/* Rows that a scan reads in the time that an index needs for an entity newly deleted, which
 * changes a block of its own; and for one that is still waiting, which is only looked up. */
#define SWEEP_ROWS_PER_FRESH 256U
#define SWEEP_ROWS_PER_WAITING 8U

/* A cascade needs a scan for each level, so a deep one turns to the index. */
#define SWEEP_MAX_SCANS 4U

/* In targets. Those of a wave come in no order, so each one's list is a likely cache miss. */
#define SWEEP_PREFETCH_DISTANCE 16U

/* Whether most of the link's blocks were written since reaping last looked. An index would have
 * to read them all, as a scan does, and follow each change besides. */
static bool sweep_churns(const cdr_link_state *link)
{
    const cdr_component *const component = link->index.component;
    if (!link->index.built)
        return false;
    const uint64_t enough = (uint64_t)cdr_table_blocks(component->table) * component->columns.count;
    uint64_t written = 0;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        const cdr_stamps *const writes = &component->columns.items[i]->writes;
        for (uint32_t block = cdr_stamps_next(writes, link->looked, 0); block != CDR_NONE;
             block = cdr_stamps_next(writes, link->looked, block + 1))
            written++;
    }
    return 2 * written > enough;
}

cadre_status cdr_sweep_prepare(cdr_refs *refs, cdr_link_state *link, uint32_t targets,
    uint32_t fresh, cadre_error *error)
{
    if (link->round != refs->round) {
        link->round = refs->round;
        link->scans = 0;
        link->indexed = false;
    }
    /* The index serves for the rest of the round without another update. Until freeing, holders are
     * only deleted or cleared, and it does no harm to hear of those again. */
    if (link->indexed)
        return CADRE_OK;
    const cdr_table *const table = link->index.component->table;
    if (!refs->lookup && table->end > CDR_BLOCK_SLOTS)
        refs->lookup = cdr_kernels_best().lookup;
    link->lookup = refs->lookup ? refs->lookup : cdr_bits_lookup_portable;
    /* A scan pays for each holder that is alive, and for each word of presence bits. */
    const uint64_t rows = table->live_count - table->deleting_count + table->end / 64;
    const uint64_t lookups =
        (uint64_t)fresh * SWEEP_ROWS_PER_FRESH + (uint64_t)targets * SWEEP_ROWS_PER_WAITING;
    const bool scan = link->scans < SWEEP_MAX_SCANS &&
                      (rows <= CDR_MAX(lookups, SWEEP_ROWS_PER_FRESH) || sweep_churns(link));
    if (scan)
        link->scans++;
    else
        CDR_TRY(cdr_index_update(&link->index, error));
    link->indexed = !scan;
    return CADRE_OK;
}

cadre_status cdr_sweep_prepare_all(cdr_refs *refs, cdr_link_state *link, cadre_error *error)
{
    const cdr_table_state *const target = &refs->tables[link->index.link->target];
    const uint32_t deleting = target->table->deleting_count;
    return cdr_sweep_prepare(refs, link, deleting, deleting - CDR_MIN(deleting, target->waiting),
        error);
}

/* Of 64 dense rows, those whose direct link names a deleting entity. */
static uint64_t sweep_dense_word(const cdr_link_state *state, const cdr_column *column,
    uint32_t first, uint64_t rows)
{
    const uint64_t *const deleting = state->index.target->deleting->head.present;
    const unsigned char *const values = cdr_column_at(column, first);
    if (column->shape.size == sizeof(uint32_t))
        return state->lookup(deleting, (const void *)values, rows);
    return cdr_bits_lookup_strided(deleting, values + state->index.link->offset, column->shape.size,
        rows);
}

typedef struct sweep_row {
    const cdr_sweep_visitor *visitor;
    const cdr_table *target;
    cdr_column *column;
    uint32_t holder;
} sweep_row;

static void sweep_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    (void)link;
    const sweep_row *const row = context;
    if (cdr_is_deleting(row->target, *slot))
        row->visitor->visit(row->visitor->context, row->column, row->holder, *slot);
}

static void sweep_column_block(const cdr_link_state *state, cdr_column *column, uint32_t block,
    const uint64_t *rows, const cdr_sweep_visitor *visitor)
{
    const cdr_link *const link = state->index.link;
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, scratch);
    sweep_row row = {visitor, state->index.target, column, 0};
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        const uint32_t first = (block << CDR_BLOCK_SHIFT) + word * 64;
        uint64_t bits = rows[word] & present[word];
        if (bits != 0 && cdr_link_is_direct(link) && !column->sparse)
            bits = sweep_dense_word(state, column, first, bits);
        for (; bits; bits &= bits - 1) {
            row.holder = first + cdr_lowest_bit(bits);
            (void)cdr_link_each(link, cdr_column_at(column, row.holder), sweep_slot, &row);
        }
    }
}

void cdr_sweep_block(const cdr_link_state *link, uint32_t block,
    const uint64_t rows[CDR_BLOCK_WORDS], const cdr_sweep_visitor *visitor)
{
    const cdr_component *const component = link->index.component;
    if (!cdr_block_any(rows))
        return;
    for (uint32_t i = 0; i < component->columns.count; i++)
        sweep_column_block(link, component->columns.items[i], block, rows, visitor);
}

/* It tests each reference against `deleting`, so its cost does not depend on how many are. */
static void sweep_scan(const cdr_link_state *link, const cdr_sweep_visitor *visitor)
{
    const cdr_table *const table = link->index.component->table;
    for (uint32_t block = 0; block < cdr_table_blocks(table); block++) {
        uint64_t alive[CDR_BLOCK_WORDS];
        cdr_table_alive_words(table, block, alive);
        cdr_sweep_block(link, block, alive, visitor);
    }
}

static void sweep_look_up(cdr_link_state *link, uint32_t target, const cdr_sweep_visitor *visitor)
{
    const cadre_slots holders = cdr_index_unordered(&link->index, target);
    for (uint32_t i = 0; i < holders.count; i++)
        visitor->visit(visitor->context, link->index.component->column, holders.items[i], target);
}

void cdr_sweep_all(const cdr_refs *refs, cdr_link_state *link, const cdr_sweep_visitor *visitor)
{
    if (!link->indexed) {
        sweep_scan(link, visitor);
        return;
    }
    const cdr_table_state *const target = &refs->tables[link->index.link->target];
    for (uint32_t i = 0; i < target->blocks.count; i++) {
        const uint32_t block = target->blocks.items[i];
        const uint64_t *const deleting = cdr_table_deleting_words(target->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = deleting[word]; bits; bits &= bits - 1)
                sweep_look_up(link, cdr_block_slot(block, word, bits), visitor);
        }
    }
}

void cdr_sweep_some(cdr_link_state *link, cadre_slots targets, const cdr_sweep_visitor *visitor)
{
    if (!link->indexed) {
        sweep_scan(link, visitor);
        return;
    }
    for (uint32_t i = 0; i < targets.count; i++) {
        const uint32_t ahead = i + SWEEP_PREFETCH_DISTANCE;
        if (ahead < targets.count && targets.items[ahead] < link->index.lists.count)
            CDR_PREFETCH(&link->index.lists.items[targets.items[ahead]]);
        sweep_look_up(link, targets.items[i], visitor);
    }
}
