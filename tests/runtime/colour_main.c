/* Converts exactly sized buffers on every back end, and prints how many images equal plain sums. */
#include <stdio.h>
#include <stdlib.h>

#include "colour.h"

static void put(char *to, int size, int value)
{
    if (size == 1) *(uint8_t *)to = (uint8_t)value;
    if (size == 2) *(uint16_t *)to = (uint16_t)value;
    if (size == 4) *(float *)to = (float)value / 255;
    if (size == 8) *(double *)to = (double)value / 255;
}

/* Each row but the last is followed by a gap, and each sample by `spread` - 1 unused ones. */
static int agrees(cs_backend backend, int width, int size, int channels, int gap, int spread)
{
    const int height = 5, between = size * spread, across = channels * between, down = width * across + gap;
    const cs_channel_order order = rand() % 2 ? CS_RGB : CS_BGR;
    char *samples = malloc((size_t)(height * down - gap - between + size));
    void *gray = malloc((size_t)(height * width * (size == 2 ? 2 : 1)));
    int *expected = malloc((size_t)(height * width) * sizeof(int)), same = 1;
    const cs_colour_view view = {samples, size, height, width, channels, down, across, between};
    for (int i = 0; i < height * width; i++) {
        int v[4] = {0};
        for (int c = 0; c < channels; c++) {
            v[c] = rand() % (size == 2 ? 65536 : 256);
            put(samples + i / width * down + i % width * across + c * between, size, v[c]);
        }
        const int red = v[order == CS_RGB ? 0 : 2], blue = v[order == CS_RGB ? 2 : 0];
        expected[i] = channels == 1 ? v[0] : (9798 * red + 19235 * v[1] + 3735 * blue + 16384) / 32768;
    }
    if (size == 1 && gap == 0 && spread == 1) cs_to_gray(backend, view.samples, (size_t)(height * width), channels, order, gray);
    else same = cs_view_to_gray(backend, &view, order, gray);
    for (int i = 0; i < height * width; i++) same &= expected[i] == (size == 2 ? ((uint16_t *)gray)[i] : ((uint8_t *)gray)[i]);
    free(samples);
    free(gray);
    free(expected);
    return same;
}

int main(void)
{
    for (cs_backend backend = 0; backend < CS_BACKEND_COUNT; backend++) {
        int right = 0;
        if (!cs_backend_usable(backend)) continue;
        for (int i = 1; i <= 100; i++) {
            const int width = i <= 70 ? i : 3 * i;
            for (int size = 1; size <= 8; size *= 2) {
                for (int channels = size > 2 ? 1 : 3; channels <= 4; channels += channels == 1 ? 2 : 1) {
                    right += agrees(backend, width, size, channels, 0, 1) && agrees(backend, width, size, channels, 8, 1);
                    right += agrees(backend, width, size, channels, i % 2 * 8, 2);
                }
            }
        }
        printf("%s %d\n", cs_backend_name(backend), right);
    }
    return 0;
}
