/* Refines the points on stdin on every back end, in exactly sized buffers, and writes the floats. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "subpixel.h"

int main(void)
{
    struct {
        int32_t width, height, bits, radius, count;
    } test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        const size_t area = (size_t)test.width * test.height, bytes = 8 * (size_t)test.count;
        void *pixels = malloc(area * test.bits / 8), *workspace = malloc(cs_subpixel_workspace(test.radius));
        float *given = malloc(bytes), *xy = malloc(bytes);
        if (fread(pixels, test.bits / 8, area, stdin) != area || !fread(given, bytes, 1, stdin)) return 1;
        const cs_image image = {pixels, test.width, test.width, test.height, test.bits};
        for (cs_backend backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (!cs_backend_usable(backend)) continue;
            cs_subpixel(backend, &image, test.radius, memcpy(xy, given, bytes), test.count, workspace);
            fwrite(xy, bytes, 1, stdout);
        }
        free(pixels), free(workspace), free(given), free(xy);
    }
    return 0;
}
