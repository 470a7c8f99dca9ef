#pragma once
// The pairs of a source and a detector that an instrument measures (docs/instruments.md).

#include <cstdint>
#include <vector>

#include "scene/optodes.hpp"

namespace mcsim {

/// Places among the scene's sources and detectors, from 0.
struct Channel {
    std::uint32_t source = 0, detector = 0;

    bool operator==(const Channel&) const = default;
    bool operator<(const Channel& other) const {
        return std::pair(source, detector) < std::pair(other.source, other.detector);
    }
};

/// How the rows of the sensitivity matrix are made: as products of two fluences, or from detected photons.
enum class MapMethod { automatic, product, exact };
inline constexpr std::array<std::string_view, 3> map_method_names{"auto", "product", "exact"};

struct MatrixSettings {
    MapMethod method = MapMethod::automatic;  ///< settled once the scene is loaded
    std::vector<std::uint32_t> labels;        ///< rising; empty: all
    double cut = 1e-3;                        ///< the most of a row's sum that may be left out
    bool with_mus = false;
    std::vector<Vec3> vertices;  ///< in grid units; empty: the columns are the tally's bins
};

struct Channels {
    /// A source or a detector that is in some channel.
    struct Member {
        std::uint32_t place;                  ///< in the scene's list
        std::vector<std::uint32_t> channels;  ///< by the rising place of their other ends
    };

    explicit Channels(std::vector<Channel> listed);

    /// Among `sources` or `detectors`; their size if it is in no channel.
    static std::size_t find(const std::vector<Member>& members, std::uint32_t place);

    std::vector<Channel> pairs;
    std::vector<Member> sources, detectors;  ///< by rising place
    MatrixSettings matrix;

    /// Products need the light that each of `detectors` would send back, to be guided to each of `sources`.
    /// Both are empty otherwise.
    std::vector<Source> detectors_as_sources;
    std::vector<Detector> sources_as_detectors;
};

/// What is run, kept and analysed as a whole: one wavelength, or with channels one optode at one wavelength.
struct Stage {
    std::size_t wavelength = 0;
    std::size_t member = 0;    ///< of Channels::sources, or if `is_reversed` of Channels::detectors
    bool is_reversed = false;  ///< a detector shines. These follow all sources of their wavelength
};

}  // namespace mcsim
