/* The first four words of many streams with one key, at once. Alone, Philox is one long chain of
 * dependent products, and compilers vectorise it poorly. */
#ifndef CDR_PHILOX_H
#define CDR_PHILOX_H

#include "base/compiler.h"

#include <cadre/random.h>

/* Fills in the words of the batch's first `count` streams, and may overwrite all the others. `avx2`
 * says that the processor has it. */
void cdr_philox_batch(cadre_impl_batch *batch, uint32_t count, uint64_t key, bool avx2);

#endif
