/** @file
 * Random streams in systems. `cadre_random` may be the type of a component, a field or a global. */
#ifndef CADRE_TYPED_RANDOM_H
#define CADRE_TYPED_RANDOM_H

#include "../random.h"
#include "terms.h"
#include "types.h"

/** A term that gives `cadre_random *var`: the visited entity's stream for this run, or the run's
 * own where there is no entity. cadre_chunk_random has the rules. It is good during the body. */
#define CADRE_RANDOM(var) (CADRE_IMPL_DICE, CADRE_IMPL_DICE, var)

/** @cond */

CADRE_DESCRIBE(cadre_random, CADRE_FIELD(uint64_t, key), CADRE_FIELD(uint64_t, stream),
    CADRE_FIELD(uint64_t, position), CADRE_FIELD(uint64_t, ready), CADRE_ARRAY(uint32_t, rest, 4));

/* How far a loop has come through its batch. It is apart from the batch and the stream, whose
 * addresses escape, so that it stays in registers. */
typedef struct cadre_impl_dealer {
    uint64_t key;
    size_t used;
    uint32_t term;
    bool ahead; /* the loop refills between its steps; the optimiser knows this */
} cadre_impl_dealer;

CADRE_IMPL_FAST void cadre_impl_refill(const cadre_chunk *chunk, cadre_impl_dealer *dealer,
    cadre_impl_batch *batch)
{
    if (!CADRE_IMPL_LIKELY(dealer->used != CADRE_IMPL_BATCH)) {
        cadre_impl_batch_fill(chunk, dealer->term, batch);
        dealer->used = 0;
    }
}

/* The stream of the next row. A loop asks once for each of its chunk's rows, in order. */
CADRE_IMPL_FAST cadre_random *cadre_impl_deal(const cadre_chunk *chunk, cadre_impl_dealer *dealer,
    cadre_impl_batch *batch, cadre_random *random)
{
    if (!dealer->ahead)
        cadre_impl_refill(chunk, dealer, batch);
    const size_t at = dealer->used++;
    const cadre_random next = {dealer->key, batch->streams[at], 0, 4,
        {batch->words[0][at], batch->words[1][at], batch->words[2][at], batch->words[3][at]}};
    *random = next;
    return random;
}

/* A shape of its own, and its own form; see phases.h. */
#define CADRE_IMPL_DICE_HOLDS CADRE_IMPL_MARK
#define CADRE_IMPL_DICE_DEALS CADRE_IMPL_MARK
#define CADRE_IMPL_DICE_MENTIONS(...)
#define CADRE_IMPL_DICE_PRELUDE(...)
#define CADRE_IMPL_DICE_TERM(...) .kind = CADRE_TERM_RANDOM
#define CADRE_IMPL_DICE_CREATES(...) 0
#define CADRE_IMPL_DICE_VARIABLE(form, var) var
#define CADRE_IMPL_DICE_PARAMETER(...) , CADRE_IMPL_UNUSED cadre_random *
#define CADRE_IMPL_DICE_LOOP_PARAMETER(...)
#define CADRE_IMPL_DICE_LOOP_ARGUMENT(...)
#define CADRE_IMPL_DICE_BINDING(S, i, form, var)                               \
    cadre_random CADRE_IMPL_BOUND(var);                                        \
    cadre_impl_dealer CADRE_IMPL_OF(dealer, var) = {                           \
        cadre_impl_dice_key(cadre_impl_chunk, i), CADRE_IMPL_BATCH, i, false}; \
    CADRE_IMPL_UNUSED cadre_impl_batch CADRE_IMPL_OF(batch, var);              \
    CADRE_IMPL_OF(batch, var).done = 0;
#define CADRE_IMPL_DICE_ARGUMENT(A, form, var) \
    , CADRE_IMPL_JOIN(CADRE_IMPL_DEAL_,        \
          CADRE_IMPL_IS_MARK(CADRE_IMPL_JOIN(CADRE_IMPL_ROWLESS_, A)))(var)
#define CADRE_IMPL_DEAL_0(var)                                                                 \
    cadre_impl_deal(cadre_impl_chunk, &CADRE_IMPL_OF(dealer, var), &CADRE_IMPL_OF(batch, var), \
        &CADRE_IMPL_BOUND(var))
#define CADRE_IMPL_DEAL_1(var)                                                        \
    (CADRE_IMPL_BOUND(var) =                                                          \
            cadre_chunk_random(cadre_impl_chunk, CADRE_IMPL_OF(dealer, var).term, 0), \
        &CADRE_IMPL_BOUND(var))
#define CADRE_IMPL_ROWLESS_only_CADRE_EACH_has_a_row CADRE_IMPL_MARK

/* Two phases for the dense loop: a mark for such a term, and what it does before a step. With no
 * call inside it, a step can be vectorised. */
#define CADRE_IMPL_DEALS(none, i, shape, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_HOLDS_, CADRE_IMPL_IS_MARK(shape##_DEALS))
#define CADRE_IMPL_DEAL_AHEAD(none, i, shape, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_DEAL_AHEAD_, CADRE_IMPL_IS_MARK(shape##_DEALS))(__VA_ARGS__)
#define CADRE_IMPL_DEAL_AHEAD_0(...)
#define CADRE_IMPL_DEAL_AHEAD_1(form, var)                                                        \
    cadre_impl_refill(cadre_impl_chunk, &CADRE_IMPL_OF(dealer, var), &CADRE_IMPL_OF(batch, var)); \
    CADRE_IMPL_OF(dealer, var).ahead = true;                                                      \
    cadre_impl_most = CADRE_IMPL_BATCH - CADRE_IMPL_OF(dealer, var).used;

/** @endcond */

#endif
