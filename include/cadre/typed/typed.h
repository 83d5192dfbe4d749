/** @file
 * The typed layer: macros over the function API that add compile-time checks and inlined loops.
 *
 * It is C11 and C++20. One macro call takes at most 64 fields, components or terms, and a list
 * may end in a comma. Names that begin with `cadre_impl_` or `CADRE_IMPL_` are not for programs. */
#ifndef CADRE_TYPED_TYPED_H
#define CADRE_TYPED_TYPED_H

#include "across.h"
#include "archetype.h"
#include "contention.h"
#include "entity.h"
#include "family.h"
#include "host.h"
#include "host_view.h"
#include "index.h"
#include "prefab.h"
#include "random.h"
#include "reductions.h"
#include "schema.h"
#include "simulation.h"
#include "space.h"
#include "system.h"
#include "types.h"
#include "via.h"

#endif
