/* Advice to the operating system about memory. */
#ifndef CDR_PAGES_H
#define CDR_PAGES_H

#include "base/compiler.h"

/* Asks for huge pages under a large block of the C heap that will be filled from its start, which
 * spares page faults and address translations. Where it cannot, it does nothing. */
void cdr_prefer_huge_pages(const cadre_allocator *allocator, void *block, size_t size);

#endif
