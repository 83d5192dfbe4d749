/* Quadtree and octree order (Morton's Z curve).
 *
 * The tree is the same for all data: it divides space at the origin and then at powers of two,
 * without end. So two points can be compared with no knowledge of the rest, and a far outlier
 * costs the others no precision. The last axis is the most significant. */
#ifndef CDR_SPATIAL_H
#define CDR_SPATIAL_H

#include "arrange/ranking.h"
#include "arrange/sort.h"

/* A cdr_precedes, whose context is a ranking. */
bool cdr_spatial_precedes(const void *context, uint32_t a, uint32_t b);

/* Sorts live slots. */
void cdr_spatial_sort(const cdr_ranking *ranking, cdr_sorter *sorter, uint32_t *slots,
    uint32_t count);

#endif
