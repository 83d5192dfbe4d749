/** @file
 * Pasting, quoting and iteration for the typed layer.
 *
 * A macro such as CADRE_FIELD or CADRE_READ expands to a tuple, `(SHAPE, arguments...)`. The macro
 * that encloses it walks the tuples once for each piece of code that it emits. Such a phase is a
 * macro too; where shapes differ, it pastes its name onto SHAPE. */
#ifndef CADRE_TYPED_PREPROCESSOR_H
#define CADRE_TYPED_PREPROCESSOR_H

#include "for_each.h"

/** @cond */

/* These expand their arguments first, so `bool` is spelled one way throughout. */
#define CADRE_IMPL_JOIN(a, b) CADRE_IMPL_JOIN_NOW(a, b)
#define CADRE_IMPL_JOIN_NOW(a, b) a##b
#define CADRE_IMPL_QUOTE(x) CADRE_IMPL_QUOTE_NOW(x)
#define CADRE_IMPL_QUOTE_NOW(x) #x

#define CADRE_IMPL_UNPACK(...) __VA_ARGS__
#define CADRE_IMPL_HEAD(...) CADRE_IMPL_HEAD_NOW(__VA_ARGS__, ~)
#define CADRE_IMPL_HEAD_NOW(head, ...) head
#define CADRE_IMPL_SECOND(...) CADRE_IMPL_SECOND_NOW(__VA_ARGS__, ~)
#define CADRE_IMPL_SECOND_NOW(head, second, ...) second

/* 1 if the argument expands to CADRE_IMPL_MARK, else 0. */
#define CADRE_IMPL_IS_MARK(...) CADRE_IMPL_SECOND(__VA_ARGS__, 0)
#define CADRE_IMPL_MARK ~, 1,

/* 1 for the blank after a list's last comma, and 0 for a tuple or a name. A name is pasted rather
 * than called, since it may also be that of a macro, as MAX is. */
#define CADRE_IMPL_IS_BLANK(item) \
    CADRE_IMPL_JOIN(CADRE_IMPL_IS_BLANK_, CADRE_IMPL_IS_MARK(CADRE_IMPL_MARK_TUPLE item))(item)
#define CADRE_IMPL_IS_BLANK_0(name) CADRE_IMPL_IS_MARK(name##CADRE_IMPL_MARK)
#define CADRE_IMPL_IS_BLANK_1(tuple) 0
#define CADRE_IMPL_MARK_TUPLE(...) CADRE_IMPL_MARK

/* 1 if any argument follows the first, else 0. Braces do not hide their commas from the
 * preprocessor, so initialisers may be too many to count. */
#define CADRE_IMPL_HAS_TAIL(...) CADRE_IMPL_HAS_TAIL_AT(CADRE_IMPL_SECOND(__VA_ARGS__, (~, 0)))
#define CADRE_IMPL_HAS_TAIL_AT(second) CADRE_IMPL_SECOND(CADRE_IMPL_UNPACK second, 1)

/* A name and its options, which C11 wants to be at least a blank. */
#define CADRE_IMPL_PAD(...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_PAD_, CADRE_IMPL_HAS_TAIL(__VA_ARGS__))(__VA_ARGS__)
#define CADRE_IMPL_PAD_0(name) name,
#define CADRE_IMPL_PAD_1(...) __VA_ARGS__

#define CADRE_IMPL_SITE __FILE__ ":" CADRE_IMPL_QUOTE(__LINE__)

/* The generated `what` of a type, archetype or system, and of a component or variable in one.
 * No fixed name of the typed layer contains "_of_". */
#define CADRE_IMPL_OF(what, name) CADRE_IMPL_JOIN_NOW(cadre_impl_##what##_of_, name)
#define CADRE_IMPL_IN(what, outer, name) CADRE_IMPL_IN_NOW(cadre_impl_##what##_of_, outer, name)
#define CADRE_IMPL_IN_NOW(prefix, outer, name) prefix##outer##_dot_##name

/* CADRE_IMPL_FOR(f, m, c, head, items...) gives f(m, c, position, item) for each item. `head` is
 * skipped: C11 has no empty variadic list, so a list that may be empty travels behind a name.
 * The list may end in a comma. */
#define CADRE_IMPL_FOR(f, m, c, ...) \
    CADRE_IMPL_FOR_COUNTED(f, m, c, CADRE_IMPL_TAIL_COUNT(__VA_ARGS__), __VA_ARGS__, ~)
#define CADRE_IMPL_FOR_COUNTED(f, m, c, n, head, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_FOR_, n)(f, m, c, n, __VA_ARGS__)

/* CADRE_IMPL_COUNT(head, items...) is the number of items, as a constant expression. */
#define CADRE_IMPL_COUNT(...) (0 CADRE_IMPL_FOR(CADRE_IMPL_PLUS_ONE, ~, ~, __VA_ARGS__))
#define CADRE_IMPL_PLUS_ONE(...) +1

/* CADRE_IMPL_WALK(phase, (context...), head, tuples...) gives, for each tuple,
 * phase(context..., position, members...). A phase cannot walk in its turn. */
#define CADRE_IMPL_WALK(phase, context, ...)                                                      \
    CADRE_IMPL_FOR_COUNTED(CADRE_IMPL_SPREAD, phase, context, CADRE_IMPL_TAIL_COUNT(__VA_ARGS__), \
        __VA_ARGS__, ~)
#define CADRE_IMPL_SPREAD(phase, context, position, tuple) \
    CADRE_IMPL_CALL(phase, CADRE_IMPL_UNPACK context, position, CADRE_IMPL_UNPACK tuple)
#define CADRE_IMPL_CALL(phase, ...) phase(__VA_ARGS__)

/* A list that many phases go through is counted once, by CADRE_IMPL_COUNTED(head, tuples...).
 * CADRE_IMPL_PASS(phase, counted list) then gives phase(members...) for each tuple, at a fraction
 * of the cost of a walk, and CADRE_IMPL_LENGTH(counted list) their number. */
#define CADRE_IMPL_COUNTED(...) \
    CADRE_IMPL_COUNTED_AS(CADRE_IMPL_TAIL_COUNT(__VA_ARGS__), __VA_ARGS__, ~)
#define CADRE_IMPL_COUNTED_AS(n, head, ...) n, __VA_ARGS__
#define CADRE_IMPL_PASS(phase, n, ...) CADRE_IMPL_PASS_##n(phase, __VA_ARGS__)
#define CADRE_IMPL_LENGTH(n, ...) n

/* Ends a declaring macro, and takes the semicolon that follows it. */
#define CADRE_IMPL_END struct cadre_impl_end

/** @endcond */

#endif
