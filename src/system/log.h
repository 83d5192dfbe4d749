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

/* The size of what a row's entry holds at its offset. */
static inline size_t cdr_log_entry_size(const cdr_component_model *model)
{
    if (model->isotope)
        return sizeof(cdr_logged_isotope);
    return model->type ? model->type->desc.size : sizeof(bool);
}

/* Gives a creation's row its count and components, and `*offsets`. Returns the offset after them.
 */
CDR_INLINE size_t cdr_log_row_head(cadre_row *row, const size_t **offsets, const unsigned char *log,
    size_t at)
{
    const cdr_logged_row *const logged = (const cdr_logged_row *)(const void *)(log + at);
    at += sizeof *logged;
    *offsets = (const size_t *)(const void *)(log + at);
    row->count = logged->count;
    at += row->count * sizeof(size_t);
    if (!logged->named)
        return at;
    row->components = (const cadre_component *)(const void *)(log + at);
    return at + row->count * sizeof *row->components;
}

/* Which components a CDR_COMMAND_ROW gives. `*at` is moved to their values. */
CDR_INLINE uint64_t cdr_log_read_given(const unsigned char *log, size_t *at)
{
    const uint64_t given = *(const uint64_t *)(const void *)(log + *at);
    *at += sizeof given;
    return given;
}

CDR_INLINE uint32_t cdr_log_read_key(const unsigned char *log, size_t *at)
{
    const uint32_t key = *(const uint32_t *)(const void *)(log + *at);
    *at += CDR_LOGGED_KEY_BYTES;
    return key;
}

/* Takes the offset after a command's head, and returns that after its values. */
size_t cdr_log_skip(const cdr_store *store, const cdr_command *command, unsigned char *log,
    size_t at);

/* The id that a creation in a table with ids was given, or 0. `at` is as above. */
cadre_id cdr_log_given_id(const cdr_table *table, const cdr_command *command,
    const unsigned char *log, size_t at);

static inline bool cdr_command_creates(const cdr_command *command)
{
    const cdr_command_kind kind = cdr_command_kind_of(command);
    return kind == CDR_COMMAND_ROW || kind == CDR_COMMAND_CREATE || kind == CDR_COMMAND_SPAWN;
}

/* A stretch of a lane's log: one chunk's, or one body's. */
typedef struct cdr_log_span {
    cdr_lane *lane;
    size_t begin, end;
    /* A record of events may run through many bodies. If one was open at `begin`, this is the
     * offset at which it says where it ends; else 0. */
    size_t batch;
} cdr_log_span;

/* Where the first record that begins in a span lies; at or past its end if there is none. */
static inline size_t cdr_span_first_record(const cdr_log_span *span)
{
    return span->batch != 0 ? *cdr_log_size_at(span->lane->log.bytes, span->batch) : span->begin;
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
