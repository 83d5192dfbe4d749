/** @file
 * Terms with which many entities reach one, in a system that is still split. None takes an
 * isotope. ../contention.h has the rules for sends and claims. */
#ifndef CADRE_TYPED_CONTENTION_H
#define CADRE_TYPED_CONTENTION_H

#include "../contention.h"
#include "terms.h"

/** A view like CADRE_LOOKUP's, and of its type, that gives each entity's `c` as it was when the
 * system started. So the system may write `c`. */
#define CADRE_AT_START(A, c, var)                                                               \
    (CADRE_IMPL_HELD, CADRE_IMPL_VIEW, var, CADRE_TERM_AT_START, CADRE_LOOKUP_TYPE(A, c), A, c, \
        const, var)

/** Gives the `to` of CADRE_SEND, which adds to an entity's `c`: a number, or a struct of them. */
#define CADRE_SUM_INTO(A, c, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_SENDS, var, CADRE_TERM_SUM_INTO, A, c, var)

/** The same, but each number becomes the least of itself and those sent. */
#define CADRE_MIN_INTO(A, c, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_SENDS, var, CADRE_TERM_MIN_INTO, A, c, var)

/** The same, but each number becomes the greatest of itself and those sent. */
#define CADRE_MAX_INTO(A, c, var) \
    (CADRE_IMPL_HELD, CADRE_IMPL_SENDS, var, CADRE_TERM_MAX_INTO, A, c, var)

/** `CADRE_SEND(to, ref, value)` combines a value into the entity's by the time that the system
 * returns. Returns a cadre_status. `to` may be evaluated more than once. */
#define CADRE_SEND(to, ref, ...) CADRE_IMPL_SEND(to, CADRE_IMPL_VIEW_REF(to, ref), __VA_ARGS__)

/** In a CADRE_EACH: gives the `to` of CADRE_CLAIM. `c` is an optional reference to what the system
 * visits, or to a family of that. */
#define CADRE_CLAIMS(A, c, var) (CADRE_IMPL_BIDDER, CADRE_IMPL_CLAIMS, var, A, c)

/** Has the visited entity claim `ref`. When the system returns, the target's `c`, if absent, names
 * the claimant with the lowest priority, a double. Returns a cadre_status. `to` may be evaluated
 * more than once. */
#define CADRE_CLAIM(to, ref, priority)                                                    \
    cadre_defer_claim((to).chunk, (to).term, (to).claimant, CADRE_IMPL_VIEW_REF(to, ref), \
        priority, CADRE_IMPL_SITE)

/** @cond */

/* Copies of what a loop needs. All but the first three are constants there. */
typedef struct cadre_impl_sender {
    const cadre_chunk *chunk;
    const cadre_impl_port *ports;
    cadre_impl_port only; /* of an archetype */
    uint32_t term, members;
    cadre_term_kind how;
    cadre_type_kind kind; /* of the numbers, */
    uint32_t width;       /* and their size */
    bool padded; /* a wider number seems to follow, and gcc would warn of reading up to it */
} cadre_impl_sender;

CADRE_IMPL_FAST cadre_impl_sender cadre_impl_sender_open(const cadre_chunk *chunk, uint32_t term,
    uint32_t members, cadre_term_kind how, const cadre_type *type)
{
    const cadre_impl_port *const ports = (const cadre_impl_port *)chunk->args[term];
    const cadre_type *const number = cadre_impl_first_number(type);
    const cadre_impl_sender opened = {chunk, ports, *ports, term, members, how, number->kind,
        number->size, type->alignment > number->size && type->alignment <= sizeof(uint64_t)};
    return opened;
}

/* The most bytes that inlined code sends. */
#define CADRE_IMPL_SMALL_SEND 64

/* Marked as rare and as throwing nothing, so that the loop around it keeps its registers. */
#if defined(__GNUC__) || defined(__clang__)
__attribute__((cold, nothrow))
#endif
CADRE_IMPL_APART cadre_status
cadre_impl_send_slowly(const cadre_chunk *chunk, uint32_t term, cadre_family_ref who,
    const void *value, const char *site)
{
    return cadre_defer_send(chunk, term, who, value, site);
}

