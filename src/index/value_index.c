#include "index/value_index.h"

#include "store/ids.h"
#include "types/value.h"

static const uint64_t indexes_always_later = UINT64_MAX;

static size_t indexes_page_bytes(const cdr_value_member *member)
{
    return sizeof(cdr_value_page) + (member->table->ids ? CDR_BLOCK_SLOTS * sizeof(cadre_id) : 0);
}

static void indexes_free_page(const cadre_index *index, cdr_value_member *member, uint32_t block)
{
    cdr_release(&index->store->allocator, member->pages.items[block], indexes_page_bytes(member),
        CDR_ALIGNMENT);
    member->pages.items[block] = NULL;
}

static void indexes_clear(cadre_index *index)
{
    for (uint32_t i = 0; i < index->model->member_count; i++) {
        cdr_value_member *const member = &index->members[i];
        for (uint32_t block = 0; block < member->pages.count; block++)
            indexes_free_page(index, member, block);
        CDR_ARRAY_FREE(&index->store->allocator, &member->pages);
        cdr_notes_free(&member->notes, member->column);
    }
    cdr_value_table_clear(&index->table);
}

static bool indexes_fill(cadre_index *index, cdr_store *store, const cdr_index_model *model)
{
    *index = (cadre_index){.table.head.latest = {&indexes_always_later, &indexes_always_later},
        .model = model,
        .store = store,
        .members = CDR_NEW(&store->allocator, cdr_value_member, model->member_count)};
    if (!index->members)
        return false;
    cdr_peers_shape shape = {&store->allocator, model->on_family ? 2 : 1, false};
    for (uint32_t i = 0; i < model->member_count; i++) {
        if (model->components[i] == CDR_NONE)
            continue;
        cdr_component *const component = &store->components[model->components[i]];
        const cdr_table *const table = component->table;
        component->watched = true;
        index->members[i] = (cdr_value_member){table, component->column, .number = i};
        shape.ids |= table->ids != NULL;
        if (model->on_family)
            continue;
        index->table.head.latest[0] = &component->column->writes.latest;
        index->table.head.latest[1] = &table->deleting->presence.latest;
        cadre_impl_entry *const entry =
            (cadre_impl_entry *)cadre_impl_find(&store->directory, component->model->fingerprint);
        if (entry && entry->column == &component->column->head)
            entry->tail = (const cadre_impl_tail *)(const void *)&index->table.head;
    }
    cdr_value_table_init(&index->table, model->type, shape);
    return true;
}

cadre_status cdr_value_indexes_create(cdr_store *store, cdr_value_indexes **result,
    cadre_error *error)
{
    const cdr_model *const model = store->model;
    cdr_value_indexes *const indexes = *result = CDR_NEW(&store->allocator, cdr_value_indexes, 1);
    if (!indexes)
        return CDR_NO_MEMORY(error, "making indexes");
    indexes->store = store;
    indexes->items = CDR_NEW(&store->allocator, cadre_index, model->index_count);
    if (!indexes->items)
        return CDR_NO_MEMORY(error, "making indexes");
    for (; indexes->count < model->index_count; indexes->count++) {
        cadre_index *const index = &indexes->items[indexes->count];
        if (!indexes_fill(index, store, &model->indexes[indexes->count]))
            return CDR_NO_MEMORY(error, "making indexes");
    }
    return CADRE_OK;
}

void cdr_value_indexes_destroy(cdr_value_indexes *indexes)
{
    if (!indexes)
        return;
    const cdr_store *const store = indexes->store;
    for (cadre_index *index = indexes->items; indexes->count-- > 0; index++) {
        indexes_clear(index);
        CDR_DELETE(&store->allocator, index->members, index->model->member_count);
    }
    CDR_DELETE(&store->allocator, indexes->items, store->model->index_count);
    CDR_DELETE(&store->allocator, indexes, 1);
}

size_t cdr_value_indexes_bytes(const cdr_value_indexes *indexes, const cdr_table *table)
{
    size_t bytes = 0;
    for (uint32_t i = 0; indexes && i < indexes->count; i++) {
        const cadre_index *const index = &indexes->items[i];
        const cdr_value_member *member = index->members;
        while (!member->table)
            member++;
        bytes += member->table == table ? cdr_value_table_bytes(&index->table) : 0;
        for (; member < index->members + index->model->member_count; member++) {
            if (member->table != table)
                continue;
            bytes += member->notes.slots / 8 + member->pages.capacity * sizeof(cdr_value_page *);
            for (uint32_t block = 0; block < member->pages.count; block++)
                bytes += member->pages.items[block] ? indexes_page_bytes(member) : 0;
        }
    }
    return bytes;
}

static CDR_NOINLINE cdr_value_page *indexes_add_page(const cadre_index *index,
    cdr_value_member *member, uint32_t block)
{
    const cadre_allocator *const allocator = &index->store->allocator;
    if (!CDR_EXTEND(allocator, &member->pages, block + 1))
        return NULL;
    cdr_value_page *const page = cdr_allocate(allocator, indexes_page_bytes(member), CDR_ALIGNMENT);
    if (page)
        memset(page->present, 0, sizeof page->present);
    return member->pages.items[block] = page;
}

