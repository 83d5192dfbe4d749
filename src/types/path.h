/* Following a path, such as "route.stops[2]", into a value. */
#ifndef CDR_PATH_H
#define CDR_PATH_H

#include "types/scan.h"

#include <cadre/value.h>

/* cadre_value_find. `hooked` is the outermost struct around the part that has a drop or copy hook;
 * it is zero if none has. */
cadre_status cdr_path_find(const cadre_type *type, const void *value, const char *path,
    cadre_part *part, cadre_part *hooked, cadre_error *error);

/* Takes the name of one of a type's fields. */
cadre_status cdr_scan_field(cdr_scanner *scanner, const cadre_type *type,
    const cadre_field **field);

#endif
