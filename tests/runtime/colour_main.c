/* Converts exactly sized buffers on every back end, and prints how many rows equal plain sums. */
#include <stdio.h>
#include <stdlib.h>

#include "colour.h"

static int agrees(cs_backend backend, size_t count, size_t channels, cs_channel_order order)
{
    uint8_t *colour = malloc(count * channels), *gray = malloc(count);
    int same = 1;
    for (size_t i = 0; i < count * channels; i++)
        colour[i] = (uint8_t)rand();
    cs_to_gray(backend, colour, count, (int)channels, order, gray);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = colour + i * channels;
        const int red = pixel[order == CS_RGB ? 0 : 2], blue = pixel[order == CS_RGB ? 2 : 0];
        same &= gray[i] == (9798 * red + 19235 * pixel[1] + 3735 * blue + 16384) / 32768;
    }
    free(colour);
    free(gray);
    return same;
}

int main(void)
{
    for (cs_backend backend = 0; backend < CS_BACKEND_COUNT; backend++) {
        int right = 0;
        if (!cs_backend_usable(backend))
            continue;
        for (size_t count = 1; count <= 200; count++)
            for (size_t channels = 3; channels <= 4; channels++)
                right += agrees(backend, count, channels, CS_RGB) +
                         agrees(backend, count, channels, CS_BGR);
        printf("%s %d\n", cs_backend_name(backend), right);
    }
    return 0;
}
