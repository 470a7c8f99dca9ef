// Detectors and reflectance rings.

#include "base/text.hpp"
#include "scene/surface.hpp"
#include "scene/validate/validate.hpp"

namespace mcsim {
namespace {

/// Of a run that is made for its detectors, -Y may leave all but one idle.
bool is_needed(const Recording& recording, std::size_t index) {
    const int only = recording.sensitivity_detector;
    return recording.detect && (only <= 0 || only == static_cast<int>(index) + 1);
}

void validate_build(const Scene& scene, const Detector& detector, bool needed, const std::string& place,
                    Problems& problems) {
    if (!within_reach(detector.position)) {
        problems.error(place + ".Pos", "holds a number above 1e7 voxels");
    }
    const bool is_placeholder = detector.radius == 0 && !needed;
    if (!(detector.radius > 0 && detector.radius <= largest_length) && !is_placeholder) {
        problems.error(place + ".R", "must be a radius above 0, and at most 1e7 voxels");
    }
    if (detector.inner_radius != 0 &&
        !(detector.inner_radius > 0 && detector.inner_radius < detector.radius &&
          detector.shape == Detector::Shape::disk)) {
        problems.error(place + ".InnerR", "must be from 0 to below R, of a detector that is no rectangle");
    }
    const Vec3& u = detector.edge_u;
    const Vec3& v = detector.edge_v;
    if (detector.shape == Detector::Shape::rectangle &&
        !(within_reach(u) && within_reach(v) && norm(cross(u, v)) > 0 &&
          std::abs(dot(unit(u), unit(v))) < 1e-3)) {
        problems.error(place, "a rectangle's two edges must have a length, and be at right angles");
    }
    validate_aperture(scene, detector.numerical_aperture, place + ".NA", problems);
    if (detector.numerical_aperture > 0 && norm(detector.direction) == 0) {
        problems.error(place + ".NA", R"(needs an axis; add Dir, pointing into the tissue, or "Snap": true)");
    }
}

/// Why a detector that touches no surface is no slip of its position; empty if it is one.
std::string excuse(const Scene& scene, const Detector& detector) {
    if (detector.radius == 0) {
        return "has a radius of 0, so it will detect nothing";
    }
    Detector whole = detector;
    whole.inner_radius = 0;
    if (touches_surface(scene, whole)) {
        return "has all the surface in its hole, so it will detect nothing; make InnerR smaller";
    }
    Detector wider = detector;
    wider.radius += 1e-3;
    if (touches_surface(scene, wider)) {  // MCX's Colin27 example has such a detector
        return "only grazes the surface, so it will detect nothing; enlarge R, or move it nearer";
    }
    const Scene open{.volume = scene.volume, .grid = scene.grid};
    return touches_surface(open, detector) ? "lies on a mirror or cyclic face, so it will detect nothing"
                                           : "";
}

void report_blind(const Scene& scene, std::size_t index, const std::string& place, bool needed,
                  Problems& problems) {
    const Detector& detector = scene.detectors[index];
    const std::string in_results = concat(" (results call it detector ", index + 1, ")");
    if (const std::string cause = excuse(scene, detector); !cause.empty()) {
        scene.channels ? problems.error(place, cause) : problems.warn(place, cause + in_results);
        return;
    }
    constexpr std::size_t most_searches = 4;  // each may cover the whole volume
    const std::size_t reports = problems.error_count() + (needed ? 0 : problems.warnings().size());
    const auto nearest = reports < most_searches ? nearest_surface(scene, detector.position) : std::nullopt;
    const std::string distance =
        nearest ? concat(" (the nearest is ", fixed(norm(nearest->position - detector.position), 2),
                         scene.grid.is_uneven() ? " mm away)" : " voxels away)")
                : "";
    const std::string message =
        concat("touches no surface, so it can detect nothing", distance,
               R"(; check Pos and Domain.OriginType, enlarge R, or add "Snap": true)");
    if (needed) {
        problems.error(place, message);
    } else {
        problems.warn(place, message + in_results);
    }
}

/// A fibre that looks away from every face near it would see nothing.
bool faces_tissue(const Scene& scene, const Detector& detector) {
    const double reach = detector.radius + norm(detector.edge_u) + norm(detector.edge_v);
    return any_surface_face(scene, detector.position, Vec3{1, 1, 1} * reach, [&](const SurfaceFace& face) {
        return dot(face.inward, detector.direction) > -0.5;
    });
}

}  // namespace

void validate_detectors(const Scene& scene, Problems& problems, BlindDetector blind) {
    for (std::size_t i = 0; i < scene.detectors.size(); ++i) {
        const Detector& detector = scene.detectors[i];
        const std::string place = "Optode.Detector[" + std::to_string(i) + "]";
        const std::size_t errors = problems.error_count();
        if (scene.channels &&
            Channels::find(scene.channels->detectors, i) == scene.channels->detectors.size()) {
            continue;
        }
        const bool needed =
            scene.channels || (blind == BlindDetector::refuse && is_needed(scene.recording, i));
        validate_build(scene, detector, needed, place, problems);
        if (!scene.volume || !scene.recording.detect || problems.error_count() > errors) {
            continue;
        }
        if (detector.radius == 0 || !touches_surface(scene, detector)) {
            report_blind(scene, i, place, needed, problems);
        } else if (detector.numerical_aperture > 0 && !faces_tissue(scene, detector)) {
            problems.error(place + ".Dir",
                           "points away from the tissue; it is where the fibre looks, so reverse it");
        }
    }
    if (scene.rings.count > 0 && !(scene.rings.width >= 1e-6 && scene.rings.width <= largest_length)) {
        problems.error("Optode.Rings.Width", "must be above 0: from 1e-6 to 1e7 voxels");
    }
    validate_aperture(scene, scene.rings.numerical_aperture, "Optode.Rings.NA", problems);
}

}  // namespace mcsim
