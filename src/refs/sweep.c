/* The choice between an index and a scan, and the two ways to sweep.
 *
 * An index makes a few deletions cost what they touch, but it takes memory and must follow every
 * write. A scan needs neither, and reads a row in a few instructions. So a link has no index until
 * a sweep finds one cheaper. The choice shows only in time and memory.
 *
 * An index falls behind while its link is scanned, and catching up at once would take as long as
 * dozens of scans. So it catches up a little at each sweep that wants it, and the scans go on until
 * it has. */
#include "refs/sweep.h"

#include "refs/roster.h"
#include "store/component.h"

/* Rows that a scan reads in the time that an index needs for an entity newly deleted, which
 * changes a block of its own; and for one that is still waiting, which is only looked up. */
#define SWEEP_ROWS_PER_FRESH 256U
#define SWEEP_ROWS_PER_WAITING 8U

/* A cascade needs a scan for each level, so a deep one turns to the index. */
#define SWEEP_MAX_SCANS 4U

/* The work that an index is allowed in one sweep: that of so many scans, or else this much. */
#define SWEEP_BUDGET_SCANS 2U
#define SWEEP_LEAST_BUDGET (1U << 17)

/* Of a word's 64 rows. */
#define SWEEP_NEARLY_ALL 48U

/* In targets. Those of a wave come in no order, so each one's list is a likely cache miss. */
#define SWEEP_PREFETCH_DISTANCE 16U

/* Whether most of the link's blocks were written since reaping or the index last looked. An index
 * would have to read them all, as a scan does, and follow each change besides. */
static bool sweep_churns(const cdr_link_state *link)
{
    const cdr_component *const component = link->index.component;
    /* Only once there is an index do stamps tell a few rows from a whole block. */
    const bool noted = cdr_index_takes_notes(&link->index);
    if (!link->index.built && (noted || link->looked == 0))
        return false;
    const uint64_t since = CDR_MAX(link->looked, link->index.notes.since);
    const uint64_t enough = (uint64_t)cdr_table_blocks(component->table) * component->columns.count;
    uint64_t written = 0;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        const cdr_stamps *const writes = &component->columns.items[i]->writes;
        if (writes->latest <= since)
            continue;
        for (uint32_t block = cdr_stamps_next(writes, since, 0); block != CDR_NONE;
             block = cdr_stamps_next(writes, since, block + 1))
            written += !noted || cdr_stamp_is_coarse(cdr_stamps_at(writes, block), since);
    }
    return 2 * written > enough;
}

/* Sets `link->indexed` if the index could be brought up to date. A link's first sweep has no usual
 * time to keep to, and building at once costs least. */
static cadre_status sweep_try_index(cdr_link_state *link, uint64_t scan_work, cadre_error *error)
{
    if (link->looked == 0 && !link->scanning) {
        CDR_TRY(cdr_index_update(&link->index, error));
        link->indexed = true;
        return CADRE_OK;
    }
    return cdr_index_advance(&link->index,
        CDR_MAX(SWEEP_BUDGET_SCANS * scan_work, SWEEP_LEAST_BUDGET), &link->indexed, error);
}

/* How many references a scan would meet besides single ones. Either figure may be old, and only the
 * scan's counts nulls. */
static uint64_t sweep_references(const cdr_link_state *link)
{
    return link->index.single ? 0 : CDR_MAX(link->references, cdr_index_references(&link->index));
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
    /* A scan pays for each holder that is alive, each word of presence bits, and what is in lists.
     */
    const uint64_t rows = table->live_count - table->deleting_count + table->end / 64 +
                          sweep_references(link) * CDR_WORK_PER_REFERENCE;
    const uint64_t lookups =
        (uint64_t)fresh * SWEEP_ROWS_PER_FRESH + (uint64_t)targets * SWEEP_ROWS_PER_WAITING;
    if (link->scans >= SWEEP_MAX_SCANS ||
        (rows > CDR_MAX(lookups, SWEEP_ROWS_PER_FRESH) && !sweep_churns(link)))
        CDR_TRY(sweep_try_index(link, rows, error));
    /* Or else every write would come to stamp its block, and the link would churn for good. */
    if (!link->indexed && cdr_index_takes_notes(&link->index))
        cdr_index_listen(&link->index);
    link->scanning = !link->indexed;
    link->scans += link->scanning;
    return CADRE_OK;
}

