/* Reads images with their options, and writes what each back end makes of them. */
#include <stdio.h>
#include <stdlib.h>

#include "brief.h"

static void *read_bytes(size_t size)
{
    void *bytes = malloc(size);
    if (fread(bytes, 1, size, stdin) != size) exit(1);
    return bytes;
}

static void extract(const cs_image *image, const cs_orb_options *options)
{
    const size_t quota = options->quota;
    cs_features out = {malloc(8 * quota), malloc(4 * quota), malloc(4 * quota), malloc(4 * quota),
                       malloc(4 * quota), malloc(32 * quota), NULL, 0};
    char *workspace = malloc(cs_orb_workspace(image, options) + 1);
    const size_t count = cs_orb(cs_fast9(), image, options, workspace + 1, &out);
    fwrite(out.xy, 8, count, stdout);
    fwrite(out.angle, 4, count, stdout);
    fwrite(out.score, 4, count, stdout);
    fwrite(out.descriptors, 32, count, stdout);
}

/* The outermost points that BRIEF can describe. */
static void describe(const cs_image *image, cs_backend backend)
{
    const cs_brief_options options = {backend, cs_orb_tests(), 256, CS_ORB_RADIUS};
    const int32_t margin = CS_ORB_RADIUS + CS_BRIEF_BLUR;
    const cs_point points[2] = {{margin, margin}, {image->width - 1 - margin, image->height - 1 - margin}};
    uint8_t descriptors[2 * 32];
    cs_brief(image, &options, points, 2, malloc(cs_brief_workspace(image, &options, 2)), descriptors);
    fwrite(descriptors, 32, 2, stdout);
}

int main(void)
{
    static cs_steered pattern;
    int32_t head[5]; /* width, height, bits, quota, candidates */
    cs_orb_steer(cs_orb_tests(), 256, &pattern);
    while (fread(head, sizeof head, 1, stdin) == 1) {
        const size_t area = (size_t)head[0] * (size_t)head[1];
        const cs_image image = {read_bytes(area * (size_t)head[2] / 8), head[0], head[0], head[1], head[2]};
        cs_orb_options options = {.pattern = &pattern, .levels = 7, .spread = 1, .mask_stride = head[0]};
        options.mask = read_bytes(area);
        options.quota = (size_t)head[3];
        options.candidates = (size_t)head[4];
        for (int backend = 0; backend < CS_BACKEND_COUNT; backend++) {
            if (!cs_backend_usable(options.backend = (cs_backend)backend)) continue;
            extract(&image, &options);
            describe(&image, options.backend);
        }
    }
    return 0;
}
