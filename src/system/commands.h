/* Commands and events. While a system runs they go to its lanes' logs (commands.c), and when it
 * returns they are applied in chunk order, or in the order of ids (apply.c). */
#ifndef CDR_COMMANDS_H
#define CDR_COMMANDS_H

#include "system/bodies.h"
#include "system/provisional.h"
#include "system/writes.h"

typedef struct cdr_commands {
    const cdr_system_model *system;
    bool *declared;                  /* by archetype; NULL if it declares commands for none */
    bool logs;                       /* it declares commands or events */
    uint32_t alignment;              /* of the logs: enough for any value that they can take */
    const void **row_values;         /* scratch for the longest row */
    cadre_component *row_components; /* likewise, if it makes ids */
    CDR_ARRAY(cdr_log_span) spans;   /* by chunk; only with several lanes */
    cdr_provisional provisional;
    cdr_bodies
        *bodies; /* NULL unless it makes ids, or logs while it visits entities that have them */
} cdr_commands;

/* Applies and empties the logs of a run of `chunks` chunks, and notes what fails in `failure`. If
 * an initializer makes it check the written rows, a bad reference goes to `checked`. */
void cdr_commands_apply(cdr_commands *commands, const cdr_lanes *lanes, uint32_t chunks,
    const cdr_writes *writes, cdr_failure *failure, cdr_failure *checked);

#endif
