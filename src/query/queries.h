#include "query/cache.h"
