/** @file
 * The way of CADRE_CREATE for an archetype with large components.
 *
 * The designators fill a struct that has room for every component, given or not, and nothing tells
 * a macro which of them it was given. So a large struct is initialised on the heap. */
#ifndef CADRE_TYPED_LARGE_ROW_H
#define CADRE_TYPED_LARGE_ROW_H

#include "../entity.h"
#include "../owned.h"
#include "target.h"

/** @cond */

#define CADRE_IMPL_LARGE_ROW (512 << 10)

/* A string is the function API's way to a block of the C heap. */
typedef struct cadre_impl_room {
    cadre_string block;
    void *row; /* NULL without memory */
} cadre_impl_room;

CADRE_IMPL_FUNCTION cadre_impl_room cadre_impl_take_room(size_t size, size_t alignment)
{
    cadre_impl_room room = {{NULL, 0, 0}, NULL};
    if (size < UINT32_MAX - alignment &&
        cadre_string_reserve(&room.block, (uint32_t)(size + alignment), NULL) == CADRE_OK)
        room.row = room.block.text + (alignment - (uintptr_t)room.block.text % alignment);
    return room;
}

/* Reports that there was no room, and gives a null slot. */
CADRE_IMPL_APART uint32_t cadre_impl_no_room(cadre_impl_target target, const char *site)
{
    static const char message[] = "out of memory while gathering a new entity's values";
    if (target.inside)
        cadre_impl_fail(target.chunk, CADRE_ERROR_MEMORY, message, site);
    else
        cadre_impl_fail_create(target.world, message, site);
    return 0;
}

#define CADRE_IMPL_LARGE_CREATOR(A)                                                                \
    CADRE_IMPL_OVER_ROW(A)                                                                         \
    CADRE_IMPL_FUNCTION CADRE_IMPL_OF(own_ref, A)                                                  \
        CADRE_IMPL_OF(create_large, A)(cadre_impl_target cadre_impl_to,                            \
            const void *cadre_impl_row, const char *cadre_impl_site)                               \
    {                                                                                              \
        if (!cadre_impl_row)                                                                       \
            return CADRE_IMPL_REF(A, cadre_impl_no_room(cadre_impl_to, cadre_impl_site));          \
        return CADRE_IMPL_OF(create, A)(cadre_impl_to, (const CADRE_IMPL_ROW(A) *)cadre_impl_row); \
    }

/* CADRE_IMPL_BY_SIZE(A, Row, target, usual, initialisers...) is the expression `usual` for a small
 * row. The other way is not compiled, and so takes no stack, even without optimisation. */
#if defined(__cplusplus)

extern "C++" {
/* Lasts to the end of the full expression, and frees the row however that ends. */
struct cadre_impl_lease {
    explicit cadre_impl_lease(cadre_impl_room taken) : room(taken)
    {
    }
    cadre_impl_lease(const cadre_impl_lease &) = delete;
    ~cadre_impl_lease()
    {
        cadre_string_drop(&room.block);
    }
    cadre_impl_room room;
};

/* Being noexcept, it may give NULL, and the initialisers are then not evaluated. */
inline void *operator new(size_t, const cadre_impl_lease &lease) noexcept
{
    return lease.room.row;
}

inline void operator delete(void *, const cadre_impl_lease &) noexcept
{
}
}

/* clang leaves out the dead arm of a choice between scalars, but not between structs. */
#define CADRE_IMPL_BY_SIZE(A, Row, target, usual, ...)                                      \
    CADRE_IMPL_REF(A,                                                                       \
        sizeof(Row) <= CADRE_IMPL_LARGE_ROW                                                 \
            ? (usual).slot                                                                  \
            : CADRE_IMPL_OF(create_large, A)(target,                                        \
                  ::new (cadre_impl_lease(cadre_impl_take_room(sizeof(Row), alignof(Row)))) \
                      Row{__VA_ARGS__},                                                     \
                  CADRE_IMPL_SITE)                                                          \
                  .slot)

#elif defined(__GNUC__) || defined(__clang__)

/* C cannot initialise memory that it has allocated, only assign a literal to it. Each compiler has
 * a form in which it builds that literal in place, and tests/typed/test_large.c holds it to that.
 *
 * An `if` would end the lives of literals among the initialisers, such as an isotope's keys. */
#define CADRE_IMPL_ASSIGN_AND_CREATE(A, target, Whole, ...)                                       \
    (void)(cadre_impl_taken.row ? (void)(*(Whole *)cadre_impl_taken.row = __VA_ARGS__) : (void)0, \
        cadre_impl_made =                                                                         \
            CADRE_IMPL_OF(create_large, A)(target, cadre_impl_taken.row, CADRE_IMPL_SITE))

