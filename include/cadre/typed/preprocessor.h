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

#define CADRE_IMPL_SITE __FILE__ ":" CADRE_IMPL_QUOTE(__LINE__)

/* The generated `what` of a type, archetype or system, and of a component or variable in one.
 * No fixed name of the typed layer contains "_of_". */
#define CADRE_IMPL_OF(what, name) CADRE_IMPL_JOIN(cadre_impl_##what##_of_, name)
#define CADRE_IMPL_IN(what, outer, name) CADRE_IMPL_IN_NOW(cadre_impl_##what##_of_, outer, name)
#define CADRE_IMPL_IN_NOW(prefix, outer, name) prefix##outer##_dot_##name

/* CADRE_IMPL_FOR(f, m, c, head, items...) gives f(m, c, position, item) for each item. `head` is
 * skipped: C11 has no empty variadic list, so a list that may be empty travels behind a name. */
#define CADRE_IMPL_FOR(f, m, c, ...) \
    CADRE_IMPL_FOR_COUNTED(f, m, c, CADRE_IMPL_TAIL_COUNT(__VA_ARGS__), __VA_ARGS__, ~)
#define CADRE_IMPL_FOR_COUNTED(f, m, c, n, head, ...) \
    CADRE_IMPL_JOIN(CADRE_IMPL_FOR_, n)(f, m, c, n, __VA_ARGS__)

/* CADRE_IMPL_WALK(phase, (context...), head, tuples...) gives, for each tuple,
 * phase(context..., position, members...). A phase cannot walk in its turn. */
#define CADRE_IMPL_WALK(phase, context, ...) \
    CADRE_IMPL_FOR(CADRE_IMPL_SPREAD, phase, context, __VA_ARGS__)
#define CADRE_IMPL_SPREAD(phase, context, position, tuple) \
    CADRE_IMPL_CALL(phase, CADRE_IMPL_UNPACK context, position, CADRE_IMPL_UNPACK tuple)
#define CADRE_IMPL_CALL(phase, ...) phase(__VA_ARGS__)

/* Ends a declaring macro, and takes the semicolon that follows it. */
#define CADRE_IMPL_END struct cadre_impl_end

/** @endcond */

#endif
