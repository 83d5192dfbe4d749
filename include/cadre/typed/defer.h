/** @file
 * The inlined way of commands and events, which writes the lane's log as chunk.h lays it out. Each
 * function does all or nothing, and leaves the rest, errors included, to the function API. */
#ifndef CADRE_TYPED_DEFER_H
#define CADRE_TYPED_DEFER_H

#include "../entity.h"
#include "target.h"
#include "traits.h"

/** @cond */

/* A handle holds the lane's own chunk, and never a copy. The rest of the lane is then at a fixed
 * distance, and the compiler can carry the log's length from one command to the next. */
CADRE_IMPL_FAST const cadre_chunk *cadre_impl_own_chunk(const cadre_chunk *chunk)
{
    return (const cadre_chunk *)(const void *)((const char *)chunk->directory -
                                               offsetof(cadre_impl_lane, directory));
}

/* A part of that lane, which is constant only to the system. */
CADRE_IMPL_INLINE void *cadre_impl_in_lane(const cadre_chunk *chunk, size_t offset)
{
    char *lane;
    memcpy(&lane, &chunk, sizeof lane);
    return lane + offset;
}

#define CADRE_IMPL_LOG(chunk) \
    ((cadre_impl_buffer *)cadre_impl_in_lane(chunk, offsetof(cadre_impl_lane, log)))
#define CADRE_IMPL_ISSUER(chunk) \
    ((cadre_impl_issuer *)cadre_impl_in_lane(chunk, offsetof(cadre_impl_lane, issuer)))

/* Returns whether the library tells bodies apart. It ends the last one of a call itself. */
CADRE_IMPL_FAST bool cadre_impl_begin_body(const cadre_chunk *chunk, uint32_t slot)
{
    cadre_impl_issuer *issuer = CADRE_IMPL_ISSUER(chunk);
    if (!issuer->by_body)
        return false;
    if (!CADRE_IMPL_LIKELY(CADRE_IMPL_LOG(chunk)->used == issuer->body_begin))
        cadre_impl_end_body(chunk);
    issuer->visited = slot;
    return true;
}

/* cadre_impl_search for a world or a handle on commands. */
CADRE_IMPL_FAST const cadre_impl_entry *cadre_impl_search_to(cadre_impl_target to, uint64_t print)
{
    if (!to.inside)
        return cadre_impl_search_world(to.world, print);
    return cadre_impl_find((const cadre_impl_directory *)cadre_impl_in_lane(to.chunk,
                               offsetof(cadre_impl_lane, directory)),
        print);
}

/* Appends a record's head, and gives the place of the `size` bytes after it; false without room. */
CADRE_IMPL_FAST bool cadre_impl_log_record(const cadre_chunk *chunk, const cadre_impl_entry *entry,
    uint32_t kind, uint32_t slot, const char *site, size_t size, unsigned char **place)
{
    cadre_impl_buffer *log = CADRE_IMPL_LOG(chunk);
    const size_t at = CADRE_IMPL_LOG_ROUND(log->used);
    if (!CADRE_IMPL_LIKELY(log->capacity - at >= CADRE_IMPL_LOG_HEAD + size))
        return false;
    cadre_impl_command *head = (cadre_impl_command *)(void *)(log->bytes + at);
    *place = log->bytes + at + CADRE_IMPL_LOG_HEAD;
    head->what = entry->index << CADRE_IMPL_LOG_KIND_BITS | kind;
    head->slot = slot;
    head->site = site;
    log->used = at + CADRE_IMPL_LOG_HEAD + size;
    return true;
}

/* The same for a command about an entity, which must be live or provisional. */
CADRE_IMPL_FAST bool cadre_impl_log_about(cadre_impl_target target, const cadre_impl_entry *entry,
    uint32_t kind, uint32_t slot, const char *site, size_t size, unsigned char **place)
{
    if (!target.inside || !CADRE_IMPL_LIKELY(entry))
        return false;
    const cadre_impl_column *column = entry->column;
    const bool known = CADRE_IMPL_LIKELY(slot < column->readable)
                           ? cadre_impl_bit(column->live, slot)
                           : slot > CADRE_MAX_SLOTS;
    return CADRE_IMPL_LIKELY(known) &&
           cadre_impl_log_record(target.chunk, entry, kind, slot, site, size, place);
}

/* Logs a deletion, an addition or a removal. */
CADRE_IMPL_FAST bool cadre_impl_log_plain(cadre_impl_target target, const cadre_impl_entry *entry,
    uint32_t kind, uint32_t slot, const char *site)
{
    unsigned char *place;
    return cadre_impl_log_about(target, entry, kind, slot, site, 0, &place);
}

/* What a value takes in a short record, or else CADRE_IMPL_UNLOGGED, as does any sum with it. A
 * hook must be given a value that is aligned. */
