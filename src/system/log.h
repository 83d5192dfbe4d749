/* The log of a lane: commands and events, in the order issued.
 *
 * A record is a cdr_command and then its values, each at a multiple of its alignment. The log is
 * as aligned as any value that its system can issue, so it can move. */
#ifndef CDR_LOG_H
#define CDR_LOG_H

#include "system/lane.h"

typedef enum cdr_command_kind {
    /* Followed by `count` size_t offsets in the log (0: not given); if `key` is 1, by as many
     * cadre_components; and by the values. An isotope's value is a cdr_logged_isotope. */
    CDR_COMMAND_CREATE,
    CDR_COMMAND_DELETE,
    CDR_COMMAND_SET, /* followed by one value */
    CDR_COMMAND_ADD,
    CDR_COMMAND_REMOVE,
    CDR_COMMAND_EMIT /* followed by `count` values */
} cdr_command_kind;

typedef struct cdr_command {
    const char *site;
    uint32_t target; /* an archetype, a component or a queue, by its index in the model */
    uint32_t slot;   /* for a creation, its provisional reference */
    uint32_t key;
    uint16_t kind; /* a cdr_command_kind */
    uint16_t count;
} cdr_command;

#define CDR_COMMAND_ALIGNMENT sizeof(void *)
#define CDR_COMMAND_MAX_COUNT UINT16_MAX

typedef struct cdr_logged_isotope {
    cadre_isotope_values given; /* its pointers are set when the log has stopped moving */
    size_t keys, values;        /* offsets in the log; 0 for NULL */
} cdr_logged_isotope;

/* Appends a record's head. Returns it, or NULL. */
CDR_INLINE cdr_command *cdr_log_command(cdr_lane *lane, cdr_command command)
{
    cdr_command *const place =
        cdr_buffer_take(&lane->log, &lane->store->allocator, sizeof command, CDR_COMMAND_ALIGNMENT);
    if (place)
        *place = command;
    lane->open_batch = CDR_NO_BATCH;
    return place;
}

/* The head of the record that follows offset `*at`, which is moved past it. */
CDR_INLINE const cdr_command *cdr_log_read(const unsigned char *log, size_t *at)
{
    const size_t head = cdr_round_up(*at, CDR_COMMAND_ALIGNMENT);
    *at = head + sizeof(cdr_command);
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
