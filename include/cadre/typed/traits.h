/** @file
 * Traits: what the compiler knows of a component, or of a view of one. */
#ifndef CADRE_TYPED_TRAITS_H
#define CADRE_TYPED_TRAITS_H

/** @cond */

#define CADRE_IMPL_VALUED 1    /* not a tag */
#define CADRE_IMPL_ALWAYS 2    /* a dense column with a value for every entity */
#define CADRE_IMPL_REMOVABLE 4 /* programs add and remove it, unlike `deleting` */
#define CADRE_IMPL_KEYED 8
#define CADRE_IMPL_FINAL 16
#define CADRE_IMPL_GUARDED 32     /* its values may own memory or hold references */
#define CADRE_IMPL_WRITABLE 64    /* of a view */
#define CADRE_IMPL_FAMILIAL 128   /* shared by a family, so a reference to it has a member */
#define CADRE_IMPL_UNLOGGABLE 256 /* guarded, and aligned beyond a record of the log */
#define CADRE_IMPL_FIXED 512      /* an id, which nothing may write */

/** @endcond */

#endif
