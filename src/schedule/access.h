/* What a system touches, whether it declared that or not, and when two systems conflict. */
#ifndef CDR_ACCESS_H
#define CDR_ACCESS_H

#include "schema/model.h"

/* In the order in which they best explain a conflict. */
typedef enum cdr_resource {
    CDR_RESOURCE_VALUES,   /* of a component */
    CDR_RESOURCE_PRESENCE, /* of a component; for an isotope also which columns it has */
    CDR_RESOURCE_CELL,
    CDR_RESOURCE_ENTITIES, /* an archetype's live set, and where its columns lie */
    CDR_RESOURCE_OWNERS,   /* who owns what in an estate */
    CDR_RESOURCE_CALLER    /* the thread that ticks */
} cdr_resource;

/* A claim on one key of an isotope comes with a SOME claim on the whole. Those do not conflict with
 * each other, but they do with a system that claims every key. */
enum {
    CDR_CLAIM_READ_SOME = 1,
    CDR_CLAIM_READ = 2,
    CDR_CLAIM_WRITE_SOME = 4,
    CDR_CLAIM_WRITE = 8
};

typedef struct cdr_claim {
    cdr_resource resource;
    uint32_t index; /* in the model */
    uint32_t key;
    bool keyed;
    uint8_t modes;
    const char *use; /* what the system does with it, in a word or two; static */
} cdr_claim;

typedef CDR_ARRAY(cdr_claim) cdr_claim_array;

/* One system's claims: a sorted stretch of an array, with one claim for each thing. */
typedef struct cdr_access {
    uint32_t first, count;
    bool pinned;
} cdr_access;

/* Appends the claims of a system and its condition. False without memory. */
bool cdr_access_gather(cdr_access *access, cdr_claim_array *claims,
    const cadre_allocator *allocator, const cdr_model *model, uint32_t system);

/* Whether the two may not overlap. If so, `reason` receives a claim of each. */
bool cdr_access_conflict(const cdr_claim *claims, const cdr_access *a, const cdr_access *b,
    cdr_claim reason[2]);

/* What a claim is on, in the order of writing; a dot precedes a component. Any may be empty. */
typedef struct cdr_claim_words {
    char lead[32];
    const char *name, *component;
    char key[16];
} cdr_claim_words;

cdr_claim_words cdr_claim_describe(const cdr_model *model, const cdr_claim *claim);

#endif
