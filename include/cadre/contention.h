/** @file
 * Sending values to other entities, and claiming them, from a system that is still split.
 *
 * Both take effect when the system returns: after what it wrote in place, and before its commands.
 * The functions are called as those of chunk.h are. `term` is the position of the term, and
 * `target` has member 0 unless that names a family. A null or free target is ignored, and a
 * provisional one fails the tick. */
#ifndef CADRE_CONTENTION_H
#define CADRE_CONTENTION_H

#include "chunk.h"

/** Combines `value` into the target's, number by number, for a CADRE_TERM_SUM_INTO, MIN_INTO or
 * MAX_INTO. A target that lacks an optional component gains it, with only what was sent; in a
 * member of a family that has no such component the send fails.
 *
 * Integers wrap. Floats are added one at a time, in the order of a serial run. In a minimum or a
 * maximum any number beats NaN, and -0 is below +0. */
CADRE_API cadre_status cadre_defer_send(const cadre_chunk *chunk, uint32_t term,
    cadre_family_ref target, const void *value, const char *site);

/** Claims `target` through a CADRE_TERM_CLAIMS, for the entity of this chunk in slot `claimant`.
 * If the target is then alive and lacks the reference, that names the claimant with the lowest
 * priority, which NaN is only among NaNs. Ties go to the lowest id, then member, then slot. */
CADRE_API cadre_status cadre_defer_claim(const cadre_chunk *chunk, uint32_t term, uint32_t claimant,
    cadre_family_ref target, double priority, const char *site);

/** @cond */

/* The argument of a term that sends is an array of these, one for each member, and each lane has
 * its own. It says which sends inlined code may make itself, and stands during a call. */
typedef struct cadre_impl_port {
    void *values;            /* row 0 of the column, or of the lane's mirror of it */
    const uint64_t *present; /* the column's presence */
    const uint8_t *counts;   /* for each block; it is open at CADRE_IMPL_OPEN_BLOCK */
    cadre_impl_buffer *log;  /* of records: a slot, and the value just after it */
    uint32_t first, direct;  /* so many slots from the first on are combined into `values`, */
    uint32_t gated;          /* so are those below this, if their block is open, */
    uint32_t logged;         /* and those below this are added to the log, if it has room */
} cadre_impl_port;

/* The send that opens a block, which costs about what this many others do. */
#define CADRE_IMPL_OPEN_BLOCK 4U

/* The type of the first number in a value, if it lies at most two structs deep. It has no loop, so
 * that a compiler works it out from a constant description. Inlined code combines only values
 * whose bytes are all numbers of that type. */
CADRE_IMPL_INLINE const cadre_type *cadre_impl_first_number(const cadre_type *type)
{
    type = type->kind == CADRE_TYPE_STRUCT ? type->fields->type : type;
    return type->kind == CADRE_TYPE_STRUCT ? type->fields->type : type;
}

CADRE_IMPL_INLINE uint64_t cadre_impl_load_number(const void *from, uint32_t width)
{
    uint8_t one;
    uint16_t two;
    uint32_t four;
    uint64_t eight;
    return width == 1   ? ((void)memcpy(&one, from, 1), one)
           : width == 2 ? ((void)memcpy(&two, from, 2), two)
           : width == 4 ? ((void)memcpy(&four, from, 4), four)
                        : ((void)memcpy(&eight, from, 8), eight);
}

CADRE_IMPL_INLINE void cadre_impl_store_number(void *to, uint32_t width, uint64_t bits)
{
    const uint8_t one = (uint8_t)bits;
    const uint16_t two = (uint16_t)bits;
    const uint32_t four = (uint32_t)bits;
    (void)(width == 1   ? memcpy(to, &one, 1)
           : width == 2 ? memcpy(to, &two, 2)
           : width == 4 ? memcpy(to, &four, 4)
                        : memcpy(to, &bits, 8));
}

/* The bits of a float or a double. */
#define CADRE_IMPL_INFINITY(width) ((width) == 4 ? 0x7F800000U : UINT64_C(0x7FF) << 52)
#define CADRE_IMPL_NAN(width) ((width) == 4 ? 0x7FC00000U : UINT64_C(0xFFF) << 51)

/* Which NaN an addition gives depends on the processor, and on the order in which a compiler put
 * the operands, so all become one. A select would lengthen the chain of additions to one row, and
 * the volatile keeps compilers from making one. */
CADRE_IMPL_INLINE void cadre_impl_add_float(uint32_t width, void *to, const void *from)
{
    float narrow[2];
    double wide[2];
    if (width == 4) {
        memcpy(narrow, to, 4);
        memcpy(narrow + 1, from, 4);
        narrow[0] += narrow[1];
        memcpy(to, narrow, 4);
    } else {
        memcpy(wide, to, 8);
        memcpy(wide + 1, from, 8);
        wide[0] += wide[1];
        memcpy(to, wide, 8);
    }
    if (CADRE_IMPL_LIKELY(width == 4 ? narrow[0] <= narrow[0] : wide[0] <= wide[0]))
        return;
    const volatile uint64_t canonical = CADRE_IMPL_NAN(width);
    cadre_impl_store_number(to, width, canonical);
}

/* Combines one number into another. `how` is the kind of a term that sends. */
CADRE_IMPL_INLINE void cadre_impl_combine(cadre_term_kind how, cadre_type_kind kind, uint32_t width,
    void *to, const void *from)
{
    const uint64_t held = cadre_impl_load_number(to, width);
    const uint64_t sent = cadre_impl_load_number(from, width);
    const bool floats = kind == CADRE_TYPE_FLOAT;
    if (how == CADRE_TERM_SUM_INTO) {
        if (floats)
            cadre_impl_add_float(width, to, from);
        else
            cadre_impl_store_number(to, width, held + sent);
        return;
    }
    /* Keys that are in the order of the numbers. */
    const uint64_t sign = kind == CADRE_TYPE_UINT ? 0 : UINT64_C(1) << ((width * 8 - 1) & 63);
    const uint64_t held_key = held ^ sign ^ (floats && (held & sign) ? sign - 1 : 0);
    const uint64_t sent_key = sent ^ sign ^ (floats && (sent & sign) ? sign - 1 : 0);
    bool wins = how == CADRE_TERM_MIN_INTO ? sent_key < held_key : sent_key > held_key;
    if (floats)
        wins = (sent & ~sign) <= CADRE_IMPL_INFINITY(width) &&
               (wins || (held & ~sign) > CADRE_IMPL_INFINITY(width));
    cadre_impl_store_number(to, width, wins ? sent : held);
}

/** @endcond */

#endif