#define CADRE_IMPL_UNLOGGED (1 << 30)
#define CADRE_IMPL_LOGGED_SIZE(T, guarded)                                      \
    (sizeof(T) < CADRE_IMPL_UNLOGGED && !((int)(guarded)&CADRE_IMPL_UNLOGGABLE) \
            ? (int)CADRE_IMPL_LOG_ROUND(sizeof(T))                              \
            : CADRE_IMPL_UNLOGGED)

/* Logs a creation but for the word that tells which components are given, and the `size` bytes of
 * their values after it. Gives its provisional reference, or 0. */
CADRE_IMPL_FAST uint32_t cadre_impl_log_row(const cadre_chunk *chunk, const cadre_impl_entry *entry,
    const char *site, uint64_t size, unsigned char **place)
{
    cadre_impl_issuer *issuer = CADRE_IMPL_ISSUER(chunk);
    const uint32_t number = issuer->next_number;
    if (size >= CADRE_IMPL_UNLOGGED || !CADRE_IMPL_LIKELY(number != issuer->end_number) ||
        !cadre_impl_log_record(chunk, entry, CADRE_IMPL_LOG_ROW, number, site,
            sizeof(uint64_t) + (size_t)size, place))
        return 0;
    issuer->next_number = number + 1;
    return CADRE_MAX_SLOTS + 1 + number;
}

/* Stores a value in a short record. */
#define CADRE_IMPL_LOG_VALUE(T, place, value)                        \
    (CADRE_IMPL_ALIGNMENT(T) <= CADRE_IMPL_LOG_UNIT                  \
            ? (void)CADRE_IMPL_STORE(T, (T *)(void *)(place), value) \
            : (void)memcpy(place, CADRE_IMPL_BYTES_OF(T, value), sizeof(T)))

#ifdef __cplusplus
#define CADRE_IMPL_BYTES_OF(T, value) static_cast<const void *>(cadre_impl_address<T>(value))
#else
#define CADRE_IMPL_BYTES_OF(T, value) (&(value))
#endif

/* In a component's setter: returns if it could log the value. */
#define CADRE_IMPL_DEFER_SET(T, target, entry, traits, slot, site, value)                  \
    {                                                                                      \
        unsigned char *cadre_impl_at;                                                      \
        if (!((traits) & (CADRE_IMPL_KEYED | CADRE_IMPL_UNLOGGABLE)) &&                    \
            cadre_impl_log_about(target, entry, CADRE_IMPL_LOG_PUT, slot, site, sizeof(T), \
                &cadre_impl_at)) {                                                         \
            CADRE_IMPL_LOG_VALUE(T, cadre_impl_at, value);                                 \
            return CADRE_OK;                                                               \
        }                                                                                  \
    }

/* Lengthens the log's last record by an event, if that record is of this term and site. */
CADRE_IMPL_FAST bool cadre_impl_log_event(cadre_impl_target target, const char *site, size_t size,
    unsigned char **place)
{
    if (!target.inside)
        return false;
    cadre_impl_buffer *log = CADRE_IMPL_LOG(target.chunk);
    cadre_impl_issuer *issuer = CADRE_IMPL_ISSUER(target.chunk);
    const size_t at = log->used;
    if (!CADRE_IMPL_LIKELY(issuer->batch_term == target.term && issuer->batch_site == site &&
                           issuer->batch_end == at && log->capacity - at >= size))
        return false;
    *place = log->bytes + at;
    issuer->batch_end = log->used = at + size;
    return true;
}

CADRE_IMPL_FAST cadre_status cadre_impl_hand_event(cadre_impl_target target, const cadre_type *type,
    uint64_t layout, const void *event, const char *site)
{
    if (target.inside)
        return cadre_defer_emit(target.chunk, (uint32_t)target.term, event, site);
    const cadre_impl_entry *entry = cadre_impl_search_cell(target.world, type, layout, true);
    return CADRE_IMPL_LIKELY(entry) ? cadre_impl_queue_event(target.world, entry->id, event, site)
                                    : cadre_emit(target.world, type, event, site);
}

/* Declares the function that emits a T. The library gets a copy, as it does from a setter. */
#define CADRE_IMPL_EMITTER(function, T)                                                           \
    CADRE_IMPL_FAST cadre_status function(cadre_impl_target cadre_impl_to,                        \
        const cadre_type *cadre_impl_type, uint64_t cadre_impl_layout, const T *cadre_impl_value, \
        const char *cadre_impl_site)                                                              \
    {                                                                                             \
        unsigned char *cadre_impl_at;                                                             \
        if (cadre_impl_log_event(cadre_impl_to, cadre_impl_site, sizeof(T), &cadre_impl_at)) {    \
            CADRE_IMPL_STORE(T, (T *)(void *)cadre_impl_at, *cadre_impl_value);                   \
            return CADRE_OK;                                                                      \
        }                                                                                         \
        if (sizeof(T) > CADRE_IMPL_STACK_BYTES)                                                   \
            return cadre_impl_hand_event(cadre_impl_to, cadre_impl_type, cadre_impl_layout,       \
                cadre_impl_value, cadre_impl_site);                                               \
        CADRE_IMPL_COPY(T, cadre_impl_copy, cadre_impl_value);                                    \
        return cadre_impl_hand_event(cadre_impl_to, cadre_impl_type, cadre_impl_layout,           \
            cadre_impl_copy, cadre_impl_site);                                                    \
    }