/* The library sees only a copy, so that the value itself may stay in registers. */
CADRE_IMPL_FAST cadre_status cadre_impl_send(const cadre_impl_sender *sender, unsigned traits,
    size_t size, cadre_family_ref who, const void *value, const char *site)
{
    if (size > CADRE_IMPL_SMALL_SEND)
        return cadre_defer_send(sender->chunk, sender->term, who, value, site);
    if (!(traits & CADRE_IMPL_FAMILIAL) || CADRE_IMPL_LIKELY(who.member < sender->members)) {
        const cadre_impl_port *const port =
            (traits & CADRE_IMPL_FAMILIAL) ? sender->ports + who.member : &sender->only;
        const uint32_t slot = who.slot;
        /* No way changes the row's address: it took twice as long where that waited for a load. */
        const bool open =
            CADRE_IMPL_LIKELY(slot - port->first < port->direct) ||
            CADRE_IMPL_LIKELY(slot < port->gated && port->counts[slot >> CADRE_IMPL_BLOCK_SHIFT] ==
                                                        CADRE_IMPL_OPEN_BLOCK);
        const bool in_place =
            open && ((traits & CADRE_IMPL_ALWAYS) || cadre_impl_bit(port->present, slot));
        if (in_place && !sender->padded) {
            char *const row = (char *)cadre_impl_element(port->values, slot, size);
            for (size_t at = 0; at + sender->width <= size; at += sender->width)
                cadre_impl_combine(sender->how, sender->kind, sender->width, row + at,
                    (const char *)value + at);
            return CADRE_OK;
        }
        if (!in_place && slot < port->logged &&
            port->log->capacity - port->log->used >= sizeof slot + size) {
            unsigned char *const record = port->log->bytes + port->log->used;
            port->log->used += sizeof slot + size;
            memcpy(record, &slot, sizeof slot);
            memcpy(record + sizeof slot, value, size);
            return CADRE_OK;
        }
    }
    uint64_t copy[CADRE_IMPL_SMALL_SEND / sizeof(uint64_t)];
    memcpy(copy, value, size);
    return cadre_impl_send_slowly(sender->chunk, sender->term, who, copy, site);
}

/* As for CADRE_PUT, only plain C needs a function in the variable to convert the value. */
#define CADRE_IMPL_SEND_AT(to, who, value)                                                   \
    cadre_impl_send(&(to).base, CADRE_IMPL_VIEW_TRAITS(to), sizeof *(to).values, who, value, \
        CADRE_IMPL_SITE)
#if defined(__cplusplus)
extern "C++" {
template <class T> T cadre_impl_pointee(T *);
}
#define CADRE_IMPL_SEND(to, who, ...) \
    CADRE_IMPL_SEND_AT(to, who,       \
        (CADRE_IMPL_HOLD(decltype(cadre_impl_pointee((to).values)), __VA_ARGS__)))
#elif defined(__GNUC__)
#define CADRE_IMPL_SEND(to, who, ...) \
    CADRE_IMPL_SEND_AT(to, who, (CADRE_IMPL_HOLD(__typeof__(*(to).values), __VA_ARGS__)))
#else
#define CADRE_IMPL_SEND(to, who, ...) (to).send(&(to).base, who, CADRE_IMPL_SITE, __VA_ARGS__)
#endif

/* The forms; see terms.h. Their variables show the reference's type and the traits as views do. */

#define CADRE_IMPL_AIM_MEMBERS(A, c)                                         \
    CADRE_IMPL_IF_UNNAMED(cadre_family_ref (*who)(CADRE_IMPL_JOIN(A, Ref));) \
    CADRE_IMPL_TYPE_NAMED(A, Ref) ref;                                       \
    char(*traits)[CADRE_IMPL_TRAITS(A, c) + 1];
#define CADRE_IMPL_AIM(A) CADRE_IMPL_IF_UNNAMED(CADRE_IMPL_OF(who, A), ) CADRE_IMPL_EMPTY, NULL

