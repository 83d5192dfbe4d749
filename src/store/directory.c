/* The table of fingerprints through which inlined code finds columns.
 *
 * It is filled once, since it points only to heads and tails, which never move. Each fingerprint
 * has two possible entries, so a lookup is two comparisons and no loop. */
#include "store/members.h"
#include "types/kinds.h"

#include <stdio.h>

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

/* A cell goes by its type's name, which the fingerprint of a number, a string or a reference leaves
 * out. Such a type is the one that a macro means only under the typed layer's name for it. */
static bool directory_print_implies_name(const cadre_type *type)
{
    if (cdr_kind_of(type)->named)
        return true;
    char name[CADRE_MAX_NAME + 8];
    if (type->kind == CADRE_TYPE_INT || type->kind == CADRE_TYPE_UINT)
        (void)snprintf(name, sizeof name, "%sint%u_t", type->kind == CADRE_TYPE_UINT ? "u" : "",
            (unsigned)type->size * 8);
    else if (type->kind == CADRE_TYPE_REFERENCE || type->kind == CADRE_TYPE_WEAK)
        (void)snprintf(name, sizeof name, "%s%s", type->target,
            type->kind == CADRE_TYPE_WEAK ? "Weak" : "Ref");
    else
        return strcmp(type->name, type->kind == CADRE_TYPE_BOOL     ? "bool"
                                  : type->kind == CADRE_TYPE_CHAR   ? "char"
                                  : type->kind == CADRE_TYPE_STRING ? "cadre_string"
                                  : type->kind == CADRE_TYPE_PREFAB ? "cadre_prefab"
                                  : type->size == sizeof(float)     ? "float"
                                                                    : "double") == 0;
    return strcmp(type->name, name) == 0;
}

/* Whether the host's macros may name the cell. An observers' backlog is transient. */
static bool directory_lists_cell(const cdr_cell_model *cell)
{
    return (cell->kind == CDR_CELL_GLOBAL || (cell->kind == CDR_CELL_EVENTS && !cell->transient)) &&
           directory_print_implies_name(&cell->type->desc);
}

static bool directory_fill(const cdr_store *store, cadre_impl_entry *entries, uint64_t mask)
{
    bool complete = true;
    for (uint32_t i = 0; i < store->model->archetype_count; i++) {
        const cdr_table *const table = &store->tables[i];
        cadre_impl_entry entry = {
            table->model->fingerprint, &table->live->head, NULL, table->model->id, i};
        /* An empty row's fingerprint is the archetype's own, and says nothing of other rows. */
        if (table->model->declared_count > 0)
            complete &= directory_insert(entries, mask, entry);
        entry.fingerprint = table->model->row_fingerprint;
        entry.tail = table->tail.columns ? &table->tail : NULL;
        complete &= directory_insert(entries, mask, entry);
        if (table->model->user_count > table->model->declared_count)
            complete &= directory_insert(entries, mask,
                (cadre_impl_entry){CADRE_IMPL_HASH_EXTENT(table->model->row_fingerprint),
                    .id = table->model->user_count, .index = table->model->first_component});
        for (uint32_t j = 0; j <= table->model->user_count; j++) {
            const cdr_component *const component = &table->components[j];
            entry = (cadre_impl_entry){component->model->fingerprint, cdr_component_head(component),
                NULL, component->model->id, component->model->index};
            complete &= directory_insert(entries, mask, entry);
        }
    }
    for (uint32_t i = 0; i < store->model->cell_count; i++) {
        const cdr_cell_model *const cell = &store->model->cells[i];
        if (!directory_lists_cell(cell))
            continue;
        const uint64_t print = cadre_impl_hash_cell(cell->type->fingerprint,
            cell->type->desc.alignment, cell->kind == CDR_CELL_EVENTS);
        complete &= directory_insert(entries, mask, (cadre_impl_entry){print, .id = i + 1});
    }
    cadre_impl_entry *const rows = entries + mask + 1;
    cdr_member_entries_fill(store, rows);
    for (uint32_t i = 0; i < store->model->family_count; i++)
        complete &=
            directory_insert(entries, mask, cdr_family_entry_in(&store->model->families[i], rows));
    for (uint32_t i = 0; i < store->model->shared_count; i++)
        complete &= directory_insert(entries, mask, cdr_shared_entry_in(store->model, i, rows));
    return complete;
}

bool cdr_directory_create(cdr_store *store)
{
    size_t count = store->model->component_count + (size_t)store->model->archetype_count * 2;
    for (uint32_t i = 0; i < store->model->cell_count; i++)
        count += directory_lists_cell(&store->model->cells[i]);
    count += (size_t)store->model->family_count + store->model->shared_count;
    const size_t members = cdr_member_entry_count(store->model);
    size_t size = 16;
    /* At most a quarter full, so that most are found at their first entry. */
    while (size < count * 4)
        size *= 2;
    for (;; size *= 2) {
        cadre_impl_entry *const entries =
            CDR_NEW(&store->allocator, cadre_impl_entry, size + members);
        if (!entries)
            return false;
        if (directory_fill(store, entries, size - 1) || size >= count * DIRECTORY_LARGEST_SPREAD) {
            store->directory = (cadre_impl_directory){entries, size - 1};
            return true;
        }
        CDR_DELETE(&store->allocator, entries, size + members);
    }
}

void cdr_directory_destroy(cdr_store *store)
{
    CDR_DELETE(&store->allocator, (cadre_impl_entry *)store->directory.entries,
        store->directory.mask + 1 + cdr_member_entry_count(store->model));
}
