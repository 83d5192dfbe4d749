/* Built together with the library's maths, under the flags that most change floating point. */
#include "maths_checksum.h"

int main(void)
{
    return maths_checksum() != MATHS_CHECKSUM;
}
