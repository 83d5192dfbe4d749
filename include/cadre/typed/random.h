/** @file
 * Random streams in systems. `cadre_random` may be the type of a component, a field or a global. */
#ifndef CADRE_TYPED_RANDOM_H
#define CADRE_TYPED_RANDOM_H

#include "../random.h"
#include "terms.h"
#include "types.h"

/** A term that gives `cadre_random *var`: the visited entity's stream for this run, or the run's
 * own where there is no entity. cadre_chunk_random has the rules. It is good during the body. */
#define CADRE_RANDOM(var) (CADRE_IMPL_DICE, var)

/** @cond */

CADRE_DESCRIBE(cadre_random, CADRE_FIELD(uint64_t, key), CADRE_FIELD(uint64_t, stream),
    CADRE_FIELD(uint64_t, position), CADRE_ARRAY(uint32_t, rest, 4));

CADRE_IMPL_FAST cadre_random *cadre_impl_dice_start(cadre_random *random, uint64_t key,
    uint64_t stream)
{
    *random = cadre_impl_random_make(key, stream);
    return random;
}

/* A shape of its own; see phases.h. The key and the ids are apart from the stream, whose address
 * may escape. The ids go by row, which unlike a slot cannot wrap, so they load as vectors. */
#define CADRE_IMPL_DICE_MENTIONS(...)
#define CADRE_IMPL_DICE_PRELUDE(...)
#define CADRE_IMPL_DICE_TERM(...) .kind = CADRE_TERM_RANDOM
#define CADRE_IMPL_DICE_CREATES(...) 0
#define CADRE_IMPL_DICE_VARIABLE(var) var
#define CADRE_IMPL_DICE_PARAMETER(...) , CADRE_IMPL_UNUSED cadre_random *
#define CADRE_IMPL_DICE_LOOP_PARAMETER(...)
#define CADRE_IMPL_DICE_LOOP_ARGUMENT(...)
#define CADRE_IMPL_DICE_BINDING(S, i, var)                                            \
    cadre_random CADRE_IMPL_BOUND(var);                                               \
    uint64_t CADRE_IMPL_OF(dice_key, var) = cadre_impl_dice_key(cadre_impl_chunk, i); \
    CADRE_IMPL_UNUSED const cadre_id *CADRE_IMPL_OF(dice_ids, var) =                  \
        cadre_impl_chunk->ids ? cadre_impl_chunk->ids + cadre_impl_chunk->first : NULL;
#define CADRE_IMPL_DICE_ARGUMENT(A, var)                                                           \
    , cadre_impl_dice_start(&CADRE_IMPL_BOUND(var), CADRE_IMPL_OF(dice_key, var),                  \
          CADRE_IMPL_JOIN(CADRE_IMPL_DICE_STREAM_,                                                 \
              CADRE_IMPL_IS_MARK(CADRE_IMPL_JOIN(CADRE_IMPL_ROWLESS_, A)))(CADRE_IMPL_OF(dice_ids, \
              var)))
#define CADRE_IMPL_DICE_STREAM_0(ids) (ids ? ids[cadre_impl_row] : cadre_impl_self.slot)
#define CADRE_IMPL_DICE_STREAM_1(ids) 0
#define CADRE_IMPL_ROWLESS_only_CADRE_EACH_has_a_row CADRE_IMPL_MARK

/** @endcond */

#endif
