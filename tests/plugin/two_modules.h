/* A header whose system and hook are compiled into two modules. */
#ifndef TWO_MODULES_H
#define TWO_MODULES_H

#include <cadre/cadre.h>

static inline void drop_tally(void *value)
{
    (void)value;
}

CADRE_STRUCT(Tally, CADRE_FIELD(uint32_t, sum), CADRE_OPTIONS(.drop = drop_tally));

CADRE_SYSTEM(age, CADRE_LOCAL(uint32_t, ticks), CADRE_WRITE_GLOBAL(Tally, tally))
{
    tally->sum += ++*ticks;
}

void second_adds_age(cadre_schema *schema);

/* One that counts in hundreds, and has local state. */
void second_adds_update(cadre_schema *schema);

/* One that counts in thousands, and has none. */
void second_adds_step(cadre_schema *schema);

#endif
