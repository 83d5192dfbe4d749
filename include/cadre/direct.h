/** @file
 * What the library and the inlined code of the typed layer agree on. None of it is for programs.
 *
 * A macro must find "Tank.level" in a world without mutable process-wide state. So it hashes the
 * names and the layout into a fingerprint, which the compiler folds to a constant, and looks that
 * up in the world's directory. A miss takes the slow way, by name, and that way reports errors. */
#ifndef CADRE_DIRECT_H
#define CADRE_DIRECT_H

#include "base.h"

#include <string.h>

/** @cond */

#define CADRE_IMPL_BLOCK_SHIFT 9

/* The part of a column that inlined code may use. It never moves, and the library updates it
 * whenever the arrays do, so inlined code reads it afresh for each access.
 *
 * Everything that watches a column goes by the stamps of its blocks, and inlined code never stamps.
 * It writes only where the gate shows that the block bears the present stamp already. Whoever reads
 * the stamps advances the clock, which shuts every gate at once. */
typedef struct cadre_impl_column {
    void *values;          /* row 0 */
    uint64_t *present;     /* a bit for each slot; for a required component, the live set */
    const uint64_t *live;  /* slots in use, deleting entities included */
    const uint64_t *gate;  /* a block needs no new stamp while gate[block] == *clock */
    const uint64_t *clock; /* these two are not for use inside systems */
    uint32_t readable;     /* slots below this may be read directly; 0 if sparse */
    uint32_t writable;     /* likewise written; 0 also if values own memory or hold references */
} cadre_impl_column;

/* The part of a table through which inlined code adds an entity at its end. With no free slot
 * below, that is the slot which the library would choose, and a weak identity needs nothing
 * stored. */
typedef struct cadre_impl_tail {
    uint32_t *end, *count;             /* no slot is free below `*end` while it is `*count` + 1 */
    const cadre_impl_column **columns; /* of the declared components */
    uint32_t highest;                  /* the last slot that an entity may have */
    /* At this time, this block was stamped in the live set and in every required column. */
    uint32_t born_block;
    uint64_t born_at;
} cadre_impl_tail;

typedef struct cadre_impl_entry {
    uint64_t fingerprint;
    const cadre_impl_column *column; /* never NULL in a used entry; an archetype's live set */
    const cadre_impl_tail *tail;     /* of a row that inlined code may add; else NULL */
    uint32_t id;                     /* of the archetype or component */
} cadre_impl_entry;

/* An open-addressed table, and the first member of a world. Entry 0 is never used, and a world
 * sets `mask` to 0 while it runs systems or hooks, so that every lookup takes the slow way. */
typedef struct cadre_impl_directory {
    const cadre_impl_entry *entries;
    uint64_t mask;
} cadre_impl_directory;

/* NULL on a miss. */
CADRE_IMPL_INLINE const cadre_impl_entry *cadre_impl_find(const cadre_impl_directory *directory,
    uint64_t fingerprint)
{
    const cadre_impl_entry *entry = &directory->entries[fingerprint & directory->mask];
    if (CADRE_IMPL_LIKELY(entry->fingerprint == fingerprint))
        return entry;
    entry = &directory->entries[(fingerprint >> 32) & directory->mask];
    return entry->fingerprint == fingerprint ? entry : NULL;
}

CADRE_IMPL_INLINE uint64_t cadre_impl_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return hash ^ (hash >> 29);
}

CADRE_IMPL_INLINE uint64_t cadre_impl_mix_word(uint64_t hash, const char *padded, size_t length,
    size_t at)
{
    uint64_t word;
    if (at >= length)
        return hash;
    memcpy(&word, padded + at, sizeof word);
    return cadre_impl_mix(hash, word);
}

/* `padded` is a name followed by at least 7 zero bytes. Straight-line, so that it folds. */
CADRE_IMPL_INLINE uint64_t cadre_impl_hash_name(const char *padded, size_t length)
{
    uint64_t hash = cadre_impl_mix_word(length, padded, length, 0);
    hash = cadre_impl_mix_word(hash, padded, length, 8);
    if (length <= 16)
        return hash;
    hash = cadre_impl_mix_word(hash, padded, length, 16);
    hash = cadre_impl_mix_word(hash, padded, length, 24);
    hash = cadre_impl_mix_word(hash, padded, length, 32);
    hash = cadre_impl_mix_word(hash, padded, length, 40);
    hash = cadre_impl_mix_word(hash, padded, length, 48);
    return cadre_impl_mix_word(hash, padded, length, 56);
}

/* A type's fingerprint starts from this. `name` is the hash of its name for a struct, an enum, a
 * list and an opaque type; of its target for a reference or weak reference; else 0. A struct then
 * takes in each field in order, and a list mixes in its element's fingerprint. */
CADRE_IMPL_INLINE uint64_t cadre_impl_hash_type(uint64_t name, uint32_t kind, size_t size)
{
    return cadre_impl_mix(name, ((uint64_t)size << 8) | kind);
}

CADRE_IMPL_INLINE uint64_t cadre_impl_hash_field(uint64_t hash, uint64_t name, uint64_t type,
    size_t offset, size_t count)
{
    return cadre_impl_mix(cadre_impl_mix(hash, name), type + ((uint64_t)count << 32) + offset);
}

/* `type` is 0 for a tag. Three kinds of fingerprint are in a directory: a component's; an
 * archetype's, which is the hash of its name; and its row's, which is the archetype's with that of
 * each declared component (no extension, nor `deleting`) mixed in, in order. */
CADRE_IMPL_INLINE uint64_t cadre_impl_hash_component(uint64_t archetype, uint64_t name,
    uint32_t kind, uint64_t type)
{
    return cadre_impl_mix(cadre_impl_mix(archetype + kind, name), type);
}

/** @endcond */

#endif
