#undef _mm512_alignr_epi8
#define _mm512_alignr_epi8 emulated_alignr_epi8
static inline __m512i _mm512_alignr_epi8(__m512i high, __m512i low, int shift)
{
    const lanes a = {high}, b = {low};
    lanes out;
    EACH(64, out.u8[i] = i % 16 + shift < 16 ? b.u8[i + shift] : a.u8[i + shift - 16]);
    return out.whole;
}
#define _mm512_cvtepi32_ps emulated_cvtepi32_ps
UNARY(_mm512_cvtepi32_ps, whole, floats, f32, 16, (float)a.i32[i])
#define _mm512_cvtepu8_epi32 emulated_cvtepu8_epi32
UNARY(_mm512_cvtepu8_epi32, quarter, whole, u32, 16, a.u8[i])
#define _mm512_cvtepu16_epi32 emulated_cvtepu16_epi32
UNARY(_mm512_cvtepu16_epi32, half, whole, u32, 16, a.u16[i])