/* Repairs the `rows` of one word of slots. Those of `wanted` should be in the index. */
static bool indexes_repair_word(cadre_index *index, cdr_value_member *member, uint32_t word,
    uint64_t rows, uint64_t wanted)
{
    cdr_value_table *const table = &index->table;
    cdr_value_page *page = cdr_value_page_of(member, word * 64);
    if (!page && (rows & wanted) == 0)
        return true;
    if (!page && !(page = indexes_add_page(index, member, word / CDR_BLOCK_WORDS)))
        return false;
    const cadre_id *const ids = cdr_table_ids(member->table);
    uint64_t *const present = &page->present[word % CDR_BLOCK_WORDS];
    for (rows &= wanted | *present; rows != 0; rows &= rows - 1) {
        const uint32_t slot = word * 64 + cdr_lowest_bit(rows), row = slot % CDR_BLOCK_SLOTS;
        const void *const value =
            wanted & cdr_bit(slot) ? cdr_column_at(member->column, slot) : NULL;
        if (*present & cdr_bit(slot)) {
            if (value && (!ids || ids[slot] == page->ids[row]) &&
                cdr_key_stands_for(&table->keys, page->keys[row], value))
                continue;
            *present &= ~cdr_bit(slot);
            if (value)
                cdr_value_table_prefetch(table, value);
            if (!cdr_value_table_leave(table, page->keys[row],
                    (cdr_peer){ids ? page->ids[row] : 0, slot, member->number}))
                return false;
        }
        if (!value)
            continue;
        cdr_bucket *const bucket = cdr_value_table_claim(table, value);
        if (!bucket)
            return false;
        const cadre_family_ref alone = bucket->who;
        *present |= cdr_bit(slot);
        page->keys[row] = bucket->key;
        if (ids)
            page->ids[row] = ids[slot];
        if (!cdr_value_table_join(table, bucket,
                alone.slot ? cdr_value_member_id(&index->members[alone.member], alone.slot) : 0,
                (cdr_peer){ids ? ids[slot] : 0, slot, member->number}))
            return false;
    }
    return true;
}

/* Unless `whole`, only the rows that came or went. */
static bool indexes_repair_block(cadre_index *index, cdr_value_member *member, uint32_t block,
    bool whole)
{
    uint64_t wanted[CDR_BLOCK_WORDS];
    cdr_value_member_rows(member, block, wanted);
    const cdr_value_page *const page = cdr_value_page_of(member, block << CDR_BLOCK_SHIFT);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        const uint64_t present = page ? page->present[i] : 0;
        const uint64_t rows = whole ? wanted[i] | present : wanted[i] ^ present;
        if (rows != 0 &&
            !indexes_repair_word(index, member, block * CDR_BLOCK_WORDS + i, rows, wanted[i]))
            return false;
    }
    if (page && !cdr_block_any(wanted))
        indexes_free_page(index, member, block);
    return true;
}

/* For the blocks of one tree in which any row may differ. */
static inline bool indexes_follow(cadre_index *index, cdr_value_member *member,
    const cdr_stamps *stamps, bool whole)
{
    const uint64_t since = index->table.head.since;
    if (stamps->coarse <= since)
        return true;
    const uint32_t blocks = member->table->capacity >> CDR_BLOCK_SHIFT;
    for (uint32_t block = cdr_stamps_next(stamps, since, 0); block < blocks;
         block = cdr_stamps_next(stamps, since, block + 1)) {
        if (!cdr_stamp_is_coarse(cdr_stamps_at(stamps, block), since))
            continue;
        if (whole)
            cdr_notes_forget_block(&member->notes, block);
        if (!indexes_repair_block(index, member, block, whole))
            return false;
    }
    return true;
}

static bool indexes_take_notes(cadre_index *index, cdr_value_member *member)
{
    const uint32_t group_pages = CDR_FAN / CDR_NOTES_PAGE_BLOCKS;
    const cdr_notes *const notes = &member->notes;
    const cdr_stamps *const writes = &member->column->writes;
    const uint64_t since = index->table.head.since;
    const uint32_t pages = (uint32_t)cdr_word_count(notes->slots / 64);
    for (uint32_t group = 0; group * group_pages < pages; group++) {
        if (group % CDR_FAN == 0 && writes->regions[group / CDR_FAN] <= since) {
            group += CDR_FAN - 1;
            continue;
        }
        if (writes->groups[group] <= since)
            continue;
        for (uint32_t page = group * group_pages; page < CDR_MIN((group + 1) * group_pages, pages);
             page++) {
            for (uint64_t *words = &notes->words[page]; *words != 0; *words &= *words - 1) {
                const uint32_t word = page * 64 + cdr_lowest_bit(*words);
                const uint64_t rows = notes->rows[word];
                notes->rows[word] = 0;
                if (!indexes_repair_word(index, member, word, rows,
                        member->column->head.present[word] &
                            ~member->table->deleting->head.present[word]))
                    return false;
            }
        }
    }
    return true;
}

