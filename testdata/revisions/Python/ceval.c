#include <stdio.h>

#include "../Include/extra.h"

#ifndef COMPILED
#define COMPILED 0
#endif
#define IN_C 0

int main(void) {
    printf("%d\n", CONFIGURED + COMPILED + IN_HEADER + IN_C);
    return 0;
}
