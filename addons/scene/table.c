#include "table.h"

#include <string.h>

/* So that the sizes fit 32 bits. */
#define MOST_NAMES (UINT32_C(1) << 26)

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

static scene_entry *entry_at(const scene_table *table, uint32_t place)
{
    return &table->entries[(place & (table->capacity - 1)) - 1];
}

/* The place of the entry that is like `wanted`, or else the vacant one where it would go. */
static inline uint32_t *probe(const scene_table *table, const scene_entry *wanted)
{
    for (uint32_t at = wanted->hash;; at++) {
        uint32_t *const place = &table->places[at & (table->capacity - 1)];
        if (*place == 0)
            return place;
        if ((*place ^ wanted->hash) >= table->capacity)
            continue;
        const scene_entry *const entry = entry_at(table, *place);
        if (entry->space == wanted->space && entry->length == wanted->length &&
            memcmp(entry->text, wanted->text, wanted->length) == 0)
            return place;
    }
}

static void append(scene_table *table, uint32_t *place, const scene_entry *entry)
{
    table->entries[table->count++] = *entry;
    *place = (entry->hash & ~(table->capacity - 1)) | table->count;
}

static size_t block_size(uint32_t capacity)
{
    return capacity / 2 * sizeof(scene_entry) + capacity * sizeof(uint32_t);
}

static scene_entry entry_for(uint32_t space, const char *text, size_t length)
{
    return (scene_entry){
        text, (uint32_t)length, space, (uint32_t)scene_hash(space, text, length), SCENE_NONE};
}

bool scene_table_reserve(scene_table *table, size_t more)
{
    if (more > MOST_NAMES - table->count)
        return false;
    scene_table grown = {.allocator = table->allocator, .capacity = table->capacity};
    while (grown.capacity / 2 < table->count + more)
        grown.capacity = grown.capacity != 0 ? grown.capacity * 2 : 16;
    if (grown.capacity == table->capacity)
        return true;
    grown.entries = cadre_unstable_resize(table->allocator, NULL, 0, block_size(grown.capacity));
    if (!grown.entries)
        return false;
    grown.places = memset(grown.entries + grown.capacity / 2, 0, grown.capacity * sizeof(uint32_t));
    for (uint32_t i = 0; i < table->count; i++)
        append(&grown, probe(&grown, &table->entries[i]), &table->entries[i]);
    scene_table_free(table);
    *table = grown;
    return true;
}

uint32_t scene_table_get(const scene_table *table, uint32_t space, const char *text, size_t length)
{
    if (table->count == 0)
        return SCENE_NONE;
    const scene_entry wanted = entry_for(space, text, length);
    const uint32_t place = *probe(table, &wanted);
    return place != 0 ? entry_at(table, place)->value : SCENE_NONE;
}

scene_entry *scene_table_put(scene_table *table, uint32_t space, const char *text, size_t length)
{
    const scene_entry wanted = entry_for(space, text, length);
    uint32_t *place = table->capacity != 0 ? probe(table, &wanted) : NULL;
    if (place && *place != 0)
        return entry_at(table, *place);
    if (!place || table->count == table->capacity / 2) {
        if (!scene_table_reserve(table, 1))
            return NULL;
        place = probe(table, &wanted);
    }
    append(table, place, &wanted);
    return &table->entries[table->count - 1];
}

void scene_table_expect(const scene_table *table, uint32_t space, const char *text, size_t length)
{
#if defined(__GNUC__) || defined(__clang__)
    if (table->count < 1024)
        return;
    const uint32_t place =
        table->places[entry_for(space, text, length).hash & (table->capacity - 1)];
    if (place != 0)
        __builtin_prefetch(entry_at(table, place));
#else
    (void)table, (void)space, (void)text, (void)length;
#endif
}

void scene_table_free(scene_table *table)
{
    cadre_unstable_release(table->allocator, table->entries, block_size(table->capacity));
    *table = (scene_table){.allocator = table->allocator};
}