cadre_status cdr_sweep_prepare_all(cdr_refs *refs, cdr_link_state *link, cadre_error *error)
{
    if (link->roster) {
        const cdr_roster *const roster = cdr_roster_call(refs, link->roster);
        return cdr_sweep_prepare(refs, link, (uint32_t)CDR_MIN(roster->targets, UINT32_MAX),
            (uint32_t)CDR_MIN(roster->fresh, UINT32_MAX), error);
    }
    const cdr_table_state *const target = &refs->tables[link->index.link->target];
    return cdr_sweep_prepare(refs, link, target->table->deleting_count, cdr_fresh_count(target),
        error);
}

cdr_sweep_visitor cdr_sweep_deleting(const cdr_refs *refs, const cdr_link_state *link,
    void (*visit)(void *, cdr_column *, uint32_t, const cdr_link *, uint32_t), void *context)
{
    if (!link->roster)
        return (cdr_sweep_visitor){
            link->index.target->deleting->head.present, link->index.link, visit, context};
    (void)cdr_roster_call(refs, link->roster);
    return (cdr_sweep_visitor){NULL, NULL, visit, context};
}

/* Whether a sound reference through one of the field's links is to a target of the visitor. */
static inline bool sweep_is_target(const cdr_link_state *state, const cdr_sweep_visitor *visitor,
    const cdr_link *link, uint32_t slot)
{
    return visitor->link ? link == visitor->link && cdr_bits_test(visitor->targets, slot)
                         : cdr_bits_test(state->roster->deleting[link->member], slot);
}

/* What a loop over family references keeps in registers. `targets` is NULL for every member. */
typedef struct sweep_aim {
    const uint64_t *targets;
    const uint64_t *const *deleting;
    uint32_t member, member_mask;
} sweep_aim;

/* The same for a family reference as it lies. Members and nulls mix at random, so it does not
 * branch on them; slot 0 is nobody's target. */
CDR_INLINE uint64_t sweep_pair(sweep_aim aim, const unsigned char *place)
{
    const uint32_t *const halves = (const uint32_t *)(const void *)place;
    return aim.targets ? cdr_bits_test(aim.targets, halves[0] & (0U - (halves[1] == aim.member)))
                       : cdr_bits_test(aim.deleting[halves[1] & aim.member_mask], halves[0]);
}

/* Those of `rows` that hit, among 64 that lie `size` bytes apart. */
CDR_INLINE uint64_t sweep_aimed_pairs(sweep_aim aim, const unsigned char *pairs, size_t size,
    uint64_t rows)
{
    uint64_t hits = 0;
    if (rows == UINT64_MAX) {
        for (size_t row = 64; row != 0; row -= 4)
            hits = 16 * hits + 8 * sweep_pair(aim, pairs + (row - 1) * size) +
                   4 * sweep_pair(aim, pairs + (row - 2) * size) +
                   2 * sweep_pair(aim, pairs + (row - 3) * size) +
                   sweep_pair(aim, pairs + (row - 4) * size);
        return hits;
    }
    for (; rows; rows &= rows - 1)
        hits |= sweep_pair(aim, pairs + cdr_lowest_bit(rows) * size) << cdr_lowest_bit(rows);
    return hits;
}

static uint64_t sweep_pairs(const cdr_link_state *state, const cdr_sweep_visitor *visitor,
    const unsigned char *pairs, size_t size, uint64_t rows)
{
    if (visitor->targets)
        return sweep_aimed_pairs((sweep_aim){visitor->targets, NULL, visitor->link->member, 0},
            pairs, size, rows);
    return sweep_aimed_pairs((sweep_aim){NULL, state->roster->deleting, 0, state->roster->mask},
        pairs, size, rows);
}

/* For a single link in a dense column. The hits of a block are listed before any is visited, since
 * a loop for each word would end at a branch that cannot be predicted. */