#if defined(__clang__)

/* clang copies a literal, unless it is cast to a union. */
#define CADRE_IMPL_BUILD(A, Row, target, ...) \
    typedef union {                           \
        Row row;                              \
    } cadre_impl_whole;                       \
    CADRE_IMPL_ASSIGN_AND_CREATE(A, target, cadre_impl_whole, (cadre_impl_whole)(Row){__VA_ARGS__});

#elif !defined(__OPTIMIZE__) && !defined(_OPENMP) && !defined(_OPENACC) && !defined(__EDG__)

/* Without optimisation gcc keeps stack for each literal in a function, even one that it never
 * makes. So the usual way, which a large row never takes, then fills a type that has no room for
 * values of several MiB. It cannot go in a block of its own instead: that would end the lives of a
 * small row's literals. */
#define CADRE_IMPL_ROOM_TYPE(T)                                                          \
    __extension__ typedef __typeof__(*__builtin_choose_expr(sizeof(T) < 2 << 20, (T *)0, \
        (T(*)[0])0)) CADRE_IMPL_OF(room, T);
#define CADRE_IMPL_USUAL_ROW(A, Row, ...)                                                        \
    __extension__ typedef __typeof__(*__builtin_choose_expr(sizeof(Row) <= CADRE_IMPL_LARGE_ROW, \
        (Row *)0, (struct {                                                                      \
            const char *cadre_impl_site;                                                         \
            CADRE_IMPL_PASS(CADRE_IMPL_ROOM_MEMBER, __VA_ARGS__)                                 \
            CADRE_IMPL_MORE(A)                                                                   \
        } *)0)) CADRE_IMPL_OF(usual_row, A);
#define CADRE_IMPL_ROOM_MEMBER(shape, i, c, id, T, V) \
    shape##_ROOM(CADRE_IMPL_TYPE_IF(cadre_impl_description_of_##T, cadre_impl_room_of_##T), V) c;
#define CADRE_IMPL_BARE_ROOM(Room, V) Room
#define CADRE_IMPL_WRAPPED_ROOM(Room, V) CADRE_IMPL_WRAPPED_GIVEN(Room)
#define CADRE_IMPL_FLAG_ROOM(Room, V) CADRE_IMPL_FLAG_GIVEN(V)
#define CADRE_IMPL_PAIRS_ROOM(Room, V) CADRE_IMPL_PAIRS_GIVEN(V)

/* The whole literal goes into a nested function that is optimised. That is only called, so it needs
 * no executable stack, and is empty for a small row. OpenMP's threads would share the variables
 * that it uses. */
#define CADRE_IMPL_BUILD(A, Row, target, ...)                                  \
    __attribute__((optimize("Og"))) void cadre_impl_build(void)                \
    {                                                                          \
        __builtin_choose_expr(sizeof(Row) <= CADRE_IMPL_LARGE_ROW, (void)0,    \
            CADRE_IMPL_ASSIGN_AND_CREATE(A, target, Row, (Row){__VA_ARGS__})); \
    }                                                                          \
    cadre_impl_build();

#else

#define CADRE_IMPL_BUILD(A, Row, target, ...) \
    CADRE_IMPL_ASSIGN_AND_CREATE(A, target, Row, (Row){__VA_ARGS__});

#endif

/* An initialiser may create an entity too, and then declares the same names again. */
// clang-format off
#define CADRE_IMPL_BY_SIZE(A, Row, target, usual, ...)                                           \
    __builtin_choose_expr(sizeof(Row) <= CADRE_IMPL_LARGE_ROW, usual,                          \
        __extension__({                                                                          \
            _Pragma("GCC diagnostic push")                                                       \
            _Pragma("GCC diagnostic ignored \"-Wshadow\"")                                       \
            cadre_impl_room cadre_impl_taken = cadre_impl_take_room(sizeof(Row), _Alignof(Row)); \
            CADRE_IMPL_JOIN(A, Ref) cadre_impl_made;                                             \
            CADRE_IMPL_BUILD(A, Row, target, __VA_ARGS__)                                        \
            _Pragma("GCC diagnostic pop")                                                        \
            cadre_string_drop(&cadre_impl_taken.block);                                          \
            cadre_impl_made;                                                                     \
        }))
// clang-format on

#else

#define CADRE_IMPL_BY_SIZE(A, Row, target, usual, ...) usual

#endif

/* Declares the type that the usual way fills. For a small row it is the row's own. */
#ifndef CADRE_IMPL_USUAL_ROW
#define CADRE_IMPL_USUAL_ROW(A, Row, ...) typedef Row CADRE_IMPL_OF(usual_row, A);
#define CADRE_IMPL_ROOM_TYPE(T)
#endif

/** @endcond */

#endif
