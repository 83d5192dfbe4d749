/* The log of a lane: commands and events, in the order issued.
 *
 * cadre/chunk.h has the head of a record, and the short kinds that inlined code writes too. In the
 * others each value lies at a multiple of its alignment. The log is as aligned as any value that
 * its system can issue, so it can move. */
#ifndef CDR_LOG_H
#define CDR_LOG_H

#include "system/lane.h"

typedef enum cdr_command_kind {
    CDR_COMMAND_DELETE = CADRE_IMPL_LOG_DELETE,
    CDR_COMMAND_ADD = CADRE_IMPL_LOG_ADD,
    CDR_COMMAND_REMOVE = CADRE_IMPL_LOG_REMOVE,
    CDR_COMMAND_PUT = CADRE_IMPL_LOG_PUT,
    CDR_COMMAND_ROW = CADRE_IMPL_LOG_ROW,
    /* Followed by a cdr_logged_row; by `count` size_t offsets in the log (0: not given); if it is
     * `named`, by as many cadre_components; and by the values. An isotope's value is a
     * cdr_logged_isotope. */
    CDR_COMMAND_CREATE,
    CDR_COMMAND_ADD_KEY, /* followed by a key, as are the next two */
    CDR_COMMAND_REMOVE_KEY,
    CDR_COMMAND_SET,   /* and then by one value */
    CDR_COMMAND_SPAWN, /* followed by a pointer to the prefab, which no tick can replace */
    CDR_COMMAND_EMIT   /* followed by the size_t offset at which its values end, and by those */
} cdr_command_kind;

typedef cadre_impl_command cdr_command;

#define CDR_LOGGED_KEY_BYTES sizeof(uint32_t)

typedef struct cdr_logged_row {
    uint32_t count, named;
} cdr_logged_row;

typedef struct cdr_logged_isotope {
    cadre_isotope_values given; /* its pointers are set when the log has stopped moving */
    size_t keys, values;        /* offsets in the log; 0 for NULL */
} cdr_logged_isotope;

CDR_INLINE cdr_command_kind cdr_command_kind_of(const cdr_command *command)
{
    return (cdr_command_kind)(command->what & ((1U << CADRE_IMPL_LOG_KIND_BITS) - 1));
}

CDR_INLINE uint32_t cdr_command_target(const cdr_command *command)
{
    return command->what >> CADRE_IMPL_LOG_KIND_BITS;
}

CDR_INLINE size_t *cdr_log_size_at(unsigned char *log, size_t at)
{
    return (size_t *)(void *)(log + at);
}

/* Appends a record's head and `size` undefined bytes. Returns those, or NULL. */
CDR_INLINE void *cdr_log_command(cdr_lane *lane, cdr_command_kind kind, uint32_t target,
    uint32_t slot, const char *site, size_t size)
{
    unsigned char *const place = cdr_buffer_take(&lane->log, &lane->store->allocator,
        CADRE_IMPL_LOG_HEAD + size, CADRE_IMPL_LOG_UNIT);
    if (!place)
        return NULL;
    *(cdr_command *)(void *)place =
        (cdr_command){site, slot, target << CADRE_IMPL_LOG_KIND_BITS | (uint32_t)kind};
    return place + CADRE_IMPL_LOG_HEAD;
}

/* The head of the record that follows offset `*at`, which is moved past it. */
CDR_INLINE const cdr_command *cdr_log_read(const unsigned char *log, size_t *at)
{
    const size_t head = CADRE_IMPL_LOG_ROUND(*at);
    *at = head + CADRE_IMPL_LOG_HEAD;
    return (const cdr_command *)(const void *)(log + head);
}

/* Appends a value. Returns its offset, or 0: a head comes first, so no value lies there. */
CDR_INLINE size_t cdr_log_value(cdr_lane *lane, const cdr_type *type, const void *value)
{
    void *const place =
        cdr_buffer_take(&lane->log, &lane->store->allocator, type->desc.size, type->desc.alignment);
    if (!place)
        return 0;
    cdr_move(place, value, type->desc.size);
    return lane->log.used - type->desc.size;
}

#endif
