/* Each step copies a whole stride, and goes on from its end or from an edit in it. What was too
 * much is written over. No branch depends on where the edits are, which cannot be predicted. */
#include "query/splice.h"

#include "base/avx2.h"

#include <string.h>

CDR_INLINE void splice_with(void (*copy)(uint32_t *to, const uint32_t *from), uint32_t *to,
    const uint32_t *from, uint32_t count, const cdr_list_edit *edit, uint32_t edit_count)
{
    size_t taken = 0;
    for (const cdr_list_edit *const end = edit + edit_count; edit < end;) {
        const size_t ahead = edit->position - taken;
        const size_t reached = 0 - (size_t)(ahead < CDR_SPLICE_STRIDE);
        const size_t kept = CDR_MIN(ahead, CDR_SPLICE_STRIDE), added = edit->added;
        copy(to, from + taken);
        to[kept] = edit->slot;
        to += kept + (added & reached);
        taken += kept + ((added ^ 1) & reached);
        edit = (const cdr_list_edit *)((const unsigned char *)edit + (sizeof *edit & reached));
    }
    for (; taken < count; taken += CDR_SPLICE_STRIDE, to += CDR_SPLICE_STRIDE)
        copy(to, from + taken);
}

static inline void splice_copy(uint32_t *to, const uint32_t *from)
{
    memcpy(to, from, CDR_SPLICE_STRIDE * sizeof *to);
}

#ifdef CDR_KERNELS_AVX2

/* Compilers copy with narrower vectors. */
CDR_AVX2 static inline void splice_copy_avx2(uint32_t *to, const uint32_t *from)
{
    for (uint32_t i = 0; i < CDR_SPLICE_STRIDE; i += 32) {
        const __m256i a = CDR_AVX2_LOAD(from + i), b = CDR_AVX2_LOAD(from + i + 8);
        const __m256i c = CDR_AVX2_LOAD(from + i + 16), d = CDR_AVX2_LOAD(from + i + 24);
        CDR_AVX2_STORE(to + i, a);
        CDR_AVX2_STORE(to + i + 8, b);
        CDR_AVX2_STORE(to + i + 16, c);
        CDR_AVX2_STORE(to + i + 24, d);
    }
}

CDR_AVX2 static void splice_avx2(uint32_t *to, const uint32_t *from, uint32_t count,
    const cdr_list_edit *edits, uint32_t edit_count)
{
    splice_with(splice_copy_avx2, to, from, count, edits, edit_count);
}

#endif

void cdr_splice(const cdr_kernels *kernels, uint32_t *to, const uint32_t *from, uint32_t count,
    const cdr_list_edit *edits, uint32_t edit_count)
{
#ifdef CDR_KERNELS_AVX2
    if (kernels->avx2) {
        splice_avx2(to, from, count, edits, edit_count);
        return;
    }
#endif
    (void)kernels;
    splice_with(splice_copy, to, from, count, edits, edit_count);
}
