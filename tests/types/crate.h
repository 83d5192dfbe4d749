/* A type with every kind of field and hook, for the tests and the fuzzer of values as text. */
#ifndef CRATE_H
#define CRATE_H

#include "check.h"

#include <cadre/value.h>

/* What the hooks below hold now, and the call to them that is to fail, from 1; 0 for none. */
static int crate_held, crate_fail_in;

static inline bool crate_hook_works(void)
{
    return crate_fail_in == 0 || --crate_fail_in != 0;
}

/* One byte on the heap, or none. */
typedef struct Seal {
    unsigned char *byte;
} Seal;

static inline void seal_drop(void *value)
{
    crate_held -= ((Seal *)value)->byte != NULL;
    free(((Seal *)value)->byte);
}

static inline bool seal_make(Seal *seal, const unsigned char *byte)
{
    if (byte) {
        seal->byte = malloc(1);
        CHECK(seal->byte);
        *seal->byte = *byte;
        crate_held++;
    }
    if (crate_hook_works())
        return true;
    seal_drop(seal); /* which leaves a freed pointer behind */
    return false;
}

static inline bool seal_copy(void *to, const void *from)
{
    return seal_make(to, ((const Seal *)from)->byte);
}

static inline bool seal_save(const void *value, const cadre_writer *writer)
{
    const Seal *const seal = value;
    return crate_hook_works() && (!seal->byte || writer->write(writer->context, seal->byte, 1));
}

static inline bool seal_load(void *value, const cadre_reader *reader)
{
    unsigned char byte;
    return seal_make(value, reader->read(reader->context, &byte, 1) == 1 ? &byte : NULL);
}

CADRE_OPAQUE(Seal, .drop = seal_drop, .copy = seal_copy, .save = seal_save, .load = seal_load);

/* A struct whose hooks count the holders of a handle. */
typedef struct Lease {
    uint8_t handle;
    cadre_string holder;
} Lease;

static inline void lease_drop(void *value)
{
    Lease *const lease = value;
    crate_held -= lease->handle;
    cadre_string_drop(&lease->holder);
}

static inline bool lease_copy(void *to, const void *from)
{
    Lease *const lease = to;
    const Lease *const source = from;
    if (!crate_hook_works())
        return false;
    CHECK_OK(cadre_value_copy(CADRE_TYPE(cadre_string), &lease->holder, &source->holder));
    lease->handle = source->handle;
    crate_held += lease->handle;
    return true;
}

CADRE_DESCRIBE(Lease, CADRE_FIELD(uint8_t, handle), CADRE_FIELD(cadre_string, holder),
    CADRE_OPTIONS(.drop = lease_drop, .copy = lease_copy));

typedef enum Grade {
    POOR = -1,
    FAIR,
    FINE
} Grade;

typedef struct Mark {
    unsigned char bytes[2];
} Mark;

CADRE_REFS(Ship);
CADRE_ENUM(Grade, POOR, FAIR, FINE);
CADRE_OPAQUE(Mark);
CADRE_STRUCT(Spot, CADRE_FIELD(float, x), CADRE_FIELD(double, y));
CADRE_OWNED_LIST(Spots, Spot);
CADRE_OWNED_LIST(Letters, char);
CADRE_OWNED_LIST(Leases, Lease);

CADRE_STRUCT(Crate, CADRE_FIELD(bool, open), CADRE_FIELD(char, letter), CADRE_ARRAY(char, code, 4),
    CADRE_ARRAY(int8_t, sides, 3), CADRE_FIELD(uint64_t, weight), CADRE_FIELD(Grade, grade),
    CADRE_FIELD(ShipRef, ship), CADRE_FIELD(ShipWeak, last), CADRE_FIELD(Mark, mark),
    CADRE_FIELD(Spot, at), CADRE_FIELD(cadre_string, name), CADRE_FIELD(Spots, route),
    CADRE_FIELD(Letters, note), CADRE_FIELD(Seal, seal), CADRE_FIELD(Leases, leases));

#endif
