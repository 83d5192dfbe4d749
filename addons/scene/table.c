#include "table.h"

#include <string.h>

static uint64_t stir(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static uint64_t load(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last bytes are read in pieces that may overlap, which spares short names a loop. */
uint64_t scene_hash(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t hash = stir(seed, (uint64_t)size << 32), word = 0;
    for (; size > 8; size -= 8, next += 8)
        hash = stir(hash, load(next, 8));
    if (size >= 4)
        word = load(next, 4) << 32 | load(next + size - 4, 4);
    else if (size != 0)
        word = (uint64_t)next[0] << 16 | (uint64_t)next[size / 2] << 8 | next[size - 1];
    return stir(stir(hash, word), 0);
}

/* The entry that is like `wanted`, or else the vacant one where it would go. */
static inline scene_entry *probe(const scene_table *table, const scene_entry *wanted)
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

void scene_table_expect(const scene_table *table, uint32_t space, const char *text, size_t length)
{
#if defined(__GNUC__) || defined(__clang__)
    if (table->capacity > 1024)
        __builtin_prefetch(&table->entries[entry_for(space, text, length).hash &
                                           (table->capacity - 1)]);
#else
    (void)table, (void)space, (void)text, (void)length;
#endif
}

void scene_table_free(scene_table *table)
{
    cadre_unstable_release(table->allocator, table->entries, table->capacity * sizeof(scene_entry));
    *table = (scene_table){.allocator = table->allocator};
}
