/* Open addressing with linear probing, at most half full. */
#include "base/name_index.h"

#define NAME_INDEX_FIRST_CAPACITY 4U

typedef struct cdr_name_entry {
    cdr_name name; /* no text if the entry is free */
    uint32_t space, number;
} cdr_name_entry;

/* The entry with that name, or the free one where it belongs. */
static cdr_name_entry *name_index_probe(const cdr_name_index *index, uint32_t space, cdr_name name)
{
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    const bool address = name.length == SIZE_MAX;
    uint64_t hash = (space + (address ? (uintptr_t)name.text : 0)) * odd;
    for (size_t i = 0; !address && i < name.length; i++)
        hash = (hash ^ (unsigned char)name.text[i]) * odd;
    for (size_t at = (size_t)((hash ^ hash >> 29) * odd >> 32);; at++) {
        cdr_name_entry *const entry = &index->entries[at & (index->capacity - 1)];
        if (!entry->name.text)
            return entry;
        if (entry->space == space && entry->name.length == name.length &&
            (address ? entry->name.text == name.text
                     : memcmp(entry->name.text, name.text, name.length) == 0))
            return entry;
    }
}

uint32_t cdr_name_index_find(const cdr_name_index *index, uint32_t space, cdr_name name)
{
    if (index->count == 0)
        return CDR_NONE;
    const cdr_name_entry *const entry = name_index_probe(index, space, name);
    return entry->name.text ? entry->number : CDR_NONE;
}

bool cdr_name_index_reserve(cdr_name_index *index, cdr_arena *arena, size_t more)
{
    if (more <= index->capacity / 2 - index->count)
        return true;
    if (more > SIZE_MAX / 4 - index->count)
        return false;
    cdr_name_index grown = {.count = index->count, .capacity = NAME_INDEX_FIRST_CAPACITY};
    while (grown.capacity / 2 < index->count + more)
        grown.capacity *= 2;
    grown.entries = CDR_ARENA_NEW(arena, cdr_name_entry, grown.capacity);
    if (!grown.entries)
        return false;
    for (size_t i = 0; i < index->capacity; i++) {
        const cdr_name_entry *const entry = &index->entries[i];
        if (entry->name.text)
            *name_index_probe(&grown, entry->space, entry->name) = *entry;
    }
    *index = grown;
    return true;
}

uint32_t *cdr_name_index_add(cdr_name_index *index, cdr_arena *arena, uint32_t space, cdr_name name,
    uint32_t initial)
{
    if (!cdr_name_index_reserve(index, arena, 1))
        return NULL;
    cdr_name_entry *const entry = name_index_probe(index, space, name);
    if (!entry->name.text) {
        *entry = (cdr_name_entry){name, space, initial};
        index->count++;
    }
    return &entry->number;
}
