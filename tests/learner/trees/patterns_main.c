/* Prints the codes that every usable back end counts, for each image on stdin. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "patterns.h"

int main(void)
{
    /* Full bytes carry at once, so the carries list each distinct code in order of appearance. */
    uint8_t *tally = malloc(CS_PATTERN_CODES);
    memset(tally, 255, CS_PATTERN_CODES);
    struct { int32_t height, width, bits, threshold; } test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        const size_t bytes = (size_t)test.width * test.height * test.bits / 8;
        void *pixels = malloc(bytes);
        uint32_t *carries = malloc(sizeof *carries * (test.width - 6) * (test.height - 6));
        if (fread(pixels, 1, bytes, stdin) != bytes) return 1;
        const cs_image image = {pixels, test.width, test.width, test.height, test.bits};
        for (cs_backend backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (!cs_backend_usable(backend)) continue;
            const size_t count = cs_count_patterns(backend, &image, test.threshold, tally, carries);
            printf("%s", cs_backend_name(backend));
            for (size_t i = 0; i < count; i++) {
                printf(" %u", carries[i]);
                tally[carries[i]] = 255;
            }
            printf("\n");
        }
        free(pixels), free(carries);
    }
    free(tally);
    return 0;
}
