/* The intrinsics that the kernels use and SIMDe 0.7.4 lacks, lane by lane. */
typedef union {
    __m512i whole;
    __m512 floats;
    __m512d doubles;
    __m256 half_floats;
    __m256i half;
    __m128i quarter;
    uint8_t u8[64];
    uint16_t u16[32];
    uint32_t u32[16];
    uint64_t u64[8];
    int32_t i32[16];
    float f32[16];
    double f64[8];
} lanes;

#define EACH(count, statement) for (int i = 0; i < (count); i++) statement
#define TYPE_OF(view) __typeof__(((lanes *)0)->view)

/* Each defines a function whose lane i, or bit i, is an expression in the operands a and b. */
#define UNARY(name, from, to, lane, count, value) \
    static inline TYPE_OF(to) name(TYPE_OF(from) first) \
    { \
        const lanes a = {.from = first}; \
        lanes out; \
        EACH(count, out.lane[i] = (value)); \
        return out.to; \
    }
#define COMPARE(name, count, value) \
    static inline uint64_t name(__m512i first, __m512i second) \
    { \
        const lanes a = {first}, b = {second}; \
        uint64_t mask = 0; \
        EACH(count, mask |= (uint64_t)(value) << i); \
        return mask; \
    }

#define _mm512_cmpeq_epi16_mask emulated_cmpeq_epi16_mask
COMPARE(_mm512_cmpeq_epi16_mask, 32, a.u16[i] == b.u16[i])
#define _mm512_cmpgt_epu16_mask emulated_cmpgt_epu16_mask
COMPARE(_mm512_cmpgt_epu16_mask, 32, a.u16[i] > b.u16[i])
#define _mm512_testn_epi16_mask emulated_testn_epi16_mask
COMPARE(_mm512_testn_epi16_mask, 32, !(a.u16[i] & b.u16[i]))
#define _mm512_cvtepi32_ps emulated_cvtepi32_ps
UNARY(_mm512_cvtepi32_ps, whole, floats, f32, 16, (float)a.i32[i])
#define _mm512_cvtepu8_epi32 emulated_cvtepu8_epi32
UNARY(_mm512_cvtepu8_epi32, quarter, whole, u32, 16, a.u8[i])
#define _mm512_cvtepu16_epi32 emulated_cvtepu16_epi32
UNARY(_mm512_cvtepu16_epi32, half, whole, u32, 16, a.u16[i])
#define _mm512_cvtepu8_epi64 emulated_cvtepu8_epi64
UNARY(_mm512_cvtepu8_epi64, quarter, whole, u64, 8, a.u8[i])
#define _mm512_cvtepu8_epi16 emulated_cvtepu8_epi16
UNARY(_mm512_cvtepu8_epi16, half, whole, u16, 32, a.u8[i])
#define _mm512_cvtps_epi32 emulated_cvtps_epi32
UNARY(_mm512_cvtps_epi32, floats, whole, i32, 16, _mm_cvtss_si32(_mm_set_ss(a.f32[i])))
#define _mm512_cvtpd_ps emulated_cvtpd_ps
UNARY(_mm512_cvtpd_ps, doubles, half_floats, f32, 8, (float)a.f64[i])
#define _mm512_cvtps_pd emulated_cvtps_pd
UNARY(_mm512_cvtps_pd, half_floats, doubles, f64, 8, a.f32[i])

#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#define _mm512_srai_epi32 emulated_srai_epi32
static inline __m512i _mm512_srai_epi32(__m512i first, int shift)
{
    lanes a = {first};
    EACH(16, a.i32[i] >>= shift);
    return a.whole;
}

#undef _mm512_alignr_epi8
#define _mm512_alignr_epi8 emulated_alignr_epi8
static inline __m512i _mm512_alignr_epi8(__m512i high, __m512i low, int shift)
{
    const lanes a = {high}, b = {low};
    lanes out;
    EACH(64, out.u8[i] = i % 16 + shift < 16 ? b.u8[i + shift] : a.u8[i + shift - 16]);
    return out.whole;
}

#undef _mm512_alignr_epi64
#define _mm512_alignr_epi64 emulated_alignr_epi64
static inline __m512i _mm512_alignr_epi64(__m512i high, __m512i low, int shift)
{
    const lanes both[2] = {{low}, {high}};
    lanes out;
    EACH(8, out.u64[i] = both[(i + shift % 8) / 8].u64[(i + shift) % 8]);
    return out.whole;
}

#define _mm512_maskz_compress_epi8 emulated_maskz_compress_epi8
static inline __m512i _mm512_maskz_compress_epi8(uint64_t mask, __m512i vector)
{
    const lanes a = {vector};
    lanes out = {.u8 = {0}};
    int count = 0;
    EACH(64, if (mask >> i & 1) out.u8[count++] = a.u8[i]);
    return out.whole;
}
