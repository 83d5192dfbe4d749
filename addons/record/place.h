/* Reading a place in any world, so that two readings tell whether it changed. Histories do that in
 * a recording, and the inspector's watches in the program. It is as unstable as reader.h. */
#ifndef CADRE_RECORD_PLACE_H
#define CADRE_RECORD_PLACE_H

#include "common/bytes.h"

#include <cadre/record.h>

/* Set the allocator of `mark`, and zero the rest. */
typedef struct cadre_unstable_reading {
    cadre_archetype archetype;
    cadre_component component;
    uint32_t slot; /* 0 if the entity does not exist, and for a global */
    bool alive;
    bool present;
    cadre_part value; /* in the world; zero for a tag, or if it is absent */
    /* Equal for equal values, wherever their references' targets lie. Empty if it is absent. */
    byte_buffer mark;
} cadre_unstable_reading;

/* With CADRE_ERROR_UNKNOWN or CADRE_ERROR_ARGUMENT, the world has no such place: the reading is
 * good, and has no value. */
CADRE_API cadre_status cadre_unstable_read_place(cadre_world *world, const cadre_place *place,
    cadre_unstable_reading *reading, cadre_error *error);

static inline bool readings_agree(const cadre_unstable_reading *a, const cadre_unstable_reading *b)
{
    return a->mark.size == b->mark.size &&
           (a->mark.size == 0 || memcmp(a->mark.data, b->mark.data, a->mark.size) == 0);
}

/* Makes `to` a copy whose texts lie in `texts`, which is empty. False without memory. */
CADRE_API bool cadre_unstable_copy_place(cadre_place *to, const cadre_place *from,
    byte_buffer *texts);

/* As cadre_history_next, but it also gives up after `*effort` keyframes or ticks were unpacked, and
 * counts those off. It has then stored NULL, and left `*effort` at 0. It takes a place that is
 * unknown at the start as absent. */
CADRE_API cadre_status cadre_unstable_history_work(cadre_history *history, uint64_t until,
    uint64_t *effort, const cadre_history_entry **entry);

#endif
