#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "scene/bins.hpp"
#include "scene/channels.hpp"
#include "scene/grid.hpp"
#include "scene/optodes.hpp"
#include "scene/phase_function.hpp"
#include "scene/settings.hpp"
#include "scene/volume.hpp"

namespace mcsim {

/// A medium's dye, at one wavelength.
struct Fluorophore {
    double mua = 0;       ///< 1/mm, at a concentration of 1
    double yield = 0;     ///< photons emitted at this wavelength for each that it absorbs at the exciting one
    double lifetime = 0;  ///< s
    double host_mua = 0;  ///< of the medium without it
};

/// mua and mus (plain, not reduced) in 1/mm; g the mean scattering cosine; n the refractive index.
struct Medium {
    double mua = 0, mus = 0, g = 1, n = 1;
    std::string name;
    double flow = 0;  ///< Db: the diffusion coefficient of its scatterers, in mm^2/s
    /// `mua` includes its absorption, unless the scene has concentrations.
    std::optional<Fluorophore> fluorophore;
    std::shared_ptr<const PhaseFunction> phase;  ///< if it has its own; `g` is then its mean cosine
};

/// The media at one wavelength of a sweep.
struct Wavelength {
    double nm = 0;
    std::vector<Medium> media;
};

/// The wavelengths of a sweep. Copies share them, since a scene is copied several times for each.
class Spectrum {
public:
    Spectrum() = default;
    explicit Spectrum(std::vector<Wavelength> wavelengths)
        : wavelengths_(std::make_shared<const std::vector<Wavelength>>(std::move(wavelengths))) {}

    std::span<const Wavelength> all() const {
        return wavelengths_ ? std::span(*wavelengths_) : std::span<const Wavelength>();
    }
    auto begin() const { return all().begin(); }
    auto end() const { return all().end(); }
    std::size_t size() const { return all().size(); }
    bool empty() const { return all().empty(); }
    const Wavelength& operator[](std::size_t index) const { return all()[index]; }

private:
    std::shared_ptr<const std::vector<Wavelength>> wavelengths_;
};

/// What a face of the box does; each value is its letter in MCX's BCFlags.
enum class Face : char { follow = '_', fresnel = 'r', absorb = 'a', mirror = 'm', cyclic = 'c' };
inline constexpr std::array<const char*, 6> face_names{"x-", "y-", "z-", "x+", "y+", "z+"};

struct Boundaries {
    bool fresnel = true;    ///< DoMismatch: at inner steps of n, zero voxels, and faces that `follow`
    bool specular = false;  ///< DoSpecular: loss and refraction where light first enters
    /// In the order of `face_names`.
    std::array<Face, 6> faces{Face::follow, Face::follow, Face::follow,
                              Face::follow, Face::follow, Face::follow};
    std::array<bool, 6> detecting{};
};

/// The recording window, in seconds. Photons start at 0.
struct TimeWindow {
    double start = 0;
    double step = 5e-9;
    std::uint32_t gates = 1;

    double end() const { return start + step * gates; }
};

/// What an instrument makes of an instant of light: a Gaussian about 0, or straight lines through a table.
struct Response {
    double width = 0;  ///< at half of the maximum, in s
    std::vector<double> times, values;

    explicit operator bool() const { return width > 0 || !times.empty(); }
};

/// Detected photons of an earlier run, to be run again. The scene's seed is that run's.
struct Replay {
    std::vector<std::uint64_t> numbers;  ///< rising
};

/// Where one medium ends and the next begins: at the faces of voxels, as in MCX, or at their true surfaces.
enum class Surfaces { voxels, smooth };
inline constexpr std::array<std::string_view, 2> surface_names{"voxels", "smooth"};

/// One simulation, fully resolved. Copies are cheap: they share the volume.
struct Scene {
    std::shared_ptr<const Volume> volume;
    Grid grid;
    std::vector<Medium> media;          ///< row 0 is the outside. In a sweep: the first wavelength's
    Spectrum spectrum;                  ///< empty unless wavelengths were given
    std::vector<double> phase_table;    ///< MCX's InverseCDF, without the -1 and +1 at its ends
    std::uint64_t isotropic_after = 0;  ///< --gscatter; 0: never
    double roulette_weight = 0;         ///< MinEnergy; 0: no roulette
    std::string guide;  ///< the goal of guided transport, as a Subject's text; empty: a plain run

    Light light;
    bool timed_void = true;    ///< --voidtime: the clock runs on the way to the tissue
    double max_void_path = 0;  ///< --maxvoidstep, in voxels; 0: no limit

    std::vector<Detector> detectors;
    ReflectanceRings rings;
    Boundaries boundaries;
    TimeWindow time;

    std::uint64_t photons = 0;  ///< in a replay, as many as it has numbers
    std::uint32_t seed = 1;
    bool seed_from_clock = false;
    std::shared_ptr<const Replay> replay;

