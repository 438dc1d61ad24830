/* Formats the longest rows, with endings of every length, in exactly the promised room. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"

int main(void)
{
    const int32_t numbers[] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
    for (size_t count = 0; count < 3; count++) {
        for (size_t length = 1; length < 70; length++) {
            char *ending = memset(malloc(length), ';', length);
            char *text = malloc((count + 1) * (CS_ROW_BYTES + length));
            fwrite(text, 1, cs_write_rows(numbers, numbers, count, ending, length, text), stdout);
            free(ending), free(text);
        }
    }
    return 0;
}
