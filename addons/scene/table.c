#include "table.h"

#include <string.h>

static uint64_t stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

uint64_t scene_hash(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t hash = stir(stir(0, seed), size), word;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = stir(hash, word);
    }
    for (word = 0; size != 0; size--)
        word = word << 8 | *next++;
    return stir(stir(hash, word), 0);
}

/* The entry that is like `wanted`, or else the vacant one where it would go. */
static scene_entry *probe(const scene_table *table, const scene_entry *wanted)
{
    for (size_t at = wanted->hash;; at++) {
        scene_entry *const entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->text || (entry->hash == wanted->hash && entry->space == wanted->space &&
                                entry->length == wanted->length &&
                                memcmp(entry->text, wanted->text, wanted->length) == 0))
            return entry;
    }
}

static scene_entry entry_for(uint32_t space, const char *text, size_t length)
{
    return (scene_entry){
        text, (uint32_t)length, space, (uint32_t)scene_hash(space, text, length), SCENE_NONE};
}

bool scene_table_reserve(scene_table *table, size_t more)
{
    if (more > SIZE_MAX / 8 / sizeof(scene_entry) - table->count)
        return false;
    scene_table grown = *table;
    while (grown.capacity / 4 * 3 < table->count + more)
        grown.capacity = grown.capacity != 0 ? grown.capacity * 2 : 16;
    if (grown.capacity == table->capacity)
        return true;
    const size_t size = grown.capacity * sizeof(scene_entry);
    grown.entries = cadre_unstable_resize(table->allocator, NULL, 0, size);
    if (!grown.entries)
        return false;
    memset(grown.entries, 0, size);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].text)
            *probe(&grown, &table->entries[i]) = table->entries[i];
    }
    scene_table_free(table);
    *table = grown;
    return true;
}

uint32_t scene_table_get(const scene_table *table, uint32_t space, const char *text, size_t length)
{
    if (table->count == 0)
        return SCENE_NONE;
    const scene_entry wanted = entry_for(space, text, length);
    const scene_entry *const entry = probe(table, &wanted);
    return entry->text ? entry->value : SCENE_NONE;
}

scene_entry *scene_table_put(scene_table *table, uint32_t space, const char *text, size_t length)
{
    const scene_entry wanted = entry_for(space, text, length);
    scene_entry *entry = table->capacity != 0 ? probe(table, &wanted) : NULL;
    if (entry && entry->text)
        return entry;
    if (!entry || table->count == table->capacity / 4 * 3) {
        if (!scene_table_reserve(table, 1))
            return NULL;
        entry = probe(table, &wanted);
    }
    *entry = wanted;
    table->count++;
    return entry;
}

void scene_table_free(scene_table *table)
{
    cadre_unstable_release(table->allocator, table->entries, table->capacity * sizeof(scene_entry));
    *table = (scene_table){.allocator = table->allocator};
}