    Recording recording;
    Output output;

    Surfaces surfaces = Surfaces::voxels;
    std::shared_ptr<const Bins> bins;  ///< null if the volume tally has every voxel

    std::shared_ptr<const Channels> channels;  ///< null if every source pairs with every detector
    std::uint32_t stream = 0;                  ///< of one seed: each optode of the channels has its own
    std::vector<double> delays;                ///< of the detectors' field correlation, in s
    Response response;

    bool polarised = false;   ///< every medium that scatters then has Spheres
    bool fluoresces = false;  ///< Light::wavelength_nm is then the exciting one of the spectrum
    /// Set in the scene of an emitted wavelength: the media through which its photons go first.
    std::shared_ptr<const Wavelength> excitation;
    VoxelValues concentration;  ///< multiplies the mua of fluorophores

    Camera camera;
    std::vector<IsotropicProbe> probes;
    std::vector<double> dose_levels;  ///< rising, in the unit of /dose/fluence

    std::size_t wavelengths() const { return spectrum.empty() ? 1 : spectrum.size(); }
    /// This scene with the media of wavelength `index`, and no spectrum.
    Scene at_wavelength(std::size_t index) const;

    /// The wavelength at which light is launched: the exciting one, or else the first.
    std::size_t launched_wavelength() const;
    /// The scene of one wavelength as photons find it at their launch.
    Scene at_launch() const;
    /// At an emitted wavelength: mua x the energy emitted for each unit absorbed, of a label's fluorophore.
    double emission_coefficient(std::size_t label) const;
    /// Whether this is an emitted wavelength at which no fluorophore has a yield.
    bool is_dark() const;
    bool has_medium_phases() const;

    std::size_t stages() const;
    Stage stage(std::size_t index) const;
    std::size_t index_of(const Stage& stage) const;
    /// What that stage runs: a scene without a spectrum or channels.
    Scene at_stage(std::size_t index) const;
    /// One of those that need most memory.
    Scene largest_stage() const;

    /// The sources that run, after Light::selection.
    std::vector<Source> active_sources() const;
    /// With the detectors that shine.
    std::size_t source_count() const {
        return light.sources.size() + (light.selection == Light::with_detectors ? detectors.size() : 0);
    }
    /// Results kept apart: one for each source or shared pattern, or else 1.
    std::uint32_t emitters() const;
    /// In mW or mJ, for each emitter of light that `has_dose`.
    std::vector<double> emitted_doses() const;

    /// Of one gate of /fluence along its three axes: the voxels, or else the bins.
    std::array<std::uint32_t, 3> tally_size() const { return bins ? bins->size : volume->size; }
    std::size_t tally_bins() const { return bins ? bins->volumes.size() : volume->voxels(); }
    /// The volume's far corner, in grid units.
    Vec3 extent() const { return grid.position(to_vec3(volume->size)); }
    /// The size of /fluence.
    std::size_t volume_values() const { return tally_bins() * time.gates * emitters() * wavelengths(); }
    /// Whether the result has /fluence.
    bool saves_volumes() const { return recording.volume && (!channels || recording.source_volumes); }
    bool has_volume_errors() const { return saves_volumes() && recording.errors; }
    /// Whether the volume tally also sums the light with the phase of its modulation.
    bool has_complex_volume() const;
    /// Whether the result has /sensitivity.
    bool has_matrix() const {
        return channels && recording.volume && recording.quantity == Quantity::jacobian;
    }
    /// Of the detectors' time curves.
    std::uint32_t curve_bins() const;
    bool is_guided() const { return !guide.empty(); }
    /// Whether the points of trajectories are written with Stokes vectors.
    bool traces_stokes() const { return polarised && recording.trajectory_stokes; }
    /// Whether any detector or detecting face is at work.
    bool detects() const;
    /// The number by which users know a receiver: from 1 for a detector, or -1 for the detecting faces.
    int receiver_number(std::size_t receiver) const;
    /// The same for one of the active sources, from 1.
    std::uint32_t source_number(std::uint32_t active_source) const;
    /// The time in s at which photons expire however long the window is (limits::flight_voxels).
    double longest_flight() const;
    /// The properties of the voxel at this index; for mixed labels, their mean.
    VoxelOptics optics_at(std::size_t voxel) const;
    /// The same for the part of it that has this label.
    VoxelOptics optics_at(std::size_t voxel, std::uint32_t label) const;
};

/// The labels, rising from 1, in which detected photons' visits are kept. A short table of media has them
/// all. A long one, as an atlas's sparse numbering needs, has only those that some voxel has.
std::vector<std::uint32_t> recorded_labels(const Scene& scene);

/// A fingerprint of all that decides where photons go and what they weigh, apart from the seed.
std::uint64_t physics_fingerprint(const Scene& scene);

}  // namespace mcsim
