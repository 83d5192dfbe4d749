/* The table of fingerprints through which inlined code finds columns.
 *
 * It is filled once, since it points only to heads and tails, which never move. Each fingerprint
 * has two possible entries, so a lookup is two comparisons and no loop. */
#include "store/store.h"

#define DIRECTORY_EVICTIONS 32 /* a longer chain is taken for a cycle */

/* Entries for each fingerprint, past which it stops growing. */
#define DIRECTORY_LARGEST_SPREAD 16

/* Cuckoo insertion. Returns false if some entry was left out; its macros then go by name. */
static bool directory_insert(cadre_impl_entry *entries, uint64_t mask, cadre_impl_entry entry)
{
    uint64_t at = 0;
    for (uint32_t attempt = 0; attempt < DIRECTORY_EVICTIONS; attempt++) {
        const uint64_t first = entry.fingerprint & mask;
        const uint64_t second = (entry.fingerprint >> 32) & mask;
        /* Entry 0 stays empty, since every lookup lands there while the mask is 0. */
        const bool first_free = first != 0 && entries[first].id == 0;
        const bool second_free = second != 0 && entries[second].id == 0;
        at = first_free || (!second_free && first != 0 && first != at) ? first : second;
        if (at == 0)
            return false;
        const cadre_impl_entry evicted = entries[at];
        entries[at] = entry;
        if (evicted.id == 0)
            return true;
        entry = evicted;
    }
    return false;
}

static bool directory_fill(const cdr_store *store, cadre_impl_entry *entries, uint64_t mask)
{
    bool complete = true;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        cadre_impl_entry entry = {table->model->fingerprint, &table->live->head, NULL, i + 1};
        /* An empty row's fingerprint is the archetype's own, and says nothing of other rows. */
        if (table->model->declared_count > 0)
            complete &= directory_insert(entries, mask, entry);
        entry.fingerprint = table->model->row_fingerprint;
        entry.tail = table->tail.columns ? &table->tail : NULL;
        complete &= directory_insert(entries, mask, entry);
        for (uint32_t j = 0; j <= table->model->user_count; j++) {
            const cdr_component *const component = &table->components[j];
            entry = (cadre_impl_entry){component->model->fingerprint, cdr_component_head(component),
                NULL, component->model->index + 1};
            complete &= directory_insert(entries, mask, entry);
        }
    }
    return complete;
}

bool cdr_directory_create(cdr_store *store)
{
    const size_t count = store->model->component_count + (size_t)store->model->archetype_count * 2;
    size_t size = 16;
    /* At most a quarter full, so that most are found at their first entry. */
    while (size < count * 4)
        size *= 2;
    for (;; size *= 2) {
        cadre_impl_entry *const entries = CDR_NEW(&store->allocator, cadre_impl_entry, size);
        if (!entries)
            return false;
        if (directory_fill(store, entries, size - 1) || size >= count * DIRECTORY_LARGEST_SPREAD) {
            store->directory = (cadre_impl_directory){entries, size - 1};
            return true;
        }
        CDR_DELETE(&store->allocator, entries, size);
    }
}

void cdr_directory_destroy(cdr_store *store)
{
    CDR_DELETE(&store->allocator, (cadre_impl_entry *)store->directory.entries,
        store->directory.mask + 1);
}