static void sweep_dense_block(const cdr_link_state *state, cdr_column *column, uint32_t block,
    const uint64_t *rows, const cdr_sweep_visitor *visitor)
{
    const size_t size = column->shape.size;
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    const unsigned char *const values = column->head.values;
    const uint64_t *const present = column->head.present + first / 64;
    const cdr_link *const lead = state->index.link;
    uint64_t hits[CDR_BLOCK_WORDS] = {0};
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        if (rows[word] == 0)
            continue;
        const void *const slots = values + (first + word * 64) * size + lead->offset;
        /* The kernel is fastest on whole words, so a few that are not wanted are asked about too.
         */
        const uint64_t asked =
            cdr_count_bits(rows[word]) >= SWEEP_NEARLY_ALL ? present[word] : rows[word];
        if (!cdr_link_is_direct(lead)) {
            hits[word] = sweep_pairs(state, visitor, slots, size, asked) & rows[word];
            continue;
        }
        hits[word] = size == sizeof(uint32_t)
                         ? state->lookup(visitor->targets, slots, asked) & rows[word]
                         : cdr_bits_lookup_strided(visitor->targets, slots, size, rows[word]);
    }
    if (!cdr_block_any(hits))
        return;
    uint32_t holders[CDR_BLOCK_SLOTS + 1];
    const uint32_t count = cdr_block_list(hits, block, holders);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot;
        const cdr_link *const link = cdr_lead_resolve(lead, values + holders[i] * size, &slot);
        visitor->visit(visitor->context, column, holders[i], link, slot);
    }
}

typedef struct sweep_row {
    const cdr_link_state *state;
    const cdr_sweep_visitor *visitor;
    cdr_column *column;
    uint32_t holder;
    uint64_t references;
} sweep_row;

static void sweep_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    sweep_row *const row = context;
    row->references++;
    if (cdr_bits_test(row->visitor->targets, *slot))
        row->visitor->visit(row->visitor->context, row->column, row->holder, link, *slot);
}

static void sweep_member_slot(void *context, const cdr_link *link, uint32_t *slot)
{
    sweep_row *const row = context;
    row->references++;
    if (sweep_is_target(row->state, row->visitor, link, *slot))
        row->visitor->visit(row->visitor->context, row->column, row->holder, link, *slot);
}

/* Returns how many references it met, unless the link is single. */
static uint64_t sweep_column_block(const cdr_link_state *state, cdr_column *column, uint32_t block,
    const uint64_t *rows, const cdr_sweep_visitor *visitor)
{
    const cdr_link *const link = state->index.link;
    uint64_t chosen[CDR_BLOCK_WORDS];
    const uint64_t *const present = cdr_column_block(column, block, chosen);
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++)
        chosen[word] = rows[word] & present[word];
    sweep_row row = {state, visitor, column, 0, 0};
    if (cdr_link_is_single(link) && !column->sparse) {
        sweep_dense_block(state, column, block, chosen, visitor);
        for (uint32_t word = 0; !state->index.single && word < CDR_BLOCK_WORDS; word++)
            row.references += cdr_count_bits(chosen[word]);
        return row.references;
    }
    for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
        for (uint64_t bits = chosen[word]; bits; bits &= bits - 1) {
            row.holder = cdr_block_slot(block, word, bits);
            void *const value = cdr_column_at(column, row.holder);
            (void)(link->members == 0 ? cdr_link_each(link, value, sweep_slot, &row)
                                      : cdr_lead_follow(link, value, sweep_member_slot, &row));
        }
    }
    return row.references;
}

void cdr_sweep_block(const cdr_link_state *link, uint32_t block,
    const uint64_t rows[CDR_BLOCK_WORDS], const cdr_sweep_visitor *visitor)
{
    const cdr_component *const component = link->index.component;
    if (!cdr_block_any(rows))
        return;
    for (uint32_t i = 0; i < component->columns.count; i++)
        (void)sweep_column_block(link, component->columns.items[i], block, rows, visitor);
}

/* It tests each reference against the targets, so its cost does not depend on their number. */
static void sweep_scan(cdr_link_state *link, const cdr_sweep_visitor *visitor)
{
    const cdr_component *const component = link->index.component;
    const uint32_t blocks = cdr_table_blocks(component->table);
    link->references = 0;
    for (uint32_t i = 0; i < component->columns.count; i++) {
        cdr_column *const column = component->columns.items[i];
        for (uint32_t block = 0; block < blocks; block++) {
            if (column->sparse)
                block =
                    cdr_sparse_next(column->sparse, block << CDR_BLOCK_SHIFT) >> CDR_BLOCK_SHIFT;
            if (block >= blocks)
                break;
            uint64_t alive[CDR_BLOCK_WORDS];
            cdr_table_alive_words(component->table, block, alive);
            if (cdr_block_any(alive))
                link->references += sweep_column_block(link, column, block, alive, visitor);
        }
    }
}

