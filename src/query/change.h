/* Finding how a group of a query's result must change. */
#ifndef CDR_CHANGE_H
#define CDR_CHANGE_H

#include "query/result.h"

/* How a group is about to change. Of its new words, only those of `blocks` mean anything. */
typedef struct cdr_group_change {
    _Alignas(CDR_CACHE_LINE) uint64_t words[CDR_GROUP_WORDS];
    uint8_t changed[CDR_FAN]; /* for each block, a bit for each word that differs */
    uint32_t blocks;          /* that differ */
} cdr_group_change;

/* Matches some blocks of a group again, and compares them with the result. */
void cdr_change_find(cdr_group_change *change, const cdr_matcher *matcher, const cdr_result *result,
    uint32_t group, uint32_t blocks);

#endif