#define CADRE_IMPL_SENDS_MENTIONS(how, S, term_kind, A, c, var) \
    how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_SENDS_PRELUDE(Id, term_kind, A, c, var)                                         \
    CADRE_IMPL_ASSERT_TRAITS((CADRE_IMPL_TRAITS(A, c) & (CADRE_IMPL_VALUED | CADRE_IMPL_KEYED)) == \
                                 CADRE_IMPL_VALUED,                                                \
        CADRE_IMPL_TITLE(A, c) " is a tag or an isotope, which needs CADRE_UPDATE");               \
    typedef struct Id {                                                                            \
        cadre_impl_sender base;                                                                    \
        CADRE_IMPL_VALUE(A, c) * values;                                                           \
        CADRE_IMPL_IF_UNNAMED(cadre_status (*send)(const cadre_impl_sender *, cadre_family_ref,    \
            const char *, CADRE_IMPL_VALUE(A, c));)                                                \
        CADRE_IMPL_AIM_MEMBERS(A, c)                                                               \
    } Id;                                                                                          \
    CADRE_IMPL_IF_UNNAMED(CADRE_IMPL_SENDER(CADRE_IMPL_OF(send, Id), A, c))
#define CADRE_IMPL_SENDER(function, A, c)                                                       \
    CADRE_IMPL_FUNCTION cadre_status function(const cadre_impl_sender *cadre_impl_to,           \
        cadre_family_ref cadre_impl_who, const char *cadre_impl_site,                           \
        CADRE_IMPL_VALUE(A, c) cadre_impl_value)                                                \
    {                                                                                           \
        return cadre_impl_send(cadre_impl_to, CADRE_IMPL_TRAITS(A, c), sizeof cadre_impl_value, \
            cadre_impl_who, &cadre_impl_value, cadre_impl_site);                                \
    }
#define CADRE_IMPL_SENDS_TERM(Id, term_kind, A, c, var) .kind = (term_kind), CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_SENDS_VALUE(S, i, term_kind, A, c, var)                            \
    {                                                                                 \
        cadre_impl_sender_open(cadre_impl_chunk, i, CADRE_IMPL_MEMBERS(A), term_kind, \
            CADRE_IMPL_IN(desc, A, c).type),                                          \
            NULL,                                                                     \
            CADRE_IMPL_IF_UNNAMED(CADRE_IMPL_OF(send, CADRE_IMPL_IN(term, S, var)), ) \
                CADRE_IMPL_AIM(A)                                                     \
    }

#define CADRE_IMPL_CLAIMS_MENTIONS(how, S, A, c) how##_REFS(S, A) how##_COMPONENT(S, A, c)
#define CADRE_IMPL_CLAIMS_PRELUDE(Id, A, c) \
    typedef struct Id {                     \
        const cadre_chunk *chunk;           \
        uint32_t term, claimant;            \
        CADRE_IMPL_AIM_MEMBERS(A, c)        \
    } Id;
#define CADRE_IMPL_CLAIMS_TERM(Id, A, c) .kind = CADRE_TERM_CLAIMS, CADRE_IMPL_NAMES(A, c)
#define CADRE_IMPL_CLAIMS_VALUE(S, i, A, c)       \
    {                                             \
        cadre_impl_chunk, i, 0, CADRE_IMPL_AIM(A) \
    }

/* A shape; see phases.h. It is HELD, and tells its variable which entity is being visited. */
#define CADRE_IMPL_BIDDER_MENTIONS CADRE_IMPL_HELD_MENTIONS
#define CADRE_IMPL_BIDDER_PRELUDE CADRE_IMPL_HELD_PRELUDE
#define CADRE_IMPL_BIDDER_TERM CADRE_IMPL_HELD_TERM
#define CADRE_IMPL_BIDDER_CREATES(...) 0
#define CADRE_IMPL_BIDDER_HOLDS CADRE_IMPL_MARK
#define CADRE_IMPL_BIDDER_VARIABLE CADRE_IMPL_HELD_VARIABLE
#define CADRE_IMPL_BIDDER_PARAMETER CADRE_IMPL_HELD_PARAMETER
#define CADRE_IMPL_BIDDER_LOOP_PARAMETER(...)
#define CADRE_IMPL_BIDDER_LOOP_ARGUMENT(...)
#define CADRE_IMPL_BIDDER_BINDING CADRE_IMPL_HELD_BINDING
#define CADRE_IMPL_BIDDER_ARGUMENT(A, form, var, ...)                            \
    , (CADRE_IMPL_BOUND(var).claimant = CADRE_IMPL_WHO(A, cadre_impl_self).slot, \
          CADRE_IMPL_BOUND(var))

/** @endcond */

#endif
