/** @file
 * All of cadre: the function API, and the typed layer over it. */
#ifndef CADRE_CADRE_H
#define CADRE_CADRE_H

#include "arrange.h"
#include "chunk.h"
#include "column.h"
#include "contention.h"
#include "copy.h"
#include "delta.h"
#include "entity.h"
#include "family.h"
#include "host.h"
#include "index.h"
#include "isotope.h"
#include "maths.h"
#include "order_free.h"
#include "owned.h"
#include "prefab.h"
#include "query.h"
#include "random.h"
#include "reference.h"
#include "reflect.h"
#include "save.h"
#include "schedule.h"
#include "simulation.h"
#include "snapshot.h"
#include "space.h"
#include "sum.h"
#include "value.h"
#include "via.h"
#include "world.h"

#include "typed/typed.h"

#include "typed/arrange.h"
#include "typed/query.h"
#include "typed/reference.h"

#endif
