#include "base/kernels.h"

#define cdr_bits_lookup_best() (cdr_kernels_best().lookup)