/* An id changes only with its entity, and so where the column is stamped or noted too. So does the
 * live set, but for the slots of deleting entities, and those that packing leaves for others. */
static bool indexes_repair_member(cadre_index *index, cdr_value_member *member)
{
    const cdr_table *const table = member->table;
    if (index->table.head.since == 0) {
        member->replacements = table->replacements;
        for (uint32_t block = 0; block < cdr_table_blocks(table); block++) {
            if (!indexes_repair_block(index, member, block, true))
                return false;
        }
    } else if (!indexes_follow(index, member, &member->column->writes, true) ||
               !indexes_take_notes(index, member) ||
               (table->model->options.packed &&
                   !indexes_follow(index, member, &table->live->presence, false)) ||
               !indexes_follow(index, member, &table->deleting->presence, false)) {
        return false;
    }
    return member->notes.slots == table->capacity || member->column->sparse ||
           cdr_notes_cover(&member->notes, member->column, table->capacity);
}

static CDR_COLD cadre_status indexes_fail(cadre_index *index, cadre_error *error)
{
    indexes_clear(index);
    return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while indexing %s.%s",
        index->model->entry->archetype, index->model->entry->component);
}

static cadre_status indexes_repair(cadre_index *index, cadre_error *error)
{
    cdr_value_member *const end = index->members + index->model->member_count;
    bool stamped = false, replaced = false;
    for (const cdr_value_member *member = index->members; member < end; member++) {
        if (!member->table)
            continue;
        stamped |= member->column->writes.latest > index->table.head.since ||
                   member->table->deleting->presence.latest > index->table.head.since;
        replaced |= member->replacements != member->table->replacements;
    }
    if (!stamped)
        return CADRE_OK;
    if (replaced)
        indexes_clear(index);
    for (cdr_value_member *member = index->members; member < end; member++) {
        if (member->table && !indexes_repair_member(index, member))
            return indexes_fail(index, error);
    }
    index->table.head.since = cdr_clock_observe(&index->store->clock);
    for (cdr_value_member *member = index->members; member < end; member++) {
        if (member->notes.rows)
            cdr_notes_restart(&member->notes, member->column, index->table.head.since);
    }
    return CADRE_OK;
}

cadre_status cdr_value_index_find(cadre_index *index, const void *value, cadre_slots *found,
    cadre_error *error)
{
    CDR_TRY(indexes_repair(index, error));
    const cdr_bucket *const bucket = cdr_bucket_of_value(&index->table, value);
    cdr_value_group *const group = cdr_bucket_group(&index->table, bucket);
    if (group && !cdr_peers_settle(&group->peers, &index->table.shape))
        return indexes_fail(index, error);
    *found = cdr_bucket_list(&index->table, bucket);
    return CADRE_OK;
}

cadre_status cdr_value_index_prepare(cadre_index *index, cadre_error *error)
{
    CDR_TRY(indexes_repair(index, error));
    if (!cdr_value_table_settle(&index->table))
        return indexes_fail(index, error);
    return CADRE_OK;
}

cadre_slots cadre_index_find(const cadre_index *index, const void *value)
{
    if (!index || !value || index->table.shape.width != 1)
        return (cadre_slots){NULL, 0};
    return cdr_bucket_list(&index->table, cdr_bucket_of_value(&index->table, value));
}

cadre_family_refs cadre_index_find_refs(const cadre_index *index, const void *value)
{
    if (!index || !value || index->table.shape.width != 2)
        return (cadre_family_refs){NULL, 0};
    const cadre_slots found =
        cdr_bucket_list(&index->table, cdr_bucket_of_value(&index->table, value));
    return (cadre_family_refs){(const cadre_family_ref *)(const void *)found.items, found.count};
}

cadre_status cdr_value_index_check(cadre_index *index, cadre_error *error)
{
    const cdr_value_table *const table = &index->table;
    if (!index->model->options.unique)
        return CADRE_OK;
    CDR_TRY(cdr_value_index_prepare(index, error));
    if (table->shared == 0)
        return CADRE_OK;
    cdr_peer pair[2] = {{UINT64_MAX, UINT32_MAX, UINT32_MAX}, {0, 0, 0}};
    for (uint32_t i = 0; i < table->groups.count; i++) {
        const cdr_peers *const peers = &table->groups.items[i].peers;
        if (peers->count == 0 || !cdr_peer_precedes(cdr_peers_at(peers, &table->shape, 0), pair[0]))
            continue;
        pair[0] = cdr_peers_at(peers, &table->shape, 0);
        pair[1] = cdr_peers_at(peers, &table->shape, 1);
    }
    const cdr_value_member *const first = &index->members[pair[0].member];
    char value[256] = "";
    cdr_text text = {value, sizeof value, 0};
    cdr_value_print(index->model->type, cdr_column_at(first->column, pair[0].slot), &text);
    return CDR_FAIL(error, CADRE_ERROR_DUPLICATE,
        "%s.%s must be unique, but %s %lu and %s %lu both have %s", index->model->entry->archetype,
        index->model->entry->component, first->table->model->name, (unsigned long)pair[0].slot,
        index->members[pair[1].member].table->model->name, (unsigned long)pair[1].slot, value);
}
