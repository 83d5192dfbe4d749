/* A fit says how values of a saved type become values of one of the schema's. */
#ifndef CDR_FIT_H
#define CDR_FIT_H

#include "load/pairing.h"

typedef enum cdr_fit_kind {
    CDR_FIT_COPY, /* the saved bytes are the first of the value, and the rest is padding */
    CDR_FIT_NUMBER,
    CDR_FIT_ENUM,
    CDR_FIT_MEMBER, /* a reference whose member has another number, or gains or loses one */
    CDR_FIT_STRUCT,
    CDR_FIT_STRING,
    CDR_FIT_LIST,
    CDR_FIT_HOOK,
    CDR_FIT_TRACED, /* a migration copies the bytes, which `traced` and `to` must read alike */
    CDR_FIT_CONVERT,
    CDR_FIT_LENT /* through `inner`, and then see loans.h */
} cdr_fit_kind;

/* One step through a struct. Steps are in the save's order, with the defaults last. */
typedef struct cdr_fit_step {
    enum {
        CDR_FIELD_BYTES,  /* copy `count` bytes, of fields that own nothing */
        CDR_FIELD_DECODE, /* `count` values through `fit` */
        CDR_FIELD_SKIP,   /* pass `count` values of `from` */
        CDR_FIELD_DEFAULT /* `count` values of `to`, which the save lacks */
    } kind;
    uint32_t offset, count;
    uint32_t saved_field; /* its position in the saved struct, unless it is bytes or a default */
    const struct cdr_fit *fit;
    const cdr_type *from;
    const cdr_type *to;
} cdr_fit_step;

/* What one saved value of an enum becomes. */
typedef struct cdr_fit_enumerator {
    uint64_t from, to;
    const char *name;
    bool lost; /* the schema has no one value for it */
} cdr_fit_enumerator;

typedef struct cdr_fit {
    cdr_fit_kind kind;
    const cdr_type *from;
    const cdr_type *to;
    bool from_signed;
    const char *path; /* for errors that only values reveal */
    const cdr_fit_step *steps;
    uint32_t step_count;
    const cdr_fit_enumerator *enumerators; /* ascending by `from`, each value once */
    uint32_t enumerator_count;
    bool renumbered;             /* so a value without a name has lost its meaning */
    const uint32_t *members;     /* by saved member: its present number, or CDR_NONE */
    const struct cdr_fit *inner; /* to a list's element, or to a conversion's `from` */
    const cdr_type *traced;      /* `from` as the old model has it, with its hooks */
    const cadre_conversion *conversion;
    void *former;            /* room for one value of the conversion's `from` */
    struct cdr_loans *loans; /* the mapper's */
} cdr_fit;

/* The archetypes that a reference of any kind may name. A plain one is as a family of one. */
static inline uint32_t cdr_fit_member_count(const cdr_type *type)
{
    return CDR_MAX(type->member_count, 1U);
}

static inline const char *cdr_fit_member_name(const cdr_type *type, uint32_t member)
{
    return type->members ? type->members[member].name : type->desc.target;
}

/* Checks the caller's conversions. It precedes any cdr_fit_create. */
cadre_status cdr_fit_prepare(cdr_mapper *mapper);

/* Works out the fit for the mapper's path and reports its differences, or refuses. */
cadre_status cdr_fit_create(cdr_mapper *mapper, const cdr_type *from, const cdr_type *to,
    const cdr_fit **fit);

#endif