/* The function that logs a row's creation, and gives its provisional reference, or 0. An empty
 * row's fingerprint is found even where the world's row is not empty, and the longest row has more
 * components than a word has bits. */
#define CADRE_IMPL_ROW_LOGGER(A, ...)                                                            \
    CADRE_IMPL_OVER_ROW(A)                                                                       \
    CADRE_IMPL_FAST uint32_t CADRE_IMPL_OF(log, A)(const cadre_chunk *cadre_impl_chunk,          \
        const cadre_impl_entry *cadre_impl_hit, const CADRE_IMPL_ROW(A) * cadre_impl_row)        \
    {                                                                                            \
        unsigned char *cadre_impl_head;                                                          \
        if (CADRE_IMPL_LENGTH(__VA_ARGS__) % CADRE_IMPL_MAX_ITEMS == 0 ||                        \
            !CADRE_IMPL_LIKELY(cadre_impl_hit))                                                  \
            return 0;                                                                            \
        const uint32_t cadre_impl_slot = cadre_impl_log_row(cadre_impl_chunk, cadre_impl_hit,    \
            cadre_impl_row->cadre_impl_site,                                                     \
            UINT64_C(0) CADRE_IMPL_PASS(CADRE_IMPL_LOG_MEASURE, __VA_ARGS__), &cadre_impl_head); \
        if (!cadre_impl_slot)                                                                    \
            return 0;                                                                            \
        uint64_t cadre_impl_given = 0;                                                           \
        unsigned char *cadre_impl_at = cadre_impl_head + sizeof cadre_impl_given;                \
        CADRE_IMPL_PASS(CADRE_IMPL_LOG_WRITE, __VA_ARGS__)                                       \
        *(uint64_t *)(void *)cadre_impl_head = cadre_impl_given;                                 \
        (void)cadre_impl_at;                                                                     \
        return cadre_impl_slot;                                                                  \
    }

/* Its phases. */
#define CADRE_IMPL_LOG_MEASURE(shape, i, c, id, T, V) \
    shape##_MEASURE(CADRE_IMPL_IF_TYPE(T, cadre_impl_logged_of_##T), cadre_impl_row->c)
#define CADRE_IMPL_LOG_WRITE(shape, i, c, id, T, V) \
    shape##_WRITE((i) % 64, CADRE_IMPL_ROW_STORER(T, V), cadre_impl_row->c)

#define CADRE_IMPL_BARE_MEASURE(size, member) +(unsigned)size
#define CADRE_IMPL_BARE_WRITE(bit, logger, member) \
    cadre_impl_given |= 1ULL << bit;               \
    cadre_impl_at = logger(cadre_impl_at, CADRE_IMPL_LEND member);

#define CADRE_IMPL_WRAPPED_MEASURE(size, member) +(member.given ? (unsigned)size : 0)
#define CADRE_IMPL_WRAPPED_WRITE(bit, logger, member)               \
    if (member.given) {                                             \
        CADRE_IMPL_BARE_WRITE(bit, logger, member.cadre_impl_value) \
    }

#define CADRE_IMPL_FLAG_MEASURE(size, member)
#define CADRE_IMPL_FLAG_WRITE(bit, logger, member) cadre_impl_given |= (uint64_t)member << bit;

#define CADRE_IMPL_PAIRS_MEASURE(size, member) +(member.count ? (unsigned)CADRE_IMPL_UNLOGGED : 0)
#define CADRE_IMPL_PAIRS_WRITE(bit, logger, member)

/* Declares the function that stores a T in a row's record, and gives the place after it. */
#define CADRE_IMPL_LOGGER(function, T)                                                \
    CADRE_IMPL_INLINE unsigned char *function(unsigned char *cadre_impl_at,           \
        const T CADRE_IMPL_LENT cadre_impl_value)                                     \
    {                                                                                 \
        CADRE_IMPL_LOG_VALUE(T, cadre_impl_at, CADRE_IMPL_BORROWED cadre_impl_value); \
        return cadre_impl_at + CADRE_IMPL_LOG_ROUND(sizeof(T));                       \
    }

/* How it takes the value: C++ may have given `&` another meaning. */
#ifdef __cplusplus
#define CADRE_IMPL_ROW_STORER(T, V) cadre_impl_typed_logger<V>
#define CADRE_IMPL_LEND
#define CADRE_IMPL_LENT &
#define CADRE_IMPL_BORROWED
#else
#define CADRE_IMPL_ROW_STORER(T, V) CADRE_IMPL_IF_TYPE(T, cadre_impl_logger_of_##T)
#define CADRE_IMPL_LEND &
#define CADRE_IMPL_LENT *
#define CADRE_IMPL_BORROWED *
#endif

/** @endcond */

#endif
