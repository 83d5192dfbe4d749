/** @file
 * All of cadre.h, and what makes it pleasant in C++20. It is optional, adds no state, and mixes
 * freely with the C API. */
#ifndef CADRE_CADRE_HPP
#define CADRE_CADRE_HPP

#include "cadre.h"

#include "cxx/box.hpp"
#include "cxx/neighbours.hpp"
#include "cxx/owners.hpp"
#include "cxx/qualified.hpp"
#include "cxx/ranges.hpp"
#include "cxx/references.hpp"

#endif
