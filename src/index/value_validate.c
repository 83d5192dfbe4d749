/* Checks a value index: the mirror against the store, and the table against the mirror. */
#include "index/value_index.h"

#include "store/ids.h"

static bool mirror_block_is_stamped(const cadre_index *index, const cdr_value_member *member,
    uint32_t block)
{
    return cdr_stamps_at(&member->column->writes, block) > index->table.head.since ||
           cdr_stamps_at(&member->table->live->presence, block) > index->table.head.since ||
           cdr_stamps_at(&member->table->deleting->presence, block) > index->table.head.since;
}

static bool mirror_block_is_sound(const cadre_index *index, const cdr_value_member *member,
    uint32_t block)
{
    uint64_t rows[CDR_BLOCK_WORDS];
    cdr_value_member_rows(member, block, rows);
    const cdr_value_page *const page = cdr_value_page_of(member, block << CDR_BLOCK_SHIFT);
    if (!page)
        return !cdr_block_any(rows);
    if (memcmp(rows, page->present, sizeof rows) != 0)
        return false;
    const cadre_id *const ids = cdr_table_ids(member->table);
    for (uint32_t row = 0; row < CDR_BLOCK_SLOTS; row++) {
        const uint32_t slot = (block << CDR_BLOCK_SHIFT) + row;
        if (cdr_bits_test(rows, row) &&
            ((ids && ids[slot] != page->ids[row]) ||
                cdr_bucket_of_value(&index->table, cdr_column_at(member->column, slot)) !=
                    cdr_bucket_in_use(&index->table, page->keys[row])))
            return false;
    }
    return true;
}

static bool mirror_has(const cadre_index *index, uint64_t key, cadre_family_ref who)
{
    const cdr_value_page *const page =
        who.member < index->model->member_count
            ? cdr_value_page_of(&index->members[who.member], who.slot)
            : NULL;
    return page && cdr_bits_test(page->present, who.slot % CDR_BLOCK_SLOTS) &&
           page->keys[who.slot % CDR_BLOCK_SLOTS] == key;
}

static bool mirror_has_group(const cadre_index *index, uint64_t key, const cdr_value_group *group)
{
    const cdr_peers *const peers = &group->peers;
    if (peers->size < 2 || peers->backlog)
        return peers->size >= 2 && group->listed;
    cdr_peer previous = {0, 0, 0};
    for (uint32_t i = 0; i < peers->count; i++) {
        const cdr_peer peer = cdr_peers_at(peers, &index->table.shape, i);
        if (!cdr_peer_precedes(previous, peer) ||
            !mirror_has(index, key, (cadre_family_ref){peer.slot, peer.member}) ||
            peer.id != cdr_value_member_id(&index->members[peer.member], peer.slot))
            return false;
        previous = peer;
    }
    return peers->count == peers->size;
}

/* `count` is how many entities the mirror has. */
static bool mirror_has_table(const cadre_index *index, uint64_t count)
{
    const cdr_value_table *const table = &index->table;
    size_t used = 0, shared = 0;
    for (size_t i = 0; i < table->capacity; i++) {
        const cdr_bucket *const bucket = &table->head.buckets[i];
        if (cdr_bucket_is_empty(bucket))
            continue;
        const cdr_value_group *const group = cdr_bucket_group(table, bucket);
        if (cdr_bucket_in_use(table, bucket->key) != bucket ||
            !(group ? mirror_has_group(index, bucket->key, group)
                    : mirror_has(index, bucket->key, bucket->who)))
            return false;
        used++;
        shared += group != NULL;
        count -= group ? group->peers.size : 1;
    }
    return count == 0 && used == table->used && shared == table->shared;
}

static bool mirror_is_sound(const cadre_index *index)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < index->model->member_count; i++) {
        const cdr_value_member *const member = &index->members[i];
        for (uint32_t block = 0; block < member->pages.count; block++) {
            for (uint32_t word = 0; member->pages.items[block] && word < CDR_BLOCK_WORDS; word++)
                count += cdr_count_bits(member->pages.items[block]->present[word]);
        }
        if (!member->table || index->table.head.since == 0 ||
            member->replacements != member->table->replacements)
            continue;
        for (uint32_t block = 0; block < member->table->capacity >> CDR_BLOCK_SHIFT; block++) {
            if (!mirror_block_is_stamped(index, member, block) &&
                !mirror_block_is_sound(index, member, block))
                return false;
        }
    }
    return mirror_has_table(index, count);
}

cadre_status cdr_value_indexes_validate(const cdr_value_indexes *indexes, cadre_error *error)
{
    for (uint32_t i = 0; indexes && i < indexes->count; i++) {
        const cdr_index_entry *const entry = indexes->items[i].model->entry;
        if (!mirror_is_sound(&indexes->items[i]))
            return CDR_FAIL(error, CADRE_ERROR_INVALID, "the index on %s.%s is out of date",
                entry->archetype, entry->component);
    }
    return CADRE_OK;
}
