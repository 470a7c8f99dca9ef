// The sources, their parameters and their patterns.

#include <algorithm>
#include <numbers>

#include "base/text.hpp"
#include "scene/limits.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

using std::numbers::pi;

/// Reports the problems of one source.
class SourceCheck {
public:
    SourceCheck(const Scene& scene, std::size_t index, Problems& problems)
        : scene_(scene),
          source_(scene.light.sources[index]),
          type_(scene.light.type_of(source_)),
          index_(index),
          problems_(problems) {}

    void run() const {
        const std::size_t errors = problems_.error_count();
        const char* const far = "holds a number above 1e7 voxels";
        require(within_reach(source_.position), "Pos", far);
        require(within_reach(source_.param1), "Param1", far);
        require(within_reach(source_.param2), "Param2", far);
        require(std::abs(norm(source_.direction) - 1) < 1e-6, "Dir",
                "must not be zero; [0, 0, 1] is along +z");
        require(source_.weight >= 1e-30 && source_.weight <= 1e30, "Pos",
                "the launch weight (Weight, or the 4th number) must be from 1e-30 to 1e30");
        require(!std::isfinite(source_.focal_length) || std::abs(source_.focal_length) <= 1e15, "Dir",
                "the focal length, its 4th number, is too large; 0 gives a parallel beam");
        validate_aperture(scene_, source_.numerical_aperture, place("NA"), problems_);
        if (problems_.error_count() == errors) {
            check_parameters();
            check_plane();
        }
    }

private:
    std::string place(const char* key) const {
        return concat("Optode.Source.", key, scene_.light.sources.size() > 1 ? concat("[", index_, "]") : "");
    }

    void require(bool holds, const char* key, const std::string& message) const {
        if (!holds) {
            problems_.error(place(key), message);
        }
    }

    /// `meaning` completes "a disk source takes ...".
    void takes(bool holds, const char* key, const char* meaning) const {
        if (!holds) {
            const Vec4& given = std::string_view(key) == "Param1" ? source_.param1 : source_.param2;
            problems_.error(
                place(key),
                concat("is [", given[0], ", ", given[1], ", ", given[2], ", ", given[3], "], but type ",
                       source_type_names[static_cast<int>(type_)], " takes ", meaning));
        }
    }

    void check_parameters() const {
        const auto [a, b, c, d] = source_.param1;
        switch (type_) {
            case SourceType::pencil:
            case SourceType::isotropic:
            case SourceType::arcsine:
            case SourceType::glow:
                return;
            case SourceType::cone:
                return takes(a >= 0 && a <= pi + 1e-4, "Param1", "a half-angle from 0 to pi, in radians");
            case SourceType::zgaussian:
                return takes(a >= 0, "Param1", "an angle of 0 or more, in radians");
            case SourceType::gaussian:
                return takes(a > 0 && b >= 0, "Param1", "[waist radius above 0, wavelength or 0]");
            case SourceType::hyperboloid:
                return takes(a > 0 && c > 0, "Param1",
                             "[waist above 0, distance to the focus, Rayleigh range above 0]");
            case SourceType::disk:
            case SourceType::ring:
                return takes(a > 0 && b >= 0 && b <= a, "Param1",
                             "[outer radius above 0, inner radius up to that]");
            case SourceType::pattern3d:
                return takes(is_count(a) && is_count(b) && is_count(c), "Param1",
                             "whole numbers of cells along x, y, z");
            case SourceType::diffuser:
                require(norm(xyz(source_.param1)) > 0, "End",
                        concat("must be the other end of the diffuser, away from Pos",
                               index_ > 0 ? "; give a row for each source" : ""));
                return takes(source_.param2[0] >= 0, "Param2", "a radius of 0 or more");
            case SourceType::line:
            case SourceType::slit:
                return check_line();
            default:
                return check_parallelogram();
        }
    }

    static bool is_count(double value) { return value >= 1 && value == std::floor(value); }

    void check_line() const {
        const Vec3 edge = xyz(source_.param1);
        const bool spread = source_.param2[0] > 0 || (type_ == SourceType::slit && source_.param2[1] > 0);
        takes(norm(edge) > 0, "Param1", "the vector from Pos to the other end");
        takes(source_.param2[0] >= 0 && source_.param2[1] >= 0, "Param2", "spreads of 0 or more");
        require(!spread || norm(edge) == 0 || norm(cross(unit(edge), source_.direction)) > 1e-6, "Dir",
                "must not lie along Param1 when Param2 gives a spread");
    }

    void check_parallelogram() const {
        const Vec3 edge = xyz(source_.param1);
        if (type_ == SourceType::fourierx || type_ == SourceType::fourierx2d) {
            takes(norm(cross(edge, source_.direction)) > 0, "Param1",
                  "an edge across Dir, then the other edge's length");
            takes(type_ == SourceType::fourierx2d || (source_.param2[3] >= 0 && source_.param2[3] <= 2),
                  "Param2", "[kx, ky, phase, 1 - depth of modulation], and that depth from -1 to 1");
            return;
        }
        if (type_ == SourceType::pattern || type_ == SourceType::pencilarray) {
            // SIMPA asks for a single beam as an array with counts of 0.
            const auto counts = [&](double cells) {
                return is_count(cells) || (cells == 0 && type_ == SourceType::pencilarray);
            };
            takes(counts(source_.param1[3]), "Param1", "an edge, then the whole number of cells along it");
            takes(counts(source_.param2[3]), "Param2", "an edge, then the whole number of cells along it");
        }
        takes(norm(edge) > 0 || norm(xyz(source_.param2)) > 0 || type_ == SourceType::pencilarray, "Param1",
              "one edge here and the other in Param2, both from the corner at Pos");
    }

