/* MinGW's headers drop every attribute unless they see gcc when they are first read. The library
 * must not see it, since clang-cl does not define it. */
#define __GNUC__ 12
#define __GNUC_MINOR__ 0
#include <_mingw.h>
#undef __GNUC__
#undef __GNUC_MINOR__
