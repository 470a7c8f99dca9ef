#pragma once
// Single photons: those detected, and the points of trajectories.

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace mcsim {

/// Changes whenever the generator or the kernel's arithmetic does, and with it every tally_hash.
inline constexpr int transport_version = 1;

struct DetectedPhoton {
    std::uint64_t number = 0;  ///< with `seed`, this fixes the photon's random stream
    std::uint32_t seed = 0;
    std::int32_t detector = 0;  ///< from 1; -1 for a detecting face
    std::uint32_t source = 0;   ///< from 1
    std::uint32_t pixel = 0;    ///< of a pattern, from 0
    /// After entry, and times all factors from roulette and splits: `weight` is this times exp(-sum of mua x
    /// path).
    float launch_weight = 0;
    float weight = 0;                  ///< at exit
    float time = 0;                    ///< s
    std::array<float, 3> position{};   ///< grid coordinates
    std::array<float, 3> direction{};  ///< after refraction
    std::uint32_t unused = 0;

    /// The copies of a guided photon share it.
    using Family = std::pair<std::uint64_t, std::uint32_t>;
    Family family() const { return {number, seed}; }
};

/// The order of records: by number, and within a family by what they are, so never by the schedule.
bool comes_before(const DetectedPhoton& a, const DetectedPhoton& b);

/// What one detected photon did in one medium.
struct MediumVisit {
    float path = 0;  ///< in voxel lengths
    std::uint32_t scatterings = 0;
    float momentum = 0;  ///< the sum of 1 - cos(theta)
};

/// Q, U and V over I, in the meridian frame of the direction.
using StokesNumbers = std::array<float, 3>;

inline std::array<float, 4> iquv(const StokesNumbers& stokes) {
    return {1, stokes[0], stokes[1], stokes[2]};
}

/// The detected photons that were kept, in order of photon number.
struct PhotonRecords {
    std::vector<std::uint32_t> labels;  ///< the scene's `recorded_labels`; may be empty while `photons` is
    std::vector<DetectedPhoton> photons;
    std::vector<MediumVisit> visits;  ///< [photon][place in `labels`]
    /// The first family for which there was no room. No later one is kept either, however small.
    std::optional<DetectedPhoton::Family> first_left_out;
    std::vector<StokesNumbers> stokes;  ///< of each photon; empty unless the light is polarised

    /// What the photon in `row` did in a medium; nothing, if no voxel has that label.
    MediumVisit visit(std::size_t row, std::uint32_t label) const;

    /// Merges in the records of other photons, and keeps the lowest-numbered whole families, up to `most`
    /// records.
    void add(PhotonRecords more, std::uint64_t most);

private:
    void leave_out_from(std::optional<DetectedPhoton::Family> family);
    void merge(const PhotonRecords& more, std::uint64_t most);
};

/// A photon's launch, scattering event or end.
struct TrajectoryPoint {
    std::uint32_t photon = 0;
    std::array<float, 3> position{};  ///< grid coordinates
    float weight = 0;
    std::uint32_t source = 0;  ///< from 1
    StokesNumbers stokes{};
};

/// The 16 bytes that MCX's formats keep as a photon's seed.
struct ReplaySeed {
    std::uint64_t number = 0;
    std::uint32_t seed = 0;
    std::uint32_t check = 0;  ///< `replay_check` of the scene that ran
};

/// Tells a replay whether its scene and the kernel are those of the first run: the transport version in the
/// top byte, and 24 bits of the scene's path_fingerprint.
inline std::uint32_t replay_check(std::uint64_t fingerprint) {
    return static_cast<std::uint32_t>(transport_version) << 24 | (fingerprint & 0xffffff);
}

}  // namespace mcsim
