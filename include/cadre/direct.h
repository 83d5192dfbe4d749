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
    bool strayed;          /* a system was given row 0 to write, in place of an entity's */
    bool lacking;          /* it stands for a component that a member of a family does not have */
} cadre_impl_column;

/* Row 0 belongs to no entity. A bad reference reads it and writes it, and the library zeroes it
 * when the system has run. A row of up to this many bytes is looked at after every run, which
 * spares the loop a test for null; a larger one only if `strayed` is set. */
#define CADRE_IMPL_SMALL_ROW 256

/* The part of a table through which inlined code adds an entity after the last. With no free slot
 * below, that is the slot which the library would choose, and a weak identity needs nothing
 * stored. */
typedef struct cadre_impl_tail {
    uint32_t *end, *count; /* one past the highest slot that was used, and the live entities */
    const cadre_impl_column **columns; /* of the declared components */
    /* The last slot that an entity may have; 0 unless the next to give out is `*count` + 1. */
    uint32_t highest;
    /* At this time, this block was stamped in the live set and in every required column. */
    uint32_t born_block;
    uint64_t born_at;
    uint64_t *made_ids; /* how many the host has made in the world; NULL for a table without ids */
} cadre_impl_tail;

/* Set in every id that the library makes. The host's are this plus their count. */
#define CADRE_IMPL_MADE_ID (UINT64_C(1) << 63)

/* In the entry of a family or of a shared component, `column` really points to `index` more
 * entries: the members' own. One whose member lacks the component has the id 0, and the live set.
 */
typedef struct cadre_impl_entry {
    uint64_t fingerprint;
    const cadre_impl_column *column; /* an archetype's live set; NULL only for a cell */
    const cadre_impl_tail *tail;     /* of a row that inlined code may add; or see index.h */
    uint32_t id;                     /* of the archetype or component; a cell's index plus 1 */
    uint32_t index;                  /* of the archetype or component, in the model */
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

/* The column of a host's view; on an error, an empty one. */
CADRE_API const cadre_impl_column *cadre_impl_show_column(cadre_world *world,
    cadre_component component);

/* The value in any slot of such a column, sparse or not; or NULL. */
CADRE_API CADRE_IMPL_PURE const void *cadre_impl_find_value(const cadre_impl_column *column,
    uint32_t slot);

/* Stamps what setting this one row takes, where the gate is shut. The slot is live and below
 * `writable`. */
CADRE_API void cadre_impl_stamp_row(const cadre_impl_column *column, uint32_t slot);

/* cadre_get_global and cadre_emit for the id of an entry. The world is idle, since it was found. */
CADRE_API void *cadre_impl_lend_global(cadre_world *world, uint32_t id);
CADRE_API cadre_status cadre_impl_queue_event(cadre_world *world, uint32_t id, const void *event,
    const char *site);

/* Whether a static constant may be computed from earlier ones and from the letters of a string,
 * which C leaves to the compiler. A fingerprint is then a constant without any optimiser. So each
 * formula below is one expression, and a list of parts is a sum, where a chain would need a name
 * for each link. */
#ifndef CADRE_IMPL_FOLDS
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 9 && !defined(__EDG__))
#define CADRE_IMPL_FOLDS 1
#else
#define CADRE_IMPL_FOLDS 0
#endif
#endif

#define CADRE_IMPL_STIR(hash, word) (((hash) ^ (word)) * 0x9E3779B97F4A7C15U + 1)

CADRE_IMPL_INLINE uint64_t cadre_impl_mix(uint64_t hash, uint64_t word)
{
    hash = CADRE_IMPL_STIR(hash, word);
    return hash ^ (hash >> 29);
}

#if CADRE_IMPL_FOLDS
#define CADRE_IMPL_MIX(hash, word) \
    (CADRE_IMPL_STIR(hash, word) ^ (CADRE_IMPL_STIR(hash, word) >> 29))
#else
#define CADRE_IMPL_MIX cadre_impl_mix
#endif

/* A weighted sum of the first 64 letters, in rows of eight. Each is in a user's file once for every
 * component and field, so it has as few tokens as can be. */
// clang-format off
#define CADRE_IMPL_LETTERS(s, a, b, c, d, e, f, g, h) \
    (s[a] * 0xD6E8FEB86659FD93U + s[b] * 0xE7037ED1A0B428DBU + s[c] * 0x8EBC6AF09C88C6E3U + \
     s[d] * 0xD89965CC75374CC3U + s[e] * 0xBF58476D1CE4E5B9U + s[f] * 0x94D049BB133111EBU + \
     s[g] * 0xC2B2AE3D27D4EB4FU + s[h] * 0xFF51AFD7ED558CCDU)
#define CADRE_IMPL_RADIX 0xC4CEB9FE1A85EC53U

/* A name's hash is that of its head plus that of its tail. `letters` indexes to one, and is padded
 * with zeroes. `upto(n)` may end the sum before letter n. */
#define CADRE_IMPL_HEAD_LETTERS 24
#define CADRE_IMPL_HASH_HEAD(letters, upto) ( \
                                 CADRE_IMPL_LETTERS(letters, 0, 1, 2, 3, 4, 5, 6, 7) + \
    CADRE_IMPL_RADIX * (upto(8)  CADRE_IMPL_LETTERS(letters, 8, 9, 10, 11, 12, 13, 14, 15) + \
    CADRE_IMPL_RADIX * (upto(16) CADRE_IMPL_LETTERS(letters, 16, 17, 18, 19, 20, 21, 22, 23))))
