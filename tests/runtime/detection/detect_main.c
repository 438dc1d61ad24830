/* Runs cs_detect on every usable back end, for each case on stdin. */
#include <stdio.h>
#include <stdlib.h>

#include "cornersmith.h"

typedef struct {
    int32_t width, height, bits, threshold, suppression, quota, spread;
} test_case;

static void run(const test_case *test, const cs_image *image, const uint8_t *mask, cs_backend backend)
{
    const cs_detect_options options = {
        backend, test->threshold, (cs_suppression)test->suppression, mask, image->width, 0, 0};
    const int best = test->quota && !test->spread;
    void *workspace = malloc(best ? cs_detect_best_workspace(image->width, image->bits, test->quota)
                                  : cs_detect_workspace(image->width, image->bits));
    /* With no room, cs_detect only counts. */
    size_t count = best ? (size_t)test->quota : cs_detect(cs_fast9(), image, &options, workspace, NULL, NULL, 0);
    cs_point *points = malloc(count * sizeof *points);
    int32_t *scores = malloc(count * sizeof *scores);

    count = (best ? cs_detect_best : cs_detect)(cs_fast9(), image, &options, workspace, points, scores, count);
    if (image->bits == 8 && !test->quota) {
        const cs_detect_options unmasked = {backend, test->threshold, options.suppression, NULL, 0, 0, 0};
        const size_t packed = cs_detect_packed(cs_fast9(), image->pixels, image->width, image->height, backend,
                                               test->threshold, test->suppression, workspace, NULL, NULL, 0);
        if (packed != cs_detect(cs_fast9(), image, &unmasked, workspace, NULL, NULL, 0)) exit(1);
    }
    if (test->spread) {
        void *cells = malloc(cs_spread_workspace(image->width));
        count = cs_select_corners(image, points, scores, count, test->quota, cells);
        free(cells);
    }
    printf("%s", cs_backend_name(backend));
    for (size_t i = 0; i < count; i++) printf(" %d %d %d", points[i].x, points[i].y, scores[i]);
    printf("\n");
    free(workspace), free(points), free(scores);
}

int main(void)
{
    test_case test;
    while (fread(&test, sizeof test, 1, stdin) == 1) {
        const size_t area = (size_t)test.width * test.height, size = test.bits / 8;
        void *pixels = malloc(area * size);
        uint8_t *mask = malloc(area);
        if (fread(pixels, size, area, stdin) != area || fread(mask, 1, area, stdin) != area) return 1;
        const cs_image image = {pixels, test.width, test.width, test.height, test.bits};
        for (int backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (cs_backend_usable((cs_backend)backend)) run(&test, &image, mask, (cs_backend)backend);
        }
        free(pixels), free(mask);
    }
    return 0;
}
