#pragma once
// The colours of the picture and the report, as 0xRRGGBB.

#include <array>
#include <cstdint>

namespace mcsim {

using Colour = std::uint32_t;

namespace colours {

/// Even samples of "inferno" and "viridis", the perceptual maps by van der Walt, Smith and Firing (CC0).
inline constexpr std::array<Colour, 11> light{0x000004, 0x160b39, 0x420a68, 0x6a176e, 0x932667, 0xbc3754,
                                              0xdd513a, 0xf37819, 0xfca50a, 0xf6d746, 0xfcffa4};
inline constexpr std::array<Colour, 11> error{0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                              0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
/// For labels 1 and up, in turn.
inline constexpr std::array<Colour, 12> media{0xd9a38a, 0xe8d9a0, 0x7fb2d9, 0x8d8aa8, 0xb55d60, 0x7fae83,
                                              0xc48fc0, 0x4f7c8a, 0xd98a3d, 0xa9b85c, 0x86654b, 0x4c5fa8};
inline constexpr Colour outside = 0xeef0f3;
inline constexpr Colour untallied = 0xc6cad1;  ///< tissue outside the tally's box
inline constexpr Colour source = 0x19c8ff;
inline constexpr Colour detector = 0x3ddc68;

}  // namespace colours

/// `from` with a share of `to` mixed in.
inline Colour mix(Colour from, Colour to, double share) {
    Colour mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const double channel = 0.5 + (1 - share) * (from >> shift & 255) + share * (to >> shift & 255);
        mixed |= static_cast<Colour>(channel) << shift;
    }
    return mixed;
}

}  // namespace mcsim