#define CADRE_IMPL_HASH_TAIL(letters, upto) ( \
    0xE46F9A2D5B7C8E31U * (upto(24) CADRE_IMPL_LETTERS(letters, 24, 25, 26, 27, 28, 29, 30, 31) + \
    CADRE_IMPL_RADIX * (upto(32) CADRE_IMPL_LETTERS(letters, 32, 33, 34, 35, 36, 37, 38, 39) + \
    CADRE_IMPL_RADIX * (upto(40) CADRE_IMPL_LETTERS(letters, 40, 41, 42, 43, 44, 45, 46, 47) + \
    CADRE_IMPL_RADIX * (upto(48) CADRE_IMPL_LETTERS(letters, 48, 49, 50, 51, 52, 53, 54, 55) + \
    CADRE_IMPL_RADIX * (upto(56) CADRE_IMPL_LETTERS(letters, 56, 57, 58, 59, 60, 61, 62, 63)))))))
// clang-format on

/* A type's fingerprint starts from this. `name` is the hash of its name for a struct, an enum, a
 * list and an opaque type; of its target for a reference or weak reference; else 0. A struct then
 * adds each field, and a list mixes in its element's fingerprint. */
#define CADRE_IMPL_HASH_TYPE(name, kind, size) \
    CADRE_IMPL_MIX(name, ((uint64_t)(size) << 8) | (uint64_t)(kind))

/* One of a sum. It is mixed twice, or parts that changed places could cancel. */
#define CADRE_IMPL_HASH_PART(index, name, rest) \
    CADRE_IMPL_MIX(CADRE_IMPL_MIX((name) + (uint64_t)(index)*0xA0761D6478BD642FU, rest), 0)

#define CADRE_IMPL_HASH_FIELD(index, name, type, offset, count) \
    CADRE_IMPL_HASH_PART(index, name, (type) + ((uint64_t)(count) << 32) + (offset))

/* `type` is 0 for a tag. Four kinds of fingerprint are in a directory: a component's; an
 * archetype's, which is the hash of its name; its row's, which is the archetype's plus a part for
 * each declared component (no extension, nor `deleting`); and a global's or an event's. */
#define CADRE_IMPL_HASH_COMPONENT(archetype, name, kind, type) \
    (CADRE_IMPL_HASH_PLACE((archetype), (kind), (type)) + (name))
#define CADRE_IMPL_HASH_PLACE(archetype, kind, type) \
    ((archetype + (uint64_t)kind) * 0x9FB21C651E98DF25U + type)

/* A component's fingerprint is linear in its letters, so this must not be. `component` is a
 * name or a call. */
#define CADRE_IMPL_HASH_IN_ROW(index, component) \
    ((component ^ (uint64_t)(index)*0xA0761D6478BD642FU) * ((component ^ component >> 29) | 1))

/* From a row's fingerprint to that of the entry which an archetype has if it is extended. Its
 * `index` is that of the archetype's first component, and its `id` how many it can be given. */
#define CADRE_IMPL_HASH_EXTENT(row) CADRE_IMPL_MIX(row, UINT64_C(1))

/* The members of a family are a sum of these. That stands for the target of its references, and
 * with the hash of its name added, it is the family's fingerprint. */
#define CADRE_IMPL_HASH_MEMBER(index, name) CADRE_IMPL_HASH_PART(index, name, 1)

CADRE_IMPL_INLINE uint64_t cadre_impl_hash_cell(uint64_t type, size_t alignment, bool is_event)
{
    return cadre_impl_mix(type, (uint64_t)alignment << 1 | is_event);
}

#ifdef __cplusplus
#define CADRE_IMPL_CONSTEXPR constexpr
#else
#define CADRE_IMPL_CONSTEXPR
#endif

#define CADRE_IMPL_UP_TO_LENGTH(at) length <= (at) ? 0:

/* The formulas again, as functions. At least 8 zero bytes follow the name in `padded`. */
CADRE_IMPL_INLINE CADRE_IMPL_CONSTEXPR uint64_t cadre_impl_hash_tail(const char *padded,
    size_t length)
{
    return CADRE_IMPL_HASH_TAIL((uint8_t)padded, CADRE_IMPL_UP_TO_LENGTH);
}

CADRE_IMPL_INLINE CADRE_IMPL_CONSTEXPR uint64_t cadre_impl_hash_name(const char *padded,
    size_t length)
{
    return CADRE_IMPL_HASH_HEAD((uint8_t)padded, CADRE_IMPL_UP_TO_LENGTH) +
           (length > CADRE_IMPL_HEAD_LETTERS ? cadre_impl_hash_tail(padded, length) : 0);
}

CADRE_IMPL_INLINE uint64_t cadre_impl_hash_component(uint64_t archetype, uint64_t name,
    uint32_t kind, uint64_t type)
{
    return CADRE_IMPL_HASH_COMPONENT(archetype, name, kind, type);
}

/** @endcond */

#endif
