/* A brood: logged rows of one archetype that give the same components, and are created together.
 *
 * For one row, finding the columns and a free slot costs more than moving the values. A brood does
 * each once, and then fills one column after another. */
#ifndef CDR_BROOD_H
#define CDR_BROOD_H

#include "store/table.h"
#include "system/log.h"
#include "system/provisional.h"

/* Few enough that their records are still in the nearest cache. */
#define CDR_BROOD_ROWS 64U

typedef struct cdr_brood {
    uint32_t what; /* of each record, which is a CDR_COMMAND_ROW */
    uint32_t count;
    uint64_t given;
    size_t size; /* of a record, without its head */
    const cdr_command *records[CDR_BROOD_ROWS];
} cdr_brood;

/* The slots that count towards a table's limit. */
static inline uint32_t cdr_brood_used_slots(const cdr_table *table)
{
    return table->model->options.append_only ? table->end - 1 : table->live_count;
}

/* Whether a whole brood stays within the table's limit. If not, its rows may not wait: a refusal
 * counts the deletions so far, which later ones would have passed. */
static inline bool cdr_brood_may_wait(const cdr_table *table)
{
    return cdr_brood_used_slots(table) + CDR_BROOD_ROWS <= table->model->options.max_slots;
}

/* Gives the rows the slots that they would get one by one, and notes their births. Returns false,
 * with nothing changed, if any could fail or needs more than its bytes moved. */
bool cdr_brood_create(const cdr_brood *brood, cdr_table *table, cdr_provisional *provisional);

#endif
