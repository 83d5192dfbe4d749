/** @file
 * All of cadre: the function API, and the typed layer over it. */
#ifndef CADRE_CADRE_H
#define CADRE_CADRE_H

#include "chunk.h"
#include "entity.h"
#include "isotope.h"
#include "owned.h"
#include "reflect.h"
#include "world.h"

#include "query.h"

#include "reference.h"

#include "schedule.h"

#include "arrange.h"

#include "snapshot.h"

#include "save.h"

#include "typed/typed.h"

#include "typed/query.h"

#include "typed/reference.h"

#include "typed/arrange.h"

#endif
