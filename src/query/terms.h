#include "query/filters.h"
