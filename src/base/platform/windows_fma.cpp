// The host runs some of the kernel's arithmetic, and mingw's fmaf is not correctly rounded, so a guide's map
// would differ from that on Linux. The product of two floats is exact as a double. Their sum is rounded to an
// odd last bit unless it is exact, so that rounding it again does no harm.

#include <bit>
#include <cstdint>

extern "C" float fmaf(float a, float b, float c) {
    const double product = static_cast<double>(a) * b;
    const double sum = product + c;
    const double part_of_c = sum - product;
    const double lost = (product - (sum - part_of_c)) + (c - part_of_c);
    auto bits = std::bit_cast<std::uint64_t>(sum);
    if ((lost > 0 || lost < 0) && bits % 2 == 0) {  // it is NaN unless the sum is finite
        bits += (lost > 0) == (sum > 0) ? 1 : -1;
    }
    return static_cast<float>(std::bit_cast<double>(bits));
}