static inline void sweep_look_up(const cdr_index *index, const cdr_link *link, uint32_t target,
    const cdr_sweep_visitor *visitor)
{
    const cadre_slots holders =
        cdr_holder_lists_read(&index->lists, cdr_index_number(index, link, target));
    for (uint32_t i = 0; i < holders.count; i++)
        visitor->visit(visitor->context, index->component->column, holders.items[i], link, target);
}

static void sweep_look_up_deleting(const cdr_table_state *target, const cdr_index *index,
    const cdr_link *link, const cdr_sweep_visitor *visitor)
{
    for (uint32_t i = 0; i < target->blocks.count; i++) {
        const uint32_t block = target->blocks.items[i];
        const uint64_t *const deleting = cdr_table_deleting_words(target->table, block);
        for (uint32_t word = 0; word < CDR_BLOCK_WORDS; word++) {
            for (uint64_t bits = deleting[word]; bits; bits &= bits - 1)
                sweep_look_up(index, link, cdr_block_slot(block, word, bits), visitor);
        }
    }
}

void cdr_sweep_all(const cdr_refs *refs, cdr_link_state *link, const cdr_sweep_visitor *visitor)
{
    if (!link->indexed) {
        sweep_scan(link, visitor);
        return;
    }
    const cdr_link *const lead = link->index.link;
    const cdr_roster *const roster = link->roster;
    for (uint32_t i = 0; i < (roster ? roster->dying_count : 1); i++) {
        const cdr_link *const member = roster ? lead + roster->dying[i] : lead;
        sweep_look_up_deleting(&refs->tables[member->target], &link->index, member, visitor);
    }
}

void cdr_sweep_some(cdr_link_state *link, cadre_slots targets, const cdr_sweep_visitor *visitor)
{
    if (!link->indexed) {
        sweep_scan(link, visitor);
        return;
    }
    const cdr_index *const index = &link->index;
    for (uint32_t i = 0; i < targets.count; i++) {
        const uint32_t ahead = i + SWEEP_PREFETCH_DISTANCE;
        if (ahead < targets.count) {
            const uint32_t number = cdr_index_number(index, visitor->link, targets.items[ahead]);
            if (number < index->lists.targets.count)
                CDR_PREFETCH(&index->lists.targets.items[number]);
        }
        sweep_look_up(index, visitor->link, targets.items[i], visitor);
    }
}

void cdr_sweep_keys(const cdr_link_state *link, uint32_t holder, const cdr_sweep_visitor *visitor)
{
    const cdr_index *const index = &link->index;
    const cadre_slots row = cdr_index_copied(index, holder);
    const uint32_t *visited = NULL;
    for (const uint32_t *pair = row.items; pair < row.items + row.count; pair += 2) {
        uint32_t slot;
        const cdr_link *const member = cdr_index_target(index, pair[0], &slot);
        if (!sweep_is_target(link, visitor, member, slot) || (visited && visited[1] == pair[1]))
            continue;
        visitor->visit(visitor->context, cdr_isotope_find(index->component, pair[1]), holder,
            member, slot);
        visited = pair;
    }
}

/* An index is excused if it is that of the link and is told the rows, or that of another link of
 * the component, which does not change. */
cdr_index *cdr_sweep_begin_writes(const cdr_refs *refs, cdr_link_state *link)
{
    const cdr_component_model *const model = link->index.component->model;
    for (uint32_t i = 0; i < model->links.count; i += cdr_link_span(&model->links.items[i])) {
        cdr_link_state *const other = cdr_refs_link(refs, (cdr_link_place){model->index, i});
        other->excused = !other->index.single && (other != link || link->indexed) &&
                         cdr_index_has_heard(&other->index);
    }
    return link->indexed && !link->index.single ? &link->index : NULL;
}

void cdr_sweep_end_writes(const cdr_refs *refs, const cdr_link_state *link)
{
    const cdr_component_model *const model = link->index.component->model;
    for (uint32_t i = 0; i < model->links.count; i += cdr_link_span(&model->links.items[i])) {
        cdr_link_state *const other = cdr_refs_link(refs, (cdr_link_place){model->index, i});
        if (other->excused)
            cdr_index_excuse(&other->index);
    }
}