    void check_plane() const {
        const int axis = scene_.volume ? scene_.volume->flat_axis() : -1;
        if (axis >= 0 && !is_undirected(type_) && std::abs(source_.direction[axis]) > 1e-6) {
            problems_.error(place("Dir"),
                            concat("must have no ", "xyz"[axis], " part: the volume is one voxel thick ",
                                   "there, which makes the run two-dimensional; or make it thicker"));
        }
    }

    const Scene& scene_;
    const Source& source_;
    SourceType type_;
    std::size_t index_;
    Problems& problems_;
};

void validate_pattern(const Light& light, Problems& problems) {
    const std::string place = "Optode.Source.Pattern";
    for (const Source& source : light.sources) {
        const auto [a, b, c, d] = source.param1;
        const double cells = light.type == SourceType::pattern ? d * source.param2[3] : a * b * c;
        if (light.type_of(source) == light.type &&
            cells * light.pattern_count != static_cast<double>(light.pattern.size())) {
            problems.error(place,
                           concat("has ", light.pattern.size(), " values, but the source has ", cells,
                                  " cells (from Param1 and Param2) and SrcNum is ", light.pattern_count));
            return;
        }
    }
    if (light.has_own_types() && std::ranges::min(light.pattern) < 0) {
        problems.error(place, "cannot be negative beside sources of another type");
    }
    std::vector<bool> lit(light.pattern_count);
    for (std::size_t i = 0; i < light.pattern.size(); ++i) {
        if (!std::isfinite(light.pattern[i])) {
            problems.error(place, concat("value ", i, " is ", light.pattern[i], "; all must be finite"));
            return;
        }
        lit[i % lit.size()] = lit[i % lit.size()] || light.pattern[i] != 0;
    }
    if (const auto dark = std::find(lit.begin(), lit.end(), false); dark != lit.end()) {
        problems.error(place,
                       concat("pattern ", dark - lit.begin() + 1, " is all zeros, and emits no light"));
    }
}

void validate_choices(const Light& light, bool patterned, Problems& problems) {
    if (light.selection > static_cast<int>(light.sources.size()) && !light.sources.empty()) {
        problems.error("Optode.Source.ID", concat("there is no source ", light.selection, "; the input has ",
                                                  light.sources.size()));
    }
    if (light.pattern_count > 1 && (!patterned || light.sources.size() > 1)) {
        problems.error("Optode.Source.SrcNum",
                       "counts patterns that share photons, so above 1 it needs one source of "
                       "Type pattern or pattern3d; for several sources, make Pos a list of lists");
    }
    const std::vector<double>& angles = light.angle_table;
    if (!std::ranges::is_sorted(angles) || (!angles.empty() && (angles.front() < 0 || angles.back() > 1))) {
        problems.error("Optode.Source.AngleInverseCDF",
                       "must be rising values from 0 to 1: polar angles over pi");
    }
    const auto absurd = [](double hertz) { return !(hertz >= 0 && hertz <= 1e18); };
    if (light.frequencies.size() > limits::frequencies || std::ranges::any_of(light.frequencies, absurd)) {
        problems.error("Optode.Source.Frequency",
                       concat("takes up to ", limits::frequencies, " numbers from 0 to 1e18 Hz"));
    }
    if (!(light.power_mw >= 0 && light.power_mw <= 1e20)) {
        problems.error("Optode.Source.Power", "must be from 0 to 1e20, in mW");
    }
    if (!(light.pulse_energy_mj >= 0 && light.pulse_energy_mj <= 1e20)) {
        problems.error("Optode.Source.PulseEnergy", "must be from 0 to 1e20, in mJ");
    }
    if (light.power_mw > 0 && light.pulse_energy_mj > 0) {
        problems.error("Optode.Source.Power", "cannot stand beside PulseEnergy; keep one");
    }
}

void validate_exposures(const Light& light, Problems& problems) {
    const auto [shortest, longest] = std::ranges::minmax(light.sources, {}, &Source::exposure_s);
    if (longest.exposure_s > 0 && light.power_mw == 0) {
        problems.error("Optode.Source.Exposure", "needs a Power, which it turns into an energy");
    } else if (shortest.exposure_s != longest.exposure_s && !light.has_own_strengths()) {
        problems.error("Optode.Source.Exposure",
                       "differs between the sources, so Power must be a list with one for each");
    }
    const auto is_weighted = [](const Source& source) { return source.weight != 1; };
    if (light.has_own_strengths() && std::ranges::any_of(light.sources, is_weighted)) {
        problems.error(
            "Optode.Source.Pos",
            "cannot have launch weights when each source has its own Power or PulseEnergy; remove them");
    }
}

}  // namespace

void validate_light(const Scene& scene, Problems& problems) {
    const Light& light = scene.light;
    const std::size_t errors = problems.error_count();
    for (std::size_t i = 0; i < light.sources.size(); ++i) {
        SourceCheck(scene, i, problems).run();
    }
    const bool patterned = light.type == SourceType::pattern || light.type == SourceType::pattern3d;
    if (patterned && !light.sources.empty() && problems.error_count() == errors) {
        validate_pattern(light, problems);
    }
    validate_choices(light, patterned, problems);
    if (!light.sources.empty()) {
        validate_exposures(light, problems);
    }
}

}  // namespace mcsim
