/* Pairing the names in a save with those in a schema, and telling the caller how they differ. */
#ifndef CDR_PAIRING_H
#define CDR_PAIRING_H

#include "save/image.h"

#define CDR_PATH_SIZE 512

/* A name in the schema or in the save. */
typedef struct cdr_pair {
    const char *name;  /* NULL to take no part */
    const char *alias; /* only in the schema */
    uint32_t partner;  /* on the other side, or CDR_NONE */
    bool displaced;    /* its namesake in the save went to an alias */
} cdr_pair;

typedef struct cdr_pairing {
    cdr_pair *wanted, *saved;
    uint32_t wanted_count, saved_count;
    cdr_name_index saved_names; /* filled when it is solved */
} cdr_pairing;

/* Zeroed but for its first four members, it is ready. */
typedef struct cdr_mapper {
    cdr_arena *arena;
    const cadre_load_options *options; /* never NULL */
    cadre_error *error;
    const cdr_model *model;
    cdr_pairing archetypes;
    const cdr_type **formers; /* the `from` of each conversion */
    char path[CDR_PATH_SIZE]; /* of what is being matched; cut if too long */
    size_t path_length;
    bool silent;      /* differences are not reported */
    bool probing;     /* a conversion is being tried: any difference in shape is a refusal */
    bool unconverted; /* the value is the library's own, and no conversion applies */
    /* In a migration: the model that the save was made of, and see loans.h. Else NULL. */
    const cdr_model *former;
    struct cdr_loans *loans;
} cdr_mapper;

/* Appends a name to the path. Returns what cdr_path_leave takes to undo that. */
size_t cdr_path_enter(cdr_mapper *mapper, const char *name);
void cdr_path_leave(cdr_mapper *mapper, size_t length);

/* Reports a difference at the path. The text follows the path in the message. */
cadre_status cdr_mapper_report(cdr_mapper *mapper, cadre_difference_kind kind, const char *format,
    ...) CDR_PRINTF(3, 4);

/* Writes and gives a CADRE_ERROR_INCOMPATIBLE about the path. */
#define CDR_MAPPER_REFUSE(mapper, ...)                                      \
    (cdr_error_set((mapper)->error, CADRE_ERROR_INCOMPATIBLE, __VA_ARGS__), \
        cdr_error_prefix((mapper)->error, "%s ", (mapper)->path), CADRE_ERROR_INCOMPATIBLE)

/* Makes both sides, for the caller to fill in the names. */
cadre_status cdr_pairing_create(cdr_mapper *mapper, uint32_t wanted_count, uint32_t saved_count,
    cdr_pairing *pairing);

/* Finds the partners. A name that the save lacks takes a former name of its own even from a
 * namesake, which must be the newer of the two. */
void cdr_pairing_solve(cdr_pairing *pairing);

/* After that: the saved one with this name, or CDR_NONE. */
uint32_t cdr_pairing_find(const cdr_pairing *pairing, cdr_name name);

/* Reports what was added, removed and renamed under the path. `noun` is as "field". */
cadre_status cdr_pairing_report(cdr_mapper *mapper, const cdr_pairing *pairing, const char *noun);

/* Whether the partners are in another order than in the save. */
bool cdr_pairing_is_reordered(const cdr_pairing *pairing);

#endif
